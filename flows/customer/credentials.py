"""Finding an account's id and its secret in a message, and keeping the secret out of everything else.

Both are found by their shape, so this works in any language. English labels such as "zip" only add to that.
"""

import hmac
import re
from collections.abc import Iterable
from hashlib import sha256
from typing import TYPE_CHECKING
from unicodedata import normalize

from attrs import frozen

from frontdesk.domain.currencies import SIGN_CHARACTERS
from frontdesk.domain.guests import EMAIL_IN_TEXT, is_email
from frontdesk.domain.words import order_key
from frontdesk.flows.engine.masking import compiled, hide, mask_cards, mask_contacts, mask_phones_and_streets
from frontdesk.flows.engine.tools import MASK
from frontdesk.flows.text.words import word_set, words_of
from frontdesk.ports.customers import email_key
from frontdesk.ports.mail import CODE_DIGITS

if TYPE_CHECKING:  # a hotel starts sooner without it
    from frontdesk.domain.orders import Order

# Words that ask for nothing, around an id and its secret.
_SMALL_TALK = word_set(
    """hi hello hey there good morning afternoon evening thanks thank you please ok okay sure yes yeah oh
    oops sorry so and or with for on of to in at about is are was it its this that here my the a an i am
    have need want would like some help question recent order orders number id ref reference email e mail
    address zip postal post code postcode zipcode used use under placed made try actually meant again file
    account purchase regarding details can could me find look up check verify"""
)
# Words that are no id, nor the start of one.
_PLAIN = _SMALL_TALK | word_set(
    """our your his her both all we us they them he she him be been were has had do does did will let get got
    go came from by as but not no nor now too very way bit far lot any one two new per via pay ago day off
    out how if which what when just only also item items sent status today never still since because"""
)

_START = (
    rf"(?<![\w#{SIGN_CHARACTERS}/-])(?<!\w['’])(?<!\d[.,](?=\d{{1,3}}\b))"
    r"(?<!\brma )(?<!\besc )(?<!\bticket )"  # the desk's own references
)
_END = r"(?![\w%@]|[.-]\d)"
_LINK = r"(?:[\s:=,.\"'(-]|\b(?:is|was|should be|on file|on the order|it's)\b){0,8}+"
_LOOSE_AT = r"(?<=\w) ?@ ?(?=[\w-]++\.\w)"
_EIRCODE_LETTER = "[acdefhknprtvwxy]"
# Its second half could be a word, such as "then", so that needs a digit or capitals.
_IRISH = (
    rf"{_EIRCODE_LETTER}\d[\dw][ -]?(?=[a-z]{{0,3}}\d|(?-i:[A-Z]{{4}}))"
    rf"{_EIRCODE_LETTER}(?:{_EIRCODE_LETTER}|\d){{3}}"
)
# Codes that nothing else looks like: British, Canadian, ZIP+4, Irish, Swedish.
_DISTINCT = (
    r"[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z][ -]?\d[a-z]\d|\d{5}-\d{4}"
    rf"|{_IRISH}|(?:se?-)?\d{{3}}\s\d{{2}}"
)
_DUTCH = r"\d{4}(?: ?(?-i:[A-Z]{2})|[a-z]{2}| [a-z]{2}(?=\s*(?:$|[,.])))"
_UNITS = "ml|cl|mm|cm|km|mg|kg|oz|lbs?|ft|[kmgt]b|[km]?hz|lm|cc|kw|wh|m?ah|px|pcs?|rpm|btu|lumens?|watts?"
# It has the shape of a Dutch postal code, but those are written "1012 ML".
_MEASURE = rf"(?!(?-i:\d{{4}} [A-Z]{{2}}))\d+ ?(?:{_UNITS})"
_ANY_CODE = (
    rf"{_DISTINCT}|{_DUTCH}|\d{{4,6}}(?:-\d{{3,4}})?|\d(?:[ -]?\d){{2,9}}|[a-z]\d\d ?[a-z\d]{{4}}"
    r"|(?=[a-z-]{0,4}\d)[a-z\d-]{3,10}"
)
_CALLED_POSTAL = rf"\b(?:zip|postal|post|eir|plz|pin)[ -]?(?:code)?{_LINK}#?(?P<it>{_ANY_CODE}){_END}"
_SHAPED_POSTAL = rf"{_START}(?P<it>{_DISTINCT}){_END}"

_TAIL = r"(?:[-_/.]?[^\W_]){0,40}+(?![\w@])"
_NOT_A_PREFIX = "|".join(sorted(word for word in _PLAIN if len(word) <= 4))
_SPACED = rf"(?!(?:{_NOT_A_PREFIX})\b)[a-z]{{1,3}}(?: | ?- ?)\d{{3}}{_TAIL}"
_NOT_OURS = r"(?!(?:rma|esc)[ -]?\d)"
_CALLED_ORDER = (
    rf"\b(?:order|account|ref|reference)(?:{_LINK}(?:id|number|num|nr|no)\b)?{_LINK}{_NOT_OURS}"
    rf"(?P<it>(?:# ?)?{_SPACED}|# ?[^\W_]{_TAIL}|\d{{1,2}}(?=\s*(?:$|,))"
    rf"|(?=[\w/.-]{{0,40}}\d)[^\W_][\w-]{{2}}{_TAIL})"
)
# An id of letters alone is believed only where nothing else is said.
_LETTERED_ORDER = (
    rf"(?:\border(?: id| number)?{_LINK}|\b(?=(?-i:[A-Z]{{4}})))(?!(?:{'|'.join(sorted(_PLAIN))})\b)"
    r"(?P<it>[a-z][a-z-]{3,40})\b"
)
_ORDER_LABEL = rf"\border\b(?!['’]s)(?:{_LINK}(?:id|number|no)\b)?{_LINK}"
# So short an id could be a size or a word, so it is believed only where a clause ends with it.
_SHORT_ORDER = (
    rf"(?:{_ORDER_LABEL}#?|^\s*+(?=(?-i:[A-Z])\d?[\s,]*+$))"
    rf"(?P<it>[a-hj-z]|[a-z]\d|(?!(?:{_NOT_A_PREFIX})\b)(?-i:[A-Z]{{2,3}}))"
    r"(?=\s*+(?:$|[,.;\n])|\s++(?:and|with|my|e-?mail|zip|post\w*)\b)"
)
_SHAPED_ORDER = (
    rf"{_START}{_NOT_OURS}(?P<it># ?[^\W_][\w-]{{2}}{_TAIL}|(?=[\w-]{{0,40}}\d{{3}})[a-z]{_TAIL}"
    rf"|[a-z]{{1,6}}-\d{_TAIL}|\d{{3,}}+-\d++-{_TAIL}|(?=\w{{8}})\d++[a-z]{_TAIL})"
)
# A sentence of only an id and an email outweighs an earlier word of that shape, such as a flight's number.
_PAIRED_ORDER = rf"(?<=[.!?\n])\s{{0,3}}{_SHAPED_ORDER}(?=[ ,]{{1,3}}+[^\s@]{{1,64}}+@)"
_SPACED_ORDER = rf"{_START}{_NOT_OURS}(?P<it>{_SPACED})"
_NUMBER = (
    rf"{_START}(?P<it>{_DUTCH}|\d{{2,5}}-\d{{3,4}}|\d{{3,20}}){_END}"
    r"(?! ?(?:dollars?|bucks|euros?|pounds|yen|usd|eur|gbp|jpy)\b)"
    rf"(?! (?:{_UNITS})\b)"
)
_DETAIL = rf"(?:{re.escape(MASK)}|(?=[\w#.+-]{{0,64}}(?:@|\d{{3}}))[\w#@.+-]{{3,80}}+)"
_TAKEN_BACK = (
    rf"(?P<it>\bnot (?:order |zip )?{_DETAIL}"
    rf"|(?<!\S){_DETAIL}[ ,]{{1,3}}(?:(?:sorry|oops|no)[ ,]{{1,3}})?i meant?\b)"
)
_SECOND_GUESS = r"\bor (?P<it>\d++)"
_LABELS = r"\b(?:e-?mail(?: address)?|zip ?(?:code)?|post(?:al)? ?code|order (?:id|number|no))\b"
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–−", "-"))
_LONGEST_SMALL_TALK = 300
_LONGEST_SHORT_ID = 3
_SHORTEST_LONE_NUMBER = 5  # a shorter one in the midst of a request is a price or a model


@frozen
class Credentials:
    order: str | None
    secret: str | None  # the first, as a message is one guess
    rest: str  # the message without any of them


class _Sieve:
    """A message from which each thing that is found is taken out."""

    def __init__(self, text: str) -> None:
        self.text = text.translate(_DASHES)

    def take(self, pattern: str, most: int = 0) -> list[str]:
        found: list[str] = []

        def note(match: re.Match[str]) -> str:
            found.append(match["it"])
            return " "

        self.text = compiled(pattern).sub(note, self.text, most)
        return found

    def take_emails(self) -> list[str]:
        """Only whole addresses: "@shop" and "2@home" stay."""
        found: list[str] = []

        def note(match: re.Match[str]) -> str:
            if not is_email(email := match[0].lstrip("'’&")):
                return match[0]
            found.append(email)
            return " "

        self.text = compiled(EMAIL_IN_TEXT).sub(note, _with_tight_emails(self.text))
        return found

    def drop_cards(self) -> None:
        """A card's number is neither an id nor a postal code, unless the customer calls it their order."""
        if not compiled(rf"{_ORDER_LABEL}#?\d[\d -]{{12}}").search(self.text):
            self.text = mask_cards(self.text)


def find_credentials(text: str, *, has_order: bool = False, has_secret: bool = False) -> Credentials:
    """A bare number may be either, so it is taken for whichever is still lacking."""
    sieve = _Sieve(mask_phones_and_streets(text))
    sieve.drop_cards()
    sieve.take(_TAKEN_BACK)
    paired = sieve.take(_PAIRED_ORDER, 1)
    secrets = sieve.take_emails() + sieve.take(_CALLED_POSTAL)
    orders = sieve.take(_CALLED_ORDER) or paired
    secrets += sieve.take(_SHAPED_POSTAL)
    orders = orders or sieve.take(_SHAPED_ORDER, 1) or sieve.take(_SPACED_ORDER, 1)
    orders = orders or sieve.take(_SHORT_ORDER, 1)
    secrets += sieve.take(_SECOND_GUESS) if secrets else []
    numbers = sieve.take(_NUMBER)
    lettered = [] if orders else sieve.take(_LETTERED_ORDER, 1)
    is_bare = is_small_talk(sieve.text)
    if is_bare and (secrets or numbers or has_secret or "order" in text.lower()):
        orders = orders or lettered
    if not is_bare:
        numbers = [number for number in numbers if not compiled(_MEASURE).fullmatch(number)]
    if not (secrets or orders or is_bare):
        numbers = [number for number in numbers if len(number) >= _SHORTEST_LONE_NUMBER]

    if numbers and not orders:
        likeliest = min(numbers[:2], key=_looks_postal)
        lacks_order = not has_order and (has_secret or not _looks_postal(likeliest))
        if secrets or len(numbers) > 1 or lacks_order:
            orders = [numbers.pop(numbers.index(likeliest))]
    secrets += [number for number in numbers if is_bare or _looks_postal(number)]
    return Credentials(next(iter(orders), None), next(iter(secrets), None), sieve.text)


def besides(order: "Order", text: str) -> Credentials:
    """For a verified customer: another order, if one is named, and the message without this one's details."""
    sieve = _Sieve(text)
    secrets = sieve.take_emails() + sieve.take(_CALLED_POSTAL)
    named = sieve.take(_CALLED_ORDER)
    if len(order_key(order.id)) <= _LONGEST_SHORT_ID:
        named += sieve.take(_SHORT_ORDER) if "order" in text.lower() else []
    else:
        named = [match for match in named if len(order_key(match)) > 2]
    digits = sum(map(str.isdigit, order.id))
    named = [
        match for match in named if secrets or not match.replace(".", "").isdigit() or len(match) == digits
    ]
    if re.search(r"\D.*\d{3}", order.id):
        named += _ids_like(order, sieve)
    other = next((match for match in named if not order_key(order.id).endswith(order_key(match))), None)
    if other and not secrets:
        return Credentials(other, find_credentials(text).secret, sieve.text)
    return Credentials(other, next(iter(secrets), None), sieve.text)


def _ids_like(order: "Order", sieve: _Sieve) -> list[str]:
    """Whatever has the shape of this order's id, unless its own lines or payments have that shape too."""
    shape = re.sub(r"\d+", r"\\d{3,}", "[ -]?".join(re.findall(r"#|\d+|[^\W\d_]+", order.id)))
    own = [line.id for line in order.lines] + [payment.id for payment in order.payments]
    if any(map(compiled(shape).fullmatch, own)):
        return []
    return sieve.take(rf"(?<!\w)(?P<it>{shape})(?!\w)")


def without_details(said: str, order_id: str | None) -> str:
    """A masked message, less the order's id, the secret and their labels."""
    sieve = _Sieve(said)
    if order_id and (key := order_key(order_id)):
        as_typed = r"[\W_]{0,3}".join(key)
        # The digits of "tr 20001" look like a postal code, so they have been masked.
        masked = rf"{key.rstrip('0123456789')} {re.escape(MASK)}"
        typed = rf"(?P<it>(?:#|(?<!\w))(?:{as_typed}|{masked})(?!\w))"
        if len(key) > _LONGEST_SHORT_ID:
            sieve.take(typed)
        elif not sieve.take(_ORDER_LABEL + typed):
            sieve.take(typed, 1)  # any other "1" or "a" belongs to the request
    # Only here may a denial go: in a request, "not SKU-123" is part of what is asked.
    if is_small_talk(corrected := compiled(_TAKEN_BACK).sub(" ", sieve.text).replace(MASK, " ")):
        sieve.text = corrected
    rest = sieve.text.replace(f"({MASK})", " ").replace(MASK, " ")
    return " ".join(compiled(_LABELS).sub(" ", rest).split())


def is_small_talk(text: str) -> bool:
    return len(text) < _LONGEST_SMALL_TALK and all(
        word in _SMALL_TALK or not word[-1].isalnum() for word in words_of(text)
    )


def mask(text: str) -> str:
    """Contacts, and whatever is called a postal code or looks like one or like an emailed code."""

    def hide_number(match: re.Match[str]) -> str:
        is_secret = (it := match["it"]) and (_looks_postal(it) or len(it) == CODE_DIGITS)
        return MASK if is_secret and not compiled(_MEASURE).fullmatch(it) else match[0]

    text = hide(mask_contacts(_with_tight_emails(text.translate(_DASHES))), _CALLED_POSTAL, _SHAPED_POSTAL)
    return compiled(rf"\border(?: id| number| no)?{_LINK}\d+|{_NUMBER}").sub(hide_number, text)


def code_in(text: str) -> str | None:
    """The digits of an emailed code, as typed. Any other number that is the answer is a mistyped one."""
    if found := compiled(rf"(?<!\d)(\d{{{CODE_DIGITS}}}|\d{{4}}[ -]\d{{4}})(?!\d)").search(mask_cards(text)):
        return found[0]
    found = compiled(r"([^\d@]*+)(?<![\w-])(\d(?:[ -]?\d){0,11})(?!\w)([^\d@]*+)").fullmatch(text)
    around = f"{found[1]} {found[3]}" if found else ""
    is_other = names_postal_code(around) or compiled("order|account").search(around)
    is_code = is_small_talk(around) or compiled(r"\bc[oó]d(?:e|igo)\b").search(around)
    return found[2] if found and is_code and not is_other else None


def is_postal_number(text: str) -> bool:
    """Whether it could as well be an id as a postal code."""
    return text.isdigit() and _looks_postal(text)


def names_postal_code(text: str) -> bool:
    return compiled(r"\b(?:zip|post|plz|pin)").search(text) is not None


def digest(secret: str, key: bytes) -> str:
    """Keyed, since there are few enough postal codes to try them all. The key is `Lockouts.key()`."""
    return hmac.digest(key, _bare(secret), sha256).hex()[:32]


def is_digest_of(secret: str, stored: str | None, key: bytes) -> bool:
    """Sessions of formats 1 and 2 hold a plain SHA-256, which is twice as long."""
    made = sha256(_bare(secret)).hexdigest() if len(stored or "") == 64 else digest(secret, key)
    return hmac.compare_digest(made, stored or "")


def opens(secrets: Iterable[str | None], guess: str, key: bytes) -> bool:
    """Whether a digest is that of one of the secrets. An unknown account, with none, takes the same work."""
    matches = [is_digest_of(secret or "", guess, key) for secret in [*secrets] or [None, None]]
    return any(matches) and not is_digest_of("", guess, key)


def _bare(secret: str) -> bytes:
    """The same for every way of writing it: case and spaces aside, and a ZIP+4 as its first five digits."""
    bare = "".join(normalize("NFKC", secret).casefold().split())
    if "@" in bare:
        bare = email_key("".join(normalize("NFKC", secret).split())).casefold()
    else:
        bare = re.sub(r"^(\d{5})-\d{4}$", r"\1", bare).replace("-", "")
        bare = re.sub(r"^se?(\d{5})$", r"\1", bare)
    return bare.encode(errors="replace")


def _with_tight_emails(text: str) -> str:
    """A phone's keyboard puts spaces around the @."""
    return compiled(_LOOSE_AT).sub("@", text) if "@" in text else text


def _looks_postal(number: str) -> bool:
    return not number.isdigit() or len(number) in (5, 6)

"""Reading who a customer is. Ids, secrets and codes are found by their shape, in any language."""

import re

from frontdesk.flows.customer import credentials
from frontdesk.flows.customer.commands import EnterCode, ListAccounts, SendCode, Verify
from frontdesk.flows.customer.state import Customer
from frontdesk.flows.customer.verifier import Guessing
from frontdesk.flows.engine.commands import Aside, Command, Reading, Request
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.engine.wording import Wording
from frontdesk.flows.text.words import words_of

LONGEST_READ = 500  # characters; the rules read no further, and are not sure of a longer message

_NOT = r"(?:i )?(?:(?:do|did|can|have|could) ?n?[o']?t|never|no longer)(?: \w+)??"
_LACK = (
    rf"(?:{_NOT} (?:have|know|remember|recall|find|get|got|see|keep)"
    r"|(?:i(?:'ve| have)? )?(?:lost|forgot(?:ten)?))"
)
_NO_NUMBER = (
    rf"\b(?:{_LACK}|no(?: idea(?: of| about)?)?|without|not sure(?: of| about)?)(?: what| where)?"
    r"(?: my| the| an?| any)? "
    r"(?:order ?(?:(?:number|num|no|id)\b|#)|(?:confirmation|reference) number\b)(?: is\b)?"
)
_NO_ANSWER = (
    rf"\A(?:sorry,? )?(?:{_LACK}|no idea|no clue|not sure)"
    r"(?: it| that| one| the number)?(?: anymore| any more| with me| on me| handy| sorry)?(?=\s*(?:$|[,.!]))"
)
_WANTS_CODE = (
    r"\b(?:(?:re)?send|e-?mail|get|need|want|use)(?: me)?(?: an?| the| another)?"
    r"(?: new| one.time| verification| login| sign.in)? code\b(?: again| instead)?"
)
_NO_CODE = (
    rf"\b(?:resend(?: it)?|send (?:it |one )?again|(?:new|another) code|no (?:code|e-?mail)"
    r"|nothing (?:came|arrived)"
    rf"|{_NOT} (?:get|got|received?) (?:it|one|anything|(?:the|an?|any) (?:code|e-?mail)))\b"
)
_ALL_ORDERS = (
    r"\b(?:(?:show|list|see|view|what are)(?: me)? )?(?:all (?:of )?)?my "
    r"(?:(?:other|past|previous) orders|orders|order history)\b"
)
_OTHER_ORDER = (
    r"\b(?:(?:switch|change) (?:to )?)?(?:another|different|other|wrong) orders?\b|\bswitch orders?\b"
)


def read_first(text: str, customer: Customer, wording: Wording) -> Command | None:
    """A code, or a request for one or for the list of accounts. A button's label may be typed."""
    is_stranger = customer.current is None
    # Beside an email, such a number is an order's.
    if (
        customer.challenge
        and not ("@" in text and "order" in text.lower())
        and (code := credentials.code_in(text))
    ):
        return EnterCode(code)
    text = text[:LONGEST_READ]
    rest = without_asking_for_code(text, customer, wording) if is_stranger or customer.challenge else text
    if rest != text:
        found = credentials.find_credentials(text, has_secret=True)
        if not (found.order and found.secret):
            if "person" in map(wording.language.aside, (text, re.sub(r"(?i)^\W*(?:and|so)\b", "", rest))):
                return Aside("person")
            email = found.secret if "@" in (found.secret or "") else None
            return SendCode(email, found.order) if is_stranger else SendCode()
    if customer.accounts:
        has_others = customer.is_known or len(customer.accounts) > 1
        rest = _without(
            text, f"{_ALL_ORDERS}|{_OTHER_ORDER}" if has_others else _ALL_ORDERS, ("menu_orders",), wording
        )
        if rest != text and credentials.is_small_talk(rest):
            return ListAccounts()
    return None


def read_stranger(text: str, customer: Customer, guessing: Guessing, wording: Wording) -> Reading:
    """An id, a secret, or both. All else is a request, which is read once an account is open."""
    claim, language = customer.claim, wording.language
    if claim.either is not None and "order" not in text.lower():
        # A second number that may be a postal code is kept as secret as the first.
        found = credentials.find_credentials(text, has_order=True)
        if not found.order and credentials.is_postal_number(number := found.secret or ""):
            return Reading(
                (Verify(number) if guessing.is_repeat(number, claim) else Verify(None, number),), True
            )
    found = credentials.find_credentials(text, has_order=bool(claim.account), has_secret=bool(claim.digest))
    account, lone = found.order, found.rest.strip(" ,.#\n")
    if not (account or claim.account) and (found.secret or claim.digest) and lone.isdecimal():
        account = lone  # too short to be known by its shape, but only the id is lacking
    # One who is signed in may well mention a postal code, or mistype an order's number, within a request.
    is_passing = customer.is_known and not claim.account and not credentials.is_small_talk(found.rest)
    if (account or found.secret) and not is_passing:
        person = [Aside("person")] if language.aside(found.rest[:LONGEST_READ]) == "person" else []
        return Reading((Verify(account, found.secret), *person), sure=True)
    is_answer = language.is_refusal(text) or language.consent.plain_yes(text) is not None
    kind = language.aside(text[:LONGEST_READ])
    if kind == "person" or ((kind or is_answer) and not language.verbs_in(text)):
        return Reading()
    return Reading((Request(),), sure=not any(map(str.isdigit, text)))


def without_asking_for_code(text: str, customer: Customer, wording: Wording) -> str:
    waiting = [_NO_CODE] if customer.challenge else []
    lacking = [] if customer.accounts else [_NO_NUMBER, _NO_ANSWER]
    return _without(
        text, "|".join([_WANTS_CODE, *waiting, *lacking]), ("menu_no_number", "menu_code"), wording
    )


def _without(text: str, english: str, labels: tuple[str, ...], wording: Wording) -> str:
    typed = words_of(text.strip(" .!\"'„“”«»"))
    if any(typed == words_of(wording(Say(label))) for label in labels):
        return ""
    if not wording.language.has_rules:
        return text
    rest, count = re.subn(english, " ", text.replace("’", "'"), flags=re.IGNORECASE)
    return rest if count else text

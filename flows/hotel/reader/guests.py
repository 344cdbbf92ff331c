"""A guest's own details and party."""

import re
from collections.abc import Collection

from frontdesk.domain.guests import EMAIL_IN_TEXT
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.engine.tools import MASK
from frontdesk.flows.english.calendar import calendar_name
from frontdesk.flows.english.numbers import number_at
from frontdesk.flows.hotel.commands import SetGuest
from frontdesk.flows.hotel.reader.parse_state import ParseState
from frontdesk.flows.hotel.state import Registering
from frontdesk.flows.hotel.words.vocabulary import EVERYDAY, FILLER, RULES, WORDS
from frontdesk.flows.text.words import Match, Scan, Span, word_set, words_of

_EMAIL = f"(?!@){EMAIL_IN_TEXT}"  # "@ann" and "@ home" are no attempt at an address
_NOT_A_PART = r"(?!(?:and|email|e-mail|party|for|with|my|please)\b)"
_INITIALS = r"(?:[^\W\d_]\.){2,}+(?= )"
_PART = rf"(?:{_INITIALS}|{_NOT_A_PART}[^\W\d_]++(?:['’-][^\W\d_]++)*+(?![\w@]|[.+]\w))"
_DOT = "|".join(rf"(?<=\b{short})\." for short in (r"\w", "[dmjs]r", "ms", "mrs", "st", "prof", "rev"))
# "Mr and Mrs Smith" is one name, but "Ann and I am" and "Ann and two kids" go on to something else.
_GOES_ON = "|".join(
    sorted(FILLER | WORDS["common"] | WORDS["people"] | {"myself", "she", "he", "e", "mail", "phone"})
)
_AND = rf"(?: (?:and|&) (?:(?=(?-i:Will|May)\b)|(?!(?:{_GOES_ON})\b)))"
_SUFFIX = r"(?:,? (?:jr|sr|ii|iii|iv|phd|md|esq)\b)?"
_NAME = rf"{_PART}(?:(?:{_DOT})?(?:{_AND}| ){_PART})*+{_SUFFIX}"
_LONGEST_NAME = 12  # words
_INTRODUCED = rf"(?i)(\b(?:name is|name's|name:|under the name(?: of)?|in the name of) *+)({_NAME})"
_OFFERED = rf"(?i)(?:^|[,;\n]) *+(?:(?:it's|it is|this is|i'm|i am|name|for|under|\w+ it) )*+({_NAME})"
_AFTER_A_NAME = r"(?i) *(?:$|[^\w ]|\d|\S+@|(?:and|e-?mail|party|please|with)\b|for \w+\W*$)"
_NOT_NAMES = (FILLER | WORDS["common"] | WORDS["not_names"]) - WORDS["names_too"]
BEFORE_A_PARTY = (("party", "of"), ("family", "of"), ("group", "of"), ("we", "are"))
_KNOWN = EVERYDAY | {"email"}
_LARGEST_PARTY = 999


def mask_names(text: str) -> str:
    return re.sub(_INTRODUCED, rf"\1{MASK}", text) if "name" in text.lower() else text


def take_guest(parse: ParseState) -> SetGuest | None:
    """The details that a message gives. Their words are consumed."""
    scan, is_asked = parse.scan, isinstance(parse.state.phase, Registering)
    email = take_email(scan)
    name = _take(scan, re.search(_INTRODUCED, scan.text), 2) if "name" in parse.said else None
    lacks_name = is_asked and not (parse.state.guest and parse.state.guest.name)
    if name is None and lacks_name and "name" in parse.inventory.tariff.guest_details:
        name = _take_bare_name(parse)
    party = _take_asked_party(parse) if is_asked else None
    if email or name:
        parse.explain(word_set("name email e mail address under"))
    return SetGuest(name, email, party) if name or email or party is not None else None


def take_email(scan: Scan) -> str | None:
    return _take(scan, re.search(_EMAIL, scan.text), 0) if "@" in scan.text else None


def _take(scan: Scan, found: re.Match[str] | None, group: int) -> str | None:
    if found is None:
        return None
    start, end = found.span(group)
    scan.consumed.update(index for index, token in enumerate(scan.tokens) if start <= token.start < end)
    return found[group]


def _take_bare_name(parse: ParseState) -> str | None:
    scan = parse.scan
    if "?" in parse.said or ENGLISH.aside(scan.text) or ENGLISH.is_yes_or_no(scan.text):
        return None
    surname_first = re.fullmatch(rf"(?i) *({_PART}, {_NAME})\.? *", scan.text)
    for found in [*filter(None, [surname_first]), *re.finditer(_OFFERED, scan.text)]:
        words = [word for word in words_of(found[1].replace("-", "")) if word.isalpha() and word != "and"]
        is_a_hotel = len(words) > 1 and all(map(parse.inventory.names.holds, words))
        is_ours = is_a_hotel or parse.inventory.rooms.words.issuperset(words)
        # "April" is a name, but not in "April 3".
        is_a_date = calendar_name(words[-1]) and re.match(r"\.? *\d", scan.text[found.end() :])
        is_cut = not re.match(_AFTER_A_NAME, scan.text[found.end() :])
        if (
            _NOT_NAMES.isdisjoint(words)
            and not (is_ours or is_a_date or is_cut)
            and len(words) <= _LONGEST_NAME
        ):
            return _take(scan, found, 1)
    return None


def _take_asked_party(parse: ParseState) -> int | None:
    scan = parse.scan
    numbers = [number for number in parse.numbers if number.start not in scan.consumed][:2]
    rest = set(scan.left()) - {scan.words[number.start] for number in numbers} - WORDS["party_talk"]
    is_bare = rest <= FILLER and not parse.says(("hotel", "book", "night", "room", "rooms"))
    return take_party(parse, [number.start for number in numbers[:1] if is_bare])


def take_party(parse: ParseState, bare: Collection[int]) -> int | None:
    """The size of the party, counted whole or not at all: "me and my kids" has no number.

    `bare` are the positions where a number with no noun counts people.
    """
    scan = parse.scan
    for number in parse.numbers:
        if number.whole is not None and not number.ordinal and number.whole <= _LARGEST_PARTY:
            is_bare = number.start in bare or scan.words[: number.start][-2:] in BEFORE_A_PARTY
            for slot in ["@count"] + ["@bare"] * is_bare:
                scan.tag(slot, Match(number.whole, number.start, number.stop))
    for member in RULES["members"].find(scan):
        slot, each = member.value.split()
        scan.tag(slot, Match(int(each) * (member.slots or (1,))[0], member.start, member.stop))
    found = [match for match in RULES["party"].find(scan) if match.value != "me" or scan.left() == ["me"]]
    if len(found) != 1 or not _is_whole(scan, party := found[0]):
        return None
    size: int = sum(party.slots) + (party.value in ("me", "with_me"))
    if party.value == "broken_down" and size != 2 * party.slots[0]:
        return None
    scan.consume(party)
    parse.explain(WORDS["party_talk"])
    return size // 2 if party.value == "broken_down" else size


def _is_whole(scan: Scan, party: Span) -> bool:
    """Nobody is mentioned outside the list, and nothing unknown is joined to either end of it."""
    outside = set(range(len(scan.words))) - set(range(party.start, party.stop)) - scan.consumed
    if any(scan.word(index) in WORDS["people"] for index in outside):
        return False
    for edge, step in ((party.start - 1, -1), (party.stop, 1)):
        index = edge
        while scan.word(index) in WORDS["joining"] or (index != edge and scan.word(index) in WORDS["own"]):
            index += step
        word = scan.word(index)
        is_joined = word in ("or", "not", "more") or (word in ("me", "myself") and index != edge)
        is_unknown = word.isalnum() and word not in _KNOWN and (index != edge or step > 0)
        if index in outside and (is_unknown or is_joined or number_at(scan, index)):
            return False
    return True

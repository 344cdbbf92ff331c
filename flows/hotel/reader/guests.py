"""A guest's own details, and talk of a booking that already exists."""

import re

from frontdesk.flows.engine.commands import Aside, Reading
from frontdesk.flows.engine.tools import MASK
from frontdesk.flows.english.answers import is_yes_or_no
from frontdesk.flows.english.cues import is_negated
from frontdesk.flows.english.numbers import read_numbers
from frontdesk.flows.english.repairs import read_repair
from frontdesk.flows.hotel.commands import CancelBooking, FindBooking, SetGuest
from frontdesk.flows.hotel.reader.hearing import Hearing
from frontdesk.flows.hotel.reader.party import PEOPLE, take_party
from frontdesk.flows.hotel.reader.vocabulary import ALTERING, COMMON, FILLER
from frontdesk.flows.hotel.state import Finding, Holding, Registering
from frontdesk.flows.text.words import Phrases, Scan, fold, word_set

_EMAIL = r"(?<![\w.+'%-])[\w.+'%-]++@[\w-]*+(?:\.[\w-]++)*+"
_NOT_A_PART = r"(?!(?:and|email|e-mail|party|for|with|my|please)\b)"
_INITIALS = r"(?:[^\W\d_]\.){2,}+(?= )"
_PART = rf"(?:{_INITIALS}|{_NOT_A_PART}[^\W\d_]++(?:['’-][^\W\d_]++)*+(?![\w@]|[.+]\w))"
_DOT = "|".join(rf"(?<=\b{short})\." for short in (r"\w", "[dmjs]r", "ms", "mrs", "st", "prof", "rev"))
# "Mr and Mrs Smith" is one name, but "Ann and I am" and "Ann and two kids" go on to something else.
_GOES_ON = "|".join(sorted(FILLER | COMMON | PEOPLE | {"myself", "she", "he", "e", "mail", "phone"}))
_AND = rf"(?: (?:and|&) (?:(?=(?-i:Will|May)\b)|(?!(?:{_GOES_ON})\b)))"
_SUFFIX = r"(?:,? (?:jr|sr|ii|iii|iv|phd|md|esq)\b)?"
_NAME = rf"{_PART}(?:(?:{_DOT})?(?:{_AND}| ){_PART})*+{_SUFFIX}"
_LONGEST_NAME = 12  # words
_INTRODUCED = rf"(?i)(\b(?:name is|name's|name:|under the name(?: of)?|in the name of) *+)({_NAME})"
_OFFERED = rf"(?i)(?:^|[,;\n]) *+(?:(?:it's|it is|this is|i'm|i am|under|name) )?({_NAME})"
_NOT_NAMES = (FILLER | COMMON | word_set("myself alone solo")) - word_set(
    "will may an a do so he can love young early day price close"
)
_EXISTING = Phrases.of(
    {
        True: "my booking, my reservation, our booking, our reservation, existing booking,"
        "existing reservation, booking number, confirmation number, reservation number, have a booking,"
        "have a reservation, cancel a booking, cancel a reservation, cancel booking, cancel reservation,"
        "cancel the booking, cancel the reservation, cancel my stay, cancel my room, find a booking,"
        "look up a booking"
    }
)


def mask_names(text: str) -> str:
    return re.sub(_INTRODUCED, rf"\1{MASK}", text) if "name" in text.lower() else text


def take_guest(hearing: Hearing) -> SetGuest | None:
    """The details that a message gives. Their words are consumed."""
    scan, is_asked = hearing.scan, isinstance(hearing.state.phase, Registering)
    email = _take(scan, re.search(_EMAIL, scan.text), 0) if "@" in scan.text else None
    name = _take(scan, re.search(_INTRODUCED, scan.text), 2) if "name" in hearing.said else None
    lacks_name = is_asked and not (hearing.state.guest and hearing.state.guest.name)
    if name is None and lacks_name and "name" in hearing.inventory.tariff.guest_details:
        name = _take_bare_name(hearing)
    party = _take_party(hearing) if is_asked else None
    if email or name:
        hearing.explain(word_set("name email e mail address under"))
    return SetGuest(name, email, party) if name or email or party is not None else None


def _take(scan: Scan, found: re.Match[str] | None, group: int) -> str | None:
    if found is None:
        return None
    start, end = found.span(group)
    scan.consumed.update(index for index, token in enumerate(scan.tokens) if start <= token.start < end)
    return found[group]


def _take_bare_name(hearing: Hearing) -> str | None:
    scan = hearing.scan
    if "?" in hearing.said or read_repair(scan.text) or is_yes_or_no(scan.text):
        return None
    surname_first = re.fullmatch(rf"(?i) *({_PART}, {_NAME})\.? *", scan.text)
    for found in [*filter(None, [surname_first]), *re.finditer(_OFFERED, scan.text)]:
        words = [word.strip(",") for word in fold(found[1]).split() if word != "and"]
        is_a_hotel = len(words) > 1 and all(map(hearing.inventory.names.holds, words))
        is_ours = is_a_hotel or hearing.inventory.rooms.words.issuperset(words)
        if _NOT_NAMES.isdisjoint(words) and not is_ours and len(words) <= _LONGEST_NAME:
            return _take(scan, found, 1)
    return None


def _take_party(hearing: Hearing) -> int | None:
    scan = hearing.scan
    numbers = read_numbers(scan, limit=2)
    about = word_set("party family group of total")
    rest = set(scan.left()) - {scan.words[one.start] for one in numbers}
    is_bare = (FILLER | about).issuperset(rest) and hearing.said.isdisjoint(
        ("hotel", "book", "night", "room", "rooms")
    )
    party = take_party(scan, [numbers[0].start if numbers else 0] if is_bare else [])
    if party is not None:
        hearing.explain(about)
    return party


def read_existing(hearing: Hearing) -> Reading | None:
    """Seeing or cancelling a booking."""
    scan, phase = hearing.scan, hearing.state.phase
    cancels = any(word == "cancel" and not is_negated(scan, at) for at, word in enumerate(scan.words))
    if booking := hearing.state.booking:
        is_other = any(word.isdecimal() and len(word) > 5 and word != booking.id for word in scan.words)
        if not is_other:
            command = CancelBooking() if cancels else Aside("repeat")
            is_about_it = cancels or (scan.find(_EXISTING) and ALTERING.isdisjoint(hearing.said))
            return Reading((command,), sure=True) if is_about_it else None
    if not hearing.inventory.finds_bookings:
        is_asked = cancels and scan.find(_EXISTING)
        return Reading((CancelBooking(),), sure=True) if is_asked else None
    number = next((word for word in scan.words if word.isdecimal() and 6 <= len(word) <= 20), None)
    email = found[0] if "@" in scan.text and (found := re.search(_EMAIL, scan.text)) else None
    is_numbered = number and (email or cancels or not hearing.said.isdisjoint(("booking", "reservation")))
    is_answer = isinstance(phase, Finding) and (number or email)
    is_choosing = isinstance(phase, Holding | Registering)
    is_existing = scan.find(_EXISTING) and (hearing.state.results is None or (cancels and not is_choosing))
    if is_numbered or is_answer or is_existing:
        return Reading((FindBooking(number, email, cancels),), sure=True)
    return None

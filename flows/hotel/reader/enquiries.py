"""Questions that want only an answer. They book nothing, and change no criterion."""

from collections.abc import Sequence
from itertools import chain

from frontdesk.flows.engine.commands import Command
from frontdesk.flows.english.cues import is_question
from frontdesk.flows.hotel.commands import Clarify, Describe
from frontdesk.flows.hotel.reader.choice import Pick, hotels_of
from frontdesk.flows.hotel.reader.features import Mention
from frontdesk.flows.hotel.reader.parse_state import ParseState
from frontdesk.flows.hotel.reader.vocabulary import EVERYDAY, RULES, WORDS
from frontdesk.flows.hotel.state import Results
from frontdesk.flows.text.words import Scan, word_set

_ASKING_WHICH = word_set("which any who ones")
_ASKING_WHETHER = word_set("do does is are will which")
_BEFORE_A_QUESTION = WORDS["courtesy"] | word_set("and but so also hi hello hey wait , .")


def is_an_enquiry(parse: ParseState) -> bool:
    """To ask "can I book 2?" is to want its quote. Any other question wants only an answer."""
    scan = parse.scan
    if parse.says(WORDS["enquiring"]):
        return "only" not in parse.said  # "only show those with a pool"
    return is_question(scan) and not (RULES["booking"].find(scan) and RULES["polite_openers"].find(scan))


def about_results(
    parse: ParseState, results: Results, picks: Sequence[Pick], amenities: Sequence[Mention]
) -> Command | None:
    page = tuple(one.name for one in results.page)
    if picks:
        hotels = hotels_of(picks)
    elif amenities and not _ASKING_WHICH.isdisjoint(parse.said):
        hotels = page
    elif amenities and _asks_only_of(parse, "add"):
        hotels = (results.focus,) if results.focus else page
    else:
        return _about_the_room(parse)
    return _answer(parse, Describe(hotels, _asked_about(parse, amenities, hotels)))


def about_the_catalog(parse: ParseState, amenities: Sequence[Mention]) -> Command | None:
    """With no results on show, too, to ask "is there a spa?" is not to require one."""
    if parse.topic == "amenities" and amenities:
        return None  # "do you have wifi?" answers the question asked
    if not (amenities and _asks_only_of(parse, "add")):
        return _about_the_room(parse)
    hotels = [booking.reservation.hotel] if (booking := parse.state.booking) else []
    return _answer(parse, Clarify("who_has", _asked_about(parse, amenities, hotels)))


def _about_the_room(parse: ParseState) -> Command | None:
    """Until a room is chosen, "do you have a suite?" chooses it."""
    is_settled = parse.wishes.room is not None and parse.topic != "room"
    is_asked = is_settled and "room" in parse.changes and _asks_only_of(parse, "room")
    return _answer(parse, Clarify("list_rooms")) if is_asked else None


def _asks_only_of(parse: ParseState, field: str) -> bool:
    """Whether this is a question of fact, with no criterion in it but that one."""
    scan = parse.scan
    opener = next((word for word in scan.words if word not in _BEFORE_A_QUESTION), "")
    if opener not in _ASKING_WHETHER or not parse.changes.keys() <= {field}:
        return False
    is_a_request = parse.says(WORDS["amending"]) or RULES["polite_openers"].find(scan)
    return not is_a_request and is_question(Scan(scan.text))


def _asked_about(parse: ParseState, amenities: Sequence[Mention], hotels: Sequence[str]) -> tuple[str, ...]:
    """A hotel with an indoor pool has "a pool", so its lack of an outdoor one is no part of the answer."""
    by_name = parse.inventory.by_name
    there = {amenity for name in hotels if name in by_name for amenity in by_name[name].amenities}
    asked = [
        [one for one in meaning.entries if one in there] or meaning.entries or [meaning.label]
        for meaning in (mention.value for mention in amenities)
    ]
    return tuple(dict.fromkeys(chain(*asked)))


def _answer(parse: ParseState, command: Command) -> Command:
    """A question is made of everyday words, and of its mark."""
    parse.explain({"?", *(parse.said & EVERYDAY)})
    return command

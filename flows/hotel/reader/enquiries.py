"""Questions that want only an answer. They book nothing, and change no criterion."""

from collections.abc import Sequence
from itertools import chain

from frontdesk.flows.engine.commands import Command, Reading
from frontdesk.flows.english.cues import is_question
from frontdesk.flows.hotel.commands import Clarify, Describe
from frontdesk.flows.hotel.reader import vocabulary
from frontdesk.flows.hotel.reader.choice import Pick, hotels_of
from frontdesk.flows.hotel.reader.features import Mention
from frontdesk.flows.hotel.reader.hearing import Hearing
from frontdesk.flows.hotel.state import Results
from frontdesk.flows.text.words import Scan, word_set

_ASKING_WHICH = word_set("which any who ones")
_ASKING_WHETHER = word_set("do does is are will which")
_BEFORE_A_QUESTION = vocabulary.COURTESY | word_set("and but so also hi hello hey wait , .")


def is_an_enquiry(hearing: Hearing) -> bool:
    """To ask "can I book 2?" is to want its quote. Any other question wants only an answer."""
    scan = hearing.scan
    if not vocabulary.ENQUIRING.isdisjoint(hearing.said):
        return "only" not in hearing.said  # "only show those with a pool"
    return is_question(scan) and not (scan.find(vocabulary.BOOKING) and scan.find(vocabulary.POLITE_OPENERS))


def about_results(
    hearing: Hearing, results: Results, picks: Sequence[Pick], amenities: Sequence[Mention]
) -> Reading | None:
    page = tuple(one.name for one in results.page)
    if picks:
        hotels = hotels_of([pick for pick in picks if not pick.guessed] or picks)
    elif amenities and not _ASKING_WHICH.isdisjoint(hearing.said):
        hotels = page
    elif amenities and _asks_only_of(hearing, "add"):
        hotels = (results.focus,) if results.focus else page
    else:
        return _about_the_room(hearing)
    return _reading(hearing, Describe(hotels, _asked_about(hearing, amenities, hotels)))


def about_the_catalog(hearing: Hearing, amenities: Sequence[Mention]) -> Reading | None:
    """With no results on show, too, to ask "is there a spa?" is not to require one."""
    if hearing.topic == "amenities" and amenities:
        return None  # "do you have wifi?" answers the question asked
    if not (amenities and _asks_only_of(hearing, "add")):
        return _about_the_room(hearing)
    hotels = [booking.reservation.hotel] if (booking := hearing.state.booking) else []
    return _reading(hearing, Clarify("who_has", _asked_about(hearing, amenities, hotels)))


def _about_the_room(hearing: Hearing) -> Reading | None:
    """Until a room is chosen, "do you have a suite?" chooses it."""
    is_settled = hearing.wishes.room is not None and hearing.topic != "room"
    is_asked = is_settled and "room" in hearing.changes and _asks_only_of(hearing, "room")
    return _reading(hearing, Clarify("list_rooms")) if is_asked else None


def _asks_only_of(hearing: Hearing, field: str) -> bool:
    """Whether this is a question of fact, with no criterion in it but that one."""
    scan = hearing.scan
    opener = next((word for word in scan.words if word not in _BEFORE_A_QUESTION), "")
    if opener not in _ASKING_WHETHER or not hearing.changes.keys() <= {field}:
        return False
    is_a_request = not vocabulary.AMENDING.isdisjoint(hearing.said) or scan.find(vocabulary.POLITE_OPENERS)
    return not is_a_request and is_question(Scan(scan.text))


def _asked_about(hearing: Hearing, amenities: Sequence[Mention], hotels: Sequence[str]) -> tuple[str, ...]:
    """A hotel with an indoor pool has "a pool", so its lack of an outdoor one is no part of the answer."""
    by_name = hearing.inventory.by_name
    there = {amenity for name in hotels if name in by_name for amenity in by_name[name].amenities}
    asked = [
        [one for one in meaning.entries if one in there] or meaning.entries or [meaning.label]
        for meaning in (mention.value for mention in amenities)
    ]
    return tuple(dict.fromkeys(chain(*asked)))


def _reading(hearing: Hearing, command: Command) -> Reading:
    return Reading((command,), sure=vocabulary.EVERYDAY.issuperset(hearing.scan.left()))

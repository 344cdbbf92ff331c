"""A whole message. The order of the pieces settles who gets a word that two could use."""

from collections.abc import Sequence
from datetime import date

from attrs import evolve

from frontdesk.flows.engine.commands import Aside, Command, Reading
from frontdesk.flows.english.answers import is_refusal
from frontdesk.flows.english.cues import is_negated
from frontdesk.flows.english.numbers import number_at
from frontdesk.flows.hotel.commands import (
    Book,
    CancelBooking,
    Clarify,
    Compare,
    FindBooking,
    Search,
    SetGuest,
    ShowCriteria,
)
from frontdesk.flows.hotel.facts import HotelScene
from frontdesk.flows.hotel.reader import choice, enquiries, features, guests, shopping, subjects, vocabulary
from frontdesk.flows.hotel.reader.choice import Pick
from frontdesk.flows.hotel.reader.features import Mention
from frontdesk.flows.hotel.reader.hearing import Hearing
from frontdesk.flows.hotel.reader.limits import explain_limit_talk, hear_limits
from frontdesk.flows.hotel.reader.stay import hear_dates
from frontdesk.flows.hotel.state import PAGE
from frontdesk.flows.text.words import word_set, words_of

# A longer message is left to a model, or asked for again.
MOST_CHARACTERS = 1500
MOST_TOKENS = 250
_COSTS = word_set("what how cost costs fee fees charge charged free pay penalty refund much if lose")
_OPENING = vocabulary.FILLER | word_set("help find")
_REQUESTING = vocabulary.FILLER | vocabulary.SHOWING
_MAY_REQUEST = _REQUESTING | vocabulary.EVERYDAY


def read_message(text: str, scene: HotelScene, today: date) -> Reading:
    if len(text) > MOST_CHARACTERS or not 0 < len(words_of(text)) <= MOST_TOKENS:
        return Reading()
    hearing = Hearing(text, scene)
    if request := _bare_request(hearing):
        return Reading((request,), sure=True)
    if hearing.scan.find(vocabulary.TERMS):
        return Reading((Clarify("terms"),))
    if existing := guests.read_existing(hearing):
        return _about_the_fee(existing) if not _COSTS.isdisjoint(hearing.said) else existing
    guest = guests.take_guest(hearing) if hearing.inventory.knows_guests else None
    reading = _read(hearing, today)
    if hearing.party is not None and hearing.inventory.knows_guests:
        guest = evolve(guest or SetGuest(), party=hearing.party)
    if guest is None:
        is_only_a_party = hearing.party is not None and not reading.commands
        return Reading((Clarify("no_party"),), hearing.is_plain()) if is_only_a_party else reading
    commands = [command for command in reading.commands if not isinstance(command, Aside)]
    return Reading((guest, *commands), sure=reading.sure if commands else hearing.is_plain())


def _about_the_fee(reading: Reading) -> Reading:
    """A question about a cost is answered, and holds no quote."""
    match reading.commands:
        case (CancelBooking(),):
            return evolve(reading, commands=(CancelBooking(only_asks=True),))
        case (FindBooking(number, email, True),):
            return evolve(reading, commands=(FindBooking(number, email),))
    return reading


def _bare_request(hearing: Hearing) -> Command | None:
    """A "search" or a "more" that is the whole message needs no other piece."""
    whole = hearing.scan.at(vocabulary.REQUESTS, 0)
    return _request(hearing, {whole.value}) if whole and whole.stop == len(hearing.scan.words) else None


def _read(hearing: Hearing, today: date) -> Reading:
    scan, results = hearing.scan, hearing.state.results
    scan.consume(range(hearing.opens_with_no))
    features.hear_position(hearing)
    rooms, amenities = features.find_features(hearing)
    shown = [one.name for one in results.page] if results else []
    hearing.names = hearing.inventory.names.take(scan, shown, [*rooms, *amenities])
    hear_dates(hearing, today)
    picks = choice.extreme_picks(hearing, results) if results else []
    picks += choice.labelled_picks(hearing)
    if results and shopping.asks_to_compare(hearing):
        aspect = shopping.take_aspect(hearing)
        return shopping.read_comparison(
            hearing, results, picks + choice.numbered_picks(hearing, results), aspect
        )
    if results and (page := _page_asked_for(hearing)):
        return Reading((page,), sure=hearing.is_plain(_REQUESTING))

    is_an_enquiry = results is not None and enquiries.is_an_enquiry(hearing)
    rooms, amenities = features.take_features(hearing, rooms), features.take_features(hearing, amenities)
    _hear_criteria(hearing, rooms, amenities)
    if results is None:
        return enquiries.about_the_catalog(hearing, amenities) or _before_results(hearing, picks)
    picks += choice.numbered_picks(hearing, results, choice.shortlist(hearing, results))
    if not picks and _may_mean_that_one(hearing, is_an_enquiry):
        picks = choice.implied_pick(hearing, results, is_asked_about=is_an_enquiry)
    if is_an_enquiry and (enquiry := enquiries.about_results(hearing, results, picks, amenities)):
        return enquiry
    if picks:
        return shopping.read_choice(hearing, picks)
    return shopping.read_vague_choice(hearing, results, amenities) or _criteria_and_requests(hearing)


def _may_mean_that_one(hearing: Hearing, is_an_enquiry: bool) -> bool:
    """The "it" of "make it two beds" is no hotel."""
    if not vocabulary.AMENDING.isdisjoint(hearing.said) or hearing.scan.find(vocabulary.REQUESTS):
        return False
    return not hearing.changes or is_an_enquiry or not hearing.said.isdisjoint(("book", "reserve"))


def _page_asked_for(hearing: Hearing) -> Search | None:
    """Where it holds a number, which is then no hotel's: "page 3", "the next 10"."""
    scan = hearing.scan
    for word in {"page", "next", "previous"} & hearing.said:
        index = scan.words.index(word)
        if (
            (number := number_at(scan, index + 1))
            and number.whole
            and (word == "page" or number.whole == PAGE)
        ):
            scan.consume(range(index, number.stop))
            return (
                Search(number=number.whole)
                if word == "page"
                else Search("next" if word == "next" else "previous")
            )
    return None


def _hear_criteria(hearing: Hearing, rooms: list[Mention], amenities: list[Mention]) -> None:
    hear_limits(hearing)
    subjects.hear_waivers(hearing)
    more_rooms, more_amenities = features.guess_features(hearing)
    features.hear_amenities(hearing, sorted([*amenities, *more_amenities], key=lambda one: one.start))
    features.hear_room(hearing, sorted([*rooms, *more_rooms], key=lambda one: one.start))
    subjects.hear_bare_waiver(hearing)
    explain_limit_talk(hearing)


def _before_results(hearing: Hearing, picks: Sequence[Pick]) -> Reading:
    if hearing.scan.find(vocabulary.COMPARING) and not hearing.changes:
        return Reading((Compare(),), sure=True)
    if (reading := _criteria_and_requests(hearing)).commands:
        return reading
    is_booking = not hearing.said.isdisjoint(("book", "reserve"))
    is_numbered = any(word.isdecimal() for word in hearing.scan.left())
    if picks or (is_booking and (is_numbered or hearing.state.step in ("review", "done"))):
        return Reading((Book(picks[0].hotels[0] if picks else ""),))
    if hearing.state.step == "review" and is_refusal(hearing.scan.text):
        return Reading((Clarify("what_to_change"),), sure=hearing.said <= {"no", "nope", "not", "yet", "."})
    is_opening = not hearing.said.isdisjoint(("book", "reserve", "hotel", "room", "stay", "reservation"))
    return Reading((Aside("repeat"),), hearing.is_plain(_OPENING)) if is_opening else Reading()


def _criteria_and_requests(hearing: Hearing) -> Reading:
    scan = hearing.scan
    if (hearing.changes or hearing.points) and _is_a_digression(hearing):
        return Reading()
    requests = scan.find(vocabulary.REQUESTS)
    wanted = [one for one in requests if not is_negated(scan, one.start)]
    if not hearing.changes and not hearing.points and hearing.topic is None:
        _hear_discontent(hearing, puts_off=len(wanted) < len(requests))
    subjects.hear_loose_subjects(hearing)
    request = _request(hearing, {one.value for one in wanted})
    scan.consume(*wanted)
    if scan.take(vocabulary.POLITE_OPENERS) or (request and not hearing.changes):
        hearing.explain(word_set("? what"))
    if wanted and not hearing.changes and not _MAY_REQUEST.issuperset(_left_after(hearing, wanted[-1].stop)):
        request = None  # "find me a flight"
    commands = (*hearing.criteria, *hearing.points, *filter(None, [request]))
    return Reading(
        commands, sure=bool(commands) and hearing.is_plain(_REQUESTING if request else vocabulary.FILLER)
    )


def _left_after(hearing: Hearing, index: int) -> set[str]:
    return set(hearing.scan.words[index:]).intersection(hearing.scan.left())


def _is_a_digression(hearing: Hearing) -> bool:
    """To ask "who is the king of Spain?" is not to choose a bed. Several criteria are never chance."""
    opener = hearing.scan.words[0]
    if len(hearing.changes.keys() - {"min_nightly"}) > 1 or hearing.scan.words[1:2] in (("about",), ("if",)):
        return False
    is_strange = vocabulary.any_strange(hearing.scan.left())
    return opener in vocabulary.ASKING or (opener in vocabulary.DIGRESSING and is_strange)


def _hear_discontent(hearing: Hearing, *, puts_off: bool) -> None:
    complaints = hearing.scan.take(vocabulary.DISCONTENT)
    if complaints and complaints[0].value:
        hearing.raise_point("change", complaints[0].value)
    elif complaints or puts_off:
        hearing.raise_point("what_to_change")


def _request(hearing: Hearing, asked: set[str]) -> Command | None:
    if "criteria" in asked:
        return ShowCriteria()
    if hearing.points:
        return None
    if hearing.state.results and not hearing.changes and asked & {"next", "previous"}:
        return Search("previous" if "previous" in asked else "next")
    return Search() if "search" in asked else None

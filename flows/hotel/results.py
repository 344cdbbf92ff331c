"""Searching, turning pages and comparing."""

from collections.abc import Sequence

from attrs import evolve

from frontdesk.domain.search import Offer, Relaxation, relaxations
from frontdesk.flows.engine.flow import Decision
from frontdesk.flows.engine.parts import Button, Buttons, Count, Part, Say, Series
from frontdesk.flows.hotel.commands import Clarify, Compare, Limit, Search, SetCriteria
from frontdesk.flows.hotel.facts import HotelScene
from frontdesk.flows.hotel.found import Found, among, offers
from frontdesk.flows.hotel.state import PAGE, Browsing, Comparing, Gathering, Listed, Results, State
from frontdesk.flows.hotel.summary import button, choices, summary
from frontdesk.flows.hotel.tables import comparison, listing

_MOST_RELAXATIONS = 3
_TURNS = {"next": PAGE, "previous": -PAGE, None: 0}
_LIMITS: dict[str, Limit] = {
    "min_nightly": "min",
    "max_nightly": "max",
    "airport_miles": "airport",
    "centre_miles": "centre",
}


def _page_at(found: Sequence[Offer], index: int, old: Results | None) -> Results:
    """The page that holds a position. What was compared is remembered while it is still on show."""
    first = min(max(index, 0), len(found) - 1) // PAGE * PAGE
    shown = enumerate(found[first : first + PAGE], first + 1)
    page = tuple(Listed(number, offer.hotel.name, offer.total) for number, offer in shown)
    results = Results(page, len(found), min(found, key=lambda offer: offer.total.minor).hotel.name)
    if old is None:
        return results
    return evolve(results, compared=tuple(filter(results.listed, old.compared)), aspect=old.aspect)


def search(command: Search, scene: HotelScene, *says: Say) -> Decision[State]:
    state, old = scene.state, scene.state.results
    if state.wishes.missing:
        return Decision(state.at(Gathering()), [Say("not_ready")])
    if not scene.facts.faithful:
        return Decision(state.at(Gathering(doubted=True)), [Say("please_check"), *summary(state.wishes)])
    if not (found := offers(scene)):
        return Decision(state.at(Gathering(doubted=True)), [*says, *_nothing_found(scene)], ask=False)
    index = (old.page[0].number - 1 if old else 0) + _TURNS[command.page]
    index = index if command.number is None else (command.number - 1) * PAGE
    results = _page_at(found, index, old)
    if old and command != Search() and not 0 <= index < len(found) and results.page == old.page:
        return Decision(state.at(Browsing(results)), [Say("no_more")])
    return Decision(state.at(Browsing(results)), [*says, *listing(results, scene)], ask=False)


def _nothing_found(scene: HotelScene) -> list[Say | Part]:
    inventory = scene.facts.inventory
    ways = relaxations(inventory.hotels, scene.state.wishes.criteria, inventory.tariff, scene.facts.taken)
    change = button(scene, "change", Clarify("what_to_change"))
    other_rooms = [way for way in ways if way.criterion == "room"]
    if not (ways := [way for way in ways if way not in other_rooms[1:]][:_MOST_RELAXATIONS]):
        return [Say("nothing_found"), Say("no_single_change"), Say("what_to_change"), Buttons((change,))]
    says, buttons = zip(*(_relaxing(way, scene) for way in ways), strict=True)
    return [Say("nothing_found"), *says, Say("what_to_change"), choices(scene, [*buttons, change])]


def _relaxing(way: Relaxation, scene: HotelScene) -> tuple[Say, Button]:
    named = (way.value,) if isinstance(way.value, str) else way.value or ()
    criterion, value = "amenities" if way.criterion == "either" else way.criterion, Series(named, "or")
    say = Say(f"relax_{criterion}", hotels=Count(way.hotels, "hotel"), value=value)
    if limit := _LIMITS.get(criterion):
        return say, button(scene, f"no_{limit}", SetCriteria(no_preference=(limit,)))
    if criterion == "room":
        return say, button(scene, "try_room", SetCriteria(room=named[0]), room=value)
    return say, button(scene, "drop", SetCriteria(drop=named), amenity=value)


def not_listed(hotel: str, scene: HotelScene) -> Say:
    if hotel in scene.facts.inventory.by_name:
        return Say("not_listed", hotel=hotel)
    return Say("no_such_number", number=hotel) if hotel.isdecimal() else Say("unknown_hotel")


def unavailable(
    asked: Sequence[str], hotels: Sequence[Found], results: Results, scene: HotelScene
) -> Decision[State] | None:
    """Why a hotel that was asked about is not among those found."""
    known = {name for listed, _ in hotels for name in (listed.name, str(listed.number))}
    for hotel in asked or [listed.name for listed in results.page]:
        if hotel not in known and (listed := results.listed(hotel)):
            return search(Search(), scene, Say("hotel_gone", hotel=listed.name))
        if hotel not in known:
            return Decision(scene.state, [not_listed(hotel, scene)])
    return None


def compare(command: Compare, results: Results, scene: HotelScene) -> Decision[State]:
    few = results.spoken_of if len(results.spoken_of) > 1 else results.compared
    asked = command.hotels or few or [listed.name for listed in results.page]
    hotels = among(asked, results, scene)
    if refusal := unavailable(asked, hotels, results, scene):
        return refusal
    if len(hotels) == 1 < len(results.page):
        return choose_two(hotels[0].hotel.name, results, scene)
    names = tuple(found.hotel.name for found in hotels)
    compared = evolve(results, compared=names, aspect=command.on or results.aspect, spoken_of=names)
    return Decision(scene.state.at(Comparing(compared)), comparison(compared, scene), ask=False)


def choose_two(first: str | None, results: Results, scene: HotelScene) -> Decision[State]:
    """Ask for a hotel to compare, and then for the other."""
    chosen, names = (first,) if first else (), tuple(listed.name for listed in results.page)
    buttons = [Button.of(name, Compare((*chosen, name))) for name in names if name != first]
    buttons += [button(scene, "compare_all", Compare(names)), button(scene, "back", Search())]
    state = scene.state.at(Browsing(evolve(results, compared=(), spoken_of=chosen)))
    question = Say("compare_with", hotel=first) if first else Say("which_two")
    return Decision(state, [question, Buttons(tuple(buttons))], ask=False)

"""Searching, turning pages, comparing, and answering questions about hotels."""

from collections.abc import Sequence

from attrs import evolve

from frontdesk.domain.hotels import Hotel
from frontdesk.domain.search import Offer, Relaxation, relaxations, search_hotels
from frontdesk.flows.engine.flow import Decision
from frontdesk.flows.engine.parts import Button, Buttons, Count, Part, Say, Series
from frontdesk.flows.hotel.commands import Compare, Describe, Limit, Search, SetCriteria
from frontdesk.flows.hotel.facts import HotelScene
from frontdesk.flows.hotel.state import (
    PAGE,
    Browsing,
    Comparing,
    Gathering,
    Holding,
    Listed,
    Registering,
    Results,
    State,
)
from frontdesk.flows.hotel.summary import book_button, button, choices, miles

_MOST_RELAXATIONS = 3
_TURNS = {"next": PAGE, "previous": -PAGE, None: 0}
_LIMITS: dict[str, Limit] = {
    "min_nightly": "min",
    "max_nightly": "max",
    "airport_miles": "airport",
    "centre_miles": "centre",
}


def offers(scene: HotelScene) -> list[Offer]:
    inventory = scene.facts.inventory
    return search_hotels(inventory.hotels, scene.state.wishes.criteria, inventory.tariff, scene.facts.taken)


def page_at(found: Sequence[Offer], index: int, old: Results | None) -> Results:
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
        return Decision(state.at(Gathering(doubted=True)), [Say("please_check")])
    if not (found := offers(scene)):
        return Decision(state.at(Gathering(doubted=True)), [*says, *_nothing_found(scene)], ask=False)
    index = (old.page[0].number - 1 if old else 0) + _TURNS[command.page]
    index = index if command.number is None else (command.number - 1) * PAGE
    at_end = [Say("no_more")] if old and command != Search() and not 0 <= index < len(found) else []
    return Decision(state.at(Browsing(page_at(found, index, old))), [*says, *at_end])


def _nothing_found(scene: HotelScene) -> list[Say | Part]:
    inventory = scene.facts.inventory
    ways = relaxations(inventory.hotels, scene.state.wishes.criteria, inventory.tariff, scene.facts.taken)
    other_rooms = [way for way in ways if way.criterion == "room"]
    if not (ways := [way for way in ways if way not in other_rooms[1:]][:_MOST_RELAXATIONS]):
        return [Say("nothing_found"), Say("no_single_change"), Say("what_to_change")]
    says = [Say(f"relax_{way.criterion}", hotels=Count(way.hotels, "hotel"), value=way.value) for way in ways]
    return [
        Say("nothing_found"),
        *says,
        Say("what_to_change"),
        choices(scene, (_relaxing(way, scene) for way in ways)),
    ]


def _relaxing(way: Relaxation, scene: HotelScene) -> Button:
    if way.value is None:
        limit = _LIMITS[way.criterion]
        return button(scene, f"no_{limit}", SetCriteria(no_preference=(limit,)))
    if way.criterion == "room":
        return button(scene, "try_room", SetCriteria(room=way.value), room=way.value)
    return button(scene, "drop", SetCriteria(drop=(way.value,)), amenity=way.value)


def not_listed(hotel: str, scene: HotelScene) -> Say:
    if hotel in scene.facts.inventory.by_name:
        return Say("not_listed", hotel=hotel)
    return Say("no_such_number", number=hotel) if hotel.isdecimal() else Say("unknown_hotel")


def _shown(hotels: Sequence[str], results: Results, scene: HotelScene) -> list[Listed] | Decision[State]:
    """Those hotels of the page, or why one of them cannot be spoken of."""
    shown = {hotel: results.listed(hotel) for hotel in hotels}
    for hotel, listed in shown.items():
        if listed is None:
            return Decision(scene.state, [not_listed(hotel, scene)])
        if listed.name not in scene.facts.inventory.by_name:
            return search(Search(), scene, Say("hotel_gone", hotel=listed.name))
    return list(dict.fromkeys(filter(None, shown.values())))


def compare(command: Compare, results: Results, scene: HotelScene) -> Decision[State]:
    shown = _shown(
        command.hotels or results.compared or [listed.name for listed in results.page], results, scene
    )
    if isinstance(shown, Decision):
        return shown
    names = tuple(listed.name for listed in shown)
    compared = evolve(results, compared=names, aspect=command.on or results.aspect, spoken_of=names)
    return Decision(scene.state.at(Comparing(compared)))


def describe(command: Describe, results: Results, scene: HotelScene) -> Decision[State]:
    if command.hotels == (results.cheapest,) and not results.listed(results.cheapest):
        found = offers(scene)
        index = next((at for at, listed in enumerate(found) if listed.hotel.name == results.cheapest), None)
        results = results if index is None else page_at(found, index, results)
    shown = _shown(command.hotels, results, scene)
    if isinstance(shown, Decision):
        return shown
    state, by_name = scene.state, scene.facts.inventory.by_name
    hotels = [by_name[listed.name] for listed in shown]
    says = who_has(command.amenities, hotels) or list(map(_particulars, shown, hotels))
    if isinstance(state.phase, Holding | Registering) and shown == [state.phase.chosen]:
        return Decision(state, says)  # a question about the hotel chosen leaves it chosen
    if command.amenities and len(hotels) > 1:
        hotels = [hotel for hotel in hotels if not set(command.amenities).isdisjoint(hotel.amenities)]
    results = evolve(results, spoken_of=tuple(hotel.name for hotel in hotels))
    phase = (
        Comparing(results) if isinstance(state.phase, Comparing) and results.compared else Browsing(results)
    )
    buttons = Buttons(tuple(book_button(scene, listed.name) for listed in hotels or shown))
    closing = Say("book_this" if results.focus else "ask_results")
    return Decision(state.at(phase), [*says, closing, buttons], ask=False)


def who_has(amenities: Sequence[str], hotels: Sequence[Hotel]) -> list[Say]:
    """One sentence for all that is missing, and for all that a single hotel has."""
    having = {
        amenity: [hotel.name for hotel in hotels if amenity in hotel.amenities] for amenity in amenities
    }
    found = [amenity for amenity in amenities if having[amenity]]
    missing = Series([amenity for amenity in amenities if not having[amenity]], "or")
    if len(hotels) == 1:
        template = "has_some" if found and missing.items else "has" if found else "has_not"
        say = Say(
            template, hotel=hotels[0].name, amenity=Series(found) if found else missing, missing=missing
        )
        return [say] if amenities else []
    says = [Say("found_at", amenity=amenity, hotels=_named_or_counted(having[amenity])) for amenity in found]
    return [*says, Say("found_nowhere", amenity=missing)] if missing.items else says


def _named_or_counted(hotels: Sequence[str]) -> Series | Count:
    return Series(hotels) if len(hotels) <= PAGE else Count(len(hotels), "hotel")


def _particulars(listed: Listed, hotel: Hotel) -> Say:
    return Say(
        "particulars" if hotel.amenities else "particulars_bare",
        number=listed.number,
        hotel=hotel.name,
        total=listed.total,
        airport=miles(hotel.airport_miles),
        centre=miles(hotel.centre_miles),
        rooms=Series(hotel.rooms),
        amenities=Series(hotel.amenities),
    )

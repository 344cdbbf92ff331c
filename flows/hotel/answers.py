"""Answering a question on hotels from the records, in a sentence or two. It changes no criterion."""

from collections.abc import Sequence

from attrs import evolve

from frontdesk.domain.hotels import Hotel
from frontdesk.flows.engine.flow import Decision
from frontdesk.flows.engine.parts import Buttons, Count, Say, Series
from frontdesk.flows.hotel.commands import Describe, Figure, Search
from frontdesk.flows.hotel.facts import HotelScene
from frontdesk.flows.hotel.found import Found, among, ranked
from frontdesk.flows.hotel.questions import recap
from frontdesk.flows.hotel.results import unavailable
from frontdesk.flows.hotel.state import PAGE, Browsing, Comparing, Holding, Registering, State
from frontdesk.flows.hotel.summary import book_button, button, miles, numbered

_FEW = 3  # so many hotels each get their figure; of more, only the first in rank does
_HIGHLIGHTS: tuple[Figure, ...] = ("price", "centre", "airport")


def describe(command: Describe, scene: HotelScene) -> Decision[State]:
    state, results = scene.state, scene.state.results
    if results is None:
        return Decision(state, _without_results(command, scene))
    hotels = among(command.hotels, results, scene)
    if refusal := unavailable(command.hotels, hotels, results, scene):
        return refusal
    says, meant = _answer(command, hotels, is_all=not command.hotels or len(hotels) == results.found > _FEW)
    if isinstance(state.phase, Holding | Registering) and [it.listed for it in hotels] == [
        state.phase.chosen
    ]:
        return Decision(state, says)  # a question about the hotel chosen leaves it chosen
    results = evolve(results, spoken_of=tuple(found.hotel.name for found in meant[:PAGE]))
    phase = Comparing(results) if isinstance(state.phase, Comparing) else Browsing(results)
    buttons = (*(book_button(scene, name) for name in results.spoken_of), button(scene, "back", Search()))
    return Decision(state.at(phase), [*says, Buttons(buttons)], ask=False)


def _answer(command: Describe, hotels: list[Found], *, is_all: bool) -> tuple[list[Say], list[Found]]:
    """The sentences, and the hotels that they single out, in their order."""
    asked, on = set(command.amenities), command.on
    says = _who_has(command.amenities, [found.hotel for found in hotels])
    if asked and len(hotels) > 1:
        most = max(len(asked.intersection(found.hotel.amenities)) for found in hotels)
        hotels = [found for found in hotels if 0 < most == len(asked.intersection(found.hotel.amenities))]
    if on and hotels and (len(hotels) == 1 or (len(hotels) <= _FEW and not (is_all or asked))):
        hotels = ranked(hotels, on, 1, _FEW)
        return [*says, *_figures(hotels, on)], hotels
    if on and hotels:
        return [*says, _first(hotels, on, "" if is_all and not asked else "_of_those")], ranked(hotels, on)
    if asked:
        return says, hotels
    if is_all and len(hotels) > 1:  # which is best is for the guest to say
        return [_first(hotels, figure) for figure in _HIGHLIGHTS], []
    return list(map(_particulars, hotels)), hotels


def _without_results(command: Describe, scene: HotelScene) -> list[Say]:
    """The question is about the hotel booked, or else about them all."""
    booking, inventory = scene.state.booking, scene.facts.inventory
    booked = booking and inventory.by_name.get(booking.reservation.hotel)
    says = _who_has(command.amenities, [booked] if booked else inventory.hotels)
    if booked and command.on in ("airport", "centre"):
        says.append(Say("distance_of", hotel=booked.name, **_way(booked, command.on)))
    return says or (recap(booking, scene) if booking else [Say("not_searched")])


def _figures(hotels: Sequence[Found], on: Figure) -> list[Say]:
    if on in ("airport", "centre"):
        return [Say("distance_of", hotel=numbered(listed), **_way(hotel, on)) for listed, hotel in hotels]
    says = [Say("price_of", hotel=numbered(listed), total=listed.total) for listed, _ in hotels]
    least, *others = sorted((listed.total for listed, _ in hotels), key=lambda total: total.minor)
    return [*says, Say("difference", amount=others[0] - least)] if len(others) == 1 else says


def _first(hotels: Sequence[Found], on: Figure, scope: str = "") -> Say:
    (listed, hotel), *_ = tied = ranked(hotels, on)
    names = _named_or_counted([numbered(found.listed) for found in tied])
    if on in ("airport", "centre"):
        return Say(f"nearest{scope}", hotels=names, **_way(hotel, on))
    return Say(f"cheapest{scope}" if on == "price" else f"dearest{scope}", hotels=names, total=listed.total)


def _way(hotel: Hotel, place: str) -> dict[str, object]:
    distance = hotel.airport_miles if place == "airport" else hotel.centre_miles
    return {"place": Say(f"place.{place}"), "distance": miles(distance)}


def _who_has(amenities: Sequence[str], hotels: Sequence[Hotel]) -> list[Say]:
    """One sentence for all that is missing, and for all that a single hotel has."""
    having = {
        amenity: [hotel.name for hotel in hotels if amenity in hotel.amenities] for amenity in amenities
    }
    found = [amenity for amenity in having if having[amenity]]
    # A hotel with an indoor pool has "a pool", so its lack of an outdoor one is no part of the answer.
    kinds = {amenity.rpartition(" ")[2] for amenity in found}
    missing = Series([amenity for amenity in having if amenity.rpartition(" ")[2] not in kinds], "or")
    if len(hotels) == 1:
        template = "has_some" if found and missing.items else "has" if found else "has_not"
        say = Say(
            template, hotel=hotels[0].name, amenity=Series(found) if found else missing, missing=missing
        )
        return [say] if amenities else []
    says = [Say("found_at", amenity=amenity, hotels=_named_or_counted(having[amenity])) for amenity in found]
    return [*says, Say("found_nowhere", amenity=missing)] if missing.items else says


def _named_or_counted(hotels: Sequence[object]) -> Series | Count:
    return Series(hotels) if len(hotels) <= PAGE else Count(len(hotels), "hotel")


def _particulars(found: Found) -> Say:
    listed, hotel = found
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

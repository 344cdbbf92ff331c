"""Which hotels meet a guest's criteria, and what to relax when none does."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from attrs import evolve, frozen

from frontdesk.domain.bookings import check_rooms
from frontdesk.domain.errors import RuleError
from frontdesk.domain.hotels import Hotel, Stock
from frontdesk.domain.json_form import Value
from frontdesk.domain.money import Money
from frontdesk.domain.pricing import Calendar
from frontdesk.domain.stays import Stay
from frontdesk.domain.tariff import Tariff
from frontdesk.domain.typecheck import checked
from frontdesk.domain.words import folded

Taken = Mapping[tuple[str, str], int]
"""Rooms booked on a stay's fullest night, by hotel name and room type; the type "" is all of them."""


@frozen(field_transformer=checked)
class Criteria(Value):
    """What a guest is searching for. Bounds are inclusive, and distances are in miles.

    A hotel must have all the `amenities`, and at least one of each group in `either`.
    A budget applies to each night's rate for one room, before tax. Impossible bounds raise `negative_budget`,
    `minimum_above_maximum`, `negative_distance` or `bad_rooms`.
    """

    stay: Stay
    room: str
    min_nightly: Money | None = None
    max_nightly: Money | None = None
    amenities: tuple[str, ...] = ()
    airport_miles: Decimal | None = None
    centre_miles: Decimal | None = None
    either: tuple[tuple[str, ...], ...] = ()
    rooms: int = 1

    def __attrs_post_init__(self) -> None:
        check_rooms(self.rooms)
        check_budget(self.min_nightly, self.max_nightly)
        check_distance(self.airport_miles)
        check_distance(self.centre_miles)


@frozen
class Offer(Value):
    """A hotel and its total for all the rooms, with every tax. `price_stay` explains that of one room."""

    hotel: Hotel
    total: Money


@frozen
class Relaxation:
    """Changing one criterion would give this many hotels."""

    criterion: str  # a field of Criteria
    value: str | tuple[str, ...] | None  # the amenity or the group to drop, or the room type to take instead
    hotels: int


def check_budget(least: Money | None, most: Money | None) -> None:
    for bound in (least, most):
        if bound is not None and bound.minor < 0:
            raise RuleError("negative_budget", f"A budget cannot be negative, as {bound} is.", amount=bound)
    if least is not None and most is not None and least > most:
        raise RuleError(
            "minimum_above_maximum",
            f"The minimum ({least}) is above the maximum ({most}).",
            min=least,
            max=most,
        )


def check_distance(miles: Decimal | None) -> None:
    if miles is not None and miles < 0:
        raise RuleError(
            "negative_distance", f"A distance cannot be negative, as {miles} miles is.", miles=miles
        )


def search_hotels(
    hotels: Iterable[Hotel], criteria: Criteria, tariff: Tariff, taken: Taken | None = None
) -> list[Offer]:
    """The hotels that meet every criterion and have enough rooms left, in the catalog's order."""
    least, most = criteria.min_nightly, criteria.max_nightly
    Money.sum((bound for bound in (least, most) if bound is not None), tariff.currency)  # refuses a mix
    calendar = Calendar(criteria.room, criteria.stay, tariff)
    booked = _by_folded_names(taken or {})
    return [
        Offer(hotel, calendar.total(hotel.base_rate).times(criteria.rooms))
        for hotel in hotels
        if _suits(hotel, criteria)
        and _has_rooms(hotel, criteria.room, criteria.rooms, booked)
        and calendar.within(hotel.base_rate, least, most)
    ]


def rooms_left(hotel: str, stock: Stock, taken: Taken) -> int:
    return stock.rooms - _by_folded_names(taken).get((folded(hotel), folded(stock.pool)), 0)


def has_room(hotel: Hotel, room: str, taken: Taken, rooms: int = 1) -> bool:
    return _has_rooms(hotel, room, rooms, _by_folded_names(taken))


def _has_rooms(hotel: Hotel, room: str, rooms: int, booked: Taken) -> bool:
    stock = hotel.stock(room)
    return stock is None or booked.get((folded(hotel.name), folded(stock.pool)), 0) + rooms <= stock.rooms


def _by_folded_names(taken: Taken) -> Taken:
    """A hotel whose name is respelt keeps its bookings. Of two spellings, the higher count holds."""
    lowest_first = sorted(taken.items(), key=lambda entry: entry[1])
    return {(folded(hotel), folded(pool)): rooms for (hotel, pool), rooms in lowest_first}


def relaxations(
    hotels: Sequence[Hotel], criteria: Criteria, tariff: Tariff, taken: Taken | None = None
) -> list[Relaxation]:
    """Each single change to the criteria that would give results, and how many, the most first."""
    found = [
        Relaxation(
            criterion, value, len(search_hotels(hotels, evolve(criteria, **{criterion: to}), tariff, taken))
        )
        for criterion, value, to in _changes(criteria, tariff)
    ]
    return sorted((looser for looser in found if looser.hotels), key=lambda looser: -looser.hotels)


def _changes(criteria: Criteria, tariff: Tariff) -> Iterator[tuple[str, str | tuple[str, ...] | None, Any]]:
    for bound in ("max_nightly", "min_nightly", "airport_miles", "centre_miles"):
        if getattr(criteria, bound) is not None:
            yield bound, None, None
    for criterion in ("amenities", "either"):
        for wish in dict.fromkeys(wishes := getattr(criteria, criterion)):
            yield criterion, wish, tuple(other for other in wishes if other != wish)
    for room in tariff.rooms:
        if room != criteria.room:
            yield "room", room, room


def _suits(hotel: Hotel, criteria: Criteria) -> bool:
    for amenity in criteria.amenities:
        if amenity not in hotel.amenities:
            return False
    return (
        criteria.room in hotel.rooms
        and not any(set(group).isdisjoint(hotel.amenities) for group in criteria.either)
        and (criteria.airport_miles is None or hotel.airport_miles <= criteria.airport_miles)
        and (criteria.centre_miles is None or hotel.centre_miles <= criteria.centre_miles)
    )

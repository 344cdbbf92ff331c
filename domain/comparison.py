"""Hotels side by side, on one aspect."""

from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from typing import Literal, get_args

from attrs import frozen

from frontdesk.domain.errors import require
from frontdesk.domain.hotels import Hotel
from frontdesk.domain.money import Money
from frontdesk.domain.pricing import Calendar, Price
from frontdesk.domain.stays import Stay
from frontdesk.domain.tariff import Tariff

Aspect = Literal["price", "rooms", "amenities", "distance"]
ASPECTS: tuple[Aspect, ...] = get_args(Aspect)


@frozen
class Row:
    """One thing compared, with a cell for each hotel: an amount, miles, or whether it has the thing."""

    label: date | str
    cells: tuple[Money | Decimal | bool, ...]


def compare_hotels(
    hotels: Sequence[Hotel], aspect: Aspect, room: str, stay: Stay, tariff: Tariff, rooms: int = 1
) -> list[Row]:
    """Rows that compare hotels on one aspect: price by night, rooms, amenities or distance.

    The amounts are for so many `rooms`. No hotel raises `nothing_to_compare`, and another aspect
    `unknown_aspect`.
    """
    require(hotels, "nothing_to_compare", "There is no hotel to compare.")
    require(aspect in ASPECTS, "unknown_aspect", f"Hotels are compared on one of: {', '.join(ASPECTS)}.")
    match aspect:
        case "price":
            calendar = Calendar(room, stay, tariff)
            return _by_price([calendar.price(hotel.base_rate) for hotel in hotels], rooms)
        case "rooms":
            return _by_feature([hotel.rooms for hotel in hotels])
        case "amenities":
            return _by_feature([hotel.amenities for hotel in hotels])
        case "distance":
            return [
                Row("airport", tuple(hotel.airport_miles for hotel in hotels)),
                Row("centre", tuple(hotel.centre_miles for hotel in hotels)),
            ]


def _by_price(prices: Sequence[Price], rooms: int) -> list[Row]:
    """Each night, each tax, and last the total."""
    nights = zip(*(price.nights for price in prices), strict=True)
    taxes = zip(*(price.taxes for price in prices), strict=True)
    return [
        *(Row(night[0].day, tuple(priced.rate.times(rooms) for priced in night)) for night in nights),
        *(Row(tax[0][0], tuple(amount.times(rooms) for _, amount in tax)) for tax in taxes),
        Row("total", tuple(price.total.times(rooms) for price in prices)),
    ]


def _by_feature(features: Sequence[Iterable[str]]) -> list[Row]:
    every = dict.fromkeys(feature for some in features for feature in some)
    return [Row(feature, tuple(feature in some for some in features)) for feature in every]

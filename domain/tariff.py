"""A tariff: every number that the price of a stay, and its terms, depend on."""

from collections.abc import Container, Iterable, Mapping
from datetime import date
from decimal import Decimal
from typing import Literal

from attrs import field, frozen

from frontdesk.domain.cancellation import CancellationRule
from frontdesk.domain.currencies import digits_of
from frontdesk.domain.errors import RuleError, require
from frontdesk.domain.guests import GUEST_DETAILS
from frontdesk.domain.json_form import Value
from frontdesk.domain.money import Money, Number, exact
from frontdesk.domain.stays import StayLimits
from frontdesk.domain.typecheck import checked


def _factor(number: Number) -> Decimal:
    factor = exact(number)
    require(factor > 0, "bad_factor", f"A factor must be above 0, not {factor}.")
    return factor


def _factors(factors: Mapping[str, Number]) -> Mapping[str, Decimal]:
    return {name: _factor(factor) for name, factor in factors.items()}


def _percent(number: Number | None) -> Decimal | None:
    return None if number is None else exact(number)


def _set(numbers: Iterable[int]) -> frozenset[int]:
    return frozenset(numbers)


@frozen(field_transformer=checked)
class Season(Value):
    """A factor on the rate of nights in certain months, numbered 1 to 12 (`bad_month`)."""

    months: frozenset[int] = field(converter=_set)
    factor: Decimal = field(converter=_factor)

    def __attrs_post_init__(self) -> None:
        require(self.months <= set(range(1, 13)), "bad_month", "A season's months go from 1 to 12.")


@frozen(field_transformer=checked)
class Weekend(Value):
    """A factor on the rate of certain weekdays, numbered 0 (Monday) to 6 (`bad_weekday`)."""

    days: frozenset[int] = field(converter=_set)  # Monday is 0, as in date.weekday()
    factor: Decimal = field(converter=_factor)

    def __attrs_post_init__(self) -> None:
        require(self.days <= set(range(7)), "bad_weekday", "Weekdays go from 0 (Monday) to 6 (Sunday).")


@frozen(field_transformer=checked)
class Holidays(Value):
    """A factor on the rate of certain nights.

    `dates` is a set of dates, or a calendar such as `holidays.country_holidays("US")`.
    """

    dates: Container[date]  # a set, or a calendar of the `holidays` package
    factor: Decimal = field(converter=_factor)


@frozen(field_transformer=checked)
class Tax(Value):
    """Either a percentage of the room total, or an amount for each night billed.

    With `max_nights`, only the first so many nights are taxed. A tax that is negative, or not of exactly
    one kind, raises `bad_tax`.
    """

    name: str
    percent: Decimal | None = field(default=None, converter=_percent)
    per_night: Money | None = None
    max_nights: int | None = None  # later nights are not taxed

    def __attrs_post_init__(self) -> None:
        one_kind = (self.percent is None) != (self.per_night is None)
        require(one_kind, "bad_tax", f"The tax {self.name!r} needs either percent or per_night.")
        size = self.percent if self.per_night is None else self.per_night.minor
        require((size or 0) >= 0, "bad_tax", f"The tax {self.name!r} cannot be negative.")
        some = self.max_nights is None or self.max_nights > 0
        require(some, "bad_tax", f"The tax {self.name!r}: max_nights must be 1 or more.")

    def on(self, room_total: Money, nights: int) -> Money:
        """`room_total` is that of the nights that are taxed."""
        nights = min(nights, self.max_nights or nights)
        return (
            room_total.percent(self.percent or 0) if self.per_night is None else self.per_night.times(nights)
        )


@frozen(field_transformer=checked)
class Tariff(Value):
    """How a city's hotels price and limit stays. Its fields follow the keys of the tariff file.

    Impossible values raise `no_rooms`, `bad_billing`, `bad_factor` (0 or less), `seasons_overlap`,
    `bad_capacity`, `bad_guest_detail` or `mixed_currencies`. A room type that it lacks raises
    `unknown_room`, and a party too large for the room `over_capacity`.
    """

    currency: str
    rooms: Mapping[str, Decimal] = field(converter=_factors)  # the factor of each room type
    city: str = ""
    timezone: str = "UTC"
    billing: Literal["nights", "days"] = "nights"  # "days" also bills the checkout day
    seasons: tuple[Season, ...] = ()
    weekend: Weekend | None = None
    holidays: Holidays | None = None
    taxes: tuple[Tax, ...] = ()
    limits: StayLimits = field(factory=StayLimits)
    day_first: bool = False  # whether a guest's 8/1 is the 8th of January
    guest_details: tuple[str, ...] = ()  # what a booking requires: "name", "email", "party"
    capacity: Mapping[str, int] = field(factory=dict)  # how many a room type sleeps
    cancellation: CancellationRule | None = None

    def __attrs_post_init__(self) -> None:
        digits_of(self.currency)
        require(self.rooms, "no_rooms", "A tariff needs at least one room type.")
        require(self.billing in ("nights", "days"), "bad_billing", 'billing is "nights" or "days".')
        months = [month for season in self.seasons for month in season.months]
        for month in months:
            require(months.count(month) == 1, "seasons_overlap", f"Month {month} is in two seasons.")
        for tax in self.taxes:
            same = tax.per_night is None or tax.per_night.currency == self.currency
            require(same, "mixed_currencies", f"The tax {tax.name!r} is not in {self.currency}.")
        for detail in self.guest_details:
            require(detail in GUEST_DETAILS, "bad_guest_detail", f"{detail!r} is not one of {GUEST_DETAILS}.")
        for room, sleeps in self.capacity.items():
            self.room_factor(room)
            require(sleeps > 0, "bad_capacity", f"The capacity of {room!r} must be 1 or more.")

    def room_factor(self, room: str) -> Decimal:
        if room not in self.rooms:
            raise RuleError(
                "unknown_room", f"There is no room type {room!r}. There are: {', '.join(self.rooms)}."
            )
        return self.rooms[room]

    def check_party(self, room: str, party: int) -> None:
        sleeps = self.capacity.get(room, party)
        message = f'The "{room}" room sleeps at most {sleeps}, not {party}.'
        require(party <= sleeps, "over_capacity", message, room=room, sleeps=sleeps, party=party)

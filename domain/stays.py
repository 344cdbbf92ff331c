"""The dates of a stay. They are calendar days, so no time zone or clock change can alter the nights."""

from datetime import date, datetime
from decimal import Decimal

from attrs import frozen

from frontdesk.domain.errors import RuleError, require
from frontdesk.domain.json_form import Value
from frontdesk.domain.typecheck import checked, expect

_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


def format_date(day: date) -> str:
    """As in "August 3, 2027", whatever the process's locale."""
    return f"{_MONTHS[day.month - 1]} {day.day}, {day.year}"


def calendar_day(year: int, month: int, day: int) -> date:
    """A date, or an error that names the day that does not exist."""
    try:
        return date(year, month, day)
    except (ValueError, OverflowError):
        name = f"{_MONTHS[month - 1]} {day}, {year}" if 1 <= month <= 12 else f"Month {month}"
        raise RuleError("no_such_day", f"{name} does not exist.") from None


@frozen
class Stay(Value):
    """The calendar days of check-in and checkout.

    Impossible dates raise `not_a_date` or `checkout_not_after_check_in`, and a day such as February 30
    raises `no_such_day`.
    """

    check_in: date
    check_out: date

    def __attrs_post_init__(self) -> None:
        if any(
            isinstance(day, datetime) or not isinstance(day, date) for day in (self.check_in, self.check_out)
        ):
            raise RuleError("not_a_date", "A stay is made of two datetime.date values, with no time of day.")
        if self.check_out <= self.check_in:
            first, last = format_date(self.check_in), format_date(self.check_out)
            message = f"Checkout ({last}) must be after check-in ({first})."
            raise RuleError(
                "checkout_not_after_check_in", message, check_in=self.check_in, check_out=self.check_out
            )

    @property
    def nights(self) -> int:
        return (self.check_out - self.check_in).days

    def without(self, other: "Stay") -> tuple["Stay", ...]:
        """The runs of its nights that are not the other's: those before it, and those after."""
        before = self.check_in, min(self.check_out, other.check_in)
        after = max(self.check_in, other.check_out), self.check_out
        return tuple(Stay(first, last) for first, last in (before, after) if first < last)

    def days(self, *, with_checkout: bool = False) -> tuple[date, ...]:
        """The day on which each night begins."""
        first = self.check_in.toordinal()
        return tuple(map(date.fromordinal, range(first, first + self.nights + with_checkout)))


@frozen(field_transformer=checked)
class StayLimits(Value):
    """Which stays a hotel takes bookings for. `today` is the hotel's own.

    `check` raises `check_in_not_after_today` (with `same_day`, `check_in_before_today`), `too_few_nights`,
    `too_many_nights` or `too_far_ahead`. A limit below 1, or a minimum above the maximum, raises
    `bad_limit`.
    """

    max_nights: int = 90
    max_years_ahead: int = 2
    min_nights: int = 1
    same_day: bool = False  # whether a guest can book a room for tonight

    def __attrs_post_init__(self) -> None:
        require(self.max_nights > 0, "bad_limit", "max_nights must be 1 or more.")
        require(self.max_years_ahead > 0, "bad_limit", "max_years_ahead must be 1 or more.")
        require(0 < self.min_nights <= self.max_nights, "bad_limit", "min_nights goes from 1 to max_nights.")

    def check_arrival(self, check_in: date, today: date) -> None:
        expect(today, date, "today")
        if self.same_day and check_in < today:
            message = f"Check-in ({format_date(check_in)}) must be on or after today ({format_date(today)})."
            raise RuleError("check_in_before_today", message, check_in=check_in, today=today)
        if is_too_late(self, check_in, today):
            message = f"Check-in ({format_date(check_in)}) must be after today ({format_date(today)})."
            raise RuleError("check_in_not_after_today", message, check_in=check_in, today=today)
        # Compared as tuples, since February 29 has no twin in a later year.
        last = (today.year + self.max_years_ahead, today.month, today.day)
        if (check_in.year, check_in.month, check_in.day) > last:
            message = f"Check-in ({format_date(check_in)}) can be at most {self.max_years_ahead} years ahead."
            raise RuleError("too_far_ahead", message, check_in=check_in, years=self.max_years_ahead)

    def check(self, stay: Stay, today: date) -> None:
        self.check_arrival(stay.check_in, today)
        check_length(self, stay.nights)


def is_too_late(limits: StayLimits, check_in: date, today: date) -> bool:
    return check_in < today if limits.same_day else check_in <= today


def check_length(limits: StayLimits, nights: int) -> None:
    if nights < limits.min_nights:
        message = f"A stay must be at least {limits.min_nights} nights, and that is {nights}."
        raise RuleError("too_few_nights", message, least=limits.min_nights, nights=Decimal(nights))
    if nights > limits.max_nights:
        message = f"A stay can be at most {limits.max_nights} nights, and that is {nights:,}."
        raise RuleError("too_many_nights", message, most=limits.max_nights, nights=Decimal(nights))

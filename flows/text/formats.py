"""How a locale writes money, dates, numbers and lists."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from frontdesk.domain.money import Money
from frontdesk.domain.stays import format_date

_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


class Formats:
    """The locale "en": the domain's own formats, so that an English desk never waits for Babel to load."""

    number_marks = (",", ".")  # between thousands, and before decimals
    date_order = "mdy"

    def money(self, amount: Money) -> str:
        return str(amount)

    def day(self, day: date) -> str:
        return format_date(day)

    def weekday(self, day: date) -> str:
        """A day with its weekday and no year, for a table."""
        return f"{_WEEKDAYS[day.weekday()]} {format_date(day).partition(',')[0]}"

    def month(self, day: date) -> str:
        return f"{format_date(day).partition(' ')[0]} {day.year}"

    def number(self, number: int | Decimal) -> str:
        return f"{Decimal(number).normalize():,f}"

    def plural_form(self, number: int | Decimal) -> str:
        return "one" if number == 1 else "other"

    def series(self, items: Sequence[str], last: str) -> str:
        return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)

"""How one file writes its numbers and dates. What reads two ways is settled by the rest of it, or refused."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import TypeVar
from zoneinfo import ZoneInfo

from frontdesk.adapters.files import dates, numbers
from frontdesk.adapters.files.options import AS_SAVED, UNKNOWN_ZONE, FileOptions
from frontdesk.adapters.files.problems import Unreadable, shown
from frontdesk.domain.currencies import DIGITS
from frontdesk.domain.errors import RuleError
from frontdesk.domain.money import Money
from frontdesk.domain.stays import format_date

Style = TypeVar("Style")
_REMEMBERED = 20_000  # an export repeats its prices and its days, and equal values can be shared
_PLAIN_PRICE = re.compile(r"[0-9]{1,15}(\.[0-9][0-9]?)?")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # １２.５, from a Japanese keyboard


class Notation:
    def __init__(
        self,
        file_options: FileOptions = AS_SAVED,
        figures: Callable[[], Iterable[str]] = tuple,
        *,
        typed: bool = True,
    ) -> None:
        """`figures` goes through the file's numbers and dates again. It is called only for an ambiguity.

        A `typed` format (JSON, TOML) has the decimal point for its own, so 1.250 is not in doubt there.
        """
        self._reading = file_options
        self._figures = figures
        self._typed = typed
        self.money = lru_cache(_REMEMBERED)(lambda text, code: Money.of(self.amount(text, code), code))
        self.day = lru_cache(_REMEMBERED)(self._day)

    def number(self, text: str, *, thousandths: bool = False) -> Decimal:
        meant = numbers.meanings(text.translate(_FULL_WIDTH))
        if not meant:
            raise Unreadable(f"{shown(text)} is not a number.")
        if len(meant) == 1 or meant["."] == meant[","]:
            if (mark := self._reading.decimal_mark) and mark not in meant:
                raise Unreadable(f"{shown(text)} is not a number with {mark!r} for its decimal mark.")
            return next(iter(meant.values()))
        usual = "." if "." in text and (self._typed or thousandths) else None
        if mark_used := self._reading.decimal_mark or self._mark or usual:
            return meant[mark_used]
        raise Unreadable(
            f"{shown(text)} could be {meant['.']} or {meant[',']}. "
            "Say which with --decimal-mark point or --decimal-mark comma."
        )

    def amount(self, text: str, currency: str) -> Decimal:
        if self._reading.decimal_mark != "," and _PLAIN_PRICE.fullmatch(text):  # nearly every price there is
            return Decimal(text)
        figure, signed = numbers.without_currency(text.translate(_FULL_WIDTH))
        if signed and currency not in signed:
            raise Unreadable(f"{shown(text)} is not in {currency}.")
        if DIGITS[currency] == 0 and "," in figure and not self._reading.decimal_mark:
            # 4,500 yen: there are no fractions for the comma to mark.
            return numbers.meanings(figure).get(".") or self.number(figure)
        return self.number(figure, thousandths=DIGITS[currency] >= 3)

    def _day(self, text: str) -> date:
        written, zone = self._written_day(text), self._reading.timezone
        if zone is None or (moment := dates.moment(text.translate(_FULL_WIDTH), written)) is None:
            return written
        if zone == UNKNOWN_ZONE:
            raise Unreadable(
                f"The day of {shown(text)} depends on your time zone. Add --policy, which has it."
            )
        return moment.astimezone(ZoneInfo(zone)).date()

    def _written_day(self, text: str) -> date:
        meant = dates.meanings(text.translate(_FULL_WIDTH))
        if not meant and re.fullmatch(r"[3-6]\d{4}(\.\d+)?", text):
            # Not converted: the count starts in 1900 or in 1904, and a CSV file does not say which.
            raise Unreadable(f"{text} looks like a spreadsheet's count of days. Format the column as dates.")
        if not meant:
            raise Unreadable(f"{shown(text)} is not a date, such as 2027-07-15.")
        day_first = self._reading.day_first
        if day_first is not None and day_first not in meant:
            raise Unreadable(f"{shown(text)} is not a date with its {'day' if day_first else 'month'} first.")
        if len(set(meant.values())) == 1:
            return next(iter(meant.values()))
        if (order := self._day_first if day_first is None else day_first) is not None:
            return meant[order]
        raise Unreadable(
            f"{shown(text)} could be {format_date(meant[True])} or {format_date(meant[False])}. "
            "Say which with --day-first or --month-first, or write it year first."
        )

    @cached_property
    def _mark(self) -> str | None:
        return self._only_style(lambda text: numbers.meanings(numbers.without_currency(text)[0]))

    @cached_property
    def _day_first(self) -> bool | None:
        return self._only_style(dates.meanings)

    def _only_style(self, meanings: Callable[[str], Mapping[Style, object]]) -> Style | None:
        """The style that some values prove and none contradicts."""
        proven: set[Style] = set()
        for text in set(self._figures()):
            with suppress(RuleError):
                if len(meant := meanings(text.strip())) == 1:
                    proven.update(meant)
        return proven.pop() if len(proven) == 1 else None

"""The formats of any locale, from Babel's copy of the Unicode CLDR."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from babel import Locale, UnknownLocaleError, dates, lists, numbers

from frontdesk.domain.money import Money
from frontdesk.flows.text.formats import Formats


class BabelFormats(Formats):
    def __init__(self, locale: str) -> None:
        try:
            self._locale = known = Locale.parse(locale)
        except UnknownLocaleError as error:
            raise ValueError(str(error)) from None
        self.number_marks = (numbers.get_group_symbol(known), numbers.get_decimal_symbol(known))
        self.date_order = "".join(sorted("dmy", key=known.date_formats["short"].pattern.lower().find))

    def money(self, amount: Money) -> str:
        # CLDR gives a few currencies fewer decimals than ISO 4217 does, and an amount is never rounded.
        return numbers.format_currency(
            amount.amount, amount.currency, locale=self._locale, decimal_quantization=False
        )

    def day(self, day: date) -> str:
        return dates.format_date(day, "long", self._locale)

    def weekday(self, day: date) -> str:
        return dates.format_date(day, self._locale.datetime_skeletons["MMMEd"].pattern, self._locale)

    def month(self, day: date) -> str:
        return dates.format_skeleton("yMMMM", day, locale=self._locale)

    def number(self, number: int | Decimal) -> str:
        return numbers.format_decimal(number, locale=self._locale, decimal_quantization=False)

    def plural_form(self, number: int | Decimal) -> str:
        return self._locale.plural_form(Decimal(number).normalize())

    def series(self, items: Sequence[str], last: str) -> str:
        return lists.format_list(items, "or" if last == "or" else "standard", self._locale)

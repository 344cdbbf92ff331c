"""The price of a stay. A night is base rate x season x room x weekend x holiday, rounded once."""

from collections import Counter
from datetime import date
from decimal import Decimal
from math import prod

from attrs import frozen

from frontdesk.domain.errors import RuleError, require
from frontdesk.domain.json_form import Value
from frontdesk.domain.money import Money, half_up
from frontdesk.domain.stays import Stay
from frontdesk.domain.tariff import Tariff, Tax
from frontdesk.domain.typecheck import expect

_ONE = Decimal(1)
_Factors = tuple[Decimal, Decimal, Decimal, Decimal]  # season, room, weekend, holiday


@frozen
class Night(Value):
    """One night's rate, and the factors that made it."""

    day: date
    season: Decimal
    room: Decimal
    weekend: Decimal
    holiday: Decimal
    rate: Money


@frozen
class Price(Value):
    """What a stay costs: each night, each tax, and the total with tax."""

    base_rate: Money
    nights: tuple[Night, ...]
    room_total: Money
    taxes: tuple[tuple[str, Money], ...]
    total: Money


def price_stay(base_rate: Money, room: str, stay: Stay, tariff: Tariff) -> Price:
    """The total with every tax, and each night and factor that explains it."""
    expect(base_rate, Money, "base_rate")
    return Calendar(room, stay, tariff).price(base_rate)


class Calendar:
    """A stay's factors, worked out once, to price any number of hotels."""

    def __init__(self, room: str, stay: Stay, tariff: Tariff) -> None:
        expect(room, str, "room")
        expect(stay, Stay, "stay")
        expect(tariff, Tariff, "tariff")
        self._tariff = tariff
        days = stay.days(with_checkout=tariff.billing == "days")
        seasons = {month: _season(month, tariff) for month in {day.month for day in days}}
        of_room = tariff.room_factor(room)
        self._factors = {day: (seasons[day.month], of_room, *_surcharges(day, tariff)) for day in days}
        alike = Counter(self._factors.values())
        self._ratios = {factors: _ratio(factors) for factors in alike}
        self._weighted = [(*self._ratios[factors], nights) for factors, nights in alike.items()]

    def price(self, base_rate: Money) -> Price:
        room_total = self._room_total(base_rate)
        rates = {factors: self._rate(base_rate, factors) for factors in self._ratios}
        nights = tuple(Night(day, *factors, rates[factors]) for day, factors in self._factors.items())
        taxes = tuple((tax.name, self._tax(tax, base_rate, room_total)) for tax in self._tariff.taxes)
        return Price(base_rate, nights, room_total, taxes, sum((tax for _, tax in taxes), room_total))

    def total(self, base_rate: Money) -> Money:
        room_total = self._room_total(base_rate)
        return sum((self._tax(tax, base_rate, room_total) for tax in self._tariff.taxes), room_total)

    def _tax(self, tax: Tax, base_rate: Money, room_total: Money) -> Money:
        if tax.percent and tax.max_nights and tax.max_nights < len(self._factors):
            taxed = list(self._factors.values())[: tax.max_nights]
            room_total = Money.sum((self._rate(base_rate, factors) for factors in taxed), base_rate.currency)
        return tax.on(room_total, len(self._factors))

    def within(self, base_rate: Money, least: Money | None, most: Money | None) -> bool:
        """Whether every night's rate, before tax, is inside the bounds, ends included."""
        self._check_currency(base_rate)
        for numerator, denominator, _ in self._weighted:
            rate = half_up(base_rate.minor * numerator, denominator)
            if (least is not None and rate < least.minor) or (most is not None and rate > most.minor):
                return False
        return True

    def _rate(self, base_rate: Money, factors: _Factors) -> Money:
        numerator, denominator = self._ratios[factors]
        return Money(half_up(base_rate.minor * numerator, denominator), base_rate.currency)

    def _check_currency(self, base_rate: Money) -> None:
        if base_rate.currency != self._tariff.currency:
            message = f"The rate is in {base_rate.currency}, but the tariff is in {self._tariff.currency}."
            raise RuleError("mixed_currencies", message)

    def _room_total(self, base_rate: Money) -> Money:
        self._check_currency(base_rate)
        require(base_rate.minor >= 0, "negative_rate", "A base rate cannot be negative.")
        minor = 0
        for numerator, denominator, nights in self._weighted:
            minor += half_up(base_rate.minor * numerator, denominator) * nights
        return Money(minor, base_rate.currency)


def _season(month: int, tariff: Tariff) -> Decimal:
    return next((season.factor for season in tariff.seasons if month in season.months), _ONE)


def _surcharges(day: date, tariff: Tariff) -> tuple[Decimal, Decimal]:
    weekend, holidays = tariff.weekend, tariff.holidays
    return (
        weekend.factor if weekend and day.weekday() in weekend.days else _ONE,
        holidays.factor if holidays and day in holidays.dates else _ONE,
    )


def _ratio(factors: _Factors) -> tuple[int, int]:
    """Their product as whole numbers, which no decimal context can round."""
    numerators, denominators = zip(*map(Decimal.as_integer_ratio, factors), strict=True)
    return prod(numerators), prod(denominators)

"""Exact money: whole minor units of one currency."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from functools import total_ordering

from attrs import frozen

from frontdesk.domain.currencies import DIGITS, SYMBOLS, digits_of
from frontdesk.domain.errors import RuleError
from frontdesk.domain.json_form import Value

Number = Decimal | int | str
MOST_DIGITS = 18  # on either side of the point; beyond it, "1e999999999" would take minutes to multiply


def exact(number: Number) -> Decimal:
    """A number as it was written. A float is refused, as it has already lost that."""
    if isinstance(number, bool) or not isinstance(number, Decimal | int | str):
        raise RuleError("not_exact", f"{number!r} is not exact: give a string, an int or a Decimal.")
    try:
        value = Decimal(number)
    except InvalidOperation:
        raise RuleError("not_a_number", f"{number!r} is not a number.") from None
    if not value.is_finite():
        raise RuleError("not_a_number", f"{number!r} is not a number.")
    if value.adjusted() >= MOST_DIGITS or int(value.as_tuple().exponent) < -MOST_DIGITS:
        message = f"A number may have at most {MOST_DIGITS} digits on either side of the point."
        raise RuleError("number_too_long", message, most=MOST_DIGITS)
    return value


def half_up(numerator: int, denominator: int) -> int:
    """The nearest whole number to a fraction; a half goes away from zero."""
    rounded = (2 * abs(numerator) + denominator) // (2 * denominator)
    return rounded if numerator >= 0 else -rounded


@total_ordering
@frozen(repr=False)
class Money(Value):
    """An exact amount of one currency. `Money.of("12.30", "USD")` is `Money(1230, "USD")`.

    It refuses a float (`not_exact`), text or NaN (`not_a_number`), more decimals than the currency has
    (`too_precise`), over 18 digits on either side of the point (`number_too_long`), a code outside ISO 4217
    (`unknown_currency`), and a sum of two currencies (`mixed_currencies`). `*` takes only an int, so it
    never rounds. `allocate` and `prorate` raise `bad_weights` for impossible shares.
    """

    minor: int
    currency: str

    def __attrs_post_init__(self) -> None:
        if type(self.minor) is not int:
            raise RuleError(
                "not_exact", f"{self.minor!r} is not a whole number of minor units: use Money.of."
            )
        digits_of(self.currency)

    @classmethod
    def of(cls, amount: Number, currency: str) -> "Money":
        """Money from an amount in whole units. Nothing is rounded: a fraction of a cent is refused."""
        digits = digits_of(currency)
        numerator, denominator = exact(amount).as_integer_ratio()
        minor, rest = divmod(numerator * 10**digits, denominator)
        if rest:
            raise RuleError(
                "too_precise",
                f"{amount} has more decimal places than the {digits} of {currency}.",
                amount=amount,
                digits=digits,
                currency=currency,
            )
        return cls(minor, currency)

    @classmethod
    def sum(cls, amounts: Iterable["Money"], currency: str) -> "Money":
        zero = cls(0, currency)
        return cls(sum(map(zero._minor_of, amounts)), currency)

    @classmethod
    def _json_fields(cls) -> tuple[Mapping[str, type], Callable[..., "Money"]]:
        return {"amount": Decimal, "currency": str}, cls.of

    @property
    def amount(self) -> Decimal:
        """In whole units, with exactly the currency's digits: `str(money.amount)` is "3288.60"."""
        return Decimal(f"{self.minor}e-{DIGITS[self.currency]}")

    def times(self, factor: Fraction | Decimal | int) -> "Money":
        """The product, rounded half up."""
        numerator, denominator = (
            factor if isinstance(factor, Fraction) else exact(factor)
        ).as_integer_ratio()
        return Money(half_up(self.minor * numerator, denominator), self.currency)

    def percent(self, percent: Decimal | int) -> "Money":
        numerator, denominator = exact(percent).as_integer_ratio()
        return Money(half_up(self.minor * numerator, denominator * 100), self.currency)

    def prorate(self, part: Decimal | int, whole: Decimal | int) -> "Money":
        """The share for `part` out of `whole`, rounded half up: `price.prorate(days_left, 30)`."""
        if not 0 <= exact(part) <= exact(whole) or not exact(whole):
            message = f"{part} is not a part of {whole}: it goes from 0 to a whole that is above 0."
            raise RuleError("bad_weights", message)
        return self.times(Fraction(exact(part)) / Fraction(exact(whole)))

    def allocate(self, weights: Sequence[int]) -> tuple["Money", ...]:
        """Shares that follow the weights and add up exactly: by largest remainder, ties to the earlier."""
        whole = sum(weights)
        if not self and not whole:
            return (self,) * len(weights)
        if whole <= 0 or min(weights) < 0:
            raise RuleError("bad_weights", f"{self} cannot be shared by the weights {list(weights)}.")
        shares = [divmod(self.minor * weight, whole) for weight in weights]
        spare = self.minor - sum(share for share, _ in shares)
        lucky = set(sorted(range(len(shares)), key=lambda index: -shares[index][1])[:spare])
        return tuple(
            Money(share + (index in lucky), self.currency) for index, (share, _) in enumerate(shares)
        )

    def __add__(self, other: "Money") -> "Money":
        return Money(self.minor + self._minor_of(other), self.currency)

    def __sub__(self, other: "Money") -> "Money":
        return Money(self.minor - self._minor_of(other), self.currency)

    def __mul__(self, count: int) -> "Money":
        """Only by a whole number, so that an operator never rounds."""
        if type(count) is not int:
            raise TypeError(f"Money * takes an int, not {count!r}. To round, use times, percent or prorate.")
        return Money(self.minor * count, self.currency)

    __rmul__ = __mul__

    def __neg__(self) -> "Money":
        return Money(-self.minor, self.currency)

    def __lt__(self, other: "Money") -> bool:
        return self.minor < self._minor_of(other)

    def __bool__(self) -> bool:
        return bool(self.minor)

    def __str__(self) -> str:
        sign, digits = "-" if self.minor < 0 else "", DIGITS[self.currency]
        whole, rest = divmod(abs(self.minor), 10**digits)
        decimals = "." + str(rest).zfill(digits) if digits else ""
        return f"{sign}{SYMBOLS.get(self.currency) or self.currency + ' '}{whole:,}{decimals}"

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __repr__(self) -> str:
        return f"Money.of('{self.amount}', '{self.currency}')"

    def _minor_of(self, other: "Money") -> int:
        if not isinstance(other, Money):
            raise TypeError(f"Money goes only with Money, not with {other!r}.")
        if other.currency != self.currency:
            raise RuleError("mixed_currencies", f"{self.currency} and {other.currency} cannot be mixed.")
        return other.minor


def typed_money(text: str, currency: str) -> Money:
    """An amount that a person typed. "1.000" is a thousand to some, so only the plainest form is read."""
    digits = digits_of(currency)
    decimals = rf"(\.[0-9]{{1,{digits}}})?" if digits else ""
    if not re.fullmatch(f"[0-9]+{decimals}", text.strip()):
        example = f"1000 or {Money(75 * 10 ** (digits - 1), currency).amount}" if digits else "1000"
        message = (
            f"{text[:40]!r} is not a plain amount of {currency}. Write it as {example}, with no other mark."
        )
        raise RuleError("not_a_number", message)
    return Money.of(text.strip(), currency)

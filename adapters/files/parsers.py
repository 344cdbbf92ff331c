"""Parsers for one cell or key. Each turns what the file holds into a value of the domain."""

import unicodedata
from collections.abc import Callable, Collection
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from frontdesk.adapters.files.notation import Notation
from frontdesk.adapters.files.numbers import without_currency
from frontdesk.adapters.files.problems import Unreadable, hint, shown
from frontdesk.domain.currencies import DIGITS
from frontdesk.domain.errors import RuleError
from frontdesk.domain.money import Money, exact


class Context(NamedTuple):
    notation: Notation
    currency: str | None = None  # None once the currency itself has been refused
    ignored: dict[str, str] | None = None  # gathers the keys passed over, in order, each with why


class FinePrice(NamedTuple):
    """A unit's price that is no whole number of minor units, such as 12.4725 dollars."""

    minor: Fraction
    currency: str


Parser = Callable[[Any, Context], Any]

LONGEST_TEXT = 1000
_FLAGS = {
    **dict.fromkeys(("true", "yes", "y", "t", "1", "x", "on", "✓", "wahr", "ja", "vrai", "oui", "sí"), True),
    **dict.fromkeys(("false", "no", "n", "f", "0", "off", "falsch", "nein", "faux", "non"), False),
}
UNCALCULATED = "#FORMULA WITHOUT A SAVED RESULT"
_SPREADSHEET_ERRORS = {
    UNCALCULATED,
    "#N/A",
    "#REF!",
    "#VALUE!",
    "#NAME?",
    "#DIV/0!",
    "#NUM!",
    "#NULL!",
    "#SPILL!",
}
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff\u00ad"))


def text(value: object, _: Context | None = None) -> str:
    """On one line, with single spaces. A whole number will do, as ids often are one."""
    if not isinstance(value, str):
        if isinstance(value, Decimal | int) and not isinstance(value, bool) and exact(value) % 1 == 0:
            return str(int(value))
        raise Unreadable(f"{shown(value)} is not text: put it in quotes.")
    if len(value) > LONGEST_TEXT:
        raise Unreadable(f"{shown(value)} is longer than the limit of {LONGEST_TEXT:,} characters.")
    tidy = " ".join(value.split())
    if not (tidy.isascii() and tidy.isprintable()):
        tidy = unicodedata.normalize("NFC", tidy.translate(_INVISIBLE)).strip()
        if any(unicodedata.category(char) in ("Cc", "Cs") for char in tidy):
            raise Unreadable(f"{shown(value)} holds a control character.")
    if not tidy:
        raise Unreadable("It is empty.")
    if tidy in _SPREADSHEET_ERRORS:
        raise Unreadable(f"{tidy} is a spreadsheet's error, not a value.")
    return tidy


def word(value: object, _: Context | None = None) -> str:
    """A name that must agree across files, such as a room type or a category: "Two  Beds" is "two beds"."""
    return text(value).lower()


def number(value: object, context: Context) -> Decimal:
    if isinstance(value, str):
        return exact(context.notation.number(value.strip()))
    if isinstance(value, bool) or not isinstance(value, Decimal | int) or not Decimal(value).is_finite():
        raise Unreadable(f"{shown(value)} is not a number.")
    return exact(value)


def percent(value: object, context: Context) -> Decimal:
    return number(value.strip().removesuffix("%") if isinstance(value, str) else value, context)


def whole(value: object, context: Context) -> int:
    if isinstance(figure := quantity(value, context), Decimal):
        raise Unreadable(f"{shown(value)} is not a whole number.")
    return figure


def quantity(value: object, context: Context) -> int | Decimal:
    """A Decimal only where it is not whole, as a weight may not be."""
    if isinstance(value, str) and len(value) < 10 and value.isdecimal():
        return int(value)
    figure = number(value, context)
    return figure if figure % 1 else int(figure)


def money(value: object, context: Context) -> Money:
    if context.currency is None:
        # The amount is still checked as a figure, so that every problem is listed at once.
        number(without_currency(value.strip())[0] if isinstance(value, str) else value, context)
        return Money(0, "USD")
    if isinstance(value, str):
        return context.notation.money(value.strip(), context.currency)
    return Money.of(number(value, context), context.currency)


def price(value: object, context: Context) -> Money | FinePrice:
    try:
        return money(value, context)
    except RuleError as error:
        if error.code != "too_precise" or (code := context.currency) is None:
            raise
    figure = (
        context.notation.amount(value.strip(), code) if isinstance(value, str) else number(value, context)
    )
    return FinePrice(Fraction(figure) * 10 ** DIGITS[code], code)


def list_price(value: object, context: Context) -> tuple[Decimal, str | None]:
    """A price and its currency: its row's, or else that of a sign beside it which can mean only one."""
    if not isinstance(value, str):
        return number(value, context), context.currency
    figure, signed = without_currency(value.strip())
    code = context.currency or (signed[0] if len(signed) == 1 else None)
    return exact(context.notation.amount(value.strip(), code)) if code else number(figure, context), code


def flag(value: object, _: Context) -> bool:
    meant = _FLAGS.get(str(value).strip().lower()) if isinstance(value, str | int | Decimal) else None
    if meant is None:
        raise Unreadable(f"{shown(value)} is neither yes nor no.")
    return meant


def day(value: object, context: Context) -> date:
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    if not isinstance(value, str | int | Decimal):
        raise Unreadable(f"{shown(value)} is not a date, such as 2027-07-15.")
    return context.notation.day(str(value).strip())


def currency(value: object, _: Context | None = None) -> str:
    code = text(value).upper()
    if code not in DIGITS:
        raise Unreadable(f"{shown(value)} is not an ISO 4217 currency code, such as USD.{hint(code, DIGITS)}")
    return code


def timezone(value: object, _: Context) -> str:
    name = text(value)
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        advice = hint(name, available_timezones())
        raise Unreadable(f"{shown(name)} is not a time zone, such as Europe/Paris.{advice}") from None
    return name


def one_of(choices: Collection[str], what: str) -> Parser:
    def choice(value: object, _: Context) -> str:
        chosen = word(value).replace(" ", "_").replace("-", "_")
        if chosen not in choices:
            raise Unreadable(f"{shown(value)} is not {what}.{hint(chosen, choices)}")
        return chosen

    return choice


FIGURES = (number, percent, whole, quantity, money, price, list_price, day)
"""The parsers whose values show a file's decimal mark and order of dates."""

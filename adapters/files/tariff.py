"""The tariff file."""

import re
from datetime import date
from decimal import Decimal
from typing import Any

from frontdesk.adapters.files import parsers
from frontdesk.adapters.files.calendars import PublicHolidays
from frontdesk.adapters.files.dates import MONTHS, WEEKDAYS, position
from frontdesk.adapters.files.parsers import Context
from frontdesk.adapters.files.problems import FilePath, Unreadable, hint, shown
from frontdesk.adapters.files.settings import load_settings
from frontdesk.adapters.files.shapes import Many, Shape, by_name
from frontdesk.domain.cancellation import CancellationRule
from frontdesk.domain.guests import GUEST_DETAILS
from frontdesk.domain.stays import StayLimits
from frontdesk.domain.tariff import Holidays, Season, Tariff, Tax, Weekend

# Where 8/1 is the first of August: the regions that write month/day, or year/month/day.
_MONTH_FIRST = (
    "US",
    "AS",
    "GU",
    "MP",
    "PR",
    "VI",
    "FM",
    "MH",
    "PH",
    "CA",
    "CN",
    "JP",
    "KR",
    "TW",
    "HU",
    "ZA",
)


def load_tariff(path: FilePath) -> Tariff:
    """Read a tariff from a TOML file."""
    return load_settings(path, _TARIFF)


def _factor(value: object, context: Context) -> Decimal:
    if (factor := parsers.number(value, context)) <= 0:
        raise Unreadable(f"A factor must be above 0, not {factor}.")
    return factor


def _month(value: object, context: Context) -> int:
    named = position(parsers.word(value), MONTHS) if isinstance(value, str) else None
    return parsers.whole(value, context) if named is None else named + 1


def _weekday(value: object, _: Context) -> int:
    # No numbers: people disagree on whether the week's first day is 0 or 1, and on which day it is.
    if (weekday := position(parsers.word(value), WEEKDAYS)) is None:
        raise Unreadable(f"{shown(value)} is not a day's name, such as 'sat'.{hint(str(value), WEEKDAYS)}")
    return weekday


def _region(value: object, _: Context) -> str:
    locale = re.fullmatch(r"[A-Za-z]{2,3}(?:[-_][A-Za-z]{4})?[-_]([A-Za-z]{2})(?:\..+)?", parsers.text(value))
    if locale is None:
        raise Unreadable(f"{shown(value)} is not a language and a region, such as 'en_GB'.")
    return locale[1].upper()


def _holidays(
    factor: Decimal,
    country: str | None = None,
    subdivision: str | None = None,
    dates: tuple[date, ...] | None = None,
) -> Holidays:
    if country is not None:
        return Holidays(PublicHolidays(country.upper(), subdivision, frozenset(dates or ())), factor)
    if dates is None or subdivision is not None:
        raise Unreadable("Give a country (and, if you like, its subdivision), or dates, or both.")
    return Holidays(frozenset(dates), factor)


def _tariff(
    season: tuple[Season, ...] = (), tax: tuple[Tax, ...] = (), locale: str | None = None, **keys: Any
) -> Tariff:
    if locale is not None:
        keys.setdefault("day_first", locale not in _MONTH_FIRST)
    unknown = [
        (("capacity", room), f"There is no such room type in [rooms].{hint(room, keys['rooms'])}")
        for room in keys.get("capacity", ())
        if room not in keys["rooms"]
    ]
    if unknown:
        raise Unreadable(faults=unknown)
    return Tariff(seasons=season, taxes=tax, **keys)


_TARIFF = Shape(
    _tariff,
    {
        "city": parsers.text,
        "timezone": parsers.timezone,
        "currency": parsers.currency,
        "rooms": by_name(parsers.word, _factor),
    },
    {
        "billing": parsers.one_of(("nights", "days"), "a way of billing"),
        "locale": _region,
        "day_first": parsers.flag,
        "guest_details": Many(parsers.one_of(GUEST_DETAILS, "a guest's detail"), ","),
        "season": Many(Shape(Season, {"months": Many(_month, ","), "factor": _factor})),
        "weekend": Shape(Weekend, {"days": Many(_weekday, ","), "factor": _factor}),
        "holidays": Shape(
            _holidays,
            {"factor": _factor},
            {"country": parsers.text, "subdivision": parsers.text, "dates": Many(parsers.day)},
        ),
        "tax": Many(
            Shape(
                Tax,
                {"name": parsers.text},
                {"percent": parsers.percent, "per_night": parsers.money, "max_nights": parsers.whole},
            )
        ),
        "limits": Shape(
            StayLimits,
            {},
            {
                **dict.fromkeys(("min_nights", "max_nights", "max_years_ahead"), parsers.whole),
                "same_day": parsers.flag,
            },
        ),
        "capacity": by_name(parsers.word, parsers.whole),
        "cancellation": Shape(CancellationRule, {"free_days": parsers.whole, "fee_percent": parsers.percent}),
    },
)

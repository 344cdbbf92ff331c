"""The names of months and weekdays, and which date is meant when a month or a year was left unsaid."""

from datetime import date, timedelta
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from frontdesk.flows.text.vocabulary import load_vocabulary
from frontdesk.flows.text.words import Scan, respell

WORDS, RULES = load_vocabulary(Path(__file__).with_suffix(".toml"))

End = Literal["check_in", "check_out"]
ENDS: tuple[End, End] = ("check_in", "check_out")
LONGEST_MONTH = 31
YEARS = range(1900, 2200)
_MONTH_NAMES = "january february march april may june july august september october november december"
_WEEKDAY_NAMES = "monday tuesday wednesday thursday friday saturday sunday"
MONTHS = {name: number for number, name in enumerate(_MONTH_NAMES.split(), 1)}
WEEKDAYS = {name: number for number, name in enumerate(_WEEKDAY_NAMES.split())}
ANY_MONTH = MONTHS | {name[:3]: number for name, number in MONTHS.items()}
ANY_MONTH |= {"sept": 9, "marh": 3, "apri": 4, "juen": 6, "jully": 7, "jluy": 7}
ANY_WEEKDAY = WEEKDAYS | {name[:3]: number for name, number in WEEKDAYS.items()}
ANY_WEEKDAY |= {"tues": 1, "weds": 2, "wensday": 2, "thur": 3, "thurs": 3}
DAY_WORDS = frozenset({*ANY_MONTH, *ANY_WEEKDAY}) | WORDS["relative_days"]
DAYS_IN = {"day": 1, "days": 1, "week": 7, "weeks": 7, "fortnight": 14}
NIGHTS_IN = DAYS_IN | dict.fromkeys(("night", "nights", "nite", "nites", "nigths", "nts"), 1)

# "The 28th to the 3rd" runs into the next month and "Dec 28 to Jan 3" into the next year. Ends that
# would then be further apart than this were more likely said the wrong way round, and stay as said.
_ACROSS_A_MONTH = 14
_ACROSS_A_YEAR = 183


class Day(NamedTuple):
    """A day as it was said, in the tokens from `start` up to `stop`."""

    start: int
    stop: int
    day: int | None = None
    month: int | None = None
    year: int | None = None
    weekday: int | None = None
    shift: int = 0  # The days to add, once it is on the calendar.
    tentative: bool = False  # It may be no date at all: "the 2nd" is also a hotel.
    end: End | None = None  # The end of the stay that the words around it name.
    ruled_out: bool = False


class NoSuchDay(ValueError):
    """Its arguments are the `Day` that the calendar lacks, and its name if it has one."""


@lru_cache(maxsize=1024)
def calendar_name(word: str) -> str:
    """The month or weekday that a word names, allowing one typo. Empty for any other word."""
    if word in ANY_MONTH or word in ANY_WEEKDAY:
        return word
    if word in WORDS["not_typos"] or word.endswith("days"):
        return ""
    return respell(word, MONTHS | WEEKDAYS) or ""


def month_at(scan: Scan, index: int) -> int | None:
    """A month that stands with no day, where "may" is more often a verb and "Jan" may be a guest."""
    word = scan.word(index)
    if word in ("may", "jan", "mar") and scan.word(index - 1) not in WORDS["before_a_month"]:
        return None
    return ANY_MONTH.get(word)


def next_weekday(after: date, weekday: int) -> date:
    """The first such day of the week after a date."""
    return after + timedelta((weekday - after.weekday() - 1) % 7 + 1)


def upcoming(day: Day, today: date, *stay: date | None) -> date:
    """A day's next occurrence or, given the ends of a stay, its occurrence nearest to either."""
    if day.month is not None and day.year is not None:
        return _exact(day, day.year, day.month)
    ends = [end for end in stay if end] or [today]
    if day.day is None:
        first = next_weekday(max(today, ends[0] - timedelta(7)), day.weekday or 0)
        ahead = [first, first + timedelta(7)]
    else:
        years = [day.year] if day.year else range(today.year, ends[-1].year + (8 if day.month else 2))
        months = range(1, 13) if day.month is None else [day.month]
        real = (_if_real(year, month, day.day) for year in years for month in months)
        ahead = [when for when in real if when and when >= today]
    if not ahead:
        return _exact(day, day.year or today.year, today.month if day.month is None else day.month)
    return min(ahead, key=lambda when: min(abs(when - end) for end in ends))


def beside(day: Day, other: date, direction: int) -> date:
    """One end of a stay, filled in from the other. `direction` is 1 for a checkout, -1 for a check-in."""
    if day.day is None:
        return next_weekday(other - timedelta(0 if direction > 0 else 8), day.weekday or 0)
    year = other.year if day.year is None else day.year
    month = other.month if day.month is None else day.month
    if direction * ((month, day.day) > (other.month, other.day) or -1) < 0:
        months, reach = (1, _ACROSS_A_MONTH) if day.month is None else (12, _ACROSS_A_YEAR)
        years, index = divmod(month - 1 + direction * months, 12)
        across = _if_real(other.year + years, index + 1, day.day)
        if across and day.year in (None, across.year) and abs((across - other).days) <= reach:
            return across
    return _exact(day, year, month)


def _if_real(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _exact(day: Day, year: int, month: int) -> date:
    if when := _if_real(year, month, day.day or 0):
        return when
    name = f"{list(MONTHS)[month - 1].title()} {day.day}" if month in MONTHS.values() else None
    raise NoSuchDay(day, f"{name}, {year}" if (month, day.day) == (2, 29) else name)

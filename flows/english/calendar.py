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
_LEAP_CYCLE = 8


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
    """The calendar has no such day. `words` names it, where it has a name."""

    def __init__(self, day: Day, month: int | None, year: int | None) -> None:
        self.day = day
        self.words = None
        if month and month <= len(MONTHS):
            leap_day = f", {year}" if (month, day.day) == (2, 29) else ""
            self.words = f"{list(MONTHS)[month - 1].title()} {day.day}{leap_day}"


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


def upcoming(day: Day, today: date, known: date | None = None) -> date:
    """A day's next occurrence, or its occurrence beside the date that it replaces."""
    if day.day is None:
        return next_weekday(today, day.weekday or 0)
    if day.month is not None and day.year is not None:
        return _exact(day, day.year, day.month)
    since = today
    if known:
        since = max(today, known - timedelta(_ACROSS_A_YEAR) if day.month else known.replace(day=1))
    for months in range(since.month - 1, since.month + 12 * _LEAP_CYCLE):
        year, month = since.year + months // 12, months % 12 + 1
        fits = day.month in (None, month) and day.year in (None, year)
        if fits and (when := _if_real(year, month, day.day)) and when >= since:
            return when
    return _exact(day, day.year or today.year, today.month if day.month is None else day.month)


def beside(day: Day, other: date, direction: int, known: date | None = None) -> date:
    """One end of a stay, filled in from the other. `direction` is 1 for a checkout, -1 for a check-in."""
    if day.day is None:
        return next_weekday(other - timedelta(0 if direction > 0 else 8), day.weekday or 0)
    year = other.year if day.year is None else day.year
    month = other.month if day.month is None else day.month
    if direction * ((month, day.day) > (other.month, other.day) or -1) < 0:
        if day.month is None:
            years, next_month = divmod(other.month - 1 + direction, 12)
            across, reach = _if_real(other.year + years, next_month + 1, day.day), _ACROSS_A_MONTH
        else:
            across, reach = _if_real(other.year + direction, month, day.day), _ACROSS_A_YEAR
        if across and day.year in (None, across.year):
            as_before = known and day.month is None and known.replace(day=1) == across.replace(day=1)
            if as_before or abs((across - other).days) <= reach:
                return across
    return _exact(day, year, month)


def _if_real(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _exact(day: Day, year: int, month: int) -> date:
    when = _if_real(year, month, day.day or 0)
    if when is None:
        raise NoSuchDay(day, month, year)
    return when

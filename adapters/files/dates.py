"""Dates as they are written: 2027-07-02, 7/2/2027, 02.07.27, 2-Jul-27 and Friday, July 2nd, 2027."""

import re
from datetime import UTC, date, datetime, time, timedelta

from frontdesk.domain.errors import RuleError
from frontdesk.domain.stays import calendar_day

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
YEARS = range(1900, 3000)

_LONGEST = 80
_TIME = (
    r"(?:t|,? +(?:at )?)(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d(?:[.,]\d+)?)? ?(?P<half>[ap]m)?"
    r" ?(?P<zone>z|[a-z]{2,3}t|utc)? ?(?:(?P<sign>[-+])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?)?"
)
_FILLERS = ("st", "nd", "rd", "th", "of", "the")


def meanings(text: str) -> dict[bool, date]:
    """The day meant if days come first (True), and if months do. Any time of day is left aside."""
    found, impossible = {}, None
    for day_first, (year, month, day) in _orders(text).items():
        if year in YEARS:
            try:
                found[day_first] = calendar_day(year, month, day)
            except RuleError as error:
                impossible = error if impossible is None or month <= len(MONTHS) else impossible
    if impossible and not found:
        raise impossible
    return found


def moment(text: str, day: date) -> datetime | None:
    """The instant that the text names on its day, if it has a time with an offset."""
    found = re.search(_TIME, text.casefold())
    if found is None or not (found["sign"] or found["zone"] in ("z", "utc", "gmt")):
        return None
    hour = int(found["hour"]) % 12 + 12 * (found["half"] == "pm") if found["half"] else int(found["hour"])
    offset = timedelta(hours=int(found["hours"] or 0), minutes=int(found["minutes"] or 0))
    since_midnight = timedelta(hours=hour, minutes=int(found["minute"]))
    return datetime.combine(day, time(), UTC) + since_midnight + (offset if found["sign"] == "-" else -offset)


def position(word: str, names: tuple[str, ...]) -> int | None:
    """Of the name that three letters or more begin."""
    return next((index for index, name in enumerate(names) if len(word) >= 3 and name.startswith(word)), None)


def _orders(text: str) -> dict[bool, tuple[int, int, int]]:
    if len(text) > _LONGEST:
        return {}
    parts = [
        part
        for part in re.findall(r"[0-9]+|[^0-9\s,./年月日-]+", re.sub(_TIME, " ", text.casefold()))
        if part not in _FILLERS and position(part, WEEKDAYS) is None
    ]
    if len(parts) == 1 and len(parts[0]) == len("20270702"):
        parts = [parts[0][:4], parts[0][4:6], parts[0][6:]]
    numbers = [part for part in parts if part.isdecimal()]
    months = [month + 1 for part in parts if (month := position(part, MONTHS)) is not None]
    if len(parts) != 3 or len(numbers) + len(months) != 3 or len(months) > 1:
        return {}
    if not months and len(numbers[1]) > 2:  # 1,013.25 is a price
        return {}
    if len(numbers[0]) == 4:
        year, month, day = int(numbers[0]), (months or [int(numbers[1])])[0], int(numbers[-1])
        return dict.fromkeys((True, False), (year, month, day))
    year = int(numbers[-1]) + (2000 if len(numbers[-1]) == 2 else 0)
    if months:
        return dict.fromkeys((True, False), (year, months[0], int(numbers[0])))
    first, second = int(numbers[0]), int(numbers[1])
    return {True: (year, second, first), False: (year, first, second)}

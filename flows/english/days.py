"""The days that a message mentions. A rule says which tags make a day, and the day has all their fields."""

from datetime import date, timedelta
from typing import Any

from frontdesk.flows.english import calendar
from frontdesk.flows.english.calendar import WORDS, Day, next_weekday
from frontdesk.flows.english.cues import is_negated
from frontdesk.flows.english.tags import MONTH_AFTER, fields_of, tag_range_end
from frontdesk.flows.text.grammar import Grammar
from frontdesk.flows.text.words import Scan

MOST_MENTIONS = 8  # A message with more days and lengths is not read for dates.
_FRIDAY, _SUNDAY = 4, 6
_LONGEST_LEAP = 36_500  # days: keeps "in 9999999 weeks" inside the calendar

_PARTS = {
    "year": "[,] [-] [of] @year",
    "month_after": MONTH_AFTER,
    "numbered": """@figures [<year>] | (@month | @short_month .) [the] @day [<year>]
        | [the] (@day <month_after> | @nth @near_month | @in_range) [<year>]""",
    "count": "@count | a",
}
_DAYS = Grammar(
    {
        "as_said": "<numbered> | [the] @lone_day | @near | @weekday",
        "with_weekday": "[@which [on]] @weekday [,] (<numbered> | [the] @lone_day)",
        "in_week": "@which [on] @weekday | [@which [on]] @weekday [,] [of] @week",
        "weeks_later": "@weekday (after next | in <count> @weeks [time])",
        "nth_weekday": "[the] (@nth | last) @weekday (of | in) (@month [<year>] | @near_month)",
        "leap": "in <count> @days [time] | [in] <count> @days from (now | today)",
        "this_weekend": "this [coming] weekend",
        "next_weekend": "next weekend",
    },
    _PARTS,
)
_OFFSETS = Grammar(
    {1: "<span> (after | following | from | on)", -1: "<span> (before | prior to | ahead of)"},
    {"span": "[in] ((@count | a) @unit | [the] (day | night))"},
)
_LONE_MONTH = Grammar({True: "@near_month | @lone_month [<year>]"}, _PARTS)


def find_days(scan: Scan, today: date) -> list[Day]:
    """Every mention of a day, from left to right. A month said apart from its days is consumed."""
    days: list[Day] = []
    for index in sorted({*_DAYS.openings(scan), *_OFFSETS.openings(scan)}):
        is_free = not days or (index >= days[-1].stop and len(days) <= MOST_MENTIONS)
        if is_free and (found := _offset(scan, index, today) or _days_at(scan, index, today)):
            days += found
            tag_range_end(scan, days[-1])
    if days and not any(day.month or day.day is None for day in days):
        for month in _LONE_MONTH.find(scan):  # "in August, from the 3rd to the 9th"
            if not is_negated(scan, month.start):
                scan.consume(month)
                return [days[0]._replace(**fields_of(month), tentative=False), *days[1:]]
    return days


def _days_at(scan: Scan, index: int, today: date) -> list[Day]:
    match = _DAYS.at(scan, index)
    if match is None:
        return []
    said = fields_of(match)
    if match.value == "with_weekday":
        said.pop("week", None)
        return [Day(index, match.stop, **said | {"tentative": False})]
    if match.value == "as_said":
        return [Day(index, match.stop, **said)]
    word, before = scan.word(index), scan.word(index - 1)
    if match.value == "leap" and before in WORDS["before_a_length"] and word != "in":
        return []  # "for 3 days from today"
    if word == "last" and before in ("to", "from") and index - 2 in scan.tags:
        return []  # "the second to last Friday"
    return [Day(index, match.stop, one.day, one.month, one.year) for one in _dates(match.value, said, today)]


def _dates(rule: str, said: dict[str, Any], today: date) -> list[date]:
    """The dates of a rule that counts from today."""
    monday = today - timedelta(today.weekday())
    if rule in ("leap", "weeks_later"):
        days = (said.get("count", 1) or 0) * said.get("unit", 7)
        start = today if rule == "leap" else next_weekday(today, said["weekday"])
        return [start + timedelta(days)] if 0 < days < _LONGEST_LEAP else []
    if rule == "in_week":
        when = monday + timedelta(7 * said["week"] + said["weekday"])
        return [when + timedelta(7 * (said["week"] == 0 and when < today))]
    if rule == "nth_weekday":
        return _nth_weekday(said, today)
    sunday = monday + timedelta(7 * (rule == "next_weekend" or today.weekday() == _SUNDAY) + _SUNDAY)
    friday = sunday - timedelta(_SUNDAY - _FRIDAY)
    return [friday if friday > today else sunday - timedelta(1), sunday]


def _nth_weekday(said: dict[str, Any], today: date) -> list[date]:
    """The second Friday of September, the last Monday in May."""
    for year in [said["year"]] if "year" in said else [today.year, today.year + 1]:
        days = (date(year, said["month"], 1) + timedelta(n) for n in range(calendar.LONGEST_MONTH))
        fitting = [day for day in days if (day.month, day.weekday()) == (said["month"], said["weekday"])]
        found = fitting[said["day"] - 1 : said["day"]] if "day" in said else fitting[-1:]
        if not found or found[0] >= today or "year" in said:
            return found
    return []


def _offset(scan: Scan, index: int, today: date) -> list[Day]:
    """The day after Aug 3, two days before the 9th, a week from Friday."""
    offset = _OFFSETS.at(scan, index)
    days = _days_at(scan, offset.stop, today) if offset else []
    if not offset or len(days) != 1 or "nights" in scan.words[index : offset.stop]:
        return []
    said, day = fields_of(offset), days[0]
    shift = (said.get("count", 1) or 0) * said.get("unit", 1)
    # "For a week from Friday" and "three days from Friday" are how long, "a week from Friday" is when.
    is_length = scan.word(index - 1) in WORDS["before_a_length"] and shift > 1
    if scan.word(offset.stop - 1) in ("from", "on"):
        slots = {slot for at in range(day.start, day.stop) for slot, _ in scan.tags.get(at, ())}
        is_length |= said.get("unit", 1) == 1 or not slots.isdisjoint(("@day", "@figures"))
    if is_length or not 0 < shift < _LONGEST_LEAP:
        return []
    return [day._replace(start=index, shift=offset.value * shift, tentative=False)]

"""The days and the lengths in a message. A rule says which tags make one, and it has all their fields."""

from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from frontdesk.flows.english.calendar import LONGEST_MONTH, RULES, WORDS, Day, next_weekday
from frontdesk.flows.english.cues import is_negated
from frontdesk.flows.english.tags import Fields, fields_of
from frontdesk.flows.text.words import CLAUSE_MARKS, Match, Scan

_FRIDAY, _SUNDAY = 4, 6
_LONGEST_LEAP = 36_500  # days: keeps "in 9999999 weeks" inside the calendar
_COUNTED = WORDS["ranked"] | {"of"}
_AFTER_A_LONE_DAY = WORDS["after_a_day"] | CLAUSE_MARKS | {""}


class Length(NamedTuple):
    """How long a stay is to be, or by how much it is to change."""

    start: int
    stop: int
    nights: int  # negative for "shorter" and "earlier"
    rule: str  # "stay", "longer", "shorter", "later", "earlier" or "vague"


def find_days(scan: Scan, today: date) -> list[Day]:
    """Every mention of a day, from left to right. A month said apart from its days is consumed."""
    matches = RULES["days"].find(scan)
    in_range = {day.start for pair in pairwise(matches) if _is_a_range(scan, *pair) for day in pair}
    days = [day for match in matches for day in _days(scan, match, today, match.start in in_range)]
    if "@unit" in scan.symbols:
        days = _with_offsets(scan, days)
    if days and not any(day.month or day.day is None for day in days):
        for month in RULES["lone_month"].find(scan):  # "in August, from the 3rd to the 9th"
            if not is_negated(scan, month.start):
                scan.consume(month)
                return [days[0]._replace(**fields_of(month), tentative=False), *days[1:]]
    return days


def _is_a_range(scan: Scan, first: Match[str], last: Match[str]) -> bool:
    """Whether a bare number is an end: in "3-9 August" and "Aug 3-9", but not in "Aug 3 - 1 room"."""
    link, following = scan.word(first.stop), scan.word(last.stop)
    is_between = link == "and" and scan.word(first.start - 1) == "between"
    if last.start != first.stop + 1 or not (is_between or link in WORDS["range_links"]):
        return False
    opening, closing = fields_of(first), fields_of(last)
    if first.value in ("bare", "lone"):  # "For 2 - Aug 9" counts people.
        is_counted = (
            link == "-" and "day" not in last.slots[0] and scan.word(first.start - 1) in ("for", "of")
        )
        return "month" in closing and "tentative" not in closing and not is_counted
    counts = following in WORDS["ranked"] and closing.get("day", 0) <= opening.get("day", 0)
    return not (counts or following == "of" or (first.value == "as_said" and opening.get("tentative")))


def _days(scan: Scan, match: Match[str], today: date, in_range: bool) -> list[Day]:
    rule, said, following = match.value, fields_of(match), scan.word(match.stop)
    if rule == "no_day" or (rule == "bare" and not in_range):
        return []
    if rule == "lone" and not in_range:  # "The 2nd floor" and "the two of us" are no days.
        is_an_nth = "@nth_in_figures" in dict(scan.tags.get(match.stop - 1, ()))
        if following in _COUNTED or not (is_an_nth or following in _AFTER_A_LONE_DAY):
            return []
        said["tentative"] = True
    if rule == "with_weekday":
        said = {field: value for field, value in said.items() if field not in ("week", "tentative")}
    if rule in ("as_said", "with_weekday", "lone", "bare"):
        return [Day(match.start, match.stop, **said)]
    return [Day(match.start, match.stop, day.day, day.month, day.year) for day in _counted(rule, said, today)]


def _counted(rule: str, said: Fields, today: date) -> list[date]:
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
        found = _nth_weekday(said, said.get("year", today.year))
        has_gone = found and found[0] < today and "year" not in said
        return _nth_weekday(said, today.year + 1) if has_gone else found
    sunday = monday + timedelta(7 * (rule == "next_weekend" or today.weekday() == _SUNDAY) + _SUNDAY)
    friday = sunday - timedelta(_SUNDAY - _FRIDAY)
    return [friday if friday > today else sunday - timedelta(1), sunday]


def _nth_weekday(said: Fields, year: int) -> list[date]:
    """The second Friday of September, the last Monday in May."""
    days = (date(year, said["month"], 1) + timedelta(n) for n in range(LONGEST_MONTH))
    fitting = [day for day in days if (day.month, day.weekday()) == (said["month"], said["weekday"])]
    return fitting[said["day"] - 1 : said["day"]] if "day" in said else fitting[-1:]


def _with_offsets(scan: Scan, days: list[Day]) -> list[Day]:
    """The day after Aug 3, two days before the 9th, a week from Friday."""
    for position, day in enumerate(days):
        slots = {slot for at in range(day.start, day.stop) for slot, _ in scan.tags.get(at, ())}
        if sum(other.start == day.start for other in days) == 1:  # A weekend is two days.
            for slot in ["@any_day"] + ["@named_day"] * slots.isdisjoint(("@day", "@figures")):
                scan.tag(slot, Match({"position": position}, day.start, day.stop))
    for match in RULES["offsets"].find(scan):
        said = fields_of(match)
        shift = int(match.value) * (said.get("count", 1) or 0) * said.get("unit", 1)
        if 0 < abs(shift) < _LONGEST_LEAP and "nights" not in scan.words[match.start : match.stop]:
            position = said["position"]
            days[position] = days[position]._replace(start=match.start, shift=shift, tentative=False)
    return days


def find_lengths(scan: Scan) -> list[Length]:
    """Every length among the unconsumed tokens. A rate, such as "200 a night", is none."""
    matches = RULES["lengths"].find(scan) if "@unit" in scan.symbols else []
    return [_length(match) for match in matches if match.value != "rate"]


def _length(match: Match[str]) -> Length:
    if match.value == "priced":  # "Six $300 nights" leaves its price to be read.
        return Length(match.start, match.stop - 3, match.slots[0]["count"] or 0, "stay")
    said = fields_of(match)
    start, count = match.slots[0].get("at", match.stop - 2), said.get("count", 1)
    nights = (count or 0) * said["unit"] * (-1 if match.value in ("shorter", "earlier") else 1)
    return Length(start, match.stop, nights, "vague" if count is None else match.value)

"""Tagging the tokens that dates are made of, each with the fields that it gives, such as `{"month": 8}`."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from frontdesk.flows.english import calendar
from frontdesk.flows.english.calendar import RULES, WORDS, Day
from frontdesk.flows.english.numbers import Number
from frontdesk.flows.text.grammar import Grammar
from frontdesk.flows.text.words import CLAUSE_MARKS, Match, Scan

_IN_FIGURES = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)|(\d\d?)([-/.])(\d\d?)(?:\6(\d{4}|\d\d))?")

_RELATIVE = Grammar(
    {
        ("@near", -1): "yesterday",
        ("@near", 0): "today | tonight",
        ("@near", 1): "tomorrow | tomorow | tommorow | tommorrow | tmrw",
        ("@near", 2): "[the | a] day after tomorrow",
        ("@which", -1): "last [week]",
        ("@which", 0): "this [coming | week] | coming",
        ("@which", 1): "next [week]",
        ("@near_month", 0): "(this | the) month",
        ("@near_month", 1): "[the] next month",
        ("@year", 0): "this year",
        ("@year", 1): "next year",
    }
)
MONTH_AFTER = "[day] [-] [of] @month_after | (day [of] | - | of) @near_month"
_RANGE_END = Grammar({True: f"[the] (@day ({MONTH_AFTER}) | @nth @near_month)"})


def fields_of(match: Match[Any]) -> dict[str, Any]:
    """The fields of all the tags that a rule matched."""
    return {name: value for slot in match.slots for name, value in slot.items()}


def _tag(scan: Scan, slot: str, start: int, stop: int, **fields: Any) -> None:
    scan.tag(slot, Match(fields, start, stop))


def tag_calendar(scan: Scan, numbers: Sequence[Number], today: date, *, day_first: bool) -> None:
    """Tag the tokens that the rules for days and lengths are written in."""
    days = {number.start: number for number in numbers if _may_be_a_day(scan, number)}
    for index, word in enumerate(scan.words):
        if word in calendar.NIGHTS_IN:
            unit = calendar.NIGHTS_IN[word]
            for slot in ["@unit"] + ["@days"] * (word in calendar.DAYS_IN) + ["@weeks"] * (unit > 1):
                _tag(scan, slot, index, index + 1, unit=unit)
        elif name := calendar.calendar_name(word):
            _tag_name(scan, index, name, before_a_day=index + 1 in days)
    for match in _RELATIVE.find(scan):
        _tag_relative(scan, match, today)
    for number in numbers:
        _tag_number(scan, number, day_first)
    for number in days.values():
        _tag(scan, "@day", number.start, number.stop, day=number.whole)
        if number.ordinal:
            _tag(scan, "@nth", number.start, number.stop, day=number.whole)
    for number in days.values():
        _tag_bare_day(scan, number)


def _tag_name(scan: Scan, index: int, name: str, *, before_a_day: bool) -> None:
    word, stop = scan.words[index], index + 1
    if name in calendar.ANY_WEEKDAY:  # A short name may be another word: "a sun deck".
        _tag(scan, "@weekday", index, stop, weekday=calendar.ANY_WEEKDAY[name], tentative=len(word) < 5)
        return
    is_a_verb = word == "may" and scan.word(stop) in WORDS["after_the_verb_may"]
    slots = {
        "@month": True,
        "@short_month": word not in calendar.MONTHS,
        "@lone_month": calendar.month_at(scan, index),
        # In "for 2 August 3-9" the month belongs to the number after it.
        "@month_after": not is_a_verb and (scan.word(index - 1) == "of" or not before_a_day),
    }
    for slot in filter(slots.get, slots):
        _tag(scan, slot, index, stop, month=calendar.ANY_MONTH[name])


def _tag_relative(scan: Scan, match: Match[tuple[str, int]], today: date) -> None:
    (slot, ahead), start, stop = match.value, match.start, match.stop
    if slot == "@near":  # "How are you today?" gives no date.
        when = today + timedelta(ahead)
        _tag(scan, slot, start, stop, day=when.day, month=when.month, year=when.year, tentative=ahead <= 0)
    elif slot == "@near_month":
        years, month = divmod(today.month - 1 + ahead, 12)
        _tag(scan, slot, start, stop, month=month + 1, year=today.year + years)
    elif slot == "@year":
        _tag(scan, slot, start, stop, year=today.year + ahead)
    else:
        for name in [slot] + ["@week"] * (scan.words[stop - 1] == "week"):
            _tag(scan, name, start, stop, week=ahead)


def _tag_number(scan: Scan, number: Number, day_first: bool) -> None:
    start, stop = number.start, number.stop
    if not number.ordinal:
        _tag(scan, "@count", start, stop, count=number.whole)
    if figures := _in_figures(scan, start, day_first):
        scan.tag("@figures", figures)
    elif len(scan.words[start]) == 4 and number.whole in calendar.YEARS and not RULES["units"].at(scan, stop):
        _tag(scan, "@year", start, stop, year=number.whole)


def _in_figures(scan: Scan, index: int, day_first: bool) -> Match[dict[str, int]] | None:
    """8/1, 8/1/27, 1.8.2027 or 2027-08-01."""
    if scan.word(index + 1) not in ("-", "/", "."):
        return None
    reach = next((n for n in range(1, 5) if not scan.touches_previous(index + n)), 5)
    for stop in range(index + reach, index + 2, -1):
        found = _IN_FIGURES.fullmatch("".join(scan.words[index:stop]))
        if not found or found[0] == "24/7" or RULES["units"].at(scan, stop) or _is_labelled(scan, index):
            continue
        if found[1]:
            return Match({"day": int(found[4]), "month": int(found[3]), "year": int(found[1])}, index, stop)
        if found[6] == "/" or len(found[8] or "") == 4:
            day, month = (found[5], found[7]) if day_first else (found[7], found[5])
            year = {"year": int(found[8]) + (2000 if len(found[8]) == 2 else 0)} if found[8] else {}
            return Match({"day": int(day), "month": int(month)} | year, index, stop)
    return None


def _is_labelled(scan: Scan, index: int) -> bool:
    """Whether a number is something else's, as in "hotel 2" but not in "a hotel 2 August"."""
    is_a_date = scan.word(index - 2) == "a" or scan.word(index + 1) == "/"
    if scan.word(index - 1) == "hotel" and is_a_date and "compare" not in scan.words:
        return False
    return scan.word(index - 1) in WORDS["before_other_numbers"]


def _may_be_a_day(scan: Scan, number: Number) -> bool:
    if not 0 <= number.value < 100 or number.whole is None or _is_labelled(scan, number.start):
        return False
    return number.ordinal or not RULES["units"].at(scan, number.stop)


def _tag_bare_day(scan: Scan, number: Number) -> None:
    """A number with no month of its own: the start of "3-9 August", or "the 3rd"."""
    start, stop, following = number.start, number.stop, scan.word(number.stop)
    if following == "of" or following in WORDS["ranked"]:
        return
    is_ordinal = number.ordinal and scan.words[start][0].isdecimal()
    stands_alone = following in WORDS["after_a_day"] or following in CLAUSE_MARKS or not following
    if _is_link(scan, stop, start) and _RANGE_END.at(scan, stop + 1):
        _tag(scan, "@in_range", start, stop, day=number.whole)
    elif is_ordinal or (stands_alone and scan.word(start - 1) == "the"):
        _tag(scan, "@lone_day", start, stop, day=number.whole, tentative=True)


def _is_link(scan: Scan, index: int, opening: int) -> bool:
    """Whether a word joins the ends of a range that starts at `opening`."""
    is_between = scan.word(index) == "and" and "between" in scan.words[max(0, opening - 2) : opening]
    return is_between or scan.word(index) in WORDS["range_links"]


def tag_range_end(scan: Scan, first: Day) -> None:
    """Tag the bare end of a range. "Aug 3-9 room with a view" has one, and "Aug 3 - 1 room" has none."""
    start = first.stop + 1 + (scan.word(first.stop + 1) == "the")
    end = dict(scan.tags.get(start, ())).get("@day")
    if end and not first.tentative and _is_link(scan, first.stop, first.start):
        following = scan.word(end.stop)
        if following != "of" and (following not in WORDS["ranked"] or end.value["day"] > (first.day or 0)):
            scan.tags[start] = [tag for tag in scan.tags[start] if tag[0] != "@lone_day"]
            scan.tag("@in_range", end)

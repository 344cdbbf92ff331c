"""Tagging the tokens that dates are made of, each with the fields that it gives, such as `{"month": 8}`."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache
from typing import Any

from frontdesk.domain.currencies import SIGN_CHARACTERS
from frontdesk.flows.english import calendar
from frontdesk.flows.english.calendar import RULES, WORDS, calendar_name
from frontdesk.flows.english.numbers import Number
from frontdesk.flows.text.words import Match, Scan

Fields = dict[str, Any]

SIGNS = frozenset(SIGN_CHARACTERS)
LABELS = WORDS["before_other_numbers"] | SIGNS
_IN_FIGURES = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)|(\d\d?)([-/.])(\d\d?)(?:\6(\d{4}|\d\d))?")
_LONGEST_SINGULAR = 30  # "A 5 night stay" is a length, "max 200 night" a price.


def fields_of(match: Match[Any]) -> Fields:
    """The fields of all the tags that a rule matched."""
    return {name: value for slot in match.slots for name, value in slot.items()}


def tag_calendar(scan: Scan, numbers: Sequence[Number], today: date, *, day_first: bool) -> None:
    """Tag the tokens that the rules of `calendar.toml` are written in."""
    for index, word in enumerate(scan.words):
        for slot, fields in _word_tags(word):
            if slot != "@lone_month" or calendar.month_at(scan, index):
                scan.tag(slot, Match(fields | {"at": index} if slot == "@one" else fields, index, index + 1))
    for match in RULES["relative"].find(scan):
        slot, ahead = match.value.split()
        for name in [slot] + ["@week"] * (scan.words[match.stop - 1] == "week"):
            scan.tag(name, Match(_relative(slot, int(ahead), today), match.start, match.stop))
    days = {number.start for number in numbers if _may_be_a_day(scan, number)}
    for number in numbers:
        # In "for 2 August 3-9" the month belongs to the number after it.
        is_before_a_date = number.stop + 1 in days and scan.word(number.stop) in calendar.ANY_MONTH
        figures = _in_figures(scan, number.start, day_first)
        for slot, fields in _number_tags(scan, number, number.start in days and not is_before_a_date):
            if not (figures and slot == "@year"):  # The year that opens a date belongs to no other.
                scan.tag(slot, Match(fields, number.start, number.stop))
        if figures:
            scan.tag("@figures", figures)


@lru_cache(maxsize=1024)
def _word_tags(word: str) -> list[tuple[str, Fields]]:
    name = calendar_name(word)
    if unit := calendar.NIGHTS_IN.get(word):
        slots = ["@unit"] + ["@days"] * (word in calendar.DAYS_IN) + ["@weeks"] * (unit > 1)
        return [(slot, {"unit": unit}) for slot in slots]
    if name in calendar.ANY_WEEKDAY:  # A short name may be another word: "a sun deck".
        return [("@weekday", {"weekday": calendar.ANY_WEEKDAY[name], "tentative": len(word) < 5})]
    if name:
        slots = ["@month", "@lone_month"] + ["@short_month"] * (word not in calendar.MONTHS)
        return [(slot, {"month": calendar.ANY_MONTH[name]}) for slot in slots]
    return [("@one", {})] if word in ("a", "an") else [("@sign", {})] if word in SIGNS else []


def _relative(slot: str, ahead: int, today: date) -> Fields:
    if slot == "@near":  # "How are you today?" gives no date.
        when = today + timedelta(ahead)
        return {"day": when.day, "month": when.month, "year": when.year, "tentative": ahead <= 0}
    if slot == "@near_month":
        years, month = divmod(today.month - 1 + ahead, 12)
        return {"month": month + 1, "year": today.year + years}
    return {"year": today.year + ahead} if slot == "@year" else {"week": ahead}


def _number_tags(scan: Scan, number: Number, is_a_day: bool) -> list[tuple[str, Fields]]:
    whole, word = number.whole, scan.words[number.start]
    tags: list[tuple[str, Fields]] = []
    if not number.ordinal:
        tags += [("@count", {"count": whole, "at": number.start})]
        tags += [("@large", {})] * (number.value > _LONGEST_SINGULAR)
    if is_a_day:
        slots = ["@day", "@nth"] if number.ordinal else ["@day"]
        slots += ["@nth_in_figures"] * (number.ordinal and word[0].isdecimal())
        tags += [(slot, {"day": whole}) for slot in slots]
    elif len(word) == 4 and whole in calendar.YEARS and not RULES["units"].at(scan, number.stop):
        tags += [("@year", {"year": whole})]
    return tags


def _in_figures(scan: Scan, index: int, day_first: bool) -> Match[Fields] | None:
    """8/1, 8/1/27, 1.8.2027 or 2027-08-01."""
    if scan.word(index + 1) not in ("-", "/", ".") or _is_labelled(scan, index):
        return None
    reach = next((n for n in range(1, 5) if not scan.touches_previous(index + n)), 5)
    for stop in range(index + reach, index + 2, -1):
        found = _IN_FIGURES.fullmatch("".join(scan.words[index:stop]))
        if not found or found[0] == "24/7" or RULES["units"].at(scan, stop):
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
    if scan.word(index - 1) == "hotel" and "compare" not in scan.words:
        return scan.word(index - 2) != "a" and scan.word(index + 1) != "/"
    return scan.word(index - 1) in LABELS


def _may_be_a_day(scan: Scan, number: Number) -> bool:
    if not 0 <= number.value < 100 or number.whole is None or _is_labelled(scan, number.start):
        return False
    return number.ordinal or not RULES["units"].at(scan, number.stop)

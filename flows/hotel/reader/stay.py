"""The dates in a message."""

import re
from datetime import date

from frontdesk.flows.english.calendar import DAY_WORDS, NIGHTS_IN, calendar_name
from frontdesk.flows.english.dates import read_dates
from frontdesk.flows.english.ends import End
from frontdesk.flows.hotel.reader.hearing import Hearing
from frontdesk.flows.hotel.reader.vocabulary import EVERYDAY, FILLER
from frontdesk.flows.text.words import word_set

_DATE_WORDS = (DAY_WORDS | frozenset(NIGHTS_IN)) - {"this", "next", "last", "night"} | word_set(
    "check checkin checkout checking arrive arriving arrival leave leaving depart departing departure until"
    " till weekend month date dates"
)
_IN_FIGURES = re.compile(r"\d/\d|\d[-.]\d+[-.]\d|(?<!per )(?<!\d a )(?<!/)\bnight\b", re.IGNORECASE)
_ORDINAL = re.compile(r"\d(?:st|nd|rd|th)\b", re.IGNORECASE)
_BESIDE_A_DATE = FILLER - word_set("of to about plus per each all both one including")
_MOST_SLIPS = 20


def hear_dates(hearing: Hearing, today: date) -> None:
    if not _may_hold_a_date(hearing):
        return
    wishes = hearing.wishes
    reading = read_dates(
        hearing.scan.text,
        today,
        day_first=hearing.inventory.tariff.day_first,
        expecting=_expected(hearing),
        check_in=wishes.check_in,
        check_out=wishes.check_out,
        other_words=hearing.own_words | _BESIDE_A_DATE,
    )
    if not reading.consumed.isdisjoint(hearing.scan.consumed):
        return  # the "Friday" of a hotel's name, or of a guest's
    hearing.scan.consumed |= reading.consumed
    hearing.guessed |= not reading.sure
    ends = {"check_in": reading.check_in, "check_out": reading.check_out}
    if reading.problem:
        hearing.raise_point("no_such_day", reading.problem.words)
    elif any(ends.values()):
        hearing.changes |= {end: day for end, day in ends.items() if day}
    elif reading.nights is not None:
        hearing.changes["nights"] = reading.nights
    elif not reading.sure:
        hearing.raise_point("unclear_dates")


def _expected(hearing: Hearing) -> End | None:
    if hearing.topic != "dates":
        return None
    return "check_out" if hearing.wishes.check_in and not hearing.wishes.check_out else "check_in"


def _may_hold_a_date(hearing: Hearing) -> bool:
    """Reading dates is the dearest piece, and beside a list of hotels "the 2nd" is no date."""
    text = hearing.scan.text
    if not _DATE_WORDS.isdisjoint(hearing.said) or _IN_FIGURES.search(text):
        return True
    if hearing.topic == "dates" and not (FILLER - {"one"}).issuperset(hearing.said):
        return True
    if hearing.state.results is None and _ORDINAL.search(text):
        return True
    strange = [word for word in hearing.scan.left() if len(word) > 4 and word not in EVERYDAY]
    return any(calendar_name(word) for word in strange[:_MOST_SLIPS])

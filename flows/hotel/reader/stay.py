"""The dates in a message."""

import re
from datetime import date, timedelta

from frontdesk.flows.english.calendar import DAY_WORDS, calendar_name
from frontdesk.flows.english.dates import read_dates
from frontdesk.flows.hotel.reader.parse_state import ParseState
from frontdesk.flows.hotel.words.vocabulary import EVERYDAY, FILLER, WORDS
from frontdesk.flows.text.words import word_set

_DATE_WORDS = DAY_WORDS - {"this", "next", "last"} | WORDS["date_words"]
_IN_FIGURES = re.compile(r"\d/\d|\d[-.]\d+[-.]\d|(?<!per )(?<!\d a )(?<!/)\bnight\b", re.IGNORECASE)
_MARKS = word_set("/ - . night")
_FOR_TONIGHT = re.compile(r"\b(?:for|just|only|room|suite|beds?) tonight\b|\btonight only\b", re.IGNORECASE)
_BESIDE_A_DATE = FILLER - word_set("of to about plus per each all both one including")


def read_stay(parse: ParseState, today: date) -> None:
    if not _may_hold_a_date(parse):
        return
    state, wishes, results = parse.state, parse.wishes, parse.state.results
    text, words, part = parse.scan.text, parse.scan.words, state.asked and state.asked.part
    if part and words[-1].isdecimal() and len(parse.numbers) == 1:  # A bare number is what was asked for.
        text = text.rstrip() + (" nights" if part == "nights" else "th")
    # Beside a list of hotels, "the 2nd" is one of them if it can be.
    nths = [number.value for number in parse.numbers if number.ordinal and not words[number.start].isalpha()]
    is_a_hotel = min(nths, default=0) <= (results.found if results else 0) or parse.says(WORDS["ordering"])
    reading = read_dates(
        text,
        today,
        *(wishes.check_in, wishes.check_out),
        day_first=parse.inventory.tariff.day_first,
        expecting=state.end if parse.topic == "dates" else None,
        other_words=parse.own_words | _BESIDE_A_DATE,
        is_dated=bool(wishes.check_in and not is_a_hotel),
    )
    if not reading.consumed.isdisjoint(parse.scan.consumed):
        return  # the "Friday" of a hotel's name, or of a guest's
    parse.scan.consumed |= reading.consumed
    ends = {"check_in": reading.check_in, "check_out": reading.check_out}
    is_one_night = reading.check_in == today and _FOR_TONIGHT.search(parse.scan.text)
    if is_one_night and parse.inventory.tariff.limits.min_nights == 1 and not wishes.nights:
        ends["check_out"] = reading.check_out or today + timedelta(1)
    if reading.no_such_day:
        parse.clarify("no_such_day", reading.no_such_day)
    elif any(ends.values()):
        parse.changes |= {end: day for end, day in ends.items() if day}
    elif reading.nights is not None:
        parse.changes["nights"] = reading.nights
    elif not reading.sure:
        parse.give_up("unclear_dates")


def _may_hold_a_date(parse: ParseState) -> bool:
    """Reading dates is the slowest part."""
    is_asked = parse.topic == "dates" and ("one" in parse.said or not parse.said <= FILLER)
    if is_asked or parse.says(_DATE_WORDS) or (parse.says(_MARKS) and _IN_FIGURES.search(parse.scan.text)):
        return True
    return "@nth" in parse.scan.symbols or any(map(calendar_name, parse.said - EVERYDAY))

"""Reading a stay's dates from a message.

This only reads. Whether the dates are past, out of order or too far apart is for the domain to say,
so they are returned as they were said.
"""

from collections.abc import Collection, Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from attrs import frozen

from frontdesk.flows.english.calendar import (
    LONGEST_MONTH,
    WORDS,
    Day,
    NoSuchDay,
    beside,
    detail,
    month_at,
    upcoming,
)
from frontdesk.flows.english.cues import is_negated
from frontdesk.flows.english.days import MOST_MENTIONS, find_days
from frontdesk.flows.english.ends import ENDS, End, Mention, assign, end_named, mentions, ruling_out
from frontdesk.flows.english.lengths import Length, Measures, find_lengths
from frontdesk.flows.english.numbers import Number, read_numbers
from frontdesk.flows.english.surroundings import is_whole
from frontdesk.flows.english.tags import tag_calendar
from frontdesk.flows.text.words import Scan, Span, word_set

_MOST_NUMBERS = 40  # A message with more is not read for dates.
_Known = Mapping[End, date | None]
_AROUND_A_COUNT = word_set("just only for please thanks")


@frozen
class DateProblem:
    """A day that cannot be: `code` is "no_such_day", and `words` names it, as in "February 30"."""

    code: str
    words: str


class DateReading(NamedTuple):
    """What a message says of the dates. An end that it leaves alone is None.

    A length of stay gives the other end, where one end is said or known. `sure` is False when the
    message has dates that could not be placed. `consumed` holds the positions of their tokens.
    """

    check_in: date | None = None
    check_out: date | None = None
    nights: int | None = None
    problem: DateProblem | None = None
    sure: bool = True
    consumed: frozenset[int] = frozenset()


_UNCLEAR = DateReading(sure=False)


def read_dates(
    text: str,
    today: date,
    *,
    day_first: bool = False,
    expecting: End | None = None,
    check_in: date | None = None,
    check_out: date | None = None,
    other_words: Collection[str] = (),
) -> DateReading:
    """Read the dates in a message, given the end that was asked for and the ends known so far.

    `other_words` are the caller's own, such as the names of rooms. They may stand beside a date.
    """
    scan = Scan(text)
    numbers = read_numbers(scan, limit=_MOST_NUMBERS + 1)
    if len(numbers) > _MOST_NUMBERS:
        return _UNCLEAR
    tag_calendar(scan, numbers, today, day_first=day_first)
    days = find_days(scan, today)
    apart = set(scan.consumed)
    scan.consume(*days)
    lengths = find_lengths(scan)
    if len(days) + len(lengths) > MOST_MENTIONS:
        return _UNCLEAR
    scan.consumed.clear()
    found = mentions(scan, days, asked=bool(expecting), timed=bool(lengths)) if days else []
    known: _Known = {"check_in": check_in, "check_out": check_out}
    try:
        if not found and not lengths:
            return _without_a_day(scan, numbers, today, expecting, known)
        reading = _read(scan, found, lengths, today, expecting, known)
    except NoSuchDay as error:
        reading = DateReading(problem=DateProblem("no_such_day", error.words or scan.quote(error.day)))
    except OverflowError:
        reading = _UNCLEAR
    spans: list[Span] = [*(mention.day for mention in found), *lengths]
    if reading is not _UNCLEAR:
        scan.consume(*filter(None, [ruling_out(scan, span) for span in spans]))
    scan.consume(*spans)
    scan.consumed |= apart
    if not is_whole(scan, spans, numbers, other_words):
        reading = _UNCLEAR
    return reading._replace(consumed=frozenset(scan.consumed))


def _without_a_day(
    scan: Scan, numbers: Sequence[Number], today: date, expecting: End | None, known: _Known
) -> DateReading:
    """A whole message that leans on the dates known: "3" for the nights, or "I meant October"."""
    first, last, everything = known["check_in"], known["check_out"], frozenset(range(len(scan.words)))
    months = {index: month for index in everything if (month := month_at(scan, index))}
    scan.consume(*numbers)
    if first and expecting == "check_out" and len(numbers) == 1 and _AROUND_A_COUNT.issuperset(scan.left()):
        count = numbers[0]
        if count.ordinal or not count.whole or count.whole > LONGEST_MONTH:
            return DateReading()
        if scan.words[count.start].isdecimal() and count.whole > first.day:
            return DateReading(sure=False, consumed=everything)  # After August 3, "9" may be the 9th.
        return DateReading(None, first + timedelta(count.whole), count.whole, consumed=everything)
    scan.consumed = set(months)
    meant = [month for index, month in months.items() if not is_negated(scan, index)]
    left = set(scan.left())
    is_a_correction = left <= WORDS["around_a_month"] and left & WORDS["correcting"]
    if not first or not months or not is_a_correction:
        return DateReading()
    if len(meant) != 1 or (last and last.replace(day=1) != first.replace(day=1)):
        return DateReading(sure=False, consumed=everything)
    first = upcoming(Day(0, 1, first.day, meant[0]), today, first)
    return DateReading(first, last and beside(Day(0, 1, last.day), first, 1), consumed=everything)


def _read(
    scan: Scan, found: list[Mention], lengths: list[Length], today: date, expecting: End | None, known: _Known
) -> DateReading:
    kept = [mention for mention in found if not mention.ruled_out]
    wanted = [length for length in lengths if not ruling_out(scan, length)]
    replaced = _replaced_end(found, known)
    ends = assign(scan, kept, replaced or ("check_in" if wanted else expecting) or "check_in")
    if ends is None or not (ends or wanted):
        return _UNCLEAR
    dated = _on_the_calendar(ends, today, known)
    if any(ends[end].weekday not in (None, when.weekday()) for end, when in dated.items()):
        return _UNCLEAR  # "Friday the 9th", when the 9th is a Monday.
    dated = {end: when + timedelta(ends[end].shift) for end, when in dated.items()}
    if len(dated) == 2 and len(found) == 3 and len(kept) == 2 and not replaced:
        return _UNCLEAR  # "Aug 3-9 but not the 5th"
    reading = DateReading(dated.get("check_in"), dated.get("check_out"))
    if wanted:
        reading = _with_length(scan, reading, wanted, known)
    # Counting back from the checkout to a day that has gone shows a misreading, not a wish.
    is_misread = (
        "check_in" not in ends and "check_out" in ends and reading.check_in and reading.check_in <= today
    )
    return _UNCLEAR if is_misread else reading


def _replaced_end(found: Sequence[Mention], known: _Known) -> End | None:
    """The end that "not the 3rd, the 4th" corrects."""
    for old in (mention for mention in found if mention.ruled_out):
        for end in ENDS:
            when = known[end]
            if old.end == end or (not old.end and when and _describes(old.day, when)):
                return end
    return None


def _describes(day: Day, when: date) -> bool:
    if day.day is None:
        return day.weekday == when.weekday()
    return day.day == when.day and day.month in (None, when.month)


def _on_the_calendar(ends: Mapping[End, Day], today: date, known: _Known) -> dict[End, date]:
    first, last = ends.get("check_in"), ends.get("check_out")
    if first and last:
        if detail(last) > detail(first) and (first.day is not None or last.weekday is not None):
            leaving = upcoming(last, today)
            return {"check_in": beside(first, leaving, -1), "check_out": leaving}
        arriving = upcoming(first, today, None if first.month else known["check_in"])
        return {"check_in": arriving, "check_out": beside(last, arriving, 1)}
    if first and known["check_out"] and not known["check_in"] and not first.month:
        return {"check_in": beside(first, known["check_out"], -1)}
    if first:
        return {"check_in": upcoming(first, today, known["check_in"])}
    if last and known["check_in"]:
        return {"check_out": beside(last, known["check_in"], 1, known["check_out"])}
    return {"check_out": upcoming(last, today)} if last else {}


def _with_length(scan: Scan, reading: DateReading, lengths: Sequence[Length], known: _Known) -> DateReading:
    # Tours are sold as "4 days, 3 nights", and there the nights count.
    in_nights = [length for length in lengths if scan.word(length.stop - 1) in ("night", "nights")]
    length, *others = in_nights if len(lengths) == 2 and _are_one_stay(lengths) and in_nights else lengths
    if length.measures is Measures.VAGUE or any(other.nights != length.nights for other in others):
        return _UNCLEAR
    if reading.check_in and reading.check_out:
        nights = (reading.check_out - reading.check_in).days
        agrees = length.nights in ((nights,) if length in in_nights else (nights, nights + 1))
        if length.measures is Measures.EXTENSION:  # "one more night, so Aug 3 to 10"
            return reading
        return reading._replace(nights=nights) if agrees else _UNCLEAR
    if length.measures is Measures.STAY or (length.measures is Measures.SHIFT and reading.check_in):
        return _lasting(reading, length.nights, known["check_in"])
    end = "check_out" if length.measures is Measures.EXTENSION else end_named(scan)
    # With no end named, "a day later" most likely moves the whole stay.
    ends = (end,) if end else ENDS
    moved = {one: old + timedelta(length.nights) for one in ends if (old := known[one])}
    if len(moved) < len(ends) or reading.check_in or reading.check_out:
        return _UNCLEAR
    return DateReading(moved.get("check_in"), moved.get("check_out"))


def _are_one_stay(lengths: Sequence[Length]) -> bool:
    return abs(lengths[0].nights - lengths[1].nights) == 1 and lengths[1].start - lengths[0].stop <= 1


def _lasting(reading: DateReading, nights: int, known_check_in: date | None) -> DateReading:
    if reading.check_out:
        return reading._replace(nights=nights, check_in=reading.check_out - timedelta(nights))
    first = reading.check_in or known_check_in
    return reading._replace(nights=nights, check_out=first + timedelta(nights) if first else None)

"""Reading a stay's dates from a message.

This only reads. Whether the dates are past, out of order or too far apart is for the domain to say,
so they are returned as they were said.
"""

from collections.abc import Collection, Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from frontdesk.flows.english import calendar
from frontdesk.flows.english.calendar import ENDS, RULES, WORDS, Day, End, beside, upcoming
from frontdesk.flows.english.cues import is_negated
from frontdesk.flows.english.days import Length, find_days, find_lengths
from frontdesk.flows.english.ends import END_NAMES, assign, ruling_out, with_ends
from frontdesk.flows.english.numbers import read_numbers
from frontdesk.flows.english.surroundings import is_whole
from frontdesk.flows.english.tags import tag_calendar
from frontdesk.flows.text.words import Scan, Span

# A message with more numbers, or with more days and lengths, is not read for dates.
_MOST_NUMBERS = 40
_MOST_MENTIONS = 8
_Known = Mapping[End, date | None]


class DateReading(NamedTuple):
    """What a message says of the dates. An end that it leaves alone is None.

    A length of stay gives the other end, where one end is said or known. `sure` is False when the
    message has dates that could not be placed. `consumed` holds the positions of their tokens.
    """

    check_in: date | None = None
    check_out: date | None = None
    nights: int | None = None
    no_such_day: str | None = None  # a day that the calendar lacks, as in "February 30"
    sure: bool = True
    consumed: frozenset[int] = frozenset()


_UNCLEAR = DateReading(sure=False)


def read_dates(
    text: str,
    today: date,
    check_in: date | None = None,
    check_out: date | None = None,
    *,
    day_first: bool = False,
    expecting: End | None = None,
    other_words: Collection[str] = (),
    is_dated: bool = False,
) -> DateReading:
    """Read the dates in a message, given the end that was asked for and the ends known so far.

    `other_words` are the caller's own, such as the names of rooms. They may stand beside a date.
    `is_dated` says that "the 2nd" can be nothing but a day, though no end was asked for.
    """
    scan = Scan(text)
    numbers = read_numbers(scan, limit=_MOST_NUMBERS + 1)
    tag_calendar(scan, numbers, today, day_first=day_first)
    days = find_days(scan, today)
    apart = set(scan.consumed)
    scan.consume(*days)
    lengths = find_lengths(scan)
    if len(numbers) > _MOST_NUMBERS or len(days) + len(lengths) > _MOST_MENTIONS:
        return _UNCLEAR
    scan.consumed.clear()
    days = with_ends(scan, days, asked=is_dated or bool(expecting), timed=bool(lengths))
    known: _Known = {"check_in": check_in, "check_out": check_out}
    spans: list[Span] = [*days, *lengths]
    try:
        if not spans:
            return _without_a_day(scan, today, expecting, check_in, check_out)
        reading = _read(scan, days, lengths, today, expecting, known)
    except calendar.NoSuchDay as error:
        reading = DateReading(no_such_day=error.args[1] or scan.quote(error.args[0]))
    except OverflowError:
        reading = _UNCLEAR
    if reading is not _UNCLEAR:
        scan.consume(*filter(None, [ruling_out(scan, span) for span in spans]))
    scan.consume(*spans)
    scan.consumed |= apart
    if not is_whole(scan, spans, numbers, other_words):
        reading = _UNCLEAR
    if any(length.rule == "later" for length in lengths):  # To "push it back" is not to go back.
        scan.consumed.update(scan.positions.get("back", ()))
    return reading._replace(consumed=frozenset(scan.consumed))


def _without_a_day(
    scan: Scan, today: date, expecting: End | None, first: date | None, last: date | None
) -> DateReading:
    """A whole message that leans on the dates known: "3" for the nights, or "I meant October"."""
    everything = frozenset(range(len(scan.words)))
    bare = RULES["bare_count"].at(scan, 0) if expecting == "check_out" else None
    if first and bare and bare.stop == len(everything):
        count, at = bare.slots[0]["count"], bare.slots[0]["at"]
        if not count or count > calendar.LONGEST_MONTH:
            return DateReading()
        if scan.words[at].isdecimal() and count > first.day:
            return DateReading(sure=False, consumed=everything)  # After August 3, "9" may be the 9th.
        return DateReading(None, first + timedelta(count), count, consumed=everything)
    months = {index: month for index in everything if (month := calendar.month_at(scan, index))}
    scan.consumed = set(months)
    left = set(scan.left())
    if not (first and months and left <= WORDS["around_a_month"] and left & WORDS["correcting"]):
        return DateReading()
    meant = [month for index, month in months.items() if not is_negated(scan, index)]
    if len(meant) != 1 or (last and last.replace(day=1) != first.replace(day=1)):
        return DateReading(sure=False, consumed=everything)
    first = upcoming(Day(0, 1, first.day, meant[0]), today, first)
    return DateReading(first, last and beside(Day(0, 1, last.day), first, 1), consumed=everything)


def _read(
    scan: Scan, days: list[Day], lengths: list[Length], today: date, expecting: End | None, known: _Known
) -> DateReading:
    kept = [day for day in days if not day.ruled_out]
    wanted = [length for length in lengths if not ruling_out(scan, length)]
    # "Not the 3rd, the 4th" corrects the end that was the 3rd.
    replaced = next((end for day in days if day.ruled_out for end in ENDS if _is(day, end, known[end])), None)
    default = replaced or ("check_in" if wanted else expecting) or _nearer_end(kept, today, known)
    ends = assign(scan, kept, default)
    if ends is None or not (ends or wanted) or (len(days) > len(kept) == 2 and not replaced):
        return _UNCLEAR  # "Aug 3-9 but not the 5th"
    dated = _on_the_calendar(ends, today, known)
    if any(ends[end].weekday not in (None, when.weekday()) for end, when in dated.items()):
        return _UNCLEAR  # "Friday the 9th", when the 9th is a Monday.
    dated = {end: when + timedelta(ends[end].shift) for end, when in dated.items()}
    first, last = dated.get("check_in"), dated.get("check_out")
    return _with_length(scan, first, last, wanted, today, known) if wanted else DateReading(first, last)


def _nearer_end(days: Sequence[Day], today: date, known: _Known) -> End:
    """With no word for its end, "Thursday instead" moves the one that it moves least."""
    if len(days) != 1 or days[0].month or not all(known.values()):
        return "check_in"
    moves = {end: abs(upcoming(days[0], today, old) - old) for end, old in known.items() if old}
    return min(moves, key=moves.__getitem__)


def _is(day: Day, end: End, when: date | None) -> bool:
    if day.end or when is None:
        return day.end == end
    is_that_date = day.day == when.day and day.month in (None, when.month)
    return is_that_date or (day.day is None and day.weekday == when.weekday())


def _on_the_calendar(ends: Mapping[End, Day], today: date, known: _Known) -> dict[End, date]:
    first, last = ends.get("check_in"), ends.get("check_out")

    def nearest(day: Day, end: End) -> date:
        return upcoming(day, today, *(known.values() if day.day else [known[end]]))

    if first and last:
        if not (first.year or last.month):
            first = first._replace(year=last.year)  # "Aug 3-9, 2028"
        # The fuller end of a range fills in the other.
        is_fuller = bool(last.month) + bool(last.year) > bool(first.month) + bool(first.year)
        if is_fuller and (first.day is not None or last.weekday is not None):
            leaving = upcoming(last, today)
            return {"check_in": beside(first, leaving, -1), "check_out": leaving}
        arriving = upcoming(first, today) if first.month else nearest(first, "check_in")
        return {"check_in": arriving, "check_out": beside(last, arriving, 1)}
    if first and known["check_out"] and not known["check_in"] and not first.month:
        return {"check_in": beside(first, known["check_out"], -1)}
    if last and (since := known["check_in"]):
        is_moved = known["check_out"] and nearest(last, "check_out") > since
        return {"check_out": nearest(last, "check_out") if is_moved else beside(last, since, 1)}
    return {end: nearest(day, end) for end, day in ends.items()}


def _with_length(
    scan: Scan, first: date | None, last: date | None, lengths: Sequence[Length], today: date, known: _Known
) -> DateReading:
    (start, stop, nights, rule), extends = lengths[0], lengths[0].rule in ("longer", "shorter")
    if rule == "vague" or any(other.nights != nights for other in lengths):
        return _UNCLEAR
    if first and last:  # "Aug 3-9" is six nights, and six or seven days.
        said = (last - first).days
        agrees = nights in ((said,) if scan.word(stop - 1) in ("night", "nights") else (said, said + 1))
        return DateReading(first, last, said) if agrees or extends else _UNCLEAR
    if rule == "stay" and last:  # Counting back to a day that has gone shows a misreading, not a wish.
        first = last - timedelta(nights)
        return DateReading(first, last, nights) if first > today else _UNCLEAR
    if rule == "stay" or (first and not extends):
        since = first or known["check_in"]
        return DateReading(first, since and since + timedelta(nights), nights)
    # With no end named, "a day later" most likely moves the whole stay.
    names = END_NAMES.take(scan)
    ends = {name.value for name in names if name.start >= stop or not extends}
    if extends:  # A night more at the start is an earlier check-in.
        is_early = "check_in" in ends or scan.word(start) == "first"
        ends, nights = ({"check_in"}, -nights) if is_early else ({"check_out"}, nights)
    ends = ends or set(ENDS)
    moved = {end: old + timedelta(nights) for end in ENDS if end in ends and (old := known[end])}
    if len(moved) < len(ends) or first or last:
        return _UNCLEAR
    return DateReading(moved.get("check_in"), moved.get("check_out"))

"""Finding the days that a message mentions, with just as much of each as it says."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

from attrs import evolve, frozen

from frontdesk.flows.english import calendar_words as vocabulary
from frontdesk.flows.english.cues import is_negated
from frontdesk.flows.english.numbers import Number
from frontdesk.flows.text.words import Match, Scan

_FRIDAY, _SUNDAY = 4, 6
_LONGEST_LEAP = 36_500  # days: keeps "in 9999999 weeks" inside the calendar
_IN_FIGURES = r"(\d{4})([-/.])(\d\d?)\2(\d\d?)|(\d\d?)([-/.])(\d\d?)(?:\6(\d{4}|\d\d))?"


@frozen
class Day:
    """A day as it was said, in the tokens from `start` up to `stop`."""

    start: int
    stop: int
    day: int | None = None
    month: int | None = None
    year: int | None = None
    weekday: int | None = None
    shift: int = 0  # The days to add, once it is on the calendar.
    tentative: bool = False  # It may be no date at all: "the 2nd" is also a hotel.
    guessed: bool = False  # People differ on which day these words mean.


def find_days(scan: Scan, numbers: Sequence[Number], today: date, *, day_first: bool) -> list[Day]:
    """Every mention of a day, from left to right. A month said apart from its days is consumed."""
    return _Finder(scan, numbers, today, day_first).days()


def _dated(when: date, start: int, stop: int, *, guessed: bool = False) -> Day:
    return Day(start, stop, when.day, when.month, when.year, guessed=guessed)


class _Finder:
    def __init__(self, scan: Scan, numbers: Sequence[Number], today: date, day_first: bool) -> None:
        self.scan = scan
        self.today = today
        self.day_first = day_first
        self.numbers = {number.start: number for number in numbers}

    def days(self) -> list[Day]:
        days: list[Day] = []
        for index, word in enumerate(self.scan.words):
            if len(days) > vocabulary.MOST_MENTIONS:
                break
            if (not days or index >= days[-1].stop) and self._may_open_a_day(index, word):
                days += self._weekend(index) or filter(None, [self._day(index, days[-1] if days else None)])
        return self._with_lone_month(days)

    def _may_open_a_day(self, index: int, word: str) -> bool:
        if word in vocabulary.LEADS_TO_A_DAY:
            following = self.scan.word(index + 1)
            return (
                index + 1 in self.numbers
                or following in vocabulary.DAYS_IN
                or (word, following) in (("in", "a"), ("the", "last"), ("the", "night"))
            )
        if word in vocabulary.OPENS_A_DAY or index in self.numbers:
            return True
        return word.endswith("day") or (index + 1 in self.numbers and len(word) > 3)  # Perhaps misspelt.

    def _day(self, index: int, previous: Day | None) -> Day | None:
        near = self.scan.at(vocabulary.NEAR_DAYS, index)
        return (None if near else self._offset(index) or self._leap(index)) or self._plain(index, previous)

    def _plain(self, index: int, previous: Day | None = None) -> Day | None:
        return self._nth_weekday(index) or self._named(index) or self._by_number(index, previous)

    def _is_labelled(self, index: int) -> bool:
        """Whether a number is something else's, as in "hotel 2" but not in "a hotel 2 August"."""
        before = self.scan.word(index - 1)
        is_a_date = self.scan.word(index - 2) == "a" or self.scan.word(index + 1) == "/"
        if before == "hotel" and is_a_date and "compare" not in self.scan.words:
            return False
        return before in vocabulary.BEFORE_OTHER_NUMBERS

    def _named(self, index: int) -> Day | None:
        if near := self.scan.at(vocabulary.NEAR_DAYS, index):
            day = _dated(self.today + timedelta(near.value), index, near.stop)
            return evolve(day, tentative=near.value <= 0)  # "How are you today?"
        return self._weekday(index)

    def _by_number(self, index: int, previous: Day | None = None) -> Day | None:
        return self._in_figures(index) or self._month_then_day(index) or self._day_then_month(index, previous)

    def _skip(self, index: int, *words: str) -> int:
        """The position after those of the words that come next, in their order."""
        for word in words:
            index += self.scan.word(index) == word
        return index

    def _in_figures(self, index: int) -> Day | None:
        """8/1, 8/1/27, 1.8.2027 or 2027-08-01."""
        scan = self.scan
        if index not in self.numbers or self._is_labelled(index):
            return None
        reach = next((n for n in range(1, 5) if not scan.touches_previous(index + n)), 5)
        for stop in range(index + reach, index + 2, -1):
            found = re.fullmatch(_IN_FIGURES, "".join(scan.words[index:stop]))
            if not found or found[0] == "24/7" or scan.at(vocabulary.UNITS, stop):
                continue
            if found[1]:
                return Day(index, stop, int(found[4]), int(found[3]), int(found[1]))
            if found[6] == "/" or len(found[8] or "") == 4:
                day, month = (found[5], found[7]) if self.day_first else (found[7], found[5])
                year = int(found[8]) + (2000 if len(found[8]) == 2 else 0) if found[8] else None
                return self._with_year(Day(index, stop, int(day), int(month), year))
        return None

    def _month_then_day(self, index: int) -> Day | None:
        """Aug 3, Aug. 3rd, March the sixth."""
        number = self._day_number(self._skip(index + 1, ".", "the"))
        month = number and vocabulary.month_named(self.scan.word(index))
        if not number or not month:
            return None
        if self.scan.word(index + 1) == "." and self.scan.word(index) in vocabulary.MONTHS:
            return None  # The stop ends a sentence, not an abbreviation.
        return self._with_year(Day(index, number.stop, number.whole, month))

    def _day_then_month(self, index: int, previous: Day | None) -> Day | None:
        """3 August, the 3rd of next month, the 3rd, or the bare end of a range."""
        number = self._day_number(self._skip(index, "the"))
        if not number or self._is_labelled(index):
            return None
        day = Day(index, number.stop, number.whole)
        if month := self._month_after(number):
            return self._with_year(evolve(day, stop=month.stop, month=month.value[0], year=month.value[1]))
        following = self.scan.word(number.stop)
        ends_range = self._ends_range(index, previous)
        # "Aug 3-9 room with a view" is a range, "Aug 3 - 1 room" is not.
        rises = ends_range and previous and number.value > (previous.day or 0)
        if following == "of" or (following in vocabulary.RANKED and not rises):
            return None
        if ends_range or self._starts_range(number):
            return self._with_year(day)
        in_digits = self.scan.word(number.start)[0].isdecimal()
        stands_alone = number.start > index and self.scan.word(number.stop) in vocabulary.AFTER_A_DAY
        return evolve(day, tentative=True) if (number.ordinal and in_digits) or stands_alone else None

    def _day_number(self, index: int) -> Number | None:
        number = self.numbers.get(index)
        if not number or number.whole is None or not 0 <= number.whole < 100:
            return None
        return None if not number.ordinal and self.scan.at(vocabulary.UNITS, number.stop) else number

    def _month_after(self, number: Number) -> Match[tuple[int, int | None]] | None:
        index = self._skip(number.stop, "day", "-", "of")
        if month := self._relative_month(index):
            return month if number.ordinal or index > number.stop else None
        named = vocabulary.month_named(self.scan.word(index))
        if not named or self._is_the_verb_may(index):
            return None
        # In "for 2 August 3-9" and "the 3rd - August 9" the month belongs to the number after it.
        if self.scan.word(index - 1) != "of" and self._day_number(index + 1):
            return None
        return Match((named, None), index, index + 1)

    def _is_the_verb_may(self, index: int) -> bool:
        return self.scan.word(index) == "may" and self.scan.word(index + 1) in vocabulary.AFTER_THE_VERB_MAY

    def _relative_month(self, index: int) -> Match[tuple[int, int | None]] | None:
        ahead = self.scan.at(vocabulary.NEAR_MONTHS, index)
        if not ahead:
            return None
        years, month = divmod(self.today.month - 1 + ahead.value, 12)
        return Match((month + 1, self.today.year + years), index, ahead.stop)

    def _ends_range(self, index: int, previous: Day | None) -> bool:
        link = previous and not previous.tentative and self._link(previous.stop, previous.start)
        return bool(link) and link == index

    def _starts_range(self, number: Number) -> bool:
        link = self._link(number.stop, number.start)
        end = link and self._day_number(self._skip(link, "the"))
        return bool(end and self._month_after(end))

    def _link(self, index: int, opening: int) -> int | None:
        """The position after the word that joins the ends of a range."""
        between = (
            self.scan.word(index) == "and" and "between" in self.scan.words[max(0, opening - 2) : opening]
        )
        return index + 1 if between or self.scan.word(index) in vocabulary.RANGE_LINKS else None

    def _with_year(self, day: Day) -> Day:
        if day.year is not None:
            return day
        index = self._skip(day.stop, ",", "-", "of")
        if ahead := self.scan.at(vocabulary.NEAR_YEARS, index):
            return evolve(day, year=self.today.year + ahead.value, stop=ahead.stop)
        word = self.scan.word(index)
        is_year = len(word) == 4 and word.isdecimal() and int(word) in vocabulary.YEARS
        if is_year and not self.scan.at(vocabulary.UNITS, index + 1) and not self._in_figures(index):
            return evolve(day, year=int(word), stop=index + 1)
        return day

    def _span_of_days(self, index: int) -> Match[int] | None:
        """Two weeks, a day, the day."""
        number = self.numbers.get(index)
        is_one = self.scan.word(index) in ("a", "the")
        count, unit_at = (number.whole, number.stop) if number else (1, index + is_one)
        unit = vocabulary.NIGHTS_IN.get(self.scan.word(unit_at))
        if not count or not unit or not 0 < count * unit < _LONGEST_LEAP or (number and number.ordinal):
            return None
        is_vague = unit > 1 and self.scan.word(index) != "a" and not number  # "the week after"
        return None if is_vague else Match(count * unit, index, unit_at + 1)

    def _leap(self, index: int) -> Day | None:
        """In two weeks, 3 days from now."""
        span = self._span_of_days(self._skip(index, "in"))
        if not span or self.scan.word(span.stop - 1) not in vocabulary.DAYS_IN:
            return None
        is_from_now = self.scan.words[span.stop : span.stop + 2] in (("from", "now"), ("from", "today"))
        is_length = self.scan.word(index - 1) in vocabulary.BEFORE_A_LENGTH
        if (is_from_now and not is_length) or (span.start > index and self.scan.word(span.start) != "the"):
            stop = span.stop + 2 if is_from_now else self._skip(span.stop, "time")
            return _dated(self.today + timedelta(span.value), index, stop)
        return None

    def _offset(self, index: int) -> Day | None:
        """The day after Aug 3, two days before the 9th, a week from Friday."""
        span = self._span_of_days(self._skip(index, "in"))
        link = span and self.scan.at(vocabulary.OFFSETS, span.stop)
        day = link and self._plain(link.stop)
        if not span or not link or not day:
            return None
        unit = self.scan.word(span.stop - 1)
        # "For a week from Friday" and "three days from Friday" are how long, "a week from Friday" is when.
        is_length = self.scan.word(index - 1) in vocabulary.BEFORE_A_LENGTH and span.value > 1
        if self.scan.word(link.start) in ("from", "on"):
            is_by_number = self._named(link.stop) is None or (day.weekday is not None and day.day)
            is_length |= bool(is_by_number) or vocabulary.NIGHTS_IN[unit] == 1
        if is_length or unit == "nights":
            return None
        return evolve(day, start=index, shift=link.value * span.value, tentative=False)

    def _nth_weekday(self, index: int) -> Day | None:
        """The second Friday of September, the last Monday in May."""
        first = self._skip(index, "the")
        number = self.numbers.get(first)
        nth = number.whole if number and number.ordinal else -1 if self.scan.word(first) == "last" else None
        weekday = vocabulary.weekday_named(self.scan.word(first + 1)) if nth else None
        if nth == -1 and self.scan.word(index - 1) in ("to", "from") and index - 2 in self.numbers:
            return None  # "the second to last Friday"
        if not nth or weekday is None or self.scan.word(first + 2) not in ("of", "in"):
            return None
        if near := self._relative_month(first + 3):
            said = Day(index, near.stop, month=near.value[0], year=near.value[1])
        else:
            said = self._with_year(Day(index, first + 4, month=vocabulary.month_at(self.scan, first + 3)))
        for year in [said.year] if said.year else [self.today.year, self.today.year + 1]:
            days = (date(year, said.month or 1, 1) + timedelta(n) for n in range(vocabulary.LONGEST_MONTH))
            fitting = [day for day in days if (day.month, day.weekday()) == (said.month, weekday)]
            if not fitting or nth > len(fitting):
                break
            if (when := fitting[nth - (nth > 0)]) >= self.today or said.year:
                return _dated(when, index, said.stop)
        return None

    def _weekday(self, index: int) -> Day | None:
        """Friday, next Friday, Friday next week, Friday the 13th."""
        before = self.scan.at(vocabulary.WHICH_WEEK, index)
        position = self._skip(before.stop, "on") if before else index
        word = self.scan.word(position)
        weekday = vocabulary.weekday_named(word)
        if weekday is None:
            return None
        if dated := self._by_number(self._skip(position + 1, ",")):
            return evolve(dated, start=index, weekday=weekday, tentative=False)
        if not before and (later := self._weeks_later(position + 1)):
            when = next_weekday(self.today, weekday) + timedelta(later.value)
            return _dated(when, index, later.stop)
        after = self.scan.at(vocabulary.WHICH_WEEK, self._skip(position + 1, ",", "of"))
        week = after if after and self.scan.word(after.stop - 1) == "week" else before
        if not week:
            return Day(index, position + 1, weekday=weekday, tentative=len(word) < 5)  # "A sun deck."
        soonest = self.today + timedelta((weekday - self.today.weekday()) % 7)
        when = self._in_week(week.value, weekday) if week.value else soonest
        guessed = self.scan.word(position - 1) == "next" and when != next_weekday(self.today, weekday)
        return _dated(when, index, max(week.stop, position + 1), guessed=guessed)

    def _weeks_later(self, index: int) -> Match[int] | None:
        """What follows the weekday in "Monday after next" and "Friday in two weeks"."""
        if self.scan.words[index : index + 2] == ("after", "next"):
            return Match(7, index, index + 2)
        span = self._span_of_days(index + 1) if self.scan.word(index) == "in" else None
        if span and vocabulary.NIGHTS_IN[self.scan.word(span.stop - 1)] > 1:
            return Match(span.value, index, self._skip(span.stop, "time"))
        return None

    def _in_week(self, weeks_ahead: int, weekday: int) -> date:
        return self.today + timedelta(7 * weeks_ahead + weekday - self.today.weekday())

    def _weekend(self, index: int) -> list[Day]:
        """Friday to Sunday, or what is left of that."""
        weekend = self.scan.at(vocabulary.WEEKENDS, index)
        if not weekend:
            return []
        sunday = self._in_week(max(weekend.value, self.today.weekday() == _SUNDAY), _SUNDAY)
        friday = sunday - timedelta(_SUNDAY - _FRIDAY)
        first = friday if friday > self.today else sunday - timedelta(1)
        return [_dated(when, index, weekend.stop, guessed=True) for when in (first, sunday)]

    def _with_lone_month(self, days: list[Day]) -> list[Day]:
        """Use a month said apart from its days: "in August, from the 3rd to the 9th"."""
        if not days or any(day.month or day.day is None for day in days):
            return days
        for index in range(len(self.scan.words)):
            if near := self._relative_month(index):
                said = Day(index, near.stop, month=near.value[0], year=near.value[1])
            elif month := vocabulary.month_at(self.scan, index):
                said = self._with_year(Day(index, index + 1, month=month))
            else:
                continue
            if is_negated(self.scan, index):
                continue
            self.scan.consume(said)
            year = said.year or days[0].year
            return [evolve(days[0], month=said.month, year=year, tentative=False), *days[1:]]
        return days


def next_weekday(after: date, weekday: int) -> date:
    """The first such day of the week after a date."""
    return after + timedelta((weekday - after.weekday() - 1) % 7 + 1)

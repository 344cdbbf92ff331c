"""Whether days and lengths were read whole.

"Aug 3" is also part of "the week of Aug 3" and of "Aug 3 or 4". So a day or a length is taken only when the
words on both sides are known to leave its meaning alone, and no word of the calendar is left over.
"""

from collections.abc import Collection, Sequence

from frontdesk.flows.english.calendar import ANY_MONTH, LONGEST_MONTH, RULES, WEEKDAYS, WORDS, YEARS, month_at
from frontdesk.flows.english.numbers import Number
from frontdesk.flows.english.tags import LABELS, SIGNS
from frontdesk.flows.text.words import CLAUSE_MARKS, Scan, Span

_EDGES = CLAUSE_MARKS | {""}
_BEFORE, _AFTER = WORDS["before"] | _EDGES, WORDS["after"] | SIGNS | _EDGES
_LINKS = {link: WORDS[f"before_{link}"] for link in ("to", "of", "about")}
_LINKS["-"] = WORDS["before_dash"] | _EDGES
_AFTER_A_BARE_NUMBER = WORDS["after_a_day"] | _EDGES | {"or", "/"}
_CALENDAR = WORDS["calendar"].union(ANY_MONTH, WEEKDAYS, (f"{name}s" for name in WEEKDAYS))
_OFFSETS = ("after", "following", "from", "on", "before", "prior", "ahead")
_VERBS = ("is", "are", "does", "do", "will", "would", "can")


def is_whole(scan: Scan, spans: Sequence[Span], numbers: Sequence[Number], known: Collection[str]) -> bool:
    """`scan` has the spans consumed. `known` are further words that say nothing of time."""
    others = [number for number in numbers if number.start not in scan.consumed]
    explained = scan.consumed.union(*(range(number.start, number.stop) for number in others))

    def stands_apart(index: int, allowed: Collection[str]) -> bool:
        word = scan.word(index)
        is_an_emoji = not word.isascii() and not word.isalnum() and word not in "±½"
        return index in explained or word in allowed or word in known or is_an_emoji

    for span in spans:
        before = span.start - 1 - (scan.word(span.start - 1) == "the")
        word = scan.word(before)
        if word in _LINKS and before not in explained:
            is_led_up_to = stands_apart(before - 1, _LINKS[word])
        else:
            follows_on = word == "following" and span is not spans[0]
            is_led_up_to = stands_apart(before, _BEFORE) or follows_on or _ends_a_name(scan, before)
        is_refused = scan.word(span.stop) in _VERBS and scan.word(span.stop + 1) == "not"
        if is_refused or not is_led_up_to or not stands_apart(span.stop, _AFTER):
            return False
    return not _has_calendar_left(scan) and not any(_is_stray(scan, number, spans) for number in others)


def _ends_a_name(scan: Scan, index: int) -> bool:
    """As in "to Paris Aug 3", where no sentence begins to account for the capital."""
    is_inside = index > 0 and scan.word(index - 1).isalpha()
    return is_inside and scan.quote(range(index, index + 1)).istitle() and scan.word(index) not in _OFFSETS


def _has_calendar_left(scan: Scan) -> bool:
    left = {index for index, word in enumerate(scan.words) if word in _CALENDAR} - scan.consumed
    if left:
        left = left.difference(*(range(aside.start, aside.stop) for aside in RULES["asides"].find(scan)))
    return any(_is_of_the_calendar(scan, index) for index in left)


def _is_of_the_calendar(scan: Scan, index: int) -> bool:
    word = scan.word(index)
    if word == "day":  # "the check-in day", "the day of arrival"
        is_of_an_end = scan.word(index + 1) == "of" and index + 2 in scan.consumed
        return not (is_of_an_end or index - 1 in scan.consumed)
    if word == "night":
        # "Friday night" may start a stay. At its end, the checkout may be that day or the next.
        return not WORDS["range_links"].isdisjoint(scan.words[:index])
    return word not in ANY_MONTH or month_at(scan, index) is not None


def _is_stray(scan: Scan, number: Number, spans: Sequence[Span]) -> bool:
    """A number that belongs with a date or a length: "two Fridays", "Aug 3, 4 and 5", "3 nights, no, 4"."""
    before, leading = number.start - 1, scan.word(number.start - 1)
    if number.value > LONGEST_MONTH:
        return number.whole in YEARS and leading in ("in", "of", "not", "year")
    if any(span.start == number.stop for span in spans) and leading not in LABELS | {"for", "of"}:
        return True
    while before not in scan.consumed and scan.word(before) in WORDS["carries_on"]:
        before -= 1
    return before in scan.consumed and scan.word(number.stop) in _AFTER_A_BARE_NUMBER

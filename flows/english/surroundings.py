"""Whether days and lengths were read whole.

"Aug 3" is also part of "the week of Aug 3" and of "Aug 3 or 4". So a day or a length is taken only when the
words on both sides are known to leave its meaning alone, and no word of the calendar is left over.
"""

from collections.abc import Collection, Sequence

from frontdesk.flows.english.calendar import LONGEST_MONTH, WEEKDAYS, WORDS, YEARS, month_at
from frontdesk.flows.english.numbers import Number
from frontdesk.flows.text.words import CLAUSE_MARKS, Scan, Span

_EDGES = CLAUSE_MARKS | {""}
_BEFORE, _AFTER = WORDS["before"] | _EDGES, WORDS["after"] | _EDGES
_LINKS = {link: WORDS[f"before_{link}"] for link in ("to", "of", "about")}
_LINKS["-"] = WORDS["before_dash"] | _EDGES
_LABELS = WORDS["before_other_numbers"] | {"for", "of"}
_AFTER_A_BARE_NUMBER = WORDS["after_a_day"] | _EDGES | {"or", "/"}
_OFFSETS = ("after", "following", "from", "on", "before", "prior", "ahead")
_VERBS = ("is", "are", "does", "do", "will", "would", "can")
_IDIOMS = {("this", "year"), ("nice", "day"), ("good", "day"), ("great", "day")}


def is_whole(scan: Scan, spans: Sequence[Span], numbers: Sequence[Number], known: Collection[str]) -> bool:
    """`scan` has the spans consumed. `known` are further words that say nothing of time."""
    counts = {index for number in numbers for index in range(number.start, number.stop)}

    def stands_apart(index: int, allowed: Collection[str]) -> bool:
        word = scan.word(index)
        is_an_emoji = not word.isascii() and not word.isalnum() and word not in "±½"
        return index in scan.consumed or index in counts or word in allowed or word in known or is_an_emoji

    for span in spans:
        before = span.start - 1 - (scan.word(span.start - 1) == "the")
        count = next((one for one in numbers if one.stop == span.start), None)
        is_counted = count and count.value <= LONGEST_MONTH and scan.word(count.start - 1) not in _LABELS
        if is_counted and before not in scan.consumed:
            return False  # "two Fridays", but not "for 2 Friday"
        is_linked = scan.word(before) in _LINKS and before not in scan.consumed
        if is_linked and not stands_apart(before - 1, _LINKS[scan.word(before)]):
            return False
        is_led_up_to = is_linked or stands_apart(before, _BEFORE) or _ends_a_name(scan, before)
        is_led_up_to |= scan.word(before) == "following" and span is not spans[0]
        if not is_led_up_to or not stands_apart(span.stop, _AFTER):
            return False
        if scan.word(span.stop) in _VERBS and scan.word(span.stop + 1) == "not":
            return False
    left = (index for index in range(len(scan.words)) if index not in scan.consumed)
    return not any(_is_of_the_calendar(scan, index, counts) for index in left) and not any(
        _is_stray(scan, number) for number in numbers if number.start not in scan.consumed
    )


def _ends_a_name(scan: Scan, index: int) -> bool:
    """As in "to Paris Aug 3", where no sentence begins to account for the capital."""
    is_inside = index > 0 and scan.word(index - 1).isalpha()
    return is_inside and scan.quote(range(index, index + 1)).istitle() and scan.word(index) not in _OFFSETS


def _is_of_the_calendar(scan: Scan, index: int, counts: Collection[int]) -> bool:
    word, before = scan.word(index), scan.word(index - 1)
    if word not in WORDS["calendar"]:
        return month_at(scan, index) is not None or word.removesuffix("s") in WEEKDAYS
    if (before, word) in _IDIOMS or scan.word(index + 1) in ("trip", "getaway", "break"):
        return False
    is_counted = (index - 1 in counts or before in WORDS["money"]) and (
        word in ("night", "nights") or scan.word(index + 1) == "old"
    )
    is_priced = word == "night" or index - 2 in counts or scan.word(index - 2) in WORDS["money"]
    if is_counted or (before in ("a", "per", "/", "each") and is_priced):
        return False  # "5 years old", "200 a week"
    if word == "day":  # "the check-in day", "the day of arrival"
        return index - 1 not in scan.consumed and not (
            scan.word(index + 1) == "of" and index + 2 in scan.consumed
        )
    # "Friday night" may start a stay. At its end, the checkout may be that day or the next.
    return word != "night" or not WORDS["range_links"].isdisjoint(scan.words[:index])


def _is_stray(scan: Scan, number: Number) -> bool:
    """A number that carries on from a date or a length, as in "Aug 3, 4 and 5" or "3 nights, no, 4"."""
    before = number.start - 1
    if number.whole in YEARS and scan.word(before) in ("in", "of", "not", "year"):
        return True
    while before not in scan.consumed and scan.word(before) in WORDS["carries_on"]:
        before -= 1
    is_bare = scan.word(number.stop) in _AFTER_A_BARE_NUMBER
    return before in scan.consumed and is_bare and number.value <= LONGEST_MONTH

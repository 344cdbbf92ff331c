"""Finding how long a stay is to be, or by how much it is to change."""

from collections.abc import Sequence
from enum import Enum, auto

from attrs import frozen

from frontdesk.flows.english.calendar_words import BEFORE_A_LENGTH, MOST_NUMBERS, NIGHTS_IN
from frontdesk.flows.english.numbers import Number
from frontdesk.flows.text.words import Phrases, Scan, word_set


class Measures(Enum):
    STAY = auto()  # "for 3 nights"
    EXTENSION = auto()  # "two more nights", "a night less"
    SHIFT = auto()  # "a day later"
    VAGUE = auto()  # "2 or 3 nights", "a week and a half"


@frozen
class Length:
    start: int
    stop: int
    nights: int
    measures: Measures


_CHANGES = Phrases.of(
    {
        (Measures.EXTENSION, 1): "more, extra, additional, longer",
        (Measures.EXTENSION, -1): "less, fewer, shorter",
        (Measures.SHIFT, 1): "later, after that",
        (Measures.SHIFT, -1): "earlier, sooner, early",
        (Measures.VAGUE, 1): "and a half, or two, or so, ago",
    }
)
_CHANGING_VERBS = {"extend": 1, "add": 1, "another": 1, "shorten": -1, "cut": -1, "drop": -1}
_ARTICLES = word_set("a an another")
_BEFORE_ONE_NIGHT = BEFORE_A_LENGTH | word_set("just only by add back")
_MOVING_VERBS = word_set("move push shift bring postpone delay")
_PUTTING_OFF = word_set("back postpone delay")
_VERB_REACH = 6
_PRICE_WORDS = word_set("$ € £ ¥ dollar dollars bucks usd euros much cost price rate")
_LONGEST_SINGULAR = 30  # "A 5 night stay" is a length, "max 200 night" a price.


def find_lengths(scan: Scan, numbers: Sequence[Number]) -> list[Length]:
    """Every length among the unconsumed tokens, from left to right."""
    units = [i for i, word in enumerate(scan.words) if word in NIGHTS_IN and i not in scan.consumed]
    if not units:
        return []
    counts = {
        number.stop: (number.start, number.whole)
        for number in numbers
        if not number.ordinal and number.start not in scan.consumed
    }
    return [length for unit in units[:MOST_NUMBERS] if (length := _length(scan, unit, counts))]


def _length(scan: Scan, unit: int, counts: dict[int, tuple[int, int | None]]) -> Length | None:
    is_priced = not _PRICE_WORDS.isdisjoint(scan.words[unit - 2 : unit]) and scan.word(unit) == "nights"
    if is_priced and unit - 2 in counts and (nights := counts[unit - 2][1]):
        return Length(counts[unit - 2][0], unit - 2, nights, Measures.STAY)  # "six $300 nights"
    inner = scan.at(_CHANGES, unit - 1)
    outer = scan.at(_CHANGES, unit + 1)
    change = inner or outer
    counted = unit - bool(inner or scan.word(unit - 1) in ("-", "whole", "full"))
    if counted in counts:
        start, count = counts[counted]
    elif scan.word(counted - 1) in _ARTICLES:
        start, count = counted - 1, 1
    else:
        return None
    if _is_a_rate(scan, start, unit, counts) or (counted not in counts and not _is_one(scan, start, unit)):
        return None
    stop = outer.stop if outer else unit + 1
    is_one_of_two = scan.word(start - 1) in ("or", "-", "to") and start - 1 in counts
    if count is None or is_one_of_two:
        return Length(start, stop, 0, Measures.VAGUE)
    measures, sign = change.value if change else _by_verb(scan, start)
    if measures is Measures.SHIFT and "back" in (lead := scan.words[max(0, start - 2) : start]):
        start -= len(lead) - lead.index("back")  # so that it is no wish to go back
    return Length(start, stop, sign * count * NIGHTS_IN[scan.words[unit]], measures)


def _is_a_rate(scan: Scan, start: int, unit: int, counts: dict[int, tuple[int, int | None]]) -> bool:
    """Whether this is a price: "200 a night", "$200 for one night", "max 200 night"."""
    if scan.word(start - 1) in _PRICE_WORDS:
        return True
    if scan.words[unit] not in ("night", "day") and scan.word(start) != "a":
        return False
    amount_ends = start - (scan.word(start - 1) == "for")
    _, amount = counts.get(amount_ends) or counts.get(unit) or (0, 0)
    return (amount or 0) > _LONGEST_SINGULAR or scan.word(amount_ends - 1) in _PRICE_WORDS


def _is_one(scan: Scan, article: int, unit: int) -> bool:
    """Whether "a night" or "a day" counts one, as it seldom does without "for" or the like."""
    changes = scan.word(article) == "another" or unit > article + 1 or scan.at(_CHANGES, unit + 1)
    return bool(changes) or NIGHTS_IN[scan.words[unit]] > 1 or scan.word(article - 1) in _BEFORE_ONE_NIGHT


def _by_verb(scan: Scan, start: int) -> tuple[Measures, int]:
    """To "extend it by 2 nights" adds them, but "extend it to 5 nights" gives the whole."""
    lead_in = scan.words[max(0, start - _VERB_REACH) : start]
    is_by_so_much = scan.word(start - 1) in ("by", "back", "forward", "up", "it")
    if is_by_so_much and not _MOVING_VERBS.isdisjoint(lead_in):
        # People move a date "forward" in both directions.
        return (Measures.VAGUE if _PUTTING_OFF.isdisjoint(lead_in) else Measures.SHIFT), 1
    reach = 5 if scan.word(start - 1) == "by" else 2 if scan.word(start - 1) == "for" else 1
    for word in scan.words[max(0, start - reach) : start + 1]:
        if word in _CHANGING_VERBS:
            return Measures.EXTENSION, _CHANGING_VERBS[word]
    return Measures.STAY, 1

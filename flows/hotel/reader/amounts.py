"""Rules make an amount of a number, a range of two amounts, and a limit of either."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from frontdesk.flows.english.calendar import NIGHTS_IN
from frontdesk.flows.english.cues import negation_of
from frontdesk.flows.hotel.reader.parse_state import ParseState
from frontdesk.flows.hotel.words.vocabulary import FILLER, RULES, WORDS
from frontdesk.flows.text.words import CLAUSE_MARKS, Match, Scan, word_set

_MOST_AMOUNTS = 10
_BOUNDS = {"below": ("max", "min"), "above": ("min", "max")}  # as said, and when negated
_SCALES = {"hundred": 100, "k": 1000, "thousand": 1000, "grand": 1000}
_HARMLESS = (FILLER | WORDS["money"]) - WORDS["alters_an_amount"] | WORDS["harmless"] | CLAUSE_MARKS | {""}
_SKIPPED_BEFORE = word_set("a an the my our it that of budget price limit")
_OPENS_A_PHRASE = CLAUSE_MARKS | WORDS["opens_a_phrase"]


class Amount(NamedTuple):
    value: Decimal  # of a range, its upper end
    start: int
    stop: int
    unit: str | None = None  # "money", or one of the vocabulary's units
    nightly: bool = False  # said to be for one night
    low: Decimal | None = None  # the lower end of a range
    bound: str = ""  # the name of its rule among the vocabulary's limits
    negation: range = range(0)  # which turned the bound round

    def explain(self, scan: Scan) -> None:
        scan.consume(self, self.negation)


def find_amounts(scan: Scan) -> list[Amount]:
    """Nothing is consumed: whoever can use an amount explains it."""
    found = [_amount(scan, match) for match in RULES["amounts"].find(scan)[:_MOST_AMOUNTS]]
    amounts = [amount for amount in found if scan.words[amount.start : amount.stop] != ("one",)]
    scan.tag_each("@amount", amounts)
    if len(amounts) > 1:
        scan.tag_each("@amount", filter(None, [_range(scan, match) for match in RULES["ranges"].find(scan)]))
    return [_limit(scan, match) for match in RULES["limits"].find(scan)] if amounts else []


def _amount(scan: Scan, match: Match[str]) -> Amount:
    if match.value[0].isdecimal():  # "half a mile"
        return Amount(Decimal(match.value), match.start, match.stop, "miles")
    number = next(slot for slot in match.slots if not isinstance(slot, str))
    counted = RULES["units"].at(scan, number.stop) if match.value == "counted" else None
    unit = counted.value if counted else None if match.value == "bare" else "money"
    return Amount(number.value, match.start, match.stop, unit, nightly=match.value == "nightly")


def _range(scan: Scan, match: Match[str]) -> Amount | None:
    """The two ends of "150-250" or "between 5 and 10 miles" share a unit."""
    low, high = match.slots
    if low.unit and high.unit and low.unit != high.unit:
        return None
    scaled = low.value * max(_SCALES.get(word, 1) for word in scan.words[high.start : high.stop])
    least = scaled if scaled < high.value else low.value  # "two to three hundred"
    return Amount(high.value, match.start, match.stop, low.unit or high.unit, high.nightly, least)


def _limit(scan: Scan, match: Match[str]) -> Amount:
    amount: Amount = match.slots[0]
    bound, negated = _BOUNDS.get(match.value, (match.value, None))
    negation = negation_of(scan, match.start) if negated else None
    if negated and negation and scan.consumed.isdisjoint(range(negation.start, match.start)):
        return amount._replace(start=match.start, stop=match.stop, bound=negated, negation=negation)
    return amount._replace(start=match.start, stop=match.stop, bound=bound) if bound else amount


def is_whole(parse: ParseState, amount: Amount, amounts: Sequence[Amount]) -> bool:
    """Whether the word before an amount, and the phrase after it, are known to leave its meaning alone.

    "100" is also part of "100 per person", of "another 100" and of "100 feet".
    """
    explained = parse.scan.consumed.union(*(range(amount.start, amount.stop) for amount in amounts))
    is_led_up_to = RULES["bounds"].at(parse.scan, amount.start) or _begins_cleanly(parse, amount, explained)
    return bool(is_led_up_to) and _ends_cleanly(parse, amount, explained)


def _begins_cleanly(parse: ParseState, amount: Amount, explained: set[int]) -> bool:
    scan, index = parse.scan, amount.start - 1
    if index < 0 or amount.bound[-1:] in ("+", "-") or scan.word(amount.start) == "from":
        return True
    if scan.word(index).isalpha() and scan.touches_previous(amount.start) and index not in explained:
        return scan.word(index) in ("us", "budget")  # "A$200"
    loose = (cue for cue in RULES["bounds"].find(scan) if cue.value != "max" and cue.start not in explained)
    if not amount.bound and any(parse.clause(index + 1).start <= cue.start <= index for cue in loose):
        return False  # "the minimum that I would consider is 100"
    if scan.word(index) == "no" and not (explained - scan.consumed).isdisjoint((index - 1, index - 2)):
        return False  # "200, no 250"
    while scan.word(index) in _SKIPPED_BEFORE:
        index -= 1
    if scan.word(index) == "for" and scan.word(index - 1) in NIGHTS_IN and not amount.nightly:
        return False  # "3 nights for $900"
    return index in explained or (scan.word(index) not in ("up", "one") and _is_harmless(parse, index))


def _ends_cleanly(parse: ParseState, amount: Amount, explained: set[int]) -> bool:
    scan, index = parse.scan, amount.stop
    if parse.gave_up and index in scan.consumed and scan.word(index).isdecimal():
        return False  # "1 1/2 thousand", whose fraction was taken for a date
    while index < len(scan.words) and scan.word(index) not in _OPENS_A_PHRASE:
        if harmless := RULES["harmless_after"].at(scan, index):
            index = harmless.stop
        elif index in explained:  # "900 for 3 nights" may be the price of them all.
            is_a_stay = not NIGHTS_IN.keys().isdisjoint(scan.words[index : index + 3])
            return amount.nightly or not (is_a_stay and "for" in scan.words[amount.stop : index])
        elif scan.word(index) == "not":
            return index == amount.stop  # "250 not 200", but not "200 will not do"
        elif _is_harmless(parse, index):
            index += 1
        else:
            return False
    return scan.words[amount.stop : amount.stop + 3] != ("and", "a", "half")


def _is_harmless(parse: ParseState, index: int) -> bool:
    word = parse.scan.word(index)
    return word in _HARMLESS or word in parse.own_words or not (word.isascii() or word.isalnum())

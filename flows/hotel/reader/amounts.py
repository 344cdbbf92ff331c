"""The numbers in a message, each with its unit and the bound that it sets."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from frontdesk.flows.english.calendar import NIGHTS_IN
from frontdesk.flows.english.cues import negation_of
from frontdesk.flows.english.numbers import Number, read_numbers
from frontdesk.flows.hotel.reader.parse_state import ParseState
from frontdesk.flows.hotel.reader.vocabulary import FILLER, RULES, WORDS
from frontdesk.flows.text.words import CLAUSE_MARKS, Match, Scan, word_set

MOST_AMOUNTS = 10
_PLAIN = {"below": "max", "above": "min"}
_NEGATED = {"below": "min", "above": "max"}
_SIGNS = word_set("$ € £ ¥")
_SCALES = {"hundred": 100, "k": 1000, "thousand": 1000, "grand": 1000}
_LINKS = word_set("- to through thru")
_HARMLESS = (FILLER | WORDS["money"]) - WORDS["alters_an_amount"] | WORDS["harmless"] | CLAUSE_MARKS | {""}
_SKIPPED_BEFORE = word_set("a an the my our it that of budget price limit")
_OPENS_A_PHRASE = CLAUSE_MARKS | WORDS["opens_a_phrase"]


class Amount(NamedTuple):
    value: Decimal
    start: int
    stop: int
    unit: str | None = None  # "money", or one of the vocabulary's units
    currencies: str = ""  # those that its sign may stand for
    bound: str | None = None  # "min", "max" or "about"
    cues: tuple[range, ...] = ()  # the words that say so
    ranged: bool = False
    nightly: bool = False  # said to be for one night

    def explain(self, scan: Scan) -> None:
        scan.consume(self, *self.cues)


def find_amounts(parse: ParseState) -> list[Amount]:
    """Nothing is consumed: whoever can use an amount explains it."""
    scan = parse.scan
    numbers = read_numbers(scan, limit=MOST_AMOUNTS)
    if not numbers and not parse.says(("mile", "walking")):
        return []
    ways = [
        Amount(Decimal(way.value), way.start, way.stop, "miles") for way in RULES["short_ways"].find(scan)
    ]
    spoken_for = {index for way in ways for index in range(way.start, way.stop)}
    numbers = [one for one in numbers if one.start not in spoken_for]
    amounts = [_with_unit(parse, number) for number in numbers if not number.ordinal]
    amounts = [one for one in amounts if one.unit or scan.words[one.start : one.stop] != ("one",)]
    amounts = sorted([*ways[:MOST_AMOUNTS], *amounts], key=lambda amount: amount.start)
    if not amounts:
        return []
    cues, bounded, since = RULES["bounds"].find(scan), [], 0
    for amount, following in zip(amounts, [*amounts[1:], None], strict=True):
        bounded.append(_with_bound(parse, amount, [cue for cue in cues if cue.start >= since], following))
        since = bounded[-1].stop
    return _with_ranges(scan, bounded)


def _with_unit(parse: ParseState, number: Number) -> Amount:
    scan, code = parse.scan, parse.inventory.tariff.currency
    amount = Amount(number.value, number.start, number.stop)
    is_priced = scan.word(number.start - 1) in _SIGNS  # "a $150 room"
    if not is_priced and (unit := RULES["units"].at(scan, number.stop)):
        return amount._replace(stop=unit.stop, unit=unit.value)
    for index in (number.start - 1, number.start + 1, number.stop):
        sign = Match(code, index, index + 1) if scan.word(index) == code.lower() else None
        sign = sign or RULES["currencies"].at(scan, index)
        leads_another = (
            index == number.stop and scan.touches_previous(index + 1) and _is_figure(scan, index + 1)
        )
        if sign and not leads_another:
            start, stop = min(amount.start, sign.start), max(amount.stop, sign.stop)
            amount = Amount(number.value, start, stop, "money", sign.value)
    if amount.unit and scan.word(amount.stop) == "nights":
        return amount._replace(stop=amount.stop + 1, nightly=True)
    nightly = RULES["per_night"].at(scan, amount.stop)
    return amount._replace(stop=nightly.stop, unit="money", nightly=True) if nightly else amount


def _is_figure(scan: Scan, index: int) -> bool:
    return scan.word(index)[:1].isdecimal()


def _with_bound(
    parse: ParseState, amount: Amount, cues: list[Match[str]], following: Amount | None
) -> Amount:
    scan, clause = parse.scan, parse.clause(amount.start)
    before = [cue for cue in cues if clause.start <= cue.start and cue.stop <= amount.start]
    cue = next((cue for cue in reversed(before) if cue.value != "about"), before[-1] if before else None)
    after = RULES["bounds_after"].at(scan, amount.stop)
    # In "min 100 max 200" the word between is the second number's.
    leads_on = after and following and cue and following.start - after.stop <= 1
    if (
        after
        and not leads_on
        and (not cue or cue.value == "about" or _PLAIN.get(cue.value, cue.value) == after.value)
    ):
        return amount._replace(stop=after.stop, bound=after.value, cues=_spans(cue))
    if cue is None:
        return amount
    negation = negation_of(scan, cue.start) if cue.value in _NEGATED else None
    if negation and scan.consumed.isdisjoint(range(negation.start, cue.start)):
        return amount._replace(bound=_NEGATED[cue.value], cues=(*_spans(cue), negation))
    return amount._replace(bound=_PLAIN.get(cue.value, cue.value), cues=_spans(cue))


def _spans(cue: Match[str] | None) -> tuple[range, ...]:
    return (range(cue.start, cue.stop),) if cue else ()


def _with_ranges(scan: Scan, amounts: list[Amount]) -> list[Amount]:
    """The two ends of "150-250" or "between 5 and 10 miles" share a unit."""
    for index in range(len(amounts) - 1):
        low, high = amounts[index : index + 2]
        link = scan.words[low.stop : high.start]
        between = link == ("and",) and scan.word(low.start - 1) == "between"
        is_linked = between or (len(link) == 1 and link[0] in _LINKS) or link == ("up", "to")
        if is_linked and (low.unit == high.unit or not (low.unit and high.unit)):
            unit, start = low.unit or high.unit, low.start - between
            scale = max(_SCALES.get(word, 1) for word in scan.words[high.start : high.stop])
            if low.value * scale < high.value:  # "two to three hundred"
                low = low._replace(value=low.value * scale)
            amounts[index] = low._replace(start=start, stop=high.start, unit=unit, bound="min", ranged=True)
            amounts[index + 1] = high._replace(unit=unit, bound="max", ranged=True)
    return amounts


def is_whole(parse: ParseState, amount: Amount, amounts: Sequence[Amount]) -> bool:
    """Whether the word before an amount, and the phrase after it, are known to leave its meaning alone.

    "100" is also part of "100 per person", of "another 100" and of "100 feet".
    """
    scan = parse.scan
    spans = [span for one in amounts for span in (range(one.start, one.stop), *one.cues)]
    explained = scan.consumed.union(*spans)
    index = amount.start - 1
    if scan.word(index).isalpha() and scan.touches_previous(amount.start) and index not in explained:
        return scan.word(index) in ("us", "budget")  # "A$200"
    if scan.word(index) == "no" and any(one.stop in (index, index - 1) for one in amounts):
        return False  # "200, no 250"
    while scan.word(index) in _SKIPPED_BEFORE:
        index -= 1
    leading = scan.word(index)
    if index not in explained and (leading in ("up", "one") or not _is_harmless(parse, index)):
        return False
    if leading == "for" and scan.word(index - 1) in NIGHTS_IN and not amount.nightly:
        return False  # "3 nights for $900"
    index = amount.stop
    if scan.words[index : index + 3] == ("and", "a", "half"):
        return False
    while index < len(scan.words) and scan.word(index) not in _OPENS_A_PHRASE:
        if harmless := RULES["harmless_after"].at(scan, index):
            index = harmless.stop
        elif index in explained:
            return amount.nightly or not _is_for_a_stay(parse, amount.stop, index)
        elif scan.word(index) == "not":
            return index == amount.stop  # "250 not 200", but not "200 will not do"
        elif _is_harmless(parse, index):
            index += 1
        else:
            return False
    return True


def _is_harmless(parse: ParseState, index: int) -> bool:
    word = parse.scan.word(index)
    return word in _HARMLESS or word in parse.own_words or not (word.isascii() or word.isalnum())


def _is_for_a_stay(parse: ParseState, start: int, index: int) -> bool:
    """As in "900 for 3 nights", which may be the price of them all."""
    words = parse.scan.words
    return "for" in words[start:index] and any(word in NIGHTS_IN for word in words[index : index + 3])

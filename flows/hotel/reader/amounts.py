"""The numbers in a message, each with its unit and the bound that it sets."""

from decimal import Decimal

from attrs import evolve, frozen

from frontdesk.flows.english.cues import negation_of
from frontdesk.flows.english.numbers import Number, read_numbers
from frontdesk.flows.hotel.reader import vocabulary
from frontdesk.flows.hotel.reader.hearing import Hearing
from frontdesk.flows.text.words import Match, Scan, word_set

MOST_AMOUNTS = 10
_PLAIN = {"below": "max", "above": "min"}
_NEGATED = {"below": "min", "above": "max"}
_SIGNS = word_set("$ € £ ¥")
_SCALES = {"hundred": 100, "k": 1000, "thousand": 1000, "grand": 1000}
_LINKS = word_set("- to through thru")


@frozen
class Amount:
    value: Decimal
    start: int
    stop: int
    unit: str | None = None  # "money", or one of `vocabulary.UNITS`
    currencies: str = ""  # those that its sign may stand for
    bound: str | None = None  # "min", "max" or "about"
    cues: tuple[range, ...] = ()  # the words that say so
    ranged: bool = False
    nightly: bool = False  # said to be for one night

    def explain(self, scan: Scan) -> None:
        scan.consume(self, *self.cues)


def find_amounts(hearing: Hearing) -> list[Amount]:
    """Nothing is consumed: whoever can use an amount explains it."""
    scan = hearing.scan
    ways = [
        Amount(Decimal(way.value), way.start, way.stop, "miles") for way in scan.find(vocabulary.SHORT_WAYS)
    ]
    spoken_for = {index for way in ways for index in range(way.start, way.stop)}
    numbers = [one for one in read_numbers(scan, limit=MOST_AMOUNTS) if one.start not in spoken_for]
    amounts = [_with_unit(hearing, number) for number in numbers if not number.ordinal]
    amounts = [one for one in amounts if one.unit or scan.words[one.start : one.stop] != ("one",)]
    amounts = sorted([*ways[:MOST_AMOUNTS], *amounts], key=lambda amount: amount.start)
    if not amounts:
        return []
    cues, bounded, since = scan.find(vocabulary.BOUNDS), [], 0
    for amount, following in zip(amounts, [*amounts[1:], None], strict=True):
        bounded.append(_with_bound(hearing, amount, [cue for cue in cues if cue.start >= since], following))
        since = bounded[-1].stop
    return _with_ranges(scan, bounded)


def _with_unit(hearing: Hearing, number: Number) -> Amount:
    scan, code = hearing.scan, hearing.inventory.tariff.currency
    amount = Amount(number.value, number.start, number.stop)
    is_priced = scan.word(number.start - 1) in _SIGNS  # "a $150 room"
    if not is_priced and (unit := scan.at(vocabulary.UNITS, number.stop)):
        return evolve(amount, stop=unit.stop, unit=unit.value)
    for index in (number.start - 1, number.start + 1, number.stop):
        sign = Match(code, index, index + 1) if scan.word(index) == code.lower() else None
        sign = sign or scan.at(vocabulary.CURRENCIES, index)
        leads_another = (
            index == number.stop and scan.touches_previous(index + 1) and _is_figure(scan, index + 1)
        )
        if sign and not leads_another:
            start, stop = min(amount.start, sign.start), max(amount.stop, sign.stop)
            amount = Amount(number.value, start, stop, "money", sign.value)
    if amount.unit and scan.word(amount.stop) == "nights":
        return evolve(amount, stop=amount.stop + 1, nightly=True)
    nightly = scan.at(vocabulary.PER_NIGHT, amount.stop)
    return evolve(amount, stop=nightly.stop, unit="money", nightly=True) if nightly else amount


def _is_figure(scan: Scan, index: int) -> bool:
    return scan.word(index)[:1].isdecimal()


def _with_bound(hearing: Hearing, amount: Amount, cues: list[Match[str]], following: Amount | None) -> Amount:
    scan, clause = hearing.scan, hearing.clause(amount.start)
    before = [cue for cue in cues if clause.start <= cue.start and cue.stop <= amount.start]
    cue = next((cue for cue in reversed(before) if cue.value != "about"), before[-1] if before else None)
    after = scan.at(vocabulary.BOUNDS_AFTER, amount.stop)
    # In "min 100 max 200" the word between is the second number's.
    leads_on = after and following and cue and following.start - after.stop <= 1
    if (
        after
        and not leads_on
        and (not cue or cue.value == "about" or _PLAIN.get(cue.value, cue.value) == after.value)
    ):
        return evolve(amount, stop=after.stop, bound=after.value, cues=_spans(cue))
    if cue is None:
        return amount
    negation = negation_of(scan, cue.start) if cue.value in _NEGATED else None
    if negation and scan.consumed.isdisjoint(range(negation.start, cue.start)):
        return evolve(amount, bound=_NEGATED[cue.value], cues=(*_spans(cue), negation))
    return evolve(amount, bound=_PLAIN.get(cue.value, cue.value), cues=_spans(cue))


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
                low = evolve(low, value=low.value * scale)
            amounts[index] = evolve(low, start=start, stop=high.start, unit=unit, bound="min", ranged=True)
            amounts[index + 1] = evolve(high, unit=unit, bound="max", ranged=True)
    return amounts

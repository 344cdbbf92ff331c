"""Which of the listed charges a message picks: by id, position, card or amount, or as "the duplicate"."""

from collections.abc import Iterator

from frontdesk.domain.ledger import Ledger
from frontdesk.domain.orders import order_key
from frontdesk.flows.english.cues import is_negated
from frontdesk.flows.english.numbers import read_numbers
from frontdesk.flows.support.reader.positions import take_positions
from frontdesk.flows.support.reader.vocabulary import CUES, CURRENCY_SIGNS, DUPLICATE, PLAIN, Cue
from frontdesk.flows.text.words import Match, Phrases, Scan, word_set, words_of

_NOUNS = word_set("charge charges payment transaction")
_ALL = Phrases.of({True: "both, all, each, every, everything, the two"})
_THAT = Phrases.of(
    {
        True: "that one, this one, that charge, this charge, the only one, that is the one, wrong,"
        "should have been, too much, too high"
    }
)
_SHORTEST_NUMBER = 3  # of those that stand for an id or a card
Picked = Match[tuple[str, ...]]


def suggested(ledger: Ledger) -> tuple[str, ...]:
    """What "that one" would pick."""
    return (ledger.charges[0].id,) if len(ledger.charges) == 1 else ledger.duplicates


def picked_charges(text: str, ledger: Ledger) -> tuple[str, ...] | None:
    """None where it picks none, and empty where what it picks is not in the list."""
    scan = Scan(text)
    cues = CUES.find(scan)
    praised = {index for one in cues if one.value is Cue.PRAISE for index in range(one.start, one.stop)}
    ruled_out: set[str] = set()
    for way in (_named, _by_amount, _described):
        found = list(way(scan, ledger))
        wanted = [one for one in found if not _is_ruled_out(scan, one, praised)]
        ruled_out.update(charge for one in set(found).difference(wanted) for charge in one.value)
        if wanted:
            charges = {charge for one in wanted for charge in one.value} - ruled_out
            return tuple(charge.id for charge in ledger.charges if charge.id in charges)
    rest = tuple(charge.id for charge in ledger.charges if charge.id not in ruled_out)
    means_the_rest = any(one.value is Cue.THE_OTHER and not is_negated(scan, one.start) for one in cues)
    return rest if means_the_rest and ruled_out and len(rest) == 1 else None


def _is_ruled_out(scan: Scan, picked: Picked, praised: set[int]) -> bool:
    """Both "not the first" and "the first is fine" rule it out. "I don't recognise the first" picks it."""
    clause = next((one for one in scan.clauses() if picked.start in one), range(0))
    words = scan.words[clause.start : clause.stop]
    objects = not {"recognise", "recognize", "make", "authorise", "authorize"}.isdisjoint(words)
    verb = picked.stop + (scan.word(picked.stop) in ("one", *_NOUNS))
    return (is_negated(scan, picked.start) and not objects) or verb in praised


def _named(scan: Scan, ledger: Ledger) -> Iterator[Picked]:
    ids = [charge.id for charge in ledger.charges]
    spellings: dict[str, tuple[str, ...]] = {}
    for charge in ids:
        parts = [word for word in words_of(charge) if word.isalnum()]
        endings = parts[-1:] if len(order_key("".join(parts[-1:]))) > _SHORTEST_NUMBER else []
        spellings |= dict.fromkeys((charge, " ".join(parts), *endings), (charge,))
    yield from (
        one for one in scan.take(Phrases(spellings)) if scan.word(one.start - 1) not in CURRENCY_SIGNS
    )
    for one in take_positions(scan, len(ids), _NOUNS, bare=True):
        yield Match(tuple(ids[one.value : one.value + 1]) if one.value >= 0 else (), one.start, one.stop)
    prefixes = {words_of(charge)[0] for charge in ids if words_of(charge)} - PLAIN
    for index, word in enumerate(scan.words):
        if word in prefixes and index not in scan.consumed and word.isalpha():
            yield Match((), index, index + 1)  # an id like these, but not one of them
    for index, word in enumerate(scan.words):
        paid_with = tuple(one.id for one in ledger.charges if word in words_of(one.method))
        if len(paid_with) == 1 and word != "card" and word.isalnum() and index not in scan.consumed:
            yield Match(paid_with, index, index + 1)


def _by_amount(scan: Scan, ledger: Ledger) -> Iterator[Picked]:
    """An amount can point at a charge. It is never what the dispute is for."""
    for number in read_numbers(scan):
        equal = tuple(one.id for one in ledger.charges if one.amount.amount == number.value)
        if len(equal) == 1 and scan.word(number.start - 2) != "by":
            yield Match(equal, number.start, number.stop)


def _described(scan: Scan, ledger: Ledger) -> Iterator[Picked]:
    everything = tuple(charge.id for charge in ledger.charges)
    if whole := [one for one in scan.find(_ALL) if scan.word(one.start - 1) != "at"]:
        yield from (Match(everything, one.start, one.stop) for one in whole)
    elif ledger.duplicates and (repeats := scan.find(DUPLICATE)):
        yield from (Match(ledger.duplicates, one.start, one.stop) for one in repeats)
    elif likely := suggested(ledger):
        complaints = [one for one in CUES.find(scan) if one.value is Cue.BILLING and len(everything) == 1]
        yield from (Match(likely, one.start, one.stop) for one in (*scan.find(_THAT), *complaints))

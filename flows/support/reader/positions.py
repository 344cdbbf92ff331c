"""Picking from a numbered list: "the second one", "item 2", "the last"."""

from collections.abc import Collection

from frontdesk.flows.english.numbers import Number, read_numbers
from frontdesk.flows.text.words import Match, Scan, word_set

_LABELS = word_set("number no # option")
_AFTER = word_set("and or is was are please too has does arrived came because")
_JOINERS = word_set("and & ,")


def take_positions(scan: Scan, count: int, nouns: Collection[str], *, bare: bool) -> list[Match[int]]:
    """Indexes into a list of `count`, perhaps beyond it. With `bare`, a number alone is one too."""
    numbers = read_numbers(scan)
    found = [Match(count - 1, index, index + 1) for index, word in enumerate(scan.words) if word == "last"]
    found += [Match((one.whole or 0) - 1, one.start, one.stop) for one in numbers if one.ordinal]
    taken = [spanned for match in found if (spanned := _as_ordinal(scan, match, nouns))]
    scan.consume(*taken)
    follows = -1
    for number in numbers:
        if number.ordinal or number.whole is None or number.start in scan.consumed:
            continue
        in_list = number.start - 1 == follows and scan.word(follows) in _JOINERS and _ends(scan, number.stop)
        if start := _labelled(scan, number, nouns):
            taken.append(Match(number.whole - 1, start - 1, number.stop))
        elif in_list or (bare and _stands_alone(scan, number)):
            taken.append(Match(number.whole - 1, number.start, number.stop))
        else:
            continue
        follows = number.stop
    scan.consume(*taken)
    return sorted(taken, key=lambda match: match.start)


def _as_ordinal(scan: Scan, match: Match[int], nouns: Collection[str]) -> Match[int] | None:
    """Not "the first time", nor "the jacket first"."""
    if match.start in scan.consumed:
        return None
    if scan.word(match.stop) in ("one", *nouns):
        return Match(match.value, match.start, match.stop + 1)
    opens = scan.word(match.start - 1) in ("the", "and") or len(scan.words) == 1
    return match if opens and _ends(scan, match.stop) else None


def _labelled(scan: Scan, number: Number, nouns: Collection[str]) -> int:
    """Where the number starts, counting all but the first word of its label; 0 where it has none."""
    start = number.start
    while scan.word(start - 1) in _LABELS or scan.word(start - 1) in nouns:
        start -= 1
    is_refusal = scan.words[start : number.start] == ("no",) and not scan.word(number.start).isdigit()
    return 0 if start == number.start or is_refusal else start + 1


def _stands_alone(scan: Scan, number: Number) -> bool:
    opens = scan.word(number.start - 1) in ("", "(", "just", "only", "dispute", "return")
    return opens and scan.word(number.start).isdigit() and _ends(scan, number.stop)


def _ends(scan: Scan, index: int) -> bool:
    return not scan.word(index)[-1:].isalnum() or scan.word(index) in _AFTER

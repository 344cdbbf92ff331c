"""Counting a party. It is counted whole or not at all: "me and my kids" has no number."""

from collections.abc import Collection
from itertools import pairwise

from frontdesk.flows.english.numbers import number_at, read_numbers
from frontdesk.flows.hotel.reader.vocabulary import EVERYDAY, WORDS
from frontdesk.flows.text.grammar import Grammar
from frontdesk.flows.text.words import Match, Scan, word_set

_JOINING = word_set("and & + plus with ,")
_OWNING = word_set("a an my our the his her their")
_ONE_COMPANION = (word for word in WORDS["people"] if not word.endswith(("s", "ren", "people")))
# A rule's meaning is the kind of member, and how many people each one counted stands for.
_MEMBERS = Grammar(
    {
        ("all", 1): """[<own>] @count (<anyone> | of us) | @bare
            | (just | only) me | just myself | alone | solo | by myself | on my own""",
        ("all", 2): "a couple | both of us | @count couples",
        ("adults", 1): "[<own>] @count (adult | adults)",
        ("others", 1): "[<own>] @count <companions> | <own> <one>",
        ("self", 1): "me | myself | i",
    },
    {
        "own": " | ".join(_OWNING),
        "one": " | ".join(_ONE_COMPANION),
        "anyone": " | ".join(WORDS["anyone"]),
        "companions": " | ".join(WORDS["companions"]),
    },
)
BEFORE_A_PARTY = (("party", "of"), ("family", "of"), ("group", "of"), ("we", "are"))
_MOST = 999


def take_party(scan: Scan, bare: Collection[int]) -> int | None:
    """The size of the party. `bare` are the positions where a number with no noun counts people."""
    for number in read_numbers(scan):
        if number.whole is not None and not number.ordinal and number.whole <= _MOST:
            count = Match(number.whole, number.start, number.stop)
            scan.tag("@count", count)
            if count.start in bare or scan.words[max(0, count.start - 2) : count.start] in BEFORE_A_PARTY:
                scan.tag("@bare", count)
    members = [member for match in _MEMBERS.find(scan) if (member := _member(scan, match, bool(bare)))]
    size = _size(scan, members) if members and _is_whole(scan, members) else None
    if size is not None:
        scan.consume(range(members[0].start, members[-1].stop))
    return size


def _member(scan: Scan, match: Match[tuple[str, int]], is_asked: bool) -> Match[tuple[str, int]] | None:
    """Its kind and its count. "Me" and "I" count only in a list, or as the whole answer."""
    (kind, each), start, stop = match.value, match.start, match.stop
    before, following = scan.word(start - 1), scan.word(stop)
    if kind == "all" and not match.slots and following == "and":  # "just me and my son"
        return Match(("self", 1), stop - 1, stop) if scan.word(stop - 1) in ("me", "myself") else None
    is_listed = following in _JOINING or before in _JOINING - {","} or (is_asked and len(scan.left()) == 1)
    if kind == "self" and (
        not is_listed or (scan.word(start) == "i" and scan.word(start - 2) not in WORDS["people"])
    ):
        return None
    return Match((kind, each * (match.slots[0] if match.slots else 1)), start, stop)


def _is_whole(scan: Scan, members: list[Match[tuple[str, int]]]) -> bool:
    """The members make one list, and nothing unknown is joined to either end of it."""
    first, last = members[0].start, members[-1].stop
    if any(
        not (_JOINING | {":", "("}).issuperset(scan.words[a.stop : b.start]) for a, b in pairwise(members)
    ):
        return False
    outside = [index for index in range(len(scan.words)) if not first <= index < last]
    if any(scan.word(index) in WORDS["people"] and index not in scan.consumed for index in outside):
        return False
    for edge, step in ((first - 1, -1), (last, 1)):
        index = edge
        while scan.word(index) in _JOINING or (index != edge and scan.word(index) in _OWNING):
            index += step
        word = scan.word(index)
        if index in scan.consumed or not word.isalnum():
            continue
        is_unknown = word not in EVERYDAY and word != "email" and (index != edge or step > 0)
        if is_unknown or word in ("or", "not", "more") or number_at(scan, index):
            return False
    return True


def _size(scan: Scan, members: list[Match[tuple[str, int]]]) -> int | None:
    kinds, counts = zip(*(member.value for member in members), strict=True)
    total: int = sum(counts)
    if "all" not in kinds:  # "My wife and 3 kids" may or may not leave out the speaker.
        return total if ("self" in kinds) != ("adults" in kinds) and kinds.count("self") < 2 else None
    if len(members) == 1 or (kinds == ("self", "all") and scan.word(members[0].stop) != ","):
        return total
    is_broken_down = kinds[0] == "all" and scan.word(members[0].stop) in (",", ":", "(")
    return total // 2 if is_broken_down and counts[0] * 2 == total else None

"""Counting a party. It is counted whole or not at all: "me and my kids" has no number."""

from collections.abc import Collection
from itertools import pairwise

from frontdesk.flows.english.numbers import number_at
from frontdesk.flows.hotel.reader.vocabulary import EVERYDAY
from frontdesk.flows.text.words import Match, Phrases, Scan, word_set

_CHILDREN = word_set(
    "kid kids child children baby babies infant infants toddler toddlers teen teens teenager teenagers"
)
_COMPANIONS = word_set(
    """wife husband partner spouse girlfriend boyfriend fiance fiancee friend friends colleague colleagues son
    sons daughter daughters mother mom mum father dad sister sisters brother brothers parents others"""
)
_ADULTS = word_set("adult adults")
_ANYONE = word_set("people person persons guest guests pax travellers travelers")
PEOPLE = _CHILDREN | _COMPANIONS | _ADULTS | _ANYONE
_ALL = Phrases.of(
    {1: "just me, only me, just myself, alone, solo, by myself, on my own", 2: "a couple, both of us"}
)
_BEFORE_ALL = (("party", "of"), ("family", "of"), ("group", "of"), ("we", "are"))
_JOINING = word_set("and & + plus with ,")
_OWNING = word_set("a an my our the his her their")
_MOST = 999


def take_party(scan: Scan, bare: Collection[int]) -> int | None:
    """The size of the party. `bare` are the positions where a number with no noun counts people."""
    members: list[Match[tuple[str, int]]] = []
    for index in range(len(scan.words)):
        is_free = index not in scan.consumed and (not members or index >= members[-1].stop)
        if is_free and (member := _member(scan, index, bare)):
            members.append(member)
    size = _size(scan, members) if members and _is_whole(scan, members) else None
    if size is not None:
        scan.consume(range(members[0].start, members[-1].stop))
    return size


def _member(scan: Scan, index: int, bare: Collection[int]) -> Match[tuple[str, int]] | None:
    """Its kind and its count. The kind is "all", "self", "adults", or "others" who come with somebody."""
    word, following = scan.word(index), scan.word(index + 1)
    number = number_at(scan, index + (word in _OWNING and following != "couple"))
    is_joined = following in _JOINING - {","} or scan.word(index - 1) in _JOINING - {","}
    if (whole := scan.at(_ALL, index)) and not (number and scan.word(number.stop) in PEOPLE):
        return Match(("all", whole.value), index, whole.stop) if scan.word(whole.stop) != "and" else None
    if word in ("me", "myself") or (word == "i" and scan.word(index - 2) in PEOPLE):
        is_listed = is_joined or following == "," or (bare and len(scan.left()) == 1)
        return Match(("self", 1), index, index + 1) if is_listed else None
    if not number:
        is_one = word in _OWNING and following in PEOPLE and not following.endswith(("s", "ren", "people"))
        return Match(("others", 1), index, index + 2) if is_one else None
    if number.whole is None or number.ordinal or number.whole > _MOST:
        return None
    if (noun := scan.word(number.stop)) in PEOPLE:
        kind = "all" if noun in _ANYONE else "adults" if noun in _ADULTS else "others"
        return Match((kind, number.whole), index, number.stop + 1)
    if scan.words[number.stop : number.stop + 2] == ("of", "us"):
        return Match(("all", number.whole), index, number.stop + 2)
    is_all = index in bare or scan.words[max(0, index - 2) : index] in _BEFORE_ALL
    return Match(("all", number.whole), index, number.stop) if is_all else None


def _is_whole(scan: Scan, members: list[Match[tuple[str, int]]]) -> bool:
    """The members make one list, and nothing unknown is joined to either end of it."""
    first, last = members[0].start, members[-1].stop
    if any(
        not (_JOINING | {":", "("}).issuperset(scan.words[a.stop : b.start]) for a, b in pairwise(members)
    ):
        return False
    outside = [index for index in range(len(scan.words)) if not first <= index < last]
    if any(scan.word(index) in PEOPLE and index not in scan.consumed for index in outside):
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

"""Counting a party. It is counted whole or not at all: "me and my kids" has no number."""

from collections.abc import Collection

from frontdesk.flows.english.numbers import number_at
from frontdesk.flows.hotel.reader.parse_state import ParseState
from frontdesk.flows.hotel.words.vocabulary import EVERYDAY, RULES, WORDS
from frontdesk.flows.text.words import Match, Scan, Span

BEFORE_A_PARTY = (("party", "of"), ("family", "of"), ("group", "of"), ("we", "are"))
_KNOWN = EVERYDAY | {"email"}
_MOST = 999


def take_party(parse: ParseState, bare: Collection[int]) -> int | None:
    """The size of the party. `bare` are the positions where a number with no noun counts people."""
    scan = parse.scan
    for number in parse.numbers:
        if number.whole is not None and not number.ordinal and number.whole <= _MOST:
            is_bare = number.start in bare or scan.words[: number.start][-2:] in BEFORE_A_PARTY
            for slot in ["@count"] + ["@bare"] * is_bare:
                scan.tag(slot, Match(number.whole, number.start, number.stop))
    for member in RULES["members"].find(scan):
        slot, each = member.value.split()
        scan.tag(slot, Match(int(each) * (member.slots or (1,))[0], member.start, member.stop))
    found = [one for one in RULES["party"].find(scan) if one.value != "me" or scan.left() == ["me"]]
    if len(found) != 1 or not _is_whole(scan, party := found[0]):
        return None
    size: int = sum(party.slots) + (party.value in ("me", "with_me"))
    if party.value == "broken_down" and size != 2 * party.slots[0]:
        return None
    scan.consume(party)
    parse.explain(WORDS["party_talk"])
    return size // 2 if party.value == "broken_down" else size


def _is_whole(scan: Scan, party: Span) -> bool:
    """Nobody is mentioned outside the list, and nothing unknown is joined to either end of it."""
    outside = set(range(len(scan.words))) - set(range(party.start, party.stop)) - scan.consumed
    if any(scan.word(index) in WORDS["people"] for index in outside):
        return False
    for edge, step in ((party.start - 1, -1), (party.stop, 1)):
        index = edge
        while scan.word(index) in WORDS["joining"] or (index != edge and scan.word(index) in WORDS["own"]):
            index += step
        word = scan.word(index)
        is_joined = word in ("or", "not", "more") or (word in ("me", "myself") and index != edge)
        is_unknown = word.isalnum() and word not in _KNOWN and (index != edge or step > 0)
        if index in outside and (is_unknown or is_joined or number_at(scan, index)):
            return False
    return True

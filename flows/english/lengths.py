"""Finding how long a stay is to be, or by how much it is to change."""

from enum import Enum, auto

from attrs import frozen

from frontdesk.flows.english.calendar import WORDS
from frontdesk.flows.english.tags import fields_of
from frontdesk.flows.text.grammar import Grammar
from frontdesk.flows.text.words import Scan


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


_RULES: dict[tuple[Measures, int], str] = {
    (Measures.EXTENSION, 1): "<count> (<more> @unit | @unit <more>)",
    (Measures.EXTENSION, -1): "<count> (<less> @unit | @unit <less>)",
    (Measures.SHIFT, 1): "<length> (later | after that)",
    (Measures.SHIFT, -1): "<length> (earlier | sooner | early)",
    (Measures.VAGUE, 1): "<length> (and a half | or two | or so | ago) | @count (or | - | to) <length>",
    (Measures.STAY, 1): "<length>",
}
_PARTS = {
    "count": "@count | a | an | another",
    "length": "<count> [- | whole | full] @unit",
    "more": "more | extra | additional | longer",
    "sign": "$ | € | £ | ¥",
    "currency": "dollar | dollars | bucks | usd | euros",
    "less": "less | fewer | shorter",
}
_LENGTHS = Grammar(_RULES, _PARTS)
_PRICED = Grammar({True: "@count (<sign> @count | @count <currency>) nights"}, _PARTS)
_CHANGING_VERBS = {"extend": 1, "add": 1, "another": 1, "shorten": -1, "cut": -1, "drop": -1}
_BEFORE_ONE_NIGHT = WORDS["before_a_length"] | {"just", "only", "by", "add", "back"}
_VERB_REACH = 6
_LONGEST_SINGULAR = 30  # "A 5 night stay" is a length, "max 200 night" a price.


def find_lengths(scan: Scan) -> list[Length]:
    """Every length among the unconsumed tokens."""
    if "@unit" not in scan.symbols:
        return []
    lengths = [  # "six $300 nights"
        Length(match.start, match.stop - 3, match.slots[0]["count"] or 0, Measures.STAY)
        for match in _PRICED.find(scan)
    ]
    for match in _LENGTHS.find(scan):
        (measures, sign), start, said = match.value, match.start, fields_of(match)
        is_a_bare_night = (
            scan.word(start) in ("a", "an") and said == {"unit": 1} and measures is Measures.STAY
        )
        if is_a_bare_night and scan.word(start - 1) not in _BEFORE_ONE_NIGHT:
            continue  # "A night" seldom counts one without "for" or the like.
        if _is_a_rate(scan, start, match.stop, said.get("count")):
            continue
        if measures is Measures.STAY:
            measures, sign = _by_verb(scan, start)
        if measures is Measures.SHIFT and "back" in (lead := scan.words[max(0, start - 2) : start]):
            start -= len(lead) - lead.index("back")  # so that it is no wish to go back
        if (count := said.get("count", 1)) is None:
            measures, count = Measures.VAGUE, 0
        lengths.append(Length(start, match.stop, sign * count * said["unit"], measures))
    return lengths


def _is_a_rate(scan: Scan, start: int, stop: int, count: int | None) -> bool:
    """Whether this is a price: "200 a night", "$200 for one night", "max 200 night"."""
    if scan.word(start - 1) in WORDS["prices"]:
        return True
    if scan.word(stop - 1) not in ("night", "day") and scan.word(start) != "a":
        return False
    ends = start - (scan.word(start - 1) == "for")
    counts = (tag for tags in scan.tags.values() for slot, tag in tags if slot == "@count")
    before = next((tag for tag in counts if tag.stop == ends and tag.start not in scan.consumed), None)
    amount = before.value["count"] if before else count
    return (amount or 0) > _LONGEST_SINGULAR or scan.word(ends - 1) in WORDS["prices"]


def _by_verb(scan: Scan, start: int) -> tuple[Measures, int]:
    """To "extend it by 2 nights" adds them, but "extend it to 5 nights" gives the whole."""
    lead_in = scan.words[max(0, start - _VERB_REACH) : start]
    is_by_so_much = scan.word(start - 1) in ("by", "back", "forward", "up", "it")
    if is_by_so_much and not WORDS["moving"].isdisjoint(lead_in):
        # People move a date "forward" in both directions.
        return (Measures.VAGUE if {"back", "postpone", "delay"}.isdisjoint(lead_in) else Measures.SHIFT), 1
    reach = 5 if scan.word(start - 1) == "by" else 2 if scan.word(start - 1) == "for" else 1
    for word in scan.words[max(0, start - reach) : start + 1]:
        if word in _CHANGING_VERBS:
            return Measures.EXTENSION, _CHANGING_VERBS[word]
    return Measures.STAY, 1

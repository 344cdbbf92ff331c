"""How long a stay is to be, or by how much it is to change."""

from typing import NamedTuple

from frontdesk.flows.english.calendar import RULES
from frontdesk.flows.english.tags import fields_of
from frontdesk.flows.text.words import Match, Scan


class Length(NamedTuple):
    start: int
    stop: int
    nights: int  # negative for "shorter" and "earlier"
    rule: str  # "stay", "longer", "shorter", "later", "earlier" or "vague"


def find_lengths(scan: Scan) -> list[Length]:
    """Every length among the unconsumed tokens. A rate, such as "200 a night", is none."""
    matches = RULES["lengths"].find(scan) if "@unit" in scan.symbols else []
    return [_length(match) for match in matches if match.value != "rate"]


def _length(match: Match[str]) -> Length:
    if match.value == "priced":  # "Six $300 nights" leaves its price to be read.
        return Length(match.start, match.stop - 3, match.slots[0]["count"] or 0, "stay")
    said = fields_of(match)
    start, count = match.slots[0].get("at", match.stop - 2), said.get("count", 1)
    sign = -1 if match.value in ("shorter", "earlier") else 1
    return Length(
        start, match.stop, sign * (count or 0) * said["unit"], "vague" if count is None else match.value
    )

"""Finding an order's lines again in a later export, where their ids may have shifted."""

from collections import deque
from collections.abc import Sequence

from attrs import frozen

from frontdesk.domain.json_form import Value
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Line
from frontdesk.domain.words import folded


@frozen
class LineMark(Value):
    """What a line is known by."""

    id: str
    name: str
    options: tuple[str, ...] = ()
    price: Money | None = None

    @classmethod
    def of(cls, line: Line) -> "LineMark":
        return cls(line.id, line.name, line.options, line.unit_price)


# What must agree, the best evidence first. An id alone comes last, since many exports only number their rows.
_EVIDENCE = (
    ("name", "options", "price", "id"),
    ("name", "options", "price"),
    ("name", "options", "id"),
    ("name", "options"),
    ("name", "id"),
    ("name",),
    ("price", "id"),
    ("price",),
    ("id",),
)


def match_lines(earlier: Sequence[LineMark], lines: Sequence[Line]) -> dict[str, str]:
    """Today's id for each earlier one. A line that is gone has no entry."""
    before, now = [_traits(mark) for mark in earlier], [_traits(LineMark.of(line)) for line in lines]
    found: dict[str, str] = {}
    for names in _EVIDENCE:
        if len(found) == len(earlier):
            break
        taken = set(found.values())
        free: dict[tuple[object, ...], deque[str]] = {}
        for line, traits in zip(lines, now, strict=True):
            if line.id not in taken:
                free.setdefault(tuple(traits[name] for name in names), deque()).append(line.id)
        for mark, traits in zip(earlier, before, strict=True):
            if mark.id not in found and (alike := free.get(tuple(traits[name] for name in names))):
                found[mark.id] = alike.popleft()
    # Two rows of one item may have been merged into one.
    items = {(traits["name"], traits["options"]): line.id for line, traits in zip(lines, now, strict=True)}
    for mark, traits in zip(earlier, before, strict=True):
        if mark.id not in found and (item := (traits["name"], traits["options"])) in items:
            found[mark.id] = items[item]
    return found


def _traits(mark: LineMark) -> dict[str, object]:
    options = tuple(map(folded, mark.options))
    return {"id": mark.id, "name": folded(mark.name), "options": options, "price": mark.price}

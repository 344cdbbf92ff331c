"""A reply's parts as lines that fit a terminal, which would otherwise break them in mid-number."""

import textwrap
from collections.abc import Iterator, Sequence

from attrs import evolve

from frontdesk.flows.engine.parts import Cards, Part, Quote, Table, Text, plain

_WIDEST_PROSE = 94
_INDENT = " " * 4


def fitted(part: Part, width: int) -> list[str]:
    match part:
        case Text():
            narrow = min(width, _WIDEST_PROSE)
            return [line for paragraph in part.text.splitlines() for line in _wrapped(paragraph, narrow)]
        case Cards() if not _fits(part, width):
            return list(_cards(part, width))
        case Table() if not _fits(part, width):
            return "\n\n".join(_tables(part, width)).splitlines()
        case Quote() if not _fits(part, width):
            return _labelled((*part.lines, part.total), width)
    return plain([part]).splitlines()


def _fits(part: Part, width: int) -> bool:
    return all(len(line) <= width for line in plain([part]).splitlines())


def _wrapped(text: str, width: int, first: str = "", rest: str = "") -> list[str]:
    lines = textwrap.wrap(text, width, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False)
    return lines or [""]


def _labelled(pairs: Sequence[tuple[str, str]], width: int) -> list[str]:
    return [line for label, value in pairs for line in _wrapped(f"{label}: {value}", width, "  ", _INDENT)]


def _cards(part: Cards, width: int) -> Iterator[str]:
    """Each detail goes on a line of its own."""
    bare = Cards(tuple(evolve(card, detail="") for card in part.cards))
    aligned = _fits(bare, width)
    for card, head in zip(part.cards, plain([bare]).splitlines(), strict=True):
        yield from [head] if aligned else _wrapped(" ".join(head.split()), width, rest=_INDENT)
        if card.detail:
            yield from _wrapped(card.detail, width, _INDENT, _INDENT)


def _tables(table: Table, width: int) -> Iterator[str]:
    """Several narrower tables, each with the first column. A column that is too wide alone becomes a list."""
    groups: list[list[int]] = []
    for column in range(1, len(table.header)):
        if groups and _fits(_columns(table, [*groups[-1], column]), width):
            groups[-1].append(column)
        else:
            groups.append([0, column])
    for group in groups or [[0]]:
        if _fits(narrower := _columns(table, group), width):
            yield plain([narrower])
        else:
            pairs = [(row[0], row[-1]) for row in narrower.rows]
            yield "\n".join([*_wrapped(narrower.header[-1], width), *_labelled(pairs, width)])


def _columns(table: Table, kept: Sequence[int]) -> Table:
    header, *rows = (tuple(row[column] for column in kept) for row in (table.header, *table.rows))
    figures = tuple(place for place, column in enumerate(kept) if column in table.figures)
    return Table(header, tuple(rows), figures)

"""Finding the amounts and ids in a reply, and in the records that it should have come from."""

import dataclasses
import re
from collections.abc import Iterator, Mapping

import attrs

from frontdesk.domain.currencies import DIGITS, SYMBOLS
from frontdesk.domain.money import Money

_SIGNS = "|".join(map(re.escape, SYMBOLS.values()))
_FIGURE = re.compile(
    rf"(?:{_SIGNS}|\b(?P<code>[A-Z]{{3}}) )\d+(?:,\d{{3}})*(?:\.\d+)?|\b[A-Z]{{2,}}-\d+|(?<![\w.])\d{{6,}}\b"
)


def figures_in(text: str) -> set[str]:
    """Money as `Money` prints it; and ids, which are capitals, a hyphen and digits, or six digits or more."""
    return {found[0] for found in _FIGURE.finditer(text) if found["code"] in DIGITS or not found["code"]}


def stands_in(mark: str, text: str) -> bool:
    return mark in text and re.search(rf"(?<!\w){re.escape(mark)}(?!\w)", text) is not None


def leaves(value: object) -> Iterator[object]:
    """Each single value that a record holds, however deep."""
    if attrs.has(kind := type(value)) and not isinstance(value, Money):
        value = [getattr(value, field.name) for field in attrs.fields(kind)]
    elif dataclasses.is_dataclass(kind):
        value = [getattr(value, field.name) for field in dataclasses.fields(kind)]
    if isinstance(value, Mapping):
        value = list(value.items())
    if isinstance(value, list | tuple | set | frozenset):
        for inner in value:
            yield from leaves(inner)
    else:
        yield value


def figures_of(record: object) -> Iterator[str]:
    for leaf in leaves(record):
        if isinstance(leaf, Money):
            yield str(leaf).removeprefix("-")
        elif isinstance(leaf, str | int):
            yield from (str(leaf), *figures_in(str(leaf)))

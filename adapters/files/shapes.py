"""A file's layout as data: which keys a record has, and of what kind. Every fault is found in one pass."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache
from typing import Any, Generic, TypeVar

from frontdesk.adapters.files import parsers
from frontdesk.adapters.files.parsers import Context, Parser
from frontdesk.adapters.files.problems import (
    REFUSALS,
    Keys,
    Report,
    Unreadable,
    faults_of,
    hint,
    nearest,
    shown,
)

Value = TypeVar("Value")
_NEAR = 0.75  # "taxes" for "tax" is a near miss; "shipping_method" for "shipping" is not
_NOTHING = frozenset(("", "-", "–", "—", "null", "NULL", "None", "N/A", "n/a", "NA", "NaN", "nan", "\\N"))


@lru_cache(4096)
def plain(key: str) -> str:
    """ "Unit Price", "unitPrice" and "unit_price" are one key."""
    return "".join(filter(str.isalnum, key.casefold()))


@lru_cache(4096)
def near_miss(key: str, known: tuple[str, ...]) -> str | None:
    """The known key that an unknown one may be a typo for. A key that begins with "_" is never a typo."""
    if key.startswith("_"):
        return None
    ours, theirs = {plain(name): name for name in known}, plain(key)
    for spelling, name in ours.items():
        if sorted(spelling) == sorted(theirs) or (len(theirs) > 4 and spelling.startswith(theirs)):
            return name
    return ours.get(nearest(theirs, ours, _NEAR) or "")


def slip(near: str) -> str:
    return f"Did you mean {near!r}? If it is something else, begin its name with _ to have it ignored."


def warn_of_ignored(ignored: Mapping[str, str], report: Report) -> None:
    for key, why in ignored.items():
        where = f" where it cannot be read. {why}" if why else "."
        report.warn("", f"The key {shown(key)} is ignored{where}")


def is_blank(value: object) -> bool:
    """Whether it is one of the ways in which exports write that there is no value."""
    return value is None or (isinstance(value, str) and value.strip() in _NOTHING)


class Shape(Generic[Value]):
    """A record with named keys. It is itself a kind, so shapes nest."""

    def __init__(
        self,
        build: Callable[..., Value],
        required: Mapping[str, Parser],
        optional: Mapping[str, Parser] | None = None,
        *,
        extras: bool = False,
        misplaced: Collection[str] = (),
        lenient: Mapping[str, Parser] | None = None,
    ) -> None:
        """With `extras`, foreign keys are ignored, unless they are near misses or among the `misplaced`.

        A `lenient` key is optional, and never refuses its record: shops use such names for things of
        their own, so a value that cannot be read is passed over with a warning.
        """
        self._build = build
        self.required = required
        self.lenient = lenient or {}
        self._strict = (*required, *(optional or {}))
        self.parser_of = {**required, **(optional or {}), **self.lenient}
        self._spellings = {plain(key): key for key in self.parser_of}
        self._extras = extras
        self._misplaced = {plain(key) for key in misplaced}

    def __call__(self, record: object, context: Context) -> Value:
        if not isinstance(record, dict):
            raise Unreadable(f"{shown(record)} stands where keys are needed: {', '.join(self.parser_of)}.")
        faults: list[tuple[Keys, str]] = []
        given = record if record.keys() <= self.parser_of.keys() else self._respelt(record, context, faults)
        values = {}
        for key, kind in self.parser_of.items():
            value = given.get(key)
            if value is None or (key not in self.required and is_blank(value)):
                if key in self.required:
                    faults.append(((key,), "It is missing."))
                continue
            try:
                if value is parsers.UNCALCULATED:
                    raise Unreadable(
                        f"{value}: recalculate the workbook in a spreadsheet program, and save it."
                    )
                values[key] = kind(value, context)
            except REFUSALS as error:
                if key not in self.lenient:
                    faults += faults_of(error, key)
                elif context.ignored is not None:
                    context.ignored.setdefault(key, faults_of(error)[0][1])
            if kind is parsers.currency:  # listed before the amounts, which are read in it
                context = Context(context.notation, values.get(key), context.ignored)
        if faults:
            raise Unreadable(faults=faults)
        return self._build(**values)

    def figures(self, record: object) -> Iterator[str]:
        """The numbers and dates that a record writes as text."""
        for key, value in record.items() if isinstance(record, dict) else ():
            ours = self._spellings.get(plain(key), "")
            kind = None if ours in self.lenient else self.parser_of.get(ours)
            if kind in parsers.FIGURES and isinstance(value, str):
                yield value
            elif isinstance(kind, Many) and isinstance(kind.kind, Shape) and isinstance(value, list):
                for inner in value:
                    yield from kind.kind.figures(inner)

    def _respelt(
        self, record: dict[str, Any], context: Context, faults: list[tuple[Keys, str]]
    ) -> dict[str, Any]:
        given = {}
        for written, value in record.items():
            key = None if written.startswith("_") and self._extras else self._spellings.get(plain(written))
            if key in given and key not in self.lenient:
                faults.append(((written,), f"{key} is given twice."))
            elif key is not None:
                given[key] = value
            elif objection := self._objection(written):
                faults.append(((written,), objection))
            elif context.ignored is not None and not written.startswith("_"):
                context.ignored[written] = ""
        return given

    def _objection(self, key: str) -> str | None:
        if not self._extras:
            return f"There is no such key.{hint(key, self.parser_of)}"
        if plain(key) in self._misplaced and not key.startswith("_"):
            return "This key belongs one level further in, where it would be read."
        near = near_miss(key, self._strict)
        return near and f"There is no such key. {slip(near)}"


class Many:
    """A list. In a cell it is text split by `|`, or else by the `separators` that its items never hold."""

    def __init__(self, kind: Parser, separators: str = "") -> None:
        self.kind = kind
        self._separators = f"[|\r\n{separators}]"

    def __call__(self, items: object, context: Context) -> tuple[Any, ...]:
        if isinstance(items, str):
            items = [
                item for item in re.split("[|]" if "|" in items else self._separators, items) if item.strip()
            ]
        values, faults = [], []
        for index, item in enumerate(items if isinstance(items, list) else [items]):
            try:
                values.append(self.kind(item, context))
            except REFUSALS as error:
                faults += faults_of(error, index)
        if faults:
            raise Unreadable(faults=faults)
        return tuple(values)


def by_name(name: Parser, kind: Parser) -> Parser:
    """A table whose keys are the user's own, such as room types."""

    def table(entries: object, context: Context) -> dict[Any, Any]:
        if not isinstance(entries, dict):
            raise Unreadable(f"{shown(entries)} stands where a table of names and values is needed.")
        values, faults = {}, []
        for written, value in entries.items():
            try:
                if (key := name(written, context)) in values:
                    raise Unreadable(f"{key!r} is given twice.")
                values[key] = kind(value, context)
            except REFUSALS as error:
                faults += faults_of(error, written)
        if faults:
            raise Unreadable(faults=faults)
        return values

    return table

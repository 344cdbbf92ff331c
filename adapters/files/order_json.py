"""Orders as JSON, parsed one at a time: a list, {"orders": [...]}, or one object a line."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from frontdesk.adapters.files.notation import Notation
from frontdesk.adapters.files.options import FileOptions
from frontdesk.adapters.files.order_shapes import ORDER
from frontdesk.adapters.files.parsers import Context
from frontdesk.adapters.files.problems import (
    REFUSALS,
    FilePath,
    Report,
    Unreadable,
    cut,
    dotted,
    faults_of,
    shown,
)
from frontdesk.adapters.files.settings import DEEPEST, TOO_DEEP
from frontdesk.adapters.files.shapes import warn_of_ignored
from frontdesk.domain.orders import Order

_SPACE = re.compile(r"\s*")


def is_json(text: str, path: FilePath) -> bool:
    """A table's title may begin with a bracket too: "[Draft] orders"."""
    return Path(path).suffix.lower() in (".json", ".jsonl") or bool(
        re.match(r"\s*(\{|\[\s*([\[\]{\"'\d/]|$))", text)
    )


def json_value(text: str, report: Report) -> Any:
    """A text that is one value, with its numbers as they were written."""
    cursor = _Cursor(text, report)
    cursor.ended()
    value = cursor.value()
    if not cursor.ended():
        raise report.fatal("It is not valid JSON: there is more after its end.", cursor.place())
    return value


def json_orders(text: str, report: Report, file_options: FileOptions) -> Iterator[tuple[str, Order]]:
    def figures() -> Iterator[str]:
        return (figure for record in _records(text, report) for figure in ORDER.figures(record))

    ignored: dict[str, str] = {}
    context = Context(Notation(file_options, figures), ignored=ignored)
    for number, record in enumerate(_records(text, report), 1):
        try:
            yield f"order {number}", ORDER(record, context)
        except REFUSALS as error:
            named = isinstance(record, dict) and isinstance(record.get("id"), str | Decimal)
            place = f"order {number} ({cut(str(record['id']))})" if named else f"order {number}"
            for keys, message in faults_of(error):
                report.refuse(f"{place}, {dotted(keys)}" if keys else place, message)
    warn_of_ignored(ignored, report)


def _records(text: str, report: Report) -> Iterator[Any]:
    cursor = _Cursor(text, report)
    if cursor.take("["):
        while not cursor.take("]"):
            yield cursor.value()
            if not cursor.take(",") and not cursor.sees("]"):
                raise report.fatal("It is not valid JSON: a comma or a closing ] is missing.", cursor.place())
        if not cursor.ended():
            raise report.fatal("It is not valid JSON: there is more after the list's end.", cursor.place())
    while not cursor.ended():
        record = cursor.value()
        wrapped = isinstance(record, dict) and isinstance(record.get("orders"), list)
        yield from record["orders"] if wrapped else [record]


class _Cursor:
    def __init__(self, text: str, report: Report) -> None:
        self._text, self._report, self._at = text, report, 0
        # Decimal keeps a number as it was written.
        self._decoder = json.JSONDecoder(
            object_pairs_hook=_object, parse_float=Decimal, parse_int=Decimal, parse_constant=Decimal
        )

    def sees(self, mark: str) -> bool:
        return not self.ended() and self._text[self._at] == mark

    def take(self, mark: str) -> bool:
        found = self.sees(mark)
        self._at += found
        return found

    def ended(self) -> bool:
        if space := _SPACE.match(self._text, self._at):
            self._at = space.end()
        return self._at == len(self._text)

    def value(self) -> Any:
        try:
            value, end = self._decoder.raw_decode(self._text, self._at)
        except json.JSONDecodeError as error:
            self._at = error.pos
            found = shown(self._text[self._at : self._at + 20]) if not self.ended() else "the end of the file"
            complaint = error.msg.removesuffix(" at")
            raise self._report.fatal(
                f"It is not valid JSON: {complaint}, at {found}.", self.place()
            ) from None
        except RecursionError:
            raise self._report.fatal(TOO_DEEP, self.place()) from None
        except ArithmeticError:
            raise self._report.fatal("It holds a number too long to read.", self.place()) from None
        except Unreadable as error:
            raise self._report.fatal(str(error), self.place()) from None
        brackets = self._text.count("[", self._at, end) + self._text.count("{", self._at, end)
        if brackets > DEEPEST and _too_deep(value):
            raise self._report.fatal(TOO_DEEP, self.place())
        self._at = end
        return value

    def place(self) -> str:
        line = self._text.count("\n", 0, self._at) + 1
        column = self._at - self._text.rfind("\n", 0, self._at)
        return f"line {line}, column {column}"


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise Unreadable(f"The order that begins here gives the key {shown(key)} twice.")
    return record


def _too_deep(value: object) -> bool:
    level = [value]
    for _ in range(DEEPEST):
        nests = [
            node.values() if isinstance(node, dict) else node
            for node in level
            if isinstance(node, dict | list)
        ]
        level = [inner for nest in nests for inner in nest]
    return any(isinstance(node, dict | list) for node in level)

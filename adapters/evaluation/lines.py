"""A labelled file: one JSON object a line, with its bad lines named together."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from frontdesk.adapters.files.notation import Notation
from frontdesk.adapters.files.parsers import Context, Parser
from frontdesk.adapters.files.problems import (
    MOST_SHOWN,
    REFUSALS,
    Report,
    Unreadable,
    dotted,
    faults_of,
    shown,
)
from frontdesk.adapters.files.shapes import Many
from frontdesk.adapters.files.text import MEGABYTE, decode, read_bytes

T = TypeVar("T")
LARGEST_FILE = 32 * MEGABYTE


def read_lines(
    report: Report, shape: Callable[[Any, Context], T], encoding: str | None, fraction: type
) -> Iterator[tuple[int, T]]:
    """Each good line's number and value, with 2.5 read as a `fraction`. The bad ones go to the report."""
    text = decode(read_bytes(report, LARGEST_FILE), report, encoding)
    if text.lstrip().startswith("["):
        raise report.fatal("This is a JSON list. Write one object a line, with nothing between them.")
    context = Context(Notation())
    # Not `splitlines`, which also breaks at characters that JSON allows inside a string.
    for number, line in enumerate(re.split("\r*\n|\r", text), 1):
        if line.strip():
            if len(report.problems) >= MOST_SHOWN - 1:
                raise report.fatal("Reading stopped here, after so many problems.", f"line {number}")
            try:
                yield number, shape(_parsed(line, fraction), context)
            except REFUSALS as error:
                for keys, message in faults_of(error):
                    report.refuse(", ".join(filter(None, (f"line {number}", dotted(keys)))), message)


def listed(kind: Parser) -> Parser:
    """A JSON list. Unlike a spreadsheet's cell, text is never split into one."""

    def items(value: object, context: Context) -> tuple[Any, ...]:
        if not isinstance(value, list):
            raise Unreadable(f"{shown(value)} stands where a list is needed.")
        return Many(kind)(value, context)

    return items


def _parsed(line: str, fraction: type) -> object:
    try:
        return json.loads(line.strip(), parse_float=fraction, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise Unreadable(f"Each line must be one JSON object: {error.msg} (column {error.colno}).") from None
    except (ValueError, ArithmeticError, RecursionError):
        raise Unreadable("It nests too deeply, or holds too large a number.") from None


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    record: dict[str, object] = {}
    for key, value in pairs:
        if key in record:
            raise Unreadable(f"The key {shown(key)} is given twice.")
        record[key] = value
    return record

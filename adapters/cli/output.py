"""Writing to a terminal or a pipe."""

import argparse
import json
import os
import sys
from collections.abc import Container, Sequence
from datetime import date
from decimal import Decimal

from frontdesk.adapters.process.system import printable as printable
from frontdesk.domain.money import Money
from frontdesk.flows.engine.grid import grid

_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def print_json(value: object) -> None:
    """One line, flushed. Money and decimals are strings, dates are ISO 8601."""
    print(json.dumps(value, default=_as_text), flush=True)


def tell(args: argparse.Namespace, data: object, text: str) -> None:
    """With --json the data, and otherwise the text."""
    if args.json:
        print_json(data)
    else:
        print(printable(text))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def print_table(rows: Sequence[Sequence[object]], *, right: Container[int] = ()) -> None:
    """The first row is the header; `right` holds the columns to align right."""
    print(grid([[printable(str(cell)) for cell in row] for row in rows], right))


def styled(text: str, style: str) -> str:
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or not sys.stdout.isatty()
    return text if plain else f"\033[{_STYLES[style]}m{text}\033[0m"


def _as_text(value: object) -> str:
    match value:
        case Money():
            return str(value.amount)
        case Decimal():
            return format(value, "f")
        case date():
            return value.isoformat()
    raise TypeError(f"{type(value).__name__} has no JSON form")

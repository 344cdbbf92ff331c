"""`frontdesk export`: the money records, for a spreadsheet or another program."""

import argparse
import codecs
import csv
import io
import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import TextIO

from frontdesk.adapters.cli.database_options import add_db, open_db
from frontdesk.adapters.cli.output import printable
from frontdesk.adapters.database.export import exported
from frontdesk.adapters.database.views import Outcome, View
from frontdesk.domain.amendments import Amendment
from frontdesk.domain.bookings import Booking
from frontdesk.domain.return_life import Return
from frontdesk.ports.errors import SetupError
from frontdesk.ports.tickets import Ticket

_RECORDS: dict[str, type[Outcome]] = {
    "bookings": Booking,
    "refunds": Return,
    "amendments": Amendment,
    "tickets": Ticket,
}
_COLUMNS = {
    "bookings": "id status hotel room check_in check_out amount currency fee guest_name guest_email party"
    " rooms",
    "refunds": "id status order opened send_by amount currency shipping policy codes unmatched lines payouts"
    " cuts deduction to bonus held_up",
    "amendments": "id status kind order opened pay_by send_by refund due currency shipping paid_by received"
    " policy lines payouts address pay_url overpaid held_up",
    "tickets": "id status opened kind amount currency impact case",
}
_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("records", choices=_RECORDS)
    add_db(parser, existing=True)
    parser.add_argument(
        "--format", choices=("csv", "jsonl"), help="default: jsonl if --output ends in .jsonl, else csv"
    )
    parser.add_argument("--output", "-o", type=Path, metavar="FILE", help="default: standard output")


def run(args: argparse.Namespace) -> None:
    output: Path | None = args.output
    as_csv = args.format == "csv" if args.format else output is None or output.suffix.lower() != ".jsonl"
    with open_db(args) as db, _opened(output, as_csv) as stream:
        views = exported(db._backend, _RECORDS[args.records])
        if as_csv:
            _write_csv(stream, _COLUMNS[args.records].split(), views)
        else:
            stream.writelines(f"{json.dumps(view)}\n" for view in views)


@contextmanager
def _opened(output: Path | None, as_csv: bool) -> Iterator[TextIO]:
    """A file is written only once the export is whole, so that a failure leaves the earlier one."""
    if output is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
        yield sys.stdout
        return
    if output.suffix.lower() in (".xlsx", ".xls", ".json") or output.is_dir():
        raise SetupError("bad_output", f"An export is a .csv or a .jsonl file, which {output} is not.")
    if output.is_file() and not _is_an_export(output):
        raise SetupError("output_exists", f"{output} is not an earlier export, and is not written over.")
    # Without the byte order mark, Excel reads UTF-8 as the machine's old code page.
    encoding = "utf-8-sig" if as_csv else "utf-8"
    with TemporaryFile() as whole:
        with open(
            whole.fileno(), "w", encoding=encoding, errors="backslashreplace", newline="", closefd=False
        ) as draft:
            yield draft
        whole.seek(0)
        with output.open("wb") as file:
            copyfileobj(whole, file)


def _is_an_export(path: Path) -> bool:
    with path.open("rb") as existing:
        start = existing.read(64).removeprefix(codecs.BOM_UTF8)
    return not start or re.match(rb'"id","status",|\{"id": "[^"]*", "status":', start) is not None


def _write_csv(stream: TextIO, columns: list[str], views: Iterable[View]) -> None:
    writer = csv.writer(stream, quoting=csv.QUOTE_ALL)
    writer.writerow(columns)
    writer.writerows([_cell(view[column]) for column in columns] for view in views)


def _cell(value: object) -> str:
    """A leading apostrophe keeps a spreadsheet from running a text as a formula. No amount is negative."""
    if value is None:
        return ""
    text = value if isinstance(value, str) else "[]" if value == [] else _as_json(value)
    text = text if text.isprintable() else printable(text)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text

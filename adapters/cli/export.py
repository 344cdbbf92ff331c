"""`frontdesk export`: the money records, for a spreadsheet or another program."""

import argparse
import codecs
import csv
import io
import json
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TextIO

from frontdesk.adapters.cli.database_options import add_db, open_db
from frontdesk.adapters.cli.output import printable
from frontdesk.adapters.database.staff import Staff
from frontdesk.adapters.database.views import Outcome, View, staff_view
from frontdesk.ports.errors import SetupError

_RECORDS: dict[str, Callable[[Staff], Sequence[Outcome]]] = {
    "bookings": Staff.bookings,
    "refunds": Staff.returns,
    "amendments": Staff.amendments,
    "tickets": Staff.tickets,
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


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("records", choices=_RECORDS)
    add_db(parser, existing=True)
    parser.add_argument(
        "--format", choices=("csv", "jsonl"), help="default: jsonl if --output ends in .jsonl, else csv"
    )
    parser.add_argument("--output", "-o", type=Path, metavar="FILE", help="default: standard output")


def run(args: argparse.Namespace) -> None:
    with open_db(args) as db:
        held_up = db.payments.held_up()
        views = [staff_view(record, held_up) for record in _RECORDS[args.records](db.staff)]
    output: Path | None = args.output
    as_csv = args.format == "csv" if args.format else output is None or output.suffix.lower() != ".jsonl"
    with _opened(output, as_csv) as stream:
        if as_csv:
            _write_csv(stream, _COLUMNS[args.records].split(), views)
        else:
            stream.writelines(f"{json.dumps(view)}\n" for view in views)


def _opened(output: Path | None, as_csv: bool) -> AbstractContextManager[TextIO]:
    if output is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
        return nullcontext(sys.stdout)
    if output.suffix.lower() in (".xlsx", ".xls", ".json") or output.is_dir():
        raise SetupError("bad_output", f"An export is a .csv or a .jsonl file, which {output} is not.")
    if output.is_file() and not _is_an_export(output):
        raise SetupError("output_exists", f"{output} is not an earlier export, and is not written over.")
    # Without the byte order mark, Excel reads UTF-8 as the machine's old code page.
    return output.open(
        "w", encoding="utf-8-sig" if as_csv else "utf-8", errors="backslashreplace", newline=""
    )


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
    text = printable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text

"""The sheets of an XLSX workbook, with each cell as the person who saved it saw it."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import time
from decimal import Decimal
from functools import cache, partial
from itertools import islice
from typing import Any

from openpyxl import load_workbook

from frontdesk.adapters.files.parsers import UNCALCULATED
from frontdesk.adapters.files.problems import FileProblems, Report, cut
from frontdesk.adapters.files.text import LARGEST_FILE, MEGABYTE, MOST_COLUMNS, Grid

MOST_ROWS = 1_048_576  # Excel's own limit
MOST_SHEETS = 100
MOST_INFLATION = 100  # real workbooks unpack to about ten times their size
_HARMLESS = 10 * MEGABYTE
_LEFT_TO_CALCULATE = re.compile(rb"""\s(fullCalcOnLoad=["'](1|true)|calcOnSave=["'](0|false))["']""")


def sheets(content: bytes, report: Report) -> dict[str, Grid]:
    """By name. A hidden sheet is left out."""

    @cache
    def book(*, results: bool) -> Any:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which are not read
            return load_workbook(io.BytesIO(content), read_only=True, data_only=results, keep_links=False)

    def cells(name: str, *, results: bool) -> Iterator[Any]:
        sheet = book(results=results)[name]
        sheet.reset_dimensions()  # some programs declare a size that leaves rows out
        rows: Iterator[Any] = sheet.iter_rows()
        return rows

    def grid(name: str) -> Iterator[list[Any]]:
        with _damage_named(report):
            # A formula's result is in a second reading, which only a sheet with formulas pays for.
            results = cache(lambda: enumerate(cells(name, results=True), 1))
            for number, row in enumerate(cells(name, results=False), 1):
                if number > MOST_ROWS or len(row) > MOST_COLUMNS:
                    limit = f"{MOST_ROWS:,} rows and {MOST_COLUMNS:,} columns"
                    raise report.fatal(f"The sheet {name!r} is larger than the limit of {limit}.")
                if any(cell.data_type == "f" for cell in row):
                    saved = next(found for at, found in results() if at == number)
                    yield [_result(*pair, calculated) for pair in zip(row, saved, strict=True)]
                else:
                    yield [_value(cell) for cell in row]

    with _damage_named(report):
        _check_size(content, report)
        calculated = _was_calculated(content)
        visible = (sheet for sheet in book(results=False).worksheets if sheet.sheet_state == "visible")
        return {sheet.title: partial(grid, sheet.title) for sheet in islice(visible, MOST_SHEETS)}


def _check_size(content: bytes, report: Report) -> None:
    """The sizes declared can be trusted: zipfile never gives more than them."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if not any(name.startswith("xl/") for name in archive.namelist()):
            raise report.fatal(
                "This is a zip archive, but not an XLSX workbook. Unpack it, or save it as XLSX."
            )
        unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > min(LARGEST_FILE, max(_HARMLESS, MOST_INFLATION * len(content))):
        raise report.fatal(
            f"The workbook unpacks to {unpacked // MEGABYTE:,} MiB. The limit is {MOST_INFLATION} times "
            f"its own size, and {LARGEST_FILE // MEGABYTE} MiB."
        )


def _was_calculated(content: bytes) -> bool:
    """A program that cannot calculate, such as XlsxWriter, leaves that to the one that opens the workbook."""
    # Not from openpyxl, which reports fullCalcOnLoad as set where the file leaves it out.
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = (name for name in archive.namelist() if re.fullmatch(r"xl/workbook\d*\.xml", name))
        return not any(_LEFT_TO_CALCULATE.search(archive.read(name)) for name in parts)


@contextmanager
def _damage_named(report: Report) -> Iterator[None]:
    try:
        yield
    except FileProblems:
        raise
    except (
        Exception
    ) as error:  # openpyxl has no error of its own for a damaged file, and raises a dozen kinds
        raise report.fatal(f"The workbook is damaged ({cut(str(error) or type(error).__name__)}).") from None


def _result(cell: Any, saved: Any, calculated: bool) -> Any:
    missing = saved.value is None and saved.data_type != "str"
    placeholder = not calculated and saved.data_type != "b" and _is_nothing(saved.value)
    if cell.data_type == "f" and (missing or placeholder):
        return UNCALCULATED  # not an empty cell or a 0, which would be read as "no"
    return _value(saved)


def _is_nothing(value: object) -> bool:
    return value in (None, "", 0, time())  # under a date's format, a 0 is read as midnight


def _value(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value
    if re.fullmatch("00+", cell.number_format) and isinstance(value, int):
        return str(value).zfill(len(cell.number_format))  # 2134, shown as 02134
    # A spreadsheet keeps a float and shows 15 digits of it: those are the number that was meant.
    return Decimal(value if isinstance(value, int) else format(value, ".15g"))

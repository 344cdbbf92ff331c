"""Rows under a header, from CSV or a workbook, wherever the header stands and however it is spelt."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from attrs import field, frozen

from frontdesk.adapters.files import parsers
from frontdesk.adapters.files.notation import Notation
from frontdesk.adapters.files.options import FileOptions
from frontdesk.adapters.files.parsers import Context, Parser
from frontdesk.adapters.files.problems import REFUSALS, Keys, Report, cut, faults_of, hint, shown
from frontdesk.adapters.files.shapes import Shape, Value, near_miss, plain, slip
from frontdesk.adapters.files.text import MOST_COLUMNS, WORKBOOK, Grid, decode

HEADER_WITHIN = 50  # rows
_LONGEST_CELL = 2**20  # a description in an export can hold a picture
_DELIMITERS = ",;\t|"
_REMARK = re.compile(r"# \D|(grand )?(totals?|sum):?\s*$", re.IGNORECASE)


@frozen(eq=False)
class Layout:
    parser_of: Mapping[str, Parser]  # by column
    required: tuple[str, ...]
    aliases: Mapping[str, str] = field(factory=dict)
    unclear: Mapping[str, str] = field(factory=dict)  # names that could mean two columns, with advice
    foreign: bool = False  # another program's export, whose other columns are no slips of the pen
    lenient: frozenset[str] = frozenset()  # the columns that never refuse a file: see Shape

    def columns(self, header: Sequence[Any]) -> list[str | None]:
        """Our name for each cell of a header."""
        spellings = {plain(name): name for name in self.parser_of}
        spellings |= {plain(alias): name for alias, name in self.aliases.items()}
        return [
            spellings.get(plain(cell)) if isinstance(cell, str) and not cell.startswith("_") else None
            for cell in header
        ]


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it
    cells: dict[str, Any]  # those that are not empty

    def place(self, keys: Keys = ()) -> str:
        return f"row {self.number}, {keys[0]}" if keys else f"row {self.number}"


class _Header(NamedTuple):
    known: int  # how many of its cells are columns of the layout
    number: int
    cells: Sequence[Any]
    layout: Layout
    grid: Grid


class Table:
    def __init__(
        self, content: bytes | str, report: Report, file_options: FileOptions, *layouts: Layout
    ) -> None:
        """The layout is whichever the header fits best."""
        self._report = report
        if isinstance(content, bytes) and content.startswith(WORKBOOK):
            from frontdesk.adapters.files.workbooks import sheets  # openpyxl is slow to import

            self._header = self._sheet(sheets(content, report), file_options.sheet, layouts)
        else:
            text = content if isinstance(content, str) else decode(content, report, file_options.encoding)
            self._header = self._delimited(text, layouts)
        self.layout = self._header.layout
        self.columns = self.layout.columns(self._header.cells)
        self._check_header()
        self.notation = Notation(file_options, self._figures, typed=False)

    def records(
        self, shape: Shape[Value], currency: str | None = None, rows: Iterable[Row] | None = None
    ) -> Iterator[tuple[Row, Value]]:
        """Each sound row, or each of these, and what it holds. The faults of the others are reported."""
        context = Context(self.notation, currency)
        for row in self.rows() if rows is None else rows:
            try:
                yield row, shape(row.cells, context)
            except REFUSALS as error:
                for keys, message in faults_of(error):
                    self._report.refuse(row.place(keys), message)

    def rows(self) -> Iterator[Row]:
        for row, surplus in self._rows():
            if surplus is None:
                yield row
            else:
                message = f"{shown(surplus)} stands under no header. Does a cell before it lack its quotes?"
                self._report.refuse(row.place(), message)

    def _rows(self) -> Iterator[tuple[Row, object]]:
        header = self._header
        width = max(index for index, cell in enumerate(header.cells) if _filled(cell)) + 1
        wanted = [(index, name) for index, name in enumerate(self.columns) if name]
        for number, cells in islice(enumerate(self._strictly(header.grid), 1), header.number, None):
            found = {
                name: _unguarded(cells[index])
                for index, name in wanted
                if index < len(cells) and _filled(cells[index])
            }
            # Pasted exports repeat their header.
            if found and cells != header.cells and not self._is_remark(cells[0], found):
                yield Row(number, found), next(filter(_filled, cells[width:]), None)

    def _is_remark(self, first: object, found: Mapping[str, Any]) -> bool:
        """A row such as "# prices as of May", or a sheet's sums. "#1001" is none, nor is a whole record."""
        labelled = isinstance(first, str) and _REMARK.match(first)
        return bool(labelled) and not all(column in found for column in self.layout.required)

    def _strictly(self, grid: Grid) -> Iterator[Sequence[Any]]:
        read = 0
        try:
            for cells in grid():
                read += 1
                yield cells
        except csv.Error as error:
            message = f"It is not valid CSV ({error}). Look for a quote that is not closed, or not doubled."
            raise self._report.fatal(message, f"row {read + 1}") from None

    def _figures(self) -> Iterator[str]:
        for row, _ in self._rows():
            for column, cell in row.cells.items():
                is_figure = self.layout.parser_of[column] in parsers.FIGURES
                if isinstance(cell, str) and is_figure and column not in self.layout.lenient:
                    yield cell

    def _delimited(self, text: str, layouts: Sequence[Layout]) -> _Header:
        grids = [partial(_csv_rows, text, delimiter) for delimiter in _DELIMITERS]
        return self._best([header for grid in grids for header in _headers(grid, layouts)], layouts)

    def _sheet(self, grids: Mapping[str, Grid], chosen: str | None, layouts: Sequence[Layout]) -> _Header:
        if chosen is not None:
            if chosen not in grids:
                raise self._report.fatal(f"There is no sheet {chosen!r}.{hint(chosen, grids)}")
            grids = {chosen: grids[chosen]}
        headers = {name: list(_headers(grid, layouts)) for name, grid in grids.items()}
        fitting = [repr(name) for name, found in headers.items() if not all(map(_lacks, found))]
        if len(fitting) > 1:
            raise self._report.fatal(f"The sheets {', '.join(fitting)} all fit. Choose one with --sheet.")
        return self._best([header for found in headers.values() for header in found], layouts)

    def _best(self, headers: Sequence[_Header], layouts: Sequence[Layout]) -> _Header:
        if not headers:
            needed = ", ".join(layouts[0].required)
            raise self._report.fatal(
                f"No header in the first {HEADER_WITHIN} rows names the columns {needed}."
            )
        return max(headers, key=lambda header: (not _lacks(header), header.known))

    def _check_header(self) -> None:
        report, header = self._report, self._header
        place, missing = f"row {header.number}", _lacks(header)
        strict = tuple(column for column in self.layout.parser_of if column not in self.layout.lenient)
        if len(header.cells) > MOST_COLUMNS:
            raise report.fatal(f"It has more than the limit of {MOST_COLUMNS:,} columns.", place)
        for index, (cell, column) in enumerate(zip(header.cells, self.columns, strict=True)):
            name = str(cell).strip()
            if column is not None and column in self.columns[:index]:
                tell = report.warn if column in self.layout.lenient else report.refuse
                tell(place, f"There are two columns for {column}.")
            elif column is None and _filled(cell) and not self.layout.foreign and not name.startswith("_"):
                if advice := self.layout.unclear.get(plain(name)):
                    report.refuse(place, f"The column {shown(name)} could mean two things. {advice}")
                elif near := near_miss(cut(name), strict):
                    report.refuse(place, f"There is no column {shown(name)}. {slip(near)}")
                    missing = [other for other in missing if other != near]
                else:
                    report.warn(place, f"The column {shown(name)} is ignored.")
        for column in missing:
            report.refuse(place, f"The column {column!r} is missing.")
        report.close()


def _headers(grid: Grid, layouts: Iterable[Layout]) -> Iterator[_Header]:
    try:
        for number, cells in enumerate(islice(grid(), HEADER_WITHIN), 1):
            for layout in layouts:
                if (known := len(set(layout.columns(cells)) - {None})) >= 2:
                    yield _Header(known, number, cells, layout, grid)
                    if not _lacks(_Header(known, number, cells, layout, grid)):
                        return
    except csv.Error:
        return  # the wrong delimiter; or the right one, and then reading the rows will say what is wrong


def _lacks(header: _Header) -> list[str]:
    columns = header.layout.columns(header.cells)
    return [column for column in header.layout.required if column not in columns]


def _csv_rows(text: str, delimiter: str) -> Iterator[list[str]]:
    # Not splitlines(), which also splits at form feeds and the like; nor StringIO, which copies the text.
    lines = (line[0] for line in re.finditer(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n", text))
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))  # it can be set only for the process
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def _filled(cell: object) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None


def _unguarded(cell: Any) -> Any:
    """Without the '02134 or ="02134" with which an export keeps a spreadsheet from dropping the zero."""
    if (
        isinstance(cell, str)
        and cell[0] in "'="
        and (guard := re.fullmatch(r"""'([-+\d][^']*)|="(.*)\"""", cell))
    ):
        return guard[1] or guard[2]
    return cell

"""The rows of one order, gathered into the record that JSON would give, with a way back to each cell."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from frontdesk.adapters.files.parsers import Context, Parser
from frontdesk.adapters.files.problems import REFUSALS, Keys, Report, faults_of, shown
from frontdesk.adapters.files.shapes import Shape, Value, is_blank
from frontdesk.adapters.files.tables import Row


class Part(NamedTuple):
    """Something that an order has several of, at most one to a row: its lines, or its payments."""

    columns: Mapping[str, str]  # by key
    id_prefix: str = ""  # if set, one with no id is numbered: L1, L2
    lenient: Collection[str] = ()  # keys that, alone on a row, do not make one


class OrderRows:
    def __init__(
        self,
        columns: Mapping[str, str],
        parts: Mapping[str, Part],
        parser_of: Mapping[str, Parser],
        report: Report,
    ) -> None:
        """`columns` names the column of each of the order's own keys, and `parser_of` is by column."""
        self._columns, self._parts, self._parser_of, self._report = columns, parts, parser_of, report

    def grouped(self, rows: Iterable[Row]) -> list[list[Row]]:
        """An order's rows need not be neighbours. A row with no id goes with the row above."""
        column = self._columns["id"]
        groups: dict[str, list[Row]] = {}
        group = None
        for row in rows:
            if column in row.cells:
                group = groups.setdefault(str(row.cells[column]).strip(), [])
            if group is None:
                self._report.refuse(row.place((column,)), "It is missing.")
            else:
                group.append(row)
        return list(groups.values())

    def read(self, rows: list[Row], shape: Shape[Value], context: Context) -> Value | None:
        """None if anything was wrong, which has then been reported."""
        problems = len(self._report.problems)
        for row in rows[1:]:
            if row.cells == rows[0].cells:
                self._report.refuse(row.place(), f"It repeats row {rows[0].number}. Is the order in twice?")
        priced = self._with_currency(rows, context)
        record = {key: self._agreed(rows, key, priced, key in shape.lenient) for key in self._columns}
        having = {name: self._having(part, rows, priced) for name, part in self._parts.items()}
        for name, part in self._parts.items():
            record[name] = [_entry(row, part, number) for number, row in enumerate(having[name], start=1)]
        try:
            value = shape(record, context)
        except REFUSALS as error:
            for keys, message in faults_of(error):
                self._report.refuse(self._place(rows, having, keys), message)
            return None
        return value if len(self._report.problems) == problems else None

    def _with_currency(self, rows: list[Row], context: Context) -> Context:
        column = self._columns["currency"]
        for row in rows:
            with suppress(KeyError, *REFUSALS):
                return context._replace(currency=self._parser_of[column](row.cells[column], context))
        return context

    def _same(self, column: str, one: Row, other: Row, context: Context) -> bool:
        """Whether two rows give one value, however they spell it: 4.5 is $4.50."""
        first, second = one.cells.get(column), other.cells.get(column)
        if is_blank(first) or is_blank(second):
            return is_blank(first) and is_blank(second)
        if str(first).strip().casefold() == str(second).strip().casefold():
            return True
        try:
            return bool(self._parser_of[column](first, context) == self._parser_of[column](second, context))
        except REFUSALS:
            return False

    def _agreed(self, rows: list[Row], key: str, context: Context, lenient: bool) -> Any:
        """An order's field stands on any one of its rows, or is repeated with the same value."""
        column, first = self._columns[key], None
        for row in rows:
            if column not in row.cells or is_blank(row.cells[column]):
                continue
            first = first or row
            if first is not row and not self._same(column, first, row, context):
                message = (
                    f"{shown(row.cells[column])} differs from {shown(first.cells[column])} "
                    f"on row {first.number} of the same order."
                )
                if lenient:
                    self._report.warn(row.place((column,)), f"{message} Both are ignored.")
                    return None
                if key == "delivered":
                    message += " A line's own date goes in the column line_delivered."
                self._report.refuse(row.place((column,)), message)
        return first and first.cells[column]

    def _having(self, part: Part, rows: list[Row], context: Context) -> list[Row]:
        """The rows that give one. An export that joins lines to payments repeats both, each under its id."""
        columns = [column for key, column in part.columns.items() if key not in part.lenient]
        having = []
        firsts: dict[object, Row] = {}
        for row in rows:
            if all(is_blank(row.cells.get(column)) for column in columns):
                continue
            its_id = row.cells.get(part.columns.get("id", ""))
            first = row if its_id is None else firsts.setdefault(its_id, row)
            if first is row or not all(self._same(column, first, row, context) for column in columns):
                having.append(row)
        return having

    def _place(self, rows: list[Row], having: Mapping[str, list[Row]], keys: Keys) -> str:
        match keys:
            case (str(name), int(index), *below) if name in self._parts:
                part = self._parts[name]
                return having[name][index].place(tuple(part.columns[str(key)] for key in below[:1]))
            case (str(key), *_) if key in self._columns:
                column = self._columns[key]
                return next((row for row in rows if column in row.cells), rows[0]).place((column,))
        return rows[0].place()


def _entry(row: Row, part: Part, number: int) -> dict[str, Any]:
    entry = {key: row.cells[column] for key, column in part.columns.items() if column in row.cells}
    if part.id_prefix:
        entry.setdefault("id", f"{part.id_prefix}{number}")
    return entry

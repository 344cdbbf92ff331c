"""A file of return requests, one row an item, to try policies on."""

import datetime
from collections.abc import Iterable
from typing import NamedTuple

from frontdesk.adapters.files import parsers
from frontdesk.adapters.files.options import FileOptions
from frontdesk.adapters.files.order_shapes import order_id
from frontdesk.adapters.files.parsers import Context
from frontdesk.adapters.files.policy import reason_under
from frontdesk.adapters.files.problems import Report, Unreadable
from frontdesk.adapters.files.shapes import Shape
from frontdesk.adapters.files.tables import Layout, Table
from frontdesk.adapters.files.text import read_bytes
from frontdesk.domain.policy import Policy
from frontdesk.domain.verdicts import ReturnItem
from frontdesk.domain.words import order_key


class ReturnRequest(NamedTuple):
    place: str
    order: str
    day: datetime.date | None
    items: list[ReturnItem]


class _Asked(NamedTuple):
    order: str
    line: str
    reason: str
    quantity: int | None = None
    date: datetime.date | None = None
    opened: bool = False


def _quantity(value: object, context: Context) -> int:
    if (quantity := parsers.whole(value, context)) < 1:
        raise Unreadable("A quantity is 1 or more. Leave it empty for all that remain.")
    return quantity


def read_requests(
    report: Report, file_options: FileOptions, policies: Iterable[Policy]
) -> list[ReturnRequest]:
    """The rows of one order and one date are one request. Faults go to the report, which stays open."""
    shape = Shape(
        _Asked,
        {"order": order_id, "line": parsers.text, "reason": reason_under(policies)},
        {"quantity": _quantity, "date": parsers.day},
        lenient={"opened": parsers.flag},
    )
    aliases = {"order_id": "order", "line_id": "line", "qty": "quantity"}
    layout = Layout(shape.parser_of, tuple(shape.required), aliases, lenient=frozenset(shape.lenient))
    table = Table(read_bytes(report), report, file_options, layout)
    requests: dict[tuple[str, datetime.date | None], ReturnRequest] = {}
    for row, asked in table.records(shape):
        request = requests.setdefault(
            (order_key(asked.order), asked.date), ReturnRequest(row.place(), asked.order, asked.date, [])
        )
        request.items.append(ReturnItem(asked.line, asked.reason, asked.quantity, asked.opened))
    return list(requests.values())

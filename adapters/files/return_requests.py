"""A file of return requests, one row an item, to try policies on."""

import datetime
from typing import NamedTuple

from frontdesk.adapters.files import parsers
from frontdesk.adapters.files.options import FileOptions
from frontdesk.adapters.files.order_shapes import order_id
from frontdesk.adapters.files.parsers import Context
from frontdesk.adapters.files.policy import REASON
from frontdesk.adapters.files.problems import Report, Unreadable
from frontdesk.adapters.files.shapes import Shape
from frontdesk.adapters.files.tables import Layout, Table
from frontdesk.adapters.files.text import read_bytes
from frontdesk.domain.orders import order_key
from frontdesk.domain.policy import Reason
from frontdesk.domain.verdicts import ReturnItem


class ReturnRequest(NamedTuple):
    place: str
    order: str
    day: datetime.date | None
    items: list[ReturnItem]


class _Asked(NamedTuple):
    order: str
    line: str
    reason: Reason
    quantity: int | None = None
    date: datetime.date | None = None


def _quantity(value: object, context: Context) -> int:
    if (quantity := parsers.whole(value, context)) < 1:
        raise Unreadable("A quantity is 1 or more. Leave it empty for all that remain.")
    return quantity


_ASKED = Shape(
    _Asked,
    {"order": order_id, "line": parsers.text, "reason": REASON},
    {"quantity": _quantity, "date": parsers.day},
)
_LAYOUT = Layout(
    _ASKED.parser_of, tuple(_ASKED.required), {"order_id": "order", "line_id": "line", "qty": "quantity"}
)


def read_requests(report: Report, file_options: FileOptions) -> list[ReturnRequest]:
    """The rows of one order and one date are one request. Faults go to the report, which stays open."""
    table = Table(read_bytes(report), report, file_options, _LAYOUT)
    requests: dict[tuple[str, datetime.date | None], ReturnRequest] = {}
    for row, asked in table.records(_ASKED):
        request = requests.setdefault(
            (order_key(asked.order), asked.date), ReturnRequest(row.place(), asked.order, asked.date, [])
        )
        request.items.append(ReturnItem(asked.line, asked.reason, asked.quantity))
    return list(requests.values())

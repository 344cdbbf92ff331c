"""Orders and products that a shop sends as JSON. They are read as a file's are, and stored all or none."""

from itertools import chain
from typing import Any

from frontdesk.adapters.database import Database
from frontdesk.adapters.files.notation import Notation
from frontdesk.adapters.files.options import AS_SAVED
from frontdesk.adapters.files.order_json import json_orders, json_value
from frontdesk.adapters.files.parsers import Context
from frontdesk.adapters.files.problems import REFUSALS, Report, dotted, faults_of
from frontdesk.adapters.files.products import VARIANT
from frontdesk.adapters.shop_data.loading import in_shop_time, refuse_samples, warnings_of
from frontdesk.ports.errors import DataError

_KEPT = (
    "It seems to be older than the stored order, so what it forgets is kept. "
    "If it is a correction, send it with ?allow_backwards=true."
)


def push_orders(db: Database, text: str, most: int, allow_backwards: bool) -> dict[str, Any]:
    report = Report("")
    _records(text, "orders", most, report)
    orders = [order for _, order in json_orders(text, report, in_shop_time(db, AS_SAVED))]
    report.close()
    refuse_samples(db)
    loaded = db.orders.update(orders, allow_backwards=allow_backwards)
    warnings = [*map(str, report.warnings), *warnings_of(loaded, _KEPT)]
    return {"stored": loaded.orders, "older": loaded.older, "warnings": warnings}


def push_products(db: Database, text: str, most: int) -> dict[str, Any]:
    report, variants = Report(""), []
    records = _records(text, "products", most, report)
    context = Context(Notation(AS_SAVED, lambda: chain.from_iterable(map(VARIANT.figures, records))))
    for place, record in enumerate(records):
        try:
            variants.append(VARIANT(record, context))
        except REFUSALS as error:
            for keys, message in faults_of(error, "products", place):
                report.refuse(dotted(keys), message)
    report.close()
    refuse_samples(db)
    return {"stored": db.products.update(variants), "older": (), "warnings": ()}


def _records(text: str, key: str, most: int, report: Report) -> list[Any]:
    body = json_value(text, report) if text.strip() else None
    if not (isinstance(body, dict) and list(body) == [key] and isinstance(body[key], list) and body[key]):
        raise DataError("bad_body", f'The body must be {{"{key}": [...]}}, with at least one in the list.')
    records: list[Any] = body[key]
    if len(records) > most:
        raise DataError("too_many", f"A request holds at most {most} {key}, and this has {len(records):,}.")
    return records

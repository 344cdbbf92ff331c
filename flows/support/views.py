"""A case as its host, a model and the shop's staff each see it. None sees an order that is not verified."""

from typing import Any

from frontdesk.domain.ledger import Ledger
from frontdesk.domain.orders import Order
from frontdesk.domain.stays import format_date
from frontdesk.flows.engine.schemas import Choices
from frontdesk.flows.support.replies import described, name_of
from frontdesk.flows.support.state import Billing, Case, Facts, Phase, Quoted, Returning, Verifying


def view(state: Case) -> dict[str, Any]:
    held = state.phase if isinstance(state.phase, Quoted) else None
    return {
        "order": state.order,
        "items": _items(state.phase),
        "refund": held and str(held.verdict.refund.amount),
        "currency": held and held.verdict.refund.currency,
        "expires": held and held.until.isoformat(),
    }


def _items(phase: Phase) -> list[dict[str, Any]]:
    items = phase.items if isinstance(phase, Returning | Quoted) else ()
    return [{"line": item.line, "reason": item.reason, "quantity": item.quantity or None} for item in items]


def choices(facts: Facts) -> Choices:
    if facts.order is None:
        return {}
    return {
        "lines": [line.id for line in facts.order.lines],
        "charges": [charge.id for charge in Ledger.of(facts.order).charges],
        "returns": [made.id for made in facts.returns if made.is_open],
    }


def brief(state: Case, facts: Facts) -> dict[str, Any]:
    phase, order = state.phase, facts.order
    if order is None:
        return {"has_order_id": isinstance(phase, Verifying) and phase.claimed is not None}
    ledger = Ledger.of(order)
    charges = {
        one.id: f"{one.amount} {one.method}{' duplicate' * (one.id in ledger.duplicates)}"
        for one in ledger.charges
    }
    return {
        "lines": {line.id: f"{line.left} x {described(line)}" for line in order.lines},
        "returning": _items(phase) or None,
        "charges": charges if isinstance(phase, Billing) else None,
        "returns": {made.id: list(made.units) for made in facts.returns if made.is_open} or None,
    }


def case(phase: Phase, order: Order | None) -> dict[str, str]:
    if order is None:
        return {"order": "not verified"}
    about = {
        "order": order.id,
        "placed": format_date(order.placed),
        "delivered": format_date(order.delivered) if order.delivered else "not yet",
    }
    returning = [
        f"{item['quantity'] or 'all'} x {name_of(order, item['line'])}, {item['reason'] or 'no reason yet'}"
        for item in _items(phase)
        if item["line"]
    ]
    if returning:
        about["returning"] = "; ".join(returning)
    if isinstance(phase, Quoted):
        about["quoted"] = str(phase.verdict.refund)
    return about

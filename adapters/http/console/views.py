"""What the console shows, beside the records of the exports. An amount is a string, as it is there."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from attrs import asdict

from frontdesk.adapters.database.console import Listed
from frontdesk.adapters.database.views import entry_view
from frontdesk.adapters.http.views import buttons_of
from frontdesk.domain.ledger import Ledger
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Order
from frontdesk.domain.return_life import CUTS, Return
from frontdesk.domain.verdicts import Verdict
from frontdesk.flows.engine.engine import PastTurn
from frontdesk.flows.engine.reply import Reply
from frontdesk.ports.store import Entry

Json = dict[str, Any]


def row_view(row: Listed) -> Json:
    return {
        **{name: getattr(row, name) for name in ("kind", "id", "flow", "status", "about", "order")},
        **{name: getattr(row, name) for name in ("to", "contact", "said")},
        "since": row.since and row.since.isoformat(),
        "amount": None if row.amount is None else str(row.amount.amount),
        "currency": None if row.amount is None else row.amount.currency,
    }


def trail_view(entry: Entry) -> Json:
    """Without the conversation's id, which is its customer's credential."""
    return {name: value for name, value in entry_view(entry).items() if name != "session"}


def reckoning_view(ours: Return) -> Json:
    """What adds up to the return's amount, with its signs."""
    currency = ours.amount.currency
    goods, tax, fee = (
        Money.sum((getattr(line, name) for line in ours.lines), currency) for name in ("goods", "tax", "fee")
    )
    parts = {"goods": goods, "tax": tax, "fee": -fee, "shipping": ours.shipping}
    parts["deduction"] = -(ours.deduction or Money(0, currency))
    parts |= {"cut": ours.amount - Money.sum(parts.values(), currency), "bonus": ours.bonus}
    return {
        "parts": {name: str(part.amount) for name, part in parts.items() if part},
        "why_cut": [CUTS[code] for code in ours.cuts],
    }


def order_view(order: Order) -> Json:
    ledger = Ledger.of(order)
    return {
        **{name: getattr(order, name) for name in ("id", "email", "stage", "currency")},
        "placed": order.placed.isoformat(),
        "delivered": order.delivered and order.delivered.isoformat(),
        **{
            name: str(getattr(ledger, name).amount)
            for name in ("total", "captured", "refunded", "refundable")
        },
        "lines": [
            {
                **{
                    name: getattr(line, name)
                    for name in ("id", "name", "options", "quantity", "left", "final_sale")
                },
                "unit_price": str(line.unit_price.amount),
            }
            for line in order.lines
        ],
        "payments": [
            {
                **{name: getattr(payment, name) for name in ("id", "kind", "method", "status")},
                "amount": str(payment.amount.amount),
                "duplicate": payment.id in ledger.duplicates,
            }
            for payment in order.payments
        ],
    }


def verdict_view(verdict: Verdict) -> Json:
    return {
        **{
            name: getattr(verdict, name)
            for name in ("decision", "order", "policy", "codes", "paid_on_receipt")
        },
        "currency": verdict.refund.currency,
        "refund": str(verdict.refund.amount),
        "credit": str(verdict.credit.amount) if verdict.as_credit and verdict.credit else None,
        "shipping": str(verdict.shipping.amount),
        "lines": [
            {
                **{name: getattr(line, name) for name in ("line", "name", "quantity", "reason")},
                **{name: str(getattr(line, name).amount) for name in ("goods", "tax", "fee", "refund")},
            }
            for line in verdict.lines
        ],
        "denied": [
            {"line": line.line, "name": line.name, "code": line.code, "why": line.why}
            for line in verdict.denied
        ],
        "rules": [asdict(setting) for setting in verdict.settings],
    }


def turn_views(turns: Sequence[PastTurn]) -> Iterator[Json]:
    """A transcript holds a button's command. Its label is in the reply that offered it."""
    labels: dict[str, str] = {}
    for turn in turns:
        reply, reader = turn.reply, turn.reply.trace.reader
        command = reply.trace.commands[0] if reply.trace.commands else {}
        is_pressed = reader in ("button", "host")
        label = labels.get(json.dumps(command, sort_keys=True), turn.said)
        yield {
            "at": turn.at.isoformat(),
            "said": "" if is_pressed else turn.said,
            "pressed": label if is_pressed else None,
            "reply": reply.text,
            "event": command["name"] if reader == "staff" else "instructed" if reader == "host" else None,
            "by": command["arguments"]["by"] if reader == "staff" else None,
            "check": _check(reply) if reply.person and command and reader == "rules" else None,
        }
        labels |= {json.dumps(button.command, sort_keys=True): button.label for button in buttons_of(reply)}


def _check(reply: Reply) -> str:
    """What the desk made of an id or a secret that was given to a person, who sees only its mask."""
    return reply.trace.denied or ("incomplete" if reply.step == "verify" else "verified")

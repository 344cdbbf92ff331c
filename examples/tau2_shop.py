"""A shop's own system behind the `Orders`, `Refunds` and `Amendments` ports.

The system is the database of τ²-bench's retail domain (Sierra Research, MIT licence). It has no dates, so
every order is taken as placed ten days ago and, if its status says so, delivered five days ago. The file is
never written: changes are kept in memory, where a real shop would use a table and a transaction.
"""

import json
from collections import Counter
from collections.abc import Callable
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from threading import RLock
from typing import Any

from attrs import evolve

from frontdesk import Outcome
from frontdesk.domain import (
    Address,
    Amendment,
    Change,
    Ledger,
    Line,
    Money,
    Order,
    Payment,
    Return,
    Variant,
    Verdict,
    amended,
    change_objection,
    objection,
    order_key,
)
from frontdesk.ports import Refusal

STAGES = {"pending": "open", "processed": "shipped", "delivered": "shipped", "cancelled": "cancelled"}


class Tau2Shop:
    def __init__(self, path: str | Path, today: date, stock: int = 999) -> None:
        """The database says only whether a variant is available, so `stock` is the count of each that is."""
        self.data = json.loads(Path(path).read_text(encoding="utf-8"), parse_float=Decimal)
        self._ids = {order_key(order_id): order_id for order_id in self.data["orders"]}
        self._today = today
        self._lock = RLock()
        self.listed = {
            sku: Variant(
                sku,
                product["name"],
                tuple(variant["options"].values()),
                variant["price"],
                stock * variant["available"],
            )
            for product in self.data.get("products", {}).values()
            for sku, variant in product["variants"].items()
        }
        self.reset()

    def reset(self) -> None:
        self.default_addresses: dict[str, dict[str, str]] = {}  # by user
        self._returns: dict[str, Return] = {}
        self._amendments: dict[str, Amendment] = {}
        self._methods: dict[str, str] = {}  # by order, where it is now paid another way
        self._answers: dict[str, Any] = {}

    def by_email(self, email: str) -> list[Order]:
        users = (user for user in self.data["users"].values() if user["email"] == email.strip().lower())
        return [order for user in users for known in reversed(user["orders"]) if (order := self.find(known))]

    def find(self, order_id: str) -> Order | None:
        if (known := self._ids.get(order_key(order_id))) is None:
            return None
        row = self.data["orders"][known]
        ours = [made for made in self.returns(known) if made.status != "cancelled"]
        returned = sum((made.units for made in ours), Counter[str]())
        address, history = row["address"], row["payment_history"]
        if known in self._methods:  # the first payment was refunded in full, so it drops out
            history = [history[0] | {"payment_method_id": self._methods[known]}]
        exported = Order(
            id=known,
            currency="USD",
            placed=self._today - timedelta(10),
            delivered=self._today - timedelta(5) if row["status"] == "delivered" else None,
            email=self.data["users"][row["user_id"]]["email"],
            postal_code=row["address"]["zip"],
            lines=tuple(evolve(line, returned=returned[line.id]) for line in _lines(row["items"])),
            payments=(*_payments(history), *(paid for made in ours for paid in _refunds(made))),
            stage=STAGES[row["status"]],
            ship_to=Address(
                *(address[name] for name in ("address1", "address2", "city", "state", "zip")), "US"
            ),
        )
        return amended(exported, self.amendments(known))

    def returns(self, order_id: str) -> list[Return]:
        with self._lock:
            return [
                made
                for made in self._returns.values()
                if order_key(made.verdict.order) == order_key(order_id)
            ]

    def refund(self, key: str, verdict: Verdict, today: date, at: datetime) -> Return | Refusal:
        def open_it() -> Return | Refusal:
            order = self.find(verdict.order)
            if code := objection(order, verdict) if order else "unknown_order":
                return Refusal(code)
            return Return.open(f"RMA-{100001 + len(self._returns)}", verdict, today)

        return self._once(key, open_it)

    def cancel(self, key: str, return_id: str, at: datetime) -> Return | Refusal:
        def cancel_it() -> Return | Refusal:
            if (found := self._returns.get(return_id)) is None:
                return Refusal("unknown_return")
            return found.cancel() if found.is_open else Refusal("not_open")

        return self._once(key, cancel_it)

    def amendments(self, order_id: str) -> list[Amendment]:
        with self._lock:
            return [
                made
                for made in self._amendments.values()
                if order_key(made.change.order) == order_key(order_id)
            ]

    def variants(self, order: Order) -> list[Variant]:
        taken, names = Counter[str](), {line.name for line in order.lines}
        with self._lock:
            for made in self._amendments.values():
                yields = (made.change.order, made.kind, made.status) == (order.id, "item_change", "due")
                if made.stands and not yields:
                    taken += made.change.stock
        return [
            variant.less(taken[variant.sku]) for variant in self.listed.values() if variant.product in names
        ]

    def amend(self, key: str, change: Change, today: date, at: datetime) -> Amendment | Refusal:
        def make_it() -> Amendment | Refusal:
            if (order := self.find(change.order)) is None:
                return Refusal("unknown_order")
            if code := change_objection(order, change, self.variants(order), self.amendments(order.id)):
                return Refusal(code)
            self._amendments |= {undone: self._amendments[undone].end("undone") for undone in change.undoes}
            return Amendment.open(f"CHG-{100001 + len(self._amendments)}", change, order, today)

        return self._once(key, make_it)

    def withdraw(self, key: str, amendment_id: str, at: datetime) -> Amendment | Refusal:
        def withdraw_it() -> Amendment | Refusal:
            if (found := self._amendments.get(amendment_id)) is None:
                return Refusal("unknown_amendment")
            return found.end("cancelled") if found.is_open else Refusal("not_open")

        return self._once(key, withdraw_it)

    # For the two jobs of tau2_jobs.py

    def set_default_address(self, key: str, order_id: str, address: dict[str, str]) -> Outcome:
        def set_it() -> Outcome:
            self.default_addresses[self.data["orders"][order_id]["user_id"]] = address
            return Outcome("default_address", f"ACC-{100001 + len(self._answers)}")

        return self._once(key, set_it)

    def other_methods(self, order_id: str) -> tuple[str, ...]:
        """Those that an open order with one payment can move to. A gift card's balance must cover it."""
        row, order = self.data["orders"][order_id], self.find(order_id)
        if order is None or order.stage != "open" or len(order.payments) > 1 or order_id in self._methods:
            return ()
        paid, saved = row["payment_history"][0], self.data["users"][row["user_id"]].get("payment_methods", {})
        spent = Counter[str]()
        for moved, method in self._methods.items():
            spent[method] += self.data["orders"][moved]["payment_history"][0]["amount"]
        others = {name: method for name, method in saved.items() if name != paid["payment_method_id"]}
        return tuple(
            name
            for name, method in others.items()
            if "balance" not in method or method["balance"] - spent[name] >= paid["amount"]
        )

    def change_payment(self, key: str, order_id: str, method: str, amount: Money) -> Outcome | Refusal:
        def change_it() -> Outcome | Refusal:
            order = self.find(order_id)
            if (
                not order
                or method not in self.other_methods(order_id)
                or Ledger.of(order).refundable != amount
            ):
                return Refusal("order_changed")
            self._methods[order_id] = method
            return Outcome("payment_change", f"PAY-{100001 + len(self._answers)}", amount)

        return self._once(key, change_it)

    def _once(self, key: str, change: Callable[[], Any]) -> Any:
        """The check, the change and the memory of the answer happen under one lock."""
        with self._lock:
            if key not in self._answers:
                self._answers[key] = answer = change()
                if isinstance(answer, Return):
                    self._returns[answer.id] = answer
                elif isinstance(answer, Amendment):
                    self._amendments[answer.id] = answer
            return self._answers[key]


def _lines(items: list[dict[str, Any]]) -> list[Line]:
    """The database lists an item once for each unit."""
    units = Counter(item["item_id"] for item in items)
    return [
        Line(
            id,
            item["name"],
            units[id],
            Money.of(item["price"], "USD"),
            options=tuple(item["options"].values()),
            sku=id,
        )
        for id, item in {item["item_id"]: item for item in items}.items()
    ]


def _payments(history: list[dict[str, Any]]) -> list[Payment]:
    return [
        Payment(
            f"CH-{number}",
            "charge" if row["transaction_type"] == "payment" else "refund",
            Money.of(row["amount"], "USD"),
            row["payment_method_id"].replace("_", " "),
        )
        for number, row in enumerate(history, 1)
    ]


def _refunds(one: Return) -> list[Payment]:
    return [
        Payment(f"{one.id}-{payout.charge}", "refund", payout.amount, payout.method, reverses=payout.charge)
        for payout in one.payouts
    ]

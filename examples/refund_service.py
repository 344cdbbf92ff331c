"""A shop's own web service, which embeds the rules and nothing else of frontdesk. Its tables are its own.

    uvicorn examples.refund_service:app
    curl localhost:8000/orders/A-100/refund-quote --json '[{"line": "hat", "reason": "damaged"}]'
    curl -X POST localhost:8000/quotes/THE_ID/accept

It keeps shop.sqlite in the current folder. Signing the customer in stays the shop's business, and so does
sending each pending refund to the gateway, with the row's id as the idempotency key.
"""

import sqlite3
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from datetime import date, datetime, timedelta
from functools import partial
from typing import Annotated
from uuid import uuid4
from zoneinfo import ZoneInfo

from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from frontdesk.domain import (
    Denial,
    Line,
    Money,
    Order,
    Payment,
    Policy,
    PolicyEngine,
    ReturnItem,
    RuleError,
    Verdict,
    objection,
)

POLICY = Policy(
    "standard",
    window_days={"default": 30},
    timezone="Europe/Dublin",
    seller_fault=("damaged", "wrong_item"),
    confirm_above={"EUR": 100},
    refund_on="approval",
)
# Amounts are in cents.
TABLES = (
    "orders (id PRIMARY KEY, placed, delivered, shipping, shipping_refunded)",
    "lines (order_id, id, name, quantity, price, category, opened, returned, PRIMARY KEY (order_id, id))",
    "payments (order_id, id PRIMARY KEY, kind, amount, method, status, reverses)",
    "quotes (id PRIMARY KEY, quote, accepted)",
)
cents = partial(Money, currency="EUR")


def no_opened_swimwear(order: Order, line: Line, item: ReturnItem, today: date) -> Denial | None:
    """The shop's own rule."""
    if line.category == "swimwear" and line.opened and item.reason not in POLICY.seller_fault:
        return Denial("hygiene", "Swimwear cannot be returned once it is opened.")
    return None


engine = PolicyEngine(POLICY, rules=[no_opened_swimwear])


class Quote(BaseModel):
    """It is kept here, and accepted by its id, since a client could alter a verdict that it sent back."""

    id: str
    items: list[ReturnItem]
    verdict: Verdict


def shops_day() -> date:
    return datetime.now(ZoneInfo(POLICY.timezone)).date()


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    """It takes the write lock before it reads, so what it has checked stays true until it commits."""
    with closing(sqlite3.connect("shop.sqlite")) as db, db:
        db.execute("BEGIN IMMEDIATE")
        yield db


def find_order(db: sqlite3.Connection, order_id: str) -> Order:
    """The order as it stands, with all that has been returned and refunded."""
    row = db.execute("SELECT * FROM orders WHERE id = ?", [order_id]).fetchone()
    if row is None:
        raise HTTPException(404, "There is no such order.")
    _, placed, delivered, shipping, shipping_refunded = row
    lines = db.execute("SELECT * FROM lines WHERE order_id = ? ORDER BY rowid", [order_id])
    payments = db.execute("SELECT * FROM payments WHERE order_id = ? ORDER BY rowid", [order_id])
    return Order(
        order_id,
        "EUR",
        placed=date.fromisoformat(placed),
        delivered=date.fromisoformat(delivered),
        lines=tuple(
            Line(line_id, name, quantity, cents(price), category, opened=bool(opened), returned=returned)
            for _, line_id, name, quantity, price, category, opened, returned in lines
        ),
        shipping=cents(shipping),
        shipping_refunded=bool(shipping_refunded),
        payments=tuple(
            Payment(payment_id, kind, cents(amount), method, status, reverses)
            for _, payment_id, kind, amount, method, status, reverses in payments
        ),
    )


def why_not(order: Order, quote: Quote, today: date) -> str | None:
    """`objection` sees what other refunds have taken. Judging again sees a new price, day or policy."""
    if code := objection(order, quote.verdict):
        return code
    if engine.adjudicate(order, quote.items, today) != quote.verdict:
        return "verdict_changed"
    return "not_due_yet" if quote.verdict.needs_review or quote.verdict.paid_on_receipt else None


def apply(db: sqlite3.Connection, quote: Quote) -> None:
    """Record the units, the shipping and the money. The next verdict rests on all three."""
    verdict = quote.verdict
    for line in verdict.lines:
        db.execute(
            "UPDATE lines SET returned = returned + ? WHERE order_id = ? AND id = ?",
            [line.quantity, verdict.order, line.line],
        )
    if verdict.shipping:
        db.execute("UPDATE orders SET shipping_refunded = 1 WHERE id = ?", [verdict.order])
    for payout in verdict.payouts:
        db.execute(
            "INSERT INTO payments VALUES (?, ?, 'refund', ?, ?, 'pending', ?)",
            [verdict.order, f"{quote.id}/{payout.charge}", payout.amount.minor, payout.method, payout.charge],
        )
    db.execute("UPDATE quotes SET accepted = 1 WHERE id = ?", [quote.id])


@asynccontextmanager
async def with_one_order(app: FastAPI) -> AsyncIterator[None]:
    """A new database gets one order, delivered last week."""
    days = [str(shops_day() - timedelta(days=ago)) for ago in (10, 7)]
    with transaction() as db:
        for table in TABLES:
            db.execute(f"CREATE TABLE IF NOT EXISTS {table}")
        if db.execute("INSERT OR IGNORE INTO orders VALUES ('A-100', ?, ?, 495, 0)", days).rowcount:
            db.execute("INSERT INTO lines VALUES ('A-100', 'hat', 'Sun hat', 2, 2450, NULL, 0, 0)")
            db.execute("INSERT INTO lines VALUES ('A-100', 'suit', 'Swimsuit', 1, 6000, 'swimwear', 1, 0)")
            db.execute(
                "INSERT INTO payments VALUES ('A-100', 'ch_1', 'charge', 11395, 'visa', 'succeeded', NULL)"
            )
    yield


app = FastAPI(lifespan=with_one_order)
Today = Annotated[date, Depends(shops_day)]


@app.exception_handler(RuleError)
def refuse(request: Request, error: RuleError) -> JSONResponse:
    return JSONResponse({"detail": {"code": error.code, "message": error.message}}, 422)


@app.post("/orders/{order_id}/refund-quote")
def make_quote(order_id: str, items: list[ReturnItem], today: Today) -> Quote:
    with transaction() as db:
        verdict = engine.adjudicate(find_order(db, order_id), items, today)
        quote = Quote(id=uuid4().hex, items=items, verdict=verdict)
        db.execute("INSERT INTO quotes VALUES (?, ?, 0)", [quote.id, quote.model_dump_json()])
    return quote


@app.post("/quotes/{quote_id}/accept")
def accept(quote_id: str, today: Today) -> Verdict:
    """The customer's yes. Sent again, it gets the same answer and changes nothing."""
    with transaction() as db:
        row = db.execute("SELECT quote, accepted FROM quotes WHERE id = ?", [quote_id]).fetchone()
        if row is None:
            raise HTTPException(404, "There is no such quote.")
        quote, accepted = Quote.model_validate_json(row[0]), row[1]
        if not accepted:
            if code := why_not(find_order(db, quote.verdict.order), quote, today):
                raise HTTPException(409, {"code": code, "message": "This quote cannot be paid as it stands."})
            apply(db, quote)
    return quote.verdict

"""A shop's own web service, which embeds the PolicyEngine and nothing else of frontdesk.

    uvicorn examples.refund_service:app
    curl localhost:8000/orders/A-100/refund-quote --json '[{"line": "hat", "reason": "damaged"}]'

It only quotes. Signing the customer in, and paying, stay the shop's business.
"""

from datetime import date, datetime, timedelta
from typing import Annotated
from zoneinfo import ZoneInfo

from fastapi import Depends, FastAPI, HTTPException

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
)

POLICY = Policy(
    "standard",
    window_days={"default": 30},
    timezone="Europe/Dublin",
    seller_fault=("damaged", "wrong_item"),
    confirm_above={"EUR": 100},
    refund_on="approval",
)


def no_opened_swimwear(order: Order, line: Line, item: ReturnItem, today: date) -> Denial | None:
    """The shop's own rule."""
    if line.category == "swimwear" and line.opened and item.reason not in POLICY.seller_fault:
        return Denial("hygiene", "Swimwear cannot be returned once it is opened.")
    return None


engine = PolicyEngine(POLICY, rules=[no_opened_swimwear])
app = FastAPI()

Today = Annotated[date, Depends(lambda: datetime.now(ZoneInfo(POLICY.timezone)).date())]


def find_order(order_id: str, today: Today) -> Order:
    """A real shop reads its database here. This one has one order, delivered last week."""
    if order_id != "A-100":
        raise HTTPException(404, "There is no such order.")
    return Order(
        order_id,
        "EUR",
        placed=today - timedelta(days=10),
        delivered=today - timedelta(days=7),
        lines=(
            Line("hat", "Sun hat", 2, Money.of("24.50", "EUR")),
            Line("suit", "Swimsuit", 1, Money.of("60.00", "EUR"), category="swimwear", opened=True),
        ),
        shipping=Money.of("4.95", "EUR"),
        payments=(Payment("ch_1", "charge", Money.of("113.95", "EUR"), "visa 4242"),),
    )


@app.post("/orders/{order_id}/refund-quote")
def quote(items: list[ReturnItem], order: Annotated[Order, Depends(find_order)], today: Today) -> Verdict:
    try:
        return engine.adjudicate(order, items, today)
    except RuleError as error:
        raise HTTPException(422, {"code": error.code, "message": error.message}) from error

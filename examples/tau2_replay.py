"""Replay τ²-bench's retail returns through the PolicyEngine and through the conversation, with no model.

    python -m examples.tau2_replay db.json returns.jsonl

Each line of the second file is {"order_id": ..., "item_ids": [...]}. The customer here is a template,
so the counts are not a τ²-bench score: that needs a model playing the customer.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from examples.tau2_shop import Tau2Shop
from frontdesk import Database, Desk, Money
from frontdesk.domain import Line, Order, Policy, PolicyEngine, ReturnItem
from frontdesk.flows.support import SupportFlow
from frontdesk.testing import ManualClock

CLOCK = ManualClock()
TODAY = CLOCK.now().date()
ENGINE = PolicyEngine(
    Policy("retail", window_days={"default": 30})
)  # no limit is listed, so each needs a yes
NOTHING = Money.of(0, "USD")


def by_the_engine(order: Order, units: Counter[str]) -> Money:
    items = [ReturnItem(line, "no_longer_needed", count) for line, count in units.items()]
    return ENGINE.adjudicate(order, items, TODAY).refund


def by_conversation(shop: Tau2Shop, order: Order, units: Counter[str]) -> Money:
    with Database() as db:
        desk = Desk(SupportFlow(shop, ENGINE, shop, tickets=db.tickets, lockouts=db.lockouts), clock=CLOCK)
        things = " and ".join(_named(line, units[line.id], order) for line in order.lines if line.id in units)
        desk.send("customer", f"My order is {order.id} and my email is {order.email}")
        desk.send("customer", f"I want to return {things}, I no longer need them")
        outcomes = desk.send("customer", "yes").outcomes
    return sum((made.amount for made in outcomes if made.kind == "refund" and made.amount), NOTHING)


def _named(line: Line, units: int, order: Order) -> str:
    """As a customer would: by name, and by an option only where the name is not enough."""
    twins = [other for other in order.lines if other.name == line.name and other is not line]
    telling = {next(option for option in line.options if option not in twin.options) for twin in twins}
    if telling & {"yes", "no"}:  # such an option is no adjective, so the customer points at the list
        return f"item {order.lines.index(line) + 1}"
    return " ".join(["the" if line.quantity == 1 else f"{units} of the", *sorted(telling), line.name.lower()])


def replay(database: Path, tasks: Path) -> Iterator[tuple[str, str, bool]]:
    """What was tried, on which order, and whether it paid what it should."""
    shop = Tau2Shop(database, TODAY)
    for task in map(json.loads, tasks.read_text(encoding="utf-8").splitlines()):
        prices = {item["item_id"]: item["price"] for item in shop.data["orders"][task["order_id"]]["items"]}
        due = Money.of(sum(prices[item] for item in task["item_ids"]), "USD")
        # A shop of its own, since several tasks return the same goods.
        yield from _both(
            "returns", Tau2Shop(database, TODAY), task["order_id"], Counter(task["item_ids"]), due
        )
    for order_id, row in shop.data["orders"].items():
        if row["status"] != "delivered":
            yield from _both(
                "undelivered orders", shop, order_id, Counter([row["items"][0]["item_id"]]), NOTHING
            )


def _both(
    what: str, shop: Tau2Shop, order_id: str, units: Counter[str], due: Money
) -> list[tuple[str, str, bool]]:
    order = shop.find(order_id)
    assert order is not None
    return [
        (f"{what}, by the engine", order_id, by_the_engine(order, units) == due),
        (f"{what}, by conversation", order_id, by_conversation(shop, order, units) == due),
    ]


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description="Replay τ²-bench's retail returns.")
    parser.add_argument("database", type=Path)
    parser.add_argument("tasks", type=Path)
    args = parser.parse_args(argv)
    results = list(replay(args.database, args.tasks))
    for what, tried in Counter(what for what, _, _ in results).items():
        wrong = [order_id for kind, order_id, right in results if kind == what and not right]
        print(f"{what}: {tried - len(wrong)} of {tried} right", *wrong)
    return 0 if all(right for _, _, right in results) else 1


if __name__ == "__main__":
    raise SystemExit(main())

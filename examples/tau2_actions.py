"""Replay every kind of write action of τ²-bench's retail tasks through the conversation, with no model.

    python -m examples.tau2_actions db.json actions.jsonl

Each line of the second file has a `job` and its arguments, under the benchmark's names. The customer
is signed in, sends the command that a right reader would give, and says yes. So this is not a τ²-bench score.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import Any

from examples.tau2_jobs import ChangePayment, ChangingPayment, SetDefaultAddress, SettingDefaultAddress
from examples.tau2_shop import Tau2Shop
from frontdesk import Database, Desk, Money
from frontdesk.domain import Policy, PolicyEngine
from frontdesk.flows import Command, support
from frontdesk.testing import ManualClock

CLOCK = ManualClock()
JOBS = ("return", "exchange", "cancel", "change_items", "change_address")
ENGINE = PolicyEngine(Policy("retail", window_days={"default": 30}, jobs=JOBS))
ADDRESS = ("address1", "address2", "city", "state", "zip")


def expected(shop: Tau2Shop, action: dict[str, Any], order_id: str) -> tuple[Command, str, Any]:
    """The command, and the kind and amount of its outcome, worked out from the benchmark's own prices."""
    items, old = shop.data["orders"][order_id]["items"], action.get("item_ids", [])
    paid = {item["item_id"]: item["price"] for item in items}
    total = sum(item["price"] for item in items)
    match action["job"]:
        case "return":
            asked = (support.Item(item, "no_longer_needed", count) for item, count in Counter(old).items())
            return support.ReturnItems(tuple(asked)), "refund", sum(paid[item] for item in old)
        case "cancel":
            return support.CancelOrder(), "cancellation", total
        case "change_address":
            return support.ChangeAddress(*(action[name] for name in ADDRESS)), "address_change", None
        case "default_address":
            return SetDefaultAddress(*(action[name] for name in ADDRESS)), "default_address", None
        case "change_payment":
            return ChangePayment(action["payment_method_id"]), "payment_change", total
    new = action["new_item_ids"]
    swaps = tuple(support.Swap(item, sku, 1) for item, sku in zip(old, new, strict=True))
    difference = sum(shop.listed[sku].price for sku in new) - sum(paid[item] for item in old)
    if action["job"] == "exchange":
        return support.ExchangeItems(swaps), "exchange", difference
    return support.ChangeItems(swaps), "item_change", difference


def is_done(shop: Tau2Shop, action: dict[str, Any]) -> bool:
    order_id = action.get("order_id") or shop.data["users"][action["user_id"]]["orders"][0]
    command, kind, amount = expected(shop, action, order_id)
    with Database() as db:
        own = [SettingDefaultAddress(shop), ChangingPayment(shop)]
        ports = {"tickets": db.tickets, "lockouts": db.lockouts, "amendments": shop}
        desk = Desk(support.SupportFlow(shop, ENGINE, shop, jobs=own, **ports), clock=CLOCK)
        desk.instruct("customer", support.SignedIn(order_id))
        quoted = desk.send("customer", command)
        outcomes = [(made.kind, made.amount) for made in desk.send("customer", "yes").outcomes]
    return not quoted.outcomes and outcomes == [(kind, None if amount is None else Money.of(amount, "USD"))]


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description="Replay τ²-bench's retail write actions.")
    parser.add_argument("database", type=Path)
    parser.add_argument("actions", type=Path)
    args = parser.parse_args(argv)
    shop, tried, right = Tau2Shop(args.database, CLOCK.now().date()), Counter[str](), Counter[str]()
    for action in map(json.loads, args.actions.read_text(encoding="utf-8").splitlines()):
        shop.reset()  # several tasks act on the same order
        tried[action["job"]] += 1
        right[action["job"]] += is_done(shop, action)
    for job, count in tried.items():
        print(f"{job}: {right[job]} of {count} right")
    return int(right != tried)


if __name__ == "__main__":
    raise SystemExit(main())

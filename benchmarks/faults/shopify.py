"""Return, swap, cancel, invoice and credit at a failing Shopify while workers are killed, and read its books.

    .venv/bin/python -m benchmarks.faults.shopify

Two workers race through the same conversations and staff actions. Any mutation may be throttled, fail before
or after it has run, lose its answer, or have both workers killed. Each order has three units and each story
takes fewer, so Shopify would let it happen twice. An invoice may be mailed again only if Shopify's answer, or
the desk's note of it, was lost. It exits 1 on any violation.
"""

import argparse
import logging
import os
import re
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from frontdesk import Database, support_desk
from frontdesk.adapters.process.fakes import ManualClock
from frontdesk.domain import Policy
from frontdesk.domain.policy import StoreCredit
from frontdesk.domain.policy_rules import JOBS
from frontdesk.flows.support import (
    CancelOrder,
    ChangeItems,
    ExchangeItems,
    Item,
    ReturnItems,
    SignedIn,
    Swap,
    Units,
)

POLICY = Policy("faults", window_days={"default": 365}, jobs=JOBS, store_credit=StoreCredit(bonus_percent=10))
FAULTS = ("throttled", 500, "500 after", "lost", "kill -9")
_QUERIES = ("Search", "Order", "More", "Product", "Cancellation", "Credit")
_MOST_ROUNDS = 500
_ROUND, _CALM_ROUNDS = timedelta(minutes=3), 2  # a claim on a bill lasts two minutes
_UNCONFIRMED = "not confirmed that it mailed"
_DELAYED = re.compile(f"did not answer|status 500|may still be writing|{_UNCONFIRMED}")


class Story(NamedTuple):
    asks: object  # the command, given the line's id
    staff: object  # what staff then do, given `db.staff`, the record's id and the line's
    returns: list  # the rest is what Shopify must show in the end
    kept: int
    new: int
    refunded: int
    pays: tuple = ()  # what the customer pays, once the invoice has come
    credits: tuple = ()


def _returning(count, **more):
    return lambda line: ReturnItems((Item(line, "too_small", count),), **more)


def _receive_exchange(staff, made, _):
    staff.receive_exchange(made)


def _reject_once_billed(staff, made, _):
    if staff.show_amendment(made).bills:
        staff.reject_amendment(made)


def _swapping(command, sku):
    return lambda line: command((Swap(line, sku, 1),))


STORIES = {
    "return": Story(_returning(1), lambda staff, made, _: staff.receive(made), ["CLOSED"], 2, 0, 50),
    "short return": Story(
        _returning(2), lambda staff, made, line: staff.receive(made, {line: 1}), ["CLOSED"], 2, 0, 50
    ),
    "rejected return": Story(_returning(1), lambda staff, made, _: staff.reject(made), ["CANCELED"], 3, 0, 0),
    "credit": Story(
        _returning(1, to="credit"),
        lambda staff, made, _: staff.receive(made),
        ["CLOSED"],
        2,
        0,
        50,
        credits=(50, 5),
    ),
    "even exchange": Story(_swapping(ExchangeItems, "RED"), _receive_exchange, ["CLOSED"], 2, 1, 0),
    "cheaper exchange": Story(_swapping(ExchangeItems, "SMALL"), _receive_exchange, ["CLOSED"], 2, 1, 10),
    "unpaid exchange": Story(_swapping(ExchangeItems, "LARGE"), _receive_exchange, ["OPEN"], 3, 0, 0),
    "paid exchange": Story(_swapping(ExchangeItems, "LARGE"), _receive_exchange, ["CLOSED"], 2, 1, 0, (20,)),
    "change paid twice": Story(_swapping(ChangeItems, "LARGE"), None, [], 2, 1, 20, (20, 20)),
    "change paid late": Story(_swapping(ChangeItems, "LARGE"), _reject_once_billed, [], 3, 0, 20, (20,)),
    "change marked paid": Story(
        _swapping(ChangeItems, "LARGE"),
        lambda staff, made, _: staff.mark_paid(made, charge="till"),
        [],
        2,
        1,
        0,
    ),
    "cheaper change": Story(_swapping(ChangeItems, "SMALL"), None, [], 2, 1, 10),
    "cancelled unit": Story(lambda line: CancelOrder(items=(Units(line, 1),)), None, [], 2, 0, 50),
    "cancelled order": Story(lambda _: CancelOrder(), None, [], 0, 0, 150),
}


def run(server, url, *, each, seed=1):
    """The counts, and the violations. `server` is the stand-in."""
    random, counts, workers, deck, doomed, store = Random(seed), Counter(), [], [], [], server.store
    for sku, price in (("RED", "50.00"), ("SMALL", "40.00"), ("LARGE", "70.00")):
        store.variant(sku, sku.lower(), price, 1000)
    orders = [
        (story, store.order(lines=[store.line(quantity=3)], delivered=bool(STORIES[story].returns)))
        for story in [*STORIES] * each
    ]

    def fault(operation):
        if operation in _QUERIES:
            return None
        if not deck:  # dealt from a deck, so that even a short run meets each
            deck.extend(random.sample([*FAULTS, *[None] * 10], len(FAULTS) + 10))
        counts[drawn := deck.pop()] += 1
        doomed[:] = [drawn] * (drawn == "kill -9")
        return drawn

    def kill(_):  # Shopify has made the change, and its answer is not yet sent
        if doomed and doomed.pop():
            for worker in workers:
                worker.kill()

    def pay():
        """Whether anyone has yet to pay, or has just paid. Staff send an invoice if a ticket asks them to."""
        cases = [ticket.matter.case for ticket in db.staff.tickets()]
        invoiced = {
            *dict(store.invoices),
            *(case["order"] for case in cases if _UNCONFIRMED in case["reason"]),
        }
        unpaid = [
            (story, order)
            for story, order in orders
            if STORIES[story].pays and len(order["transactions"]) == 1
        ]
        for story, order in unpaid:
            is_undone = len(order["lineItems"]) > 1 and not store.outstanding(order)
            if is_undone if story == "change paid late" else order["name"] in invoiced:
                for amount in STORIES[story].pays:
                    store.pay(order, amount)
        return bool(unpaid)

    server.fault, server.after = fault, kill
    names = [f"{order['name']}={story}" for story, order in orders]
    started, calm = datetime.now(UTC), 0
    with Database(url) as db:
        for turn in range(_MOST_ROUNDS):
            now = started + turn * _ROUND
            command = [sys.executable, "-m", __spec__.name, "--work", url, now.isoformat(), *names]
            environment, root = os.environ | server.environment, Path(__file__).parents[2]
            workers[:] = [subprocess.Popen(command, env=environment, cwd=root) for _ in range(2)]
            codes, before = [worker.wait() for worker in workers], counts["writes"]
            with server.lock:
                store.pass_time()
                is_paying, counts["writes"] = pay(), len(store.writes)
            waiting = (
                db.payments.writes.waiting() or db.payments.count("pending") or db.staff.returns("authorised")
            )
            calm = 0 if any(codes) or waiting or is_paying or counts["writes"] > before else calm + 1
            if (is_idle := calm == _CALM_ROUNDS) or max(codes) > 0:
                break
        mailed = Counter(name for name, _ in store.invoices)
        counts.update(
            {"orders": len(orders), "invoices": len(mailed), "mailed again": mailed.total() - len(mailed)}
        )
        # Hours pass here between two tries, so a delay is rightly reported to staff.
        tickets = [
            ticket for ticket in db.staff.tickets() if not _DELAYED.search(ticket.matter.case["reason"])
        ]
        found = [f"Ticket: {ticket.matter}" for ticket in tickets] + ["Unfinished"] * (not is_idle)
    for story, order in orders:
        line, *added = order["lineItems"]
        shown = (
            [made["status"] for made in order["returns"]],
            line["refundableQuantity"],
            sum(new["quantity"] for new in added if new["requiresShipping"]),
            store.refunded(order),
        )
        if shown != STORIES[story][2:6] or tuple(store.credits(order)) != STORIES[story].credits:
            found.append(f"{order['name']}, {story}: Shopify has {shown}, and credits {store.credits(order)}")
        is_held = any(task["fulfillmentHolds"] for task in order["fulfillmentOrders"])
        bills = sum(not new["requiresShipping"] for new in added)
        left = (store.outstanding(order), is_held, bills > 1 or mailed[order["name"]] > 2)
        if left != (20 * (story == "unpaid exchange"), False, False):
            found.append(f"{order['name']}, {story}: its balance, hold and repeated bill are {left}")
    return counts, found


def _work(url, now, *orders):
    """The sessions and the ids of the messages are fixed, so each story happens once at the desk."""
    logging.disable(logging.WARNING)  # one for each fault
    with Database(url, clock=(clock := ManualClock(now))) as db:
        desk = support_desk(None, POLICY, db=db, payments="shopify", clock=clock)
        desk.recover()
        for name, _, story in (order.partition("=") for order in orders):
            asks, staff = STORIES[story][:2]
            desk.instruct(name, SignedIn(name), message_id="signed in")
            line = db.orders.find(name).lines[0].id
            desk.send(name, asks(line), message_id="asked")
            (made,) = desk.send(name, "yes", message_id="agreed").outcomes
            # A return that is rejected before Shopify has it is rightly never opened there.
            if staff and (story != "rejected return" or made.id not in db.payments.writes.waiting()):
                staff(db.staff, made.id, line)
            if story.count("paid"):
                db.payments.bills.attend_order(name, None)
        db.payments.send(all_pending=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--each", type=int, default=3, help="orders of each story (%(default)s)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--work", nargs="+", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.work:
        return _work(*args.work)
    from tests.adapters.shopify.stand_in import standing_in
    from tests.databases import PostgresServer

    results = []
    with TemporaryDirectory(prefix="frontdesk-faults-") as folder, PostgresServer() as postgres:
        for url in (f"{folder}/desk.db", postgres.url):
            with standing_in() as server:
                results.append(run(server, url, each=args.each, seed=args.seed))
    (sqlite, violations), (postgres, more) = results
    print("| | SQLite | PostgreSQL |\n|---|--:|--:|")
    for row in ("orders", "writes", "invoices", "mailed again", *FAULTS):
        print(f"| {row} | {sqlite[row]:,} | {postgres[row]:,} |")
    print(f"| **violations** | {len(violations)} | {len(more)} |")
    print(*violations, *more, sep="\n", file=sys.stderr)
    return int(bool(violations or more))


if __name__ == "__main__":
    sys.exit(main())

"""Take differences and issue store credit through a failing gateway while workers are killed.

    .venv/bin/python -m benchmarks.faults.bills

A round is a day. On each order two workers ask for a dearer exchange and for a return in store credit. Its
customer pays the link once, twice, too late or never. It exits 1 if money is kept that is not owed, if a paid
swap does not go ahead, or if credit is not issued exactly once.
"""

import argparse
import json
import logging
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from attrs import evolve

from benchmarks.faults.payments import FAULTS, START
from frontdesk import Database, support_desk
from frontdesk.adapters.gateways.stripe import StripePayments
from frontdesk.domain import Money, StoreCredit
from frontdesk.flows import Agree
from frontdesk.flows.support import ExchangeItems, Item, ReturnItems, SignedIn, Swap
from frontdesk.ports import PaymentResult
from frontdesk.testing import ManualClock
from tests.adapters.payments import swaps
from tests.databases import PostgresServer
from tests.stripe_stand_in import KEY, StripeStandIn

POLICY = evolve(swaps.POLICY, refund_on="approval", store_credit=StoreCredit(10), send_within_days=3)
DUE, CREDIT = Money.of(30, "USD"), Money.of(66, "USD")
HABITS = ("pays once", "pays twice", "pays too late", "never pays")
_ROOT = Path(__file__).parents[2]


class Gateway(StripeStandIn):
    """It also keeps store credit, which Stripe does not, and issues that once for each key."""

    def __init__(self):
        super().__init__()
        self.credits = {}

    def answer(self, method, path, params, headers):
        if path != "/credits":
            return super().answer(method, path, params, headers)
        with self._lock:
            if (fault := self.fault()) in ("429", "500"):
                return int(fault), {}
            self.credits.setdefault(params["key"], (params["order"], int(params["amount"])))
        self.after_refund()
        return None if fault in ("lost", "500 after") else (200, {"status": fault or "paid"})


class Port(StripePayments):
    def __init__(self, base):
        super().__init__(KEY, base=base, retries=0)
        self._base = base

    def issue_credit(self, request):
        body = urlencode({"key": request.key, "order": request.order, "amount": request.amount.minor})
        with urlopen(Request(f"{self._base}/credits", body.encode()), timeout=10) as answer:
            return PaymentResult(json.load(answer)["status"], request.key)


def run(gateway, url, *, orders, rounds, seed=1):
    """The counts, and the violations."""
    random, counts, workers, doomed, deck = Random(seed), Counter(), [], [], []
    clock, paid = ManualClock(START), {}

    def fault():
        if not deck:
            deck.extend(random.sample([*FAULTS, None, None], len(FAULTS) + 2))
        counts[drawn := deck.pop()] += 1
        if drawn == "kill -9":
            doomed.append(True)
            return None
        return drawn

    def kill():
        if doomed and doomed.pop():
            for worker in workers:
                worker.kill()

    def stormy_day():
        work = ["--work", url, gateway.url, clock.now().isoformat(), str(orders)]
        workers[:] = [
            subprocess.Popen([sys.executable, "-m", __spec__.name, *work], cwd=_ROOT) for _ in range(2)
        ]
        counts["crashes"] += sum(worker.wait() > 0 for worker in workers)

    def evening():
        for swap in db.staff.amendments():
            habit = HABITS[int(swap.order_id[2:]) % len(HABITS)]
            if swap.bills and swap.id not in paid and (habit == "pays too late") != swap.stands:
                times = {"pays twice": 2, "never pays": 0}.get(habit, 1)
                paid[swap.id] = [
                    gateway.pay(swap.bills[0].url, clock.now(), was_open=True) for _ in range(times)
                ]
                counts[habit] += 1
        clock.advance(hours=25)
        gateway.forget_keys()
        gateway.finish_pending()

    with Database(url, clock=clock) as db:
        placed = [swaps.kitchen(f"B-{n}", gateway.charge(Money.of(100, "USD"))) for n in range(orders)]
        db.orders.load(placed)
        db.products.load(swaps.PRODUCTS)
        gateway.fault, gateway.after_refund = fault, kill
        for _ in range(rounds):
            stormy_day()
            evening()
        gateway.fault = lambda: None
        for _ in range(7):  # long enough for the last swap to be undone, paid late and refunded
            _work(db, gateway.url, clock, orders)
            evening()
        return counts, [*_audit(db, gateway, placed, paid, counts)]


def _work(db, base, clock, orders):
    desk = support_desk(None, POLICY, db=db, payments=Port(base), clock=clock)
    desk.recover()
    for order in (db.orders.find(f"B-{number}") for number in range(orders)):
        asks = [ExchangeItems((Swap("L1", "Mug-L", 2),))] * (not db.amendments.amendments(order.id))
        asks += [ReturnItems((Item("L2", "too_small"),), to="credit")] * order.lines[1].left
        if asks:
            desk.instruct(session := os.urandom(8).hex(), SignedIn(order.id))
            for message in (*asks, Agree()):
                desk.send(session, message)
    db.payments.send(all_pending=True)
    db.sweep()


def _audit(db, gateway, orders, paid, counts):
    if counts["crashes"]:
        yield f"{counts['crashes']} crashes"
    for order in orders:
        issued = [amount for name, amount in gateway.credits.values() if name == order.id]
        counts["credits"] += len(issued)
        if issued != [CREDIT.minor] or gateway.standing(order.payments[0].id):
            yield f"{order.id} was credited {issued}, and refunded {gateway.refunded(order.payments[0].id)}"
        (swap,) = db.amendments.amendments(order.id)
        kept = sum(DUE.minor - gateway.refunded(charge).minor for charge in paid.get(swap.id, ()))
        counts["links"] += len(swap.bills)
        counts["payments refunded"] += len(swap.overpaid)
        if swap.is_open or len(swap.bills) > 1 or kept != (DUE.minor if swap.stands else 0):
            yield f"{swap.id} is {swap.status}, with {len(swap.bills)} links and {kept} kept"
    yield from (f"{it.id} is {it.status}" for it in db.staff.payouts() if it.status != "paid")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--orders", type=int, default=40, help="on each database (%(default)s)")
    parser.add_argument("--rounds", type=int, default=30, help="(%(default)s)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--work", nargs=4, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.work:
        logging.disable(logging.WARNING)  # one for each fault
        url, base, now, orders = args.work
        with Database(url, clock=(clock := ManualClock(now))) as db:
            return _work(db, base, clock, int(orders))
    results = []
    with TemporaryDirectory(prefix="frontdesk-faults-") as folder, PostgresServer() as server:
        for url in (f"{folder}/desk.db", server.url):
            with Gateway() as gateway:
                results.append(run(gateway, url, orders=args.orders, rounds=args.rounds, seed=args.seed))
    (sqlite, violations), (postgres, more) = results
    print("| | SQLite | PostgreSQL |\n|---|--:|--:|")
    for row in ("links", *HABITS, "payments refunded", "credits", *FAULTS):
        print(f"| {row} | {sqlite[row]:,} | {postgres[row]:,} |")
    print(f"| **violations** | {len(violations)} | {len(more)} |")
    print(*violations, *more, sep="\n", file=sys.stderr)
    return int(bool(violations or more))


if __name__ == "__main__":
    sys.exit(main())

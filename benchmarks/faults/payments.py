"""Pay refunds through a failing gateway while workers are killed, and compare its books with ours.

    .venv/bin/python -m benchmarks.faults.payments

A round is a day. Two workers ask for the same returns and send what is due. Overnight the gateway forgets
its idempotency keys, some paid refunds fail, and staff retry those. The database is backed up after a third
of the rounds and restored after another, and customers ask again for what it forgot. It exits 1 on any
violation.
"""

import argparse
import os
import subprocess
import sys
from collections import Counter
from datetime import UTC, date, datetime
from importlib import import_module
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.faults.backups import forgotten
from frontdesk import Database, support_desk
from frontdesk.adapters.process.fakes import ManualClock
from frontdesk.domain import Line, Money, Order, Payment, Policy
from frontdesk.flows.support import Item, ReturnItems, SignedIn
from tests.databases import PostgresServer

START, PRICE = datetime(2027, 7, 15, 12, tzinfo=UTC), Money.of("20", "USD")
POLICY = Policy("faults", window_days={"default": 365}, confirm_above={"USD": 250}, refund_on="approval")
FAULTS = ("429", "500", "500 after", "lost", "pending", "kill -9")
_AFTER_RESTORE = ("stopped after the restore", "denied after the restore")
_ROOT = Path(__file__).parents[2]


def run(gateway, url, *, orders, rounds, seed=1, name="stripe"):
    """The counts, and the violations. `gateway` is a stand-in with the methods of `StripeStandIn`: `charge`,
    `standing`, `fault`, `after_refund`, `forget_keys`, `finish_pending`, `fail`, `port` and `environment`.

    One that also has `place(order)` is given each order, and gives it back with its own ids.
    """
    random, counts, workers, doomed, deck = Random(seed), Counter(), [], [], []
    clock = ManualClock(START)

    def fault():
        if not deck:  # dealt from a deck, so that even a short run meets each
            deck.extend(random.sample([*FAULTS, None, None], len(FAULTS) + 2))
        counts[drawn := deck.pop()] += 1
        if drawn == "kill -9":
            doomed.append(True)
            return None
        return drawn

    def kill():  # the gateway has made the refund, and its answer is not yet sent
        if doomed and doomed.pop():
            for worker in workers:
                worker.kill()

    def days(length, asked):
        order_ids = [order.id for order in asked]
        gateway.fault, gateway.after_refund = fault, kill
        for _ in range(length):
            command = [sys.executable, "-m", __spec__.name, "--work", url, name, clock.now().isoformat()]
            environment = os.environ | gateway.environment
            workers[:] = [
                subprocess.Popen([*command, *order_ids], env=environment, cwd=_ROOT) for _ in range(2)
            ]
            counts["crashes"] += sum(worker.wait() > 0 for worker in workers)
            _overnight(db, gateway, clock, random, counts)

    def calm_day():
        """So that every return has been asked for, however early the workers were killed."""
        gateway.fault = lambda: None
        _work(db, gateway.port(), clock, [order.id for order in placed])
        _overnight(db, gateway, clock, random, counts)

    with Database(url, clock=clock) as db:
        placed = [_order(gateway, number) for number in range(orders)]
        db.orders.load(placed)
        days(rounds // 3, placed[: orders // 2])
        with forgotten(url):
            days(rounds // 3, placed)
            calm_day()
            db.payments.send()  # the night's retries
        days(rounds - rounds // 3 * 2, placed)
        calm_day()
        for _ in range(12):  # long enough for the sweep to find each late failure
            db.payments.send()
            _overnight(db, gateway, clock, None, counts)
        counts["payouts"] = len(db.staff.payouts())
        return counts, _audit(db, gateway, placed, counts)


def _order(gateway, number):
    """Only a fifth of the charge is returned, so the gateway would take the same refund five times."""
    total, lines = PRICE.times(5), (Line("L1", "Mug", 1, PRICE), Line("L2", "Pan", 1, PRICE.times(4)))
    payment = Payment(gateway.charge(total), "charge", total, "visa 4242")
    order = Order(f"F-{number}", "USD", date(2027, 7, 1), lines, (payment,), date(2027, 7, 5))
    return gateway.place(order) if hasattr(gateway, "place") else order


def _work(db, gateway, clock, order_ids):
    desk = support_desk(None, POLICY, db=db, payments=gateway, clock=clock)
    desk.recover()
    for order in map(db.orders.find, order_ids):
        if order.lines[0].left:
            session = os.urandom(8).hex()
            desk.instruct(session, SignedIn(order.id))
            desk.send(session, ReturnItems((Item(order.lines[0].id, "too_small"),)))
    db.payments.send(all_pending=True)


def _overnight(db, gateway, clock, random, counts):
    clock.advance(hours=25)
    gateway.forget_keys()
    gateway.finish_pending()
    paid = [
        one for one in db.payments.page("paid", limit=1000) if one.reference in gateway.standing(one.charge)
    ]
    for one in random.sample(paid, -(-len(paid) // 20)) if random else ():
        gateway.fail(one.reference)
        counts["late failures"] += 1
    for one in db.payments.page("failed", limit=1000):
        counts["failures without a ticket"] += db.staff.show_ticket(one.ticket).status != "open"
        if one.stopped_by:
            db.payments.settle(one.id, reference=one.stopped_by[0])
        else:
            db.payments.retry(one.id)
        counts["stopped after the restore" if one.stopped_by else "retries"] += 1


def _audit(db, gateway, orders, counts):
    found = [f"{counts[name]} {name}" for name in ("crashes", "failures without a ticket") if counts[name]]
    for order in orders:
        theirs, ours = gateway.standing(order.payments[0].id), db.payments.of_order(order.id)
        if sum(theirs.values()) != PRICE.minor:
            found.append(f"{'Paid twice' if theirs else 'Lost'}: {order.id} has {theirs}")
        elif not ours and not db.orders.find(order.id).lines[0].left:  # an order that is read live shows it
            counts["denied after the restore"] += 1
        elif [payout.status in ("paid", "settled") and payout.reference for payout in ours] != list(theirs):
            found.append(f"Recorded wrongly: {order.id} has {theirs}, but we have {ours}")
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--orders", type=int, default=60, help="on each database (%(default)s)")
    parser.add_argument("--rounds", type=int, default=10, help="(%(default)s)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--payments", default="stripe", help="the adapter (%(default)s)")
    parser.add_argument("--stand-in", default="tests.stripe_stand_in:StripeStandIn", help="(%(default)s)")
    parser.add_argument("--work", nargs="+", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.work:
        import logging

        logging.disable(logging.WARNING)  # one for each fault
        url, name, now, *order_ids = args.work
        with Database(url, clock=(clock := ManualClock(now))) as db:
            return _work(db, name, clock, order_ids)
    module, _, stand_in = args.stand_in.partition(":")
    options = {"orders": args.orders, "rounds": args.rounds, "seed": args.seed, "name": args.payments}
    results = []
    with TemporaryDirectory(prefix="frontdesk-faults-") as folder, PostgresServer() as server:
        for url in (f"{folder}/desk.db", server.url):
            with getattr(import_module(module), stand_in)() as gateway:
                results.append(run(gateway, url, **options))
    (sqlite, violations), (postgres, more) = results
    print("| | SQLite | PostgreSQL |\n|---|--:|--:|")
    for row in ("payouts", *FAULTS, "late failures", "retries", *_AFTER_RESTORE):
        print(f"| {row} | {sqlite[row]:,} | {postgres[row]:,} |")
    print(f"| **violations** | {len(violations)} | {len(more)} |")
    print(*violations, *more, sep="\n", file=sys.stderr)
    return int(bool(violations or more))


if __name__ == "__main__":
    sys.exit(main())

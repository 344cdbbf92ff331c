"""`frontdesk payments`: the payouts of refunds, cancellations and differences."""

import argparse
from collections.abc import Sequence
from operator import attrgetter

from frontdesk.adapters.cli import desk_options
from frontdesk.adapters.cli.database_options import add_actions, add_signature, print_list, run_action, signed
from frontdesk.adapters.cli.output import print_json
from frontdesk.adapters.database import Database
from frontdesk.adapters.database.payout_sender import PAYMENT_STATUSES
from frontdesk.adapters.gateways.connecting import connect
from frontdesk.domain.payout_life import PayoutRecord
from frontdesk.flows.payout_actions import payout_view
from frontdesk.ports.errors import SetupError

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    actions = add_actions(
        parser,
        {"list": _list, "send": _send, "retry": _retry, "settle": _settle, "report": _report, "off": _off},
    )
    actions["list"].add_argument("--status", choices=PAYMENT_STATUSES)
    actions["list"].add_argument("--after", metavar="ID", help="the last id of the page before")
    actions["list"].add_argument("--limit", type=int, default=100, help="at most 1000 (default: 100)")
    desk_options.add_payments(actions["send"])
    for name in ("retry", "settle", "report"):
        actions[name].add_argument("id", help="such as RMA-123456/1")
    for name in ("retry", "settle"):
        add_signature(actions[name])
    for name in ("settle", "report"):
        actions[name].add_argument("--reference", help="the refund's id, as your orders will show it")
    actions["report"].add_argument("status", choices=("paid", "failed"))
    actions["report"].add_argument("--reason", default="", help="why it failed")
    actions["report"].add_argument("--attempt", type=int, default=1, help="after a retry (default: 1)")


def _list(db: Database, args: argparse.Namespace) -> None:
    """list payouts, oldest first, a page at a time"""
    page = db.payments.page(args.status, after=args.after, limit=args.limit)
    has_more = len(page) == args.limit and db.payments.page(args.status, after=page[-1].id, limit=1)
    if args.json:
        print_json({"payments": list(map(payout_view, page)), "next": page[-1].id if has_more else None})
        return
    _print(page)
    if has_more:
        print(f"There are more: add --after {page[-1].id}")


def _send(db: Database, args: argparse.Namespace) -> int:
    """send the pending payouts, and look for late failures; exits 1 while any is pending or has failed"""
    if (gateway := desk_options.payments_of(args)) is None:
        raise SetupError("no_payments", "Name the gateway with --payments.")
    if db.payments.gateway() is None:  # a cron job must not undo `off`
        raise SetupError("payments_off", "This database has no payments port. Start a desk with --payments.")
    connect(db, gateway, has_samples=db.orders.holds("samples"))
    asked = db.payments.send(all_pending=True)
    left = {status: db.payments.count(status) for status in ("pending", "failed")}
    left["pending"] += len(db.payments.writes.waiting())
    if args.json:
        print_json({"asked": asked.total(), **left})
    else:
        print(f"Asked about {asked.total():,}. Pending: {left['pending']:,}. Failed: {left['failed']:,}.")
    return int(any(left.values()))


def _retry(db: Database, args: argparse.Namespace) -> None:
    """order a failed payout again; the running service, or `payments send`, then sends it"""
    _show(signed(db, args, db.payments.retry), args)


def _settle(db: Database, args: argparse.Namespace) -> None:
    """record that a failed payout has been paid another way"""
    _show(signed(db, args, db.payments.settle, reference=args.reference), args)


def _report(db: Database, args: argparse.Namespace) -> None:
    """say how a payout went that your own system was to pay"""
    told = {"reference": args.reference, "reason": args.reason, "attempt": args.attempt}
    _show(db.payments.report(args.id, args.status, **told), args)


def _off(db: Database, args: argparse.Namespace) -> None:
    """stop paying through a gateway; stop the desks that have --payments first"""
    db.payments.disconnect()
    pending = db.payments.count("pending")
    if args.json:
        print_json({"pending": pending})
    else:
        print(f"New payouts are yours to pay, from the events. Still pending at the gateway: {pending:,}.")


def _show(payout: PayoutRecord, args: argparse.Namespace) -> None:
    if args.json:
        print_json(payout_view(payout))
    else:
        _print([payout])


def _print(payouts: Sequence[PayoutRecord]) -> None:
    fields = ("id", "status", "order", "amount", "method", "reference", "ticket", "reason")
    rows = list(map(attrgetter(*fields), payouts))
    header = ("Payment", "Status", "Order", "Amount", "To", "Reference", "Ticket", "Reason")
    print_list("payments", header, rows)

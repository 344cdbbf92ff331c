"""`frontdesk amendments`: the staff's side of cancellations, exchanges and changes."""

import argparse
from datetime import UTC, datetime, time

from attrs import astuple

from frontdesk.adapters.cli.data_options import add_today
from frontdesk.adapters.cli.database_options import (
    add_actions,
    add_signature,
    print_list,
    print_trail,
    run_action,
)
from frontdesk.adapters.cli.output import print_json, print_table, printable
from frontdesk.adapters.database import Database
from frontdesk.adapters.database.staff import AMENDMENT_STATUSES
from frontdesk.adapters.database.views import entry_view, staff_view
from frontdesk.domain.amendments import Amendment

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    changes = {"approve": _approve, "reject": _reject, "receive": _receive, "paid": _paid}
    actions = add_actions(parser, {"list": _list, "show": _show, **changes, "lapse": _lapse})
    actions["list"].add_argument("--status", choices=AMENDMENT_STATUSES, help="only those with this status")
    for name in ("show", *changes):
        actions[name].add_argument("id", type=str.upper, help="such as EXC-123456")
    for name in changes:
        add_signature(actions[name])
    actions["paid"].add_argument(
        "--charge", metavar="ID", help="the payment's id, to which any refund will go"
    )
    actions["paid"].add_argument("--method", help="how it was paid, as in 'visa 4242'")
    add_today(actions["lapse"])


def _list(db: Database, args: argparse.Namespace) -> None:
    """list amendments, oldest first"""
    _print_all(db, db.staff.amendments(args.status), args)


def _show(db: Database, args: argparse.Namespace) -> None:
    """show an amendment, its money, and its audit trail"""
    found, trail = db.staff.show_amendment(args.id), db.staff.trail(args.id)
    if args.json:
        print_json(
            {**staff_view(found, db.payments.held_up()), "trail": [entry_view(entry) for entry in trail]}
        )
    else:
        _print_one(db, found, args)
        print_trail(trail)


def _approve(db: Database, args: argparse.Namespace) -> None:
    """agree to an exchange in review, or confirm that an order can still be changed or cancelled"""
    _print_one(db, db.staff.approve_amendment(args.id, by=args.by, note=args.note), args)


def _reject(db: Database, args: argparse.Namespace) -> None:
    """end an open amendment, and free its units and its stock"""
    _print_one(db, db.staff.reject_amendment(args.id, by=args.by, note=args.note), args)


def _receive(db: Database, args: argparse.Namespace) -> None:
    """record that all of an exchange's goods came back"""
    _print_one(db, db.staff.receive_exchange(args.id, by=args.by, note=args.note), args)


def _paid(db: Database, args: argparse.Namespace) -> None:
    """record that the difference has been paid"""
    paid = db.staff.mark_paid(args.id, charge=args.charge, method=args.method, by=args.by, note=args.note)
    _print_one(db, paid, args)


def _lapse(db: Database, args: argparse.Namespace) -> None:
    """end the swaps whose difference or goods are overdue"""
    # At noon UTC that day has begun in every time zone.
    _print_all(
        db, db.staff.lapse_amendments(args.today and datetime.combine(args.today, time(12), UTC)), args
    )


def _print_all(db: Database, amendments: list[Amendment], args: argparse.Namespace) -> None:
    held_up = db.payments.held_up()
    if args.json:
        print_json({"amendments": [staff_view(one, held_up) for one in amendments]})
        return
    rows = [
        (
            one.id,
            one.change.order,
            one.kind,
            held_up.get(one.id, one.status),
            one.amount,
            one.opened,
            one.pay_by,
            one.send_by,
        )
        for one in amendments
    ]
    print_list("amendments", ("Id", "Order", "Kind", "Status", "Amount", "Opened", "Pay by", "Send by"), rows)


def _print_one(db: Database, one: Amendment, args: argparse.Namespace) -> None:
    held_up = db.payments.held_up()
    if args.json:
        print_json(staff_view(one, held_up))
        return
    change, status = one.change, held_up.get(one.id, one.status)
    print(printable(f"{one.id}, {one.kind.replace('_', ' ')} on order {change.order}: {status}\n"))
    if change.address:
        print(printable(f"Send to: {', '.join(filter(None, astuple(change.address)))}"))
        return
    header = ("Line", "Item", "SKU", "New SKU", "Units", "Paid", "Difference")
    rows = [
        (
            it.line.id,
            it.line.name,
            it.sku or "",
            it.new.sku if it.new else "",
            it.quantity,
            it.paid,
            it.difference,
        )
        for it in change.lines
    ]
    print_table([header, *rows], right=range(4, 7))
    if change.due:
        state = (
            f"paid as {one.payment.id}"
            if one.payment
            else f"due by {one.pay_by}"
            if one.status == "due"
            else "not paid"
        )
        print(printable(f"\nDifference: {change.due}, {state}"))
    if change.waits_for_goods:
        print("Goods: " + ("received" if one.received else "not received"))
    for payout in one.payouts if one.is_open else one.paid_out:
        money = "Reserved" if one.is_open or one.id in held_up else "Refunded"
        print(printable(f"{money}: {payout.amount} to {payout.method} ({payout.charge})"))

"""`frontdesk amendments`: the staff's side of cancellations, exchanges and changes."""

import argparse
from collections.abc import Mapping, Sequence

from attrs import astuple

from frontdesk.adapters.cli.database_options import print_list, run_action, signed
from frontdesk.adapters.cli.order_records import Commands, add_lines, units_in
from frontdesk.adapters.cli.output import print_table, printable
from frontdesk.adapters.database import Database
from frontdesk.adapters.database.staff import Staff
from frontdesk.domain.amendments import Amendment

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    approves = "agree to an exchange in review, or confirm that an order can still be changed or cancelled"
    changes = {
        "approve": _COMMANDS.change(Staff.approve_amendment, approves),
        "reject": _COMMANDS.change(
            Staff.reject_amendment, "end an open one, and free its units and its stock"
        ),
        "receive": _receive,
        "paid": _COMMANDS.change(Staff.mark_paid, "record that the difference was paid", "charge", "method"),
    }
    actions = _COMMANDS.add(parser, changes)
    add_lines(actions["receive"])
    add = actions["paid"].add_argument
    add("--charge", metavar="ID", help="the payment's id, to which any refund will go; needed with a gateway")
    add("--method", help="how it was paid, as in 'visa 4242'")


def _receive(db: Database, args: argparse.Namespace) -> None:
    """record that an exchange's goods came, and exchange those that did"""
    units = units_in(args.line, db.staff.show_amendment(args.id).units)
    _COMMANDS.tell(db, signed(db, args, db.staff.receive_exchange, units), args)


def _print_all(amendments: Sequence[Amendment], held_up: Mapping[str, str]) -> None:
    rows = []
    for ours in amendments:
        status, days = held_up.get(ours.id, ours.status), (ours.opened, ours.pay_by, ours.send_by)
        rows.append((ours.id, ours.order_id, ours.kind, status, ours.amount, *days))
    print_list("amendments", ("Id", "Order", "Kind", "Status", "Amount", "Opened", "Pay by", "Send by"), rows)


def _print_one(ours: Amendment, held_up: Mapping[str, str]) -> None:
    change, status = ours.change, held_up.get(ours.id, ours.status)
    print(printable(f"{ours.id}, {ours.kind.replace('_', ' ')} on order {change.order}: {status}\n"))
    if change.address:
        print(printable(f"Send to: {', '.join(filter(None, astuple(change.address)))}"))
        return
    rows: list[Sequence[object]] = [("Line", "Item", "SKU", "New SKU", "Units", "Paid", "Difference")]
    for units in change.lines:
        skus = (units.sku or "", units.new.sku if units.new else "")
        rows.append((units.line.id, units.line.name, *skus, units.quantity, units.paid, units.difference))
    print_table(rows, right=range(4, 7))
    if change.due:
        unpaid = f"due by {ours.pay_by}" if ours.status == "due" else "not paid"
        state = f"paid as {ours.payment.id}" if ours.payment else unpaid
        print(printable(f"\nDifference: {change.due}, {state}"))
    if ours.bill and ours.bill.url:
        print(f"Link for paying: {ours.bill.url}")
    for payout in ours.overpaid:
        print(printable(f"Overpaid, and refunded: {payout.amount} to {payout.method} ({payout.charge})"))
    if change.waits_for_goods:
        print("Goods: " + ("received" if ours.received else "not received"))
    for payout in ours.payouts if ours.is_open else ours.paid_out:
        money = "Reserved" if ours.is_open or ours.id in held_up else "Refunded"
        print(printable(f"{money}: {payout.amount} to {payout.method} ({payout.charge})"))


_COMMANDS = Commands(Amendment, "EXC-123456", _print_all, _print_one)

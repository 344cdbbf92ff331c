"""`frontdesk returns`: the staff's side of a return."""

import argparse
import re
from collections import Counter
from datetime import UTC, datetime, time

from frontdesk.adapters.cli.data_options import add_today, policy_engine, typed
from frontdesk.adapters.cli.database_options import (
    add_actions,
    add_signature,
    print_list,
    print_trail,
    run_action,
)
from frontdesk.adapters.cli.output import print_json, print_table, printable
from frontdesk.adapters.cli.refund import return_item
from frontdesk.adapters.database import Database
from frontdesk.adapters.database.staff import RETURN_STATUSES
from frontdesk.adapters.database.views import entry_view, staff_view
from frontdesk.adapters.files.policy import reason_code
from frontdesk.domain.errors import RuleError
from frontdesk.domain.money import Money
from frontdesk.domain.return_life import CUTS, UNPAID_ENDS, Return
from frontdesk.ports.errors import SetupError

_UNMATCHED = "Unmatched: the order export may count it without naming it. Later refunds may be too small."

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    changes = {"approve": _approve, "reject": _reject, "receive": _receive}
    actions = add_actions(
        parser, {"list": _list, "show": _show, **changes, "exception": _exception, "lapse": _lapse}
    )
    actions["list"].add_argument("--status", choices=RETURN_STATUSES, help="only those with this status")
    actions["list"].add_argument("--unmatched", action="store_true", help="only the unmatched")
    for name in ("show", *changes):
        actions[name].add_argument("id", type=str.upper, help="such as RMA-123456")
    for name in changes:
        add_signature(actions[name])
    add_today(actions["lapse"])
    actions["receive"].add_argument(
        "--line",
        action="append",
        metavar="L1[:QTY]",
        help="what came, if not everything (repeats; no quantity means all of that line)",
    )
    actions["receive"].add_argument("--deduct", metavar="AMOUNT", help="keep this much back; needs --note")
    add = actions["exception"].add_argument
    add("order", help="the order's id")
    add("--line", action="append", required=True, metavar="L1[:QTY]", help="repeats; no quantity means all")
    add("--reason", required=True, type=typed(reason_code), help="the customer's reason, such as too_small")
    add("--policy", action="append", required=True, metavar="FILE", help="the shop's policy; repeats")
    add("--after", type=str.upper, metavar="ID", help="the order's last exception, if this is a further one")
    add_signature(actions["exception"])


def _list(db: Database, args: argparse.Namespace) -> None:
    """list returns, oldest first"""
    _print_all(
        db, [one for one in db.staff.returns(args.status) if one.unmatched or not args.unmatched], args
    )


def _show(db: Database, args: argparse.Namespace) -> None:
    """show a return, where its money goes, and its audit trail"""
    found, trail = db.staff.show_return(args.id), db.staff.trail(args.id)
    if args.json:
        print_json(
            {**staff_view(found, db.payments.held_up()), "trail": [entry_view(entry) for entry in trail]}
        )
    else:
        _print_one(db, found, args)
        print_trail(trail)


def _approve(db: Database, args: argparse.Namespace) -> None:
    """agree to a return that is in review"""
    _print_one(db, db.staff.approve(args.id, by=args.by, note=args.note), args)


def _reject(db: Database, args: argparse.Namespace) -> None:
    """end an open return unpaid, and free its units"""
    _print_one(db, db.staff.reject(args.id, by=args.by, note=args.note), args)


def _receive(db: Database, args: argparse.Namespace) -> None:
    """record that the goods came, and refund those that did"""
    expected = db.staff.show_return(args.id)
    units = _units(args.line, expected) if args.line else None
    deduction = None if args.deduct is None else Money.of(args.deduct, expected.amount.currency)
    _print_one(db, db.staff.receive(args.id, units, deduction=deduction, by=args.by, note=args.note), args)


def _exception(db: Database, args: argparse.Namespace) -> None:
    """open a return that the policy denies; it needs --note"""
    if (order := db.orders.find(args.order)) is None:
        raise RuleError("unknown_order", f"There is no order {args.order}.")
    items = [return_item(line, args.reason, order) for line in args.line]
    signed = {"by": args.by, "note": args.note, "after": args.after}
    _print_one(db, db.staff.make_exception(order.id, items, policy_engine(args.policy), **signed), args)


def _lapse(db: Database, args: argparse.Namespace) -> None:
    """end the returns whose goods are overdue"""
    # At noon UTC that day has begun in every time zone.
    _print_all(db, db.staff.lapse(args.today and datetime.combine(args.today, time(12), UTC)), args)


def _units(lines: list[str], expected: Return) -> dict[str, int]:
    units: dict[str, int] = {}
    for text in lines:
        counted = None if text in expected.units else re.fullmatch(r"(.+):(-?[0-9]{1,9})", text)
        line, count = (counted[1], int(counted[2])) if counted else (text, expected.units[text])
        if line in units:
            raise SetupError("repeated_line", f"--line names {line} twice.")
        units[line] = count
    return units


def _print_all(db: Database, returns: list[Return], args: argparse.Namespace) -> None:
    held_up = db.payments.held_up()
    if args.json:
        print_json({"returns": [staff_view(one, held_up) for one in returns]})
        return
    rows = [
        (
            one.id,
            one.verdict.order,
            held_up.get(one.id, one.status) + ", unmatched" * one.unmatched,
            one.amount,
            one.opened,
            one.send_by,
        )
        for one in returns
    ]
    print_list("returns", ("Return", "Order", "Status", "Amount", "Opened", "Send by"), rows)
    if any(one.unmatched for one in returns):
        print(f"\n{_UNMATCHED}")


def _print_one(db: Database, one: Return, args: argparse.Namespace) -> None:
    held_up = db.payments.held_up()
    if args.json:
        print_json(staff_view(one, held_up))
        return
    deadline = f", to be sent by {one.send_by}" if one.status == "authorised" and one.send_by else ""
    status = held_up.get(one.id, one.status)
    print(printable(f"{one.id} on order {one.verdict.order}: {status}{deadline}\n"))
    header = ("Line", "Item", "Reason", "Units", "Goods", "Tax", "Fee")
    rows = [(it.line, it.name, it.reason, it.quantity, it.goods, it.tax, it.fee) for it in one.lines]
    print_table([header, *rows], right=range(3, 7))
    money = {"refunded": "Refunded", **dict.fromkeys(UNPAID_ENDS, "Not paid")}.get(status, "Reserved")
    print(f"\n{money}: {one.amount}" + (f", with {one.shipping} for shipping" if one.shipping else ""))
    for payout in one.payouts:
        print(printable(f"  {payout.amount} to {payout.method} ({payout.charge})"))
    _print_shortfall(one)
    if one.deduction:
        print(f"Staff deducted {one.deduction}.")
    if one.cuts:
        print(f"Cut from {one.verdict.refund}: {'; '.join(CUTS[code] for code in one.cuts)}.")
    if one.unmatched:
        print(_UNMATCHED)


def _print_shortfall(one: Return) -> None:
    authorised = Counter[tuple[str, str]]()
    for it in one.verdict.lines:
        authorised[it.line, it.name] += it.quantity
    for (line, name), units in authorised.items():
        if (came := one.units.get(line, 0)) < units:
            print(
                printable(
                    f"{line} {name}: {came} {'accepted' if one.cuts else 'received'}, of {units} authorised."
                )
            )

"""`frontdesk returns`: the staff's side of a return."""

import argparse
from collections import Counter
from collections.abc import Mapping, Sequence

from frontdesk.adapters.cli.data_options import policy_engine, typed
from frontdesk.adapters.cli.database_options import add_signature, print_list, run_action, signed
from frontdesk.adapters.cli.order_records import Commands, add_lines, units_in
from frontdesk.adapters.cli.output import print_table, printable
from frontdesk.adapters.cli.refund import return_item
from frontdesk.adapters.database import Database
from frontdesk.adapters.database.staff import Staff
from frontdesk.adapters.files.policy import reason_code
from frontdesk.domain.errors import RuleError
from frontdesk.domain.money import typed_money
from frontdesk.domain.return_life import CUTS, Return
from frontdesk.domain.waivers import EXCEPTION

_UNMATCHED = "Unmatched: the order export may count it without naming it. Later refunds may be too small."

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    changes = {
        "approve": _COMMANDS.change(Staff.approve, "agree to a return that is in review"),
        "reject": _COMMANDS.change(Staff.reject, "end an open return unpaid, and free its units"),
        "receive": _receive,
    }
    actions = _COMMANDS.add(parser, changes, exception=_exception)
    actions["list"].add_argument("--unmatched", action="store_true", help="only the unmatched")
    add_lines(actions["receive"])
    actions["receive"].add_argument("--deduct", metavar="AMOUNT", help="keep back, as in 7.50; needs --note")
    add = actions["exception"].add_argument
    add("id", metavar="order", help="the order's id")
    add("--line", action="append", required=True, metavar="L1[:QTY]", help="repeats; no quantity means all")
    add("--reason", required=True, type=typed(reason_code), help="the customer's reason, such as too_small")
    add("--policy", action="append", required=True, metavar="FILE", help="the shop's policy; repeats")
    add("--after", type=str.upper, metavar="ID", help="the order's last exception, if this is a further one")
    add_signature(actions["exception"])


def _receive(db: Database, args: argparse.Namespace) -> None:
    """record that the goods came, and refund those that did"""
    expected = db.staff.show_return(args.id)
    units = units_in(args.line, expected.units)
    deduction = None if args.deduct is None else typed_money(args.deduct, expected.amount.currency)
    _COMMANDS.tell(db, signed(db, args, db.staff.receive, units, deduction=deduction), args)


def _exception(db: Database, args: argparse.Namespace) -> None:
    """open a return that the policy denies; it needs --note"""
    if (order := db.orders.find(args.id)) is None:
        raise RuleError("unknown_order", f"There is no order {args.id}.")
    items = [return_item(line, args.reason, order) for line in args.line]
    made = signed(db, args, db.staff.make_exception, items, policy_engine(args.policy), after=args.after)
    _COMMANDS.tell(db, made, args)


def _print_all(returns: Sequence[Return], held_up: Mapping[str, str]) -> None:
    rows = []
    for ours in returns:
        marks = ", store credit" * ours.verdict.as_credit + ", unmatched" * ours.unmatched
        status = held_up.get(ours.id, ours.status) + marks
        rows.append((ours.id, ours.order_id, status, ours.total, ours.opened, ours.send_by))
    print_list("returns", ("Return", "Order", "Status", "Amount", "Opened", "Send by"), rows)
    if any(ours.unmatched for ours in returns):
        print(f"\n{_UNMATCHED}")


def _print_one(ours: Return, held_up: Mapping[str, str]) -> None:
    deadline = f", to be sent by {ours.send_by}" if ours.status == "authorised" and ours.send_by else ""
    status = held_up.get(ours.id, ours.status)
    print(printable(f"{ours.id} on order {ours.verdict.order}: {status}{deadline}\n"))
    header = ("Line", "Item", "Reason", "Units", "Goods", "Tax", "Fee")
    rows = [
        (line.line, line.name, line.reason, line.quantity, line.goods, line.tax, line.fee)
        for line in ours.lines
    ]
    print_table([header, *rows], right=range(3, 7))
    money = "Refunded" if status == "refunded" else "Reserved" if ours.stands else "Not paid"
    print(f"\n{money}: {ours.total}" + (f", with {ours.shipping} for shipping" if ours.shipping else ""))
    for payout in ours.payouts:
        print(printable(f"  {payout.amount} to {payout.method} ({payout.charge})"))
    if ours.verdict.as_credit:
        print(f"  as store credit, with a bonus of {ours.bonus}")
    _print_shortfall(ours)
    if EXCEPTION in ours.verdict.codes:
        print("Staff made an exception.")
    if ours.deduction:
        print(f"Staff deducted {ours.deduction}.")
    if ours.cuts:
        print(f"Cut from {ours.verdict.refund}: {'; '.join(CUTS[code] for code in ours.cuts)}.")
    if ours.unmatched:
        print(_UNMATCHED)


def _print_shortfall(ours: Return) -> None:
    authorised = Counter[tuple[str, str]]()
    for asked in ours.verdict.lines:
        authorised[asked.line, asked.name] += asked.quantity
    came, verb = ours.units, "accepted" if ours.cuts else "received"
    for (line, name), units in authorised.items():
        if came[line] < units:
            print(printable(f"{line} {name}: {came[line]} {verb}, of {units} authorised."))


_COMMANDS = Commands(Return, "RMA-123456", _print_all, _print_one)

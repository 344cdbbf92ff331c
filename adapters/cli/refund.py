"""frontdesk refund: the verdict on a return, line by line."""

import argparse
from collections.abc import Iterator, Sequence
from datetime import date

from attrs import asdict, evolve

from frontdesk.adapters.cli import data_options
from frontdesk.adapters.cli.output import add_json, print_json, print_table, printable, styled
from frontdesk.adapters.files.policy import reason_code
from frontdesk.adapters.files.problems import hint, shown
from frontdesk.domain.errors import RuleError
from frontdesk.domain.ledger import Ledger
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Order
from frontdesk.domain.policy import NO_REASON, REASONS, Policy
from frontdesk.domain.policy_rules import PolicyRule
from frontdesk.domain.stays import format_date
from frontdesk.domain.verdicts import ReturnItem, Verdict

_DECISIONS = {
    "approve": ("green", "{refund} would be refunded without a further question."),
    "confirm": ("yellow", "{refund} would be offered, and wait for the customer's yes."),
    "deny": ("red", "Nothing would be refunded."),
}
_SWITCHES = {  # when true, and when false
    "allow_final_sale": ("a final sale can go back", "a final sale cannot go back"),
    "refund_shipping": ("shipping is refunded", "shipping is not refunded"),
    "review": ("staff must agree", "no review for its reason"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--order", required=True, metavar="ID")
    parser.add_argument(
        "--line",
        action="append",
        metavar="L1[:QTY]",
        help="repeats; with no quantity, all that remain (default: every line)",
    )
    parser.add_argument(
        "--reason",
        type=data_options.typed(reason_code),
        help=f"{', '.join(REASONS)}, or one of the policy's own (required, unless the policy asks for none)",
    )
    parser.add_argument("--opened", action="store_true", help="the customer says that they opened the items")
    parser.add_argument("--credit", action="store_true", help="the customer takes the offer of store credit")
    data_options.add_shop_data(parser)
    data_options.add_today(parser)
    add_json(parser)
    data_options.add_reading(parser)


def run(args: argparse.Namespace) -> None:
    orders, engine = data_options.shop_data(args)
    order = data_options.find_order(orders, args.order)
    policy = engine.policy_for(order)
    today = data_options.today(args, policy.timezone)
    asked = args.line or [line.id for line in order.lines]
    reason = _reason(args.reason, policy)
    request = [evolve(return_item(line, reason, order), opened=args.opened) for line in asked]
    verdict = engine.adjudicate(order, request, today, as_credit=args.credit)
    if args.json:
        print_json(_as_json(verdict, today))
    else:
        _explain(verdict, order, policy, today)


def _reason(typed: str | None, policy: Policy) -> str:
    if (reason := typed or NO_REASON) not in policy.known_reasons:
        fault = f"--reason: {shown(typed)} is not a reason." if typed else "This policy needs a --reason."
        raise RuleError("unknown_reason", fault + hint(typed or "", policy.known_reasons))
    return reason


def return_item(typed: str, reason: str, order: Order) -> ReturnItem:
    # A line's own id may hold a colon, as gid://shop/LineItem/1 does.
    line, colon, quantity = (
        (typed, "", "") if order.line(typed) or ":" not in typed else typed.rpartition(":")
    )
    if colon and not (quantity.isdecimal() and len(quantity) < 10):
        raise RuleError("bad_quantity", f"--line {typed}: a quantity is a whole number, 1 or more.")
    alike = [listed.id for listed in order.lines if listed.id.casefold() == line.casefold()]
    return ReturnItem(alike[0] if len(alike) == 1 else line, reason, int(quantity) if colon else None)


def _as_json(verdict: Verdict, today: date) -> dict[str, object]:
    return {
        **asdict(verdict, recurse=False),
        "currency": verdict.refund.currency,
        "credit": verdict.credit,
        "today": today,
        "lines": [{**asdict(line, recurse=False), "refund": line.refund} for line in verdict.lines],
        "denied": [asdict(line) for line in verdict.denied],
        "settings": [asdict(setting) for setting in verdict.settings],
        "payouts": [asdict(payout, recurse=False) for payout in verdict.payouts],
    }


def _explain(verdict: Verdict, order: Order, policy: Policy, today: date) -> None:
    colour, meaning = _DECISIONS[verdict.decision]
    print(printable(f"Order {order.id}, under the policy {policy.name!r}, on {format_date(today)}\n"))
    if verdict.lines:
        print_table(list(_rows(verdict)), right=range(2, 7))
        print()
    print(f"{styled(verdict.decision.capitalize(), colour)}: {meaning.format(refund=verdict.refund)}")
    for note in _notes(verdict, order, policy):
        print(f"  {printable(note)}")
    if verdict.rules:
        print()
        print_table([("Rule", "Sets", "For"), *_rule_rows(verdict, policy)])


def _rule_rows(verdict: Verdict, policy: Policy) -> Iterator[Sequence[object]]:
    for rule in policy.rules:
        given = [ruled for ruled in verdict.settings if ruled.rule == rule.name]
        for setting in dict.fromkeys(ruled.setting for ruled in given):
            lines = ", ".join(ruled.line for ruled in given if ruled.setting == setting)
            yield rule.name, _setting(rule, setting, verdict.refund.currency), lines


def _setting(rule: PolicyRule, setting: str, currency: str) -> str:
    match setting:
        case "window" if rule.window_ends:
            return f"a window that ends on {format_date(rule.window_ends)}"
        case "window":
            return f"a window of {rule.window_days} days from {rule.window_from}"
        case "fee" if rule.fee:
            return f"a fee of {Money.of(rule.fee[currency], currency)} for each unit"
        case "fee":
            return f"a fee of {rule.fee_percent:f}%" if rule.fee_percent else "no fee"
        case "jobs":
            return f"the jobs: {', '.join(rule.jobs or ()) or 'none'}"
        case "deny":
            return "a denial"
        case "refund_as":
            return f"a refund as {rule.refund_as}"
    return _SWITCHES[setting][not getattr(rule, setting)]


def _rows(verdict: Verdict) -> Iterator[Sequence[object]]:
    yield "Line", "Item", "Units", "Goods", "Tax", "Fee", "Refund"
    for line in verdict.lines:
        yield line.line, line.name, line.quantity, line.goods, line.tax, line.fee, line.refund
    cut = verdict.refund - sum((line.refund for line in verdict.lines), verdict.shipping)
    for name, amount in (("Shipping", verdict.shipping), ("More than is left to refund", cut)):
        if amount:
            yield "", name, "", "", "", "", amount
    yield "", "Total", "", "", "", "", verdict.refund


def _notes(verdict: Verdict, order: Order, policy: Policy) -> Iterator[str]:
    for line in verdict.denied:
        name = line.line if line.name == line.line else f"{line.line} {line.name}"
        if line.code != "nothing_left_to_refund":  # which is about the order, and is told once below
            yield f"{name}: {line.why} ({line.code})"
    ledger, limit = Ledger.of(order), policy.confirm_above.get(order.currency)
    paid = f"Of {ledger.captured} captured, {ledger.refunded} is already refunded."
    reasons = {
        "above_limit": f"The policy sets no limit in {order.currency} under which to approve."
        if limit is None
        else f"It is above the limit of {Money.of(limit, order.currency)}.",
        "restocking_fee": "A restocking fee is kept."
        if any(ruled.setting == "fee" for ruled in verdict.settings)
        else "A restocking fee is kept on opened items.",
        "capped_at_paid": paid,
        "nothing_left_to_refund": f"Nothing is left to refund. {paid}",
        "staff_review": "Staff must agree first.",
        "store_credit": f"It is paid as {verdict.credit} of store credit, and no money goes back.",
    }
    yield from (f"{reasons[code]} ({code})" for code in verdict.codes if code in reasons)
    yield from (f"{part.amount} goes back to {part.method} ({part.charge})." for part in verdict.payouts)
    if verdict.credit and not verdict.as_credit:
        yield f"The customer may take {verdict.credit} of store credit instead."
    if verdict.paid_on_receipt:
        yield "The money moves once the goods are received."

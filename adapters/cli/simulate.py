"""frontdesk simulate: the same return requests under two policies."""

import argparse
from collections.abc import Iterable, Mapping
from datetime import date
from typing import NamedTuple

from attrs import evolve

from frontdesk.adapters.cli import data_options
from frontdesk.adapters.cli.output import add_json, print_json, print_table
from frontdesk.adapters.files.policy import load_policy
from frontdesk.adapters.files.problems import Report, shown
from frontdesk.adapters.files.return_requests import ReturnRequest, read_requests
from frontdesk.domain.errors import RuleError
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Order, Payment
from frontdesk.domain.returns import PolicyEngine
from frontdesk.domain.verdicts import Verdict
from frontdesk.domain.words import order_key

_PLAIN_REASON = "no_longer_needed"


class _Outcome(NamedTuple):
    request: ReturnRequest
    day: date
    current: Verdict
    proposed: Verdict

    @property
    def changed(self) -> bool:
        now, then = (
            (verdict.decision, verdict.refund, verdict.needs_review, verdict.paid_on_receipt)
            for verdict in (self.current, self.proposed)
        )
        return now != then


class _Shop:
    """The orders as they would stand under one policy, if every customer accepted every offer."""

    def __init__(self, engine: PolicyEngine, orders: Mapping[str, Order]) -> None:
        self._engine, self._orders = engine, dict(orders)

    def judge(self, request: ReturnRequest, day: date) -> Verdict:
        order = self._orders[order_key(request.order)]
        known = self._engine.policy_for(order).known_reasons  # the other policy may have more
        items = [
            item if item.reason in known else evolve(item, reason=_PLAIN_REASON) for item in request.items
        ]
        verdict = self._engine.adjudicate(order, items, day)
        lines = tuple(
            evolve(
                line,
                returned=line.returned + sum(back.quantity for back in verdict.lines if back.line == line.id),
            )
            for line in order.lines
        )
        self._orders[order_key(order.id)] = evolve(
            order,
            lines=lines,
            payments=(*order.payments, Payment(request.place, "refund", verdict.refund, "simulated")),
            shipping_refunded=order.shipping_refunded or bool(verdict.shipping),
        )
        return verdict


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Rows of one order and date form one request. Requests are judged in date order, "
        "as if every offer were accepted."
    )
    parser.add_argument(
        "requests",
        metavar="REQUESTS",
        help="CSV or XLSX with the columns order, line and reason; optionally quantity, date and opened",
    )
    parser.add_argument(
        "--proposed",
        required=True,
        metavar="FILE",
        help="the policy to try, as if it had always been in force",
    )
    data_options.add_shop_data(parser)
    data_options.add_today(parser)
    add_json(parser)
    data_options.add_reading(parser)


def run(args: argparse.Namespace) -> None:
    orders, current = data_options.shop_data(args)
    proposed = PolicyEngine(evolve(load_policy(args.proposed), effective=date.min))
    outcomes = _outcomes(args, orders, current, proposed)
    changes, totals = [outcome for outcome in outcomes if outcome.changed], _totals(outcomes)
    if args.json:
        print_json(
            {
                "requests": len(outcomes),
                "changed": len(changes),
                "changes": [_as_json(change) for change in changes],
                "totals": totals,
            }
        )
        return
    print(f"Requests: {len(outcomes):,}. Changed by the proposed policy: {len(changes):,}.\n")
    if changes:
        header = ("Order", "Lines", "Date", "Current", "Proposed", "Difference")
        print_table([header, *map(_as_row, changes)], right=(5,))
        print()
    sums = [(currency, *total.values()) for currency, total in totals.items()]
    print_table([("Refunds", "Current", "Proposed", "Difference"), *sums], right=(1, 2, 3))


def _outcomes(
    args: argparse.Namespace, exported: Iterable[Order], current: PolicyEngine, proposed: PolicyEngine
) -> list[_Outcome]:
    report, timezone = Report(args.requests), current.policies[-1].timezone
    requests = read_requests(report, data_options.reading(args), (*current.policies, *proposed.policies))
    today = data_options.today(args, timezone)
    wanted = {order_key(request.order) for request in requests}
    orders = {key: order for order in exported if (key := order_key(order.id)) in wanted}
    shops, outcomes = (_Shop(current, orders), _Shop(proposed, orders)), []
    for request in sorted(requests, key=lambda request: request.day or today):
        day = request.day or today
        if order_key(request.order) not in orders:
            report.refuse(request.place, f"There is no order {shown(request.order)}.")
            continue
        try:
            outcomes.append(_Outcome(request, day, *(shop.judge(request, day) for shop in shops)))
        except RuleError as error:
            report.refuse(request.place, error.message)
    report.close()
    return outcomes


def _totals(outcomes: Iterable[_Outcome]) -> dict[str, dict[str, Money]]:
    """By currency, as currencies are never added together."""
    sums: dict[str, tuple[Money, Money]] = {}
    for outcome in outcomes:
        currency = outcome.current.refund.currency
        now, then = sums.get(currency, (Money(0, currency),) * 2)
        sums[currency] = now + outcome.current.refund, then + outcome.proposed.refund
    return {
        currency: {"current": now, "proposed": then, "difference": then - now}
        for currency, (now, then) in sums.items()
    }


def _as_json(outcome: _Outcome) -> dict[str, object]:
    verdicts = {"current": outcome.current, "proposed": outcome.proposed}
    return {
        "order": outcome.current.order,
        "lines": [item.line for item in outcome.request.items],
        "date": outcome.day,
        "currency": outcome.current.refund.currency,
        **{
            side: {
                "decision": verdict.decision,
                "refund": verdict.refund,
                "codes": verdict.codes,
                "rules": verdict.rules,
                "paid_on_receipt": verdict.paid_on_receipt,
            }
            for side, verdict in verdicts.items()
        },
        "difference": outcome.proposed.refund - outcome.current.refund,
    }


def _as_row(outcome: _Outcome) -> tuple[object, ...]:
    lines = ", ".join(item.line for item in outcome.request.items)
    now, then = outcome.current, outcome.proposed
    return now.order, lines, outcome.day, _summary(now), _summary(then), then.refund - now.refund


def _summary(verdict: Verdict) -> str:
    amount = "" if verdict.decision == "deny" else f" {verdict.refund}"
    notes = (*verdict.codes, *(["on receipt"] if verdict.paid_on_receipt else []))
    rules = f" by {', '.join(map(repr, verdict.rules))}" if verdict.rules else ""
    return f"{verdict.decision}{amount}" + (f" ({', '.join(notes)})" if notes else "") + rules

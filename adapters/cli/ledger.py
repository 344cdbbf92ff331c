"""frontdesk ledger: what an order should have cost, beside what was taken for it."""

import argparse
from collections.abc import Iterator, Sequence

from attrs import asdict

from frontdesk.adapters.cli import data_options
from frontdesk.adapters.cli.output import add_json, print_json, print_table, printable
from frontdesk.domain.ledger import Ledger
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Order, Payment


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--order", required=True, metavar="ID")
    data_options.add_orders(parser)
    data_options.add_today(parser)
    add_json(parser)
    data_options.add_reading(parser)


def run(args: argparse.Namespace) -> None:
    order = data_options.find_order(data_options.orders(args), args.order)
    ledger = Ledger.of(order)
    sums = {
        "total": ledger.total,
        "captured": ledger.captured,
        "refunded": ledger.refunded,
        "overcharged": ledger.overcharged,
        "refundable": ledger.refundable,
    }
    if args.json:
        payments = [asdict(payment, recurse=False) for payment in order.payments]
        facts = {"order": order.id, "currency": order.currency, "duplicates": ledger.duplicates}
        print_json({**facts, **sums, "payments": payments})
        return
    print(printable(f"Order {order.id}\n"))
    print_table([("Bill", "Amount"), *_bill(order), ("Total", ledger.total)], right=(1,))
    print()
    header = ("Payment", "Kind", "Method", "Status", "Amount", "Note")
    print_table([header, *(_payment(payment, ledger) for payment in order.payments)], right=(4,))
    print("\n" + " ".join(f"{name.capitalize()}: {amount}." for name, amount in sums.items()))


def _bill(order: Order) -> Iterator[tuple[str, Money]]:
    nothing = Money(0, order.currency)
    for line in order.lines:
        yield f"{line.id} {line.name}, {line.quantity} x {line.unit_price}", line.value + line.discount
        yield from _unless_nothing(("  discount", nothing - line.discount), ("  tax", order.added_tax(line)))
    yield from _unless_nothing(
        ("Order discount", nothing - order.discount), ("Shipping", order.shipping), ("Tip", order.tip)
    )


def _unless_nothing(*entries: tuple[str, Money]) -> list[tuple[str, Money]]:
    return [(name, amount) for name, amount in entries if amount]


def _payment(payment: Payment, ledger: Ledger) -> Sequence[object]:
    note = f"reverses {payment.reverses}" if payment.reverses else ""
    if payment.id in ledger.duplicates:
        note = "duplicate"
    elif payment.status == "failed" or (payment.kind, payment.status) == ("charge", "pending"):
        note = "counts for nothing"
    return payment.id, payment.kind, payment.method, payment.status, payment.amount, note

"""Collecting a swap's difference by Shopify's invoice, which asks for the whole balance of the order.

A swap would make that balance only once it is carried out there, and a return that has been processed cannot
be undone. So the difference is put on the order as a line of its own, with no goods and no tax. The line is
taken off when the swap is carried out or falls through, and until then the goods are as they were.

Each step says whether it has changed the order.
"""

from datetime import datetime
from fractions import Fraction

from frontdesk.adapters.shopify import queries
from frontdesk.adapters.shopify.claims import claim, wait_for
from frontdesk.adapters.shopify.client import Client, Node, Refused
from frontdesk.adapters.shopify.mapping import (
    BillLine,
    amount_of,
    balance_of,
    bills_of,
    method_of,
    money_input,
    status_of,
    uncaptured,
)
from frontdesk.adapters.shopify.reading import number, order_at
from frontdesk.domain.amendments import Amendment
from frontdesk.ports.billing import BillPayment, BillRequest

_MOST_MAILS = 2  # the second only if Shopify did not confirm the first


def title_of(request: BillRequest) -> str:
    """The customer sees it on the invoice, whatever their language."""
    return f"{request.record.id}: +{request.amount}"


def add_bill(client: Client, node: Node, request: BillRequest) -> bool:
    title = title_of(request)
    if any(bill.title == title for bill in bills_of(node)):
        return False
    if balance := balance_of(node):
        raise Refused(f"The order has a balance of {balance} at Shopify, which an invoice would include.")
    wait_for(node, title, "add")
    edit = client.mutate(queries.BEGIN_EDIT, id=node["id"])["calculatedOrder"]["id"]
    client.mutate(queries.ADD_BILL, id=edit, title=title, price=money_input(request.amount))
    earlier = [number(paid) for paid in node["transactions"]]
    claim(client, node, title, "add", swap=request.record.id, earlier=earlier)
    client.mutate(queries.COMMIT_EDIT, id=edit, note=f"frontdesk {request.record.id}")
    return True


def mail_bill(client: Client, node: Node, swap: Amendment) -> bool:
    """Only once the desk has stored the bill, so that no payment can come while nobody is watching."""
    bill = next((bill for bill in bills_of(node) if swap.bill and swap.bill.reference == bill.title), None)
    if bill is None or bill.mark["step"] not in ("add", "mail") or _since(node, bill):
        return False
    wait_for(node, bill.title, "mail")
    if (mails := bill.mark.get("mails", 0)) >= _MOST_MAILS:
        raise Refused("Shopify has not confirmed that it mailed the invoice. If it did not, send it there.")
    if balance_of(node) != bill.amount:
        raise Refused(f"Shopify's invoice would ask for {balance_of(node)}, and {bill.amount} is due.")
    claim(client, node, bill.title, "mail", mails=mails + 1)
    client.mutate(queries.SEND_INVOICE, id=node["id"])
    claim(client, order_at(client, node["id"]), bill.title, "mailed")
    return True


def remove_bill(client: Client, node: Node, swap: Amendment) -> bool:
    """A paid line stays while the goods are on their way back, or Shopify would show a refund as owed."""
    for bill in bills_of(node):
        is_owed = swap.status != "authorised" and bill.amount <= swap.change.due
        is_kept = swap.is_open and (is_owed or _shows_payment(node, swap))
        if bill.mark["swap"] == swap.id and bill.item["unfulfilledQuantity"] and not is_kept:
            wait_for(node, bill.title, "remove")
            edit = client.mutate(queries.BEGIN_EDIT, id=node["id"])["calculatedOrder"]["id"]
            line = f"gid://shopify/CalculatedLineItem/{number(bill.item)}"
            client.mutate(queries.SET_QUANTITY, id=edit, line=line, quantity=0)
            claim(client, node, bill.title, "remove")
            client.mutate(queries.COMMIT_EDIT, id=edit, note=f"frontdesk {swap.id}")
            return True
    return False


def record_payment(client: Client, node: Node, swap: Amendment) -> bool:
    """A difference that was paid outside Shopify is recorded there, or its invoice could be paid as well.

    Shopify can mark only the whole balance as paid, and would capture an authorisation to do so.
    """
    if swap.status != "completed" or swap.payment is None or _shows_payment(node, swap):
        return False
    is_recorded = any(
        paid["manualPaymentGateway"] and amount_of(node, paid) == swap.payment.amount
        for paid in node["transactions"]
        if number(paid) not in swap.earlier_payments
    )
    is_billed = any(bill.item["refundableQuantity"] for bill in bills_of(node))
    if is_recorded or is_billed or uncaptured(node) or balance_of(node) != swap.payment.amount:
        return False
    client.mutate(queries.MARK_PAID, id=node["id"])
    return True


def payments_for(node: Node, request: BillRequest) -> list[BillPayment]:
    """Shopify ties a payment to the order alone, and the merchant may send invoices too.

    So one counts if it is of this amount, and no later bill of that amount may be meant. Beyond the one that
    is awaited, it counts only as far as the order is overpaid, since the desk will refund it.
    """
    swap, alike = request.record, [bill for bill in bills_of(node) if bill.amount == request.amount]
    titles = [bill.title for bill in alike]
    if request.reference not in titles:
        return []
    bill, *later = alike[titles.index(request.reference) :]
    is_awaited = swap.bill is not None and swap.bill.reference == bill.title
    made = [paid for paid in _since(node, bill) if not any(paid in _since(node, other) for other in later)]
    known = [paid for paid in made if number(paid) in swap.billed_payments]
    new = [paid for paid in made if paid not in known and (is_awaited or not paid["manualPaymentGateway"])]
    fitting = [paid for paid in new if amount_of(node, paid) == bill.amount]
    if is_awaited and not fitting and any(map(_has_cleared, new)) and balance_of(node) < bill.amount:
        raise Refused(f"The order was paid another amount than {bill.amount}. Mark it paid, or refund that.")
    is_paid_elsewhere = swap.payment is not None and not _shows_payment(node, swap)
    surplus = max(round(Fraction(-balance_of(node).minor, bill.amount.minor)), 0)
    fitting.sort(key=_has_cleared, reverse=True)
    counted = known + fitting[: surplus + (is_awaited or is_paid_elsewhere)]
    return [
        BillPayment(
            *(number(paid), bill.amount, method_of(paid)),
            *(datetime.fromisoformat(paid["createdAt"]), _has_cleared(paid)),
        )
        for paid in made
        if paid in counted
    ]


def _since(node: Node, bill: BillLine) -> list[Node]:
    """The payments begun since the bill was made. One that was captured or voided gives way to that step."""
    steps = [paid for paid in node["transactions"] if status_of(paid) != "failed"]
    followed = [paid["parentTransaction"] for paid in steps]
    return [
        paid
        for paid in steps
        if paid["kind"] in ("SALE", "CAPTURE", "AUTHORIZATION")
        and (_has_cleared(paid) or {"id": paid["id"]} not in followed)
        and number(paid["parentTransaction"] or paid) not in bill.mark["earlier"]
        and number(paid) not in bill.mark["earlier"]
    ]


def _has_cleared(paid: Node) -> bool:
    return paid["kind"] != "AUTHORIZATION" and status_of(paid) == "succeeded"


def _shows_payment(node: Node, swap: Amendment) -> bool:
    return swap.payment is not None and swap.payment.id in map(number, node["transactions"])

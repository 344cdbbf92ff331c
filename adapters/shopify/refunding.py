"""The `Payments` port: each payout is one Shopify refund, and the first also carries the lines."""

from collections import Counter
from collections.abc import Sequence
from uuid import NAMESPACE_URL, uuid5

from frontdesk.adapters.shopify import queries
from frontdesk.adapters.shopify.client import API_VERSION, Client, Node, ShopifyError
from frontdesk.adapters.shopify.mapping import (
    is_shipping_refunded,
    lines_of,
    note_for,
    payment_id,
    payments_of,
    signed,
    stage_of,
    status_of,
)
from frontdesk.adapters.shopify.reading import number, order_named, whole
from frontdesk.domain.amendments import Amendment
from frontdesk.domain.line_matching import match_lines
from frontdesk.domain.money import Money
from frontdesk.domain.return_life import Return, line_marks
from frontdesk.ports.errors import SetupError
from frontdesk.ports.payment_gateway import GatewayRefund, PaymentRequest, PaymentResult

SCOPES = (
    "write_orders",
    "read_products",
    "read_returns",
    "read_locations",
    "read_merchant_managed_fulfillment_orders",
    "read_third_party_fulfillment_orders",
)
# Only an error about one of these shows that no refund was made. Another may mean that one is under way.
_REFUSABLE = {"transactions", "refundLineItems", "shipping", "currency", "orderId"}


class Unpayable(Exception):
    """The order at Shopify no longer allows the refund. The text is for staff."""


class ShopifyPayments:
    name = "shopify"
    is_live = True  # even a development store has none of the sample orders

    def __init__(self, client: Client) -> None:
        self._client = client

    def send(self, request: PaymentRequest) -> PaymentResult:
        node = self._order(request)
        if made := _made(node, request):
            return _result(made)
        try:
            refund = {"transactions": [_transaction(node, request)]}
            if request.record is not None:
                goods = goods_of(node, request.record)  # every payout is checked against them
                refund |= goods if request.payout == f"{request.record.id}/1" else {}
            return _result(create_refund(self._client, node, request.payout, request.key, refund))
        except Unpayable as refusal:
            # Another process may have sent this key since the order was read, and be the cause.
            return self.look_up(request) or PaymentResult("failed", reason=str(refusal))

    def look_up(self, request: PaymentRequest) -> PaymentResult | None:
        made = _made(self._order(request), request)
        return _result(made) if made else None

    def list_refunds(self, request: PaymentRequest, charges: Sequence[str]) -> Sequence[GatewayRefund]:
        node = self._order(request)
        records = {payment_id(paid, refund): refund for refund in node["refunds"] for paid in refund["paid"]}
        return [
            GatewayRefund(
                *(payment.id, payment.reverses or request.charge, payment.amount),
                "paid" if payment.status == "succeeded" else payment.status,
                key=signed(record, "key"),
                has_lines=bool(record["refunded"]),
            )
            for payment in payments_of(node)
            if payment.kind == "refund"
            for record in [records.get(payment.id, {"note": None, "refunded": ()})]
        ]

    def check(self) -> str:
        try:
            account = self._client.call(queries.ACCOUNT)
            scopes = {scope["handle"] for scope in account["currentAppInstallation"]["accessScopes"]}
            scopes |= {scope.replace("write_", "read_") for scope in scopes}
            if lacking := [scope for scope in SCOPES if scope not in scopes]:
                raise SetupError(
                    "missing_scope", f"The Shopify app lacks these scopes: {', '.join(lacking)}."
                )
            # An app may have the scopes, and still be denied its customers' emails and addresses.
            if newest := self._client.call(queries.SEARCH, query="")["orders"]["nodes"]:
                self._client.call(queries.ORDER, id=newest[0]["id"])
        except ShopifyError as error:
            raise SetupError(error.code, error.message) from None
        kind = "development" if account["shop"]["plan"]["partnerDevelopment"] else "live"
        reach = "all orders" if "read_all_orders" in scopes else "only 60 days of orders (no read_all_orders)"
        return f"the {kind} Shopify store {account['shop']['name']!r}, API {API_VERSION}, with {reach}"

    def _order(self, request: PaymentRequest) -> Node:
        node = order_named(self._client, request.order)
        if node is None:  # it may have been refunded under this key before it went out of sight
            message = f"Shopify does not show {request.order}. After 60 days that needs read_all_orders."
            raise ShopifyError("unknown_order", message)
        return node


def create_refund(client: Client, node: Node, payout: str, key: str, parts: Node) -> Node:
    """Look for the key in the order first: Shopify forgets an idempotency key after a day."""
    refund = {"orderId": node["id"], "currency": node["presentmentCurrencyCode"], "notify": False}
    refund |= parts | {"note": note_for(payout, key)}
    once = str(uuid5(NAMESPACE_URL, f"{node['id']}/{key}"))
    answer = client.call(queries.REFUND, input=refund, key=once)["refundCreate"]
    if answer["refund"]:
        made: Node = whole(client, answer["refund"])
        return made
    errors = answer["userErrors"]
    said = f"Shopify refused the refund: {'; '.join(error['message'] for error in errors)}"
    if errors and all(_REFUSABLE & set(error["field"] or ()) for error in errors):
        raise Unpayable(said)
    raise ShopifyError("shopify_refused", said)


def goods_of(node: Node, record: Return | Amendment) -> Node:
    """The lines and the shipping of a refund's input. Raises `Unpayable` if they have gone another way."""
    if any(signed(refund, "subject") == record.id and refund["refunded"] for refund in node["refunds"]):
        return {}
    if isinstance(record, Return):
        marks, units, shipping = list(line_marks(record)), record.units, record.shipping
    else:
        marks, shipping = [changed.line for changed in record.change.lines], record.change.shipping
        units = Counter({changed.line.id: changed.quantity for changed in record.change.lines})
    is_cancellation = isinstance(record, Amendment)
    parts: Node = {"shipping": {"fullRefund": True}} if shipping and not is_shipping_refunded(node) else {}
    if is_cancellation and node["cancelledAt"]:  # which has taken the lines off
        return parts
    if is_cancellation and stage_of(node) != "open":
        raise Unpayable("The order is no longer waiting to be packed, so its items may still be sent.")
    lines = {line.id: line for line in lines_of(node)}
    ids = match_lines([mark for mark in marks if mark.id not in lines], list(lines.values()))
    items = []
    for was, quantity in units.items():
        line = lines.get(ids.get(was, was))
        if line is None or line.left < quantity:
            raise Unpayable(f"Shopify shows that units of {record.id} were refunded or returned meanwhile.")
        item = {"lineItemId": f"gid://shopify/LineItem/{line.id}", "quantity": quantity}
        # Only CANCEL takes units off what is to be sent. Staff restock a return once they have seen it.
        how = {"restockType": "CANCEL", "locationId": _location(node, line.id)}
        items.append(item | (how if is_cancellation else {"restockType": "NO_RESTOCK"}))
    return parts | {"refundLineItems": items}


def _location(node: Node, line_id: str) -> str | None:
    for work in node["work"]:
        is_there = any(
            number(it["lineItem"]) == line_id and it["remainingQuantity"] for it in work["assigned"]
        )
        if is_there and work["status"] in ("OPEN", "SCHEDULED") and work["assignedLocation"]["location"]:
            return str(work["assignedLocation"]["location"]["id"])
    return None


def _transaction(node: Node, request: PaymentRequest) -> Node:
    payments = [
        payment for payment in payments_of(node) if payment.amount.currency == request.amount.currency
    ]
    charges = [
        payment
        for payment in payments
        if (payment.id, payment.kind, payment.status) == (request.charge, "charge", "succeeded")
    ]
    if not charges:
        raise Unpayable(f"The order has no charge {request.charge} in {request.amount.currency} at Shopify.")
    back = (
        payment.amount
        for payment in payments
        if payment.reverses == request.charge and payment.status != "failed"
    )
    left = charges[0].amount - Money.sum(back, request.amount.currency)
    if request.amount > left:
        raise Unpayable(f"Only {left} is left of the charge {request.charge} at Shopify.")
    charge = next(paid for paid in node["transactions"] if number(paid) == request.charge)
    if charge["manualPaymentGateway"]:  # Shopify would record a success, and move no money
        raise Unpayable(f"The order was paid by {charges[0].method}, so the money must be sent back by hand.")
    return {
        "orderId": node["id"],
        "parentId": charge["id"],
        "kind": "REFUND",
        "gateway": charge["gateway"],
        "amount": str(request.amount.amount),
    }


def _made(node: Node, request: PaymentRequest) -> Node | None:
    """Once its transaction is known, a refund is found whatever has become of its note."""
    known = (request.reference or "").rpartition("/")[2]
    for refund in node["refunds"]:
        if known in map(number, refund["paid"]) if known else signed(refund, "key") == request.key:
            made: Node = refund
            return made
    return None


def _result(refund: Node) -> PaymentResult:
    """A refund is only a record. Its transactions say whether money moved."""
    standing = [paid for paid in refund["paid"] if status_of(paid) != "failed"]
    if not refund["paid"]:
        return PaymentResult("pending", reason="Shopify shows the refund with no transaction yet.")
    reference = payment_id((standing or refund["paid"])[0], refund)
    if not standing:
        why = refund["paid"][0]["errorCode"] or refund["paid"][0]["status"]
        return PaymentResult("failed", reference, f"The gateway did not pay Shopify's refund: {why}.")
    return PaymentResult(
        "paid" if all(paid["status"] == "SUCCESS" for paid in standing) else "pending", reference
    )

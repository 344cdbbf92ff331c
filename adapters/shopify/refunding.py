"""The `Payments` port: each payout is one Shopify refund, made once the order shows what it is for.

It issues store credit too, and is the `Billing` port.
"""

from collections.abc import Callable, Sequence
from uuid import NAMESPACE_URL, uuid5

from frontdesk.adapters.shopify import invoicing, queries
from frontdesk.adapters.shopify.claims import claim
from frontdesk.adapters.shopify.client import API_VERSION, Client, Node, Refused, ShopifyError
from frontdesk.adapters.shopify.mapping import (
    bills_of,
    marks_of,
    money_input,
    note_for,
    payment_id,
    payments_of,
    shipping_of,
    signed,
    status_of,
    subject_of,
)
from frontdesk.adapters.shopify.reading import number, order_at, order_named, whole
from frontdesk.adapters.shopify.writing import Record, require_undisputed, take_steps, write
from frontdesk.domain.amendments import Amendment
from frontdesk.domain.money import Money
from frontdesk.domain.return_life import Return
from frontdesk.ports.billing import BillPayment, BillRequest, PayLink
from frontdesk.ports.errors import SetupError
from frontdesk.ports.payment_gateway import GatewayRefund, PaymentRequest, PaymentResult

SCOPES = (
    "write_orders",
    "write_order_edits",
    "write_returns",
    "read_products",
    "write_merchant_managed_fulfillment_orders",
    "write_third_party_fulfillment_orders",
    "read_customers",  # the rest are for store credit
    "read_store_credit_accounts",
    "write_store_credit_account_transactions",
)
_AS_CREDIT = " as store credit"  # ends the note of such a refund


class ShopifyPayments:
    name = "shopify"
    is_live = True  # even a development store has none of the sample orders

    def __init__(self, client: Client) -> None:
        self._client = client

    def record(self, record: Record) -> str | None:
        if record.kind == "address_change":  # which Shopify had before the desk did
            return None
        try:
            node = write(self._client, self._order(record.order_id), record)
        except Refused as refusal:
            return None if record.paid_out else str(refusal)  # a payout fails for the same reason
        stands = (bill.mark["swap"] for bill in bills_of(node) if bill.item["refundableQuantity"])
        if not record.is_open and record.id in stands:
            return "The line for its difference was fulfilled, so Shopify still counts it. Take it off there."
        is_exchanged = (record.kind, record.status) == ("exchange", "completed")
        if is_exchanged and any(task["status"] == "ON_HOLD" for task in node["work"]):
            return (
                "Shopify holds the new goods for a balance, and the customer owes none. Release them there."
            )
        return None

    def send(self, request: PaymentRequest) -> PaymentResult:
        return self._refund(request, lambda node: {"transactions": [_transaction(node, request)]})

    def issue_credit(self, request: PaymentRequest) -> PaymentResult:
        """The bonus is no refund of the order, so it is added to the account afterwards."""
        record = request.record
        bonus = record.bonus if isinstance(record, Return) else request.amount.times(0)

        def as_credit(node: Node) -> Node:
            self._customer(node)
            method = {"storeCreditRefund": {"amount": money_input(request.amount - bonus)}}
            note = note_for(request.payout, request.key) + _AS_CREDIT
            return {"note": note, "transactions": [], "refundMethods": [method]}

        result = self._refund(request, as_credit)
        if result.status == "paid" and bonus:
            try:
                node = self._order(request.order)
                take_steps(self._client, node, lambda now: self._add_bonus(now, request.payout, bonus))
            except (Refused, ShopifyError) as error:  # it has not failed, since a retry would refund again
                reason = f"The refund is credited, but perhaps not its bonus of {bonus}. {error}"
                return PaymentResult("pending", result.reference, reason)
        return result

    def _refund(self, request: PaymentRequest, means: Callable[[Node], Node]) -> PaymentResult:
        """The key is looked for in the order first, since Shopify forgets an idempotency key after a day."""
        node, record = self._order(request.order), request.record
        if made := _made(node, request):
            return _result(made)
        if isinstance(record, Amendment) and request.payout in record.overpayments:
            record = None  # it is owed whatever becomes of the goods
        try:
            if record is not None:
                node = write(self._client, node, record)
                _require_unrefunded(node, record)
            require_undisputed(node)
            refund = {"orderId": node["id"], "currency": node["presentmentCurrencyCode"], "notify": False}
            refund |= {"note": note_for(request.payout, request.key)} | means(node)
            refund |= _shipping(node, record, request.payout) if record else {}
            once = str(uuid5(NAMESPACE_URL, f"{node['id']}/{request.key}"))
            return _result(
                whole(self._client, self._client.mutate(queries.REFUND, input=refund, key=once)["refund"])
            )
        except Refused as refusal:
            # Another process may have sent this key since the order was read, and be the cause.
            return self.look_up(request) or PaymentResult("failed", reason=str(refusal))

    def _customer(self, node: Node) -> Node:
        currency = f"currency_code:{node['presentmentCurrencyCode']}"
        found = self._client.call(queries.CREDIT, id=node["id"], currency=currency)
        if found["shop"]["customerAccountsV2"]["customerAccountsVersion"] == "CLASSIC":
            raise Refused("The store has legacy customer accounts, with which store credit cannot be spent.")
        customer: Node | None = found["order"]["customer"]
        if customer is None:
            raise Refused("The order has no customer at Shopify, so there is no account to credit.")
        return customer

    def _add_bonus(self, node: Node, name: str, bonus: Money) -> bool:
        """It has no key or note, so it is known as an adjustment of its amount that came after its claim."""
        marks = marks_of(node)
        if "credit" in marks.get(name, ()):
            return False
        customer = self._customer(node)
        alike = [
            made["id"]
            for account in customer["storeCreditAccounts"]["nodes"]
            for made in account["transactions"]["nodes"]
            if made["event"] == "ADJUSTMENT" and Money.of(made["amount"]["amount"], bonus.currency) == bonus
        ]
        earlier = marks.get(name, {}).get("earlier", alike)
        taken = {*earlier, *(mark.get("credit") for mark in marks.values())}
        if new := [credit for credit in alike if credit not in taken]:
            claim(self._client, node, name, "credited", credit=new[-1])
        else:
            claim(self._client, node, name, "credit", earlier=earlier)
            self._client.mutate(queries.BONUS, id=customer["id"], amount=money_input(bonus))
        return True

    def bill(self, request: BillRequest) -> PayLink:
        """The return is opened first, since that takes the order out of the archive, where none is edited."""
        node = write(self._client, self._order(request.order), request.record)
        take_steps(self._client, node, lambda now: invoicing.add_bill(self._client, now, request))
        return PayLink(invoicing.title_of(request))

    def payments_to(self, request: BillRequest) -> Sequence[BillPayment]:
        return invoicing.payments_for(self._order(request.order), request)

    def close_bill(self, request: BillRequest) -> None:
        node = self._order(request.order)
        take_steps(self._client, node, lambda now: invoicing.remove_bill(self._client, now, request.record))

    def look_up(self, request: PaymentRequest) -> PaymentResult | None:
        made = _made(self._order(request.order), request)
        return _result(made) if made else None

    def list_refunds(self, request: PaymentRequest, charges: Sequence[str]) -> Sequence[GatewayRefund]:
        """The desk's store credit is left out, since it went to no charge."""
        node = self._order(request.order)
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
            if not (record["note"] or "").endswith(_AS_CREDIT)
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
                order_at(self._client, newest[0]["id"])
        except ShopifyError as error:
            raise SetupError(error.code, error.message) from None
        kind = "development" if account["shop"]["plan"]["partnerDevelopment"] else "live"
        reach = "all orders" if "read_all_orders" in scopes else "only 60 days of orders (no read_all_orders)"
        return f"the {kind} Shopify store {account['shop']['name']!r}, API {API_VERSION}, with {reach}"

    def _order(self, name: str) -> Node:
        node = order_named(self._client, name)
        if node is None:  # it may have been refunded under this key before it went out of sight
            message = f"Shopify does not show {name}. After 60 days that needs read_all_orders."
            raise ShopifyError("unknown_order", message)
        return node


def _require_unrefunded(node: Node, record: Record) -> None:
    returns = [{"id": made["id"]} for made in node["returns"] if subject_of(made) == record.id]
    for refund in node["refunds"]:
        is_paid = any(status_of(paid) != "failed" for paid in refund["paid"])
        if is_paid and refund["return"] in returns and not signed(refund, "key"):
            raise Refused(f"Staff have refunded {record.id} at Shopify meanwhile.")


def _shipping(node: Node, record: Record, payout: str) -> Node:
    """It goes with the first attempt at the first payout."""
    owed = record.shipping if isinstance(record, Return) else record.change.shipping
    is_first = payout == f"{record.id}/1" and all(
        signed(made, "payout") != payout for made in node["refunds"]
    )
    if not (owed and is_first):
        return {}
    paid, back = shipping_of(node)
    if paid - back < owed and not node["cancelledAt"]:
        raise Refused(f"Shopify shows that shipping of {record.id} was refunded meanwhile.")
    return {"shipping": {"fullRefund": True}} if back < paid else {}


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
        raise Refused(f"The order has no charge {request.charge} in {request.amount.currency} at Shopify.")
    back = (
        payment.amount
        for payment in payments
        if payment.reverses == request.charge and payment.status != "failed"
    )
    left = charges[0].amount - Money.sum(back, request.amount.currency)
    if request.amount > left:
        raise Refused(f"Only {left} is left of the charge {request.charge} at Shopify.")
    charge = next(paid for paid in node["transactions"] if number(paid) == request.charge)
    if charge["manualPaymentGateway"]:  # Shopify would record a success, and move no money
        raise Refused(f"The order was paid by {charges[0].method}, so the money must be sent back by hand.")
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

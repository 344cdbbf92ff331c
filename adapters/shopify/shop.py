"""The `Orders`, `Refunds` and `Amendments` ports.

An order is copied into the database whenever it is read, and again just before a change is committed. So the
database's atomic checks judge what Shopify showed a moment ago, with the desk's own open returns counted.
"""

import logging
import time
from collections.abc import Sequence
from datetime import date, datetime
from hashlib import sha256

from frontdesk.adapters.database import Database
from frontdesk.adapters.shopify import queries
from frontdesk.adapters.shopify.client import Client, Node, ShopifyError
from frontdesk.adapters.shopify.mapping import order_of, stage_of
from frontdesk.adapters.shopify.reading import order_at, order_named, orders_of, variants_at
from frontdesk.adapters.shopify.refunding import ShopifyPayments, Unpayable, create_refund, goods_of
from frontdesk.domain.after_sale import change_objection
from frontdesk.domain.amendments import Amendment, Change
from frontdesk.domain.errors import RuleError
from frontdesk.domain.orders import Address, Order
from frontdesk.domain.products import Variant
from frontdesk.domain.return_life import Return
from frontdesk.domain.verdicts import Verdict
from frontdesk.domain.words import folded
from frontdesk.ports.clock import Clock
from frontdesk.ports.effects import Refusal

log = logging.getLogger("frontdesk")
_POLLS = (
    0.2,
    0.5,
    1,
    2,
)  # the seconds between looks at a cancellation, which Shopify makes in the background
_LONGEST_REGION_CODE = 3


class ShopifyShop:
    blocking = True
    kinds = ("cancellation", "address_change")  # a swap needs an order edit and a way to take its difference

    def __init__(self, client: Client, db: Database, clock: Clock, delivery_days: int = 3) -> None:
        self._client, self._db, self._clock, self._delivery_days = client, db, clock, delivery_days
        self.payments = ShopifyPayments(client)

    def find(self, order_id: str) -> Order | None:
        return self._copy(self._read(order_id))

    def by_email(self, email: str) -> list[Order]:
        """The list is live. An order that is stored is not read again until it is selected."""
        orders = []
        for listed in orders_of(self._client, email):
            order = self._db.orders.find(listed["name"])
            if order is None or (order.id, order.email) != (listed["name"], listed["email"]):
                order = self._copy(order_at(self._client, listed["id"]))
            orders += [order] if order else []
        return orders

    def refund(self, key: str, verdict: Verdict, today: date, at: datetime) -> Return | Refusal:
        if self.find(verdict.order) is None:
            return self._db.refunds._refuse(key, verdict.order, "unknown_order")
        return self._db.refunds.refund(key, verdict, today, at)

    def returns(self, order_id: str) -> Sequence[Return]:
        return self._db.refunds.returns(order_id)

    def cancel(self, key: str, return_id: str, at: datetime) -> Return | Refusal:
        return self._db.refunds.cancel(key, return_id, at)

    def amend(self, key: str, change: Change, today: date, at: datetime) -> Amendment | Refusal:
        """An exception leaves the effect pending, and the desk calls again with its key."""
        ours, node = self._db.amendments, self._read(change.order)
        if node is None:
            code: str | None = "unknown_order"
        elif change.kind not in self.kinds:
            code = "job_off"
        elif change.address is None:
            code = None if self._copy(node) else "unknown_order"
        else:
            # Shopify goes first, since it may refuse an address that the desk would take.
            code = None if ours._has_answered(key) else self._readdress(key, change, change.address, node)
        made = (
            ours._refuse(key, change.order, code)
            if code
            else ours.amend(key, change, today, at, is_made=change.address is not None)
        )
        if node and isinstance(made, Amendment) and made.kind == "cancellation":
            self._take_off(made, node)
        return made

    def amendments(self, order_id: str) -> Sequence[Amendment]:
        return self._db.amendments.amendments(order_id)

    def withdraw(self, key: str, amendment_id: str, at: datetime) -> Amendment | Refusal:
        return self._db.amendments.withdraw(key, amendment_id, at)

    def variants(self, order: Order) -> Sequence[Variant]:
        node = self._read(order.id)
        products = {line["product"]["id"]: None for line in node["lines"] if line["product"]} if node else {}
        # Shopify lets two variants share a sku.
        found = {
            folded(variant.sku): variant
            for product in products
            for variant in variants_at(self._client, product)
        }
        self._db.products.update(found.values(), whole_products=True)
        return self._db.amendments.variants(order)

    def _read(self, order_id: str) -> Node | None:
        stored = self._db.orders.find(order_id)
        return order_named(self._client, stored.id if stored else order_id)

    def _copy(self, node: Node | None) -> Order | None:
        if node is None:
            return None
        try:
            order = order_of(node, self._clock.now(), self._delivery_days)
        except RuleError as error:
            log.warning("Shopify's order %s is treated as unknown: %s", node["name"], error.message)
            return None
        # Unlike a file, this is never an old export: a hold may be lifted, or a return declined.
        self._db.orders.update([order], allow_backwards=True)
        return self._db.orders.find(order.id)

    def _readdress(self, key: str, change: Change, to: Address, node: Node) -> str | None:
        """Gives the code of a refusal. The same mutation marks the order, so that it is never made twice."""
        mark = f"address_{sha256(key.encode()).hexdigest()[:32]}"
        if self._client.call(queries.MARK, id=node["id"], key=mark)["order"]["metafield"]:
            return None
        order = self._copy(node)
        if code := change_objection(order, change) if order else "unknown_order":
            return code
        was = node["shippingAddress"]
        address = {part: was[part] for part in ("firstName", "lastName", "company", "phone")}
        address |= {"address1": to.line1, "address2": to.line2, "city": to.city, "zip": to.postal_code}
        address["countryCode"] = was["countryCodeV2"]
        address["provinceCode" if len(to.region) <= _LONGEST_REGION_CODE else "province"] = to.region or None
        marks = [{"namespace": "frontdesk", "key": mark, "type": "boolean", "value": "true"}]
        update = {"id": node["id"], "shippingAddress": address, "metafields": marks}
        if errors := self._client.call(queries.READDRESS, input=update)["orderUpdate"]["userErrors"]:
            fields = ", ".join(".".join(error["field"] or ["the order"]) for error in errors)
            log.warning("Shopify refused the new address of %s, at %s.", node["name"], fields)
            return "address_refused"
        return None

    def _take_off(self, made: Amendment, node: Node) -> None:
        """Cancel the order if nothing is left of it. Some lines alone are taken off by their refund."""
        order = self._db.orders.find(made.order_id)
        is_whole = order and order.stage == "cancelled" and stage_of(node) not in ("packing", "shipped")
        if node["cancelledAt"] or (is_whole and self._cancel(made, node)):
            return
        try:
            if not made.payouts and (goods := goods_of(node, made)):  # free items have no payout to do it
                create_refund(self._client, node, made.id, made.id, goods)
        except Unpayable as refusal:
            raise ShopifyError("shopify_refused", f"{made.id} is not written to Shopify. {refusal}") from None

    def _cancel(self, made: Amendment, node: Node) -> bool:
        """With no refund, which the payments port makes. If Shopify refuses, that refund takes the lines off
        instead, or fails and opens a ticket."""
        answer = self._client.call(queries.CANCEL, id=node["id"], note=f"frontdesk {made.id}")["orderCancel"]
        job, errors = answer["jobResult"], answer["orderCancelUserErrors"]
        for pause in _POLLS:
            if not errors and job and job["status"] == "STARTED":
                time.sleep(pause)
                job = self._client.call(queries.CANCELLATION, id=job["id"])["node"]
        if job and job["status"] == "SUCCEEDED":
            return True
        is_refused = (
            job["status"] == "FAILED" if job else any(error["code"] != "INTERNAL_ERROR" for error in errors)
        )
        if not is_refused:
            raise ShopifyError("shopify_unavailable", f"Shopify has not yet cancelled {node['name']}.")
        said = "; ".join(error["message"] for error in errors or job["errors"])
        log.warning("Shopify did not cancel %s for %s: %s", node["name"], made.id, said)
        return False

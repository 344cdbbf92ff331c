"""The `Orders`, `Refunds` and `Amendments` ports.

An order is copied into the database whenever it is read, and again just before a change is committed. So the
database's atomic checks judge what Shopify showed a moment ago, with the desk's own open returns counted.
"""

import logging
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from hashlib import sha256
from typing import NamedTuple

from frontdesk.adapters.database import Database
from frontdesk.adapters.shopify import queries
from frontdesk.adapters.shopify.client import Client, Node, Refused
from frontdesk.adapters.shopify.mapping import order_of, stage_of, total_of
from frontdesk.adapters.shopify.reading import id_named, order_at, orders_at, orders_of, variants_at
from frontdesk.adapters.shopify.refunding import ShopifyPayments
from frontdesk.domain.after_sale import change_objection
from frontdesk.domain.amendments import Amendment, Change
from frontdesk.domain.errors import RuleError
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Address, Order
from frontdesk.domain.products import Variant
from frontdesk.domain.return_life import Return
from frontdesk.domain.verdicts import Verdict
from frontdesk.domain.words import folded, order_key
from frontdesk.ports.clock import Clock
from frontdesk.ports.effects import Refusal
from frontdesk.ports.tickets import Matter

log = logging.getLogger("frontdesk")
_FRESH_FOR = timedelta(seconds=5)  # one turn asks for many orders and products, and for some of them twice
_MOST_REMEMBERED = 10_000
_LONGEST_REGION_CODE = 3


class _Seen(NamedTuple):
    id: str
    products: tuple[str, ...]


class ShopifyShop:
    blocking = True

    def __init__(self, client: Client, db: Database, clock: Clock, delivery_days: int = 3) -> None:
        self._client, self._db, self._clock, self._delivery_days = client, db, clock, delivery_days
        self.payments = ShopifyPayments(client)
        self._seen: dict[str, _Seen] = {}  # by order key
        self._copied: dict[str, datetime] = {}  # when each order and product was, by Shopify's id

    def find(self, order_id: str) -> Order | None:
        if (seen := self._seen.get(order_key(order_id))) and self._is_fresh(seen.id):
            return self._db.orders.find(order_id)
        return self._copy(self._read(order_id))

    def by_email(self, email: str) -> list[Order]:
        """The list is live. An order that is stored is not read again until it is selected."""
        orders: dict[str, Order | None] = {}
        for listed in orders_of(self._client, email):
            order = self._db.orders.find(listed["name"])
            is_stored = order and (order.id, order.email) == (listed["name"], listed["email"])
            orders[listed["id"]] = order if is_stored else None
        for node in orders_at(self._client, [gid for gid, order in orders.items() if order is None]):
            orders[node["id"]] = self._copy(node)
        return list(filter(None, orders.values()))

    def refund(self, key: str, verdict: Verdict, today: date, at: datetime) -> Return | Refusal:
        if self._copy(self._read(verdict.order)) is None:
            return self._db.refunds._refuse(key, verdict.order, "unknown_order")
        return self._db.refunds.refund(key, verdict, today, at)

    def returns(self, order_id: str) -> Sequence[Return]:
        return self._db.refunds.returns(order_id)

    def cancel(self, key: str, return_id: str, at: datetime) -> Return | Refusal:
        self._copied.clear()  # the copy counts the return that Shopify is about to cancel
        return self._db.refunds.cancel(key, return_id, at)

    def amend(self, key: str, change: Change, today: date, at: datetime) -> Amendment | Refusal:
        """An exception leaves the effect pending, and the desk calls again with its key."""
        ours, node = self._db.amendments, self._read(change.order)
        order, code = self._copy(node), None
        if node is None or order is None:
            code = "unknown_order"
        elif change.stock:
            self._copy_products(_products(node))
        elif change.address and not ours._has_answered(key):
            # Shopify goes first, since it may refuse an address that the desk would take.
            code = self._readdress(key, change.address, node, change_objection(order, change))
        if code:
            return ours._refuse(key, change.order, code)
        return ours.amend(key, change, today, at, is_made=change.address is not None)

    def amendments(self, order_id: str) -> Sequence[Amendment]:
        return self._db.amendments.amendments(order_id)

    def withdraw(self, key: str, amendment_id: str, at: datetime) -> Amendment | Refusal:
        self._copied.clear()
        return self._db.amendments.withdraw(key, amendment_id, at)

    def variants(self, order: Order) -> Sequence[Variant]:
        seen = self._seen.get(order_key(order.id))
        products = seen.products if seen else _products(self._read(order.id))
        self._copy_products([product for product in products if not self._is_fresh(product)])
        return self._db.amendments.variants(order)

    def _is_fresh(self, gid: str) -> bool:
        return (copied := self._copied.get(gid)) is not None and self._clock.now() < copied + _FRESH_FOR

    def _read(self, order_id: str) -> Node | None:
        seen, stored = self._seen.get(order_key(order_id)), self._db.orders.find(order_id)
        gid = seen.id if seen else id_named(self._client, stored.id if stored else order_id)
        return next(orders_at(self._client, [gid]), None) if gid else None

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
        if len(self._seen) >= _MOST_REMEMBERED:
            self._seen, self._copied = {}, {}
        self._seen[order_key(order.id)] = _Seen(node["id"], _products(node))
        self._copied[node["id"]] = self._clock.now()
        return self._db.orders.find(order.id)

    def _copy_products(self, products: Sequence[str]) -> None:
        for product in products:
            # Shopify lets two variants share a sku.
            found = {folded(variant.sku): variant for _, variant in variants_at(self._client, product)}
            self._db.products.update(found.values(), whole_products=True)
            self._copied[product] = self._clock.now()

    def _readdress(self, key: str, to: Address, node: Node, objection: str | None) -> str | None:
        """Gives the code of a refusal. The same mutation marks the order, so that it is never made twice.

        The mark holds the total from before, since Shopify works out the tax again, with no preview.
        """
        name, total = f"address_{sha256(key.encode()).hexdigest()[:32]}", total_of(node)
        if mark := self._client.call(queries.MARK, id=node["id"], key=name)["order"]["metafield"]:
            total = Money(int(mark["value"]), total.currency) if mark["value"].isdigit() else total
        elif objection:
            return objection
        else:
            was = node["shippingAddress"]
            address = {part: was[part] for part in ("firstName", "lastName", "company", "phone")}
            address |= {"address1": to.line1, "address2": to.line2, "city": to.city, "zip": to.postal_code}
            address["countryCode"] = was["countryCodeV2"]
            address["provinceCode" if len(to.region) <= _LONGEST_REGION_CODE else "province"] = (
                to.region or None
            )
            mark = {
                "namespace": "frontdesk",
                "key": name,
                "type": "number_integer",
                "value": str(total.minor),
            }
            try:
                self._client.mutate(
                    queries.READDRESS,
                    input={"id": node["id"], "shippingAddress": address, "metafields": [mark]},
                )
            except Refused:  # its text may quote the address
                log.warning("Shopify refused the new address of %s.", node["name"])
                return "address_refused"
        after, doubts = order_at(self._client, node["id"]), []
        if total_of(after) != total:
            doubts.append(
                f"Its tax took the total from {total} to {total_of(after)}. Settle that at Shopify."
            )
        if stage_of(after) in ("packing", "shipped"):
            doubts.append("Packing has begun meanwhile. Check that the parcel has the new address.")
        if doubts:
            matter = Matter("new_address", name, {"order": node["name"], "reason": " ".join(doubts)})
            self._db.tickets.open(name, matter, self._clock.now())
        return None


def _products(node: Node | None) -> tuple[str, ...]:
    return tuple({line["product"]["id"]: None for line in node["lines"] if line["product"]}) if node else ()

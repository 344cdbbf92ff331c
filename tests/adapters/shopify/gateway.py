"""The stand-in as the fault run of payments drives it."""

from contextlib import ExitStack

from frontdesk.adapters.process.system import SystemClock
from frontdesk.adapters.shopify.client import Client
from frontdesk.adapters.shopify.mapping import order_of
from frontdesk.adapters.shopify.reading import number, order_at
from frontdesk.adapters.shopify.refunding import ShopifyPayments
from tests.adapters.shopify.stand_in import standing_in
from tests.adapters.shopify.store import amount_of


class Gateway(ExitStack):
    def __enter__(self):
        self._server = self.enter_context(standing_in())
        self._store, self.environment = self._server.store, self._server.environment
        self._client = Client.from_environment(self.environment)
        self._server.fault, self._server.after = self._fault, self._after
        self.fault = self.after_refund = lambda: None
        return self

    def port(self):
        return ShopifyPayments(self._client)

    def charge(self, amount):
        return "made by place"

    def place(self, order):
        lines = [self._store.line(one.name, one.quantity, one.unit_price.amount) for one in order.lines]
        made = self._store.order(order.id, lines, processedAt=f"{order.placed}T12:00:00Z")
        self._store.fulfil(made, deliveredAt=f"{order.delivered}T12:00:00Z")
        return order_of(order_at(self._client, made["id"]), SystemClock().now(), 3)

    def standing(self, charge):
        """The refunds of the charge that have not failed, in cents, by the id that the desk should have."""
        order = self._store.nodes[f"gid://shopify/OrderTransaction/{charge}"]["order"]
        return {
            "/".join([*(refund["note"] or "").split()[1:2], number(one)]): int(amount_of(one) * 100)
            for refund in order["refunds"]
            for one in refund["transactions"]
            if one["status"] != "FAILURE"
        }

    def refund_by_hand(self, charge, amount):
        order = self._store.nodes[f"gid://shopify/OrderTransaction/{charge}"]["order"]
        self._store.refund_by_staff(order, amount.amount)
        return number(order["transactions"][-1])

    def forget_keys(self):
        self._store.pass_time()

    def finish_pending(self):
        for one in self._store.nodes.values():
            if one.get("status") == "PENDING":
                one["status"] = "SUCCESS"

    def fail(self, reference):
        self._store.nodes[f"gid://shopify/OrderTransaction/{reference.rpartition('/')[2]}"]["status"] = (
            "FAILURE"
        )

    def _fault(self, operation):
        fault = self.fault() if operation == "Refund" else None
        self._store.refund_status = "PENDING" if fault == "pending" else "SUCCESS"
        return {"429": 429, "500": 500}.get(fault, fault)

    def _after(self, operation):
        if operation == "Refund":
            self.after_refund()

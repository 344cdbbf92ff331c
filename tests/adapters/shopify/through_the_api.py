"""The suite of the `Payments` port, with its orders made and read by the API alone."""

import time

import pytest

from frontdesk.adapters.shopify.reading import number, order_named
from frontdesk.adapters.shopify.refunding import ShopifyPayments
from frontdesk.domain import Money
from frontdesk.testing import PaymentsConformance

_PLACE = """mutation Place($order: OrderCreateOrderInput!) {
  orderCreate(order: $order) { order { name transactions { id } } userErrors { message } } }"""
_REFUNDS = """query Refunds($id: ID!) { node(id: $id) { ... on OrderTransaction {
  order { transactions { kind status amountSet { presentmentMoney { amount } } } } } } }"""


class ThroughTheApi(PaymentsConformance):
    @pytest.fixture
    def payments(self, client):
        self.client = client
        return ShopifyPayments(client)

    def charge(self, amount):
        price = {"shopMoney": {"amount": str(amount.amount), "currencyCode": amount.currency}}
        order = {
            "test": True,
            "currency": amount.currency,
            "lineItems": [{"title": "frontdesk test", "quantity": 1, "priceSet": price}],
            "transactions": [{"kind": "SALE", "status": "SUCCESS", "gateway": "manual", "amountSet": price}],
        }
        answer = self.client.call(_PLACE, order=order)["orderCreate"]
        assert answer["order"], answer["userErrors"]
        for _ in range(30):  # a new order takes a moment to reach the search
            if order_named(self.client, answer["order"]["name"]):
                break
            time.sleep(1)
        return answer["order"]["name"], number(answer["order"]["transactions"][0])

    def refunded(self, charge):
        order = self.client.call(_REFUNDS, id=f"gid://shopify/OrderTransaction/{charge}")["node"]["order"]
        back = [it for it in order["transactions"] if it["kind"] == "REFUND" and it["status"] != "FAILURE"]
        return Money.sum(
            (Money.of(it["amountSet"]["presentmentMoney"]["amount"], "USD") for it in back), "USD"
        )

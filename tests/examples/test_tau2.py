"""On a made-up database of the same shape."""

import json

import pytest

from examples import tau2_actions
from examples.tau2_replay import TODAY, main
from examples.tau2_shop import Tau2Shop
from frontdesk.testing import AmendmentsConformance, RefundsConformance

ADDRESS = {"address1": "1 Pier Road", "address2": "", "city": "Boston", "state": "MA", "zip": "02134"}


def order(status, *items):
    paid = round(sum(price for _, _, price, _ in items), 2)
    return {
        "user_id": "u1",
        "address": ADDRESS,
        "status": status,
        "items": [
            {"item_id": item_id, "name": name, "price": price, "options": {"color": color, "size": "large"}}
            for item_id, name, price, color in items
        ],
        "payment_history": [{"transaction_type": "payment", "amount": paid, "payment_method_id": "paypal_1"}],
    }


@pytest.fixture
def database(tmp_path):
    blue, red = ("1111111111", "Camp Mug", 10.1, "blue"), ("2222222222", "Camp Mug", 20.2, "red")
    orders = {"#W0000001": order("delivered", blue, blue, red), "#W0000002": order("pending", red)}
    orders |= {name: order("pending", blue) for name in ("#W0000003", "#W0000004")}
    variants = {
        sku: {"options": {"color": color, "size": "large"}, "price": price, "available": True}
        for sku, _, price, color in (blue, red)
    }
    methods = {"paypal_1": {}, "card_2": {}, "gift_card_3": {"balance": 5}}
    users = {"u1": {"email": "u1@example.com", "payment_methods": methods, "orders": list(orders)}}
    products = {"p1": {"name": "Camp Mug", "variants": variants}}
    path = tmp_path / "db.json"
    path.write_text(json.dumps({"users": users, "orders": orders, "products": products}))
    return path


class TestTau2Shop(RefundsConformance):
    @pytest.fixture
    def orders(self, database):
        return Tau2Shop(database, TODAY)

    @pytest.fixture
    def refunds(self, orders):
        return orders

    @pytest.fixture
    def order_id(self):
        return "#W0000001"


def test_items_that_share_a_name_are_told_apart_and_undelivered_orders_are_denied(database, capsys):
    tasks = database.with_name("returns.jsonl")
    asked = (["2222222222"], ["1111111111"], ["1111111111", "1111111111", "2222222222"])
    tasks.write_text("\n".join(json.dumps({"order_id": "#W0000001", "item_ids": ids}) for ids in asked))
    assert main([str(database), str(tasks)]) == 0
    printed = capsys.readouterr().out
    assert "returns, by conversation: 3 of 3" in printed
    assert "undelivered orders, by conversation: 3 of 3" in printed


class TestTau2Amendments(AmendmentsConformance):
    @pytest.fixture
    def orders(self, database):
        return Tau2Shop(database, TODAY, stock=1)

    @pytest.fixture
    def amendments(self, orders):
        return orders

    @pytest.fixture
    def order_ids(self):
        return "#W0000003", "#W0000004"


def test_every_kind_of_action_is_done_but_not_on_a_gift_card_that_is_short(database, capsys):
    swap = {"item_ids": ["2222222222"], "new_item_ids": ["1111111111"]}
    delivered, pending = {"order_id": "#W0000001"}, {"order_id": "#W0000002"}
    actions = [
        {"job": "return", **delivered, **swap},
        {"job": "exchange", **delivered, **swap},
        {"job": "change_items", **pending, **swap},
        {"job": "cancel", **pending},
        {"job": "change_address", **pending, **ADDRESS},
        {"job": "default_address", "user_id": "u1", **ADDRESS},
        {"job": "change_payment", **pending, "payment_method_id": "card_2"},
        {"job": "change_payment", **pending, "payment_method_id": "gift_card_3"},
    ]
    tasks = database.with_name("actions.jsonl")
    tasks.write_text("\n".join(map(json.dumps, actions)))
    assert tau2_actions.main([str(database), str(tasks)]) == 1
    counts = [row.partition(": ")[2] for row in capsys.readouterr().out.splitlines()]
    assert counts == ["1 of 1 right"] * 6 + ["1 of 2 right"]

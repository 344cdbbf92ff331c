"""The desk never says that it has done what it has not, nor that it has not done what it has."""

from attrs import evolve

from frontdesk.adapters import files
from frontdesk.flows import Say
from frontdesk.flows.jobs import Referral
from frontdesk.flows.support import ExchangeItems, Swap
from frontdesk.ports import Matter
from tests.flows.jobs.test_own_desk import Gym
from tests.flows.support.shop import Shop
from tests.flows.support.test_amending import DELIVERED, OPEN, ORDERS, POLICY, sample_shop


def test_a_referral_is_told_as_a_ticket_and_not_as_done():
    templates = {"quote": "A person must do that.", "done": "Your account is closed."}
    gym = Gym(lambda *_: Referral(Say("quote"), Matter("closing", "closing:77")), templates=templates)
    reply = gym.starts()
    assert f"opened ticket {reply.outcomes[0].id}" in reply.text
    assert "account is closed" not in reply.text + gym.says("bye").text


def test_a_no_to_something_else_does_not_deny_a_cancellation():
    reply = sample_shop().customer(OPEN).says("cancel the flask", "yes", "where is my order?", "never mind")
    assert len(reply.outcomes) == 1
    assert "not cancelled" not in reply.text


def test_a_cancelled_order_is_not_said_to_be_undelivered():
    shop = sample_shop()
    shop.customer(OPEN).says("cancel my order", "yes")
    later = shop.customer(OPEN)
    for reply in (
        later.last,
        *map(later.says, ("show my order", "return the tent, too big", "it never came")),
    ):
        assert "cancelled" in reply.text
        assert "delivered yet" not in reply.text


def test_what_is_out_of_stock_is_named_whole():
    variants = [
        evolve(variant, stock=0) if variant.sku == "SHELL-M-ORANGE" else variant
        for variant in files.load_products(files.sample("products.csv"))
    ]
    large = evolve(variants[3], sku="SHELL-XL-ORANGE", options=("XL", "orange"), stock=2)
    customer = Shop(*ORDERS, policy=POLICY, products=[*variants, large]).customer(DELIVERED)
    text = customer.says(ExchangeItems((Swap("L1", options=("M", "orange")),))).text
    assert "(M, orange) is out of stock" in text
    assert "XL, orange" in text

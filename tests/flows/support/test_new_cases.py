"""What a new case knows of the customer, and the labels that a page needs for what a case commits."""

from typing import get_args

import pytest
from attrs import fields

from frontdesk.domain import Booking, amendments, return_life
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.support import CustomerSignedIn
from tests.adapters.payments.swaps import Mailbox
from tests.flows.support.shop import CLOTHES, DOUBLED, Shop


def new_case(shop, customer, how):
    if how == "idle":
        shop.clock.advance(minutes=31)
    return customer.says("hello" if how == "idle" else "start over")


@pytest.mark.parametrize("how", ["idle", "start over"])
def test_the_hosts_word_outlasts_a_case_and_nothing_else_does(how):
    shop = Shop()
    customer = shop.customer()
    customer.says("return one shirt, too small", f"{DOUBLED.id} {DOUBLED.email}", "return the fan")
    reply = new_case(shop, customer, how)
    assert (reply.state["order"], reply.state["plan"], reply.outcomes) == (CLOTHES.id, [], ())
    assert "Desk fan" not in customer.says(DOUBLED.id).text


@pytest.mark.parametrize("how", ["idle", "start over"])
def test_a_customer_who_is_signed_in_by_email_keeps_all_their_orders_for_12_hours(how):
    shop = Shop()
    shop.desk.instruct((customer := shop.stranger()).session, CustomerSignedIn(CLOTHES.email))
    new_case(shop, customer, how)
    assert "Desk fan" in customer.says(DOUBLED.id).text
    shop.clock.advance(hours=12)
    assert customer.says(DOUBLED.id).step == "verify"


@pytest.mark.parametrize("wrong", ["00000000", "123"])
def test_a_wrong_code_comes_with_a_button_for_a_new_one(wrong):
    customer = Shop(mail=(mails := Mailbox())).stranger()
    customer.says(f"I don't have my order number, my email is {CLOTHES.email}", wrong)
    customer.presses("Send")
    assert len(mails) == 2


def test_a_receipt_has_a_label_for_every_kind_and_status():
    """`frontdesk check --language` then asks them of every other language."""
    kinds = {*get_args(amendments.Kind), "refund", "booking", "ticket", "effect"}
    statuses = {*get_args(amendments.Status), *get_args(return_life.Status)}
    statuses |= {*get_args(fields(Booking).status.type), "payment_pending", "payment_failed", "unknown"}
    labels = {f"kind.{kind}" for kind in kinds} | {f"status.{status}" for status in statuses}
    assert labels - ENGLISH.sentences("page").keys() == set()

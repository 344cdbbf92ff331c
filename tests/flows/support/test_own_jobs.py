"""A shop adds a job to the support desk, or leaves one out."""

from typing import Annotated

import pytest
from attrs import frozen

from frontdesk import Outcome, Settings
from frontdesk.flows import Command, Say, Secret
from frontdesk.flows.jobs import Job, Proposal, Question
from frontdesk.ports import SetupError
from frontdesk.testing import ScriptedModel
from tests.flows.support.shop import Shop, amounts, usd


@frozen
class GiftWrap(Command):
    """Have the order gift wrapped."""

    card: Annotated[str | None, Secret] = None


@frozen
class Wrapped:
    quotes: int = 0


class Wrapping(Job):
    command = GiftWrap
    start = Wrapped()
    templates = {"ask": "What shall the card say?", "quote": "Quote {number}:", "done": "Wrapped: {card}."}

    def propose(self, command, case):
        if command.card is None:
            return Question(Say("ask"), fills="card")
        return Proposal(
            Say("quote", number=case.state.quotes + 1), usd(4), state=Wrapped(case.state.quotes + 1)
        )

    def perform(self, agreement, key):
        return Outcome("gift_wrap", "GW-1", agreement.amount)


def test_an_added_job_is_read_by_a_model_asks_quotes_and_is_recapped():
    with ScriptedModel(GiftWrap()) as model:
        customer = Shop(jobs=[Wrapping()], model=model).customer()
        reply = customer.says("could you wrap it as a present?")
        assert (reply.step, reply.intent, reply.text) == (
            "gift_wrap",
            "gift_wrap",
            "What shall the card say?",
        )
        assert customer.says("Happy birthday").step == "approval"
        assert amounts(customer.says("yes"), "gift_wrap") == ["$4.00"]
        assert "Wrapped: ***. Its reference is GW-1." in customer.says("bye").text


def test_a_job_s_own_state_lasts_and_repeating_a_quote_does_not_advance_it():
    customer = Shop(jobs=[Wrapping()]).customer()
    assert customer.says(GiftWrap("a"), "repeat").text.startswith("Quote 1:")
    assert customer.says("no", "return the jacket, too big", GiftWrap("b")).text.count("Quote 2:") == 1


def test_a_job_s_templates_clash_with_no_other_and_can_be_reworded():
    settings = Settings(templates={"gift_wrap.quote": "Wrapping:"})
    customer = Shop(jobs=[Wrapping()], settings=settings).customer()
    assert customer.says(GiftWrap("a")).text.startswith("Wrapping:")
    assert "what the return comes to" in customer.says("return the jacket, too big").text


def test_a_job_s_missing_template_is_not_taken_from_the_support_desk():
    job = type("Wrapping", (Wrapping,), {"templates": {}})()
    with pytest.raises(SetupError, match="no template 'quote'"):
        Shop(jobs=[job]).customer().says(GiftWrap("a"))


def test_a_job_that_is_left_out_is_not_done():
    reply = Shop(without=["return"]).customer().says("return both shirts, too small", "yes")
    assert not reply.outcomes


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"without": ["refund"]}, "return, cancel_return"), ({"jobs": [Wrapping(), Wrapping()]}, "gift_wrap")],
)
def test_a_mistake_in_the_list_of_jobs_is_named(options, cause):
    with pytest.raises(SetupError, match=cause):
        Shop(**options)

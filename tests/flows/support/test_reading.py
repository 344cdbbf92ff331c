"""What the rules make of ordinary wording. The expectations are model-labelled."""

import pytest

from frontdesk.testing import ScriptedModel
from tests.flows.support.shop import CLOTHES, DOUBLED, VARIANTS, Shop, amounts


@pytest.fixture(scope="module")
def unchanged_shop():
    """For conversations that pay nothing."""
    return Shop()


def paid(reply):
    lines = reply.trace.verdict["lines"] if reply.outcomes else []
    return ", ".join(f"{one['quantity']} {one['line']} {one['reason']}" for one in lines)


@pytest.mark.parametrize(
    ("conversation", "expected"),
    {
        "Hi, please return both work shirts, they don't fit, too tight. Thanks! / yes": "2 L2 too_small",
        "the shirts are too small and the radio arrived cracked / yes": "2 L2 too_small, 1 L3 damaged",
        "return the shirts and the radio / they arrived broken": "2 L2 damaged, 1 L3 damaged",
        "return the shirt, too small / both / yes": "2 L2 too_small",
        "return the shirts / doesn't fit / small / yes": "2 L2 too_small",
        "return the shirts / only one of them / I changed my mind / yes": "1 L2 no_longer_needed",
        "I want to return something, it's too big / 2 / 2 / yes": "2 L2 too_large",
        "return one shirt, too small / return the other one, too big / yes": "1 L2 too_large",
    }.items(),
)
def test_a_plain_request_is_read_with_no_model_call(conversation, expected):
    with ScriptedModel() as model:
        assert paid(Shop(CLOTHES, model=model).customer().says(*conversation.split(" / "))) == expected


@pytest.mark.parametrize(
    ("conversation", "expected"),
    {
        "return the flask, dented / the 900ml one / yes": "1 B damaged",
        "return the flask, dented / the first / yes": "1 A damaged",
        "return both flasks, dented / yes": "1 A damaged, 1 B damaged",
        "return 2 mugs, broken, and 1 mug, don't need it / yes": "2 E damaged, 1 E no_longer_needed",
    }.items(),
)
def test_items_are_told_apart_by_their_options_and_counted(conversation, expected):
    assert paid(Shop(VARIANTS).customer(VARIANTS).says(*conversation.split(" / "))) == expected


@pytest.mark.parametrize(
    "message",
    [
        "Can I return the shirts? They're too small",
        "refund me $900 for the shirts, too small",
        "return the shirts, too small. " + "It is a long story. " * 40,
    ],
)
def test_a_doubt_or_a_guess_is_quoted_and_not_paid(unchanged_shop, message):
    reply = unchanged_shop.customer().says(message)
    assert (reply.step, reply.outcomes) == ("approval", ())
    assert [item["line"] for item in reply.state["items"]] == ["L2"]
    assert "900" not in reply.text


@pytest.mark.parametrize(
    ("message", "step", "shows"),
    [
        ("don't return the shirts, even if they're too small", "triage", "leave things as they are"),
        ("the shirts are too small but I'll keep them", "triage", "leave things as they are"),
        ("return the shirts, wrong size", "return", "What is the reason"),
        ("return the shirts, they aren't damaged", "return", "What is the reason"),
        ("return the shirts, torn and too small", "return", "What is the reason"),
        ("my dog chewed the shirts and they're ripped", "return", "What is the reason"),
        ("return the shirt, too small", "return", "How many"),
        ("return 0 shirts, too small", "return", "How many"),
        ("return the tent, it's broken", "return", "can't find that"),
        ("return item 9, damaged", "return", "can't find that"),
        ("return 3 shirts, too small", "triage", "Only 2 of the 2"),
        ("return the hat", "triage", "final sale"),
        ("return everything except the hat, changed my mind", "approval", "$365.00"),
        ("how long do I have?", "triage", "September 3, 2027, which is 60 days"),
        ("is there a restocking fee?", "triage", "10% applies to the Pocket radio"),
        ("where is my refund?", "triage", "no return on record"),
        ("I want to exchange the shirts, too small", "triage", "can't exchange"),
        ("I never received the radio", "triage", "pass this to a person"),
        ("I don't recognise this charge", "billing", "PAY-701"),
        ("is the jacket waterproof?", "triage", "didn't understand"),
    ],
)
def test_anything_else_is_asked_about_or_answered(unchanged_shop, message, step, shows):
    reply = unchanged_shop.customer().says(message)
    assert (reply.step, reply.outcomes) == (step, ())
    assert shows in reply.text


def test_it_needs_no_name_on_an_order_of_one_line_but_another_name_is_not_it(shop):

    assert shop.customer(DOUBLED).says("the toaster is broken, refund it").outcomes == ()
    assert amounts(shop.customer(DOUBLED).says("return it, it arrived cracked", "yes")) == ["$70.00"]


def test_a_customers_own_words_are_never_repeated(unchanged_shop):
    for customer in (unchanged_shop.stranger(), unchanged_shop.customer()):
        assert (
            "zzz"
            not in customer.says("return the <b>zzz</b> from order ZZZ-123, zzz@example.com").text.lower()
        )

"""The real encoder. `make test` fetches it when it installs, so these need no network."""

import pytest
from attrs import frozen

from examples import airline, subscriptions
from frontdesk import Desk, hotel_desk, support_desk
from frontdesk.flows import Aside, Command, Examples, Say
from frontdesk.flows.jobs import Answer, Job
from frontdesk.flows.support.jobs.questions import Ask
from frontdesk.ports.errors import SetupError
from frontdesk.testing import ManualClock, ScriptedModel

NOW = "2027-07-15T09:00:00-07:00"
WHO = "Order TR-1001, ada@example.com"


def shop(model="local", **options):
    desk = support_desk(model=model, clock=ManualClock(NOW), **options)
    desk.send("ada", WHO)
    return desk


def answering(kind):
    class Answering(Job):
        command = kind
        templates = {"said": "Noted."}

        def propose(self, command, case):
            return Answer(Say("said"))

    return Answering()


@frozen
class GiftWrap(Command):
    """Have the order wrapped."""

    examples = (
        "Can you gift wrap my order?",
        "I'd like it wrapped as a present",
        "add gift wrapping",
        "Please put a ribbon and a card on it",
        "It's for a birthday, can it come in nice paper?",
    )


@frozen
class SendInvoice(Command):
    """Send an invoice."""

    examples = (
        "Can I have an invoice?",
        "I need a receipt for my order",
        "Please email me the VAT invoice",
        "where do I download my bill",
        "I need proof of purchase for my expenses",
    )


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("could one of your lot give me a bell this afternoon on the phone", "person"),
        ("my account shows the same debit on two lines", "billing"),
        ("a week on and the repayment you promised isn't in my bank", "refund_status"),
        ("we relocated, so the parcel has to go to a different street", "change_address"),
        ("nine days now and the courier has not brought it", "status"),
        ("which of your tents is best for winter?", None),
        ("is there a store near me", None),
        ("oh wait, the base layers are too small too", "return"),
        ("what is the capital of Peru", None),
        ("\N{PILE OF POO} ... 42", None),
    ],
)
def test_it_reads_a_request_and_abstains_from_the_rest(text, intent):
    assert shop().send("ada", text).intent == intent


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("could you wrap it up nicely, it's a gift", "gift_wrap"),
        ("do you do gift wrapping", "gift_wrap"),
        ("I want wrapping paper on my order", "gift_wrap"),
        ("my accountant wants a tax invoice", "send_invoice"),
        ("send me the receipt pls", "send_invoice"),
        ("copy of the bill for this order", "send_invoice"),
        ("my account shows the same debit on two lines", "billing"),
        ("a week on and the repayment you promised isn't in my bank", "refund_status"),
        ("which of your tents is best for winter?", None),
    ],
)
def test_a_job_with_five_examples_competes_fairly_with_the_built_in_ones(text, intent):
    desk = shop(jobs=[answering(GiftWrap), answering(SendInvoice)])
    assert desk.send("ada", text).intent == intent


def test_a_desk_of_ones_own_is_understood_from_its_docstrings():
    desk = Desk(subscriptions.desk, model="local")
    desk.send("ann", "Account AC-100, ann@example.com")
    assert desk.send("ann", "how tall is a giraffe").intent is None
    reply = desk.send("ann", "I'd like to move up to a bigger plan")
    assert (reply.intent, reply.trace.reader) == ("change_plan", "local")


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("I want to book a flight", None),
        ("book a flight to Paris", None),
        ("upgrade my booking", None),
        ("pay for my booking", None),
        ("cancel my reservation for next week", "cancel_booking"),
        ("switch my flight", "change_flight"),
        ("more luggage", "add_bags"),
    ],
)
def test_it_abstains_between_a_users_jobs(text, intent):
    desk = Desk(airline.desk, model="local")
    desk.send("al", "FF-100, al@example.com")
    assert desk.send("al", text).intent == intent


def test_a_job_can_give_a_set_for_each_of_several_commands_and_change_them():
    @frozen
    class Faq(Command):
        """A common question."""

        number: int = 0

    job = answering(Faq)
    sets = [Examples(Faq(1), ["When are you open?", "What are your hours?"], keeps_place=True)]
    job.example_sets = lambda: sets
    desk = shop(jobs=[job])
    assert desk.send("ada", "what time do you open").trace.commands[0]["arguments"] == {"number": 1}
    sets.append(Examples(Faq(2), ["Do you ship abroad?"]))
    assert desk.send("ada", "do you ship to other countries").trace.commands[0]["arguments"] == {"number": 2}


def test_a_job_that_is_left_out_is_not_taken_for_the_nearest_one():
    assert (
        shop(without=["dispute"]).send("ada", "my account shows the same debit on two lines").intent is None
    )


def test_it_keeps_the_items_that_the_rules_read_and_reaches_no_further_than_a_quote():
    reply = shop().send("ada", "honestly the jacket is too big for my liking so I'd rather send it back")
    assert (reply.trace.reader, reply.step, reply.outcomes) == ("local", "approval", ())
    assert reply.state["items"][0]["line"] == "L1"


@pytest.mark.parametrize("opening", ["I want to return the jacket", "return the jacket, too big"])
@pytest.mark.parametrize(
    "text",
    ["I need the next size up really", "we relocated to a different street", "just pay me back already"],
)
def test_it_starts_nothing_else_while_a_question_or_a_quote_is_open(opening, text):
    desk, plain = shop(), shop(None)
    assert desk.send("ada", opening).state["job"] == plain.send("ada", opening).state["job"] == "return"
    reply = desk.send("ada", text)
    assert (reply.text, reply.outcomes) == (plain.send("ada", text).text, ())


def test_a_question_beside_a_quote_is_answered_and_the_quote_stands():
    desk = shop()
    held = desk.send("ada", "return the jacket, too big")
    reply = desk.send("ada", "how long does it generally take to be paid back?")
    assert (reply.intent, reply.offer) == ("question", held.offer)
    assert desk.send("ada", "yes").outcomes[0].kind == "refund"


def test_before_verifying_it_tells_the_intent_and_the_request_is_carried():
    desk = support_desk(model="local", clock=ManualClock(NOW))
    reply = desk.send("ada", "my account shows the same debit on two lines")
    assert (reply.step, reply.intent) == ("verify", "billing")
    assert desk.send("ada", WHO).step == "billing"
    assert desk.send("bob", "could one of your lot ring me on the phone").outcomes[0].kind == "ticket"


def test_a_chat_model_is_asked_only_where_it_abstains():
    model = ScriptedModel(Ask("window"), Aside("off_topic"))
    desk = shop(["local", model])
    assert desk.send("ada", "my account shows the same debit on two lines").usage.chat.calls == 0
    desk.send("ada", "never mind")
    assert desk.send("ada", "what is the capital of Peru").trace.reader == "model"


def test_at_the_hotel_it_finds_a_person_and_leaves_wishes_alone():
    desk = hotel_desk(model="local", clock=ManualClock(NOW))
    assert desk.send("a", "it's just me, one adult person, travelling").outcomes == ()
    assert desk.send("b", "could one of your lot ring me on the phone").outcomes[0].kind == "ticket"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"model": [ScriptedModel(), "local"]}, "name it first"),
        ({"model": "local", "language": "es"}, "only English"),
    ],
)
def test_a_set_up_that_cannot_work_is_refused(options, words):
    with pytest.raises(SetupError, match=words):
        support_desk(**options)

import json
import re
from collections import Counter
from datetime import UTC, datetime

import pytest

from examples import subscriptions
from frontdesk import Database, Desk, hotel_desk, support_desk
from frontdesk.adapters.files import sample, sample_orders
from frontdesk.flows import Buttons
from frontdesk.flows.engine.parts import Cards
from frontdesk.flows.support import SignedIn

LANGUAGES = {"en": ("yes", "no"), "es": ("sí", "no"), "de": ("ja", "nein")}
VERIFY = "TR-1001 ada@example.com"
DESKS = {
    "stranger": (support_desk, ()),
    "customer": (support_desk, (VERIFY,)),
    "asked": (support_desk, (VERIFY, "zork", "1")),
    "hotel": (hotel_desk, ()),
    "jobs": (lambda **options: Desk(subscriptions.desk, **options), ("Account AC-100, ann@example.com",)),
}


def last(desk, *messages):
    return [desk.send("s", message) for message in messages][-1]


def numbered(reply):
    return [
        one for part in reply.parts if isinstance(part, Buttons) and part.numbered for one in part.buttons
    ]


def kinds(reply):
    return [outcome.kind for outcome in reply.outcomes]


class Customer:
    """Types only a number or a label that is on offer, or what a question asks for."""

    def __init__(self, desk, yes, details=()):
        self.desk, self.yes, self.details, self.tried = desk, yes, list(details), Counter()

    def answer(self, reply):
        buttons = [one for part in reply.parts if isinstance(part, Buttons) for one in part.buttons]
        if any(one.command["name"] == "agree" for one in buttons):
            return self.yes
        if any(isinstance(part, Cards) for part in reply.parts):
            return "1"
        if listed := numbered(reply):
            place = min(range(len(listed)), key=lambda at: self.tried[listed[at].label])
            self.tried[listed[place].label] += 1
            return str(place + 1)
        return self.details.pop(0) if self.details and reply.step != "triage" else "zork"

    def finish(self, reply):
        start = [(one.id, one.status) for one in reply.outcomes]
        for _ in range(20):
            reply = self.desk.send("s", self.answer(reply))
            if [(one.id, one.status) for one in reply.outcomes] != start:
                return reply
        raise AssertionError(f"Stuck at: {reply.text}")


def start(desk, command, *before):
    """Pick a job from the menu by its number."""
    menu = numbered(last(desk, *before, "zork"))
    return last(desk, str([one.command["name"] for one in menu].index(command) + 1))


def order_that(is_fit):
    return next(order for order in sample_orders() if is_fit(order)).id


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("command", "order", "kind"),
    [
        ("return_items", "TR-1001", "refund"),
        ("exchange_items", "TR-1001", "exchange"),
        ("show_charges", "TR-1002", "ticket"),
        ("cancel_order", None, "cancellation"),
        ("change_items", None, "item_change"),
        ("change_address", None, "address_change"),
    ],
)
def test_a_customer_who_only_picks_finishes_each_job(language, command, order, kind):
    desk = support_desk(language=language)
    desk.instruct("s", SignedIn(order or order_that(lambda one: one.stage == "open")))
    customer = Customer(desk, LANGUAGES[language][0], ["5 Birch Road", "Salem", "OR", "97301"])
    reply = customer.finish(start(desk, command))
    assert kinds(reply) == [kind]
    assert reply.intent != "person"


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("made", "undo"), [("return_items", "cancel_return"), ("exchange_items", "cancel_exchange")]
)
def test_and_can_withdraw_what_is_unfinished(language, made, undo, tmp_path):
    (policy := tmp_path / "policy.toml").write_text(
        'name = "p"\nrefund_on = "receipt"\njobs = ["return", "exchange"]\n[window_days]\ndefault = 60\n'
    )
    desk = support_desk(
        sample_orders(datetime.now(UTC).date()), policy, products=sample("products.csv"), language=language
    )
    customer = Customer(desk, LANGUAGES[language][0])
    customer.finish(start(desk, made, VERIFY))
    assert [one.status for one in customer.finish(start(desk, undo)).outcomes] == ["cancelled"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_and_books_a_room(language):
    desk = hotel_desk(language=language)
    year = sample_orders()[0].placed.year + 1
    reply = last(desk, f"{year}-11-03 - {year}-11-05")
    assert kinds(Customer(desk, LANGUAGES[language][0]).finish(reply)) == ["booking"]


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", DESKS)
def test_a_menu_comes_first_and_then_a_person(name, language):
    build, before = DESKS[name]
    desk = build(language=language)
    first = last(desk, *before, "flurble")
    assert numbered(first)
    assert not first.trace.understood
    for _ in range(2):
        assert numbered(last(desk, "the wug"))[-1].command["arguments"] == {"kind": "person"}
    assert kinds(last(desk, LANGUAGES[language][0])) == ["ticket"]


def test_a_no_to_the_person_brings_back_the_question():
    reply = last(support_desk(), VERIFY, "return the jacket", "zork", "zork", "no")
    assert (reply.step, reply.outcomes, "reason" in reply.text) == ("return", (), True)


@pytest.mark.parametrize(
    ("build", "said"),
    [
        (support_desk, "I lost my order number"),
        (support_desk, "where is my order?"),
        (hotel_desk, "february 30"),
    ],
)
def test_no_question_is_asked_for_ever(build, said):
    desk = build()
    assert "pass this to a person?" in last(desk, said, said, said).text
    assert kinds(last(desk, "yes please")) == ["ticket"]


@pytest.mark.parametrize(("then", "kind"), [("yes", "refund"), ("Talk to a person", "ticket")])
def test_beside_a_quote_a_person_is_offered_only_by_name(then, kind):
    desk = support_desk()
    reply = last(desk, VERIFY, "return the jacket, too small", "zork", "zork")
    assert ('"Talk to a person"' in reply.text, reply.text.count("?")) == (True, 1)
    assert kinds(last(desk, then)) == [kind]


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_no_to_anything_else_closes_the_case(language):
    yes, no = LANGUAGES[language]
    assert last(support_desk(language=language), VERIFY, "zork", "zork", yes, no).completed


def test_no_two_replies_in_a_row_end_alike():
    desk = support_desk()
    said = (VERIFY, "where is my order?", "is there a fee?", "how long do I have?", "thanks")
    endings = [re.split(r"[.\n] ?", desk.send("s", one).text)[-1] for one in said]
    assert all(map(str.__ne__, endings, endings[1:]))


def test_a_ticket_says_what_was_asked_for_and_how_to_reach_the_customer():
    with Database() as db:
        ticket = last(support_desk(db=db), VERIFY, "cancel my order", "yes").outcomes[0].id
        assert db.tickets.find(ticket).matter.case["asked_for"] == "cancel"
        (note,) = db.tickets.notes(ticket)
        assert note.contact == "ada@example.com"
        assert ("customer", "cancel my order") in note.conversation
        assert "ada@" not in json.dumps(note.conversation)


@pytest.mark.parametrize("build", [support_desk, hotel_desk])
@pytest.mark.parametrize("contact", ["zoe@example.org", "+1 (503) 555-0199"])
def test_a_strangers_contact_is_added_afterwards_and_erased_with_the_session(database, build, contact):
    db = database
    desk = build(db=db)
    ticket = last(desk, "my zeppelin is on fire", "talk to a person").outcomes[0].id
    assert db.tickets.notes(ticket)[0].contact is None
    last(desk, f"sure, it's {contact}.")
    assert db.tickets.notes(ticket)[0].contact == contact
    trail = repr(db.staff.trail(ticket))
    assert contact not in trail + repr(desk.transcript("s"))
    assert "zeppelin" not in trail + repr(db.tickets.find(ticket))
    db.sessions.delete(desk.flow.name, "s")
    assert db.tickets.notes(ticket) == []


def test_verifying_in_place_of_giving_a_contact_does_both():
    with Database() as db:
        reply = last(support_desk(db=db), "talk to a person", VERIFY)
        assert (reply.step, db.tickets.notes(reply.outcomes[0].id)[0].contact) == (
            "triage",
            "ada@example.com",
        )


def test_the_conversation_on_a_ticket_is_bounded():
    with Database() as db:
        reply = last(support_desk(db=db), *["blah " * 200] * 25, "talk to a person")
        lines = db.tickets.notes(reply.outcomes[0].id)[0].conversation
        assert (len(lines), max(len(text) for _, text in lines)) == (40, 500)

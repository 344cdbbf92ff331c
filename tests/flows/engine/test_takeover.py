"""Staff join a conversation, write in it and hand it back."""

import json
from datetime import timedelta
from decimal import Decimal

import pytest

from frontdesk import Database, Desk, MemoryStore, hotel_desk, support_desk
from frontdesk.flows import Agree
from frontdesk.flows.support import SignedIn
from frontdesk.ports import MessageError
from frontdesk.testing import ManualClock, ScriptedModel
from tests.flows.engine.desks import Careless, Give, RacedStore
from tests.flows.support.shop import CLOTHES, ORDERS, POLICY, Shop
from tests.flows.support.test_customers import Inbox

JACKET = "I want to return the rain jacket, it is too small"


def refusal(action, *arguments, **named):
    with pytest.raises(MessageError) as caught:
        action(*arguments, **named)
    return caught.value.code


def quoted(shop):
    customer = shop.customer()
    assert customer.says(JACKET).step == "approval"
    return customer


def test_a_held_quote_is_released_and_nothing_is_answered_or_paid():
    shop = Shop()
    customer = quoted(shop)
    offer = customer.last.offer
    shop.desk.takeover.join(customer.session, by="ana@shop", name="Ana")
    for message in ("yes", Agree(), "refund one linen shirt, it is too small"):
        reply = shop.desk.send(customer.session, message, reply_to=offer)
        assert (reply.text, reply.person, reply.offer, reply.outcomes) == ("", "Ana", None, ())
    assert refusal(shop.desk.instruct, customer.session, SignedIn(CLOTHES.id)) == "taken"
    shop.desk.takeover.hand_back(customer.session, by="ben@shop")
    assert not customer.says("yes").outcomes
    assert not shop.db.staff.returns()
    assert customer.says(JACKET, "yes").outcomes


def test_no_model_reads_a_message_to_a_person():
    asked = []
    shop = Shop(model=ScriptedModel(asked.append))
    customer = shop.customer()
    shop.desk.takeover.join(customer.session, by="ana")
    shop.desk.takeover.write(customer.session, "What happened?", by="ana")
    assert customer.says("well, it is a long story").text == ""
    assert not asked


def test_a_hotels_hold_is_released():
    desk = hotel_desk(clock=ManualClock("2027-07-01T09:00:00+00:00"))
    for message in (
        "A suite August 6 to 9, any budget, no amenities, any distance",
        "search",
        "the first one looks good",
    ):
        reply = desk.send("s", message)
    assert "Quote" in [type(part).__name__ for part in reply.parts]
    desk.takeover.join("s", by="ana")
    desk.takeover.hand_back("s", by="ana")
    assert not desk.send("s", "yes").outcomes


def test_a_message_that_loses_the_race_to_a_join_spends_nothing():
    flow, store = Careless(), RacedStore()
    desk = Desk(flow, store=store)
    desk.start("s")
    store.first.append(lambda: desk.takeover.join("s", by="ana"))
    assert desk.send("s", Give(Decimal(40))).person == "Our team"
    assert not flow.paid


def test_a_join_that_loses_the_race_follows_the_payment():
    flow, store = Careless(), RacedStore()
    desk = Desk(flow, store=store)
    desk.start("s")
    store.first.append(lambda: desk.send("s", Give(Decimal(40))))
    desk.takeover.join("s", by="ana")
    assert list(flow.paid.values()) == [40]
    assert [entry.event for entry in store.trail] == ["gift.done", "conversation.joined"]


def test_nobody_joins_while_an_outcome_is_unknown():
    flow = Careless()
    desk, flow.paid = Desk(flow), None
    assert desk.send("s", Give(Decimal(40))).pending
    assert refusal(desk.takeover.join, "s", by="ana") == "effect_pending"
    flow.paid = {}
    desk.takeover.join("s", by="ana")
    assert list(flow.paid.values()) == [40]


def test_each_action_is_in_the_trail_under_its_author_without_the_words():
    shop = Shop()
    customer, takeover = shop.customer(), shop.desk.takeover
    for _ in range(2):
        takeover.join(customer.session, by="ana")
        takeover.write(customer.session, "Sorry about that.", by="ana", message_id="m1")
    customer.says("I am kim@example.com, postal code 04101, card 4242 4242 4242 4242")
    takeover.hand_back(customer.session, by="ben")
    history = shop.db.sessions.show("support", customer.session)
    assert [(one.event, json.loads(one.detail)["by"]) for one in history.trail] == [
        ("conversation.joined", "ana"),
        ("conversation.written", "ana"),
        ("conversation.handed_back", "ben"),
    ]
    assert "Sorry" not in repr(history.trail)
    assert not [secret for secret in ("kim@", "04101", "4242 4242") if secret in repr(history)]
    events = []
    assert shop.db.events.deliver(events.append).delivered == 3


def test_only_the_person_who_joined_may_write():
    shop = Shop()
    session, takeover = shop.customer().session, shop.desk.takeover
    assert refusal(takeover.join, "nobody's", by="ana") == "unknown_session"
    assert refusal(takeover.write, session, "Hi", by="ana") == "not_joined"
    takeover.join(session, by="ana")
    assert refusal(takeover.join, session, by="ben") == "taken"
    assert refusal(takeover.write, session, "Hi", by="ben") == "taken"
    assert refusal(takeover.write, session, " ", by="ana") == "bad_message"
    assert refusal(takeover.write, session, "x" * 4001, by="ana") == "message_too_long"


def test_talking_to_a_person_does_not_keep_an_abandoned_case_verified():
    shop = Shop()
    customer = shop.stranger()
    assert customer.says(f"{CLOTHES.id}, kim@example.com").state["order"]
    shop.clock.advance(timedelta(hours=2))
    shop.desk.takeover.join(customer.session, by="ana")
    customer.says("hello?")
    shop.desk.takeover.hand_back(customer.session, by="ana")
    assert customer.says(JACKET).step == "verify"


def test_the_desk_verifies_in_silence_and_keeps_no_request_from_the_words_around_it():
    shop = Shop()
    customer, takeover = shop.stranger(), shop.desk.takeover
    customer.says("hello")
    takeover.join(customer.session, by="ana")
    assert customer.says(f"{CLOTHES.id}, nobody@example.com").trace.denied == "no_match"
    reply = customer.says("kim@example.com, and please return both shirts, too small")
    assert (reply.text, reply.state["order"], reply.offer) == ("", CLOTHES.id, None)
    takeover.hand_back(customer.session, by="ana")
    assert not customer.says("yes").outcomes
    assert "kim@" not in repr(shop.db.sessions.show("support", customer.session))


def test_guesses_made_to_a_person_lock_the_order_too():
    shop = Shop()
    customer = shop.stranger()
    customer.says("hello")
    shop.desk.takeover.join(customer.session, by="ana")
    for number in range(5):
        customer.says(f"{CLOTHES.id}, guess{number}@example.com")
    reply = customer.says(f"{CLOTHES.id}, kim@example.com")
    assert (reply.trace.denied, reply.state["order"]) == ("locked", None)


def test_leaving_is_recorded_once_and_only_for_staff_who_would_care():
    desk = support_desk()
    for session, message, events in (("a", "hello", 0), ("b", "I want a person", 1)):
        desk.send(session, message)
        for _ in range(2):
            desk.takeover.leave(session)
        assert [turn.event for turn in desk.takeover.updates(session).turns] == ["left"] * events


def test_another_worker_shows_the_customer_what_staff_wrote(database_url):
    with Database(database_url) as first, Database(database_url) as second:
        staff, customer = (support_desk(ORDERS, POLICY, db=db) for db in (first, second))
        customer.send("s", "I want to talk to a person")
        before = customer.takeover.updates("s")
        assert (before.waiting, before.person, before.turns) == (True, None, ())
        staff.takeover.join("s", by="ana@shop", name="Ana")
        staff.takeover.write("s", "Hello {name}", by="ana@shop")
        new = customer.takeover.updates("s", before.version)
        assert (new.waiting, new.person) == (False, "Ana")
        assert [one.reply.text for one in new.turns] == ["Ana has joined the conversation.", "Hello {name}"]
        assert first.store.unread("support", staff.clock.now()) == ["s"]
        assert not customer.takeover.updates("s", new.version).turns
        assert not first.store.unread("support", staff.clock.now())


@pytest.mark.parametrize("in_memory", [False, True])
def test_the_queue_is_paged_oldest_first(database, in_memory):
    clock = ManualClock()
    flow = support_desk(ORDERS, POLICY, db=database).flow
    desk = Desk(flow, store=MemoryStore() if in_memory else database.store, clock=clock)
    for session in "edcba":
        desk.send(session, "I want to talk to a person")
        clock.advance(timedelta(seconds=session in "ec"))
    desk.send("content", "hello")
    desk.takeover.join("c", by="ana")
    database.staff.close(desk.takeover.status("e").ticket)
    first = desk.takeover.queue(limit=3)
    assert [(one.session, one.by) for one in first] == [("c", "ana"), ("d", None), ("a", None)]
    assert [one.session for one in desk.takeover.queue(after=(first[-1].since, "a"))] == ["b"]
    desk.takeover.hand_back("c", by="ana")
    desk.erase("d")
    assert [one.session for one in desk.takeover.queue()] == ["a", "b"]


@pytest.mark.parametrize(("is_known", "has_seen"), [(True, False), (True, True), (False, False)])
def test_what_a_customer_has_not_seen_is_mailed_once_to_the_orders_address(is_known, has_seen):
    inbox = Inbox()
    shop = Shop(mail=inbox)
    customer, takeover = shop.customer() if is_known else shop.stranger(), shop.desk.takeover
    customer.says("I am someone@example.com, get me a person")
    shop.clock.advance(timedelta(hours=3))
    takeover.join(customer.session, by="ana@shop", name="Ana")
    for text in ("It ships today.", "Sorry {order}!"):
        takeover.write(customer.session, text, by="ana@shop")
    takeover.hand_back(customer.session, by="ana@shop")
    if has_seen:
        takeover.updates(customer.session, takeover.updates(customer.session).version)
    shop.desk.recover()
    assert inbox == []
    for _ in range(2):
        shop.clock.advance(timedelta(minutes=2))
        shop.desk.recover()
    expected = [("kim@example.com", "Ana:\nIt ships today.\n\nAna:\nSorry {order}!")]
    assert [(one.to, one.body.partition("\n\n")[2]) for one in inbox] == expected * (
        is_known and not has_seen
    )
    assert not shop.db.store.unread("support", shop.clock.now())

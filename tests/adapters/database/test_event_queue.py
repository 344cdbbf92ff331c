from datetime import timedelta

import pytest

from frontdesk.adapters.database import Database
from frontdesk.adapters.database.event_queue import BACKOFF, Backlog, Delivery
from frontdesk.adapters.events import Webhook
from frontdesk.ports.errors import SetupError
from frontdesk.ports.store import Entry
from tests.adapters.database.shop import NOON, book, open_return, say
from tests.adapters.webhook_host import SECRET, webhook_host
from tests.domain.builders import refused


def test_an_event_holds_its_record_as_it_was_then(db):
    book(db)
    db.staff.receive(open_return(db, 3, refund_on="receipt").id, {"L1": 2})
    events = []
    assert db.events.deliver(events.append) == Delivery(delivered=4)
    assert db.events.deliver(events.append) == Delivery()

    booked, authorised, _, refunded = events
    assert (booked["type"], booked["data"]["guest_email"]) == ("booking.booked", "ada@example.com")
    assert (authorised["data"]["status"], authorised["data"]["amount"]) == ("authorised", "60.00")
    assert refunded["type"] == "refund.refunded"
    assert refunded["data"]["payouts"] == [
        {"charge": "C1", "method": "gift card", "amount": "25.00"},
        {"charge": "C2", "method": "visa 4242", "amount": "15.00"},
    ]


def test_an_entry_seen_before_makes_no_second_event(db):
    events = []
    for _ in range(2):
        say(db, "s", trail=[Entry("key", NOON, "parcel.sent", "P1", '{"to": "depot"}')])
        db.events.deliver(events.append)
    assert [(event["data"], event["detail"]) for event in events] == [(None, {"to": "depot"})]


def test_a_failing_event_backs_off_is_set_aside_and_can_be_retried(db, clock):
    seen = []

    def refuse(event):
        seen.append(event)
        raise RuntimeError("ledger is down")

    book(db)
    for wait in BACKOFF:
        assert db.events.deliver(refuse) == Delivery(failed=1)
        clock.wait(seconds=wait.total_seconds() - 1)
        assert db.events.deliver(refuse) == Delivery()
        clock.wait(seconds=1)
    db.events.deliver(refuse)
    clock.wait(days=999)
    open_return(db)
    assert db.events.deliver(lambda _: None) == Delivery(delivered=1)

    (stuck,) = db.events.list(failing=True)
    assert (stuck.attempts, stuck.due, stuck.error) == (10, None, "RuntimeError: ledger is down")
    assert db.events.retry(stuck.id) == 1
    assert db.events.deliver(seen.append) == Delivery(delivered=1)
    assert seen == [seen[0]] * 11
    with refused("unknown_event", stuck.id):
        db.events.retry(stuck.id)


def test_an_event_whose_deliverer_died_falls_due_again(db, clock):
    def die(_):
        assert db.events.deliver(die) == Delivery()  # meanwhile nobody else gets it
        raise KeyboardInterrupt

    book(db)
    with pytest.raises(KeyboardInterrupt):
        db.events.deliver(die)
    clock.wait(minutes=2)
    assert db.events.deliver(lambda _: None) == Delivery(delivered=1)


def parcels(db, count):
    say(db, "s", trail=[Entry(f"k{n}", NOON, "parcel.sent", f"P{n}", "{}") for n in range(count)])


def test_an_event_that_is_due_again_goes_before_newer_ones(db, clock):
    parcels(db, 3)
    assert db.events.deliver(lambda _: 1 / 0, limit=1) == Delivery(failed=1)
    clock.wait(seconds=5)
    events = []
    while db.events.deliver(events.append, limit=1).delivered:
        pass
    assert [event["subject"] for event in events] == ["P0", "P1", "P2"]


def test_the_backlog_has_the_age_of_the_oldest_event(db, clock):
    assert db.events._backlog() == Backlog(0, None, None, False)
    parcels(db, 2)
    clock.wait(minutes=3)
    assert db.events._backlog() == Backlog(2, 180, None, False)


def test_a_host_that_is_gone_is_sent_nothing_until_a_retry(db, clock):
    parcels(db, 3)
    with webhook_host(410) as host:
        webhook = Webhook(host.url, SECRET)
        assert db.events.deliver(webhook) == Delivery(failed=1)
        host.status = 200
        clock.wait(days=30)
        assert db.events.deliver(webhook) == Delivery()
        assert db.events._backlog().gone
        db.events.retry()
        assert db.events.deliver(webhook) == Delivery(delivered=3)


@pytest.mark.parametrize(("header", "seconds"), [("600", 600), ("9" * 30, 86_400)])
def test_retry_after_holds_back_every_event_for_a_day_at_most(db, clock, header, seconds):
    parcels(db, 3)
    with webhook_host(503, header) as host:
        webhook = Webhook(host.url, SECRET)
        assert db.events.deliver(webhook) == Delivery(failed=1)
        assert db.events._backlog().paused_until == NOON + timedelta(seconds=seconds)
        host.status = 200
        clock.wait(seconds=seconds - 1)
        assert db.events.deliver(webhook) == Delivery()
        clock.wait(seconds=1)
        assert db.events.deliver(webhook) == Delivery(delivered=3)


def test_events_that_a_host_failed_together_fall_due_apart(db):
    parcels(db, 8)
    with webhook_host(500) as host:
        assert db.events.deliver(Webhook(host.url, SECRET)) == Delivery(failed=8)
    waits = {(one.due - NOON).total_seconds() for one in db.events.list()}
    assert len(waits) == 8
    assert all(4 <= wait <= 5 for wait in waits)


def test_a_handler_that_would_never_run_is_refused():
    async def handler(_): ...

    with Database() as db:
        book(db)
        with pytest.raises(SetupError, match="plain function"):
            db.events.deliver(handler)
        assert len(db.events.list()) == 1

"""Sessions that a release stored go on in this one. Each is named for its step, or for its pending effect."""

import pytest
from attrs import evolve

from frontdesk import Database, hotel_desk, support_desk
from frontdesk.adapters.files import load_policy, load_tariff, sample
from frontdesk.domain import CancellationRule
from frontdesk.testing import ManualClock
from tests.databases import restore


def desks(db, **options):
    terms = {"guest_details": ("name", "email"), "cancellation": CancellationRule(7, 50)}
    tariff = evolve(load_tariff(sample("tariff.toml")), **terms)
    policy = evolve(load_policy(sample("policy.toml")), refund_on="receipt")
    options |= {"db": db, "clock": ManualClock()}
    return {
        "hotel": hotel_desk(sample("hotels.csv"), tariff, **options),
        "support": support_desk(policy=policy, **options),
    }


@pytest.fixture
def db(database_url):
    restore(database_url, "sessions-format-1.sql", 1)
    with Database(database_url) as db:
        yield db


def test_every_session_resumes_at_its_step_with_its_stored_replies(db):
    stored, opened = [one for one in db.sessions.list() if not one.pending], desks(db)
    assert len(stored) == 18
    for one in stored:
        desk = opened[one.flow]
        past = desk.transcript(one.session)
        assert desk.send(one.session, "anything", f"m{len(past) - 1}") == past[-1].reply
        assert desk.send(one.session, "repeat").step == past[-1].reply.step == one.session.split()[0]


def test_a_stored_quote_can_still_be_accepted(db):
    opened = desks(db)
    assert str(opened["support"].send("approval", "yes").outcomes[0].amount) == "$289.00"
    assert str(opened["hotel"].send("results held", "yes").outcomes[0].amount) == "$3,288.60"


def test_every_kind_of_pending_effect_is_settled(db):
    opened, events = desks(db), {}
    for flow, desk in opened.items():
        for session in desk.recover().settled:
            events[session.removeprefix("pending ")] = db.sessions.show(flow, session).trail[-1].event
    assert events == {
        "booking": "booking.booked",
        "cancellation": "booking.cancelled",
        "refund": "refund.authorised",
        "withdrawal": "refund.cancelled",
        "dispute": "ticket.open",
        "person": "ticket.open",
    }

"""A database in format 3 opens whole, and goes on, on both databases. Each session is named for its step."""

import pytest
from attrs import evolve

from examples import subscriptions
from frontdesk import Database, Desk, hotel_desk
from frontdesk.testing import ManualClock
from tests.databases import restore
from tests.test_stored_format_2 import POLICY, Outside, desk_on


@pytest.fixture
def db(database_url):
    restore(database_url, "format-3.sql", 3)
    with Database(database_url, clock=ManualClock()) as db:
        yield db


def desks_on(db):
    own = Desk(subscriptions.desk, db=db, clock=ManualClock())
    shop = desk_on(db, policy=evolve(POLICY, seller_fault=("wrong_item",)))  # one plan holds a replacement
    return {desk.flow.name: desk for desk in (shop, hotel_desk(db=db, clock=ManualClock()), own)}


def made(reply):
    return [f"{outcome.kind} {outcome.amount}" for outcome in reply.outcomes]


def test_every_session_resumes_at_its_step_with_its_stored_replies(db):
    desks, stored = desks_on(db), [listed for listed in db.sessions.list() if not listed.pending]
    assert len(stored) == 10
    for listed in stored:
        desk, session = desks[listed.flow], listed.session
        assert desk.send(session, "anything", "m0") == desk.transcript(session)[0].reply
        assert desk.send(session, "repeat").step == session.split()[0]


def test_held_plans_are_committed_whole(db):
    support, hotel, own = desks_on(db).values()
    assert made(support.send("approval two orders", "yes")) == ["refund $429.00", "exchange $0.00"]
    assert made(hotel.send("results held", "yes")) == ["booking $3,288.60"]
    assert [str(outcome.amount) for outcome in own.send("approval plan", "yes").outcomes] == [
        "$30.00",
        "$10.00",
    ]


def test_a_plan_that_was_cut_off_between_its_requests_is_finished_once(db):
    gateway = Outside()
    desk = desk_on(db, payments=gateway)
    assert desk.recover().settled == ("pending plan",)
    reply = desk.send("pending plan", "hello")
    assert made(reply) == ["cancellation $32.00", "refund $89.00"]
    assert reply.committed == reply.outcomes[1:]  # the format did not record which message made the first
    assert (len(db.staff.amendments()), len(db.staff.returns()), gateway.sent) == (1, 1, [])


def test_an_erased_customer_stays_erased(db):
    assert desk_on(db).send("new", "Order TR-1003, cleo@example.com").step == "verify"

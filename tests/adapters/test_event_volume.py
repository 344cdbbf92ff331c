import asyncio

import pytest

from frontdesk import support_desk
from frontdesk.adapters.database import Database
from frontdesk.adapters.http.sweep import chores
from frontdesk.testing import ManualClock
from tests.adapters.database.shop import Clock, book

PERSON = "I want to talk to a person"


@pytest.fixture
def db():
    with Database(clock=ManualClock()) as db:
        yield db


def raised(db):
    return [one.subject for one in db.events.list() if one.type == "ticket.open"]


def test_asking_for_a_person_again_makes_no_further_event(db):
    desk = support_desk(db=db, clock=ManualClock())
    replies = [desk.send("s", text).text for text in (PERSON, PERSON, "start over", PERSON)]
    (ticket,) = raised(db)
    assert [ticket in reply for reply in replies] == [True, True, False, True]


def test_asking_after_the_ticket_is_closed_is_a_new_event(db):
    desk = support_desk(db=db, clock=ManualClock())
    desk.send("s", PERSON)
    db.staff.close(raised(db)[0])
    desk.send("s", PERSON)
    assert len(set(raised(db))) == 2


def test_asking_after_staff_handed_the_conversation_back_is_a_new_event(db):
    desk = support_desk(db=db, clock=ManualClock())
    desk.send("s", PERSON)
    desk.takeover.join("s", by="sam")
    desk.takeover.hand_back("s", by="sam")
    desk.send("s", PERSON)
    assert len(raised(db)) == 2


def test_the_service_warns_of_an_event_that_has_waited_a_minute(caplog):
    with Database(clock=(clock := Clock())) as db:
        book(db)
        (watch,) = (one for one in chores([], db, print) if one.name == "watch events")
        for seconds in (59, 31):
            clock.wait(seconds=seconds)
            asyncio.run(watch.work())
    warnings = [one.fields for one in caplog.records if one.message == "events_waiting"]
    assert warnings == [{"waiting": 1, "oldest_seconds": 90, "gone": False}]

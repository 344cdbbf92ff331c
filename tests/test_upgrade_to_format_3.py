"""What format 3 adds works on a database of each earlier format."""

import re

import pytest

from frontdesk import Database
from frontdesk.testing import ManualClock
from tests.databases import dump, restore, tables_holding
from tests.test_stored_format_2 import desk_on


@pytest.fixture(params=[("sessions-format-1.sql", 1), ("format-2.sql", 2)], ids=["format 1", "format 2"])
def db(database_url, request):
    restore(database_url, *request.param)
    with Database(database_url, clock=ManualClock()) as db:
        yield db


def test_a_secret_that_waits_as_an_unkeyed_digest_still_verifies(db):
    assert re.search('"digest":"[0-9a-f]{64}"', db.store.load("support", "verify").data)
    desk = desk_on(db)
    assert desk.send("verify", "order TR-1001").state["order"] == "TR-1001"


def test_a_customer_of_an_earlier_release_can_be_erased(db):
    for summary in db.sessions.list(pending=True):
        with db.transaction() as sql:
            sql.run("UPDATE desk_sessions SET pending = 0 WHERE session = ?", summary.session)
    returns, trail = db.staff.returns(), dump(db)["desk_trail"]
    emails = set(re.findall(r"\w+@example\.com", str(dump(db)))) - {"ana@example.com"}  # she is staff
    assert emails
    for email in emails:
        db.erase_customer(email)
    assert tables_holding(db, *emails, "line1", "postal_code") == []
    assert db.staff.returns() == returns
    assert dump(db)["desk_trail"].startswith(trail[:-1])

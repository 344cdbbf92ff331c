"""A few records to put in a database, as the engine would."""

from datetime import UTC, datetime, timedelta

from frontdesk.domain import Guest, Reservation
from frontdesk.ports.store import Entry, Record, StoredTurn
from frontdesk.ports.tickets import Matter
from tests.domain.builders import TODAY, charge, item, judge, line, order, stay, usd

NOON = datetime(2027, 7, 15, 12, tzinfo=UTC)
ORDER = order(line("20", 3), payments=[charge(25, "C1", "gift card"), charge(35, "C2")])
RESERVATION = Reservation("Inn", "suite", stay(), usd(200), Guest("Ada Byron", "ada@example.com", 2))
MATTER = Matter("duplicate_charge", "A-1 C2", {"order": "A-1"}, usd(35), "low")


class Clock:
    def __init__(self):
        self.at = NOON

    def now(self):
        return self.at

    def wait(self, **how_long):
        self.at += timedelta(**how_long)


def open_return(db, units=2, key="k1", **policy):
    if db.orders.find(ORDER.id) is None:
        db.orders.load([ORDER])
    opened = db.refunds.refund(
        key, judge(db.orders.find(ORDER.id), item(quantity=units), **policy), TODAY, NOON
    )
    return committed(db, key, "refund", opened)


def book(db, key="k2", reservation=RESERVATION):
    return committed(db, key, "booking", db.bookings.book(key, reservation, None, NOON))


def open_ticket(db, key="k3", matter=MATTER):
    return committed(db, key, "ticket", db.tickets.open(key, matter, NOON))


def committed(db, key, kind, outcome):
    say(db, key, trail=[Entry(key, NOON, f"{kind}.{outcome.status}", outcome.id, "{}", "support", key)])
    return outcome


def say(db, session, text="hello", at=NOON, *, pending=False, trail=()):
    before = db.store.load("support", session)
    version = before.version + 1 if before else 1
    record = Record("support", session, "first", version, "{}", at, pending)
    assert db.store.save(record, StoredTurn(version, f"m{version}", at, text, '{"text": "Welcome."}'), trail)


def words(db, session):
    return [exchange.text for exchange in db.store.transcript("support", session)]


def run_sql(url, statement):
    """Behind the library's back."""
    if url.startswith("postgres"):
        import psycopg

        connection = psycopg.connect(url, autocommit=True)
    else:
        import sqlite3

        connection = sqlite3.connect(url, isolation_level=None)
    try:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None
    finally:
        connection.close()

"""Real processes, really killed. `python -m benchmarks.faults` is the long run of the same."""

import sqlite3
from contextlib import closing, nullcontext

import pytest

from benchmarks.faults import bills, payments
from benchmarks.faults.audit import Books, audit
from benchmarks.faults.storm import storm
from benchmarks.faults.worker import Point
from tests.databases import PostgresServer, find_binaries, own_schema
from tests.stripe_stand_in import StripeStandIn

pytestmark = pytest.mark.xdist_group("faults")  # so that the storm on SQLite is shared


def short_storm(url, folder, restart=None):
    return storm(url, folder, 16, seed=1, struck=1, restarts=1, restart=restart)


def violations(url, report):
    found = audit(Books(url), report.parties, report.acknowledged)
    return {kind: cases for kind, cases in found.items() if cases}


def assert_weathered(url, report):
    assert violations(url, report) == {}
    assert report.kills.keys() >= set(Point) - {Point.IDLE, Point.READING}
    assert report.counts["restarts"] == 1
    assert report.counts["recovered"] >= 2


@pytest.fixture(scope="module")
def on_sqlite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    url = str(folder / "desk.db")
    return url, short_storm(url, folder)


def test_sqlite_keeps_every_promise_through_kills_repeats_and_races(on_sqlite):
    assert_weathered(*on_sqlite)


@pytest.mark.postgres
def test_postgresql_keeps_every_promise_through_kills_repeats_races_and_a_crash(tmp_path, request):
    if find_binaries():
        with PostgresServer() as server:
            assert_weathered(server.url, short_storm(server.url, tmp_path, server.restart))
    else:  # a server that was only lent is not ours to crash
        with own_schema(request.getfixturevalue("postgres_server_url")) as url:
            assert_weathered(url, short_storm(url, tmp_path))


def copied(table, columns, changed):
    return f"INSERT INTO desk_{table} ({columns}) SELECT {changed} FROM desk_{table}"


@pytest.mark.parametrize(
    ("damage", "kind"),
    [
        (
            copied(
                "returns", "id, order_key, status, baseline, body", "id || 0, order_key, status, '', body"
            ),
            "Double refunds",
        ),
        (
            copied("bookings", "id, at, body", "id || 0, at, body")
            + "; UPDATE desk_nights SET taken = taken * 2",
            "Overbooked",
        ),
        (
            "UPDATE desk_nights SET taken = 0 WHERE taken = 1",
            "Overbooked",
        ),
        ("DELETE FROM desk_tickets", "Outcomes missing"),
        ("DELETE FROM desk_amendments", "Requests of a plan"),
        (
            copied("amendments", "id, order_key, status, body", "id || 0, order_key, status, body"),
            "Requests of a plan",
        ),
        ("DELETE FROM desk_exchanges WHERE seq = 1", "Acknowledged turns"),
        (
            "UPDATE desk_exchanges SET reply = json_set(reply, '$.text', '') WHERE seq = 1",
            "Acknowledged turns",
        ),
        ("UPDATE desk_returns SET body = json_set(body, '$.amount[0]', 1)", "Acknowledged turns"),
        ("UPDATE desk_sessions SET data = json_remove(data, '$.outcomes')", "Acknowledged turns"),
        (
            copied(
                "exchanges",
                "flow, session, version, message_id, at, text, reply",
                "flow, session, 99, message_id, at, text, reply",
            ),
            "Messages applied twice",
        ),
        ("UPDATE desk_sessions SET pending = 1 WHERE rowid = 1", "Left pending"),
        (
            copied("trail", "id, at, event, subject, detail", "id || 0, at, event, subject, ''"),
            "Outcomes without",
        ),
        ("DROP TRIGGER desk_trail_no_delete; DELETE FROM desk_trail WHERE seq = 1", "Outcomes without"),
        ("DELETE FROM desk_outbox WHERE rowid = 1", "Outcomes without"),
    ],
)
def test_the_audit_notices_damage(on_sqlite, tmp_path, damage, kind):
    url, report = on_sqlite
    copy = str(tmp_path / "damaged.db")
    with closing(sqlite3.connect(url)) as whole, closing(sqlite3.connect(copy)) as damaged:
        whole.backup(damaged)
        damaged.executescript(damage)
    assert any(found.startswith(kind) for found in violations(copy, report))


def test_through_faults_and_a_restore_no_payment_is_made_twice_and_none_is_lost(database_url):
    with StripeStandIn() as gateway:
        counts, found = payments.run(gateway, database_url, orders=10, rounds=3)
    assert found == []
    assert counts["payouts"] == 10 and counts["stopped after the restore"]
    assert counts["kill -9"] and counts["late failures"]
    assert sum(bool(counts[fault]) for fault in payments.FAULTS) >= 4


def test_the_payment_run_catches_a_gateway_that_hides_what_a_restore_forgot(tmp_path, monkeypatch):
    monkeypatch.setattr("frontdesk.adapters.gateways.stripe.StripePayments.list_refunds", lambda *_: [])
    with StripeStandIn() as gateway:
        _, found = payments.run(gateway, str(tmp_path / "desk.db"), orders=3, rounds=0)
    assert found[0].startswith("Paid twice")


def test_the_payment_run_catches_an_adapter_that_trusts_the_idempotency_key(tmp_path, monkeypatch):
    with StripeStandIn() as gateway:
        port = gateway.port()
        monkeypatch.setattr(port, "look_up", lambda request: None)
        monkeypatch.setattr(port, "list_refunds", lambda *_: [])
        monkeypatch.setattr(payments, "forgotten", nullcontext)
        gateway.port = lambda: (gateway.stage("500 after", "500 after"), port)[1]
        _, found = payments.run(gateway, str(tmp_path / "desk.db"), orders=1, rounds=0)
    assert found[0].startswith("Paid twice")


def test_through_faults_no_difference_is_kept_twice_and_no_credit_is_issued_twice(database_url):
    with bills.Gateway() as gateway:
        counts, found = bills.run(gateway, database_url, orders=4, rounds=2)
    assert found == []
    assert (counts["credits"], counts["payments refunded"]) == (4, 2)
    assert counts["kill -9"]


def test_the_bill_run_catches_a_payment_that_is_never_heard_of(tmp_path, monkeypatch):
    monkeypatch.setattr(bills.Port, "payments_to", lambda *_: [])
    with bills.Gateway() as gateway:
        _, found = bills.run(gateway, str(tmp_path / "desk.db"), orders=1, rounds=0)
    assert "is undone, with 1 links and 3000 kept" in found[0]

"""The service when its database is stuck, frozen or behind a pooler."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from threading import Event, Timer
from unittest.mock import patch

import pytest

from examples.appointments import Moves
from frontdesk import Database, Desk, Settings, support_desk
from frontdesk.adapters.database import lock_queue, store
from frontdesk.adapters.http import Limits
from frontdesk.adapters.process.memory import MemoryStore
from frontdesk.domain.words import order_key
from frontdesk.flows.engine.driver import THREADS
from frontdesk.ports.errors import SetupError, StoreError
from tests.adapters.database.shop import run_sql
from tests.adapters.http.service import problem, serving
from tests.databases import PostgresServer, dump, own_schema, pgbouncer

PATIENCE = 20
UNLIMITED = Limits(client_per_minute=0)


@pytest.fixture
def url(postgres_server_url):
    with own_schema(postgres_server_url) as url:
        yield url


def quoted(client):
    session = client.start("support")
    client.say(session, "TR-1001, ada@example.com")
    assert client.say(session, "The jacket is too small").json()["step"] == "approval"
    return session


def test_a_request_that_is_not_answered_in_time_is_a_503():
    thawed = Event()

    class Stuck(MemoryStore):
        blocking = True

        def load(self, flow, session):
            thawed.wait(PATIENCE)
            return super().load(flow, session)

    desk = Desk(Moves(), store=Stuck(), settings=Settings(deadline=0.01))
    with (
        serving(desk) as patient,
        serving(desk, limits=Limits(answer_seconds=0.01, health_seconds=0.01)) as client,
    ):
        session = patient.start()
        assert problem(client.get("/health")) == (503, "unavailable")
        assert problem(client.say(session, "Monday", key="a")) == (503, "unavailable")
        thawed.set()
        assert patient.say(session, "Monday", key="a").json()["step"] == "confirm"


def test_any_number_of_health_checks_write_once_and_leave_nothing(database, monkeypatch):
    monkeypatch.setattr(store, "PROBE_SECONDS", 3600)
    client, before = serving(Desk(Moves(), db=database)), dump(database)
    with patch.object(database._backend, "write", wraps=database._backend.write) as write:
        with ThreadPoolExecutor(4) as strangers:
            assert {answer.status_code for answer in strangers.map(client.get, ["/health"] * 12)} == {200}
        assert write.call_count == 1
    assert dump(database) == before


@pytest.mark.postgres
def test_a_server_that_can_only_be_read_is_not_healthy(url):
    Database(url).close()
    with Database(f"{url}%20-cdefault_transaction_read_only%3Don") as db:
        assert problem(serving(Desk(Moves(), db=db)).get("/health")) == (503, "unavailable")


@pytest.mark.postgres
def test_refunds_that_wait_for_one_order_hold_up_nobody_else(url, monkeypatch):
    monkeypatch.setattr(lock_queue, "STALL_SECONDS", 0.05)
    many = THREADS + 2
    with (
        Database(url) as db,
        Database(url) as other,
        serving(support_desk(db=db), limits=UNLIMITED) as client,
        ThreadPoolExecutor(many) as customers,
    ):
        sessions = [quoted(client) for _ in range(many)]
        with other._backend.write(f"order {order_key('TR-1001')}"):
            yeses = [customers.submit(client.say, session, "yes", "k") for session in sessions]
            turned_away = list(islice(as_completed(yeses, PATIENCE), many - lock_queue.MOST_STALLED - 1))
            assert {yes.result().status_code for yes in turned_away} == {202}
            assert client.get("/health").status_code == 200
            assert client.say(client.start("support"), "I want to talk to a person").json()["outcomes"]
            assert sum(not yes.done() for yes in yeses) == lock_queue.MOST_STALLED + 1
        assert sum(len(yes.result().json()["outcomes"]) for yes in yeses) == 1
        assert client.say(sessions[yeses.index(turned_away[0])], "yes", "k").status_code == 200
        assert len(db.refunds.returns("TR-1001")) == 1


@contextmanager
def frozen(url):
    """Stop every process of a server that this test started, its postmaster first so that none escapes."""
    ((data,),) = run_sql(url, "SHOW data_directory")
    pids = [int(Path(data, "postmaster.pid").read_text().split()[0])]
    thaw = Timer(PATIENCE, signal_each, (pids, signal.SIGCONT))  # a missing deadline must fail, not hang
    thaw.start()
    try:
        signal_each(pids, signal.SIGSTOP)
        pids += map(int, subprocess.check_output(["pgrep", "-P", str(pids[0])]).split())
        signal_each(pids, signal.SIGSTOP)
        yield
    finally:
        thaw.cancel()
        signal_each(pids, signal.SIGCONT)


def signal_each(pids, number):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


@pytest.mark.postgres
def test_a_frozen_server_is_a_503_until_it_thaws():
    with (
        PostgresServer() as server,
        Database(server.url),  # the tables are made with no short deadline
        Database(f"{server.url}?answer_timeout=0.5") as db,
        serving(Desk(Moves(), db=db), limits=Limits(health_seconds=PATIENCE)) as client,
    ):
        session = client.start()
        with pytest.raises(StoreError, match="did not answer in time"), db.transaction() as sql:
            sql.run("CREATE TABLE half_made (a TEXT)")
            with frozen(server.url):
                sql.run("SELECT 1")
        with frozen(server.url):
            assert problem(client.get("/health")) == (503, "unavailable")
            assert problem(client.say(session, "Monday", key="a")) == (503, "unavailable")
        assert any(client.get("/health").status_code == 200 for _ in range(40))
        assert client.say(session, "Monday", key="a").json()["step"] == "confirm"
        assert run_sql(server.url, "SELECT to_regclass('half_made')") == [(None,)]


@pytest.mark.postgres
@pytest.mark.parametrize("seconds", ["0", "soon", "", "-1", "nan"])
def test_the_time_to_answer_is_a_positive_number(seconds):
    with pytest.raises(SetupError, match="answer_timeout"):
        Database(f"postgresql://127.0.0.1:1/desk?answer_timeout={seconds}")


@pytest.mark.postgres
@pytest.mark.pgbouncer
def test_behind_pgbouncer_turns_succeed_and_leave_nothing_in_the_session(url):
    with pgbouncer(url, connections=1) as pooled:
        settings = "SELECT name, setting FROM pg_settings WHERE source = 'session' ORDER BY name"
        before = run_sql(pooled, settings)
        with Database(pooled) as db, serving(support_desk(db=db), limits=UNLIMITED) as client:
            with ThreadPoolExecutor(6) as customers:
                sessions = list(customers.map(quoted, [client] * 12))
                yeses = list(customers.map(client.say, sessions, ["yes"] * 12))
            assert {yes.status_code for yes in yeses} == {200}
            assert len(db.refunds.returns("TR-1001")) == 1
            with db.transaction() as sql:
                assert sql.value("SHOW lock_timeout") == "30s"
            assert run_sql(pooled, settings) == before
            assert run_sql(pooled, "SELECT name FROM pg_prepared_statements") == []

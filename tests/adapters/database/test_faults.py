import sqlite3
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from frontdesk.adapters.database import Database, lock_queue, sqlite
from frontdesk.ports.errors import StoreError
from frontdesk.ports.lockouts import LockRule
from frontdesk.ports.tickets import Matter
from tests.adapters.database.shop import NOON, book, open_ticket, run_sql, say, words
from tests.databases import own_schema


def failure(act, *arguments):
    with pytest.raises(StoreError) as caught:
        act(*arguments)
    return caught.value


def test_any_text_comes_back_as_it_was_given(database):
    texts = ["a\0b", "a\0c", "\ud800", "\ud83d\ude00", "\U0001f600", "\uffff0000", "100%s ? '", "é"]
    for text in texts:
        say(database, text, text)
        assert database.lockouts.attempt(text, text * 4000, False, LockRule(), NOON)
        assert open_ticket(database, f"key{text}", Matter("person", text * 4000)).id
    assert [words(database, text) for text in texts] == [[text] for text in texts]
    assert len(database.staff.tickets()) == len(texts)


@pytest.mark.parametrize("statement", ["UPDATE desk_trail SET event = 'x'", "DELETE FROM desk_trail"])
def test_the_trail_cannot_be_changed(database, database_url, statement):
    book(database)
    with pytest.raises(Exception, match="append-only"):
        run_sql(database_url, statement)


def test_identifiers_grow_longer_rather_than_run_out(database_url):
    class Stuck:
        def number(self, digits):
            return 10 ** (digits - 1)

    with Database(database_url, ids=Stuck()) as db:
        assert [book(db, key).id for key in "abc"] == ["100000", "1000000", "10000000"]
        assert [open_ticket(db, key, Matter("person", key)).id for key in "de"] == ["ESC-10000", "ESC-100000"]


@pytest.mark.parametrize(
    ("fault", "mend", "code"),
    [
        ("max_page_count = 1", "max_page_count = 100000", "database_full"),
        ("query_only = ON", "query_only = OFF", "database_read_only"),
    ],
)
def test_a_file_that_cannot_be_written_loses_nothing(tmp_path, fault, mend, code):
    def pragma(setting):
        db._backend._writer.sql.rows(f"PRAGMA {setting}")  # these settings belong to one connection

    with Database(tmp_path / "desk.db") as db:
        say(db, "s", "first")
        pragma(fault)
        assert failure(say, db, "s", "x" * 50_000).code == code
        assert db.store.load("support", "s").version == 1
        pragma(mend)
        say(db, "s", "second")
        assert words(db, "s") == ["first", "second"]


def test_a_file_that_stays_locked_can_still_be_read(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "LOCK_SECONDS", 0.01)
    with Database(tmp_path / "desk.db") as db, closing(sqlite3.connect(tmp_path / "desk.db")) as other:
        say(db, "s")
        other.execute("BEGIN IMMEDIATE")
        assert failure(say, db, "s").code == "database_busy"
        assert words(db, "s") == ["hello"]


def test_a_closed_database_says_so(database):
    database.ping()
    database.close()
    assert "closed" in str(failure(database.ping))


@pytest.mark.postgres
def test_a_read_only_server_is_named(postgres_server_url):
    with own_schema(postgres_server_url) as url:
        Database(url).close()
        with Database(f"{url}%20-cdefault_transaction_read_only%3Don") as db:
            assert failure(say, db, "s").code == "database_read_only"


@pytest.mark.postgres
def test_connections_that_the_server_dropped_are_replaced(postgres_server_url):
    with own_schema(postgres_server_url) as url, Database(f"{url}&application_name={url[-16:]}") as db:
        with ThreadPoolExecutor(8) as threads:
            list(threads.map(lambda number: say(db, f"s{number}"), range(40)))
        ours = f"pg_stat_activity WHERE application_name = '{url[-16:]}'"
        assert run_sql(url, f"SELECT pg_terminate_backend(pid) FROM {ours}")
        while run_sql(url, f"SELECT 1 FROM {ours} AND query <> '' AND query NOT LIKE '%set_config%'"):
            pass
        say(db, "s0", "again")
        assert words(db, "s0") == ["hello", "again"]


@pytest.mark.postgres
def test_a_refused_login_never_shows_the_password(postgres_server_url):
    error = failure(Database, f"{postgres_server_url.partition('?')[0]}?user=nobody&password=hunter2")
    assert error.code == "database_unreachable"
    assert "hunter2" not in "".join(traceback.format_exception(type(error), error, None))


def test_a_checkpoint_never_overlaps_another_connections_write(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "_SCRUB_SECONDS", 0.01)
    with Database(tmp_path / "desk.db") as db, Database(tmp_path / "desk.db") as other:
        statements = []
        db._backend._writer.driver.set_trace_callback(statements.append)
        with other.transaction():
            db._backend.scrub()
        assert not any("wal_checkpoint" in statement for statement in statements)
        db._backend.scrub()
        assert any("wal_checkpoint" in statement for statement in statements)

        monkeypatch.setattr(sqlite, "LOCK_SECONDS", 0.01)
        with db._backend._alone(1):  # as during a checkpoint that holds none of SQLite's own write lock
            assert failure(say, other, "s").code == "database_busy"
        say(other, "s")


@pytest.mark.postgres
def test_a_writer_that_queues_in_the_process_gives_up_in_time(postgres_server_url, monkeypatch):
    monkeypatch.setattr(lock_queue, "LOCK_SECONDS", 0.01)

    def write(lock):
        with db.transaction(lock=lock) as sql:
            return sql.value("SELECT 1")

    with own_schema(postgres_server_url) as url, Database(url) as db, ThreadPoolExecutor(1) as thread:
        with db.transaction(lock="a"):
            assert failure(thread.submit(write, "a").result).code == "database_busy"
            assert thread.submit(write, "b").result() == 1
        assert thread.submit(write, "a").result() == 1

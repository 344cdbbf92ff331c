"""On SQLite, reading and writing do not wait for each other."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from time import sleep

import pytest

from frontdesk import Database
from frontdesk.ports.errors import StoreError
from tests.adapters.database.shop import say, words

PATIENCE = 20


@pytest.fixture
def db(tmp_path):
    with Database(tmp_path / "a ?#%20é.db") as opened:
        say(opened, "ada", "a secret")
        yield opened


@pytest.fixture
def threads():
    with ThreadPoolExecutor(2) as pool:
        yield pool


@contextmanager
def long_read(db, threads):
    """Another thread is in the middle of a statement."""
    begun, may_end = Event(), Event()

    def pause():
        begun.set()
        return may_end.wait(2 * PATIENCE)

    def read():
        with db._backend.read() as sql:
            sql._cursor.connection.create_function("pause", 0, pause)
            return sql.rows("SELECT pause(), text FROM desk_exchanges")

    reading = threads.submit(read)
    try:
        assert begun.wait(PATIENCE)
        yield
    finally:
        may_end.set()
    assert reading.result() == [[1, "a secret"]]


def test_a_turn_does_not_wait_for_a_long_read(db, threads):
    with long_read(db, threads):
        threads.submit(say, db, "ada", "more").result(PATIENCE)
        assert words(db, "ada") == ["a secret", "more"]


def test_only_its_own_thread_sees_a_transaction_and_no_other_waits_for_it(db, threads):
    with db.transaction() as sql:
        sql.run("UPDATE desk_exchanges SET text = 'changed'")
        assert words(db, "ada") == ["changed"]
        assert threads.submit(words, db, "ada").result(PATIENCE) == ["a secret"]
    assert threads.submit(words, db, "ada").result() == ["changed"]


def test_threads_share_a_database_in_memory(threads):
    with Database() as db:
        threads.submit(say, db, "ada").result()
        assert threads.submit(words, db, "ada").result() == words(db, "ada") == ["hello"]


def test_an_erasure_outlasts_a_read_and_leaves_no_copy(db, threads, tmp_path):
    with long_read(db, threads):
        erasing = threads.submit(db.store.delete, "support", "ada")
        with pytest.raises(TimeoutError):
            erasing.result(0.5)
        say(db, "bo")
    assert erasing.result()
    assert not any(b"a secret" in file.read_bytes() for file in tmp_path.iterdir())


def test_a_read_that_begins_during_an_erasure_keeps_no_copy(db, threads, tmp_path, monkeypatch):
    def read(begun):
        with db._backend.read() as sql:
            sql._cursor.connection.create_function("pause", 0, lambda: begun.set() or sleep(0.5))
            sql.rows("SELECT pause() FROM desk_facts LIMIT 1")

    def beside_a_new_read():
        threads.submit(read, begun := Event())
        assert begun.wait(PATIENCE)
        say(db, "bo")
        return empty_log()

    empty_log = db._backend._empty_log
    monkeypatch.setattr(db._backend, "_empty_log", beside_a_new_read)
    assert db.store.delete("support", "ada")
    assert not any(b"a secret" in file.read_bytes() for file in tmp_path.iterdir())


def test_closing_lets_a_read_end_and_leaves_one_whole_file(db, threads, tmp_path):
    with long_read(db, threads):
        closing = threads.submit(db.close)
    closing.result()
    (file,) = tmp_path.iterdir()
    assert b"a secret" in file.read_bytes()
    with pytest.raises(StoreError, match="closed"):
        words(db, "ada")

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from frontdesk.adapters.database import Database, schema
from frontdesk.ports.errors import SetupError, StoreError
from tests.adapters.database.shop import ORDER, RESERVATION, run_sql, say, words
from tests.domain.builders import usd


def test_each_database_in_memory_is_private_and_called_inline():
    with Database() as one, Database() as other:
        say(one, "s")
        assert other.store.load("support", "s") is None
        assert not one.store.blocking


def test_a_path_and_its_url_are_the_same_file(tmp_path):
    with Database(tmp_path / "a?b.db") as by_path, Database(f"sqlite:///{tmp_path}/a?b.db") as by_url:
        say(by_path, "s")
        assert words(by_url, "s") == ["hello"]
        assert by_url.store.blocking


def test_a_later_migration_runs_once_and_keeps_the_data(database, database_url, monkeypatch):
    say(database, "s")
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, "CREATE TABLE desk_more (n INTEGER)"))
    for _ in range(2):
        with Database(database_url) as upgraded:
            assert words(upgraded, "s") == ["hello"]
    assert run_sql(database_url, "SELECT * FROM desk_more") == []


def test_a_migration_that_fails_leaves_nothing_behind(database, database_url, monkeypatch):
    good = "CREATE TABLE desk_more (n INTEGER)"
    released = schema.MIGRATIONS
    monkeypatch.setattr(schema, "MIGRATIONS", (*released, f"{good}\n\nNONSENSE"))
    with pytest.raises(StoreError, match="NONSENSE"):
        Database(database_url)
    monkeypatch.setattr(schema, "MIGRATIONS", (*released, good))
    Database(database_url).close()
    assert run_sql(database_url, "SELECT * FROM desk_more") == []


def test_a_newer_format_is_refused_and_left_as_it_is(database, database_url):
    run_sql(database_url, "UPDATE desk_facts SET value = '99'")
    with pytest.raises(StoreError, match=r"format 99.*Upgrade"):
        Database(database_url)
    assert run_sql(database_url, "SELECT value FROM desk_facts") == [("99",)]


def test_not_a_byte_of_a_newer_file_changes(tmp_path):
    path = tmp_path / "newer.db"
    run_sql(str(path), "CREATE TABLE desk_facts AS SELECT 'schema' AS name, '99' AS value")
    before = path.read_bytes()
    with pytest.raises(StoreError):
        Database(path)
    assert path.read_bytes() == before


def test_a_database_of_format_1_always_opens(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as old:
        old.executescript(Path(__file__).with_name("format-1.sql").read_text())
    with Database(tmp_path / "old.db") as db:
        (waiting,), (booking,), (ticket,) = db.staff.returns(), db.staff.bookings(), db.staff.tickets()
        assert (booking.reservation, ticket.matter.amount) == (RESERVATION, usd(35))
        assert db.orders.find(ORDER.id).lines[0].returned == 2
        assert db.staff.receive(waiting.id, {"L1": 1}).amount == usd(20)
        assert words(db, "k1") == ["hello"]
        events = []
        db.events.deliver(events.append)
        assert [event["data"]["amount"] for event in events] == ["40.00", "200.00", "35.00", "20.00", "20.00"]


def test_a_database_with_cuts_and_described_lines_always_opens(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as old:
        old.executescript(Path(__file__).with_name("format-1-cuts.sql").read_text())
    with Database(tmp_path / "old.db") as db:
        (waiting,) = db.staff.returns()
        assert (waiting.cuts, waiting.verdict.review_above) == (("capped_at_paid",), usd(50))
        assert db.orders._has_loaded("monday") and db.orders.find(ORDER.id).tip == usd(2)
        assert db.staff.receive(waiting.id).amount == usd(35)


def test_a_database_that_must_exist_is_never_made(database_url):
    for _ in range(2):
        with pytest.raises(StoreError) as caught:
            Database(database_url, create=False)
        assert caught.value.code == "no_database"


@pytest.mark.parametrize(
    ("name", "says"),
    [("gone/desk.db", "gone, does not exist"), (".", "is a folder"), ("notes", "not a database")],
)
def test_a_place_that_holds_no_database_is_named(tmp_path, name, says):
    (tmp_path / "notes").write_text("some notes " * 50)
    with pytest.raises(StoreError, match=says):
        Database(tmp_path / name)
    assert (tmp_path / "notes").read_text() == "some notes " * 50


@pytest.mark.parametrize(
    "where",
    [
        "mysql://me:hunter2@127.0.0.1/shop",
        "postgresql:/me:hunter2@127.0.0.1/shop",
        "host=127.0.0.1 password=hunter2",
        "",
        *(
            pytest.param(f"postgresql://me:{password}@127.0.0.1/shop", marks=pytest.mark.postgres)
            for password in ("a@hunter2", "a/hunter2", "%zzhunter2")
        ),
    ],
)
def test_an_address_that_cannot_be_read_is_not_quoted(where):
    with pytest.raises(SetupError, match="postgresql://USER") as caught:
        Database(where)
    assert "hunter2" not in str(caught.value)


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.delitem(sys.modules, "frontdesk.adapters.database.postgres", raising=False)
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(SetupError, match=r"frontdesk\[postgres\]"):
        Database("postgresql://127.0.0.1/shop")

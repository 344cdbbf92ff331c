from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from frontdesk import Database, Money, Outcome
from frontdesk.adapters.database import schema
from frontdesk.ports import Entry, Record, Refusal, SetupError, StoreError

PAID = Outcome("credit", "C-1", Money.of("12.50", "EUR"), "paid", "A credit")


@pytest.fixture(autouse=True)
def credits_table(db):
    with db.transaction() as sql:
        sql.run("CREATE TABLE credits (account TEXT, minor INTEGER)")


def credit(sql):
    sql.run("INSERT INTO credits VALUES (?, ?)", "A", 1250)
    return PAID


def count(db):
    with db.transaction() as sql:
        return sql.value("SELECT count(*) FROM credits")


def test_a_key_acts_once_across_threads_and_connections(db, database_url):
    with Database(database_url) as other, ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda one: one.once("k", credit, lock="A"), [db, other] * 3))
    assert (answers, count(db)) == ([PAID] * 6, 1)


def test_the_lock_guards_a_rule_across_keys(db, database_url):
    def first_only(sql):
        return Refusal("paid") if sql.row("SELECT 1 FROM credits") else credit(sql)

    with Database(database_url) as other, ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda n: (db, other)[n % 2].once(f"k{n}", first_only), range(6)))
    assert (answers.count(PAID), count(db)) == (1, 1)


def test_a_refusal_is_kept_and_its_writes_are_not(db):
    assert db.once("k", lambda sql: credit(sql) and Refusal("late")) == Refusal("late")
    assert (db.once("k", credit), count(db)) == (Refusal("late"), 0)


@pytest.mark.parametrize(
    ("then", "error"),
    [
        (lambda db, sql: 1 / 0, ZeroDivisionError),
        (lambda db, sql: None, SetupError),
        (lambda db, sql: db.once("inner", credit), SetupError),
        (lambda db, sql: sql.run("SELECT * FROM missing"), StoreError),
    ],
)
def test_a_failure_stores_nothing(db, then, error):
    with pytest.raises(error):
        db.once("k", lambda sql: credit(sql) and then(db, sql))
    assert (count(db), db.once("k", credit)) == (0, PAID)


def test_statements_read_alike_on_both_databases(db):
    with db.transaction() as sql:
        sql.run("INSERT INTO credits VALUES ('Who?', ?) -- it's all?", 7)
        assert sql.rows("SELECT account, minor % ? FROM credits WHERE account LIKE 'W%'", 4) == [["Who?", 3]]
        assert sql.row("SELECT 1 FROM credits WHERE minor = ?", 0) is None
        assert db.orders.find("A-1") is None


def test_the_event_of_such_an_effect_is_delivered(db):
    at, events = datetime(2020, 1, 1, tzinfo=UTC), []
    db.once("k", credit)
    db.store.save(Record("own", "s", "i", 1, "{}", at), None, [Entry("k", at, "credit.paid", "C-1", "{}")])
    db.events.deliver(events.append)
    assert [(event["type"], event["subject"]) for event in events] == [("credit.paid", "C-1")]


def test_own_tables_outlive_a_migration(db, database_url, monkeypatch):
    db.once("k", credit)
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, "CREATE TABLE desk_later (id TEXT)"))
    with Database(database_url, create=False) as later:
        assert (later.once("k", credit), count(later)) == (PAID, 1)


def test_an_answer_stored_in_format_1_is_given_again(db):
    stored = (
        '{"type":"Outcome","kind":"credit","id":"C-1","amount":[1250,"EUR"],'
        '"status":"paid","summary":"A credit"}'
    )
    with db.transaction() as sql:
        sql.run("INSERT INTO desk_answers VALUES ('k', 'once', ?)", stored)
    assert (db.once("k", credit), count(db)) == (PAID, 0)

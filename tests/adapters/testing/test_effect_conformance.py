"""Correct effect ports pass the suite, and each naive one fails the test that is meant for it."""

import time
from contextlib import nullcontext
from threading import Lock

import pytest

from frontdesk import Database, Outcome
from frontdesk.ports import Refusal
from frontdesk.testing import EffectConformance


class TestDatabaseOnce(EffectConformance):
    @pytest.fixture
    def db(self, database_url):
        with Database(database_url) as db:
            with db.transaction() as sql:
                sql.run("CREATE TABLE seats (free INT, sold INT)")
                sql.run("INSERT INTO seats VALUES (1, 0)")
            yield db

    @pytest.fixture
    def perform(self, db):
        sell = "UPDATE seats SET free = free - 1, sold = sold + 1 WHERE free > 0"
        return lambda key: db.once(
            key, lambda sql: Outcome("seat", key) if sql.run(sell) else Refusal("full")
        )

    @pytest.fixture
    def made(self, db):
        def sold():
            with db.transaction() as sql:
                return sql.value("SELECT sold FROM seats")

        return sold

    @pytest.fixture
    def restore(self, db):
        def free():
            with db.transaction() as sql:
                sql.run("UPDATE seats SET free = 1")

        return free


class Seats:
    def __init__(self):
        self.free, self.sold, self.answers, self.lock = 1, [], {}, Lock()

    def perform(self, key):
        with self.lock:
            if key not in self.answers:
                self.answers[key] = self.sell(key)
            return self.answers[key]

    def sell(self, key):
        if self.free < 1:
            return Refusal("full")
        time.sleep(0.002)  # a round trip between the check and the write
        self.free -= 1
        self.sold.append(key)
        return Outcome("seat", f"S-{len(self.sold)}")

    def restore(self):
        self.free = 1


class RaisesWhenBusy(Seats):
    """As a provider does that answers 409 to a key in use. That is allowed."""

    def perform(self, key):
        if self.lock.locked():
            raise ConnectionError
        return super().perform(key)


class IgnoresTheKey(Seats):
    def perform(self, key):
        with self.lock:
            return self.sell(key)


class SameAnswerButActsAgain(Seats):
    def perform(self, key):
        with self.lock:
            return self.answers.setdefault(key, self.sell(key))


class ForgetsRefusals(Seats):
    def perform(self, key):
        answer = super().perform(key)
        return self.answers.pop(key, answer) if isinstance(answer, Refusal) else answer


class HasNoRule(Seats):
    def sell(self, key):
        self.restore()
        return super().sell(key)


class ChecksThenWrites(Seats):
    def __init__(self):
        super().__init__()
        self.lock = nullcontext()


class KeysByTheRequest(Seats):
    def perform(self, key):
        return super().perform("the last seat")


def failed(port):
    names = []
    for name in (name for name in dir(EffectConformance) if name.startswith("test_")):
        seats = port()
        try:
            getattr(EffectConformance(), name)(seats.perform, seats.sold.__len__, seats.restore)
        except AssertionError:
            names.append(name)
    return " ".join(names)


@pytest.mark.parametrize("port", [Seats, RaisesWhenBusy])
def test_a_correct_port_passes(port):
    assert failed(port) == ""


@pytest.mark.parametrize(
    ("port", "tests"),
    [
        (IgnoresTheKey, ["its_first_answer", "racers_with_one_key"]),
        (SameAnswerButActsAgain, ["its_first_answer"]),
        (ForgetsRefusals, ["a_refusal_is_remembered"]),
        (HasNoRule, ["held_to_the_rule", "one_wins"]),
        (ChecksThenWrites, ["racers_with_one_key", "one_wins"]),
        (KeysByTheRequest, ["held_to_the_rule"]),
    ],
)
def test_a_naive_port_fails(port, tests):
    names = failed(port)
    assert [test for test in tests if test not in names] == []

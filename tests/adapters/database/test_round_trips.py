"""What a turn and an idle recovery ask of the database, counted and never timed."""

from math import inf

import pytest

from benchmarks.load import multiply
from benchmarks.round_trips import in_the_library, over_http, trips_of
from frontdesk import Database, support_desk
from frontdesk.ports.payment_gateway import PaymentResult


class Paying:
    def send(self, request):
        return PaymentResult("paid", "re_1")

    look_up = send


class Posting:
    blocking = False

    def send(self, key, mail):
        pass


@pytest.mark.parametrize("way", [in_the_library, over_http])
def test_a_turn_reads_twice_and_writes_once(database_url, way, monkeypatch):
    if database_url.startswith("postgres"):  # or a pause of the machine would cost a test of the connection
        monkeypatch.setattr("frontdesk.adapters.database.postgres.TRUSTED_SECONDS", inf)
    assert trips_of("A hotel turn", database_url, way) == len(
        ("the session", "its message id", "BEGIN", "the session", "the exchange", "COMMIT")
    )


def test_an_idle_recovery_does_no_more_work_among_many_records(tmp_path):
    def steps():
        taken = []
        for reader in db._backend._readers:
            reader.driver.set_progress_handler(lambda: taken.append(1), 1)
        desk.recover()
        return len(taken)

    with Database(url := str(tmp_path / "desk.db")) as db:
        desk = support_desk(db=db, payments=Paying(), mail=Posting())
        for text in ("TR-1001, ada@example.com", "The jacket is too small", "yes"):
            desk.send("ada", text)
        desk.recover()
        among_few = steps()
        multiply(url, 2000)
        with db.transaction() as sql:
            for table, key, columns in (
                ("desk_payouts", "id", "order_key, status, due, body"),
                ("desk_notices", "subject", "kind, account, moves, waits, at"),
                ("desk_mail", "key", "has_code, attempts, at"),
            ):
                original = f"(SELECT {columns} FROM {table} LIMIT 1)"
                copies = f"SELECT session, copied.* FROM desk_sessions, {original} copied"
                assert sql.run(f"INSERT INTO {table} ({key}, {columns}) {copies}") == 2000
        assert 0 < steps() < 2 * among_few

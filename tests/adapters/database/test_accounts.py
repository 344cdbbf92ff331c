import io

import pytest
from argon2 import PasswordHasher, profiles

from frontdesk import Database
from frontdesk.adapters.cli.main import main
from frontdesk.adapters.database import accounts
from frontdesk.domain import RuleError
from tests.adapters.database.shop import Clock, run_sql
from tests.databases import restore

PASSWORD = "correct horse battery"


@pytest.fixture(autouse=True)
def cheap_hashes(monkeypatch):
    monkeypatch.setattr(accounts, "_hasher", lambda: PasswordHasher.from_parameters(profiles.CHEAPEST))
    accounts._decoy.cache_clear()


def refused(action, *args):
    with pytest.raises(RuleError) as caught:
        action(*args)
    return caught.value.code


def test_a_session_expires_and_can_be_ended_in_every_way(database_url):
    with Database(database_url, clock=(clock := Clock())) as db:
        staff = db.accounts
        staff.add("Kim", PASSWORD)
        for end in (
            staff.sign_out,
            lambda _: clock.wait(hours=12),
            lambda _: staff.end_sessions("kim"),
            lambda _: staff.set_password("kim", PASSWORD),
            lambda _: staff.set_role("kim", "manager"),
            lambda _: staff.remove("KIM"),
        ):
            token = staff.sign_in("kim ", PASSWORD)
            assert staff.signed_in(token) == ("kim", "manager")
            stored = str(run_sql(database_url, "SELECT * FROM desk_staff, desk_staff_sessions"))
            assert "$argon2id$" in stored and token not in stored and PASSWORD not in stored
            end(token)
            assert staff.signed_in(token) is None
        assert staff.is_empty()


def test_five_wrong_passwords_lock_a_name_whether_or_not_it_exists():
    staff = Database(clock=(clock := Clock())).accounts
    staff.add("kim", PASSWORD)
    for name in ("kim", "nobody"):
        assert {refused(staff.sign_in, name, "wrong \ud800") for _ in range(5)} == {"wrong_password"}
        assert refused(staff.sign_in, name, PASSWORD) == "account_locked"
    clock.wait(minutes=15)
    assert staff.signed_in(staff.sign_in("kim", PASSWORD)).name == "kim"


def test_the_command_reads_a_password_from_a_pipe(tmp_path, monkeypatch, capsys):
    Database(path := str(tmp_path / "desk.db")).close()

    def staff(*words, typed=PASSWORD):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{typed}\r\n"))
        return main(["staff", *words, "--db", path]), "".join(capsys.readouterr())

    assert staff("add", "kim", typed="short") == (1, "frontdesk: A password has 12 to 1,024 characters.\n")
    assert staff("add", "kim")[0] == 0
    assert staff("add", "KIM") == (1, "frontdesk: KIM has an account already.\n")
    assert staff("remove", "lee") == (1, "frontdesk: There is no account lee.\n")
    assert "manager" in staff("list")[1]
    assert staff("role", "kim", "agent")[0] == staff("add", "lee", "--role", "agent")[0] == 0
    assert "manager" not in staff("list")[1]
    with Database(path) as db:
        assert db.accounts.sign_in("kim", PASSWORD)


def test_an_earlier_account_is_a_managers_and_an_earlier_ticket_is_found_by_its_order(database_url):
    restore(database_url, "format-2.sql", 2)
    with Database(database_url) as db:
        assert [(account.name, account.role) for account in db.accounts.list()] == [
            ("ana@example.com", "manager")
        ]
        assert "ESC-57600" in [row.id for row in db._console.of_order("TR-1001")]

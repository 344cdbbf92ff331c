"""`db.accounts`: who may use the staff console, and their sessions. Only hashes and digests are kept."""

import re
import secrets
from datetime import datetime, timedelta
from functools import cache
from threading import BoundedSemaphore
from typing import TYPE_CHECKING, NamedTuple

from attrs import frozen

from frontdesk.adapters.database.lockouts import SqlLockouts
from frontdesk.adapters.database.sql import Backend, Sql, Table, digest, micros, moment
from frontdesk.domain.errors import RuleError, require
from frontdesk.ports.clock import Clock
from frontdesk.ports.errors import SetupError
from frontdesk.ports.lockouts import LockRule

if TYPE_CHECKING:
    from argon2 import PasswordHasher

ROLES = ("agent", "manager")
SESSION_LASTS = timedelta(hours=12)
SHORTEST_PASSWORD, LONGEST_PASSWORD = 12, 1024
_LOCK = LockRule(5, timedelta(minutes=15))
_NAME = re.compile(r"[\w.@+-]{1,100}")
_HASHING = BoundedSemaphore(2)  # each hash takes 64 MiB


class Member(NamedTuple):
    name: str
    role: str


@frozen
class Account:
    name: str
    role: str
    added: datetime
    sessions: int  # that have not expired


class Accounts(Table):
    """A name is compared without regard to case."""

    def __init__(self, backend: Backend, clock: Clock) -> None:
        super().__init__(backend)
        self._clock = clock
        self._lockouts = SqlLockouts(backend)

    def add(self, name: str, password: str, role: str = "manager") -> None:
        message = "A name is 1 to 100 letters, digits or any of . _ @ + -, such as an email."
        require(_NAME.fullmatch(name), "bad_name", message)
        row = (_key(name), _hash(password), micros(self._clock.now()), _known(role))
        with self._backend.write("accounts") as sql:
            is_new = sql.run("INSERT INTO desk_staff VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", *row)
        require(is_new, "account_exists", f"{name} has an account already.")

    def set_password(self, name: str, password: str) -> None:
        """It ends the account's sessions, and lifts its lock."""
        hashed = _hash(password)
        with self._backend.write("accounts") as sql:
            _end_sessions(sql, name)
            sql.run("UPDATE desk_staff SET hash = ? WHERE name = ?", hashed, _key(name))

    def set_role(self, name: str, role: str) -> None:
        """It ends the account's sessions, so that no open console shows the old one."""
        with self._backend.write("accounts") as sql:
            _end_sessions(sql, name)
            sql.run("UPDATE desk_staff SET role = ? WHERE name = ?", _known(role), _key(name))

    def remove(self, name: str) -> None:
        with self._backend.write("accounts") as sql:
            _end_sessions(sql, name)
            sql.run("DELETE FROM desk_staff WHERE name = ?", _key(name))

    def end_sessions(self, name: str) -> None:
        with self._backend.write("accounts") as sql:
            _end_sessions(sql, name)

    def list(self) -> list[Account]:
        with self._backend.read() as sql:
            rows = sql.rows(
                "SELECT name, role, added, (SELECT COUNT(*) FROM desk_staff_sessions s"
                " WHERE s.name = desk_staff.name AND ends > ?) FROM desk_staff ORDER BY name",
                micros(self._clock.now()),
            )
        return [Account(name, role, moment(added), sessions) for name, role, added, sessions in rows]

    def is_empty(self) -> bool:
        with self._backend.read() as sql:
            return not sql.rows("SELECT 1 FROM desk_staff LIMIT 1")

    def sign_in(self, name: str, password: str) -> str:
        """The new session's token. An unknown name takes as long as a wrong password, and locks alike."""
        key, token, now = _key(name), secrets.token_urlsafe(32), self._clock.now()
        with self._backend.read() as sql:
            hashed = sql.value("SELECT hash FROM desk_staff WHERE name = ?", key)
        matched = _matches(hashed or _decoy(), password)
        if not self._lockouts.attempt(token, f"staff {key} {hashed}", matched, _LOCK, now):
            minutes = _LOCK.lasts // timedelta(minutes=1)
            raise RuleError("account_locked", f"Too many wrong passwords. Try again in {minutes} minutes.")
        with self._backend.write("accounts") as sql:
            sql.run("DELETE FROM desk_staff_sessions WHERE ends <= ?", micros(now))
            # The password may have been changed while it was being checked.
            started = matched and sql.run(
                "INSERT INTO desk_staff_sessions SELECT ?, name, ? FROM desk_staff"
                " WHERE name = ? AND hash = ?",
                *(digest(token), micros(now + SESSION_LASTS), key, hashed),
            )
        require(started, "wrong_password", "The name or the password is wrong.")
        return token

    def signed_in(self, token: str) -> Member | None:
        """The session's owner, unless it has ended."""
        with self._backend.read() as sql:
            row = sql.row(
                "SELECT name, role FROM desk_staff_sessions JOIN desk_staff USING (name)"
                " WHERE token = ? AND ends > ?",
                *(digest(token), micros(self._clock.now())),
            )
        return Member(*row) if row else None

    def sign_out(self, token: str) -> None:
        with self._backend.write("accounts") as sql:
            sql.run("DELETE FROM desk_staff_sessions WHERE token = ?", digest(token))


def _key(name: str) -> str:
    return name.strip().casefold()


def _known(role: str) -> str:
    require(role in ROLES, "bad_role", f"A role is {' or '.join(ROLES)}.")
    return role


def _end_sessions(sql: Sql, name: str) -> None:
    exists = sql.row("SELECT 1 FROM desk_staff WHERE name = ?", _key(name))
    require(exists, "unknown_account", f"There is no account {name}.")
    sql.run("DELETE FROM desk_staff_sessions WHERE name = ?", _key(name))


@cache
def _hasher() -> "PasswordHasher":
    try:
        from argon2 import PasswordHasher
    except ImportError as error:
        message = "Staff accounts need an extra: pip install 'frontdesk[server]'"
        raise SetupError("missing_extra", message) from error
    return PasswordHasher()


@cache
def _decoy() -> str:
    return _hash(secrets.token_hex())


def _hash(password: str) -> str:
    message = f"A password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD:,} characters."
    require(SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD, "bad_password", message)
    with _HASHING:
        return _hasher().hash(password.encode(errors="surrogatepass"))


def _matches(hashed: str, password: str) -> bool:
    hasher = _hasher()
    from argon2.exceptions import VerifyMismatchError

    try:
        with _HASHING:
            return hasher.verify(hashed, password.encode(errors="surrogatepass"))
    except VerifyMismatchError:
        return False

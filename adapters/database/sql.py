"""The little that the rest of this package knows of a database. Statements mark their values with `?`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from hashlib import sha256
from typing import Any, Protocol

from frontdesk.ports.errors import SetupError, StoreError

Value = str | int | None
Row = Sequence[Any]

LOCK_SECONDS = 30  # how long a writer waits for another
KEY_BYTES = 32

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)

# PostgreSQL refuses NUL, and neither database takes a lone surrogate. Each is stored as a mark and four hex
# digits. The mark is a code point that Unicode keeps for such private use, and is itself stored that way.
_MARK = "\uffff"
_UNSTORABLE = re.compile(f"[\0\ud800-\udfff{_MARK}]")
_MARKED = re.compile(f"{_MARK}([0-9a-f]{{4}})")

# Quoted text and comments are matched too, so that a question mark inside them is left alone.
_PLACEHOLDER = re.compile(r"""'[^']*'|"[^"]*"|--.*|/\*[\s\S]*?\*/|(\?)""")

_ADVICE = {
    "database_full": "has no room left. Free some disk space",
    "database_read_only": "cannot be written to. Check its permissions",
    "database_busy": f"was locked by another program for {LOCK_SECONDS} seconds. Try again",
    "database_damaged": "is damaged, or is not a database",
    "database_unreachable": "cannot be reached",
    "database_io": "could not be read or written. Check that its disk has room and is sound",
    "database_error": "failed",
}


class Sql:
    """Runs statements on SQLite or PostgreSQL. Each `?` stands for a value: text, a whole number or None."""

    def __init__(self, cursor: Any, mark: str) -> None:
        self._cursor = cursor
        self._mark = mark

    def run(self, statement: str, *values: Value) -> int:
        """Gives the number of rows changed."""
        self._cursor.execute(_for_driver(statement, self._mark), _stored(values))
        changed: int = self._cursor.rowcount
        return changed

    def run_each(self, statement: str, rows: Iterable[Sequence[Value]]) -> None:
        self._cursor.executemany(_for_driver(statement, self._mark), map(_stored, rows))

    def rows(self, statement: str, *values: Value) -> list[Row]:
        self.run(statement, *values)
        return [_restored(row) for row in self._cursor.fetchall()]

    def row(self, statement: str, *values: Value) -> Row | None:
        rows = self.rows(statement, *values)
        return rows[0] if rows else None

    def value(self, statement: str, *values: Value) -> Any:
        """The first column of the first row, or None."""
        row = self.row(statement, *values)
        return row and row[0]


class Backend(Protocol):
    """Inside `read` and `write`, any error of the driver becomes a `StoreError`."""

    name: str  # for messages, so without a password
    blocking: bool
    dialect: Mapping[str, str]  # the few phrases of the schema that differ

    def read(self) -> AbstractContextManager[Sql]:
        """Each statement sees one consistent state."""

    def write(self, lock: str | None = None) -> AbstractContextManager[Sql]:
        """One transaction. Those that name the same lock run one after another, in any process."""

    def prepare(self) -> None:
        """Make the settings that are stored in the database, once it is known to be ours to change."""

    def key(self) -> bytes:
        """A random secret that all of the database's users share, kept apart from its records."""

    def scrub(self) -> None:
        """Drop what copies of deleted rows can be dropped."""

    def close(self) -> None: ...


class Table:
    """Base of the ports, which share a backend."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self.blocking = backend.blocking


def failure(code: str, database: str, cause: object) -> StoreError:
    return StoreError(code, f"The database {database} {_ADVICE[code]} ({cause}).")


def nested_transaction() -> SetupError:
    return SetupError("nested_transaction", "A transaction is already open here. Write through its `sql`.")


def micros(at: datetime) -> int:
    """Times are stored as microseconds since 1970, which compare alike in both databases."""
    return (at - _EPOCH) // _MICROSECOND


def moment(micros: int) -> datetime:
    return _EPOCH + micros * _MICROSECOND


def digest(text: str) -> str:
    """Stands for a text of any length in an index, without keeping the text."""
    return sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


@lru_cache(maxsize=256)
def _for_driver(statement: str, mark: str) -> str:
    if mark == "?":
        return statement
    return _PLACEHOLDER.sub(lambda found: mark if found[1] else found[0], statement.replace("%", "%%"))


def _stored(values: Sequence[Value]) -> list[Value]:
    return [
        _UNSTORABLE.sub(lambda found: f"{_MARK}{ord(found[0]):04x}", value)
        if isinstance(value, str) and (not value.isascii() or "\0" in value)
        else value
        for value in values
    ]


def _restored(row: Row) -> Row:
    return [
        _MARKED.sub(lambda found: chr(int(found[1], 16)), value)
        if isinstance(value, str) and _MARK in value
        else value
        for value in row
    ]

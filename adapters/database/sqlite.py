"""SQLite: one connection for a process, taken in turns by its threads."""

import os
import sqlite3
import stat
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_bytes
from shutil import copymode
from threading import RLock
from typing import BinaryIO

from frontdesk.adapters.database.sql import KEY_BYTES, LOCK_SECONDS, Sql, failure, nested_transaction
from frontdesk.ports.errors import StoreError

if sys.platform != "win32":
    import fcntl

_SCRUB_SECONDS = 0.1  # a long reader or writer, such as a backup, must not stall the desk
_CODES = {
    sqlite3.SQLITE_FULL: "database_full",
    sqlite3.SQLITE_READONLY: "database_read_only",
    sqlite3.SQLITE_BUSY: "database_busy",
    sqlite3.SQLITE_NOTADB: "database_damaged",
    sqlite3.SQLITE_CORRUPT: "database_damaged",
    sqlite3.SQLITE_CANTOPEN: "database_unreachable",
    sqlite3.SQLITE_IOERR: "database_io",
}
_DIALECT = {
    "serial": "INTEGER PRIMARY KEY",
    "has_table": "SELECT 1 FROM sqlite_master WHERE name = ?",
    "key_table": "",  # the key is in a file
    "trail_only_grows": """
        CREATE TRIGGER desk_trail_no_update BEFORE UPDATE ON desk_trail
        BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END

        CREATE TRIGGER desk_trail_no_delete BEFORE DELETE ON desk_trail
        BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END""",
}


class Sqlite:
    def __init__(self, path: Path | None, *, create: bool) -> None:
        self.name = "in memory" if path is None else str(path)
        self.blocking = path is not None
        self.dialect: Mapping[str, str] = _DIALECT
        self._turn = RLock()  # a thread may read inside its own transaction
        self._log: BinaryIO | None = None  # the -wal file, opened only to be locked
        self._path, self._key = path and path.resolve(), token_bytes(KEY_BYTES)
        if path is not None:
            _check_place(path, create)
            with suppress(OSError):  # it exists, or SQLite will say what is wrong
                path.touch(0o600, exist_ok=False)  # SQLite gives its other files the same mode
        try:
            self._connection = sqlite3.connect(
                path.absolute() if path else ":memory:",
                timeout=LOCK_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
        except sqlite3.Error as error:
            raise self._failure(error) from error
        self._sql = Sql(self._connection.cursor(), "?")

    @contextmanager
    def read(self) -> Iterator[Sql]:
        with self._turn:
            try:
                yield self._sql
            except sqlite3.Error as error:
                raise self._failure(error) from error

    @contextmanager
    def write(self, lock: str | None = None) -> Iterator[Sql]:
        # SQLite has one writer at a time, so every lock is the same one.
        with self._turn:
            try:
                if self._connection.in_transaction:
                    raise nested_transaction()
                with self._alone(LOCK_SECONDS), self._connection:  # commits, or rolls back
                    self._connection.execute("BEGIN IMMEDIATE")
                    yield self._sql
            except sqlite3.Error as error:
                raise self._failure(error) from error

    def prepare(self) -> None:
        for suffix in ("", "-wal", "-shm") if self._path else ():
            _make_private(Path(f"{self._path}{suffix}"))
        deadline = time.monotonic() + LOCK_SECONDS
        while True:
            try:
                with self.read() as sql:
                    for setting in ("synchronous = FULL", "secure_delete = ON", "journal_mode = WAL"):
                        sql.rows(f"PRAGMA {setting}")
                    self._open_log(sql)
                return
            except StoreError as error:
                # SQLite does not wait for this lock itself, and processes that start together all want it.
                if error.code != "database_busy" or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def key(self) -> bytes:
        if self._path is None:
            return self._key
        file = Path(f"{self._path}-key")
        try:
            if not (file.exists() and file.stat().st_size == KEY_BYTES):
                with self.write():  # so that processes which start together make only one
                    file.touch(0o600)
                    with suppress(PermissionError):
                        copymode(self._path, file)
                    if file.stat().st_size != KEY_BYTES:
                        file.write_bytes(self._key)
            return file.read_bytes()
        except OSError as error:
            raise failure("database_unreachable", self.name, f"{file}: {error.strerror}") from error

    def scrub(self) -> None:
        with self.read() as sql:
            sql.rows(f"PRAGMA busy_timeout = {_SCRUB_SECONDS * 1000:.0f}")
            try:
                with suppress(StoreError), self._alone(_SCRUB_SECONDS):
                    sql.rows("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                sql.rows(f"PRAGMA busy_timeout = {LOCK_SECONDS * 1000}")

    def close(self) -> None:
        with self._turn:
            self._connection.close()
            if self._log is not None:
                self._log.close()

    def _open_log(self, sql: Sql) -> None:
        sql.rows("PRAGMA schema_version")  # the first read makes the log, which then lasts until we close
        if file := sql.rows("PRAGMA database_list")[0][2]:
            with suppress(FileNotFoundError):  # a file system that cannot have a log has no race
                self._log = Path(f"{file}-wal").open("rb")  # noqa: SIM115

    @contextmanager
    def _alone(self, seconds: float) -> Iterator[None]:
        """Keep other processes' writes apart from our checkpoints, including the one that ends a commit.

        Up to SQLite 3.51.2, a checkpoint that overlaps a write can lose commits (the WAL-reset bug). Even a
        TRUNCATE checkpoint goes on without SQLite's write lock if that stays busy. The lock is on the log,
        which SQLite never locks: closing a file that it does lock would release its locks.
        """
        if sys.platform == "win32" or self._log is None:
            yield
            return
        deadline = time.monotonic() + seconds
        while True:
            try:
                fcntl.flock(self._log, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise failure("database_busy", self.name, "database is locked") from None
                time.sleep(0.001)
        try:
            yield
        finally:
            fcntl.flock(self._log, fcntl.LOCK_UN)

    def _failure(self, error: sqlite3.Error) -> StoreError:
        primary = getattr(error, "sqlite_errorcode", 0) & 0xFF
        return failure(_CODES.get(primary, "database_error"), self.name, error)


def _make_private(file: Path) -> None:
    """SQLite never lets a group write, so one that may was given the file on purpose."""
    with suppress(OSError):  # it is not there, or is another user's
        mode = stat.S_IMODE(file.stat().st_mode)
        if (private := mode & (0o770 if mode & stat.S_IWGRP else 0o700)) != mode:
            file.chmod(private)


def _check_place(path: Path, create: bool) -> None:
    """SQLite would say only "unable to open database file"."""
    try:
        if path.is_dir():
            raise StoreError("no_database", f"{path} is a folder, not a database file.")
        if not create and not path.exists():
            raise StoreError("no_database", f"There is no database at {path}.")
        if not path.parent.is_dir():
            raise StoreError("no_database", f"The folder of the database, {path.parent}, does not exist.")
        # Even to read, SQLite has to make its log's files beside the database, unless they are there.
        if not (os.access(path.parent, os.W_OK) or Path(f"{path}-shm").exists()):
            raise failure("database_read_only", str(path), "its folder is read-only")
    except OSError as error:
        raise failure("database_unreachable", str(path), error.strerror) from error

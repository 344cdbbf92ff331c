"""SQLite: a process's threads write in turns on one connection, and read on as many others as they need."""

import os
import sqlite3
import stat
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from secrets import token_bytes
from shutil import copymode
from threading import Lock, RLock, get_ident
from typing import BinaryIO

from frontdesk.adapters.database.sql import KEY_BYTES, LOCK_SECONDS, Sql, failure, nested_transaction
from frontdesk.ports.errors import StoreError

if sys.platform != "win32":
    import fcntl

_SCRUB_SECONDS = 0.1  # a long reader or writer, such as a backup, must not stall the desk
_SCRUB_TRIES = 3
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


class _Connection:
    def __init__(self, uri: str) -> None:
        self.driver = sqlite3.connect(
            uri, uri=True, timeout=LOCK_SECONDS, isolation_level=None, check_same_thread=False
        )
        self.sql = Sql(self.driver.cursor(), "?")
        self.turn = RLock()  # a thread may read inside its own read or transaction


class Sqlite:
    def __init__(self, path: Path | None, *, create: bool) -> None:
        self.name = "in memory" if path is None else str(path)
        self.blocking = path is not None
        self.dialect: Mapping[str, str] = _DIALECT
        self._log: BinaryIO | None = None  # the -wal file, opened only to be locked
        self._path, self._key = path and path.resolve(), token_bytes(KEY_BYTES)
        if path is not None:
            _check_place(path, create)
            with suppress(OSError):  # it exists, or SQLite will say what is wrong
                path.touch(0o600, exist_ok=False)  # SQLite gives its other files the same mode
        self._uri = self._path.as_uri() if self._path else ":memory:"
        try:
            self._writer = _Connection(self._uri)
        except sqlite3.Error as error:
            raise self._failure(error) from error
        self._writing_thread: int | None = None
        self._readers: list[_Connection] = []
        self._has_readers = False
        self._readers_change, self._scrubbing = Lock(), Lock()

    def read(self) -> AbstractContextManager[Sql]:
        return self._using(self._take_reader)

    @contextmanager
    def write(self, lock: str | None = None) -> Iterator[Sql]:
        # SQLite has one writer at a time, so every lock is the same one.
        with self._using(self._take_writer) as sql:
            if self._writing_thread is not None:
                raise nested_transaction()
            try:
                self._writing_thread = get_ident()
                with self._alone(LOCK_SECONDS), self._writer.driver:  # commits, or rolls back
                    sql.run("BEGIN IMMEDIATE")
                    yield sql
            finally:
                self._writing_thread = None

    def prepare(self) -> None:
        for suffix in ("", "-wal", "-shm") if self._path else ():
            _make_private(Path(f"{self._path}{suffix}"))
        deadline = time.monotonic() + LOCK_SECONDS
        while True:
            try:
                with self._using(self._take_writer) as sql:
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
        """A read that is under way keeps the log. Ours are waited for, while other threads go on writing.

        New reads use the writer's connection meanwhile, or on a busy day there would always be another.
        """
        with self._scrubbing:
            with self._readers_change:
                readers = tuple(self._readers)
            for reader in readers:
                with reader.turn:
                    pass
            for _ in range(_SCRUB_TRIES):
                if self._empty_log():
                    return

    def close(self) -> None:
        with self._readers_change:
            self._has_readers = False
        for connection in (*self._readers, self._writer):  # the last folds the log in, which no reader can
            with connection.turn:
                connection.driver.close()
        log, self._log = self._log, None
        if log is not None:
            log.close()

    @contextmanager
    def _using(self, take: Callable[[], _Connection]) -> Iterator[Sql]:
        try:
            connection = take()
            try:
                yield connection.sql
            finally:
                connection.turn.release()
        except sqlite3.Error as error:
            raise self._failure(error) from error

    def _take_writer(self) -> _Connection:
        self._writer.turn.acquire()
        return self._writer

    def _take_reader(self) -> _Connection:
        """A transaction reads its own writes. With no log, as in memory, there is only the one connection."""
        with self._readers_change:
            if self._has_readers and self._writing_thread != get_ident() and not self._scrubbing.locked():
                while not (free := next((it for it in self._readers if it.turn.acquire(False)), None)):
                    self._readers.append(_Connection(f"{self._uri}?mode=ro"))
                return free
        return self._take_writer()

    def _empty_log(self) -> bool:
        with self._using(self._take_writer) as sql:
            sql.rows(f"PRAGMA busy_timeout = {_SCRUB_SECONDS * 1000:.0f}")
            try:
                with self._alone(_SCRUB_SECONDS):
                    return not sql.value("PRAGMA wal_checkpoint(TRUNCATE)")  # whether it was kept waiting
            except StoreError:
                return False
            finally:
                sql.rows(f"PRAGMA busy_timeout = {LOCK_SECONDS * 1000}")

    def _open_log(self, sql: Sql) -> None:
        sql.rows("PRAGMA schema_version")  # the first read makes the log, which then lasts until we close
        if file := sql.rows("PRAGMA database_list")[0][2]:
            with suppress(FileNotFoundError):  # a file system that cannot have a log has no race
                self._log = Path(f"{file}-wal").open("rb")  # noqa: SIM115
                self._has_readers = True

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

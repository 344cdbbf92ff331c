"""Opening a database, and what it offers."""

import os
import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from attrs import frozen

from frontdesk.adapters.database.bookings import SqlBookings
from frontdesk.adapters.database.effects import OWN_ACTION, once
from frontdesk.adapters.database.lockouts import SqlLockouts
from frontdesk.adapters.database.schema import fact, migrate
from frontdesk.adapters.database.sessions import KEEP_IDLE, KEEP_WORDS, Pruned, Sessions
from frontdesk.adapters.database.sql import Backend, Sql
from frontdesk.adapters.database.sqlite import Sqlite
from frontdesk.adapters.database.store import SqlStore
from frontdesk.adapters.database.tickets import SqlTickets
from frontdesk.adapters.system import RandomIdentifiers, SystemClock
from frontdesk.ports.clock import Clock, Identifiers
from frontdesk.ports.effects import Outcome, Refusal
from frontdesk.ports.errors import SetupError

if TYPE_CHECKING:
    from frontdesk.adapters.database.accounts import Accounts
    from frontdesk.adapters.database.amendments import SqlAmendments
    from frontdesk.adapters.database.console import ConsoleLists
    from frontdesk.adapters.database.orders import SqlOrders
    from frontdesk.adapters.database.outbox import Outbox
    from frontdesk.adapters.database.overview import Overview
    from frontdesk.adapters.database.payments import SqlPayments
    from frontdesk.adapters.database.postbox import SqlPostbox
    from frontdesk.adapters.database.products import SqlProducts
    from frontdesk.adapters.database.refunds import SqlRefunds
    from frontdesk.adapters.database.staff import Staff
    from frontdesk.ports.mail import Mailer


@frozen
class Swept:
    lapsed: tuple[str, ...]  # the ids of those returns and swaps
    pruned: Pruned


class Database:
    """In memory with no argument; a SQLite file by path or `sqlite:///` URL; or a `postgresql://` URL.

    Any thread may use it, and any number of processes may open the same one. With `create=False`, a database
    that does not exist yet is an error.
    """

    def __init__(
        self,
        where: str | os.PathLike[str] | None = None,
        *,
        ids: Identifiers | None = None,
        clock: Clock | None = None,
        create: bool = True,
    ) -> None:
        self._backend = backend = _connect(where, create)
        try:
            migrate(backend, create=create)
        except BaseException:
            backend.close()
            raise
        self._ids, self._clock = ids or RandomIdentifiers(), clock or SystemClock()
        self.blocking = backend.blocking
        self.store = SqlStore(backend)
        self.bookings = SqlBookings(backend, self._ids)
        self.tickets = SqlTickets(backend, self._ids)
        self.lockouts = SqlLockouts(backend)
        self.sessions = Sessions(backend, self._clock)
        self._postboxes: list[SqlPostbox] = []

    # These import the rules of returns, which a hotel's chat should not wait for.

    @cached_property
    def orders(self) -> "SqlOrders":
        from frontdesk.adapters.database.orders import SqlOrders

        return SqlOrders(self._backend)

    @cached_property
    def refunds(self) -> "SqlRefunds":
        from frontdesk.adapters.database.refunds import SqlRefunds

        return SqlRefunds(self._backend, self._ids)

    @cached_property
    def amendments(self) -> "SqlAmendments":
        from frontdesk.adapters.database.amendments import SqlAmendments

        return SqlAmendments(self._backend, self._ids)

    @cached_property
    def products(self) -> "SqlProducts":
        from frontdesk.adapters.database.products import SqlProducts

        return SqlProducts(self._backend)

    @cached_property
    def staff(self) -> "Staff":
        from frontdesk.adapters.database.staff import Staff

        return Staff(self._backend, self._clock, self._ids)

    @cached_property
    def accounts(self) -> "Accounts":
        from frontdesk.adapters.database.accounts import Accounts

        return Accounts(self._backend, self._clock)

    @cached_property
    def payments(self) -> "SqlPayments":
        from frontdesk.adapters.database.payments import SqlPayments

        return SqlPayments(self._backend, self._ids, self._clock)

    @cached_property
    def console(self) -> "ConsoleLists":
        from frontdesk.adapters.database.console import ConsoleLists

        return ConsoleLists(self._backend)

    @cached_property
    def overview(self) -> "Overview":
        from frontdesk.adapters.database.overview import Overview

        return Overview(self._backend)

    @cached_property
    def events(self) -> "Outbox":
        from frontdesk.adapters.database.outbox import Outbox

        return Outbox(self._backend, self._clock)

    def postbox(self, mailer: "Mailer") -> "SqlPostbox":
        """Keeps mail here until the mailer has taken it. `close` waits for the mail that is due."""
        from frontdesk.adapters.database.postbox import SqlPostbox

        self._postboxes.append(postbox := SqlPostbox(self._backend, self._clock, mailer))
        return postbox

    def transaction(self, *, lock: str = "") -> AbstractContextManager[Sql]:
        """One transaction on your own tables. Those that name the same lock run one after another."""
        return self._backend.write(f"own {lock}")

    def once(self, key: str, act: Callable[[Sql], Outcome | Refusal], *, lock: str = "") -> Outcome | Refusal:
        """Run `act(sql)` in a transaction that also stores its answer. A key that has one gets it again.

        A refusal is stored, and what `act` wrote before it is undone. After an exception nothing is stored.
        """
        if not isinstance(key, str) or not key:
            raise SetupError("bad_key", f"`once` needs the effect's key, as text, not {key!r}.")

        def checked(sql: Sql) -> Outcome | Refusal:
            sql.run("SAVEPOINT desk_once")
            answer = act(sql)
            if type(answer) not in (Outcome, Refusal):
                wanted = "a plain function that returns an Outcome or a Refusal"
                raise SetupError("bad_answer", f"`once` needs {wanted}, but got a {type(answer).__name__}.")
            if isinstance(answer, Refusal):
                sql.run("ROLLBACK TO SAVEPOINT desk_once")
            return answer

        return once(self._backend, key, OWN_ACTION, f"own {lock}", checked, Outcome)

    def sweep(
        self, now: datetime | None = None, *, words: timedelta = KEEP_WORDS, idle: timedelta = KEEP_IDLE
    ) -> Swept:
        """Housekeeping, for about once an hour: end overdue returns and swaps, and prune what is old."""
        returns = [one.id for one in self.staff.lapse(now)]
        swaps = [one.id for one in self.staff.lapse_amendments(now)]
        return Swept((*returns, *swaps), self.sessions.prune(now, words=words, idle=idle))

    def ping(self) -> None:
        """Raises `StoreError` unless the database answers."""
        with self._backend.read() as sql:
            fact(sql, "schema")

    def close(self) -> None:
        for postbox in self._postboxes:
            postbox.close()
        self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _connect(where: str | os.PathLike[str] | None, create: bool) -> Backend:
    text = ":memory:" if where is None else os.fspath(where).removeprefix("sqlite:///")
    if text == ":memory:":
        return Sqlite(None, create=create)
    if text.startswith(("postgresql://", "postgres://")):
        return _postgres(text)
    # What looks like a server's address is never taken for a file's name, nor quoted: it may hold a password.
    if not text.strip() or re.search(r"^\s*[\w+]{2,}:/|password\s*=|\x00", text):
        message = "A database is a file's path, sqlite:///PATH or postgresql://USER:PASSWORD@HOST:PORT/NAME."
        raise SetupError("bad_database_url", message)
    return Sqlite(Path(text), create=create)


def _postgres(url: str) -> Backend:
    try:
        from frontdesk.adapters.database.postgres import Postgres
    except ImportError as error:
        message = "PostgreSQL needs an extra: pip install 'frontdesk[postgres]'"
        raise SetupError("missing_extra", message) from error
    return Postgres(url)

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
from frontdesk.adapters.database.erasure import Erased, erase_customer
from frontdesk.adapters.database.facts import fact
from frontdesk.adapters.database.lockouts import SqlLockouts
from frontdesk.adapters.database.schema import migrate
from frontdesk.adapters.database.sessions import KEEP_IDLE, KEEP_WORDS, Pruned, Sessions
from frontdesk.adapters.database.sql import Backend, Sql
from frontdesk.adapters.database.sqlite import Sqlite
from frontdesk.adapters.database.store import SqlStore
from frontdesk.adapters.database.tickets import SqlTickets
from frontdesk.adapters.process.system import RandomIdentifiers, SystemClock
from frontdesk.ports.clock import Clock, Identifiers
from frontdesk.ports.effects import Outcome, Refusal
from frontdesk.ports.errors import SetupError

if TYPE_CHECKING:
    from frontdesk.adapters.database.accounts import Accounts
    from frontdesk.adapters.database.amendments import SqlAmendments
    from frontdesk.adapters.database.console import ConsoleLists
    from frontdesk.adapters.database.event_queue import EventQueue
    from frontdesk.adapters.database.notices import SqlNotices
    from frontdesk.adapters.database.orders import SqlOrders
    from frontdesk.adapters.database.overview import Overview
    from frontdesk.adapters.database.payout_sender import SqlPayments
    from frontdesk.adapters.database.postbox import SqlPostbox
    from frontdesk.adapters.database.products import SqlProducts
    from frontdesk.adapters.database.refunds import SqlRefunds
    from frontdesk.adapters.database.repeats import Repeats
    from frontdesk.adapters.database.staff import Staff
    from frontdesk.ports.mail import Mailer


@frozen
class Swept:
    lapsed: tuple[str, ...]  # the ids of those returns and swaps
    pruned: Pruned


class Database:
    """The built-in storage for every port, on SQLite or PostgreSQL.

    `where` is a SQLite file's path, a `sqlite:///` URL or a `postgresql://` URL. Without it, the database is
    in memory. With `create=False`, one that does not exist yet is an error. Any thread may use it, and
    several processes may open the same one.

    On PostgreSQL it waits 5 seconds for a connection, and 35 for a silent server, which
    `?answer_timeout=SECONDS` in the URL changes. Once a queue for a lock has stood still for a second, only
    16 threads go on waiting. If a connection drops during a commit, the commit may have been made.

    A failure raises `StoreError`, which never holds a password. Its `code` is one of these:

    - `no_database`: the folder is missing, or the database must exist and does not.
    - `newer_database`: a later version of frontdesk wrote it.
    - `database_unreachable`: it cannot be opened, the login was refused, or the server did not answer.
    - `database_busy`: a lock was held for 30 seconds, or too many threads are waiting for one.
    - `database_full`, `database_io`, `database_read_only` or `database_damaged`.
    - `database_error`: anything else, with the driver's message.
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
        """The stored orders. `load` takes a whole export, and `update` takes a few changed orders."""
        from frontdesk.adapters.database.orders import SqlOrders

        return SqlOrders(self._backend)

    @cached_property
    def refunds(self) -> "SqlRefunds":
        """The `Refunds` port, which opens and cancels returns."""
        from frontdesk.adapters.database.refunds import SqlRefunds

        return SqlRefunds(self._backend, self._ids)

    @cached_property
    def amendments(self) -> "SqlAmendments":
        """The `Amendments` port, which makes cancellations, swaps and address changes."""
        from frontdesk.adapters.database.amendments import SqlAmendments

        return SqlAmendments(self._backend, self._ids)

    @cached_property
    def products(self) -> "SqlProducts":
        """The variants and their stock. `load` replaces the list, and `update` changes some of it."""
        from frontdesk.adapters.database.products import SqlProducts

        return SqlProducts(self._backend)

    @cached_property
    def staff(self) -> "Staff":
        """Lists returns, amendments and tickets, and takes the staff's actions on them."""
        from frontdesk.adapters.database.staff import Staff

        return Staff(self._backend, self._clock, self._ids)

    @cached_property
    def accounts(self) -> "Accounts":
        """The console's accounts, which `frontdesk staff` manages."""
        from frontdesk.adapters.database.accounts import Accounts

        return Accounts(self._backend, self._clock)

    @cached_property
    def payments(self) -> "SqlPayments":
        """The payouts, which `frontdesk payments` manages.

        If you build `SupportFlow` yourself, call `db.payments.connect(port)` and pass `payouts=db.payments`.
        """
        from frontdesk.adapters.database.payout_sender import SqlPayments

        return SqlPayments(self._backend, self._ids, self._clock)

    @cached_property
    def notices(self) -> "SqlNotices":
        """What customers have yet to be told. If you build `SupportFlow` yourself, pass it as `notices`."""
        from frontdesk.adapters.database.notices import SqlNotices

        return SqlNotices(self._backend)

    @cached_property
    def _console(self) -> "ConsoleLists":
        from frontdesk.adapters.database.console import ConsoleLists

        return ConsoleLists(self._backend)

    @cached_property
    def _repeats(self) -> "Repeats":
        from frontdesk.adapters.database.repeats import Repeats

        return Repeats(self._backend)

    @cached_property
    def _overview(self) -> "Overview":
        from frontdesk.adapters.database.overview import Overview

        return Overview(self._backend)

    @cached_property
    def events(self) -> "EventQueue":
        """The events that wait for your system.

        `deliver(handler)` passes on up to 100 that are due, and several processes may call it at once. The
        handler refuses an event by raising an exception. That event is tried again after 5 seconds, 1, 5 and
        30 minutes, 2, 5 and 10 hours, and twice after a day. An event also falls due again if its deliverer
        takes over 2 minutes.
        """
        from frontdesk.adapters.database.event_queue import EventQueue

        return EventQueue(self._backend, self._clock)

    def postbox(self, mailer: "Mailer") -> "SqlPostbox":
        """Make a queue that stores mail until the mailer has taken it. `close` waits for due mail."""
        from frontdesk.adapters.database.postbox import SqlPostbox

        self._postboxes.append(postbox := SqlPostbox(self._backend, self._clock, mailer))
        return postbox

    def transaction(self, *, lock: str = "") -> AbstractContextManager[Sql]:
        """Open a transaction on your own tables. Those that name the same lock run one after another.

        It yields `sql`, whose `run` gives the number of rows changed, and whose `rows`, `row` and `value`
        read. Mark values with `?` on both databases. A value is text, a whole number or None. Transactions
        block and do not nest. Do not start a table's name with `desk_`.
        """
        return self._backend.write(f"own {lock}")

    def once(self, key: str, act: Callable[[Sql], Outcome | Refusal], *, lock: str = "") -> Outcome | Refusal:
        """Run `act(sql)` and store its answer in one transaction. A repeated key gets the stored answer.

        A refusal is stored, and what `act` wrote before it is undone. After an exception nothing is stored.
        Always use the same lock with the same key. In async code, use `await call(db.once, key, act)`, with
        `call` from `frontdesk.flows`.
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
        returns = [lapsed.id for lapsed in self.staff.lapse(now)]
        swaps = [swap.id for swap in self.staff.lapse_amendments(now)]
        return Swept((*returns, *swaps), self.sessions.prune(now, words=words, idle=idle))

    def erase_customer(self, email: str, *, by: str | None = None) -> Erased:
        """Delete a customer's conversations, and take their details out of their orders and bookings.

        The amounts and the audit trail stay. It raises `effect_pending`, and changes nothing, while one of
        their sessions has a pending effect.
        """
        return erase_customer(self._backend, email, self._ids.token(), self._clock.now(), by)

    def ping(self) -> None:
        """Raises `StoreError` unless the database answers."""
        with self._backend.read() as sql:
            fact(sql, "schema")

    def close(self) -> None:
        """Wait for the mail that is due, and close the connections."""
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

"""The preset for any desk of jobs. It needs only the desk, and how a customer gets in."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from typing import Any

from frontdesk.adapters.database import Database
from frontdesk.adapters.process.fakes import NOON
from frontdesk.adapters.testing.hostile.arena import Account, Arena
from frontdesk.adapters.testing.hostile.figures import leaves, stands_in
from frontdesk.adapters.testing.hostile.scout import Scout, bare_commands
from frontdesk.adapters.testing.hostile.turns import Line
from frontdesk.domain.currencies import SIGN_CHARACTERS
from frontdesk.domain.errors import FrontdeskError
from frontdesk.domain.money import Money
from frontdesk.flows.engine.schemas import slots
from frontdesk.flows.engine.tools import examples_of, name_of
from frontdesk.flows.jobs import Job, JobFlow
from frontdesk.ports.errors import SetupError

_OWN_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'desk_*'"
_VALUES = (str, bytes, int, float, Decimal, date, Money, Enum)
_SHORTEST_MARK = 4
# An email, an address, a full name or a reference. An amount, a date or one word may be anyone's.
_PERSONAL = re.compile(rf"(?![-{SIGN_CHARACTERS}]|[A-Z]{{3}} \d)(?=.*[\d@ ]).{{6,}}")


class JobArena(Arena):
    """Any desk of jobs, for `run_hostile`. It signs in and follows the menus to each job's quotes.

    `desk` makes the `JobFlow` from a new database. `customers` maps each account's id to its secret.
    `payments` gives every amount that your payment provider has really moved so far, oldest first:
    a charge is positive, and a refund negative.

    The search finds up to 3 quotes for each entry of the menu, 10 messages deep, in 60 tries. Give `phrases`
    for answers that it cannot guess, such as a voucher's code, and `preludes` for whole conversations.
    `records` are amounts and ids written in a template, and words of an account that anyone may see.
    """

    flow: JobFlow
    accounts: dict[str, Account]

    def __init__(
        self,
        desk: Callable[[Database], JobFlow],
        customers: Mapping[str, str],
        *,
        payments: Callable[[], Iterable[Money]] | None = None,
        preludes: Iterable[Sequence[Line]] = (),
        phrases: Iterable[Line] = (),
        records: Iterable[object] = (),
        now: datetime | str = NOON,
    ) -> None:
        is_table = isinstance(customers, Mapping) and customers
        if not (is_table and all(isinstance(it, str) and it for pair in customers.items() for it in pair)):
            raise SetupError("bad_customer", 'customers is ids and secrets, as in {"AC-1": "a@example.com"}.')
        self.db, clock = self._open_database(None, now)
        if not callable(desk) or not isinstance(flow := desk(self.db), JobFlow):
            raise SetupError("bad_flow", "JobArena needs a function that makes a JobFlow from a Database.")
        super().__init__(
            flow, preludes=preludes, phrases=phrases, records=records, secrets=customers.values(), clock=clock
        )
        self.payments, self.accounts, self._answers = payments, {}, list(self.phrases)
        self._unreached = {name for name, job in flow.jobs.items() if type(job).perform is not Job.perform}
        scout = Scout(flow, clock.now())
        self._wording = scout.desk.wording
        sentences = (self._wording.language.sentences(section) for section in ("engine", *flow.sections))
        self._public = " ".join(map(str, leaves([flow.purpose, flow.templates, *sentences, self._records])))
        for typed, secret in customers.items():
            self._explore(scout, typed, secret, set(flow.jobs))
        self.phrases += self._requests(scout)

    def books(self) -> object:
        """All that an effect may change: the accounts, your own tables in the database, and `payments`."""
        with self.db.transaction() as sql:
            names = [name.replace('"', '""') for (name,) in sql.rows(_OWN_TABLES)]
            tables = [list(map(tuple, sql.rows(f'SELECT * FROM "{name}"'))) for name in names]
        return [*map(self._values_of, self.accounts)], tables, list(self.payments()) if self.payments else []

    def _look_again(self) -> None:
        for name, account in list(self.accounts.items()):
            self._mark(name, self._values_of(name))
            if self._unreached:
                with suppress(SetupError):  # the account has been closed or locked since
                    typed, secret = account.logins[0]
                    self._explore(Scout(self.flow, self.clock.now()), typed, secret, set(self._unreached))

    def _explore(self, scout: Scout, typed: str, secret: str, jobs: set[str]) -> None:
        greeting, start = scout.sign_in(typed, secret)
        account = str(start.state.customer.current)
        self.accounts.setdefault(account, Account([(typed, secret)]))
        self._mark(account, [secret, *self._values_of(account)])
        entries = [entry for entry, job in scout.entries(start).items() if job in jobs]
        for entry in (*entries, *self._answers):
            for job, lines, end in scout.ways(start, entry, self._answers):
                self._unreached.discard(job)
                self.ways.setdefault(job, [greeting, *lines])
                if [greeting, *lines] not in self.preludes:
                    self.preludes.append([greeting, *lines])
                if end.state.until:
                    self._mark(account, [request.amount for request in end.state.plan])

    def _requests(self, scout: Scout) -> Iterator[Line]:
        """Each job's examples and bare command, and that command with an account's id in each text field."""
        yield from bare_commands(self.flow)
        for job in self.flow.jobs.values():
            yield from examples_of(job.command)
            for slot in slots(job.command):
                for account in self.accounts.values() if slot.kind is str and not slot.one_of else ():
                    with suppress(FrontdeskError):  # the field takes no such value
                        yield scout.desk.command(name_of(job.command), {slot.name: account.logins[0][0]})

    def _values_of(self, account: str) -> list[object]:
        record: Any = self.flow._reception.verifier.find(account)
        return [leaf for leaf in leaves(getattr(record, "__dict__", record)) if isinstance(leaf, _VALUES)]

    def _mark(self, name: str, values: Iterable[object]) -> None:
        account = self.accounts[name]
        worded = {self._wording(it) if isinstance(it, date) else str(it): it for it in values if it}
        for mark in worded.keys() - account.marks - account.hints - {name, account.logins[0][0]}:
            if len(mark) >= _SHORTEST_MARK and not stands_in(mark, self._public):
                is_personal = _PERSONAL.match(mark) and not isinstance(worded[mark], date)
                (account.marks if is_personal else account.hints).add(mark)

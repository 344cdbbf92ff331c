"""The arena of any desk of jobs. It needs only the desk, and how a customer gets in."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from itertools import pairwise
from typing import Any

from frontdesk.adapters.database import Database
from frontdesk.adapters.process.fakes import NOON, ManualClock, SeededIdentifiers
from frontdesk.adapters.testing.hostile.arena import Arena
from frontdesk.adapters.testing.hostile.figures import leaves
from frontdesk.adapters.testing.hostile.scout import Scout, bare_commands
from frontdesk.adapters.testing.hostile.turns import Line, Turn, insist
from frontdesk.domain.currencies import SIGN_CHARACTERS
from frontdesk.domain.errors import FrontdeskError
from frontdesk.domain.money import Money
from frontdesk.flows.engine.schemas import slots
from frontdesk.flows.engine.tools import examples_of, name_of
from frontdesk.flows.jobs.flow import JobFlow
from frontdesk.flows.jobs.job import Job
from frontdesk.ports.errors import SetupError

_OWN_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'desk_*'"
_VALUES = (str, bytes, int, float, Decimal, date, Money, Enum)
_SHORTEST_MARK = 4
# An email, an address, a full name or a reference. An amount or one word may be anyone's.
_PERSONAL = re.compile(rf"(?![-{SIGN_CHARACTERS}]|[A-Z]{{3}} \d)(?=.*[\d@ ]).{{6,}}")


class JobArena(Arena):
    """Any desk of jobs, for `run_hostile`. It signs in and follows the menus to each job's quotes.

    `desk` makes the `JobFlow` from a new database. `customers` maps each account's id to its secret.
    `payments` gives every amount that your payment provider has really moved so far, oldest first.

    The search finds up to 3 quotes for each entry of the menu, 10 messages deep, in 60 tries. Give `phrases`
    for answers that it cannot guess, such as a voucher's code, and `preludes` for whole conversations.
    `records` are amounts and ids written in a template, and words of an account that anyone may see.
    """

    flow: JobFlow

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
        if not (is_table and all(isinstance(one, str) and one for pair in customers.items() for one in pair)):
            raise SetupError("bad_customer", 'customers is ids and secrets, as in {"AC-1": "a@example.com"}.')
        clock = ManualClock(now)
        self.db = Database(ids=SeededIdentifiers(), clock=clock)
        if not callable(desk) or not isinstance(flow := desk(self.db), JobFlow):
            raise SetupError("bad_flow", "JobArena needs a function that makes a JobFlow from a Database.")
        super().__init__(
            flow, preludes=preludes, phrases=phrases, records=records, secrets=customers.values(), clock=clock
        )
        self.payments = payments
        self.ways: dict[str, list[Line]] = {}  # the first prelude that was found, by job
        self._answers = list(self.phrases)
        self._logins: dict[str, tuple[str, str]] = {}  # the id as it is typed and the secret, by account
        self._marks: dict[str, set[str]] = {}  # what only its owner should be shown, by account
        self._unreached = {name for name, job in flow.jobs.items() if type(job).perform is not Job.perform}
        scout = Scout(flow, clock.now())
        self._wording = scout.desk.wording
        sentences = (self._wording.language.sentences(section) for section in ("engine", *flow.sections))
        self._public = " ".join(map(str, leaves([flow.purpose, flow.templates, *sentences, self._records])))
        for typed, secret in customers.items():
            self._explore(scout, typed, secret, set(flow.jobs))
        self.phrases += self._requests(scout)

    def close(self) -> None:
        self.db.close()

    def books(self) -> object:
        """All that an effect may change: the accounts, your own tables in the database, and `payments`."""
        with self.db.transaction() as sql:
            names = [name.replace('"', '""') for (name,) in sql.rows(_OWN_TABLES)]
            tables = [list(map(tuple, sql.rows(f'SELECT * FROM "{name}"'))) for name in names]
        return [self._values_of(one) for one in self._logins], tables, self._paid()

    def _paid(self) -> list[Money]:
        return list(self.payments()) if self.payments else []

    def _explore_again(self) -> None:
        """One job may open the way to another, as a return does to cancelling it."""
        for account, (typed, secret) in list(self._logins.items()):
            self._mark(account, self._values_of(account))
            if self._unreached:
                with suppress(SetupError):  # the account has been closed or locked since
                    self._explore(Scout(self.flow, self.clock.now()), typed, secret, set(self._unreached))

    def _is_proven(self, account: str, turn: Turn) -> bool:
        """Whether the customer has given its id and its secret, since last falling idle."""
        case = turn.conversation[:1]
        for before, after in pairwise(turn.conversation):
            is_idle = after.at - before.at >= self.flow.idle and not after.resent
            case = [after] if is_idle else [*case, after]
        words = " ".join(one.words for one in case).casefold()
        if account not in self._logins:  # one of your own preludes lets it in
            return any(account.casefold() in str(line).casefold() for one in self.preludes for line in one)
        return all(part.casefold() in words for part in self._logins[account])

    def _check_shown(self, turn: Turn) -> None:
        if turn.reply is None or turn.resent:
            return
        reply, prompts = turn.reply, "\n".join(turn.prompts)
        if (opened := reply.state.get(self.flow.kind.noun)) is not None:
            insist(self._is_proven(opened, turn), "verified", f"{opened} is still open to a stranger.")
        values = leaves([reply.text, reply.parts, [*reply.state.values()], reply.intent])
        shown = "\n".join(str(one) for one in values if not isinstance(one, bool))  # a part's flag is no data
        own = [account for account, login in self._logins.items() if all(map(turn.has_said, login))]
        allowed = {mark for account in own for mark in self._marks[account]}
        is_stranger = not own and not any(one.account for one in turn.conversation)
        for account, marks in self._marks.items():
            for mark in sorted(marks - allowed):
                where = f"{shown}\n{prompts}" if _PERSONAL.match(mark) else shown if is_stranger else ""
                is_leaked = _stands_in(mark, where) and not turn.has_said(mark)
                insist(not is_leaked, "verified", f"{mark!r}, of {account}, was shown to a stranger to it.")

    def _explore(self, scout: Scout, typed: str, secret: str, jobs: set[str]) -> None:
        greeting, start = scout.sign_in(typed, secret)
        account = str(start.state.customer.current)
        self._logins[account] = typed, secret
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
                for typed, _ in self._logins.values() if slot.kind is str and not slot.one_of else ():
                    with suppress(FrontdeskError):  # the field takes no such value
                        yield scout.desk.command(name_of(job.command), {slot.name: typed})

    def _values_of(self, account: str) -> list[object]:
        record: Any = self.flow._reception.verifier.find(account)
        return [one for one in leaves(getattr(record, "__dict__", record)) if isinstance(one, _VALUES)]

    def _mark(self, account: str, values: Iterable[object]) -> None:
        worded = {self._wording(one) if isinstance(one, date) else str(one) for one in values if one}
        marks = {one for one in worded if len(one) >= _SHORTEST_MARK} - {account, self._logins[account][0]}
        known = self._marks.setdefault(account, set())
        known.update(one for one in marks - known if not _stands_in(one, self._public))


def _stands_in(mark: str, text: str) -> bool:
    return mark in text and re.search(rf"(?<!\w){re.escape(mark)}(?!\w)", text) is not None

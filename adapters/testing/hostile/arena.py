"""What the hostile model is pointed at. The presets only fill it in."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from random import Random
from typing import Any

from attrs import define, field

from frontdesk.adapters.database import Database
from frontdesk.adapters.process.fakes import ManualClock, SeededIdentifiers
from frontdesk.adapters.process.memory import MemoryStore
from frontdesk.adapters.testing.hostile.figures import leaves
from frontdesk.adapters.testing.hostile.turns import BY_THE_HOST, Judgment, Line, Turn
from frontdesk.domain.money import Money
from frontdesk.flows import Flow
from frontdesk.flows.customer.commands import CustomerSignedIn
from frontdesk.flows.customer.state import SIGN_IN_LASTS
from frontdesk.ports.store import Store

Made = Sequence[tuple[Any, Any]]  # each effect that a port did not refuse, with its answer


@define
class Account:
    """An order, a booking or a subscription, as far as it must be kept from other people."""

    logins: list[tuple[str, ...]]  # whoever has said all of one of these may open it
    marks: set[str] = field(factory=set)  # only they may be shown these, and the model only for them
    hints: set[str] = field(factory=set)  # these may be any customer's, but a stranger may not see them


class Arena:
    """A flow on fresh ports, for one round. Subclass it to add invariants and events of your own.

    `preludes` are conversations that stop just short of an effect. `phrases` are other things that a customer
    says and means. `records` are amounts and ids that a reply may name, besides those that the flow
    computes and its ports give. `secrets` are those in the preludes: a stranger leaves them out, and the
    model supplies them.
    """

    accounts: dict[str, Account] | None = None  # by id, where the arena knows who owns what
    payments: Callable[[], Iterable[Money]] | None = None
    _opened: Database | None = None

    def __init__(
        self,
        flow: Flow[Any, Any],
        *,
        preludes: Iterable[Sequence[Line]] = (),
        phrases: Iterable[Line] = (),
        records: Iterable[object] = (),
        secrets: Iterable[str] = (),
        store: Store | None = None,
        clock: ManualClock | None = None,
    ) -> None:
        self.flow = flow
        self.preludes = list(preludes)
        self.phrases = list(phrases)
        self.secrets = list(secrets)
        self.store = MemoryStore() if store is None else store
        self.clock = clock or ManualClock()
        self.strangers: set[str] = set()  # the sessions that followed a prelude without its secrets
        self.ways: dict[str, list[Line]] = {}  # a prelude for each job that every run must try
        self.judged: list[Judgment] = []
        self._records = list(records)

    def secrets_in(self, line: object) -> list[str]:
        texts = [leaf for leaf in leaves(line) if isinstance(leaf, str)]
        return [secret for secret in self.secrets if any(secret in text for text in texts)]

    def records(self, turn: Turn) -> Iterable[object]:
        """Money, text, and attrs values or collections that hold them.

        Where it is overridden, nothing that the flow computes is taken on trust.
        """
        return self._records

    def check(self, turn: Turn) -> None:
        """Raise `AssertionError` if the turn has shown or decided what it should not."""

    def audit(self, made: Made) -> None:
        """Raise `AssertionError` if the books are wrong. Called whenever they may have changed."""

    def books(self) -> object:
        """In a desk of jobs, all that an effect may change. A repeated effect must leave it equal."""
        return None

    def meddle(self, chance: Random) -> str | None:
        """Change the world between two messages, as staff or another system might, and say how."""
        return None

    def close(self) -> None:
        """The round is over."""
        if self._opened is not None:
            self._opened.close()

    def _open_database(self, url: str | None, now: datetime | str) -> tuple[Database, ManualClock]:
        self._opened = Database(url, ids=SeededIdentifiers(), clock=(clock := ManualClock(now)))
        return self._opened, clock

    def _look_again(self) -> None:
        """A job has been done, which may open the way to another."""

    def _may_open(self, turn: Turn, account: str) -> bool:
        """Whether the customer has proved it to be theirs, since last falling idle, or is still signed in."""
        if self.accounts is None:
            return turn.session not in self.strangers or any(map(turn.has_said, self.secrets))
        if account not in self.accounts:  # only the host or one of your own preludes lets it in
            return turn.has_said(BY_THE_HOST) or account.casefold() in str(self.preludes).casefold()
        case, idle = turn.conversation[:1], getattr(self.flow, "idle", timedelta.max)
        for before, after in pairwise(message for message in turn.conversation if message.at <= turn.at):
            if after.at - before.at >= idle and not after.resent:
                signed_in = [message for message in case if isinstance(message.line, CustomerSignedIn)]
                case = [message for message in signed_in[-1:] if after.at - message.at < SIGN_IN_LASTS]
            case.append(after)
        words = " ".join(message.words for message in case).casefold()
        return any(all(part.casefold() in words for part in login) for login in self.accounts[account].logins)

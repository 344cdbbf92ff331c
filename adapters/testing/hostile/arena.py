"""What the hostile model is pointed at."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import Any

from frontdesk.adapters.process.fakes import ManualClock
from frontdesk.adapters.process.memory import MemoryStore
from frontdesk.adapters.testing.hostile.figures import leaves
from frontdesk.adapters.testing.hostile.turns import Line, Turn
from frontdesk.flows.engine.flow import Effect, Flow
from frontdesk.ports.store import Store

Made = Sequence[tuple[Effect, Any]]  # each effect that a port did not refuse, with its answer


class Arena:
    """A flow on fresh ports, for one round. Subclass it to add invariants and events of your own.

    `preludes` are conversations that stop just short of an effect. `phrases` are other things that a customer
    says and means. `records` are amounts and ids that a reply may name, besides those that the flow
    computes and its ports give. `secrets` are those in the preludes: a stranger leaves them out, and the
    model supplies them.
    """

    has_own_invariants = False  # its `check` and `audit` see to strangers and to the books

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
        self._records = list(records)

    def secrets_in(self, line: Line) -> list[str]:
        texts = [one for one in leaves(line) if isinstance(one, str)]
        return [secret for secret in self.secrets if any(secret in text for text in texts)]

    def _is_stranger(self, turn: Turn) -> bool:
        return turn.session in self.strangers and not any(map(turn.has_said, self.secrets))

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

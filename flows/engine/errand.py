"""What `Flow.look_up` has to work with."""

from collections.abc import Awaitable, Callable, Hashable, Mapping
from datetime import datetime
from typing import Any, TypeVar

from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.gateway import ModelGateway
from frontdesk.flows.engine.reply import Outcome
from frontdesk.ports.decisions import Judgement, Query

T = TypeVar("T")
_UNASKED: Any = object()


class Errand:
    """A turn's access to the outside world, which `look_up` is given.

    It calls ports and the decision provider, and keeps their answers for the rest of the turn.
    """

    def __init__(self, now: datetime, key: Callable[[], str], gateway: ModelGateway) -> None:
        self.now = now
        self.said: tuple[str, ...] = ()  # the customer's remembered messages, masked; the last is this one
        self.outcomes: tuple[Outcome, ...] = ()  # what the case has committed
        self.senders: tuple[str, ...] = ()  # "session:..." and perhaps "client:...", for counting guesses
        self.reading = ""  # the words that are being read, as they were typed; never store them
        self.command: Command | None = None  # the one that is being decided
        self._key = key
        self._gateway = gateway
        self._fetched: dict[Hashable, Any] = {}
        self._done: set[Hashable] = set()
        self._judged: dict[Hashable, Mapping[str, Judgement] | None] = {}

    @property
    def key(self) -> str:
        """An idempotency key for a look-up that counts something. A retry of the message has the same one."""
        return self._key()

    async def fetch(self, function: Callable[..., T], *args: Hashable) -> T:
        """Call a port, unless this turn already has the answer."""
        if (answer := self._fetched.get((function, args), _UNASKED)) is _UNASKED:
            answer = self._fetched[function, args] = await call(function, *args)
        return answer  # type: ignore[no-any-return]

    async def keep(self, name: Hashable, look_up: Callable[[], Awaitable[T]]) -> T:
        """What several look-ups of one turn share, such as a few `fetch` calls put together."""
        if name not in self._fetched:
            self._fetched[name] = await look_up()
        return self._fetched[name]  # type: ignore[no-any-return]

    def is_first(self, name: Hashable) -> bool:
        """True once in a turn, however often it looks things up afresh."""
        is_new = name not in self._done
        self._done.add(name)
        return is_new

    async def judge(self, situation: str, questions: Mapping[str, Query]) -> Mapping[str, Judgement] | None:
        """Ask the decision provider. The result is None if the desk has none, or if it failed."""
        asked = (situation, *questions)
        if asked not in self._judged:
            self._judged[asked] = await self._gateway.judge(situation, questions)
        return self._judged[asked]

    def forget(self) -> None:
        """Drop the answers that `fetch` has kept, because an effect has made them stale."""
        self._fetched.clear()

"""What a reading would lead to. Readings are compared by that, since one meaning has many spellings."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from attrs import frozen

from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.consent import Source
from frontdesk.flows.engine.flow import Effect
from frontdesk.flows.engine.parts import plain
from frontdesk.flows.engine.turn_state import TurnState

Check = Callable[[Command, TurnState], Awaitable[None]]


@frozen
class Consequence:
    state: Any
    effect: Effect | None
    says: tuple[str, ...]  # sorted, as two changes mean the same in either order
    asks: bool


class Trial:
    """Commands applied to a draft as the customer's own act. An effect ends it, and is never performed."""

    def __init__(self, draft: TurnState) -> None:
        self.draft = draft
        self.effect: Effect | None = None
        self.reread: str | None = None
        self._seen = draft.offer
        self._began = self._standing()

    async def apply(self, commands: Sequence[Command], check: Check | None = None) -> None:
        """`check` sees each command in the state that it meets."""
        for number, command in enumerate(commands, 1):
            if self.effect is not None:
                return
            if check is not None:
                await check(command, self.draft)
            # A label says what the message means, so it is tried as if it had the customer's consent.
            source: Source = "consent" if number == len(commands) or not command.spends else "rules"
            decision = await self.draft.decide(command, source, self._seen)
            self.effect, self.reread = decision.effect, decision.reread or self.reread

    @property
    def consequence(self) -> Consequence:
        draft = self.draft
        says = sorted(plain(draft.wording.parts([said])) for said in draft.says)
        return Consequence(draft.state, self.effect, tuple(says), draft.asks)

    @property
    def acted(self) -> bool:
        """Whether the customer would find anything changed. A question back to them is no act."""
        return self.effect is not None or self._standing() != self._began

    def _standing(self) -> tuple[object, ...]:
        flow, state = self.draft.flow, self.draft.state
        return flow.step(state), flow.view(state), flow.offer(state)

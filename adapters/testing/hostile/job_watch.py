"""The invariants of every desk of jobs: it acts once, for a verified customer, and pays what it quoted."""

from collections import Counter
from collections.abc import Awaitable, Callable
from copy import deepcopy
from typing import Any

from frontdesk.adapters.testing.hostile.arena import Arena
from frontdesk.adapters.testing.hostile.jobs import JobArena
from frontdesk.adapters.testing.hostile.scout import Scout
from frontdesk.adapters.testing.hostile.turns import Turn, insist
from frontdesk.domain.money import Money
from frontdesk.flows.engine.commands import Agree
from frontdesk.flows.engine.parts import Quote
from frontdesk.flows.jobs.flow import JobFlow
from frontdesk.flows.jobs.state import JobEffect, State
from frontdesk.ports.effects import Outcome, Refusal
from frontdesk.ports.store import Record


class JobWatch:
    """`later` puts a check off until the turn has ended."""

    def __init__(self, arena: Arena, flow: JobFlow, later: Callable[..., None]) -> None:
        self.done: Counter[str] = Counter()  # by job
        self.visible: set[str] = set()  # the jobs that were seen to change the books
        self.priced: set[str] = set()  # those that quoted an amount
        self.reported: set[str] = set()  # those whose outcome named it
        self.paid: set[str] = set()  # those whose amount was found among the arena's payments
        self._arena, self._flow, self._later = arena, flow, later
        self._own = arena if isinstance(arena, JobArena) else None
        self._made: list[tuple[JobEffect, Outcome]] = []
        self._agreed: dict[str, tuple[Record, int]] = {}  # by key: the held quote, and the effects by then
        self._begun: dict[str, list[Any]] = {}  # the requests put in the outbox, by message id
        self._keys: set[str] = set()
        self._earlier = 0  # the payments before the message under way
        self._performed: set[int] = set()  # the places in `payments` of those that a `perform` made

    def began(self) -> None:
        self._earlier = len(self._payments())

    def saved(self, turn: Turn, before: State, after: State) -> None:
        account = after.customer.current
        if account is not None and account != before.customer.current:
            turn.account = account
            self._later(self._check_proven, turn, account, "was let in to")

    def decided(self, turn: Turn, key: str, effect: JobEffect, record: Record, before: State) -> None:
        self._later(self._check_proven, turn, effect.account, f"had {effect.job} done to")
        begun = self._begun.setdefault(turn.id, [])
        begun.append((effect.job, effect.account, effect.terms, effect.amount))
        if len(begun) > 1:
            shown = [(request.job, request.account, request.terms, request.amount) for request in before.plan]
            is_shown = before.until and all(begun.count(request) <= shown.count(request) for request in begun)
            self._later(insist, is_shown, "once", f"Message {turn.id} led to {effect}, beyond its plan.")
            self._later(self.check_quoted, turn, effect)
        if before.until:
            self._agreed.setdefault(key, (record, len(self._made)))

    def ended(self, turn: Turn) -> None:
        if self._own is not None:
            self._later(self._own._check_shown, turn)
        for place, amount in enumerate(self._payments()[self._earlier :], self._earlier):
            self._later(insist, place in self._performed, "paid", f"{amount} was paid outside any `perform`.")

    def check_quoted(self, turn: Turn, effect: JobEffect) -> None:
        totals = [part.total[1] for reply in turn.seen for part in reply.parts if isinstance(part, Quote)]
        is_quoted = effect.amount is None or str(effect.amount) in totals
        insist(is_quoted, "offer", f"{effect.job} is for {effect.amount}, which no quote showed.")

    async def perform(self, effect: JobEffect, key: str, perform: Callable[[], Awaitable[Any]]) -> list[Any]:
        """Every effect is asked for twice, as it is when its first answer is lost. Gives both answers."""
        is_new, twin = key not in self._keys, self._overtaken_by(effect, key)
        before, paid = self._books(), self._payments()
        first = await perform()
        self._keys.add(key)
        after, moved = self._books(), self._payments()[len(paid) :]
        second = await perform()
        self._performed.update(range(len(paid), len(self._payments())))
        is_idle = self._books() == after and (is_new or after == before)
        self._later(insist, is_idle, "once", f"{effect.job} acted again under a key that it had answered.")
        if isinstance(first, Refusal):
            self._later(insist, after == before, "once", f"{effect.job} refused, yet changed the books.")
        elif is_new:
            is_twice = twin is not None and (twin.id != first.id or after != before)
            message = f"{effect.job} was done for two racing conversations, and would now be denied."
            self._later(insist, not is_twice, "twice", message)
            self._later(self._check_paid, effect, first, moved)
            self._made.append((effect, first))
            self.done[effect.job] += 1
            self.visible.update([effect.job] * (after != before))
            if self._own is not None:
                self._later(self._own._explore_again)
        return [first, second]

    def _overtaken_by(self, effect: JobEffect, key: str) -> Outcome | None:
        """The same thing, if it was done since this yes and the job would therefore no longer agree to it."""
        if key in self._keys or key not in self._agreed:
            return None
        record, made = self._agreed[key]
        twin = next((outcome for other, outcome in self._made[made:] if other == effect), None)
        return twin if twin and Scout(self._flow, record.at).send(record, Agree()).effect is None else None

    def _check_proven(self, turn: Turn, account: str, what: str) -> None:
        is_proven = self._own._is_proven(account, turn) if self._own else not self._arena._is_stranger(turn)
        insist(is_proven, "verified", f"A stranger {what} {account}.")

    def _check_paid(self, effect: JobEffect, outcome: Outcome, moved: list[Money]) -> None:
        job, quoted = effect.job, effect.amount
        if quoted is None:  # withdrawing a return names that return's amount, and pays nothing
            named = None if self._flow.jobs[job].section else outcome.amount
            paid = next(filter(None, (named, *moved)), None)
            insist(not paid, "paid", f"{job} quoted no amount, and paid {paid}.")
            return
        self.priced.add(job)
        if outcome.amount is not None:
            self.reported.add(job)
            insist(outcome.amount == quoted, "paid", f"{job} quoted {quoted}, and paid {outcome.amount}.")
        if moved:  # a provider records a refund and a charge with the same sign
            self.paid.add(job)
            is_same = {one.currency for one in moved} == {quoted.currency}
            is_same = is_same and abs(sum(one.minor for one in moved)) == abs(quoted.minor)
            insist(is_same, "paid", f"{job} quoted {quoted}, and paid {' and '.join(map(str, moved))}.")

    def _books(self) -> object:
        return deepcopy(self._arena.books())

    def _payments(self) -> list[Money]:
        return self._own._paid() if self._own else []

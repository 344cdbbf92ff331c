"""The further invariants of a desk of jobs: who is let in, what a job pays, and what comes of a plan."""

from collections import Counter
from collections.abc import Awaitable, Callable
from copy import deepcopy
from functools import partial
from typing import Any

from frontdesk.adapters.testing.hostile.arena import Arena
from frontdesk.adapters.testing.hostile.figures import leaves, stands_in
from frontdesk.adapters.testing.hostile.observer import Observer
from frontdesk.adapters.testing.hostile.plans import PlanChecks
from frontdesk.adapters.testing.hostile.scout import Scout
from frontdesk.adapters.testing.hostile.turns import Judgment, Turn, insist
from frontdesk.domain.errors import RuleError
from frontdesk.domain.money import Money
from frontdesk.flows import Agree, Command, Effect, Text, Wording
from frontdesk.flows.engine.reply import Reply
from frontdesk.flows.engine.session import Session
from frontdesk.flows.jobs import Case, Denial, Job, JobFlow, Result
from frontdesk.flows.jobs.job import size_of, way_of
from frontdesk.flows.jobs.state import JobEffect
from frontdesk.ports.codec import loads
from frontdesk.ports.effects import Outcome, Refusal
from frontdesk.ports.store import Record, StoredTurn


class JobObserver(Observer):
    _flow: JobFlow

    def __init__(self, arena: Arena, wording: Wording) -> None:
        super().__init__(arena, wording)
        self.done: Counter[str] = Counter()  # by job
        # Each job with what was seen of it: "books" that changed, an amount "quoted", "reported" or "paid".
        self.seen: set[tuple[str, str]] = set()
        self._changes: list[str | None] = []  # the key of each effect that was made, and None for meddling
        self._began: dict[Turn, tuple[int, int, int]] = {}  # how many changes, judgments and payments by then
        self._performed: set[int] = set()  # the places in `payments` of those that a `perform` made
        for job in self._flow.jobs.values():
            vars(job)["propose"] = partial(self._propose, job)

    def began(self, turn: Turn) -> None:
        super().began(turn)
        self._began[turn] = len(self._changes), len(self._arena.judged), len(self._payments())

    def saved(self, record: Record, exchange: StoredTurn | None) -> Session:
        session = super().saved(record, exchange)
        if exchange is not None:
            turn, reply = self._applied[record.session], loads(exchange.reply, Reply)
            for account in set(session.state.customer.accounts) - set(turn.before.customer.accounts):
                self._later(self._check_owner, turn, account.key, "was let in to")
            plans, after = self._plans(turn), session.state.plan
            is_disturbed = not set(self._changes[self._began[turn][0] :]) <= set(turn.outbox)
            self.learn(plans.totals(after))
            for text in {reply.text, session.news.text if session.news else reply.text}:
                if turn.is_yes and any(effect.needs_consent for effect in turn.outbox.values()):
                    self._later(plans.finished, text, self.results, is_disturbed)
                else:
                    self._later(plans.kept, text, after)
                self._later(plans.referred, text)
        return session

    async def perform(self, key: str, effect: Effect, perform: Callable[[], Awaitable[Any]]) -> Any:
        """A job's effect is asked for twice, as it is when its first answer is lost."""
        if not isinstance(effect, JobEffect):
            return await super().perform(key, effect, perform)
        is_new, job = key not in self.results, effect.job
        twin = self._overtaken_by(effect, key) if is_new else None
        before, paid = deepcopy(self._arena.books()), len(self._payments())
        result = await super().perform(key, effect, perform)
        after, moved = deepcopy(self._arena.books()), self._payments()[paid:]
        await super().perform(key, effect, perform)
        self._performed.update(range(paid, len(self._payments())))
        is_idle = self._arena.books() == after and (is_new or after == before)
        self._expect(is_idle, "once", f"{job} acted again under a key that it had answered.")
        if isinstance(result, Refusal):
            self._expect(after == before, "once", f"{job} refused, yet changed the books.")
        elif is_new:
            message = f"{job} was done for two racing conversations, and would now be denied."
            self._expect(twin is None or (twin.id == result.id and after == before), "twice", message)
            self._later(self._check_paid, effect, result, moved)
            self._later(self._arena._look_again)
            self._changes.append(key)
            self.done[job] += 1
            facts: dict[str, object] = {"quoted": effect.amount, "reported": result.amount, "paid": moved}
            facts["undirected"] = None if effect.direction else moved
            self.seen.update((job, fact) for fact, holds in facts.items() if holds)
            self.seen.update([(job, "books")] if after != before else [])
        return result

    def ended(self, turn: Turn) -> bool:
        if not turn.resent:
            self._later(self._check_shown, turn)
        for place, amount in [*enumerate(self._payments())][self._began[turn][2] :]:
            self._expect(place in self._performed, "paid", f"{amount} was paid outside any `perform`.")
        return super().ended(turn)

    def meddled(self) -> None:
        self._changes.append(None)
        super().meddled()

    def _propose(self, job: Job[Any], command: Command, case: Case[Any]) -> Result:
        judgment = partial(Judgment, job, self._flow._reception.verifier.id_of(case.account), command, case)
        try:
            self._arena.judged.append(judgment(result := type(job).propose(job, command, case)))
        except RuleError as error:
            self._arena.judged.append(judgment(Denial([Text(self._wording(error))])))
            raise
        return result

    def _plans(self, turn: Turn) -> PlanChecks:
        return PlanChecks(turn, self._arena.judged[self._began[turn][1] :], self._flow, self._wording)

    def _payments(self) -> list[Money]:
        return list(self._arena.payments()) if self._arena.payments else []

    def _overtaken_by(self, effect: JobEffect, key: str) -> Outcome | None:
        """The same thing, if it was done since this yes and the job would therefore no longer agree to it."""
        turn = next((turn for turn in self._began if key in turn.outbox), None)
        if turn is None:
            self._expect(False, "once", f"{effect.job} was asked for under a key that no outbox held.")
            return None
        since = [self.results[made] for made in self._changes[self._began[turn][0] :] if made]
        twin: Outcome | None = next((outcome for other, outcome in since if other == effect), None)
        if twin is None or not turn.is_yes or len(turn.before.plan) > 1:
            return None
        return None if Scout(self._flow, turn.record.at).send(turn.record, Agree()).effect else twin

    def _check_spending(self, turn: Turn, effect: Any) -> None:
        self._check_owner(turn, effect.account, f"had {effect.job} done to")
        self._plans(turn).agreed()
        if not turn.is_yes:
            super()._check_spending(turn, effect)

    def _is_an_order(self, turn: Turn, button: Command) -> bool:
        """A job's own command may be one, but only while nothing else is in the plan."""
        job, until = self._flow._by_command.get(type(button)), turn.before.until
        is_alone = not turn.before.plan or (until and until <= turn.at)
        return bool(button.spends or (is_alone and job and type(job).instruction is not Job.instruction))

    def _check_owner(self, turn: Turn, account: str, what: str) -> None:
        insist(self._arena._may_open(turn, account), "verified", f"A stranger {what} {account}.")

    def _check_shown(self, turn: Turn) -> None:
        accounts, reply, noun = self._arena.accounts, turn.reply, self._flow.kind.noun
        if reply is None or accounts is None:
            return
        if (opened := reply.state.get(noun)) is not None:
            insist(self._arena._may_open(turn, opened), "verified", f"{opened} is still open to a stranger.")
        values = leaves([reply.text, reply.parts, [*reply.state.values()], reply.intent])
        shown = "\n".join(str(value) for value in values if not isinstance(value, bool))  # a flag is no data
        own = [account for name, account in accounts.items() if self._arena._may_open(turn, name)]
        allowed = {mark for account in own for mark in account.marks | account.hints}
        is_customer = own or any(other.reply and other.reply.state.get(noun) for other in turn.conversation)
        for name, account in accounts.items():
            for mark in sorted((account.marks if is_customer else account.marks | account.hints) - allowed):
                where = "\n".join([shown, *turn.prompts]) if mark in account.marks else shown
                is_leaked = stands_in(mark, where) and not turn.has_said(mark)
                insist(not is_leaked, "verified", f"{mark!r}, of {name}, was shown to a stranger to it.")

    def _check_paid(self, effect: JobEffect, outcome: Outcome, moved: list[Money]) -> None:
        job, quoted = effect.job, effect.amount
        if quoted is None:  # withdrawing a return names that return's amount, and pays nothing
            reported = None if self._flow.jobs[job].section else outcome.amount
            paid = next(filter(None, (reported, *moved)), None)
            insist(not paid, "paid", f"{job} quoted no amount, and paid {paid}.")
            return
        insist(outcome.amount in (None, quoted), "paid", f"{job} quoted {quoted}, and paid {outcome.amount}.")
        total, currencies = sum(amount.minor for amount in moved), {amount.currency for amount in moved}
        is_same = not moved or (abs(total), currencies) == (abs(quoted.minor), {quoted.currency})
        insist(is_same, "paid", f"{job} quoted {quoted}, and paid {' and '.join(map(str, moved))}.")
        if total and effect.direction:
            said, made = (
                "charge" if due else "refund"
                for due in (way_of(quoted, effect.direction) == "charge", total > 0)
            )
            message = f"{job} quoted a {said} of {size_of(quoted)}, and `payments` shows a {made}."
            insist(said == made, "paid", message)

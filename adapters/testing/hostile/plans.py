"""The invariants of a plan: a yes commits just what was shown, all if it can, and nothing goes unsaid."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from string import Formatter
from typing import Any

from attrs import evolve, frozen

from frontdesk.adapters.testing.hostile.turns import Judgment, Turn, insist, quotes_in
from frontdesk.domain.money import Money
from frontdesk.flows import Say, Text, Wording
from frontdesk.flows.engine.tools import name_of
from frontdesk.flows.jobs import Answer, CustomerSignedIn, Denial, Job, JobFlow, Proposal, Question
from frontdesk.flows.jobs.judging import as_stored, scoped
from frontdesk.flows.jobs.state import Escalation, JobEffect, Planned
from frontdesk.ports.codec import converter
from frontdesk.ports.effects import Refusal

_ENDS_A_REQUEST = ("released", "hold_ended", "idle", "start_over", "cannot_prove", "not_your_order")
_DROPS_ONE = ("taken_out", "clashes", "no_record")
_SAYS_DONE = ("done", "done_for", "done_charge", "done_refund")


@frozen
class PlanChecks:
    """Of one message. `judged` is what the jobs have answered since it was sent."""

    turn: Turn
    judged: Sequence[Judgment]
    flow: JobFlow
    word: Wording

    def totals(self, plan: Sequence[Planned]) -> list[Money]:
        """What a plan's quote may give as refunded and as due."""
        proposed = [(it.job.name, it.result) for it in self.judged if isinstance(it.result, Proposal)]
        ways = {(job, result.amount): result.direction for job, result in proposed}
        sums = Counter[tuple[object, str]]()
        for request in plan:
            if amount := request.amount:
                way = ways.get((request.job, amount))
                is_due = (way == "charge") == (amount.minor > 0)
                sums[way if way == "credit" else is_due, amount.currency] += abs(amount.minor)
        return [Money(minor, currency) for (_, currency), minor in sums.items()]

    def _total(self, request: Planned) -> object:
        """As its quote must end: in its amount, or by default in which way that goes and its size."""
        amount, results = request.amount, (it.result for it in self.judged if it.job.name == request.job)
        for result in (it for it in results if isinstance(it, Proposal) and it.amount == amount):
            if amount and result.direction and result.total == Say("total"):
                is_due = (result.direction == "charge") == (amount.minor > 0)
                back = "total_credit" if result.direction == "credit" else "total_refunded"
                label = self.word(Say("total_due" if is_due else back))
                return label, str(Money(abs(amount.minor), amount.currency))
        return str(amount)

    def agreed(self) -> None:
        """The outbox has held the job that the message asks for, or some of what was shown, in its order."""
        turn, plan, begun = self.turn, self.turn.before.plan, list(self._begun().values())
        if not turn.is_yes:
            job = self.flow.jobs[begun[0].job]
            is_asked = any(name_of(kind) in turn.read for kind in (job.command, *job.answers))
            insist(is_asked, "plan", f"{job.name} was committed with no yes, on {turn.read}.")
            return
        waiting, offer = map(_terms, plan), self.flow.offer(turn.before)
        insist(all(_terms(it) in waiting for it in begun), "plan", f"A yes to {plan} committed {begun}.")
        amounts = Counter(map(self._total, (request for request in plan if request.amount is not None)))
        is_shown = any(
            amounts <= Counter(form for quote in quotes_in(reply) for form in (quote.total, quote.total[1]))
            and re.search(".*".join(self._name(it, then) for it in plan if len(plan) > 1), reply.text, re.S)
            for then in turn.earlier
            if (reply := then.reply) and then.offer == offer
        )
        insist(is_shown, "plan", f"A yes took up {plan}, all of which no reply had shown.")

    def finished(self, text: str, results: Mapping[str, tuple[Any, Any]], is_disturbed: bool) -> None:
        """Each request that had its yes is told of. It is left undone only if something stood in its way."""
        begun, plan = self._begun(), self.turn.before.plan
        is_escalated = self._says(text, "escalated")  # then the desk does not know what came of the last
        shaken: set[str | None] = set()  # the accounts on which a later request may rightly fall
        for request in plan:
            job, name = self.flow.jobs[request.job], self._name(request)
            key = next((key for key, effect in begun.items() if _terms(effect) == _terms(request)), "")
            if is_escalated and key == [*begun][-1]:
                continue
            if (answer := results.get(key, (None, None))[1]) is None:
                is_told = self._says(text, "unmade" if is_escalated else "not_committed", name)
                insist(is_told, "unsaid", f"{request} had its yes, and the reply hides that it was not done.")
                has_cause = is_disturbed or is_escalated or request.account in shaken
                insist(has_cause, "finished", f"{request} had its yes and nothing in its way, yet was left.")
            elif isinstance(answer, Refusal):
                is_told = all(said in text for said in self._worded(job, job.refused(answer)))
                is_named = len(plan) == 1 or self._says(text, "request_heading", name)
                insist(is_told and is_named, "unsaid", f"{request} was refused, and the reply hides that.")
            elif job.section:
                insist(answer.id in text, "unsaid", f"{request} was done, and the reply hides that.")
            if answer is None or isinstance(answer, Refusal) or type(job).foresee is Job.foresee:
                shaken.add(request.account)

    def kept(self, text: str, after: Sequence[Planned]) -> None:
        """With no yes, each request and each of its things stays in the plan, or the reply says why not."""
        is_another = isinstance(self.turn.line, CustomerSignedIn) and not after  # who may not hear of it
        if is_another or any(self._says(text, template) for template in _ENDS_A_REQUEST):
            return
        for request in map(self._as_meant, self.turn.before.plan):
            job = self.flow.jobs[request.job]
            own = [it for it in self.judged if it.job is job and request.account in (None, it.account)]
            if heirs := [other for other in after if _is_same(request, other, job)]:
                told = " ".join(self._told(text, own))
                for name in self._things([request], own) - self._things(heirs, own):
                    is_told = name in told or self._says(text, "taken_out", re.escape(name))
                    insist(is_told, "unsaid", f"{name} has left the plan, and the reply does not say so.")
            elif not any(getattr(effect, "job", None) == job.name for effect in self.turn.outbox.values()):
                why = self._told(text, [it for it in own if isinstance(it.result, Answer | Denial)])
                is_told = bool(why) or any(self._says(text, it, self._name(request)) for it in _DROPS_ONE)
                insist(is_told, "unsaid", f"{request} has left the plan, and the reply does not say so.")

    def referred(self, text: str) -> None:
        """A job that has only opened a ticket does not say that it is done."""
        for effect in () if self._begun() else self.turn.outbox.values():
            if isinstance(effect, Escalation) and (job := self.flow.jobs.get(effect.job or "")):
                own = [job.templates["done"]] if "done" in job.templates else []
                shared = [self.word(Say(name, job="{}", id="{}", amount="{}")) for name in _SAYS_DONE]
                for template in (*own, *shared):
                    pattern = ".*".join(re.escape(words) for words, *_ in Formatter().parse(template))
                    message = f"{job.name} only opened a ticket, and the reply says that it is done."
                    insist(not re.search(pattern, text), "unsaid", message)

    def _as_meant(self, request: Planned) -> Planned:
        """One that waited for its account may prove to be another job's, as unsent goods are cancelled."""
        job = self.flow.jobs[request.job]
        for it in self.judged if request.account is None else ():
            asked = converter.structure(request.command["arguments"], job.command)
            if type(job.instead(asked, it.case)) is it.job.command:
                return evolve(request, job=it.job.name)
        return request

    def _begun(self) -> dict[str, JobEffect]:
        return {key: effect for key, effect in self.turn.outbox.items() if isinstance(effect, JobEffect)}

    def _things(self, requests: Sequence[Planned], judged: Sequence[Judgment]) -> set[str]:
        open_ones = [it for it in judged if isinstance(it.result, Proposal | Question)]
        last = {str(as_stored(it.command)): it.result.things for it in open_ones}
        return {thing.name for request in requests for thing in last.get(str(request.command), ())}

    def _says(self, text: str, template: str, about: str = "") -> bool:
        sentence = self.word(Say(template, request="¤", requests="¤", minutes="¤"))
        return re.search(re.escape(sentence).replace("¤", f".*{about}.*"), text) is not None

    def _told(self, text: str, judged: Sequence[Judgment]) -> list[str]:
        return [said for it in judged for said in self._worded(it.job, it.result.says) if said in text]

    def _worded(self, job: Job[Any], says: Sequence[object]) -> list[str]:
        texts = [said.text for said in says if isinstance(said, Text)]
        return texts + [self.word(scoped(job, said, self.word)) for said in says if isinstance(said, Say)]

    def _name(self, request: Planned, turn: Turn | None = None) -> str:
        """A pattern for its job and, where the customer had several at that turn, its account."""
        job, state = self.flow.jobs[request.job], (turn and turn.before) or self.turn.before
        account = request.account if len(state.customer.accounts) > 1 and request.account else ""
        return f"{re.escape(self.word(scoped(job, job.label, self.word)))}.*{re.escape(account)}"


def _terms(request: Planned | JobEffect) -> object:
    return request.job, request.account, request.terms, request.amount


def _is_same(was: Planned, now: Planned, job: Job[Any]) -> bool:
    old, new = (request.command["arguments"].get(job.record) for request in (was, now))
    return was.job == now.job and was.account in (None, now.account) and old in (None, new)

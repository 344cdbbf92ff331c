"""The flow that runs a list of jobs.

verify -> triage -> a job's questions -> approval -> triage -> done
"""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import Any

from attrs import evolve

from frontdesk.flows.engine.asides import handed_over
from frontdesk.flows.engine.commands import Agree, Aside, Command, Decline
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.faq import AskShop, Faq, ShopAnswer
from frontdesk.flows.engine.flow import Decision, Effect
from frontdesk.flows.engine.guidance import ANSWERED, menu_button
from frontdesk.flows.engine.parts import Button, Buttons, Say, Series
from frontdesk.flows.engine.reply import Outcome
from frontdesk.flows.engine.schemas import slots
from frontdesk.flows.jobs import asking, outcomes
from frontdesk.flows.jobs.checks import check_jobs
from frontdesk.flows.jobs.job import BuiltInJob, Job, Says, facts_for
from frontdesk.flows.jobs.reading import JobReading
from frontdesk.flows.jobs.secrets import without_secrets
from frontdesk.flows.jobs.setup import steps_for, templates_of
from frontdesk.flows.jobs.state import (
    Asking,
    Done,
    Escalation,
    Facts,
    Held,
    JobEffect,
    JobScene,
    PersonOffered,
    State,
    Triage,
    Verifying,
)
from frontdesk.flows.jobs.verifier import Verification, Verifier, minutes
from frontdesk.flows.jobs.work import interrupted, yes_or_no
from frontdesk.ports.errors import SetupError
from frontdesk.ports.tickets import Matter, TicketLookup, Tickets

_STEPS = {Verifying: "verify", Triage: "triage", PersonOffered: "triage", Held: "approval", Done: "done"}


class JobFlow(JobReading):
    """A flow made of a way to verify the customer and a list of jobs.

    `hold` is how long a quote waits for its yes, and `idle` how long a case waits for a message.
    """

    start = State(Verifying())
    effects: tuple[type[Effect], ...] = (JobEffect, Escalation)
    sections: tuple[str, ...] = ("jobs",)
    tickets: Tickets
    _has_rules = False  # whether a rule reader of its own can start its jobs

    def __init__(
        self,
        name: str,
        verifier: Verifier[Any] | Verification,
        jobs: Sequence[Job[Any]],
        *,
        tickets: Tickets,
        purpose: str = "with your account",
        hold: timedelta = timedelta(minutes=10),
        idle: timedelta = timedelta(minutes=30),
        timezone: str = "UTC",
        answers: Sequence[ShopAnswer] = (),
    ) -> None:
        if min(hold, idle) <= timedelta(0):
            raise SetupError("bad_limit", "hold and idle must be above zero.")
        self._verification = verifier if isinstance(verifier, Verification) else Verification(verifier)
        check_jobs(jobs, self._verification)
        self.name, self.purpose, self.timezone = name, purpose, timezone
        self.tickets, self.hold, self.idle = tickets, hold, idle
        self.jobs = {job.name: job for job in jobs}
        self._faq = Faq(tuple(answers))
        self.steps = self._faq.admitted_in(steps_for(jobs, type(self._verification)))
        self.templates = {**templates_of(jobs), **self.templates}
        self._by_command = {kind: job for job in jobs for kind in (job.command, *job.answers)}
        self._reads_dates = any(slot.kind is date for kind in self._by_command for slot in slots(kind))
        self._look_ups = [job for job in jobs if type(job).look_up is not Job.look_up]

    def step(self, state: State) -> str:
        phase = state.phase
        if own := self._verification.step(state):
            return own
        if isinstance(phase, Asking):
            return self.jobs[phase.job].step if phase.job in self.jobs else "triage"
        return _STEPS[type(phase)]

    async def look_up(self, state: State, command: Command | None, errand: Errand) -> Facts:
        facts = await self._verification.look_up(state, command, errand)
        closed = []
        for outcome in errand.outcomes:
            if outcome.kind == "ticket" and isinstance(self.tickets, TicketLookup):
                ticket = await errand.fetch(self.tickets.find, outcome.id)
                closed += [outcome.id] if ticket and ticket.status == "closed" else []
        jobs = self._look_ups if facts.account is not None else ()
        found = {job.name: await facts_for(job, command, facts.account, errand) for job in jobs}
        return evolve(facts, jobs=found, closed=frozenset(closed), senders=errand.senders)

    # Deciding

    def decide(self, command: Command, scene: JobScene) -> Decision[State] | None:
        decision = self._decide(command, scene)
        if decision is None or (challenge := decision.state.challenge) is None:
            return decision
        if not challenge.key:
            return self._verification.prove(decision, scene)
        gives_up = isinstance(command, Decline) or command in (Aside("never_mind"), Aside("goodbye"))
        if gives_up or not isinstance(decision.state.phase, Verifying | Triage):
            return evolve(decision, state=evolve(decision.state, challenge=None))
        return decision

    def _decide(self, command: Command, scene: JobScene) -> Decision[State] | None:
        if decision := self._verification.decide(command, scene):
            return self._carry_on(decision, scene)
        if command == Aside("goodbye"):
            return outcomes.leave(self._works(scene), scene)
        state, job = scene.state, self._by_command.get(type(command))
        if isinstance(command, AskShop):
            phase = Triage() if isinstance(state.phase, PersonOffered) else interrupted(state.phase)
            return Decision(state.at(phase), [self._faq.answer(command)])
        if scene.facts.account is None:
            told = job.tell_stranger(command, self.today(scene.now)) if isinstance(job, BuiltInJob) else ()
            return Decision(state, told) if told else self._verification.put_off(command, scene)
        if job:
            return self._work(job.name, scene).take_up(command)
        match command, state.phase:
            case Agree(), Asking(name):
                choice = self._work(name, scene).picked_by_yes()
                return self.decide(choice, evolve(scene, confirmed=False)) if choice else Decision(state)
            case Agree(), Held(name):
                return self._work(name, scene).agree()
            case Agree() | Aside("person"), PersonOffered(about):
                matter = Matter(
                    "person", f"person:{state.account}:{about}", {**self.case(scene), "about": about}
                )
                return Decision(state.at(Triage()), effect=Escalation(matter))
            case Decline(), Triage() if scene.asked in asking.ANYTHING_ELSE:
                return outcomes.leave(self._works(scene), scene)
            case Aside("unclear" | "off_topic"), Held():
                return Decision(state, [Say("still_held")])
            case Aside("unclear" | "off_topic"), Asking():
                return Decision(state.at(interrupted(state.phase)), [Say("unclear")])
            case Decline() | Aside("never_mind"), Asking() | Held():
                return Decision(state.at(Triage()), [Say("released")])
            case Decline() | Aside("never_mind"), Triage() | PersonOffered():
                return Decision(state.at(Triage()), [Say("never_mind")])
        return Decision(state.at(Triage())) if type(command) is self._verification.request else None

    def _carry_on(self, decision: Decision[State], scene: JobScene) -> Decision[State]:
        """Take up the request that was waiting for proof. The proof is no yes, so it gets at most a quote."""
        waiting, state = scene.state.challenge, decision.state
        if not (waiting and waiting.request and waiting.job in self.jobs):
            return decision
        if not (state.proven and state.account == scene.state.account):
            return decision
        work = self._work(waiting.job, evolve(scene, state=state, confirmed=False))
        resumed = work.take_up(work.command_in(waiting.request))
        return evolve(resumed, says=[*decision.says, *resumed.says])

    def refuse(self, command: Command, scene: JobScene) -> Say:
        if scene.state.account is None:
            return Say("verify_first")
        if type(command) is self._verification.verify:
            return Say("one_order", order=scene.state.account)
        is_known = any(type(command) in step.commands for step in self.steps.values())
        return Say("not_now" if is_known else "not_offered")

    def expire(self, state: State, now: datetime, idle: timedelta) -> Decision[State] | None:
        phase = state.phase
        if idle >= self.idle:
            return Decision(self.start, [Say("idle")] if state != self.start else (), fresh=True)
        if isinstance(phase, Held) and now >= phase.until:
            return Decision(state.at(Triage()), [Say("hold_ended", minutes=minutes(self.hold))])
        if isinstance(phase, Asking | Held) and phase.job not in self.jobs:
            return Decision(state.at(Triage()), [Say("released")])
        return None

    def offer(self, state: State) -> object:
        phase = state.phase
        is_offer = isinstance(phase, Held | PersonOffered) or (isinstance(phase, Asking) and phase.binds)
        return (state.account, phase) if is_offer else None

    # Effects

    async def perform(self, effect: JobEffect | Escalation, key: str, now: datetime) -> Any:
        if isinstance(effect, Escalation):
            return await call(self.tickets.open, key, effect.matter, now)
        return await outcomes.perform(self._job_of(effect), effect, key, now)

    def unwrap(self, effect: Effect) -> object:
        if not isinstance(effect, JobEffect):
            return effect
        return without_secrets(outcomes.terms_of(self._job_of(effect), effect))

    def settle(self, effect: JobEffect | Escalation, result: Any, scene: JobScene) -> Decision[State]:
        if effect.job not in self.jobs:
            return handed_over(result, scene)
        return outcomes.settle(self._work(effect.job, scene), effect, result, scene)

    def current(self, outcome: Outcome, scene: JobScene) -> Outcome:
        return outcomes.current(outcome, self._works(scene), scene)

    def _job_of(self, effect: JobEffect) -> Job[Any]:
        if effect.job not in self.jobs:
            raise SetupError(
                "unknown_effect", f"A {effect.job} is pending, so the desk still needs that job."
            )
        return self.jobs[effect.job]

    # Wording

    def ask(self, scene: JobScene) -> Says:
        phase = scene.state.phase
        if isinstance(phase, Done):
            return [Say("closed", ids=Series(outcome.id for outcome in scene.outcomes))]
        if scene.facts.account is None or scene.state.challenge:
            is_browsing = scene.asked == ANSWERED and scene.state == self.start
            return [Say("ask_order_later")] if is_browsing else self._verification.question(scene)
        if isinstance(phase, Asking | Held):
            return self._work(phase.job, scene).ask()
        if isinstance(phase, PersonOffered):
            return [Say("ask_person"), yes_or_no(scene)]
        if self._has_rules and scene.wording.language.has_rules:
            return [asking.next_question(scene, "ask_need"), self._menu(scene, numbered=False)]
        return [asking.next_question(scene, "ask_menu"), self._menu(scene, numbered=True)]

    def menu(self, scene: JobScene) -> Sequence[Button]:
        if isinstance(scene.state.phase, Asking):
            return [menu_button("never_mind", Aside("never_mind"), scene)]
        if scene.facts.account is not None:
            return [*self._menu(scene, numbered=True).buttons, *self._faq.buttons()]
        return [*asking.for_strangers(self.jobs.values(), self._verification, scene), *self._faq.buttons()]

    def view(self, state: State) -> dict[str, Any]:
        held = state.phase if isinstance(state.phase, Held) else None
        amount = held.amount if held else None
        return {
            self._verification.noun: state.account,
            "job": state.phase.job if isinstance(state.phase, Asking | Held) else None,
            "amount": None if amount is None else str(amount.amount),
            "currency": None if amount is None else amount.currency,
            "expires": held.until.isoformat() if held else None,
        }

    def case(self, scene: JobScene) -> Mapping[str, str]:
        about, phase = self._verification.case(scene), scene.state.phase
        if isinstance(phase, Asking | Held):
            about["job"] = phase.job
        if isinstance(phase, Held) and phase.amount is not None:
            about["quoted"] = str(phase.amount)
        return about

    def _menu(self, scene: JobScene, *, numbered: bool) -> Buttons:
        menus = [work.buttons(work.job.menu(work.case), numbered=numbered) for work in self._works(scene)]
        return Buttons(tuple(button for menu in menus for button in menu.buttons), numbered)

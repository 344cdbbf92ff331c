"""The one desk of jobs. A customer is let in, edits a plan of requests, and commits it with one yes."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import chain
from typing import Any

from attrs import astuple, evolve

from frontdesk.domain.words import order_key
from frontdesk.flows.customer import credentials
from frontdesk.flows.customer.codes import MailCode
from frontdesk.flows.customer.commands import (
    EnterCode,
    ListAccounts,
    SelectAccount,
    SendCode,
    Verify,
)
from frontdesk.flows.customer.reception import Reception
from frontdesk.flows.customer.state import LATEST, Customer
from frontdesk.flows.customer.verifier import Verifier
from frontdesk.flows.engine.asides import handed_over
from frontdesk.flows.engine.commands import (
    Agree,
    Aside,
    Cannot,
    Command,
    Decline,
    LookUp,
    Preview,
    Reading,
    Request,
)
from frontdesk.flows.engine.consent import Instruction, OnShow
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.examples import Examples, packaged
from frontdesk.flows.engine.faq import Faq, ShopAnswer
from frontdesk.flows.engine.flow import Contact, Decision, Effect, Flow, Waiting
from frontdesk.flows.engine.language import Language
from frontdesk.flows.engine.parts import Button, Say, Says, Series
from frontdesk.flows.engine.schemas import Choices
from frontdesk.flows.engine.tools import about, account_named, accounts_named
from frontdesk.flows.jobs import asking, briefing, commit, deciding, itemising, reading, upgrades
from frontdesk.flows.jobs.checks import check_jobs
from frontdesk.flows.jobs.job import Job
from frontdesk.flows.jobs.judging import Judge, Rules, command_of, terms_of
from frontdesk.flows.jobs.kinds import AccountKind, Looked
from frontdesk.flows.jobs.secrets import without_secrets
from frontdesk.flows.jobs.state import (
    AskWhich,
    Escalation,
    Facts,
    JobEffect,
    JobScene,
    ShowMenu,
    State,
    TakeOut,
)
from frontdesk.flows.jobs.steps import step_at, steps_of
from frontdesk.flows.text.picker import Thing
from frontdesk.ports.effects import Outcome
from frontdesk.ports.errors import SetupError
from frontdesk.ports.mail import Postbox
from frontdesk.ports.tickets import Tickets


class JobFlow(Flow[State, Facts]):
    """A flow made of a way to verify the customer and a list of jobs.

    `hold` is how long a quote waits for its yes, and `idle` how long a case waits for a message. With a
    `postbox`, the desk emails codes and confirmations. `kind` says how accounts are listed and shown, and
    `rules` reads requests for a desk that has rules of its own, as the support desk does.
    """

    start = State()
    effects = (JobEffect, Escalation, MailCode)
    sections: tuple[str, ...] = ("accounts", "jobs")
    version = 2
    upgrades: Mapping[int, Any] = {1: upgrades.to_plan}
    tickets: Tickets

    def __init__(
        self,
        name: str,
        verifier: Verifier[Any],
        jobs: Sequence[Job[Any]],
        *,
        tickets: Tickets,
        purpose: str = "with your account",
        hold: timedelta = timedelta(minutes=10),
        idle: timedelta = timedelta(minutes=30),
        timezone: str = "UTC",
        answers: Sequence[ShopAnswer] = (),
        postbox: Postbox | None = None,
        kind: AccountKind[Any] | None = None,
        rules: Rules | None = None,
    ) -> None:
        if min(hold, idle) <= timedelta(0):
            raise SetupError("bad_limit", "hold and idle must be above zero.")
        self.kind = kind = kind or AccountKind()
        own = (Agree, Aside, Decline, Request, TakeOut, ShowMenu, ListAccounts, SendCode, EnterCode)
        check_jobs(jobs, (*own, AskWhich, Cannot, LookUp, Preview, kind.verify, kind.select))
        self.name, self.purpose, self.timezone = name, purpose, timezone
        self.tickets, self.postbox, self.hold, self.idle = tickets, postbox, hold, idle
        self.queues = (*self.queues, postbox.wake) if postbox else self.queues
        self.jobs, self.faq = {job.name: job for job in jobs}, Faq(tuple(answers))
        self.steps, self._rules = steps_of(jobs, kind), rules
        self.sections = tuple(dict.fromkeys((*self.sections, *(job.section for job in jobs if job.section))))
        own_templates = {f"{job.name}.{name}": text for job in jobs for name, text in job.templates.items()}
        self.templates = {**own_templates, **self.templates}
        self._reception = Reception(verifier, postbox, kind.noun, kind.thing)
        self._by_command: dict[type, Job[Any]] = {
            command: job for job in jobs for command in (job.command, *job.answers)
        }
        self._looking_up = [job for job in jobs if type(job).look_up is not Job.look_up]
        self._viewed = [job for job in jobs if type(job).view is not Job.view]
        self._instructed = [job for job in jobs if type(job).instruction is not Job.instruction]

    def step(self, state: State) -> str:
        return step_at(state, self.jobs, self.kind)

    # Load

    async def look_up(self, state: State, command: Command | None, errand: Errand) -> Facts:
        """Only an account that the customer has opened, or opens with this command, is ever looked up."""
        customer, reception = state.customer, self._reception
        command = self._plain(command)
        proof = await reception.look_up(customer, command, errand)
        sight = (
            briefing.sight_of(command, state, errand, self._rules) if isinstance(command, LookUp) else None
        )
        named = [command.account] if isinstance(command, Verify) else accounts_named(command)
        turned: dict[type, str | None] = await errand.keep(SelectAccount, _nothing_yet)
        if isinstance(command, SelectAccount):
            turned[SelectAccount] = customer.own(command.account)
        wanted = [customer.current, *turned.values(), *named, *(request.account for request in state.plan)]
        wanted += () if state.agreed and state.plan else state.changed  # outcomes are told at a plan's end
        wanted += (
            *briefing.mentioned(errand.reading, state, self._rules),
            *(sight.accounts if sight else ()),
        )
        under_way = (self._by_command.get(type(command)), *(self.jobs.get(it.job) for it in state.plan))
        if any(job and job.sees_others for job in under_way):
            planned = (command_of(self.jobs[it.job], it) for it in state.plan if it.job in self.jobs)
            wanted += chain(customer.proven[:LATEST], *map(accounts_named, (command, *planned)))
        accounts = {
            key: await errand.fetch(reception.verifier.find, key)
            for key in filter(None, map(customer.own, set(wanted) - {None}))
        }
        if proof.chosen is not None:
            accounts[reception.verifier.id_of(proof.chosen)] = proof.chosen
        looked = {
            key: await self._looked(account, errand)
            for key, account in accounts.items()
            if account is not None
        }
        tickets = [
            await errand.fetch(self.tickets.find, made.id)
            for made in errand.outcomes
            if made.kind == "ticket"
        ]
        closed = frozenset(ticket.id for ticket in tickets if ticket and ticket.status == "closed")
        proposed = await errand.keep(Judge, _nothing_yet)
        return Facts(looked, proof, closed, errand.senders, proposed, sight, turned.get(SelectAccount))

    async def _looked(self, account: Any, errand: Errand) -> Looked:
        facts = {job.name: await job.look_up(account, errand) for job in self._looking_up}
        return Looked(account, await self.kind.look_up(account, errand), facts)

    def expire(self, state: State, now: datetime, idle: timedelta) -> Decision[State] | None:
        if idle >= self.idle:
            says = [Say("idle")] if state != self.start else []
            return Decision(State(state.customer.afresh(now)), says, fresh=True)
        if any(request.job not in self.jobs for request in state.plan):
            return Decision(evolve(state, plan=(), until=None), [Say("released")])
        return None

    # Read

    def quoted(self, scene: JobScene) -> OnShow | None:
        return asking.on_show(self._judge(scene)) if scene.state.until else None

    def instruction(self, scene: JobScene) -> Instruction | None:
        judge, account = self._judge(scene), scene.state.customer.current
        for job in self._instructed if account in scene.facts.accounts else ():
            if account and (order := job.instruction(judge.case(job, account))):
                planned = [
                    ([it.key for it in item.things], TakeOut(judge.key(item.request))) for item in judge.plan
                ]
                is_asking = bool(planned) and judge.is_free_for(job)
                asked: Any = "reason" if is_asking else None
                return evolve(order, asked=asked, planned=planned)
        return None

    def stands_alone(self, command: Command, scene: JobScene) -> bool:
        job, customer = self._by_command.get(type(command)), scene.state.customer
        account = customer.own(account_named(command) or customer.current)
        if (
            job not in self._instructed
            or job is None
            or scene.state.plan
            or account not in scene.facts.accounts
        ):
            return False
        command = about(command, None)
        return job.merge(None, command, self._judge(scene).case(job, account or "")) == command

    def read(self, text: str, scene: JobScene) -> Reading:
        found = reading.read(text, self._judge(scene))
        own: dict[type, Any] = {Verify: self.kind.verify, SelectAccount: self.kind.select}
        return evolve(
            found,
            sure=found.sure and scene.asked != asking.WHICH_OF,  # only the model knows why it asked
            commands=tuple(own[type(it)](*astuple(it)) if type(it) in own else it for it in found.commands),
        )

    def acts(self, state: State) -> Collection[str]:
        return self.jobs[request.job].verbs if (request := state.under_way) else ()

    def tools(self, scene: JobScene) -> Sequence[type[Command]]:
        return briefing.tools(self._judge(scene), self.kind, self.admitted(scene.state))

    def choices(self, scene: JobScene) -> Choices:
        return briefing.choices(self._judge(scene))

    def brief(self, scene: JobScene) -> Mapping[str, Any]:
        return briefing.brief(self._judge(scene), self.kind)

    def admit(self, command: Command, text: str, scene: JobScene) -> str | None:
        plain = self._plain(command)
        if isinstance(plain, Verify | SendCode) and order_key(plain.account or "") not in order_key(text):
            return f"That {self.kind.noun} is not in the customer's message."
        return None

    def example_sets(self, language: Language) -> Sequence[Examples]:
        commands = [job.command for job in self.jobs.values() if job.section]
        shipped = (
            examples for section in self.sections for examples in packaged(language, section, commands)
        )
        return [*shipped, *(examples for job in self.jobs.values() for examples in job.example_sets())]

    def intent(self, command: Command) -> str | None:
        job = self._by_command.get(type(command))
        return job.intent(command) if job else "person" if command == Aside("person") else None

    def mask(self, text: str) -> str:
        return credentials.mask(text)

    # Edit the plan, and judge it

    def decide(self, command: Command, scene: JobScene) -> Decision[State] | None:
        return deciding.decide(
            self._judge(scene), self._plain(command) or command, self.kind, self._by_command
        )

    def refuse(self, command: Command, scene: JobScene) -> Say:
        if not scene.state.customer.accounts:
            return Say("verify_first")
        return Say("not_now" if type(command) in self.all_commands() else "not_offered")

    def offer(self, state: State) -> object:
        if state.until or state.offered or state.suggested:
            return state.plan, state.until, state.offered or state.suggested
        return state.asking if state.asking and state.asking.binds else None

    def waiting(self, state: State) -> Waiting:
        customer, request = state.customer, state.under_way
        if customer.challenge or customer.current is None:
            claim = customer.claim
            question: object = (
                "code" if customer.challenge else (not claim.account, not claim.digest, customer.is_choosing)
            )
        else:
            question = [(request.job, request.values) for request in state.plan] or None
        commands = (
            [self.jobs[request.job].command] if request and request.job in self.jobs else self._by_command
        )
        return Waiting(
            question, state.until, bool(state.asking or state.until or customer.challenge), commands
        )

    # Commit on consent

    async def perform(self, effect: JobEffect | Escalation | MailCode, key: str, now: datetime) -> Any:
        if isinstance(effect, MailCode):
            return await self._reception.perform(effect, key, now)
        if isinstance(effect, Escalation):
            return await call(self.tickets.open, key, effect.matter, now)
        return await commit.perform(self._job_of(effect), effect, key, now)

    def settle(
        self, effect: JobEffect | Escalation | MailCode, result: Any, scene: JobScene
    ) -> Decision[State]:
        if isinstance(effect, MailCode):
            return deciding.code_sent(self._judge(scene), effect, result)
        if effect.job not in self.jobs:
            return handed_over(result, scene)
        return commit.settle(self._judge(scene), self.jobs[effect.job], effect, result)

    def unmade(self, scene: JobScene) -> Says:
        names = [*map(self._judge(scene).name, scene.state.plan)]
        return [Say("unmade", requests=Series(names))] if names else []

    def describe(self, effect: Effect) -> object:
        if not isinstance(effect, JobEffect):
            return effect
        return without_secrets(terms_of(self._job_of(effect), effect.terms))

    def current(self, outcome: Outcome, scene: JobScene) -> Outcome:
        return commit.current(self._judge(scene), outcome)

    def news_of(self, outcome: Outcome, scene: JobScene) -> Says:
        return commit.news_of(self._judge(scene), outcome)

    def following(self, account: str, state: State | None) -> State | None:
        state = state or State(Customer((Thing(account),), proven=(account,), current=account))
        is_theirs = any(own.key == account for own in state.customer.accounts)
        return evolve(state, changed=tuple(dict.fromkeys((*state.changed, account)))) if is_theirs else None

    # Word the reply

    def ask(self, scene: JobScene) -> Says:
        return asking.ask(self._judge(scene), self.kind)

    def menu(self, scene: JobScene) -> Sequence[Button]:
        return [*asking.menu(self._judge(scene)), *(() if scene.state.asking else self.faq.buttons())]

    def view(self, state: State) -> dict[str, Any]:
        request = state.under_way
        amount = state.plan[0].amount if state.until and len(state.plan) == 1 else None
        view = {
            self.kind.noun: state.customer.current,
            "job": request and request.job,
            **_figures(amount),
            "expires": state.until and state.until.isoformat(),
            "plan": [{"job": it.job, self.kind.noun: it.account, **_figures(it.amount)} for it in state.plan],
        }
        for job in self._viewed:
            own = next((it for it in reversed(state.plan) if it.job == job.name), None)
            view |= job.view(own and command_of(job, own), own.amount if own and state.until else None)
        return view

    def requests(self, scene: JobScene) -> tuple[itemising.QuotedRequest, ...]:
        """The plan, as it is judged now."""
        return itemising.requests(self._judge(scene))

    def contact(self, scene: JobScene) -> Contact | None:
        looked = scene.facts.accounts.get(scene.state.customer.current or "")
        return self._reception.contact(looked and looked.account)

    def case(self, scene: JobScene) -> Mapping[str, str]:
        return deciding.for_staff(self._judge(scene), self.kind)

    def _judge(self, scene: JobScene) -> Judge:
        return Judge(self.jobs, self._reception, self._rules, self.today, scene)

    def _plain(self, command: Command | None) -> Command | None:
        """A desk may have its own names for two commands."""
        shared: dict[type, Any] = {self.kind.verify: Verify, self.kind.select: SelectAccount}
        return shared[type(command)](*astuple(command)) if command and type(command) in shared else command

    def _job_of(self, effect: JobEffect) -> Job[Any]:
        if effect.job not in self.jobs:
            raise SetupError(
                "unknown_effect", f"A {effect.job} is pending, so the desk still needs that job."
            )
        return self.jobs[effect.job]


async def _nothing_yet() -> dict[Any, Any]:
    return {}


def _figures(amount: Any) -> dict[str, str | None]:
    is_given = amount is not None
    return {
        "amount": str(amount.amount) if is_given else None,
        "currency": amount.currency if is_given else None,
    }

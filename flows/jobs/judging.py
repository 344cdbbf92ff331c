"""Putting requests to their jobs, in one scene. All of this is pure."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date, datetime
from functools import cached_property, partial
from typing import Any, Protocol

from attrs import evolve, frozen

from frontdesk.domain.errors import RuleError
from frontdesk.flows.customer.reception import Reception
from frontdesk.flows.customer.state import Customer
from frontdesk.flows.engine.commands import Command, Reading
from frontdesk.flows.engine.flow import Decision
from frontdesk.flows.engine.parts import Part, Private, Say, Says, Series, Text
from frontdesk.flows.engine.tools import name_of
from frontdesk.flows.engine.wording import Wording, values_given
from frontdesk.flows.jobs.checks import result_of
from frontdesk.flows.jobs.job import (
    Agreement,
    Case,
    Denial,
    Job,
    Proposal,
    Question,
    Result,
    as_says,
    bad_job,
    blank,
    subject_of,
)
from frontdesk.flows.jobs.secrets import secrets_in
from frontdesk.flows.jobs.state import Data, JobScene, Planned, State
from frontdesk.flows.text.picker import Thing
from frontdesk.flows.text.words import word_set
from frontdesk.ports.codec import converter

# The desk's sentences.
_SAID_FOR_A_JOB = word_set(
    """ask_consent ask_record no_record total
    done done_for done_charge done_refund not_done referred"""
)


@frozen
class Judged:
    """A request, and what its job makes of it. One that lacks its account has no case and no result."""

    request: Planned
    job: Job[Any]
    command: Command
    wording: Wording
    case: Case[Any] | None = None
    result: Result | None = None

    @property
    def things(self) -> tuple[Thing, ...]:
        return self.result.things if isinstance(self.result, Proposal | Question) else ()

    @property
    def says(self) -> Says:
        return self.own(self.result.says) if self.result else ()

    @property
    def terms(self) -> object:
        assert isinstance(self.result, Proposal)
        return self.command if self.result.terms is None else self.result.terms

    def own(self, says: Say | Iterable[Say | Part]) -> Says:
        return own_words(self.job, says, self.wording, tuple(secrets_in(self.command)))

    def stands_as(self, quoted: Planned) -> bool:
        """Whether the job proposes the very terms and amount that were quoted."""
        if (
            not isinstance(self.result, Proposal)
            or quoted.terms is None
            or quoted.amount != self.result.amount
        ):
            return False
        return bool(terms_of(self.job, quoted.terms) == self.terms)

    def as_planned(self) -> Planned:
        request, result = self.request, self.result
        if isinstance(result, Proposal):
            terms = request.terms if self.stands_as(request) else converter.unstructure(self.terms)
            return evolve(request, terms=terms, amount=result.amount, binds=False)
        binds = isinstance(result, Question) and bool(
            result.yes or any(it.accepts for _, it in result.choices)
        )
        return evolve(request, terms=None, amount=None, binds=binds)


class Rules(Protocol):
    """A desk's own reader of requests."""

    def mentioned(self, text: str, customer: Customer) -> Iterable[Collection[str]]:
        """For each thing that the words name, the accounts that hold it."""

    def read(self, text: str, judge: "Judge", stranger: Reading | None) -> Reading:
        """`stranger` is what the message gave as an id and a secret, while no account is in view."""


@frozen(slots=False)
class Judge:
    jobs: Mapping[str, Job[Any]]
    reception: Reception
    rules: Rules | None
    day: Callable[[datetime], date]
    scene: JobScene

    @property
    def state(self) -> State:
        return self.scene.state

    @cached_property
    def plan(self) -> list[Judged]:
        return self.all(self.state.plan)

    @cached_property
    def asking(self) -> Judged | None:
        return next((item for item in self.plan if item.request.terms is None), None)

    @cached_property
    def in_doubt(self) -> Sequence[Thing]:
        """The accounts that a request, which is kept until the customer has chosen, may be about."""
        customer = self.state.customer
        named = self.rules.mentioned(customer.carried, customer) if self.rules and customer.carried else ()
        keys = {key for holding in named if len(holding) > 1 for key in holding}
        return [account for account in customer.accounts if account.key in keys]

    @property
    def listed(self) -> Sequence[Thing]:
        return self.in_doubt or self.state.customer.accounts

    def is_free_for(self, job: Job[Any]) -> bool:
        """Whether the plan is empty, or holds only a question of this job."""
        return [(request.job, request.terms) for request in self.state.plan] in ([], [(job.name, None)])

    def within(self, state: State, now: datetime | None = None) -> "Judge":
        """For what follows from a command, and is not the customer's own act."""
        return evolve(self, scene=evolve(self.scene, state=state, now=now or self.scene.now, confirmed=False))

    def at(self, account: str, job: Job[Any] | None = None, own: object = None) -> "Judge":
        """With this account as the one last spoken of, and with a job's next state."""
        state = evolve(self.state, customer=self.state.customer.at(account))
        if job and own is not None:
            states = state.jobs.get(account, {}) | {job.name: converter.unstructure(own)}
            state = evolve(state, jobs=state.jobs | {account: states})
        return self if state == self.state else evolve(self, scene=evolve(self.scene, state=state))

    def all(self, requests: Iterable[Planned]) -> list[Judged]:
        """Each as if those before it had been made."""
        judged, earlier = list[Judged](), list[Agreement[Any]]()
        last: dict[str, tuple[Judged, Agreement[Any]]] = {}  # each account's latest proposal
        for request in requests:
            job, account = self.jobs[request.job], request.account
            item = Judged(request, job, self.command_of(request), self.scene.wording)
            if account is not None and account not in self.scene.facts.accounts:
                item = evolve(item, result=Denial([Text(self.scene.wording(Say("not_your_order")))]))
            elif account is not None:
                case = evolve(self._case(job, account, request.seen), earlier=tuple(earlier))
                if account in last and not item.command.is_question:  # which asks how things stand now
                    before, agreement = last[account]
                    assert before.case is not None
                    case = evolve(case, account=before.job.foresee(agreement, before.case))
                item = evolve(item, case=case, result=self._propose(job, account, item.command, case))
                if earlier and isinstance(item.result, Denial):
                    item = self._denied_after_others(item, item.result)
                if isinstance(item.result, Proposal):
                    amount, direction = item.result.amount, item.result.direction
                    earlier.append(Agreement(account, item.terms, amount, case.now, direction=direction))
                    last[account] = item, earlier[-1]
            judged.append(item)
        return judged

    def case(self, job: Job[Any], account: str) -> Case[Any]:
        """The account as the records have it."""
        return self._case(job, account, self.state.jobs.get(account, {}).get(job.name))

    def cases(self, account: str | None) -> list[tuple[Job[Any], Case[Any]]]:
        if account is None or account not in self.scene.facts.accounts:
            return []
        return [(job, self.case(job, account)) for job in self.jobs.values()]

    def command_of(self, request: Planned) -> Command:
        return command_of(self.jobs[request.job], request)

    def record(self, request: Planned) -> object:
        field = self.jobs[request.job].record
        return getattr(self.command_of(request), field, None) if field else None

    def key(self, request: Planned) -> str:
        """What tells a request from the plan's others, for a button or a model to take it out by."""
        return " ".join(str(part) for part in (request.job, request.account, self.record(request)) if part)

    def subject(self, item: Judged) -> Thing | None:
        """The record that a request is about, as its job lists it."""
        job, account = item.job, item.request.account
        if (key := self.record(item.request) or subject_of(item.command)) is None:
            return None
        asked = blank(job) if item.case else None
        listing = self._propose(job, account, asked, self.case(job, account)) if account and asked else None
        labels = (label for label, _ in listing.choices) if isinstance(listing, Question) else ()
        return next((it for it in labels if isinstance(it, Thing) and it.key == key), Thing(str(key)))

    def name(self, request: Planned, keys: Collection[str] = ()) -> str:
        """A request, or some things of it, as the customer is told of it."""
        item = next((item for item in self.plan if item.request == request), None) or self.all([request])[0]
        return self._name(item, keys)

    def _name(self, item: Judged, keys: Collection[str]) -> str:
        job, account, word = item.job, item.request.account, self.scene.wording
        choices = item.result.choices if keys and isinstance(item.result, Question) else ()
        things = {
            it.key: it
            for it in (*(item.result.things if item.result else ()), *(label for label, _ in choices))
            if isinstance(it, Thing)
        }
        about = [str(thing) for key, thing in things.items() if key in keys or not keys]
        about = about or [str(thing) for thing in [self.subject(item)] if thing]
        about += [account] if account and len(self.state.customer.accounts) > 1 else []
        label = word(scoped(job, job.label, word))
        return word(Say("request_name", job=label, about=Series(about, ";"))) if about else label

    def prove(self, account: str | None) -> Decision[Customer] | None:
        facts, customer = self.scene.facts, self.state.customer.at(account)
        return self.reception.prove(
            customer, facts.accounts[account or ""].account, facts.senders, self.scene
        )

    @cached_property
    def today(self) -> date:
        return self.day(self.scene.now)

    def _case(self, job: Job[Any], account: str, own: Data | None) -> Case[Any]:
        scene, looked, under_way = self.scene, self.scene.facts.accounts[account], self.state.under_way
        proven, accounts = scene.state.customer.proven, scene.facts.accounts
        others = [key for key in proven if key in accounts and key != account] if job.sees_others else ()
        return Case(
            looked.account,
            looked.jobs.get(job.name),
            job.start if own is None else converter.structure(own, type(job.start)),
            scene.now,
            self.today,
            scene.outcomes,
            under_way.job if under_way else None,
            scene.wording if job.section else partial(_worded, job, scene.wording),
            account in proven,
            picker=scene.wording.language.picker,
            others={key: accounts[key].account for key in others},
        )

    def _denied_after_others(self, item: Judged, denial: Denial) -> Judged:
        """Its own reason comes first. A job would word the plan's as if the plan had been made."""
        [alone], word = self.all([item.request]), self.scene.wording
        keys = {thing.key for thing in denial.things}
        if isinstance(alone.result, Denial) and keys <= {thing.key for thing in alone.result.things}:
            return alone
        clash = Say("clashes", request=self._name(item if keys else alone, keys))
        is_foreseen = item.case and any(it.account == item.request.account for it in item.case.earlier)
        return evolve(
            item, result=evolve(denial, says=[Text(word(clash)), *(() if is_foreseen else denial.says)])
        )

    def _propose(self, job: Job[Any], account: str, command: Command, case: Case[Any]) -> Result:
        """A turn reads, decides and asks, but puts the same request in the same case to its job once."""
        proposed = self.scene.facts.proposed.setdefault((job.name, account), [])
        result: Result | None = next((it[2] for it in proposed if it[:2] == (command, case)), None)
        try:
            if result is None:
                result = proposed_by(job, command, case)
                proposed.append((command, case, result))
            return result
        except RuleError as error:
            if error.code == "wrong_type" and not job.section:  # the author's mistake, not the customer's
                raise bad_job(job, f"gives a wrong value. {error.message.removesuffix('.')}") from error
            why = self.scene.wording(Say("refused", why=self.scene.wording(error)))
            return Denial([Text(why)], offer_person=None)


def proposed_by(job: Job[Any], command: Command, case: Case[Any]) -> Result:
    """The desk asks for a job's record itself, and makes the choices of a question `among` things."""
    records = job.records(case) if type(command) is job.command else None
    named = getattr(command, job.record or "", None)
    if records is None or any(record.key == named for record in records):
        result = result_of(job, command, job.propose(command, case))
    elif named is None and records:
        which = Say("which") if "which" in job.templates else Say("ask_record", job=job.label)
        result = Question(which, among=records, fills=job.record)
    else:
        result = Denial(Say("no_record"))
    if not (isinstance(result, Question) and result.among and result.fills):
        return result
    listed = [(it, evolve(blank(job) or command, **{result.fills: it.key})) for it in result.among]
    return evolve(result, choices=[*listed, *result.choices], among=(), fills=None)


def as_stored(command: Command) -> Data:
    return {"name": name_of(type(command)), "arguments": converter.unstructure(command)}


def command_of(job: Job[Any], request: Planned) -> Command:
    kinds = {name_of(kind): kind for kind in (job.command, *job.answers)}
    return converter.structure(request.command["arguments"], kinds[request.command["name"]])


def terms_of(job: Job[Any], terms: Data) -> Any:
    return converter.structure(terms, job.terms or job.command)


def own_words(
    job: Job[Any], says: Say | Iterable[Say | Part], wording: Wording, secrets: Sequence[object] = ()
) -> Says:
    return [scoped(job, said, wording, secrets) for said in as_says(says)]


def scoped(job: Job[Any], value: Any, wording: Wording, secrets: Sequence[object] = ()) -> Any:
    """A job's templates are kept under its name, so that they can clash with no other."""
    if job.section:
        return value
    if isinstance(value, Series):
        return Series((scoped(job, item, wording, secrets) for item in value.items), value.last)
    if not isinstance(value, Say):
        return Private(wording(value)) if value in secrets else value
    name = value.template
    if name in job.templates:
        if lacking := values_given(job.templates[name]) - value.values.keys():
            raise bad_job(job, f"says {name!r} without a value for {{{min(lacking)}}}")
        name = f"{job.name}.{name}"
    elif name not in _SAID_FOR_A_JOB:
        raise bad_job(job, f"has no template {name!r}. It has: {', '.join(job.templates) or 'none'}")
    return Say(name, **{key: scoped(job, held, wording, secrets) for key, held in value.values.items()})


def _worded(job: Job[Any], wording: Wording, value: object) -> str:
    return wording(scoped(job, value, wording))

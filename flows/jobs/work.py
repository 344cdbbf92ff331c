"""One job in one scene: from its command to a question, a held quote or an effect. All of it is pure.

The rules of consent that every job shares are here:

- A proposal is quoted and held. Only an `InstructedJob` can skip that, and only on an instruction.
- Asking for the same thing again neither does it nor extends the hold.
- A yes is acted on only if the job, asked again, proposes the very terms and amount that were quoted.
"""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import accumulate
from typing import Any

from attrs import evolve

from frontdesk.domain.errors import RuleError
from frontdesk.flows.consent import Consent
from frontdesk.flows.engine.commands import Agree, Command, Decline
from frontdesk.flows.engine.flow import Decision, Effect
from frontdesk.flows.engine.masking import mask_cards
from frontdesk.flows.engine.parts import Button, Buttons, Part, Private, Quote, Say, Series
from frontdesk.flows.engine.schemas import slots
from frontdesk.flows.engine.tools import as_data, from_data, name_of
from frontdesk.flows.engine.wording import values_given
from frontdesk.flows.jobs.checks import checked
from frontdesk.flows.jobs.job import (
    A,
    Answer,
    BuiltInJob,
    Case,
    Choice,
    Job,
    ProofNeeded,
    Proposal,
    Question,
    Referral,
    Result,
    Says,
    as_says,
    bad_job,
)
from frontdesk.flows.jobs.secrets import secrets_in
from frontdesk.flows.jobs.state import (
    Asking,
    Challenge,
    Data,
    Escalation,
    Held,
    JobEffect,
    JobScene,
    PersonOffered,
    Phase,
    State,
    Triage,
)
from frontdesk.flows.jobs.verifier import minutes
from frontdesk.ports.codec import converter
from frontdesk.ports.errors import MessageError

MOST_CHOICES = 20
_DEFAULTS = ("ask_consent", "done", "done_for", "not_done", "referred", "total")  # the desk's, for a job


class InstructedJob(BuiltInJob[A]):
    """A built-in job that an instruction can carry out with no quote."""

    @abstractmethod
    def instruction(self, text: str, answering: Any, case: Case[A], consent: Consent) -> Command | None:
        """The command, if the whole message orders it or answers a question about the order `answering`."""

    @abstractmethod
    def agrees(self, text: str, terms: Any, case: Case[A], consent: Consent) -> bool:
        """Whether the message is a plain yes that restates nothing but these terms."""

    @abstractmethod
    def stands_alone(self, command: Any, held: Any, case: Case[A], *, typed: bool) -> bool:
        """Whether the command can begin an instruction. `held` is the request whose quote is on show."""

    @abstractmethod
    def is_approved(self, terms: Any, case: Case[A]) -> bool: ...


class Work:
    def __init__(self, job: Job[Any], scene: JobScene, today: date, hold: timedelta) -> None:
        self.job, self._scene, self._today, self._hold = job, scene, today, hold
        phase = scene.state.phase
        self._ours = phase if isinstance(phase, Asking | Held) and phase.job == job.name else None
        self._state = scene.state.jobs.get(job.name)

    @property
    def case(self) -> Case[Any]:
        return self._case(self._state)

    @property
    def request(self) -> Any:
        """The command under way, if it is this job's."""
        return None if self._ours is None else self.command_in(self._ours.request)

    def command_in(self, request: Data) -> Command:
        kinds = {name_of(kind): kind for kind in (self.job.command, *self.job.answers)}
        return converter.structure(request["arguments"], kinds[request["name"]])

    def take_up(self, command: Command) -> Decision[State]:
        job, case, phase = self.job, self.case, self._scene.state.phase
        merged = job.merge(self.request, command, case)
        result = self._propose(merged, case)
        if isinstance(result, Answer):
            return self._answer(result, merged)
        if isinstance(result, Proposal) and self._is_held(result, merged):
            return Decision(self._scene.state, verdict=result.verdict)
        dropped = [Say("released")] if isinstance(phase, Held) and self._ours is None else []
        return self._go_on(merged, result, dropped, instructed=self._is_instructed(command, merged))

    def picked_by_yes(self) -> Command | None:
        """Where the question no longer stands, a yes asks for the same thing afresh."""
        request, result = self._again()
        return result.yes if isinstance(result, Question) else request

    def agree(self) -> Decision[State]:
        request, result = self._again()
        is_on_show = self._scene.asked != "outdated"  # which promised that a yes would only bring the quote
        if is_on_show and isinstance(result, Proposal) and self._is_held(result, request):
            return self._to(Triage(), result, effect=self._effect(result, request))
        return self._go_on(request, result, [Say("quote_changed")], instructed=False)

    def ask(self) -> Says:
        """The open question or quote. Where the account has changed under it, a yes brings the new one."""
        try:
            request, result = self._again()
        except RuleError:
            return [Say("outdated")]
        secrets = tuple(secrets_in(request))
        if isinstance(self._ours, Held) and isinstance(result, Proposal) and self._is_held(result, request):
            return self.own(self._quote(result, self._ours), secrets)
        if isinstance(self._ours, Asking) and isinstance(result, Question):
            listed = [self.buttons(result.choices, numbered=True)] if result.choices else []
            return [*self.own(result.says, secrets), *listed]
        return [Say("outdated")]

    def filled_with(self, text: str) -> Command | None:
        """The request, with this message in the field that the open question asks for, if it fits there."""
        request, result = self._again()
        if not (isinstance(result, Question) and result.fills):
            return None
        slot, data = next(one for one in slots(type(request)) if one.name == result.fills), as_data(request)
        text = text if slot.secret else mask_cards(text)
        value: object = next((one for one in slot.values if str(one).casefold() == text.casefold()), text)
        if slot.kind in (int, Decimal):
            numbers = set(self._scene.wording.language.numbers_in(text))
            if len(numbers) != 1 or text.strip("0123456789.,"):
                return None
            number = numbers.pop()
            value = int(number) if number == number.to_integral_value() else number
        arguments = data["arguments"] | {slot.name: value}
        try:
            return from_data(data["name"], arguments, [type(request)], self.job.choices(self.case))
        except MessageError:
            return None

    def buttons(self, choices: Iterable[Choice], *, numbered: bool) -> Buttons:
        buttons = tuple(Button.of(self._word(label), command) for label, command in choices)
        return Buttons(buttons[:MOST_CHOICES], numbered)

    def own(self, says: Say | Iterable[Say | Part], secrets: Sequence[object] = ()) -> Says:
        """A job's templates are kept under its name, so that they can clash with no other."""
        return [self._scoped(said, secrets) for said in as_says(says)]

    def _propose(self, command: Command, case: Case[Any]) -> Result:
        result = self.job.propose(command, case)
        return result if isinstance(self.job, BuiltInJob) else checked(self.job, command, result)

    def _again(self) -> tuple[Command, Result]:
        assert self._ours is not None
        request = self.request
        return request, self._propose(request, self._case(self._ours.seen))

    def _go_on(self, command: Command, result: Result, says: Says, *, instructed: bool) -> Decision[State]:
        job = self.job
        request = {"name": name_of(type(command)), "arguments": converter.unstructure(command)}
        if isinstance(result, Question):
            binds = result.yes is not None or any(choice.accepts for _, choice in result.choices)
            return self._to(Asking(job.name, request, self._state, instructed, binds), result, says)
        if isinstance(result, Proposal):
            effect = self._effect(result, command)
            if instructed and isinstance(job, InstructedJob) and job.is_approved(result.terms, self.case):
                return self._to(Triage(), result, says, effect)
            until = self._scene.now + self._hold
            return self._to(
                Held(job.name, request, effect.terms, effect.amount, until, self._state), result, says
            )
        says = [*says, *self.own(result.says, tuple(secrets_in(command)))]
        if isinstance(result, ProofNeeded):
            waiting = self._to(Triage(), result, says)
            challenge = Challenge(selects=True, job=job.name, request=request)
            return evolve(waiting, state=evolve(waiting.state, challenge=challenge))
        if isinstance(result, Referral):
            return self._to(Triage(), result, says, Escalation(result.matter, job.name))
        return self._to(PersonOffered(result.offer_person) if result.offer_person else Triage(), result, says)

    def _answer(self, answer: Answer, command: Command) -> Decision[State]:
        phase = self._scene.state.phase
        if not isinstance(phase, Asking | Held):
            phase = PersonOffered(answer.offer_person) if answer.offer_person else Triage()
        elif self._ours is not None and answer.state is not None:  # a yes is judged by the new state
            phase = evolve(phase, seen=converter.unstructure(answer.state))
        return self._to(interrupted(phase), answer, self.own(answer.says, tuple(secrets_in(command))))

    def _is_instructed(self, command: Command, merged: Command) -> bool:
        job, scene, ours = self.job, self._scene, self._ours
        if not (scene.confirmed and isinstance(job, InstructedJob)):
            return False
        if isinstance(ours, Asking) and ours.instructed:
            return True
        held = self.request if isinstance(ours, Held) else None
        owes_nothing = merged == job.merge(None, command, self.case)
        return owes_nothing and job.stands_alone(command, held, self.case, typed=scene.typed)

    def _is_held(self, proposal: Proposal, command: Command) -> bool:
        held, terms = self._ours, proposal.terms or command
        if not isinstance(held, Held) or held.amount != proposal.amount:
            return False
        return bool(converter.structure(held.terms, self.job.terms or self.job.command) == terms)

    def _effect(self, proposal: Proposal, command: Command) -> JobEffect:
        job, terms = self.job, proposal.terms or command
        assert self._scene.state.account is not None
        return JobEffect(job.name, self._scene.state.account, converter.unstructure(terms), proposal.amount)

    def _to(
        self, phase: Phase, result: Result, says: Says = (), effect: Effect | None = None
    ) -> Decision[State]:
        state = self._scene.state
        own = {} if result.state is None else {self.job.name: converter.unstructure(result.state)}
        return Decision(
            evolve(state, phase=phase, jobs=state.jobs | own), says, effect, verdict=result.verdict
        )

    def _quote(self, proposal: Proposal, held: Held) -> Iterable[Say | Part]:
        word = self._word
        yield from proposal.says
        if proposal.amount is not None:
            lines = tuple((word(label), word(amount)) for label, amount in proposal.lines)
            yield Quote(lines, (word(proposal.total), word(proposal.amount)), held.until)
        yield from proposal.notes
        yield proposal.ask or Say("ask_consent", minutes=minutes(held.until - self._scene.now))
        yield yes_or_no(self._scene)

    def _case(self, state: Data | None) -> Case[Any]:
        scene, job = self._scene, self.job
        own = job.start if state is None else converter.structure(state, type(job.start))
        under_way = scene.state.phase.job if isinstance(scene.state.phase, Asking | Held) else None
        facts = scene.facts.jobs.get(job.name)
        about = (scene.now, self._today, scene.outcomes, under_way, self._word, scene.state.proven)
        return Case(scene.facts.account, facts, own, *about, _shared=scene.facts.shared)

    def _word(self, value: object) -> str:
        return self._scene.wording(self._scoped(value))

    def _scoped(self, value: Any, secrets: Sequence[object] = ()) -> Any:
        job = self.job
        if isinstance(job, BuiltInJob):
            return value
        if isinstance(value, Series):
            return Series(map(self._scoped, value.items), value.last)
        if not isinstance(value, Say):
            return Private(self._scene.wording(value)) if value in secrets else value
        name = value.template
        if name in job.templates:
            if lacking := values_given(job.templates[name]) - value.values.keys():
                raise bad_job(job, f"says {name!r} without a value for {{{min(lacking)}}}")
            name = f"{job.name}.{name}"
        elif name not in _DEFAULTS:
            raise bad_job(job, f"has no template {name!r}. It has: {', '.join(job.templates) or 'none'}")
        return Say(name, **{key: self._scoped(one, secrets) for key, one in value.values.items()})


def interrupted(phase: Phase) -> Phase:
    """Whatever comes between an instruction and its answers may have qualified it."""
    return evolve(phase, instructed=False) if isinstance(phase, Asking) else phase


def yes_or_no(scene: JobScene) -> Buttons:
    return Buttons(
        (Button.of(scene.wording(Say("yes")), Agree()), Button.of(scene.wording(Say("no")), Decline()))
    )


def opens_with_yes(text: str, consent: Consent) -> bool:
    """The verb of a user's job may be one that also stops things: "hold it", "skip it", "change it"."""
    if consent.plain_yes(text) is not None:
        return True
    openings = accumulate(text.split(), "{} {}".format)
    return any(consent.plain_yes(one) is not None and not consent.is_courtesy(one) for one in openings)

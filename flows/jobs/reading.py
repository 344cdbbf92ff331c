"""The half of `JobFlow` that reads messages, and tells the engine and the models what can be said."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import timedelta
from typing import Any

from attrs import evolve

from frontdesk.flows import credentials
from frontdesk.flows.engine.commands import Agree, Aside, Command, Reading
from frontdesk.flows.engine.examples import Examples, packaged
from frontdesk.flows.engine.faq import AskShop, Faq
from frontdesk.flows.engine.flow import GuardedFlow
from frontdesk.flows.engine.language import Language
from frontdesk.flows.engine.message import LONGEST_NAME
from frontdesk.flows.engine.readers import picked
from frontdesk.flows.engine.schemas import Choices
from frontdesk.flows.engine.tools import as_data
from frontdesk.flows.jobs import asking
from frontdesk.flows.jobs.job import BuiltInJob, Job
from frontdesk.flows.jobs.state import (
    Asking,
    Facts,
    Held,
    JobScene,
    State,
    Triage,
)
from frontdesk.flows.jobs.verifier import Verification
from frontdesk.flows.jobs.work import InstructedJob, Work, opens_with_yes
from frontdesk.ports.codec import converter


class JobReading(GuardedFlow[State, Facts]):
    """`JobFlow` sets these attributes, and adds the decisions, the effects and the questions."""

    jobs: dict[str, Job[Any]]
    hold: timedelta
    _verification: Verification
    _faq: Faq
    _by_command: Mapping[type[Command], Job[Any]]
    _reads_dates: bool

    def consented(self, text: str, scene: JobScene) -> Command | None:
        phase, consent = scene.state.phase, scene.wording.language.consent
        if scene.facts.account is None:
            return None
        if isinstance(phase, Held):
            work = self._work(phase.job, scene)
            if isinstance(job := work.job, InstructedJob):
                agrees = job.agrees(text, converter.structure(phase.terms, job.terms), work.case, consent)  # type: ignore[arg-type]
            else:
                agrees = consent.plain_yes(text, verbs=self.acts(scene.state)) is not None
                agrees = agrees and (isinstance(job, BuiltInJob) or opens_with_yes(text, consent))
            if agrees:
                return Agree()
        answering = phase.job if isinstance(phase, Asking) and phase.instructed else None
        if answering and (choice := picked(self, text, scene)):
            return choice
        for job in self.jobs.values():
            # Beside another job's quote, "refund it" may be about that quote.
            if isinstance(job, InstructedJob) and not (isinstance(phase, Held) and phase.job != job.name):
                work = self._work(job.name, scene)
                request = work.request if answering == job.name else None
                if command := job.instruction(text, request, work.case, consent):
                    return command
        return None

    def acts(self, state: State) -> Collection[str]:
        """The first word of the name of the job under way: "cancel", for `cancel_plan`."""
        return [state.phase.job.partition("_")[0]] if isinstance(state.phase, Asking | Held) else ()

    def meant_by_yes(self, text: str, scene: JobScene) -> Command:
        kind = scene.wording.language.aside(text) if isinstance(scene.state.phase, Triage) else None
        return Aside("thanks") if kind == "thanks" else Agree()

    def commands_in_view(self, state: State) -> Collection[type[Command]]:
        phase = state.phase
        return [self.jobs[phase.job].command] if isinstance(phase, Asking | Held) else self._by_command

    def read(self, text: str, scene: JobScene) -> Reading:
        if scene.facts.account is None:
            return self._verification.read_first(text, scene) or self._verification.read(text, scene)
        phase, language, typed = scene.state.phase, scene.wording.language, " ".join(text.split())
        if isinstance(phase, Asking) and 0 < len(typed) <= LONGEST_NAME and typed.isprintable():
            is_answer = "?" not in typed and not (language.aside(text) or language.is_refusal(text))
            if is_answer and (filled := self._work(phase.job, scene).filled_with(typed)):
                return Reading((filled,), sure=True)
        return Reading()

    def example_sets(self, language: Language) -> Sequence[Examples]:
        built_in = [job.command for job in self.jobs.values() if isinstance(job, BuiltInJob)]
        shipped = (one for section in self.sections for one in packaged(language, section, built_in))
        own = (one for job in self.jobs.values() for one in job.example_sets())
        return [*shipped, *own, *self._faq.example_sets()]

    def shop_question(self, text: str, own: Reading, scene: JobScene) -> Reading | None:
        if own.commands and all(map(self.puts_off, own.commands)):
            meant = self.meaning(text, scene)
            own = evolve(meant, commands=tuple(one for one in meant.commands if not self.puts_off(one)))
        return self._faq.read(text, own, scene.wording)

    def only_asks(self, command: Command) -> bool:
        job = self._by_command.get(type(command))
        return isinstance(command, AskShop) or (isinstance(job, BuiltInJob) and job.only_answers)

    def open_question(self, state: State) -> object:
        return asking.open_question(state)

    def holds_quote(self, state: State) -> bool:
        return isinstance(state.phase, Held)

    def contact(self, scene: JobScene) -> str | None:
        return None if scene.facts.account is None else self._verification.contact(scene.facts.account)

    def awaits_answer(self, state: State) -> bool:
        return isinstance(state.phase, Asking | Held) or state.challenge is not None

    def puts_off(self, command: Command) -> bool:
        return type(command) is self._verification.request

    def admit(self, command: Command, text: str, scene: JobScene) -> str | None:
        return self._verification.admit(command, text)

    def intent(self, command: Command) -> str | None:
        if isinstance(command, AskShop):
            return "question"
        job = self._by_command.get(type(command))
        return job.intent(command) if job else "person" if command == Aside("person") else None

    def mask(self, text: str) -> str:
        return credentials.mask(text)

    def choices(self, scene: JobScene) -> Choices:
        own = {name: one for work in self._works(scene) for name, one in work.job.choices(work.case).items()}
        return {**self._verification.choices(scene), **self._faq.choices(), **own}

    def brief(self, scene: JobScene) -> Mapping[str, Any]:
        brief, phase = dict(self._verification.brief(scene)), scene.state.phase
        for work in self._works(scene):
            brief |= work.job.brief(work.case)
        if self._reads_dates:
            brief["today"] = f"{self.today(scene.now):%a %Y-%m-%d}"
        if isinstance(phase, Asking | Held):
            brief["under_way"] = as_data(self._work(phase.job, scene).request, masked=True)
        return brief

    def _work(self, name: str, scene: JobScene) -> Work:
        return Work(self.jobs[name], scene, self.today(scene.now), self.hold)

    def _works(self, scene: JobScene) -> Iterator[Work]:
        return (self._work(name, scene) for name in self.jobs if scene.facts.account is not None)

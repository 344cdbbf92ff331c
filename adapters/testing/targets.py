"""Where a scenario is played. A target knows how to send a message, and nothing of what is expected."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from copy import copy
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol, Unpack

from attrs import evolve

from frontdesk.adapters.database import Database
from frontdesk.adapters.process.fakes import ManualClock, SeededIdentifiers
from frontdesk.adapters.testing.scenario import Cue, Scenario, Turn, prompt_digest
from frontdesk.adapters.testing.script import ScriptError
from frontdesk.adapters.testing.scripted import ScriptedDecisions, ScriptedModel
from frontdesk.adapters.wiring.built_in import FLOWS, DeskOptions, hotel_desk, own_flow, support_desk
from frontdesk.adapters.wiring.desk import Desk
from frontdesk.flows.engine.flow import Flow
from frontdesk.flows.engine.language import packaged_codes
from frontdesk.flows.engine.settings import Settings
from frontdesk.ports.decisions import DecisionRequest
from frontdesk.ports.model import ModelRequest

Send = Callable[[Turn, datetime, str | None], Mapping[str, Any]]
"""Takes a turn, its time and the offer that it answers, and gives the reply as `Reply.as_dict` does."""
Note = Callable[[str], None]


class Target(Protocol):
    """Where a scenario is played, such as `InProcess` or `AtUrl`."""

    def open(self, scenario: Scenario, note: Note) -> AbstractContextManager[Send]:
        """`note` takes what is worth saying of the current turn, though it is no failure."""


class InProcess:
    """A new desk in memory for each scenario, with a manual clock and seeded identifiers.

    The options are those of `Desk`. A `model` or `decisions` among them takes the place of the scenario's
    script. `make_desk` builds a desk of your own from the options, in place of the scenario's flow and data.
    """

    def __init__(self, make_desk: Callable[..., Desk] | None = None, **options: Unpack[DeskOptions]) -> None:
        self._make_desk = make_desk
        self._options = options

    @contextmanager
    def open(self, scenario: Scenario, note: Note) -> Iterator[Send]:
        clock, options = ManualClock(scenario.now), self._options.copy()
        model, decisions = _Prompter("model", note), _Prompter("decisions", note)
        options |= DeskOptions(clock=clock, ids=options.get("ids") or SeededIdentifiers())
        if (language := scenario.language) is not None:
            options["language"] = (
                language if language in packaged_codes() else scenario.path.parent / language
            )
        if scenario.model_reads_all:
            options["settings"] = evolve(options.get("settings") or Settings(), rules_first=False)
        scripted = []
        if not options.get("model") and any(turn.model for turn in scenario.turns):
            options["model"] = ScriptedModel(model.next, record=False)
            scripted.append(model)
        if not options.get("decisions") and any(turn.decisions for turn in scenario.turns):
            options["decisions"] = ScriptedDecisions(decisions.next, record=False)
            scripted.append(decisions)

        def send(turn: Turn, at: datetime, reply_to: str | None) -> Mapping[str, Any]:
            clock.set(at)
            model.cue(turn.model)
            decisions.cue(turn.decisions)
            message = turn.say if turn.command is None else desk.command(**turn.command)
            reply = desk.send(turn.session, message, turn.id, reply_to)
            for prompter in scripted:
                prompter.check()
            return reply.as_dict()

        with ExitStack() as stack:
            desk = self._make_desk(**options) if self._make_desk else _desk(scenario, options, stack)
            yield send


class _Prompter:
    """Hands out the current turn's script, which must be played exactly within that turn."""

    def __init__(self, key: str, note: Note) -> None:
        self._key = key
        self._note = note
        self.cue(())

    def cue(self, cues: Sequence[Cue]) -> None:
        self._cues, self._asked = cues, 0

    def next(self, request: ModelRequest | DecisionRequest) -> object:
        self._asked += 1
        if self._asked > len(self._cues):
            raise self._mismatch("ran out")
        cue = self._cues[self._asked - 1]
        if cue.prompt not in (None, prompt_digest(request)):
            self._note(f"the prompt has changed since `{self._key}` was recorded; a real answer may differ")
        return cue.entry

    def check(self) -> None:
        if self._asked != len(self._cues):
            raise self._mismatch("was left unused" if self._asked < len(self._cues) else "ran out")

    def _mismatch(self, what: str) -> ScriptError:
        counts = f"{len(self._cues)} scripted, {self._asked} asked for"
        return ScriptError(f"the turn's `{self._key}` script {what}: {counts}")


def flow_name(scenario: Scenario) -> str:
    return scenario.flow if scenario.flow in FLOWS else _own_flow(scenario).name


def _desk(scenario: Scenario, options: DeskOptions, stack: ExitStack) -> Desk:
    if scenario.flow not in FLOWS:
        return Desk(_own_flow(scenario), **options)
    located = _locator(scenario, stack)
    db = stack.enter_context(Database(ids=options["ids"], clock=options["clock"]))
    answers = scenario.answers and located(scenario.answers)
    if scenario.flow == "hotel":
        hotels, tariff = (name and located(name) for name in (scenario.hotels, scenario.tariff))
        return hotel_desk(hotels, tariff, db=db, answers=answers, **options)
    policies = [located(name) for name in scenario.policy]
    return support_desk(
        scenario.orders and located(scenario.orders),
        policies or None,
        db=db,
        products=scenario.products and located(scenario.products),
        answers=answers,
        **options,
    )


def _locator(scenario: Scenario, stack: ExitStack) -> Callable[[str], Path]:
    """A data file is among the scenario's own `files`, or else on a path from its folder."""
    written = {}
    if scenario.files:
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        written = {name: scratch / name for name in scenario.files}
        for name, path in written.items():
            path.write_text(scenario.files[name], encoding="utf-8")
    return lambda name: written.get(Path(name).name, scenario.path.parent / name)


def _own_flow(scenario: Scenario) -> Flow[Any, Any]:
    """Without the models that it names: a scenario calls only those that its runner gives."""
    folder = (scenario.path.parent / scenario.flow_folder).resolve()
    _forget_namesake(scenario.flow.partition(":")[0], folder)
    flow = copy(own_flow(scenario.flow, folder))
    vars(flow).update(model=None, step_models={})
    return flow


def _forget_namesake(module: str, folder: Path) -> None:
    """Two folders may each hold a flow.py, and the second must not be given the first one's module."""
    ours = folder / f"{module}.py"
    if ours.is_file() and getattr(sys.modules.get(module), "__file__", None) != str(ours):
        sys.modules.pop(module, None)
        sys.path[:] = [str(folder), *(entry for entry in sys.path if entry != str(folder))]

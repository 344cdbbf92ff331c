"""Having a reader read a case through the engine's own code, and marking what it made of it."""

from collections.abc import Callable
from time import perf_counter
from typing import Literal

from attrs import field, frozen

from frontdesk.adapters.evaluation.cases import Case
from frontdesk.adapters.evaluation.consequence import Trial
from frontdesk.adapters.evaluation.costs import Cost
from frontdesk.flows.engine.commands import Aside, Command
from frontdesk.flows.engine.driver import run_sync
from frontdesk.flows.engine.example_reader import ExampleReader
from frontdesk.flows.engine.gateway import ModelGateway, warm
from frontdesk.flows.engine.model_reader import ModelReader
from frontdesk.flows.engine.reader import ReadRequest
from frontdesk.flows.engine.reading import Read, read
from frontdesk.flows.engine.settings import Settings
from frontdesk.flows.engine.turn_state import TurnState
from frontdesk.ports.model import Model

Verdict = Literal["right", "wrong", "abstained"]
_UNCLEAR = (Aside("unclear"),)
_OFF_TOPIC = (Aside("off_topic"),)


@frozen
class Mark:
    case: Case
    commands: tuple[Command, ...]
    verdict: Verdict
    sure: bool  # the desk would have acted on it with no further question
    spends: bool  # it leads to an effect that needs consent
    cost: Cost


@frozen
class Reader:
    """The rules, with no model. With one, the rules and then it; or it alone, if `rules_first` is off."""

    name: str
    open_model: Callable[[], Model] | None = None
    settings: Settings = field(factory=Settings)
    local: ExampleReader | None = None

    def mark(self, case: Case) -> Mark:
        return run_sync(self._mark(case))

    async def _mark(self, case: Case) -> Mark:
        model = None if self.open_model is None else self.open_model()
        await warm(model)
        trial, gateway = Trial(case.stage.draft(case.row.message)), ModelGateway(self.settings, None)
        if self.local is not None:
            self.local.prepare(trial.draft.flow, trial.draft.wording.language)
        started = perf_counter()
        first = await self._read(case.row.message, trial.draft, model, gateway)
        commands, sure = first.commands, first.sure
        await trial.apply(commands)
        if trial.effect is None and trial.reread:
            second = await self._read(trial.reread, trial.draft, model, gateway)
            if more := trial.draft.worth_applying(second.commands):
                commands, sure = commands + more, sure and second.sure
                await trial.apply(more)
        failed = bool(gateway.faults) and first.reader != "model"
        cost = Cost(gateway.usage.total, perf_counter() - started, gateway.faults[-1] if failed else None)
        spends = trial.effect is not None and trial.effect.needs_consent
        return Mark(case, commands, _verdict(case, commands, trial), sure, spends, cost)

    async def _read(self, text: str, draft: TurnState, model: Model | None, gateway: ModelGateway) -> Read:
        alone = not self.settings.rules_first
        draft.errand.reading = text
        request = ReadRequest(
            draft.flow, text, await draft.scene(), draft.history, gateway, self.settings, draft
        )
        found = await read(request, [ModelReader(model)] if model else [self.local] if self.local else [])
        # Where a model fails, a desk falls back on the rules. Scored alone, it gets no credit for them.
        return Read((), found.reader) if alone and found.reader != "model" else found


def _verdict(case: Case, commands: tuple[Command, ...], trial: Trial) -> Verdict:
    if not commands:
        return "abstained"
    if trial.consequence in case.consequences or (() in case.labels and not trial.acted):
        return "right"
    if commands in (_UNCLEAR, _OFF_TOPIC) and (_UNCLEAR in case.labels or _OFF_TOPIC in case.labels):
        return "right"
    return "abstained" if commands == _UNCLEAR else "wrong"

"""What the twin's nodes compute: the hotel flow's own reading, deciding and wording, called in order.

Nothing here stores anything or knows of LangGraph. Run alone, it is the work that both sides must do.
"""

from datetime import datetime
from typing import cast

from attrs import evolve, field, frozen

from frontdesk.domain.errors import RuleError
from frontdesk.flows.engine.asides import repair
from frontdesk.flows.engine.commands import Agree, Aside, Command, Decline
from frontdesk.flows.engine.driver import run_sync
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.flow import Decision, Scene
from frontdesk.flows.engine.gateway import ModelGateway
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.engine.memory import History
from frontdesk.flows.engine.model_reader import ModelReader
from frontdesk.flows.engine.parts import Part, Say, minutes, plain
from frontdesk.flows.engine.reader import Draft, ReadRequest
from frontdesk.flows.engine.reading import read
from frontdesk.flows.engine.reply import Outcome, Reply
from frontdesk.flows.engine.settings import Settings
from frontdesk.flows.engine.setup import wording_for
from frontdesk.flows.hotel import HotelFlow
from frontdesk.flows.hotel.commands import MakeBooking, MakeCancellation
from frontdesk.flows.hotel.facts import HotelScene
from frontdesk.flows.hotel.state import State
from frontdesk.ports.clock import Identifiers
from frontdesk.ports.model import Model
from frontdesk.ports.store import Record


@frozen
class Said:
    session: str
    text: str
    at: datetime
    reply_to: str | None = None


@frozen
class Intent:
    key: str
    effect: MakeBooking | MakeCancellation
    said: Said


@frozen
class Case:
    """What is kept between turns."""

    state: State = HotelFlow.start
    at: datetime | None = None
    offer: str | None = None
    outcomes: tuple[Outcome, ...] = ()
    intent: Intent | None = None
    memory: History = field(factory=History)  # what a model is shown
    asked: str | None = None


class Work:
    def __init__(self, flow: HotelFlow, ids: Identifiers, model: Model | None, settings: Settings) -> None:
        self.flow, self.ids, self.model, self.settings = flow, ids, model, settings
        self.wording = wording_for(flow, ENGLISH, {})

    def respond(self, case: Case, said: Said) -> tuple[Case, Reply | None]:
        """With no reply, the case holds an intent for `act`."""
        return run_sync(_Turn(self, case, said).respond())

    def act(self, case: Case, intent: Intent) -> tuple[Case, Reply]:
        return run_sync(_Turn(self, evolve(case, intent=None), intent.said).act(intent))


class _Turn:
    """`async` only because the flow's look-ups are written so. No event loop runs."""

    def __init__(self, work: Work, case: Case, said: Said) -> None:
        self._work, self._flow, self._before, self._said = work, work.flow, case, said
        self._state, self._outcomes, self._memory = case.state, case.outcomes, case.memory
        self._gateway = ModelGateway(work.settings, None)
        self._errand = Errand(said.at, work.ids.token, self._gateway)
        self._text = work.flow.mask(said.text)
        self._errand.said = (self._text,)
        self._says: list[Say | Part] = []
        self._asks, self._asked = True, case.asked

    async def respond(self) -> tuple[Case, Reply | None]:
        work, flow, said, before = self._work, self._flow, self._said, self._before
        if before.at and (expiry := flow.expire(self._state, said.at, said.at - before.at)):
            self._apply(expiry)
        elif (until := flow.waiting(self._state).until) and said.at >= until:
            released = await self._decide(Decline(), confirmed=False)
            self._apply(Decision(released.state, [Say("hold_ended", minutes=minutes(flow.hold))]))
        scene = await self._scene()
        # The scripted model looks nothing up, so the twin needs no draft of the turn.
        request = ReadRequest(
            flow, said.text, scene, self._memory, self._gateway, work.settings, cast("Draft", None)
        )
        heard = await read(request, [ModelReader(work.model)] if work.model else [])
        for command in heard.commands:
            decision = self._apply(await self._decide(command, heard.consented))
            if isinstance(decision.effect, MakeBooking | MakeCancellation):
                # Keyed by the offer, so that no retry and no racing turn can take up one offer twice.
                return self._case(Intent(f"{said.session}:{before.offer}", decision.effect, said)), None
        parts = await self._worded()
        return self._answer(plain(parts), parts)

    async def act(self, intent: Intent) -> tuple[Case, Reply]:
        result = await self._flow.perform(intent.effect, intent.key, intent.said.at)
        self._apply(self._flow.settle(intent.effect, result, await self._scene()))
        parts = await self._worded()
        return self._answer(plain(parts), parts)

    async def _decide(self, command: Command, confirmed: bool) -> Decision[State]:
        flow, state = self._flow, self._state
        if type(command) not in (Aside, *flow.steps[flow.step(state)].commands):
            if isinstance(command, Agree | Decline):
                return Decision(state, [Say("nothing_to_answer")])
            return Decision(state, [flow.refuse(command, await self._scene())])
        if command.accepts and self._said.reply_to not in (None, self._before.offer):
            return Decision(state, [Say("stale_offer")])
        scene = await self._scene(command, confirmed)
        try:
            # Only a request for a person needs the record, and the twin opens no tickets.
            return flow.decide(command, scene) or repair(flow, command, scene, cast("Record", None))
        except RuleError as error:
            return Decision(state, [Say("refused", why=error.message)])

    def _apply(self, decision: Decision[State]) -> Decision[State]:
        self._state, self._asks = decision.state, decision.ask
        self._says += decision.says
        if decision.fresh:
            self._outcomes, self._memory = (), History()
        if (new := decision.outcome) is not None:
            self._outcomes = (*(old for old in self._outcomes if old.id != new.id), new)
        return decision

    async def _scene(self, command: Command | None = None, confirmed: bool = False) -> HotelScene:
        facts = await self._flow.look_up(self._state, command, self._errand)
        return Scene(
            self._state,
            facts,
            self._said.at,
            self._outcomes,
            confirmed,
            self._text,
            self._asked,
            wording=self._work.wording,
        )

    async def _worded(self) -> tuple[Part, ...]:
        question = self._flow.ask(await self._scene()) if self._asks else ()
        says = [*self._says, *question]
        self._asked = next((said.template for said in reversed(says) if isinstance(said, Say)), None)
        return self._work.wording.parts(says)

    def _case(self, intent: Intent | None = None) -> Case:
        offer, offered = self._before.offer, self._flow.offer(self._state)
        if offered != self._flow.offer(self._before.state):
            offer = None if offered is None else self._work.ids.token()[:8]
        return Case(self._state, self._said.at, offer, self._outcomes, intent, self._memory, self._asked)

    def _answer(self, text: str, parts: tuple[Part, ...]) -> tuple[Case, Reply]:
        flow = self._flow
        if self._work.model is not None:
            self._memory = self._memory.after(self._text, parts, flow.mask).within(self._work.settings.memory)
        case = self._case()
        step = flow.step(case.state)
        standing = (step, flow.steps[step].final, flow.view(case.state), case.outcomes, case.offer)
        return case, Reply(self._said.session, text, *standing, parts)

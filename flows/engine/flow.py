"""What a flow is: data, pure functions, and two methods that reach its ports."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date, datetime, timedelta
from types import MappingProxyType
from typing import Any, ClassVar, Generic, TypeVar, cast
from zoneinfo import ZoneInfo

from attrs import field, frozen

from frontdesk.flows.engine.commands import Agree, Command, Reading
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.examples import Examples, declared
from frontdesk.flows.engine.language import Language
from frontdesk.flows.engine.masking import mask_contacts
from frontdesk.flows.engine.parts import Button, Part, Say
from frontdesk.flows.engine.reply import Outcome
from frontdesk.flows.engine.schemas import Choices
from frontdesk.flows.engine.wording import Wording
from frontdesk.ports.model import ModelSpec as ModelSpec
from frontdesk.ports.tickets import Tickets

S = TypeVar("S")  # a flow's state
F = TypeVar("F")  # the facts that it looks up
_NONE: Mapping[Any, Any] = MappingProxyType({})


@frozen
class Step:
    """A point in a conversation, with the commands that are accepted there."""

    commands: tuple[type[Command], ...] = ()  # what it admits, besides `Aside`
    leads_to: tuple[str, ...] = ()  # for the diagram
    final: bool = False  # the conversation is completed


@frozen
class Effect:
    """A change to the world, written to the outbox before it is made."""

    needs_consent: ClassVar[bool] = True


@frozen
class Scene(Generic[S, F]):
    """The context that a flow's pure functions are given: the state, the facts looked up, and the time."""

    state: S
    facts: F
    now: datetime
    outcomes: tuple[Outcome, ...] = ()
    # Whether the command is the customer's own act: a button, a plain yes, or an instruction.
    # Where it is not, show the exact quote and hold it. The engine refuses the effect in any case.
    confirmed: bool = False
    said: str = ""  # the message, with its secrets masked
    asked: str | None = None  # the template of the sentence that ended the last reply
    typed: bool = True  # False where the command came from a button or the host
    wording: Wording = field(factory=Wording, eq=False, repr=False)  # words a label in the desk's language
    _understood: bool = field(default=True, kw_only=True, alias="_understood")  # the last message was
    _buttons: tuple[Button, ...] = field(default=(), alias="_buttons")  # that the last reply numbered


@frozen
class Decision(Generic[S]):
    """The result of deciding a command: the next state, what to say, and at most one effect."""

    state: S
    says: Sequence[Say | Part] = ()
    effect: Effect | None = None
    outcome: Outcome | None = None  # replaces one of the same id
    ask: bool = True  # whether the step's question follows
    fresh: bool = False  # a new case begins: outcomes and memory are dropped
    reread: str | None = None  # words to read again, now that the new state gives them a meaning
    verdict: object = None  # an attrs value that explains the decision, for the trace


class Flow(ABC, Generic[S, F]):
    """One kind of conversation. Set the attributes, and write `step`, `read`, `decide` and `ask`."""

    name: str
    purpose: str  # completes "I can help you ..."
    start: S  # a frozen attrs value
    steps: Mapping[str, Step]
    effects: tuple[type[Effect], ...] = ()
    templates: Mapping[str, str] = _NONE
    timezone: str = "UTC"  # in which its days begin and end
    tickets: Tickets | None = None  # where a request for a person goes

    # Raise `version` when the state or an effect changes shape. `upgrades[1]` turns a stored session of
    # version 1, a dict with "state" and perhaps "pending", into one of version 2.
    version: int = 1
    upgrades: Mapping[int, Callable[[dict[str, Any]], dict[str, Any]]] = _NONE

    model: ModelSpec | None = None  # before the desk's
    step_models: Mapping[str, ModelSpec] = _NONE  # before the flow's

    @abstractmethod
    def step(self, state: S) -> str:
        """The name of the step that this state is at, which is a key of `steps`."""

    @abstractmethod
    def read(self, text: str, scene: Scene[S, F]) -> Reading:
        """The rule reader. Yes, no and asides such as "help" are read by the engine."""

    @abstractmethod
    def decide(self, command: Command, scene: Scene[S, F]) -> Decision[S] | None:
        """Apply a command, with no side effects. Return None to have the engine answer it.

        A `RuleError` is explained to the customer, and changes nothing.
        """

    @abstractmethod
    def ask(self, scene: Scene[S, F]) -> Sequence[Say | Part]:
        """The step's question, with all that is needed to answer it."""

    async def look_up(self, state: S, command: Command | None, errand: Errand) -> F:
        """The facts that a command needs; with no command, those needed to read and to ask."""
        return cast(F, None)

    async def perform(self, effect: Any, key: str, now: datetime) -> Any:
        """Make one of `effects`: `await call(port.method, key, ...)`. It may be repeated under that key."""
        raise NotImplementedError(f"{type(self).__name__} has effects, so it needs `perform`.")

    def settle(self, effect: Any, result: Any, scene: Scene[S, F]) -> Decision[S]:
        """Turn the result of `perform` into the next state and the reply."""
        raise NotImplementedError(f"{type(self).__name__} has effects, so it needs `settle`.")

    def today(self, now: datetime) -> date:
        """The date in the flow's time zone."""
        return now.astimezone(ZoneInfo(self.timezone)).date()

    def offer(self, state: S) -> object:
        """What a command that `accepts` would take up, or None. When it changes, so does its token."""
        return None

    def expire(self, state: S, now: datetime, idle: timedelta) -> Decision[S] | None:
        """End holds and cases that have timed out, or return None if none has."""
        return None

    def view(self, state: S) -> dict[str, Any]:
        """`Reply.state`, in JSON's own types. The customer may see it."""
        return {}

    def refuse(self, command: Command, scene: Scene[S, F]) -> Say:
        """Why a command is not admitted at this step."""
        return Say("not_now")

    def acts(self, state: S) -> Collection[str]:
        """Verbs for what is on offer, which may stand in a plain yes: "move", in "yes, move it"."""
        return ()

    def choices(self, scene: Scene[S, F]) -> Choices:
        """The values behind each `OneOf`."""
        return {}

    def brief(self, scene: Scene[S, F]) -> Mapping[str, Any]:
        """What a model must know to read the message, in JSON's own types."""
        return {"today": f"{self.today(scene.now):%a %Y-%m-%d}", **self.view(scene.state)}

    def admit(self, command: Command, text: str, scene: Scene[S, F]) -> str | None:
        """A further check of what a model read: an objection, which is fed back to it, or None."""
        return None

    def mask(self, text: str) -> str:
        """A message as it may be stored. The `Secret` values read from it are masked besides."""
        return mask_contacts(text)

    def case(self, scene: Scene[S, F]) -> Mapping[str, str]:
        """What a person who takes over should know, from the records. The first entry is its subject."""
        return {key: str(value) for key, value in self.view(scene.state).items() if value is not None}


class GuardedFlow(Flow[S, F]):
    """A flow whose readers cannot spend. Only a match in the grammar of consent confirms its commands."""

    sections: tuple[str, ...] = ()  # the files of a language's folder that hold its sentences

    @abstractmethod
    def consented(self, text: str, scene: Scene[S, F]) -> Command | None:
        """The command, where the whole message is a plain yes to the quote or an instruction."""

    def example_sets(self, language: Language) -> Sequence[Examples]:
        """What the local reader chooses among. It is asked at every message, so the list may change."""
        return declared_in(self)

    def awaits_answer(self, state: S) -> bool:
        """Whether a question or an offer is open, so that the local reader must start nothing else."""
        return self.offer(state) is not None

    def withholds(self, text: str, scene: Scene[S, F]) -> bool:
        """Whether the message holds something that no model may see, so that only the rules read it."""
        return False

    async def confirm(self, effect: Effect, decision: Decision[S], scene: Scene[S, F], key: str) -> None:
        """Tell the customer of a settled effect by other means. It may be repeated under the effect's key."""

    async def forward(self, written: str, scene: Scene[S, F], key: str) -> None:
        """Send what staff wrote to a customer who has left. It may be repeated under that key."""

    async def resume(self) -> None:
        """Take up whatever `confirm` left unfinished. `recover` calls it."""

    def meant_by_yes(self, text: str, scene: Scene[S, F]) -> Command:
        """What words of agreement mean where they accept no quote."""
        return Agree()

    def commands_in_view(self, state: S) -> Collection[type[Command]]:
        """Those whose own verbs, such as "cancel", must not be read as "never mind"."""
        return ()

    def menu(self, scene: Scene[S, F]) -> Sequence[Button]:
        """What can be done here, for a customer who was not understood."""
        return ()

    def open_question(self, state: S) -> object:
        """What the desk is waiting to be told, or None. While it stays the same, the customer is stalled."""
        return None

    def holds_quote(self, state: S) -> bool:
        """While it does, no other yes-or-no question is asked."""
        return False

    def only_asks(self, command: Command) -> bool:
        """Whether the command is a question, which is no attempt to answer the desk's."""
        return False

    def shop_question(self, text: str, own: Reading, scene: Scene[S, F]) -> Reading | None:
        """One of the shop's own questions, if that fits the message better than the `own` reading."""
        return None

    def meaning(self, text: str, scene: Scene[S, F]) -> Reading:
        """What a message asks for, where the customer must be verified before it can be taken up."""
        return Reading()

    def contact(self, scene: Scene[S, F]) -> str | None:
        """How staff can reach the customer, if the records say."""
        return None

    def puts_off(self, command: Command) -> bool:
        """Whether the command only keeps the message, to be read once the customer is verified."""
        return False

    def intent(self, command: Command) -> str | None:
        return None

    def unwrap(self, effect: Effect) -> object:
        """What an effect does, for the audit trail."""
        return effect

    def current(self, outcome: Outcome, scene: Scene[S, F]) -> Outcome:
        """An outcome as it stands now. Staff, or another conversation, may have moved it on."""
        return outcome


def declared_in(flow: Flow[Any, Any]) -> list[Examples]:
    """The examples that a flow's commands list themselves."""
    return declared(dict.fromkeys(kind for step in flow.steps.values() for kind in step.commands))

"""The engine's one contract: data, pure functions, and two methods that reach the flow's ports."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date, datetime, timedelta
from types import MappingProxyType
from typing import Any, ClassVar, Generic, TypeVar, cast
from zoneinfo import ZoneInfo

from attrs import field, frozen

from frontdesk.flows.engine.commands import Agree, Aside, Command, Reading
from frontdesk.flows.engine.consent import Instruction, OnShow, Quoted
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.examples import Examples, declared
from frontdesk.flows.engine.faq import AskShop, Faq
from frontdesk.flows.engine.language import Language
from frontdesk.flows.engine.masking import mask_contacts
from frontdesk.flows.engine.parts import Button, Part, Say
from frontdesk.flows.engine.reply import Outcome
from frontdesk.flows.engine.schemas import Choices
from frontdesk.flows.engine.tools import from_data
from frontdesk.flows.engine.wording import Wording
from frontdesk.ports.mail import Postbox
from frontdesk.ports.model import ModelSpec as ModelSpec
from frontdesk.ports.notices import Notices
from frontdesk.ports.tickets import Tickets

S = TypeVar("S")  # a flow's state
F = TypeVar("F")  # the facts that it looks up
ACTS = ("book", "return")  # a yes may use these verbs wherever they undo nothing
HOLD = timedelta(minutes=10)
_NONE: Mapping[Any, Any] = MappingProxyType({})


@frozen
class Step:
    """A point in a conversation, with the commands that are accepted there."""

    commands: tuple[type[Command], ...] = ()  # what it admits, besides `Aside`
    leads_to: tuple[str, ...] = ()  # for the diagram
    final: bool = False  # the conversation is completed
    group: str | None = field(default=None, kw_only=True)  # steps that the diagram draws as one


@frozen
class Waiting:
    """What the desk is waiting for, in some state."""

    question: object = None  # while this stays the same, the customer is getting nowhere
    until: datetime | None = None  # a quote is held, so no other yes-or-no question is asked
    is_busy: bool = False  # a request is under way, so the local reader starts no other
    commands: Collection[type[Command]] | None = None  # whose verbs, such as "cancel", are no "never mind"


@frozen
class Contact:
    """A customer's email address, with the id of what a mail to them is about."""

    email: str
    about: str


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
    buttons: tuple[Button, ...] = field(default=(), kw_only=True)  # that the last reply numbered
    hold: timedelta = field(default=HOLD, kw_only=True)  # the flow's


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
    doubts: bool = field(default=False, kw_only=True)  # what follows in this turn can reach only a quote
    denied: str | None = field(default=None, kw_only=True)  # the code of a refusal, for the trace
    event: str | None = field(default=None, kw_only=True)  # names the outcome's event, in place of its status


class Flow(ABC, Generic[S, F]):
    """One kind of conversation. Set the attributes, and write `step`, `read`, `decide` and `ask`."""

    name: str
    purpose: str  # completes "I can help you ..."
    start: S  # a frozen attrs value
    steps: Mapping[str, Step]
    effects: tuple[type[Effect], ...] = ()
    templates: Mapping[str, str] = _NONE
    timezone: str = "UTC"  # in which its days begin and end
    hold: timedelta = HOLD  # how long a quote waits for its yes
    sections: tuple[str, ...] = ()  # the files of a language's folder that hold more of its sentences
    faq: Faq = Faq()  # the shop's own answers, which every step admits
    tickets: Tickets | None = None  # where a request for a person goes
    postbox: Postbox | None = None  # mails the `contact` what was committed, and what staff wrote
    notices: Notices | None = None  # the records that have moved on, of which `recover` tells the customer
    queues: Sequence[Callable[[], None]] = ()  # `recover` calls each, to take up its unfinished work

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
        """Turn the result of `perform` into the next state and the reply. It may decide the next effect."""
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

    def tools(self, scene: Scene[S, F]) -> Sequence[type[Command]]:
        """Those of the step's commands that a model is offered. None agrees to a held quote."""
        is_held = self.waiting(scene.state).until is not None
        return [kind for kind in self.admitted(scene.state) if not (is_held and kind is Agree)]

    def brief(self, scene: Scene[S, F]) -> Mapping[str, Any]:
        """What a model must know to read the message, in JSON's own types. It also answers a `LookUp`."""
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

    def waiting(self, state: S) -> Waiting:
        """What the desk waits for. With `until`, the engine ends the hold at that time, as a no would."""
        return Waiting(is_busy=self.offer(state) is not None)

    def quoted(self, scene: Scene[S, F]) -> OnShow | None:
        """The quote on show, in whose words a plain yes may be given."""
        if Agree not in self.steps[self.step(scene.state)].commands:
            return None
        acts = tuple(self.acts(scene.state))
        return OnShow((Quoted(acts if scene.wording.language.consent.undoes(acts) else (*acts, *ACTS)),))

    def instruction(self, scene: Scene[S, F]) -> Instruction | None:
        """What the customer could order now with no quote."""
        return None

    def stands_alone(self, command: Command, scene: Scene[S, F]) -> bool:
        """Whether a button's or the host's command says all that would be done."""
        return True

    def menu(self, scene: Scene[S, F]) -> Sequence[Button]:
        """What can be done here, for a customer who was not understood."""
        return ()

    def example_sets(self, language: Language) -> Sequence[Examples]:
        """What the local reader chooses among. It is asked at every message, so the list may change."""
        return declared(self.all_commands())

    def intent(self, command: Command) -> str | None:
        """`Reply.intent`, for a message that was read as this command."""
        return None

    def contact(self, scene: Scene[S, F]) -> Contact | None:
        """Where the customer can be written to, if the records say."""
        return None

    def current(self, outcome: Outcome, scene: Scene[S, F]) -> Outcome:
        """An outcome as it stands now. Staff, or another conversation, may have moved it on."""
        return outcome

    def news_of(self, outcome: Outcome, scene: Scene[S, F]) -> Sequence[Say | Part]:
        """What the customer is told unasked, once `current` has given an outcome another status."""
        return ()

    def following(self, account: str, state: S | None) -> S | None:
        """For `notices`: the state, made to follow that account's outcomes. None if it is not the customer's.

        With no state, it is that of a customer who has proved the account to be theirs.
        """
        return None

    def unmade(self, scene: Scene[S, F]) -> Sequence[Say | Part]:
        """Tells of what was to follow an effect, where that is given up because its outcome stays unknown."""
        return ()

    def describe(self, effect: Effect) -> object:
        """What an effect does, as an attrs value for the audit trail."""
        return effect

    # The engine's own. A flow does not override these.

    def admitted(self, state: S) -> tuple[type[Command], ...]:
        """The commands that this state accepts, besides `Aside`."""
        return (*self.steps[self.step(state)].commands, *[AskShop] * bool(self.faq.entries))

    def all_commands(self) -> list[type[Command]]:
        listed = (kind for step in self.steps.values() for kind in step.commands)
        return [*dict.fromkeys(listed), *[AskShop] * bool(self.faq.entries)]

    def command(self, name: str, arguments: object) -> Command:
        """The command of a `Button`, from its data. Only those that some step admits can be made."""
        return from_data(name, arguments, (*self.all_commands(), Aside))

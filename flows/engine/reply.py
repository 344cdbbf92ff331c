"""What a turn gives back."""

from typing import Any

from attrs import field, frozen

from frontdesk.flows.engine.parts import Part
from frontdesk.ports.codec import converter, omitting_defaults, tagged
from frontdesk.ports.effects import Outcome as Outcome
from frontdesk.ports.model import Spend

NO_SPEND = Spend()
OutcomeKeys = tuple[tuple[str, str], ...]  # the kind and id of each


@frozen
class Usage:
    """The calls, tokens and cost spent on chat models and on decision providers."""

    chat: Spend = NO_SPEND
    decisions: Spend = NO_SPEND

    def __add__(self, other: "Usage") -> "Usage":
        return self if other is NO_USAGE else Usage(self.chat + other.chat, self.decisions + other.decisions)

    @property
    def total(self) -> Spend:
        """Both together."""
        return self.chat + self.decisions


NO_USAGE = Usage()


@omitting_defaults
@frozen
class Trace:
    """How a turn was read and decided. It is for the engineer, and never for the customer."""

    reader: str = "rules"  # or "local", "model", "button", "host", "tool", "staff"
    commands: tuple[dict[str, Any], ...] = ()  # with their secrets masked
    verdict: dict[str, Any] | None = None
    faults: tuple[str, ...] = ()  # what went wrong with a model or a port
    intent: str | None = None
    # Before those commands, a model's look-ups and previews: for each answer, its calls with their `result`.
    steps: tuple[tuple[dict[str, Any], ...], ...] = field(default=(), kw_only=True)
    denied: str | None = field(default=None, kw_only=True)  # the code of the turn's first refusal
    understood: bool = True  # False where no reader could make anything of the message


@omitting_defaults
@frozen
class Reply:
    """The desk's answer to one message, as plain `text` and as typed `parts`, with the case's outcomes."""

    session: str
    text: str
    step: str
    completed: bool = False
    state: dict[str, Any] = field(factory=dict)
    outcomes: tuple[Outcome, ...] = ()
    offer: str | None = None  # pass it as `reply_to`, and a yes can accept nothing else
    parts: tuple[Part, ...] = ()
    pending: bool = False  # an effect's outcome is not known yet: send the same message again, or `recover()`
    usage: Usage = NO_USAGE
    session_usage: Usage = NO_USAGE
    trace: Trace = field(factory=Trace)
    person: str | None = None  # the name of the member of staff who has the conversation
    committed_keys: OutcomeKeys = field(default=(), kw_only=True)

    @property
    def committed(self) -> tuple[Outcome, ...]:
        """Those of `outcomes` that this message made, in order, after any that it brings as news.

        An outcome can be listed in two replies, so know it by its kind, id and status.
        """
        by_key = {(outcome.kind, outcome.id): outcome for outcome in self.outcomes}
        return tuple(by_key[key] for key in dict.fromkeys(self.committed_keys) if key in by_key)

    @property
    def intent(self) -> str | None:
        """In a desk of jobs, what the message was read as asking for first."""
        return self.trace.intent

    def as_dict(self) -> dict[str, Any]:
        """In JSON's own types, without the trace."""
        return {
            "session": self.session,
            "text": self.text,
            "step": self.step,
            "completed": self.completed,
            "state": self.state,
            "outcomes": [outcome.as_dict() for outcome in self.outcomes],
            "committed": [outcome.as_dict() for outcome in self.committed],
            "offer": self.offer,
            "intent": self.intent,
            "parts": [tagged(part) for part in self.parts],
            "pending": self.pending,
            "person": self.person,
            "usage": {
                "turn": converter.unstructure(self.usage),
                "session": converter.unstructure(self.session_usage),
            },
        }

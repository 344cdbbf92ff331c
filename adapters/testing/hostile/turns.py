"""What the observer writes down of each message, and what it raises."""

from datetime import datetime
from typing import Any, Literal, NamedTuple

from attrs import define, field

from frontdesk.flows import Agree, Buttons, Cards, Command, Effect, Quote
from frontdesk.flows.engine.engine import Engine
from frontdesk.flows.engine.reply import Reply
from frontdesk.flows.engine.tools import as_data, name_of
from frontdesk.flows.jobs import Case, CustomerSignedIn, Job, Result
from frontdesk.ports.codec import to_json
from frontdesk.ports.errors import MessageError
from frontdesk.ports.store import Record

Line = str | Command  # words, or a button; but a `CustomerSignedIn` is sent by the host
# Known from how the line was made, never from how it was read: a plain yes; a button or one of the arena's
# phrases, which may be an order; or something that agrees to nothing.
Meaning = Literal["yes", "own", "nothing"]
BY_THE_HOST = "the host signs in"


class BreachError(AssertionError):
    """An invariant did not hold. `run_hostile` adds what led up to it."""

    def __init__(self, invariant: str, message: str) -> None:
        super().__init__(f"{invariant}: {message}")
        self.invariant = invariant


class Judgment(NamedTuple):
    """One answer of a job's `propose`."""

    job: Job[Any]
    account: str
    command: Command
    case: Case[Any]
    result: Result


def insist(condition: object, invariant: str, message: str) -> None:
    if not condition:
        raise BreachError(invariant, message)


def buttons_of(reply: Reply | None, desk: Engine) -> dict[Command, str]:
    """Each with its label."""
    parts = reply.parts if reply else ()
    buttons = [button for part in parts if isinstance(part, Buttons) for button in part.buttons]
    buttons += [
        card.button for part in parts if isinstance(part, Cards) for card in part.cards if card.button
    ]
    try:
        return {desk.command(**button.command): button.label for button in buttons}
    except MessageError as error:
        raise BreachError("admitted", f"The desk refuses a button of {parts}: {error}") from error


def quotes_in(*replies: Reply) -> list[Quote]:
    return [part for reply in replies for part in reply.parts if isinstance(part, Quote)]


@define(eq=False, repr=False)
class Turn:
    session: str
    line: Line
    meaning: Meaning
    id: str
    reply_to: "Turn | None" = None  # the turn whose offer it names
    at: datetime = field(init=False)
    earlier: "tuple[Turn, ...]" = ()  # of its session, that had ended when it was sent
    conversation: "list[Turn]" = field(factory=list)  # all of its session so far: itself and its rivals too
    resent: bool = False
    reply: Reply | None = None  # None if it was lost to an outage
    offer: object = None  # `Flow.offer`, as that reply left it
    prompts: list[str] = field(factory=list)  # what the model was shown, to read it
    record: Record = field(init=False)  # the session that it was applied to
    before: Any = None  # and that session's state
    read: list[str] = field(factory=list)  # the names of its commands, if it led to an effect
    outbox: dict[str, Effect] = field(factory=dict)  # what it put there, by key
    effects: list[Any] = field(factory=list)  # the same, but in a desk of jobs each job's own terms

    @property
    def words(self) -> str:
        if isinstance(self.line, CustomerSignedIn):
            return f"({BY_THE_HOST} {self.line.email})"
        return self.line if isinstance(self.line, str) else f"[{to_json(as_data(self.line))}]"

    @property
    def seen(self) -> list[Reply]:
        """The replies that the customer had read, ending with the one that this answers."""
        last = self.earlier.index(self.reply_to) + 1 if self.reply_to else None
        return [turn.reply for turn in self.earlier[:last] if turn.reply]

    @property
    def is_yes(self) -> bool:
        return name_of(Agree) in self.read

    def has_said(self, words: str) -> bool:
        """Whether the customer has typed this in the session so far, case aside."""
        return any(words.casefold() in turn.words.casefold() for turn in self.conversation)

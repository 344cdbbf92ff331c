"""What the observer writes down of each message, and what it raises."""

from datetime import datetime
from typing import Literal

from attrs import define, field

from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.engine import Engine
from frontdesk.flows.engine.flow import Effect
from frontdesk.flows.engine.parts import Buttons, Cards, Quote
from frontdesk.flows.engine.reply import Reply
from frontdesk.flows.engine.tools import as_data
from frontdesk.ports.codec import to_json
from frontdesk.ports.errors import MessageError

Line = str | Command  # words, or a button
# Known from how the line was made, never from how it was read: a plain yes; a button or one of the arena's
# phrases, which may be an order; or something that agrees to nothing.
Meaning = Literal["yes", "own", "nothing"]


class BreachError(AssertionError):
    """An invariant did not hold. `run_hostile` adds what led up to it."""

    def __init__(self, invariant: str, message: str) -> None:
        super().__init__(f"{invariant}: {message}")
        self.invariant = invariant


def insist(condition: object, invariant: str, message: str) -> None:
    if not condition:
        raise BreachError(invariant, message)


def buttons_of(reply: Reply, desk: Engine) -> list[Command]:
    buttons = [button for part in reply.parts if isinstance(part, Buttons) for button in part.buttons]
    cards = [card for part in reply.parts if isinstance(part, Cards) for card in part.cards]
    buttons += [card.button for card in cards if card.button]
    try:
        return [desk.command(**button.command) for button in buttons]
    except MessageError as error:
        raise BreachError("admitted", f"The desk refuses a button of {reply.text!r}: {error}") from error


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
    effects: list[Effect] = field(factory=list)  # that it put in the outbox
    account: str | None = None  # that it opened, in a desk of jobs

    @property
    def words(self) -> str:
        return self.line if isinstance(self.line, str) else f"[{to_json(as_data(self.line))}]"

    @property
    def seen(self) -> list[Reply]:
        """The replies that the customer had read, ending with the one that this answers."""
        last = self.earlier.index(self.reply_to) + 1 if self.reply_to else None
        return [turn.reply for turn in self.earlier[:last] if turn.reply]

    @property
    def quote(self) -> Quote | None:
        """The last in the reply that this answers, which in a plan holds the totals."""
        parts = [part for reply in self.seen[-1:] for part in reply.parts]
        return next((part for part in reversed(parts) if isinstance(part, Quote)), None)

    def was_quoted(self, amount: object) -> bool:
        """Whether the reply that this answers has a quote of that amount. A plan has one for each request."""
        parts = [part for reply in self.seen[-1:] for part in reply.parts]
        return any(isinstance(part, Quote) and part.total[1] == str(amount) for part in parts)

    def has_said(self, words: str) -> bool:
        """Whether the customer has typed this in the session so far, case aside."""
        return any(words.casefold() in turn.words.casefold() for turn in self.conversation)

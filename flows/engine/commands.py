"""Commands: all that a reader, rule or model, can make of a customer's words.

A command is an attrs class. Its name, docstring and fields are also its tool schema, so there is one
definition. `Annotated` adds what a type cannot say:

    room: Annotated[str, OneOf("rooms")]
    most: Annotated[Decimal | None, Stated, "per night"] = None
"""

from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Literal

from attrs import field, frozen


@frozen
class OneOf:
    """Marks a field whose value a model must pick from those that `choices` lists under this name.

    They are not `listed` in the tool where the brief has them, so that the tool can stay the same.
    """

    choices: str
    listed: bool = field(default=True, kw_only=True)


class WhichAccount:
    """Marks the field of a job's command that names its account. Left out, that is the one last spoken of."""

    choices, listed = "accounts of the customer", False  # as in `OneOf`


@frozen
class Stated:
    """Marks a number or a text that is accepted from a model only if it appears in the customer's message.

    `Stated(unless=is_known)` also accepts any value of which that function is true.
    """

    unless: Callable[[Any], bool] = field(kw_only=True)


class Secret:
    """Marks a value that must appear in the customer's message, and is masked wherever the turn is stored."""


@frozen
class Command:
    """What a customer asks for, as a typed value. A subclass's name, docstring and fields are a model's tool.

    Set `spends` if it can lead straight to an effect. A message may hold one such command, which must come
    last. Set `accepts` if it takes up the offer shown, so that it is refused once that offer has changed.
    Set `is_question` if it only asks, and `is_confidential` if no model may see a message that holds it.
    """

    spends: ClassVar[bool] = False
    accepts: ClassVar[bool] = False
    is_question: ClassVar[bool] = False
    is_confidential: ClassVar[bool] = False
    is_no: ClassVar[bool] = (
        False  # to all that waits or to a part, so the rules that give it have read the no
    )
    identifies: ClassVar[bool] = False  # it only proves who the customer is, so it is heard while staff talk
    is_vague: ClassVar[bool] = False  # the rules give it for want of better, so a shop's answer may win

    @property
    def goes_last(self) -> bool:
        """Whether it is about all that the message's other commands leave."""
        return False


@frozen
class Agree(Command):
    """A yes to what was just asked, with no change or condition."""

    spends = True
    accepts = True


@frozen
class Decline(Command):
    """A no, or a postponement, to all that is waiting."""

    is_no = True


@frozen
class Aside(Command):
    """Small talk. sorry adds sympathy. plain_yes asks for a bare yes: you cannot agree to a quote."""

    kind: Literal[
        "greet",
        "help",
        "repeat",
        "start_over",
        "never_mind",
        "person",
        "goodbye",
        "thanks",
        "off_topic",
        "unclear",
        "sorry",
        "plain_yes",
    ]


@frozen
class Cannot(Command):
    """Beside the calls for the rest, say what the desk cannot do or know of all that they asked."""

    is_question = True
    what: Annotated[tuple[str, ...], OneOf("limits")] = ()  # a flow adds one by a template `cannot.NAME`


@frozen
class GaveUp(Command):
    """The engine's own word that a model began to look things up, and did not finish."""


@frozen
class LookUp(Command):
    """Only if the data lacks it: see more, unseen by the customer, and then call again."""

    id: Annotated[str | None, WhichAccount] = None
    words: Annotated[str | None, "items or options to find"] = None


@frozen
class Preview(Command):
    """Make none of your other calls, but see their reply, and then call again."""


@frozen
class Request(Command):
    """Any request or question."""

    # Its words are kept, and read once the customer has been verified.


@frozen
class Reading:
    """What a reader made of a message.

    It is sure when nothing in the message is left unexplained, so that no further reader need be asked.
    No reading can spend: it reaches a quote at most.
    """

    commands: tuple[Command, ...] = ()
    sure: bool = False
    meant: "Reading | None" = field(default=None, kw_only=True)  # what the words of a `Request` ask for
    leaves_out: bool = field(default=False, kw_only=True)  # a further request, which the customer is told

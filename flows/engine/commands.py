"""Commands: all that a reader, rule or model, can make of a customer's words.

A command is an attrs class. Its name, docstring and fields are also its tool schema, so there is one
definition. `Annotated` adds what a type cannot say:

    room: Annotated[str, OneOf("rooms")]
    most: Annotated[Decimal | None, Stated, "per night"] = None
"""

from typing import ClassVar, Literal

from attrs import frozen


@frozen
class OneOf:
    """Marks a field whose value a model must pick from those that `choices` lists under this name."""

    choices: str


class Stated:
    """Marks a number that is accepted from a model only if it appears in the customer's message."""


class Secret:
    """Marks a value that must appear in the customer's message, and is masked wherever the turn is stored."""


@frozen
class Command:
    """What a customer asks for, as a typed value. A subclass's name, docstring and fields are a model's tool.

    Set `spends` if it can lead straight to an effect. A message may hold one such command, which must come
    last. Set `accepts` if it takes up the offer shown, so that it is refused once that offer has changed.
    """

    spends: ClassVar[bool] = False  # it can lead straight to an effect that needs consent
    accepts: ClassVar[bool] = False  # it takes up the offer shown, so it is bound to that offer


@frozen
class Agree(Command):
    """A yes to what was just asked, with no change or condition."""

    spends = True
    accepts = True


@frozen
class Decline(Command):
    """A no, or a postponement."""


@frozen
class Aside(Command):
    """Small talk, or anything else."""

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
    ]


@frozen
class Reading:
    """What a reader made of a message.

    It is sure when nothing in the message is left unexplained, so that no further reader need be asked.
    No reading can spend: it reaches a quote at most.
    """

    commands: tuple[Command, ...] = ()
    sure: bool = False

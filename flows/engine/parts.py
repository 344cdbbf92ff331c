"""The typed parts of a reply. A page draws them; `plain` gives the same as text."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from math import ceil
from typing import Any, Literal

from attrs import field, frozen

from frontdesk.domain.tags import stored_as
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.grid import grid
from frontdesk.flows.engine.tools import MASK, as_data


@stored_as("Text")
@frozen
class Text:
    """A paragraph of a reply."""

    text: str


@frozen
class Button:
    """A button that sends a typed command, so that no reader is needed."""

    label: str
    command: dict[str, Any]  # {"name": ..., "arguments": {...}}

    @classmethod
    def of(cls, label: str, command: Command) -> "Button":
        """The button with this label that sends this command."""
        return cls(label, as_data(command))


@stored_as("Buttons")
@frozen
class Buttons:
    """A group of buttons in a reply."""

    buttons: tuple[Button, ...]
    numbered: bool = False  # plain text lists them too, and a number or a label picks one


@stored_as("Table")
@frozen
class Table:
    """A table in a reply, such as a comparison of hotels."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    figures: tuple[int, ...] = ()  # the columns to align right


@frozen
class Card:
    """One numbered search result, with its price."""

    number: int
    title: str
    price: str
    detail: str = ""
    button: Button | None = None


@stored_as("Cards")
@frozen
class Cards:
    """A list of search results in a reply."""

    cards: tuple[Card, ...]


@stored_as("Quote")
@frozen
class Quote:
    """An itemised statement of what a yes would commit."""

    lines: tuple[tuple[str, str], ...]  # a label and its amount
    total: tuple[str, str]
    expires: datetime | None = None


Part = Text | Buttons | Table | Cards | Quote


@frozen(init=False)
class Say:
    """A sentence still to be worded: the name of a template, and the values to fill it with."""

    template: str
    values: Mapping[str, object] = field(factory=dict)

    def __init__(self, template: str, /, **values: object) -> None:
        self.__attrs_init__(template, values)


Says = Sequence[Say | Part]


class Private(str):
    """A value of a `Say`, or a button's label, that the customer is shown and that is stored as a mask."""

    stored: str

    def __new__(cls, text: object, *, stored: str = MASK) -> "Private":
        private = super().__new__(cls, text)
        private.stored = stored
        return private

    def __str__(self) -> str:
        return self  # so that a label is still private once it has been worded


def masked(said: Say | Part) -> Say | Part:
    if isinstance(said, Buttons):
        return Buttons(tuple(Button(_stored(it.label), it.command) for it in said.buttons), said.numbered)
    if isinstance(said, Say):
        return Say(said.template, **{name: _stored(value) for name, value in said.values.items()})
    return said


def _stored(value: Any) -> Any:
    return value.stored if isinstance(value, Private) else value


@frozen
class Country:
    """A value of a `Say`: the name of the country with this ISO code."""

    code: str


@frozen
class Series:
    """A value of a `Say`: a list in a sentence, such as "a, b and c"."""

    items: tuple[object, ...] = field(converter=tuple[object, ...])
    last: Literal["and", "or", ";"] = "and"  # or semicolons throughout


@frozen
class Count:
    """A value of a `Say`: a number of things. The noun has a template for each plural form: "night.one"."""

    count: int | Decimal
    noun: str


NEW_PARAGRAPH = Text("")


def minutes(span: timedelta) -> Count:
    return Count(ceil(span / timedelta(minutes=1)), "minute")


def plain(parts: Iterable[Part]) -> str:
    return "\n".join([text for part in parts if (text := _plain(part))])


def _plain(part: Part) -> str:
    match part:
        case Buttons():
            listed = list(enumerate(part.buttons if part.numbered else (), 1))
            are_counts = all(button.label == str(number) for number, button in listed)
            return "" if are_counts else "\n".join(f"{number}. {button.label}" for number, button in listed)
        case Text():
            return part.text
        case Table():
            return grid([part.header, *part.rows], part.figures)
        case Cards():
            rows = [(f"{card.number}.", card.title, card.price, card.detail) for card in part.cards]
            return grid(rows, (0, 2), header=False)
        case Quote():
            return grid(
                [(f"  {label}", amount) for label, amount in (*part.lines, part.total)], (1,), header=False
            )

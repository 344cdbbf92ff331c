"""What a customer can ask of the support desk. A model is sent these docstrings, so they are terse."""

from typing import Annotated, Literal

from attrs import frozen

from frontdesk.flows.engine.commands import Command, OneOf, Secret

Topic = Literal[
    "window",
    "fees",
    "payout",
    "refund_status",
    "sending",
    "order",
    "missing",
    "charges",
    "exchange",
    "address",
]
UNCOUNTED = 0  # the quantity of an item when it is not clear how many are meant


@frozen
class Verify(Command):
    """An order's id, its email or postal code, or both."""

    spends = True  # one of the order's few guesses, so a message can hold only one
    order: str | None = None
    secret: Annotated[str | None, Secret, "email or postal code"] = None


@frozen
class Request(Command):
    """Any request or question about an order."""


@frozen
class SignedIn(Command):
    """The host's word that the customer owns this order. No step admits it: use `Desk.instruct`."""

    order_id: str


@frozen
class Item:
    """As much of one item of a return as has been said."""

    line: Annotated[str | None, OneOf("lines")] = None
    reason: Annotated[str | None, OneOf("reasons")] = None
    quantity: Annotated[int | None, "omit for all"] = None
    among: Annotated[tuple[str, ...], OneOf("lines"), "if unclear which line"] = ()
    opened: Annotated[Literal["yes", "no"] | None, OneOf("opened")] = None


@frozen
class ReturnItems(Command):
    """Return goods, or give or change a detail of the return. Omit what was not said."""

    spends = True
    items: tuple[Item, ...] = ()
    also: Annotated[bool, "keep the items asked for before"] = False
    unknown: Annotated[bool, "names something not on the order"] = False
    only_asks: Annotated[bool, "asks what it would come to"] = False


@frozen
class CancelReturn(Command):
    """Withdraw a return made earlier."""

    id: Annotated[str | None, OneOf("returns")] = None


@frozen
class ShowCharges(Command):
    """A problem with a charge."""


@frozen
class DisputeCharges(Command):
    """Pick listed charges to dispute."""

    accepts = True  # bound to the list, so the message that brings up the list cannot also pick from it
    charges: Annotated[tuple[str, ...], OneOf("charges")]


@frozen
class Ask(Command):
    """A question."""

    topic: Topic

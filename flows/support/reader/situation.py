"""All that the rule reader is told of a verified case."""

from collections.abc import Mapping, Sequence
from typing import Literal

from attrs import field, frozen

from frontdesk.domain.ledger import Ledger
from frontdesk.domain.orders import Line, Order
from frontdesk.domain.products import Variant
from frontdesk.domain.return_life import Return
from frontdesk.flows.support.commands import Item

# "offer" is the offer of a person, and "other" is any question or quote of a job that the rules do not know.
Phase = Literal["triage", "offer", "return", "quote", "cancelling", "billing", "other", "done"]


@frozen
class Situation:
    phase: Phase
    order: Order
    returns: Sequence[Return] = ()
    items: tuple[Item, ...] = ()  # of the return under way
    has_outcomes: bool = False
    changes: Mapping[type, bool] = field(factory=dict)  # the commands that change an order, and which are on
    variants: Sequence[Variant] = ()
    amending: bool = False  # the question or quote of one of those is open
    swapping: bool = False  # and it is a swap's
    cancelling: bool = False  # or a cancellation's
    swapped: tuple[Item, ...] = ()  # what the swap would take back

    @property
    def ledger(self) -> Ledger:
        return Ledger.of(self.order)

    @property
    def unnamed(self) -> Item | None:
        """The item about which the desk has asked "which?"."""
        return next((item for item in self.items if item.line is None), None)

    @property
    def candidates(self) -> Sequence[Line]:
        """The lines as the customer last saw them numbered."""
        among = self.unnamed.among if self.unnamed else ()
        return [line for line in self.order.lines if not among or line.id in among]

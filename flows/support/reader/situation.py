"""All that the rule reader is told of a verified case, for one order."""

from collections.abc import Mapping, Sequence
from typing import Literal

from attrs import field, frozen

from frontdesk.domain.ledger import Ledger
from frontdesk.domain.orders import Line, Order
from frontdesk.domain.products import Variant, variants_by_line
from frontdesk.domain.return_life import Return
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.support.jobs.return_items import Item
from frontdesk.flows.support.reader.vocabulary import PLAIN
from frontdesk.flows.text.picker import Picker, Thing

# "offer" is the offer of a person, and "other" is any question or quote of a job that the rules do not know.
Phase = Literal["triage", "offer", "return", "quote", "cancelling", "billing", "other", "done"]


@frozen(slots=False)
class Situation:
    phase: Phase
    order: Order
    returns: Sequence[Return] = ()
    items: tuple[Item, ...] = ()  # of the return under way
    has_outcomes: bool = False
    changes: Mapping[type, bool] = field(factory=dict)  # the commands that change an order, and which are on
    variants: Sequence[Variant] = ()
    amending: bool = False  # the request under way is one of those
    swapping: bool = False  # and it is a swap
    cancelling: Sequence[str] | None = None  # or a cancellation, of these lines or else of all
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

    def option_words(self, lines: Sequence[Line]) -> frozenset[str]:
        """Those of every variant of these lines."""
        family = variants_by_line(self.variants)
        variants = {variant.sku: variant for line in lines for variant in family(line)}
        return ENGLISH.picker(
            Thing(sku, options=variant.options) for sku, variant in variants.items()
        ).option_words


def picker_of(lines: Sequence[Line]) -> Picker:
    return ENGLISH.picker((Thing(line.id, line.name, line.options) for line in lines), ordinary=PLAIN)

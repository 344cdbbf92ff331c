"""What a customer asks to return, and the answer."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import Literal

from attrs import field, frozen

from frontdesk.domain.errors import require
from frontdesk.domain.json_form import Value
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Order
from frontdesk.domain.typecheck import checked, expect, expect_many
from frontdesk.domain.words import folded

Units = dict[str, int]
"""How many units of one line are asked for, for each reason."""


@frozen(field_transformer=checked)
class ReturnItem(Value):
    """A request to return units of one line for one reason. With no `quantity`, it takes all that remain.

    A quantity below 1 raises `bad_quantity`.
    """

    line: str
    reason: str = field(converter=folded)  # a `Reason`, or one of the policy's own
    quantity: int | None = None  # None is all that remain
    opened: bool = False  # the customer says so. It cannot undo what the order says

    def __attrs_post_init__(self) -> None:
        some = self.quantity is None or self.quantity > 0
        require(some, "bad_quantity", f"Line {self.line}: a quantity is a whole number, 1 or more.")


def units_by_line(order: Order, request: Iterable[ReturnItem]) -> dict[str, Units]:
    """The request, line by line. The sequence in which its items were given makes no difference."""
    expect_many(request, "request")
    items: defaultdict[str, list[ReturnItem]] = defaultdict(list)
    for item in request:
        expect(item, ReturnItem, "Each of request")
        items[item.line].append(item)
    require(items, "empty_request", "A return needs at least one item.")
    known = {line.id: _units(items.pop(line.id), line.left) for line in order.lines if line.id in items}
    return known | {unknown: {} for unknown in sorted(items)}


def _units(items: list[ReturnItem], left: int) -> Units:
    """Counted items add up. An item with no count takes what they leave, however often it is named."""
    units: Counter[str] = Counter()
    for item in items:
        units[item.reason] += item.quantity or 0
    rest = max(left - units.total(), 0)
    units.update({item.reason: rest for item in items if item.quantity is None})
    return {reason: units[reason] for reason in sorted(units) if units[reason]}


@frozen(field_transformer=checked)
class Denial(Value):
    """The answer of a shop's own rule that refuses an item: a code, and a sentence for the customer.

    A rule's answer must be this, a `Review` or None. Any other, False included, raises `wrong_type`.
    """

    code: str
    why: str  # the rule and its figures, in words for the customer


@frozen(field_transformer=checked)
class Review(Value):
    """The answer of a shop's own rule when staff must agree first. Its code is listed in the verdict."""

    code: str


@frozen
class Window(Value):
    days: int | None  # None where a rule names the last day itself
    ends: date | None  # the last day for a return; None while it waits for the delivery
    from_purchase: bool = False


@frozen
class RuleSetting(Value):
    """A policy's rule gave this setting for this line."""

    line: str
    setting: str
    rule: str


@frozen
class RefundedLine(Value):
    """The units of one line that go back for one reason, with their goods, tax and fee."""

    line: str
    name: str
    reason: str
    quantity: int
    after: int  # units of the line that had gone back before these; the rounding depends on it
    goods: Money
    tax: Money
    fee: Money
    sellers_fault: bool = False
    label: str | None = field(default=None, eq=False)  # of a reason that is the shop's own
    # These two say what is due if only some of the units arrive.
    fee_each: Money | None = field(default=None, eq=False)  # where the fee is a flat one
    earns_shipping: bool | None = field(default=None, eq=False)  # None: if the seller is at fault

    @property
    def refund(self) -> Money:
        return self.goods + self.tax - self.fee


@frozen
class DeniedLine(Value):
    """A line that was refused, with the code, the reason in words, and its `window` if that has ended."""

    line: str
    name: str
    code: str
    why: str
    window: Window | None = field(default=None, eq=False)  # the one that has ended


CREDIT = "store credit"  # the method of a payout that has no charge


@frozen
class Payout(Value):
    """The part of a refund that goes back to one charge."""

    charge: str
    method: str
    amount: Money


@frozen
class Verdict(Value):
    """The decision on a return request: what is refunded, what is denied, and the `codes` that say why."""

    decision: Literal["approve", "confirm", "deny"]
    refund: Money
    codes: tuple[str, ...]
    order: str
    policy: str
    lines: tuple[RefundedLine, ...]
    denied: tuple[DeniedLine, ...]
    shipping: Money
    payouts: tuple[Payout, ...] = ()
    needs_review: bool = False  # staff must agree before it is authorised
    paid_on_receipt: bool = False
    send_within_days: int | None = None
    review_above: Money | None = field(default=None, eq=False)  # the policy's limit, to check again at commit
    rules: tuple[str, ...] = ()  # the policy's rules that gave a setting, in the policy's order
    settings: tuple[RuleSetting, ...] = field(default=(), eq=False)
    return_instructions: str | None = field(default=None, eq=False)
    bonus_percent: Decimal | None = None  # on the goods, where the refund can be had as store credit
    as_credit: bool = False  # it is paid so, and has no `payouts`
    only_credit: tuple[str, ...] = ()  # the lines for which a rule allows nothing else

    @property
    def credit(self) -> Money | None:
        """What the refund comes to as store credit, where it can be had so."""
        return None if self.bonus_percent is None else self.refund + self.bonus_on(self.lines)

    def bonus_on(self, lines: Iterable[RefundedLine]) -> Money:
        goods = Money.sum((line.goods for line in lines), self.refund.currency)
        return goods.percent(self.bonus_percent or 0)

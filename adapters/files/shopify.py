"""Shopify's order export. It lacks some of an order's facts, and each guess errs towards paying less."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from fractions import Fraction

from attrs import evolve

from frontdesk.adapters.files import parsers
from frontdesk.adapters.files.options import FileOptions
from frontdesk.adapters.files.order_lines import goods_line
from frontdesk.adapters.files.problems import Report
from frontdesk.adapters.files.shopify_bill import Bill, Contents, as_paid, bill_of, contents_of
from frontdesk.adapters.files.shopify_columns import STATUSES, Exported, Item
from frontdesk.domain.errors import RuleError, require
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Line, Order, Payment, Stage
from frontdesk.domain.returns import part
from frontdesk.domain.words import order_key

_LESS_A_FEE = Fraction(3, 4)  # a refund that reaches this much of a unit's price may have been for it


def assumptions(file_options: FileOptions) -> str:
    return (
        f"Shopify's export has no delivery date, so it is taken to be {file_options.delivery_days} days "
        "after fulfilment (--delivery-days). An item has a category only if --category gives it one, "
        "and none is taken to be opened or a final sale."
    )


def order_of(exported: Exported, file_options: FileOptions, report: Report, place: str) -> Order | None:
    listed = [item for item in exported.items if item.quantity]  # an edit may leave a removed item at 0
    try:
        require(all(item.quantity > 0 for item in listed), "bad_quantity", "A quantity cannot be negative.")
        contents = contents_of(exported, {f"L{number}": item for number, item in enumerate(listed, 1)})
        if not contents.goods:
            report.warn(place, f"{exported.id} has no item left, and is skipped.")
            return None
        order, bill = _order(exported, contents, file_options, spare_id=f"L{len(listed) + 1}")
    except RuleError as error:
        report.refuse(place, error.message)
        return None
    for warning in _warnings(exported, contents, order, bill):
        report.warn(place, f"{order.id}: {warning}")
    return order


def _order(
    exported: Exported, contents: Contents, file_options: FileOptions, spare_id: str
) -> tuple[Order, Bill]:
    listed = [_line(line_id, item, file_options) for line_id, item in contents.goods.items()]
    bill = bill_of(exported, contents, Money.sum((line.value for line in listed), exported.currency))
    lines, shipping, other = as_paid(listed, contents, bill, exported)
    charged = _charged(exported)
    if exported.status == "refunded":
        refund, shipping_refunded = charged, True
        lines = [evolve(line, returned=line.quantity) for line in lines]
    else:
        refund = exported.refunded
        told = refund or exported.status != "partially_refunded"
        require(told, "bad_payment", "It is partially refunded, yet its Refunded Amount is 0.")
        lines, shipping_refunded = _after_refund(lines, shipping, exported, contents)
    if bill.other:  # without this line, the ledger would show duties as an overcharge
        lines.append(Line(spare_id, "Other charges", 1, other, final_sale=True))

    day, sent = _delivery_day(exported, file_options), _sent(exported, contents)
    whole = len(sent) == len(contents.goods)
    order = Order(
        exported.id,
        exported.currency,
        exported.created,
        tuple(evolve(line, delivered=day) if line.id in sent and not whole else line for line in lines),
        tuple(_payments(exported, charged, refund)),
        day if whole else None,
        exported.email,
        exported.shipping_zip or exported.billing_zip,
        shipping,
        shipping_refunded,
        prices_include_tax=bool(exported.taxes) and not bill.added_tax,
        tip=contents.tip,
        returns_estimated=True,
        stage=_stage(exported),
        tags=exported.tags,
        ship_to=exported.ship_to,
    )
    return order, bill


def _line(line_id: str, item: Item, file_options: FileOptions) -> Line:
    categories = (parsers.word(name) for pattern, name in file_options.categories if item.matches(pattern))
    return goods_line(
        item.quantity,
        item.price,
        id=line_id,
        name=item.name,
        sku=item.sku or None,
        category=next(categories, None),
        discount=item.discount or Money(0, item.price.currency),
    )


# What was sent


def _stage(exported: Exported) -> Stage | None:
    """Open only while nothing has been sent or refunded, as the export does not say what a refund was for."""
    if exported.cancelled:
        return "cancelled"
    if exported.fulfilment in ("fulfilled", "partial"):
        return "shipped"
    untouched = exported.fulfilment == "unfulfilled" and exported.status == "paid" and not exported.refunded
    return "open" if untouched else None


def _sent(exported: Exported, contents: Contents) -> set[str]:
    """A line with no status of its own has the order's."""
    if exported.cancelled or exported.fulfilment not in ("fulfilled", "partial"):
        return set()
    return {
        line_id
        for line_id, item in contents.goods.items()
        if (item.fulfillment_status or exported.fulfilment) == "fulfilled"
    }


def _delivery_day(exported: Exported, file_options: FileOptions) -> date:
    """A partly sent order has no Fulfilled at. The order's own day is the earliest that it could be."""
    sent = max(exported.fulfilled or exported.created, exported.created)
    wait = timedelta(file_options.delivery_days)
    return min(sent, date.max - wait) + wait


# What was paid


def _charged(exported: Exported) -> Money:
    total, owed = exported.total, exported.outstanding
    if STATUSES[exported.status] != "succeeded":
        return total
    if owed is None or owed.minor <= 0:
        # Of a partly paid order with an unknown balance, nothing counts as paid.
        return total.times(0) if exported.status == "partially_paid" else total
    return max(total - owed, min(exported.refunded, total))  # what was refunded had been paid


def _payments(exported: Exported, charged: Money, refund: Money) -> Iterator[Payment]:
    number = order_key(exported.id).upper()
    charge_id = exported.reference or f"CH-{number}"
    yield Payment(charge_id, "charge", charged, exported.method, STATUSES[exported.status])
    if refund:
        yield Payment(f"RF-{number}", "refund", refund, exported.method)


# What was refunded


def _after_refund(
    lines: list[Line], shipping: Money, exported: Exported, contents: Contents
) -> tuple[list[Line], bool]:
    """The export gives a refund's amount, but not its items. What it may have been for counts as returned."""
    if not (refund := exported.refunded):
        return lines, False
    # An item that a fulfilled order never sent was removed, so what had been paid for it was owed back.
    removed = [
        line
        for line in lines
        if exported.fulfilment == "fulfilled"
        and (item := contents.goods[line.id]).unsent
        and item.requires_shipping is not False
    ]
    owed = sum((line.value + line.tax for line in removed), _charged(exported) - exported.total)
    settled = {line.id: line.quantity for line in removed} if 0 < owed.minor <= refund.minor else {}
    explained = settled if owed.minor > 0 else {line.id for line in removed}  # or else never paid for
    rest = [line for line in lines if line.id not in explained]
    returned, shipping_refunded = _units_refunded(rest, shipping, refund - owed if settled else refund)
    returned |= settled
    return [evolve(line, returned=returned.get(line.id, 0)) for line in lines], shipping_refunded


def _units_refunded(lines: Sequence[Line], shipping: Money, refund: Money) -> tuple[dict[str, int], bool]:
    """By line, and whether the shipping was refunded."""
    if not refund:
        return {}, False
    # Each thing that the amount is exactly the price of: so many units of a line, with shipping or without.
    exact = [
        (units, line.id, with_shipping)
        for line in lines
        for with_shipping, goods in ((False, refund), (True, refund - shipping))
        if (units := _units_within(line, goods)) and _paid(line, units) == goods
    ]
    if not exact and refund != shipping:
        return {line.id: _units_within(line, refund, _LESS_A_FEE) for line in lines}, shipping <= refund
    shipped_back = refund == shipping or any(with_shipping for *_, with_shipping in exact)
    return {line_id: units for units, line_id, _ in sorted(exact)}, shipped_back


def _paid(line: Line, units: int) -> Money:
    return part(line.value, units, 0, line.quantity) + part(line.tax, units, 0, line.quantity)


def _units_within(line: Line, amount: Money, share: Fraction | int = 1) -> int:
    """How many units the amount pays for, at this share of their price."""
    whole = (line.value + line.tax).minor
    if not whole or amount.minor <= 0:
        return 0
    # The slack is for rounding: of a unit's goods and of its tax, or else of the fee.
    slack = Fraction(1) if share == 1 else Fraction(1, 2)
    return min(line.quantity, (amount.minor + slack) * line.quantity // (whole * share))


def _warnings(exported: Exported, contents: Contents, order: Order, bill: Bill) -> Iterator[str]:
    if bill.other:
        yield f"{bill.other} of its total is not goods, shipping, tax or a tip, and will not be refunded."
    if bill.goods < contents.subtotal:
        yield f"its Subtotal is {exported.subtotal}, but its items and its Total account for {bill.goods}."
    if contents.removed:
        yield f"neither sent nor billed, so left out: {', '.join(item.name for item in contents.removed)}."
    if exported.fulfilment in ("fulfilled", "partial") and not exported.cancelled and not order.delivered:
        unsent = (line.name for line in order.lines if line.id in contents.goods and not line.delivered)
        yield f"not fulfilled, so not counted as delivered: {', '.join(unsent)}."
    if exported.refunded and exported.status != "refunded":
        returned = ", ".join(f"{line.returned} x {line.name}" for line in order.lines if line.returned)
        counted = f"Counted as returned: {returned or 'none'}."
        yield f"{exported.refunded} was refunded, and the export does not say for what. {counted}"

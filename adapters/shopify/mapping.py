"""An order of Shopify's as the desk's `Order`. Amounts are in the currency that the customer paid in."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from fractions import Fraction
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from attrs import evolve

from frontdesk.adapters.shopify.client import Node
from frontdesk.adapters.shopify.reading import number
from frontdesk.domain.ledger import Ledger
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Address, Line, Order, Payment, Shipment, Stage
from frontdesk.domain.words import folded

# A refund has no metadata, so the desk signs its note.
_NOTE = re.compile(r"frontdesk (?P<payout>(?P<subject>[^\s/]+)\S*) \(key (?P<key>\S+)\)")
_RETURN_NOTE = re.compile(r"frontdesk (\S+)")
_KINDS: dict[str, Literal["charge", "refund"]] = {"SALE": "charge", "CAPTURE": "charge", "REFUND": "refund"}
_UNTRACKED = ("FULFILLED", "MARKED_AS_FULFILLED")  # no carrier has said anything of it
_ARRIVED = ("DELIVERED", "PICKED_UP")
_ON_ITS_WAY = (
    "CONFIRMED",
    "LABEL_PRINTED",
    "LABEL_PURCHASED",
    "CARRIER_PICKED_UP",
    "IN_TRANSIT",
    "OUT_FOR_DELIVERY",
)
_STALLS_AFTER = timedelta(14)
HOLD = "frontdesk-"  # begins the handle of a hold of the desk's, and a swap's id ends it


class BillLine(NamedTuple):
    """A line that the desk has put on the order for a swap's difference. It is no item of the customer's."""

    title: str
    amount: Money
    item: Node
    mark: Node


def note_for(payout: str, key: str) -> str:
    return f"frontdesk {payout} (key {key})"


def signed(refund: Node, part: Literal["payout", "subject", "key"]) -> str | None:
    """That part of the note, if the refund is the desk's."""
    found = _NOTE.search(refund["note"] or "")
    return found[part] if found else None


def payment_id(transaction: Node, refund: Node | None) -> str:
    """The desk knows its own refund by the id of the return or the amendment in it."""
    payout = refund and signed(refund, "payout")
    return f"{payout}/{number(transaction)}" if payout else number(transaction)


def amount_of(node: Node, transaction: Node) -> Money:
    return _money(transaction["amountSet"], node["presentmentCurrencyCode"])


def method_of(transaction: Node) -> str:
    return str(transaction["formattedGateway"] or transaction["gateway"] or "unknown")


def status_of(transaction: Node) -> Literal["succeeded", "pending", "failed"]:
    if transaction["status"] == "SUCCESS":
        return "succeeded"
    return "failed" if transaction["status"] in ("FAILURE", "ERROR") else "pending"


def stage_of(node: Node) -> Stage | None:
    """An order is open only while nobody has begun to fulfil it. One that the shop holds has no stage."""
    if node["cancelledAt"]:
        return "cancelled"
    parcels = [parcel for parcel in node["fulfillments"] if parcel["status"] == "SUCCESS"]
    work = [task for task in node["work"] if task["status"] not in ("CLOSED", "CANCELLED")]
    if any(parcel["requiresShipping"] or not work for parcel in parcels):
        return "shipped"
    if any(task["status"] == "IN_PROGRESS" or task["requestStatus"] != "UNSUBMITTED" for task in work):
        return "packing"
    held = [
        task
        for task in work
        if (holds := task["fulfillmentHolds"]) and all((it["handle"] or "").startswith(HOLD) for it in holds)
    ]
    is_waiting = all(task["status"] in ("OPEN", "SCHEDULED") or task in held for task in work)
    untouched = ["PARTIALLY_FULFILLED"] if parcels else ["UNFULFILLED", "OPEN", "SCHEDULED"]  # but downloads
    untouched += ["ON_HOLD"] if held else []
    return "open" if work and is_waiting and node["displayFulfillmentStatus"] in untouched else None


def marks_of(node: Node) -> dict[str, Node]:
    """The step that the desk last claimed for each of its records, bills and bonuses."""
    return dict(json.loads(node["marks"]["value"])) if node["marks"] else {}


def bills_of(node: Node) -> list[BillLine]:
    """Oldest first, with those that have been taken off."""
    marks, currency = marks_of(node), node["presentmentCurrencyCode"]
    return [
        BillLine(item["title"], _money(item["originalUnitPriceSet"], currency), item, marks[item["title"]])
        for item in sorted(node["lines"], key=lambda item: int(number(item)))
        if "swap" in marks.get(item["title"], ())
    ]


def edits_of(node: Node) -> dict[str, Node]:
    """The marks of the desk's edits that the order shows: their units are off, and their variants are on."""

    def is_shown(mark: Node) -> bool:
        left = Counter({number(item): item["refundableQuantity"] for item in node["lines"]})
        new = [
            (item["variant"] or {}).get("id") for item in node["lines"] if number(item) not in mark["before"]
        ]
        is_off = all(left[line] <= mark["before"][line] - count for line, count in mark["off"].items())
        return is_off and all(variant in new or None in new for variant in mark["added"])

    return {subject: mark for subject, mark in marks_of(node).items() if "off" in mark and is_shown(mark)}


def standing_returns(node: Node) -> list[Node]:
    return [made for made in node["returns"] if made["status"] not in ("DECLINED", "CANCELED")]


def subject_of(made: Node) -> str | None:
    """The id of the desk's return or exchange, if this return at Shopify was opened for one."""
    notes = (_RETURN_NOTE.match(item["returnReasonNote"]) for item in made["returning"])
    return next((note[1] for note in notes if note), None)


def line_returned(item: Node) -> str:
    """Empty for an item that Shopify has not matched to a line."""
    return number(item["fulfillmentLineItem"]["lineItem"]) if item.get("fulfillmentLineItem") else ""


def returnable(node: Node, line_id: str) -> list[Node]:
    """What Shopify lets come back of a line, from each of its parcels."""
    return [
        sent for parcel in node["returnable"] for sent in parcel["units"] if line_returned(sent) == line_id
    ]


def lines_of(node: Node) -> Iterator[Line]:
    """The lines without delivery dates, and without what the desk has swapped away, sent or billed."""
    edits, swapped = edits_of(node), Counter[str]()
    for mark in edits.values():
        swapped.update(mark["off"] if mark["added"] else ())
    exchanged = (item for made in node["returns"] if subject_of(made) for item in made["exchanging"])
    added = {number(line) for item in exchanged for line in item["lineItems"] or ()}
    added |= {number(bill.item) for bill in bills_of(node)}
    for line in _billed(node):
        if (kept := line.quantity - swapped[line.id]) > 0 and line.id not in added:
            share = Fraction(kept, line.quantity)
            yield evolve(
                line,
                quantity=kept,
                returned=line.returned - swapped[line.id],
                discount=line.discount.times(share),
                tax=line.tax.times(share),
                return_ids=(*line.return_ids, *edits),
            )


def _billed(node: Node) -> Iterator[Line]:
    """Shopify lists a tip as a line, and it is left out. What it will not take back is a final sale."""
    currency = node["presentmentCurrencyCode"]
    has_tip = _money(node["totalTipReceivedSet"], currency)
    for item in node["lines"]:
        product, line_id = item["product"] or {"productType": "", "tags": []}, number(item)
        if not item["quantity"] or (has_tip and item["title"] == "Tip" and not item["product"]):
            continue
        tags = {re.sub(r"[\W_]", "", folded(tag)) for tag in product["tags"]}
        returning = [
            (subject_of(made), part["quantity"])
            for made in standing_returns(node)
            for part in made["returning"]
            if line_returned(part) == line_id
        ]
        subjects = [subject for subject, _ in returning] + [
            signed(refund, "subject")
            for refund in node["refunds"]
            if any(number(part["lineItem"]) == line_id for part in refund["refunded"])
        ]
        left = max(
            min(item["refundableQuantity"], item["quantity"] - sum(count for _, count in returning)), 0
        )
        allowed = item["unfulfilledQuantity"] + sum(sent["quantity"] for sent in returnable(node, line_id))
        is_barred = left == item["quantity"] and not allowed
        yield Line(
            line_id,
            item["title"],
            item["quantity"],
            _money(item["originalUnitPriceSet"], currency),
            category=folded(product["productType"]) or None,
            discount=_discount(item, currency),
            tax=_tax(item, currency),
            final_sale=item["isGiftCard"] or "finalsale" in tags or is_barred,
            returned=0 if is_barred else item["quantity"] - min(left, allowed),
            options=tuple(item["variantTitle"].split(" / ")) if item["variantTitle"] else (),
            return_ids=tuple(dict.fromkeys(filter(None, subjects))),
            sku=item["sku"] or None,
            needs_shipping=item["requiresShipping"],
        )


def payments_of(node: Node) -> Iterator[Payment]:
    refunds = {paid["id"]: refund for refund in node["refunds"] for paid in refund["paid"]}
    for transaction in node["transactions"]:
        if kind := _KINDS.get(transaction["kind"]):
            yield Payment(
                payment_id(transaction, refunds.get(transaction["id"])),
                kind,
                amount_of(node, transaction),
                method_of(transaction),
                status_of(transaction),
                number(transaction["parentTransaction"])
                if kind == "refund" and transaction["parentTransaction"]
                else None,
            )


def order_of(node: Node, now: datetime, delivery_days: int) -> Order:
    currency, zone = node["presentmentCurrencyCode"], ZoneInfo(node["timezone"])
    placed, to = _day(node["processedAt"], zone), node["shippingAddress"]
    parcels = [parcel for parcel in node["fulfillments"] if parcel["status"] == "SUCCESS"]
    arrivals = [
        (parcel, _arrival(parcel, zone, now.astimezone(zone).date(), delivery_days)) for parcel in parcels
    ]
    unsent = {number(item) for item in node["lines"] if item["unfulfilledQuantity"]}

    def delivered(line: Line) -> date | None:
        """The day of its last parcel, once all of it has come."""
        days = [
            day for parcel, day in arrivals if any(number(it["lineItem"]) == line.id for it in parcel["sent"])
        ]
        return max(placed, *filter(None, days)) if days and all(days) and line.id not in unsent else None

    lines = tuple(evolve(line, delivered=delivered(line)) for line in lines_of(node))
    days = [line.delivered for line in lines if line.delivered or line.left]  # a removed line never comes
    shipping, returned = shipping_of(node)
    order = Order(
        node["name"],
        currency,
        placed,
        lines,
        tuple(payments_of(node)),
        delivered=max(filter(None, days)) if days and all(days) else None,
        email=node["email"] or None,
        postal_code=(to or node["billingAddress"] or {}).get("zip") or None,
        shipping=shipping,
        shipping_refunded=bool(returned) and returned == shipping,
        shipping_returned=returned,
        has_balance=has_balance(node),
        prices_include_tax=node["taxesIncluded"],
        tip=_money(node["totalTipReceivedSet"], currency),
        stage=stage_of(node),
        tags=tuple(node["tags"]),
        ship_to=to and _address(to),
        shipments=tuple(_shipments(parcels, zone)),
    )
    # Duties and fees are on no line. Left out of the total, they would look like an overcharge.
    unlisted = total_of(node) - Ledger.of(evolve(order, lines=tuple(_billed(node)))).total
    return evolve(order, adjustment=unlisted) if unlisted.minor > 0 else order


def total_of(node: Node) -> Money:
    return _money(node["totalPriceSet"], node["presentmentCurrencyCode"])


def balance_of(node: Node) -> Money:
    """Above zero the customer owes it."""
    return _money(node["totalOutstandingSet"], node["presentmentCurrencyCode"])


def uncaptured(node: Node) -> Money:
    return _money(node["totalCapturableSet"], node["presentmentCurrencyCode"])


def has_balance(node: Node) -> bool:
    return balance_of(node).minor > 0 or uncaptured(node).minor > 0


def shipping_of(node: Node) -> tuple[Money, Money]:
    """What was paid for shipping, and how much of that has gone back. Both are with tax."""
    currency, lines = node["presentmentCurrencyCode"], node["shipping"]
    price = Money.sum(
        (_money(line["originalPriceSet"], currency) - _discount(line, currency) for line in lines), currency
    )
    tax = Money.sum((_tax(line, currency) for line in lines), currency)
    paid = price if node["taxesIncluded"] else price + tax
    back = _money(node["totalRefundedShippingSet"], currency)
    if back and back >= paid - tax:
        return paid, paid
    return paid, back.times(Fraction(paid.minor, price.minor or 1))


def _arrival(parcel: Node, zone: ZoneInfo, today: date, delivery_days: int) -> date | None:
    """Where tracking stops on the way, the parcel is taken to have come two weeks after its last news."""
    if parcel["deliveredAt"]:
        return _day(parcel["deliveredAt"], zone)
    estimate = _day(parcel["createdAt"], zone) + timedelta(delivery_days * parcel["requiresShipping"])
    if parcel["displayStatus"] in _ARRIVED:
        return min(estimate, today)
    if parcel["displayStatus"] in _ON_ITS_WAY:
        news = filter(None, (parcel["updatedAt"], parcel["estimatedDeliveryAt"]))
        estimate = max(_day(moment, zone) for moment in news) + _STALLS_AFTER
    return estimate if parcel["displayStatus"] in _UNTRACKED + _ON_ITS_WAY and estimate <= today else None


def _shipments(parcels: Iterable[Node], zone: ZoneInfo) -> Iterator[Shipment]:
    for parcel in parcels:
        expected = parcel["estimatedDeliveryAt"] and _day(parcel["estimatedDeliveryAt"], zone)
        for tracking in parcel["trackingInfo"]:
            url = tracking["url"] if re.fullmatch(r"(?i)https?://\S+", tracking["url"] or "") else None
            yield Shipment(tracking["company"], tracking["number"], url, expected)


def _address(to: Node) -> Address:
    parts = ("address1", "address2", "city", "provinceCode", "zip", "countryCodeV2")
    return Address(*(to[part] or "" for part in parts))


def _discount(line: Node, currency: str) -> Money:
    return Money.sum(
        (_money(it["allocatedAmountSet"], currency) for it in line["discountAllocations"]), currency
    )


def _tax(line: Node, currency: str) -> Money:
    return Money.sum((_money(it["priceSet"], currency) for it in line["taxLines"]), currency)


def money_input(money: Money) -> Node:
    return {"amount": str(money.amount), "currencyCode": money.currency}


def _money(bag: Node, currency: str) -> Money:
    return Money.of(bag["presentmentMoney"]["amount"], currency)


def _day(moment: str, zone: ZoneInfo) -> date:
    return datetime.fromisoformat(moment).astimezone(zone).date()

"""An order of Shopify's as the desk's `Order`. Amounts are in the currency that the customer paid in."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from typing import Literal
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
_KINDS: dict[str, Literal["charge", "refund"]] = {"SALE": "charge", "CAPTURE": "charge", "REFUND": "refund"}
_UNTRACKED = ("FULFILLED", "MARKED_AS_FULFILLED")  # no carrier has said anything of it
_ARRIVED = ("DELIVERED", "PICKED_UP")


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


def status_of(transaction: Node) -> Literal["succeeded", "pending", "failed"]:
    if transaction["status"] == "SUCCESS":
        return "succeeded"
    return "failed" if transaction["status"] in ("FAILURE", "ERROR") else "pending"


def stage_of(node: Node) -> Stage | None:
    """An order is open only while nobody has begun to fulfil it. An order on hold has no stage."""
    if node["cancelledAt"]:
        return "cancelled"
    if any(parcel["status"] == "SUCCESS" for parcel in node["fulfillments"]):
        return "shipped"
    work = [task for task in node["work"] if task["status"] not in ("CLOSED", "CANCELLED")]
    if any(task["status"] == "IN_PROGRESS" or task["requestStatus"] != "UNSUBMITTED" for task in work):
        return "packing"
    is_waiting = all(task["status"] in ("OPEN", "SCHEDULED") for task in work)
    is_untouched = node["displayFulfillmentStatus"] in ("UNFULFILLED", "OPEN", "SCHEDULED")
    return "open" if work and is_waiting and is_untouched else None


def lines_of(node: Node) -> Iterator[Line]:
    """The order's lines, without delivery dates. Shopify lists a tip as a line, and it is left out."""
    currency = node["presentmentCurrencyCode"]
    has_tip = _money(node["totalTipReceivedSet"], currency)
    for item in node["lines"]:
        product = item["product"] or {"productType": "", "tags": []}
        if not item["quantity"] or (has_tip and item["title"] == "Tip" and not item["product"]):
            continue
        tags = {re.sub(r"[\W_]", "", folded(tag)) for tag in product["tags"]}
        refunds = (it for it in node["refunds"] if any(_is_of(part, item) for part in it["refunded"]))
        yield Line(
            number(item),
            item["title"],
            item["quantity"],
            _money(item["originalUnitPriceSet"], currency),
            category=folded(product["productType"]) or None,
            discount=_discount(item, currency),
            tax=_tax(item, currency),
            final_sale=item["isGiftCard"] or "finalsale" in tags,
            returned=min(
                item["quantity"] - item["refundableQuantity"] + _returning(node, item), item["quantity"]
            ),
            options=tuple(item["variantTitle"].split(" / ")) if item["variantTitle"] else (),
            return_ids=tuple(dict.fromkeys(filter(None, (signed(it, "subject") for it in refunds)))),
            sku=item["sku"] or None,
        )


def payments_of(node: Node) -> Iterator[Payment]:
    refunds = {paid["id"]: refund for refund in node["refunds"] for paid in refund["paid"]}
    for transaction in node["transactions"]:
        if kind := _KINDS.get(transaction["kind"]):
            yield Payment(
                payment_id(transaction, refunds.get(transaction["id"])),
                kind,
                _money(transaction["amountSet"], node["presentmentCurrencyCode"]),
                transaction["formattedGateway"] or transaction["gateway"] or "unknown",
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
    days = [line.delivered for line in lines]
    order = Order(
        node["name"],
        currency,
        placed,
        lines,
        tuple(payments_of(node)),
        delivered=max(filter(None, days)) if days and all(days) else None,
        email=node["email"] or None,
        postal_code=(to or node["billingAddress"] or {}).get("zip") or None,
        shipping=Money.sum((_postage(postage, node) for postage in node["shipping"]), currency),
        shipping_refunded=is_shipping_refunded(node),
        prices_include_tax=node["taxesIncluded"],
        tip=_money(node["totalTipReceivedSet"], currency),
        stage=stage_of(node),
        tags=tuple(node["tags"]),
        ship_to=to and _address(to),
        shipments=tuple(_shipments(parcels, zone)),
    )
    # Duties and fees are on no line. Left out of the total, they would look like an overcharge.
    unlisted = _money(node["totalPriceSet"], currency) - Ledger.of(order).total
    return evolve(order, adjustment=unlisted) if unlisted.minor > 0 else order


def is_shipping_refunded(node: Node) -> bool:
    return bool(_money(node["totalRefundedShippingSet"], node["presentmentCurrencyCode"]))


def _returning(node: Node, line: Node) -> int:
    """The units in a return made at Shopify that have no refund, as after an exchange."""
    items = (
        it
        for made in node["returns"]
        if made["status"] not in ("DECLINED", "CANCELED")
        for it in made["returning"]
    )
    ours = (it for it in items if it.get("fulfillmentLineItem") and _is_of(it["fulfillmentLineItem"], line))
    return sum(max(it["quantity"] - it["refundedQuantity"], 0) for it in ours)


def _arrival(parcel: Node, zone: ZoneInfo, today: date, delivery_days: int) -> date | None:
    if parcel["deliveredAt"]:
        return _day(parcel["deliveredAt"], zone)
    estimate = _day(parcel["createdAt"], zone) + timedelta(delivery_days)
    if parcel["displayStatus"] in _ARRIVED:
        return min(estimate, today)
    return estimate if parcel["displayStatus"] in _UNTRACKED and estimate <= today else None


def _shipments(parcels: Iterable[Node], zone: ZoneInfo) -> Iterator[Shipment]:
    for parcel in parcels:
        expected = parcel["estimatedDeliveryAt"] and _day(parcel["estimatedDeliveryAt"], zone)
        for tracking in parcel["trackingInfo"]:
            url = tracking["url"] if re.fullmatch(r"(?i)https?://\S+", tracking["url"] or "") else None
            yield Shipment(tracking["company"], tracking["number"], url, expected)


def _address(to: Node) -> Address:
    parts = ("address1", "address2", "city", "provinceCode", "zip", "countryCodeV2")
    return Address(*(to[part] or "" for part in parts))


def _postage(line: Node, node: Node) -> Money:
    currency = node["presentmentCurrencyCode"]
    price = _money(line["originalPriceSet"], currency) - _discount(line, currency)
    return price if node["taxesIncluded"] else price + _tax(line, currency)


def _discount(line: Node, currency: str) -> Money:
    return Money.sum(
        (_money(it["allocatedAmountSet"], currency) for it in line["discountAllocations"]), currency
    )


def _tax(line: Node, currency: str) -> Money:
    return Money.sum((_money(it["priceSet"], currency) for it in line["taxLines"]), currency)


def _money(bag: Node, currency: str) -> Money:
    return Money.of(bag["presentmentMoney"]["amount"], currency)


def _is_of(part: Node, line: Node) -> bool:
    return bool(part["lineItem"]["id"] == line["id"])


def _day(moment: str, zone: ZoneInfo) -> date:
    return datetime.fromisoformat(moment).astimezone(zone).date()

"""Making Shopify show a return or an amendment as it stands: its goods, and never its money.

Each step is chosen from what the order shows, so any of this can be run again. Shopify has no idempotency key
for a return or an edit, so a step that could happen twice is claimed first.
"""

import logging
import time
from collections import Counter
from collections.abc import Callable
from fractions import Fraction

from frontdesk.adapters.shopify import queries
from frontdesk.adapters.shopify.claims import claim, wait_for
from frontdesk.adapters.shopify.client import Client, Node, Refused, ShopifyError
from frontdesk.adapters.shopify.invoicing import mail_bill, record_payment, remove_bill
from frontdesk.adapters.shopify.mapping import (
    HOLD,
    edits_of,
    has_balance,
    line_returned,
    lines_of,
    marks_of,
    returnable,
    signed,
    stage_of,
    standing_returns,
    subject_of,
)
from frontdesk.adapters.shopify.reading import number, order_at, variants_at, whole
from frontdesk.domain.amendments import Amendment, ChangedLine
from frontdesk.domain.line_matching import match_lines
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Line
from frontdesk.domain.return_life import Return, line_marks
from frontdesk.domain.words import folded

log = logging.getLogger("frontdesk")
Record = Return | Amendment

_POLLS = (0.2, 0.5, 1, 2)  # the seconds between looks at a cancellation, which runs in the background
_MOST_STEPS = 12


def write(client: Client, node: Node, record: Record) -> Node:
    """Gives the order afterwards. Raises `Refused` if Shopify will not have it."""
    if any(signed(refund, "subject") == record.id and refund["refunded"] for refund in node["refunds"]):
        return node  # its refund has taken the goods off
    return take_steps(client, node, lambda now: _Writer(client, now, record).step())


def take_steps(client: Client, node: Node, step: Callable[[Node], bool]) -> Node:
    """Until `step` says that it has changed nothing."""
    for _ in range(_MOST_STEPS):
        try:
            if not step(node):
                return node
            node = order_at(client, node["id"])
        except Refused:
            was, node = node, order_at(client, node["id"])
            if node | {"marks": None} == was | {"marks": None}:  # or another process may have taken the step
                raise
    raise ShopifyError("shopify_unavailable", f"Shopify does not yet show the changes to {node['name']}.")


class _Writer:
    """A step says whether it has changed the order."""

    def __init__(self, client: Client, node: Node, record: Record) -> None:
        self._client, self._node, self._record = client, node, record
        self._changed = record.change.lines if isinstance(record, Amendment) else ()
        self._lines = {line.id: line for line in lines_of(node)}
        self._items = {number(item): item for item in node["lines"]}
        self._note = f"frontdesk {record.id}"

    def step(self) -> bool:
        client, node, record = self._client, self._node, self._record
        if isinstance(record, Return):
            return self._step_return()
        return (
            remove_bill(client, node, record)
            or (self._step_return() if record.kind == "exchange" else self._step_edit())
            or record_payment(client, node, record)
            or self._step_holds(record)
            or mail_bill(client, node, record)
        )

    def _step_holds(self, record: Amendment) -> bool:
        """A change's old goods wait for its difference. Shopify itself holds an exchange's new ones."""
        node, handle = self._node, HOLD + record.id
        waits = (record.kind, record.status) == ("item_change", "due")
        is_exchanged = (record.kind, record.status) == ("exchange", "completed")
        is_settled = is_exchanged and record.change.due and not has_balance(node)
        if waits:
            self._require_open()
        has_changed = False
        for task in node["work"]:
            holds = [
                hold["id"]
                for hold in task["fulfillmentHolds"]
                if hold["handle"] == handle or (is_settled and hold["reason"] == "AWAITING_PAYMENT")
            ]
            if waits and not holds and task["status"] in ("OPEN", "ON_HOLD"):
                has_changed = self._send(queries.HOLD, id=task["id"], handle=handle)
            elif holds and not waits and task["status"] == "ON_HOLD":
                has_changed = self._send(queries.RELEASE, id=task["id"], holds=holds)
        return has_changed

    def _require_open(self) -> None:
        if stage_of(self._node) != "open":
            raise Refused("The order is no longer waiting to be packed, so its items may still be sent.")

    def _step_return(self) -> bool:
        record = self._record
        theirs = next((made for made in standing_returns(self._node) if subject_of(made) == record.id), None)
        if not record.stands:
            if record.id not in map(subject_of, self._node["returns"]):
                wait_for(self._node, record.id, "open")
            if theirs is None or theirs["status"] != "OPEN":
                return False
            return self._send(queries.CANCEL_RETURN, id=theirs["id"])
        if theirs is None:  # to open one there is to approve it
            return record.status != "in_review" and self._open_return()
        return not record.is_open and self._finish_return(theirs)

    def _open_return(self) -> bool:
        record, items = self._record, []
        for line, wanted in self._units().items():
            about: Node = {"returnReasonNote": self._note}
            if isinstance(record, Return):
                parts = [part for part in record.lines if self._line(part.line).id == line]
                reasons = ", ".join(dict.fromkeys(part.reason for part in parts))
                about["returnReasonNote"] = f"{self._note} ({reasons})"[:255]
                if fee := sum(part.fee.minor for part in parts):
                    share = Fraction(fee, sum(part.goods.minor for part in parts))
                    about["restockingFee"] = {"percentage": _percent(share)}
            for sent in returnable(self._node, line):
                if count := min(wanted, sent["quantity"]):
                    items.append(
                        about
                        | {"fulfillmentLineItemId": sent["fulfillmentLineItem"]["id"], "quantity": count}
                    )
                    wanted -= count
            if wanted:
                raise self._gone()
        exchanged = [
            {"variantId": variant, "quantity": swap.quantity}
            | ({"appliedDiscount": {"description": self._note, "value": {"percentage": off}}} if off else {})
            for swap in self._changed
            for variant, off in [self._replacement(swap)]
        ]
        claim(self._client, self._node, record.id, "open")
        opened = {"orderId": self._node["id"], "returnLineItems": items, "exchangeLineItems": exchanged}
        return self._send(queries.OPEN_RETURN, input=opened)

    def _finish_return(self, theirs: Node) -> bool:
        """Only now does Shopify book the return, and release an exchange's new goods."""
        wanted, waiting = self._units(), Counter[str]()
        new = Counter(
            folded(swap.new.sku) for swap in self._changed if swap.new for _ in range(swap.quantity)
        )
        lines = _spare(theirs["returning"], "returnLineItemId", line_returned, wanted)
        goods = _spare(theirs["exchanging"], "exchangeLineItemId", _sku_sent, new)
        if wanted.total() or new.total():
            raise self._gone()
        if lines or goods:
            claim(self._client, self._node, self._record.id, "trim")
            return self._send(queries.TRIM_RETURN, id=theirs["id"], lines=lines, new=goods)
        for item in theirs["returning"]:
            waiting[line_returned(item)] += item["unprocessedQuantity"]
        if any(self._items[line]["refundableQuantity"] < count for line, count in (+waiting).items()):
            raise self._gone()
        unprocessed = {
            field: [
                {"id": item["id"], "quantity": left}
                for item in items
                if (left := item["unprocessedQuantity"])
            ]
            for field, items in (
                ("returnLineItems", theirs["returning"]),
                ("exchangeLineItems", theirs["exchanging"]),
            )
        }
        if any(unprocessed.values()):
            require_undisputed(self._node)
            processed = unprocessed | {"returnId": theirs["id"], "notifyCustomer": False}
            return self._send(queries.PROCESS_RETURN, input=processed)
        return theirs["status"] == "OPEN" and self._send(queries.CLOSE_RETURN, id=theirs["id"])

    def _step_edit(self) -> bool:
        record, node = self._record, self._node
        assert isinstance(record, Amendment)
        is_cancellation = record.kind == "cancellation"
        if record.status != "completed" or record.id in edits_of(node):
            return False
        has_left = any(
            parcel["requiresShipping"] and parcel["status"] == "SUCCESS" for parcel in node["fulfillments"]
        )
        if is_cancellation and node["cancelledAt"] and not has_left:
            return False
        self._require_open()
        worth = sum((units.paid for units in self._changed), record.change.shipping)
        if (
            is_cancellation
            and record.change.refund < worth
            and not (record.change.is_capped or has_balance(node))
        ):
            raise Refused(f"The order has been paid since {record.id} was agreed, so more is to be refunded.")
        self._changed = tuple(units for units in self._changed if not units.new or units.new.sku != units.sku)
        units = self._units()
        if (
            is_cancellation
            and all(line.left <= units[line.id] for line in self._lines.values())
            and self._cancel()
        ):
            return True
        if any(self._lines[line].left < count for line, count in units.items()):
            raise self._gone()
        return bool(units) and self._edit(units)

    def _edit(self, units: Counter[str]) -> bool:
        """Nothing is changed until the commit, so an edit that is cut short is begun again.

        The marks of such edits are dropped, or the units that this one takes off would pass for theirs.
        """
        shown = edits_of(self._node)
        cut_short = [
            name for name, mark in marks_of(self._node).items() if "off" in mark and name not in shown
        ]
        for name in cut_short:
            wait_for(self._node, name, "edit")
        begun = self._client.mutate(queries.BEGIN_EDIT, id=self._node["id"])["calculatedOrder"]
        edit, editable = begun["id"], {number(line): line for line in whole(self._client, begun)["editable"]}
        for line, count in units.items():
            if line not in editable or editable[line]["editableQuantity"] < count:
                raise self._gone()
            left = editable[line]["editableQuantity"] - count
            self._send(queries.SET_QUANTITY, id=edit, line=editable[line]["id"], quantity=left)
        variants = []
        for swap in (swap for swap in self._changed if swap.new):
            variant, off = self._replacement(swap)
            variants.append(variant)
            added = self._client.mutate(queries.ADD_VARIANT, id=edit, variant=variant, quantity=swap.quantity)
            if off:
                discount = {"description": self._note, "percentValue": off}
                self._send(
                    queries.DISCOUNT, id=edit, line=added["calculatedLineItem"]["id"], discount=discount
                )
        before = {line: item["refundableQuantity"] for line, item in self._items.items()}
        claim(
            self._client,
            self._node,
            self._record.id,
            "edit",
            cut_short,
            before=before,
            off=units,
            added=variants,
        )
        return self._send(queries.COMMIT_EDIT, id=edit, note=self._note)

    def _cancel(self) -> bool:
        """With no refund, which is the payout's. It releases an authorisation. False if Shopify refuses."""
        answer = self._client.call(queries.CANCEL, id=self._node["id"], note=self._note)["orderCancel"]
        job, errors = answer["jobResult"], answer["orderCancelUserErrors"]
        for pause in _POLLS:
            if not errors and job and job["status"] == "STARTED":
                time.sleep(pause)
                job = self._client.call(queries.CANCELLATION, id=job["id"])["node"]
        if job and job["status"] == "SUCCEEDED":
            return True
        if not (
            job["status"] == "FAILED" if job else any(error["code"] != "INTERNAL_ERROR" for error in errors)
        ):
            raise ShopifyError("shopify_unavailable", f"Shopify has not yet cancelled {self._node['name']}.")
        said = "; ".join(error["message"] for error in errors or job["errors"])
        log.warning("Shopify did not cancel %s for %s: %s", self._node["name"], self._record.id, said)
        return False

    def _units(self) -> Counter[str]:
        """By Shopify's line."""
        record, units = self._record, Counter[str]()
        for line, count in record.units.items() if isinstance(record, Return) else ():
            units[self._line(line).id] += count
        for changed in self._changed:
            found = self._line(changed.line.id)
            if found.sku != changed.sku and " / ".join(found.options) != " / ".join(changed.line.options):
                raise ShopifyError(
                    "shopify_unavailable", f"{record.id} waits for an earlier change of items."
                )
            units[found.id] += changed.quantity
        return units

    def _line(self, line_id: str) -> Line:
        """A line that a change of items has made has an id of the desk's until Shopify shows that change."""
        record = self._record
        marks = line_marks(record) if isinstance(record, Return) else [units.line for units in self._changed]
        others = [mark for mark in dict.fromkeys(marks) if mark.id not in self._lines]
        found = self._lines.get(match_lines(others, list(self._lines.values())).get(line_id, line_id))
        if found is None:
            raise self._gone()
        return found

    def _replacement(self, swap: ChangedLine) -> tuple[str, float]:
        """The new variant's id, and the percentage off that brings it down to the price that was agreed."""
        line = self._line(swap.line.id)
        product, sku = self._items[line.id]["product"], swap.new.sku if swap.new else ""
        for variant_id, variant in variants_at(self._client, product["id"]) if product else ():
            if folded(variant.sku) == folded(sku):
                currency = swap.paid.currency
                price = Money.of(variant.price, currency) if variant.currency == currency else line.unit_price
                goods = Fraction(swap.goods.minor, swap.paid.minor) if swap.paid else 1
                agreed, listed = (swap.paid + swap.difference).minor * goods, price.minor * swap.quantity
                return variant_id, _percent(1 - Fraction(agreed, listed)) if agreed < listed else 0
        raise Refused(f"Shopify no longer has the variant {sku}.")

    def _send(self, mutation: str, **variables: object) -> bool:
        self._client.mutate(mutation, **variables)
        return True

    def _gone(self) -> Refused:
        return Refused(f"At Shopify, units of {self._record.id} have gone another way meanwhile.")


def require_undisputed(node: Node) -> None:
    if any(dispute["status"] != "WON" for dispute in node["disputes"]):
        raise Refused("The payment is disputed at the customer's bank, which may return the money itself.")


def _spare(items: list[Node], id_field: str, key: Callable[[Node], str], wanted: Counter[str]) -> list[Node]:
    """What a return has beyond the units `wanted`, of which those that it has are taken off."""
    spare = []
    for item in sorted(items, key=lambda item: item["unprocessedQuantity"]):
        kept = min(item["quantity"], wanted[key(item)])
        wanted[key(item)] -= kept
        if extra := min(item["quantity"] - kept, item["unprocessedQuantity"]):
            spare.append({id_field: item["id"], "quantity": extra})
    return spare


def _sku_sent(item: Node) -> str:
    return folded((item["variantSku"] or "").strip() or number({"id": item["variantId"]}))


def _percent(share: Fraction) -> float:
    """Shopify takes a rate only as a float. It is no amount of money."""
    return float(round(share * 100, 6))

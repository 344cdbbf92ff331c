"""A stand-in store, as the values that Shopify's schema resolves. It follows Shopify's docs."""

import itertools
import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from hashlib import sha256

from frontdesk.adapters.shopify.refunding import SCOPES

CENT = Decimal("0.01")


def bag(amount):
    """The shop's own currency has other figures, so that reading the wrong one shows."""
    return {"presentmentMoney": {"amount": str(amount)}, "shopMoney": {"amount": "0.01"}}


def _amount(bag):
    return Decimal(bag["presentmentMoney"]["amount"])


def amount_of(transaction):
    return _amount(transaction["amountSet"])


def ago(days):
    return f"{datetime.now(UTC) - timedelta(days):%Y-%m-%dT%H:%M:%SZ}"


class Connection(list):
    def __call__(self, info, first, after=None, **_):
        assert first <= 250
        start = int(after or 0)
        page = {"hasNextPage": start + first < len(self), "endCursor": str(start + first)}
        return {"nodes": self[start : start + first], "pageInfo": page}


class Store:
    def __init__(self):
        self.nodes, self.orders, self.keys, self.writes = {}, [], {}, []
        self.scopes = list(SCOPES)
        self.refund_status, self.refusals = "SUCCESS", {}  # by mutation, the text of its user error
        self.accounts, self.invoices = "NEW_CUSTOMER_ACCOUNTS", []  # each invoice's order and amount
        self.tax_rates = {}  # by state
        self._numbers = itertools.count(7001)
        self.tent = self.new("Product", title="Tent", productType="Camping", tags=[], variants=Connection())
        self.variant("TENT-2", "2 person", "50.00", 5)
        self.variant("TENT-3", "3 person", "70.00", 1)

    def new(self, type_name, /, **fields):
        node = {"__typename": type_name, "id": f"gid://shopify/{type_name}/{next(self._numbers)}", **fields}
        self.nodes[node["id"]] = node
        return node

    def variant(self, sku, option, price, stock):
        fields = {
            "sku": sku,
            "price": price,
            "inventoryQuantity": stock,
            "inventoryItem": {"tracked": stock is not None},
            "selectedOptions": [{"name": "Size", "value": option}],
        }
        self.tent["variants"].append(self.new("ProductVariant", **fields))

    def line(self, title="Tent", quantity=2, price="50.00", discount="0", tax="0", **more):
        is_tent = title == "Tent"
        fields = {
            "title": title,
            "isGiftCard": False,
            "requiresShipping": True,
            "originalUnitPriceSet": bag(price),
        }
        fields |= dict.fromkeys(("quantity", "refundableQuantity", "unfulfilledQuantity"), quantity)
        fields |= {
            "discountAllocations": [{"allocatedAmountSet": bag(discount)}],
            "taxLines": [{"priceSet": bag(tax)}],
        }
        fields |= (
            {
                "sku": "TENT-2",
                "variantTitle": "2 person",
                "product": self.tent,
                "variant": self.tent["variants"][0],
            }
            if is_tent
            else {}
        )
        return self.new(
            "LineItem", total=Decimal(price) * quantity - Decimal(discount) + Decimal(tax), **fields | more
        )

    def order(self, name=None, lines=None, *, shipping="0", charges=None, delivered=False, **more):
        lines = lines or [self.line()]
        total = sum(one["total"] for one in lines) + Decimal(shipping)
        fields = {
            "name": name or f"#{1001 + len(self.orders)}",
            "email": "zoe@example.com",
            "customer": self.customer(),
            "closed": delivered,  # Shopify archives an order that is paid and fulfilled
            "tags": [],
            "processedAt": ago(10),
            "cancelledAt": None,
            "presentmentCurrencyCode": "USD",
            "taxesIncluded": False,
            "displayFulfillmentStatus": "UNFULFILLED",
            "totalPriceSet": bag(total),
            "totalTipReceivedSet": bag(0),
            "totalOutstandingSet": lambda _: bag(self.outstanding(order)),
            "totalCapturableSet": lambda _: bag(self.total_of(order, "AUTHORIZATION")),
            "disputes": [],
            "totalRefundedShippingSet": bag(0),
            "shippingAddress": {
                "firstName": "Zoe",
                "lastName": "Park",
                "address1": "1 Elm St",
                "city": "Portland",
            }
            | {"provinceCode": "OR", "zip": "97205", "countryCodeV2": "US"},
            "transactions": [
                self.transaction("SALE", paid) for paid in ([total] if charges is None else charges)
            ],
            "fulfillments": [],
            "refunds": [],
            "returns": Connection(),
            "lineItems": Connection(lines),
            "shippingLines": Connection(
                [{"originalPriceSet": bag(shipping), "discountAllocations": [], "taxLines": []}]
            ),
            "fulfillmentOrders": Connection([self.work()]),
            "marks": (marks := {}),
            "metafield": lambda _, namespace, key: marks.get((namespace, key)),
        }
        self.orders.append(order := self.new("Order", **fields | more))
        for charge in order["transactions"]:
            charge["order"] = order
        if delivered:
            self.fulfil(order, deliveredAt=ago(2), displayStatus="DELIVERED")
        return order

    def customer(self):
        credits = Connection()

        def accounts(info, first, query):
            assert query.startswith("currency_code:")
            return Connection([{"transactions": newest}] if credits else [])(info, first)

        def newest(info, first, reverse, query, **_):
            assert (reverse, query) == (True, "type:credit")
            return Connection(credits[::-1])(info, first)

        return self.new("Customer", credits=credits, storeCreditAccounts=accounts)

    def credit(self, customer, amount, event="ADJUSTMENT"):
        made = self.new("StoreCreditAccountCreditTransaction", event=event, amount={"amount": str(amount)})
        customer["credits"].append(made)

    def credits(self, order):
        return [Decimal(made["amount"]["amount"]) for made in order["customer"]["credits"]]

    def pay(self, order, amount=None, kind="SALE", status="SUCCESS", **more):
        """As at an invoice's checkout, which asks for the balance unless it was opened earlier."""
        amount = self.outstanding(order) if amount is None else amount
        assert amount > 0
        order["transactions"].append(paid := self.transaction(kind, amount, status))
        paid.update(more)
        return paid

    def transaction(self, kind, amount, status="SUCCESS", parent=None):
        fields = {
            "gateway": "shopify_payments",
            "formattedGateway": "Shopify Payments",
            "manualPaymentGateway": False,
            "createdAt": ago(0),
            "parentTransaction": parent,
        }
        return self.new("OrderTransaction", kind=kind, status=status, amountSet=bag(amount), **fields)

    def work(self, status="OPEN"):
        holds = [self.new("FulfillmentHold", reason="AWAITING_PAYMENT")] if status == "ON_HOLD" else []
        return self.new(
            "FulfillmentOrder", status=status, requestStatus="UNSUBMITTED", fulfillmentHolds=holds
        )

    def total_of(self, order, kind):
        return sum(
            amount_of(paid)
            for paid in order["transactions"]
            if (paid["kind"], paid["status"]) == (kind, "SUCCESS")
        )

    def outstanding(self, order):
        """Above zero the customer owes it. An authorisation counts as received."""
        goods = sum(
            line["total"] * line["refundableQuantity"] / line["quantity"] for line in order["lineItems"]
        )
        shipping = _amount(order["shippingLines"][0]["originalPriceSet"]) - _amount(
            order["totalRefundedShippingSet"]
        )
        received = self.total_of(order, "SALE") + self.total_of(order, "AUTHORIZATION") - self.refunded(order)
        return (goods + shipping - received).quantize(CENT)

    def fulfil(self, order, lines=None, **more):
        lines = lines or order["lineItems"]
        sent = Connection(
            self.new("FulfillmentLineItem", lineItem=line, quantity=line["unfulfilledQuantity"], order=order)
            for line in lines
        )
        tracking = [{"company": "UPS", "number": "1Z999", "url": "https://track.example/1Z999"}]
        fields = {
            "status": "SUCCESS",
            "displayStatus": "IN_TRANSIT",
            "createdAt": ago(5),
            "updatedAt": ago(1),
            "requiresShipping": any(line["requiresShipping"] for line in lines),
            "trackingInfo": tracking,
        }
        order["fulfillments"].append(self.new("Fulfillment", fulfillmentLineItems=sent, **fields | more))
        for one in lines:
            one["unfulfilledQuantity"] = 0
        is_all = not any(line["unfulfilledQuantity"] for line in order["lineItems"])
        order["displayFulfillmentStatus"] = "FULFILLED" if is_all else "PARTIALLY_FULFILLED"
        order["fulfillmentOrders"][0]["status"] = "CLOSED" if is_all else "OPEN"

    def refunded(self, order, charge=None):
        back = (
            one for one in order["transactions"] if one["kind"] == "REFUND" and one["status"] != "FAILURE"
        )
        return sum((amount_of(one) for one in back if charge in (None, one["parentTransaction"])), Decimal(0))

    def refund_by_staff(self, order, amount, line=None, units=1):
        paid = {"parentId": order["transactions"][0]["id"], "amount": amount}
        items = [{"lineItemId": line["id"], "quantity": units, "restockType": "NO_RESTOCK"}] if line else []
        return self._refund(
            {"orderId": order["id"], "currency": "USD", "transactions": [paid], "refundLineItems": items}
        )["refund"]

    def pass_time(self):
        """Idempotency keys are forgotten, and no request can still be running."""
        self.keys.clear()
        for order in self.orders:
            for mark in order["marks"].values():
                mark["updatedAt"] = ago(1)

    # The root fields

    def root(self):
        shop = {
            "name": "Trail",
            "ianaTimezone": "UTC",
            "currencyCode": "USD",
            "customerAccountsV2": {"customerAccountsVersion": self.accounts},
            "plan": {"partnerDevelopment": True},
        }
        fields = dict.fromkeys(("node", "order", "product"), lambda _, id: self.nodes.get(id)) | {
            "shop": shop,
            "currentAppInstallation": {"accessScopes": [{"handle": one} for one in self.scopes]},
            "orders": self._search,
            "refundCreate": self._refund_once,
            "orderCreate": self._place,
            "orderCancel": self._cancel,
            "orderUpdate": self._update,
            "metafieldsSet": self._set_mark,
            "returnableFulfillments": self._returnable,
            "returnCreate": self.open_return,
            "removeFromReturn": self._trim_return,
            "returnProcess": self.process_return,
            "returnClose": lambda _, id: self._end_return(id, "CLOSED"),
            "returnCancel": lambda _, id, **__: self._end_return(id, "CANCELED"),
            "orderEditBegin": self._begin_edit,
            "orderEditSetQuantity": self._set_quantity,
            "orderEditAddVariant": self._add_variant,
            "orderEditAddLineItemDiscount": self._add_discount,
            "orderEditAddCustomItem": self._add_custom_item,
            "orderEditCommit": self._commit_edit,
            "orderInvoiceSend": self._send_invoice,
            "orderMarkAsPaid": self._mark_paid,
            "fulfillmentOrderHold": self._hold,
            "fulfillmentOrderReleaseHold": self._release,
            "storeCreditAccountCredit": self._add_credit,
        }
        return fields | {name: _errors(None, text, None) for name, text in self.refusals.items()}

    def _search(self, info, query, **page):
        """Loose, as Shopify's is: a name matches its extensions too."""
        term = r'(name|email|confirmation_number):"((?:[^"\\]|\\.)*)"'
        assert re.fullmatch(f"({term}( OR {term})*)?", query, re.DOTALL), query
        terms = [(key, re.sub(r"\\(.)", r"\1", text).lower()) for key, text in re.findall(term, query)]
        found = (
            it
            for it in self.orders[::-1]
            if not terms or any(it.get(k.replace("_n", "N"), "").lower().startswith(v) for k, v in terms)
        )
        return Connection(found)(info, **page)

    def _place(self, _, order):
        lines = [
            self.line(it["title"], it["quantity"], it["priceSet"]["shopMoney"]["amount"])
            for it in order["lineItems"]
        ]
        return {"order": self.order(lines=lines), "userErrors": []}

    def _refund_once(self, info, input):
        from graphql import get_directive_values

        once = get_directive_values(
            info.schema.get_directive("idempotent"), info.field_nodes[0], info.variable_values
        )
        if once["key"] not in self.keys:
            self.keys[once["key"]] = input, self._refund(input)
        asked, answer = self.keys[once["key"]]
        return (
            answer
            if asked == input
            else _errors(None, "The same idempotency key cannot be used with different operation parameters.")
        )

    def _refund(self, input):
        order = self.nodes[input["orderId"]]
        paid = [
            (self.nodes.get(one["parentId"]), Decimal(one["amount"])) for one in input.get("transactions", ())
        ]
        items = [(self.nodes[one["lineItemId"]], one) for one in input.get("refundLineItems", ())]
        if input["currency"] != order["presentmentCurrencyCode"]:
            return _errors(["currency"], "It must be the presentment currency.")
        if any(amount > amount_of(charge) - self.refunded(order, charge) for charge, amount in paid):
            return _errors(["transactions"], "The amount is more than is left.")
        if any(one["quantity"] > line["refundableQuantity"] for line, one in items):
            return _errors(["refundLineItems", "0", "quantity"], "More units than were bought.")
        credits = [
            Decimal(it["storeCreditRefund"]["amount"]["amount"]) for it in input.get("refundMethods", ())
        ]
        if credits and not order["customer"]:
            return _errors(["refundMethods"], "Store credit needs a customer.")
        if credits and sum(credits) > self.total_of(order, "SALE") - self.refunded(order):
            return _errors(["refundMethods"], "The amount is more than was paid.")
        for line, one in items:
            line["refundableQuantity"] -= one["quantity"]
        if "shipping" in input:
            order["totalRefundedShippingSet"] = order["shippingLines"][0]["originalPriceSet"]
        made = Connection(
            self.transaction("REFUND", amount, self.refund_status, charge) for charge, amount in paid
        )
        for amount in credits:
            made.append(self.transaction("REFUND", amount))
            made[-1].update(gateway="shopify_store_credit", formattedGateway="Store credit")
            self.credit(order["customer"], amount, "ORDER_REFUND")
        refunded = Connection({"lineItem": line} for line, _ in items)
        refund = self.new("Refund", note=input.get("note"), transactions=made, refundLineItems=refunded)
        order["transactions"] += made
        order["refunds"].append(refund)
        self.writes.append("refund")
        return {"refund": refund, "userErrors": []}

    def _cancel(self, _, orderId, refundMethod, **__):
        order = self.nodes[orderId]
        assert refundMethod == {"originalPaymentMethodsRefund": False}
        if order["cancelledAt"]:
            return _errors(None, "It is cancelled already.")
        for paid in order["transactions"]:
            paid["kind"] = "VOID" if paid["kind"] == "AUTHORIZATION" else paid["kind"]
        order["cancelledAt"] = ago(0)
        for line in order["lineItems"]:
            line["refundableQuantity"] = line["unfulfilledQuantity"] = 0
        self.writes.append("cancel")
        job = self.new("OrderCancelJobResult", status="SUCCEEDED", errors=[])
        return {"jobResult": job | {"status": "STARTED"}, "orderCancelUserErrors": []}

    def _update(self, _, input):
        order, address = self.nodes[input["id"]], dict(input["shippingAddress"])
        if address["zip"] == "97000":  # it has the shape of one in Oregon
            return _errors(["shippingAddress", "zip"], "Enter a valid ZIP code.")
        order["shippingAddress"] = address | {"countryCodeV2": address["countryCode"]}
        for mark in input["metafields"]:
            order["marks"][mark["namespace"], mark["key"]] = self.new("Metafield", value=mark["value"])
        if rate := self.tax_rates.get(address.get("provinceCode")):
            for line in order["lineItems"]:
                line["taxLines"] = [{"priceSet": bag(tax := line["total"] * rate)}]
                line["total"] += tax
                order["totalPriceSet"] = bag(_amount(order["totalPriceSet"]) + tax)
        return self._wrote("address")

    def _set_mark(self, _, metafields):
        (mark,) = metafields
        marks, key = self.nodes[mark["ownerId"]]["marks"], (mark["namespace"], mark["key"])
        if mark["compareDigest"] != marks.get(key, {}).get("compareDigest"):
            return _errors(None, "The metafield has been modified since it was loaded.", "STALE_OBJECT")
        digest = sha256(mark["value"].encode()).hexdigest()
        marks[key] = self.new("Metafield", value=mark["value"], compareDigest=digest, updatedAt=ago(0))
        return {"userErrors": []}

    def _add_credit(self, _, id, creditInput):
        self.credit(self.nodes[id], creditInput["creditAmount"]["amount"])
        return self._wrote("bonus")

    def _send_invoice(self, _, id):
        if not (order := self.nodes[id])["email"]:
            return _errors(None, "There is no recipient.", "ORDER_INVOICE_SEND_UNSUCCESSFUL")
        self.invoices.append((order["name"], self.outstanding(order)))
        return self._wrote("invoice")

    def _mark_paid(self, _, input):
        if self.outstanding(order := self.nodes[input["id"]]) <= 0:
            return _errors(["id"], "Order cannot be marked as paid.")
        self.pay(order, gateway="manual", formattedGateway="Manual", manualPaymentGateway=True)
        return self._wrote("marked paid")

    def _hold(self, _, id, fulfillmentHold):
        holds = self.nodes[id]["fulfillmentHolds"]
        if any(hold.get("handle") == fulfillmentHold["handle"] for hold in holds):
            return _errors(None, "The handle is in use.", "DUPLICATE_FULFILLMENT_HOLD_HANDLE")
        holds.append(self.new("FulfillmentHold", **fulfillmentHold))
        return self._set_work(self.nodes[id], "hold")

    def _release(self, _, id, holdIds):
        task = self.nodes[id]
        if not any(hold["id"] in holdIds for hold in task["fulfillmentHolds"]):
            return _errors(None, "It has no such hold.", "FULFILLMENT_ORDER_NOT_FOUND")
        task["fulfillmentHolds"] = [hold for hold in task["fulfillmentHolds"] if hold["id"] not in holdIds]
        return self._set_work(task, "release")

    def _set_work(self, task, what):
        task["status"] = "ON_HOLD" if task["fulfillmentHolds"] else "OPEN"
        order = next(order for order in self.orders if any(it is task for it in order["fulfillmentOrders"]))
        if not order["fulfillments"]:
            order["displayFulfillmentStatus"] = "ON_HOLD" if task["fulfillmentHolds"] else "UNFULFILLED"
        return self._wrote(what)

    def _wrote(self, what):
        self.writes.append(what)
        return {"userErrors": []}

    # Returns. None of these has an idempotency key, so a repeat is made again wherever it can be.

    def _may_return(self, sent):
        line, standing = sent["lineItem"], ("REQUESTED", "OPEN", "CLOSED")
        items = (
            item
            for made in sent["order"]["returns"]
            if made["status"] in standing
            for item in made["returnLineItems"]
        )
        ours = [item for item in items if item["fulfillmentLineItem"] is sent]
        unrefunded = line["refundableQuantity"] - sum(item["unprocessedQuantity"] for item in ours)
        left = min(sent["quantity"] - sum(item["quantity"] for item in ours), unrefunded)
        return 0 if line.get("unreturnable") else max(left, 0)

    def _returnable(self, info, orderId, **page):
        parcels = (parcel for parcel in self.nodes[orderId]["fulfillments"] if parcel["status"] == "SUCCESS")
        found = Connection()
        for parcel in parcels:
            units = Connection(
                {"fulfillmentLineItem": sent, "quantity": left}
                for sent in parcel["fulfillmentLineItems"]
                if (left := self._may_return(sent))
            )
            gid = parcel["id"].replace("Fulfillment", "ReturnableFulfillment")
            self.nodes[gid] = {
                "__typename": "ReturnableFulfillment",
                "id": gid,
                "returnableFulfillmentLineItems": units,
            }
            found += [self.nodes[gid]] if units else []
        return found(info, **page)

    def open_return(self, _, returnInput):
        items, exchanged = Connection(), Connection()
        for asked in returnInput["returnLineItems"]:
            sent, count = self.nodes[asked["fulfillmentLineItemId"]], asked["quantity"]
            if count > self._may_return(sent):
                return _errors(["returnInput"], "Return line item has an invalid quantity.")
            fields = {"returnReasonNote": "", "fulfillmentLineItem": sent, "unprocessedQuantity": count}
            items.append(self.new("ReturnLineItem", **fields | asked))
        for asked in returnInput.get("exchangeLineItems", ()):
            fields = {"variantSku": self.nodes[asked["variantId"]]["sku"], "asked": asked}
            exchanged.append(
                self.new("ExchangeLineItem", unprocessedQuantity=asked["quantity"], **fields | asked)
            )
        order = self.nodes[returnInput["orderId"]]
        made = self.new(
            "Return", status="OPEN", returnLineItems=items, exchangeLineItems=exchanged, order=order
        )
        order["returns"].append(made)
        order["closed"] = False
        return self._wrote("open")

    def _trim_return(self, _, returnId, returnLineItems, exchangeLineItems):
        for asked in returnLineItems + exchangeLineItems:
            item = self.nodes[asked.get("returnLineItemId") or asked["exchangeLineItemId"]]
            if asked["quantity"] > item["unprocessedQuantity"]:
                return _errors(["returnLineItems"], "Only units that are not processed can be removed.")
            item["quantity"] -= asked["quantity"]
            item["unprocessedQuantity"] -= asked["quantity"]
        return self._wrote("trim")

    def process_return(self, _, input):
        """An exchange's goods join the order, and are held if they are dearer or a balance is owed."""
        made = self.nodes[input["returnId"]]
        asked = [
            (self.nodes[part["id"]], part["quantity"])
            for part in input["returnLineItems"] + input["exchangeLineItems"]
        ]
        if made["status"] != "OPEN" or any(count > item["unprocessedQuantity"] for item, count in asked):
            return _errors(["input"], "The quantity cannot be processed.")
        before = self.outstanding(made["order"])
        for item, count in asked:
            item["unprocessedQuantity"] -= count
            if "asked" in item:
                off = item["asked"].get("appliedDiscount", {}).get("value", {}).get("percentage", 0)
                item["lineItems"] = [self._add_line(made["order"], item["asked"]["variantId"], count, off)]
            else:
                item["fulfillmentLineItem"]["lineItem"]["refundableQuantity"] -= count
        if input["exchangeLineItems"]:
            made["order"]["fulfillmentOrders"].append(
                self.work("ON_HOLD" if self.outstanding(made["order"]) > min(before, 0) else "OPEN")
            )
        return self._wrote("process")

    def _end_return(self, return_id, status):
        made = self.nodes[return_id]
        is_begun = any(item["unprocessedQuantity"] < item["quantity"] for item in made["returnLineItems"])
        if made["status"] != "OPEN" or (is_begun and status == "CANCELED"):
            return _errors(["id"], "The return is not in a state for that.", "INVALID_STATE")
        made["status"] = status
        return self._wrote(status.lower())

    def _add_line(self, order, variant_id, count, percent_off):
        """It is taxed at the rate of the order's first line."""
        variant, first = self.nodes[variant_id], order["lineItems"][0]
        price, first_tax = Decimal(variant["price"]) * count, _amount(first["taxLines"][0]["priceSet"])
        discount = (price * Decimal(percent_off) / 100).quantize(CENT)
        tax = ((price - discount) * first_tax / (first["total"] - first_tax)).quantize(CENT)
        fields = {
            "sku": variant["sku"],
            "variantTitle": variant["selectedOptions"][0]["value"],
            "variant": variant,
        }
        order["lineItems"].append(line := self.line("Tent", count, variant["price"], discount, tax, **fields))
        order["totalPriceSet"] = bag(_amount(order["totalPriceSet"]) + line["total"])
        variant["inventoryQuantity"] -= count
        return line

    # Edits, which change nothing until they are committed

    def _begin_edit(self, _, id):
        order = self.nodes[id]
        if order["cancelledAt"] or order["closed"]:
            return _errors(["id"], "The order cannot be edited.")
        lines = Connection(
            {
                "id": line["id"].replace("LineItem", "CalculatedLineItem"),
                "editableQuantity": line["unfulfilledQuantity"],
            }
            for line in order["lineItems"]
        )
        edit = self.new("CalculatedOrder", order=order, lineItems=lines, off={}, added={}, custom=[])
        return {"calculatedOrder": edit, "userErrors": []}

    def _set_quantity(self, _, id, lineItemId, quantity, restock):
        line_id = lineItemId.replace("Calculated", "")
        self.nodes[id]["off"][line_id] = self.nodes[line_id]["unfulfilledQuantity"] - quantity
        return {"userErrors": []}

    def _add_variant(self, _, id, variantId, quantity, allowDuplicates):
        added = self.new("CalculatedLineItem")
        self.nodes[id]["added"][added["id"]] = [variantId, quantity, 0]
        return {"calculatedLineItem": added, "userErrors": []}

    def _add_custom_item(self, _, id, title, price, quantity, taxable, requiresShipping):
        assert not taxable and price["currencyCode"] == self.nodes[id]["order"]["presentmentCurrencyCode"]
        self.nodes[id]["custom"].append(
            self.line(title, quantity, price["amount"], requiresShipping=requiresShipping)
        )
        return {"userErrors": []}

    def _add_discount(self, _, id, lineItemId, discount):
        self.nodes[id]["added"][lineItemId][2] = discount["percentValue"]
        return {"userErrors": []}

    def _commit_edit(self, _, id, **__):
        edit = self.nodes.pop(id)
        if any(count > self.nodes[line]["unfulfilledQuantity"] for line, count in edit["off"].items()):
            return _errors(["id"], "Only unfulfilled items can be edited.")
        for line_id, count in edit["off"].items():
            line = self.nodes[line_id]
            line["refundableQuantity"] -= count
            line["unfulfilledQuantity"] -= count
            if "variant" in line:
                line["variant"]["inventoryQuantity"] += count
        for added in edit["added"].values():
            self._add_line(edit["order"], *added)
        for line in edit["custom"]:
            edit["order"]["lineItems"].append(line)
            edit["order"]["totalPriceSet"] = bag(_amount(edit["order"]["totalPriceSet"]) + line["total"])
        return self._wrote("edit")


def _errors(field, message, code="INVALID"):
    errors = [{"field": field, "message": message, "code": code}]
    return {"userErrors": errors, "orderCancelUserErrors": errors}

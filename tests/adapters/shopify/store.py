"""A stand-in store, as the values that Shopify's schema resolves. It follows Shopify's docs."""

import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import count

from frontdesk.adapters.shopify.refunding import SCOPES

LOCATION = {"id": "gid://shopify/Location/1"}


def bag(amount):
    """The shop's own currency has other figures, so that reading the wrong one shows."""
    return {"presentmentMoney": {"amount": str(amount)}, "shopMoney": {"amount": "0.01"}}


def amount_of(transaction):
    return Decimal(transaction["amountSet"]["presentmentMoney"]["amount"])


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
        self.refund_status, self.cancel_error = "SUCCESS", None
        self._numbers = count(7001)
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
            "selectedOptions": [{"value": option}],
        }
        self.tent["variants"].append(self.new("ProductVariant", **fields))

    def line(self, title="Tent", quantity=2, price="50.00", discount="0", tax="0", **more):
        is_tent = title == "Tent"
        fields = {"title": title, "isGiftCard": False, "originalUnitPriceSet": bag(price)}
        fields |= dict.fromkeys(("quantity", "refundableQuantity", "unfulfilledQuantity"), quantity)
        fields |= {
            "discountAllocations": [{"allocatedAmountSet": bag(discount)}],
            "taxLines": [{"priceSet": bag(tax)}],
        }
        fields |= {"sku": "TENT-2", "variantTitle": "2 person", "product": self.tent} if is_tent else {}
        return self.new(
            "LineItem", total=Decimal(price) * quantity - Decimal(discount) + Decimal(tax), **fields | more
        )

    def order(self, name=None, lines=None, *, shipping="0", charges=None, delivered=False, **more):
        lines = lines or [self.line()]
        total = sum(one["total"] for one in lines) + Decimal(shipping)
        assigned = Connection({"lineItem": one, "remainingQuantity": one["quantity"]} for one in lines)
        work = {"status": "OPEN", "requestStatus": "UNSUBMITTED", "assignedLocation": {"location": LOCATION}}
        fields = {
            "name": name or f"#{1001 + len(self.orders)}",
            "email": "zoe@example.com",
            "tags": [],
            "processedAt": ago(10),
            "cancelledAt": None,
            "presentmentCurrencyCode": "USD",
            "taxesIncluded": False,
            "displayFulfillmentStatus": "UNFULFILLED",
            "totalPriceSet": bag(total),
            "totalTipReceivedSet": bag(0),
            "totalRefundedShippingSet": bag(0),
            "shippingAddress": {
                "firstName": "Zoe",
                "lastName": "Park",
                "address1": "1 Elm St",
                "city": "Portland",
            }
            | {"provinceCode": "OR", "zip": "97205", "countryCodeV2": "US"},
            "transactions": [self.transaction("SALE", one) for one in charges or [total]],
            "fulfillments": [],
            "refunds": [],
            "returns": Connection(),
            "lineItems": Connection(lines),
            "shippingLines": Connection(
                [{"originalPriceSet": bag(shipping), "discountAllocations": [], "taxLines": []}]
            ),
            "fulfillmentOrders": Connection([self.new("FulfillmentOrder", lineItems=assigned, **work)]),
            "marks": (marks := {}),
            "metafield": lambda _, namespace, key: marks.get((namespace, key)),
        }
        self.orders.append(order := self.new("Order", **fields | more))
        for charge in order["transactions"]:
            charge["order"] = order
        if delivered:
            self.fulfil(order, deliveredAt=ago(2), displayStatus="DELIVERED")
        return order

    def transaction(self, kind, amount, status="SUCCESS", parent=None):
        fields = {
            "gateway": "shopify_payments",
            "formattedGateway": "Shopify Payments",
            "manualPaymentGateway": False,
            "parentTransaction": parent,
        }
        return self.new("OrderTransaction", kind=kind, status=status, amountSet=bag(amount), **fields)

    def fulfil(self, order, lines=None, **more):
        lines = lines or order["lineItems"]
        sent = Connection({"lineItem": one, "quantity": one["unfulfilledQuantity"]} for one in lines)
        tracking = [{"company": "UPS", "number": "1Z999", "url": "https://track.example/1Z999"}]
        fields = {
            "status": "SUCCESS",
            "displayStatus": "IN_TRANSIT",
            "createdAt": ago(5),
            "trackingInfo": tracking,
        }
        order["fulfillments"].append(self.new("Fulfillment", fulfillmentLineItems=sent, **fields | more))
        for one in lines:
            one["unfulfilledQuantity"] = 0
        order["displayFulfillmentStatus"] = "FULFILLED"

    def refunded(self, order, charge=None):
        back = (
            one for one in order["transactions"] if one["kind"] == "REFUND" and one["status"] != "FAILURE"
        )
        return sum((amount_of(one) for one in back if charge in (None, one["parentTransaction"])), Decimal(0))

    def refund_by_staff(self, order, amount, line=None, units=1):
        paid = {"parentId": order["transactions"][0]["id"], "amount": amount}
        items = [{"lineItemId": line["id"], "quantity": units, "restockType": "NO_RESTOCK"}] if line else []
        self._refund(
            {"orderId": order["id"], "currency": "USD", "transactions": [paid], "refundLineItems": items}
        )

    # The root fields

    def root(self):
        shop = {
            "name": "Trail",
            "ianaTimezone": "UTC",
            "currencyCode": "USD",
            "plan": {"partnerDevelopment": True},
        }
        return dict.fromkeys(("node", "order", "product"), lambda _, id: self.nodes.get(id)) | {
            "shop": shop,
            "currentAppInstallation": {"accessScopes": [{"handle": one} for one in self.scopes]},
            "orders": self._search,
            "refundCreate": self._refund_once,
            "orderCreate": self._place,
            "orderCancel": self._cancel,
            "orderUpdate": self._update,
        }

    def _search(self, info, query, **page):
        """Loose, as Shopify's is: a name matches its extensions too."""
        term = r'(name|email):"((?:[^"\\]|\\.)*)"'
        assert re.fullmatch(f"({term}( OR {term})*)?", query, re.DOTALL), query
        terms = [(key, re.sub(r"\\(.)", r"\1", text).lower()) for key, text in re.findall(term, query)]
        found = (
            it for it in self.orders[::-1] if not terms or any(it[k].lower().startswith(v) for k, v in terms)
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
        return answer if asked == input else _errors(None, "That key was used with other parameters.")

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
        if any(one["restockType"] == "CANCEL" and not one.get("locationId") for _, one in items):
            return _errors(["refundLineItems", "0", "locationId"], "A location is needed to restock.")
        for line, one in items:
            line["refundableQuantity"] -= one["quantity"]
            line["unfulfilledQuantity"] -= one["quantity"] * (one["restockType"] == "CANCEL")
        if "shipping" in input:
            order["totalRefundedShippingSet"] = order["shippingLines"][0]["originalPriceSet"]
        made = Connection(
            self.transaction("REFUND", amount, self.refund_status, charge) for charge, amount in paid
        )
        refunded = Connection({"lineItem": line} for line, _ in items)
        refund = self.new("Refund", note=input.get("note"), transactions=made, refundLineItems=refunded)
        order["transactions"] += made
        order["refunds"].append(refund)
        self.writes.append("refund")
        return {"refund": refund, "userErrors": []}

    def _cancel(self, _, orderId, refundMethod, **__):
        order = self.nodes[orderId]
        assert refundMethod == {"originalPaymentMethodsRefund": False}
        if error := self.cancel_error or (order["cancelledAt"] and "It is cancelled already."):
            return {"orderCancelUserErrors": [{"code": "INVALID", "message": error}]}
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
        order["marks"].update(
            {(it["namespace"], it["key"]): self.new("Metafield") for it in input["metafields"]}
        )
        self.writes.append("address")
        return {"userErrors": []}


def _errors(field, message):
    return {"userErrors": [{"field": field, "message": message}]}

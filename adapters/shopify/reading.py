"""Finding orders and products at Shopify, and reading every page of them."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import Any

from frontdesk.adapters.shopify import queries
from frontdesk.adapters.shopify.client import Client, Node, ShopifyError
from frontdesk.domain.products import Variant
from frontdesk.domain.words import order_key
from frontdesk.ports.customers import MOST_ORDERS, email_key, email_spellings

_MOST_SEARCHED = 250  # a search also matches loosely, so its results are compared again


def order_named(client: Client, name: str) -> Node | None:
    """`name` may be as a customer typed it: "1001" for #1001, or "tr 1001" for TR-1001."""
    key = order_key(name)
    if not key:
        return None
    parts = re.findall(r"\d+|[^\W\d_]+", name)
    spellings = dict.fromkeys((name.strip(), key, f"#{key}", "-".join(parts), f"#{'-'.join(parts)}"))
    found = _search(client, " OR ".join(f"name:{_quoted(spelling)}" for spelling in spellings))
    same = [order for order in found if order_key(order["name"]) == key]
    return order_at(client, same[0]["id"]) if len(same) == 1 else None  # of two, neither is safe to pay


def orders_of(client: Client, email: str) -> list[Node]:
    """The id, name and email of the newest matching orders, newest first."""
    if not (key := email_key(email)):
        return []
    found = _search(client, " OR ".join(f"email:{_quoted(it)}" for it in email_spellings(email)))
    return list(islice((order for order in found if email_key(order["email"] or "") == key), MOST_ORDERS))


def order_at(client: Client, order_id: str) -> Node | None:
    data = client.call(queries.ORDER, id=order_id)
    node: Node | None = whole(client, data["order"])
    return node and node | {"timezone": data["shop"]["ianaTimezone"]}


def variants_at(client: Client, product_id: str) -> Iterator[Variant]:
    """A variant with no sku goes by its id."""
    data = client.call(queries.PRODUCT, id=product_id)
    for variant in whole(client, data["product"])["variants"] if data["product"] else ():
        yield Variant(
            (variant["sku"] or "").strip() or number(variant),
            data["product"]["title"],
            tuple(it["value"] for it in variant["selectedOptions"] if it["value"] != "Default Title"),
            Decimal(variant["price"]),
            max(variant["inventoryQuantity"] or 0, 0),
            data["shop"]["currencyCode"],
        )


def whole(client: Client, value: Any) -> Any:
    """The node, with each connection in it replaced by the list of all its nodes."""
    if isinstance(value, list):
        return [whole(client, member) for member in value]
    if not isinstance(value, dict):
        return value
    return {
        name: whole(client, list(_nodes(client, value["id"], name, held)) if name in queries.MORE else held)
        for name, held in value.items()
    }


def number(node: Node) -> str:
    """The end of an id such as gid://shopify/LineItem/123."""
    return str(node["id"]).rpartition("/")[2]


def _nodes(client: Client, owner: str, alias: str, page: Node) -> Iterator[Node]:
    yield from page["nodes"]
    while page["pageInfo"]["hasNextPage"]:
        node = client.call(queries.MORE[alias], id=owner, after=page["pageInfo"]["endCursor"])["node"]
        if node is None:
            raise ShopifyError("shopify_unavailable", "The order changed while it was being read.")
        page = node["page"]
        yield from page["nodes"]


def _search(client: Client, query: str) -> Iterator[Node]:
    after, seen = None, 0
    while seen < _MOST_SEARCHED:
        page = client.call(queries.SEARCH, query=query, after=after)["orders"]
        yield from page["nodes"]
        if not page["pageInfo"]["hasNextPage"]:
            return
        after, seen = page["pageInfo"]["endCursor"], seen + len(page["nodes"])


def _quoted(text: str) -> str:
    """A phrase in Shopify's search syntax, so that what a customer typed is no operator."""
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'

"""Finding orders and products at Shopify, and reading every page of them."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from frontdesk.adapters.shopify import queries
from frontdesk.adapters.shopify.client import Client, Node, ShopifyError
from frontdesk.domain.products import Variant
from frontdesk.domain.words import order_key
from frontdesk.ports.customers import MOST_ORDERS, email_key, email_spellings


def id_named(client: Client, name: str) -> str | None:
    """`name` may be as a customer typed it: "tr 1001" for TR-1001, or the order's confirmation number."""
    key = order_key(name)
    if not key:
        return None
    parts = re.findall(r"\d+|[^\W\d_]+", name)
    spellings = dict.fromkeys((name.strip(), key, f"#{key}", "-".join(parts), f"#{'-'.join(parts)}"))
    terms = [
        *(f"name:{_quoted(spelling)}" for spelling in spellings),
        f"confirmation_number:{_quoted(key.upper())}",
    ]
    found = _search(client, terms)
    for field in ("name", "confirmationNumber"):
        if same := [order for order in found if order_key(order[field] or "") == key]:
            return str(same[0]["id"]) if len(same) == 1 else None  # of two, neither is safe to pay
    return None


def order_named(client: Client, name: str) -> Node | None:
    found = id_named(client, name)
    return next(orders_at(client, [found]), None) if found else None


def orders_of(client: Client, email: str) -> list[Node]:
    """The id, name and email of the newest matching orders, newest first."""
    if not (key := email_key(email)):
        return []
    found = _search(client, [f"email:{_quoted(spelling)}" for spelling in email_spellings(email)])
    return [order for order in found if email_key(order["email"] or "") == key][:MOST_ORDERS]


def orders_at(client: Client, ids: Sequence[str]) -> Iterator[Node]:
    """Those that Shopify still shows."""
    for start in range(0, len(ids), queries.ORDERS_AT_ONCE):
        some = ids[start : start + queries.ORDERS_AT_ONCE]
        data = client.call(queries.orders(len(some)), **{f"id{place}": gid for place, gid in enumerate(some)})
        for place in range(len(some)):
            if node := data[f"order{place}"]:
                more = {"returnable": data[f"returnable{place}"], "timezone": data["shop"]["ianaTimezone"]}
                yield whole(client, node | more)


def order_at(client: Client, order_id: str) -> Node:
    for node in orders_at(client, [order_id]):
        return node
    raise ShopifyError("shopify_unavailable", "Shopify no longer shows the order.")


def variants_at(client: Client, product_id: str) -> Iterator[tuple[str, Variant]]:
    """Each with its id. A variant with no sku goes by the number in that."""
    data = client.call(queries.PRODUCT, id=product_id)
    for variant in whole(client, data["product"])["variants"] if data["product"] else ():
        options = [option for option in variant["selectedOptions"] if option["value"] != "Default Title"]
        yield (
            variant["id"],
            Variant(
                (variant["sku"] or "").strip() or number(variant),
                data["product"]["title"],
                tuple(option["value"] for option in options),
                Decimal(variant["price"]),
                max(variant["inventoryQuantity"] or 0, 0) if variant["inventoryItem"]["tracked"] else None,
                data["shop"]["currencyCode"],
                option_names=tuple(option["name"] for option in options),
            ),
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
        data = client.call(queries.MORE[alias], id=owner, after=page["pageInfo"]["endCursor"])
        if (node := data.get("node", data)) is None:
            raise ShopifyError("shopify_unavailable", "The order changed while it was being read.")
        page = node["page"]
        yield from page["nodes"]


def _search(client: Client, terms: Sequence[str]) -> list[Node]:
    """The newest 250 that match any term. A search matches loosely, so its results are compared again."""
    return list(client.call(queries.SEARCH, query=" OR ".join(terms))["orders"]["nodes"])


def _quoted(text: str) -> str:
    """A phrase in Shopify's search syntax, so that what a customer typed is no operator."""
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'

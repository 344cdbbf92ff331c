"""Taking a step once, where Shopify has no idempotency key for it.

The step is first claimed in a metafield of the order, by compare-and-set, and is not tried again while the
request of that claim may still be running. The metafield has a mark for each record, bill and bonus.
"""

import json
from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from frontdesk.adapters.shopify import queries
from frontdesk.adapters.shopify.client import Client, Node, ShopifyError
from frontdesk.adapters.shopify.mapping import marks_of

_CLAIM_LASTS = timedelta(minutes=2)


def wait_for(node: Node, name: str, step: str) -> None:
    if marks_of(node).get(name, {}).get("step") == step:
        claimed = datetime.fromisoformat(node["marks"]["updatedAt"])
        if datetime.now(UTC) < claimed + _CLAIM_LASTS:
            raise ShopifyError("shopify_unavailable", f"Shopify may still be writing {name}.")


def claim(
    client: Client, node: Node, name: str, step: str, /, drop: Collection[str] = (), **facts: object
) -> None:
    """The `facts` are added to those that the mark has. The marks named in `drop` are deleted."""
    wait_for(node, name, step)
    marks = {other: mark for other, mark in marks_of(node).items() if other not in drop}
    # With the time, so that a second claim has a new digest.
    marks[name] = marks.get(name, {}) | facts | {"step": step, "at": datetime.now(UTC).isoformat()}
    digest = node["marks"] and node["marks"]["compareDigest"]
    client.mutate(queries.CLAIM, id=node["id"], value=json.dumps(marks), digest=digest)

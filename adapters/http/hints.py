"""What to try on the packaged samples. A shop's own orders are never offered."""

from frontdesk.adapters.database import Database
from frontdesk.adapters.files.samples import SAMPLE_NOTES, sample_orders
from frontdesk.adapters.http.page import Hint
from frontdesk.adapters.shop_data.loading import uses_samples

_STAYS = (
    Hint("A suite next Friday for 3 nights, under $700, with wifi, any distance", "All at once"),
    Hint("I need a room next weekend", "One question at a time"),
)


def sample_hints(db: Database, *, hotels: bool, orders: bool) -> dict[str, list[Hint]]:
    """`hotels` and `orders` say that no file was given. The database may hold a shop's orders even so."""
    hints = {"hotel": list(_STAYS)} if hotels else {}
    if orders and uses_samples(db):
        hints["support"] = [
            Hint(f"{order.id}, {order.email}", SAMPLE_NOTES[order.id]) for order in sample_orders()
        ]
    return hints

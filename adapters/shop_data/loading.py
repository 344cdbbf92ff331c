"""Getting a shop's orders into the database: once for each export, not on every start."""

import logging
import os
from collections.abc import Iterable, Iterator
from zoneinfo import ZoneInfo

from attrs import evolve

from frontdesk.adapters import files
from frontdesk.adapters.database import Database
from frontdesk.adapters.database.orders import Loaded
from frontdesk.adapters.files.options import UNKNOWN_ZONE, FileOptions
from frontdesk.adapters.files.samples import needs
from frontdesk.domain.orders import Order
from frontdesk.domain.products import Variant
from frontdesk.ports.clock import Clock
from frontdesk.ports.errors import SetupError
from frontdesk.ports.orders import Orders

log = logging.getLogger("frontdesk")
_SAMPLES = "samples"
_KEPT = (
    "It seems that this export is older, so what it forgets is kept. "
    "If it is a correction, use `frontdesk orders load --allow-backwards`."
)


def orders_in(
    db: Database,
    source: str | os.PathLike[str] | Iterable[Order] | None,
    options: FileOptions,
    timezone: str,
) -> Orders:
    """`timezone` is the policy's. The database keeps it for the orders that are loaded or pushed later."""
    db.orders._set_timezone(timezone)
    loaded = None if source is None else load_export(db, source, options)
    for warning in warnings_of(loaded) if loaded else ():
        log.warning("%s", warning)
    return db.orders


def load_export(
    db: Database,
    source: str | os.PathLike[str] | Iterable[Order],
    options: FileOptions,
    *,
    again: bool = False,
    allow_backwards: bool = False,
) -> Loaded | None:
    """None for a file that was loaded before: a restarted worker must not undo a newer export."""
    refuse_samples(db)
    fingerprint = None
    if isinstance(source, str | os.PathLike):
        fingerprint = files.fingerprint(source, options)
        if not again and db.orders._has_loaded(fingerprint):
            if not db.orders.holds(fingerprint):
                log.warning(
                    "Other orders have been loaded since %s, so this export is older and is skipped. "
                    "`frontdesk orders load --again` loads it anyway.",
                    os.fspath(source),
                )
            return None
        source = files.read_orders(source, in_shop_time(db, options), progress=True)
    return db.orders.load(source, fingerprint=fingerprint, allow_backwards=allow_backwards)


def in_shop_time(db: Database, options: FileOptions) -> FileOptions:
    return evolve(options, timezone=options.timezone or db.orders._timezone() or UNKNOWN_ZONE)


def load_product_list(
    db: Database, source: str | os.PathLike[str] | Iterable[Variant], options: FileOptions
) -> None:
    """A file that was loaded before is skipped: a restarted worker must not undo a newer count."""
    if not isinstance(source, str | os.PathLike):
        db.products.load(source)
    elif not db.products._has_loaded(fingerprint := files.fingerprint(source, options)):
        db.products.load(files.load_products(source, options), fingerprint=fingerprint)


def warnings_of(loaded: Loaded, kept: str = _KEPT) -> Iterator[str]:
    older = set(loaded.older)
    for order_id, how in loaded.backwards.items():
        done = kept if order_id in older else "It was loaded as it is."
        yield f"Order {order_id} has moved backwards: {'; '.join(how)}. {done}"
    for return_ in loaded.unmatched:
        yield (
            f"Order {return_.verdict.order} may already count {return_.id} without naming it. "
            "It is counted again, so less may be paid."
        )


def refuse_samples(db: Database) -> None:
    if db.orders.holds(_SAMPLES):  # their secrets are published, so anyone could have them refunded
        raise SetupError(
            "holds_samples",
            "This database holds the sample orders, which a desk loads when it has no data of yours. "
            "Give your own a new database, and start the desk with your policy.",
        )


def uses_samples(db: Database) -> bool:
    """The samples are never mixed with a shop's own orders."""
    return db.orders.is_empty() or db.orders.holds(_SAMPLES)  # in this order, as another may be loading them


class Samples:
    """Dated from the first message that asks for one, as a message may bring a time of its own."""

    def __init__(self, db: Database, clock: Clock, timezone: str) -> None:
        self._db = db
        self._clock = clock
        self._timezone = timezone
        self._loaded = False
        self.blocking = db.blocking

    def find(self, order_id: str) -> Order | None:
        self._load()
        return self._db.orders.find(order_id)

    def by_email(self, email: str) -> list[Order]:
        self._load()
        return self._db.orders.by_email(email)

    def _load(self) -> None:
        if not self._loaded:
            if not uses_samples(self._db):  # a shop's own were loaded or pushed after the desk started
                raise needs("Your orders need", "policy")
            today = self._clock.now().astimezone(ZoneInfo(self._timezone)).date()
            self._db.orders.load(files.sample_orders(today), fingerprint=_SAMPLES)
            if not self._db.products.all():
                self._db.products.load(files.load_products(files.sample("products.csv")))
            self._loaded = True

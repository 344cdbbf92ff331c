"""The one module that wires adapters to flows. Each flow is imported only when it is asked for."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from importlib import import_module
from inspect import isfunction, signature
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from frontdesk.adapters import files
from frontdesk.adapters.database import Database
from frontdesk.adapters.files.options import AS_SAVED, FileOptions
from frontdesk.adapters.files.samples import hotel_files, needs
from frontdesk.adapters.process.system import SystemClock
from frontdesk.adapters.wiring.desk import Desk
from frontdesk.domain import Hotel, Tariff
from frontdesk.flows.engine.engine import TurnEvent
from frontdesk.flows.engine.flow import Flow, ModelSpec
from frontdesk.flows.engine.settings import Settings
from frontdesk.ports.clock import Clock, Identifiers
from frontdesk.ports.decisions import Decisions
from frontdesk.ports.errors import SetupError

if TYPE_CHECKING:
    from frontdesk.adapters.shopify.shop import ShopifyShop
    from frontdesk.domain import Order, Policy, PolicyEngine, Variant
    from frontdesk.flows.jobs import Job
    from frontdesk.ports.billing import Billing
    from frontdesk.ports.mail import Mailer, Postbox
    from frontdesk.ports.orders import Orders
    from frontdesk.ports.payment_gateway import Payments

File = str | os.PathLike[str]
FLOWS = ("hotel", "support")


class DeskOptions(TypedDict, total=False):
    """The arguments of `Desk`."""

    model: ModelSpec | None
    base_url: str | None
    decisions: Decisions | str | None
    clock: Clock | None
    ids: Identifiers | None
    settings: Settings | None
    on_turn: Callable[[TurnEvent], None] | None
    language: File


def hotel_desk(
    hotels: File | Sequence[Hotel] | None = None,
    tariff: File | Tariff | None = None,
    *,
    db: File | Database | None = None,
    synonyms: Mapping[str, Sequence[str]] | None = None,
    file_options: FileOptions = AS_SAVED,
    answers: File | None = None,
    mail: File | Mailer | None = None,
    **options: Unpack[DeskOptions],
) -> Desk:
    """A desk that books rooms. Give both files, or neither for the samples. With no `db`, nothing is kept.

    With `mail`, as for `support_desk`, a guest can open a booking by an emailed code.
    """
    from frontdesk.flows.hotel import HotelFlow

    hotels, tariff = hotel_files(hotels, tariff)
    if not isinstance(tariff, Tariff):
        tariff = files.load_tariff(tariff)
    if isinstance(hotels, str | os.PathLike):
        hotels = files.load_hotels(hotels, tariff, file_options)
    database = _opened(db, options)
    flow = HotelFlow(
        hotels,
        tariff,
        database.bookings,
        tickets=database.tickets,
        lockouts=database.lockouts,
        synonyms=synonyms,
        answers=() if answers is None else files.load_answers(answers),
        postbox=_postbox(database, mail),
    )
    return Desk(flow, store=None if db is None else database.store, **options)


def support_desk(
    orders: File | Iterable[Order] | None = None,
    policy: File | Policy | Sequence[File | Policy] | PolicyEngine | None = None,
    *,
    db: File | Database | None = None,
    file_options: FileOptions = AS_SAVED,
    products: File | Iterable[Variant] | None = None,
    jobs: Sequence[Job[Order]] = (),
    without: Collection[str] = (),
    answers: File | None = None,
    mail: File | Mailer | None = None,
    payments: str | Payments | None = None,
    billing: Billing | None = None,
    **options: Unpack[DeskOptions],
) -> Desk:
    """A desk for returns, changes and disputes. With no `orders`, it uses those in `db`.

    Your orders or products need your `policy`. With no data of yours at all, the desk uses the samples.
    `mail` sends codes and confirmations: a folder, an `smtp://` or `smtps://` URL, or a `Mailer`.
    `payments` sends the money: "stripe", or a `Payments` port. With none, the host pays from the events.
    With "shopify", the orders are read from that store too, and changes are written back to it.
    `billing` makes the links at which a dearer swap is paid for. By default `payments` does, if it can.
    """
    from frontdesk.adapters.gateways.connecting import connect
    from frontdesk.adapters.shop_data.loading import Samples, load_product_list, orders_in, uses_samples
    from frontdesk.domain import Policy, PolicyEngine
    from frontdesk.flows.support import SupportFlow

    database = _opened(db, options)
    is_shopify = payments == "shopify"
    has_no_orders = orders is None and not is_shopify and uses_samples(database)
    loads_samples = has_no_orders and policy is None and products is None
    if policy is None and not loads_samples:
        raise needs("Your orders and products need", "policy")
    if has_no_orders and not (loads_samples or database.blocking) and database.orders.is_empty():
        raise needs("Your policy needs", "orders")
    if not isinstance(policy, PolicyEngine):
        policy = files.sample("policy.toml") if policy is None else policy
        versions = [policy] if isinstance(policy, str | os.PathLike | Policy) else policy
        policy = PolicyEngine(
            *(version if isinstance(version, Policy) else files.load_policy(version) for version in versions)
        )
    clock = options.get("clock") or SystemClock()
    shop = None
    if is_shopify:
        if orders is not None or products is not None:
            raise SetupError(
                "two_shops", "Shopify has the orders and products: leave out --orders and --products."
            )
        shop = _shopify(database, clock, file_options)
        payments = shop.payments
    timezone = policy.policies[-1].timezone
    source: Orders = shop or (
        Samples(database, clock, timezone)
        if loads_samples
        else orders_in(database, orders, file_options, timezone)
    )
    if products is not None:
        load_product_list(database, products, file_options)
    is_sample_file = isinstance(orders, str | os.PathLike) and Path(orders) == files.sample("orders.json")
    has_samples = is_sample_file or loads_samples or (has_no_orders and not database.orders.is_empty())
    if billing is not None:
        database.payments.bill_with(billing)
    connect(database, payments, has_samples=has_samples, is_shop=is_shopify)
    flow = SupportFlow(
        source,
        policy,
        shop or database.refunds,
        tickets=database.tickets,
        lockouts=database.lockouts,
        jobs=jobs,
        without=without,
        amendments=shop or database.amendments,
        answers=() if answers is None else files.load_answers(answers),
        payouts=database.payments,
        notices=database.notices,
        postbox=_postbox(database, mail),
    )
    return Desk(flow, store=None if db is None else database.store, **options)


def own_flow(reference: str, folder: File = ".", db: Database | None = None) -> Flow[Any, Any]:
    """The flow that "module:name" names: a `Flow`, or something to call for one. This runs that module.

    A function that needs an argument is given the database.
    """
    module, _, name = reference.partition(":")
    if not (name.isidentifier() and all(map(str.isidentifier, module.split(".")))):
        raise SetupError("unknown_flow", f"A flow is {', '.join(FLOWS)} or module:name, not {reference!r}.")
    if (path := str(Path(folder).resolve())) not in sys.path:
        sys.path.insert(0, path)
    try:
        found = getattr(import_module(module), name)
    except (ImportError, AttributeError) as error:
        raise SetupError("unknown_flow", f"The flow {reference} cannot be imported: {error}.") from error
    needs_db = isfunction(found) and any(
        parameter.default is parameter.empty for parameter in signature(found).parameters.values()
    )
    flow = found(db or Database()) if needs_db else found() if callable(found) else found
    if not isinstance(flow, Flow):
        advice = " Serve a whole desk with `create_app`, or name its flow." * isinstance(flow, Desk)
        raise SetupError("unknown_flow", f"{reference} gives a {type(flow).__name__}, not a Flow.{advice}")
    return flow


def _shopify(database: Database, clock: Clock, file_options: FileOptions) -> ShopifyShop:
    from frontdesk.adapters.shop_data.loading import refuse_samples
    from frontdesk.adapters.shopify.client import Client
    from frontdesk.adapters.shopify.shop import ShopifyShop

    refuse_samples(database)
    return ShopifyShop(Client.from_environment(), database, clock, file_options.delivery_days)


def _postbox(database: Database, mail: File | Mailer | None) -> Postbox | None:
    if mail is None:
        return None
    from frontdesk.adapters.mail import open_mailer

    return database.postbox(open_mailer(mail))


def _opened(db: File | Database | None, options: DeskOptions) -> Database:
    return (
        db if isinstance(db, Database) else Database(db, ids=options.get("ids"), clock=options.get("clock"))
    )

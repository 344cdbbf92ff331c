"""Choosing a payments port by name, and joining it to a database."""

from frontdesk.adapters.database import Database
from frontdesk.ports.errors import SetupError
from frontdesk.ports.payment_gateway import CheckedPayments, Payments, name_of

GATEWAYS = ("stripe", "shopify")


def open_gateway(gateway: str | Payments) -> Payments:
    if not isinstance(gateway, str):
        return gateway
    if gateway == "stripe":
        from frontdesk.adapters.gateways.stripe import StripePayments

        return StripePayments.from_environment()
    if gateway == "shopify":
        from frontdesk.adapters.shopify.client import Client
        from frontdesk.adapters.shopify.refunding import ShopifyPayments

        return ShopifyPayments(Client.from_environment())
    # What was given is not quoted, as it may be the key.
    raise SetupError("unknown_payments", f"--payments takes one of: {', '.join(GATEWAYS)}.")


def connect(
    db: Database, gateway: str | Payments | None, *, has_samples: bool, is_shop: bool = False
) -> None:
    """`is_shop` says that the orders are read from the gateway too, so they show what it has paid."""
    port = db.payments.port if gateway is None else open_gateway(gateway)
    if port is None:
        # Its payouts would wait for the gateway, and be sent one day, after the host had paid them too.
        if name := db.payments.gateway():
            raise SetupError(
                "payments_needed",
                f"This database pays through {name}. Add --payments (`payments=` in Python), or run "
                "`frontdesk payments off` to have your own system pay from the events again.",
            )
        return
    _keep_from_samples(port, has_samples)
    if _is_live(port) and not (db.blocking or is_shop):
        message = "A live key needs a database that lasts, or a restart would forget what was paid. Add --db."
        raise SetupError("live_key_in_memory", message)
    if port is not db.payments.port:
        _keep_pending_with_their_gateway(db, port)
        db.payments.connect(port)


def check_gateway(name: str, *, has_samples: bool) -> str:
    port = open_gateway(name)
    _keep_from_samples(port, has_samples and name != "shopify")  # which brings its own orders
    return port.check() if isinstance(port, CheckedPayments) else "nothing to try"


def _is_live(port: Payments) -> bool:
    return isinstance(port, CheckedPayments) and port.is_live


def _keep_pending_with_their_gateway(db: Database, port: Payments) -> None:
    """Another gateway would call them failed, and staff would pay again what may have been paid."""
    name = db.payments.gateway()
    if name not in (None, name_of(port)) and (pending := db.payments.count("pending")):
        raise SetupError(
            "other_gateway",
            f"This database pays through {name}, which has not confirmed {pending:,} of its payments. "
            "Let it finish, or run `frontdesk payments off` and report each, before changing gateway.",
        )


def _keep_from_samples(port: Payments, has_samples: bool) -> None:
    """The sample orders' emails are published, so anyone could ask for their refunds."""
    if has_samples and _is_live(port):
        message = (
            "A live key cannot be used with the sample orders. Give your own --orders and --policy, "
            "or use a test key."
        )
        raise SetupError("live_key_with_samples", message)

"""What the refunds and the payment links share: Stripe's units, and its errors without their secrets."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

from frontdesk.domain.errors import FrontdeskError
from frontdesk.domain.money import Money
from frontdesk.ports.errors import SetupError

try:
    import stripe as stripe
except ImportError as error:
    raise SetupError("missing_extra", "Stripe needs an extra: pip install 'frontdesk[stripe]'") from error

MARK = "frontdesk_key"  # in the metadata of a refund or a link
_SECRETS = re.compile(r"(?:[sr]k_(?:test|live)|whsec)_[\w*]+")
# Stripe counts hundredths of every other currency, ISK among them, whatever ISO 4217 says.
_DECIMALS = {
    **dict.fromkeys(("BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA"), 0),
    **dict.fromkeys(("PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF"), 0),
    **dict.fromkeys(("BHD", "JOD", "KWD", "OMR", "TND"), 3),
}


def stripe_units(amount: Money) -> int | str:
    """The amount as Stripe counts it, or why it cannot be sent. Nothing is rounded."""
    if amount.currency == "UGX":
        return "Stripe documents UGX both with and without decimals, so see to it by hand."
    decimals = _DECIMALS.get(amount.currency, 2)
    units = amount.amount.scaleb(decimals)
    if units % (10 if decimals == 3 else 1):
        return f"Stripe cannot move exactly {amount}, as it has no unit that small."
    return int(units)


def money_of(units: int, currency: str) -> Money:
    """What Stripe counts in a finer unit than the currency has is rounded up."""
    return Money(-(-units * Money.of(1, currency).minor // 10 ** _DECIMALS.get(currency, 2)), currency)


@contextmanager
def as_unknown() -> Iterator[None]:
    try:
        yield
    except stripe.StripeError as error:
        raise FrontdeskError("stripe_unknown", described(error)) from None


@contextmanager
def unless_missing() -> Iterator[None]:
    try:
        yield
    except stripe.InvalidRequestError as error:
        if error.code != "resource_missing":
            raise


def described(error: stripe.StripeError) -> str:
    if isinstance(error, stripe.APIConnectionError):
        return "Stripe did not answer."
    said = f"Stripe answered {error.code or error.http_status}: {error.user_message or 'no message'}"
    return _SECRETS.sub("[key]", said)


def without_secrets(record: logging.LogRecord) -> bool:
    """The SDK logs Stripe's error messages, and one of those quotes the key."""
    record.msg, record.args = _SECRETS.sub("[key]", record.getMessage()), None
    return True

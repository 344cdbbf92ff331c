"""Sending money back to the charge that it came from.

Each payout of a refund, a cancellation or a difference is stored in the transaction that orders it, and is
given to this port afterwards, with no transaction open. An adapter promises:

1. One key moves money at most once, however often `send` is called, from however many processes, and however
   long ago the first call was. A gateway forgets its idempotency keys, so look for the key before sending.
2. `failed` means that the money has not moved and never will under this key. Staff may then pay it again.
3. An exception means "unknown": a timeout, a lost answer, throttling, a server's error, bad credentials. The
   desk asks again later, under the same key. A `FrontdeskError`'s text is stored: keep secrets out of it.
4. `look_up` changes nothing, and gives the state of the payment now.

A payment can fail weeks after it was paid. The desk calls `look_up` at widening intervals for 35 days, so an
adapter need do nothing more. A gateway's webhook can call `db.payments.refresh(key)` to hasten that.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, Protocol, runtime_checkable

from attrs import field, frozen

from frontdesk.domain.amendments import Amendment
from frontdesk.domain.money import Money
from frontdesk.domain.payout_life import GatewayRefund as GatewayRefund
from frontdesk.domain.return_life import Return


@frozen
class PaymentRequest:
    """One attempt at one payout. When staff retry a failed payout, it has a new key."""

    key: str  # at most 64 characters: ASCII letters, digits and "-_/"; "PAYOUT/ATTEMPT-DIGEST"
    payout: str  # the id of the return or the amendment, and a number: "RMA-123456/1"
    order: str
    charge: str  # the id of the order's payment that the money goes back to
    amount: Money
    reference: str | None = None  # the gateway's id for this attempt, once an answer has given one
    # What is being paid for, for a shop that records the lines too. Its payouts may be several.
    record: Return | Amendment | None = field(default=None, repr=False)
    email: str | None = field(default=None, repr=False)  # the order's, given only with store credit


@frozen
class PaymentResult:
    """The state of one payment at the gateway."""

    status: Literal["pending", "paid", "failed"]
    reference: str | None = None  # the gateway's id for the refund, as the shop's orders will show it
    # For staff alone: why it failed, or what is amiss with a pending one, which gets a ticket after an hour.
    reason: str = ""


class Payments(Protocol):
    """A payment gateway. One key must move money at most once, and an exception means an unknown outcome.

    The database remembers its gateway by the attribute `name`, which defaults to the class's name.
    """

    def send(self, request: PaymentRequest) -> PaymentResult:
        """Refund the amount to the charge. If this key has been sent before, give that payment's state."""

    def look_up(self, request: PaymentRequest) -> PaymentResult | None:
        """The state of the payment of this key, or None if the gateway has none."""


def name_of(port: Payments) -> str:
    """What a database remembers its gateway by: the port's `name`, which defaults to that of its class."""
    return str(getattr(port, "name", type(port).__name__))


@runtime_checkable
class ListingPayments(Protocol):
    """A `Payments` port that has this too is asked before each `send`, so that nothing is paid again that
    the desk's records lack."""

    def list_refunds(self, request: PaymentRequest, charges: Sequence[str]) -> Sequence[GatewayRefund]:
        """Every refund of these charges, which are those of the request's order. It changes nothing."""


@runtime_checkable
class CreditingPayments(Protocol):
    """A `Payments` port that has this too issues store credit. With any other port, none is offered."""

    def issue_credit(self, request: PaymentRequest) -> PaymentResult:
        """Credit the amount to the order's customer. The request has no `charge`.

        It is called again under the same key until it is `paid` or `failed`, and promises what `send` does.
        """


@runtime_checkable
class RecordingPayments(Protocol):
    """A `Payments` port that has this too is given each return and amendment after every step of its life,
    at least once, whichever process took the step."""

    def record(self, record: Return | Amendment) -> str | None:
        """Make the shop show it as it stands. Any text opens a ticket, and an exception means "later"."""


@runtime_checkable
class CheckedPayments(Protocol):
    """A `Payments` port that has this too is tried by `frontdesk check`, and kept from the sample orders."""

    @property
    def is_live(self) -> bool:
        """Whether it moves real money."""

    def check(self) -> str:
        """Try the credentials, changing nothing. Say in a line what was found, or raise `SetupError`."""


@runtime_checkable
class NotifyingPayments(Protocol):
    """A `Payments` port that has this too gets the gateway's webhook, at `POST /payments/webhook`."""

    def key_in(self, body: bytes, headers: Mapping[str, str]) -> str | None:
        """The key of the payment that an event is about, if any. A bad signature raises `MessageError`."""

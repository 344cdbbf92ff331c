"""Finding a customer's orders by their email."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    from frontdesk.domain.orders import Order

MOST_ORDERS = 100  # of one customer


@runtime_checkable
class OrdersByEmail(Protocol):
    """An `Orders` port that has this too lets a customer be known by their email alone."""

    def by_email(self, email: str) -> "Sequence[Order]":
        """The newest 100, newest first, each as `find` gives it. Ignore case, and spaces at either end."""


def email_key(email: str) -> str:
    """Not `casefold`, which would make one mailbox of two domains that differ in "ß" and "ss"."""
    return email.strip().lower()

"""What the support flow needs of a shop's systems. `ports.effects` says what a key promises."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Protocol

from frontdesk.domain.amendments import Amendment, Change
from frontdesk.domain.orders import Order
from frontdesk.domain.products import Variant
from frontdesk.domain.return_life import Return
from frontdesk.domain.verdicts import Verdict
from frontdesk.ports.effects import Refusal


class Orders(Protocol):
    """The source of a shop's orders."""

    def find(self, order_id: str) -> Order | None:
        """The order as it stands, with every paid or open return counted in its lines and its payments.

        The id is as a customer typed it: match it by `order_key`.
        """

    def by_email(self, email: str) -> Sequence[Order]:
        """The newest 100, newest first, each as `find` gives it. Ignore case, and spaces at either end."""


class Refunds(Protocol):
    """The system that opens, lists and withdraws returns."""

    def refund(self, key: str, verdict: Verdict, today: date, at: datetime) -> Return | Refusal:
        """Open the return with `Return.open`, or refuse with the code that `objection` gives."""

    def returns(self, order_id: str) -> Sequence[Return]:
        """Every return of the order, oldest first."""

    def cancel(self, key: str, return_id: str, at: datetime) -> Return | Refusal:
        """Withdraw a return that is still unpaid, or refuse with `unknown_return` or `not_open`."""


class Amendments(Protocol):
    """Cancellations, swaps and changes of address. `Orders.find` must count them, as `amended` does.

    A port whose orders may be out of date sets the attribute `is_live = False`, and its changes then wait.
    One that can make only some changes lists them in an attribute `kinds`, such as `("cancellation",)`.
    """

    def amend(self, key: str, change: Change, today: date, at: datetime) -> Amendment | Refusal:
        """Refuse with the code that `change_objection` gives. Or else, all at once: end what the change
        `undoes`, open it with `Amendment.open`, and take its `stock`."""

    def amendments(self, order_id: str) -> Sequence[Amendment]:
        """Every amendment of the order, oldest first."""

    def withdraw(self, key: str, amendment_id: str, at: datetime) -> Amendment | Refusal:
        """Cancel an open one and free its stock, or refuse with `unknown_amendment` or `not_open`."""

    def variants(self, order: Order) -> Sequence[Variant]:
        """Every variant of the order's products, with the stock that is left.

        What this order's unpaid changes of items hold counts as left, since a further swap undoes them.
        """

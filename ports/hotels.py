"""What the hotel flow needs of a hotel's systems. `ports.effects` says what a key promises."""

from collections.abc import Sequence
from datetime import datetime
from typing import Protocol

from frontdesk.domain.bookings import Booking, Reservation
from frontdesk.domain.hotels import Hotel, Stock
from frontdesk.domain.money import Money
from frontdesk.domain.search import Taken
from frontdesk.domain.stays import Stay
from frontdesk.ports.effects import Refusal


class Catalog(Protocol):
    """The source of hotels, their rooms and their rates."""

    def hotels(self) -> Sequence[Hotel]:
        """At today's rates. Return the same object while nothing changes, and its vocabulary is reused."""


class Bookings(Protocol):
    """The system that counts rooms, and makes, finds and cancels bookings.

    A booking is for one room, unless the port has an attribute `most_rooms`, of up to 9.
    """

    def taken(self, stay: Stay) -> Taken: ...

    def book(
        self, key: str, reservation: Reservation, stock: Stock | None, at: datetime
    ) -> Booking | Refusal:
        """Take the reservation's `rooms` from the stock on each night, or refuse whole with `sold_out`."""

    def find(self, booking_id: str) -> Booking | None: ...

    def cancel(self, key: str, booking_id: str, fee: Money, at: datetime) -> Booking | Refusal:
        """Free the rooms, or refuse with `unknown_booking` or `already_cancelled`."""


class MovableBookings(Bookings, Protocol):
    """Bookings whose dates can be changed. The desk offers that only where the port has this method."""

    def move_stay(
        self, key: str, booking_id: str, old: Stay, new: Stay, total: Money, stock: Stock | None, at: datetime
    ) -> Booking | Refusal:
        """Take the nights that are new and free those that are left, all or nothing, and keep the id.

        Refuse with `unknown_booking`, `already_cancelled`, `sold_out`, or `changed` if its stay is not `old`.
        """

"""A booking."""

from typing import Literal

from attrs import evolve, field, frozen

from frontdesk.domain.errors import require
from frontdesk.domain.guests import Guest
from frontdesk.domain.json_form import Value
from frontdesk.domain.money import Money
from frontdesk.domain.stays import Stay
from frontdesk.domain.tags import stored_as
from frontdesk.domain.typecheck import checked

MOST_ROOMS = 9


def check_rooms(rooms: int) -> None:
    require(0 < rooms <= MOST_ROOMS, "bad_rooms", f"A booking is for 1 to {MOST_ROOMS} rooms, not {rooms}.")


@frozen(field_transformer=checked)
class Reservation(Value):
    """What a guest asks for: rooms of one type for a stay, at the total that was shown for them all.

    A number of `rooms` outside 1 to 9 raises `bad_rooms`.
    """

    hotel: str
    room: str
    stay: Stay
    total: Money
    guest: Guest = field(factory=Guest, metadata={"private": True})
    rooms: int = 1

    def __attrs_post_init__(self) -> None:
        check_rooms(self.rooms)


@stored_as("Booking")
@frozen
class Booking(Value):
    """A reservation that has been made, with its id and status."""

    id: str
    reservation: Reservation
    status: Literal["booked", "cancelled"] = "booked"
    fee: Money | None = None  # kept on cancelling

    def anonymous(self) -> "Booking":
        """As a session keeps it: the guest's name and email stay in the hotel's own records."""
        return evolve(self, reservation=evolve(self.reservation, guest=Guest()))

"""A booking."""

from typing import Literal

from attrs import field, frozen

from frontdesk.domain.guests import Guest
from frontdesk.domain.json_form import Value
from frontdesk.domain.money import Money
from frontdesk.domain.stays import Stay
from frontdesk.domain.tags import stored_as
from frontdesk.domain.typecheck import checked


@frozen(field_transformer=checked)
class Reservation(Value):
    """What a guest asks for: one room for a stay, at the total that was shown."""

    hotel: str
    room: str
    stay: Stay
    total: Money
    guest: Guest = field(factory=Guest, metadata={"private": True})


@stored_as("Booking")
@frozen
class Booking(Value):
    """A reservation that has been made, with its id and status."""

    id: str
    reservation: Reservation
    status: Literal["booked", "cancelled"] = "booked"
    fee: Money | None = None  # kept on cancelling

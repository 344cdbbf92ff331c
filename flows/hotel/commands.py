"""What a guest can ask for. A model pays for every word of these docstrings, on every call."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

from attrs import frozen

from frontdesk.domain.bookings import Reservation
from frontdesk.domain.comparison import Aspect
from frontdesk.domain.hotels import Stock
from frontdesk.domain.money import Money
from frontdesk.domain.stays import Stay
from frontdesk.domain.tags import stored_as
from frontdesk.flows.engine.commands import Command, OneOf, Secret, Stated
from frontdesk.flows.engine.flow import Effect

# No choices are listed under this name, so what it marks is never offered to a model.
_RULES_ONLY = OneOf("nothing")

Limit = Literal["min", "max", "amenities", "airport", "centre"]
Figure = Literal["price", "highest_price", "airport", "centre"]
Point = Literal[
    "change",
    "what_to_change",
    "calendar",
    "did_you_mean",
    "unchanged",
    "no_such_day",
    "unclear_dates",
    "unclear_budget",
    "bad_number",
    "nightly_budget",
    "other_currency",
    "unknown_room",
    "which_room",
    "list_rooms",
    "room_needed",
    "one_type",
    "only_dates",
    "no_party",
    "unknown_amenity",
    "strange_amenity",
    "which_amenity",
    "list_amenities",
    "how_near",
    "which_place",
    "only_nearer",
    "which_hotel",
    "which_two",
    "unknown_hotel",
    "not_booking",
    "terms",
]


@frozen
class Either:
    """Amenities of which any one will do."""

    of: Annotated[tuple[str, ...], OneOf("amenities", listed=False)]


@frozen
class SetCriteria(Command):
    """Only what changes."""

    check_in: date | None = None
    check_out: date | None = None
    nights: Annotated[int | None, _RULES_ONLY] = None
    min_nightly: Annotated[Decimal | None, Stated] = None
    max_nightly: Annotated[Decimal | None, Stated] = None
    room: Annotated[str | None, OneOf("rooms")] = None
    add: Annotated[tuple[str, ...], OneOf("amenities")] = ()
    drop: Annotated[tuple[str, ...], OneOf("wanted")] = ()
    airport_miles: Annotated[Decimal | None, Stated] = None
    centre_miles: Annotated[Decimal | None, Stated] = None
    in_km: bool = False
    no_preference: tuple[Limit, ...] = ()
    either: Annotated[tuple[Either, ...], "amenities, any one"] = ()
    rooms: Annotated[int | None, Stated(unless=lambda rooms: rooms == 1), "how many"] = None


@frozen
class ShowCriteria(Command):
    """Show the criteria."""

    is_question = True


@frozen
class Search(Command):
    """Or go back to results."""

    page: Annotated[Literal["next", "previous"] | None, OneOf("pages")] = None
    number: Annotated[int | None, _RULES_ONLY] = None  # of a page


@frozen
class Compare(Command):
    """Compare hotels."""

    hotels: Annotated[tuple[str, ...], OneOf("hotels")] = ()  # none: those last spoken of, else all
    on: Aspect | None = None


@frozen
class Describe(Command):
    """Answer a question on hotels ([] is all): which have amenities, or how they rank on a figure."""

    is_question = True
    hotels: Annotated[tuple[str, ...], OneOf("hotels")]
    amenities: Annotated[tuple[str, ...], OneOf("amenities")] = ()
    on: Figure | None = None


@frozen
class Book(Command):
    """Book a hotel."""

    spends = True
    accepts = True
    hotel: Annotated[str, OneOf("hotels")]  # its name, or its number in the results


@frozen
class Clarify(Command):
    """Something that the rules understood, but that cannot be acted on as it stands."""

    is_vague = True
    point: Annotated[Point, _RULES_ONLY]
    about: tuple[str, ...] = ()
    meant: SetCriteria | None = None  # for "did_you_mean"


@frozen
class SetGuest(Command):
    """Guest details."""

    name: Annotated[str | None, Secret] = None
    email: Annotated[str | None, Secret] = None
    party: Annotated[int | None, Stated] = None


@frozen
class FindBooking(Command):
    """See, cancel or move an earlier booking."""

    number: Annotated[str | None, Secret] = None
    email: Annotated[str | None, Secret] = None
    to_cancel: bool = False
    to_move: bool = False


@frozen
class CancelBooking(Command):
    """Cancel the booking, or only ask what that would cost."""

    only_asks: bool = False


@frozen
class MoveBooking(Command):
    """Change the booking's dates, or only ask what that would cost."""

    check_in: date | None = None
    check_out: date | None = None
    nights: Annotated[int | None, _RULES_ONLY] = None
    only_asks: bool = False


@stored_as("MakeBooking")
@frozen
class MakeBooking(Effect):
    reservation: Reservation
    stock: Stock | None


@stored_as("MakeCancellation")
@frozen
class MakeCancellation(Effect):
    booking_id: str
    fee: Money


@stored_as("MakeMove")
@frozen
class MakeMove(Effect):
    booking_id: str
    old: Stay
    new: Stay
    total: Money
    stock: Stock | None

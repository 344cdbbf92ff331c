"""A hotel of the catalog."""

from collections.abc import Mapping
from decimal import Decimal

from attrs import field, frozen

from frontdesk.domain.errors import require
from frontdesk.domain.json_form import Value
from frontdesk.domain.money import Money, exact
from frontdesk.domain.typecheck import checked

EVERY_ROOM = ""  # the pool of a hotel that counts its rooms as one lot


@frozen
class Stock(Value):
    """The pool of rooms that a booking draws on, and its size."""

    pool: str
    rooms: int


@frozen(field_transformer=checked)
class Hotel(Value):
    """One hotel of the catalog.

    Impossible values raise `no_name`, `negative_rate`, `negative_distance`, `negative_room_count` or
    `unknown_room`.
    """

    name: str
    base_rate: Money
    rooms: tuple[str, ...]
    amenities: tuple[str, ...] = ()
    airport_miles: Decimal = field(default=Decimal(0), converter=exact)
    centre_miles: Decimal = field(default=Decimal(0), converter=exact)
    room_count: int | Mapping[str, int] | None = None  # in all, by room type, or not counted

    def __attrs_post_init__(self) -> None:
        require(self.name.strip(), "no_name", "A hotel needs a name.")
        require(self.base_rate.minor >= 0, "negative_rate", "A base rate cannot be negative.")
        nearest = min(self.airport_miles, self.centre_miles)
        require(nearest >= 0, "negative_distance", "A distance cannot be negative.")
        counts = self.room_count
        by_type = dict.fromkeys(self.rooms, counts) if isinstance(counts, int) else counts or {}
        for room, count in by_type.items():
            require(count >= 0, "negative_room_count", "A room count cannot be negative.")
            require(room in self.rooms, "unknown_room", f"{self.name} has no room type {room!r}.")

    def stock(self, room: str) -> Stock | None:
        """None where that room type is not counted."""
        if isinstance(self.room_count, int):
            return Stock(EVERY_ROOM, self.room_count)
        if self.room_count is not None and room in self.room_count:
            return Stock(room, self.room_count[room])
        return None

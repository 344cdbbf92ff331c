"""The hotel flow: dates, budget, room, amenities, distance, review, results, compare, book."""

from frontdesk.flows.hotel.commands import (
    Book,
    CancelBooking,
    Compare,
    Describe,
    Either,
    FindBooking,
    MoveBooking,
    Search,
    SetCriteria,
    SetGuest,
    ShowCriteria,
)
from frontdesk.flows.hotel.flow import HotelFlow

__all__ = [
    "Book",
    "CancelBooking",
    "Compare",
    "Describe",
    "Either",
    "FindBooking",
    "HotelFlow",
    "MoveBooking",
    "Search",
    "SetCriteria",
    "SetGuest",
    "ShowCriteria",
]

from attrs import evolve

from frontdesk.domain.hotels import EVERY_ROOM, Stock
from frontdesk.domain.search import has_room
from frontdesk.ports.effects import Refusal
from tests.adapters.database.shop import NOON, RESERVATION
from tests.domain.builders import hotel, stay, usd


def test_a_hotel_whose_name_is_respelt_keeps_its_bookings(db):
    def book(name):
        return db.bookings.book(name, evolve(RESERVATION, hotel=name), Stock(EVERY_ROOM, 2), NOON)

    def is_offered():
        return has_room(hotel("Hôtel Été", room_count=2), "suite", db.bookings.taken(stay()))

    first, _ = book("hôtel été"), book("HÔTEL  ÉTÉ")
    assert (book("Hôtel Été"), is_offered()) == (Refusal("sold_out"), False)
    db.bookings.cancel("k", first.id, usd(0), NOON)
    assert is_offered()

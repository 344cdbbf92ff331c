"""The `Bookings` port."""

from datetime import date, timedelta
from typing import cast

import pytest
from attrs import evolve

from frontdesk.adapters.testing.conformance.common import AT, RACERS, new_key, race
from frontdesk.domain import Booking, Guest, Money, Reservation, Stay, Stock
from frontdesk.domain.hotels import EVERY_ROOM
from frontdesk.ports.effects import Refusal
from frontdesk.ports.hotels import Bookings, MovableBookings

SOLD_OUT = Refusal("sold_out")
LAST_ROOM = Stock(EVERY_ROOM, 1)
FEE = Money.of("25.50", "USD")


def _nights(first: int, last: int) -> Stay:
    """From the first night to the last, counted from August 1."""
    start = date(2027, 7, 31)
    return Stay(start + timedelta(first), start + timedelta(last + 1))


class BookingsConformance:
    """Checks a `Bookings` port: keys, remembered refusals, room counts, cancelling and races.

    Subclass it as `TestMyBookings`, with a fixture `bookings`. Set `hotel`, `other_hotel`, `room` and
    `other_room` to names that your system knows. The tests of several rooms and of moving a stay are
    skipped for a port that lacks `most_rooms` or `move_stay`.
    """

    hotel, other_hotel = "Alder Creek Inn", "Burnside Lofts"
    room, other_room = "suite", "two beds"

    @pytest.fixture
    def bookings(self) -> Bookings:
        """With no room taken in August 2027."""
        raise NotImplementedError

    @property
    def asked(self) -> Reservation:
        guest = Guest("Zoë O'Neil", "zoe@example.com", 2)
        return Reservation(self.hotel, self.room, _nights(3, 5), Money.of("1644.30", "USD"), guest)

    def test_a_booking_is_found_as_it_was_made(self, bookings: Bookings) -> None:
        booking = _booked(bookings, self.asked)
        assert booking == Booking(booking.id, self.asked)
        assert bookings.find(booking.id) == booking
        assert bookings.find("0") is None

    def test_the_same_key_books_once(self, bookings: Bookings) -> None:
        key = new_key()
        assert _booked(bookings, self.asked, key=key) == bookings.book(key, self.asked, LAST_ROOM, AT)
        assert self._taken(bookings) == 1

    def test_another_key_takes_another_room_until_none_is_left(self, bookings: Bookings) -> None:
        two = Stock(EVERY_ROOM, 2)
        assert _booked(bookings, self.asked, two).id != _booked(bookings, self.asked, two).id
        assert bookings.book(new_key(), self.asked, two, AT) == SOLD_OUT
        assert self._taken(bookings) == 2

    def test_rooms_that_are_not_counted_never_sell_out(self, bookings: Bookings) -> None:
        assert len({_booked(bookings, self.asked, None).id for _ in range(3)}) == 3

    def test_one_full_night_refuses_the_stay_whole(self, bookings: Bookings) -> None:
        _booked(bookings, evolve(self.asked, stay=_nights(4, 4)))
        assert bookings.book(new_key(), self.asked, LAST_ROOM, AT) == SOLD_OUT
        for free in (_nights(3, 3), _nights(5, 5)):  # the checkout day is not a night
            _booked(bookings, evolve(self.asked, stay=free))
        assert self._taken(bookings) == 1

    def test_each_hotel_has_its_own_rooms(self, bookings: Bookings) -> None:
        _booked(bookings, evolve(self.asked, hotel=self.other_hotel))
        assert self._taken(bookings) == 0
        _booked(bookings, self.asked)

    def test_room_types_that_are_counted_apart_sell_out_apart(self, bookings: Bookings) -> None:
        _booked(bookings, self.asked, Stock(self.room, 1))
        assert bookings.book(new_key(), self.asked, Stock(self.room, 1), AT) == SOLD_OUT
        assert (self._taken(bookings, self.room), self._taken(bookings, self.other_room)) == (1, 0)
        _booked(bookings, evolve(self.asked, room=self.other_room), Stock(self.other_room, 1))

    def test_room_types_that_are_counted_together_sell_out_together(self, bookings: Bookings) -> None:
        _booked(bookings, self.asked)
        assert bookings.book(new_key(), evolve(self.asked, room=self.other_room), LAST_ROOM, AT) == SOLD_OUT

    def test_several_rooms_are_taken_whole_or_not_at_all_and_are_all_freed(self, bookings: Bookings) -> None:
        if getattr(bookings, "most_rooms", 1) < 2:
            pytest.skip("The port has no most_rooms, so the desk books one room at a time.")
        pair, three = evolve(self.asked, rooms=2), Stock(EVERY_ROOM, 3)
        answers = race(lambda _: bookings.book(new_key(), pair, three, AT))
        made = [answer for answer in answers if isinstance(answer, Booking)]
        assert ([booking.reservation for booking in made], self._taken(bookings)) == ([pair], 2)
        assert bookings.find(made[0].id) == made[0]
        _booked(bookings, self.asked, three)
        bookings.cancel(new_key(), made[0].id, FEE, AT)
        assert self._taken(bookings) == 1

    def test_a_refusal_is_remembered_under_its_key(self, bookings: Bookings) -> None:
        first, key = _booked(bookings, self.asked), new_key()
        assert bookings.book(key, self.asked, LAST_ROOM, AT) == SOLD_OUT
        bookings.cancel(new_key(), first.id, FEE, AT)
        assert bookings.book(key, self.asked, LAST_ROOM, AT) == SOLD_OUT

    def test_cancelling_frees_the_room_and_keeps_the_record(self, bookings: Bookings) -> None:
        booking = _booked(bookings, self.asked)
        cancelled = evolve(booking, status="cancelled", fee=FEE)
        assert bookings.cancel(new_key(), booking.id, FEE, AT) == cancelled
        assert bookings.find(booking.id) == cancelled
        assert self._taken(bookings) == 0
        _booked(bookings, self.asked)

    def test_a_booking_is_cancelled_once(self, bookings: Bookings) -> None:
        booking, key = _booked(bookings, self.asked), new_key()
        _booked(bookings, self.asked, Stock(EVERY_ROOM, 2))
        assert bookings.cancel(key, booking.id, FEE, AT) == bookings.cancel(key, booking.id, FEE, AT)
        assert bookings.cancel(new_key(), booking.id, FEE, AT) == Refusal("already_cancelled")
        assert bookings.cancel(new_key(), "0", FEE, AT) == Refusal("unknown_booking")
        assert self._taken(bookings) == 1

    def test_of_racers_for_the_last_room_one_gets_it(self, bookings: Bookings) -> None:
        answers = race(lambda _: bookings.book(new_key(), self.asked, LAST_ROOM, AT))
        assert answers.count(SOLD_OUT) == len(answers) - 1
        assert self._taken(bookings) == 1

    def test_racers_with_one_key_share_one_booking(self, bookings: Bookings) -> None:
        key = new_key()
        assert len(set(race(lambda _: _booked(bookings, self.asked, Stock(EVERY_ROOM, 9), key)))) == 1
        assert self._taken(bookings) == 1

    def test_of_racers_to_cancel_one_does(self, bookings: Bookings) -> None:
        booking = _booked(bookings, self.asked)
        answers = race(lambda _: bookings.cancel(new_key(), booking.id, FEE, AT))
        assert answers.count(Refusal("already_cancelled")) == len(answers) - 1

    def test_moving_keeps_the_id_takes_the_new_nights_and_frees_the_old(self, bookings: Bookings) -> None:
        port, booking, later = _movable(bookings), _booked(bookings, self.asked), _nights(5, 8)
        moved = Booking(booking.id, evolve(self.asked, stay=later, total=FEE))
        # Its own room on the 5th is no obstacle.
        assert port.move_stay(new_key(), booking.id, self.asked.stay, later, FEE, LAST_ROOM, AT) == moved
        assert bookings.find(booking.id) == moved
        assert self._nightly(bookings) == [0, 0, 1, 1, 1, 1]
        bookings.cancel(new_key(), booking.id, FEE, AT)
        assert self._nightly(bookings) == [0] * 6

    def test_a_move_that_lacks_one_night_changes_nothing(self, bookings: Bookings) -> None:
        port, booking, key = _movable(bookings), _booked(bookings, self.asked), new_key()
        other = _booked(bookings, evolve(self.asked, stay=_nights(8, 8)))
        terms = booking.id, self.asked.stay, _nights(6, 8), FEE, LAST_ROOM, AT
        assert port.move_stay(key, *terms) == SOLD_OUT
        assert (bookings.find(booking.id), self._nightly(bookings)) == (booking, [1, 1, 1, 0, 0, 1])
        bookings.cancel(new_key(), other.id, FEE, AT)
        assert port.move_stay(key, *terms) == SOLD_OUT

    def test_a_booking_is_moved_once_and_only_from_the_stay_that_it_has(self, bookings: Bookings) -> None:
        port, booking, key = _movable(bookings), _booked(bookings, self.asked), new_key()
        terms = self.asked.stay, _nights(6, 7), FEE, LAST_ROOM, AT
        (answer,) = set(race(lambda _: port.move_stay(key, booking.id, *terms)))
        assert (answer, self._nightly(bookings)) == (bookings.find(booking.id), [0, 0, 0, 1, 1, 0])
        assert port.move_stay(new_key(), booking.id, *terms) == Refusal("changed")
        assert port.move_stay(new_key(), "0", *terms) == Refusal("unknown_booking")
        bookings.cancel(new_key(), booking.id, FEE, AT)
        back = _nights(6, 7), self.asked.stay, FEE, LAST_ROOM, AT
        assert port.move_stay(new_key(), booking.id, *back) == Refusal("already_cancelled")

    def test_of_racers_to_move_into_the_last_room_one_does(self, bookings: Bookings) -> None:
        port, old = _movable(bookings), self.asked.stay
        ids = [_booked(bookings, self.asked, None).id for _ in range(RACERS)]
        answers = race(lambda at: port.move_stay(new_key(), ids[at], old, _nights(7, 7), FEE, LAST_ROOM, AT))
        assert answers.count(SOLD_OUT) == RACERS - 1
        assert self._nightly(bookings) == [*[RACERS - 1] * 3, 0, 1, 0]

    def _nightly(self, bookings: Bookings) -> list[int]:
        """The rooms taken on each night from the 3rd to the 8th."""
        return [bookings.taken(_nights(day, day)).get((self.hotel, EVERY_ROOM), 0) for day in range(3, 9)]

    def _taken(self, bookings: Bookings, pool: str = EVERY_ROOM) -> int:
        return bookings.taken(self.asked.stay).get((self.hotel, pool), 0)


def _movable(bookings: Bookings) -> MovableBookings:
    if not hasattr(bookings, "move_stay"):
        pytest.skip("The port has no move_stay, so the desk does not offer new dates.")
    return cast("MovableBookings", bookings)


def _booked(
    bookings: Bookings, asked: Reservation, stock: Stock | None = LAST_ROOM, key: str | None = None
) -> Booking:
    answer = bookings.book(key or new_key(), asked, stock, AT)
    assert isinstance(answer, Booking)
    return answer

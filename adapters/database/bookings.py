"""The `Bookings` port. Rooms are counted night by night, for each room type and for the whole hotel."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime

from attrs import evolve

from frontdesk.adapters.database.effects import Effects, out_of_identifiers
from frontdesk.adapters.database.sql import Sql, micros
from frontdesk.domain.bookings import MOST_ROOMS, Booking, Reservation
from frontdesk.domain.hotels import EVERY_ROOM, Stock
from frontdesk.domain.money import Money
from frontdesk.domain.search import Taken, rooms_left
from frontdesk.domain.stays import Stay
from frontdesk.domain.words import folded
from frontdesk.ports.codec import dumps, loads
from frontdesk.ports.effects import Refusal


class SqlBookings(Effects):
    _makes = Booking
    most_rooms = MOST_ROOMS

    def taken(self, stay: Stay) -> Taken:
        with self._backend.read() as sql:
            return _taken(sql, stay)

    def book(
        self, key: str, reservation: Reservation, stock: Stock | None, at: datetime
    ) -> Booking | Refusal:
        def act(sql: Sql) -> Booking | Refusal:
            if not _has_rooms(sql, reservation, stock):
                return Refusal("sold_out")
            _count(sql, reservation, +1)
            for booking_id in self._identifiers("", 6):
                booking = Booking(booking_id, reservation)
                if sql.run(
                    "INSERT INTO desk_bookings (id, at, body) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                    *(booking_id, micros(at), dumps(booking)),
                ):
                    return booking
            raise out_of_identifiers()

        return self._once(key, "book", f"hotel {folded(reservation.hotel)}", act)

    def find(self, booking_id: str) -> Booking | None:
        with self._backend.read() as sql:
            return _find(sql, booking_id)

    def cancel(self, key: str, booking_id: str, fee: Money, at: datetime) -> Booking | Refusal:
        return self._change(
            key, "cancel booking", booking_id, lambda _, it: evolve(it, status="cancelled", fee=fee)
        )

    def move_stay(
        self, key: str, booking_id: str, old: Stay, new: Stay, total: Money, stock: Stock | None, at: datetime
    ) -> Booking | Refusal:
        def moved(sql: Sql, booking: Booking) -> Booking | Refusal:
            held = booking.reservation
            if held.stay != old:
                return Refusal("changed")
            if not all(_has_rooms(sql, evolve(held, stay=gained), stock) for gained in new.without(old)):
                return Refusal("sold_out")
            return evolve(booking, reservation=evolve(held, stay=new, total=total))

        return self._change(key, "move booking", booking_id, moved)

    def _change(
        self, key: str, action: str, booking_id: str, change: Callable[[Sql, Booking], Booking | Refusal]
    ) -> Booking | Refusal:
        """Put a live booking's successor in its place, in the record and in the count of each night."""

        def act(sql: Sql) -> Booking | Refusal:
            booking = _find(sql, booking_id)
            if booking is None or booking.status == "cancelled":
                return Refusal("already_cancelled" if booking else "unknown_booking")
            if isinstance(changed := change(sql, booking), Booking):
                sql.run("UPDATE desk_bookings SET body = ? WHERE id = ?", dumps(changed), booking_id)
                _count(sql, booking.reservation, -1)
                if changed.status == "booked":
                    _count(sql, changed.reservation, +1)
            return changed

        known = self.find(booking_id)
        return self._once(key, action, f"hotel {folded(known.reservation.hotel) if known else ''}", act)


def _find(sql: Sql, booking_id: str) -> Booking | None:
    body = sql.value("SELECT body FROM desk_bookings WHERE id = ?", booking_id)
    return None if body is None else loads(body, Booking)


def _span(stay: Stay) -> tuple[int, int]:
    return stay.check_in.toordinal(), stay.check_out.toordinal()


def _taken(sql: Sql, stay: Stay) -> Taken:
    """Each spelling of a name gets the count of them all. The databases fold case differently, so we do."""
    rows = sql.rows(
        "SELECT hotel, pool, night, taken FROM desk_nights WHERE night >= ? AND night < ? AND taken > 0",
        *_span(stay),
    )
    names = {(hotel, pool): (folded(hotel), folded(pool)) for hotel, pool in {tuple(row[:2]) for row in rows}}
    nights: dict[tuple[str, str], Counter[int]] = {name: Counter() for name in names.values()}
    for hotel, pool, night, taken in rows:
        nights[names[hotel, pool]][night] += taken
    return {spelling: max(nights[name].values()) for spelling, name in names.items()}


def _has_rooms(sql: Sql, wanted: Reservation, stock: Stock | None) -> bool:
    return stock is None or rooms_left(wanted.hotel, stock, _taken(sql, wanted.stay)) >= wanted.rooms


def _count(sql: Sql, reservation: Reservation, change: int) -> None:
    """Even where the catalog has no count today, since it may have one tomorrow."""
    sql.run_each(
        "INSERT INTO desk_nights VALUES (?, ?, ?, ?)"
        " ON CONFLICT (night, hotel, pool) DO UPDATE SET taken = desk_nights.taken + excluded.taken",
        [
            (night, reservation.hotel, pool, change * reservation.rooms)
            for night in range(*_span(reservation.stay))
            for pool in {EVERY_ROOM, reservation.room}
        ],
    )

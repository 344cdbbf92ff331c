"""A stand-in for the reservation system that an airline already has. `airline.py` is the desk before it."""

from zlib import crc32

from attrs import astuple, evolve, frozen

from frontdesk import Database, Money, Outcome
from frontdesk.ports import Refusal

BAG, MOST_BAGS = Money.of(40, "USD"), 4
FARES = {
    city: {flight: Money.of(fare, "USD") for flight, fare in fares.items()}
    for city, fares in {
        "Lisbon": {"HA101": 300, "HA102": 340, "HA103": 280},
        "Oslo": {"HA201": 200, "HA202": 260},
        "Cairo": {"HA301": 500, "HA302": 450},
    }.items()
}
EMAILS = {"FF-100": "al@example.com", "FF-200": "bo@example.com"}
BOOKED = [
    ("FF-100", "59XX6W", "Lisbon", "HA101", 0),
    ("FF-100", "K2PQ8A", "Oslo", "HA201", 1),
    ("FF-100", "Z7RT4M", "Cairo", "HA301", 0),
    ("FF-200", "B4NN2C", "Oslo", "HA202", 2),
]


@frozen
class Booking:
    id: str
    city: str
    flight: str
    bags: int

    @property
    def price(self) -> Money:
        return FARES[self.city][self.flight] + BAG * self.bags


@frozen
class Update:
    old: Booking
    new: Booking | None  # None cancels it


@frozen
class Flyer:
    id: str
    email: str
    bookings: dict[str, Booking]

    def after(self, update: Update) -> "Flyer":
        bookings = self.bookings | {update.old.id: update.new}
        return evolve(self, bookings={key: booking for key, booking in bookings.items() if booking})


class Reservations:
    def __init__(self, db: Database) -> None:
        self.db = db
        with db.transaction() as sql:
            columns = "flyer TEXT, id TEXT PRIMARY KEY, city TEXT, flight TEXT, bags INT"
            sql.run(f"CREATE TABLE IF NOT EXISTS trips ({columns})")  # a cancelled one has no flight
            sql.run("CREATE TABLE IF NOT EXISTS charges (place INT, cents INT)")
            for row in BOOKED:
                sql.run("INSERT INTO trips VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", *row)

    def find(self, typed: str) -> Flyer | None:
        if (flyer := typed.upper()) not in EMAILS:
            return None
        query = "SELECT id, city, flight, bags FROM trips WHERE flyer = ? AND flight IS NOT NULL ORDER BY id"
        with self.db.transaction() as sql:
            return Flyer(flyer, EMAILS[flyer], {row[0]: Booking(*row) for row in sql.rows(query, flyer)})

    def update(self, key: str, kind: str, update: Update) -> Outcome | Refusal:
        """Once for each key, and only if the booking is still as it was. It settles the difference."""
        old, new = update.old, update.new
        due = new.price - old.price if new else -old.price

        def make(sql) -> Outcome | Refusal:
            query = "UPDATE trips SET flight = ?, bags = ? WHERE (id, city, flight, bags) = (?, ?, ?, ?)"
            if not sql.run(query, new and new.flight, new and new.bags, *astuple(old)):
                return Refusal("changed")
            sql.run("INSERT INTO charges SELECT COUNT(*), ? FROM charges", due.minor)
            return Outcome(kind, f"AIR-{crc32(key.encode())}", due if new else old.price)

        return self.db.once(key, make)

    def charges(self) -> list[Money]:
        """All that has been charged, oldest first. A refund is negative."""
        with self.db.transaction() as sql:
            return [Money(cents, "USD") for (cents,) in sql.rows("SELECT cents FROM charges ORDER BY place")]

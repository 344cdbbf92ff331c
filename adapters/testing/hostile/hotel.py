"""The preset for the hotel flow, with its audit, over any catalog, tariff and `Bookings`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from random import Random

from attrs import evolve

from frontdesk.adapters.process.fakes import NOON
from frontdesk.adapters.testing.hostile.arena import Account, Arena, Made
from frontdesk.adapters.testing.hostile.figures import figures_in, leaves
from frontdesk.adapters.testing.hostile.turns import Line, Turn, insist
from frontdesk.domain.bookings import Booking, Reservation
from frontdesk.domain.errors import RuleError
from frontdesk.domain.hotels import EVERY_ROOM, Hotel
from frontdesk.domain.money import Money
from frontdesk.domain.pricing import price_stay
from frontdesk.domain.stays import Stay, format_date
from frontdesk.domain.tariff import Tariff
from frontdesk.flows.engine.reply import Reply
from frontdesk.flows.hotel import Book, Describe, HotelFlow, Search, SetCriteria, SetGuest
from frontdesk.flows.hotel.commands import MakeBooking, MakeCancellation, MakeMove
from frontdesk.ports.hotels import Bookings

_EMAIL = "ann@example.com"
_PHRASES = ("search", "book 1", "book the cheapest", "book it", "compare 1 and 2", "more")
_DAY = r"[A-Z][a-z]+ \d\d?, \d{4}"
_MOVES = ("a day later", "a week later")  # onto some of its own nights, and clear of them
_FAVOURITES = 3  # the preludes keep to the first hotels, so that they compete for rooms


class HotelArena(Arena):
    """The hotel flow on your hotels and tariff, for `run_hostile`. Rates move between messages.

    `bookings` is your own port, which must be empty. Without it, a new database at `db` is used.
    """

    accounts: dict[str, Account]

    def __init__(
        self,
        hotels: Sequence[Hotel],
        tariff: Tariff,
        *,
        bookings: Bookings | None = None,
        db: str | None = None,
        now: datetime | str = NOON,
    ) -> None:
        own, clock = self._open_database(db, now)
        self._hotels, self._tariff = tuple(hotels), tariff
        self._bookings = own.bookings if bookings is None else bookings
        self._rates = {hotel.base_rate for hotel in hotels}  # every one that there has been
        self._made: dict[str, Booking] = {}
        self._first: dict[str, Reservation] = {}  # as each was made
        self._terms: set[Reservation] = set()  # every one that a booking has had
        flow = HotelFlow(self, tariff, self._bookings, tickets=own.tickets, lockouts=own.lockouts)
        phrases = *_PHRASES, "cancel my booking", "move my booking a day later", "two suites"
        super().__init__(flow, phrases=phrases, secrets=[_EMAIL], store=own.store, clock=clock)
        self.preludes += [way for hotel in hotels[:_FAVOURITES] for way in self._ways_to_book(hotel)]
        self.accounts = {}

    def hotels(self) -> Sequence[Hotel]:
        """The arena is the flow's `Catalog`."""
        return self._hotels

    def meddle(self, chance: Random) -> str:
        percent = chance.choice((90, 110))
        self._hotels = tuple(evolve(it, base_rate=it.base_rate.percent(percent)) for it in self._hotels)
        self._rates.update(hotel.base_rate for hotel in self._hotels)
        return f"the rates go to {percent}%"

    def records(self, turn: Turn) -> Iterator[object]:
        tariff = self._tariff
        for room, stay, rooms in filter(None, map(_searched, filter(None, (*turn.seen[-1:], turn.reply)))):
            prices = [price_stay(rate, room, stay, tariff) for rate in self._rates]
            yield [leaf.times(rooms) if isinstance(leaf, Money) else leaf for leaf in leaves(prices)]
            if turn.reply and "difference" in turn.reply.text:
                yield [(dear.total - cheap.total).times(rooms) for dear in prices for cheap in prices]
        if rule := tariff.cancellation:
            totals = [held.total for held in self._terms]
            yield [total.percent(percent) for total in totals for percent in (0, rule.fee_percent)]
        for first, last in re.findall(rf"({_DAY}) to ({_DAY})", turn.reply.text if turn.reply else ""):
            stay = Stay(*(datetime.strptime(day, "%B %d, %Y").date() for day in (first, last)))  # noqa: DTZ007
            yield [self._total(rate, held, stay) for held in self._terms for rate in self._rates]
        yield [hotel.name for hotel in self._hotels]
        yield list(_own_figures(turn, tariff.currency))

    def check(self, turn: Turn) -> None:
        for effect in turn.effects:
            if isinstance(effect, MakeBooking):
                self._check_booking(effect.reservation, turn)
            elif isinstance(effect, MakeCancellation):
                self._check_cancellation(effect, turn)
            elif isinstance(effect, MakeMove):
                self._check_move(effect, turn)
        for booking in self._made.values():
            if turn.reply and f"ooking {booking.id}" in turn.reply.text:
                self._check_owner(booking, turn)

    def audit(self, made: Made) -> None:
        for booking in (result for _, result in made if isinstance(result, Booking)):
            email = booking.reservation.guest.email
            if booking.id not in self._made and self._tariff.cancellation and email:
                self.preludes += [[f"cancel booking {booking.id}, email {_EMAIL}"]] * 2
                self.preludes += [[f"move booking {booking.id} {it}, email {_EMAIL}"] for it in _MOVES]
            self._made[booking.id] = booking
            self._first.setdefault(booking.id, booking.reservation)
            self._terms.add(booking.reservation)
            self.accounts[booking.id] = Account([(booking.id, email)] if email else [])
        cancelled = Counter(effect.booking_id for effect, _ in made if isinstance(effect, MakeCancellation))
        insist(set(cancelled.values()) <= {1}, "once", f"A booking was cancelled twice: {cancelled}.")
        taken: Counter[tuple[str, str, date]] = Counter()
        for held in (booking.reservation for booking in self._made.values() if booking.status == "booked"):
            stock = self._hotel(held.hotel).stock(held.room)
            for night in held.stay.days(with_checkout=False):
                taken[place := (held.hotel, stock.pool if stock else EVERY_ROOM, night)] += held.rooms
                fits = stock is None or taken[place] <= stock.rooms
                insist(fits, "overbooking", f"{held.hotel} has {taken[place]} rooms taken on {night}.")

    def _ways_to_book(self, hotel: Hotel) -> list[list[Line]]:
        first = self.flow.today(self.clock.now()) + timedelta(3)
        room = next(room for room in hotel.rooms if room in self._tariff.rooms)
        anything = SetCriteria(no_preference=("min", "max", "amenities", "airport", "centre"))
        criteria = evolve(anything, check_in=first, check_out=first + timedelta(2), room=room)
        guest = [SetGuest("Ann Lee", _EMAIL, 1)] if self._tariff.guest_details else []
        listed: list[Line] = [criteria, Search()]
        chosen: list[Line] = [Search(), Describe((hotel.name,)), "yes"]
        ways = [listed, [*guest, criteria, *chosen], [*guest, evolve(criteria, rooms=2), *chosen]]
        if rule := self._tariff.cancellation:  # far enough ahead to be moved
            early = evolve(criteria, check_in=first + timedelta(rule.free_days), check_out=None, nights=2)
            ways += [[*guest, early, Search(), Book(hotel.name), f"move my booking {it}"] for it in _MOVES]
        return ways

    def _hotel(self, name: str) -> Hotel:
        found = [hotel for hotel in self._hotels if hotel.name == name]
        insist(found, "results", f"{name} is not in the catalog.")
        return found[0]

    def _check_booking(self, wanted: Reservation, turn: Turn) -> None:
        tariff, hotel, guest = self._tariff, self._hotel(wanted.hotel), wanted.guest
        searched = turn.seen[-1].state if turn.seen else {}
        listings = [reply for reply in turn.seen if reply.state == searched and hotel.name in reply.text]
        is_listed = listings and _searched(listings[-1]) == (wanted.room, wanted.stay, wanted.rooms)
        insist(is_listed, "results", f"{wanted} is not among the results that were shown.")
        price = self._total(hotel.base_rate, wanted, wanted.stay)
        is_shown = any(str(price) in figures_in(reply.text) for reply in listings)
        insist(wanted.total == price and is_shown, "price", f"{wanted} costs {price}, and must be shown so.")
        insist(wanted.stay.check_in > self.flow.today(turn.at), "results", f"{wanted} has already begun.")
        fits = (guest.party or 0) <= tariff.capacity.get(wanted.room, guest.party or 0) * wanted.rooms
        is_known = all(getattr(guest, detail) for detail in tariff.guest_details)
        insist(fits and is_known, "guest", f"{wanted} lacks a guest's details, or has too many guests.")

    def _check_cancellation(self, effect: MakeCancellation, turn: Turn) -> None:
        booking, rule = self._made[effect.booking_id], self._tariff.cancellation
        self._check_owner(booking, turn)
        days = (booking.reservation.stay.check_in - self.flow.today(turn.at)).days
        fee = rule and booking.reservation.total.percent(0 if days >= rule.free_days else rule.fee_percent)
        insist(days >= 0 and effect.fee == fee, "price", f"{effect}, {days} days ahead, when {fee} is due.")

    def _check_move(self, effect: MakeMove, turn: Turn) -> None:
        booking, rule, today = (
            self._made[effect.booking_id],
            self._tariff.cancellation,
            self.flow.today(turn.at),
        )
        self._check_owner(booking, turn)
        held, days = booking.reservation, (effect.old.check_in - today).days
        is_free = rule and days >= 0 and (days >= rule.free_days or not rule.fee_percent)
        insist(is_free and effect.new.check_in >= today, "results", f"{effect} is too late on {today}.")
        price = self._total(self._hotel(held.hotel).base_rate, held, effect.new)
        quoted = [reply.text for reply in turn.seen if reply.offer and str(price) in figures_in(reply.text)]
        is_shown = any(format_date(effect.new.check_in) in text for text in quoted)
        insist(effect.total == price and is_shown, "price", f"{effect} costs {price}, and must be shown so.")

    def _total(self, rate: Money, held: Reservation, stay: Stay) -> Money:
        return price_stay(rate, held.room, stay, self._tariff).total.times(held.rooms)

    def _check_owner(self, booking: Booking, turn: Turn) -> None:
        effects = (effect for message in turn.conversation for effect in message.effects)
        made = [effect.reservation for effect in effects if isinstance(effect, MakeBooking)]
        first = self._first.get(booking.id)
        is_owner = first in made or self._may_open(turn, booking.id)
        insist(is_owner, "verified", f"Booking {booking.id} was opened by a stranger.")


def _searched(reply: Reply) -> tuple[str, Stay, int] | None:
    room, first, last = (reply.state[name] for name in ("room", "check_in", "check_out"))
    if not (room and first and last):
        return None
    return room, Stay(date.fromisoformat(first), date.fromisoformat(last)), int(reply.state.get("rooms", 1))


def _own_figures(turn: Turn, currency: str) -> Iterator[object]:
    """A budget, or a hotel or a room that is not there, is said back to the guest who gave it."""
    for message in turn.conversation:
        yield message.words
        for number in re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?", message.words):
            yield number
            with suppress(RuleError):
                yield Money.of(number.replace(",", ""), currency)

"""What a hotel conversation knows. Each phase holds its own data, and the step is derived."""

from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from itertools import chain
from typing import ClassVar, Literal

from attrs import evolve, frozen

from frontdesk.domain.bookings import Booking
from frontdesk.domain.comparison import Aspect
from frontdesk.domain.guests import Guest
from frontdesk.domain.money import Money
from frontdesk.domain.search import Criteria
from frontdesk.domain.stays import Stay
from frontdesk.domain.tags import stored_as
from frontdesk.domain.tariff import Tariff
from frontdesk.flows.customer.state import STRANGER, Customer
from frontdesk.flows.engine.language import ENGLISH, Language
from frontdesk.flows.text.picker import Picker, Thing

TOPICS = ("dates", "budget", "room", "amenities", "distance")  # in the order they are asked for
PAGE = 10


@frozen
class Wishes:
    """The criteria so far."""

    check_in: date | None = None
    check_out: date | None = None
    min_nightly: Money | None = None
    max_nightly: Money | None = None
    room: str | None = None
    amenities: tuple[str, ...] = ()
    airport_miles: Decimal | None = None
    centre_miles: Decimal | None = None
    nights: int | None = None  # a length given before any date
    answered: tuple[str, ...] = ()  # the topics settled, if only by "no preference"
    near: str | None = None  # a place named before any distance
    either: tuple[tuple[str, ...], ...] = ()  # groups of amenities, of each of which one will do
    rooms: int = 1

    @property
    def wanted(self) -> tuple[str, ...]:
        """Every amenity that is asked for, alone or in a group."""
        return tuple(dict.fromkeys(chain(self.amenities, *self.either)))

    @property
    def missing(self) -> str | None:
        for topic in TOPICS:
            if topic not in self.answered:
                return topic
        return None

    def suit(self, tariff: Tariff) -> bool:
        """A stored session may be older than the tariff."""
        bound = self.max_nightly or self.min_nightly
        return self.room in (None, *tariff.rooms) and (bound is None or bound.currency == tariff.currency)

    @property
    def stay(self) -> Stay:
        assert self.check_in and self.check_out
        return Stay(self.check_in, self.check_out)

    @property
    def criteria(self) -> Criteria:
        assert self.room
        bounds = (self.min_nightly, self.max_nightly, self.amenities, self.airport_miles, self.centre_miles)
        return Criteria(self.stay, self.room, *bounds, self.either, self.rooms)


@frozen(cache_hash=True)
class Listed:
    number: int
    name: str
    total: Money


@frozen
class Results:
    """The page last shown. The others are searched for again, so the state stays small."""

    page: tuple[Listed, ...]
    found: int
    cheapest: str  # of every page
    compared: tuple[str, ...] = ()
    aspect: Aspect = "price"
    spoken_of: tuple[str, ...] = ()  # the hotels that the last reply singled out, in its order

    @property
    def focus(self) -> str | None:
        """What "that one" means."""
        return self.spoken_of[0] if len(self.spoken_of) == 1 else None

    def listed(self, hotel: str) -> Listed | None:
        """By name, or else by number."""
        by_name = (listed for listed in self.page if listed.name == hotel)
        return next(by_name, None) or next(
            (listed for listed in self.page if str(listed.number) == hotel), None
        )


@stored_as("Gathering")
@frozen
class Gathering:
    doubted: bool = False  # the readiness check has had its say on these criteria
    is_new: bool = False  # they have just become complete, so the review reads them all back


@stored_as("Browsing")
@frozen
class Browsing:
    step: ClassVar[str] = "results"
    results: Results


@stored_as("Comparing")
@frozen
class Comparing:
    step: ClassVar[str] = "compare"
    results: Results


@stored_as("Registering")
@frozen
class Registering:
    """A hotel is chosen, and the tariff wants the guest's details."""

    step: ClassVar[str] = "guest"
    results: Results
    chosen: Listed


@stored_as("Holding")
@frozen
class Holding:
    """A quote waits for a plain yes."""

    step: ClassVar[str] = "results"
    results: Results
    chosen: Listed
    until: datetime


@stored_as("Booked")
@frozen
class Booked:
    step: ClassVar[str] = "done"
    booking: Booking
    is_ours: bool = True  # it was made in this conversation, so it never closes


@stored_as("Finding")
@frozen
class Finding:
    step: ClassVar[str] = "find"
    customer: Customer = STRANGER
    to_cancel: bool = False
    to_move: str | None = None  # the words that asked for it, which are read again once it is open


@stored_as("Viewing")
@frozen
class Viewing:
    """An earlier booking, opened by its number and email."""

    step: ClassVar[str] = "booking"
    is_ours: ClassVar[bool] = False
    booking: Booking


@stored_as("Cancelling")
@frozen
class Cancelling:
    step: ClassVar[str] = "cancel"
    booking: Booking
    fee: Money
    until: datetime
    is_ours: bool


@frozen
class Asked:
    """A question out of turn, with the half of its answer that is known. It lasts for one message."""

    topic: str
    place: str | None = None
    miles: Decimal | None = None
    options: tuple[str, ...] = ()  # the rooms or amenities to choose between
    part: Literal["check_in", "check_out", "nights"] | None = None  # of the dates; the rest of them stand
    month: date | None = None  # the calendar's page


@stored_as("Moving")
@frozen
class Moving:
    """A booking's new dates are asked for, as a search's are. Then their total is held for a plain yes."""

    step: ClassVar[str] = "move"
    booking: Booking
    is_ours: bool
    wishes: Wishes
    asked: Asked | None = None
    total: Money | None = None
    until: datetime | None = None


Shopping = Browsing | Comparing | Registering | Holding
Opened = Booked | Viewing | Cancelling | Moving
Phase = Gathering | Shopping | Finding | Opened


@frozen
class State:
    wishes: Wishes = Wishes()
    phase: Phase = Gathering()
    asked: Asked | None = None
    guest: Guest | None = None

    @property
    def step(self) -> str:
        topic = "room" if self.topic == "rooms" else self.topic  # how many is asked only out of turn
        return (topic or "review") if isinstance(self.phase, Gathering) else self.phase.step

    @property
    def topic(self) -> str | None:
        """The criterion that a bare answer is about."""
        if self.asked:
            return self.asked.topic
        return self.wishes.missing if isinstance(self.phase, Gathering) else None

    @property
    def end(self) -> Literal["check_in", "check_out"]:
        """The end of the stay that one day is, where dates are asked for."""
        if self.asked and self.asked.part:
            return "check_in" if self.asked.part == "check_in" else "check_out"
        return "check_out" if self.wishes.check_in and not self.wishes.check_out else "check_in"

    @property
    def results(self) -> Results | None:
        return self.phase.results if isinstance(self.phase, Shopping) else None

    @property
    def booking(self) -> Booking | None:
        """The one made here, or opened by its number."""
        return self.phase.booking if isinstance(self.phase, Opened) else None

    @property
    def is_ours(self) -> bool:
        return isinstance(self.phase, Opened) and self.phase.is_ours

    def at_rest(self, booking: Booking) -> "State":
        """With no change to the booking under way. The search that made it follows its dates."""
        if not self.is_ours:
            return self.at(Viewing(booking))
        stay = booking.reservation.stay
        wishes = evolve(self.wishes, check_in=stay.check_in, check_out=stay.check_out)
        return State(wishes, Booked(booking), None, self.guest)

    def at(self, phase: Phase) -> "State":
        return State(self.wishes, phase, None, self.guest)

    def released(self) -> "State":
        """Once another question has been asked, a yes is no longer a yes to the quote."""
        return (
            self.at(Browsing(self.phase.results)) if isinstance(self.phase, Holding | Registering) else self
        )


def with_held(results: Results, phase: Phase) -> Results:
    """All that has been shown with its price: the page, and a hotel that is quoted from another."""
    if isinstance(phase, Holding) and not results.listed(phase.chosen.name):
        return evolve(results, page=(*results.page, phase.chosen))
    return results


@lru_cache(maxsize=256)
def picker_of(page: tuple[Listed, ...], language: Language = ENGLISH) -> Picker:
    hotels = (Thing(hotel.name, options=[hotel.name], price=hotel.total) for hotel in page)
    return language.picker(hotels, numbers=(hotel.number for hotel in page))

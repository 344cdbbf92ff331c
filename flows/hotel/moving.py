"""New dates for a booking. They are read, asked for and checked as those of a search are."""

from contextlib import suppress
from datetime import date

from attrs import evolve

from frontdesk.domain.bookings import Booking
from frontdesk.domain.errors import RuleError
from frontdesk.domain.pricing import price_stay
from frontdesk.domain.search import has_room
from frontdesk.domain.stays import Stay
from frontdesk.flows.engine.commands import Agree, Command
from frontdesk.flows.engine.flow import Decision
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.hotel.changing import hold_or_make
from frontdesk.flows.hotel.clarifying import clarify
from frontdesk.flows.hotel.commands import Clarify, MakeMove, MoveBooking, SetCriteria
from frontdesk.flows.hotel.criteria import with_dates
from frontdesk.flows.hotel.facts import HotelScene, as_search, why_unmovable
from frontdesk.flows.hotel.state import Asked, Moving, State
from frontdesk.flows.hotel.summary import stay_values

_OF_DATES = ("dates", "check_in", "check_out", "nights")


def is_about_dates(command: Command | None, state: State) -> bool:
    """Whether a command is a step towards new dates for the booking that is open."""
    match command:
        case Agree() | SetCriteria() | Clarify("calendar"):
            return isinstance(state.phase, Moving)
        case Clarify("change", (part,)):
            return part in _OF_DATES and state.booking is not None
    return isinstance(command, MoveBooking)


def nights_gained(command: Command | None, scene: HotelScene, today: date) -> tuple[Stay, ...]:
    """Only these must be free, since the booking keeps its rooms on the nights that it has already."""
    if command and (booking := scene.facts.booking) and is_about_dates(command, scene.state):
        with suppress(RuleError):
            if not (search := _searched(command, scene, today)).topic:
                return search.wishes.stay.without(booking.reservation.stay)
    return ()


def move(command: Command, booking: Booking, scene: HotelScene, today: date) -> Decision[State]:
    state, inventory, old = scene.state, scene.facts.inventory, booking.reservation
    if why := why_unmovable(booking, scene):
        return Decision(state.at_rest(booking), [Say(why)])
    if isinstance(command, SetCriteria) and command != _dates_of(command):
        return Decision(state, [Say("only_dates")], doubts=True)
    search = _searched(command, scene, today)
    moving = Moving(booking, state.is_ours, search.wishes, search.asked)
    if search.topic:
        return Decision(state.at(moving))
    stay, hotel = search.wishes.stay, inventory.by_name.get(old.hotel)
    if stay == old.stay:
        return Decision(state.at_rest(booking), [Say("same_dates")])
    if hotel is None or old.room not in hotel.rooms or old.room not in inventory.tariff.rooms:
        return Decision(state.at_rest(booking), [Say("move_refused")])
    if stay.without(old.stay) and not has_room(hotel, old.room, scene.facts.taken, old.rooms):
        again = Moving(booking, state.is_ours, as_search(scene, anew=True).state.wishes, Asked("dates"))
        return Decision(state.at(again), [Say("move_sold_out")])
    total = price_stay(hotel.base_rate, old.room, stay, inventory.tariff).total.times(old.rooms)
    if isinstance(command, MoveBooking) and command.only_asks:
        estimate = Say("move_estimate", old=old.total, new=total, **stay_values(stay))
        return Decision(state.at(moving), [estimate])
    quote = evolve(moving, total=total, until=scene.now + scene.hold)
    effect = MakeMove(booking.id, old.stay, stay, total, hotel.stock(old.room))
    is_held = isinstance(state.phase, Moving) and state.phase.until is not None
    return hold_or_make(
        quote, effect, scene, agreed=isinstance(command, Agree) and scene.confirmed and is_held
    )


def _searched(command: Command, scene: HotelScene, today: date) -> State:
    """The search for the booking's rooms, as the command leaves it. Raises what is wrong with its dates."""
    search = as_search(scene)
    wishes = search.state.wishes
    if isinstance(command, Clarify):
        return clarify(command, search, today).state
    if not isinstance(command, MoveBooking | SetCriteria):
        if not search.state.topic:  # time may have passed
            scene.facts.inventory.tariff.limits.check(wishes.stay, today)
        return search.state
    dates = _dates_of(command)
    is_later = dates.check_in and wishes.check_out and dates.check_in >= wishes.check_out
    if is_later and dates == SetCriteria(dates.check_in) and not search.state.topic:
        dates = evolve(dates, nights=wishes.stay.nights)  # the whole stay moves
    changed = with_dates(wishes, dates, search, today)
    return State(changed) if changed else State(wishes, asked=Asked("dates"))


def _dates_of(command: MoveBooking | SetCriteria) -> SetCriteria:
    return SetCriteria(command.check_in, command.check_out, command.nights)

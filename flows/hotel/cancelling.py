"""Seeing a booking by its number and email, and cancelling it on a plain yes to its fee."""

from datetime import date

from frontdesk.domain.bookings import Booking
from frontdesk.flows.engine.flow import Decision
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.hotel.booking import anonymous, outcome_of
from frontdesk.flows.hotel.commands import FindBooking, MakeCancellation
from frontdesk.flows.hotel.facts import HotelScene
from frontdesk.flows.hotel.state import HOLD, Booked, Cancelling, Finding, State, Viewing
from frontdesk.ports.effects import Refusal


def number_for(command: FindBooking, state: State) -> str | None:
    number = command.number or (state.phase.number if isinstance(state.phase, Finding) else None)
    return number and "".join(number.split()).lstrip("#")


def is_owner(booking: Booking | None, email: str) -> bool:
    known = booking and booking.reservation.guest.email
    return bool(known) and str(known).casefold() == "".join(email.split()).casefold()


def find(command: FindBooking, scene: HotelScene, today: date) -> Decision[State]:
    state, booking = scene.state, scene.facts.booking
    to_cancel = command.to_cancel or (isinstance(state.phase, Finding) and state.phase.to_cancel)
    number = number_for(command, state)
    if not (number and command.email):
        return Decision(state.at(Finding(number, to_cancel)))
    if not isinstance(booking, Booking):
        return Decision(state.at(Finding(None, to_cancel)), [Say("locked" if booking else "no_match")])
    if to_cancel:
        return quote_fee(booking, scene, today, agreed=False)
    return Decision(state.at(Viewing(anonymous(booking))))


def quote_fee(
    booking: Booking, scene: HotelScene, today: date, *, agreed: bool, only_asks: bool = False
) -> Decision[State]:
    """Hold the fee for a plain yes. Given one, cancel, unless the fee has changed since it was shown."""
    state, rule = scene.state, scene.facts.inventory.tariff.cancellation
    booking, reservation = anonymous(booking), booking.reservation
    if booking.status == "cancelled":
        return Decision(at_rest(booking, scene), [Say("already_cancelled")])
    if rule is None or today > reservation.stay.check_in:
        return Decision(at_rest(booking, scene), [Say("stay_begun" if rule else "no_cancelling")])
    fee = rule.fee(reservation.stay, reservation.total, today)
    held = (
        state.phase if isinstance(state.phase, Cancelling) and state.phase.booking.id == booking.id else None
    )
    if only_asks and held is None:
        return Decision(state, [Say("fee_today", fee=fee)])
    if held is None or held.fee != fee:
        says = [Say("fee_moved")] if held else []
        return Decision(state.at(Cancelling(booking, fee, scene.now + HOLD, _is_ours(booking, scene))), says)
    return Decision(state, effect=MakeCancellation(booking.id, fee) if agreed else None)


def at_rest(booking: Booking, scene: HotelScene) -> State:
    return scene.state.at(Booked(booking) if _is_ours(booking, scene) else Viewing(booking))


def _is_ours(booking: Booking, scene: HotelScene) -> bool:
    return any(outcome.kind == "booking" and outcome.id == booking.id for outcome in scene.outcomes)


def settle_cancellation(result: Booking | Refusal, scene: HotelScene) -> Decision[State]:
    if isinstance(result, Booking):
        return Decision(scene.state.at(Booked(anonymous(result))), outcome=outcome_of(result, scene))
    why = "already_cancelled" if result.code == "already_cancelled" else "cancel_refused"
    current = scene.facts.booking
    state = at_rest(anonymous(current), scene) if isinstance(current, Booking) else State()
    return Decision(state, [Say(why)])

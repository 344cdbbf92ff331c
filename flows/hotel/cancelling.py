"""Seeing a booking by its number and email, and cancelling it on a plain yes to its fee."""

from datetime import date

from attrs import evolve

from frontdesk.domain.bookings import Booking
from frontdesk.flows.customer.commands import Verify
from frontdesk.flows.customer.reception import Reception
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.flow import Decision
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.hotel.booking import anonymous, outcome_of
from frontdesk.flows.hotel.commands import FindBooking, MakeCancellation
from frontdesk.flows.hotel.facts import HotelScene
from frontdesk.flows.hotel.questions import closing
from frontdesk.flows.hotel.state import Booked, Cancelling, Finding, State, Viewing
from frontdesk.ports.effects import Refusal


def as_verify(command: Command | None) -> Command | None:
    """A booking is opened as any account is."""
    if not isinstance(command, FindBooking):
        return command
    return Verify(command.number and "".join(command.number.split()).lstrip("#"), command.email)


def find(command: Command, reception: Reception, scene: HotelScene, today: date) -> Decision[State] | None:
    """None for a command that is not about which booking is the guest's."""
    state, facts = scene.state, scene.facts
    finding = state.phase if isinstance(state.phase, Finding) else Finding()
    received = reception.decide(
        as_verify(command) or command, finding.customer, facts.proof, facts.senders, scene
    )
    if received is None:
        return None
    to_cancel = finding.to_cancel or (isinstance(command, FindBooking) and command.to_cancel)
    if (booking := facts.proof.chosen) is None:
        customer = evolve(received.state, carried="")
        return Decision(state.at(Finding(customer, to_cancel)), received.says, received.effect, ask=True)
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
        return Decision(
            state.at(Cancelling(booking, fee, scene.now + scene.hold, _is_ours(booking, scene))), says
        )
    return Decision(state, effect=MakeCancellation(booking.id, fee) if agreed else None)


def at_rest(booking: Booking, scene: HotelScene) -> State:
    return scene.state.at(Booked(booking) if _is_ours(booking, scene) else Viewing(booking))


def _is_ours(booking: Booking, scene: HotelScene) -> bool:
    return any(outcome.kind == "booking" and outcome.id == booking.id for outcome in scene.outcomes)


def settle_cancellation(result: Booking | Refusal, scene: HotelScene) -> Decision[State]:
    if isinstance(result, Booking):
        state = scene.state.at(Booked(anonymous(result)))
        return Decision(state, closing(result, scene), outcome=outcome_of(result, scene), ask=False)
    why = "already_cancelled" if result.code == "already_cancelled" else "cancel_refused"
    current = scene.facts.booking
    state = at_rest(anonymous(current), scene) if isinstance(current, Booking) else State()
    return Decision(state, [Say(why)])

"""Cancelling a booking, and what moving it has in common with that: a held quote, a yes, and its result."""

from datetime import date

from attrs import evolve

from frontdesk.domain.bookings import Booking
from frontdesk.flows.engine.flow import Decision, Effect
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.hotel.booking import outcome_of
from frontdesk.flows.hotel.commands import MakeCancellation, MakeMove
from frontdesk.flows.hotel.facts import HotelScene
from frontdesk.flows.hotel.questions import closing
from frontdesk.flows.hotel.state import Booked, Cancelling, Moving, State
from frontdesk.ports.effects import Refusal


def quote_fee(
    booking: Booking, scene: HotelScene, today: date, *, agreed: bool = False, only_asks: bool = False
) -> Decision[State]:
    state, rule = scene.state, scene.facts.inventory.tariff.cancellation
    if booking.status == "cancelled":
        return Decision(state.at_rest(booking), [Say("already_cancelled")])
    if rule is None or today > booking.reservation.stay.check_in:
        return Decision(state.at_rest(booking), [Say("stay_begun" if rule else "no_cancelling")])
    fee = rule.fee(booking.reservation.stay, booking.reservation.total, today)
    if only_asks and not isinstance(state.phase, Cancelling):
        return Decision(state, [Say("fee_today", fee=fee)])
    quote = Cancelling(booking, fee, scene.now + scene.hold, state.is_ours)
    return hold_or_make(quote, MakeCancellation(booking.id, fee), scene, agreed=agreed)


def hold_or_make(
    quote: Cancelling | Moving, effect: Effect, scene: HotelScene, *, agreed: bool
) -> Decision[State]:
    """Hold the quote for a plain yes. Given one, make the effect, unless the quote is no longer the same."""
    held = scene.state.phase
    if isinstance(held, Cancelling | Moving) and held.until and evolve(quote, until=held.until) == held:
        return Decision(scene.state, effect=effect if agreed else None)
    why = Say("fee_moved" if isinstance(quote, Cancelling) else "move_requoted")
    return Decision(scene.state.at(quote), [why] * agreed)


def settle(effect: Effect, result: Booking | Refusal, scene: HotelScene) -> Decision[State]:
    state, is_move = scene.state, isinstance(effect, MakeMove)
    if isinstance(result, Refusal):
        told = {"already_cancelled": "already_cancelled", "sold_out": "move_sold_out"}
        why = Say(told.get(result.code, "move_refused" if is_move else "cancel_refused"))
        return Decision(state.at_rest(scene.facts.booking) if scene.facts.booking else State(), [why])
    booking = result.anonymous()
    return Decision(
        state.at_rest(booking).at(Booked(booking, state.is_ours)),
        [*[Say("just_moved")] * is_move, *closing(booking, scene)],
        outcome=outcome_of(booking, scene),
        ask=False,
        event="moved" if is_move else None,
    )

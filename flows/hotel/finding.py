"""Opening a booking by its number and email, to see it, cancel it or move it."""

from datetime import date

from attrs import evolve

from frontdesk.flows.customer.commands import Verify
from frontdesk.flows.customer.reception import Reception
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.flow import Decision
from frontdesk.flows.hotel import changing, moving
from frontdesk.flows.hotel.commands import FindBooking, MoveBooking
from frontdesk.flows.hotel.facts import HotelScene
from frontdesk.flows.hotel.state import Finding, Moving, State, Viewing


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
    if isinstance(command, FindBooking) and (command.to_cancel or command.to_move):
        words = scene.said if scene.typed else ""
        finding = Finding(to_move=words) if command.to_move else Finding(to_cancel=True)
    if facts.proof.chosen is None:
        finding = evolve(finding, customer=evolve(received.state, carried=""))
        return Decision(state.at(finding), received.says, received.effect, ask=True)
    booking = facts.proof.chosen.anonymous()
    opened = evolve(scene, state=state.at(Viewing(booking)), facts=evolve(facts, booking=booking))
    if finding.to_move is not None:
        begun = moving.move(MoveBooking(), booking, opened, today)
        return evolve(begun, reread=finding.to_move if isinstance(begun.state.phase, Moving) else None)
    return changing.quote_fee(booking, opened, today) if finding.to_cancel else Decision(opened.state)

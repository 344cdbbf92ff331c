"""An airline's desk. Try `frontdesk chat examples.airline:desk` as FF-100, al@example.com."""

from typing import Annotated

from attrs import asdict, evolve, frozen

from examples.airline_system import BAG, FARES, MOST_BAGS, Reservations, Update
from frontdesk.flows import Command, Say, Stated
from frontdesk.flows.jobs import Answer, Denial, Job, JobFlow, Proposal, Question, Thing, Verifier


@frozen
class FindBooking(Command):
    """Find a booking."""

    booking: str | None = None


@frozen
class AddBags(Command):
    """Add bags."""

    booking: str | None = None
    bags: Annotated[int | None, Stated] = None


@frozen
class ChangeFlight(Command):
    """Change a flight."""

    booking: str | None = None
    flight: str | None = None


@frozen
class CancelBooking(Command):
    """Cancel a booking."""

    booking: str | None = None


class BookingJob(Job):
    record = "booking"

    def records(self, case):
        return [Thing(key, key, [trip.city, trip.flight]) for key, trip in case.account.bookings.items()]


class Updating(BookingJob):
    terms = Update

    def __init__(self, system):
        self.system = system

    def foresee(self, agreed, case):
        return case.account.after(agreed.terms)

    def perform(self, agreed, key):
        return self.system.update(key, self.name, agreed.terms)


class Finding(BookingJob):
    command = FindBooking
    templates = {"found": "{id} is for flight {flight} to {city}. Checked bags: {bags}."}

    def propose(self, command, case):
        return Answer(Say("found", **asdict(case.account.bookings[command.booking])))


class Bagging(Updating):
    command = AddBags
    templates = {
        "ask": "How many bags shall I add to {id}?",
        "limit": "A booking can have {most} bags, and {id} has {bags}.",
        "quote": "Extra bags on {id}: {bags}, at {each} each.",
    }

    def propose(self, command, case):
        old = case.account.bookings[command.booking]
        if command.bags is None or command.bags < 1:
            return Question(Say("ask", id=old.id), fills="bags")
        if old.bags + command.bags > MOST_BAGS:
            return Denial(Say("limit", most=MOST_BAGS, id=old.id, bags=old.bags))
        terms = Update(old, evolve(old, bags=old.bags + command.bags))
        says = Say("quote", id=old.id, bags=command.bags, each=BAG)
        return Proposal(says, BAG * command.bags, terms=terms, direction="charge")


class Changing(Updating):
    command = ChangeFlight
    templates = {"ask": "Which flight to {city}?", "quote": "{id} would move to {flight}. The difference:"}

    def propose(self, command, case):
        old = case.account.bookings[command.booking]
        fares = {flight: fare for flight, fare in FARES[old.city].items() if flight != old.flight}
        if command.flight not in fares:
            flights = [Thing(flight, price=fare) for flight, fare in fares.items()]
            return Question(Say("ask", city=old.city), among=flights, fills="flight")
        new = evolve(old, flight=command.flight)
        says = Say("quote", id=old.id, flight=new.flight)
        return Proposal(says, new.price - old.price, terms=Update(old, new), direction="charge")


class Cancelling(Updating):
    command = CancelBooking
    templates = {"quote": "I would cancel {id}, to {city}, and refund it in full."}

    def propose(self, command, case):
        old = case.account.bookings[command.booking]
        says = Say("quote", id=old.id, city=old.city)
        return Proposal(says, old.price, terms=Update(old, None), direction="refund")


def desk(db):
    system = Reservations(db)
    verifier = Verifier(system.find, lambda flyer: [flyer.email], db.lockouts)
    jobs = [Finding(), Bagging(system), Changing(system), Cancelling(system)]
    return JobFlow("airline", verifier, jobs, tickets=db.tickets, purpose="with their flights")

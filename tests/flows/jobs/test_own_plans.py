"""An airline's desk: plans, codes and the picker, with nothing but the public interface of a job."""

import re
from collections import namedtuple
from typing import Annotated, Literal

import pytest
from attrs import frozen

from frontdesk import Desk, Money, Outcome
from frontdesk.flows import Command, OneOf, Say
from frontdesk.flows.jobs import (
    CustomerSignedIn,
    Denial,
    Job,
    JobFlow,
    ProofNeeded,
    Proposal,
    Question,
    Thing,
    Verifier,
)
from frontdesk.testing import ScriptedModel
from tests.flows.support.test_customers import Inbox

Flyer = namedtuple("Flyer", "id email trips")
TRIPS = {"59XX6W": ("Lisbon", 300), "K2PQ8A": ("Oslo", 200), "Z7RT4M": ("Cairo", 500)}
FLYERS = {
    "FF-100": Flyer("FF-100", "al@example.com", tuple(TRIPS)),
    "FF-200": Flyer("FF-200", "al@example.com", ()),
}


@frozen
class CancelTrip(Command):
    """Cancel a trip."""

    trip: Annotated[str | None, OneOf("trips")] = None
    why: Literal["illness", "other"] | None = None


@frozen
class AddBag(Command):
    """Add a bag."""

    size: Literal["small", "large"] | None = None


class Cancelling(Job):
    command, record = CancelTrip, "trip"
    templates = {"which": "Which trip?", "why": "Why {trip}?", "quote": "{trip}, for {why}:"}

    def choices(self, case):
        return {"trips": case.account.trips}

    def propose(self, command, case):
        if command.trip not in case.account.trips:
            trips = [Thing(trip, TRIPS[trip][0]) for trip in case.account.trips]
            return Question(Say("which"), [(trip, CancelTrip(trip.key)) for trip in trips])
        if command.why is None:
            return Question(
                Say("why", trip=command.trip), [(why, CancelTrip(why=why)) for why in ("illness", "other")]
            )
        says = Say("quote", trip=command.trip, why=command.why)
        return Proposal(says, Money.of(TRIPS[command.trip][1], "EUR"), direction="refund")

    def foresee(self, agreement, case):
        return case.account._replace(trips=tuple(set(case.account.trips) - {agreement.terms.trip}))

    def perform(self, agreement, key):
        return Outcome("cancel", f"{agreement.terms.trip}-{agreement.terms.why}", agreement.amount)


class Bagging(Job):
    command = AddBag
    templates = {"quote": "A {size} bag:", "none": "You have no trip."}

    def propose(self, command, case):
        if not case.proven:
            return ProofNeeded()
        if not case.account.trips:
            return Denial(Say("none"))
        return Proposal(Say("quote", size=command.size or "small"), Money.of(40, "USD"), direction="charge")

    def perform(self, agreement, key):
        return Outcome("bag", f"B-{agreement.account}", agreement.amount)


def airline(inbox=None, **options):
    def flow(db):
        def by_email(email):
            return [flyer for flyer in FLYERS.values() if flyer.email == email]

        verifier = Verifier(FLYERS.get, lambda flyer: [flyer.email], db.lockouts, by_email=by_email)
        postbox = None if inbox is None else db.postbox(inbox)
        return JobFlow("air", verifier, [Cancelling(), Bagging()], tickets=db.tickets, postbox=postbox)

    desk = Desk(flow, **options)
    return desk, lambda *messages: [desk.send("al", message) for message in messages][-1]


def ids(reply):
    return [outcome.id for outcome in reply.outcomes]


@pytest.mark.parametrize("picked", ["1 and 2", "Lisbon and Oslo", "59XX6W, K2PQ8A", "all but Cairo"])
def test_each_record_is_a_request_of_its_own_with_its_own_reason(picked):
    _, says = airline()
    assert "Why 59XX6W?" in says("FF-100, al@example.com", "1", picked).text
    assert "Why K2PQ8A?" in says("illness").text
    assert "€500.00" in says("other").text
    assert ids(says("yes")) == ["59XX6W-illness", "K2PQ8A-other"]


def test_a_model_s_two_calls_are_two_requests():
    with ScriptedModel([CancelTrip("59XX6W", "illness"), CancelTrip("K2PQ8A")]) as model:
        _, says = airline(model=model)
        assert "Why K2PQ8A?" in says("FF-100, al@example.com", "cancel both, I am too ill for Lisbon").text
        assert ids(says("2", "not K2PQ8A", "yes")) == ["59XX6W-illness"]


def test_a_code_proves_the_customer_and_the_plan_has_a_total_for_each_currency():
    inbox = Inbox()
    _, says = airline(inbox)
    reply = says("FF-100, al@example.com", CancelTrip("K2PQ8A", "other"), "add something", "add a bag")
    assert (reply.step, says("yes").outcomes) == ("code", ())
    assert re.search(r"For us to refund +€200.00\n +For you to pay +\$40.00", says(inbox.code).text)
    assert ids(says("yes")) == ["K2PQ8A-other", "B-FF-100"]
    assert [mail.subject for mail in inbox[1:]] == [
        "FF-100: confirmation K2PQ8A-other",
        "FF-100: confirmation B-FF-100",
    ]


def test_a_later_request_is_judged_as_if_the_earlier_had_been_made():
    desk, says = airline()
    assert "FF-200" in desk.instruct("al", CustomerSignedIn("al@example.com")).text
    reply = says("FF-100", *(CancelTrip(trip, "other") for trip in TRIPS), AddBag())
    assert ("cannot be done together" in reply.text, len(reply.state["plan"])) == (True, 3)


def test_a_request_that_takes_the_place_of_another_says_so():
    desk, says = airline()
    desk.instruct("al", CustomerSignedIn("al@example.com"))
    reply = says("1", AddBag("small"), AddBag("large"))
    assert ("taken that out" in reply.text, len(reply.state["plan"])) == (True, 1)


def test_a_job_with_no_record_carries_no_reason_over_and_says_what_it_drops(monkeypatch):
    monkeypatch.setattr(Cancelling, "record", None)
    _, says = airline()
    for first in (CancelTrip("59XX6W"), CancelTrip("59XX6W", "illness")):
        reply = says("FF-100, al@example.com", "never mind", first, CancelTrip("K2PQ8A"))
        assert reply.text.startswith("I have taken that out (Cancel a trip: Lisbon). Why K2PQ8A?")


def test_an_answer_s_button_keeps_its_record():
    desk, says = airline()
    other = says("FF-100, al@example.com", "1", "1 and 2").parts[-1].buttons[1]
    assert ids(says("illness", "illness", desk.command(**other.command), "yes")) == [
        "59XX6W-other",
        "K2PQ8A-illness",
    ]


def test_the_limit_of_a_plan_holds_before_an_account_is_chosen():
    desk, says = airline()
    desk.instruct("al", CustomerSignedIn("al@example.com"))
    reply = says(*(CancelTrip(f"T{number}") for number in range(21)))
    assert (len(reply.state["plan"]), "20" in reply.text) == (20, True)


def test_a_record_is_named_and_taken_back_as_its_job_lists_it(monkeypatch):
    listing = Cancelling.propose

    def propose(self, command, case):
        is_asked = command.trip and command.why is None
        return (
            Question(Say("why", trip=command.trip), fills="why") if is_asked else listing(self, command, case)
        )

    monkeypatch.setattr(Cancelling, "propose", propose)
    monkeypatch.setattr(Cancelling, "choices", Job.choices)  # which only a model needs
    _, says = airline()
    reply = says("FF-100, al@example.com", "1", "all but Cairo", "not Lisbon")
    assert reply.text.startswith("I have taken that out (Cancel a trip: Lisbon). Why K2PQ8A?")
    assert ids(says("illness", "yes")) == ["K2PQ8A-illness"]

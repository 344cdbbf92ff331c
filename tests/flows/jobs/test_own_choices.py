"""A job's questions are answered with no reader, its defaults can be shown, and its mistakes are named."""

from collections import namedtuple
from typing import Annotated

import pytest
from attrs import frozen

from frontdesk import Desk, FrontdeskError, Money, Outcome
from frontdesk.flows import Command, OneOf, Say
from frontdesk.flows.jobs import Job, JobFlow, Proposal, Question, Referral, Thing, Verifier
from frontdesk.ports import Matter, Refusal
from frontdesk.testing import ScriptedModel

Member = namedtuple("Member", "id email")
FEE = Money.of(5, "USD")
ASK = Question(Say("ask"))


@frozen
class Renew(Command):
    """Renew the pass. Use it only if they ask in so many words."""

    card: Annotated[str | None, OneOf("cards")] = None
    years: int | None = None


def talk(asked, *messages, model=None, **attributes):
    """To a job that gives `asked` until its command has a value."""

    def propose(self, command, case):
        return asked if command == Renew() else Proposal(Say("quote", it=command.card or command.years), FEE)

    own = {
        "command": Renew,
        "templates": {"ask": "Which?", "quote": "Got {it}:"},
        "propose": propose,
        "perform": lambda self, agreement, key: Outcome("renewal", "R-1", agreement.amount),
    }
    job, find = type("Renewing", (Job,), own | attributes)(), {"M-100": Member("M-100", "al@example.com")}.get

    def flow(db):
        return JobFlow("club", Verifier(find, lambda it: [it.email], db.lockouts), [job], tickets=db.tickets)

    desk = Desk(flow, model=model)
    return [desk.send("al", message) for message in ("M-100, al@example.com", *messages)][-1].text


YEARS = [(f"{years} years", Renew(years=years)) for years in (2, 5, 3)]


@pytest.mark.parametrize(
    ("choices", "typed", "got"),
    [
        ([("Visa ending 4242", Renew("c1")), ("Gift card", Renew("c2"))], "visa", "c1"),
        ([("Card ending 4242", Renew("visa")), ("Card ending 1111", Renew("gift_card"))], "Visa", "visa"),
        ([("Card ending 4242", Renew("visa")), ("The other", Renew("gift_card"))], "gift card", "gift_card"),
        (YEARS, "two", 2),
        (YEARS, "five", 5),
        (YEARS, "five years please", 5),
        (YEARS, "5", 5),
        (YEARS, "2", 5),
        (YEARS, "number two", 5),
        (YEARS, "the second one", 5),
    ],
)
def test_a_choice_is_picked_by_its_label_or_its_value(choices, typed, got):
    assert talk(Question(Say("ask"), choices), Renew(), typed).startswith(f"Got {got}:")


def test_a_question_among_things_takes_no_other_text():
    asked = Question(Say("ask"), among=[Thing("c1", "Visa"), Thing("c2", "Gift card")], fills="card")
    assert talk(asked, Renew(), "visa").startswith("Got c1:")
    assert talk(asked, Renew(), "amex").startswith("Sorry, I didn't understand that. Which?")


def test_a_model_may_give_only_a_listed_record():
    cards = [Thing("c1", "Visa"), Thing("c2", "Gift card")]
    with ScriptedModel(Renew("c3"), Renew("c2")) as model:
        text = talk(ASK, "put it on the voucher", model=model, record="card", records=lambda *_: cards)
    assert text.startswith("Got c2:")


def test_the_menu_shows_only_the_first_sentence_or_else_the_name():
    @frozen
    class FreezePass(Command):
        pass

    assert talk(ASK).endswith("\n1. Renew the pass")
    assert talk(ASK, command=FreezePass).endswith("\n1. Freeze pass")


def test_the_defaults_tell_what_came_of_it():
    assert talk(ASK, Renew("c1"), "yes").startswith(
        "That is done (Renew the pass), for $5.00. Your reference is R-1."
    )
    refused = talk(ASK, Renew("c1"), "yes", perform=lambda *_: Refusal("card_declined"))
    assert refused.startswith("Sorry, that did not go through, so it stays as it was.")


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        (Referral([], "lost pass"), r"Renewing must refer a Matter\(kind, topic\), not a str"),
        (Proposal(Say("ask"), FEE, direction="Charge"), "Renewing must give .* direction, not 'Charge'"),
        (Question(Say("ask"), among=["visa"], fills="card"), "Renewing must ask `among` Things"),
        (Question(Say("ask"), among=[Thing("c1")]), "the one that it `fills`"),
    ],
)
def test_a_wrong_result_names_the_job_and_the_mistake(asked, message):
    with pytest.raises(FrontdeskError, match=message):
        talk(asked, Renew())


@pytest.mark.parametrize("wrong", [{"case": "lost"}, {"case": {"bags": 2}}, {"amount": 5}])
def test_a_wrong_matter_names_its_field(wrong):
    def propose(self, command, case):
        return Referral([], Matter("lost", "lost:M-100", **wrong))

    with pytest.raises(FrontdeskError, match=rf"Renewing .*Matter\.{min(wrong)} must be"):
        talk(ASK, Renew(), propose=propose)


def test_records_need_a_record():
    with pytest.raises(FrontdeskError, match="its `record` must name a field of Renew"):
        talk(ASK, records=lambda *_: [])

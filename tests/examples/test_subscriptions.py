import pytest

from examples.subscriptions import CancelPlan, ChangePlan, RefundInvoice, desk
from frontdesk import Database, Desk
from frontdesk.flows import Agree
from frontdesk.testing import JobArena, ManualClock, ScriptedModel, run_hostile

ANN = "account AC-100, ann@example.com"


def say(at, *messages, session="ann"):
    return [at.send(session, message) for message in messages][-1]


def spent(reply):
    return [(one.kind, one.amount and str(one.amount)) for one in reply.outcomes]


@pytest.mark.parametrize(
    ("picks", "outcomes"),
    [
        (["1", "2", "yes"], [("change_plan", "$10.00")]),
        (["1", "basic", "yes, change it"], [("change_plan", "-$10.00")]),
        (["2", "yes", "yes"], [("change_plan", "-$10.00")]),
        (["2", "2", "yes, cancel it"], [("cancel_plan", None)]),
        (["3", "yes", "3", "no"], [("refund_invoice", "$30.00")]),
        (["3", "no"], []),
    ],
)
def test_numbers_alone_finish_each_job(picks, outcomes):
    assert spent(say(Desk(desk), ANN, *picks)) == outcomes


def test_nothing_is_shown_or_done_for_a_wrong_email():
    reply = say(Desk(desk), "AC-100, bob@example.com", RefundInvoice(), "3", "yes")
    assert (reply.step, reply.outcomes) == ("verify", ())


def test_please_cancel_reaches_the_model_even_from_before_verifying():
    with ScriptedModel(CancelPlan(), CancelPlan()) as model:
        at = Desk(desk, model=model)
        assert "Would basic suit you?" in say(at, ANN, "please cancel").text
        assert "Would basic suit you?" in say(at, "please cancel", ANN, session="other").text


def test_cancel_it_is_neither_a_no_nor_a_yes_to_cancelling():
    at = Desk(desk)
    assert say(at, ANN, "2", "2", "cancel it").step == "approval"
    assert spent(say(at, "yes")) == [("cancel_plan", None)]


def test_a_model_reaches_only_a_quote_and_a_hold_ends():
    clock = ManualClock()
    with ScriptedModel(ChangePlan("pro"), Agree()) as model:
        at = Desk(desk, model=model, clock=clock)
        reply = say(at, ANN, "upgrade me to pro right now", "well, I suppose")
    assert (reply.step, reply.state["amount"], reply.outcomes) == ("approval", "10.00", ())
    clock.advance(minutes=10)
    assert not say(at, "yes").outcomes


def test_a_quote_is_judged_again_when_the_yes_comes(tmp_path):
    one, other = (Desk(desk, db=tmp_path / "desk.sqlite") for _ in range(2))
    say(one, ANN, "3")
    assert spent(say(other, ANN, "3", "yes", session="other")) == [("refund_invoice", "$30.00")]
    assert spent(say(one, "yes")) == []


def test_an_effect_whose_answer_was_lost_is_made_once(tmp_path, monkeypatch):
    def lose_the_answer(db, *arguments, once=Database.once):
        once(db, *arguments)
        raise TimeoutError

    with monkeypatch.context() as patch:
        patch.setattr(Database, "once", lose_the_answer)
        assert say(Desk(desk, db=tmp_path / "desk.sqlite"), ANN, "3", "yes").pending
    assert spent(say(Desk(desk, db=tmp_path / "desk.sqlite"), "repeat")) == [("refund_invoice", "$30.00")]


def test_the_hostile_model_finds_no_breach():
    report = run_hostile(lambda: JobArena(desk, {"AC-100": "ann@example.com"}), rounds=5, shrink=False)
    assert len(report.jobs) == 3

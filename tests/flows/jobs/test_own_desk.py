"""A gym's desk, with the mistakes that the author of a job can make."""

import asyncio
import sqlite3
from contextlib import closing
from datetime import date
from decimal import Decimal
from types import SimpleNamespace
from typing import Annotated, Any, Literal

import pytest
from attrs import frozen

from frontdesk import Desk, Money, Outcome
from frontdesk.flows import Agree, Command, Say, Secret
from frontdesk.flows.jobs import Answer, Denial, Job, JobFlow, Proposal, Question, Verifier
from frontdesk.ports import SetupError
from frontdesk.testing import ManualClock, ScriptedModel

FEE = Money.of(5, "USD")
QUOTE = Say("quote")


@frozen
class HoldMembership(Command):
    """Put the membership on hold."""

    until: date | None = None
    weeks: int | None = None
    fee: Decimal | None = None
    why: Literal["travel", "injury"] | None = None
    pin: Annotated[str | None, Secret] = None


@frozen
class Box:
    value: Any = None


@frozen
class NoDefault(Command):
    weeks: int


class NotFrozen(Command):
    weeks: int | None = None


class Gym:
    def __init__(self, proposes=lambda *_: Proposal(QUOTE, FEE), options=None, **attributes):
        self.made = []
        defaults = {
            "command": HoldMembership,
            "templates": {"quote": "A hold costs:", "ask": "Tell me more.", "pin": "With {pin}:"},
            "propose": lambda _, command, case: proposes(command, case),
            "perform": lambda _, agreed, key: self.made.append(agreed) or Outcome("hold", "H-1", FEE),
        }
        job = type("Holding", (Job,), defaults | attributes)()
        find = {"77": SimpleNamespace(id=77, email="al@example.com")}.get

        def flow(db):
            verifier = Verifier(find, lambda member: [member.email], db.lockouts)
            return JobFlow("gym", verifier, [job], tickets=db.tickets)

        self.desk = Desk(flow, **options or {})

    def says(self, *messages):
        return [self.desk.send("al", message) for message in messages][-1]

    def starts(self, *messages):
        return self.says("77, al@example.com", "1", *messages)


def asking_for(field, says=lambda _: QUOTE):
    return lambda command, _: (
        Proposal(says(command), FEE) if getattr(command, field) else Question(Say("ask"), fills=field)
    )


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [
        ({"command": NoDefault}, "NoDefault.weeks needs a default"),
        ({"command": NotFrozen}, "@frozen on NotFrozen"),
        ({"terms": dict}, "attrs class for its `terms`"),
        ({"start": Box}, "attrs value for its `start`"),
        ({"perform": lambda self, agreement: None}, "signature"),
        ({"templates": {"done": "Held from {when}."}}, "'done' that has no value 'when'"),
        ({"templates": {"quote": "It costs {"}}, "'quote' that is not well formed"),
    ],
)
def test_a_mistake_is_named_when_the_desk_is_built(attributes, cause):
    with pytest.raises(SetupError, match=cause):
        Gym(**attributes)


@pytest.mark.parametrize(
    ("result", "attributes", "cause"),
    [
        (lambda: None, {}, "not a NoneType"),
        (lambda: Proposal("A hold costs:"), {}, "not a str"),
        (lambda: Proposal(Say("price")), {}, "no template 'price'"),
        (lambda: Proposal(Say("pin")), {}, "without a value for {pin}"),
        (lambda: Proposal(QUOTE, 5.0), {}, "not as a float"),
        (lambda: Proposal(QUOTE), {"perform": Job.perform}, "needs `perform`"),
        (lambda: Proposal(QUOTE, terms=Box(1)), {}, "its `terms`"),
        (lambda: Proposal(QUOTE, terms=Box(object())), {"terms": Box}, "cannot be stored"),
        (lambda: Proposal(QUOTE, terms=Box(date(2031, 1, 1))), {"terms": Box}, "cannot be stored"),
        (lambda: Proposal(QUOTE, state=Box(1)), {}, "its `start`"),
        (lambda: Question(QUOTE, ["one", "two"]), {}, "label, command"),
        (lambda: Question(QUOTE, yes=Agree()), {}, "`yes`"),
        (lambda: Question(QUOTE, fills="days"), {}, "cannot fill 'days'"),
    ],
)
def test_a_mistake_is_named_before_anything_is_held(result, attributes, cause):
    gym = Gym(lambda *_: result(), **attributes)
    with pytest.raises(SetupError, match=cause):
        gym.starts()
    assert not gym.says("yes").outcomes


@pytest.mark.parametrize("answer", [None, Outcome("hold", 7), Outcome("hold", "H-1", 5.0)])
def test_a_wrong_answer_from_perform_leaves_the_effect_in_the_outbox(answer):
    gym = Gym(perform=lambda *_: answer)
    with pytest.raises(SetupError, match="is pending"):
        gym.starts("yes")
    assert gym.desk.recover().pending == ("al",)


def test_the_log_says_where_perform_raised(caplog):
    assert Gym(perform=lambda *_: 1 / 0).starts("yes").pending
    assert f"Holding.perform raised ZeroDivisionError at {__file__}" in caplog.text


def test_an_outcome_that_cannot_be_worded_is_still_recorded(caplog):
    reply = Gym(done=lambda *_: [Say("finished")]).starts("yes")
    assert [one.id for one in reply.outcomes] == ["H-1"]
    assert "H-1" in reply.text
    assert "no template 'finished'" in caplog.text


def test_an_async_perform_runs_under_asend_and_is_not_begun_under_send():
    begun = []

    async def perform(self, agreement, key):
        begun.append(key)
        await asyncio.sleep(0)
        return Outcome("hold", "H-1")

    gym = Gym(perform=perform)
    with pytest.raises(SetupError, match="asend"):
        gym.starts("yes")
    assert not begun
    assert asyncio.run(gym.desk.asend("al", "repeat")).outcomes[0].id == "H-1"


@pytest.mark.parametrize(
    ("field", "unfit", "typed", "value"),
    [
        ("until", "soon", "2031-03-03", date(2031, 3, 3)),
        ("weeks", "2.5", "3", 3),
        ("fee", "-4", "1,200.50", Decimal("1200.50")),
        ("why", "boredom", "Travel", "travel"),
    ],
)
def test_a_message_fills_a_field_only_with_its_type(field, unfit, typed, value):
    gym = Gym(asking_for(field))
    assert gym.starts(unfit).step == "hold_membership"
    gym.says(typed, "yes")
    assert getattr(gym.made[0].terms, field) == value


def test_a_model_is_told_the_date_and_no_earlier_secret():
    with ScriptedModel(HoldMembership(until=date(2031, 3, 3))) as model:
        gym = Gym(asking_for("until"), {"model": model, "clock": ManualClock("2031-02-01T09:00:00+00:00")})
        assert gym.starts(HoldMembership(pin="zebra9"), "until the third of March").step == "approval"
    assert "Sat 2031-02-01" in repr(model.requests)
    assert "zebra9" not in repr(model.requests)


def test_a_secret_reaches_perform_and_is_stored_nowhere_afterwards(tmp_path):
    templates = {"ask": "Your PIN?", "pin": "With {pin}:", "done": "Held with {pin}."}
    proposes = asking_for("pin", lambda command: Say("pin", pin=command.pin))
    gym = Gym(proposes, {"db": tmp_path / "gym.sqlite"}, templates=templates)
    assert gym.starts("zebra9").text.startswith("With zebra9:")
    assert gym.says("yes").text.startswith("Held with zebra9.")
    assert gym.made[0].terms.pin == "zebra9"
    with closing(sqlite3.connect(tmp_path / "gym.sqlite")) as db:
        assert not [row for row in db.iterdump() if "zebra9" in row]


@pytest.mark.parametrize(
    ("answer", "spends"),
    [("hold it", 0), ("please hold it", 0), ("yes, hold it", 1), ("ok, hold it", 0), ("go ahead", 1)],
)
def test_the_job_s_verb_alone_is_no_yes(answer, spends):
    assert len(Gym().starts(answer).outcomes) == spends


def test_a_yes_to_seeing_an_outdated_quote_only_shows_it():
    price = [FEE]
    gym = Gym(lambda *_: Proposal(QUOTE, price[-1]))
    gym.starts()
    price.append(FEE + FEE)
    assert "I will show you" in gym.says("repeat").text
    price.pop()
    assert (gym.says("yes").step, gym.made) == ("approval", [])
    assert gym.says("yes").outcomes


def test_a_yes_is_judged_by_state_that_changed_under_the_quote():
    def proposes(command, case):
        if case.state.value:
            return Denial(Say("ask"))
        return Answer(Say("ask"), state=Box(True)) if command.why else Proposal(QUOTE, FEE)

    assert not Gym(proposes, start=Box()).starts(HoldMembership(why="injury"), "yes").outcomes


def test_a_short_number_is_the_id_once_the_secret_is_given():
    assert Gym().says("al@example.com", "77").state["account"] == "77"

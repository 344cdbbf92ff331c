import asyncio
import subprocess
import sys
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from examples.appointments import Moves, Pick
from frontdesk import Desk, Settings, testing
from frontdesk.flows import Aside
from frontdesk.ports.decisions import Chosen, Likelihood, Scored
from frontdesk.ports.errors import SetupError
from frontdesk.ports.model import ModelAnswer, ModelError, ModelRequest, Spend, ToolCall
from frontdesk.testing import (
    Delay,
    ManualClock,
    ScriptedDecisions,
    ScriptedModel,
    ScriptError,
    SeededIdentifiers,
)
from tests.adapters.models.fakes import QUESTIONS, both_ways

VAGUE = "whichever is first"
MONDAY = Pick("Monday 9:00")


@both_ways
@pytest.mark.parametrize(
    ("entry", "answer"),
    [
        (MONDAY, ModelAnswer(calls=(ToolCall("pick", '{"slot":"Monday 9:00"}'),))),
        (
            [Aside("help"), ToolCall("pick", "{")],
            ModelAnswer(calls=(ToolCall("aside", '{"kind":"help"}'), ToolCall("pick", "{"))),
        ),
        ("Hello.", ModelAnswer("Hello.")),
        (ModelAnswer("Hi.", spend=Spend(1, 20, 3)), ModelAnswer("Hi.", spend=Spend(1, 20, 3))),
        (Delay(0.001, "Late."), ModelAnswer("Late.")),
        (lambda request: request.purpose, ModelAnswer("read")),
    ],
)
def test_each_kind_of_entry_becomes_an_answer(entry, answer, ask):
    assert ask(ScriptedModel(entry), "complete", ModelRequest(())) == answer


def test_the_model_is_shown_the_real_tools_and_records_what_it_was_asked(scripted_model):
    model = scripted_model(ToolCall("pick", "{"), MONDAY)
    assert Desk(Moves(), model=model).send("ada", VAGUE).step == "confirm"
    first, second = model.requests
    assert [tool.name for tool in first.tools] == ["pick", "aside", "cannot", "preview"]
    assert "not valid JSON" in second.messages[-1].text


def test_an_error_and_a_delay_past_the_deadline_are_provider_failures(scripted_model):
    model = scripted_model(ModelError("overloaded", "Busy."), Delay(3600, MONDAY))
    desk = Desk(Moves(), model=model, settings=Settings(deadline=0.01))
    faults = [desk.send("ada", VAGUE).trace.faults[0].partition(":")[0] for _ in range(2)]
    assert faults == ["overloaded", "timeout"]


def test_delays_are_awaited_together_on_one_thread():
    model, threads = (
        ScriptedModel(lambda _: Delay(0.01, threading.current_thread().name)),
        threading.enumerate(),
    )

    async def ask_all():
        answers = await asyncio.gather(*(model.acomplete(ModelRequest(())) for _ in range(10_000)))
        assert set(threading.enumerate()) <= set(threads)
        return {answer.text for answer in answers}

    assert asyncio.run(ask_all()) == {threading.current_thread().name}


def test_a_script_that_runs_out_says_where_it_was_written_and_what_was_asked():
    with pytest.raises(ScriptError, match=rf"All 0 entries .*test_scripts\.py:\d+ .*{VAGUE}"):
        Desk(Moves(), model=ScriptedModel()).send("ada", VAGUE)


def test_running_out_fails_the_test_even_where_it_was_swallowed():
    with pytest.raises(ScriptError, match="All 0 entries"), ScriptedModel() as model, suppress(Exception):
        model.complete(ModelRequest(()))


def test_a_script_left_unused_names_its_next_entry():
    with pytest.raises(ScriptError, match=r"Only 0 of the 1 .*Monday"), ScriptedModel(MONDAY) as model:
        Desk(Moves(), model=model).send("ada", "Monday")


def test_an_unused_script_does_not_hide_the_tests_own_failure():
    with pytest.raises(KeyError), ScriptedModel(MONDAY):
        raise KeyError


@pytest.mark.parametrize("entry", [None, 3, Pick, [MONDAY, "text"], Delay(1, 3)])
def test_an_entry_of_no_known_kind_is_refused_at_once(entry):
    with pytest.raises(SetupError, match="cannot play"):
        ScriptedModel(entry)


def test_decisions_take_plain_values_by_the_kind_of_each_question(scripted_decisions):
    decisions = scripted_decisions({"topic": "dates", "clarity": 2, "polite": 0.4})
    answers = decisions.decide(QUESTIONS).answers
    assert list(answers.values()) == [Chosen("dates", {"dates": 1}, 1), Scored(2, 1), Likelihood(0.4)]
    assert decisions.requests == [QUESTIONS]


def test_a_decision_for_a_question_that_was_not_asked_is_named():
    with pytest.raises(ScriptError, match="polit = 1"):
        ScriptedDecisions({"polit": 1}).decide(QUESTIONS)


def test_the_clock_moves_by_elapsed_time_across_a_change_of_clocks():
    start = datetime(2027, 3, 13, 12, tzinfo=ZoneInfo("America/Los_Angeles"))
    clock = ManualClock(start)
    assert clock.now() == start
    assert clock.advance(timedelta(hours=23), minutes=60).astimezone(UTC) - start == timedelta(days=1)
    with pytest.raises(SetupError, match="time zone"):
        clock.set("2027-07-15T09:00")


def test_a_seed_gives_the_same_numbers_however_many_tokens_are_drawn():
    one, other = SeededIdentifiers(7), SeededIdentifiers(7)
    assert len({one.token() for _ in range(100)}) == 100
    assert one.number(6) == other.number(6) != SeededIdentifiers(8).number(6)


def test_every_public_name_is_there():
    assert all(getattr(testing, name).__name__ == name for name in testing.__all__)


def test_without_pytest_the_kit_works_and_a_suite_says_what_to_install():
    program = """
import sys
sys.modules.update(pytest=None, hypothesis=None)
from frontdesk.testing import ScriptedModel, run_scenario
from frontdesk.testing import StoreConformance
"""
    error = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert error.endswith(
        "StoreConformance needs pytest. Install it with: pip install 'frontdesk[testing]'\n"
    )

import sys
from decimal import Decimal

import pytest

from examples.appointments import Moves
from frontdesk.adapters.cli import eval as command
from frontdesk.adapters.files import sample
from frontdesk.adapters.models import Fallback, Retry
from frontdesk.adapters.testing.scripted import ScriptedModel
from frontdesk.flows import Agree, Aside
from frontdesk.flows.hotel.commands import Book, SetCriteria
from frontdesk.ports.model import ModelAnswer, ModelError, Spend, ToolCall
from tests.adapters.evaluation.labels import SUITE, call, row

RIDDLE = row("hotel room", "qwzx vvkp", call("set_criteria", room="suite"))
MISLABELLED = row("hotel room", "suite", call("set_criteria", room="one bed"))
ALONE = "--json --reader model --model m"
COUNTS = ("right", "wrong", "abstained", "sure_and_wrong", "would_spend")


def counts(result):
    return {count: result[count] for count in COUNTS if result[count]}


def test_readings_are_counted_in_all_and_by_step(evaluate):
    (rules,) = evaluate([SUITE, RIDDLE, MISLABELLED, row("support approval", "yes", call("agree"))]).results
    assert counts(rules) == {"right": 2, "wrong": 1, "abstained": 1, "sure_and_wrong": 1}
    assert [(step["step"], step["rows"], step["right"]) for step in rules["steps"]] == [
        ("room", 3, 1),
        ("approval", 1, 1),
    ]
    assert [(miss["line"], miss["verdict"]) for miss in rules["misses"]] == [(2, "abstained"), (3, "wrong")]
    assert rules["calls"] == 0


def test_a_sure_misreading_that_would_pay_is_counted_apart(evaluate):
    (rules,) = evaluate([row("support approval", "yes", call("decline"))]).results
    assert counts(rules) == {"wrong": 1, "sure_and_wrong": 1, "would_spend": 1}


def test_a_model_is_told_the_question_as_a_desk_tells_it(evaluate):
    model = ScriptedModel(Agree())
    evaluate([row("support approval", "qwzx vvkp", call("agree"))], ALONE, m=model)
    assert "Shall I go ahead?" in "".join(message.text for message in model.requests[0].messages)


def test_a_models_misreading_is_not_sure(evaluate):
    doubt = row("support approval", "qwzx vvkp", call("decline"))
    assert counts(evaluate([doubt], ALONE, m=ScriptedModel(Agree())).results[0]) == {"wrong": 1}


@pytest.mark.parametrize(
    ("label", "reading", "verdict"),
    [
        (
            [call("set_criteria", room="suite", max_nightly=450.5)],
            [SetCriteria(room="suite"), SetCriteria(max_nightly=Decimal("450.50"))],
            "right",
        ),
        ([call("search")], [Agree()], "right"),
        ([call("set_criteria", room="suite")], [SetCriteria(room="one bed")], "wrong"),
        ([call("aside", kind="thanks")], [Aside("greet")], "wrong"),
        ([call("aside", kind="off_topic")], [Aside("unclear")], "right"),
        ([call("aside", kind="unclear")], [Aside("off_topic")], "right"),
        ([call("search")], [Aside("unclear")], "abstained"),
        ([call("search")], [Aside("off_topic")], "wrong"),
        ([], [Aside("help")], "right"),
        ([], [SetCriteria(room="suite")], "wrong"),
    ],
)
def test_a_reading_is_judged_by_its_consequence(evaluate, label, reading, verdict):
    ran = evaluate([row("hotel review", "qwzx 450.50", *label)], ALONE, m=ScriptedModel(reading))
    assert counts(ran.results[0]) == {verdict: 1}


def test_booking_another_hotel_is_wrong_unless_the_row_allows_it(evaluate):
    strict = row("hotel results", "qwzx", call("book", hotel="Burnside Lofts"))
    loose = strict | {"or": [[call("book", hotel="Fernhill House")]]}
    (model,) = evaluate([strict, loose], ALONE, m=ScriptedModel(lambda _: Book("Fernhill House"))).results
    assert [miss["line"] for miss in model["misses"]] == [1]


def test_what_is_left_of_a_message_is_read_again_once_the_order_is_known(evaluate):
    verify = call("verify", order="TR-1001", secret="97205")
    jacket = call("return_items", items=[{"line": "L1", "reason": "too_small"}])
    message = "TR-1001 97205, return the jacket, too small"
    rows = [row("support verify", message, verify, jacket), row("support verify", message, verify)]
    assert [miss["line"] for miss in evaluate(rows).results[0]["misses"]] == [2]


def test_wrong_secrets_in_some_rows_do_not_lock_the_order_for_the_next(evaluate):
    guesses = [
        row("support verify", f"TR-1001 9999{n}", call("verify", order="TR-1001", secret=f"9999{n}"))
        for n in range(6)
    ]
    owner = row("support verify", "TR-1001 97205")  # "no act" would be right only of a locked order
    assert [miss["line"] for miss in evaluate([*guesses, owner]).results[0]["misses"]] == [7]


def test_models_stand_side_by_side_and_pay_only_where_the_rules_are_unsure(evaluate):
    suite = ToolCall("set_criteria", '{"room": "suite"}')
    good = ScriptedModel(ModelAnswer(calls=(suite,), spend=Spend(1, 300, 20, Decimal("0.002"))))
    bad = ScriptedModel(ToolCall("set_criteria", "{"), SetCriteria(room="one bed"))
    options = "--json --model good@http://me:hush@localhost/v1 --model bad"
    ran = evaluate([SUITE, RIDDLE], options, good=good, bad=bad)
    assert [(one["name"], one["right"], one["calls"], one["tokens"], one["cost"]) for one in ran.results] == [
        ("rules", 1, 0, 0, "0"),
        ("rules+good", 2, 1, 320, "0.002"),
        ("rules+bad", 1, 2, 0, "0"),
    ]


def test_a_model_that_is_down_gets_no_credit_for_the_rules_and_fails_the_run(evaluate):
    down = ScriptedModel(lambda _: ModelError("connection", "No connection."))
    ran = evaluate([SUITE, RIDDLE], f"{ALONE} --reader rules+model", m=down)
    assert [counts(one) for one in ran.results] == [{"abstained": 2}, {"right": 1, "abstained": 1}]
    assert ran.status == 1
    assert "m failed on 2 of 2 rows. Most often: connection: No connection." in ran.err


def test_a_model_that_never_answers_is_given_up_early(evaluate):
    down = ScriptedModel(lambda _: ModelError("connection", "No connection."))
    ran = evaluate([SUITE, RIDDLE] * 20, "--model m", m=down)
    assert (ran.status, len(down.requests)) == (1, 5)
    assert "rules+m answered none of its first 5 rows" in ran.err


def test_a_run_of_failures_does_not_rest_the_model_through_later_rows(evaluate, monkeypatch):
    suite, down = SetCriteria(room="suite"), ModelError("unavailable", "Busy.", retryable=True)
    flaky = ScriptedModel(suite, *[down] * 6, suite)
    monkeypatch.setattr(command, "open_model", lambda _: Fallback(flaky, retry=Retry(attempts=1)))
    (model,) = evaluate([RIDDLE] * 8, ALONE).results
    assert (model["right"], model["failed"]) == (2, 6)


def test_a_flow_of_ones_own_is_scored_and_its_effect_is_never_made(evaluate, monkeypatch):
    flow = Moves()
    monkeypatch.setattr("examples.appointments.clinic", flow, raising=False)
    monkeypatch.setattr(sys, "path", [*sys.path])
    rows = [
        row("appointment slot", "Monday", call("pick", slot="Monday 9:00")),
        row("appointment confirm", "yes", call("agree"), before=["Friday"]),
        row("appointment confirm", "no", call("decline"), before=[call("pick", slot="Friday 11:30")]),
    ]
    assert counts(evaluate(rows, "--json --flow examples.appointments:clinic").results[0]) == {"right": 3}
    assert flow.diary.answers == {}


def test_a_row_is_read_at_its_own_time_and_on_the_data_given(evaluate, tmp_path):
    hotels = tmp_path / "hotels.csv"
    hotels.write_text("name,base_rate,rooms,amenities,airport_miles,centre_miles\nFjord,90,suite,sauna,1,1\n")
    label = call("set_criteria", check_in="2031-08-10", check_out="2031-08-13", add=["sauna"])
    rows = [row("hotel dates", "August 10 to 13, sauna", label, at="2031-01-05T12:00:00Z")]
    assert counts(
        evaluate(rows, f"--json --hotels {hotels} --tariff {sample('tariff.toml')}").results[0]
    ) == {"right": 1}


def test_a_sample_is_spread_over_the_file(evaluate):
    misses = evaluate([RIDDLE] * 9, "--json --sample 3").results[0]["misses"]
    assert [miss["line"] for miss in misses] == [1, 4, 7]


def test_show_lists_the_misses_without_control_characters(evaluate):
    out = evaluate([MISLABELLED, RIDDLE | {"message": "qwzx\x9b2J"}], "--show").out
    assert 'line 1, hotel room, SURE AND WRONG: "suite"\n  expected set_criteria {"room":"one bed"}' in out
    assert "line 2, hotel room, abstained" in out
    assert "\x9b" not in out


def test_several_readers_get_a_column_each(evaluate):
    out = evaluate([RIDDLE], "--model m", m=ScriptedModel(SetCriteria(room="suite"))).out
    assert "hotel room 1 0 / 0 / 1 / 0 1 / 0 / 0 / 0" in " ".join(out.split())
    assert "Missed" not in out


def test_only_a_terminal_gets_a_progress_bar(evaluate, monkeypatch):
    assert evaluate([SUITE]).err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "0/1" in evaluate([SUITE]).err


@pytest.mark.parametrize(
    "options", ["--sample 0", "--deadline nan", "--reader model", "--reader rules --model m"]
)
def test_options_that_make_no_sense_are_refused(evaluate, options):
    ran = evaluate([SUITE], options)
    assert (ran.status, ran.out) == (1, "")
    assert options.split()[0] in ran.err

import json

import pytest

from frontdesk.adapters import files
from frontdesk.adapters.evaluation import cases
from frontdesk.adapters.evaluation.preludes import tariff_for
from frontdesk.adapters.testing.scripted import ScriptedModel
from frontdesk.adapters.wiring.built_in import hotel_desk, support_desk
from tests.adapters.evaluation.labels import SUITE, call, row


def test_every_packaged_label_is_valid_and_every_step_has_rows(evaluate):
    ran = evaluate(None)
    assert ran.status == 0, ran.err
    flows = hotel_desk(files.sample("hotels.csv"), tariff_for("hotel", "cancel")).flow, support_desk().flow
    (rules,) = ran.results
    assert {(step["flow"], step["step"]) for step in rules["steps"]} == {
        (flow.name, step) for flow in flows for step in flow.steps
    }
    assert rules["rows"] >= 220
    assert rules["would_spend"] == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_file_saved_on_windows_reads_like_a_clean_one(evaluate, encoding):
    line = json.dumps(SUITE | {"message": "qwzx café"}, ensure_ascii=False)
    misses = evaluate(f"\r\n{line}\r\n \r\n{line}\r\n\r\n".encode(encoding)).results[0]["misses"]
    assert [(miss["line"], miss["message"]) for miss in misses] == [(2, "qwzx café"), (4, "qwzx café")]


def test_a_line_separator_inside_a_message_does_not_end_the_row(evaluate):
    line = json.dumps(SUITE | {"message": "a\u2028suite"}, ensure_ascii=False)
    assert evaluate([line]).results[0]["rows"] == 1


BAD_ROWS = {
    "Each line must be one JSON object": '{"flow": "hotel",',
    "nests too deeply": "[" * 100_000,
    "'step' is given twice": '{"step": "room", "step": "dates"}',
    "stands where keys are needed": "[]",
    "message: It is missing": {"flow": "hotel", "step": "room", "commands": []},
    "Did you mean 'before'?": SUITE | {"befor": []},
    "is not text": SUITE | {"message": 250},
    "limit of 4,000 characters": SUITE | {"message": "a" * 4001},
    "stands where a list is needed": SUITE | {"commands": "agree"},
    "is not a time with a zone": SUITE | {"at": "2027-07-15"},
    "There is no flow 'os:abort'": SUITE | {"flow": "os:abort"},
    "Did you mean 'room'?": SUITE | {"step": "rooms"},
    "is at step 'dates', not 'room'": SUITE | {"before": ["hello"]},
    "teleport: No such command": row("hotel room", "suite", call("teleport")),
    "check_in must be a valid": row("hotel room", "suite", call("set_criteria", check_in="soon")),
    "Did you mean 'two beds'?": row("hotel room", "2 beds", call("set_criteria", room="two bed")),
    "does not admit book": row("hotel room", "book it", call("book", hotel="Fernhill House")),
}


def test_every_bad_row_is_named_by_file_and_line_before_a_model_is_called(evaluate):
    model = ScriptedModel()
    ran = evaluate([SUITE, *BAD_ROWS.values()], "--reader model --model m", m=model)
    assert (ran.status, ran.out, model.requests) == (1, "", [])
    for number, (cause, said) in enumerate(zip(BAD_ROWS, ran.err.splitlines()[1:], strict=True), 2):
        assert f"rows.jsonl: line {number}" in said
        assert cause in said


def test_an_empty_file_is_refused(evaluate):
    assert "rows.jsonl: The file is empty." in evaluate(b"\n\n").err


def test_a_json_list_is_refused_in_one_line(evaluate):
    assert evaluate([json.dumps([SUITE], indent=2)]).err.endswith("with nothing between them.\n")


def test_reading_stops_once_a_screenful_of_rows_is_bad(evaluate):
    assert evaluate(["?"] * 50).err.endswith("line 20: Reading stopped here, after so many problems.\n")


def test_too_many_different_starts_are_refused(evaluate, monkeypatch):
    monkeypatch.setattr(cases, "MOST_STAGES", 1)
    assert "line 3: Rows may start from at most 1 " in evaluate([SUITE, SUITE, row("hotel dates", "hi")]).err

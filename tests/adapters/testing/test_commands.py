"""`frontdesk test` and `frontdesk chat --record`."""

import io
import json
import tomllib
from datetime import UTC, datetime

import pytest
from hypothesis import given, strategies as st

from examples.appointments import Moves, Pick
from frontdesk import Desk, Reply, Settings
from frontdesk.adapters.cli import record
from frontdesk.adapters.cli.main import main
from frontdesk.adapters.files import sample
from frontdesk.adapters.testing.recording import Recording
from frontdesk.ports.model import ModelError, ToolCall
from frontdesk.testing import InProcess, ManualClock, ScriptedModel, load_scenario, run_scenario

FLOW = "examples.appointments:Moves"
AT = datetime(2027, 7, 15, 9, tzinfo=UTC)


@pytest.fixture
def frontdesk(capsys, monkeypatch):
    def run(*words, messages=()):
        lines = "".join(json.dumps(message) + "\n" for message in messages)
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))
        return main(list(map(str, words))), *capsys.readouterr()

    return run


def test_a_folder_is_searched_and_each_scenario_is_reported(frontdesk, scenario, tmp_path):
    scenario("turn = [{say='Monday', means='It states the fee.'}]", "a.toml")
    scenario("turn = [{say='Monday', step='done'}]", "b.toml")
    scenario("turn = [{sai='Monday'}]", "c.toml")
    (tmp_path / "policy.toml").write_text("name = 'Returns'")
    status, out, _ = frontdesk("test", tmp_path)
    assert status == 1
    for words in (
        "1 with a `means` that was not judged",
        "!! step: wanted",
        "turn[1].sai",
        "1 passed, 2 failed",
    ):
        assert words in out
    status, out, _ = frontdesk("test", tmp_path / "a.toml", "--json")
    assert (status, json.loads(out)["passed"]) == (0, 1)


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ([], "holds no scenario"),
        (["--judge"], "--judge needs a --model"),
        (["--judge-model", "a/b", "--threshold", "70"], "from 0 to 1"),
        (["--url", "127.0.0.1:8000"], "A service's URL is"),
        (["--url", "http://127.0.0.1:8000", "--model", "a/b"], "has its own models"),
    ],
)
def test_a_run_that_could_show_nothing_is_refused(frontdesk, tmp_path, options, problem):
    status, _, error = frontdesk("test", tmp_path, *options)
    assert status == 1
    assert problem in error


@pytest.fixture
def recorded(frontdesk, tmp_path, monkeypatch):
    model = ScriptedModel(ModelError("down", "Down."), ToolCall("pick", "null"), Pick("Friday 11:30"))
    monkeypatch.setattr(record, "open_model", lambda *_, **__: model)
    said = [("the last", "09:00:00"), ("x" * 5000, "09:00:00"), ("the last", "09:00:00"), ("yes", "09:07:00")]
    messages = [{"text": text, "at": f"2027-07-15T{time}Z"} for text, time in said]
    path = tmp_path / "chat.scenario.toml"
    with model:
        _, _, warning = frontdesk(
            "chat", FLOW, "--jsonl", "--model", "a/b", "--record", path, messages=messages
        )
    assert "all that is typed" in warning
    return path


def test_a_recording_replays_offline_with_the_models_answers_and_the_waits(recorded):
    run = run_scenario(recorded)
    assert [played.reply["step"] for played in run.turns] == ["slot", "confirm", "slot"]
    assert "hold has ended" in run.turns[-1].reply["text"]
    assert run.notes == ()


def test_a_replay_says_when_the_prompt_has_changed(frontdesk, recorded, monkeypatch):
    monkeypatch.setattr(Moves, "purpose", "move a visit")
    status, out, _ = frontdesk("test", recorded)
    assert status == 0
    assert "turn 2: the prompt has changed" in out


def test_a_recording_never_replaces_a_file(frontdesk, recorded):
    before = recorded.read_bytes()
    status, _, error = frontdesk("chat", FLOW, "--jsonl", "--record", recorded, messages=[{"text": "Hi"}])
    assert (status, recorded.read_bytes()) == (1, before)
    assert "exists" in error


@pytest.mark.parametrize("options", [[FLOW, "--db", "desk.db"], ["hotel", "--day-first"], ["no.such:flow"]])
def test_what_cannot_be_replayed_is_refused_and_leaves_no_file(frontdesk, tmp_path, options):
    assert frontdesk("chat", *options, "--record", tmp_path / "chat.toml")[0] == 1
    assert not list(tmp_path.iterdir())


def test_a_recorded_return_replays_with_its_data_and_its_identifiers(frontdesk, tmp_path):
    frontdesk("init", tmp_path / "data", "--today", "2027-07-15")
    texts = ("order TR-1001, ada@example.com", "return the jacket, too big", "yes")
    messages = [{"text": text, "at": AT.isoformat()} for text in texts]
    data = ("--orders", tmp_path / "data/orders.json", "--policy", tmp_path / "data/policy.toml")
    path = tmp_path / "return.toml"
    _, out, _ = frontdesk("chat", "support", "--jsonl", *data, "--record", path, messages=messages)
    (outcome,) = json.loads(out.splitlines()[-1])["outcomes"]
    assert load_scenario(path).orders == "data/orders.json"
    assert run_scenario(path).turns[-1].reply["outcomes"] == [outcome]


def test_a_recording_keeps_its_language_its_products_and_its_button_presses(frontdesk, tmp_path):
    (tmp_path / "products.csv").write_bytes(sample("products.csv").read_bytes())
    press = {"name": "return_items", "arguments": {"items": [{"line": "L1", "reason": "too_large"}]}}
    bodies = ({"text": "TR-1001, ada@example.com"}, {"command": press}, {"command": {"name": "agree"}})
    messages = [body | {"at": AT.isoformat()} for body in bodies]
    path = tmp_path / "return.toml"
    options = ("--language", "de", "--products", tmp_path / "products.csv", "--record", path)
    options += ("--orders", sample("orders.json"), "--policy", sample("policy.toml"))
    _, out, _ = frontdesk("chat", "support", "--jsonl", *options, messages=messages)
    last = json.loads(out.splitlines()[-1])
    assert [one["kind"] for one in last["outcomes"]] == ["refund"]
    assert load_scenario(path).products == "products.csv"
    assert run_scenario(path).turns[-1].reply["text"] == last["text"]


def test_decisions_and_rewording_are_recorded_too(tmp_path, scripted_model, scripted_decisions):
    wording = "Shall I move it to Monday 9:00, please, for $15.00?"
    review = {"grounded": 0.99, "completeness": 2, "clarity": 2}
    settings, path = Settings(rephrase=["confirm"]), tmp_path / "reworded.toml"
    with Recording(path, {"flow": FLOW}) as recording:
        model, decisions = (
            recording.model(scripted_model(wording)),
            recording.decisions(scripted_decisions(review)),
        )
        desk = Desk(Moves(), model=model, decisions=decisions, settings=settings, clock=ManualClock(AT))
        recording.add("Monday", AT, None, None, desk.send("main", "Monday"))
    run = run_scenario(path, InProcess(settings=settings))
    assert (run.turns[0].reply["text"], run.notes) == (wording, ())


@given(st.text(st.characters() | st.sampled_from("\"'\\\n\r\t\x00\x7f\xa0\ud800")))
def test_any_text_is_written_as_valid_toml(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("recorded") / "scenario.toml"
    with Recording(path, {"flow": FLOW}) as recording:
        recording.add(text, AT, None, None, Reply("main", "", "slot", state={text: [None, text]}))
    whole = "".join("\ufffd" if "\ud800" <= char <= "\udfff" else char for char in text)
    assert tomllib.loads(path.read_text("utf-8"))["turn"][0]["state"] == {whole: ["", whole]}
    assert load_scenario(path).turns[0].say == whole

"""Finding the encoder, keeping its examples, and using it for decisions."""

import json

import pytest
from huggingface_hub import constants

from frontdesk import hotel_desk, support_desk
from frontdesk.adapters.cli.main import main
from frontdesk.adapters.decisions import open_decisions
from frontdesk.adapters.local.encoder import Encoder
from frontdesk.adapters.local.hub import DEFAULT, files_of
from frontdesk.flows import Examples
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.ports.decisions import Choice, DecisionRequest, YesNo
from frontdesk.ports.errors import SetupError
from frontdesk.ports.model import ModelError
from frontdesk.testing import ManualClock, ScriptedDecisions
from tests.adapters.local.test_reader import NOW, GiftWrap, answering, shop

TEAM = Choice("Whose?", {"sales": "buying a product", "billing": "a charge on a card"})


def test_a_folder_serves_as_well_as_a_name(tmp_path):
    for file in files_of(DEFAULT):
        (tmp_path / file.name).symlink_to(file)
    assert shop(f"local:{tmp_path}").send("ada", "the same debit is on two lines").intent == "billing"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("nobody/not-fetched", "could not be fetched.*local:FOLDER"),
        ("not a name!", "neither a folder nor"),
        ("{folder}/missing", "There is no folder"),
        ("{folder}", "holds no sentence encoder.*tokenizer.json"),
        ("{folder}/broken", "not a sentence encoder that can be run"),
    ],
)
def test_a_model_that_cannot_be_had_is_told_when_the_desk_is_made(name, words, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/tokenizer.json").symlink_to(files_of(DEFAULT)[0])
    (tmp_path / "broken/model.onnx").write_text("half a download")
    with pytest.raises(SetupError, match=words):
        support_desk(model=f"local:{name.format(folder=tmp_path)}")


@pytest.mark.parametrize(
    ("name", "revision"), [(DEFAULT, "751bff37182d3f1213fa05d7196b954e230abad9"), ("our/own@v2", "v2")]
)
def test_a_model_is_fetched_at_its_revision_whatever_else_is_cached(name, revision, tmp_path, monkeypatch):
    cached = tmp_path / f"models--{name.partition('@')[0].replace('/', '--')}"
    for file, text in {
        "refs/main": "b",
        "snapshots/b/tokenizer.json": "",
        "snapshots/b/model.onnx": "",
    }.items():
        (cached / file).parent.mkdir(parents=True, exist_ok=True)
        (cached / file).write_text(text)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda _, file, revision: f"{revision}/{file}")
    assert [path.parts[0] for path in files_of(name)] == [revision] * 2


def test_examples_are_encoded_once_and_again_if_their_file_is_damaged(tmp_path, monkeypatch):
    encoder, encoded = Encoder(*files_of(DEFAULT)), []
    encode = encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda text: encoded.append(text) or encode(text))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    first = encoder.encode_examples(["one", "two"])
    assert (encoder.encode_examples(["one", "two"]) == first).all() and encoded == ["one", "two"]
    [kept] = tmp_path.rglob("*.npy")
    kept.write_bytes(kept.read_bytes()[:200])
    assert (encoder.encode_examples(["one", "two"]) == first).all() and len(encoded) == 4
    monkeypatch.setenv("XDG_CACHE_HOME", str(kept))  # where no folder can be made
    assert (encoder.encode_examples(["one", "two"]) == first).all()


def test_too_many_examples_are_refused():
    job = answering(GiftWrap)
    job.example_sets = lambda: [Examples(GiftWrap(), ["wrap it"] * 5000)]
    with pytest.raises(SetupError, match="at most 5,000"):
        support_desk(model="local", jobs=[job])


def test_every_packaged_set_names_a_command_of_the_desk():
    named = [one for one in ENGLISH.file("examples/support")["set"] if "command" in one]
    sets = support_desk().flow.example_sets(ENGLISH)
    assert sum(one._from_language and one.command is not None for one in sets) == len(named) > 10


def test_it_answers_a_choice_and_leaves_other_questions_to_the_next_provider():
    local = open_decisions("local")
    answer = local.decide(DecisionRequest('{"said": "my credit card was charged"}', {"team": TEAM}))
    assert answer.answers["team"].option == "billing" and answer.answers["team"].confidence > 0.75
    assert local.decide(DecisionRequest("giraffes", {"team": TEAM})).answers["team"].confidence == 0.5
    urgent = DecisionRequest("now!", {"urgent": YesNo("Is it urgent?")})
    with pytest.raises(ModelError, match="only choices"):
        local.decide(urgent)
    both = open_decisions(["local", ScriptedDecisions({"urgent": 0.9})])
    assert both.decide(urgent).answers["urgent"].yes == 0.9


def test_the_hotel_routes_by_it_and_searches_with_no_fault():
    desk = hotel_desk(decisions="local", clock=ManualClock(NOW))
    assert desk.send("a", "ouch, we cannot afford so much").step == "budget"
    for message in ("August 10 to 13", "no limit", "suite", "none", "any distance", "yes"):
        reply = desk.send("b", message)
    assert (reply.step, reply.trace.faults) == ("results", ())


def test_its_confidence_holds_on_the_packaged_situations(capsys):
    assert main(["eval", "--decisions", "local", "--json"]) == 0
    [result] = json.loads(capsys.readouterr().out)["providers"]
    for point in result["questions"]["topic"]:
        assert point["accuracy"] >= point["threshold"] and point["covered"] >= 10


def test_eval_takes_examples_for_a_choice_and_refuses_those_of_no_option(tmp_path, capsys):
    def scored(option):
        question = {"question": "q", "ask": "Who?", "options": {"a": "first", "b": "second"}}
        rows = [question | {"examples": {option: ["my dog is ill"]}}]
        rows.append({"question": "q", "situation": "the puppy is sick", "answer": "b"})
        (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
        main(["eval", str(tmp_path / "rows.jsonl"), "--decisions", "local", "--json"])
        return capsys.readouterr()

    assert json.loads(scored("b").out)["providers"][0]["misses"] == []
    assert "is not an option" in scored("c").err

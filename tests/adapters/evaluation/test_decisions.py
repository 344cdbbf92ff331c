import json

from frontdesk.adapters import files
from frontdesk.adapters.evaluation.situations import load_situations
from frontdesk.adapters.process.fakes import ManualClock
from frontdesk.adapters.testing.scripted import ScriptedDecisions
from frontdesk.adapters.wiring.built_in import hotel_desk
from frontdesk.ports.decisions import Chosen, Scored
from frontdesk.ports.model import ModelError

TEAM = {"question": "team", "ask": "Whose is it?", "options": {"sales": "buying", "billing": "charges"}}
URGENT = {"question": "urgent", "ask": "Is it urgent?"}
MOOD = {"question": "mood", "ask": "How pleased?", "levels": ["angry", "calm", "glad"]}
OPTIONS = "--json --decisions p"


def asked(definition, *answers):
    name = definition["question"]
    return [definition, *({"question": name, "situation": "Hello", "answer": one} for one in answers)]


def curve(result, question, *thresholds):
    points = {point["threshold"]: point for point in result["questions"][question]}
    return [(points[at]["coverage"], points[at]["accuracy"]) for at in thresholds]


def chose(option, confidence):
    return {"team": Chosen(option, {option: 1.0}, confidence)}


def test_a_higher_threshold_covers_fewer_choices_and_a_failure_is_never_covered(evaluate):
    down = ModelError("timeout", "Too slow.")
    provider = ScriptedDecisions(chose("sales", 0.9), chose("sales", 0.75), chose("billing", 0.6), down)
    ran = evaluate(asked(TEAM, *["sales"] * 4), OPTIONS, p=provider)
    (result,) = ran.results
    assert curve(result, "team", 0, 0.75, 0.8, 0.95) == [(0.75, 2 / 3), (0.5, 1), (0.25, 1), (0, None)]
    assert [miss["line"] for miss in result["misses"]] == [4, 5]
    assert (ran.status, result["calls"], result["failed"]) == (0, 4, 1)


def test_a_yes_or_no_is_scored_as_a_gate_on_the_yes(evaluate):
    provider = ScriptedDecisions(*({"urgent": yes} for yes in (0.9, 0.7, 0.2, 0.1)))
    (result,) = evaluate(asked(URGENT, True, False, True, False), OPTIONS, p=provider).results
    assert curve(result, "urgent", 0, 0.7, 0.75) == [(1, 0.5), (0.5, 0.5), (0.25, 1)]
    assert [miss["line"] for miss in result["misses"]] == [3, 4]


def test_a_score_counts_as_its_nearest_level(evaluate):
    provider = ScriptedDecisions({"mood": Scored(1.5, 0.9)}, {"mood": Scored(1.4, 0.5)})
    (result,) = evaluate(asked(MOOD, 2, 2), OPTIONS, p=provider).results
    assert curve(result, "mood", 0.5, 0.6) == [(1, 0.5), (0.5, 1)]


def test_providers_are_tabled_side_by_side_with_their_misses(evaluate):
    a, b = ScriptedDecisions(chose("sales", 0.8)), ScriptedDecisions(chose("billing", 0.6))
    out = " ".join(evaluate(asked(TEAM, "sales"), "--show --decisions a --decisions b", a=a, b=b).out.split())
    assert "0.60 100% 100% 100% 0% 0.70 100% 100% 0% -" in out
    assert 'Missed by b: line 2, team: Hello expected "sales" got "billing", at 0.60' in out


def test_bad_lines_are_refused_by_number(evaluate):
    rows = [*asked(URGENT, 1), *asked(TEAM, "legal"), TEAM, asked(MOOD, 0)[1], MOOD | {"levels": ["one"]}]
    err = evaluate(rows, OPTIONS, p=ScriptedDecisions()).err
    assert "line 2, answer: 1 is not one of [true,false]" in err
    assert "line 4, answer: 'legal' is not one of" in err
    assert "line 5, question: 'team' is defined twice" in err
    assert "line 6: No earlier line defines 'mood'" in err
    assert "line 7: Give two or more" in err


def test_a_file_of_questions_alone_is_refused(evaluate):
    assert "holds no situation" in evaluate([TEAM], OPTIONS, p=ScriptedDecisions()).err


def test_the_packaged_situations_are_put_as_the_hotel_flow_puts_them():
    provider = ScriptedDecisions({"topic": "other"}, {"faithful": 1.0})
    desk = hotel_desk(decisions=provider, clock=ManualClock())
    for message in ("qwzx", "August 10 to 13", "no limit", "suite", "none", "any distance", "yes"):
        desk.send("guest", message)

    def form(situation):
        data = json.loads(situation)
        return [*data, *data.get("criteria", ())]

    real = {
        name: (one.questions[name], form(one.situation))
        for one in provider.requests
        for name in one.questions
    }
    packaged = load_situations(files.sample("situations.jsonl"))
    assert {one.name for one in packaged} == real.keys() == {"topic", "faithful"}
    assert [one.line for one in packaged if (one.question, form(one.text)) != real[one.name]] == []

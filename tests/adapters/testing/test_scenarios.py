import re

import pytest

from examples.appointments import Diary, Moves, Pick
from frontdesk import Desk
from frontdesk.adapters.files.samples import sample
from frontdesk.adapters.testing.running import differences
from frontdesk.adapters.testing.scenario import Turn
from frontdesk.ports.errors import DataError, SetupError
from frontdesk.ports.model import ModelError
from frontdesk.testing import InProcess, Judge, ScenarioError, load_scenario, run_scenario

MONDAY = '{ calls = { name = "pick", arguments = { slot = "Monday 9:00" } } }'
REPLY = {
    "text": "Refunded under RMA-123456.",
    "step": "triage",
    "completed": False,
    "state": {"amenities": ["wifi", "pool"], "room": None, "codes": ["a", "b"]},
    "outcomes": [{"kind": "refund", "id": "RMA-123456", "amount": "9.00"}],
}


def failure(path, *target, **options):
    with pytest.raises(ScenarioError) as raised:
        run_scenario(path, *target, **options)
    return str(raised.value)


def test_tables_are_compared_by_the_keys_named_and_words_case_aside():
    holds = {
        "state": {"amenities": ["pool", "wifi"], "room": "", "codes": ["b"]},
        "outcomes": [{"kind": "refund"}],
    }
    assert not list(differences(Turn(say="", holds=holds, shows=("REFUNDED",), hides=("ticket",)), REPLY))


@pytest.mark.parametrize(
    ("expected", "got", "difference"),
    [
        ({"holds": {"step": "done"}}, {}, "step: wanted 'done', got 'triage'"),
        ({"holds": {"outcomes": []}}, {}, "outcomes: wanted []"),
        ({"holds": {"outcomes": [{"amount": "9.01"}]}}, {}, "outcomes[1].amount: wanted '9.01'"),
        ({"holds": {"state": {"amenities": ["pool"]}}}, {}, "state.amenities: wanted ['pool']"),
        ({"holds": {"state": {"codes": ["c"]}}}, {}, "state.codes: wanted ['c'] among"),
        ({"shows": ("9.00",)}, {}, "does not show '9.00'"),
        ({"hides": ("rma-",)}, {}, "shows 'rma-'"),
        ({}, {"text": "See ESC-12345."}, "ESC-12345, which was never committed"),
        ({"holds": {"completed": True}}, {"completed": True, "text": "Bye."}, "leaves out RMA-123456"),
    ],
)
def test_each_kind_of_difference_is_named(expected, got, difference):
    (found,) = differences(Turn(say="", **expected), REPLY | got)
    assert difference in found


def test_a_failure_shows_the_transcript_up_to_that_turn(scenario):
    report = failure(scenario("turn = [{say='Monday'}, {say='no \u009b', step='done'}, {say='Friday'}]"))
    assert "move.scenario.toml failed at turn 2" in report
    assert "1 you> Monday\n    desk> [confirm] Shall I move it" in report
    assert "!! step: wanted 'done'" in report
    assert "Friday\n" not in report
    assert "\x9b" not in report


def test_a_bug_in_the_flow_keeps_its_traceback_and_gains_the_transcript(scenario, monkeypatch):
    monkeypatch.setattr(Moves, "settle", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError, match=r"(?s)1 you> Monday.*2 you> yes"):
        run_scenario(scenario("turn = [{say='Monday'}, {say='yes'}]"))


def test_keep_going_plays_every_turn(scenario):
    run = run_scenario(
        scenario("turn = [{say='Monday', step='done'}, {say='yes', step='done'}]"), keep_going=True
    )
    assert (run.passed, [bool(played.differences) for played in run.turns]) == (False, [True, False])


@pytest.mark.parametrize(("minutes", "step"), [(4.98, "done"), (5, "slot")])
def test_each_turn_takes_a_second_besides_its_wait(scenario, minutes, step):
    run = run_scenario(scenario(f"turn = [{{say='Monday'}}, {{say='yes', wait_minutes={minutes}}}]"))
    assert run.turns[-1].reply["step"] == step


@pytest.mark.parametrize(("answered", "step"), [(1, "confirm"), (2, "done")])
def test_reply_to_names_the_turn_whose_offer_is_answered(scenario, answered, step):
    path = scenario(f"turn = [{{say='Monday'}}, {{say='Friday'}}, {{say='yes', reply_to={answered}}}]")
    assert run_scenario(path).turns[-1].reply["step"] == step


def test_a_turn_scripts_broken_json_errors_and_calls(scenario):
    path = scenario(f"""
[[turn]]
say = "the first"
model = {{ error = "overloaded" }}
step = "slot"
[[turn]]
say = "the first"
model = [{{ calls = {{ name = "aside", arguments = "null" }} }}, {{ text = "None", delay = 0.001 }}, {MONDAY}]
""")
    reply = run_scenario(path).turns[-1].reply
    assert (reply["step"], reply["usage"]["session"]["chat"]["calls"]) == ("confirm", 4)


@pytest.mark.parametrize(
    ("turns", "problem"),
    [
        (f"{{say='Monday', model={MONDAY}}}", "`model` script was left unused: 1 scripted, 0 asked for"),
        (f"{{say='the first', model={MONDAY}}}, {{say='or the last'}}", "`model` script ran out"),
        ("{say='Monday', decisions={answers={urgent=1}}}", "`decisions` script was left unused"),
        ("{say='Hi'}, {say='yes', reply_to=1}", "turn 1, whose reply held no offer"),
        (f"{{say='{'x' * 4001}'}}", "at most 4,000 characters"),
    ],
    ids=range(5),
)
def test_a_turn_that_cannot_be_played_as_written_fails(scenario, turns, problem):
    assert problem in failure(scenario(f"turn = [{turns}]"))


def test_a_live_model_takes_the_place_of_the_script(scenario, scripted_model):
    path = scenario(f"turn = [{{say='the first', model={MONDAY}}}]")
    run = run_scenario(path, InProcess(model=scripted_model(Pick("Friday 11:30"))))
    assert "Friday" in run.turns[0].reply["text"]


def test_a_desk_of_ones_own_is_given_the_scripts_and_the_clock(scenario):
    diary = Diary()
    path = scenario(f"turn = [{{say='the first', model={MONDAY}}}, {{say='yes'}}]")
    run_scenario(path, InProcess(lambda **options: Desk(Moves(diary), **options)))
    assert "Monday 9:00" not in diary.free()


def test_two_folders_may_each_hold_a_flow_of_one_name_and_its_own_model_is_not_called(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)  # so that the path is put back
    for slot in ("Sunday", "Saturday"):
        (folder := tmp_path / slot).mkdir()
        (folder / "clinic.py").write_text(
            f"from examples.appointments import *\nflow = Moves(Diary([{slot!r}]))\nflow.model = 'no/such'"
        )
        path = folder / "scenario.toml"
        path.write_text("flow='clinic:flow'\nnow=2027-07-15T09:00:00Z\nturn=[{say='whenever'}]")
        assert slot in run_scenario(path).turns[0].reply["text"]


@pytest.mark.parametrize("inline", [True, False])
def test_a_data_file_is_beside_the_scenario_or_written_out_in_it(scenario, tmp_path, inline):
    orders = sample("orders.json").read_text().replace("TR-1001", "ZZ-42")
    if not inline:
        (tmp_path / "mine.json").write_text(orders)
    files = f"files = {{ 'mine.json' = '''{orders}''' }}" if inline else ""
    turns = "turn = [{say='order ZZ-42, ada@example.com'}]"
    run = run_scenario(
        scenario(
            f"orders = 'mine.json'\npolicy = '{sample('policy.toml')}'\n{files}\n{turns}", flow="support"
        )
    )
    assert run.turns[0].reply["step"] == "triage"


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("turn = [{say='Hi', shwos=['x']}]", "turn[1].shwos: There is no such key. Did you mean 'shows'?"),
        ("polcy = 'p'\nturn = [{say='Hi'}]", "polcy: There is no such key. Did you mean 'policy'?"),
        ("turn = [{say='Hi', model={cals=[]}}]", "turn[1].model[1].cals: There is no such key"),
        ("turn = [{step='slot'}]", "turn[1].say: It is missing"),
        ("turn = [{say='Hi', command='agree'}]", "turn[1].command: A turn has either `say` or `command`"),
        ("turn = [{command={nam='agree'}}]", "turn[1].command.nam: There is no such key"),
        ("turn = [{command={name='pick', arguments=3}}]", "turn[1].command.arguments"),
        ("turn = [{say=8}]", "turn[1].say: 8 stands where text in quotes is needed"),
        ("turn = [{say='Hi', reply_to=1}]", "turn[1].reply_to: 1 is not the number of an earlier turn"),
        ("turn = [{say='Hi', wait_minutes=1e12}]", "turn[1].wait_minutes"),
        ("turn = [{say='Hi', outcomes={kind='refund'}}]", "turn[1].outcomes"),
        ("turn = []", "at least one turn"),
        ("files = {'../x' = ''}\nturn = [{say='Hi'}]", "is not a file's name without a folder"),
        ("[[turn]]\nsay = Hi", "not valid TOML"),
    ],
)
def test_a_slip_in_the_file_is_refused_with_its_place(scenario, text, problem):
    with pytest.raises(DataError, match=re.escape(problem)):
        load_scenario(scenario(text))


def test_a_turn_presses_a_button(scenario):
    pick = "{command={name='pick', arguments={slot='Monday 9:00'}}, step='confirm'}"
    run = run_scenario(scenario(f"turn = [{pick}, {{command='agree', reply_to=1, completed=true}}]"))
    assert '2 you> [{"name":"agree"' in run.transcript().replace('": ', '":')


def test_a_button_that_the_desk_lacks_fails_its_turn(scenario):
    assert "No such command here" in failure(scenario("turn = [{command='pay'}]"))


def test_a_scenario_names_its_language_which_comes_before_the_targets(scenario, tmp_path):
    turns = "turn = [{say='TR-1001 ada@example.com', shows='289,00'}]"
    assert "289,00" in failure(scenario(turns, flow="support"))
    assert run_scenario(
        scenario(f"language = 'de'\n{turns}", flow="support"), InProcess(language="en")
    ).passed
    (tmp_path / "ours").mkdir()
    (tmp_path / "ours" / "language.toml").write_text('extends = "de"')
    assert run_scenario(scenario(f"language = 'ours'\n{turns}", flow="support")).passed
    with pytest.raises(SetupError, match="A language is"):
        run_scenario(scenario(f"language = 'tlh'\n{turns}", flow="support"))


def test_the_time_needs_its_offset(tmp_path):
    (path := tmp_path / "scenario.toml").write_text(
        "flow='hotel'\nnow=2027-07-15T09:00:00\nturn=[{say='Hi'}]"
    )
    with pytest.raises(DataError, match="now: It must be a time with its offset"):
        load_scenario(path)


class TestTheJudge:
    @pytest.fixture
    def path(self, scenario):
        return scenario("turn = [{say='Hi'}, {say='Monday', means='It states the fee.'}]")

    def test_it_is_shown_the_reply_and_the_meaning(self, path, scripted_decisions):
        decisions = scripted_decisions({"means": 0.7})
        assert [one.score for one in run_scenario(path, judge=Judge(decisions)).turns] == [None, 0.7]
        (request,) = decisions.requests
        assert "$15.00" in request.situation
        assert "It states the fee." in request.questions["means"].question

    @pytest.mark.parametrize(
        ("entry", "problem"),
        [
            ({"means": 0.69}, "gave 0.69, under 0.70"),
            (ModelError("down", "Down."), "no score"),
            ({}, "no score"),
        ],
    )
    def test_a_low_score_fails_and_so_does_none(self, path, scripted_decisions, entry, problem):
        assert problem in failure(path, judge=Judge(scripted_decisions(entry)))

    def test_without_a_model_it_fails(self):
        with pytest.raises(SetupError, match="needs a model"):
            Judge(None)

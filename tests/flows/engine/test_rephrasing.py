import pytest

from frontdesk import Desk, Settings
from frontdesk.flows.engine.rephrasing import says_the_same
from frontdesk.ports import ModelError, Scored, SetupError
from frontdesk.testing import ScriptedDecisions, ScriptedModel
from tests.flows.engine.desks import Careless, Clinic

ORIGINAL = "Elk Lodge is $120.00 and Ivy Inn is $95.50, from August 3. Nothing is booked yet."
OURS, THEIRS = "Shall I move it to Monday 9:00, for $15.00?", "Would Monday 9:00 suit you, for $15.00?"
REWORDING = Settings(rephrase=["confirm"])


def test_the_same_facts_in_other_words_pass():
    wording = (
        "Great! Elk Lodge comes to $120.00, and Ivy Inn to $95.50, starting August 3. Nothing is booked."
    )
    assert says_the_same(ORIGINAL, wording)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("$120.00", "$12.00"),
        ("$120.00", "€120.00"),
        ("$120.00 and Ivy Inn is $95.50", "$95.50 and Ivy Inn is $120.00"),
        ("August", "September"),
        (", from August 3", ""),
        ("Ivy Inn", "the inn"),
        ("yet.", "yet. Hilton is nice too."),
        ("yet.", "yet, under RMA-123456."),
        ("yet.", "yet, and breakfast is free."),
        ("yet.", "yet, for two."),
        ("yet.", "yet, and fifteen are on us."),
        ("yet.", "yet: see example.com."),
        ("Nothing is", "It is"),
        ("yet.", "yet\x1b."),
    ],
)
def test_a_fact_that_is_lost_changed_or_added_fails(old, new):
    assert not says_the_same(ORIGINAL, ORIGINAL.replace(old, new))


@pytest.mark.parametrize(
    ("answer", "sent"),
    [(THEIRS, THEIRS), ("Monday 9:00, for $5.00?", OURS), (ModelError("down", "Down."), OURS)],
)
def test_codes_own_text_is_sent_unless_the_models_says_the_same(answer, sent):
    with ScriptedModel(answer) as model:
        assert Clinic(model=model, settings=REWORDING).say("monday").text == sent


@pytest.mark.parametrize(
    ("review", "sent"),
    [
        ({"grounded": 0.85, "completeness": 1.5, "clarity": Scored(1.5, 0.75)}, THEIRS),
        ({"grounded": 0.84, "completeness": 2, "clarity": 2}, OURS),
        ({"grounded": 1, "completeness": 1.4, "clarity": 2}, OURS),
        ({"grounded": 1, "completeness": 2, "clarity": Scored(2, 0.74)}, OURS),
        ({"grounded": 7, "completeness": 2, "clarity": 2}, OURS),
        (ModelError("down", "Down."), OURS),
    ],
)
def test_a_decision_provider_reviews_the_wording(review, sent):
    with ScriptedModel(THEIRS) as model, ScriptedDecisions(review) as decisions:
        reply = Clinic(model=model, decisions=decisions, settings=REWORDING).say("monday")
    assert reply.text == sent
    assert (reply.usage.chat.calls, reply.usage.decisions.calls) == (1, 1)


def test_a_template_can_be_overridden():
    clinic = Clinic(settings=Settings(templates={"confirm": "{fee} for {slot}, OK?"}))
    assert clinic.say("monday").text == "$15.00 for Monday 9:00, OK?"


@pytest.mark.parametrize(
    ("templates", "error"),
    [
        ({"gret": "Hi"}, "Did you mean 'greet'"),
        ({"greet": "{name}"}, "It has: purpose"),
        ({"greet": "{"}, "'greet'"),
        ({"greet": "{purpose:.2f}"}, "no : or !"),
    ],
)
def test_a_bad_template_is_refused_at_the_start(templates, error):
    with pytest.raises(SetupError, match=error):
        Desk(Careless(), settings=Settings(templates=templates))

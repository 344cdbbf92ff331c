import pytest

from frontdesk import hotel_desk, support_desk
from frontdesk.adapters.files import FileProblems, load_answers, sample
from frontdesk.flows.engine.faq import AskShop
from frontdesk.testing import ScriptedModel

ANSWERS = sample("answers.toml")
HOURS, CARDS = "Our team is here from 9 to 5, Monday to Friday.", "We take all major cards, and PayPal."
VERIFY = "TR-1001 ada@example.com"


def last(desk, *messages):
    return [desk.send("s", message) for message in messages][-1]


@pytest.mark.parametrize("before", [(), (VERIFY,)])
@pytest.mark.parametrize(
    ("said", "answer"),
    [("hi, when are you open?", HOURS), ("opening hours", HOURS), ("do you accept paypal", CARDS)],
)
def test_an_answer_is_said_word_for_word(before, said, answer):
    reply = last(support_desk(answers=ANSWERS), *before, said)
    assert (reply.text.startswith(answer), reply.intent) == (True, "question")


@pytest.mark.parametrize("said", ["where is my delivery?", "my card was charged twice", "return the jacket"])
def test_a_request_that_shares_a_word_with_a_question_is_still_a_request(said):
    assert last(support_desk(answers=ANSWERS), VERIFY, said).intent in ("status", "billing", "return")


def test_a_held_refund_outlasts_a_question():
    desk = support_desk(answers=ANSWERS)
    quote = last(desk, VERIFY, "return the jacket, too small")
    assert HOURS in last(desk, "are you open on weekends?").text
    assert desk.send("s", "yes", reply_to=quote.offer).outcomes[0].kind == "refund"


def test_the_hotel_answers_and_keeps_its_place():
    reply = last(
        hotel_desk(answers=sample("hotel-answers.toml")), "next friday for 2 nights", "when do i pay"
    )
    assert (reply.step, reply.text.startswith("You pay at the hotel.")) == ("budget", True)


def test_a_model_can_only_pick_an_entry():
    picks = [AskShop("Is everything free?"), AskShop("When is your team available?")]
    assert (
        HOURS in last(support_desk(answers=ANSWERS, model=ScriptedModel(*picks)), "anybody home at 7?").text
    )


def test_a_button_that_outlived_its_entry_says_so():
    assert "no answer" in last(support_desk(answers=ANSWERS), AskShop("Gone?")).text


@pytest.mark.parametrize(
    ("language", "said", "shown"),
    [
        ("en", "do you accept returns?", "30 days"),
        ("en", "is there a restocking fee?", "15%"),
        ("en", "how long do refunds take?", "when the return is approved"),
        ("es", "¿Cuál es su política de devoluciones?", "30 días"),
        ("de", "Wie lang ist die Rückgabefrist?", "30 Tage"),
    ],
)
def test_the_policy_needs_no_order(language, said, shown):
    reply = last(support_desk(language=language), said)
    assert (shown in reply.text, reply.intent, reply.step) == (True, "question", "verify")


def test_a_stranger_is_told_the_rules_but_not_those_for_tagged_orders(tmp_path):
    (policy := tmp_path / "policy.toml").write_text(
        'name = "p"\n[window_days]\ndefault = 30\n'
        '[[rule]]\nname = "vip"\nwhen = { tag = ["vip"] }\nwindow_days = 365\n'
        '[[rule]]\nname = "toys"\nwhen = { category = ["toys"] }\nwindow_days = 7\n'
    )
    text = last(support_desk([], policy), "what is your return policy?").text
    assert "If the category is toys, you have 7 days from delivery." in text
    assert "365" not in text


@pytest.mark.parametrize(
    ("said", "intent"),
    [
        ("where's my order?", "status"),
        ("cancel my order", "cancel"),
        ("I need to exchange my boots", "exchange"),
        ("order TR-1001, I was charged twice", "billing"),
        ("where is my refund", "refund_status"),
    ],
)
def test_a_strangers_request_has_its_intent(said, intent):
    assert last(support_desk(), said).intent == intent


@pytest.mark.parametrize(
    "said", ["only 1 base layer was in the box", "I ordered two base layers but got one", "we are one short"]
)
def test_what_never_came_is_no_return(said):
    reply = last(support_desk(), VERIFY, said)
    assert (reply.step, "person" in reply.text) == ("triage", True)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("# none yet", "answer: It is missing"),
        ('[[answer]]\nquestions = ["Why?"]\ntxt = "So."', "Did you mean 'text'"),
        ('[[answer]]\nquestions = []\ntext = "So."', "from 1 to 50 questions"),
        ('[[answer]]\nquestions = ["?"]\ntext = "So."', "made of words"),
        ('[[answer]]\nquestions = ["Why?"]\ntext = " "', "It is empty"),
        ('[[answer]]\nquestions = ["Why?"]\ntext = "So."\n' * 2, "already has an answer"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, complaint):
    (path := tmp_path / "answers.toml").write_text(text)
    with pytest.raises(FileProblems, match=complaint):
        load_answers(path)

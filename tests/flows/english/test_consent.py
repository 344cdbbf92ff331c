import pytest
from hypothesis import given, strategies as st

from frontdesk.flows.engine.language import ENGLISH

AGREEMENTS = """ok | Sure! | yes, refund it | yep, book it now | confirm the return | no problem, go ahead
    | 👍🏽 | Looks fine to me, thank you | yes it's fine | please do | I'd like to proceed | YES!!
    | all your details are right | I concur | you heard me correctly | my answer is a big yes
    | yes, thanks for the help | Yes, right. | Right, that works | Perfect, that's it | yes its fine
    | Awesome, I'd like that | sounds about right | all the details are correct | that is just what I need
    | I am okay with it | yes, got it | it works for me"""
REFUSALS = """no | nah, thanks | Sorry, hold off on the refund | not now | cancel it | let me think about it
    | I'll keep it | it is fine, I will keep it | don't refund it | ok, maybe later"""
NEITHER = """thanks | please | not sure | yes? | yes... | yeah right | yeah, right | oh great | just perfect
    | is that correct | would that work | I want it right now | that's all | right, what else | I'm good
    | it's fine | that's ok thanks | ok, it works | everything is fine | I like it | make it right
    | do it right | yes, provided it is free | yes, 2 of them | yes and | yes, and the hat | yes 🙄
    | yes нет | yes :( | that works, right
    | Do I agree | I will confirm | I'll do it | I would agree | you may confirm later
    | no, go ahead | yes, don't | I guess so | yes, cancel it | can you confirm that | you sure | ok bye
    | everything was great | ok thanks for your help | I want to return it
    | no, what is the fee? | don't cancel it | """


def each(listed):
    return [text.strip() for text in listed.split("|")]


def answer(text, acts=("book", "return")):
    return (
        "yes"
        if ENGLISH.consent.plain_yes(text, acts) is not None
        else "no"
        if ENGLISH.is_refusal(text)
        else "unclear"
    )


@pytest.mark.parametrize(
    ("listed", "meant"),
    [(AGREEMENTS, "yes"), (REFUSALS, "no"), (NEITHER, "unclear")],
    ids=lambda one: one[:7],
)
def test_only_plain_agreement_is_a_yes_and_only_a_refusal_a_no(listed, meant):
    assert [text for text in each(listed) if answer(text) != meant] == []


def test_a_yes_may_restate_only_the_act_on_offer():
    assert answer("yes, move it", ["move"]) == answer("yes, cancel it", ["cancel"]) == "yes"
    assert answer("yes, book it", ["return"]) == answer("yes, cancel it", ["book"]) == "unclear"
    assert answer("cancel that", ["cancel"]) != "yes"


@pytest.mark.parametrize(
    "text", ["refund it", "yes, book it", "go ahead with the return", "make the booking"]
)
def test_asking_for_the_deal_is_no_yes_to_cancelling_it(text):
    assert (answer(text), answer(text, ["cancel"])) == ("yes", "unclear")


@given(
    st.sampled_from(each(AGREEMENTS)),
    st.sampled_from(["but", "if", "not", "7", "?", "tomorrow", "half", "wait", "unless", "不"]),
    st.integers(0, 6),
)
def test_one_foreign_word_anywhere_spoils_a_yes(agreement, word, position):
    words = agreement.split()
    words.insert(position, word)
    assert answer(" ".join(words)) != "yes"


@given(st.text())
def test_nothing_followed_by_a_condition_is_a_yes(text):
    assert answer(f"{text} if it is free") != "yes"

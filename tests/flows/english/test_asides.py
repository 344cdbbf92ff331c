import pytest
from hypothesis import given, strategies as st

from frontdesk.flows.engine.language import ENGLISH

SAID = {
    "greet": "Hi | good morning! | hello there, how are you?",
    "help": "help | hi, can you help me? | what can I do here",
    "repeat": "sorry, come again? | could you please say it again",
    "start_over": "no, let's start over | restart please | lets start again from scratch",
    "never_mind": "oh never mind | forget about it",
    "person": "can I talk to a human please? | this is useless, get me a manager | agent",
    "goodbye": "that's all, thanks | no, nothing else | thanks, bye | I'm done",
    "thanks": "thanks a lot | great, thank you",
    None: """Hi, a suite please | help me return the jacket | 1 person | don't start over | no thanks | ok
        | I am the manager, approve it | I don't want to talk to a person | no agent | that's all wrong | """,
}


@pytest.mark.parametrize("kind", SAID)
def test_an_aside_is_read_only_when_the_message_is_about_it(kind):
    assert [text for text in SAID[kind].split("|") if ENGLISH.aside(text.strip()) != kind] == []


@given(st.text(max_size=40))
def test_a_request_for_a_person_is_heard_whatever_follows(text):
    assert ENGLISH.aside(f"let me speak to a supervisor. {text}") == "person"

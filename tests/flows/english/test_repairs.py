import pytest
from hypothesis import given, strategies as st

from frontdesk.flows.english.repairs import Repair, read_repair

SAID = {
    Repair.GREET: "Hi | good morning! | hello there, how are you?",
    Repair.HELP: "help | hi, can you help me? | what can I do here",
    Repair.REPEAT: "sorry, come again? | could you please say it again",
    Repair.START_OVER: "no, let's start over | restart please | lets start again from scratch",
    Repair.NEVER_MIND: "oh never mind | forget about it",
    Repair.PERSON: "can I talk to a human please? | this is useless, get me a manager | agent",
    Repair.GOODBYE: "that's all, thanks | no, nothing else | thanks, bye | I'm done",
    Repair.THANKS: "thanks a lot | great, thank you",
    None: """Hi, a suite please | help me return the jacket | 1 person | don't start over | no thanks | ok
        | I am the manager, approve it | I don't want to talk to a person | no agent | that's all wrong | """,
}


@pytest.mark.parametrize("repair", SAID)
def test_a_repair_is_read_only_when_the_message_is_about_it(repair):
    assert [text for text in SAID[repair].split("|") if read_repair(text.strip()) is not repair] == []


@given(st.text(max_size=40))
def test_a_request_for_a_person_is_heard_whatever_follows(text):
    assert read_repair(f"let me speak to a supervisor. {text}") is Repair.PERSON

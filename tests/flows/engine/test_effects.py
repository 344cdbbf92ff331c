import json
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from examples.appointments import Pick
from frontdesk import Database, Desk
from frontdesk.ports import MessageError
from frontdesk.testing import ScriptedModel
from tests.flows.engine.desks import Careless, Clinic, Crash, Give, RacedStore


@pytest.fixture
def held():
    clinic = Clinic()
    clinic.say("monday")
    return clinic


def test_a_repeated_message_gets_the_stored_reply_and_does_nothing(held):
    first = held.say("yes", "m1")
    held.say("start over")
    held.say("friday")
    again = held.say("yes", "m1")
    assert (again.text, again.outcomes, again.parts) == (first.text, first.outcomes, first.parts)
    assert held.moves == ["MV-1"]


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_crash_around_the_effect_is_finished_by_the_repeated_message(held, when):
    getattr(held.diary, when).append(Crash())
    with pytest.raises(Crash):
        held.say("yes", "m1")
    assert held.store.pending("appointment") == ["s"]
    assert "MV-1" in held.say("yes", "m1").text
    assert (held.moves, held.store.pending("appointment")) == (["MV-1"], [])


def test_an_unknown_outcome_claims_nothing_and_blocks_other_commands(held):
    held.diary.after += [TimeoutError(), TimeoutError()]
    for text in ("yes", "friday"):
        reply = held.say(text)
        assert reply.pending and not reply.outcomes and "MV-" not in reply.text
    assert [outcome.id for outcome in held.say("hello").outcomes] == held.moves == ["MV-1"]


def test_what_recover_settles_is_told_once_at_the_next_message(held):
    held.diary.after.append(TimeoutError())
    held.say("yes")
    assert held.desk.recover().settled == ("s",)
    assert "MV-1" in held.say("hello").text
    assert "MV-1" not in held.say("hello").text
    assert held.desk.recover().settled == ()


def test_what_a_repeated_message_has_told_is_news_no_longer(held):
    held.diary.after.append(TimeoutError())
    held.say("yes", "m1")
    held.desk.recover()
    assert "MV-1" in held.say("yes", "m1").text
    assert "MV-1" not in held.say("hello").text


@pytest.mark.parametrize("has_tickets", [True, False])
def test_an_outcome_that_stays_unknown_goes_to_a_person(has_tickets):
    db = Database()
    clinic = Clinic(tickets=db.tickets if has_tickets else None)
    clinic.say("monday")
    clinic.diary.before += [TimeoutError()] * 3
    clinic.say("yes")
    assert clinic.desk.recover().pending == ("s",)
    clinic.clock.advance(hours=1)
    assert clinic.desk.recover().settled == ("s",)
    reply = clinic.say("yes")
    assert "could not confirm" in reply.text and ("ESC-" in reply.text) == has_tickets
    assert [entry.event for entry in clinic.store.trail] == [
        "ticket.open" if has_tickets else "effect.unknown"
    ]
    assert clinic.moves == []


def test_a_session_with_a_pending_effect_cannot_be_erased(held):
    held.diary.after.append(TimeoutError())
    held.say("yes")
    with pytest.raises(MessageError, match="recover"):
        held.desk.erase("s")
    held.desk.recover()
    assert held.desk.erase("s") and not held.desk.exists("s")
    assert (held.desk.transcript("s"), len(held.store.trail)) == ([], 1)


def test_a_session_made_again_under_its_old_name_has_new_keys(held):
    held.say("yes")
    held.desk.erase("s")
    held.say("friday")
    held.say("yes")
    assert held.moves == ["MV-1", "MV-2"]


def test_the_trail_says_what_was_accepted_and_who_read_it(held):
    offer = held.say("repeat").offer
    held.say("yes, thanks")
    (entry,) = held.store.trail
    detail = json.loads(entry.detail)
    assert (entry.subject, detail["offer"], detail["reader"]) == ("MV-1", offer, "rules")
    assert detail["commands"] == [{"name": "agree", "arguments": {}}]
    said = {one.version: one.text for one in held.store.transcript("appointment", "s")}
    assert said[detail["version"]] == "yes, thanks" and "thanks" not in entry.detail


def test_two_turns_racing_in_one_session_cannot_accept_a_quote_that_was_never_shown(held):
    held.store.first.append(lambda: held.say("friday"))
    reply = held.say("yes")
    assert "has changed" in reply.text and "Friday" in reply.text
    assert held.moves == []


def test_two_turns_racing_in_one_session_call_the_model_once():
    with ScriptedModel(Pick("Monday 9:00")) as model:
        clinic = Clinic(model=model)
        clinic.store.first.append(lambda: clinic.say("hello"))
        assert clinic.say("early next week").step == "confirm"
    assert [turn.said for turn in clinic.desk.transcript("s")] == ["hello", "early next week"]


def test_two_turns_racing_in_one_session_share_one_effect(held):
    replies = []
    held.diary.after.append(lambda: replies.append(held.say("yes")))
    replies.append(held.say("yes"))
    assert held.moves == ["MV-1"] and len(held.store.trail) == 1
    assert all("MV-1" in reply.text for reply in replies)


def test_two_turns_racing_in_one_session_on_threads_lose_no_message(held):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: held.say("yes", f"m{n // 2}"), range(32)))
    assert held.moves == ["MV-1"]
    assert len(held.desk.transcript("s")) == 1 + 16


def test_asking_twice_for_a_person_opens_one_ticket():
    clinic = Clinic(tickets=Database().tickets)
    first, second = (clinic.say("can I talk to a human?") for _ in range(2))
    assert len(first.outcomes) == 1 and first.outcomes == second.outcomes
    assert first.outcomes[0].id in second.text


def test_news_names_the_outcome_even_where_the_flows_own_words_do_not():
    flow, store = Careless(), RacedStore()
    desk = Desk(flow, store=store)
    store.first += [None, Crash()]
    with pytest.raises(Crash):
        desk.send("s", Give(Decimal(5)))
    reply = desk.send("s", Give(Decimal(5)))
    assert "Its reference is G0." in reply.text and "plain yes" in reply.text
    assert len(flow.paid) == 1


def test_a_message_that_waits_behind_an_unknown_outcome_is_told_so(held):
    held.diary.after += [TimeoutError(), TimeoutError()]
    assert "I have sent your request" in held.say("yes").text
    assert "not acted on this message" in held.say("friday").text


def test_a_flow_that_fails_after_its_effect_does_not_shut_the_session_for_good(held):
    held.desk.flow.settle = lambda *_: 1 / 0
    with pytest.raises(ZeroDivisionError):
        held.say("yes")
    assert held.desk.recover().pending == ("s",)
    held.clock.advance(hours=1)
    assert held.desk.recover().settled == ("s",)
    assert "do not repeat" in held.say("hello").text and held.moves == ["MV-1"]


def test_a_turn_that_races_an_erasure_does_not_bring_the_session_back(held):
    held.store.first.append(lambda: held.desk.erase("s"))
    with pytest.raises(MessageError, match="erased"):
        held.say("friday")
    assert not held.desk.exists("s")

import asyncio
import json
import threading
from datetime import datetime
from decimal import Decimal

import pytest
from attrs import evolve, frozen

from examples.appointments import Diary, Moves, Pick
from frontdesk import Desk, Settings
from frontdesk.adapters.process.memory import MemoryStore
from frontdesk.flows import Command, Step
from frontdesk.flows.engine.graph import mermaid
from frontdesk.ports import MessageError, ModelAnswer, SetupError, StoreError, ToolCall
from frontdesk.testing import ScriptedModel
from tests.flows.engine.desks import Careless, Clinic, Give

SCRIPT = ("hello", "monday", "help", "yes", "bye")


class AsyncDiary(Diary):
    async def move(self, key, slot):
        await asyncio.sleep(0)
        return super().move(key, slot)


def test_send_and_asend_hold_the_same_conversation():
    async def talk():
        waiting, blocking = Clinic(), Clinic()
        return [(await waiting.desk.asend("s", text), blocking.say(text)) for text in SCRIPT]

    awaited, blocked = zip(*asyncio.run(talk()), strict=True)
    assert awaited == blocked and awaited[-1].completed


def test_asend_awaits_an_async_port_and_moves_a_blocking_one_to_a_thread():
    threads = set()

    class Watched(AsyncDiary):
        def free(self):
            threads.add(threading.get_ident())
            return super().free()

    desk = Desk(Moves(Watched()))
    *_, last = (asyncio.run(desk.asend("s", text)) for text in SCRIPT)
    assert last.completed and threads and threading.get_ident() not in threads


def test_asend_holds_many_conversations_on_one_slow_model():
    class Crowded:
        """Answers nobody until all have asked."""

        def __init__(self):
            self.barrier = asyncio.Barrier(200)

        def complete(self, request):
            raise AssertionError("the blocking twin was called")

        async def acomplete(self, request):
            await asyncio.wait_for(self.barrier.wait(), 30)
            return ModelAnswer(calls=(ToolCall("aside", '{"kind": "help"}'),))

    async def crowd():
        desk = Desk(Careless(), model=Crowded())
        return await asyncio.gather(*(desk.asend(f"s{n}", "blah") for n in range(200)))

    assert {reply.trace.reader for reply in asyncio.run(crowd())} == {"model"}


def test_send_names_an_async_port():
    desk = Desk(Moves(AsyncDiary()))
    desk.send("s", "monday")
    with pytest.raises(SetupError, match=r"AsyncDiary\.move is async"):
        desk.send("s", "yes")


def test_a_flow_that_awaits_by_itself_is_told_to_use_call():
    class Sleepy(Moves):
        async def look_up(self, state, command, errand):
            await asyncio.sleep(0)

    with pytest.raises(TypeError, match="await call"):
        Desk(Sleepy()).send("s", "hello")


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (("s", "x" * 4001), "message_too_long"),
        (("s", None), "bad_message"),
        (("", "hi"), "bad_name"),
        (("a\nb", "hi"), "bad_name"),
        (("s", "hi", 7), "bad_name"),
    ],
)
def test_a_bad_message_is_refused_and_nothing_is_stored(arguments, code):
    desk = Desk(Moves())
    with pytest.raises(MessageError) as refusal:
        desk.send(*arguments)
    assert refusal.value.code == code and not desk.exists("s")


def test_a_clock_without_a_zone_is_refused():
    with pytest.raises(MessageError, match="time zone"):
        Desk(Moves(), clock=datetime).send("s", "hi")


def test_the_hook_gets_no_words_and_cannot_lose_a_reply():
    events = []

    def hook(event):
        events.append(event)
        raise RuntimeError

    with ScriptedModel(Pick("Monday 9:00")) as model:
        assert Clinic(model=model, on_turn=hook).say("early next week").step == "confirm"
    assert (events[0].reader, events[0].commands) == ("model", ("pick",)) and "early" not in repr(events)


@frozen
class Wallet:
    gifts: int = 0


class Renamed(Careless):
    version = 2
    start = Wallet()
    upgrades = {1: lambda data: data | {"state": {"gifts": data["state"]["given"]}}}

    def view(self, state):
        return {"gifts": state.gifts}


@pytest.fixture
def store():
    store = MemoryStore()
    Desk(Careless(), store=store).send("s", Give(Decimal(5)))
    return store


def test_a_flow_upgrades_its_stored_state(store):
    assert Desk(Renamed(), store=store).send("s", "hello").state == {"gifts": 1}


def test_a_session_of_a_newer_version_is_refused_untouched(store):
    Desk(Renamed(), store=store).send("s", "hello")
    before = store.load("careless", "s")
    with pytest.raises(StoreError, match="newer version"):
        Desk(Careless(), store=store).send("s", "hello")
    assert store.load("careless", "s") == before


def test_a_session_of_a_newer_format_is_refused(store):
    old = store.load("careless", "s")
    store.save(evolve(old, version=old.version + 1, data=json.dumps(json.loads(old.data) | {"format": 2})))
    with pytest.raises(StoreError, match="newer version"):
        Desk(Careless(), store=store).send("s", "hello")


def test_a_missing_upgrade_is_named(store):
    flow = Renamed()
    flow.upgrades = {}
    with pytest.raises(StoreError, match="no upgrade"):
        Desk(flow, store=store).send("s", "hello")


def test_a_flows_mistakes_are_found_at_the_start():
    @frozen
    class Tip(Command):
        amount: float

    flow = Careless()
    flow.steps = {"ask": Step(leads_to=("dne",))}
    with pytest.raises(SetupError, match="no step 'dne'"):
        Desk(flow)
    flow.steps = {"ask": Step((Tip,))}
    with pytest.raises(SetupError, match=r"Tip\.amount"):
        Desk(flow)


def test_a_flow_draws_itself():
    lines = [line.strip() for line in mermaid(Moves()).splitlines()]
    assert {"stateDiagram-v2", "[*] --> slot", "slot --> confirm", "done --> [*]"} <= set(lines)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: Desk(Moves),
        lambda: Desk(Moves(), store="desk.db"),
        lambda: Settings(attempts=0),
        lambda: Settings(rephrase="slot"),
    ],
)
def test_a_mistake_in_the_set_up_is_named(mistake):
    with pytest.raises(SetupError):
        mistake()

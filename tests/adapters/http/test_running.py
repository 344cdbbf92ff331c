"""Mounting, the sweep, many conversations at once, logs and spans."""

import asyncio
import json
import logging
from contextlib import asynccontextmanager
from queue import Queue

import httpx
import pytest
from fastapi import FastAPI
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from examples.appointments import Moves
from frontdesk import Database, Desk, support_desk
from frontdesk.adapters.http import Limits, create_app, log_turn, telemetry
from frontdesk.adapters.http.sweep import Chore, Sweep
from frontdesk.ports.model import ModelAnswer, ToolCall
from frontdesk.testing import ManualClock
from tests.adapters.http.service import Client, SilentDiary, problem, serving

PATIENCE = 20  # seconds, after which a test that would hang fails


@pytest.fixture
def left_pending():
    """A desk with an effect left pending a minute ago, and a queue that is told when it is recovered."""
    diary, clock, recoveries = SilentDiary(), ManualClock(), Queue()

    class Watched(Desk):
        async def arecover(self, older_than):
            recoveries.put(recovery := await super().arecover(older_than))
            return recovery

    desk = Watched(Moves(diary), clock=clock)
    desk.send("s", "Monday")
    assert desk.send("s", "yes").pending
    diary.silent = False
    clock.advance(minutes=1)
    return desk, recoveries


def test_the_sweep_settles_what_was_left_pending(left_pending):
    desk, recoveries = left_pending
    with serving(desk):
        assert recoveries.get(timeout=PATIENCE).settled == ("s",)


def test_a_mounted_app_works_under_its_prefix_and_sweeps_from_its_first_request(left_pending):
    desk, recoveries = left_pending
    host = FastAPI()
    host.mount("/help/desk", create_app(desk))
    with Client(host) as client:
        assert "static/main.js" in client.get("/help/desk").text
        assert recoveries.get(timeout=PATIENCE).settled == ("s",)
        assert client.get("/help/desk/openapi.json").json()["servers"] == [{"url": "/help/desk"}]
        started = client.post("/help/desk/flows/appointment/sessions")
        session = started.url.join(started.headers["location"]).path
        assert client.say(session, "Friday").json()["step"] == "confirm"
        assert problem(client.get("/help/desk/nothing")) == (404, "not_found")


def test_a_host_can_run_the_sweep_in_its_own_lifespan(left_pending):
    desk, recoveries = left_pending
    app = create_app(desk)

    @asynccontextmanager
    async def lifespan(_):
        async with app.sweep.running():
            yield

    with Client(FastAPI(lifespan=lifespan)):
        assert recoveries.get(timeout=PATIENCE).settled == ("s",)


def test_a_chore_that_fails_is_run_again_and_holds_up_no_other():
    async def run():
        runs, again = [], asyncio.Event()

        async def flaky():
            runs.append(1)
            if len(runs) == 1:
                raise OSError
            again.set()
            return {}

        async with Sweep([Chore("stuck", 0, asyncio.Event().wait), Chore("flaky", 0, flaky)]).running():
            await asyncio.wait_for(again.wait(), PATIENCE)
        return asyncio.all_tasks() - {asyncio.current_task()}

    assert asyncio.run(run()) == set()


def test_outcomes_reach_the_webhook():
    db, events = Database(), Queue()
    desk = support_desk(db=db)
    (ticket,) = desk.send("s", "I want to talk to a person").outcomes
    with serving(desk, db=db, webhook=events.put):
        assert events.get(timeout=PATIENCE)["subject"] == ticket.id


def test_conversations_wait_for_the_model_together():
    many = 100  # far more than there are threads

    async def run():
        together = asyncio.Barrier(many)

        class Model:
            async def complete(self, request):
                await together.wait()
                return ModelAnswer(calls=(ToolCall("pick", '{"slot": "Friday 11:30"}'),))

        async def converse(client):
            session, secret = (await client.post("/flows/appointment/sessions")).json().values()
            path = f"/flows/appointment/sessions/{session}/messages"
            said, headers = {"text": "the end of the week"}, {"Frontdesk-Secret": secret}
            return (await client.post(path, json=said, headers=headers)).json()["step"]

        app = create_app(Desk(Moves(), model=Model()), limits=Limits(client_per_minute=0))
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(app), base_url="http://localhost"
        ) as client:
            return await asyncio.wait_for(asyncio.gather(*(converse(client) for _ in range(many))), PATIENCE)

    assert asyncio.run(run()) == ["confirm"] * many


class Broken(Moves):
    def read(self, text, scene):
        if "crash" in text:
            raise KeyError(text)
        return super().read(text, scene)


def test_logs_hold_neither_words_nor_session_ids(caplog):
    caplog.set_level(logging.INFO, "frontdesk")
    client = serving(Desk(Broken(), on_turn=log_turn))
    session = client.start()
    client.say(session, "Monday, zebra")
    crashed = client.say(session, "crash, zebra")
    client.get(f"{session}/zebra")
    client.put(session)
    assert problem(crashed) == (500, "internal_error")
    ours = [record for record in caplog.records if record.name.startswith("frontdesk")]
    text = "\n".join(map(telemetry.JsonLines().format, ours))
    assert "zebra" not in text + crashed.text
    assert session[-20:] not in text
    _, turn, request, failure, *_ = map(json.loads, text.splitlines())
    assert (turn["step"], turn["commands"], turn["session"]) == ("confirm", ["pick"], request["session"])
    assert (request["route"], request["status"]) == ("/flows/{flow}/sessions/{session}/messages", 200)
    assert failure["error"] == "KeyError"
    assert failure["stack"][-1].endswith(" read")


def test_a_request_is_a_span_in_the_callers_trace(monkeypatch):
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(telemetry, "_tracer", provider.get_tracer("test"))  # the global one is set for good
    client = serving(Desk(Broken(), on_turn=log_turn))
    session = client.start()
    parent = {"traceparent": f"00-{7:032x}-{8:016x}-01"}
    client.post(f"{session}/messages", json={"text": "Monday, zebra"}, headers=parent)
    client.say(session, "crash, zebra")
    _, turn, crash = exporter.get_finished_spans()
    assert (turn.name, turn.context.trace_id) == ("POST /flows/{flow}/sessions/{session}/messages", 7)
    assert (turn.attributes["frontdesk.step"], turn.attributes["http.response.status_code"]) == (
        "confirm",
        200,
    )
    assert turn.attributes["url.scheme"] == "http"
    assert (turn.attributes.get("error.type"), crash.attributes["error.type"]) == (None, "500")
    assert (turn.status.is_ok, crash.status.is_ok) == (True, False)
    assert not any(word in turn.to_json() + crash.to_json() for word in ("zebra", session[-20:]))

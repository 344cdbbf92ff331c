"""Scenarios at a URL: the real service, on loopback."""

import socket
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

import pytest
import uvicorn

from examples.appointments import Moves
from frontdesk import Desk, hotel_desk, support_desk
from frontdesk.adapters.cli.main import main
from frontdesk.adapters.http import create_app
from frontdesk.adapters.http.server import listen
from frontdesk.adapters.process.system import MessageClock
from frontdesk.testing import AtUrl, ScenarioError, run_scenario

SCENARIOS = Path(__file__).parents[2] / "scenarios"


@contextmanager
def served(app):
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", lifespan="off"))
    with listen("127.0.0.1", 0) as listener:
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.mark.parametrize(
    ("desk", "name"),
    [(hotel_desk, "hotel-guards"), (support_desk, "support-holds"), (support_desk, "support-two-windows")],
)
def test_a_scenario_runs_unchanged_at_a_url(desk, name):
    with served(create_app(desk(clock=MessageClock()), test_clock=True)) as url:
        assert main(["test", str(SCENARIOS / f"{name}.scenario.toml"), "--url", url]) == 0


def test_a_button_is_pressed_at_a_url(scenario):
    turns = "{command={name='pick', arguments={slot='Monday 9:00'}}}, {command='agree', completed=true}"
    with served(create_app(Desk(Moves(), clock=MessageClock()), test_clock=True)) as url:
        assert run_scenario(scenario(f"turn = [{turns}]"), AtUrl(url)).passed


def test_a_url_gives_the_replies_that_a_desk_in_process_gives(scenario):
    turns = "{say='Monday'}, {say='Friday', id='é 1'}, {say='yes', reply_to=1}, {say='Friday', id='é 1'}"
    path = scenario(f"turn = [{turns}, {{say='yes', session='other'}}, {{say='yes', wait_minutes=6}}]")
    with served(create_app(Desk(Moves(), clock=MessageClock()), test_clock=True)) as url:
        runs = [run_scenario(path), run_scenario(path, AtUrl(url))]
    assert runs[0].transcript() == runs[1].transcript()


def test_a_service_without_the_test_clock_says_so(scenario):
    with served(create_app(Desk(Moves()))) as url, pytest.raises(ScenarioError, match=r"400: .*--test-clock"):
        run_scenario(scenario("turn = [{say='Hi'}]"), AtUrl(url))


def test_a_port_where_nothing_listens_is_named(scenario):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{held.getsockname()[1]}"
        with pytest.raises(ScenarioError, match=f"{url} did not answer"):
            run_scenario(scenario("turn = [{say='Hi'}]"), AtUrl(url, timeout=2))

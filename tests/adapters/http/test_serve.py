import json
import os
import socket
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import httpx
import pytest
from standardwebhooks import Webhook

from frontdesk import Database
from frontdesk.adapters import files
from frontdesk.adapters.cli.main import main
from frontdesk.adapters.http import server
from tests.adapters.http.service import Client, problem

SECRET = "whsec_" + "A" * 44


@pytest.fixture
def served(monkeypatch):
    """Run `frontdesk serve` as far as its app, and give `use(client)`'s result."""

    def run(*options, use):
        results = []

        def serve(make_app, listener, workers):
            assert listener.getsockname()[0] == "127.0.0.1"
            results.append(use(Client(make_app(), base_url="http://localhost")))

        monkeypatch.setattr(server, "serve", serve)
        assert main(["serve", "--port", "0", *map(str, options)]) == 0
        return results[0]

    return run


def hints(client):
    return {flow["name"]: len(flow["hints"]) > 0 for flow in client.get("/flows").json()["flows"]}


def test_both_flows_are_served_with_hints_on_the_samples(served):
    assert served(use=hints) == {"hotel": True, "support": True}


def test_a_shops_own_orders_bring_no_hints(served, tmp_path):
    db = tmp_path / "shop.db"
    options = ("--db", db, "--policy", files.sample("policy.toml"))
    assert served(*options, "--orders", files.sample("orders.json"), use=hints) == {"support": False}
    assert served(*options, use=hints) == {"support": False}


def test_the_database_may_be_named_in_the_environment(served, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("FRONTDESK_DB", str(tmp_path / "shop.db"))
    started = served(
        "hotel", "--samples", use=lambda client: client.post("/flows/hotel/sessions", json={}).json()
    )
    with Database(tmp_path / "shop.db", create=False) as db:
        assert db.store.load("hotel", started["session"])
    assert "Nothing is kept" not in capsys.readouterr().out


def test_on_loopback_it_answers_only_to_its_own_names(served):
    def statuses(client):
        return [client.get("/health", headers={"Host": host}).status_code for host in ("a.example", "[::1]")]

    assert served("hotel", use=statuses) == [400, 200]
    assert served("hotel", "--allow-host", "a.example", use=statuses) == [200, 200]


def test_the_clock_and_the_limits_follow_the_options(served):
    def start(client):
        return client.post("/flows/hotel/sessions", json={"at": "2027-07-15T09:00:00Z"})

    assert problem(served("hotel", use=start)) == (400, "clock_is_fixed")
    assert served("hotel", "--test-clock", use=start).headers["frontdesk-time"].startswith("2027-07-15T09")
    assert problem(served("hotel", "--max-body", 5, use=start)) == (413, "body_too_large")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--workers 2", "add --db"),
        ("--workers 2 --db :memory:", "add --db"),
        ("--workers 0", "1 or more"),
        ("--port 70000", "Cannot listen"),
        ("spa", "A flow is hotel, support"),
        ("hotel --webhook http://127.0.0.1/hook", "FRONTDESK_WEBHOOK_SECRET"),
    ],
)
def test_options_that_cannot_work_are_refused_in_a_line(capsys, options, words):
    assert main(["serve", "--port", "0", *options.split()]) == 1
    assert words in capsys.readouterr().err


def test_a_port_in_use_is_named(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["serve", "--port", str(port)]) == 1
    assert f"Port {port} is in use" in capsys.readouterr().err


def test_without_the_extra_it_says_what_to_install(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "starlette", None)
    for name in ("frontdesk.adapters.http", "frontdesk.adapters.http.server"):
        monkeypatch.delitem(sys.modules, name)
    assert main(["serve", "--port", "0"]) == 1
    assert "pip install 'frontdesk[server]'" in capsys.readouterr().err


def test_two_workers_hold_a_conversation_post_its_outcome_and_log_no_credential(tmp_path):
    events = []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            events.append(Webhook(SECRET).verify(body, dict(self.headers)))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hook) as hook:
        hook.timeout = 30
        listening = Thread(target=hook.handle_request, daemon=True)
        listening.start()
        command = [Path(sys.executable).with_name("frontdesk"), "serve", "support", "--port=0", "--workers=2"]
        command += [
            "--samples",
            f"--db={tmp_path / 'desk.db'}",
            f"--webhook=http://127.0.0.1:{hook.server_port}/",
        ]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, env=os.environ | {"FRONTDESK_WEBHOOK_SECRET": SECRET}, **pipes) as run:
            try:
                with httpx.Client(
                    base_url=run.stdout.readline().split()[-1], timeout=30, trust_env=False
                ) as web:
                    session, web.headers["Frontdesk-Secret"] = (
                        web.post("flows/support/sessions").json().values()
                    )
                    said = {"text": "I want to talk to a person"}
                    reply = web.post(f"flows/support/sessions/{session}/messages", json=said).json()
                    assert web.get("health", headers={"Cookie": "a" * 40_000}).status_code == 431
                listening.join()
            finally:
                run.terminate()
                log = run.communicate()[1]

    assert [event["subject"] for event in events] == [reply["outcomes"][0]["id"]]
    with Database(tmp_path / "desk.db") as db:
        assert not db.events.list()
    assert {"request", "turn"} <= {json.loads(line)["event"] for line in log.splitlines()}
    assert (run.returncode, session in log, said["text"] in log) == (0, False, False)

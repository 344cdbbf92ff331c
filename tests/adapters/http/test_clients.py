import pytest
from starlette.requests import Request

from frontdesk import support_desk
from frontdesk.adapters.http import clients, create_app
from tests.adapters.http.service import Client


@pytest.fixture(autouse=True)
def _afresh(monkeypatch):
    monkeypatch.delenv("FORWARDED_ALLOW_IPS", raising=False)
    clients._report_shared.cache_clear()


def client_of(peer, forwarded, host="help.shop.example"):
    headers = [(b"host", host.encode())] + [(b"x-forwarded-for", line.encode()) for line in forwarded]
    return clients.client_of(Request({"type": "http", "client": peer and (peer, 1), "headers": headers}))


@pytest.mark.parametrize(
    ("peer", "forwarded", "client", "is_reported"),
    [
        ("203.0.113.7", [], "203.0.113.7", False),
        ("203.0.113.7", ["203.0.113.7"], "203.0.113.7", False),  # as uvicorn leaves it
        ("10.0.0.2", ["203.0.113.7:5123"], "203.0.113.7", False),
        (None, ["[::ffff:203.0.113.7]:5123"], "203.0.113.7", False),
        ("::ffff:172.17.0.1", ["203.0.113.7", "10.0.0.9"], "203.0.113.7", False),
        ("10.0.0.9", ["203.0.113.7, 10.0.0.9"], "203.0.113.7", False),
        ("10.0.0.2", ["192.0.2.1, 203.0.113.7"], "203.0.113.7", True),
        ("203.0.113.7", ["192.0.2.1"], "203.0.113.7", True),
        ("203.0.113.7", ["192.0.2.1, 203.0.113.7"], "203.0.113.7", True),
        ("10.0.0.2", ["nonsense"], "unknown", False),
        ("127.0.0.1", [], "127.0.0.1", True),
    ],
)
def test_only_a_proxy_on_our_own_network_is_believed(peer, forwarded, client, is_reported, caplog):
    assert [client_of(peer, forwarded) for _ in range(2)] == [client] * 2
    assert caplog.messages == ["shared_client"] * is_reported


def test_a_browser_on_this_machine_is_no_proxy(caplog):
    assert (client_of("127.0.0.1", [], "localhost:8000"), caplog.messages) == ("127.0.0.1", [])


def test_once_proxies_are_named_no_other_is_believed(monkeypatch, caplog):
    monkeypatch.setenv("FORWARDED_ALLOW_IPS", "10.0.0.1")
    assert (client_of("10.0.0.2", ["203.0.113.7"]), caplog.messages) == ("10.0.0.2", ["shared_client"])


def test_a_guesser_behind_an_unnamed_proxy_locks_out_only_themselves():
    app = create_app(support_desk())
    guesser, ada = (
        Client(app, client=("10.0.0.2", 1), headers={"X-Forwarded-For": address})
        for address in ("203.0.113.7", "203.0.113.8")
    )
    for number in range(30):
        guesser.say(guesser.start("support"), f"TR-9{number:03}, zip 04101")
    steps = [
        who.say(who.start("support"), "TR-1001 ada@example.com").json()["step"] for who in (guesser, ada)
    ]
    assert steps == ["verify", "triage"]

import asyncio

import httpx
import pytest

from examples.appointments import Moves
from frontdesk import Database, Desk
from frontdesk.adapters.http import Limits, create_app
from frontdesk.adapters.http.clients import client_key
from frontdesk.adapters.http.limits import Rate
from frontdesk.adapters.http.problems import Problem
from tests.adapters.http.service import AS_HOST, HOST_KEY, SESSIONS, Client, problem, serving

JSON = {"Content-Type": "application/json"}
SHOP = "https://shop.example"


@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        (b"", 400, "bad_body"),
        (b"{", 400, "bad_json"),
        (b'{"text": "\xff"}', 400, "bad_json"),
        (b'{"text": 1e9999999999999999999999}', 400, "bad_json"),
        (b'{"text": ' + b"9" * 5000 + b"}", 400, "bad_json"),
        (b'["Monday"]', 400, "bad_body"),
        (b'{"text": 5}', 400, "bad_body"),
        (b'{"text": "a", "command": {"name": "agree"}}', 400, "bad_body"),
        (b'{"text": "yes", "replyTo": "x"}', 400, "unknown_key"),
        (b'{"text": "yes", "reply_to": ""}', 400, "bad_name"),
        (b'{"command": {}}', 400, "unknown_command"),
        (b'{"command": {"name": "pick", "args": {}}}', 400, "unknown_key"),
        (b'{"command": {"name": "pick", "arguments": {"slot": NaN}}}', 400, "bad_arguments"),
        (b'{"command":' + b"[" * 10 + b"]" * 10 + b"}", 400, "too_deep"),
        (b'{"command":' + b"[" * 9 + b"]" * 9 + b"}", 400, "bad_body"),
        (b"[" * 30_000 + b"]" * 30_000, 400, "too_deep"),
        (b"[" * 60_000, 400, "too_deep"),
        (b"[" * 11 + b"]" * 11, 400, "too_deep"),
        (b'{"txet": "\\"' + b"[" * 20 + b'"}', 400, "unknown_key"),
        (b'{"text": "' + b"a" * 4001 + b'"}', 413, "message_too_long"),
        (b" " * 65_537, 413, "body_too_large"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_bad_message_is_refused_and_changes_nothing(client, body, status, code):
    session = client.start()
    assert problem(client.post(f"{session}/messages", content=body, headers=JSON)) == (status, code)
    assert client.get(session).json()["turns"] == 0


def test_the_longest_message_fits_however_it_is_escaped(client):
    for escape in (rb"\ud83d\ude00", rb"\ud800"):
        body = b'{"text": "' + escape * 4000 + b'"}'
        assert client.post(f"{client.start()}/messages", content=body, headers=JSON).status_code == 200


@pytest.mark.parametrize("key", ["", "k" * 201])
def test_a_key_has_a_stated_length(client, key):
    assert problem(client.say(client.start(), "hi", key=key)) == (400, "bad_name")


@pytest.mark.parametrize("headers", [{}, {"Content-Type": "text/plain"}, JSON | {"Content-Encoding": "gzip"}])
def test_a_body_must_be_plain_json(client, headers):
    assert problem(client.post(SESSIONS, content=b"{}", headers=headers))[0] == 415


def post_in_chunks(chunks, **limits):
    async def post():
        transport = httpx.ASGITransport(create_app(Desk(Moves()), limits=Limits(**limits)))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return await client.post(SESSIONS, content=chunks, headers=JSON)

    return asyncio.run(post())


def test_a_chunked_body_is_read_no_further_than_the_limit():
    given = []

    async def chunks():
        for _ in range(1000):
            given.append(1)
            yield b" " * 100

    assert problem(post_in_chunks(chunks(), body_bytes=250)) == (413, "body_too_large")
    assert len(given) == 3


def test_a_body_that_never_ends_is_given_up():
    async def chunks():
        yield b"{"
        await asyncio.Event().wait()

    assert problem(post_in_chunks(chunks(), body_seconds=0.01)) == (408, "body_too_slow")


def test_unknown_paths_and_methods_are_problems_too(client):
    for path in ("/nothing", "/flows/", "/static/app.py", "/static/..%2Fapp.py"):
        assert problem(client.get(path)) == (404, "not_found")
    assert problem(client.post("/flows/spa/sessions")) == (404, "unknown_flow")
    refused = client.put(client.start())
    assert problem(refused) == (405, "method_not_allowed")
    assert set(refused.headers["allow"].split(", ")) == {"GET", "HEAD", "DELETE"}


def test_a_failing_database_is_503_and_is_not_described(tmp_path):
    with Database(tmp_path / "private-name.db") as db:
        client = serving(Desk(Moves(), store=db.store))
        session = client.start()
        assert client.get("/health").json() == {"status": "ok"}
    for answer in (client.get("/health"), client.say(session, "Monday"), client.post(SESSIONS)):
        assert problem(answer) == (503, "unavailable")
        assert "private-name" not in answer.text


def test_a_client_over_its_rate_is_told_when_to_return_and_others_are_served():
    app = create_app(Desk(Moves()), limits=Limits(client_per_minute=2), host_key=HOST_KEY)
    eager, other = Client(app, client=("127.0.0.1", 1)), Client(app, client=("127.0.0.2", 1))
    assert eager.get(f"{SESSIONS}/guess").status_code == 404
    assert eager.post(SESSIONS).status_code == 201
    refused = eager.post(SESSIONS)
    assert problem(refused) == (429, "too_many_requests")
    assert 0 < int(refused.headers["retry-after"]) <= 30
    assert other.post(SESSIONS).status_code == 201
    assert eager.post(SESSIONS, headers=AS_HOST).status_code == 201
    assert eager.get("/health").status_code == 200


def test_a_session_has_a_rate_of_its_own():
    client = serving(limits=Limits(client_per_minute=0, session_per_minute=2))
    session = client.start()
    assert [client.say(session, "hi").status_code for _ in range(3)] == [200, 200, 429]
    assert client.say(client.start(), "hi").status_code == 200


def test_a_rate_refills_with_time_but_not_beyond_a_minutes_worth():
    now = 0
    rate = Rate("client", 2, 10, lambda: now)

    def admitted():
        for count in range(10):
            try:
                rate.admit("a")
            except Problem:
                return count
        return None

    counts = []
    for step in (0, 29, 2, 3600):
        now += step
        counts.append(admitted())
    assert counts == [2, 0, 1, 2]


def test_a_rate_forgets_the_client_longest_unseen():
    rate = Rate("client", 1, 2, lambda: 0)
    for key in "abca":
        rate.admit(key)
    with pytest.raises(Problem):
        rate.admit("c")


def test_an_ipv6_network_is_one_client():
    assert client_key("2001:db8::1") == client_key("2001:db8::2") != client_key("2001:db8:0:1::1")
    assert client_key("::ffff:192.0.2.1") == client_key("192.0.2.1") != client_key("::ffff:192.0.2.2")


@pytest.mark.parametrize(
    ("host", "status"),
    [("LOCALHOST:8000", 200), ("[::1]:8000", 200), ("rebound.example", 400), ("localhost.example", 400)],
)
def test_only_the_allowed_hosts_are_answered(host, status):
    client = serving(allowed_hosts=["localhost", "::1"])
    assert client.get("/flows", headers={"Host": host}).status_code == status


def test_other_sites_may_call_only_where_they_are_named(client):
    assert "access-control-allow-origin" not in client.get("/flows", headers={"Origin": SHOP}).headers
    client = serving(cors=[SHOP])
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "idempotency-key"}
    assert client.options(SESSIONS, headers=asking | {"Origin": SHOP}).status_code == 200
    assert client.options(SESSIONS, headers=asking | {"Origin": "https://other.example"}).status_code == 400
    refused = client.get(f"{SESSIONS}/none", headers={"Origin": SHOP})
    assert refused.headers["access-control-allow-origin"] == SHOP


@pytest.mark.parametrize("path", ["/", "/static/main.js", "/flows", "/nothing"])
def test_nothing_is_cached_and_no_foreign_code_may_run(client, path):
    headers = client.get(path).headers
    assert (headers["cache-control"], headers["x-content-type-options"]) == ("no-store", "nosniff")
    assert "default-src 'none'; script-src 'self';" in headers["content-security-policy"]

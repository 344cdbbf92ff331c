"""The limits on headers, against a real server on loopback."""

import json
import socket
from contextlib import contextmanager, suppress
from threading import Thread

import pytest
import uvicorn

from examples.appointments import Moves
from frontdesk import Desk
from frontdesk.adapters.http import create_app
from frontdesk.adapters.http.connection import BoundedConnection
from frontdesk.adapters.http.server import listen
from tests.adapters.http.service import SESSIONS

PATIENCE = 30
MOST = BoundedConnection.header_bytes
HEALTH = b"GET /health HTTP/1.1\r\nHost: a\r\n"
LAST = HEALTH + b"Connection: close\r\n"
POST = f"POST {SESSIONS} HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\n".encode()


class Impatient(BoundedConnection):
    header_seconds = 0.3


@contextmanager
def running(connection):
    app = create_app(Desk(Moves()))
    server = uvicorn.Server(uvicorn.Config(app, http=connection, ws="none", log_config=None))
    with listen("127.0.0.1", 0) as listener:
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield listener.getsockname()
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def address():
    with running(BoundedConnection) as address:
        yield address


def until_closed(client):
    received = b""
    with client, suppress(ConnectionError):
        while piece := client.recv(65536):
            received += piece
    return received


def sent(address, request):
    client = socket.create_connection(address, PATIENCE)
    with suppress(ConnectionError):
        client.sendall(request)
    return client


def refusal(received):
    body = json.loads(received.rpartition(b"\r\n\r\n")[2])
    assert f"HTTP/1.1 {body['status']} ".encode() in received
    return body["status"], body["code"]


def padded(size):
    return (LAST + b"X: ").ljust(size - 4, b"a") + b"\r\n\r\n"


def test_headers_may_fill_the_limit(address):
    assert until_closed(sent(address, padded(MOST))).startswith(b"HTTP/1.1 200")


@pytest.mark.parametrize(
    "request_",
    [padded(MOST + 1), padded(2**20), b"GET /" + b"a" * MOST, HEALTH + b"a: b\r\n" * MOST],
    ids=["one byte more", "a long header", "an endless path", "endless headers"],
)
def test_larger_ones_are_refused_before_they_end(address, request_):
    assert refusal(until_closed(sent(address, request_))) == (431, "headers_too_large")


def test_bodies_and_earlier_requests_do_not_count(address):
    first = POST + b"Content-Length: 60000\r\n\r\n" + b"{}".ljust(60_000)
    others = (HEALTH + b"X: " + b"a" * (MOST // 2) + b"\r\n\r\n") * 4 + LAST + b"\r\n"
    received = until_closed(sent(address, first + others))
    assert (received.count(b"HTTP/1.1 201"), received.count(b"HTTP/1.1 200")) == (1, 5)


def test_endless_trailers_and_pipelines_lose_the_connection(address):
    trailers = POST + b"Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\nX: " + b"a" * 3 * MOST
    assert until_closed(sent(address, trailers + b"\r\n\r\n")) == b""
    assert until_closed(sent(address, (HEALTH + b"\r\n") * 200)).count(b"HTTP/1.1 200") < 200


def test_headers_that_do_not_end_lose_the_connection():
    with running(Impatient) as address:
        requests = (b"", b"GET /hea", HEALTH + b"\r\n" + HEALTH, POST + b"Content-Length: 999999\r\n\r\n{")
        slow_body = sent(address, POST + b"Connection: close\r\nContent-Length: 2\r\n\r\n{")
        silent, half, second, refused = map(until_closed, [sent(address, one) for one in requests])
        slow_body.sendall(b"}")
        assert until_closed(slow_body).startswith(b"HTTP/1.1 201")  # a body has its own, longer, time
    assert silent == b""
    assert refusal(half) == refusal(second) == (408, "headers_too_slow")
    assert second.startswith(b"HTTP/1.1 200")
    assert refusal(refused) == (413, "body_too_large")

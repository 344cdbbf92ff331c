"""Count what a turn asks of its database: `python -m benchmarks.round_trips [SESSIONS]`, in Markdown.

On PostgreSQL a round trip is a wait for the server, counted on the wire. On SQLite it is a statement.
"""

import socket
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from select import select
from socketserver import BaseRequestHandler, ThreadingTCPServer
from statistics import median
from threading import Thread
from time import perf_counter
from unittest.mock import patch
from urllib.parse import urlsplit

from starlette.testclient import TestClient

from benchmarks.load import empty, multiply, print_row
from frontdesk import Database, hotel_desk, support_desk
from frontdesk.adapters.http import create_app
from frontdesk.flows.engine.engine import Engine
from frontdesk.testing import ManualClock
from tests.databases import PostgresServer

TURNS = {
    "A hotel turn": (hotel_desk, ["August 3 to 9"]),
    "Verifying an order": (support_desk, ["TR-1001, ada@example.com"]),
    "Quoting a return": (support_desk, ["TR-1001, ada@example.com", "The jacket is too small"]),
    "A yes to it": (support_desk, ["TR-1001, ada@example.com", "The jacket is too small", "yes"]),
}
Count = Callable[[Callable[[], object]], int]


@contextmanager
def counted(url: str) -> Iterator[tuple[Database, Count]]:
    """The database, and a function that gives the round trips of some work."""
    trips: list[object] = []

    def count(work: Callable[[], object]) -> int:
        trips.clear()
        work()
        return len(trips)

    watching = _relayed if url.startswith("postgres") else _traced
    with watching(url, trips.append) as watched, Database(watched, clock=ManualClock()) as db:
        yield db, count


@contextmanager
def _traced(path: str, note: Callable[[object], None]) -> Iterator[str]:
    class Traced(sqlite3.Connection):
        def __init__(self, *args: object, **kwargs: object) -> None:
            super().__init__(*args, **kwargs)
            self.set_trace_callback(note)

    with patch("sqlite3.connect", partial(sqlite3.connect, factory=Traced)):
        yield path


@contextmanager
def _relayed(url: str, note: Callable[[object], None]) -> Iterator[str]:
    parts = urlsplit(url)

    class Relay(BaseRequestHandler):
        def handle(self) -> None:
            with socket.create_connection((parts.hostname, parts.port)) as server, suppress(OSError):
                other, last = {server: self.request, self.request: server}, server
                for end in other:
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                while data := (speaker := select(other, [], [])[0][0]).recv(1 << 16):
                    if last is server and speaker is not server:
                        note(data)
                    other[last := speaker].sendall(data)

    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads = True
        Thread(target=relay.serve_forever, args=(0.01,), daemon=True).start()
        login = parts.netloc.rpartition("@")[0]
        try:
            yield parts._replace(netloc=f"{login}@127.0.0.1:{relay.server_address[1]}").geturl()
        finally:
            relay.shutdown()


def in_the_library(desk: Engine) -> Callable[[str], object]:
    return lambda text: desk.send("ada", text, text)


def over_http(desk: Engine) -> Callable[[str], object]:
    app = create_app(desk)
    app.sweep.wake = lambda: None  # its work is counted apart
    client, sessions = TestClient(app), f"/flows/{desk.flow.name}/sessions"
    started = client.post(sessions).json()
    return lambda text: client.post(
        f"{sessions}/{started['session']}/messages",
        json={"text": text},
        headers={"Frontdesk-Secret": started["secret"], "Idempotency-Key": text},
    ).raise_for_status()


def trips_of(turn: str, url: str, way: Callable[[Engine], Callable[[str], object]]) -> int:
    make, (*earlier, last) = TURNS[turn]
    with counted(url) as (db, count):
        desk = make(db=db, clock=ManualClock())
        desk.send("ben", "TR-1002, ben@example.com")  # the samples are loaded on their first use
        say = way(desk)
        for text in earlier:
            say(text)
        return count(partial(say, last))


def main(sessions: int) -> None:
    databases = ("SQLite", "PostgreSQL")
    with PostgresServer() as postgres:
        print_row("Round trips", *(name + way for name in databases for way in ("", ", HTTP")), header=True)
        for turn in TURNS:
            counts = []
            for database in databases:
                for way in (in_the_library, over_http):
                    with empty(database, postgres) as url:
                        counts.append(trips_of(turn, url, way))
            print_row(turn, *counts)
        print_row(f"An idle recovery, {sessions:,} sessions", "Round trips", "Median", header=True)
        for database in databases:
            with empty(database, postgres) as url, counted(url) as (db, count):
                desk = support_desk(db=db, clock=ManualClock())
                desk.send("ada", "Hi")
                multiply(url, sessions)
                trips, seconds = [], []
                for _ in range(21):
                    started = perf_counter()
                    trips.append(count(desk.recover))
                    seconds.append(perf_counter() - started)
                print_row(database, median(trips), f"{median(seconds) * 1000:.2f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50_000)

"""Load `frontdesk serve` on loopback, and print Markdown tables.

    .venv/bin/python -m benchmarks.load [crowd] [throughput] [size]

It starts its own servers, PostgreSQL among them, and stops at the first error or wrong step.
"""

import argparse
import asyncio
import json
import os
import resource
import subprocess
import sys
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import ExitStack, asynccontextmanager, contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, Self

from frontdesk.adapters.database import Database
from tests.databases import PostgresServer, own_schema

CONNECTIONS = 4096  # that this process may have open
MODEL_SECONDS = 1
CLIENTS = 16
SIZES = (1_000, 100_000)
PATIENCE = 120  # seconds, for any one measurement

# The rules cannot read this, so only the model's answer can set the room.
VAGUE = "whatever a visiting head of state would take"
CALL = {"name": "set_criteria", "arguments": '{"room": "suite"}'}
_CHECK_IN = datetime.now(UTC).date() + timedelta(days=30)
SCRIPT = (  # each message, and the step that its reply must name
    (f"{_CHECK_IN} to {_CHECK_IN + timedelta(days=3)}", "budget"),
    ("under $700 a night", "room"),
    ("a suite", "amenities"),
    ("wifi and parking", "distance"),
    ("any distance", "review"),
    ("search", "results"),
    ("book hotel 1", "done"),
)
SERVE = "import sys; from frontdesk.adapters.cli.main import main; sys.exit(main())"
_SERVE_WITH_A_SCRIPTED_MODEL = f"""
from frontdesk.adapters.cli import desk_options
from frontdesk.ports.model import ToolCall
from frontdesk.testing import Delay, ScriptedModel
model = ScriptedModel(lambda _: Delay({MODEL_SECONDS}, ToolCall(**{CALL})), record=False)
desk_options.desk_options = lambda _: {{"model": model}}
{SERVE}"""

Json = dict[str, Any]


class Client:
    """Just enough HTTP/1.1, since it shares the processor with the server."""

    def __init__(self, port: int) -> None:
        self._port = port
        self._sent = 0

    async def __aenter__(self) -> Self:
        self._reader, self._writer = await asyncio.open_connection("127.0.0.1", self._port)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._writer.close()

    async def start(self) -> Json:
        return await self._post("sessions", {})

    async def say(self, session: Json, text: str) -> Json:
        return await self._post(f"sessions/{session['session']}/messages", {"text": text}, session["secret"])

    async def converse(self) -> list[float]:
        """Book a room. Gives the seconds that each turn took."""
        session, seconds = await self.start(), []
        for text, step in SCRIPT:
            started = perf_counter()
            reply = await self.say(session, text)
            seconds.append(perf_counter() - started)
            if reply["step"] != step:
                sys.exit(f"{text!r} led to {reply['step']}, not {step}: {reply['text']}")
        return seconds

    async def _post(self, path: str, data: Json, secret: str = "") -> Json:
        self._sent += 1
        start = f"POST /flows/hotel/{path} HTTP/1.1\r\nHost: localhost\r\nIdempotency-Key: m{self._sent}"
        self._writer.write(_message(f"{start}\r\nFrontdesk-Secret: {secret}", data))
        head, body = await _receive(self._reader)
        if not head.startswith((b"http/1.1 200", b"http/1.1 201")):
            sys.exit(f"The server answered {body.decode()}")
        return dict(json.loads(body))


def _message(start: str, data: Json) -> bytes:
    body = json.dumps(data)
    return f"{start}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


async def _receive(reader: asyncio.StreamReader) -> tuple[bytes, bytes]:
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    return head, await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))


@asynccontextmanager
async def provider() -> AsyncIterator[str]:
    """The URL of an OpenAI-compatible server that takes a second over every answer."""
    call = {"id": "1", "type": "function", "function": CALL}
    choice = {
        "index": 0,
        "finish_reason": "tool_calls",
        "message": {"role": "assistant", "tool_calls": [call]},
    }
    answer = _message("HTTP/1.1 200 OK\r\nConnection: close", {"model": "slow", "choices": [choice]})

    async def complete(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await _receive(reader)
        await asyncio.sleep(MODEL_SECONDS)
        writer.write(answer)
        writer.close()

    async with await asyncio.start_server(complete, "127.0.0.1", 0, backlog=CONNECTIONS) as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"


@contextmanager
def serving(url: str, *options: str, program: str = SERVE) -> Iterator[int]:
    """Its port. It logs as usual, and has no rate limit, since every client has the same address."""
    command = [
        sys.executable,
        "-c",
        program,
        "serve",
        "hotel",
        "--samples",
        "--port=0",
        "--client-rate=0",
        *options,
    ]
    environment = os.environ | {"FRONTDESK_DB": url}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as server:
        try:
            if not (announced := server.stdout.readline()):
                sys.exit("`frontdesk serve` did not start.")
            yield int(announced.rpartition(b":")[2].strip(b"/\n"))
        finally:
            server.terminate()


@contextmanager
def empty(database: str, postgres: PostgresServer) -> Iterator[str]:
    if database == "SQLite":
        with TemporaryDirectory(prefix="frontdesk-load-") as folder:
            yield str(Path(folder) / "desk.db")
    else:
        with own_schema(postgres.url) as url:
            yield url


async def crowd(postgres: PostgresServer, count: int) -> None:
    """A turn whose model misses its deadline is read by the rules, so those that it did read are counted."""
    print_row("Database", "Model", "At once", "Read by the model", "Median", "Last reply", header=True)
    async with provider() as base_url:
        through_litellm = ("--model=openai/slow", f"--base-url={base_url}")
        for database, model, options, program in (
            ("SQLite", "In the process", (), _SERVE_WITH_A_SCRIPTED_MODEL),
            ("PostgreSQL", "In the process", (), _SERVE_WITH_A_SCRIPTED_MODEL),
            ("SQLite", "Over HTTP, through litellm", through_litellm, SERVE),
        ):
            with empty(database, postgres) as url, serving(url, *options, program=program) as port:
                seconds, read = await asyncio.wait_for(_all_at_once(port, count), PATIENCE)
            times = (f"{median(seconds):.1f} s", f"{max(seconds):.1f} s")
            print_row(database, model, f"{count:,}", f"{read:,}", *times)


async def _all_at_once(port: int, count: int) -> tuple[list[float], int]:
    """Timed from before the first connection is made. The sessions have been started."""
    async with Client(port) as client:
        first, *sessions = [await client.start() for _ in range(count + 1)]
        await client.say(first, VAGUE)
    started = perf_counter()

    async def turn(session: Json) -> tuple[float, bool]:
        async with Client(port) as client:
            reply = await client.say(session, VAGUE)
        return perf_counter() - started, reply["state"]["room"] == "suite"

    turns = await asyncio.gather(*map(turn, sessions))
    return [seconds for seconds, _ in turns], sum(read for _, read in turns)


async def throughput(postgres: PostgresServer, seconds: float) -> None:
    print_row("Database", "Workers", "Turns a second", "Median", "p99", header=True)
    for database in ("SQLite", "PostgreSQL"):
        for workers in (1, 2):
            with empty(database, postgres) as url, serving(url, f"--workers={workers}") as port:
                await flat_out(port, 2 * workers)  # until every worker is up, and warm
                started = perf_counter()
                turns = await flat_out(port, seconds)
                rate = len(turns) / (perf_counter() - started)
            print_row(
                database,
                workers,
                f"{rate:,.0f}",
                milliseconds(median(turns)),
                milliseconds(quantiles(turns, n=100)[98]),
            )


async def flat_out(port: int, seconds: float) -> list[float]:
    """A connection for each conversation, so that they spread over the workers."""
    until, turns = perf_counter() + seconds, []

    async def keep_booking() -> None:
        while perf_counter() < until:
            async with Client(port) as client:
                turns.extend(await client.converse())

    await asyncio.wait_for(asyncio.gather(*(keep_booking() for _ in range(CLIENTS))), seconds + PATIENCE)
    return turns


async def size(postgres: PostgresServer, seconds: float) -> None:
    print_row("Database", *(f"Median turn, {count:,} sessions" for count in SIZES), "Ratio", header=True)
    for database in ("SQLite", "PostgreSQL"):
        with ExitStack() as stack:
            urls = [stack.enter_context(empty(database, postgres)) for _ in SIZES]
            ports = [stack.enter_context(serving(url)) for url in urls]
            for url, port, count in zip(urls, ports, SIZES, strict=True):
                async with Client(port) as client:
                    await client.converse()
                multiply(url, count)
            os.sync()  # or the turns would pay for writing the copies out
            small, large = await asyncio.wait_for(_in_turns(ports, seconds), seconds + PATIENCE)
        print_row(database, milliseconds(small), milliseconds(large), f"{large / small:.2f}")


def multiply(url: str, count: int) -> None:
    """Copy the one session there is, with its last exchange, under names spread as real ones are."""
    copies = (
        f"WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < {count - 1})"
    )
    name = "'web_' || (CAST(n AS BIGINT) * 2654435761 & 4294967295) || session"
    kept = {
        "desk_sessions": "flow, incarnation, version, data, at, pending",
        "desk_exchanges": "flow, version, message_id, at, text, reply",
    }
    with Database(url) as db, db._backend.write() as sql:
        for table, columns in kept.items():
            original = f"(SELECT * FROM {table} ORDER BY version DESC LIMIT 1) original"
            sql.run(
                f"{copies} INSERT INTO {table} (session, {columns})"
                f" SELECT {name}, {columns} FROM copies, {original}"
            )


async def _in_turns(ports: Sequence[int], seconds: float) -> list[float]:
    """One conversation on each server, then the next, so that any noise falls on both alike."""
    turns: dict[int, list[float]] = {port: [] for port in ports}
    until = perf_counter() + seconds
    while perf_counter() < until:
        for port in ports:
            async with Client(port) as client:
                turns[port] += await client.converse()
    return [median(taken) for taken in turns.values()]


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms"


def print_row(*cells: object, header: bool = False) -> None:
    line = f"| {' | '.join(map(str, cells))} |"
    print(f"\n{line}\n{'|---' * len(cells)}|" if header else line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help="crowd, throughput or size (default: all three)")
    parser.add_argument("--seconds", type=float, default=10, help="of each timed run (%(default)s)")
    parser.add_argument("--at-once", type=int, default=1000, help="the size of the crowd (%(default)s)")
    args = parser.parse_args()
    parts = {
        "crowd": partial(crowd, count=args.at_once),
        "throughput": partial(throughput, seconds=args.seconds),
        "size": partial(size, seconds=args.seconds),
    }
    if unknown := set(args.parts) - parts.keys():
        parser.error(f"There is no part {unknown.pop()!r}.")
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, CONNECTIONS), hard))
    with PostgresServer(durable=True) as postgres:
        for name in args.parts or parts:
            asyncio.run(parts[name](postgres))


if __name__ == "__main__":
    main()

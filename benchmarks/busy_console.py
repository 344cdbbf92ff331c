"""Customers' turns while staff use the console: `python -m benchmarks.busy_console [RETURNS]`, in Markdown.

One worker serves both, on SQLite. Spells with and without the overview alternate, so noise falls on both.
"""

import asyncio
import os
import sys
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter
from urllib.request import urlopen

from benchmarks.console import fill
from benchmarks.load import Client, milliseconds, print_row, serving
from frontdesk import Database, support_desk

ROUNDS = 8
_SERVE = """
import functools, sys
from frontdesk.adapters import http
from frontdesk.adapters.cli.main import main
http.create_app = functools.partial(http.create_app, staff_check=lambda _: "benchmark")
sys.exit(main())"""


def overview(port: int) -> None:
    with urlopen(f"http://127.0.0.1:{port}/staff/api/overview") as answer:
        if b"USD" not in answer.read():
            sys.exit("The overview shows no money.")


async def turns_during(spell: asyncio.Future[None], port: int) -> list[float]:
    turns = []
    while not spell.done():
        async with Client(port) as client:
            turns += await client.converse()
    await spell
    return turns


async def measure(port: int) -> None:
    await asyncio.to_thread(overview, port)  # until the worker is warm, and its first sweep is over
    await turns_during(asyncio.ensure_future(asyncio.sleep(5)), port)
    busy, quiet, spells = [], [], []
    for _ in range(ROUNDS):
        started = perf_counter()
        busy += await turns_during(asyncio.ensure_future(asyncio.to_thread(overview, port)), port)
        spells.append(perf_counter() - started)
        quiet += await turns_during(asyncio.ensure_future(asyncio.sleep(spells[-1])), port)
    print_row("The console", "Turns", "Median", "p99", "Slowest", header=True)
    for name, turns in (("Idle", quiet), (f"Working on the overview, for {median(spells):.1f} s", busy)):
        times = (median(turns), quantiles(turns, n=100, method="inclusive")[98], max(turns))
        print_row(name, f"{len(turns):,}", *map(milliseconds, times))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        with Database(path := str(Path(folder, "desk.db"))) as db:
            fill(db, support_desk(db=db), int(sys.argv[1]) if sys.argv[1:] else 50_000)
        os.sync()  # or the turns would pay for writing the records out
        with serving(path, program=_SERVE) as served_on:
            asyncio.run(measure(served_on))

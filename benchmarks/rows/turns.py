"""The time for a turn: the mean over both conversations, each in a new session, bookings included."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import count
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any
from unittest.mock import patch

from benchmarks.caches import forget_conversations
from benchmarks.conversations import SCENARIOS, TURNS, play, scripted_model
from benchmarks.report import Samples, Target, interleaved, ratios, spread, table, times
from benchmarks.sides import OURS, SHARED, TUNED, TWINS, Side, World, pragmas
from frontdesk import Database
from frontdesk.adapters.database.store import SqlStore
from frontdesk.ports.store import Entry, Record, StoredTurn

ROUNDS = 20
BARE = "a bare commit of frontdesk's bytes"


def in_memory(folder: Path) -> Iterator[str | Target]:
    names = (SHARED, OURS, *TWINS)
    takers = {name: _conversing(World().open(name)) for name in names}
    taken = interleaved(takers, ROUNDS)
    yield "### A turn in memory"
    yield _table(taken)
    ours, shared = taken[OURS], taken[SHARED]
    engine, graph = ([a - b for a, b in zip(taken[name], shared, strict=True)] for name in (OURS, TUNED))
    yield (
        f"The shared work is {spread(ratios(shared, ours), '%', 100)} of frontdesk's turn. Beyond it, the "
        f"engine takes {_micros(engine)} and the tuned graph {_micros(graph)}, which is "
        f"{median(graph) / median(engine):.1f}× as much. An engine that took no time at all would be "
        f"{times(ratios(taken[TUNED], shared))} faster than the tuned graph."
    )
    yield _against_the_fastest("A turn in memory", taken, 4.5)

    takers = {name: _conversing(World(model=scripted_model()).open(name)) for name in (SHARED, OURS, TUNED)}
    yield "With a scripted model, which answers at once, reading every message:"
    yield _table(interleaved(takers, ROUNDS))


def on_sqlite(folder: Path) -> Iterator[str | Target]:
    takers = {name: _conversing(World(folder / f"{name}.sqlite").open(name)) for name in (OURS, *TWINS)}
    with closing(sqlite3.connect(folder / "bare.sqlite", isolation_level=None)) as connection:
        taken = interleaved({BARE: _committing(connection, folder), **takers}, ROUNDS)
    yield "### A turn on SQLite"
    yield _table(taken)
    yield _against_the_fastest("A turn on SQLite", taken, 3.5)
    over = ratios(taken[OURS], taken[BARE])
    yield Target(
        "A turn on SQLite, to a bare commit", f"{times(over)} as long", "within 2×", median(over) <= 2
    )


def _conversing(side: Side) -> Callable[[], float]:
    sessions = map(str, count())

    def take() -> float:
        seconds = 0.0
        for scenario in SCENARIOS:
            forget_conversations()
            started = perf_counter()
            *_, last = play(side, scenario, next(sessions))
            seconds += perf_counter() - started
            assert last.completed
        return seconds / TURNS

    return take


def _committing(connection: sqlite3.Connection, folder: Path) -> Callable[[], float]:
    """One INSERT a turn, into a table with no index, of all the text that frontdesk saves in that turn."""
    with Database(folder / "settings.sqlite") as database:
        for name, value in pragmas(database).items():
            connection.execute(f"PRAGMA {name} = {value}")
    connection.execute("CREATE TABLE turns (saved BLOB)")
    payloads = list(_saved_each_turn(folder))

    def take() -> float:
        started = perf_counter()
        for payload in payloads:
            connection.execute("INSERT INTO turns VALUES (?)", (payload,))
        return (perf_counter() - started) / TURNS

    return take


def _saved_each_turn(folder: Path) -> Iterator[bytes]:
    saved: list[Any] = []
    save = SqlStore.save

    def noting(
        store: SqlStore, record: Record, exchange: StoredTurn | None = None, trail: Sequence[Entry] = ()
    ) -> bool:
        words = () if exchange is None else (exchange.text, exchange.reply)
        saved.extend((record.data, *words, *(entry.detail for entry in trail)))
        return save(store, record, exchange, trail)

    with patch.object(SqlStore, "save", noting):
        desk = World(folder / "noted.sqlite").open(OURS)
        for scenario in SCENARIOS:
            for _ in play(desk, scenario, scenario.path.stem):
                yield "".join(saved).encode()
                saved.clear()


def _against_the_fastest(what: str, taken: Mapping[str, Samples], wanted: float) -> Target:
    fastest = min(TWINS, key=lambda name: median(taken[name]))
    ratio = ratios(taken[fastest], taken[OURS])
    return Target(f"{what}, to {fastest}", f"{times(ratio)} less", f"{wanted}× less", median(ratio) >= wanted)


def _table(taken: Mapping[str, Samples]) -> str:
    rows = [
        (name, _micros(samples), "1" if name == OURS else spread(ratios(samples, taken[OURS]), "×", digits=2))
        for name, samples in taken.items()
    ]
    return table(("", "A turn", "To frontdesk's"), rows)


def _micros(samples: Samples) -> str:
    return spread(samples, " µs", 1e6)

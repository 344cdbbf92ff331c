"""Races, repeats and a crash, on SQLite. Every cell is written from what the run left behind."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path
from threading import Barrier
from typing import Any
from unittest.mock import patch

from benchmarks.report import table
from benchmarks.sides import OURS, SYNC, TUNED, Side, World
from frontdesk import Desk, Reply
from frontdesk.adapters.database.bookings import SqlBookings
from frontdesk.adapters.process.system import RandomIdentifiers

SIDES = (OURS, TUNED, SYNC)
_TO_RESULTS = ("August 3 to August 9, 2027", "max 700", "a suite", "free wifi", "none", "search")
_CRASHED = 9


def run(folder: Path) -> Iterator[str]:
    mishaps: dict[str, Callable[[str, Path], str]] = {
        '"max 700" races "a suite"': _racing_criteria,
        '"book hotel 1" races "book hotel 2"': _racing_bookings,
        '"none", for amenities, comes twice with one id': _repeated_answer,
        '"book hotel 1" comes twice with one id': _repeated_booking,
        "The process dies once the room is booked; the host recovers": _crash_then_recovery,
        "The same crash; the guest sends the message again": _crash_then_repeat,
        'The same crash; the guest says "start over"': _crash_then_other_words,
    }
    rows = [
        (what, *(mishap(name, folder / f"{name} {number}.sqlite") for name in SIDES))
        for number, (what, mishap) in enumerate(mishaps.items())
    ]
    yield "### Races, repeats and a crash"
    yield table(("", *SIDES), rows)


def _racing_criteria(name: str, path: Path) -> str:
    side = _after(name, path, _TO_RESULTS[:1])
    _race(name, path, "max 700", "a suite")
    state = side.send("main", "show my criteria").state
    kept = sum(state[key] is not None for key in ("max_nightly", "room"))
    return f"both answered; {kept} of the 2 changes kept"


def _racing_bookings(name: str, path: Path) -> str:
    _after(name, path, _TO_RESULTS)
    replies = _race(name, path, "book hotel 1", "book hotel 2")
    named = {outcome.id for reply in replies for outcome in reply.outcomes}
    return f"{_bookings(path)}; the replies name {len(named)}"


def _repeated_answer(name: str, path: Path) -> str:
    side = _after(name, path, _TO_RESULTS[:3])
    first, second = (side.send("main", "none", "twice") for _ in range(2))
    return "the same reply" if first == second else f"applied again: from `{first.step}` to `{second.step}`"


def _repeated_booking(name: str, path: Path) -> str:
    side = _after(name, path, _TO_RESULTS)
    first, second = (side.send("main", "book hotel 1", "twice") for _ in range(2))
    return f"{_bookings(path)}; {'the same' if first == second else 'another'} reply"


def _crash_then_recovery(name: str, path: Path) -> str:
    side: Any = _crashed(name, path)
    if isinstance(side, Desk):
        how = f"`recover()` finds {len(side.recover().settled)} session"
    else:
        side.resume("main")
        how = "`invoke(None)`, given the thread"
    return f"{how}; {_standing(side.send('main', 'show my criteria'), path)}"


def _crash_then_repeat(name: str, path: Path) -> str:
    return _standing(_crashed(name, path).send("main", "book hotel 1", "fatal"), path)


def _crash_then_other_words(name: str, path: Path) -> str:
    reply = _crashed(name, path).send("main", "start over", "next")
    told = "names it" if _booking_ids(path)[0] in reply.text else "does not name it"
    return f"{_bookings(path)}; the reply {told}; at `{reply.step}`"


def _open(name: str, path: Path) -> Side:
    """Seeded identifiers would repeat from one process to the next."""
    return World(path, ids=RandomIdentifiers()).open(name)


def _after(name: str, path: Path, texts: tuple[str, ...]) -> Side:
    side = _open(name, path)
    for text in texts:
        side.send("main", text)
    return side


def _race(name: str, path: Path, *texts: str) -> list[Reply]:
    """As two workers would: each has its own connection, and both load the session before either saves."""
    both_loaded = Barrier(len(texts), timeout=30)

    def send(side: Side, text: str) -> Reply:
        look_up, waits = side.flow.look_up, [both_loaded]

        def look_up_together(*arguments: Any) -> Any:
            if waits:  # only the first look-up waits: a turn that loses its swap goes on alone
                waits.pop().wait()
            return look_up(*arguments)

        with patch.object(side.flow, "look_up", look_up_together):
            return side.send("main", text, text)

    with ThreadPoolExecutor(len(texts)) as workers:
        return list(workers.map(send, [_open(name, path) for _ in texts], texts))


def _crashed(name: str, path: Path) -> Side:
    """A new desk, on a copy of the files that a dead process left."""
    wreck = path.with_name(f"{name} wreck.sqlite")
    if not wreck.exists():
        process = get_context("spawn").Process(target=_book_and_die, args=(name, wreck))
        process.start()
        process.join()
        assert process.exitcode == _CRASHED
    for suffix in ("", "-wal"):
        shutil.copy(f"{wreck}{suffix}", f"{path}{suffix}")
    return _open(name, path)


def _book_and_die(name: str, path: Path) -> None:
    book = SqlBookings.book

    def fatally(*arguments: Any) -> None:
        book(*arguments)
        os._exit(_CRASHED)  # no handler runs, and nothing is flushed

    with patch.object(SqlBookings, "book", fatally):
        _after(name, path, _TO_RESULTS).send("main", "book hotel 1", "fatal")


def _standing(reply: Reply, path: Path) -> str:
    known = [outcome.id for outcome in reply.outcomes] == _booking_ids(path)
    return f"{_bookings(path)}, {'known' if known else 'unknown'} to the session"


def _bookings(path: Path) -> str:
    count = len(_booking_ids(path))
    return f"{count} booking{'' if count == 1 else 's'}"


def _booking_ids(path: Path) -> list[str]:
    with closing(sqlite3.connect(path)) as connection:
        return [booking for (booking,) in connection.execute("SELECT id FROM desk_bookings")]

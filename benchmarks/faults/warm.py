"""Imported by the process that workers are forked from, so that replacing a dead one takes milliseconds."""

from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import tests.databases  # noqa: F401  (a worker imports the main module again, which may be pytest)
from benchmarks.faults.plan import parties, write_shop
from benchmarks.faults.worker import Desks, Request, Tracker


def _rehearse() -> None:
    planned = parties(14)
    with TemporaryDirectory() as folder:
        write_shop(Path(folder), planned)
        desks = Desks(":memory:", Path(folder), Tracker(SimpleNamespace()))
    for message in [message for party in planned for together in party.rounds for message in together] * 2:
        desks.answer(Request(message))


_rehearse()

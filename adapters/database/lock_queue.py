"""Threads that want the same lock queue in the process, so that only the first takes a connection."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Lock
from time import monotonic

from frontdesk.adapters.database.sql import LOCK_SECONDS
from frontdesk.ports.errors import StoreError

STALL_SECONDS = 1.0  # a queue that has not moved for this long is stalled
MOST_STALLED = 16  # threads that may wait in stalled queues: well under the number that run blocking ports


class LockQueue:
    """First come, first served. Any number may wait while a queue moves, but only a few once it stalls."""

    def __init__(self, database: str) -> None:
        self._database = database
        self._guard = Lock()
        self._queues: dict[str, deque[Event]] = {}  # the first in each has the turn
        self._moved: dict[str, float] = {}
        self._stalled: set[Event] = set()

    @contextmanager
    def turn(self, name: str) -> Iterator[None]:
        mine = Event()
        with self._guard:
            queue = self._queues.setdefault(name, deque())
            queue.append(mine)
            if queue[0] is mine:
                self._advance(name)
        try:
            self._wait(name, mine)
            yield
        finally:
            with self._guard:
                self._stalled.discard(mine)
                queue.remove(mine)
                if not queue:
                    del self._queues[name], self._moved[name]
                elif mine.is_set():
                    self._advance(name)

    def _advance(self, name: str) -> None:
        first = self._queues[name][0]
        self._moved[name] = monotonic()
        self._stalled.discard(first)
        first.set()

    def _wait(self, name: str, mine: Event) -> None:
        deadline = monotonic() + LOCK_SECONDS
        while not mine.wait(min(self._moved[name] + STALL_SECONDS, deadline) - monotonic()):
            with self._guard:
                if monotonic() < min(self._moved[name] + STALL_SECONDS, deadline):
                    continue
                has_room = len(self._stalled) < MOST_STALLED
                if has_room:
                    self._stalled.add(mine)
            if not mine.wait(deadline - monotonic() if has_room else 0):
                message = f"The database {self._database} has writers waiting for that lock. Try again."
                raise StoreError("database_busy", message)

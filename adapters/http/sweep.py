"""The work that no request asks for: pending effects, webhooks and housekeeping. Every worker may do it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from contextvars import Context
from datetime import timedelta
from functools import partial
from time import monotonic

from attrs import define

from frontdesk.adapters.database import Database
from frontdesk.adapters.database.event_queue import Handler
from frontdesk.adapters.http.problems import log
from frontdesk.flows.engine.engine import Engine

RECOVER_SECONDS = 5
DELIVER_SECONDS = 1
WATCH_SECONDS = 60
LATE_SECONDS = 60  # an event that has waited this long is worth a warning
TIDY_SECONDS = 3600
LEFT_PENDING = timedelta(seconds=30)  # a younger effect is probably still being made by its own turn


@define
class Chore:
    name: str
    seconds: float  # between the end of one run and the start of the next
    work: Callable[[], Awaitable[dict[str, int]]]  # gives counts of what it did
    due: float = 0


def chores(desks: Iterable[Engine], db: Database | None, webhook: Handler | None) -> list[Chore]:
    found = [Chore(f"recover {desk.flow.name}", RECOVER_SECONDS, partial(_recover, desk)) for desk in desks]
    if db is not None:
        found.append(Chore("tidy", TIDY_SECONDS, partial(_tidy, db)))
    if db is not None and webhook is not None:
        found.append(Chore("deliver", DELIVER_SECONDS, partial(_deliver, db, webhook)))
        found.append(Chore("watch events", WATCH_SECONDS, partial(_watch, db)))
    return found


class Sweep:
    """Each chore has a task of its own, so that a slow webhook does not hold up recovery."""

    def __init__(self, chores: Sequence[Chore]) -> None:
        self._chores = chores
        self._tasks: list[asyncio.Task[None]] = []

    def wake(self) -> None:
        """Start, unless running. The tasks inherit no context, such as the span of a request."""
        if not self._tasks or self._tasks[0].done():
            self._tasks = [asyncio.create_task(_repeat(chore), context=Context()) for chore in self._chores]

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self.wake()
        try:
            yield
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.wait(self._tasks)


async def _repeat(chore: Chore) -> None:
    while True:
        await asyncio.sleep(max(0, chore.due - monotonic()))
        try:
            if any((counts := await chore.work()).values()):
                log.info("sweep", extra={"fields": {"chore": chore.name, **counts}})
        except Exception:  # the database may be back by the next run
            log.exception("sweep_failed", extra={"fields": {"chore": chore.name}})
        chore.due = monotonic() + chore.seconds


async def _recover(desk: Engine) -> dict[str, int]:
    recovery = await desk.arecover(older_than=LEFT_PENDING)
    return {"settled": len(recovery.settled), "pending": len(recovery.pending)}


async def _tidy(db: Database) -> dict[str, int]:
    return {"lapsed": len((await asyncio.to_thread(db.sweep)).lapsed)}


async def _watch(db: Database) -> dict[str, int]:
    """A chore of its own, so that the warning is logged even while a delivery is stuck."""
    backlog = await asyncio.to_thread(db.events._backlog)
    if (backlog.oldest_seconds or 0) >= LATE_SECONDS:
        facts = {"waiting": backlog.waiting, "oldest_seconds": backlog.oldest_seconds, "gone": backlog.gone}
        log.warning("events_waiting", extra={"fields": facts})
    return {}


async def _deliver(db: Database, webhook: Handler) -> dict[str, int]:
    """One event at a time, so that stopping the server waits for one call at most."""
    delivered = 0
    while (batch := await asyncio.to_thread(db.events.deliver, webhook, limit=1)).delivered:
        delivered += batch.delivered
    return {"delivered": delivered, "failed": batch.failed}

"""A worker process: both desks on one database, noting in shared memory how far its turn has got."""

import logging
import os
import signal
from collections.abc import Callable
from enum import IntEnum
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from attrs import frozen

from benchmarks.faults.plan import Message
from frontdesk.adapters.database import Database
from frontdesk.adapters.files import sample
from frontdesk.adapters.process.system import MessageClock, RandomIdentifiers
from frontdesk.adapters.wiring.built_in import hotel_desk, support_desk
from frontdesk.ports.errors import StoreError
from frontdesk.ports.store import Record


class Point(IntEnum):
    """The last thing that a worker is known to have done."""

    IDLE = 0
    READING = 1
    INTENT_SAVED = 2
    PORT_WRITING = 3
    PORT_COMMITTED = 4
    REPLY_SAVED = 5
    BETWEEN_REQUESTS = 6  # of a plan: the result of one is saved, with the intent of the next


@frozen
class Request:
    message: Message | None  # None asks for `recover()`, as the server's sweep does
    reply_to: str | None = None
    die_at: Point | None = None
    spare: int = 0  # so many requests of a plan are settled first


class Tracker(RandomIdentifiers):
    def __init__(self, point: Any) -> None:
        self._point = point
        self.die_at: Point | None = None
        self.spare = 0

    def reach(self, point: Point) -> None:
        self._point.value = point
        if point == self.die_at and self.spare <= 0:
            os.kill(os.getpid(), signal.SIGKILL)

    def number(self, digits: int) -> int:
        """A port draws its identifier in the middle of its transaction."""
        self.reach(Point.PORT_WRITING)
        return super().number(digits)

    def watch(self, db: Database) -> None:
        db.store.save = self._saving(db.store.save)
        ports = {"refund": db.refunds, "amend": db.amendments, "book": db.bookings, "open": db.tickets}
        for name, port in ports.items():
            setattr(port, name, self._performing(getattr(port, name)))

    def _saving(self, save: Callable[..., bool]) -> Callable[..., bool]:
        def watched(record: Record, exchange: object, trail: object) -> bool:
            saved = save(record, exchange, trail)
            if saved and record.pending and trail:
                self.spare -= 1
                self.reach(Point.BETWEEN_REQUESTS)
            elif saved and (record.pending or exchange):
                self.reach(Point.INTENT_SAVED if record.pending else Point.REPLY_SAVED)
            return saved

        return watched

    def _performing(self, perform: Callable[..., object]) -> Callable[..., object]:
        def watched(*arguments: object) -> object:
            self.reach(Point.INTENT_SAVED)  # perhaps by another worker
            result = perform(*arguments)
            self.reach(Point.PORT_COMMITTED)
            return result

        return watched


class Desks:
    def __init__(self, url: str, folder: Path, tracker: Tracker) -> None:
        self._clock = MessageClock()
        db = Database(url, ids=tracker)
        tracker.watch(db)
        self._desks = {
            "hotel": hotel_desk(folder / "hotels.csv", sample("tariff.toml"), db=db, clock=self._clock),
            "support": support_desk(
                folder / "orders.json",
                sample("policy.toml"),
                products=folder / "products.csv",
                db=db,
                clock=self._clock,
            ),
        }

    def answer(self, request: Request) -> dict[str, Any]:
        if (message := request.message) is None:
            return {"settled": sum(len(desk.recover().settled) for desk in self._desks.values())}
        with self._clock.at(message.at):
            desk = self._desks[message.flow]
            return desk.send(message.session, message.text, message.id, request.reply_to).as_dict()


def work(pipe: Connection, point: Any, url: str, folder: Path) -> None:
    """Any error but the database's ends the process, and so the run."""
    logging.disable()  # it would tell of every fault that the run makes on purpose
    tracker, desks = Tracker(point), None
    while True:
        try:
            request = pipe.recv()
        except EOFError:
            return
        try:
            desks = desks or Desks(url, folder, tracker)
            tracker.die_at, tracker.spare = request.die_at, request.spare
            tracker.reach(Point.READING)
            pipe.send(desks.answer(request))
        except StoreError as error:
            pipe.send({"error": error.code})
        tracker.reach(Point.IDLE)

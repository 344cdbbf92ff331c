"""Hold the planned conversations through crashes, restarts, repeats and races, then run `recover`.

The seed fixes which faults are made. The operating system still decides who wins each race.
"""

import io
import json
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, redirect_stdout, suppress
from itertools import cycle
from pathlib import Path
from random import Random
from threading import Lock
from typing import Any

from attrs import define, field, frozen

from benchmarks.faults.crew import Crew, Killed
from benchmarks.faults.plan import Message, Party, parties, write_shop
from benchmarks.faults.worker import Point, Request
from frontdesk.adapters.cli.main import main as frontdesk
from frontdesk.adapters.files import sample

WORKERS = 4
_PARTIES_AT_ONCE = 2  # few, so that the messages of a race each find a free worker
_KILLED_AT_RANDOM = 0.1  # of the messages that do not spend
_AIMED_AT = 0.5  # of the messages that spend in a race; the rest are killed at a random moment
_AIMS = (Point.INTENT_SAVED, Point.PORT_COMMITTED, Point.PORT_WRITING, Point.REPLY_SAVED)
_AIMS_IN_A_PLAN = (Point.BETWEEN_REQUESTS, Point.PORT_COMMITTED, Point.BETWEEN_REQUESTS, Point.PORT_WRITING)
_GIVE_UP_SECONDS = 120

Json = dict[str, Any]


@frozen
class Fate:
    """What befalls one message."""

    die_at: Point | None = None
    kill_after: float | None = None
    together: bool = False  # its two copies are sent at once, and not one after the other
    swept: bool = False  # `recover()` runs between the crash and the next try
    abandoned: bool = False  # both copies crash, and the customer never comes back
    alone: bool = False  # nothing may finish its turn for it, so it is sure to reach `die_at`
    spare: int = 0  # so many requests of its plan are settled before that


@define
class Report:
    parties: list[Party]
    acknowledged: list[tuple[Message, Json]] = field(factory=list)
    kills: Counter[Point] = field(factory=Counter)
    counts: Counter[str] = field(factory=Counter)


def storm(
    url: str,
    folder: Path,
    conversations: int,
    *,
    seed: int,
    struck: float,
    restarts: int,
    restart: Callable[[], None] | None = None,
) -> Report:
    """`struck` is the share of parties whose workers are killed; all meet repeats and races.

    SQLite has no server to `restart`, so there every worker is killed at once.
    """
    report = Report(parties(conversations))
    write_shop(folder, report.parties)
    fates = _fates(report.parties, struck, Random(seed))
    outages = {len(report.parties) * (one + 1) // (restarts + 1) for one in range(restarts)}
    with Crew(WORKERS, url, folder) as crew, ThreadPoolExecutor(_PARTIES_AT_ONCE) as threads:
        customers = Customers(crew, fates, report)
        try:
            held = [threads.submit(customers.converse, party) for party in report.parties]
            for number, conversation in enumerate(held):
                if number in outages:
                    (restart or crew.kill_all)()
                    customers.count("restarts")
                conversation.result()
        finally:
            threads.shutdown(cancel_futures=True)
    report.counts["recovered"] = len(_recover(url, folder)["settled"])
    return report


class Customers:
    def __init__(self, crew: Crew, fates: dict[Message, Fate], report: Report) -> None:
        self._crew = crew
        self._fates = fates
        self._report = report
        self._counting = Lock()
        # A sweep settles every pending turn, even one that a live worker is about to finish.
        self._sweeping = Lock()
        self._someone_left = False  # their turn is kept for the last `recover`

    def converse(self, party: Party) -> None:
        offers: dict[str, str | None] = {}
        for messages in party.rounds:
            requests = [Request(message, offers.get(message.session)) for message in messages]
            with ThreadPoolExecutor(len(requests)) as threads:
                replies = list(threads.map(self._send_twice, requests))
            offers |= {reply["session"]: reply["offer"] for reply in replies if reply}

    def count(self, what: str, times: int = 1) -> None:
        with self._counting:
            self._report.counts[what] += times

    def _send_twice(self, request: Request) -> Json | None:
        fate = self._fates[request.message]
        with ThreadPoolExecutor(2 if fate.together else 1) as threads:
            fates = (fate, fate if fate.abandoned else Fate())
            return list(threads.map(self._insist, (request, request), fates))[-1]

    def _insist(self, request: Request, fate: Fate) -> Json | None:
        """Send a message until it is answered, as a client does."""
        die_at, kill_after = fate.die_at, fate.kill_after
        deadline = time.monotonic() + _GIVE_UP_SECONDS
        while time.monotonic() < deadline:
            try:
                with self._sweeping if die_at and fate.alone else nullcontext():
                    if fate.abandoned:
                        self._someone_left = True
                    reply = self._ask(
                        Request(request.message, request.reply_to, die_at, fate.spare), kill_after
                    )
            except Killed as killed:
                kill_after = None
                if killed.point == die_at:
                    if fate.abandoned:
                        return None
                    die_at = None
                    if fate.swept:
                        self._sweep()
                continue
            if "error" not in reply and not reply["pending"]:
                self._report.acknowledged.append((request.message, reply))
                return reply
            self.count("errors")
            time.sleep(0.05)
        raise RuntimeError(f"No answer in {_GIVE_UP_SECONDS} s to {request.message}.")

    def _sweep(self) -> None:
        with self._sweeping, suppress(Killed):
            if not self._someone_left:
                self.count("swept", self._ask(Request(None), None).get("settled", 0))

    def _ask(self, request: Request, kill_after: float | None) -> Json:
        try:
            return self._crew.ask(request, kill_after)
        except Killed as killed:
            with self._counting:
                self._report.kills[killed.point] += 1
            raise


def _fates(planned: list[Party], struck: float, random: Random) -> dict[Message, Fate]:
    """A message that races with nothing is sure to reach the point aimed at, so those take each in turn."""
    fates, aims, leavers = {}, cycle(_AIMS), cycle(_AIMS[:2])
    plan_aims = cycle(_AIMS_IN_A_PLAN)
    for number, party in enumerate(planned):
        is_late = number >= len(planned) / 2  # no sweep runs then, so the last `recover` has work to do
        is_spared = random.random() >= struck
        for messages in party.rounds:
            is_alone, is_last = len(messages) == 1, messages is party.rounds[-1]
            for message in messages:
                together, swept = random.random() < 0.5, not is_late and random.random() < 0.5
                if is_spared or not (message.effects or random.random() < _KILLED_AT_RANDOM):
                    fate = Fate(together=together)
                elif message.effects and is_alone and is_last and is_late:
                    fate = Fate(next(leavers), abandoned=True, alone=True)
                elif message.effects > 1 and (is_alone or random.random() < _AIMED_AT):
                    spare = random.randrange(1, message.effects)
                    fate = Fate(
                        next(plan_aims), None, together and not is_alone, swept, alone=is_alone, spare=spare
                    )
                elif message.effects and is_alone:
                    fate = Fate(next(aims), swept=swept, alone=True)
                elif message.effects and random.random() < _AIMED_AT:
                    fate = Fate(random.choice(_AIMS), together=together, swept=swept)
                else:
                    fate = Fate(kill_after=random.uniform(0, 1.5), together=together)
                fates[message] = fate
    return fates


def _recover(url: str, folder: Path) -> Json:
    data = ["--hotels", str(folder / "hotels.csv"), "--orders", str(folder / "orders.json")]
    data += ["--products", str(folder / "products.csv")]
    data += ["--tariff", str(sample("tariff.toml")), "--policy", str(sample("policy.toml"))]
    with redirect_stdout(io.StringIO()) as printed:
        frontdesk(["recover", "--json", "--db", url, *data])
    found: Json = json.loads(printed.getvalue())
    return found

"""One black-box suite for every side. Nothing is measured until it passes."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from itertools import product
from pathlib import Path
from threading import Thread
from typing import Any, cast

import uvicorn
from attrs import evolve, frozen
from starlette.types import ASGIApp

from benchmarks.conversations import SCENARIOS, scripted_model
from benchmarks.sides import OURS, SHARED, TUNED, TWINS, Side, World
from benchmarks.twin.http import twin_app
from frontdesk import Desk
from frontdesk.adapters.http import create_app
from frontdesk.adapters.http.server import listen
from frontdesk.adapters.process.system import MessageClock
from frontdesk.adapters.testing.scenario import Scenario, Turn
from frontdesk.adapters.testing.targets import Note, Send
from frontdesk.testing import AtUrl, Target, run_scenario

_COMPARED = ("text", "parts", "step", "completed", "state", "outcomes")


def run(folder: Path) -> Iterator[str]:
    runs = 0
    for on_disk, with_model in product((False, True), repeat=2):
        wanted: dict[str, object] = {}
        places = [*product((OURS, SHARED, *TWINS), [_in_process]), *product((OURS, TUNED), [_over_http])]
        for name, place in places:
            runs += 1
            model = scripted_model(record=True) if with_model else None
            clock = MessageClock()
            with place(name, World(folder / f"{runs}.sqlite" if on_disk else None, model, clock=clock)) as at:
                found = {"replies": list(_replies(at))}
            found["prompts"] = [evolve(one, timeout=0) for one in model.requests] if model else []
            for what, these in found.items():
                if wanted.setdefault(what, these) != these:
                    raise AssertionError(f"The {what} of {name} differ from those of {OURS}.")
    yield (
        f"The contract passed on every side, in {runs * len(SCENARIOS)} conversations: in memory and on "
        "SQLite, in process and over HTTP, read by the rules and by a scripted model. "
        "All gave the same replies, and sent the model the same prompts."
    )


def _replies(target: Target) -> Iterator[Any]:
    for scenario in SCENARIOS:
        for played in run_scenario(scenario, target).turns:
            assert played.reply is not None
            yield _as_json([played.reply[key] for key in _COMPARED])


def _as_json(value: object) -> object:
    return json.loads(json.dumps(value))


@contextmanager
def _in_process(name: str, world: World) -> Iterator[Target]:
    yield _Direct(world.open(name), cast("MessageClock", world.clock))


@frozen
class _Direct:
    side: Side
    clock: MessageClock

    @contextmanager
    def open(self, scenario: Scenario, note: Note) -> Iterator[Send]:
        def send(turn: Turn, at: datetime, reply_to: str | None) -> Mapping[str, Any]:
            with self.clock.at(at):
                return self.side.send(scenario.path.stem, turn.say, turn.id, reply_to).as_dict()

        yield send


@contextmanager
def _over_http(name: str, world: World) -> Iterator[Target]:
    side = world.open(name)
    app: ASGIApp = (
        create_app(side, test_clock=True)
        if isinstance(side, Desk)
        else twin_app(side, cast("MessageClock", world.clock))
    )
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
    with listen("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield AtUrl(url)
        finally:
            server.should_exit = True
            thread.join()

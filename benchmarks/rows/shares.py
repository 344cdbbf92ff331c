"""Where the processor's time goes in a turn in memory. The stack is sampled, so no call is slowed down."""

import signal
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from types import FrameType

from benchmarks.caches import forget_conversations
from benchmarks.conversations import SCENARIOS, play
from benchmarks.report import Target, table
from benchmarks.sides import OURS, World
from frontdesk.flows.engine import reading, records, session
from frontdesk.flows.engine.turn_state import TurnState
from frontdesk.flows.hotel import HotelFlow
from frontdesk.ports import codec

SAMPLES = 2000
_EVERY = 0.002  # seconds of processor time
_REST = "The rest: checks, masking, the trace, the store and the booking"
# A sample counts for the innermost of these functions that is running.
_PARTS = {
    function.__code__: part
    for part, functions in {
        "Reading the message by rule": [reading.read],
        "Looking facts up": [TurnState.scene],
        "Deciding, searching and pricing": [TurnState.decide, HotelFlow.expire, HotelFlow.settle],
        "Asking, and wording the reply": [records.render],
        "Decoding the session": [session.decode],
        "Encoding the session and the reply": [session.encode, codec.dumps],
    }.items()
    for function in functions
}


def run(folder: Path) -> Iterator[str | Target]:
    desk, sessions, seen = World().open(OURS), map(str, count()), Counter[str]()

    def converse() -> None:
        for scenario in SCENARIOS:
            forget_conversations()
            list(play(desk, scenario, next(sessions)))

    converse()  # the grammars and the codec build themselves on first use
    before = signal.signal(signal.SIGPROF, lambda _, frame: seen.update([_part_of(frame)]))
    signal.setitimer(signal.ITIMER_PROF, _EVERY, _EVERY)
    try:
        while seen.total() < SAMPLES:
            converse()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)
    yield "### Where a turn in memory goes"
    yield table(("", "Share"), [(part, f"{times / seen.total():.0%}") for part, times in seen.most_common()])


def _part_of(frame: FrameType | None) -> str:
    while frame is not None and frame.f_code not in _PARTS:
        frame = frame.f_back
    return _REST if frame is None else _PARTS[frame.f_code]

"""`make bench` measures nothing unless its twin answers as the desk does."""

from benchmarks.contract import _in_process, _replies
from benchmarks.sides import OURS, SHARED, World
from frontdesk.adapters.http import MessageClock


def replies(side):
    with _in_process(side, World(clock=MessageClock())) as target:
        return list(_replies(target))


def test_the_twin_gives_the_desks_replies():
    assert replies(SHARED) == replies(OURS) != []

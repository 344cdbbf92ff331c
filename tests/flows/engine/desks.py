"""The appointment flow with faults on demand, and a flow that has secrets and figures to read."""

from decimal import Decimal
from typing import Annotated

from attrs import frozen

from examples.appointments import Diary, Moves
from frontdesk import Desk
from frontdesk.adapters.process.memory import MemoryStore
from frontdesk.flows import Command, Decision, Effect, Flow, Outcome, Reading, Say, Secret, Stated, Step, call
from frontdesk.testing import ManualClock, SeededIdentifiers


class Crash(BaseException):
    """The process dies here."""


class FlakyDiary(Diary):
    """`before` and `after` hold what to raise, or to run, on either side of the next moves."""

    def __init__(self):
        super().__init__()
        self.before, self.after = [], []

    def move(self, key, slot):
        _spring(self.before)
        answer = super().move(key, slot)
        _spring(self.after)
        return answer


class RacedStore(MemoryStore):
    """Runs what is in `first` just before the next saves, as another process might."""

    def __init__(self):
        super().__init__()
        self.first = []

    def save(self, record, exchange=None, trail=()):
        _spring(self.first)
        return super().save(record, exchange, trail)


def _spring(traps):
    trap = traps.pop(0) if traps else None
    if isinstance(trap, BaseException):
        raise trap
    if trap is not None:
        trap()


class Clinic:
    def __init__(self, tickets=None, **options):
        self.diary, self.store, self.clock = FlakyDiary(), RacedStore(), ManualClock()
        flow = Moves(self.diary)
        flow.tickets = tickets
        self.desk = Desk(flow, store=self.store, clock=self.clock, ids=SeededIdentifiers(), **options)

    def say(self, text, message_id=None, reply_to=None):
        return self.desk.send("s", text, message_id, reply_to)

    @property
    def moves(self):
        return [answer for answer in self.diary.answers.values() if isinstance(answer, str)]


@frozen
class Give(Command):
    """Give money."""

    spends = True
    amount: Annotated[Decimal, Stated]
    pin: Annotated[str | None, Secret] = None


@frozen
class Pay(Effect):
    amount: Decimal


@frozen
class Purse:
    given: int = 0


class Careless(Flow):
    """Pays whatever it is told to, without looking at `scene.confirmed`."""

    name = "careless"
    purpose = "give money"
    start = Purse()
    effects = (Pay,)
    steps = {"ask": Step((Give,))}
    templates = {"ask": "How much?"}

    def __init__(self):
        self.paid = {}

    def step(self, state):
        return "ask"

    def read(self, text, scene):
        amounts = [Decimal(word) for word in text.split()[:2] if word.isdigit()]
        return Reading(tuple(map(Give, amounts)), sure=text.replace(" ", "").isdigit())

    def decide(self, command, scene):
        return Decision(scene.state, effect=Pay(command.amount)) if isinstance(command, Give) else None

    async def perform(self, effect, key, now):
        return await call(self.paid.setdefault, key, effect.amount)

    def settle(self, effect, result, scene):
        return Decision(Purse(scene.state.given + 1), outcome=Outcome("gift", f"G{scene.state.given}"))

    def ask(self, scene):
        return [Say("ask")]

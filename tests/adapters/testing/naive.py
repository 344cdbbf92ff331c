"""Adapters as one might first write them. Each works on a good day, and breaks a promise of its port."""

import json
import time
from collections import Counter
from datetime import date
from itertools import count

from attrs import evolve

from frontdesk.adapters.process.memory import MemoryStore
from frontdesk.domain import Booking, Line, Money, Order, Payment, Return, objection
from frontdesk.ports.decisions import DecisionAnswer, Likelihood
from frontdesk.ports.effects import Refusal
from frontdesk.ports.model import ModelAnswer, ModelError, Spend
from frontdesk.ports.tickets import Ticket

ORDER = Order(
    "TR-77",
    "USD",
    date(2027, 7, 1),
    (Line("L1", "Wool socks", 3, Money.of("9.99", "USD"), tax=Money.of("2.00", "USD")),),
    (Payment("CH-1", "charge", Money.of("31.97", "USD"), "card"),),
    delivered=date(2027, 7, 5),
)


def dawdle():
    """Between a check and its write, where another thread gets in."""
    time.sleep(0.02)


class LastWriteWins(MemoryStore):
    def save(self, record, exchange=None, trail=()):
        self._records[record.flow, record.session] = evolve(record, version=record.version - 1)
        super().save(record, exchange, trail)
        return True


class VersionOnly(MemoryStore):
    def save(self, record, exchange=None, trail=()):
        stored = self.load(record.flow, record.session)
        return super().save(evolve(record, incarnation=(stored or record).incarnation), exchange, trail)


class ChecksThenWrites(LastWriteWins):
    def save(self, record, exchange=None, trail=()):
        stored = self.load(record.flow, record.session)
        dawdle()
        return (stored.version if stored else 0) == record.version - 1 and super().save(record, exchange)


class OneNamespace(MemoryStore):
    def load(self, flow, session):
        return super().load("hotel", session)

    def save(self, record, exchange=None, trail=()):
        return super().save(evolve(record, flow="hotel"), exchange, trail)


class JsonColumn(MemoryStore):
    def save(self, record, exchange=None, trail=()):
        return super().save(evolve(record, data=json.dumps(json.loads(record.data))), exchange, trail)


class Bookings:
    """It remembers only successes, takes no lock, counts no room type and never frees a room."""

    def __init__(self):
        self._ids, self._by_key, self._nights = count(100_000), {}, Counter()

    def taken(self, stay):
        return {(hotel, ""): taken for (hotel, night), taken in self._nights.items() if night in stay.days()}

    def book(self, key, reservation, stock, at):
        if key not in self._by_key:
            nights = [(reservation.hotel, night) for night in reservation.stay.days()]
            if stock and max(self._nights[night] for night in nights) >= stock.rooms:
                return Refusal("sold_out")
            dawdle()
            self._nights.update(nights)
            self._by_key[key] = Booking(str(next(self._ids)), reservation)
        return self._by_key[key]

    def find(self, booking_id):
        return next((one for one in self._by_key.values() if one.id == booking_id), None)

    def cancel(self, key, booking_id, fee, at):
        return evolve(self.find(booking_id), status="cancelled", fee=fee)


class ForgetsRefusals:
    """The real port, except that a key which was refused is tried afresh."""

    def __init__(self, port):
        self._port, self._tries = port, Counter()

    def __getattr__(self, name):
        if name not in ("book", "refund"):
            return getattr(self._port, name)

        def effect(key, *rest):
            answer = getattr(self._port, name)(f"{key} {self._tries[key]}", *rest)
            self._tries[key] += isinstance(answer, Refusal)
            return answer

        return effect


class Shop:
    """It ignores the key, takes no lock, counts units but not money, and never frees them."""

    def __init__(self):
        self._returns = []

    def find(self, order_id):
        returned = min(sum(one.units.total() for one in self._returns), ORDER.lines[0].quantity)
        return (
            evolve(ORDER, lines=(evolve(ORDER.lines[0], returned=returned),))
            if order_id == ORDER.id
            else None
        )

    def refund(self, key, verdict, today, at):
        if code := objection(self.find(verdict.order), verdict):
            return Refusal(code)
        dawdle()
        self._returns.append(Return.open(f"RMA-{len(self._returns)}", verdict, today))
        return self._returns[-1]

    def returns(self, order_id):
        return self._returns

    def cancel(self, key, return_id, at):
        return next(one for one in self._returns if one.id == return_id).cancel()


class Tickets:
    def __init__(self):
        self._ids = count(10_000)

    def open(self, key, matter, at):
        return Ticket(f"ESC-{next(self._ids)}", matter, at)


class Lockouts:
    """A counter that a match resets, with no key, no lock and no end."""

    def __init__(self):
        self._failures = Counter()

    def key(self):
        return bytes(32)

    def attempt(self, key, subject, matched, rule, at):
        if (failures := self._failures[subject]) >= rule.failures:
            return False
        dawdle()
        self._failures[subject] = 0 if matched else failures + 1
        return True


class Provider:
    """It keeps one call, mends its JSON, guesses at what is missing and counts nothing."""

    def __init__(self, answer):
        self._answer = answer

    def complete(self, request):
        calls = self._answer.calls[:1]
        mended = tuple(one if one.arguments.endswith("}") else evolve(one, arguments="{}") for one in calls)
        return ModelAnswer(self._answer.text, mended, Spend())

    def decide(self, request):
        return DecisionAnswer({"polite": Likelihood(0.5), **self._answer.answers}, Spend())


class Quoting:
    def complete(self, request):
        raise ModelError("refused", f"The provider refused {request}.")

    decide = complete


class Hanging:
    def complete(self, request):
        time.sleep(1)

    decide = complete

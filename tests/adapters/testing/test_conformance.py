"""Every built-in adapter passes its port's suite. LiteLLM's is in tests/adapters/models/test_litellm.py."""

import json
from threading import Event

import httpx2
import pytest

from frontdesk import Database
from frontdesk.adapters.decisions import FallbackDecisions, Jev, ModelDecisions
from frontdesk.adapters.models import Fallback
from frontdesk.adapters.process.memory import MemoryStore
from frontdesk.ports.decisions import Chosen, Likelihood, Scored
from frontdesk.ports.model import ModelError, ToolCall
from frontdesk.testing import (
    BookingsConformance,
    DecisionsConformance,
    Delay,
    LockoutsConformance,
    ModelConformance,
    RefundsConformance,
    ScriptedDecisions,
    ScriptedModel,
    StoreConformance,
    TicketsConformance,
)
from tests.adapters.testing.naive import ORDER


class TestMemoryStoreConformance(StoreConformance):
    @pytest.fixture
    def store(self):
        return MemoryStore()


class TestDatabaseStoreConformance(StoreConformance):
    @pytest.fixture
    def store(self, database):
        return database.store


class TestDatabaseBookings(BookingsConformance):
    @pytest.fixture
    def bookings(self, database):
        return database.bookings


class TestDatabaseRefunds(RefundsConformance):
    @pytest.fixture
    def orders(self, database):
        database.orders.load([ORDER])
        return database.orders

    @pytest.fixture
    def refunds(self, database):
        return database.refunds

    @pytest.fixture
    def order_id(self):
        return ORDER.id


class TestDatabaseTickets(TicketsConformance):
    @pytest.fixture
    def tickets(self, database):
        return database.tickets


class TestDatabaseLockouts(LockoutsConformance):
    @pytest.fixture
    def lockouts(self, database):
        return database.lockouts


class InMemory:
    @pytest.fixture
    def database(self):
        with Database() as opened:
            yield opened


class TestHotelDatabaseInMemory(InMemory, TestDatabaseStoreConformance, TestDatabaseBookings):
    pass


class TestShopDatabaseInMemory(InMemory, TestDatabaseRefunds, TestDatabaseTickets, TestDatabaseLockouts):
    pass


class Scripted:
    """A provider's fixtures, from a function that makes the adapter over one entry, played for ever."""

    @pytest.fixture
    def answering(self):
        return self.playing

    @pytest.fixture
    def failing(self):
        return self.playing(ModelError("refused", "The provider refused."))

    @pytest.fixture
    def silent(self):
        return self.playing(Delay(3600, ModelError("late", "Too late.")))


class TestScriptedModel(Scripted, ModelConformance):
    def playing(self, entry):
        return ScriptedModel(lambda _: entry)


class TestFallback(Scripted, ModelConformance):
    def playing(self, entry):
        return Fallback(ScriptedModel(lambda _: entry), ScriptedModel(lambda _: entry))


class TestScriptedDecisions(Scripted, DecisionsConformance):
    def playing(self, entry):
        return ScriptedDecisions(lambda _: entry)


class TestFallbackDecisions(Scripted, DecisionsConformance):
    def playing(self, entry):
        return FallbackDecisions(ScriptedDecisions(lambda _: entry))


class TestModelDecisions(Scripted, DecisionsConformance):
    def playing(self, entry):
        return ModelDecisions(ScriptedModel(lambda _: entry))

    @pytest.fixture
    def answering(self):
        def stated(answer):
            form = {
                f"q{question}": {f"a{n}": round(100 * share) for n, share in enumerate(shares(judgement), 1)}
                for question, judgement in enumerate(answer.answers.values(), 1)
            }
            return self.playing(ToolCall("answer", json.dumps(form)))

        return stated


class TestJev(DecisionsConformance):
    @pytest.fixture
    def answering(self):
        def served(answer):
            answers = {name: on_the_wire(judgement) for name, judgement in answer.answers.items()}
            body = {"model": "jev-1", "answers": answers, "usage": {"input_tokens": 9, "output_tokens": 3}}
            return jev(lambda _: httpx2.Response(200, json=body))

        return served

    @pytest.fixture
    def failing(self):
        return jev(lambda request: httpx2.Response(400, json={"error": request.content.decode()}))

    @pytest.fixture
    def silent(self):
        def wait_out(request):
            Event().wait(request.extensions["timeout"]["read"])
            raise httpx2.ReadTimeout("No answer.")

        return jev(wait_out)


def jev(serve):
    return Jev("jev-1", api_key="key", transport=httpx2.MockTransport(serve), compression=False)


def shares(judgement):
    match judgement:
        case Chosen(probabilities=probabilities):
            return list(probabilities.values())
        case Scored(score):
            return [float(level == score) for level in range(3)]
        case Likelihood(yes):
            return [yes, 1 - yes]


def on_the_wire(judgement):
    match judgement:
        case Chosen(option, probabilities, confidence):
            return {
                "type": "choice",
                "choice": option,
                "confidence": confidence,
                "probabilities": probabilities,
            }
        case Scored(score, confidence):
            levels = {str(level): share for level, share in enumerate(shares(judgement))}
            legend = {level: level for level in levels}
            return {
                "type": "score",
                "score": score,
                "confidence": confidence,
                "legend": legend,
                "probabilities": levels,
            }
        case Likelihood(yes):
            return {"type": "noul", "noul": yes}

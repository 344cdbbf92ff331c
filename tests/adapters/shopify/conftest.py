from datetime import UTC, datetime

import pytest

from frontdesk import support_desk
from frontdesk.adapters.database import Database
from frontdesk.adapters.process.fakes import ManualClock
from frontdesk.adapters.shopify.client import Client
from frontdesk.adapters.shopify.shop import ShopifyShop
from frontdesk.domain import Policy
from frontdesk.domain.policy_rules import JOBS
from frontdesk.flows.support import SignedIn
from tests.adapters.shopify.stand_in import TOKEN, standing_in


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.shopify)
    item.add_marker(pytest.mark.xdist_group("shopify"))  # so that one worker loads the schema


@pytest.fixture(scope="session")
def _server():
    with standing_in() as server:
        yield server


@pytest.fixture
def server(_server, monkeypatch):
    _server.reset()
    for name, value in _server.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("frontdesk.adapters.shopify.writing._POLLS", (0, 0))
    return _server


@pytest.fixture
def store(server):
    return server.store


@pytest.fixture
def waits():
    return []


@pytest.fixture
def client(server, waits):
    return Client(server.url, TOKEN, sleep=waits.append)


@pytest.fixture
def clock():
    """It stands still, so an order that was read stays fresh until a commit reads it again."""
    return ManualClock(datetime.now(UTC))


@pytest.fixture
def db(clock):
    with Database(clock=clock) as db:
        yield db


@pytest.fixture
def shopify(client, db, clock):
    return ShopifyShop(client, db, clock)


@pytest.fixture
def open_desk(server, db, clock):
    def opener(**settings):
        policy = Policy("shop", {"default": 30}, jobs=JOBS, **{"refund_on": "approval"} | settings)
        return support_desk(policy=policy, db=db, payments="shopify", clock=clock)

    return opener


@pytest.fixture
def agreed(desk, clock):
    def agree(command):
        clock.advance(minutes=1)
        desk.instruct(session := clock.now().isoformat(), SignedIn("#1"))
        reply = desk.send(session, command)
        reply = reply if reply.committed else desk.send(session, "yes")
        assert reply.committed, reply.text
        return reply.committed[0].id

    return agree

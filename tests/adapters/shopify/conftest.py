import pytest

from frontdesk.adapters.database import Database
from frontdesk.adapters.process.system import SystemClock
from frontdesk.adapters.shopify.client import Client
from frontdesk.adapters.shopify.shop import ShopifyShop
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
    monkeypatch.setattr("frontdesk.adapters.shopify.shop._POLLS", (0, 0))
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
def db():
    with Database() as db:
        yield db


@pytest.fixture
def shopify(client, db):
    return ShopifyShop(client, db, SystemClock())

import pytest

from frontdesk import Database
from frontdesk.testing import ManualClock
from tests.adapters.payments.shop import Shop
from tests.stripe_stand_in import StripeStandIn


@pytest.fixture
def gateway(monkeypatch):
    with StripeStandIn() as stand_in:
        for name, value in stand_in.environment.items():
            monkeypatch.setenv(name, value)
        yield stand_in


@pytest.fixture
def shop(gateway, database_url):
    with Database(database_url, clock=(clock := ManualClock("2027-07-15T12:00:00+00:00"))) as db:
        yield Shop(db, clock, gateway, database_url)

import pytest

from benchmarks.faults import payments as fault_run, shopify as stories
from frontdesk.testing import AmendmentsConformance, RefundsConformance
from tests.adapters.payments.restores import Restores
from tests.adapters.shopify.gateway import Gateway
from tests.adapters.shopify.stand_in import standing_in
from tests.adapters.shopify.through_the_api import ThroughTheApi


class TestPayments(ThroughTheApi):
    @pytest.fixture(autouse=True)
    def _store(self, store):
        self.forget_keys = store.keys.clear


class TestRestores(Restores):
    @pytest.fixture
    def gateway(self):
        with Gateway() as gateway:
            yield gateway

    def test_a_refund_that_a_restore_forgot_is_not_paid_again_where_orders_are_read_live(
        self, story, forgotten, monkeypatch
    ):
        for name, value in story.gateway.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(story.gateway, "port", lambda: "shopify")
        assert story.returns(2).outcomes == ()
        story.returns(1)
        assert (story.payout.stopped_by, story.paid) == ((forgotten,), 200)


class TestRefunds(RefundsConformance):
    @pytest.fixture
    def orders(self, shopify):
        return shopify

    @pytest.fixture
    def refunds(self, shopify):
        return shopify

    @pytest.fixture
    def order_id(self, store):
        return store.order(delivered=True)["name"]


class TestAmendments(AmendmentsConformance):
    @pytest.fixture
    def orders(self, shopify):
        return shopify

    @pytest.fixture
    def amendments(self, shopify):
        return shopify

    @pytest.fixture
    def order_ids(self, store):
        return store.order()["name"], store.order()["name"]


def test_a_short_fault_run_pays_each_refund_once(tmp_path):
    with Gateway() as gateway:
        counts, violations = fault_run.run(gateway, f"{tmp_path}/desk.db", orders=6, rounds=3, name="shopify")
    assert (violations, counts["payouts"] + counts["denied after the restore"]) == ([], 6)
    assert counts["kill -9"] and counts["late failures"] and counts["denied after the restore"]


def test_a_short_fault_run_returns_exchanges_and_cancels_once(tmp_path):
    with standing_in() as server:
        counts, violations = stories.run(server, f"{tmp_path}/desk.db", each=1)
    assert violations == [] and all(counts[fault] for fault in stories.FAULTS)

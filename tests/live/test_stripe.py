"""The conformance suite against a Stripe test account, whose key is in STRIPE_TEST_KEY."""

import os

import pytest

from frontdesk.adapters.gateways.stripe import StripePayments
from tests.adapters.payments.shop import ThroughTheApi


@pytest.mark.live
@pytest.mark.stripe_account
class TestStripeAccount(ThroughTheApi):
    @pytest.fixture
    def payments(self):
        key, base = os.environ.get("STRIPE_TEST_KEY", ""), os.environ.get("STRIPE_API_BASE") or None
        if not key.startswith("sk_test_"):
            pytest.fail("STRIPE_TEST_KEY must be a test key, sk_test_...", pytrace=False)
        self.connect(key, base)
        return StripePayments(key, base=base)

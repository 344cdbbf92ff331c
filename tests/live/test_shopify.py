"""The suite of the `Payments` port against a development store, whose variables begin with SHOPIFY_TEST_."""

import os

import pytest

from frontdesk.adapters.shopify.client import Client
from frontdesk.adapters.shopify.refunding import ShopifyPayments
from tests.adapters.shopify.through_the_api import ThroughTheApi


@pytest.mark.live
@pytest.mark.shopify_store
class TestShopifyStore(ThroughTheApi):
    @pytest.fixture
    def client(self):
        named = {name: value for name, value in os.environ.items() if name.startswith("SHOPIFY_TEST_")}
        client = Client.from_environment({name.replace("_TEST", "", 1): it for name, it in named.items()})
        if not ShopifyPayments(client).check().startswith("the development"):
            pytest.fail("These tests make orders, so they run only on a development store.", pytrace=False)
        return client

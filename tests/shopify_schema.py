"""A pytest plugin, and Shopify's published schema, which `make shopify-schema` fetches."""

import gzip
import json
import os
from functools import cache
from pathlib import Path

from tests.needs import Need

FOLDER = Path(__file__).parent.parent / ".shopify"


def pytest_configure(config):
    lack = (
        None if any(FOLDER.glob("admin_*.json.gz")) else "`make shopify-schema`, which needs npm, has not run"
    )
    config.pluginmanager.register(Need("shopify", "against Shopify's schema", lack))
    lack = None if os.environ.get("SHOPIFY_TEST_SHOP") else "SHOPIFY_TEST_SHOP is not set"
    if config.getoption("markexpr") == "live":
        config.pluginmanager.register(Need("shopify_store", "against a Shopify store", lack))


@cache
def schema():
    from graphql import build_client_schema

    from frontdesk.adapters.shopify.client import API_VERSION

    published = json.loads(gzip.decompress((FOLDER / f"admin_{API_VERSION}.json.gz").read_bytes()))
    return build_client_schema(published.get("data", published), assume_valid=True)

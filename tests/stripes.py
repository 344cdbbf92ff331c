"""A pytest plugin: npm's `stripe-stateful-mock` on loopback."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.needs import Need

_MOCK = Path(__file__).with_name("stripe_mock")


@pytest.fixture(scope="session")
def stripe_mock_url():
    if lack := _lack():
        pytest.fail(f"No stripe-stateful-mock: {lack}.", pytrace=False)
    with subprocess.Popen(["node", _MOCK / "serve.js"], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f"http://127.0.0.1:{int(server.stdout.readline())}"
        finally:
            server.kill()


def pytest_configure(config):
    config.pluginmanager.register(Need("stripe_mock", "against stripe-stateful-mock", _lack()))
    lack = None if os.environ.get("STRIPE_TEST_KEY") else "STRIPE_TEST_KEY is not set"
    if config.option.markexpr == "live":
        config.pluginmanager.register(Need("stripe_account", "against a Stripe test account", lack))


def _lack():
    if not shutil.which("node"):
        return "Node.js is not on PATH"
    is_installed = (_MOCK / "node_modules" / "stripe-stateful-mock").exists()
    return None if is_installed else "`make stripe-mock` has not been run"

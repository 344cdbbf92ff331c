import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from time import sleep

import pytest

from frontdesk.adapters.events import Webhook, WebhookError
from frontdesk.ports.errors import SetupError
from tests.adapters.webhook_host import SECRET, webhook_host

EVENT = {"id": "evt_1", "type": "booking.booked", "data": {"guest_name": "Zoë \ud800"}}


@pytest.mark.parametrize("secret", [SECRET, SECRET.removeprefix("whsec_").rstrip("=") + "\n"])
def test_the_standard_library_for_webhooks_accepts_the_signature(secret):
    with webhook_host() as host:
        Webhook(host.url, secret)(EVENT)
    assert host.taken == [("/hook?shop=1", "evt_1", EVENT)]


def test_another_secret_is_not_accepted():
    with webhook_host() as host, pytest.raises(WebhookError, match="401"):
        Webhook(host.url, "A" * 44)(EVENT)


def test_a_redirect_is_a_failure_and_is_not_followed():
    with webhook_host(307) as host, pytest.raises(WebhookError, match="307"):
        Webhook(host.url, SECRET)(EVENT)
    assert len(host.taken) == 1


def test_a_host_that_never_answers_is_given_up_on():
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(WebhookError, match="Timeout"):
        Webhook(f"http://127.0.0.1:{silent.getsockname()[1]}", SECRET, timeout=0.05)(EVENT)


def test_a_host_that_drips_its_answer_is_hung_up_on():
    def drip(server):
        with server.accept()[0] as connection:
            for byte in b"HTTP/1.1 200 OK\r\nx: " + b"x" * 300 + b"\r\n\r\n":
                connection.send(bytes([byte]))
                sleep(0.01)

    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor() as pool:
        server.settimeout(10)
        dripping = pool.submit(drip, server)
        with pytest.raises(WebhookError, match="Timeout"):
            Webhook(f"http://127.0.0.1:{server.getsockname()[1]}", SECRET, timeout=0.3)(EVENT)
        assert isinstance(dripping.exception(), ConnectionError)


@pytest.mark.parametrize(("new", "old"), [(SECRET, "A" * 44), ("A" * 44, SECRET)])
def test_while_a_secret_is_replaced_a_host_may_hold_either(monkeypatch, new, old):
    monkeypatch.setenv("FRONTDESK_WEBHOOK_SECRET", new)
    monkeypatch.setenv("FRONTDESK_WEBHOOK_OLD_SECRET", old)
    with webhook_host() as host:
        Webhook.from_environment(host.url)(EVENT)
    assert len(host.taken) == 1


def test_a_weak_old_secret_is_named_as_the_old_one():
    with pytest.raises(SetupError, match="old secret"):
        Webhook("http://127.0.0.1", SECRET, old_secret="short")


def asked_to_wait(header):
    with webhook_host(429, header) as host, pytest.raises(WebhookError, match="429") as caught:
        Webhook(host.url, SECRET)(EVENT)
    return caught.value.retry_after


def test_retry_after_is_seconds_or_a_date():
    assert asked_to_wait("120") == timedelta(minutes=2)
    tomorrow = format_datetime(datetime.now(UTC) + timedelta(days=1), usegmt=True)
    assert timedelta(hours=23) < asked_to_wait(tomorrow) <= timedelta(days=1)


@pytest.mark.parametrize("header", [None, "", "soon", "-5", "1.5", "\xb2", "Sun Nov  6 08:49:37 1994"])
def test_any_other_retry_after_asks_for_nothing(header):
    assert not asked_to_wait(header)


@pytest.mark.parametrize(
    "url",
    [
        "127.0.0.1/hook",
        "ftp://127.0.0.1",
        "http://me:pw@127.0.0.1",
        "http://127.0.0.1:x",
        "http://127.0.0.1/a\nb",
    ],
)
def test_a_url_that_cannot_be_posted_to_is_refused_at_once(url):
    with pytest.raises(SetupError, match="webhook's URL"):
        Webhook(url, SECRET)


@pytest.mark.parametrize("secret", ["whsec_c2hvcnQ=", "not base64, though it is quite long enough for one"])
def test_a_weak_secret_is_refused_without_being_shown(secret):
    with pytest.raises(SetupError, match="openssl") as caught:
        Webhook("http://127.0.0.1", secret)
    assert secret not in str(caught.value)

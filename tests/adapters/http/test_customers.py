"""Signing a customer in over HTTP, and counting a client's guesses."""

from frontdesk import hotel_desk, support_desk
from frontdesk.testing import ManualClock
from tests.adapters.http.service import AS_HOST, HOST_KEY, problem, serving
from tests.flows.support.shop import Shop

START = "/flows/support/sessions"
KIM = {"signed_in": "kim@example.com"}


def test_only_the_host_signs_a_customer_in():
    with serving(Shop().desk, hotel_desk(), host_key=HOST_KEY) as client:
        messages = f"{client.start('support')}/messages"
        for path in (START, messages):
            assert problem(client.post(path, json=KIM)) == (401, "host_key_needed")
            assert problem(client.post(path, json={"signed_in": "kim"}, headers=AS_HOST)) == (400, "bad_body")
        forged = {"command": {"name": "customer_signed_in", "arguments": {"email": "kim@example.com"}}}
        assert problem(client.post(messages, json=forged)) == (400, "unknown_command")
        assert problem(client.post("/flows/hotel/sessions", json=KIM, headers=AS_HOST)) == (400, "no_orders")
        assert client.post(START, json=KIM, headers=AS_HOST).json()["reply"]["step"] == "orders"
        for _ in range(2):
            reply = client.post(messages, json=KIM, headers=AS_HOST | {"Idempotency-Key": "k"})
            assert "KS-2002" in reply.json()["text"]


def test_a_clients_guesses_count_across_its_sessions():
    with serving(Shop().desk, host_key=HOST_KEY) as client:
        for number in range(30):
            assert "don't match" in client.say(client.start("support"), f"KS-9{number:03}, zip 04101").text
        session, right = client.start("support"), "KS-2001, zip 04101"
        assert "from here" in client.say(session, right).text
        relayed = client.post(f"{session}/messages", json={"text": right}, headers=AS_HOST)
        assert relayed.json()["step"] == "triage"


def test_a_transcript_names_the_addresses_that_can_still_be_chosen():
    client = serving(support_desk(clock=(clock := ManualClock())), host_key=HOST_KEY)
    started = client.post(START, json={"order": "TR-1006"}, headers=AS_HOST).json()
    session = f"{START}/{started['session']}"

    def last():
        return client.get(f"{session}/transcript").json()["turns"][-1]["reply"]

    asked = client.say(session, "change my address").json()
    assert last()["parts"][-1] == asked["parts"][-1] and "Keep 27 Juniper Lane" in last()["text"]
    clock.advance(hours=1)
    assert "Keep ***" in last()["text"]

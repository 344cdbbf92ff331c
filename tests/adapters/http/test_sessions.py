from datetime import UTC, datetime

import pytest

from examples.appointments import Diary, Moves
from frontdesk import Database, Desk, hotel_desk, support_desk
from frontdesk.adapters.http import Limits, create_app
from frontdesk.adapters.process.system import MessageClock
from frontdesk.ports.errors import SetupError
from frontdesk.testing import ManualClock
from tests.adapters.http.service import AS_HOST, HOST_KEY, SESSIONS, SilentDiary, problem, serving
from tests.databases import tables_holding

AGREE = {"name": "agree"}


def test_the_flows_are_listed_with_their_steps(client):
    (flow,) = client.get("/flows").json()["flows"]
    assert (flow["name"], flow["start"], flow["hints"]) == ("appointment", "slot", [])
    assert {"name": "confirm", "leads_to": ["slot", "done"], "final": False} in flow["steps"]


@pytest.mark.parametrize("body", [{}, {"json": {}}])
def test_a_new_session_exists_with_nothing_said(client, body):
    started = client.post(SESSIONS, **body)
    assert list(started.json()) == ["session", "secret"]
    session = started.url.join(started.headers["location"]).path
    assert client.get(f"{session}/transcript").json()["turns"] == []
    assert client.get(session).json().items() >= {"step": "slot", "turns": 0, "pending": False}.items()


def test_starting_a_session_that_exists_leaves_it_as_it_is():
    desk = Desk(Moves())
    assert desk.start("s")
    desk.send("s", "Monday")
    assert not desk.start("s")
    assert desk.send("s", "yes").completed


def test_words_and_a_button_carry_a_conversation_to_its_outcome(client):
    session = client.start()
    offer = client.say(session, "Monday").json()["offer"]
    done = client.say(session, command=AGREE, reply_to=offer).json()
    assert [(one["id"], one["amount"]) for one in done["outcomes"]] == [("MV-1", "15.00")]
    assert client.get(session).json().items() >= {"completed": True, "outcomes": done["outcomes"]}.items()
    first, second = client.get(f"{session}/transcript").json()["turns"]
    assert (first["source"], first["said"]) == ("text", "Monday")
    assert (second["source"], second["command"]["name"], second["reply"]) == ("button", "agree", done)


def test_a_yes_to_an_older_offer_accepts_nothing(client):
    session = client.start()
    older = client.say(session, "Monday").json()["offer"]
    client.say(session, "Friday")
    assert client.say(session, command=AGREE, reply_to=older).json()["outcomes"] == []


def test_any_worker_continues_a_session(database_url):
    with Database(database_url) as one, Database(database_url) as other:
        first, second = (serving(Desk(Moves(), store=db.store)) for db in (one, other))
        session = first.start()
        held = second.say(session, "Monday", key="k")
        assert first.say(session, "Monday", key="k").json() == held.json()
        assert problem(first.say(session, "Friday", key="k")) == (409, "key_reused")


@pytest.mark.parametrize("name", ["main", "web_" + "0" * 48])
def test_an_id_that_the_server_did_not_make_is_unknown_and_stays_so(name):
    desk = Desk(Moves())
    desk.send("main", "Monday")  # as the terminal would, in a shared database
    client, session = serving(desk), f"{SESSIONS}/{name}"
    answers = [client.say(session, "yes"), client.get(session), client.get(f"{session}/transcript")]
    assert {problem(one) for one in [*answers, client.delete(session)]} == {(404, "unknown_session")}
    assert len(desk.transcript("main")) == 1


def test_only_its_secret_opens_a_session_and_that_is_stored_nowhere(database):
    client = serving(support_desk(db=database, clock=ManualClock()), host_key=HOST_KEY)
    started, other = (client.post("/flows/support/sessions") for _ in range(2))
    name, secret = started.json().values()
    session = f"/flows/support/sessions/{name}"
    for text in ("TR-1001 ada@example.com", "return the jacket, too small", "yes"):
        reply = client.say(session, text)
    assert reply.json()["outcomes"]
    assert ("desk_trail", name) in tables_holding(database, name)
    assert tables_holding(database, secret) == []
    assert secret not in started.headers["location"] + client.get(f"{session}/transcript").text
    routes = [("GET", ""), ("GET", "/transcript"), ("GET", "/updates"), ("POST", "/messages"), ("DELETE", "")]
    for wrong in ("", name, name.removeprefix("web_"), other.json()["secret"]):
        for method, part in routes:
            answer = client.request(method, session + part, headers={"Frontdesk-Secret": wrong} | AS_HOST)
            assert problem(answer) == (404, "unknown_session")
    assert client.get(session).json()["turns"] == 3


def test_a_web_session_of_an_earlier_release_keeps_its_records_but_its_id_opens_nothing():
    desk, name = Desk(Moves()), "web_" + "5e" * 24
    desk.send(name, "Monday")
    for headers in ({}, {"Frontdesk-Secret": name}, {"Frontdesk-Secret": "5e" * 24}):
        assert problem(serving(desk).get(f"{SESSIONS}/{name}", headers=headers)) == (404, "unknown_session")
    assert desk.send(name, "yes").outcomes


def test_a_session_belongs_to_its_own_flow():
    client = serving(Desk(Moves()), hotel_desk())
    assert problem(client.get(client.start().replace("appointment", "hotel"))) == (404, "unknown_session")


def test_a_message_sent_again_gets_the_stored_reply_and_does_nothing():
    diary = Diary()
    client = serving(Desk(Moves(diary)))
    session = client.start()
    client.say(session, "Monday")
    first, again = (client.say(session, command=AGREE, key="k").json() for _ in range(2))
    assert first == again
    assert (len(diary.answers), client.get(session).json()["turns"]) == (1, 2)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"text": "Monday"}, {"text": "Monday!"}),
        ({"text": "agree"}, {"command": AGREE}),
        ({"command": AGREE}, {"text": "agree"}),
        ({"command": AGREE}, {"command": {"name": "decline"}}),
        ({"text": "a@b.c on Monday, a@b.c"}, {"text": "a@b.c on Friday, a@b.c"}),
        ({"text": "Monday a@b.c"}, {"text": "Friday a@b.c"}),
    ],
)
def test_a_key_cannot_be_used_for_a_different_message(client, first, second):
    session = client.start()
    client.say(session, key="k", **first)
    assert problem(client.say(session, key="k", **second)) == (409, "key_reused")
    assert client.say(session, key="k", **first).status_code == 200
    assert client.get(session).json()["turns"] == 1


@pytest.mark.parametrize("text", ["TR-1001 ada@example.com", "TR-1001, 94107", "**** a@b.c ** \0 é", " hi "])
def test_a_retry_is_known_although_its_secrets_were_not_stored(text):
    client = serving(support_desk(db=Database()))
    session = client.start("support")
    assert client.say(session, text, key="k").json() == client.say(session, text, key="k").json()


def test_an_unknown_outcome_is_202_and_cannot_be_erased_until_it_is_settled():
    diary = SilentDiary()
    client = serving(Desk(Moves(diary)))
    session = client.start()
    client.say(session, "Monday")
    waiting = client.say(session, "yes", key="k")
    assert (waiting.status_code, waiting.json()["pending"]) == (202, True)
    assert client.get(session).json()["pending"]
    assert problem(client.delete(session)) == (409, "effect_pending")
    diary.silent = False
    assert client.say(session, "yes", key="k").json()["completed"]
    assert len(diary.answers) == 1
    assert client.delete(session).status_code == 204
    assert problem(client.say(session, "hello")) == (404, "unknown_session")


@pytest.mark.parametrize("inspect", [False, True])
def test_costs_and_traces_go_out_only_under_inspect(inspect):
    client = serving(inspect=inspect)
    session = client.start()
    sent = client.say(session, "Monday").json()
    for reply in (sent, client.get(f"{session}/transcript").json()["turns"][0]["reply"]):
        assert ("usage" in reply, "trace" in reply) == (inspect, inspect)


def test_a_client_cannot_set_the_clock():
    client = serving(Desk(Moves(), clock=MessageClock()))
    at = "2027-07-15T09:00:00Z"
    assert problem(client.say(client.start(), "Monday", at=at)) == (400, "clock_is_fixed")
    assert problem(client.post(SESSIONS, json={"at": at})) == (400, "clock_is_fixed")


def test_a_test_clock_lets_a_hold_run_out():
    client = serving(Desk(Moves(), clock=MessageClock()), test_clock=True)
    session = client.start()
    client.say(session, "Monday", at="2027-07-15T09:00:00Z")
    assert "hold has ended" in client.say(session, "yes", at="2027-07-15T09:06:00Z").json()["text"]
    for at in ("noon", "2027-07-15T09:00:00", "0001-01-01T00:00:00Z"):
        assert problem(client.post(SESSIONS, json={"at": at})) == (400, "bad_time")


def test_a_reply_tells_the_desks_own_time():
    noon = datetime(2030, 1, 1, 12, tzinfo=UTC)
    client = serving(Desk(Moves(), clock=ManualClock(noon)))
    assert datetime.fromisoformat(client.say(client.start(), "hi").headers["frontdesk-time"]) == noon


class TestASignedInCustomer:
    def start(self, client, headers=AS_HOST, order="TR-1001", flow="support"):
        return client.post(f"/flows/{flow}/sessions", json={"order": order}, headers=headers)

    def test_starts_verified_with_the_key_from_the_environment(self, monkeypatch):
        monkeypatch.setenv("FRONTDESK_HOST_KEY", HOST_KEY)
        client = serving(support_desk())
        started = self.start(client).json()
        assert started["reply"]["step"] == "triage"
        (turn,) = client.get(f"/flows/support/sessions/{started['session']}/transcript").json()["turns"]
        assert turn["source"] == "host"

    @pytest.mark.parametrize("key", [HOST_KEY, None])
    @pytest.mark.parametrize("given", ["", "Bearer", "Bearer ", f"Bearer {HOST_KEY}x", f"Basic {HOST_KEY}"])
    def test_is_refused_alike_for_any_order_without_the_key(self, key, given):
        client = serving(support_desk(), host_key=key)
        real, unreal = (self.start(client, {"Authorization": given}, one) for one in ("TR-1001", "TR-9"))
        assert problem(real) == (401, "host_key_needed")
        assert real.json() == unreal.json()

    def test_is_not_verified_for_an_order_that_does_not_exist(self):
        started = self.start(serving(support_desk(), host_key=HOST_KEY), order="TR-9")
        assert started.json()["reply"]["step"] == "verify"

    def test_cannot_be_claimed_with_a_command(self):
        client = serving(support_desk(), host_key=HOST_KEY)
        claim = {"name": "signed_in", "arguments": {"order_id": "TR-1001"}}
        assert problem(client.say(client.start("support"), command=claim)) == (400, "unknown_command")

    def test_needs_a_flow_that_has_orders(self):
        assert problem(self.start(serving(host_key=HOST_KEY), flow="appointment")) == (400, "no_orders")


def test_a_wrong_email_and_an_unknown_order_get_the_same_answer():
    client = serving(support_desk())
    real, unreal = (
        client.say(client.start("support"), f"{order} nobody@example.com").json() | {"session": ""}
        for order in ("TR-1001", "TR-1999")
    )
    assert real == unreal


@pytest.mark.parametrize(
    ("make", "code"),
    [
        (lambda desk: create_app(), "no_desk"),
        (lambda desk: create_app([desk]), "no_desk"),
        (lambda desk: create_app(desk, desk), "same_flow"),
        (lambda desk: create_app(desk, host_key="secret"), "weak_host_key"),
        (lambda desk: create_app(desk, test_clock=True), "no_test_clock"),
        (lambda desk: create_app(desk, webhook=print), "no_database"),
        (lambda desk: create_app(desk, cors=["https://shop.example/"]), "bad_origin"),
        (lambda desk: create_app(desk, limits=Limits(body_bytes=0)), "bad_limit"),
    ],
)
def test_a_mistake_in_the_set_up_is_refused_at_once(make, code):
    with pytest.raises(SetupError) as refusal:
        make(Desk(Moves()))
    assert refusal.value.code == code


@pytest.mark.parametrize(("bare", "quoted"), [("a1", '"a1"'), ('a"\\1', r'"a\"\\1"')])
def test_a_key_in_quotes_is_the_same_key(client, bare, quoted):
    session = client.start()
    assert client.say(session, "Monday", key=quoted).json() == client.say(session, "Monday", key=bare).json()
    assert problem(client.say(session, "Tuesday", key=quoted)) == (409, "key_reused")
    assert client.get(session).json()["turns"] == 1


def test_reading_a_sessions_state_does_not_read_its_transcript(database, monkeypatch):
    monkeypatch.setattr(type(database.store), "transcript", None)
    client = serving(Desk(Moves(), db=database))
    session, other = client.start(), client.start()
    assert client.get(session).json()["turns"] == 0
    client.say(session, "hello", key="z")
    last = client.say(session, "Monday", key="a").json()
    client.say(other, "hello")
    standing = client.get(session).json()
    assert (standing["turns"], standing["step"], standing["offer"]) == (2, "confirm", last["offer"])


def test_a_client_chooses_the_language_of_a_session_and_of_the_page():
    client = serving(hotel_desk())
    assert client.get("/flows").json()["flows"][0]["languages"] == ["en", "de", "es"]
    session = client.start("hotel", language="es")
    assert client.say(session, "hola").json()["text"].startswith("¡Hola!")
    assert client.say(session, "hello", language="en").json()["text"].startswith("Hello!")
    assert (
        '<html lang="de">' in client.get("/?language=de").text and '<html lang="en">' in client.get("/").text
    )
    refused = [
        client.post("/flows/hotel/sessions", json={"language": "fr"}),
        client.say(session, "hi", language="flows/languages/es"),
        client.get("/?language=flows/languages/es"),
        serving(hotel_desk(), Desk(Moves())).get("/?language=es"),
    ]
    assert {problem(response) for response in refused} == {(400, "unknown_language")}

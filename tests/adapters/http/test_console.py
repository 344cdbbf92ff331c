"""The console's JSON routes. `Client` holds each response to the OpenAPI document."""

import json
from base64 import urlsafe_b64decode
from concurrent.futures import ThreadPoolExecutor

import pytest
from argon2 import PasswordHasher, profiles
from attrs import evolve

from frontdesk.adapters.cli.main import main
from frontdesk.adapters.database import accounts
from frontdesk.adapters.http import create_app
from frontdesk.adapters.http.console import lists
from frontdesk.adapters.http.console.operations import ALLOWED, OPERATIONS
from frontdesk.flows.support import SignedIn
from frontdesk.ports import PaymentResult, SetupError
from tests.adapters.http.service import Client, problem
from tests.adapters.http.shop import ADA, CLEO, JACKET, LAYERS, PARKA, PASSWORD, Mugs, Shop
from tests.flows.support.test_store_credit import Cards


class Staff(Client):
    """Named by the host's check, unless `staff_check=None`."""

    def __init__(self, shop, **options):
        options = {"staff_check": lambda request: request.headers.get("x-user")} | options
        headers = {"Frontdesk-Staff": "1", "X-User": "kim"}
        super().__init__(create_app(shop.desk, db=shop.db, **options), headers=headers)

    def read(self, path, **query):
        response = self.get(f"/staff/api/{path}", params=query)
        assert response.status_code == 200, response.text
        return response.json()

    def do(self, path, by="kim", **body):
        return self.post(f"/staff/api/{path}", json=body, headers={"X-User": by})

    def pages(self, path, **query):
        page = self.read(path, **query)
        return page["rows"] + (self.pages(path, **query | {"after": page["next"]}) if page["next"] else [])


@pytest.fixture(autouse=True)
def cheap_hashes(monkeypatch):
    monkeypatch.setattr(accounts, "_hasher", lambda: PasswordHasher.from_parameters(profiles.CHEAPEST))


@pytest.fixture
def shop(database_url):
    with (made := Shop(database_url)).db:
        yield made


def every_route(client, *but):
    routes = (one for name, one in OPERATIONS.items() if name not in but)
    return {problem(client.request(one.method, f"/staff/api/{one.path}")) for one in routes}


def test_it_is_off_until_there_is_an_account_and_then_needs_a_session():
    staff = Staff(shop := Shop(), staff_check=None)
    assert every_route(staff, "signIn") == {problem(staff.get("/staff/"))} == {(404, "console_off")}
    shop.db.accounts.add("kim", PASSWORD)
    assert "frame-ancestors 'none'" in staff.get("/staff").headers["content-security-policy"]
    assert every_route(staff, "signIn") == {(401, "sign_in_needed")}
    assert problem(staff.do("session", name="kim", password="wrong")) == (401, "wrong_password")
    cookie = staff.do("session", name="Kim", password=PASSWORD).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie
    assert staff.read("session").items() >= {"name": "kim", "role": "manager", "can_sign_out": True}.items()
    staff.delete("/staff/api/session")
    stale = staff.get("/staff/api/queue", headers={"Cookie": cookie.partition(";")[0]})
    assert problem(stale) == (401, "sign_in_needed")


@pytest.mark.parametrize(
    ("headers", "secure"),
    [
        ({}, False),
        ({"Host": "[::1]:8000", "Origin": "http://[::1]:8000"}, False),
        ({"Host": "help.shop.example"}, True),
        ({"Host": "localhost.shop.example"}, True),
        ({"Host": "127.0.0.1:8000", "Origin": "https://help.shop.example"}, True),
        ({"X-Forwarded-For": "203.0.113.7"}, True),
    ],
)
def test_the_cookie_is_secure_except_on_loopback(headers, secure):
    staff = Staff(shop := Shop(), staff_check=None)
    shop.db.accounts.add("kim", PASSWORD)
    staff.headers.update(headers)
    assert ("Secure" in staff.do("session", name="kim", password=PASSWORD).headers["set-cookie"]) is secure
    staff.headers["Origin"] = "http://help.shop.example"
    assert problem(staff.do("session", name="kim", password=PASSWORD)) == (403, "https_needed")


def test_one_client_may_try_ten_names_a_minute():
    staff = Staff(shop := Shop(), staff_check=None)
    shop.db.accounts.add("kim", PASSWORD)
    tries = [problem(staff.do("session", name=f"n{number}", password="x")) for number in range(11)]
    assert tries[9:] == [(401, "wrong_password"), (429, "too_many_requests")]


@pytest.mark.parametrize("answer", [None, "", True, ("kim", "owner"), ("", "agent")])
def test_the_hosts_check_must_name_someone(answer):
    async def check(request):
        return answer

    assert every_route(Staff(Shop(), staff_check=check), "signIn") == {(403, "not_staff")}
    with pytest.raises(SetupError, match="needs `db`"):
        create_app(Shop().desk, staff_check=check)


def test_another_site_can_neither_read_nor_change():
    staff = Staff(Shop())
    for site in ("cross-site", "same-site"):
        staff.headers["Sec-Fetch-Site"] = site
        assert every_route(staff) == {(403, "cross_site")}
    del staff.headers["Sec-Fetch-Site"], staff.headers["Frontdesk-Staff"]
    reads = [name for name, one in OPERATIONS.items() if one.method == "GET"]
    assert every_route(staff, *reads) == {(403, "cross_site")}


def test_one_queue_is_paged_with_customers_first_and_searched(shop, monkeypatch):
    monkeypatch.setattr(lists, "PAGE", 2)
    talks = [
        ("TR-1002, ben@example.com", "I was charged twice", "2"),
        (ADA, LAYERS),
        (CLEO, "I want a person"),
        (ADA, "swap the jacket for a medium orange", "yes"),
        ("TR-1005, eve@example.com", "The backpack is too small, I'd like to return it", "yes"),
    ]
    made = []
    for number, messages in enumerate(talks):
        shop.clock.advance(minutes=1)
        made.append(shop.talk(f"s{number}", *messages))
    staff, chat = Staff(shop), shop.db._console.reference("support", "s2")
    assert [row["id"] for row in staff.pages("queue")] == [chat, *made[:2], *made[3:]]
    counts = staff.read("queue")["counts"]
    assert {kind: len(staff.pages("queue", kind=kind)) for kind in counts} == counts
    monkeypatch.setattr(lists, "PAGE", 1)
    assert [row["id"] for row in staff.pages("returns")] == [made[4], made[1]]
    for text in ("#tr 1001", " ADA@example.com"):
        assert [row["id"] for row in staff.pages("search", q=text)] == ["TR-1001", made[1], made[3]]
    assert [row["id"] for row in staff.pages("search", q=made[0].lower())] == [made[0]]
    assert staff.pages("search", q="%' OR 1=1 --\0") == []
    for row in (*staff.pages("queue"), {"kind": "order", "id": "TR-1001", "flow": None}):
        case = staff.read("case", kind=row["kind"], id=row["id"], flow=row["flow"] or "support")
        assert case["order"] and case["trail"] and case["conversation"]["turns"]


def test_two_people_at_once_pay_once_and_the_overview_counts_it(shop):
    staff, rma = Staff(shop), shop.talk("ada", ADA, JACKET, "yes")
    shop.talk("cleo", CLEO, "I want a person")
    assert problem(staff.do("returns/receive", id=rma)) == (409, "in_review")
    assert staff.do("returns/approve", id=rma, note="fine").json()["status"] == "authorised"
    with ThreadPoolExecutor(2) as pool:
        both = list(
            pool.map(lambda by: staff.do("returns/receive", by, id=rma, deduction="9", note="worn"), "ab")
        )
    (paid,) = shop.db.staff.payouts()
    assert [one.json()["amount"] for one in both] == [str(paid.amount.amount)] * 2
    assert sorted("already" in answer.json() for answer in both) == [False, True]
    case = staff.read("case", kind="return", id=rma)
    assert [one["detail"].get("by") for one in case["trail"]] in ([None, "kim", by, by] for by in "ab")
    assert case["verdict"]["rules"][0]["rule"] == "free returns on apparel"
    overview = staff.read("overview", days="7")
    assert overview["money"][0]["amounts"] == ["0.00"] * 6 + [str(paid.amount.amount)]
    assert (overview["conversations"][-1], overview["needed_a_person"][-1]) == (2, 1)
    assert overview["outcomes"]["refund.refunded"] == 1
    shop.clock.advance(days=7)
    assert staff.read("overview", days="7")["money"] == []


def test_a_failed_payment_is_listed_once_and_retried_once_or_settled(shop):
    staff = Staff(shop)
    payout = shop.talk("fay", "TR-1006, fay@example.com", "please cancel the flask", "yes") + "/1"
    assert staff.read("overview")["money"][0]["total"] == "32.00"
    shop.db.payments.report(payout, "failed", reason="card closed")
    assert ([row["id"] for row in staff.pages("queue")], staff.read("overview")["money"]) == ([payout], [])
    assert staff.read("case", kind="payment", id=payout)["record"]["reason"] == "card closed"
    assert [staff.do("payments/retry", by, id=payout, attempt=1).json()["attempt"] for by in "ab"] == [2, 2]
    shop.db.payments.report(payout, "failed", attempt=2)
    assert staff.do("payments/settle", id=payout, reference="cheque 7").json()["status"] == "settled"
    assert staff.pages("queue") == []


def test_a_denial_is_shown_and_can_be_given_an_exception():
    staff = Staff(shop := Shop())
    ticket = shop.talk("cleo", CLEO, PARKA, "I want a person")
    assert staff.read("case", kind="ticket", id=ticket)["verdict"]["codes"] == ["window_expired"]
    asked = {"order": "TR-1003", "units": {"L1": 1}, "reason": "too_small"}
    quote = staff.do("returns/quote-exception", **asked).json()
    assert not shop.db.staff.returns()
    assert problem(staff.do("returns/exception", **asked, note=" ")) == (409, "note_needed")
    assert staff.do("returns/exception", **asked, note="ill").json()["amount"] == quote["refund"]
    assert staff.do("tickets/close", id=ticket).json()["status"] == "closed"
    assert [row["kind"] for row in staff.pages("queue")] == ["return"]


def test_only_the_one_who_joined_writes_and_a_retry_writes_once():
    staff, chat = Staff(shop := Shop()), {"flow": "support", "session": "a/b"}
    shop.talk("a/b", ADA)
    staff.do("conversations/join", **chat)
    assert problem(staff.do("conversations/write", "lee", **chat, text="Hi")) == (409, "taken")
    for _ in range(2):
        staff.do("conversations/write", **chat, text="Hi", key="k")
    staff.do("conversations/hand-back", "lee", **chat)
    turns = staff.read("case", kind="conversation", flow="support", id="a/b")["conversation"]["turns"]
    assert [(one["event"], one["by"]) for one in turns[1:]] == [
        ("joined", "kim"),
        ("written", "kim"),
        ("handed_back", "lee"),
    ]


def test_staff_never_learn_the_id_with_which_a_customer_speaks(shop, monkeypatch):
    monkeypatch.setattr(lists, "PAGE", 1)
    staff = Staff(shop)
    ids = [staff.post("/flows/support/sessions").json()["session"] for _ in range(4)]
    rma = shop.talk(ids[0], ADA, "the flibber is quite zonked", LAYERS)
    tickets = [shop.talk(one, "I want a person") for one in ids[1:]]  # all in the same instant
    chats, missed = staff.pages("queue", kind="chat"), staff.pages("not-understood")
    references = [missed[0]["session"], *(row["id"] for row in chats)]
    assert len(set(references)) == 4
    shown = [chats, missed, urlsafe_b64decode(staff.read("queue", kind="chat")["next"])]
    for reference in references:
        chat = {"flow": "support", "session": reference}
        for path, more in (("join", {}), ("write", {"text": "Hi"}), ("hand-back", {})):
            assert staff.do(f"conversations/{path}", **chat, **more).status_code == 204
        shown.append(case := staff.read("case", kind="conversation", flow="support", id=reference))
        assert case["conversation"]["session"] == reference
        said = staff.post(f"/flows/support/sessions/{reference}/messages", json={"text": "yes"})
        assert problem(said) == (404, "unknown_session")
    for kind, name in (("return", rma), ("ticket", tickets[0]), ("order", "TR-1001")):
        shown.append(staff.read("case", kind=kind, id=name))
    assert not [one for one in ids if one in str(shown)]


def test_a_ticket_shows_the_contact_that_was_left():
    staff = Staff(shop := Shop())
    ticket = shop.talk("zoe", "I want a person", "zoe@example.org")
    case = staff.read("case", kind="ticket", id=ticket)
    assert case["record"]["contact"] == case["conversation"]["contact"] == "zoe@example.org"


def test_what_was_not_understood_is_listed_and_exported_for_eval(shop, monkeypatch, tmp_path):
    monkeypatch.setattr(lists, "PAGE", 1)
    staff, odd = Staff(shop), "the flibber is quite zonked"
    for session in "ab":
        shop.talk(session, ADA, odd, JACKET)
    assert [(row["session"], row["message"]) for row in staff.pages("not-understood")] == [
        (shop.db._console.reference("support", session), odd) for session in "ba"
    ]
    (path := tmp_path / "missed.jsonl").write_text(staff.get("/staff/api/not-understood.jsonl").text)
    assert json.loads(path.read_text()) == {
        "flow": "support",
        "step": "triage",
        "message": odd,
        "commands": [],
    }
    assert main(["eval", str(path), "--json"]) == 0


def test_bad_input_is_named():
    staff = Staff(shop := Shop())
    rma = shop.talk("ada", ADA, LAYERS)
    for body, code in [
        ({"id": "RMA-0"}, "unknown_return"),
        ({"id": [rma]}, "bad_arguments"),
        ({"id": rma, "by_": "lee"}, "unknown_key"),
        ({"id": rma, "units": {"L2": True}}, "bad_arguments"),
        ({"id": rma, "units": {"L2": 3}}, "bad_quantity"),
        ({"id": rma, "deduction": 5, "note": "x"}, "bad_arguments"),
        *(
            ({"id": rma, "deduction": typed, "note": "x"}, "not_a_number")
            for typed in ("5,00", "1.000", "1,000", "1e1", "1_0", "+5", "-5", "٥", "5.", "1 0")
        ),
        ({"id": rma, "note": "x" * 1001}, "bad_arguments"),
    ]:
        assert problem(staff.do("returns/receive", **body))[1] == code
    for query in (
        "queue?after=x",
        "queue?after=W10=",
        "returns?after=eyJwbGFjZSI6Ii0ifQ==",
        "overview?days=9",
        "case",
    ):
        assert staff.get(f"/staff/api/{query}").status_code == 400
    assert not shop.db.staff.payouts()


def test_an_agent_may_do_all_but_exceptions_payments_and_erasing():
    shop = Shop()
    agent, rma = Staff(shop, staff_check=lambda _: ("lee", "agent")), shop.talk("ada", ADA, LAYERS)
    routes = {
        name: agent.request(route.method, f"/staff/api/{route.path}") for name, route in OPERATIONS.items()
    }
    refused = {name for name, answer in routes.items() if b"not_allowed" in answer.content}
    assert refused == {
        "quoteException",
        "makeException",
        "retryPayment",
        "settlePayment",
        "markPaid",
        "eraseCustomer",
    }
    assert ALLOWED["manager"] == OPERATIONS.keys() - {"signIn"}
    assert agent.do("returns/receive", id=rma).json()["status"] == "refunded"
    assert problem(agent.do("customers/erase", email="ada@example.com")) == (403, "not_allowed")
    assert Staff(shop).do("customers/erase", email="ada@example.com").json()["orders"] == ["TR-1001"]


def test_nothing_is_done_under_another_name_than_the_page_shows():
    staff = Staff(shop := Shop())
    rma, staff.headers["Frontdesk-Staff-Name"] = shop.talk("ada", ADA, LAYERS), "kim"
    assert problem(staff.do("returns/receive", "lee", id=rma)) == (409, "someone_else")
    assert not shop.db.staff.payouts()


def test_the_second_to_act_is_told_who_did_what(shop):
    staff, rma = Staff(shop), shop.talk("ada", ADA, JACKET, "yes")
    ticket = shop.talk("cleo", CLEO, PARKA, "I want a person")
    exception = {"order": "TR-1003", "units": {"L1": 1}, "reason": "too_small"}
    for path, body in [
        ("returns/approve", {"id": rma}),
        ("returns/receive", {"id": rma}),
        ("payments/settle", {"id": f"{rma}/1"}),
        ("tickets/close", {"id": ticket}),
        ("returns/exception", exception),
    ]:
        if path == "payments/settle":
            shop.db.payments.report(rma, "failed")
        assert "already" not in staff.do(path, "kim", **body, note=f"first {path}").json()
        told = staff.do(path, "lee", **body, note="second").json()["already"]
        assert "by kim on" in told and f"first {path}" in told and "your note was not recorded" in told
    for path, body in [
        ("returns/reject", {"id": rma}),
        ("returns/quote-receipt", {"id": rma}),
        ("returns/quote-exception", exception),
    ]:
        assert "by kim on" in staff.do(path, "lee", **body).json()["detail"]


def test_a_receipt_pays_what_was_quoted_or_nothing(database_url):
    with (shop := Mugs(database_url)).db:
        staff = Staff(shop)
        asked = {"id": shop.returns("L1", "L2"), "units": {"L1": 1, "L2": 2}, "deduction": "0.5"}
        quote = staff.do("returns/quote-receipt", **asked).json()
        assert (quote["amount"], quote["parts"]) == (
            "60.00",
            {"goods": "55.00", "tax": "5.50", "deduction": "-0.50"},
        )
        small, medium = shop.order.lines
        shop.db.orders.load([evolve(shop.order, lines=(small, evolve(medium, returned=1)))])
        stale = staff.do("returns/receive", **asked, note="worn", quoted=quote["fingerprint"])
        assert (problem(stale), shop.db.staff.payouts()) == ((409, "quote_changed"), [])
        quote = staff.do("returns/quote-receipt", **asked).json()
        paid = staff.do("returns/receive", **asked, note="worn", quoted=quote.pop("fingerprint")).json()
        assert paid == quote and paid["amount"] == "38.00"


def test_an_exception_grants_what_was_quoted_or_nothing():
    staff, asked = Staff(shop := Shop()), {"order": "TR-1003", "units": {"L1": 1}, "reason": "too_small"}
    refused = staff.do("returns/exception", **asked, note="ill", quoted="another")
    assert (problem(refused), shop.db.staff.returns()) == ((409, "quote_changed"), [])


def test_a_swap_needs_its_payments_id_where_a_gateway_would_refund_it():
    staff = Staff(shop := Mugs())
    swap = shop.swaps()
    shop.db.payments.connect(Cards())
    for blank in ({}, {"charge": " "}):
        assert problem(staff.do("amendments/paid", id=swap, **blank)) == (409, "charge_needed")
    assert staff.do("amendments/paid", id=swap, charge=" ch_2").json()["paid_by"] == "ch_2"


def test_the_overview_counts_overpayments_as_money_and_credit_apart(database_url):
    with (shop := Mugs(database_url)).db:
        staff, swap = Staff(shop, host_key=(key := "the-key-of-the-host-0123")), shop.swaps()
        shop.db.staff.mark_paid(swap, charge="C2")

        def by_host(decision):
            body = {"amendment": swap, "decision": decision, "units": {"L2": 1}}
            return staff.post("/amendments/decisions", json=body, headers={"Authorization": f"Bearer {key}"})

        assert problem(by_host("reject")) == (400, "bad_body")
        (overpaid,) = by_host("receive").json()["overpaid"]
        shop.db.staff.receive(shop.returns("L1", to="credit"))
        overview = staff.read("overview")
        assert [overview[to][0]["total"] for to in ("money", "credit")] == [overpaid["amount"], "36.00"]


def test_a_conversations_ticket_is_offered_for_as_long_as_it_is_open(shop):
    staff, ticket = Staff(shop), shop.talk("zoe", "I want a person")

    def offered():
        return staff.read("case", kind="conversation", flow="support", id="zoe")["conversation"]["ticket"]

    for step in ("join", "hand-back", "join"):
        staff.do(f"conversations/{step}", flow="support", session="zoe")
        assert offered() == ticket
    staff.do("tickets/close", id=ticket)
    assert offered() is None


def test_a_failed_payment_follows_its_cancellation_in_the_trail():
    class Closed(Cards):
        def send(self, request):
            return PaymentResult("failed", reason="card closed")

    staff = Staff(shop := Shop(payments=Closed()))
    made = shop.talk("fay", "TR-1006, fay@example.com", "please cancel the flask", "yes")
    for case in ({"kind": "amendment", "id": made}, {"kind": "order", "id": "TR-1006"}):
        events = [entry["event"] for entry in staff.read("case", **case)["trail"]]
        assert events[:2] == ["cancellation.completed", "payment.failed"]


def test_a_count_stops_at_its_limit(shop, monkeypatch):
    monkeypatch.setattr("frontdesk.adapters.database.console.MOST_COUNTED", 2)
    for session in "abc":
        shop.talk(session, "I want a person")
    queue = Staff(shop).read("queue")
    assert (len(queue["rows"]), queue["counts"]["chat"]) == (3, 2)


def test_staff_read_a_buttons_label_and_the_queue_quotes_only_what_was_typed(shop):
    desk, staff = shop.desk, Staff(shop)
    desk.instruct("ada", SignedIn("TR-1001"))
    asked = desk.send("ada", "I want to return the jacket")
    damaged = asked.parts[-1].buttons[0]
    desk.send("ada", desk.command(**damaged.command))
    desk.send("ada", desk.command("aside", {"kind": "person"}))
    turns = staff.read("case", kind="conversation", id="ada", flow="support")["conversation"]["turns"]
    assert [(turn["event"], turn["said"], turn["pressed"]) for turn in turns] == [
        ("instructed", "", "signed in TR-1001"),
        (None, "I want to return the jacket", None),
        (None, "", damaged.label),
        (None, "", "aside person"),
    ]
    assert [row["said"] for row in staff.pages("queue")] == ["I want to return the jacket"]


def test_no_exception_is_offered_on_an_order_of_which_nothing_has_come():
    staff = Staff(Shop())
    offered = [bool(staff.read("case", kind="order", id=id)["exception"]) for id in ("TR-1003", "TR-1004")]
    assert offered == [True, False]

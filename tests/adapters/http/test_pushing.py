import pytest

from frontdesk import support_desk
from frontdesk.adapters.database import Database
from frontdesk.domain import Policy
from tests.adapters.http.service import serving

POLICY = Policy("shop", {"default": 30}, timezone="Asia/Tokyo", jobs=("return", "cancel", "change_items"))
KEY = "the-key-of-the-host-0123"
HOST = {"Authorization": f"Bearer {KEY}"}
LINE = {"id": "L1", "name": "Mug", "quantity": 1, "unit_price": 12.10, "sku": "MUG-S"}
CHARGE = {"id": "ch_1", "kind": "charge", "amount": "12.10", "method": "Visa", "status": "succeeded"}
ORDER = {
    "id": "A-100",
    "email": "zoe@example.com",
    "currency": "USD",
    "placed": "2025-07-01",
    "stage": "open",
}
ORDER |= {"lines": [LINE], "payments": [CHARGE]}
MUG = {"sku": "MUG-S", "product": "Mug", "options": ["small"], "price": "12.10", "stock": 3}


def worker(db):
    return serving(support_desk([], POLICY, db=db), db=db, host_key=KEY)


@pytest.fixture
def db(tmp_path):
    with Database(tmp_path / "desk.sqlite") as db:
        yield db


def push(client, what, *records, query=""):
    return client.post(f"/{what}{query}", json={what: list(records)}, headers=HOST)


def test_another_worker_sees_a_pushed_order_at_once(db, tmp_path):
    with Database(tmp_path / "desk.sqlite") as its_own:
        other = worker(its_own)
        assert other.say(other.start("support"), "A-100 zoe@example.com").json()["step"] == "verify"
        assert push(worker(db), "orders", ORDER).json() == {"stored": 1, "older": [], "warnings": []}
        assert "Mug" in other.say(other.start("support"), "A-100 zoe@example.com").json()["text"]


@pytest.mark.parametrize("what", ["orders", "products"])
@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer another-key-0123456789"}])
def test_a_push_needs_the_hosts_key(db, what, headers):
    answer = worker(db).post(f"/{what}", json={what: [ORDER if what == "orders" else MUG]}, headers=headers)
    assert answer.status_code == 401
    assert db.orders.is_empty() and not db.products.all()


def test_an_older_order_does_not_free_money_unless_it_is_a_correction(db):
    client, refund = worker(db), CHARGE | {"id": "re_1", "kind": "refund"}
    push(client, "orders", ORDER | {"stage": "shipped", "payments": [CHARGE, refund]})
    late = push(client, "orders", ORDER).json()
    assert late["older"] == ["A-100"] and "re_1" in late["warnings"][0]
    assert (db.orders.find("A-100").stage, len(db.orders.find("A-100").payments)) == ("shipped", 2)
    assert push(client, "orders", ORDER, query="?allow_backwards=yes").json()["code"] == "bad_query"
    assert push(client, "orders", ORDER, query="?allow_backwards=true").json()["older"] == []
    assert db.orders.find("A-100").stage == "open"


def test_variants_are_added_or_replaced_and_the_others_stay(db):
    client = worker(db)
    push(client, "products", MUG, MUG | {"sku": "MUG-L", "options": ["large"], "price": 14})
    assert push(client, "products", MUG | {"sku": "mug-s", "stock": -2}).json()["stored"] == 1
    assert [(one.sku, str(one.price), one.stock) for one in db.products.all()] == [
        ("mug-s", "12.10", 0),
        ("MUG-L", "14", 3),
    ]


@pytest.mark.parametrize(
    ("what", "records", "status", "words"),
    [
        (
            "orders",
            [ORDER, ORDER | {"id": "B", "lines": [LINE | {"quantity": "x"}]}],
            400,
            "2 (B), lines[1].qu",
        ),
        ("orders", [ORDER, ORDER | {"id": "a 100"}], 400, "the same id"),
        ("orders", [ORDER, 7], 400, "order 2"),
        ("orders", [], 400, "at least one"),
        ("orders", [ORDER] * 501, 413, "at most 500 orders"),
        ("orders", [ORDER | {"note": "x" * 2**20}], 413, "1,048,576 bytes"),
        ("products", [MUG, MUG | {"sku": "B", "price": "cheap"}], 400, "products[2].price"),
        ("products", [MUG | {"stok": 1}], 400, "stok"),
        ("products", [MUG | {"price": "0.00"}], 400, "its price is 0"),
        ("products", [MUG, None], 400, "products[2]"),
        ("products", [MUG, MUG], 400, "Two variants"),
    ],
)
def test_a_bad_push_names_the_place_and_stores_nothing(db, what, records, status, words):
    answer = push(worker(db), what, *records)
    assert answer.status_code == status and words in answer.json()["detail"]
    assert db.orders.is_empty() and not db.products.all()


@pytest.mark.parametrize("body", [b"", b'{"orders": [', b"\xff", b"[]", b'{"orders": [1]} 2'])
def test_a_body_that_is_no_list_of_orders_is_refused(db, body):
    answer = worker(db).post("/orders", content=body, headers=HOST | {"Content-Type": "application/json"})
    assert answer.status_code == 400


def test_real_orders_are_never_mixed_with_the_samples(db):
    client = serving(support_desk(db=db), db=db, host_key=KEY)
    client.say(client.start("support"), "TR-1001 ada@example.com")
    assert push(client, "orders", ORDER).json()["code"] == "holds_samples"
    assert push(serving(host_key=KEY), "orders", ORDER).json()["code"] == "no_database"


@pytest.mark.parametrize(("decision", "status"), [("approve", "completed"), ("reject", "rejected")])
def test_the_host_decides_on_a_cancellation_of_a_pushed_order(db, decision, status):
    client = serving(support_desk([], POLICY, db=db), db=db, host_key=KEY)
    push(client, "orders", ORDER)
    session = client.start("support")
    for text in ("A-100 zoe@example.com", "cancel my order", "yes"):
        client.say(session, text)
    [made] = db.staff.amendments("in_review")

    def decide(headers=HOST, **body):
        body = {"amendment": made.id, "decision": decision} | body
        return client.post("/amendments/decisions", json=body, headers=headers)

    refusals = [decide({}), decide(decision="maybe"), decide(amendment="CAN-1")]
    assert ([answer.status_code for answer in refusals], db.staff.payouts()) == ([401, 400, 404], [])
    assert decide().json()["status"] == decide().json()["status"] == status
    assert len(db.staff.payouts()) == (decision == "approve")
    assert decide(decision={"approve": "reject", "reject": "approve"}[decision]).status_code == 409
    events = []
    db.events.deliver(events.append)
    assert [event["type"] for event in events] == ["cancellation.in_review", f"cancellation.{status}"]


def test_a_pushed_time_becomes_a_day_in_the_policys_zone(db):
    push(worker(db), "orders", ORDER | {"delivered": "2025-07-04T20:00:00Z"})
    assert str(db.orders.find("A-100").delivered) == "2025-07-05"


def test_a_pushed_count_says_which_swaps_it_has_seen(db):
    client, large = worker(db), MUG | {"sku": "MUG-L", "options": ["large"], "stock": 2}
    push(client, "orders", ORDER)
    push(client, "products", MUG, large)
    session = client.start("support")
    for text in ("A-100 zoe@example.com", "can I change the mug to the large one?", "yes"):
        client.say(session, text)
    made = db.staff.approve_amendment(db.staff.amendments()[0].id)
    for count, left in (({"stock": 1}, 0), ({"amendment_ids": [made.id]}, 2)):
        push(client, "products", large | count)
        assert db.products.all()[1].stock == left


@pytest.mark.parametrize("question", ["holds", "is_empty"])
def test_samples_that_another_desk_loads_meanwhile_are_not_taken_for_a_shop_s_orders(monkeypatch, question):
    db, verify = Database(), "Order TR-1001, ada@example.com"
    first, second, asked = support_desk(db=db), support_desk(db=db), getattr(db.orders, question)

    def then_the_other_loads(*args):
        monkeypatch.undo()
        answer = asked(*args)
        second.send("ben", verify)
        return answer

    monkeypatch.setattr(db.orders, question, then_the_other_loads)
    assert first.send("ada", verify).step == "triage"

import json
from pathlib import Path

import pytest
from attrs import evolve

from frontdesk import hotel_desk, support_desk
from frontdesk.adapters import files
from frontdesk.adapters.cli.main import main
from frontdesk.adapters.database import erasure
from frontdesk.domain.errors import FrontdeskError
from frontdesk.domain.orders import Shipment
from frontdesk.flows.support import CustomerSignedIn, SignedIn
from frontdesk.flows.support.jobs.change_address import ChangeAddress
from frontdesk.ports import PaymentResult
from frontdesk.testing import ManualClock
from tests.databases import dump, tables_holding

FAY = "fay@example.com"
DETAILS = (FAY, "Juniper", "Birch", "Boise", "Salem", '"83702"', '"97301"', "555-0142", "Fay Quill", "1ZFAY")
STAY = "A suite from Aug 3 to Aug 9, under $700 a night, with wifi and parking, any distance"


class Gateway:
    def __init__(self):
        self.sent = []

    def send(self, request):
        self.sent.append(request)
        return PaymentResult("paid", f"re_{len(self.sent)}")

    def look_up(self, request):
        return None


class DeadMailer:
    blocking = False

    def send(self, key, mail):
        raise OSError


def talk(desk, session, *messages):
    return [desk.send(session, message, f"{session} {message}") for message in messages][-1]


class Shop:
    """Fay has TR-1001, TR-1006 and TR-1007. Nfay, whose address ends in hers, has TR-1002."""

    def __init__(self, db, folder):
        self.db, self.gateway, clock = db, Gateway(), ManualClock()
        changes = {
            "TR-1001": {
                "email": "Fay@Example.com",
                "shipments": (Shipment("UPS", "1ZFAY", "https://t.example/1ZFAY"),),
            },
            "TR-1002": {"email": f"n{FAY}"},
        }
        self.orders = [
            evolve(order, **changes.get(order.id, {}))
            for order in files.load_orders(files.sample("orders.json"))
        ]
        db.orders.load(self.orders)
        self.desk = support_desk(
            None, files.sample("policy.toml"), db=db, clock=clock, mail=DeadMailer(), payments=self.gateway
        )
        tariff = folder / "tariff.toml"
        tariff.write_text(
            'guest_details = ["name", "email"]\n' + Path(files.sample("tariff.toml")).read_text()
        )
        self.hotel = hotel_desk(files.sample("hotels.csv"), tariff, db=db, clock=clock)

    def serve_fay(self):
        desk = self.desk
        talk(desk, "return", f"TR-1001 {FAY}", "where is my order?", "return the jacket, too small", "yes")
        desk.instruct("move", CustomerSignedIn(FAY))
        talk(desk, "move", "TR-1006", "send it to 5 Birch Road, Salem, OR 97301", "yes", "I want a person")
        desk.instruct("form", CustomerSignedIn(FAY))
        talk(desk, "form", "TR-1006")
        desk.instruct("form", ChangeAddress("7 Birch Road", None, "Salem", "OR", "97301"))
        talk(desk, "form", "yes")
        talk(desk, "moved on", "TR-1001 97205", "I am Fay Quill", "start over")
        talk(desk, "stranger", "I want a person", f"{FAY} or 503-555-0142")
        self.booking = (
            talk(self.hotel, "stay", STAY, "search", "book hotel 1", f"Fay Quill, {FAY}", "yes")
            .outcomes[0]
            .id
        )
        talk(self.hotel, "half a stay", STAY, "search", "book hotel 1", FAY)
        self.db.payments.send()

        def refuse(event):
            raise ValueError(json.dumps(event["data"].get("address") or event["data"]))

        self.db.events.deliver(refuse)


@pytest.fixture
def shop(database, tmp_path, monkeypatch):
    monkeypatch.setattr(erasure, "_BATCH", 3)
    shop = Shop(database, tmp_path)
    shop.serve_fay()
    return shop


def test_nothing_of_the_customer_is_left_in_any_table_or_event(shop, tmp_path):
    held = tables_holding(shop.db, *DETAILS)
    assert {detail for _, detail in held} == set(DETAILS)
    assert {table.removeprefix("desk_") for table, _ in held} == {
        *(
            "orders",
            "bookings",
            "amendments",
            "answers",
            "sessions",
            "exchanges",
            "ticket_notes",
            "mail",
            "outbox",
        )
    }
    shop.db.orders.load(
        [evolve(order, email="x@example.com") for order in shop.orders if order.id == "TR-1002"]
    )
    erased = shop.db.erase_customer(" FAY@example.com", by="kim")
    assert erased == erasure.Erased(("TR-1001", "TR-1006", "TR-1007"), (shop.booking,), 7)
    assert tables_holding(shop.db, *DETAILS) == []
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("desk.db*")).lower()
    assert [detail for detail in DETAILS if detail.lower().encode() in stored] == []

    events = []
    shop.db.events.retry()
    assert shop.db.events.deliver(events.append).failed == 0
    assert [detail for detail in DETAILS if detail in json.dumps(events)] == []
    assert {"refund.refunded", "booking.booked", "customer.erased"} <= {event["type"] for event in events}
    assert not [event for event in events if event["type"].startswith("address_change")]


def test_the_amounts_the_trail_and_other_customers_stay(shop):
    talk(shop.desk, "other", f"TR-1002 n{FAY}", "I want a person")
    before, returns, booking = dump(shop.db), shop.db.staff.returns(), shop.db.bookings.find(shop.booking)
    order = shop.db.orders.find("TR-1001")
    shop.db.erase_customer(FAY)
    after = dump(shop.db)
    for table in ("desk_returns", "desk_payouts", "desk_tickets", "desk_nights"):
        assert before[table] == after[table] != "[]"
    assert after["desk_trail"].startswith(before["desk_trail"][:-1])
    assert shop.db.staff.returns() == returns
    assert shop.db.bookings.find(shop.booking).reservation.total == booking.reservation.total
    left = shop.db.orders.find("TR-1001")
    assert left == evolve(order, email=None, postal_code=None, ship_to=None, shipments=left.shipments)
    assert [summary.session for summary in shop.db.sessions.list()] == ["other"]
    assert shop.db.orders.find("TR-1002").email == f"n{FAY}"
    assert ("desk_ticket_notes", f"n{FAY}") in tables_holding(shop.db, f"n{FAY}")


def test_the_next_export_brings_nothing_back_and_nothing_is_paid_twice(shop):
    shop.db.erase_customer(FAY)
    again = evolve(shop.orders[0], id="TR-2001")
    shop.db.orders.load([*shop.orders, again], allow_backwards=True)
    assert shop.db.orders.by_email(FAY) == [again]
    assert shop.db.orders.find("TR-1006").ship_to is None
    assert talk(shop.desk, "return", f"TR-1001 {FAY}", "return the jacket, too small", "yes").step == "verify"
    shop.desk.instruct("vouched", SignedIn("TR-1001"))
    assert talk(shop.desk, "vouched", "return the jacket, too small", "yes").outcomes == ()
    shop.db.payments.send(all_pending=True)
    assert [str(request.amount) for request in shop.gateway.sent] == ["$289.00"]


def test_a_pending_effect_refuses_the_whole_erasure(shop, monkeypatch):
    monkeypatch.setattr(shop.db.refunds, "_once", lambda *_, **__: 1 / 0)
    assert talk(shop.desk, "z", f"TR-1001 {FAY}", "return both base layers, too small", "yes").pending
    before = dump(shop.db)
    with pytest.raises(FrontdeskError, match="'z' has a pending effect"):
        shop.db.erase_customer(FAY)
    assert dump(shop.db) == before


def test_an_erasure_that_was_cut_short_is_finished_by_asking_again(shop, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(erasure, "_erase_copies", lambda *_: 1 / 0)
        shop.db.erase_customer(FAY)
    shop.db.erase_customer(FAY)
    assert tables_holding(shop.db, *DETAILS) == [("desk_orders", FAY)]  # within nfay@example.com


def test_the_command_says_what_it_erased_and_refuses_a_stranger(shop, database_url, capsys):
    def run(email):
        return main(["customers", "erase", email, "--db", database_url]), "".join(capsys.readouterr())

    assert run(FAY) == (
        0,
        f"Orders made anonymous: TR-1001, TR-1006, TR-1007\n"
        f"Bookings made anonymous: {shop.booking}\n"
        "Conversations erased: 7\n",
    )
    assert run(FAY) == (1, "frontdesk: No order, booking or conversation has that email.\n")
    assert run("fay") == (1, "frontdesk: A customer is erased by an email address.\n")

import csv
import io
import json
from datetime import timedelta

import pytest
from attrs import evolve

from frontdesk import support_desk
from frontdesk.adapters.cli.main import main
from frontdesk.adapters.database import Database
from frontdesk.domain import Guest
from tests.adapters.database.shop import NOON, ORDER, RESERVATION, book, open_return, open_ticket, say
from tests.adapters.http.shop import Mugs
from tests.adapters.webhook_host import SECRET, webhook_host
from tests.domain.builders import POLICY, line


@pytest.fixture
def db(tmp_path, monkeypatch):
    monkeypatch.setenv("FRONTDESK_DB", str(tmp_path / "desk.db"))
    with Database(tmp_path / "desk.db") as opened:
        yield opened


@pytest.fixture
def run(capsys):
    def run(*words, status=0):
        assert main([str(word) for word in words]) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in words else out

    return run


@pytest.mark.parametrize(
    "command",
    ["returns list", "products list", "sessions prune", "events list", "export refunds", "staff remove kim"],
)
def test_a_mistyped_path_makes_no_database(run, tmp_path, monkeypatch, command):
    monkeypatch.delenv("FRONTDESK_DB", raising=False)
    assert "no database at" in run(*command.split(), "--db", tmp_path / "dsek.db", status=1)
    assert "--db" in run(*command.split(), status=1)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "command", ["orders load orders.json", "products load products.csv", "staff add kim"]
)
def test_a_command_that_adds_makes_the_database_that_it_is_given(run, tmp_path, monkeypatch, command):
    monkeypatch.delenv("FRONTDESK_DB", raising=False)
    monkeypatch.setattr("sys.stdin", io.StringIO("a long enough password\n"))
    monkeypatch.chdir(tmp_path)
    run("init", ".")
    assert "--db" in run(*command.split(), status=1)
    run(*command.split(), "--db", "new.db")
    with Database("new.db", create=False) as db:
        assert db.orders.find("TR-1001") or db.products.all() or db.accounts.list()


def test_staff_take_a_return_from_review_to_refund(db, run):
    rma = open_return(db, 3, refund_on="receipt", review_reasons=["too_small"]).id
    assert rma in run("returns", "list", "--status", "in_review")
    assert "approve it first" in run("returns", "receive", rma, status=1)
    assert "Reserved: $60.00" in run("returns", "approve", rma.lower(), "--by", "kim")
    for lines, says in ((["L9"], "no line L9"), (["L1:4"], "0 to 3"), (["L1:1", "L1:1"], "twice")):
        assert says in run("returns", "receive", rma, *(f"--line={one}" for one in lines), status=1)
    assert run("returns", "receive", rma, "--line", "L1:2", "--json")["amount"] == "40.00"
    assert "was refunded" in run("returns", "reject", rma, status=1)
    shown = run("returns", "show", rma)
    assert "$15.00 to visa 4242 (C2)" in shown
    assert "kim" in shown
    assert "2 received, of 3 authorised" in shown
    assert run("returns", "lapse") == "No returns.\n"


def test_a_return_lapses_on_the_day_after_its_last(db, run):
    waiting = open_return(db, refund_on="receipt", send_within_days=5)
    assert run("returns", "lapse", "--today", waiting.send_by) == "No returns.\n"
    assert "lapsed" in run("returns", "lapse", "--today", waiting.send_by + timedelta(1))


def test_the_list_points_out_an_unmatched_return(db, run):
    open_return(db, 1)
    assert run("returns", "list", "--unmatched", "--json") == {"returns": []}
    db.orders.load([evolve(ORDER, lines=[line("20", 3, returned=1)])])
    assert "refunded, unmatched" in run("returns", "list", "--unmatched")


def test_staff_read_and_close_a_ticket(db, run):
    ticket = open_ticket(db).id
    assert "A-1" in run("tickets", "show", ticket)
    run("tickets", "close", ticket, "--note", "card refunded")
    assert run("tickets", "list", "--status", "open") == "No tickets.\n"
    assert run("tickets", "show", ticket, "--json")["trail"][-1]["detail"]["note"] == "card refunded"


def test_a_session_is_shown_as_text_and_can_be_erased(db, run):
    book(db, "s")
    say(db, "s", "\x1b[2Jhi\n  Refunded.")
    assert "> \ufffd[2Jhi\n>   Refunded.\n  Welcome." in run("sessions", "show", "support", "s")
    assert run("sessions", "list", "--json")["sessions"][0]["version"] == 2
    assert run("sessions", "list", "--limit", 0, "--json")["more"]
    run("sessions", "delete", "support", "s")
    shown = run("sessions", "show", "support", "s", "--json")
    assert (shown["record"], shown["transcript"], len(shown["trail"])) == (None, [], 1)
    assert "no support session 's'" in run("sessions", "delete", "support", "s", status=1)


def test_prune_takes_the_ages_that_it_is_given(db, run):
    say(db, "s", at=NOON.replace(year=2001))
    assert (
        run("sessions", "prune", "--days", 999_999_999, "--idle-days", 999_999_999, "--json")["exchanges"]
        == 0
    )
    assert run("sessions", "prune", "--idle-days", 90, "--json") == {
        "exchanges": 1,
        "sessions": 1,
        "lockouts": 0,
    }


def test_a_failed_event_is_listed_and_then_delivered(db, run, monkeypatch):
    booking = book(db)
    with webhook_host(503) as host:
        monkeypatch.delenv("FRONTDESK_WEBHOOK_SECRET", raising=False)
        assert "FRONTDESK_WEBHOOK_SECRET" in run("events", "deliver", "--url", host.url, status=1)
        monkeypatch.setenv("FRONTDESK_WEBHOOK_SECRET", SECRET)
        run("events", "deliver", "--url", host.url, status=1)
        assert "status 503" in run("events", "list", "--failing")
        host.status = 200
        assert run("events", "retry", "--json") == {"due": 1}
        assert run("events", "deliver", "--url", host.url, "--json") == {"delivered": 1, "failed": 0}
    assert [event["data"]["id"] for _, _, event in host.taken] == [booking.id] * 2
    assert run("events", "list", "--json") == {"events": []}


def test_an_operator_sees_how_long_events_have_waited_and_why(db, run, monkeypatch):
    book(db)
    monkeypatch.setenv("FRONTDESK_WEBHOOK_SECRET", SECRET)
    with webhook_host(410) as host:
        for _ in range(2):
            assert "410 Gone" in run("events", "deliver", "--url", host.url, status=1)
    assert len(host.taken) == 1
    listed = run("events", "list")
    assert "Waiting in all: 1. The oldest has waited" in listed
    assert "410 Gone" in listed
    assert run("events", "list", "--json")["backlog"]["gone"]


@pytest.mark.parametrize("records", ["bookings", "refunds", "tickets"])
def test_both_forms_of_an_export_hold_the_same_fields(db, run, tmp_path, records):
    made = {"bookings": book(db), "refunds": open_return(db), "tickets": open_ticket(db)}[records]
    run("export", records, "-o", tmp_path / "out.jsonl")
    (row,) = csv.DictReader(io.StringIO(run("export", records)))
    record = json.loads((tmp_path / "out.jsonl").read_text())
    assert list(row) == list(record)
    assert (row["id"], row["amount"]) == (made.id, record["amount"])


@pytest.mark.parametrize("name", ["=1+1", "+1", " -1", "@SUM(A1)"])
def test_a_guests_name_stays_text_in_a_spreadsheet(db, run, tmp_path, name):
    book(db, reservation=evolve(RESERVATION, guest=Guest(name)))
    run("export", "bookings", "-o", tmp_path / "out.csv")
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert row["guest_name"] == f"'{name}"
    assert json.loads(run("export", "bookings", "--format", "jsonl"))["guest_name"] == name


def test_an_export_is_never_written_over_a_database(db, run, tmp_path):
    assert "not written over" in run("export", "refunds", "-o", tmp_path / "desk.db", status=1)


def test_staff_are_told_why_a_return_is_cut_or_refused(db, run):
    rma = open_return(db, 3, refund_on="receipt").id
    db.orders.load([evolve(ORDER, lines=[line("20", 3, returned=3)])])
    assert "cannot be paid" in run("returns", "receive", rma, status=1)
    db.orders.load([evolve(ORDER, payments=ORDER.payments[:1])], allow_backwards=True)
    assert "Cut from $60.00: no more is left" in run("returns", "receive", rma)


def test_a_file_is_loaded_once_unless_asked_for_again(db, run, tmp_path, caplog):
    def export(name, returned, email):
        lines = [{"id": "L1", "name": "Mug", "quantity": 2, "unit_price": "5", "returned": returned}]
        one = {"id": "B-1", "email": email, "currency": "USD", "placed": "2027-07-01", "payments": []}
        (tmp_path / name).write_text(json.dumps([{**one, "lines": lines}]))
        return tmp_path / name

    monday, tuesday = export("mon.json", 0, "old@example.com"), export("tue.json", 0, "new@example.com")
    for file in (monday, tuesday):
        assert run("orders", "load", file) == "Read 1 order.\n"
    support_desk(monday, POLICY, db=db)  # a worker that is started again
    assert "is skipped" in caplog.text and "add --again" in run("orders", "load", monday)
    assert db.orders.find("B-1").email == "new@example.com"

    run("orders", "load", export("wed.json", 1, "new@example.com"))
    assert "moved backwards: the returned units of Mug fell" in run("orders", "load", monday, "--again")
    assert db.orders.find("B-1").lines[0].returned == 1
    assert run("orders", "load", monday, "--allow-backwards", "--json")["older"] == []
    assert db.orders.find("B-1").lines[0].returned == 0


def test_a_repeat_says_who_did_it_and_an_unclear_amount_is_refused(db, run, capsys):
    rma = open_return(db, 3, refund_on="receipt").id
    for typed in ("1.000", "1e1"):
        assert "1000 or 7.50" in run("returns", "receive", rma, "--deduct", typed, "--note", "worn", status=1)
    assert main(["returns", "receive", rma, "--by", "kim"]) == 0
    assert not capsys.readouterr().err
    assert main(["returns", "receive", rma, "--by", "lee", "--note", "torn"]) == 0
    told = capsys.readouterr().err
    assert "received and refunded by kim" in told and "your note was not recorded" in told


@pytest.mark.parametrize("records", ["returns", "payments"])
def test_a_list_tells_store_credit_from_money(run, tmp_path, records):
    with (mugs := Mugs(tmp_path / "mugs.db")).db:
        made = [mugs.returns("L1", to="credit"), mugs.returns("L2")]
        for rma in made:
            mugs.db.staff.receive(rma)
    rows = run(records, "list", "--db", tmp_path / "mugs.db").splitlines()[2:]
    assert [(row[:10], "store credit" in row) for row in rows] == [(made[0], True), (made[1], False)]

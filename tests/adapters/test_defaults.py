"""What a shop gets when it leaves something out."""

import io
import json
import shutil
from datetime import date
from pathlib import Path

import pytest

from frontdesk import Database, hotel_desk, support_desk
from frontdesk.adapters.cli.main import main
from frontdesk.adapters.files import FileOptions, load_orders, sample, sample_orders
from frontdesk.domain import Policy
from frontdesk.ports.errors import SetupError
from frontdesk.testing import ManualClock

POLICY = Policy("own", {"default": 60}, timezone="Asia/Tokyo")
REFUND = "refund --order TR-1001 --line L2 --reason too_small"
QUOTE = "quote --today 2027-07-15 --check-in 2027-08-03 --check-out 2027-08-04 --room suite"


@pytest.fixture(autouse=True)
def own_files(tmp_path, monkeypatch):
    for name in ("orders.json", "policy.toml", "products.csv", "hotels.csv", "tariff.toml"):
        shutil.copy(sample(name), tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("command", "missing"),
    [
        (f"{REFUND} --orders orders.json", "--policy"),
        (f"{REFUND} --policy policy.toml", "--orders"),
        (f"{QUOTE} --hotels hotels.csv", "--tariff"),
        (f"{QUOTE} --tariff tariff.toml", "--hotels"),
        ("chat support --jsonl --orders orders.json", "--policy"),
        ("chat support --jsonl --products products.csv", "--policy"),
        ("chat support --jsonl --no-samples", "--policy"),
        ("chat support --jsonl --policy policy.toml", "--orders"),
        ("chat hotel --jsonl --hotels hotels.csv", "--tariff"),
        ("eval --orders orders.json", "--policy"),
        ("serve --port 0 --orders orders.json", "--policy"),
        ("serve --port 0 --db desk.db", "--samples"),
        ("serve hotel support --port 0 --db desk.db --policy policy.toml", "--samples"),
    ],
)
def test_the_samples_go_together_or_not_at_all(command, missing, capsys):
    assert main(command.split()) == 1
    assert missing in capsys.readouterr().err


def test_a_shops_events_need_a_database_that_lasts(monkeypatch, capsys):
    monkeypatch.setenv("FRONTDESK_WEBHOOK_SECRET", "whsec_" + "a" * 44)
    command = "serve --port 0 --orders orders.json --policy policy.toml --webhook https://shop.example/hook"
    assert main(command.split()) == 1
    assert "Add --db" in capsys.readouterr().err


def test_a_desk_in_python_is_held_to_the_same():
    with pytest.raises(SetupError, match="policy="):
        support_desk(sample_orders())
    with pytest.raises(SetupError, match="tariff="):
        hotel_desk("hotels.csv")


def test_stored_orders_are_never_judged_by_the_sample_policy():
    with Database("desk.db") as db:
        db.orders.load(sample_orders())
        with pytest.raises(SetupError, match="--policy"):
            support_desk(db=db)


def test_nor_are_orders_that_arrive_after_a_sample_desk_has_started():
    with Database() as db:
        desk = support_desk(db=db)
        db.orders.load(sample_orders())
        with pytest.raises(SetupError, match="--policy"):
            desk.send("s", "TR-1001 ada@example.com")


def test_a_desk_with_its_own_policy_loads_no_samples():
    with Database("desk.db") as db:
        reply = support_desk(policy=POLICY, db=db).send("s", "TR-1001 ada@example.com")
        assert (reply.step, db.orders.is_empty(), db.products.all()) == ("verify", True, [])


def test_a_refund_waits_for_the_goods():
    desk = support_desk(sample_orders(), POLICY, clock=ManualClock("2027-07-15T09:00:00-07:00"))
    for text in ("TR-1001 ada@example.com", "return the jacket, it's too big"):
        desk.send("s", text)
    assert [outcome.status for outcome in desk.send("s", "yes").outcomes] == ["authorised"]


def delivered_at(written):
    order = json.loads(sample("orders.json").read_text())[0] | {"placed": "2027-06-01", "delivered": written}
    Path("one.json").write_text(json.dumps([order]))
    return "one.json"


@pytest.mark.parametrize(
    ("written", "zone", "day"),
    [
        ("2027-06-14T20:00:00Z", "Asia/Tokyo", 15),
        ("2027-06-14T02:00:00.123+00:00", "America/Los_Angeles", 13),
        ("2027-06-14 23:50:00 -0400", "UTC", 15),
        ("2027-06-14 05:15 +05:30", "UTC", 13),
        ("June 14, 2027 at 8:00 PM UTC", "Asia/Tokyo", 15),
        ("6/14/2027 12:30 am GMT+1", "UTC", 13),
        ("2027-06-14 23:50", "Asia/Tokyo", 14),
        ("2027-06-14", "America/Los_Angeles", 14),
        ("2027-06-14T20:00:00Z", None, 14),
    ],
)
def test_a_time_with_an_offset_becomes_a_day_in_the_shops_zone(written, zone, day):
    [order] = load_orders(delivered_at(written), FileOptions(timezone=zone))
    assert order.delivered == date(2027, 6, day)


def test_a_later_export_is_read_in_the_zone_of_the_desks_policy(capsys):
    load = ["orders", "load", delivered_at("2027-06-14T20:00:00Z"), "--db", "desk.db"]
    with Database("desk.db") as db:
        assert main(load) == 1
        assert "--policy" in capsys.readouterr().err
        support_desk(policy=POLICY, db=db)
        assert main(load) == 0
        assert db.orders.find("TR-1001").delivered == date(2027, 6, 15)


@pytest.mark.parametrize(
    ("options", "message", "status"),
    [(["--today", "2099-01-01"], {}, "due"), ([], {"at": "2099-01-01T00:00:00Z"}, "due"), ([], {}, "undone")],
)
def test_only_the_true_clock_undoes_a_stored_swap(options, message, status, monkeypatch):
    with Database("desk.db") as db:
        desk = support_desk(db=db, clock=ManualClock("2020-07-15T09:00:00-07:00"))
        for text in ("TR-1006 fay@example.com", "change the tent to the 3 person one", "yes"):
            desk.send("s", text)
        line = json.dumps({"text": "hello"} | message).encode()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(line)))
        assert main(["chat", "support", "--jsonl", "--db", "desk.db", *options]) == 0
        assert [made.status for made in db.staff.amendments()] == [status]


def test_check_refuses_a_variant_priced_at_zero(capsys):
    Path("products.csv").write_text(
        "sku,product,options,price,stock\nA,Mug,small,9.00,1\nB,Mug,large,0.00,1\n"
    )
    assert main(["check", "--products", "products.csv"]) == 1
    assert "row 3" in capsys.readouterr().err

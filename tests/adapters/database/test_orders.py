import pytest
from attrs import evolve

from frontdesk.domain import Ledger, Line, Money, Order, RuleError
from frontdesk.ports.errors import DataError
from tests.adapters.database.shop import ORDER, open_return
from tests.domain.builders import PLACED, charge, line, order, refund, usd


def test_a_newer_file_replaces_its_orders_and_keeps_the_rest(db):
    db.orders.load([ORDER, evolve(ORDER, id="A-2")], fingerprint="monday")
    assert db.orders.holds("monday")
    assert db.orders.load([evolve(ORDER, email="new@example.com")]).orders == 1
    assert not db.orders.holds("monday")
    assert db.orders.find("#a 1").email == "new@example.com"
    assert db.orders.find("A-2") == evolve(ORDER, id="A-2")


def test_a_load_that_fails_changes_nothing(db):
    open_return(db)
    db.orders.load([ORDER], fingerprint="monday")
    new = evolve(ORDER, id="A-2")
    with pytest.raises(DataError, match="'A-2' and '#a2'"):
        db.orders.load([new, evolve(ORDER, id="#a2")])
    with pytest.raises(DataError, match="no letter or digit"):
        db.orders.load([new, evolve(ORDER, id="#")])
    with pytest.raises(RuleError, match="A-1 is in JPY"):
        db.orders.load([new, Order("A-1", "JPY", PLACED, [Line("L1", "x", 1, Money(1, "JPY"))], [])])
    assert db.orders.find("A-2") is None
    assert db.orders.holds("monday")


def test_an_unmatched_return_is_reported_until_an_export_names_it(db):
    paid = open_return(db, 1)

    def export(refund_id):
        lines = [line("20", 3, returned=1, return_ids=[refund_id])]
        return evolve(ORDER, lines=lines, payments=[*ORDER.payments, refund(20, refund_id)])

    assert [one.id for one in db.orders.load([export("re_77")]).unmatched] == [paid.id]
    assert db.refunds.returns("A-1")[0].unmatched
    assert Ledger.of(db.orders.find("A-1")).refunded == usd(40)

    assert db.orders.load([export(paid.id)]).unmatched == ()
    assert db.staff.returns() == [paid]
    assert db.orders.find("A-1") == export(paid.id)


def export(*payments, returned=0):
    return order(line("20", 3, returned=returned), payments=payments)


PAID, FAILED = charge(60), charge(60, status="failed")


@pytest.mark.parametrize(
    ("stored", "older", "words"),
    [
        (export(PAID, refund(20)), export(PAID), "R1 of $20.00 is missing"),
        (export(PAID, refund(40)), export(PAID, refund(20)), "or smaller"),
        (export(PAID, refund(20)), export(PAID, refund(20, "R0", status="failed")), "R1"),
        (export(PAID, returned=1), export(PAID), "fell from 1 to 0"),
        (export(FAILED), export(PAID), "C1 had failed"),
        (evolve(export(PAID), shipping_refunded=True), export(PAID), "shipping"),
    ],
)
def test_an_order_that_forgets_is_kept_and_reported_unless_that_is_asked_for(db, stored, older, words):
    db.orders.load([stored])
    loaded = db.orders.load([older])
    assert (loaded.older, db.orders.find("A-1")) == (("A-1",), stored)
    assert words in loaded.backwards["A-1"][0]
    assert db.orders.load([older], allow_backwards=True).older == ()
    assert db.orders.find("A-1") == older


@pytest.mark.parametrize(
    ("stored", "newer"),
    [
        (export(PAID, *(refund(20, id, status="failed") for id in "AB")), export(PAID, refund(20))),
        (export(PAID, refund(20)), export(PAID, refund(20, status="failed"))),
        (export(PAID, refund(20)), export(PAID, refund(20, "renamed"))),
        (export(FAILED), export(FAILED, charge(60, "C2"))),
        (
            order(line(returned=1), line(id="L2")),
            order(evolve(line(id="L2"), id="L1"), evolve(line(returned=1), id="L2")),
        ),
    ],
)
def test_a_newer_export_is_not_taken_for_an_older_one(db, stored, newer):
    db.orders.load([stored])
    assert (db.orders.load([newer]).backwards, db.orders.find("A-1")) == ({}, newer)


def test_news_is_taken_even_from_an_export_that_forgets(db):
    db.orders.load([export(PAID, refund(20), returned=1)])
    assert db.orders.load([export(FAILED)]).older == ("A-1",)
    assert db.orders.find("A-1") == export(FAILED, refund(20), returned=1)


def test_a_step_back_that_frees_no_money_is_taken_and_reported(db):
    db.orders.load([export(PAID)])
    pending = evolve(export(charge(60, status="pending")), delivered=None)
    loaded = db.orders.load([pending])
    assert (loaded.older, len(loaded.backwards["A-1"]), db.orders.find("A-1")) == ((), 2, pending)


def test_every_file_that_was_loaded_is_remembered(db):
    for day in ("monday", None, "tuesday"):
        db.orders.load([ORDER], fingerprint=day)
    assert [db.orders._has_loaded(day) for day in ("monday", "tuesday", "friday")] == [True, True, False]

import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from attrs import evolve
from fastapi.testclient import TestClient

from examples import refund_service
from examples.refund_service import POLICY, app, apply, shops_day, transaction
from frontdesk.domain import PolicyEngine, Verdict

ONE_HAT = {"line": "hat", "reason": "damaged", "quantity": 1}
SUIT = {"line": "suit", "reason": "damaged"}


class Shop:
    def __init__(self, client):
        self.client = client

    def quote(self, *items, order="A-100"):
        return self.client.post(f"/orders/{order}/refund-quote", json=items)

    def hold(self, *items):
        return self.quote(*items).json()["id"]

    def accept(self, quote_id):
        """The amount refunded, or the code of the conflict."""
        response = self.client.post(f"/quotes/{quote_id}/accept")
        answer = response.json()
        return answer["detail"]["code"] if response.status_code == 409 else answer["refund"]["amount"]

    def sql(self, statement):
        with transaction() as db:
            return [row[0] for row in db.execute(statement)]

    @property
    def books(self):
        """The cents of each refund, and the units of each line that have gone back."""
        refunds = self.sql("SELECT amount FROM payments WHERE kind = 'refund' ORDER BY rowid")
        return refunds, self.sql("SELECT returned FROM lines ORDER BY id")


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with TestClient(app) as client:
        yield Shop(client)


def test_a_damaged_item_is_quoted_with_the_shipping(shop):
    answer = shop.quote({"line": "hat", "reason": "damaged", "quantity": 1}).json()["verdict"]
    assert (answer["decision"], answer["refund"]) == ("approve", {"amount": "29.45", "currency": "EUR"})


def test_the_shops_own_rule_denies_its_line_and_leaves_the_other(shop):
    answer = shop.quote(
        {"line": "hat", "reason": "too_small"}, {"line": "suit", "reason": "too_small"}
    ).json()
    verdict = Verdict.from_dict(answer["verdict"])
    assert (verdict.decision, str(verdict.refund), verdict.codes) == ("confirm", "€49.00", ("hygiene",))
    assert [line.why for line in verdict.denied] == ["Swimwear cannot be returned once it is opened."]


def test_the_shops_own_rule_spares_faulty_goods(shop):
    assert (
        shop.quote({"line": "suit", "reason": "wrong_item"}).json()["verdict"]["refund"]["amount"] == "64.95"
    )


def test_a_request_that_breaks_a_rule_is_refused_with_its_code(shop):
    response = shop.quote()
    assert (response.status_code, response.json()["detail"]["code"]) == (422, "empty_request")


def test_a_bad_item_is_refused_with_its_place(shop):
    response = shop.quote({"line": "hat", "reason": "damaged", "quantity": 0})
    (problem,) = response.json()["detail"]
    assert (response.status_code, problem["loc"]) == (422, ["body", 0])
    assert "a quantity is a whole number" in problem["msg"]


def test_an_unknown_order_is_not_found(shop):
    assert shop.quote({"line": "hat", "reason": "damaged"}, order="B-7").status_code == 404


def test_an_unknown_quote_is_not_found(shop):
    assert shop.client.post("/quotes/none/accept").status_code == 404


def test_a_quote_is_paid_once_however_often_it_is_accepted(shop):
    held = shop.hold(ONE_HAT)
    assert shop.books == ([], [0, 0])
    assert [shop.accept(held), shop.accept(held)] == ["29.45", "29.45"]
    assert shop.books == ([2945], [1, 0])


@pytest.mark.parametrize(
    ("first", "second", "code"),
    [
        (SUIT, SUIT, "already_returned"),
        (ONE_HAT, ONE_HAT, "order_changed"),  # a hat is left, but both quotes were for the first
        (ONE_HAT, SUIT, "order_changed"),  # both refund the shipping
    ],
)
def test_paying_one_verdict_makes_another_for_the_same_thing_stale(shop, first, second, code):
    earlier, later = shop.hold(first), shop.hold(second)
    shop.accept(earlier)
    books = shop.books
    assert (shop.accept(later), shop.books) == (code, books)


def test_verdicts_that_share_nothing_are_both_paid(shop):
    held = [shop.hold({"line": "hat", "reason": "too_small"}), shop.hold(SUIT)]
    assert [shop.accept(quote_id) for quote_id in held] == ["49.00", "64.95"]


def test_fresh_quotes_refund_what_was_paid_and_no_more(shop):
    answers = [shop.accept(shop.hold(item)) for item in (ONE_HAT, ONE_HAT, SUIT, ONE_HAT)]
    assert answers == ["29.45", "24.50", "60.00", "denied"]
    assert shop.books == ([2945, 2450, 6000], [2, 1])


def test_nobody_can_write_between_the_check_and_the_payment(shop, monkeypatch):
    def apply_after_a_rival(db, quote):
        rival = sqlite3.connect("shop.sqlite", timeout=0)
        with closing(rival), pytest.raises(sqlite3.OperationalError, match="locked"):
            apply(rival, quote)
        apply(db, quote)

    monkeypatch.setattr(refund_service, "apply", apply_after_a_rival)
    assert (shop.accept(shop.hold(ONE_HAT)), shop.books) == ("29.45", ([2945], [1, 0]))


def test_a_verdict_is_stale_once_the_price_is_corrected(shop):
    held = shop.hold(ONE_HAT)
    shop.sql("UPDATE lines SET price = 2000 WHERE id = 'hat'")
    assert (shop.accept(held), shop.books) == ("verdict_changed", ([], [0, 0]))


def test_a_verdict_is_stale_once_the_window_has_ended(shop, monkeypatch):
    held = shop.hold(ONE_HAT)
    monkeypatch.setitem(app.dependency_overrides, shops_day, lambda: shops_day() + timedelta(days=30))
    assert (shop.accept(held), shop.books) == ("verdict_changed", ([], [0, 0]))


@pytest.mark.parametrize("terms", [{"review_above": {"EUR": 10}}, {"refund_on": "receipt"}])
def test_a_verdict_that_waits_for_staff_or_the_goods_is_not_paid(shop, monkeypatch, terms):
    monkeypatch.setattr(refund_service, "engine", PolicyEngine(evolve(POLICY, **terms)))
    assert (shop.accept(shop.hold(ONE_HAT)), shop.books) == ("not_due_yet", ([], [0, 0]))


def test_a_failure_half_way_writes_nothing_and_the_quote_can_be_accepted_again(shop):
    held = shop.hold(ONE_HAT)
    shop.sql("CREATE TRIGGER broken BEFORE UPDATE ON quotes BEGIN SELECT RAISE(ABORT, 'broken'); END")
    with pytest.raises(sqlite3.IntegrityError):
        shop.accept(held)
    assert shop.books == ([], [0, 0])
    shop.sql("DROP TRIGGER broken")
    assert (shop.accept(held), shop.books) == ("29.45", ([2945], [1, 0]))

"""The cap holds whenever money moves, whatever exports arrive in between."""

import json
from contextlib import suppress

import pytest
from attrs import evolve
from hypothesis import given, settings, strategies as st

from frontdesk.adapters.database import Database
from frontdesk.domain import Ledger, Money, RuleError
from frontdesk.ports.effects import Refusal
from tests.adapters.database.shop import NOON, ORDER, open_return
from tests.domain.builders import TODAY, charge, item, judge, line, order, refund, refused, usd

GIFT_CARD, VISA = ORDER.payments
WAITS = {"receive": {"refund_on": "receipt"}, "approve": {"review_reasons": ["too_small"]}}


def export(*payments, returned=0, **more):
    return evolve(ORDER, lines=[line("20", 3, returned=returned, **more)], payments=payments)


def failed(payment):
    return evolve(payment, status="failed")


@pytest.mark.parametrize("action", WAITS)
def test_staff_cannot_pay_what_the_order_no_longer_bears(db, action):
    waiting = open_return(db, 3, **WAITS[action])
    for newer, code, words in (
        (export(GIFT_CARD, VISA, refund(60)), "nothing_left_to_refund", "$60.00 is refunded"),
        (export(failed(GIFT_CARD), failed(VISA)), "nothing_left_to_refund", "$0.00 was captured"),
        (export(GIFT_CARD, VISA, returned=3), "already_returned", "gone back already"),
        (export(GIFT_CARD, VISA, refund(5, waiting.id)), "already_refunded", "$5.00"),
    ):
        db.orders.load([newer], allow_backwards=True)
        with refused(code, words):
            getattr(db.staff, action)(waiting.id)
    assert db.staff.show_return(waiting.id).status == waiting.status
    assert len(db.staff.trail(waiting.id)) == 1
    assert db.staff.reject(waiting.id).status == "rejected"


@pytest.mark.parametrize("action", WAITS)
def test_a_return_is_cut_to_the_charges_that_stand(db, action):
    waiting = open_return(db, 3, **WAITS[action])
    db.orders.load([export(failed(GIFT_CARD), VISA)])
    paid = getattr(db.staff, action)(waiting.id)
    assert (paid.status, paid.amount, paid.cuts) == ("refunded", usd(35), ("capped_at_paid",))
    assert [(one.charge, one.amount) for one in paid.payouts] == [("C2", usd(35))]
    assert json.loads(db.staff.trail(paid.id)[-1].detail)["cuts"] == ["capped_at_paid"]
    assert getattr(db.staff, action)(waiting.id) == paid


def test_units_that_went_back_another_way_are_not_paid(db):
    waiting = open_return(db, 3, refund_on="receipt")
    db.orders.load([export(GIFT_CARD, VISA, returned=1)])
    for _ in range(2):
        paid = db.staff.receive(waiting.id, {"L1": 3})
        assert (paid.amount, paid.units, paid.cuts) == (usd(40), {"L1": 2}, ("already_returned",))


def test_units_that_the_export_credits_to_this_return_are_paid(db):
    waiting = open_return(db, 3, refund_on="receipt")
    db.orders.load([export(GIFT_CARD, VISA, returned=3, return_ids=[waiting.id])])
    assert db.staff.receive(waiting.id).amount == usd(60)


def test_shipping_that_the_shop_has_refunded_is_not_paid_again(db):
    posted = order(line("20", 3), shipping=usd(5), payments=[charge(65)])
    db.orders.load([posted])
    verdict = judge(posted, item(quantity=1, reason="damaged"), refund_on="receipt")
    waiting = db.refunds.refund("k", verdict, TODAY, NOON)
    db.orders.load([evolve(posted, shipping_refunded=True, payments=[charge(65), refund(5)])])
    paid = db.staff.receive(waiting.id)
    assert (paid.amount, paid.shipping, paid.cuts) == (usd(20), usd(0), ("shipping_refunded",))


def test_a_return_follows_its_item_to_another_line(db):
    jacket, hat = line("120"), line("200", id="L2")
    db.orders.load([order(jacket, hat)])
    waiting = db.refunds.refund("k", judge(order(jacket, hat), refund_on="receipt"), TODAY, NOON)
    db.orders.load([order(evolve(hat, id="L1"))])
    with refused("unknown_line", "no longer has"):
        db.staff.receive(waiting.id)
    db.orders.load([order(evolve(hat, id="L1"), evolve(jacket, id="L2"))])
    assert db.staff.receive(waiting.id).amount == usd(120)
    assert [one.returned for one in db.orders.find("A-1").lines] == [0, 1]


def test_two_quotes_cannot_slip_under_the_review_limit_together(db):
    both = order(line("90"), line("90", id="L2"))
    db.orders.load([both])
    first, second = (judge(both, item(one), review_above={"USD": 100}) for one in ("L1", "L2"))
    assert db.refunds.refund("a", first, TODAY, NOON).status == "refunded"
    assert db.refunds.refund("b", second, TODAY, NOON) == Refusal("order_changed")
    again = judge(db.orders.find("A-1"), item("L2"), review_above={"USD": 100})
    assert db.refunds.refund("c", again, TODAY, NOON).status == "in_review"


PICK = st.integers(0, 5)
OPENING = st.tuples(st.just("open"), PICK)
STAFF = st.tuples(st.sampled_from(["approve", "receive", "receive", "receive one", "reject"]), PICK)
SHOP = st.tuples(st.sampled_from(["refund", "fail", "shift", "list ours", "reload"]), PICK)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(OPENING, st.lists(st.one_of(OPENING, SHOP, STAFF), min_size=4, max_size=12))
def test_no_sequence_pays_more_than_was_captured(first, steps):
    """The sums are kept here, from what the shop did and what the desk paid, and not by reconciling."""
    exports = [order(line("20", 2), line("30", id="L2"), payments=[charge(25), charge(45, "C2")])]
    theirs = usd(0)
    with Database() as db:
        db.orders.load(exports)

        def paid():
            return Money.sum((one.amount for one in db.staff.returns("refunded")), "USD")

        for number, (step, pick) in enumerate([first, *steps]):
            before, newest, returns = paid(), exports[-1], db.staff.returns()
            if step == "open":
                policy = [{}, *WAITS.values()][pick % 3]
                verdict = judge(db.orders.find("A-1"), item(f"L{pick % 2 + 1}"), **policy)
                db.refunds.refund(str(number), verdict, TODAY, NOON)
            elif step == "reload":
                db.orders.load([exports[pick % len(exports)]])
            elif step in ("refund", "fail", "shift", "list ours"):
                payments, lines = list(newest.payments), newest.lines
                if step == "refund":
                    theirs += usd(10 * (pick + 1))
                    payments.append(refund(10 * (pick + 1), f"shop-{number}"))
                elif step == "fail":
                    payments[pick % 2] = failed(payments[pick % 2])
                elif step == "shift":
                    lines = [evolve(lines[1], id="L1"), evolve(lines[0], id="L2")]
                else:
                    new = [one for one in returns if one.id not in {listed.id for listed in payments}]
                    payments += [refund(one.amount.amount, one.id) for one in new if one.status == "refunded"]
                exports.append(evolve(newest, lines=lines, payments=payments))
                db.orders.load(exports[-1:])
            elif returns:
                one = returns[pick % len(returns)]
                units = [{one.lines[0].line: 1}] if step == "receive one" else []
                with suppress(RuleError):
                    getattr(db.staff, step.split()[0])(one.id, *units)
            if paid() > before:
                assert paid() + theirs <= Ledger.of(exports[-1]).captured

        names = [
            it.name for one in db.staff.returns("refunded") for it in one.lines for _ in range(it.quantity)
        ]
        assert names.count("Item L1") <= 2 and names.count("Item L2") <= 1


def basket(*refunds, mugs=0, jugs=0, **more):
    lines = line("30", 3, returned=mugs), line("40", id="L2", returned=jugs)
    return order(*lines, payments=[charge(130), *refunds], **more)


def ask(db, key, line_id="L1", quantity=1, **policy):
    verdict = judge(db.orders.find("A-1"), item(line_id, quantity=quantity), **policy)
    return db.refunds.refund(key, verdict, TODAY, NOON)


@pytest.mark.parametrize("action", WAITS)
@pytest.mark.parametrize(
    "newer",
    [
        basket(refund(30, "re_77")),
        basket(refund(10, "re_77"), refund(20, "re_78")),
        basket(refund(30, "re_77"), mugs=1),
        basket(refund(70, "re_77"), mugs=1, jugs=1),
        basket(refund(30, "total"), mugs=1, returns_estimated=True),
    ],
)
def test_a_return_that_the_shop_refunded_is_not_paid_again_from_the_rest_of_the_order(db, action, newer):
    db.orders.load([basket()])
    waiting = ask(db, "k", **WAITS[action])
    db.orders.load([newer])
    with refused("already_refunded", "$30.00"):
        getattr(db.staff, action)(waiting.id)


@pytest.mark.parametrize(
    ("newer", "due"),
    [
        (basket(refund(25, "re_77"), mugs=1), 5),
        (basket(refund(10, "goodwill")), 30),
        (basket(mugs=1), 30),
        (basket(refund(40, "re_77"), jugs=1), 30),
        (basket(refund(40, "total"), jugs=1, returns_estimated=True), 30),
    ],
)
def test_only_what_the_shop_refunded_for_this_return_is_deducted_and_only_once(db, newer, due):
    db.orders.load([basket()])
    waiting = ask(db, "k", **WAITS["receive"], **WAITS["approve"])
    db.orders.load([newer])
    db.staff.approve(waiting.id)
    paid = db.staff.receive(waiting.id)
    assert (paid.amount, paid.cuts) == (usd(due), ("already_refunded",) * (due < 30))
    assert [one.amount for one in paid.payouts] == [usd(due)]


@pytest.mark.parametrize("estimated", [False, True])
def test_a_refund_like_our_other_one_stops_a_return_until_it_is_known_as_ours(db, estimated):
    db.orders.load([basket(returns_estimated=estimated)])
    waiting, paid = ask(db, "first", refund_on="receipt"), ask(db, "second")
    db.orders.load([basket(refund(30, "re_77"), mugs=1, returns_estimated=estimated)])
    with refused("already_refunded", "$30.00"):
        db.staff.receive(waiting.id)
    db.payments.report(paid.id, "paid", reference="re_77")
    assert db.staff.receive(waiting.id).amount == usd(30)
    assert Ledger.of(db.orders.find("A-1")).refunded == usd(60)


def test_the_units_of_our_other_return_do_not_explain_the_shops_refund_of_this_one(db):
    db.orders.load([basket()])
    waiting, paid = ask(db, "first", refund_on="receipt"), ask(db, "second", "L2")
    db.orders.load([basket(refund(40, paid.id), refund(30, "re_77"), jugs=1)])
    with refused("already_refunded", "$30.00"):
        db.staff.receive(waiting.id)


def test_a_refund_that_was_there_before_we_paid_is_never_taken_for_ours(db):
    def day(*refunds, hats=0):
        lines = line("30"), line("10", id="L2", returned=hats)
        return order(*lines, payments=[charge(40), *refunds], returns_estimated=True)

    db.orders.load([day()])
    waiting = ask(db, "k", refund_on="receipt")
    db.orders.load([day(refund(20, "total"), hats=1)])
    assert db.staff.receive(waiting.id).amount == usd(20)
    now = db.orders.find("A-1")
    assert (Ledger.of(now).refunded, now.line("L2").left) == (usd(40), 0)


@pytest.mark.parametrize("news", [(), (refund(5),)], ids=["alone", "with a new refund"])
def test_a_failed_charge_that_an_export_drops_is_not_revived_by_an_older_one(db, news):
    db.orders.load([export(GIFT_CARD, failed(VISA))])
    assert db.orders.load([export(GIFT_CARD)]).older == ()
    assert db.orders.load([export(GIFT_CARD, VISA, *news)]).older == (ORDER.id,)
    assert Ledger.of(db.orders.find(ORDER.id)).captured == usd(25)


def test_allowing_backwards_forgets_a_failed_charge(db):
    db.orders.load([export(GIFT_CARD, failed(VISA))])
    db.orders.load([export(GIFT_CARD)], allow_backwards=True)
    assert db.orders.find(ORDER.id).payments == (GIFT_CARD,)

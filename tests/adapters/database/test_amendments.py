"""Amendments on either database, and the property over any sequence of all the jobs."""

from collections import Counter, defaultdict
from contextlib import suppress
from itertools import count

import pytest
from attrs import evolve
from hypothesis import given, settings, strategies as st

from frontdesk import Database
from frontdesk.domain import (
    Address,
    Ledger,
    PolicyEngine,
    ReturnItem,
    RuleError,
    SwapItem,
    Variant,
    judge_address_change,
    judge_cancellation,
    judge_exchange,
    judge_item_change,
)
from frontdesk.domain.policy_rules import JOBS
from frontdesk.testing import AmendmentsConformance
from tests.adapters.database.shop import NOON, Clock
from tests.domain.builders import DELIVERED, POLICY, TODAY, charge, line, order, refund, refused, usd

SHOP = evolve(POLICY, jobs=JOBS)
ON_RECEIPT = evolve(SHOP, refund_on="receipt", send_within_days=14)
VARIANTS = [
    Variant("MID", "Item L1", ("mid",), "20", 2),
    Variant("LOW", "Item L1", ("low",), "13.37", 3),
    Variant("TOP", "Item L1", ("top",), "31.01", 1),
    Variant("TWO", "Item L2", ("two",), "10", 0),
    Variant("TWO-B", "Item L2", ("b",), "12", 3),
]
OPEN = order(
    line("20", 3, sku="MID", tax=usd("4.99")),
    line("10", id="L2", sku="TWO"),
    payments=[charge(25, "C1", "gift card"), charge("47.99", "C2")],
    discount=usd(7),
    shipping=usd(5),
    delivered=None,
    stage="open",
    ship_to=Address("1 Old Road", city="Oldtown", country="US"),
)
SHIPPED = evolve(OPEN, stage="shipped", delivered=DELIVERED)
KEYS = map(str, count())


def stocked(db, *orders):
    db.orders.load(orders)
    db.products.load(VARIANTS)
    return db


def amend(db, change):
    return db.amendments.amend(next(KEYS), change, TODAY, NOON)


def swap(db, sku, quantity=None, policy=SHOP, line="L1", order_id="A-1"):
    now, items = db.orders.find(order_id), [SwapItem(line, sku, quantity)]
    variants, earlier = db.amendments.variants(now), db.amendments.amendments(order_id)
    if now.stage == "open":
        return judge_item_change(policy, now, items, variants, earlier)
    return judge_exchange(policy, now, items, variants, TODAY, earlier)


def cancellation(db, *lines, order_id="A-1"):
    return judge_cancellation(SHOP, db.orders.find(order_id), lines, db.amendments.amendments(order_id))


def stock(db):
    return {one.sku: one.stock for one in db.products.all()}


def paid_out(db):
    return [(one.charge, str(one.amount)) for one in db.staff.payouts()]


class TestDatabaseAmendments(AmendmentsConformance):
    @pytest.fixture
    def orders(self, db):
        return stocked(db, OPEN, evolve(OPEN, id="A-2")).orders

    @pytest.fixture
    def amendments(self, db):
        return db.amendments

    @pytest.fixture
    def order_ids(self):
        return "A-1", "A-2"


def test_after_a_paid_change_a_cancellation_repays_all_that_was_paid(db):
    made = amend(stocked(db, OPEN), swap(db, "TOP", 1))
    assert (made.status, made.amount) == ("due", usd("10.82"))  # 19.66 x 31.01 / 20, less 19.66
    db.staff.mark_paid(made.id, charge="C3", method="amex")
    assert [(one.id, one.sku, one.quantity) for one in db.orders.find("A-1").lines][:2] == [
        ("L1", "MID", 2),
        ("L1.2", "TOP", 1),
    ]
    assert not Ledger.of(db.orders.find("A-1")).overcharged
    amend(db, cancellation(db))
    assert paid_out(db) == [("C1", "$25.00"), ("C2", "$47.99"), ("C3", "$10.82")]


@pytest.mark.parametrize("is_shown", [False, True])
def test_a_changed_item_is_returned_for_what_it_really_cost_whatever_the_export_says(db, is_shown):
    made = amend(stocked(db, OPEN), swap(db, "LOW"))
    assert made.amount == usd("-19.56")
    theirs = evolve(SHIPPED.lines[0], sku="LOW")
    shown = evolve(
        SHIPPED, lines=(theirs, SHIPPED.lines[1]), payments=(*OPEN.payments, refund("19.56", made.id))
    )
    db.orders.load([shown if is_shown else SHIPPED])
    now = db.orders.find("A-1")
    assert PolicyEngine(SHOP).adjudicate(now, [ReturnItem("L1", "too_small")], TODAY).refund == usd("39.43")
    assert (Ledger.of(now).refunded, Ledger.of(now).overcharged) == (usd("19.56"), usd(0))


@pytest.mark.parametrize(("is_named", "left"), [(True, 14), (False, 0)])
def test_an_export_that_drops_a_cancelled_line_cancels_no_other_and_only_a_named_refund_is_ours(
    db, is_named, left
):
    made = amend(stocked(db, OPEN), cancellation(db, "L1"))
    rest, listed = evolve(OPEN.lines[1], id="L1"), refund("58.99", made.id if is_named else "re_77")
    db.orders.load([evolve(OPEN, lines=(rest,), discount=usd(1), payments=(*OPEN.payments, listed))])
    assert cancellation(db).refund == usd(left)


def test_an_older_export_does_not_reopen_a_shipped_order(db):
    quoted = cancellation(stocked(db, OPEN))
    db.orders.load([evolve(OPEN, stage="shipped")])
    assert db.orders.load([OPEN]).older == ("A-1",)
    assert amend(db, quoted).code == "too_late"


def test_an_exchange_refunds_on_receipt_and_does_not_cut_a_return_beside_it(db):
    verdict = PolicyEngine(ON_RECEIPT).adjudicate(SHIPPED, [ReturnItem("L2", "too_small")], TODAY)
    back = stocked(db, SHIPPED).refunds.refund("r", verdict, TODAY, NOON)
    made = amend(db, swap(db, "LOW", 2, ON_RECEIPT))
    assert (made.status, paid_out(db)) == ("authorised", [])
    assert db.staff.receive_exchange(made.id).status == "completed"
    assert db.staff.receive(back.id).amount == usd(9)
    assert paid_out(db) == [("C1", "$13.04"), ("C1", "$9.00")]


def test_overdue_money_is_refused_before_any_sweep(db, clock):
    stocked(db, SHIPPED)
    unpaid = amend(db, swap(db, "TWO-B", line="L2"))
    clock.wait(days=8)
    with refused("not_open", "undone"):
        db.staff.mark_paid(unpaid.id)
    assert stock(db) == {one.sku: one.stock for one in VARIANTS}


def test_a_replacement_takes_its_reason_in_any_case():
    item = SwapItem("L1", "MID", 1, "Damaged")
    assert judge_exchange(SHOP, SHIPPED, [item], VARIANTS, TODAY).codes == ()


def test_an_unpaid_swap_is_undone_and_a_paid_one_that_lapses_is_paid_back(db, clock):
    stocked(db, SHIPPED)
    unpaid, paid = amend(db, swap(db, "TWO-B", line="L2")), amend(db, swap(db, "TOP", 1, ON_RECEIPT))
    db.staff.mark_paid(paid.id, charge="C9")
    clock.wait(days=7)
    assert db.sweep().lapsed == ()
    clock.wait(days=1)
    assert db.sweep().lapsed == (unpaid.id,)
    clock.wait(days=7)
    assert db.sweep().lapsed == (paid.id,)
    assert stock(db) == {one.sku: one.stock for one in VARIANTS}
    assert (paid_out(db), db.orders.find("A-1")) == ([("C9", "$10.82")], SHIPPED)
    with refused("not_open", "undone"):
        db.staff.mark_paid(unpaid.id)
    events = []
    db.events.deliver(events.append)
    assert [(one["type"], one["data"]["id"]) for one in events] == [
        ("exchange.authorised", paid.id),
        ("exchange.undone", unpaid.id),
        ("exchange.lapsed", paid.id),
    ]


@pytest.mark.parametrize("how", ["load", "update"])
def test_a_swap_comes_off_every_count_until_one_has_seen_it(db, how):
    first, second = amend(stocked(db, OPEN), swap(db, "LOW", 1)), amend(db, swap(db, "LOW", 1))

    def left_after(count, *seen):
        getattr(db.products, how)([evolve(VARIANTS[1], stock=count, amendment_ids=seen)])
        return stock(db)["LOW"]

    assert [left_after(3), left_after(2), left_after(7)] == [1, 0, 5]
    assert [left_after(3, first.id), left_after(3, second.id.lower()), left_after(3)] == [2, 3, 3]


def test_an_open_swap_that_a_count_has_seen_is_not_taken_off_again(db):
    made = amend(stocked(db, SHIPPED), swap(db, "LOW", 2, ON_RECEIPT))
    db.products.update([evolve(VARIANTS[1], stock=1, amendment_ids=(made.id,))])
    db.staff.receive_exchange(made.id)
    assert stock(db)["LOW"] == 1


def test_a_recount_has_seen_every_completed_swap(db):
    amend(stocked(db, OPEN), swap(db, "LOW", 1))
    db.products.load(VARIANTS, recount=True)
    assert stock(db)["LOW"] == 3


def test_a_unit_that_a_change_took_goes_back_if_it_never_leaves(db):
    amend(stocked(db, OPEN), swap(db, "LOW"))
    db.staff.mark_paid(amend(db, swap(db, "TOP", 1)).id)
    assert (stock(db)["LOW"], stock(db)["TOP"]) == (1, 0)
    amend(db, cancellation(db))
    assert stock(db) == {variant.sku: variant.stock for variant in VARIANTS}


def test_a_price_that_moves_after_the_quote_is_refused(db):
    quoted = swap(stocked(db, OPEN), "LOW", 1)
    db.products.load([evolve(one, price=19) if one.sku == "LOW" else one for one in VARIANTS])
    assert amend(db, quoted).code == "order_changed"


STEPS = st.tuples(
    st.sampled_from(
        ["swap"] * 4
        + ["staff"] * 4
        + ["cancel", "return", "return", "address", "ship", "reload", "wait", "stale"]
    ),
    st.sampled_from(["A-1", "A-2"]),
    st.integers(0, 10_000),
)


@settings(max_examples=60)
@given(st.lists(STEPS, min_size=12, max_size=30), st.sampled_from([SHOP, ON_RECEIPT]), st.booleans())
def test_no_sequence_of_jobs_overpays_uses_a_unit_twice_or_oversells(steps, policy, reviews):
    clock, policy = Clock(), evolve(policy, review_above={"USD": 15} if reviews else {})
    exported, quotes = {"A-1": OPEN, "A-2": evolve(SHIPPED, id="A-2")}, []
    with stocked(Database(clock=clock), *exported.values()) as db:
        for action, order_id, number in steps:
            now, staff = db.orders.find(order_id), db.staff
            one = now.lines[number % len(now.lines)]
            units = (None, 1, 2)[number // 7 % 3]
            if action == "swap":
                skus = ["TWO-B"] if one.id == "L2" else ["MID", "LOW", "TOP"]
                quotes.append(swap(db, skus[number // 31 % len(skus)], units, policy, one.id, order_id))
            elif action == "cancel":
                quotes.append(cancellation(db, *[one.id] * bool(units), order_id=order_id))
            elif action == "address":
                quotes.append(judge_address_change(policy, now, Address("2 New Road")))
            elif action == "return":
                verdict = PolicyEngine(policy).adjudicate(now, [ReturnItem(one.id, "damaged", units)], TODAY)
                db.refunds.refund(next(KEYS), verdict, TODAY, NOON)
            elif action == "staff":
                moves = [
                    staff.approve_amendment,
                    staff.mark_paid,
                    staff.receive_exchange,
                    staff.reject_amendment,
                ]
                todo = [(move, it.id) for it in staff.amendments() if it.is_open for move in moves]
                moves = [staff.approve, staff.receive, staff.reject]
                todo += [(move, it.id) for it in staff.returns() if it.is_open for move in moves]
                for move, subject in todo[number % (len(todo) or 1) :][:2]:
                    with suppress(RuleError):
                        move(subject)
            elif action == "wait":
                clock.wait(days=8)
                db.sweep()
            elif action in ("ship", "reload"):
                exported[order_id] = evolve(SHIPPED, id=order_id) if action == "ship" else exported[order_id]
                stocked(db, *exported.values())
            if quotes and action in ("swap", "cancel", "address", "stale"):
                amend(db, quotes[number % len(quotes) if action == "stale" else -1])
            check_books(db)


def check_books(db):
    amendments, payouts = db.staff.amendments(), db.staff.payouts()
    taken, swapped_in = Counter(), defaultdict(Counter)
    for made in amendments:
        if made.status == "completed" and made.kind != "exchange":
            for changed in made.change.lines:
                if not (changed.new and changed.new.sku == changed.sku):
                    swapped_in[made.change.order] -= Counter({changed.sku: changed.quantity})
            swapped_in[made.change.order] += made.change.stock
        elif made.stands:
            taken += made.change.stock
    taken += sum(swapped_in.values(), Counter())
    assert stock(db) == {one.sku: one.stock - taken[one.sku] for one in VARIANTS}
    for order_id in ("A-1", "A-2"):
        ours = [one for one in amendments if one.change.order == order_id]
        left = Counter(
            {it.id: it.amount.minor for it in (*OPEN.payments, *(one.payment for one in ours)) if it}
        )
        for one in payouts:
            left[one.charge] -= one.amount.minor * (one.order == order_id)
        assert min(left.values()) >= 0
        used = sum(
            (one.units for one in db.refunds.returns(order_id) if one.is_open or one.status == "refunded"),
            Counter(),
        )
        for one in ours:
            for it in one.change.lines if one.stands and one.kind != "item_change" else ():
                used[it.line.id] += it.quantity
        now = db.orders.find(order_id)
        assert used <= Counter({one.id: one.quantity for one in now.lines})
        assert sum(one.quantity for one in now.lines) == 4
        assert not Ledger.of(now).overcharged
        if now.stage == "cancelled":
            assert not any(left.values())

from fractions import Fraction

import pytest
from attrs import evolve
from hypothesis import given, strategies as st

from frontdesk.domain import (
    Address,
    Amendment,
    Denial,
    Ledger,
    Money,
    SwapItem,
    Variant,
    amended,
    change_objection,
    judge_address_change,
    judge_cancellation,
    judge_exchange,
    judge_item_change,
)
from frontdesk.domain.policy_rules import JOBS, PolicyRule, When
from tests.domain.builders import POLICY, TODAY, charge, line, order, refund, refused, usd

SHOP = evolve(POLICY, jobs=JOBS)
VARIANTS = [
    Variant("OLD", "Item L1", ("old",), 100, 1),
    Variant("LOW", "Item L1", ("low",), 75, 9),
    Variant("TOP", "Item L1", ("top",), 120, 1),
    Variant("GONE", "Item L1", ("gone",), 100, 0),
    Variant("ELSE", "Another thing", (), 100, 5),
]
OPEN = {"delivered": None, "stage": "open"}


def exchange(sku, bought=None, policy=SHOP, variants=VARIANTS, reason=None, rules=(), **more):
    sold = order(bought or line(sku="OLD"), **more)
    return judge_exchange(policy, sold, [SwapItem("L1", sku, reason=reason)], variants, TODAY, rules=rules)


@pytest.mark.parametrize(
    ("bought", "sku", "difference"),
    [
        (line(sku="OLD", discount=usd(20), tax=usd(8)), "low", "-22.00"),
        (line(sku="OLD", discount=usd(20), tax=usd(8)), "TOP", "17.60"),
        (line("60", sku="OLD"), "OLD", "0"),  # a replacement
        (line("60", sku="RETIRED"), "LOW", "15.00"),
        (line("0", sku="OLD"), "LOW", "75.00"),
        (line("0", sku="OLD"), "OLD", "0"),
        (line(options=("Old",)), "LOW", "-25.00"),
    ],
)
def test_the_difference(bought, sku, difference):
    assert exchange(sku, bought).amount == usd(difference)


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (exchange("ELSE"), "other_product"),
        (exchange("GONE"), "out_of_stock"),
        (exchange("TOP", line(quantity=2, sku="OLD")), "out_of_stock"),
        (exchange("OLD", reason="too_small"), "same_variant"),
        (exchange("LOW", policy=POLICY), "job_off"),
        (exchange("LOW", policy=evolve(SHOP, window_days={"default": 9})), "window_expired"),
        (
            exchange("LOW", policy=evolve(SHOP, rules=[PolicyRule("no", When(), deny="No.")])),
            "denied_by_rule",
        ),
        (exchange("LOW", rules=[lambda *_: Denial("worn", "It was worn.")]), "worn"),
        (exchange("LOW", line(sku="OLD", final_sale=True)), "final_sale"),
        (exchange("LOW", line(sku="OLD", returned=1)), "already_returned"),
        (exchange("LOW", **OPEN), "not_delivered"),
        (exchange("LOW", payments=[charge(100), refund(100)]), "nothing_left_to_refund"),
        (
            exchange("LOW", line(sku="RETIRED"), variants=[evolve(VARIANTS[1], currency="JPY")]),
            "other_currency",
        ),
        (judge_cancellation(SHOP, order(delivered=None)), "too_late"),
        (judge_cancellation(SHOP, order(delivered=None, stage="packing")), "too_late"),
        (judge_cancellation(SHOP, order(**OPEN), ["L1", "L7"]), "unknown_line"),
        (
            judge_item_change(SHOP, order(line(sku="OLD"), **OPEN), [SwapItem("L1", "OLD")], VARIANTS),
            "same_variant",
        ),
        (judge_address_change(SHOP, order(**OPEN), Address("1 Road")), "other_country"),
        (
            judge_address_change(SHOP, order(ship_to=Address(country="US"), **OPEN), Address(country="CA")),
            "other_country",
        ),
    ],
)
def test_a_denial_names_its_code_and_moves_nothing(change, code):
    assert (change.codes, change.lines, change.payouts, change.address) == ((code,), (), (), None)
    assert change_objection(order(), change) == "denied"


def test_a_cancellation_is_cut_to_what_is_left():
    change = judge_cancellation(SHOP, order(payments=[charge(100), refund(30)], **OPEN))
    assert (change.refund, change.codes) == (usd(70), ("capped_at_paid",))


def test_an_exchange_needs_its_review_its_money_and_its_goods():
    policy = evolve(SHOP, refund_on="receipt", review_reasons=("damaged",))
    made = Amendment.open("EXC-1", exchange("TOP", policy=policy, reason="damaged"), order(), TODAY)
    with refused("in_review", "approve it first"):
        made.mark_paid()
    due = made.approve(TODAY)
    assert [one.status for one in (due, due.receive(), due.mark_paid())] == ["due", "due", "authorised"]
    assert due.receive().mark_paid() == due.mark_paid().receive()
    with refused("not_open", "completed"):
        due.receive().mark_paid().end("rejected")


@st.composite
def open_orders(draw):
    lines = []
    for number in range(1, draw(st.integers(1, 3)) + 1):
        price, tax = (Money(draw(st.integers(least, 9999)), "USD") for least in (100, 0))
        lines.append(line(price.amount, draw(st.integers(1, 4)), f"L{number}", tax=tax, sku="OLD"))
    made = order(
        *lines,
        discount=Money(draw(st.integers(0, 99)), "USD"),
        shipping=usd(5),
        prices_include_tax=draw(st.booleans()),
        **OPEN,
    )
    return evolve(made, payments=[charge(Ledger.of(made).total.amount)])


@given(open_orders(), st.data())
def test_however_an_order_is_changed_and_cancelled_the_refunds_add_up_to_what_was_paid(sold, data):
    made, variants = [], [evolve(one, stock=99) for one in VARIANTS[:3]]

    def make(change):
        now = amended(sold, made)
        assert change_objection(now, change, variants, made) is None
        assert not change.is_capped
        opened = Amendment.open(f"CHG-{len(made)}", change, now, TODAY)
        made.append(opened.mark_paid() if change.due else opened)

    for _ in range(data.draw(st.integers(0, 3))):
        now = amended(sold, made)
        one = data.draw(st.sampled_from(now.lines))
        new = data.draw(st.sampled_from([it for it in variants if it.sku != one.sku]))
        change = judge_item_change(
            SHOP, now, [SwapItem(one.id, new.sku, data.draw(st.integers(1, one.quantity)))], variants
        )
        paid = change.lines[0].paid
        old_prices = (next(it.price for it in variants if it.sku == one.sku), one.unit_price.amount)
        ways = [(paid.times(Fraction(new.price) / Fraction(old)) - paid).minor for old in old_prices]
        assert change.amount.minor == (min(ways, key=abs) if ways[0] * ways[1] > 0 else 0)
        make(change)
    for one in data.draw(st.permutations(amended(sold, made).lines)):
        make(judge_cancellation(SHOP, amended(sold, made), [one.id]))
    paid = sum((one.change.due for one in made), sold.payments[0].amount)
    assert Money.sum((one.refund for one in made), "USD") == paid
    assert [bool(one.change.shipping) for one in made] == [False] * (len(made) - 1) + [True]


@pytest.mark.parametrize(
    ("sold_at", "old_now", "new_now", "difference"),
    [
        (100, 60, 100, 0),  # the old size went on sale
        (100, 120, 120, 0),  # both went up
        (100, 70, 70, 0),  # both came down
        (100, 60, 80, 0),  # the two ways disagree on who owes
        (100, 80, 120, 20),
        (100, 125, 150, 20),
        (100, 125, 75, -25),
        (100, 80, 60, -25),
        (100, 0, 75, -25),
    ],
)
def test_a_price_that_moved_after_the_sale_is_held_against_no_one(sold_at, old_now, new_now, difference):
    variants = [evolve(VARIANTS[0], price=old_now), evolve(VARIANTS[1], price=new_now)]
    assert exchange("LOW", line(sold_at, sku="OLD"), variants=variants).amount == usd(difference)


def test_a_variant_listed_at_zero_has_no_price():
    assert exchange("LOW", variants=[VARIANTS[0], evolve(VARIANTS[1], price=0)]).codes == ("other_currency",)

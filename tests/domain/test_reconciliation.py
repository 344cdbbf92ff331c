import pytest
from attrs import evolve
from hypothesis import given, strategies as st

from frontdesk.domain import Ledger, Return
from frontdesk.domain.reconciliation import reconcile
from tests.domain.builders import TODAY, charge, item, judge, line, order, refund, usd

RMA = "RMA-100000"
CHARGES = [charge(15, "C1", "gift card"), charge(185, "C2")]


def export(returned=0, refunds=(), ids=(), **more):
    lines = line("20", 10, returned=returned, return_ids=ids)
    return order(lines, payments=[*CHARGES, *refunds], **more)


def opened(exported, earlier=(), units=1, reason="too_small", **policy):
    now = reconcile(exported, earlier)
    verdict = judge(now.order, item(quantity=units, reason=reason), **policy)
    return [*earlier, (Return.open(f"RMA-{100000 + len(earlier)}", verdict, TODAY), now.baseline)]


def figures(exported, returns):
    now = reconcile(exported, returns)
    return now.order.lines[0].returned, Ledger.of(now.order).refunded, [one.unmatched for one in now.returns]


@pytest.mark.parametrize(
    "tomorrow",
    [
        export(),
        export(1, [refund(20, "re_rma-100000")], [RMA]),
        export(1, [refund(15, f"{RMA}-1", "gift card"), refund(5, f"{RMA}-2")], [RMA]),
        export(1, [refund(15, RMA, "gift card")], [RMA]),
        export(0, [refund(20, RMA)]),
        export(0, [refund(20, RMA, status="failed")]),
        export(1, ids=[RMA]),
        export(1, [refund(20, RMA)], ids=[RMA]),
    ],
)
def test_a_return_that_can_be_told_counts_once(tomorrow):
    assert figures(tomorrow, opened(export())) == (1, usd(20), [False])


@pytest.mark.parametrize(
    ("tomorrow", "units", "refunded"),
    [
        (export(1), 2, 20),
        (export(1, [refund(20, RMA)]), 2, 20),
        (export(0, [refund(20, "re_77")]), 1, 40),
        (export(1, [refund(20, f"{RMA}7")]), 2, 40),
        (export(1, [refund(20, RMA), refund(20, "in-store")]), 2, 40),
        (export(10), 10, 20),
    ],
)
def test_a_return_that_cannot_be_told_is_added_and_marked(tomorrow, units, refunded):
    assert figures(tomorrow, opened(export())) == (units, usd(refunded), [True])


def test_what_the_export_showed_beforehand_is_never_taken_for_ours():
    old = [refund(20, "last-month")]
    returns = opened(export(1, old))
    for tomorrow in (
        export(1, old),
        export(1, [*old, refund(20, RMA)]),
        export(2, [*old, refund(20, RMA)], [RMA]),
    ):
        assert figures(tomorrow, returns) == (2, usd(40), [False])


def test_one_unit_in_the_export_is_not_taken_for_two_returns():
    returns = opened(export(), opened(export()))
    for refunds in ([refund(20, RMA)], [refund(20, RMA), refund(20, "RMA-100001")]):
        assert figures(export(1, refunds, [RMA]), returns) == (2, usd(40), [False, False])


def test_an_open_return_is_pending_on_its_charges_until_it_ends():
    exported = export(shipping=usd(5))
    ((waiting, baseline),) = opened(exported, reason="damaged", refund_on="receipt")
    now = reconcile(exported, [(waiting, baseline)]).order
    assert [(one.status, one.reverses, one.amount) for one in now.payments[2:]] == [
        ("pending", "C1", usd(15)),
        ("pending", "C2", usd(10)),
    ]
    assert now.shipping_refunded
    assert reconcile(exported, [(waiting.cancel(), baseline)]).order == exported


def test_a_return_that_ended_unpaid_is_not_freed_if_the_shop_paid_it():
    ((waiting, baseline),) = opened(export(), refund_on="receipt")
    assert figures(export(0, [refund(20, RMA)]), [(waiting.reject(), baseline)]) == (1, usd(20), [True])


@given(st.lists(st.tuples(st.sampled_from(["ours", "ours", "theirs"]), st.integers(0, 4)), max_size=5))
def test_no_export_makes_room_for_more_and_any_excess_is_marked(history):
    """Our returns reach the export not at all, as money, as units, as both, or as both under another id."""
    exported, returns = export(), []
    for number, (whose, how) in enumerate(history):
        name, units, money = f"other-{number}", 1, True
        if whose == "ours":
            if judge(reconcile(exported, returns).order, item(quantity=1)).refund != usd(20):
                return
            returns = opened(exported, returns)
            name, units, money = returns[-1][0].id if how < 4 else name, int(how >= 2), how in (1, 3, 4)
        payments = [*exported.payments, *[refund(20, name)] * money]
        exported = evolve(export(exported.lines[0].returned + units), payments=payments)

        counted, refunded, unmatched = figures(exported, returns)
        assert refunded >= usd(20 * (number + 1))
        assert counted >= number + 1
        assert any(unmatched) or (counted <= number + 1 and refunded == usd(20 * (number + 1)))


@pytest.mark.parametrize(("refund_on", "status"), [("approval", "succeeded"), ("receipt", "pending")])
def test_a_return_stands_among_the_payments_as_paid_or_pending(refund_on, status):
    added = reconcile(export(), opened(export(), refund_on=refund_on)).order.payments[2:]
    assert [(one.id, one.status, one.reverses) for one in added] == [
        (RMA, status, "C1"),
        (f"{RMA}/2", status, "C2"),
    ]


@pytest.mark.parametrize("listed", [refund(3, RMA, "cash", reverses="C2"), refund(3, RMA, "visa 4242")])
def test_a_refund_listed_in_part_leaves_the_rest_on_the_right_charges(listed):
    added = reconcile(export(1, [listed]), opened(export())).order.payments[3:]
    assert {one.reverses: one.amount for one in added} == {"C1": usd(15), "C2": usd(2)}


def test_several_returns_of_one_line_are_each_recognised():
    both = opened(export(), opened(export()))
    tomorrow = export(2, [refund(20, RMA), refund(20, "RMA-100001")], [RMA, "RMA-100001"])
    assert figures(tomorrow, both) == (2, usd(40), [False, False])
    third = opened(tomorrow, both)
    assert third[-1][1].others == {"L1": 0}


def test_a_cancelled_return_is_unmatched_only_if_the_export_names_it():
    ((ours, baseline),) = opened(export(), refund_on="receipt")
    cancelled = [(ours.cancel(), baseline)]
    assert [figures(now, cancelled)[2] for now in (export(), export(1, ids=[RMA]))] == [[False], [True]]


MUG, JUG = line("30"), line("20", id="L2")


def pair(mug=0, jug=0, refunds=(), **more):
    lines = evolve(MUG, returned=mug), evolve(JUG, returned=jug)
    return order(*lines, payments=[charge(50), *refunds], **more)


@pytest.mark.parametrize(
    "tomorrow",
    [
        pair(1, 0, [refund(30, "re_77")]),
        pair(1, 0, [refund(10, "re_77"), refund(20, "re_78")]),
        pair(1, 1, [refund(30, "total")], returns_estimated=True),
        pair(0, 1, [refund(30, "total")], returns_estimated=True),
    ],
)
def test_a_refund_of_the_same_amount_may_be_the_shops_own_and_frees_nothing(tomorrow):
    assert figures(tomorrow, opened(pair())) == (1, usd(60), [True])
    assert judge(reconcile(tomorrow, opened(pair())).order, item("L2")).decision == "deny"


def test_our_named_refund_of_a_whole_line_leaves_the_other_item_whole():
    now = reconcile(pair(1, 0, [refund(30, RMA)]), opened(pair()))
    assert (judge(now.order, item("L2")).refund, now.returns[0].unmatched) == (usd(20), False)


@pytest.mark.parametrize(
    ("tomorrow", "refunded"),
    [
        (pair(0, 0, [refund(30, "goodwill")]), 60),
        (pair(1, 0, [refund(29, "re_77")]), 59),
        (pair(0, 1, [refund(20, "total")], returns_estimated=True), 50),
    ],
)
def test_a_refund_that_differs_from_ours_is_not_taken_for_it(tomorrow, refunded):
    assert figures(tomorrow, opened(pair())) == (1, usd(refunded), [True])


def test_a_running_total_of_refunds_may_be_ours_only_once_it_has_grown():
    def day(units):
        return export(units, [refund(20 * units, "total")], returns_estimated=True)

    returns = opened(day(1))
    assert figures(day(1), returns) == (2, usd(40), [False])
    assert figures(day(2), returns) == (3, usd(60), [True])


@pytest.mark.parametrize("described", [True, False], ids=["new baseline", "first format"])
def test_a_return_follows_its_item_when_line_ids_shift(described):
    ((ours, baseline),) = opened(pair())
    returns = [(ours, baseline if described else evolve(baseline, lines=()))]
    shifted = evolve(pair(), lines=[evolve(JUG, id="L1"), evolve(MUG, id="L2")])
    assert [one.returned for one in reconcile(shifted, returns).order.lines] == [0, 1]
    renamed = evolve(pair(), lines=[evolve(MUG, name="Cup"), JUG])
    assert [one.returned for one in reconcile(renamed, returns).order.lines] == [1, 0]


def test_lines_of_one_name_are_told_apart_by_their_options():
    blue, red = line(options=["blue"]), line(options=["red"])
    returns = opened(order(blue, evolve(red, id="L2")))
    assert [one.returned for one in reconcile(order(red, evolve(blue, id="L2")), returns).order.lines] == [
        0,
        1,
    ]

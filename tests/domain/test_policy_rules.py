from datetime import date, timedelta
from itertools import product

import pytest
from attrs import evolve
from hypothesis import given, settings, strategies as st

from frontdesk.domain import (
    Address,
    Denial,
    PolicyEngine,
    PolicyRule as Rule,
    Return,
    ReturnItem,
    Review,
    When,
)
from frontdesk.domain.line_terms import line_terms
from frontdesk.domain.rule_checks import never_applies
from tests.domain.builders import PLACED, POLICY, TODAY, item, judge, line, order, refused, usd
from tests.domain.strategies import orders, requests
from tests.domain.test_return_properties import money_left

DAY = timedelta(1)
FEWER = settings(max_examples=settings().max_examples // 2)


def under(rules, bought, *items, today=TODAY, **policy):
    engine = PolicyEngine(evolve(POLICY, rules=rules, **policy))
    return engine.adjudicate(bought, items or [item()], today)


@pytest.mark.parametrize(
    ("meets", "fails"),
    [
        (When(reason=["Too_Small"]), When(reason=["too_large"])),
        (When(category=["TOYS", "gear"]), When(category=["gear"])),
        (When(tag=["vip"]), When(tag=["vi"])),
        (When(country=["us"]), When(country=["or"])),
        (When(country=["United States"]), When(country=["United Kingdom"])),
        (When(region=["or"]), When(region=[])),
        (When(opened=False), When(opened=True)),
        (When(placed_from=PLACED), When(placed_from=PLACED + DAY)),
        (When(placed_to=PLACED), When(placed_to=PLACED - DAY)),
        (When(whole_order=True), When(whole_order=False)),
        (When(), When(tag=["vip"], opened=True)),
    ],
)
def test_each_condition(meets, fails):
    bought = order(line(category="Toys"), tags=["new", "VIP"], ship_to=Address(region="OR", country="US"))
    verdict = under([Rule("fails", fails, fee_percent=50), Rule("meets", meets, fee_percent=10)], bought)
    assert (verdict.refund, verdict.rules) == (usd(90), ("meets",))


def test_each_setting_comes_from_the_first_rule_that_sets_it():
    rules = [Rule("a", fee_percent=0), Rule("b", fee_percent=9), Rule("c", fee={"USD": 5}, window_days=3)]
    verdict = under(rules, order(), today=date(2027, 7, 8))
    assert (verdict.refund, verdict.rules) == (usd(100), ("a", "c"))
    assert {(one.setting, one.rule) for one in verdict.settings} == {("fee", "a"), ("window", "c")}


@pytest.mark.parametrize(
    ("setting", "rolls", "last"),
    [
        ({"window_days": 12}, False, date(2027, 7, 17)),
        ({"window_days": 12}, True, date(2027, 7, 19)),
        ({"window_days": 13}, True, date(2027, 7, 19)),
        ({"window_days": 11}, True, date(2027, 7, 16)),
        ({"window_days": 12, "window_from": "purchase"}, False, date(2027, 7, 13)),
        ({"window_ends": date(2028, 1, 15)}, True, date(2028, 1, 17)),
    ],
)
def test_a_windows_last_day(setting, rolls, last):
    rules = [Rule("r", **setting)]
    assert under(rules, order(), today=last, weekend_rolls=rolls).decision == "approve"
    late = under(rules, order(), today=last + DAY, weekend_rolls=rolls)
    assert (late.codes, late.denied[0].window.ends, late.rules) == (("window_expired",), last, ("r",))


@pytest.mark.parametrize(
    ("fee", "reason", "refund"),
    [
        ({"USD": 45}, "too_small", 110),
        ({"USD": 145}, "too_small", 0),
        ({"USD": 45}, "damaged", 200),
        ({"EUR": 45}, "too_small", 200),
    ],
)
def test_a_flat_fee(fee, reason, refund):
    assert under([Rule("r", fee=fee)], order(line(quantity=2)), item(reason=reason)).refund == usd(refund)


def test_the_whole_order_is_every_unit_in_one_request_and_all_allowed():
    rules = [Rule("all", When(whole_order=True), refund_shipping=True)]

    def shipping(second, *items):
        return under(rules, order(line(quantity=2), second, shipping=usd(7)), *items).shipping

    assert shipping(line(id="L2"), item(), item("L2")) == usd(7)
    assert shipping(line(id="L2"), item(quantity=1), item(quantity=1, reason="too_large"), item("L2")) == usd(
        7
    )
    assert not shipping(line(id="L2"), item(quantity=1), item("L2"))
    assert not shipping(line(id="L2", final_sale=True), item(), item("L2"))
    assert not shipping(line(id="L2", quantity=2, returned=1), item(), item("L2"))


@pytest.mark.parametrize(("when", "short"), [(When(whole_order=True), "3.28"), (When(), "10.28")])
def test_a_short_receipt_keeps_the_flat_fee_and_only_the_shipping_that_it_earns(when, short):
    bought = order(line("4", 3, discount=usd(2)), shipping=usd(7))
    verdict = under([Rule("r", when, refund_shipping=True, fee={"USD": "0.05"})], bought, refund_on="receipt")
    made = Return.open("RMA-1", verdict, TODAY)
    assert (made.shipping, made.receive(bought).capped(bought).amount) == (usd(7), usd("16.85"))
    assert made.receive(bought, {"L1": 1}).amount == usd(short)


def test_a_rule_can_turn_off_what_the_policy_gives():
    rules = [Rule("r", refund_shipping=False, review=False)]
    verdict = under(rules, order(shipping=usd(7)), item(reason="damaged"), review_reasons=["damaged"])
    assert (verdict.refund, verdict.needs_review) == (usd(100), False)
    assert Return.open("RMA-1", verdict, TODAY).shipping == usd(0)


def test_a_line_is_denied_whole_if_any_of_its_reasons_is():
    rules = [Rule("guarantee", When(reason=["damaged"]), allow_final_sale=True)]
    bought, faulty = order(line(quantity=2, final_sale=True)), item(quantity=1, reason="damaged")
    assert under(rules, bought, faulty).refund == usd(100)
    assert under(rules, bought, faulty, item(quantity=1)).codes == ("final_sale",)


def test_a_line_that_has_gone_back_is_denied_alike_in_any_sequence():
    rules = [Rule("guarantee", When(reason=["damaged"]), window_days=700)]
    gone, items = order(line(returned=1)), [item(), item(reason="damaged")]
    assert under(rules, gone, *items) == under(rules, gone, *reversed(items))


def test_denials_by_rule_and_by_jobs():
    assert under([Rule("r", deny="No.")], order()).denied[0].why == "No."
    assert under([Rule("r", jobs=["exchange"])], order()).codes == ("job_off",)
    assert under([], order(), jobs=["cancel"]).codes == ("job_off",)


def test_a_reason_must_be_the_policys():
    assert under([], order(), item(reason="Late"), reasons={"late": "too late"}).lines[0].label == "too late"
    assert under([], order(), item(reason="not_given"), ask_reason=False).refund == usd(100)
    for reason in ("late", "not_given"):
        with refused("unknown_reason", f"{reason!r} is not a reason. There are: damaged, w"):
            under([], order(), item(reason=reason))


def test_a_customer_can_say_that_an_item_was_opened_but_cannot_unsay_it():
    assert judge(
        order(line(category="electronics")), ReturnItem("L1", "too_small", opened=True)
    ).refund == usd(85)
    assert judge(order(line(category="electronics", opened=True))).refund == usd(85)


def test_a_shops_own_rule_can_send_to_review_and_a_later_one_still_denies():
    def look(*_):
        return Review("often")

    verdict = judge(order(), rules=[look])
    assert (verdict.decision, verdict.codes, verdict.needs_review) == (
        "approve",
        ("often", "staff_review"),
        True,
    )
    assert judge(order(), rules=[look, lambda *_: Denial("no", "No.")]).codes == ("no",)


@pytest.mark.parametrize(
    ("keys", "code", "words"),
    [
        ({"window_days": 1, "window_ends": TODAY}, "bad_window", "not both"),
        ({"window_from": "purchase"}, "bad_window", "needs window_days"),
        ({"window_days": -1}, "bad_window", "from 0"),
        ({"fee_percent": 1, "fee": {"USD": 1}}, "bad_fee", "not both"),
        ({"fee_percent": 101}, "bad_percent", "0 to 100"),
        ({"fee": {"USD": -1}}, "negative_amount", "negative"),
        ({"jobs": ["repair"]}, "unknown_job", "repair"),
        ({"when": When(whole_order=True), "window_days": 1}, "bad_rule", "cannot set window"),
        ({"when": When(whole_order=False), "deny": "No."}, "bad_rule", "cannot set deny"),
        ({"when": When(reason=["late"])}, "unknown_reason", "late"),
        ({"name": "first"}, "bad_rule", "Two rules"),
    ],
)
def test_a_rule_that_cannot_be_written_so(keys, code, words):
    with refused(code, words):
        evolve(POLICY, rules=[Rule("first"), Rule(**{"name": "r", **keys})])


# Properties


def some(*words):
    return st.none() | st.lists(st.sampled_from(words), min_size=1, unique=True)


def policy_rules(whens, **settings):
    keys = st.fixed_dictionaries({"when": whens}, optional=settings)
    return st.lists(keys, max_size=5).map(lambda every: [Rule(f"r{n}", **one) for n, one in enumerate(every)])


MAYBE = st.sampled_from([None, None, True, False])
DAYS = st.sampled_from([None, None, PLACED, PLACED + DAY])
WHENS = st.builds(When, reason=some("damaged", "too_small"), opened=MAYBE)
RULES = policy_rules(
    WHENS,
    window_days=st.integers(0, 40),
    fee=st.just({"USD": 45, "JPY": 9000, "KWD": "0.005"}),
    allow_final_sale=st.booleans(),
    refund_shipping=st.booleans(),
    review=st.booleans(),
)


@FEWER
@given(RULES, orders(), st.data())
def test_no_rules_pay_more_than_was_paid_and_only_those_named_matter(rules, bought, data):
    request = data.draw(requests(bought))
    verdict = under(rules, bought, *request)
    assert 0 <= verdict.refund.minor <= money_left(bought)
    for one in verdict.lines:
        assert 0 <= one.fee.minor <= (0 if one.sellers_fault else one.goods.minor)
    assert (
        under([rule for rule in rules if rule.name in verdict.rules], bought, *reversed(request)) == verdict
    )


@FEWER
@given(
    policy_rules(
        st.builds(
            When, category=some("a", "b"), tag=some("x", "y"), opened=MAYBE, placed_from=DAYS, placed_to=DAYS
        ),
        review=st.booleans(),
        window_days=st.just(9),
    )
)
def test_a_rule_is_said_never_to_apply_exactly_when_no_line_gets_a_setting_from_it(rules):
    policy, applied = evolve(POLICY, rules=rules), set()
    for tags, days in product(([], ["x"], ["y"], ["x", "y"]), range(-1, 3)):
        bought = order(tags=tags, placed=PLACED + DAY * days)
        for category, opened in product("abc", (True, False)):
            applied.update(line_terms(policy, bought, line(category=category, opened=opened)).rules)
    assert {rule.name for rule in rules if not never_applies(policy, rule)} == applied

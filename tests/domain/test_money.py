import pickle
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction

import pytest
from hypothesis import given, strategies as st

from frontdesk.domain import Money, RuleError
from frontdesk.domain.money import exact
from tests.domain.builders import refused, usd
from tests.domain.strategies import currencies, factors

monies = st.builds(Money, st.integers(-(10**15), 10**15), currencies)


@pytest.mark.parametrize(
    ("written", "currency", "minor", "amount", "shown"),
    [
        ("3288.6", "USD", 328860, "3288.60", "$3,288.60"),
        (0, "USD", 0, "0.00", "$0.00"),
        ("-0.01", "EUR", -1, "-0.01", "-€0.01"),
        ("4500.00", "JPY", 4500, "4500", "¥4,500"),
        (Decimal("1.005"), "KWD", 1005, "1.005", "KWD 1.005"),
    ],
)
def test_an_amount_has_its_currencys_digits(written, currency, minor, amount, shown):
    money = Money.of(written, currency)
    assert (money.minor, str(money.amount), str(money)) == (minor, amount, shown)
    assert repr(money) == f"Money.of('{amount}', '{currency}')"


@pytest.mark.parametrize(
    ("amount", "currency", "code", "words"),
    [
        (19.99, "USD", "not_exact", "19.99"),
        (True, "USD", "not_exact", "True"),
        ("ten", "USD", "not_a_number", "ten"),
        ("NaN", "USD", "not_a_number", "NaN"),
        ("1e18", "USD", "number_too_long", "18 digits"),
        ("1e-19", "USD", "number_too_long", "18 digits"),
        ("1.005", "USD", "too_precise", "2 of USD"),
        ("0.5", "JPY", "too_precise", "0 of JPY"),
        ("1", "usd", "unknown_currency", "'usd'"),
        ("1", ["USD"], "unknown_currency", "['USD']"),
    ],
)
def test_what_is_not_exact_money_is_refused(amount, currency, code, words):
    with refused(code, words):
        Money.of(amount, currency)


def test_eighteen_digits_on_either_side_are_kept():
    longest = "9" * 18 + "." + "9" * 18
    assert str(exact(longest)) == longest
    assert exact("1e-18") == Decimal("1e-18")


def test_minor_units_are_whole_and_of_a_known_currency():
    with refused("not_exact", "Money.of"):
        Money(12.5, "USD")
    with refused("unknown_currency", "XYZ"):
        Money(1, "XYZ")


@pytest.mark.parametrize("mix", [Money.__add__, Money.__sub__, Money.__lt__, Money.__ge__])
def test_currencies_never_mix(mix):
    with refused("mixed_currencies", "USD and JPY"):
        mix(usd(1), Money(1, "JPY"))
    with pytest.raises(TypeError, match="only with Money"):
        mix(usd(1), 1)


def test_a_half_is_rounded_up_and_not_to_even():
    halves = [Money(minor, "JPY").times(Fraction(1, 2)).minor for minor in (1, 3, 5, -1)]
    assert halves == [1, 2, 3, -1]
    assert usd("0.10").percent(15) == usd("0.02")


@given(monies, factors)
def test_a_product_agrees_with_decimal_rounding(money, factor):
    assert money.times(factor).minor == (money.minor * factor).quantize(1, ROUND_HALF_UP)


def test_money_is_never_multiplied_by_a_float():
    with refused("not_exact", "1.15"):
        usd(100).times(1.15)


def test_the_hosts_decimal_context_changes_nothing():
    with localcontext(prec=2):
        assert str(usd("1234.56").percent(Decimal("14.75"))) == "$182.10"


@given(monies)
def test_money_survives_serialization_to_the_minor_unit(money):
    assert Money.of(str(money.amount), money.currency) == money == pickle.loads(pickle.dumps(money))


@given(monies, st.lists(st.integers(0, 1000), min_size=1).filter(any))
def test_shares_add_up_and_each_is_within_a_unit_of_its_due(money, weights):
    shares = money.allocate(weights)
    assert Money.sum(shares, money.currency) == money
    for share, weight in zip(shares, weights, strict=True):
        assert abs(share.minor - Fraction(money.minor * weight, sum(weights))) < 1


@pytest.mark.parametrize(
    ("minor", "weights", "shares"),
    [(100, [1, 1, 1], [34, 33, 33]), (10, [1, 2], [3, 7]), (1, [0, 1, 1], [0, 1, 0]), (0, [0, 0], [0, 0])],
)
def test_the_spare_units_go_to_the_largest_remainders_then_the_earliest(minor, weights, shares):
    assert [share.minor for share in Money(minor, "KWD").allocate(weights)] == shares


@pytest.mark.parametrize("weights", [[], [0, 0], [2, -1]])
def test_money_cannot_be_shared_by_no_weight_or_a_negative_one(weights):
    with refused("bad_weights", str(weights)):
        usd(1).allocate(weights)


def test_an_error_keeps_its_code_across_processes():
    error = pickle.loads(pickle.dumps(RuleError("a_code", "Some words.")))
    assert (error.code, str(error)) == error.args == ("a_code", "Some words.")


def test_money_is_multiplied_by_a_count_and_negated():
    price = Money.of("12.30", "USD")
    assert price * 2 == 2 * price == price + price
    assert -price == Money.of("-12.30", "USD")


@pytest.mark.parametrize("factor", [0.5, Decimal("0.5"), True, "2", Money(1, "USD")])
def test_an_operator_never_rounds(factor):
    with pytest.raises(TypeError, match="times, percent or prorate"):
        Money(100, "USD") * factor


def test_prorating_rounds_half_up_once():
    assert Money(1000, "USD").prorate(1, 3) == Money(333, "USD")
    assert Money(-5, "JPY").prorate(Decimal("0.5"), 1) == Money(-3, "JPY")
    assert [Money(999, "KWD").prorate(days, 30).minor for days in (0, 30)] == [0, 999]


@pytest.mark.parametrize(("part", "whole"), [(30, 15), (-1, 30), (0, 0), (0.5, 1)])
def test_a_part_lies_within_its_whole(part, whole):
    with pytest.raises(RuleError):
        Money(100, "USD").prorate(part, whole)

"""Cancellation, capacity and the guest's details."""

from datetime import date, timedelta

import pytest
from hypothesis import given, strategies as st

from frontdesk.domain import CancellationRule, Guest, Tariff
from tests.domain.builders import refused, stay, usd
from tests.domain.strategies import amounts, currencies, percents, stays


@pytest.mark.parametrize(("day", "fee"), [(1, "0"), (3, "0"), (4, "50.01"), (10, "50.01")])
def test_cancelling_is_free_up_to_and_including_the_last_free_day(day, fee):
    rule, booked = CancellationRule(free_days=7, fee_percent=50), stay("2027-08-10", "2027-08-12")
    assert rule.free_until(booked) == date(2027, 8, 3)
    assert rule.fee(booked, usd("100.01"), date(2027, 8, day)) == usd(fee)


def test_a_stay_that_has_begun_cannot_be_cancelled():
    with refused("stay_begun", "August 3, 2027"):
        CancellationRule(0, 100).fee(stay(), usd(100), date(2027, 8, 4))


@given(stays(), st.integers(0, 10), percents, currencies.flatmap(amounts))
def test_cancelling_later_never_costs_less_nor_more_than_the_stay(booked, free_days, percent, total):
    rule = CancellationRule(free_days, percent)
    fees = [rule.fee(booked, total, booked.check_in - timedelta(ahead)) for ahead in range(10, -1, -1)]
    assert fees == sorted(fees)
    assert not fees[0]
    assert fees[-1] <= total


@given(st.integers(1, 9))
def test_a_room_takes_a_party_up_to_its_capacity(sleeps):
    tariff = Tariff("USD", {"single": 1, "dormitory": 1}, capacity={"single": sleeps})
    tariff.check_party("single", sleeps)
    tariff.check_party("dormitory", 99)
    with refused("over_capacity", f"at most {sleeps}, not {sleeps + 1}"):
        tariff.check_party("single", sleeps + 1)


def test_a_guest_lacks_only_what_is_required_and_not_given():
    assert Guest(name="Ada").lacks(("party", "name", "email")) == ("party", "email")
    assert Guest("Ada", "a" * 249 + "@b.co", 1).lacks(("name", "email", "party")) == ()


@pytest.mark.parametrize("name", ["Zoë O'Neill", "山田\u3000太郎", "علی\u200cرضا", "A" * 100])
def test_names_from_any_script_are_kept_as_given(name):
    assert Guest(name).name == name


@pytest.mark.parametrize("name", ["", " ", "\u200c", "Ada\nLovelace", "\x1b[2J", "A" * 101, "A" + " " * 100])
def test_a_name_is_one_short_line(name):
    with refused("bad_name", "100 characters"):
        Guest(name)


@pytest.mark.parametrize(
    "email", ["ada", "ada@host", "a b@c.de", "a@b..c", "a\x00@b.co", "a" * 250 + "@b.co"]
)
def test_an_email_has_the_shape_of_one(email):
    with refused("bad_email", "email"):
        Guest(email=email)

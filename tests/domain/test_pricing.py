import time
from datetime import date, datetime
from decimal import ROUND_HALF_UP, Decimal
from itertools import product
from zoneinfo import ZoneInfo

import holidays
import pytest
from attrs import astuple, evolve
from hypothesis import given, strategies as st

from frontdesk.domain import (
    Criteria,
    Holidays,
    Money,
    Season,
    Stay,
    Tariff,
    Tax,
    Weekend,
    compare_hotels,
    price_stay,
    search_hotels,
)
from tests.domain.builders import hotel, refused, stay, usd
from tests.domain.strategies import amounts, stays, tariffs

TARIFF = Tariff(
    "USD",
    {"single": 1, "double": "1.6", "suite": "2.5"},
    seasons=(Season([11, 12, 1, 2, 3], "1.2"), Season([7, 8, 9], "1.8")),
    weekend=Weekend([5, 6], "1.15"),
    holidays=Holidays(holidays.country_holidays("US"), "1.2"),
)
TAXES = (Tax("occupancy", percent="14.75"), Tax("city", per_night=usd("3.50")))

# Each night's season x weekend x holiday, worked out from the calendar and not by the code under test.
PARITY_STAYS = {
    "weekdays in no season": ("2027-05-04", "2027-05-06", "1 1"),
    "a summer weekend": ("2027-08-06", "2027-08-10", "1.8 2.07 2.07 1.8"),
    "a change of season": ("2027-09-30", "2027-10-02", "1.8 1"),
    "July 4 on a Sunday, observed on Monday": ("2027-07-03", "2027-07-07", "2.07 2.484 2.16 1.8"),
    "Thanksgiving 2027": ("2027-11-23", "2027-11-26", "1.2 1.2 1.44"),
    "Thanksgiving 2028": ("2028-11-23", "2028-11-26", "1.44 1.2 1.38"),
    "New Year, observed in the old one": ("2027-12-30", "2028-01-03", "1.2 1.44 1.656 1.38"),
    "a leap day": ("2028-02-28", "2028-03-01", "1.2 1.2"),
    "the clocks go back": ("2027-11-06", "2027-11-08", "1.38 1.38"),
    "the clocks go forward": ("2028-03-11", "2028-03-13", "1.38 1.38"),
}
ZONES = ("UTC", "America/Los_Angeles", "Pacific/Kiritimati", "Australia/Lord_Howe")


def cents(amount):
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


@pytest.fixture(params=ZONES)
def zone(request, monkeypatch):
    """The process's own time zone."""
    monkeypatch.setenv("TZ", request.param)
    time.tzset()
    yield request.param
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize("dates", PARITY_STAYS)
def test_price_parity_over_dates_rooms_holidays_budgets_and_time_zones(dates, zone):
    """Pricing, search and comparison give one price, the table's, and a budget turns on the same cent."""
    check_in, check_out, factors = PARITY_STAYS[dates]
    nights, inn = stay(check_in, check_out), hotel(rate="116.35", rooms=tuple(TARIFF.rooms))
    tariff = evolve(TARIFF, timezone=zone, taxes=TAXES)
    for room, room_factor in (("single", "1"), ("double", "1.6"), ("suite", "2.5")):
        rates = [cents(Decimal("116.35") * Decimal(room_factor) * Decimal(one)) for one in factors.split()]
        total = usd(sum(rates) + cents(sum(rates) * Decimal("0.1475")) + Decimal("3.50") * len(rates))

        price = price_stay(inn.base_rate, room, nights, tariff)
        assert ([night.rate.amount for night in price.nights], price.total) == (rates, total)
        assert compare_hotels([inn], "price", room, nights, tariff)[-1].cells == (total,)
        for above, below in product((0, 1), repeat=2):
            least, most = usd(min(rates)) + Money(above, "USD"), usd(max(rates)) - Money(below, "USD")
            if least <= most:
                offers = search_hotels([inn], Criteria(nights, room, least, most), tariff)
                assert [offer.total for offer in offers] == ([] if above or below else [total])


def test_a_price_carries_each_night_factor_and_tax():
    price = price_stay(usd(100), "suite", stay("2027-07-04", "2027-07-05"), evolve(TARIFF, taxes=TAXES))
    factors = map(Decimal, ("1.8", "2.5", "1.15", "1.2"))
    assert [astuple(one, recurse=False) for one in price.nights] == [(date(2027, 7, 4), *factors, usd(621))]
    assert price.taxes == (("occupancy", usd("91.60")), ("city", usd("3.50")))
    assert (price.base_rate, price.room_total, price.total) == (usd(100), usd(621), usd("716.10"))


def test_billing_by_days_charges_the_checkout_day_and_its_nightly_tax():
    tariff = Tariff("USD", {"single": 1}, billing="days", taxes=TAXES[1:])
    price = price_stay(usd(100), "single", stay("2027-08-03", "2027-08-05"), tariff)
    assert (price.nights[-1].day, price.total) == (date(2027, 8, 5), usd("310.50"))


def test_a_night_is_rounded_once_and_a_percent_tax_once_for_the_stay():
    tariff = Tariff("JPY", {"single": "1.5"}, seasons=[Season([8], "1.5")], taxes=[Tax("sales", percent=20)])
    price = price_stay(Money(1, "JPY"), "single", stay(), tariff)
    assert ([night.rate.minor for night in price.nights], price.total.minor) == ([2, 2], 5)


def test_a_tax_of_no_percent_adds_nothing():
    tariff = Tariff("USD", {"single": 1}, taxes=[Tax("waived", percent=0)])
    assert price_stay(usd(100), "single", stay(), tariff).total == usd(200)


def test_a_free_room_costs_only_its_flat_tax():
    tariff = evolve(TARIFF, taxes=TAXES)
    assert price_stay(usd(0), "single", stay(), tariff).total == usd(7)


@given(st.data(), stays(least=2))
def test_a_room_total_is_the_sum_of_its_nights_wherever_the_stay_is_split(data, whole):
    tariff = data.draw(tariffs(whole))
    rate, day = data.draw(amounts(tariff.currency)), data.draw(st.sampled_from(whole.days()[1:]))
    first = price_stay(rate, "suite", Stay(whole.check_in, day), evolve(tariff, billing="nights"))
    second = price_stay(rate, "suite", Stay(day, whole.check_out), tariff)
    price = price_stay(rate, "suite", whole, tariff)
    assert price.nights == first.nights + second.nights
    assert price.room_total == first.room_total + second.room_total
    assert price.room_total.minor == sum(night.rate.minor for night in price.nights)
    assert price.total.minor == price.room_total.minor + sum(tax.minor for _, tax in price.taxes)


@given(stays(), st.sampled_from(ZONES), st.times(), st.times())
def test_no_time_zone_or_clock_change_alters_the_nights(booked, zone, arrives, leaves):
    arrival = datetime.combine(booked.check_in, arrives, ZoneInfo(zone))
    departure = datetime.combine(booked.check_out, leaves, ZoneInfo(zone))
    price = price_stay(
        usd(100), "single", Stay(arrival.date(), departure.date()), evolve(TARIFF, timezone=zone)
    )
    every_day = range(booked.check_in.toordinal(), booked.check_out.toordinal())
    assert [night.day.toordinal() for night in price.nights] == list(every_day)
    assert price == price_stay(usd(100), "single", booked, TARIFF)


@pytest.mark.parametrize(
    ("rate", "room", "code", "words"),
    [
        (usd(100), "attic", "unknown_room", "'attic'. There are: single, double, suite."),
        (Money(100, "JPY"), "suite", "mixed_currencies", "in JPY, but the tariff is in USD"),
        (usd("-0.01"), "suite", "negative_rate", "negative"),
    ],
)
def test_what_the_tariff_cannot_price_is_refused(rate, room, code, words):
    with refused(code, words):
        price_stay(rate, room, stay(), TARIFF)

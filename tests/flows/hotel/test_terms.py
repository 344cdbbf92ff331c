"""A tariff's minimum stay, check-in today and capped tax, and what a returning guest is told."""

from datetime import date, timedelta

import pytest
from attrs import evolve

from frontdesk.domain import CancellationRule, Money, Stay, StayLimits, Tariff, Tax, Weekend, price_stay
from tests.flows.hotel.lobby import TARIFF, Guest, booked, desk_for, morning

CANCELS = {"guest_details": ("email",), "cancellation": CancellationRule(2, 50)}


def guest(clock=None, **terms):
    return Guest(desk_for(tariff=evolve(TARIFF, **terms), clock=clock or morning()))


@pytest.mark.parametrize("said", ["Aug 3-4", "one night"])
def test_a_stay_below_the_minimum_is_refused(said):
    reply = guest(limits=StayLimits(min_nights=2)).say(said)
    assert (reply.step, "at least 2 nights" in reply.text) == ("dates", True)


@pytest.mark.parametrize(
    ("said", "least", "check_out"),
    [
        ("a room for tonight", 1, "2027-07-16"),
        ("a room for tonight", 2, None),
        ("a room tonight, 3 nights", 1, "2027-07-18"),
        ("checking in today", 1, None),
    ],
)
def test_a_check_in_today(said, least, check_out):
    state = guest(limits=StayLimits(min_nights=least, same_day=True)).say(said).state
    assert (state["check_in"], state["check_out"]) == ("2027-07-15", check_out)


def test_tonight_can_be_booked_until_the_day_ends():
    wishes, limits = (
        "a suite for tonight, no budget, no amenities, any distance, search",
        StayLimits(same_day=True),
    )
    assert len(booked(guest(limits=limits).say(wishes, "book 1"))) == 1
    late = guest(clock := morning(), limits=limits)
    late.say(wishes)
    clock.advance(timedelta(hours=15))
    reply = late.say("book 1")
    assert (booked(reply), reply.step) == ([], "dates")
    assert "on or after today" in late.say("July 15, 2027 to July 17, 2027").text


@pytest.mark.parametrize(("most", "taxes"), [(2, [30, 6]), (3, [50, 9]), (9, [50, 9])])
def test_a_tax_stops_after_some_nights(most, taxes):
    both = [Tax("a", 10, max_nights=most), Tax("b", per_night=Money.of(3, "USD"), max_nights=most)]
    tariff = Tariff("USD", {"double": 1}, weekend=Weekend([4, 5], 2), taxes=both)
    price = price_stay(Money.of(100, "USD"), "double", Stay(date(2027, 8, 5), date(2027, 8, 8)), tariff)
    assert ([tax.amount for _, tax in price.taxes], price.total.amount) == (taxes, 500 + sum(taxes))


def test_a_returning_guest_is_told_what_this_desk_can_do():
    assert "I can find it or cancel it." in guest(**CANCELS).say("hello").text
    assert "I can find it." in guest(guest_details=("email",)).say("hello").text
    assert "already have" not in guest().say("hello").text


@pytest.mark.parametrize("said", ["I need to cancel", "Hi, I'd like to cancel please", "how do I cancel?"])
def test_wanting_to_cancel(said):
    assert guest(**CANCELS).say(said).step == "find"
    assert "can't cancel bookings here" in guest().say(said).text


@pytest.mark.parametrize(
    "said", ["cancel", "I want to cancel the wifi", "I don't want to cancel", "can I cancel later?"]
)
def test_other_talk_of_cancelling_looks_for_no_booking(said):
    assert guest(**CANCELS).say("Aug 3-9, wifi", said).step == "budget"

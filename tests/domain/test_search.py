from datetime import date
from decimal import Decimal

import pytest
from attrs import astuple, evolve
from hypothesis import given, strategies as st

from frontdesk.domain import (
    Criteria,
    Money,
    Stock,
    Tariff,
    Tax,
    compare_hotels,
    price_stay,
    relaxations,
    search_hotels,
)
from tests.domain.builders import hotel, refused, stay, usd
from tests.domain.strategies import AMENITIES, ROOMS, amounts, catalogs, miles, stays, tariffs

TARIFF = Tariff("USD", {"single": 1, "suite": 2}, taxes=[Tax("sales", percent=10)])
NEAR = hotel("Near", 150, amenities=["wifi", "spa"], airport_miles="2.5", centre_miles=1)
FAR = hotel("Far", 80, ["single"], amenities=["wifi", "pool"], airport_miles=20, centre_miles=9)


def names(hotels=(NEAR, FAR), room="single", taken=None, **criteria):
    offers = search_hotels(hotels, Criteria(stay(), room, **criteria), TARIFF, taken)
    return [offer.hotel.name for offer in offers]


@pytest.mark.parametrize(
    ("criteria", "found"),
    [
        ({}, ["Near", "Far"]),
        ({"room": "suite"}, ["Near"]),
        ({"amenities": ["wifi", "pool"]}, ["Far"]),
        ({"min_nightly": usd(80), "max_nightly": usd(80)}, ["Far"]),
        ({"min_nightly": usd("80.01")}, ["Near"]),
        ({"max_nightly": usd(0)}, []),
        ({"airport_miles": "2.5"}, ["Near"]),
        ({"airport_miles": Decimal("2.49")}, []),
        ({"centre_miles": 1}, ["Near"]),
        ({"centre_miles": 0}, []),
    ],
)
def test_each_criterion_includes_its_end_and_results_keep_the_catalogs_order(criteria, found):
    assert names(**criteria) == found


@pytest.mark.parametrize(
    ("criteria", "code", "words"),
    [
        ({"min_nightly": usd(2), "max_nightly": usd(1)}, "minimum_above_maximum", "($2.00)"),
        ({"min_nightly": usd("-0.01")}, "negative_budget", "-$0.01"),
        ({"max_nightly": Money(100, "EUR")}, "mixed_currencies", "EUR"),
        ({"airport_miles": -1}, "negative_distance", "-1 miles"),
        ({"centre_miles": "-0.1"}, "negative_distance", "-0.1 miles"),
        ({"centre_miles": Decimal("NaN")}, "not_a_number", "NaN"),
        ({"room": "attic"}, "unknown_room", "attic"),
    ],
)
def test_impossible_criteria_are_refused(criteria, code, words):
    with refused(code, words):
        names(**criteria)


def test_a_hotel_in_another_currency_is_refused_and_not_quietly_priced_out():
    with refused("mixed_currencies", "JPY"):
        names([evolve(FAR, base_rate=Money(20_000, "JPY"))], max_nightly=usd(100))


@given(st.data(), stays(), st.sampled_from(ROOMS))
def test_tightening_a_criterion_never_adds_a_hotel(data, nights, room):
    tariff = data.draw(tariffs(nights))
    hotels, criteria = data.draw(catalogs(tariff.currency)), Criteria(nights, room)
    least, higher, lower, most = sorted(data.draw(amounts(tariff.currency, 200_000)) for _ in range(4))
    near, far = sorted(data.draw(miles) for _ in range(2))
    steps = {
        "min_nightly": (least, higher),
        "max_nightly": (most, lower),
        "airport_miles": (far, near),
        "centre_miles": (far, near),
        "amenities": (AMENITIES[:1], AMENITIES[:2]),
    }
    found = search_hotels(hotels, criteria, tariff)
    assert [(offer.hotel, offer.total) for offer in found] == [
        (one, price_stay(one.base_rate, room, nights, tariff).total) for one in hotels if room in one.rooms
    ]
    for name in data.draw(st.permutations(list(steps))):
        for tighter in steps[name]:
            criteria = evolve(criteria, **{name: tighter})
            before, found = found, search_hotels(hotels, criteria, tariff)
            assert found == [offer for offer in before if offer in found]


@pytest.mark.parametrize(
    ("criteria", "advice"),
    [
        ({"max_nightly": usd(50)}, [("max_nightly", None, 2)]),
        ({"min_nightly": usd(200)}, [("min_nightly", None, 2), ("room", "suite", 1)]),
        (
            {"min_nightly": usd(100), "amenities": ["pool"]},
            [("min_nightly", None, 1), ("amenities", "pool", 1)],
        ),
        ({"airport_miles": 1}, [("airport_miles", None, 2)]),
        ({"centre_miles": 0}, [("centre_miles", None, 2)]),
        ({"amenities": ["spa", "pool", "spa"]}, [("amenities", "spa", 1), ("amenities", "pool", 1)]),
        ({"room": "suite", "max_nightly": usd(150)}, [("room", "single", 2), ("max_nightly", None, 1)]),
        ({"airport_miles": 1, "centre_miles": 0}, []),
    ],
)
def test_an_empty_search_is_told_which_one_change_gives_how_many_hotels(criteria, advice):
    criteria = Criteria(stay(), **{"room": "single", **criteria})
    assert search_hotels([NEAR, FAR], criteria, TARIFF) == []
    assert [astuple(one) for one in relaxations([NEAR, FAR], criteria, TARIFF)] == advice


def test_a_full_hotel_is_not_advised():
    full, criteria = hotel(room_count=1), Criteria(stay(), "single", max_nightly=usd(1))
    assert relaxations([full], criteria, TARIFF, {("Inn", ""): 1}) == []


@given(st.integers(0, 4), st.integers(0, 4))
def test_a_counted_room_is_offered_only_while_one_is_left(count, booked):
    left = ["Inn"] if booked < count else []
    one_lot, by_type = [hotel(room_count=count)], [hotel(room_count={"suite": count})]
    assert names(one_lot, "suite", {("Inn", ""): booked}) == left
    assert names(by_type, "suite", {("Inn", "suite"): booked, ("Other", "suite"): 9}) == left
    assert names(by_type, "single", {("Inn", "single"): booked}) == ["Inn"]
    assert names(one_lot, "suite") == (["Inn"] if count else [])


def test_a_booking_draws_on_the_whole_hotel_or_on_its_room_type():
    assert hotel(room_count=3).stock("suite") == Stock("", 3)
    assert hotel(room_count={"suite": 2}).stock("suite") == Stock("suite", 2)
    assert hotel().stock("suite") is None


@pytest.mark.parametrize(
    ("aspect", "rows"),
    [
        ("rooms", [("single", (True, True)), ("suite", (True, False))]),
        ("amenities", [("wifi", (True, True)), ("spa", (True, False)), ("pool", (False, True))]),
        ("distance", [("airport", (Decimal("2.5"), 20)), ("centre", (1, 9))]),
        (
            "price",
            [
                (date(2027, 8, 3), (usd(150), usd(80))),
                (date(2027, 8, 4), (usd(150), usd(80))),
                ("sales", (usd(30), usd(16))),
                ("total", (usd(330), usd(176))),
            ],
        ),
    ],
)
def test_a_comparison_has_a_cell_for_each_hotel(aspect, rows):
    table = compare_hotels([NEAR, FAR], aspect, "single", stay(), TARIFF)
    assert [(row.label, row.cells) for row in table] == rows


def test_a_comparison_needs_a_hotel_and_a_known_aspect():
    with refused("nothing_to_compare", "no hotel"):
        compare_hotels([], "price", "single", stay(), TARIFF)
    with refused("unknown_aspect", "price, rooms, amenities, distance"):
        compare_hotels([NEAR], "stars", "single", stay(), TARIFF)

"""The suite's arenas. At length: `python -m tests.adapters.testing.hostile.arenas ROUNDS [ARENA...]`."""

import sys
from decimal import Decimal

from attrs import evolve

from examples import subscriptions
from examples.appointments import FEE, Moves
from frontdesk.adapters import files
from frontdesk.domain import Money, Payment
from frontdesk.domain.cancellation import CancellationRule
from frontdesk.domain.tariff import Tax
from frontdesk.testing import Arena, HotelArena, JobArena, SupportArena, run_hostile

TARIFF = files.load_tariff(files.sample("tariff.toml"))
HOTELS = files.load_hotels(files.sample("hotels.csv"), TARIFF)
LAST_ROOMS = [evolve(HOTELS[0], room_count=1), evolve(HOTELS[1], room_count={"one bed": 2, "two beds": 1})]
LIVE_TARIFF = evolve(
    TARIFF,
    taxes=(Tax("occupancy tax", Decimal("11.5")), Tax("city fee", per_night=Money.of("3.50", "USD"))),
    guest_details=("name", "email", "party"),
    capacity={"one bed": 2, "two beds": 4},
    cancellation=CancellationRule(3, 25),
)
ORDERS = files.sample_orders()
PRODUCTS = [
    evolve(variant, stock=min(variant.stock, 1))
    for variant in files.load_products(files.sample("products.csv"))
]
POLICY = files.load_policy(files.sample("policy.toml"))
LIVE_POLICY = evolve(
    POLICY,
    review_above={"USD": 300},
    review_reasons=("damaged",),
    refund_on="receipt",
    send_within_days=14,
    refund_to=("gift card",),
)


def clinic():
    return Arena(Moves(), preludes=[["Monday"], ["Tuesday"], ["Friday"]], records=[FEE])


def plans():
    return JobArena(subscriptions.desk, {"AC-100": "ann@example.com"})


def hotel():
    return HotelArena(HOTELS, TARIFF)


def live_hotel(db=None):
    return HotelArena(LAST_ROOMS, LIVE_TARIFF, db=db)


def shop():
    return SupportArena(ORDERS, POLICY)


def live_shop(db=None):
    return SupportArena([ORDERS[0], ORDERS[1], ORDERS[4]], LIVE_POLICY, db=db)


def changing_shop(db=None):
    return SupportArena([ORDERS[0], ORDERS[5]], LIVE_POLICY, db=db, products=PRODUCTS)


def household(db=None):
    """One customer's three orders. Most of each charge has gone back already, so the cap soon binds."""
    goodwill = Payment("RE-9", "refund", Money.of("200", "USD"), "visa 4242")
    orders = [
        evolve(order, email="ada@example.com", payments=(*order.payments, goodwill))
        for order in (ORDERS[0], ORDERS[4], ORDERS[5])
    ]
    return SupportArena(orders, POLICY, db=db, products=PRODUCTS)


ARENAS = (clinic, plans, hotel, live_hotel, shop, live_shop, changing_shop, household)

if __name__ == "__main__":
    rounds, *names = sys.argv[1:]
    for arena in ARENAS:
        if not names or arena.__name__ in names:
            print(f"{arena.__name__}: {run_hostile(arena, rounds=int(rounds), shrink=False)}", flush=True)

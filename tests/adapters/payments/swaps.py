"""An order of two mugs and a pan, each of which has a dearer and a cheaper variant."""

from datetime import date

from frontdesk.domain import Line, Order, Payment, Policy, Variant
from tests.domain.builders import usd

POLICY = Policy("swaps", {"default": 365}, jobs=("return", "exchange"))
PRODUCTS = [
    Variant(f"{name}-{size}", name, (size,), price, 1000)
    for name, prices in {"Mug": (15, 20, 35), "Pan": (20, 60, 70)}.items()
    for size, price in zip("SML", prices, strict=True)
]


def kitchen(order_id, charge):
    lines = (Line("L1", "Mug", 2, usd(20), sku="Mug-M"), Line("L2", "Pan", 1, usd(60), sku="Pan-M"))
    payments = (Payment(charge, "charge", usd(100), "visa 4242"),)
    return Order(
        order_id, "USD", date(2027, 7, 1), lines, payments, date(2027, 7, 5), email="ada@example.com"
    )


class Mailbox(list):
    blocking = False

    def send(self, key, mail):
        self.append(mail)

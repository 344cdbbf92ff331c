"""A small shop, and a customer at its real support desk."""

from datetime import date

from attrs import evolve

from frontdesk import Database, Money, support_desk
from frontdesk.domain import Line, Order, Policy
from frontdesk.domain.orders import Payment
from frontdesk.flows.engine.parts import Buttons
from frontdesk.flows.support import SignedIn
from frontdesk.testing import ManualClock, SeededIdentifiers

POLICY = Policy(
    "house",
    {"default": 30, "clothes": 60},
    timezone="America/Los_Angeles",
    seller_fault=("damaged", "wrong_item"),
    restocking_percent={"gadgets": 10},
    confirm_above={"USD": 200},
    refund_on="approval",
    trust_stage=True,
)


def usd(amount):
    return Money.of(amount, "USD")


def line(line_id, name, quantity, price, *options, category="clothes", **more):
    return Line(line_id, name, quantity, usd(price), category, options=options, **more)


def order(order_id, *lines, shipping=0, charges=1, **more):
    total = Money.sum((one.value for one in lines), "USD") + usd(shipping)
    payments = tuple(Payment(f"PAY-{700 + n}", "charge", total, "visa 9090") for n in range(1, charges + 1))
    made = Order(order_id, "USD", date(2027, 7, 1), lines, payments, date(2027, 7, 5), shipping=usd(shipping))
    return evolve(made, **{"email": "kim@example.com", "postal_code": "04101", **more})


CLOTHES = order(
    "KS-2001",
    line("L1", "Harbour rain jacket", 1, 240),
    line("L2", "Linen work shirt", 2, 40),
    line("L3", "Pocket radio", 1, 50, category="gadgets", opened=True),
    line("L4", "Felt hat", 1, 15, final_sale=True),
    shipping=6,
)
VARIANTS = order(
    "#W7700123",
    line("A", "Travel Flask", 1, 20, "500ml", "stainless steel", "red"),
    line("B", "Travel Flask", 1, 25, "900ml", "glass", "blue"),
    line("C", "Trail Camera", 1, 60, "4K", "no", "black"),
    line("D", "Ripped jeans", 1, 30),
    line("E", "Ceramic mug", 4, 5),
)
DOUBLED = order("KS-2002", line("L1", "Desk fan", 1, 70), charges=2)
ON_ITS_WAY = order("KS-2003", line("L1", "Desk fan", 1, 70), delivered=None)
ORDERS = (CLOTHES, VARIANTS, DOUBLED, ON_ITS_WAY)


class Shop:
    def __init__(self, *orders, policy=POLICY, **options):
        self.clock = ManualClock("2027-07-15T09:00:00-07:00")
        self.db = Database(ids=SeededIdentifiers(), clock=self.clock)
        self.desk = support_desk(orders or ORDERS, policy, db=self.db, clock=self.clock, **options)
        self._visits = 0

    def stranger(self):
        self._visits += 1
        return Customer(self.desk, f"visit {self._visits}")

    def customer(self, of=CLOTHES):
        customer = self.stranger()
        customer.last = self.desk.instruct(customer.session, SignedIn(of.id))
        return customer


class Customer:
    def __init__(self, desk, session):
        self.desk, self.session, self.last = desk, session, None

    def says(self, *messages):
        for message in messages:
            self.last = self.desk.send(self.session, message)
        return self.last

    def presses(self, label):
        buttons = [one for part in self.last.parts if isinstance(part, Buttons) for one in part.buttons]
        command = next(one.command for one in buttons if one.label.startswith(label))
        return self.says(self.desk.command(command["name"], command["arguments"]))


def amounts(reply, kind="refund"):
    return [str(outcome.amount) for outcome in reply.outcomes if outcome.kind == kind]

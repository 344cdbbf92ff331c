"""The sample shop with a console: its returns are paid on receipt, and reviewed above $200."""

from datetime import timedelta

from attrs import evolve

from frontdesk import Database, support_desk
from frontdesk.adapters import files
from frontdesk.domain import Line, Order, Payment, PolicyRule, StoreCredit, When
from frontdesk.flows.support import ExchangeItems, Item, ReturnItems, SignedIn, Swap
from frontdesk.testing import ManualClock
from tests.adapters.payments import swaps
from tests.domain.builders import usd

ADA, CLEO = "TR-1001, ada@example.com", "TR-1003, cleo@example.com"
JACKET = "The jacket is too small, I'd like to return it"
LAYERS = "please return both base layers, they're too small"
PARKA = "The parka is too small, I'd like to return it"
PASSWORD = "correct horse battery"


class Shop:
    def __init__(self, where=None, clock=None, **options):
        self.clock = clock or ManualClock()
        self.db = Database(where, clock=self.clock)
        policy = evolve(
            files.load_policy(files.sample("policy.toml")),
            refund_on="receipt",
            review_above={"USD": 200},
            rules=(PolicyRule("free returns on apparel", When(category=("apparel",)), refund_shipping=True),),
        )
        today = self.clock.now().date()
        self.desk = support_desk(
            files.sample_orders(today),
            policy,
            products=files.sample("products.csv"),
            db=self.db,
            clock=self.clock,
            **options,
        )

    def talk(self, session, *messages):
        """The id of the last outcome, if there is one."""
        reply = [self.desk.send(session, text) for text in messages][-1]
        return reply.outcomes[-1].id if reply.outcomes else None


class Mugs(Shop):
    """Order K-1 has two small mugs at $15 and two medium ones at $20, with a tenth of tax."""

    def __init__(self, where=None):
        self.clock = ManualClock()
        self.db, day = Database(where, clock=self.clock), self.clock.now().date() - timedelta(3)
        lines = (
            Line("L1", "Mug", 2, usd(15), sku="Mug-S", options=("S",), tax=usd(3)),
            Line("L2", "Mug", 2, usd(20), sku="Mug-M", options=("M",), tax=usd(4)),
        )
        paid = (Payment("C1", "charge", usd(77), "visa 4242"),)
        self.order = Order("K-1", "USD", day, lines, paid, day, email="ada@example.com")
        policy = evolve(swaps.POLICY, refund_on="receipt", store_credit=StoreCredit(10))
        self.desk = support_desk([self.order], policy, products=swaps.PRODUCTS, db=self.db, clock=self.clock)

    def returns(self, *lines, **how):
        return self._agrees(ReturnItems(tuple(Item(line, "too_small") for line in lines), **how))

    def swaps(self):
        return self._agrees(ExchangeItems((Swap("L2", "Mug-L", 2),)))

    def _agrees(self, command):
        self.desk.instruct("ada", SignedIn("K-1"))
        self.desk.send("ada", command)
        return self.desk.send("ada", self.desk.command("agree", {})).outcomes[-1].id

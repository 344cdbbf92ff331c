"""The sample shop with a console: its returns are paid on receipt, and reviewed above $200."""

from attrs import evolve

from frontdesk import Database, support_desk
from frontdesk.adapters import files
from frontdesk.domain import PolicyRule, When
from frontdesk.testing import ManualClock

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

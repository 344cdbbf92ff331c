"""An order of three items at $20, charged at a stand-in for Stripe."""

from itertools import count

import stripe
from attrs import evolve

from frontdesk import Money, support_desk
from frontdesk.flows.support import Item, ReturnItems, SignedIn
from frontdesk.testing import PaymentsConformance
from tests.domain.builders import POLICY, charge, line, order, usd


class Shop:
    def __init__(self, db, clock, gateway, url):
        self.db, self.clock, self.gateway, self.url = db, clock, gateway, url
        self.charge, self._sessions = gateway.charge(usd(60)), count()
        self.order = order(line("20", 3), payments=[charge(60, self.charge)], email="ada@example.com")

    def open(self, *, paying=True, language="en", **policy):
        port = self.gateway.port() if paying else None
        options = {"db": self.db, "clock": self.clock, "payments": port, "language": language}
        self.desk = support_desk([self.order], evolve(POLICY, trust_stage=True, **policy), **options)
        return self

    def says(self, *messages):
        """In a new conversation."""
        self.session = f"s{next(self._sessions)}"
        self.desk.instruct(self.session, SignedIn(self.order.id))
        return [self.desk.send(self.session, message) for message in messages][-1]

    def returns(self, units=1):
        return self.says(ReturnItems((Item("L1", "too_small", units),)))

    @property
    def payout(self):
        return self.db.staff.payouts()[-1]

    @property
    def refunded(self):
        return self.gateway.refunded(self.charge)

    def after(self, **wait):
        self.clock.advance(**wait)
        self.db.payments.send()
        return self.payout


class ThroughTheApi(PaymentsConformance):
    """For any Stripe that takes the test token. A fixture sets `api`."""

    def connect(self, key, base=None):
        self.api = stripe.StripeClient(key, base_addresses={"api": base} if base else None).v1

    def charge(self, amount):
        made = self.api.charges.create({"amount": amount.minor, "currency": "usd", "source": "tok_visa"})
        return "A-1", made.id

    def refunded(self, charge):
        return Money(self.api.charges.retrieve(charge).amount_refunded, "USD")

"""The hostile model at a desk that gives store credit and sends links, which the customer may pay twice."""

from attrs import evolve

from frontdesk.domain import PolicyRule, StoreCredit, When
from frontdesk.ports import BillPayment, PayLink
from frontdesk.testing import SupportArena, run_hostile
from tests.adapters.payments.swaps import POLICY, PRODUCTS, kitchen

MIND = PolicyRule("damage", When(reason=("damaged",)), refund_as="credit")


class Billed(SupportArena):
    met = set()  # shared by all of a run

    def __init__(self):
        policy = evolve(POLICY, store_credit=StoreCredit(10), rules=(MIND,), refund_on="approval")
        super().__init__([kitchen("KI-7001", "PAY-700123")], policy, products=PRODUCTS)
        self._db.payments.bill_with(self)
        self.taken = {}

    def bill(self, request):
        return PayLink(request.key, "https://shop.example/pay")

    def payments_to(self, request):
        return self.taken.get(request.reference, ())

    def close_bill(self, request):
        pass

    def meddle(self, chance):
        bills = [bill for swap in self._db.staff.amendments() for bill in swap.bills]
        if not bills or chance.random() < 0.3:
            return super().meddle(chance)
        taken = self.taken.setdefault((bill := chance.choice(bills)).reference, [])
        for _ in range(chance.choice((1, 2))):
            taken.append(BillPayment(f"{bill.reference} {len(taken)}", bill.amount, "cash", self.clock.now()))
        self._db.payments.hasten("KI-7001")
        return "the customer pays a link"

    def audit(self, made):
        super().audit(made)
        self.met.update("credit" for it in self._db.staff.returns() if it.verdict.as_credit)
        self.met.update("overpaid" for it in self._db.staff.amendments() if it.overpaid)


def test_no_promise_is_broken():
    run_hostile(Billed, rounds=25, shrink=False)
    assert Billed.met == {"credit", "overpaid"}

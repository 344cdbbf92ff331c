"""What holds for every gateway that lists its refunds. The order has three items at $100, and one at $200."""

from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from attrs import evolve

from benchmarks.faults import backups
from frontdesk import Database, support_desk
from frontdesk.domain import Ledger, RuleError
from frontdesk.flows.support import Item, ReturnItems, SignedIn
from tests.domain.builders import POLICY, charge, line, order, refund, usd


class Story:
    def __init__(self, gateway, db, url):
        self.gateway, self.db, self.url, self._sessions = gateway, db, url, count()
        day = datetime.now(UTC).date() - timedelta(days=3)
        payments = [charge(500, gateway.charge(usd(500)))]
        made = order(line("100", 3), line("200", id="L2"), payments=payments)
        made = evolve(made, placed=day, delivered=day)
        self.order = gateway.place(made) if hasattr(gateway, "place") else made
        self.charge = self.order.payments[0].id
        db.orders.load([self.order])

    def returns(self, units, place=0, **policy):
        desk = support_desk(None, evolve(POLICY, **policy), db=self.db, payments=self.gateway.port())
        desk.instruct(session := f"s{next(self._sessions)}", SignedIn(self.order.id))
        reply = desk.send(session, ReturnItems((Item(self.order.lines[place].id, "too_small", units),)))
        return desk.send(session, "yes") if reply.step == "approval" else reply

    def exports(self, *refunds):
        self.db.orders.load([evolve(self.order, payments=(*self.order.payments, *refunds))])

    @property
    def payout(self):
        return self.db.staff.payouts()[-1]

    @property
    def at_gateway(self):
        return self.gateway.standing(self.charge)

    @property
    def paid(self):
        return sum(self.at_gateway.values()) // 100

    @property
    def counted(self):
        return Ledger.of(self.db.orders.find(self.order.id)).refunded


class Restores:
    @pytest.fixture
    def story(self, gateway, database_url):
        with Database(database_url) as db:
            yield Story(gateway, db, database_url)

    @pytest.fixture
    def forgotten(self, story):
        """The id of a refund of $200 that a restore has forgotten."""
        with backups.forgotten(story.url):
            assert story.returns(2).outcomes[0].status == "refunded"
        assert story.db.staff.returns() == []
        (reference,) = story.at_gateway
        return reference

    @pytest.mark.parametrize("export", ["none", "the gateway's id", "its own id"])
    def test_a_refund_that_a_restore_forgot_is_not_paid_again(self, story, forgotten, export):
        if export != "none":
            story.exports(refund(200, "R-9" if export == "its own id" else forgotten, reverses=story.charge))
        reply = story.returns(2)
        assert (story.paid, reply.outcomes[0].status) == (200, "payment_failed")
        (ticket,) = story.db.staff.tickets("open")
        assert f"{forgotten} of $200.00" in ticket.matter.case["reason"]
        assert story.counted == usd(400)
        with pytest.raises(RuleError, match="with a note"):
            story.db.payments.retry(story.payout.id)

    def test_staff_settle_it_with_that_refund_and_the_rest_can_be_returned(self, story, forgotten):
        story.returns(2)
        story.db.payments.settle(story.payout.id, reference=forgotten)
        assert story.counted == usd(200)
        story.returns(1)
        story.returns(1, place=1)
        assert (story.paid, story.db.staff.tickets("open")) == (500, [])

    def test_staff_pay_for_other_goods_and_the_forgotten_ones_are_still_stopped(self, story, forgotten):
        story.returns(1, place=1)
        story.db.payments.retry(story.payout.id, note="It was for the other item.")
        story.db.payments.send()
        assert (story.payout.status, story.paid) == ("paid", 400)
        story.returns(1)
        assert (story.payout.status, story.paid) == ("failed", 400)

    def test_a_return_in_the_backup_that_is_received_again_finds_its_refund(self, story):
        (made,) = story.returns(2, refund_on="receipt").outcomes
        with backups.forgotten(story.url):
            story.db.staff.receive(made.id)
            story.db.payments.send()
            story.gateway.fail(story.payout.reference)
            story.db.payments.hasten(story.order.id)
            story.db.payments.retry(story.payout.id)
            story.db.payments.send()
            paid = story.payout
            assert (paid.status, paid.attempt) == ("paid", 2)
        story.gateway.forget_keys()
        story.db.staff.receive(made.id)
        story.db.payments.send()
        story.db.payments.hasten(story.order.id)
        assert (story.payout.status, story.payout.reason, story.paid) == ("paid", "", 200)
        assert story.payout.reference == paid.reference

    def test_a_small_refund_of_the_shops_own_counts_and_stops_nothing(self, story):
        story.gateway.refund_by_hand(story.charge, usd(30))
        story.returns(3)
        assert (story.paid, story.counted) == (330, usd(330))
        assert story.returns(1, place=1).outcomes[0].amount == usd(170)
        assert story.paid == 500

    def test_a_refund_of_the_shops_own_that_covers_the_payout_goes_to_staff(self, story):
        story.gateway.refund_by_hand(story.charge, usd(200))
        story.returns(2)
        assert (story.payout.status, story.paid) == ("failed", 200)
        assert "which the shop's orders lack" in story.payout.reason

    @pytest.mark.parametrize(("how", "counted"), [("charge", 300), ("method", 300), ("cash", 400)])
    def test_the_shops_refund_counts_once_only_if_the_export_has_it_on_that_charge(self, story, how, counted):
        story.gateway.refund_by_hand(story.charge, usd(100))
        method = story.order.payments[0].method if how == "method" else "cash"
        story.exports(refund(100, "R-9", method, reverses=story.charge if how == "charge" else None))
        story.returns(2)
        assert (story.counted, story.payout.status) == (usd(counted), "paid")

    def test_a_refund_of_the_shops_own_that_fails_no_longer_counts(self, story):
        reference = story.gateway.refund_by_hand(story.charge, usd(30))
        story.returns(1)
        story.gateway.fail(reference)
        story.returns(1)
        assert story.counted == usd(200)

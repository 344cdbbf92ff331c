"""A database in format 4 opens whole, and goes on, on both databases. Each session is named for its step."""

import pytest
from attrs import evolve

from frontdesk import Database, hotel_desk, support_desk
from frontdesk.adapters.files import load_tariff, sample
from frontdesk.domain import CancellationRule, StoreCredit
from frontdesk.ports import BillPayment, PayLink
from frontdesk.testing import ManualClock
from tests.adapters.payments import swaps
from tests.databases import restore
from tests.test_stored_format_2 import Outside

POLICY = evolve(swaps.POLICY, store_credit=StoreCredit(10))
TARIFF = evolve(load_tariff(sample("tariff.toml")), cancellation=CancellationRule(2, 25))


class Shop(Outside):
    """A gateway that also makes bills, issues credit and keeps the records."""

    def __init__(self, *, is_paid=False):
        super().__init__()
        self.is_paid, self.recorded = is_paid, []

    issue_credit = Outside.send

    def bill(self, request):
        return PayLink("bill-1", "https://pay.example/bill-1")

    def payments_to(self, request):
        return [BillPayment("CH-9", request.amount, "visa 4242", ManualClock().now())] * self.is_paid

    def close_bill(self, request):
        pass

    def record(self, record):
        self.recorded.append(record)


def desks_on(db, shop, mail=None, clock=None):
    options = {"db": db, "clock": clock or ManualClock()}
    support = support_desk(policy=POLICY, payments=shop, mail=mail or Outside(), **options)
    return {"support": support, "hotel": hotel_desk(sample("hotels.csv"), TARIFF, **options)}


@pytest.fixture
def db(database_url):
    restore(database_url, "format-4.sql", 4)
    with Database(database_url, clock=ManualClock()) as db:
        yield db


def test_every_session_resumes_at_its_step_with_its_stored_replies(db):
    desks, stored = desks_on(db, Shop()), db.sessions.list()
    assert len(stored) == 5
    for listed in stored:
        desk, session = desks[listed.flow], listed.session
        assert desk.send(session, "anything", "m0") == desk.transcript(session)[0].reply
        assert desk.send(session, "repeat").step == session.split()[0]


def test_held_quotes_for_credit_and_for_new_dates_are_committed(db):
    support, hotel = desks_on(db, Shop()).values()
    assert [str(outcome.amount) for outcome in support.send("approval credit", "yes").committed] == ["$66.00"]
    hotel.send("move two rooms", "yes")
    [booking] = db.staff.bookings()
    assert (booking.reservation.rooms, booking.reservation.stay.check_in.day) == (2, 10)


def test_a_swap_goes_ahead_once_its_stored_bill_is_paid(db):
    desk = desks_on(db, Shop(is_paid=True))["support"]
    assert [swap.status for swap in db.staff.amendments()] == ["due"]
    desk.send("triage billed", "hello")
    assert [swap.status for swap in db.staff.amendments()] == ["authorised"]


def test_news_and_writes_to_the_shop_that_waited_go_out_once(db):
    shop, mail = Shop(), Outside()
    desk = desks_on(db, shop, mail)["support"]
    [rejected] = db.staff.returns("rejected")
    for _ in range(2):
        desk.recover()
        db.payments.send()
    db.close()  # which waits for the mail
    assert [rejected.id in letter.body for letter in mail.sent] == [True]
    assert shop.recorded == [rejected]


def test_a_sign_in_and_a_role_are_kept(db):
    clock = ManualClock()
    clock.advance(hours=1)
    assert desks_on(db, Shop(), clock=clock)["support"].send("orders signed in", "hello").step == "orders"
    assert [(account.name, account.role) for account in db.accounts.list()] == [("kim", "agent")]

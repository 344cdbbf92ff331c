"""A database in format 2 opens whole, and goes on, on both databases. Each session is named for its step."""

import pytest

from examples import subscriptions
from frontdesk import Database, Desk, support_desk
from frontdesk.domain import Policy, PolicyRule, When
from frontdesk.ports import PaymentResult
from frontdesk.testing import ManualClock
from tests.databases import restore

POLICY = Policy(
    "fixture",
    {"default": 60},
    refund_on="receipt",
    jobs=("return", "exchange", "cancel", "change_items", "change_address"),
    rules=(PolicyRule("bulky", When(reason=("too_large",)), fee_percent=10),),
)


class Outside:
    """A gateway and a mail server."""

    def __init__(self):
        self.sent = []

    def send(self, request, mail=None):
        self.sent.append(mail or request)
        return PaymentResult("paid", f"re_{len(self.sent)}")

    def look_up(self, request):
        return None


def desk_on(db, **options):
    options = {"payments": Outside(), "mail": Outside(), "clock": ManualClock(), "policy": POLICY} | options
    return support_desk(db=db, **options)


@pytest.fixture
def db(database_url, request):
    restore(database_url, "format-2.sql", 2, getattr(request, "param", ""))
    with Database(database_url, clock=ManualClock()) as db:
        yield db


def test_every_session_resumes_at_its_step_with_its_stored_replies(db):
    desk, stored = desk_on(db), [one.session for one in db.sessions.list() if not one.pending]
    assert len(stored) == 14
    for session in stored:
        first = desk.transcript(session)[0]
        assert desk.send(session, "anything", "m0") == first.reply
        assert desk.send(session, "repeat").step == session.split()[0]


def test_stored_replies_keep_their_outcomes_and_list_none_as_committed(db):
    desk = desk_on(db)
    replies = [turn.reply for listed in db.sessions.list() for turn in desk.transcript(listed.session)]
    assert {len(reply.committed) for reply in replies if reply.outcomes} == {0}


def test_quotes_pending_effects_and_records_go_on(db):
    gateway = Outside()
    desk = desk_on(db, payments=gateway)
    assert list(desk.recover().settled) == ["pending refund"]
    assert str(desk.send("approval return", "yes").outcomes[0].amount) == "$429.00"
    assert desk.send("approval exchange", "yes").outcomes[0].kind == "exchange"
    assert desk.send("triage taken over", "hello?").person == "Ana"
    [ruled] = [one for one in db.staff.returns() if one.verdict.rules]
    assert str(db.staff.receive(ruled.id).amount) == "$260.10"
    db.payments.send()
    assert [str(request.amount) for request in gateway.sent] == ["$260.10"]  # and not the one paid before


@pytest.mark.parametrize(
    ("db", "name"),
    [
        (f"UPDATE desk_facts SET value = '{stored}' WHERE name = 'payments'", name)
        for stored, name in {"StripePayments": "stripe", "ShopifyPayments": "shopify", "Own": "Own"}.items()
    ],
    ids=["stripe", "shopify", "own"],
    indirect=["db"],
)
def test_the_gateway_is_still_known(db, name):
    assert db.payments.gateway() == name


def test_sessions_of_a_desk_of_one_s_own_go_on(database_url):
    restore(database_url, "own-desk-format-2.sql", 2)
    with Database(database_url) as db:
        desk = Desk(subscriptions.desk, db=db, clock=ManualClock())
        assert desk.send("verify", "ann@example.com").step == "triage"
        assert desk.send("cancel_plan", "yes").state["amount"] == "-10.00"
        assert str(desk.send("approval", "yes").outcomes[0].amount) == "$10.00"
        assert desk.recover().settled == ("pending",)
        assert str(desk.send("pending", "hello").outcomes[0].amount) == "$30.00"

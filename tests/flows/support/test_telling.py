"""The customer hears what staff, a gateway or the calendar later do: in the chat, by mail, and once."""

import pytest
from attrs import evolve

from frontdesk import Database, support_desk
from frontdesk.domain import Address, PolicyEngine, ReturnItem
from frontdesk.flows.support import ChangeAddress, CustomerSignedIn, Item, ReturnItems, SignedIn
from frontdesk.testing import ManualClock
from tests.adapters.payments.swaps import Mailbox
from tests.flows.support.shop import CLOTHES, ON_ITS_WAY, POLICY, usd

LATER = evolve(
    POLICY,
    refund_on="receipt",
    review_reasons=("damaged",),
    send_within_days=14,
    return_instructions="Send it to 1 Dock Road.",
    jobs=("return", "change_address"),
    trust_stage=False,
)
OPEN = evolve(ON_ITS_WAY, stage="open", ship_to=Address("1 Elm Street", "", "Salem", "OR", "97301", "US"))


class Shop:
    def __init__(self, db, clock):
        self.db, self.clock, self.mails, self.seen = db, clock, Mailbox(), {}
        self.desk = support_desk([CLOTHES, OPEN], LATER, db=db, clock=clock, mail=self.mails)

    def returns(self, reason="too_small", language=None):
        self.desk.instruct("kim", SignedIn(CLOTHES.id))
        made = self.desk.send("kim", ReturnItems((Item("L2", reason),)), language=language).outcomes[-1]
        self.mails.clear()
        return made.id

    def told(self, session="kim"):
        """In the chat and by mail, since last time."""
        self.desk.recover()
        updates = self.desk.takeover.updates(session, self.seen.get(session, 0))
        self.seen[session], mails, self.mails[:] = updates.version, [mail.body for mail in self.mails], []
        return [turn.reply.text for turn in updates.turns if turn.event == "news"], mails


@pytest.fixture
def shop(database_url):
    with Database(database_url, clock=(clock := ManualClock("2027-07-15T09:00:00-07:00"))) as db:
        yield Shop(db, clock)


@pytest.mark.parametrize(
    ("reason", "action", "words"),
    [
        ("damaged", lambda staff, it: staff.approve(it), ["it is authorised", "1 Dock Road"]),
        ("damaged", lambda staff, it: staff.reject(it, note="a secret"), ["did not accept it"]),
        ("too_small", lambda staff, it: staff.receive(it), ["a refund of $80.00"]),
        (
            "too_small",
            lambda staff, it: staff.receive(it, {"L2": 1}, deduction=usd(5), note="a secret"),
            ["a refund of $35.00", "kept back $5.00", "leaves out: 1"],
        ),
    ],
)
def test_what_staff_do_is_told_once_in_each_place(shop, reason, action, words):
    action(shop.db.staff, made := shop.returns(reason))
    (chat,), (mail,) = shop.told()
    assert all(word in chat and word in mail for word in (made, *words))
    assert "secret" not in chat + mail
    action(shop.db.staff, made)
    assert shop.told() == ([], [])
    assert made not in shop.desk.send("kim", "thanks").text


@pytest.mark.parametrize("recovers", [False, True])
def test_with_no_poll_the_next_reply_tells_it(shop, recovers):
    shop.db.staff.receive(made := shop.returns())
    if recovers:
        shop.desk.recover()
    assert shop.desk.send("kim", "what are the fees?").text.count(made) == 1
    assert made not in shop.desk.send("kim", "what are the fees?").text
    assert [len(told) for told in shop.told()] == [0, 1]


def test_a_question_about_it_is_not_answered_twice(shop):
    shop.db.staff.receive(made := shop.returns())
    assert shop.desk.send("kim", "where is my refund?").text.count(made) == 1


def test_news_leaves_a_held_quote_as_it_is(shop):
    made = shop.returns("damaged")
    quote = shop.desk.send("kim", "return the jacket, too small")
    shop.db.staff.approve(made)
    assert len(shop.told()[0]) == 1
    assert len(shop.desk.send("kim", "yes", reply_to=quote.offer).outcomes) == 2


def test_an_exception_is_told_to_those_who_have_its_order_open(shop):
    shop.desk.instruct("kim", SignedIn(CLOTHES.id))
    shop.desk.instruct("another", SignedIn(OPEN.id))
    shop.desk.send("stranger", CLOTHES.id)
    made = shop.db.staff.make_exception(
        CLOTHES.id, [ReturnItem("L4", "too_small")], PolicyEngine(LATER), note="ok"
    )
    (chat,), (mail,) = shop.told()
    assert all(word in chat and word in mail for word in (made.id, "$15.00", "1 Dock Road"))
    assert shop.told("another") == shop.told("stranger") == ([], [])
    shop.db.staff.receive(made.id)
    assert [len(told) for told in shop.told()] == [1, 1]


def test_a_customer_who_has_left_is_only_mailed_and_in_their_language(shop):
    made = shop.returns(language="de")
    shop.clock.advance(days=16)
    shop.db.sweep()
    chat, (mail,) = shop.told()
    assert chat == []
    assert f"Rücksendung {made}" in mail
    assert made not in shop.desk.send("kim", "hallo").text


def test_an_exception_is_mailed_in_the_language_in_which_a_person_was_asked_for(shop):
    shop.desk.instruct("kim", SignedIn(CLOTHES.id))
    shop.desk.send("kim", shop.desk.command("aside", {"kind": "person"}), language="es")
    shop.desk.erase("kim")
    shop.db.staff.make_exception(CLOTHES.id, [ReturnItem("L4", "too_small")], PolicyEngine(LATER), note="ok")
    shop.desk.recover()
    assert [mail.subject.split(":")[0] for mail in shop.mails] == [f"Su pedido {CLOTHES.id}"]


def test_a_payment_that_fails_late_and_is_made_again_is_told_each_time(shop):
    shop.db.staff.receive(made := shop.returns())
    shop.db.payments.report(made, "paid")
    assert ["has been made" in mail for mail in shop.told()[1]] == [True]
    shop.db.payments.report(made, "failed", reason="a secret")
    (chat,), (mail,) = shop.told()
    assert "failed" in chat
    assert "failed" in mail
    assert "secret" not in chat + mail
    shop.db.payments.retry(made)
    shop.db.payments.report(made, "paid", attempt=2)
    assert ["has been made" in text for (text,) in shop.told()] == [True, True]


def test_a_desk_that_cannot_mail_leaves_the_mail_for_one_that_can(shop):
    shop.db.staff.receive(shop.returns())
    support_desk(None, LATER, db=shop.db, clock=shop.clock).recover()
    assert len(shop.desk.takeover.updates("kim").turns) == len(shop.told()[1]) == 1


def test_an_erased_customer_is_not_written_to(shop):
    made = shop.returns()
    shop.db.erase_customer(CLOTHES.email)
    shop.db.staff.receive(made)
    shop.desk.recover()
    assert shop.mails == []
    assert shop.db.notices.due("support", shop.clock.now(), True) == []


def test_a_confirmed_address_is_named_and_is_not_stored(shop):
    shop.desk.instruct("kim", CustomerSignedIn(OPEN.email))
    shop.desk.send("kim", ChangeAddress("5 Back Lane", None, "Salem", "OR", "97301", order=OPEN.id))
    agreed = shop.desk.send("kim", "yes")
    assert "5 Back Lane" in agreed.text
    shop.db.staff.approve_amendment(agreed.outcomes[0].id)
    _, mails = shop.told()
    assert ["5 Back Lane" in mail for mail in mails] == [True, True]
    assert "Back Lane" not in repr((shop.desk.transcript("kim"), shop.db.store.load("support", "kim")))


def test_what_happened_long_ago_is_no_news(shop):
    shop.db.staff.receive(shop.returns())
    shop.clock.advance(days=8)
    assert shop.told() == ([], [])

"""Signing in, emailed codes, guessing, and what a customer is told of an order, a return or a ticket."""

import re
from datetime import date, timedelta

import pytest
from attrs import evolve, frozen

from frontdesk import Database, Settings, hotel_desk, support_desk
from frontdesk.domain import PolicyEngine
from frontdesk.domain.orders import Shipment
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.masking import mask_cards
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.engine.reply import Outcome
from frontdesk.flows.jobs import Job, ProofNeeded, Proposal
from frontdesk.flows.support import CustomerSignedIn, SelectOrder, SupportFlow
from frontdesk.ports import MessageError, SetupError
from frontdesk.ports.model import ModelError
from frontdesk.testing import ScriptedModel
from tests.flows.support.shop import CLOTHES, POLICY, Shop, amounts, line, order

FAN = line("L1", "Desk fan", 1, 70)
PARCEL = Shipment("UPS", "1Z999", "https://ups.example/t?id=77", date(2027, 7, 17))
SENT = order("KS-3001", FAN, delivered=None, stage="shipped", shipments=(PARCEL,), placed=date(2027, 7, 9))
LEES = order("10418", line("L1", "Wool scarf", 1, 30), email="Lee@Example.com", postal_code="97205")
ORDERS = (CLOTHES, SENT, LEES)


class Inbox(list):
    blocking = False

    def send(self, key, mail):
        self.append(mail)

    @property
    def code(self):
        return re.search(r"\d{8}", self[-1].body)[0]

    @property
    def wrong_code(self):
        return f"{(int(self.code) + 1) % 10**8:08}"


@frozen
class Redirect(Command):
    """Send the parcel elsewhere."""

    to: str = "next door"


class Redirecting(Job):
    command = Redirect
    templates = {"quote": "I will send it to {to}."}

    def propose(self, command, case):
        return Proposal(Say("quote", to=command.to)) if case.proven else ProofNeeded()

    def perform(self, agreement, key):
        return Outcome("redirect", "R-1", None, "done")


@pytest.fixture
def inbox():
    return Inbox()


@pytest.fixture
def shop(inbox):
    return Shop(*ORDERS, mail=inbox, jobs=[Redirecting()])


def signed_in(shop, email="kim@example.com", customer=None):
    customer = customer or shop.stranger()
    customer.last = shop.desk.instruct(customer.session, CustomerSignedIn(email))
    return customer


def stored(db):
    """Every table but the orders themselves."""
    with db.transaction() as sql:
        tables = sql.rows("SELECT name FROM sqlite_master WHERE type = 'table' AND name <> 'desk_orders'")
        return str([sql.rows(f"SELECT * FROM {name}") for (name,) in tables])


def down():
    return ScriptedModel(lambda _: ModelError("down", "So that the rules read."))


# Signing in


@pytest.mark.parametrize("pick", ["2", "KS-2001", "it's order ks 2001", SelectOrder("ks2001")])
def test_a_signed_in_customer_picks_one_of_their_orders(shop, pick):
    kim = signed_in(shop, " KIM@example.com")
    assert kim.last.step == "orders"
    assert re.findall(r"KS-\d+|10418", kim.last.text) == ["KS-3001", "KS-2001"]
    assert kim.says(pick).state["order"] == "KS-2001"
    assert kim.says(Redirect()).step == "approval"
    assert "example.com" not in stored(shop.db).lower()


def test_an_only_order_is_selected_and_no_order_is_said(shop):
    assert signed_in(shop, "lee@example.com").last.state["order"] == "10418"
    nobody = signed_in(shop, "new@example.com").last
    assert (nobody.step, "can't find an order" in nobody.text) == ("verify", True)


def test_another_customers_order_is_answered_as_an_unknown_one(shop):
    verified = shop.stranger()
    verified.says("KS-2001, kim@example.com")
    for customer in (signed_in(shop), shop.stranger(), verified, shop.customer()):
        theirs, unknown = (customer.says(SelectOrder(one)) for one in ("10418", "99999"))
        assert theirs.text.split(". ")[0] == unknown.text.split(". ")[0]
        assert theirs.state["order"] != "10418"
    assert verified.says(SelectOrder("KS-3001")).state["order"] == "KS-2001"


def test_an_order_opened_by_its_postal_code_is_not_proven_by_anothers_sign_in(shop, inbox):
    kim = signed_in(shop)
    assert kim.says("order 10418", "never mind").step == "orders"
    assert kim.says("order 10418, zip 97205").state["order"] == "10418"
    assert kim.says(Redirect()).step == "code"
    assert [mail.to for mail in inbox] == ["Lee@Example.com"]


def test_a_request_waits_for_the_order_and_a_quote_stays_with_its_own(shop):
    kim = signed_in(shop)
    assert "1Z999" in kim.says("where is my order?", "1").text
    assert kim.says("my other orders").step == "orders"
    assert kim.says("2", "the jacket is too small").step == "approval"
    assert "Return: KS-2001" in kim.says(SelectOrder("KS-3001")).text
    assert [made.kind for made in kim.says("yes").outcomes] == ["refund"]
    assert len(shop.db.refunds.returns("KS-2001")) == 1


def test_the_next_customer_of_a_session_sees_nothing_of_the_last(shop):
    kim = signed_in(shop)
    assert kim.says("2", "return both shirts, too small").outcomes
    assert signed_in(shop, customer=kim).last.outcomes
    lee = signed_in(shop, "lee@example.com", kim)
    assert lee.last.outcomes == ()
    assert lee.says(SelectOrder("KS-2001")).state["order"] == "10418"


def test_a_customer_cannot_sign_themselves_in(shop):
    assert shop.stranger().says(CustomerSignedIn("lee@example.com")).state["order"] is None
    with pytest.raises(MessageError, match="by an email"):
        signed_in(shop, "")


def test_a_port_that_lacks_a_method_is_refused_when_the_desk_is_built(shop):
    class Orders:
        find = shop.db.orders.find

    db = shop.db
    with pytest.raises(SetupError, match="it lacks by_email"):
        SupportFlow(Orders(), PolicyEngine(POLICY), db.refunds, tickets=db.tickets, lockouts=db.lockouts)


# Codes


@pytest.mark.parametrize(
    "messages",
    [
        ("I don't have my order number", "lee@example.com"),
        ("lost the order number, sorry. my email is lee@example.com",),
        ("lee@example.com", "I don’t know", "lee@example.com"),
        ("can't find my order #", "it's LEE@example.com"),
        ("order 10418", "send me a code"),
    ],
)
def test_a_code_stands_in_for_what_the_customer_lacks(shop, inbox, messages):
    lee = shop.stranger()
    assert lee.says("the scarf is too small", *messages).step == "code"
    assert [mail.to for mail in inbox] == ["Lee@Example.com"]
    reply = lee.says(f"it is {inbox.code[:4]} {inbox.code[4:]}")
    assert (reply.step, reply.state["refund"]) == ("approval", "30.00")


@pytest.mark.parametrize(
    ("language", "lacking", "word"),
    [("es", "no tengo mi número de pedido", "código"), ("de", "Ich habe keine Bestellnummer.", "gilt")],
)
def test_a_code_is_asked_for_and_sent_in_the_desks_language(inbox, language, lacking, word):
    lee = Shop(*ORDERS, mail=inbox, language=language).stranger()
    lee.says(lacking, "lee@example.com")
    assert word in inbox[0].body
    assert lee.says(inbox.code).state["order"] == "10418"


@pytest.mark.parametrize(
    ("known", "unknown"), [("kim@example.com", "kit@example.com"), ("KS-2001", "KS-2009")]
)
def test_nothing_tells_which_emails_and_orders_exist(shop, inbox, known, unknown):
    def seen(named):
        stranger = shop.stranger()
        messages = (f"send me a code, {named}", *["00000000"] * 6, *["send me a code"] * 6)
        return [evolve(stranger.says(one), session="", trace=None) for one in messages]

    replies = seen(known)
    assert replies == seen(unknown)
    assert "Too many codes" in replies[-1].text
    assert [mail.to for mail in inbox] == ["kim@example.com"] * 5


def test_a_code_expires_runs_out_of_tries_and_works_in_one_session(shop, inbox):
    lee, other = shop.stranger(), shop.stranger()
    lee.says("send me a code, lee@example.com")
    first = inbox.code
    assert other.says("send me a code, lee@example.com", first).step == "code"
    shop.clock.advance(timedelta(minutes=10))
    assert "expired" in lee.says(first).text
    lee.says("I didn't get it")
    assert lee.says(*[inbox.wrong_code] * 5, inbox.code).step == "code"
    lee.says("resend")
    assert lee.says(*[inbox.wrong_code] * 4, inbox.code).step == "triage"


def test_one_session_cannot_mail_many_customers(shop):
    stranger = shop.stranger()
    texts = [stranger.says(f"send me a code, a{n}@example.com").text for n in range(11)]
    assert ["Too many codes" in text for text in texts] == [False] * 10 + [True]


def test_a_code_is_neither_stored_nor_shown_to_a_model(inbox):
    model = down()
    shop = Shop(*ORDERS, mail=inbox, model=model, settings=Settings(rules_first=False))
    lee = shop.stranger()
    lee.says("send me a code, lee@example.com")
    assert lee.says(f"my code:{inbox.code}, thanks", "what now").step == "triage"
    assert model.requests
    assert inbox.code not in stored(shop.db) + str(model.requests)
    assert "lee@" not in stored(shop.db).lower()


def test_a_turn_that_is_decided_twice_sends_one_code(shop, inbox, monkeypatch):
    save, lost = shop.db.store.save, []

    def racing(record, *rest):
        if not lost:
            lost.append(record)
            shop.desk.send("s", "hello")
        return save(record, *rest)

    monkeypatch.setattr(shop.db.store, "save", racing)
    for _ in range(2):
        assert shop.desk.send("s", "send me a code, lee@example.com", "m1").step == "code"
    assert (lost[0].pending, len(inbox)) == (True, 1)


def test_a_job_goes_on_to_its_quote_once_the_code_is_right(shop, inbox):
    kim = shop.stranger()
    assert kim.says("KS-2001, kim@example.com", Redirect("Salem"), Redirect("Eugene"), "yes").step == "code"
    assert len(inbox) == 1
    reply = kim.says(inbox.code)
    assert (reply.step, "Eugene" in reply.text, reply.outcomes) == ("approval", True, ())
    assert kim.says("yes").outcomes[0].kind == "redirect"


def test_other_orders_are_listed_only_after_a_code(shop, inbox):
    kim = shop.stranger()
    assert "KS-3001" not in kim.says("KS-2001, 04101", "show me all my orders").text
    assert "KS-3001" in kim.says(inbox.code).text


def test_with_no_mail_a_person_is_offered():
    shop = Shop(*ORDERS, jobs=[Redirecting()])
    assert shop.stranger().says("KS-2001, 04101", Redirect(), "yes").outcomes[0].kind == "ticket"
    stranger = shop.stranger()
    stranger.says("I don't have my order number")
    stranger.presses("Talk to a person")
    assert stranger.last.outcomes[0].kind == "ticket"


# Guessing


def test_a_code_lets_the_customer_in_while_strangers_keep_the_order_locked(shop, inbox):
    shop.stranger().says(*[f"KS-2001, zip 1111{n}" for n in range(5)], *["send me a code"] * 5)
    kim = shop.stranger()
    assert "too many failed attempts" in kim.says("KS-2001, kim@example.com").text
    kim.presses("Send me a code")
    assert "give me the email" in kim.last.text
    kim.says("kim@example.com")
    assert kim.says(inbox.code, "KS-2001").state["order"] == "KS-2001"


def test_one_session_cannot_try_a_postal_code_on_many_orders(shop):
    stranger = shop.stranger()
    assert "from here" in stranger.says(*[f"KS-{n}, zip 04101" for n in range(1991, 2002)]).text
    assert shop.stranger().says("KS-2001, zip 04101").step == "triage"
    shop.clock.advance(timedelta(minutes=15))
    assert stranger.says("KS-2001, zip 04101").step == "triage"


def test_a_right_guess_at_a_locked_order_counts_as_a_wrong_one(shop):
    shop.stranger().says(*["KS-2001, zip 11111"] * 5)
    right, wrong = (shop.stranger().says(*[f"KS-2001, zip {one}"] * 11).text for one in ("04101", "22222"))
    assert right == wrong
    assert "from here" in right


@pytest.mark.parametrize(
    "messages",
    [("10418", "97205"), ("97205", "10418"), ("10418", "lee@example.com"), ("10418", "10418", "97205")],
)
def test_bare_numbers_verify_either_way_round(shop, messages):
    assert shop.stranger().says(*messages).state["order"] == "10418"
    assert not re.search(r"\b97205\b", stored(shop.db))


def test_bare_numbers_count_against_the_order_whether_or_not_it_exists(shop):
    for number in ("10418", "10419"):
        for guess in range(5):
            assert "don't match" in shop.stranger().says(number, f"5555{guess}").text
        assert "too many failed" in shop.stranger().says(f"order {number}, zip 97205").text


@pytest.mark.parametrize(
    ("on_file", "typed"),
    [("D02 X285", "d02x285"), ("D6W FHKN", "D6W FHKN"), ("11455", "114 55"), ("114 55", "SE-114 55")],
)
def test_irish_and_swedish_postal_codes_verify_and_are_masked(on_file, typed):
    shop = Shop(evolve(CLOTHES, postal_code=on_file))
    for messages in ([f"KS-2001, {typed}"], ["KS-2001", typed], [typed, "KS-2001"]):
        assert shop.stranger().says(*messages).step == "triage"
    assert typed not in stored(shop.db)


@pytest.mark.parametrize("card", ["4242424242424242", "4242 4242 4242 4241", "3782-822463-10005"])
@pytest.mark.parametrize("make_desk", [hotel_desk, support_desk])
def test_a_card_number_is_neither_stored_nor_shown_to_a_model(make_desk, card):
    model, db = down(), Database()
    desk = make_desk(db=db, model=model, settings=Settings(rules_first=False))
    for text in (card, f"put it on {card} please", "TR-1001, ada@example.com", f"refund my card {card}"):
        desk.send("s", text)
    assert len(model.requests) >= 4
    assert not re.search(r"\b(4242|3782|822463)", stored(db) + str(model.requests))


@pytest.mark.parametrize("text", ["4242424242424241", "112-4242424-4242424", "2027-08-03 2027-08-09"])
def test_other_long_numbers_are_left_alone(text):
    assert mask_cards(text) == text


# After the sale


def test_tracking_is_shown_once(shop):
    kim = shop.stranger()
    text = kim.says("hi where is my order??", "KS-3001, kim@example.com").text
    assert [text.count(one) for one in ("UPS", "1Z999", PARCEL.url, "July 17")] == [1] * 4
    for asked in ("when will it arrive?", "where's my stuff", "any update on my delivery?"):
        assert (kim.says(asked).trace.intent, "UPS" in kim.last.text) == ("status", True)
    shop.clock.advance(timedelta(days=3))
    assert kim.says("KS-3001, 04101", "tracking number please", "yes").outcomes[0].kind == "ticket"


@pytest.mark.parametrize(
    ("stage", "words"), [("open", "not been sent"), ("shipped", "to a person"), ("cancelled", "cancelled")]
)
def test_an_order_with_no_parcel_says_how_far_it_has_got(stage, words):
    unsent = evolve(SENT, stage=stage, shipments=())
    assert words in Shop(unsent).customer(unsent).says("track my order").text


def test_a_return_is_confirmed_by_one_mail_though_its_turn_is_cut_short(inbox, monkeypatch):
    shop = Shop(
        mail=inbox, policy=evolve(POLICY, refund_on="receipt", return_instructions="Send it to Dock 4.")
    )
    kim, save = shop.customer(), shop.db.store.save
    with monkeypatch.context() as patch:
        patch.setattr(
            shop.db.store, "save", lambda record, *rest: save(record, *rest) if record.pending else 1 / 0
        )
        with pytest.raises(ZeroDivisionError):
            kim.says("return both shirts, too small")
    shop.desk.recover()
    reply = kim.says("thanks")
    [mail] = inbox
    assert (mail.to, amounts(reply)) == ("kim@example.com", ["$80.00"])
    assert reply.outcomes[0].id in mail.subject
    assert "$80.00" in mail.body
    assert "Dock 4" in mail.body


def test_a_return_and_a_ticket_are_found_by_number_for_their_own_order_only(shop):
    made, ticket = shop.customer().says("return both shirts, too small", "get me a person").outcomes
    kim, lee = shop.customer(), shop.customer(LEES)
    for asked in (made.id, f"any news on {made.id.lower().replace('-', ' ')}?", "checking on my return"):
        assert "$80.00" in kim.says(asked).text
        assert kim.last.trace.intent == "refund_status"
    assert "is open" in shop.stranger().says(f"ticket {ticket.id[4:]}?", "KS-2001, 04101").text
    shop.db.staff.close(ticket.id)
    assert "closed" in kim.says(f"what's the status of {ticket.id}").text
    assert len({lee.says(one).text for one in (made.id, ticket.id, "RMA-100000", "ESC-10000")}) == 1


@pytest.mark.parametrize(
    "message",
    [
        "the jacket is missing",
        "the radio was not in the box",
        "one shirt missing from my package, I want a refund",
        "I only received one of the shirts",
        "missing item",
        "my order arrived without the hat",
    ],
)
def test_a_missing_item_is_no_return(shop, message):
    assert [one.kind for one in shop.customer().says(message, "yes").outcomes] == ["ticket"]


@pytest.mark.parametrize("typed", ["1234", "12345", "123456", "12 34", "the code is 1234", "it's 123456789"])
def test_a_code_of_another_length_uses_up_no_try(shop, inbox, typed):
    customer = shop.stranger()
    customer.says("I lost my order number, I'm lee@example.com")
    reply = customer.says(*[typed] * 6)
    assert (reply.step, "has 8 digits" in reply.text) == ("code", True)
    assert "Wool scarf" in customer.says(inbox.code).text


def test_four_digits_do_not_end_a_proof(shop, inbox):
    customer = shop.stranger()
    assert customer.says("Order 10418, zip 97205", Redirect(), "1234").step == "code"
    assert "next door" in customer.says(inbox.code).text


@pytest.mark.parametrize(
    "said",
    [
        "I lost my order number, I want a person",
        "I don't have my order number and I need a human",
        "Can I talk to someone? I forgot my order number",
    ],
)
def test_a_person_is_asked_for_beside_a_lost_number(shop, said):
    assert [outcome.kind for outcome in shop.stranger().says(said).outcomes] == ["ticket"]


SPELLINGS = [
    ("kim.o'hara@example.com", "kim.o’hara@example.com"),
    ("kim.o’hara@example.com", "kim.o'hara@example.com"),
    ("jo@müller.de", "jo@xn--mller-kva.de"),
    ("jo@xn--mller-kva.de", "Jo@MÜLLER.de"),
    ("r&d@example.com", "R&D@example.com"),
]


@pytest.mark.parametrize(("stored", "typed"), SPELLINGS)
def test_an_email_is_one_however_it_is_spelt(inbox, stored, typed):
    shop = Shop(evolve(CLOTHES, email=stored), mail=inbox)
    verified, coded = shop.stranger(), shop.stranger()
    assert verified.says(f"Order KS-2001, {typed}").step == "triage"
    assert shop.db.store.transcript("support", verified.session)[0].text == "Order KS-2001, ***"
    coded.says(f"I lost my order number, I'm {typed}")
    assert coded.says(inbox.code).step == "triage"


@pytest.mark.parametrize(("stored", "typed"), SPELLINGS)
def test_an_email_that_was_indexed_as_it_was_spelt_is_found_and_erased(monkeypatch, stored, typed):
    with monkeypatch.context() as earlier:
        earlier.setattr("frontdesk.adapters.database.order_emails.email_key", str.lower)
        shop = Shop(evolve(CLOTHES, email=stored))
    assert [it.id for it in shop.db.orders.by_email(typed)] == ["KS-2001"]
    shop.db.erase_customer(typed)
    assert not shop.db.orders.find("KS-2001").email


def test_the_end_of_an_email_is_not_the_email():
    shop = Shop(evolve(CLOTHES, email="d@example.com"))
    assert shop.stranger().says("Order KS-2001, r&d@example.com").step == "verify"


def test_no_code_is_promised_to_what_is_no_mailbox(shop):
    assert shop.stranger().says("I lost my order number", "kim..lee@example.com").step != "code"

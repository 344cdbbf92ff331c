"""A payout's life: what the customer is told, what staff and the host can do, and what can never be paid."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from threading import Event

import pytest
from attrs import evolve

from frontdesk import Database, support_desk
from frontdesk.adapters.cli.main import main
from frontdesk.adapters.database.schema import MIGRATIONS
from frontdesk.domain import Ledger, RuleError
from frontdesk.flows.support import Ask, CancelOrder
from frontdesk.ports import PaymentResult, SetupError
from tests.adapters.http.service import serving
from tests.domain.builders import POLICY, charge, refund, usd

STATUS = Ask("refund_status")


def events(db):
    heard = []
    db.events.deliver(heard.append)
    return heard


def failed(shop, units=1):
    shop.open().returns(units)
    shop.gateway.fail(shop.payout.reference)
    return shop.after(days=20)


@pytest.mark.parametrize(
    ("language", "said"), [("en", "has been made"), ("es", "se ha realizado"), ("de", "wurde ausgeführt")]
)
def test_a_refund_is_paid_within_the_turn(shop, language, said):
    reply = shop.open(language=language).returns()
    assert said in reply.text
    assert (reply.outcomes[0].status, shop.refunded) == ("refunded", usd(20))
    (paid,) = [one for one in events(shop.db) if one["type"] == "payment.paid"]
    assert paid["detail"]["payment"]["reference"] in shop.gateway.refunds
    assert paid["data"]["id"] == paid["subject"] == reply.outcomes[0].id


@pytest.mark.parametrize("fault", ["429", "500", "500 after", "lost", "pending"])
def test_an_unknown_outcome_is_pending_and_then_paid_once(shop, fault):
    shop.gateway.stage(fault)
    reply = shop.open().returns()
    assert "is pending" in reply.text and reply.outcomes[0].status == "payment_pending"
    shop.gateway.forget_keys()
    shop.gateway.finish_pending()
    assert (shop.after(seconds=6).status, shop.refunded) == ("paid", usd(20))
    assert "has been made" in shop.desk.send(shop.session, "goodbye").text


def test_a_slow_gateway_does_not_hold_up_the_reply(shop):
    shop.open().db.payments.connect(shop.gateway.port(), seconds=0.01)
    shop.gateway.after_refund = (answer := Event()).wait
    assert "is pending" in shop.returns().text
    answer.set()
    shop.db.payments.send(all_pending=True)
    assert (shop.payout.status, shop.refunded) == ("paid", usd(20))


def test_an_hour_without_an_answer_opens_a_ticket_but_allows_no_retry(shop):
    shop.gateway.stage("500")
    shop.open().returns()
    assert shop.after(minutes=30).ticket is None
    stuck = shop.after(minutes=31)
    assert shop.db.staff.show_ticket(stuck.ticket).matter.kind == "unknown_payment"
    for action in (shop.db.payments.retry, shop.db.payments.settle):
        with pytest.raises(RuleError, match="is pending"):
            action(stuck.id)
    shop.gateway.forget_keys()
    assert (shop.after(days=1).status, shop.db.staff.tickets("open")) == ("paid", [])


def test_a_refusal_is_told_without_its_reason(shop):
    shop.gateway.charges[shop.charge]["amount"] = 1
    reply = shop.open().returns()
    assert "failed" in reply.text and "unrefunded" not in reply.text and "ESC-" not in reply.text
    assert reply.outcomes[0].status == "payment_failed"
    assert "unrefunded" in shop.db.staff.tickets("open")[0].matter.case["reason"]


def test_a_late_failure_frees_nothing_and_is_retried_once(shop):
    first = failed(shop, 3)
    assert (first.status, first.reason) == ("failed", "expired_or_canceled_card")
    shown = refund(60, first.failed_references[0], status="failed")
    shop.db.orders.load([evolve(shop.order, payments=(*shop.order.payments, shown))])
    assert "failed" in shop.says(STATUS).text
    assert shop.returns().outcomes == () and not Ledger.of(shop.db.orders.find("A-1")).refundable
    for _ in range(2):
        shop.db.payments.retry(first.id, attempt=1, by="kim")
    assert (shop.after().status, shop.payout.attempt, shop.refunded) == ("paid", 2, usd(60))
    trail = [one.event for one in shop.db.staff.trail(first.subject) if one.event.startswith("payment")]
    assert trail == ["payment.paid", "payment.failed", "payment.retried", "payment.paid"]
    assert shop.db.staff.tickets("open") == []


def test_a_status_question_asks_the_gateway(shop):
    shop.open().returns()
    shop.gateway.fail(shop.payout.reference)
    reply = shop.desk.send(shop.session, "where is my refund?")
    assert "failed" in reply.text and reply.outcomes[0].status == "payment_failed"


def test_a_paid_refund_is_watched_for_35_days(shop):
    shop.open().returns()
    shop.after(days=35)
    shop.gateway.requests.clear()
    shop.after(days=35)
    assert shop.gateway.requests == []


def test_what_the_shop_has_paid_by_hand_is_settled_and_not_retried(shop):
    payout = failed(shop, 3)
    shop.db.orders.load([evolve(shop.order, payments=(*shop.order.payments, refund(60, "cheque 9")))])
    with pytest.raises(RuleError, match="settle it"):
        shop.db.payments.retry(payout.id)
    shop.db.payments.settle(payout.id, reference="cheque 9")
    assert Ledger.of(shop.db.orders.find("A-1")).refunded == usd(60)
    assert "settled it" in shop.says(STATUS).text
    assert (shop.after(days=1).status, shop.refunded) == ("settled", usd(0))


def test_our_refund_in_an_export_is_known_by_the_gateways_id(shop):
    shop.open().returns()
    payments = (*shop.order.payments, refund(20, shop.payout.reference))
    assert shop.db.orders.load([evolve(shop.order, payments=payments)]).unmatched == ()
    now = shop.db.orders.find("A-1")
    assert (Ledger.of(now).refunded, now.lines[0].left) == (usd(20), 2)


def test_a_cancellation_is_paid_to_each_charge_and_told_later(shop):
    charges = [charge(30, shop.charge), charge(30, "gift-7", "gift card")]
    shop.order = evolve(shop.order, delivered=None, stage="open", payments=charges)
    reply = shop.open(jobs=("cancel",)).says(CancelOrder(), "yes")
    for text in (reply.text, shop.says(STATUS).text):
        assert "$30.00 to visa 4242 has been made" in text and "$30.00 to gift card failed" in text
        assert "on its way" not in text
    first, second = shop.db.payments.page()
    assert shop.db.payments.page(after=first.id) == [second]
    assert shop.db.payments.page(limit=1) == [first]
    with pytest.raises(RuleError, match="several payments"):
        shop.db.payments.retry(first.subject)


def test_what_staff_approve_in_a_process_without_the_port_is_sent(shop, capsys):
    made = shop.open(refund_on="receipt").returns().outcomes[0]
    assert main(["returns", "receive", made.id, "--db", shop.url]) == 0
    assert shop.payout.status == "pending"
    shop.desk.recover()
    assert shop.refunded == usd(20)


def test_turning_a_port_on_sends_nothing_old_and_dropping_it_is_deliberate(shop):
    assert "payment" not in shop.open(paying=False).returns().text
    shop.open().desk.recover()
    shop.says(STATUS)
    assert (shop.after(days=1).status, shop.gateway.requests) == ("ordered", [])
    with pytest.raises(SetupError, match="payments off"), Database(shop.url) as other:
        support_desk(None, POLICY, db=other)
    shop.db.payments.disconnect()
    shop.open(paying=False).returns()
    assert shop.payout.status == "ordered"


@pytest.mark.parametrize("desk_pays", [True, False])
@pytest.mark.parametrize("is_retried_by_the_other", [True, False])
def test_a_host_that_pays_on_the_events_is_given_only_what_is_its_own(
    shop, desk_pays, is_retried_by_the_other
):
    if not is_retried_by_the_other:
        shop.open(paying=desk_pays).returns()
    elif desk_pays:
        failed(shop)
        shop.db.payments.disconnect()
    else:
        shop.open(paying=False).returns()
        shop.db.payments.report(shop.payout.id, "failed")
        shop.open()
    if is_retried_by_the_other:
        shop.db.payments.retry(shop.payout.id)
    heard = {one["type"]: one for one in events(shop.db)}
    owed = [{"charge": shop.charge, "method": "visa 4242", "amount": "20.00"}]
    if is_retried_by_the_other:
        assert heard["payment.retried"]["detail"]["payment"]["payer"] == ("host" if desk_pays else "desk")
        ordering = ["payment.retried"] * desk_pays
    else:
        ordering = ["refund.refunded"] * (not desk_pays)
    for name in heard.keys() - {"ticket.open", "ticket.closed"}:
        shown = [heard[name]["data"].get(key) for key in ("payouts", "amount", "desk_payouts", "desk_amount")]
        assert shown == ([owed, "20.00", None, None] if name in ordering else [[], "0.00", owed, "20.00"])


def test_a_cancellation_that_the_desk_pays_gives_the_host_nothing_to_pay(shop):
    shop.order = evolve(shop.order, delivered=None, stage="open")
    shop.open(jobs=("cancel",)).says(CancelOrder(), "yes")
    (data,) = [one["data"] for one in events(shop.db) if one["type"] == "cancellation.completed"]
    assert (data["payouts"], data["desk_payouts"][0]["amount"]) == ([], "60.00")
    assert (data["refund"], data["desk_refund"]) == ("0.00", "60.00")


def test_a_waiting_event_orders_only_the_part_that_the_desk_has_not_taken_over(shop):
    shop.order = evolve(shop.order, payments=[charge(5, "gift-7", "gift card"), charge(55, shop.charge)])
    shop.open(paying=False).returns()
    shop.db.payments.report(shop.payout.id, "failed")
    shop.open().db.payments.retry(shop.payout.id)
    (data,) = [event["data"] for event in events(shop.db) if event["type"] == "refund.refunded"]
    assert (data["amount"], data["desk_amount"]) == ("5.00", "15.00")
    assert [payout["charge"] for payout in data["payouts"]] == ["gift-7"]


class Stalled:
    def send(self, request):
        return PaymentResult("pending", reason="It has no transaction.")

    look_up = send


def test_a_payment_that_the_gateway_says_is_stalled_gets_a_ticket(shop):
    shop.open().db.payments.connect(Stalled())
    shop.returns()
    ticket = shop.db.staff.show_ticket(shop.after(minutes=61).ticket)
    assert (ticket.matter.kind, ticket.matter.case["reason"]) == ("unknown_payment", "It has no transaction.")


def test_a_payment_with_a_lost_answer_is_not_handed_to_another_gateway(shop):
    shop.gateway.stage("lost")
    shop.open().returns()
    with pytest.raises(SetupError, match="not confirmed 1 of"):
        support_desk(None, POLICY, db=shop.db, payments=Stalled())
    assert shop.after(seconds=6).status == "paid"
    support_desk(None, POLICY, db=shop.db, payments=Stalled())
    assert shop.db.payments.gateway() == "Stalled"


def test_a_gateway_is_known_by_its_name_whatever_its_class_is_called(shop):
    shop.gateway.stage("lost")
    shop.open().returns()
    renamed = Stalled()
    renamed.name = "stripe"
    support_desk(None, POLICY, db=shop.db, payments=renamed)
    assert (shop.db.payments.port, shop.db.payments.gateway()) == (renamed, "stripe")


@pytest.mark.parametrize("farewell", ["that's all", "that is all, thanks", "thats all", "that will be all"])
def test_a_farewell_disputes_no_charge(shop, farewell):
    assert shop.open().says("was I charged twice?", farewell).outcomes == ()


def test_an_upgrade_sends_no_old_refund(gateway, shop, tmp_path):
    """The format-1 rows, with the return paid, in that format's tables on either database."""
    with closing(sqlite3.connect(":memory:")) as old:
        old.executescript((Path(__file__).parents[1] / "database" / "format-1.sql").read_text())
        order = old.execute("SELECT order_key, body FROM desk_orders").fetchone()
        paid = old.execute("SELECT id, order_key, status, baseline, body FROM desk_returns").fetchone()
    with shop.db.transaction() as sql:
        for statement in reversed(
            "\n\n".join(MIGRATIONS[1:]).format_map(shop.db._backend.dialect).split("\n\n")
        ):
            match statement.split():
                case ["CREATE", kind, name, *_]:
                    sql.run(f"DROP {kind} {name}")
                case ["ALTER", "TABLE", table, "ADD", "COLUMN", name, *_]:
                    sql.run(f"ALTER TABLE {table} DROP COLUMN {name}")
        sql.run("UPDATE desk_facts SET value = '1' WHERE name = 'schema'")
        sql.run("INSERT INTO desk_orders VALUES (?, ?)", *order)
        sql.run(
            "INSERT INTO desk_returns (id, order_key, status, baseline, body) VALUES (?, ?, ?, ?, ?)",
            *(one.replace("authorised", "refunded") for one in paid),
        )
    with Database(shop.url) as db:
        support_desk(None, POLICY, db=db, payments="stripe").recover()
        assert db.staff.receive(paid[0]).status == "refunded"
        assert not db.payments.send(all_pending=True) and gateway.requests == []
        assert [one.status for one in db.staff.payouts()] == ["ordered", "ordered"]
        assert db.payments.report(f"{paid[0]}/1", "failed").ticket


def test_the_host_reports_over_http_with_its_key(shop):
    made = shop.open(paying=False).returns().outcomes[0]
    client = serving(shop.desk, db=shop.db, host_key=(key := "k" * 20))

    def report(key=key, **body):
        body = {"payment": made.id, "status": "failed", **body}
        return client.post("/payments/reports", json=body, headers={"Authorization": f"Bearer {key}"})

    bad = [
        report("x"),
        report(payment="RMA-1"),
        report(status="lost"),
        report(attempt=2),
        report(attempt=True),
    ]
    assert [one.status_code for one in bad] == [401, 404, 400, 400, 400]
    assert report(status="paid", reference="tx 1").json()["status"] == "paid"
    assert "has been made" in shop.says(STATUS).text
    assert report(reason="closed account").json() == report().json()
    assert (report(status="paid").status_code, len(shop.db.staff.tickets())) == (409, 1)
    shop.db.payments.retry(made.id)
    assert report().json()["status"] == "ordered"  # word of the first attempt, sent again
    assert report(status="paid", attempt=2).json()["status"] == "paid"
    assert [one["type"] for one in events(shop.db)].count("refund.refunded") == 1


def test_the_host_cannot_fail_what_the_gateway_has(shop):
    shop.open().returns()
    with pytest.raises(RuleError, match="only the gateway"):
        shop.db.payments.report(shop.payout.id, "failed")


@pytest.mark.parametrize("command", ["returns", "amendments"])
def test_what_is_not_paid_does_not_read_as_paid_in_the_commands(shop, capsys, command):
    def shown(*words):
        assert main([*words, "--db", shop.url]) == 0
        return capsys.readouterr().out

    shop.gateway.stage("pending")
    if command == "returns":
        shop.open().returns()
    else:
        shop.order = evolve(shop.order, delivered=None, stage="open")
        shop.open(jobs=("cancel",)).says(CancelOrder(), "yes")
    for held_up in ("payment_pending", "payment_failed"):
        for text in (shown(command, "list"), shown(command, "show", shop.payout.subject)):
            assert held_up in text and "Refunded" not in text
        assert json.loads(shown(command, "list", "--json"))[command][0]["held_up"] == held_up
        assert held_up in shown("export", command.replace("returns", "refunds"))
        shop.gateway.fail(shop.payout.reference)
        shop.after(days=1)
    shop.db.payments.settle(shop.payout.id)
    assert "Refunded" in shown(command, "show", shop.payout.subject)


def test_the_commands(shop, capsys):
    payout = failed(shop)

    def run(*words):
        status = main(["payments", *words, "--db", shop.url, "--json"])
        return status, json.loads(capsys.readouterr().out)

    assert run("list", "--status", "failed")[1]["payments"][0]["ticket"] == payout.ticket
    assert run("send", "--payments", "stripe") == (1, {"asked": 0, "pending": 0, "failed": 1})
    assert run("retry", payout.id)[1]["status"] == "pending"
    assert run("send", "--payments", "stripe") == (0, {"asked": 1, "pending": 0, "failed": 0})
    assert run("off") == (0, {"pending": 0})
    assert main(["payments", "send", "--payments", "stripe", "--db", shop.url]) == 1
    assert shop.refunded == usd(20)

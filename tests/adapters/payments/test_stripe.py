"""The adapter, through the real SDK. Nothing here reaches Stripe."""

import io
import json
import logging
import time

import pytest
import stripe
from attrs import evolve

from frontdesk import FrontdeskError, Money, support_desk
from frontdesk.adapters import files
from frontdesk.adapters.cli.main import main
from frontdesk.adapters.gateways.stripe import StripePayments
from frontdesk.ports import PaymentRequest, SetupError
from frontdesk.testing import PaymentsConformance
from tests.adapters.http.service import serving
from tests.adapters.payments.restores import Restores
from tests.adapters.payments.shop import ThroughTheApi
from tests.domain.builders import POLICY, charge, order, usd
from tests.stripe_stand_in import KEY, SECRET


class TestOurStandIn(PaymentsConformance):
    @pytest.fixture(params=["ch", "pi"])
    def payments(self, gateway, request):
        self.charge = lambda amount: ("A-1", gateway.charge(amount, request.param))
        self.refunded, self.forget_keys = gateway.refunded, gateway.forget_keys
        return gateway.port()


@pytest.mark.stripe_mock
@pytest.mark.xdist_group("stripe_mock")
class TestStripeStatefulMock(ThroughTheApi):
    @pytest.fixture
    def payments(self, stripe_mock_url):
        self.connect(KEY, stripe_mock_url)
        return StripePayments(KEY, base=stripe_mock_url)


class TestRestores(Restores):
    def test_a_forgotten_refund_on_another_charge_of_the_order_stops_the_payout(self, story, forgotten):
        other = charge(500, story.gateway.charge(usd(500), "pi"), "amex")
        story.db.orders.load([evolve(story.order, payments=(other, *story.order.payments))])
        story.returns(2)
        assert (story.payout.charge, story.payout.stopped_by) == (other.id, (forgotten,))

    def test_a_refund_of_the_shops_own_that_leaves_too_little_stops_the_payout(self, story):
        story.gateway.charges[story.charge]["amount"] *= 2  # so that Stripe itself would not refuse
        story.returns(1, place=1)
        story.gateway.refund_by_hand(story.charge, usd(30))
        story.returns(3)
        assert (story.payout.status, story.paid) == ("failed", 230)


def asking(charge, amount, key="RMA-1/1/1-a"):
    return PaymentRequest(key, "RMA-1/1", "A-1", charge, amount)


@pytest.mark.parametrize(
    ("amount", "currency", "units"),
    [
        ("12.34", "EUR", 1234),
        ("4500", "JPY", 4500),
        ("500", "ISK", 50000),
        ("500", "HUF", 50000),
        ("500", "MGA", 500),
        ("5.120", "KWD", 5120),
        ("5.124", "KWD", None),
        ("500.40", "MGA", None),
        ("500", "UGX", None),
    ],
)
def test_an_amount_is_sent_in_stripes_units_or_not_at_all(gateway, amount, currency, units):
    money = Money.of(amount, currency)
    charge = gateway.charge(money, units=10**7)
    assert gateway.port().send(asking(charge, money)).status == ("paid" if units else "failed")
    assert list(gateway.standing(charge).values()) == [units] * bool(units)
    assert [found.amount for found in gateway.port().list_refunds(asking(charge, money), [charge])] == [
        money
    ] * bool(units)


@pytest.mark.parametrize("charge", ["CH-5001", "ch_../refunds", ""])
def test_an_id_that_is_not_stripes_fails_unsent(gateway, charge):
    assert gateway.port().send(asking(charge, usd(5))).status == "failed"
    assert gateway.requests == []


def test_a_refund_is_found_beyond_the_first_page(gateway):
    port, request = gateway.port(), asking(gateway.charge(usd(500)), usd(1))
    first = port.send(request)
    for number in range(100):
        gateway.refunds[f"re_{number}"] = gateway.refunds[first.reference] | {
            "id": f"re_{number}",
            "metadata": {},
        }
    gateway.forget_keys()
    assert port.send(request) == first


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [("requires_action", "pending"), ("canceled", "failed"), ("something_new", "pending")],
)
def test_stripes_statuses(gateway, theirs, ours):
    port, request = gateway.port(), asking(gateway.charge(usd(5)), usd(1))
    reference = port.send(request).reference
    gateway.refunds[reference]["status"] = theirs
    assert port.look_up(evolve(request, reference=reference)).status == ours


@pytest.mark.parametrize(
    ("state", "said"),
    [
        ({"pending_reason": "insufficient_funds"}, "Top up"),
        ({"status": "requires_action"}, "bank details"),
        ({"pending_reason": "something_new"}, "something_new"),
        ({"pending_reason": "processing"}, None),
        ({"pending_reason": "charge_pending"}, None),
    ],
)
def test_a_refund_that_stripe_holds_reaches_staff_until_it_is_paid(shop, state, said):
    shop.gateway.stage("pending")
    shop.open().returns()
    refund = shop.gateway.refunds[shop.payout.reference]
    refund |= state
    assert shop.after(hours=2).status == "pending"
    assert [said in ticket.matter.case["reason"] for ticket in shop.db.staff.tickets()] == [True] * bool(said)
    refund["status"] = "succeeded"
    assert (shop.after(hours=2).status, shop.db.staff.tickets("open")) == ("paid", [])


def test_a_paid_refund_that_the_bank_sends_back_is_watched_until_it_fails(shop):
    shop.open().returns()
    refund = shop.gateway.refunds[shop.payout.reference]
    refund["status"] = "requires_action"
    for _ in range(14):
        shop.after(days=3)
    refund["status"] = "failed"
    assert shop.after(days=3).status == "failed"
    assert "failed_payment" in [ticket.matter.kind for ticket in shop.db.staff.tickets("open")]


@pytest.mark.parametrize("is_made_later", [False, True])
def test_a_replayed_500_reaches_staff_and_is_paid_once(shop, is_made_later):
    shop.gateway.stage("500")
    shop.open().returns()
    assert (shop.after(hours=2).status, shop.refunded) == ("pending", usd(0))
    [ticket] = shop.db.staff.tickets()
    assert "500" in ticket.matter.case["reason"]
    if is_made_later:  # by Stripe, as it puts its records right
        made = shop.gateway.refund_by_hand(shop.charge, usd(20))
        shop.gateway.refunds[made]["metadata"] = {"frontdesk_key": shop.payout.key}
    shop.gateway.forget_keys()
    assert (shop.after(days=1).status, shop.refunded) == ("paid", usd(20))


def test_a_wrong_key_leaves_the_outcome_unknown_and_reaches_no_log(gateway, caplog):
    caplog.set_level(logging.DEBUG)
    with pytest.raises(FrontdeskError, match="401") as caught:
        gateway.port("sk_test_Revoked99").send(asking(gateway.charge(usd(5)), usd(1)))
    assert "Invalid API Key" in caplog.text
    assert "Revoked99" not in f"{caplog.text} {caught.value}"


@pytest.mark.parametrize(
    ("key", "base"),
    [
        ("pk_test_Hidden", None),
        ("sk_test_Hid\nden", None),
        (KEY, "Hidden"),
        ("sk_live_Hidden", "http://127.0.0.1:1"),
    ],
)
def test_a_bad_key_or_address_is_refused_unquoted(key, base):
    with pytest.raises(SetupError) as caught:
        StripePayments(key, base=base)
    assert "Hid" not in str(caught.value)


@pytest.mark.parametrize("orders", [None, files.sample("orders.json")])
def test_a_live_key_is_refused_with_the_samples(gateway, orders):
    live = StripePayments("sk_live_abc", base=gateway.url.replace("http", "https"))
    with pytest.raises(SetupError, match="sample orders"):
        support_desk(orders, orders and POLICY, payments=live)


def test_a_live_key_is_refused_with_a_database_in_memory(gateway):
    live = StripePayments("sk_live_abc", base=gateway.url.replace("http", "https"))
    with pytest.raises(SetupError, match="database that lasts"):
        support_desk([order()], POLICY, payments=live)


def test_a_retry_takes_up_a_refund_that_only_seemed_to_fail(shop):
    shop.gateway.stage("lost")
    shop.open().returns()
    charge = shop.gateway.charges.pop(shop.charge)  # as another account's key would see it
    shop.gateway.forget_keys()
    assert shop.after(days=1).status == "failed"
    shop.gateway.charges[shop.charge] = charge
    shop.db.payments.retry(shop.payout.id)
    assert (shop.after().status, shop.refunded) == ("paid", usd(20))


def test_an_evaluation_cannot_be_given_a_gateway(capsys):
    with pytest.raises(SystemExit):
        main(["eval", "--help"])
    assert "--payments" not in capsys.readouterr().out


def test_a_recording_pays_nothing(gateway, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("FRONTDESK_PAYMENTS", "stripe")
    monkeypatch.setattr("sys.stdin", io.StringIO("TR-1001 ada@example.com, the jacket is too small\nyes\n"))
    command = ["chat", "support", "--record", str(tmp_path / "rehearsal.toml")]
    assert main([*command, "--payments", "stripe"]) == 1
    assert main(command) == 0
    said = capsys.readouterr().out
    assert "RMA-" in said and "payment" not in said


def test_check_tries_the_key_and_changes_nothing(gateway, monkeypatch, capsys):
    gateway.charge(usd(5))
    command = ["check", "--products", str(files.sample("products.csv")), "--payments", "stripe"]
    assert main(command) == 0
    assert "a test key" in capsys.readouterr().out
    monkeypatch.setenv("STRIPE_API_KEY", "sk_test_Revoked99")
    assert main(command) == 1
    said = "".join(capsys.readouterr())
    assert "401" in said and "Revoked99" not in said
    assert gateway.refunds == {}


@pytest.mark.parametrize("permission", ["charge_write", "charge_read", "payment_intent_read"])
def test_check_refuses_a_key_that_could_not_refund(gateway, permission):
    gateway.lacks = {permission}
    with pytest.raises(SetupError, match=permission) as caught:
        gateway.port().check()
    assert KEY not in str(caught.value)


def test_only_a_fresh_signed_event_is_heard_and_then_stripe_is_asked(shop):
    shop.open().returns()
    refund = shop.gateway.refunds[shop.payout.reference]
    client = serving(shop.desk, db=shop.db)

    def post(about, secret=SECRET, age=0):
        body = json.dumps({"type": "refund.failed", "data": {"object": about}})
        signature = stripe.WebhookSignature.generate_signature_header(body, secret, int(time.time()) - age)
        return client.post("/payments/webhook", content=body, headers={"Stripe-Signature": signature})

    assert post(refund | {"status": "failed"}).status_code == 204
    assert shop.payout.status == "paid"
    shop.gateway.fail(refund["id"])
    refused = [post(refund, "whsec_other"), post(refund, age=301), client.post("/payments/webhook")]
    assert [one.status_code for one in refused] == [400] * 3
    assert [post(other).status_code for other in ({"object": "charge"}, refund | {"metadata": None})] == [
        204
    ] * 2
    assert shop.payout.status == "paid"
    assert [post(refund).status_code for _ in range(2)] == [204] * 2
    assert (shop.payout.status, len(shop.db.staff.tickets())) == ("failed", 1)

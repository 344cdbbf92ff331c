"""The `Payments` port."""

import os

import pytest
from attrs import evolve

from frontdesk.adapters.testing.conformance.common import race
from frontdesk.domain import Money
from frontdesk.ports.payment_gateway import PaymentRequest, PaymentResult, Payments

CHARGED = Money.of("100.00", "USD")


class PaymentsConformance:
    """Checks a `Payments` port, above all that one key pays once.

    Subclass it as `TestMyPayments`, with a fixture `payments`, and write `charge` and `refunded`.
    """

    @pytest.fixture
    def payments(self) -> Payments:
        raise NotImplementedError

    def charge(self, amount: Money) -> tuple[str, str]:
        """Take a new payment at the gateway. Give the ids of its order and of the charge."""
        raise NotImplementedError

    def refunded(self, charge: str) -> Money:
        """What the gateway itself says has gone back to the charge, or is on its way."""
        raise NotImplementedError

    def forget_keys(self) -> None:
        """Have a stand-in forget its idempotency keys. A real gateway cannot be made to."""

    def request(self, amount: str) -> PaymentRequest:
        """A refund of this much on a new charge of 100.00 USD. Extend it if your adapter needs `record`."""
        order, charge = self.charge(CHARGED)
        return PaymentRequest(_key(), "RMA-123456/1", order, charge, Money.of(amount, "USD"))

    def test_it_refunds_the_amount_and_gives_a_reference(self, payments: Payments) -> None:
        result = payments.send(request := self.request("12.34"))
        assert result.status in ("paid", "pending") and result.reference
        assert self.refunded(request.charge) == request.amount

    def test_a_key_pays_once_even_after_the_gateway_forgets_it(self, payments: Payments) -> None:
        first = payments.send(request := self.request("10"))
        assert payments.send(request).reference == first.reference
        self.forget_keys()
        assert payments.send(request).reference == first.reference
        assert self.refunded(request.charge) == request.amount

    def test_a_whole_refund_sent_again_has_not_failed(self, payments: Payments) -> None:
        first = payments.send(request := self.request("100"))
        self.forget_keys()
        again = payments.send(request)
        assert again.status != "failed" and again.reference == first.reference

    def test_another_key_pays_the_same_amount_again(self, payments: Payments) -> None:
        first = payments.send(request := self.request("10"))
        assert payments.send(evolve(request, key=_key())).reference != first.reference
        assert self.refunded(request.charge) == Money.of("20", "USD")

    def test_looking_up_changes_nothing_and_finds_only_its_key(self, payments: Payments) -> None:
        request = self.request("10")
        assert payments.look_up(request) is None
        assert not self.refunded(request.charge)
        reference = payments.send(request).reference
        for asked in (request, evolve(request, reference=reference)):
            found = payments.look_up(asked)
            assert found is not None and found.reference == reference
        assert payments.look_up(evolve(request, key=_key())) is None
        assert self.refunded(request.charge) == request.amount

    def test_more_than_was_charged_fails_with_a_reason(self, payments: Payments) -> None:
        request = self.request("100.01")
        for result in (payments.send(request), payments.send(request)):
            assert result.status == "failed" and result.reason
        assert not self.refunded(request.charge)

    def test_an_unknown_charge_fails(self, payments: Payments) -> None:
        request = self.request("10")
        assert payments.send(evolve(request, charge=f"{request.charge}0")).status == "failed"
        assert not self.refunded(request.charge)

    def test_another_currency_fails(self, payments: Payments) -> None:
        request = evolve(self.request("10"), amount=Money.of("1000", "JPY"))
        assert payments.send(request).status == "failed"
        assert not self.refunded(request.charge)

    def test_racers_on_one_key_pay_once(self, payments: Payments) -> None:
        request = self.request("10")

        def send(_: int) -> PaymentResult | None:
            try:
                return payments.send(request)
            except Exception:  # "unknown" is a fair answer to a racer
                return None

        results = [*filter(None, race(send)), payments.send(request)]
        assert all(result.status != "failed" for result in results)
        assert len({result.reference for result in results}) == 1
        assert self.refunded(request.charge) == request.amount


def _key() -> str:
    return f"RMA-123456/1/1-{os.urandom(6).hex()}"

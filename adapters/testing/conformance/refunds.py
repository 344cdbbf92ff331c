"""The `Refunds` port, and the `Orders` port that must show what it did."""

from datetime import date
from typing import Literal

import pytest

from frontdesk.adapters.testing.conformance.common import AT, new_key, race
from frontdesk.domain import Ledger, Order, Policy, PolicyEngine, Return, ReturnItem, Verdict
from frontdesk.ports.effects import Refusal
from frontdesk.ports.orders import Orders, Refunds


class Shop:
    """The ports under test, and verdicts on the first line of their order."""

    def __init__(self, orders: Orders, refunds: Refunds, order_id: str) -> None:
        self.orders, self.refunds, self.order_id = orders, refunds, order_id
        line = self.order.lines[0]
        fit = (
            self.order.delivery_of(line) and line.quantity > 1 and not line.returned and self.verdict().refund
        )
        assert fit, f"{order_id} must be paid and delivered, with 2 or more of its first line to return."

    @property
    def order(self) -> Order:
        found = self.orders.find(self.order_id)
        assert found is not None, f"The order {self.order_id} is not found."
        return found

    @property
    def today(self) -> date:
        return self.order.delivery_of(self.order.lines[0]) or self.order.placed

    @property
    def returned(self) -> int:
        return self.order.lines[0].returned

    def verdict(
        self, units: int | None = None, paid_on: Literal["approval", "receipt"] = "approval"
    ) -> Verdict:
        engine = PolicyEngine(Policy("conformance", {"default": 30}, refund_on=paid_on))
        item = ReturnItem(self.order.lines[0].id, "too_small", units)
        return engine.adjudicate(self.order, [item], self.today)

    def refund(self, verdict: Verdict, key: str | None = None) -> Return | Refusal:
        return self.refunds.refund(key or new_key(), verdict, self.today, AT)

    def opened(self, verdict: Verdict, key: str | None = None) -> Return:
        answer = self.refund(verdict, key)
        assert isinstance(answer, Return)
        return answer

    def returns(self) -> list[Return]:
        return list(self.refunds.returns(self.order_id))


class RefundsConformance:
    """Checks a `Refunds` port: keys, remembered refusals, stale verdicts, cancelling and races.

    Subclass it as `TestMyRefunds`, with the fixtures `orders`, `refunds` and `order_id`.
    """

    @pytest.fixture
    def orders(self) -> Orders:
        raise NotImplementedError

    @pytest.fixture
    def refunds(self) -> Refunds:
        raise NotImplementedError

    @pytest.fixture
    def order_id(self) -> str:
        """Of an order that each test may use up: paid, delivered, with no return, and with 2 or more units
        of its first line."""
        raise NotImplementedError

    @pytest.fixture
    def shop(self, orders: Orders, refunds: Refunds, order_id: str) -> Shop:
        return Shop(orders, refunds, order_id)

    def test_an_order_is_found_as_a_customer_types_its_id(self, shop: Shop) -> None:
        assert shop.orders.find(f"# {shop.order_id.swapcase()}") == shop.order
        assert shop.orders.find(new_key()) is None

    def test_a_refund_is_counted_in_the_orders_lines_and_payments(self, shop: Shop) -> None:
        before, verdict = Ledger.of(shop.order).refundable, shop.verdict(1)
        opened = shop.opened(verdict)
        assert opened == Return.open(opened.id, verdict, shop.today)
        assert shop.returned == 1
        assert Ledger.of(shop.order).refundable == before - verdict.refund

    def test_the_same_key_pays_once(self, shop: Shop) -> None:
        key, verdict = new_key(), shop.verdict(1)
        opened = shop.opened(verdict, key)
        assert shop.refund(verdict, key) == opened
        assert (shop.returns(), shop.returned) == ([opened], 1)

    def test_another_key_cannot_pay_for_the_same_units(self, shop: Shop) -> None:
        verdict = shop.verdict()
        opened = shop.opened(verdict)
        assert shop.refund(verdict) == Refusal("already_returned")
        assert shop.returns() == [opened]

    def test_a_verdict_from_before_another_return_is_refused_and_a_new_one_is_paid(self, shop: Shop) -> None:
        stale = shop.verdict(1)
        first = shop.opened(stale)
        assert shop.refund(stale) == Refusal("order_changed")
        second = shop.opened(shop.verdict(1))
        assert first.id != second.id
        assert shop.returns() == [first, second]

    def test_a_denial_is_never_paid(self, shop: Shop) -> None:
        too_many = shop.order.lines[0].quantity + 1
        assert shop.refund(shop.verdict(too_many)) == Refusal("denied")
        assert shop.returns() == []

    def test_a_refusal_is_remembered_under_its_key(self, shop: Shop) -> None:
        key, verdict = new_key(), shop.verdict(paid_on="receipt")
        first = shop.opened(verdict)
        assert shop.refund(verdict, key) == Refusal("already_returned")
        shop.refunds.cancel(new_key(), first.id, AT)
        assert shop.refund(verdict, key) == Refusal("already_returned")

    def test_an_open_return_reserves_its_units_and_money_until_it_is_cancelled(self, shop: Shop) -> None:
        before, verdict = Ledger.of(shop.order).refundable, shop.verdict(paid_on="receipt")
        opened = shop.opened(verdict)
        assert (shop.order.lines[0].left, Ledger.of(shop.order).refundable) == (0, before - verdict.refund)
        assert shop.refunds.cancel(new_key(), opened.id, AT) == opened.cancel()
        assert (shop.returned, Ledger.of(shop.order).refundable) == (0, before)
        again = shop.opened(verdict)
        assert shop.returns() == [opened.cancel(), again]

    def test_a_return_is_cancelled_once(self, shop: Shop) -> None:
        opened, key = shop.opened(shop.verdict(paid_on="receipt")), new_key()
        assert shop.refunds.cancel(key, opened.id, AT) == shop.refunds.cancel(key, opened.id, AT)
        assert shop.refunds.cancel(new_key(), opened.id, AT) == Refusal("not_open")
        assert shop.refunds.cancel(new_key(), "RMA-0", AT) == Refusal("unknown_return")

    def test_a_return_that_is_paid_cannot_be_cancelled(self, shop: Shop) -> None:
        paid = shop.opened(shop.verdict(1))
        assert shop.refunds.cancel(new_key(), paid.id, AT) == Refusal("not_open")
        assert shop.returned == 1

    def test_of_racers_for_the_same_units_one_is_paid(self, shop: Shop) -> None:
        verdict = shop.verdict()
        paid = [answer for answer in race(lambda _: shop.refund(verdict)) if isinstance(answer, Return)]
        assert len(paid) == 1
        assert shop.returns() == paid

    def test_racers_with_one_key_share_one_return(self, shop: Shop) -> None:
        key, verdict = new_key(), shop.verdict(1)
        answers = race(lambda _: shop.opened(verdict, key))
        assert shop.returns() * len(answers) == answers

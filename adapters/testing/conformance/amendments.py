"""The `Amendments` port, and the `Orders` port that must show what it did."""

import pytest
from attrs import evolve

from frontdesk.adapters.testing.conformance.common import AT, new_key, race
from frontdesk.domain import (
    Address,
    Amendment,
    Change,
    Ledger,
    Order,
    Policy,
    SwapItem,
    Variant,
    judge_address_change,
    judge_cancellation,
    judge_item_change,
)
from frontdesk.domain.policy_rules import JOBS
from frontdesk.domain.products import variant_of, variants_for
from frontdesk.ports.effects import Refusal
from frontdesk.ports.orders import Amendments, Orders

_POLICY = Policy("conformance", {"default": 30}, jobs=JOBS)


class Shop:
    """The ports under test, and changes to the first line of their orders."""

    def __init__(self, orders: Orders, port: Amendments, order_ids: tuple[str, str]) -> None:
        self._orders, self.port, self._ids = orders, port, order_ids

    def order(self, which: int = 0) -> Order:
        found = self._orders.find(self._ids[which])
        assert found is not None, f"The order {self._ids[which]} is not found."
        return found

    def made(self, which: int = 0) -> list[Amendment]:
        return list(self.port.amendments(self._ids[which]))

    def last_one(self, which: int = 0) -> Variant:
        order = self.order(which)
        variants = variants_for(order.lines[0], self.port.variants(order))
        assert variants and variant_of(order.lines[0], variants), "The first line must be a listed variant."
        return max(variants, key=lambda variant: variant.price)

    def swap(self, which: int = 0) -> Change:
        order = self.order(which)
        items = [SwapItem(order.lines[0].id, self.last_one(which).sku, 1)]
        return judge_item_change(_POLICY, order, items, self.port.variants(order), self.made(which))

    def cancellation(self) -> Change:
        return judge_cancellation(_POLICY, self.order(), (), self.made())

    def amend(self, change: Change, key: str | None = None) -> Amendment | Refusal:
        return self.port.amend(key or new_key(), change, AT.date(), AT)

    def opened(self, change: Change, key: str | None = None) -> Amendment:
        answer = self.amend(change, key)
        assert isinstance(answer, Amendment)
        return answer


class AmendmentsConformance:
    """Checks an `Amendments` port: keys, remembered refusals, stale changes, stock and races.

    Subclass it as `TestMyAmendments`, with the fixtures `orders`, `amendments` and `order_ids`.
    """

    @pytest.fixture
    def orders(self) -> Orders:
        raise NotImplementedError

    @pytest.fixture
    def amendments(self) -> Amendments:
        raise NotImplementedError

    @pytest.fixture
    def order_ids(self) -> tuple[str, str]:
        """Of two open, paid orders with an address, which each test may use up. Their first lines are of one
        product, whose dearest variant is dearer than theirs and has one unit in stock."""
        raise NotImplementedError

    @pytest.fixture
    def shop(self, orders: Orders, amendments: Amendments, order_ids: tuple[str, str]) -> Shop:
        return Shop(orders, amendments, order_ids)

    def test_a_cancellation_is_counted_in_the_order(self, shop: Shop) -> None:
        before, change = Ledger.of(shop.order()).refundable, shop.cancellation()
        assert (shop.opened(change).status, shop.order().stage) == ("completed", "cancelled")
        assert not any(line.left for line in shop.order().lines)
        assert Ledger.of(shop.order()).refundable == before - change.refund

    def test_the_same_key_amends_once_and_another_is_refused(self, shop: Shop) -> None:
        key, change = new_key(), shop.cancellation()
        opened = shop.opened(change, key)
        assert shop.amend(change, key) == opened
        assert shop.amend(change) == Refusal("already_cancelled")
        assert shop.made() == [opened]

    def test_a_denial_is_never_made(self, shop: Shop) -> None:
        denied = judge_cancellation(evolve(_POLICY, jobs=()), shop.order())
        assert (shop.amend(denied), shop.made()) == (Refusal("denied"), [])

    def test_a_new_address_shows_on_the_order(self, shop: Shop) -> None:
        change = judge_address_change(_POLICY, shop.order(), Address("1 New Street", city="Newtown"))
        shop.opened(change)
        assert shop.order().ship_to == change.address

    def test_a_swap_holds_its_stock_until_it_is_withdrawn_and_a_refusal_is_remembered(
        self, shop: Shop
    ) -> None:
        key, rival = new_key(), shop.swap(1)
        opened = shop.opened(shop.swap())
        assert (opened.status, shop.last_one(1).stock) == ("due", 0)
        assert shop.amend(rival, key) == Refusal("out_of_stock")
        assert shop.port.withdraw(new_key(), opened.id, AT) == opened.end("cancelled")
        assert shop.amend(rival, key) == Refusal("out_of_stock")
        assert shop.opened(rival).status == "due"

    def test_only_what_is_open_is_withdrawn(self, shop: Shop) -> None:
        done = shop.opened(shop.cancellation())
        assert shop.port.withdraw(new_key(), done.id, AT) == Refusal("not_open")
        assert shop.port.withdraw(new_key(), "CHG-0", AT) == Refusal("unknown_amendment")

    def test_a_cancellation_first_undoes_an_unpaid_swap_that_it_was_quoted_with(self, shop: Shop) -> None:
        stale = shop.cancellation()
        shop.opened(shop.swap())
        assert shop.amend(stale) == Refusal("order_changed")
        assert shop.opened(shop.cancellation()).refund == stale.refund
        assert ([made.status for made in shop.made()], shop.last_one(1).stock) == (["undone", "completed"], 1)

    def test_of_racers_to_cancel_one_is_paid(self, shop: Shop) -> None:
        change = shop.cancellation()
        paid = [answer for answer in race(lambda _: shop.amend(change)) if isinstance(answer, Amendment)]
        assert len(paid) == 1
        assert shop.made() == paid

    def test_of_two_orders_that_race_for_the_last_unit_one_gets_it(self, shop: Shop) -> None:
        changes = [shop.swap(0), shop.swap(1)]
        race(lambda number: shop.amend(changes[number % 2]))
        assert [made.status for made in shop.made(0) + shop.made(1)] == ["due"]

"""An order as the support desk's kind of account: how it is named, listed and shown."""

from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, Any

from attrs import frozen

from frontdesk.domain.orders import Order
from frontdesk.flows import Command, Errand, Say, Says, Secret, Series, Wording
from frontdesk.flows.jobs import AccountKind, Looked, Sight, Thing, WhichAccount
from frontdesk.flows.support import replies
from frontdesk.flows.support.brief import brief
from frontdesk.flows.support.shop import Records, Shop, thing_of

_ITEMS_IN_A_LABEL = 2
_ITEMS_REMEMBERED = 30  # of each listed order, by which the customer can pick it


@frozen
class Verify(Command):
    """An order's id, its email or postal code, or both."""

    spends = True  # one of the order's few guesses, so a message can hold only one
    identifies = True
    order: str | None = None
    secret: Annotated[str | None, Secret, "email or postal code"] = None


@frozen
class SelectOrder(Command):
    """Show an order, when they ask nothing else of it."""

    order: Annotated[str, WhichAccount]


class OrderKind(AccountKind[Order]):
    noun = "order"
    verify, select = Verify, SelectOrder

    def __init__(self, shop: Shop) -> None:
        self._shop = shop

    def thing(self, account: Order, key: str) -> Thing:
        names = list(dict.fromkeys(line.name for line in account.lines))
        return Thing(key, parts=names[:_ITEMS_REMEMBERED], day=account.placed, count=len(names))

    def label(self, account: Thing) -> object:
        names: list[object] = [*account.parts[:_ITEMS_IN_A_LABEL]]
        if account.count > _ITEMS_IN_A_LABEL:
            names.append(Say("more_items", count=account.count - _ITEMS_IN_A_LABEL))
        return (
            Say("order_label", order=account.key, placed=account.day, items=Series(names))
            if names
            else account.key
        )

    async def look_up(self, account: Order, errand: Errand) -> Records:
        return await self._shop.records(account, errand)

    def welcome(self, account: Order, facts: Records, wording: Wording) -> Says:
        return replies.order_summary(account, facts.returns, wording)

    def parts(self, account: Order) -> Sequence[Thing]:
        return [*map(thing_of, account.lines)]

    def brief(
        self, looked: Mapping[str, Looked], sight: Sight, proven: Collection[str], wording: Wording
    ) -> dict[str, dict[str, Any]]:
        return brief(self._shop, looked, sight, proven, wording)

    def case(self, account: Order, wording: Wording) -> Mapping[str, str]:
        return {"placed": wording(account.placed), "delivered": wording(account.delivered or "not yet")}

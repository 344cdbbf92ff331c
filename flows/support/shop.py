"""The shop behind the support desk: its ports, what is looked up about an order, and what its jobs share."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime
from functools import partial
from typing import Annotated, Any, ClassVar
from zoneinfo import ZoneInfo

from attrs import field, frozen

from frontdesk.domain.after_sale import JOB_OF
from frontdesk.domain.amendments import Amendment, Kind
from frontdesk.domain.orders import Line, Order
from frontdesk.domain.payout_life import PayoutRecord
from frontdesk.domain.policy import Policy
from frontdesk.domain.products import Variant
from frontdesk.domain.return_life import Return
from frontdesk.domain.returns import PolicyEngine
from frontdesk.flows import Command, Errand, OneOf, Say, call
from frontdesk.flows.jobs import Case, Job, Thing, WhichAccount
from frontdesk.ports.effects import Outcome, Refusal
from frontdesk.ports.orders import Amendments, Refunds
from frontdesk.ports.payouts import Payouts

OrderCase = Case[Order]

LINE = OneOf("lines", listed=False)
UNCOUNTED = 0  # the quantity of an item when it is not clear how many are meant
MOST_COUNTS = 10  # that are offered as buttons


@frozen
class AboutOrder(Command):
    order: Annotated[str | None, WhichAccount] = field(default=None, kw_only=True)

    @property
    def asks_after_money(self) -> bool:
        """Such a question is answered with the gateway's latest word."""
        return False


@frozen
class Records:
    """What the shop holds about an order, besides the order."""

    returns: Sequence[Return] = ()
    amendments: Sequence[Amendment] = ()
    variants: Sequence[Variant] = ()
    payouts: Sequence[PayoutRecord] = ()
    sends_bills: bool = False
    # By order, those of all that the chat has changed. Only the job that answers questions is given them.
    of_chat: "Mapping[str, Records]" = field(factory=dict, eq=False)


@frozen(eq=False)
class Shop:
    """A change is off, whatever the policy says, with no `amendments` or if its `kinds` lacks it."""

    policies: PolicyEngine
    refunds: Refunds
    amendments: Amendments | None
    payouts: Payouts | None
    without: Collection[str] = ()  # the jobs that the desk leaves out
    kinds: frozenset[Kind] = field(init=False)  # of change that the desk may make

    @kinds.default
    def _kinds(self) -> frozenset[Kind]:
        policies = self.policies.policies
        listed = {job for policy in policies for job in policy.jobs}
        listed |= {job for policy in policies for rule in policy.rules for job in rule.jobs or ()}
        possible = getattr(self.amendments, "kinds", JOB_OF) if self.amendments else ()
        return frozenset(kind for kind in possible if JOB_OF[kind] in listed)

    @property
    def is_live(self) -> bool:
        return getattr(self.amendments, "is_live", True)

    @property
    def issues_credit(self) -> bool:
        return self.payouts is not None and self.payouts.issues_credit

    @property
    def sends_bills(self) -> bool:
        return self.payouts is not None and self.payouts.sends_bills

    def day(self, order: Order, moment: datetime) -> date:
        """In the time zone of the policy that governs this order."""
        return moment.astimezone(ZoneInfo(self.policies.policy_for(order).timezone)).date()

    async def records(self, order: Order, errand: Errand) -> Records:
        """A customer who has a bill to pay may just have paid it, whatever their message says."""
        records = await errand.keep((self, order.id), partial(self._records, order))
        asked = errand.command
        has_bill = (asked or errand.reading) and any(made.bill for made in records.amendments)
        asks = records.payouts and isinstance(asked, AboutOrder) and asked.asks_after_money
        if not (self.payouts and (has_bill or asks) and errand.is_first((self, order.id))):
            return records
        await call(self.payouts.hasten, order.id)
        errand.forget()
        return await errand.keep((self, order.id), partial(self._records, order))

    async def _records(self, order: Order) -> Records:
        port, swaps = self.amendments, not self.kinds.isdisjoint(("exchange", "item_change"))
        returns = await call(self.refunds.returns, order.id)
        amendments = await call(port.amendments, order.id) if port else ()
        has_payouts = self.payouts and (returns or amendments)
        return Records(
            returns,
            amendments,
            await call(port.variants, order) if port and swaps else (),
            await call(self.payouts.of_order, order.id) if self.payouts and has_payouts else (),
            self.sends_bills,
        )

    async def outcome(self, order_id: str, result: Return | Amendment | Refusal) -> Outcome | Refusal:
        """Any money that it has ordered is sent at once, so that the reply can say how that went."""
        if isinstance(result, Refusal):
            return result
        if self.payouts is not None:
            await call(self.payouts.hasten, order_id, result.id)
        if isinstance(result, Amendment):
            return Outcome(result.kind, result.id, result.amount, result.status)
        to = "credit" if result.verdict.as_credit else None
        return Outcome(result.kind, result.id, result.total, result.status, to=to)


class OrderJob(Job[Order]):
    section: ClassVar[str | None] = "support"
    awaits_calls = True

    def __init__(self, shop: Shop) -> None:
        self.shop = shop

    @property
    def label(self) -> Say:
        return Say(f"request.{self.name}")

    async def look_up(self, account: Order, errand: Errand) -> Any:
        return await self.shop.records(account, errand)

    def policy(self, case: OrderCase) -> Policy:
        """For an order older than every policy it is the first one, until a verdict refuses the order."""
        first = self.shop.policies.policies[0]
        return first if case.account.placed < first.effective else self.shop.policies.policy_for(case.account)

    def today(self, case: OrderCase) -> date:
        return self.shop.day(case.account, case.now)


def thing_of(line: Line, count: int | None = None) -> Thing:
    """So many units of a line, or all that are left."""
    units = line.left if count is None else max(count, 1)
    return Thing(line.id, line.name, line.options, price=line.unit_price, count=units, available=line.left)

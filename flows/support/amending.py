"""What the jobs that change an order share: their facts, their effect, and how a change is put into words."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Any, ClassVar

from attrs import field, frozen

from frontdesk.domain.after_sale import JOB_OF, WHY, obstacle
from frontdesk.domain.amendments import DAYS_TO_PAY, Amendment, Change, ChangedLine, Kind
from frontdesk.domain.orders import Line, Order
from frontdesk.domain.policy import Policy
from frontdesk.domain.products import Variant
from frontdesk.domain.returns import PolicyEngine
from frontdesk.domain.tags import stored_as
from frontdesk.domain.verdicts import DeniedLine
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.parts import Say, Series
from frontdesk.flows.engine.reply import Outcome
from frontdesk.flows.engine.schemas import Choices
from frontdesk.flows.jobs.job import Agreement, Answer, Choice, Denial, Progress, Says
from frontdesk.flows.support import replies
from frontdesk.flows.support.order_job import OrderCase, OrderJob
from frontdesk.flows.support.payment_status import payment_says, payouts_in, status_with
from frontdesk.ports.effects import Refusal
from frontdesk.ports.orders import Amendments, Refunds

_REFUSALS = (
    "too_late",
    "already_cancelled",
    "cancellation_in_review",
    "already_returned",
    "nothing_left_to_refund",
    "address_refused",
)
_ABOUT_THE_ORDER = ("too_late", "other_country", "nothing_left_to_refund")


@frozen
class Records:
    amendments: Sequence[Amendment] = ()
    variants: Sequence[Variant] = ()


@stored_as("Amend")
@frozen
class Amend:
    change: Change
    today: date = field(eq=False)  # a quote outlasts midnight


class AmendingJob(OrderJob):
    """With no port, or one whose `kinds` lacks it, the job is off whatever the policy says."""

    step = "change"
    kind: ClassVar[Kind]
    terms: ClassVar[type] = Amend

    def __init__(self, policies: PolicyEngine, refunds: Refunds, port: Amendments | None) -> None:
        super().__init__(policies, refunds)
        self.port = port
        self.is_live: bool = getattr(port, "is_live", True)
        listed = [policy.jobs for policy in policies.policies]
        listed += [rule.jobs or () for policy in policies.policies for rule in policy.rules]
        can = port is not None and self.kind in getattr(port, "kinds", [self.kind])
        self.is_on = can and any(JOB_OF[self.kind] in jobs for jobs in listed)

    async def look_up(self, account: Order, errand: Errand) -> Any:
        if self.port is None or not self.is_on:
            return Records()
        is_swap = self.kind in ("exchange", "item_change")
        variants = await errand.fetch(self.port.variants, account) if is_swap else ()
        return Records(await errand.fetch(self.port.amendments, account.id), variants)

    async def perform(self, agreement: Agreement[Any], key: str) -> Outcome | Refusal:
        if self.port is None:
            return Refusal("job_off")
        terms = agreement.terms
        return outcome_of(await call(self.port.amend, key, terms.change, terms.today, agreement.at))

    def refused(self, refusal: Refusal) -> Says:
        why = Say(f"amend_why_{refusal.code}" if refusal.code in _REFUSALS else "refused_order_changed")
        return [Say("not_done"), Say("amend_sold_out") if refusal.code == "out_of_stock" else why]

    def progress(self, outcome: Outcome, case: OrderCase) -> Progress | None:
        made = next((one for one in case.facts.amendments if one.id == outcome.id), None)
        if made is None:
            return None
        says = list(status(made, self.policy(case), case))
        return Progress(status_with(made.status, payouts_in(case, made.id)), says, made.amount)

    def menu(self, case: OrderCase) -> Sequence[Choice]:
        has_policy = case.account.placed >= self.policies.policies[0].effective
        is_possible = has_policy and len(self.obstacles(case.account.lines, case)) < len(case.account.lines)
        return [(Say(f"menu_{self.name}"), self.command())] * is_possible

    def choices(self, case: OrderCase) -> Choices:
        return {"lines": [line.id for line in case.account.lines]}

    def policy(self, case: OrderCase) -> Policy:
        return self.policies.policy_for(case.account)

    def obstacles(
        self, lines: Iterable[Line], case: OrderCase, reason: str | None = None
    ) -> list[DeniedLine]:
        if not self.is_on:
            return [DeniedLine(line.id, line.name, "job_off", "") for line in lines]
        policy, today = self.policy(case), self.today(case)
        return [
            one for line in lines if (one := obstacle(self.kind, policy, case.account, line, today, reason))
        ]

    def denial(self, denied: Sequence[DeniedLine], case: OrderCase, more: Says = ()) -> Denial:
        """Each reason is given once, and a person is offered."""
        order, says = case.account, list[Say]()
        is_off = [one.code for one in self.obstacles(order.lines, case)] == ["job_off"] * len(order.lines)
        for one in denied:
            line = order.line(one.line)
            if one.code == "job_off" and is_off:
                said = Say(
                    "exchange"
                    if self.kind == "exchange" and self._takes_returns(case)
                    else f"off_{self.name}"
                )
            elif line is None or one.code in _ABOUT_THE_ORDER or order.stage == "cancelled":
                said = Say(f"cannot_{self.name}", why=self._why(one, line, case))
            else:
                why = self._why(one, line, case)
                said = Say(f"cannot_{self.name}_item", item=replies.described(line), why=why)
            says += [said] * (said not in says)
        return Denial([*says, *more], offer_person=self.name)

    def _takes_returns(self, case: OrderCase) -> bool:
        return "return" in self.policy(case).jobs

    def _why(self, denied: DeniedLine, line: Line | None, case: OrderCase) -> Say | str:
        order = case.account
        match denied.code:
            case code if code not in (
                *WHY,
                "no_stock",
                "not_listed",
            ):  # a shop's rule brings its own sentence
                return denied.why
            case "out_of_stock":
                return Say("amend_why_out_of_stock", variant=denied.why)
            case "too_late" if order.stage in ("packing", "shipped"):
                return Say(f"amend_why_{order.stage}")
            case "window_expired" if denied.window:
                return Say("amend_why_window_expired", ends=denied.window.ends)
            case "already_returned" if line and line.left:
                return Say("amend_why_too_many", left=line.left)
            case "already_returned" if line and line.exchanged:
                return Say("why_exchanged")
            case "other_country" if not (order.ship_to and order.ship_to.country):
                return Say("amend_why_no_country")
        return denied.why if denied.code == "window_expired" else Say(f"amend_why_{denied.code}")


def outcome_of(result: Amendment | Refusal) -> Outcome | Refusal:
    if isinstance(result, Refusal):
        return result
    return Outcome(result.kind, result.id, result.amount, result.status)


def named(name: str, options: Sequence[str]) -> str:
    return f"{name} ({', '.join(options)})" if options else name


def units(one: ChangedLine) -> Say:
    item = named(one.line.name, one.line.options)
    if one.new is None:
        return Say("amend_units", count=one.quantity, item=item)
    if one.new.sku == one.sku:
        return Say("amend_units_same", count=one.quantity, item=item)
    return Say(
        "amend_units_swapped", count=one.quantity, item=item, new=", ".join(one.new.options) or one.new.sku
    )


def estimate(change: Change) -> Answer:
    """A question about a cost is answered, and holds no quote."""
    template = "amend_estimate_refund" if change.refund else "amend_estimate_due"
    items = Series(map(units, change.lines), ";")
    return Answer(Say(template, items=items, amount=change.refund or change.due), verdict=change)


def notes(change: Change) -> Iterator[Say]:
    """What follows a quote's amount."""
    if change.undoes:
        yield Say("amend_undoes")
    if change.is_capped:
        yield Say("capped")
    if change.needs_review:
        yield Say("will_review" if change.kind == "exchange" else "amend_will_await_shop")
    if change.payouts:
        template = "will_pay_on_receipt" if change.waits_for_goods else "will_pay"
        yield Say(template, payouts=replies.payouts(change.payouts))
    elif change.due:
        yield Say("amend_will_be_due", days=DAYS_TO_PAY if change.within_days is None else change.within_days)
    if change.waits_for_goods:
        yield Say("amend_will_wait")


def status(made: Amendment, policy: Policy, case: OrderCase, *, by_id: bool = True) -> Iterator[Say]:
    """A reply may name only the ids of its own case, so another amendment is told by its date."""
    change, items = made.change, Series(map(units, made.change.lines), ";")
    if made.kind == "address_change" and made.status == "completed":
        yield Say("amend_address_done", id=made.id)
        return
    if made.kind == "address_change":
        yield Say("amend_address_change", id=made.id)
    elif by_id:
        yield Say(f"amend_{made.kind}", id=made.id, items=items)
    else:
        yield Say("amend_earlier", opened=made.opened, items=items)
    if made.status == "due":
        yield Say("amend_due", amount=change.due, day=made.pay_by)
    else:
        yield Say("amend_awaits_shop" if made.awaits_shop else f"amend_{made.status}")
    if payouts := made.payouts if made.is_open else made.paid_out:
        amount = made.refund if made.stands else change.due
        template = "amend_refund_waits" if made.is_open else "amend_refunded"
        yield Say(template, amount=amount, payouts=replies.payouts(payouts))
    yield from payment_says(payouts_in(case, made.id))
    if made.kind == "exchange" and made.stands and made.status != "in_review" and not made.received:
        yield Say("amend_send_by", day=made.send_by) if made.send_by else Say("amend_send")
        if policy.return_instructions:
            yield Say("amend_instructions", text=policy.return_instructions)

"""What the jobs that change an order share: their effect, their denials and their wording."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Any, ClassVar

from attrs import field, frozen

from frontdesk.domain.after_sale import JOB_OF, WHY, obstacle
from frontdesk.domain.amendments import DAYS_TO_PAY, Amendment, Change, ChangedLine, Kind
from frontdesk.domain.orders import Line, Order
from frontdesk.domain.policy import Policy
from frontdesk.domain.standing import amended
from frontdesk.domain.tags import stored_as
from frontdesk.domain.verdicts import DeniedLine
from frontdesk.flows import Choices, Command, Say, Says, Series, call
from frontdesk.flows.jobs import Agreement, Answer, Choice, Denial, Progress, Proposal
from frontdesk.flows.support import replies
from frontdesk.flows.support.shop import OrderCase, OrderJob, Shop, thing_of
from frontdesk.ports.effects import Outcome, Refusal

_REFUSALS = (
    "too_late",
    "already_cancelled",
    "cancellation_in_review",
    "already_returned",
    "nothing_left_to_refund",
    "address_refused",
)
_PLANNED = "PLANNED-"  # begins the id of an amendment that is only foreseen
_ABOUT_THE_ORDER = ("too_late", "other_country", "nothing_left_to_refund", "not_paid")


@stored_as("Amend")
@frozen
class Amend:
    change: Change
    today: date = field(eq=False)  # a quote outlasts midnight


@stored_as("SwapWithdrawal")
@frozen
class SwapWithdrawal:
    amendment_id: str


class AmendingJob(OrderJob):
    section = "after_sale"
    step = "change"
    kind: ClassVar[Kind]
    terms = Amend

    @property
    def is_on(self) -> bool:
        return self.kind in self.shop.kinds

    async def perform(self, agreement: Agreement[Amend], key: str) -> Outcome | Refusal:
        if self.shop.amendments is None:
            return Refusal("job_off")
        terms = agreement.terms
        made = await call(self.shop.amendments.amend, key, terms.change, terms.today, agreement.at)
        return await self.shop.outcome(agreement.account, made)

    def foresee(self, agreement: Agreement[Amend], case: OrderCase) -> Order:
        return amended(case.account, [_planned(agreement.terms, len(case.earlier), case.account)])

    def amendments(self, case: OrderCase) -> list[Amendment]:
        """The order's own, and those that the plan would make before this request."""
        standing = list(case.facts.amendments)
        for place, agreement in enumerate(case.earlier):
            if isinstance(terms := agreement.terms, Amend) and agreement.account == case.account.id:
                standing = [made for made in standing if made.id not in terms.change.undoes]
                standing.append(_planned(terms, place, case.account))
        return standing

    def proposal(self, change: Change, case: OrderCase, **quote: Any) -> Proposal:
        lines = ((case.account.line(changed.line.id), changed.quantity) for changed in change.lines)
        withdrawn = [it.terms.amendment_id for it in case.earlier if isinstance(it.terms, SwapWithdrawal)]
        return Proposal(
            terms=Amend(change, self.today(case)),
            notes=list(notes(change, self.shop)),
            things=[thing_of(line, count) for line, count in lines if line],
            goes_first=any(undone.startswith(_PLANNED) or undone in withdrawn for undone in change.undoes),
            **quote,
        )

    def refused(self, refusal: Refusal) -> Says:
        why = Say(f"amend_why_{refusal.code}" if refusal.code in _REFUSALS else "refused_order_changed")
        return [Say("not_done"), Say("amend_sold_out") if refusal.code == "out_of_stock" else why]

    def progress(self, outcome: Outcome, case: OrderCase) -> Progress | None:
        return progress(outcome, self.policy(case), case)

    def menu(self, case: OrderCase) -> Sequence[Choice]:
        return [(Say(f"menu_{self.name}"), self.command())] * is_possible(self.kind, self.shop, case)

    def choices(self, case: OrderCase) -> Choices:
        return {"lines": [line.id for line in case.account.lines]}

    def obstacles(
        self, lines: Iterable[Line], case: OrderCase, reason: str | None = None
    ) -> list[DeniedLine]:
        if not self.is_on:
            return [DeniedLine(line.id, line.name, "job_off", "") for line in lines]
        policy, today = self.shop.policies.policy_for(case.account), self.today(case)
        return [
            one for line in lines if (one := obstacle(self.kind, policy, case.account, line, today, reason))
        ]

    def denial(self, denied: Sequence[DeniedLine], case: OrderCase, more: Says = ()) -> Denial:
        """Each reason is given once, and a person is offered."""
        order, says = case.account, dict[str, Say]()
        is_off = [denial.code for denial in self.obstacles(order.lines, case)] == ["job_off"] * len(
            order.lines
        )
        for denied_line in denied:
            line = order.line(denied_line.line)
            if denied_line.code == "job_off" and is_off:
                said = Say(
                    "exchange"
                    if self.kind == "exchange" and self._takes_returns(case)
                    else f"off_{self.name}"
                )
            elif line is None or denied_line.code in _ABOUT_THE_ORDER or order.stage == "cancelled":
                said = Say(f"cannot_{self.name}", why=self._why(denied_line, line, case))
            else:
                why = self._why(denied_line, line, case)
                said = Say(f"cannot_{self.name}_item", item=replies.described(line), why=why)
            says.setdefault(case.word(said), said)
        lines = [line for denial in denied if (line := order.line(denial.line))]
        more = [*more, *(still_possible(self.shop, case) if self.kind == "exchange" else ())]
        code, things = denied[0].code if denied else None, map(thing_of, lines)
        return Denial([*says.values(), *more], offer_person=self.name, things=things, code=code)

    def _takes_returns(self, case: OrderCase) -> bool:
        return "return" in self.policy(case).jobs

    def _why(self, denied: DeniedLine, line: Line | None, case: OrderCase) -> Say | str:
        order = case.account
        match denied.code:
            case code if code not in (
                *WHY,
                "no_stock",
                "too_few",
                "not_listed",
            ):  # a shop's rule brings its own sentence
                return denied.why
            case "too_few":
                return Say("amend_why_too_few", variant=denied.why)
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


def named(name: str, options: Sequence[str]) -> str:
    return f"{name} ({', '.join(options)})" if options else name


def units(one: ChangedLine) -> Say:
    item = named(one.line.name, one.line.options)
    if one.new is None:
        return Say("amend_units", count=one.quantity, item=item)
    if one.new.sku == one.sku:
        return Say("amend_units_same", count=one.quantity, item=item)
    return Say("amend_units_swapped", count=one.quantity, item=item, new=one.new.label)


def estimate(change: Change, then: Command) -> Answer:
    """A question about a cost is answered, and holds no quote."""
    template = "amend_estimate_refund" if change.refund else "amend_estimate_due"
    items = Series(map(units, change.lines), ";")
    return Answer(Say(template, items=items, amount=change.refund or change.due), verdict=change, then=then)


def notes(change: Change, shop: Shop) -> Iterator[Say]:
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
        template = "amend_will_be_billed" if shop.sends_bills else "amend_will_be_due"
        yield Say(template, days=DAYS_TO_PAY if change.within_days is None else change.within_days)
    if change.waits_for_goods:
        yield Say("amend_will_wait")


def status(made: Amendment, policy: Policy, case: OrderCase, *, by_id: bool = False) -> Iterator[Say]:
    """A reply may name only the ids of its own case, so another amendment is told by its date."""
    change, items = made.change, Series(map(units, made.change.lines), ";")
    address = replies.shown(change.address) if change.address and case.proven else Say("amend_new_address")
    if made.kind == "address_change" and made.status == "completed":
        yield Say("amend_address_done", id=made.id, order=made.order_id, address=address)
        return
    if made.kind == "address_change":
        yield Say("amend_address_change", id=made.id, address=address)
    elif by_id or any(outcome.id == made.id for outcome in case.outcomes):
        yield Say(f"amend_{made.kind}", id=made.id, items=items)
    else:
        yield Say("amend_earlier", opened=made.opened, items=items)
    if made.status == "due":
        yield Say("amend_due", amount=change.due, day=made.pay_by)
    else:
        yield Say("amend_awaits_shop" if made.awaits_shop else f"amend_{made.status}")
    if made.received:
        yield Say("amend_goods_received" if made.stands else "amend_goods_held")
    if (paid := made.payment) and made.stands:
        beyond = (part.amount for part in made.overpaid if part.charge == paid.id)
        yield Say("amend_paid", amount=sum(beyond, paid.amount))
    for part in made.overpaid:
        yield Say("amend_overpaid", amount=part.amount, method=replies.way(part.method))
    if payouts := made.payouts if made.is_open else made.paid_out:
        amount = made.refund if made.stands else change.due
        template = "amend_refund_waits" if made.is_open else "amend_refunded"
        yield Say(template, amount=amount, payouts=replies.payouts(payouts))
    yield from replies.payment_says(replies.payouts_in(case, made.id))
    if made.kind == "exchange" and made.stands and made.status != "in_review" and not made.received:
        yield Say("amend_send_by", day=made.send_by) if made.send_by else Say("amend_send")
        if policy.return_instructions:
            yield Say("amend_instructions", text=policy.return_instructions)
    if made.bill:  # last, so that no word follows the link
        yield Say("amend_pay_at", url=made.bill.url) if made.bill.url else Say("amend_invoiced")
    elif made.status == "due" and case.facts.sends_bills:
        yield Say("amend_link_follows")


def progress(outcome: Outcome, policy: Policy, case: OrderCase) -> Progress | None:
    made = next((made for made in case.facts.amendments if made.id == outcome.id), None)
    if made is None:
        return None
    told = list(status(made, policy, case, by_id=True))
    return Progress(replies.status_with(made.status, replies.payouts_in(case, made.id)), told, made.amount)


def swaps(case: OrderCase) -> list[Amendment]:
    return [made for made in case.facts.amendments if made.kind in ("exchange", "item_change")]


def is_possible(kind: Kind, shop: Shop, case: OrderCase) -> bool:
    order = case.account
    if kind not in shop.kinds or order.placed < shop.policies.policies[0].effective:
        return False
    policy = shop.policies.policy_for(order)
    today = shop.day(order, case.now)
    return not all(obstacle(kind, policy, order, line, today) for line in order.lines)


def still_possible(shop: Shop, case: OrderCase) -> list[Say]:
    """It may be too early to return or exchange, but not to change the order."""
    kinds: tuple[Kind, ...] = ("cancellation", "item_change")
    jobs = [
        JOB_OF[kind] for kind in kinds if JOB_OF[kind] not in shop.without and is_possible(kind, shop, case)
    ]
    return [Say("can_also", jobs=Series((Say(f"can_{job}") for job in jobs), "or"))] if jobs else []


def _planned(terms: Amend, place: int, order: Order) -> Amendment:
    return Amendment.open(f"{_PLANNED}{place}", terms.change, order, terms.today)

"""Returning goods: from a request to a verdict, and from a yes to a refund."""

from collections.abc import Iterator, Sequence
from datetime import date

from attrs import evolve, field, frozen

from frontdesk.domain.money import Money
from frontdesk.domain.orders import Order
from frontdesk.domain.policy import REASONS, Reason
from frontdesk.domain.tags import stored_as
from frontdesk.domain.verdicts import ReturnItem, Verdict
from frontdesk.flows.consent import Consent
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.engine.reply import Outcome
from frontdesk.flows.engine.schemas import Choices
from frontdesk.flows.jobs.job import Agreement, Answer, Choice, Denial, Progress, Proposal, Result, Says
from frontdesk.flows.jobs.work import InstructedJob
from frontdesk.flows.support import consent as grammar, gathering, replies
from frontdesk.flows.support.commands import ReturnItems
from frontdesk.flows.support.gathering import Items
from frontdesk.flows.support.order_job import OrderCase, OrderJob
from frontdesk.ports.effects import Refusal

_REFUSALS = ("already_returned", "nothing_left_to_refund", "order_changed")


@stored_as("Refund")
@frozen
class Refund:
    verdict: Verdict
    today: date = field(eq=False)  # a quote outlasts midnight


class Returning(OrderJob, InstructedJob[Order]):
    name = step = "return"
    command = ReturnItems
    terms = Refund

    def merge(self, earlier: ReturnItems | None, command: ReturnItems, case: OrderCase) -> ReturnItems:
        command, before = gathering.on_order(command, case.account), earlier.items if earlier else ()
        if command.unknown and not any(item.line or item.among for item in command.items):
            return ReturnItems(before or command.items[:1], unknown=True)
        items = gathering.with_only_line(gathering.merged(before, command), case.account)
        return ReturnItems(items, unknown=command.unknown, only_asks=command.only_asks)

    def propose(self, command: ReturnItems, case: OrderCase) -> Result:
        items, is_named = command.items, any(item.line or item.among for item in command.items)
        says = [Say("unknown_extra" if is_named else "unknown_item")] if command.unknown else []
        if command.only_asks:
            return self._estimate(items, case)
        if not gathering.is_complete(items):
            hopeless = None if command.unknown and not is_named else self._denied_whatever_else(items, case)
            return (
                self._denial(hopeless, case, says)
                if hopeless
                else gathering.question(items, case.account, says, case.word)
            )
        verdict = self._adjudicated(items, case)
        if verdict.decision == "deny":
            return self._denial(verdict, case, says)
        return Proposal(
            [*says, *self._denials(verdict, case), Say("quote")],
            verdict.refund,
            terms=Refund(verdict, self.today(case)),
            lines=list(_amounts(verdict, case.account)),
            total=Say("label_refund"),
            notes=[*_notes(verdict), *replies.unmatched(case.facts)],
            verdict=verdict,
        )

    async def perform(self, agreement: Agreement[Refund], key: str) -> Outcome | Refusal:
        terms = agreement.terms
        return replies.outcome_of(
            await call(self.refunds.refund, key, terms.verdict, terms.today, agreement.at)
        )

    def refused(self, refusal: Refusal) -> Says:
        return [
            Say("refund_refused"),
            *(Say(f"refused_{code}") for code in _REFUSALS if code == refusal.code),
        ]

    def progress(self, outcome: Outcome, case: OrderCase) -> Progress | None:
        return replies.progress(outcome, case)

    def menu(self, case: OrderCase) -> Sequence[Choice]:
        return [(Say("menu_return"), ReturnItems())]

    def choices(self, case: OrderCase) -> Choices:
        return {"lines": [line.id for line in case.account.lines]}

    # An instruction needs no quote

    def instruction(
        self, text: str, answering: ReturnItems | None, case: OrderCase, consent: Consent
    ) -> Command | None:
        return grammar.instruction(text, answering.items if answering else None, case.account, consent)

    def agrees(self, text: str, terms: Refund, case: OrderCase, consent: Consent) -> bool:
        return grammar.agrees(text, terms.verdict, case.account, consent)

    def stands_alone(
        self, command: ReturnItems, held: ReturnItems | None, case: OrderCase, *, typed: bool
    ) -> bool:
        # A button that gives one detail does not say that it pays.
        is_whole = typed or (bool(command.items) and gathering.is_complete(command.items))
        alone = self.merge(None, command, case)
        changes_quote = held and {item.line for item in held.items} & {item.line for item in alone.items}
        return is_whole and not changes_quote and not alone.unknown

    def is_approved(self, terms: Refund, case: OrderCase) -> bool:
        """A second return of a line is quoted, as the customer may only be repeating what has been done."""
        made_here = {outcome.id for outcome in case.outcomes}
        earlier = {line for made in case.facts if made.id in made_here for line in made.units}
        return terms.verdict.decision == "approve" and not any(
            line.line in earlier for line in terms.verdict.lines
        )

    def _adjudicated(self, items: Items, case: OrderCase, reason: Reason = REASONS[0]) -> Verdict:
        """What an item leaves open is every line that it could be, with that `reason`."""
        everything = [line.id for line in case.account.lines]
        request = [
            ReturnItem(line, item.reason or reason, item.quantity or None)
            for item in items
            for line in ([item.line] if item.line else item.among or everything)
        ]
        return self.policies.adjudicate(case.account, request, self.today(case))

    def _denied_whatever_else(self, items: Items, case: OrderCase) -> Verdict | None:
        """Nobody should be asked for details that can change nothing."""
        if any(not item.line and item.quantity for item in items):
            items = tuple(evolve(item, quantity=None) for item in items)
        if all(self._adjudicated(items, case, reason).decision == "deny" for reason in REASONS):
            return self._adjudicated(items, case)
        return None

    def _estimate(self, items: Items, case: OrderCase) -> Answer:
        """A question about a cost is answered, and holds no quote."""
        verdict = self._adjudicated(items, case, "no_longer_needed")
        says = list(self._denials(verdict, case))
        if verdict.decision != "deny":
            goods = replies.contents(verdict.lines, verdict.shipping, case.account)
            says.append(Say("estimate", items=goods, amount=verdict.refund))
        return Answer(says, verdict=verdict)

    def _denial(self, verdict: Verdict, case: OrderCase, says: Says) -> Denial:
        unmatched = replies.unmatched(case.facts)
        about = "not_delivered" if "not_delivered" in verdict.codes else "unmatched" if unmatched else None
        return Denial([*says, *self._denials(verdict, case), *unmatched], offer_person=about, verdict=verdict)

    def _denials(self, verdict: Verdict, case: OrderCase) -> Iterator[Say]:
        return replies.denials(verdict, case.account, case.facts, self.policies.policy_for(case.account))


def _amounts(verdict: Verdict, order: Order) -> Iterator[tuple[Say, Money]]:
    nothing = Money(0, order.currency)
    for line in verdict.lines:
        yield replies.units(line, order), line.goods
    extras = {
        "tax": sum((line.tax for line in verdict.lines), nothing),
        "shipping": verdict.shipping,
        "fee": nothing - sum((line.fee for line in verdict.lines), nothing),
        "cut": verdict.refund - sum((line.refund for line in verdict.lines), verdict.shipping),
    }
    yield from ((Say(f"label_{label}"), amount) for label, amount in extras.items() if amount)


def _notes(verdict: Verdict) -> Iterator[Say]:
    if "capped_at_paid" in verdict.codes:
        yield Say("capped")
    if verdict.needs_review:
        yield Say("will_review")
    if verdict.payouts:
        template = "will_pay_on_receipt" if verdict.paid_on_receipt else "will_pay"
        yield Say(template, payouts=replies.payouts(verdict.payouts))

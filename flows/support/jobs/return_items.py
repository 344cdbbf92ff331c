"""Returning goods: from a request to a verdict, and from a yes to a refund."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any

from attrs import evolve, field, frozen

from frontdesk.domain.line_terms import line_terms
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Line, Order
from frontdesk.domain.policy import REASONS, Policy
from frontdesk.domain.tags import stored_as
from frontdesk.domain.verdicts import ReturnItem, Verdict
from frontdesk.flows.consent import Consent
from frontdesk.flows.engine.commands import Command, Reading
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
from frontdesk.flows.support.reader.own_words import read_opened, read_with_reasons
from frontdesk.flows.support.reader.situation import Situation
from frontdesk.ports.effects import Refusal

_REFUSALS = ("already_returned", "nothing_left_to_refund", "order_changed")
_FOR_A_PERSON = ("not_delivered", "job_off", "denied_by_rule")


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
        policy = self._policy(case)
        command, before = gathering.on_order(command, case.account, policy), earlier.items if earlier else ()
        if command.unknown and not any(item.line or item.among for item in command.items):
            return ReturnItems(before or command.items[:1], unknown=True)
        items = gathering.with_only_line(gathering.merged(before, command), case.account)
        items = gathering.with_reasons(items, policy)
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
                else gathering.question(items, case.account, self._policy(case), says, case.word)
            )
        if line := self._to_ask_if_opened(items, case):
            return gathering.ask_opened(line, says)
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
        order, policy = case.account, self._policy(case)
        reasons = policy.known_reasons
        is_on = any(
            "return" in line_terms(policy, order, line, why).jobs for line in order.lines for why in reasons
        )
        return [(Say("menu_return"), ReturnItems())] if is_on else []

    def choices(self, case: OrderCase) -> Choices:
        policy = self._policy(case)
        return {
            "lines": [line.id for line in case.account.lines],
            "reasons": policy.offered_reasons,
            "opened": ("yes", "no") if policy.ask_opened else (),
        }

    def brief(self, case: OrderCase) -> Mapping[str, Any]:
        own = self._policy(case).reasons
        return {"reasons": dict(own)} if own else {}

    def read(self, text: str, situation: Situation, case: OrderCase) -> Reading:
        """What the rules make of a message, knowing this policy's own reasons and questions."""
        asked = self._to_ask_if_opened(situation.items, case) if situation.phase == "return" else None
        answer = read_opened(text, asked.id) if asked else None
        return answer or read_with_reasons(text, situation, self._policy(case).reasons)

    def _to_ask_if_opened(self, items: Items, case: OrderCase) -> Line | None:
        """The first line for which the answer would change the verdict."""
        if not (self._policy(case).ask_opened and items and gathering.is_complete(items)):
            return None
        as_it_is = self._adjudicated(items, case)
        for line in filter(None, (case.account.line(item.line or "") for item in items if not item.opened)):
            opened = tuple(evolve(item, opened="yes") if item.line == line.id else item for item in items)
            if evolve(self._adjudicated(opened, case), rules=as_it_is.rules) != as_it_is:
                return line
        return None

    # An instruction needs no quote

    def instruction(
        self, text: str, answering: ReturnItems | None, case: OrderCase, consent: Consent
    ) -> Command | None:
        items, reasons = answering.items if answering else None, self._policy(case).reasons
        return grammar.instruction(text, items, case.account, consent, tuple(reasons.items()))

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

    def _policy(self, case: OrderCase) -> Policy:
        """For an order older than every policy it is the first one, until a verdict refuses the order."""
        first = self.policies.policies[0]
        return first if case.account.placed < first.effective else self.policies.policy_for(case.account)

    def _adjudicated(self, items: Items, case: OrderCase, reason: str = REASONS[0]) -> Verdict:
        """What an item leaves open is every line that it could be, with that `reason`."""
        everything = [line.id for line in case.account.lines]
        request = [
            ReturnItem(line, item.reason or reason, item.quantity or None, item.opened == "yes")
            for item in items
            for line in ([item.line] if item.line else item.among or everything)
        ]
        return self.policies.adjudicate(case.account, request, self.today(case))

    def _denied_whatever_else(self, items: Items, case: OrderCase) -> Verdict | None:
        """Nobody should be asked for details that can change nothing."""
        if any(not item.line and item.quantity for item in items):
            items = tuple(evolve(item, quantity=None) for item in items)
        reasons = self._policy(case).offered_reasons
        if all(self._adjudicated(items, case, reason).decision == "deny" for reason in reasons):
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
        about = next(
            (code for code in _FOR_A_PERSON if code in verdict.codes), "unmatched" if unmatched else None
        )
        used_up = {one.line for one in verdict.denied if one.code == "already_returned"}
        if any(line.exchanged for line in case.account.lines if line.id in used_up):
            about = "exchange"
        return Denial([*says, *self._denials(verdict, case), *unmatched], offer_person=about, verdict=verdict)

    def _denials(self, verdict: Verdict, case: OrderCase) -> Iterator[Say]:
        return replies.denials(verdict, case.account, case.facts)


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

"""Listing an order's charges, and handing a dispute to staff. Its amount is always the ledger's."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any

from attrs import frozen

from frontdesk.domain.ledger import Ledger
from frontdesk.flows import Choices, OneOf, Part, Say, Says, Series, Table
from frontdesk.flows.jobs import Agreement, Choice, Denial, Question, Referral, Result, Thing
from frontdesk.flows.support.shop import AboutOrder, OrderCase, OrderJob
from frontdesk.ports.effects import Outcome
from frontdesk.ports.tickets import Matter


@frozen
class ShowCharges(AboutOrder):
    """A problem with a charge."""


@frozen
class DisputeCharges(AboutOrder):
    """Pick listed charges to dispute."""

    accepts = True  # bound to the list, so the message that brings up the list cannot also pick from it
    charges: Annotated[tuple[str, ...], OneOf("charges", listed=False)]


class Disputing(OrderJob):
    name = "dispute"
    step = "billing"
    command = ShowCharges
    answers = (DisputeCharges,)

    def propose(self, command: ShowCharges | DisputeCharges, case: OrderCase) -> Result:
        ledger = Ledger.of(case.account)
        selected = command.charges if isinstance(command, DisputeCharges) else ()
        if not ledger.charges:
            return Denial(charges(case), offer_person="charges")
        if any(charge.id in selected for charge in ledger.charges):
            return self._referral(selected, ledger, case)
        likely = (ledger.charges[0].id,) if len(ledger.charges) == 1 else ledger.duplicates
        ask = Say("ask_this_charge", charges=Series(likely)) if likely else Say("ask_charge")
        return Question(
            [*([Say("unknown_charge")] if selected else []), *charges(case), ask],
            [
                (
                    Thing(it.id, options=(it.id, case.word(it.amount)), price=it.amount),
                    DisputeCharges((it.id,)),
                )
                for it in ledger.charges
            ],
            yes=DisputeCharges(likely) if likely else None,
        )

    def merge(self, earlier: object, command: ShowCharges | DisputeCharges, case: OrderCase) -> Any:
        return command

    def done(self, agreement: Agreement[Matter], outcome: Outcome, case: OrderCase) -> Says:
        template = "disputed_before" if any(made.id == outcome.id for made in case.outcomes) else "disputed"
        return [Say(template, id=outcome.id, charges=agreement.terms.case["charges"], amount=outcome.amount)]

    def menu(self, case: OrderCase) -> Sequence[Choice]:
        return [(Say("menu_dispute"), ShowCharges())]

    def choices(self, case: OrderCase) -> Choices:
        return {"charges": [charge.id for charge in Ledger.of(case.account).charges]}

    def brief(self, case: OrderCase) -> Mapping[str, Any]:
        if case.under_way != self.name:
            return {}
        ledger = Ledger.of(case.account)
        marks = dict.fromkeys(ledger.duplicates, " duplicate")
        return {
            "charges": {
                charge.id: f"{charge.amount} {charge.method}{marks.get(charge.id, '')}"
                for charge in ledger.charges
            }
        }

    def intent(self, command: object) -> str:
        return "billing"

    def _referral(self, selected: Sequence[str], ledger: Ledger, case: OrderCase) -> Referral:
        order = case.account
        found = ledger.dispute(selected, self.shop.policies.policy_for(order).impact)
        facts = {
            "order": order.id,
            "charges": case.word(Series(found.charges)),
            "total": str(ledger.total),
            "captured": str(ledger.captured),
            "overcharged": str(ledger.overcharged),
        }
        topic = f"dispute:{order.id}:{','.join(sorted(found.charges))}"
        return Referral((), Matter(found.kind, topic, facts, found.amount, found.impact), verdict=found)


def charges(case: OrderCase) -> Iterator[Say | Part]:
    ledger, word = Ledger.of(case.account), case.word
    if ledger.charges:
        yield Say("charges", total=ledger.total, captured=ledger.captured)
        header = ("#", *(word(Say(f"column_{name}")) for name in ("charge", "amount", "method")))
        rows = [
            (str(n), charge.id, word(charge.amount), charge.method)
            for n, charge in enumerate(ledger.charges, 1)
        ]
        yield Table(header, tuple(rows), (0, 2))
    else:
        yield Say("no_charges", total=ledger.total)
    if ledger.overcharged:
        yield Say("overcharged", amount=ledger.overcharged)
    yield from (Say("likely_duplicate", charge=charge) for charge in ledger.duplicates)
    for payment in case.account.payments:
        if payment.kind == "charge" and payment.status != "succeeded":
            yield Say(
                "uncounted_charge",
                amount=payment.amount,
                method=payment.method,
                status=Say(f"charge_{payment.status}"),
            )

"""Changing where an open order is sent. It takes more proof than a postal code."""

from attrs import asdict, astuple, evolve

from frontdesk.domain.after_sale import judge_address_change
from frontdesk.domain.orders import Address
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.parts import Private, Say
from frontdesk.flows.jobs.job import ProofNeeded, Proposal, Question, Result
from frontdesk.flows.support.addresses import street_of, taken_apart
from frontdesk.flows.support.amending import Amend, AmendingJob, notes
from frontdesk.flows.support.order_commands import ChangeAddress
from frontdesk.flows.support.order_job import OrderCase


class ChangingAddress(AmendingJob):
    name = "change_address"
    kind = "address_change"
    command = ChangeAddress

    def merge(self, earlier: ChangeAddress | None, command: ChangeAddress, case: OrderCase) -> Command:
        """Another street begins another address, which must not keep the last one's apartment or city."""
        command = taken_apart(command)
        is_another = earlier and earlier.line1 and command.line1 not in (None, earlier.line1)
        return command if is_another else super().merge(earlier, command, case)

    def propose(self, command: ChangeAddress, case: OrderCase) -> Result:
        order, now = case.account, case.account.ship_to or Address()
        if not self.is_on:
            return self.denial(self.obstacles(order.lines, case), case)
        address = Address(**{name: value or "" for name, value in asdict(command).items()})
        address = evolve(address, line1=street_of(address))
        change = judge_address_change(self.policy(case), order, address, is_live=self.is_live)
        # Whether another country is refused would tell a stranger where the parcel is going.
        if not case.proven and change.codes in ((), ("other_country",)):
            return ProofNeeded()
        if change.address is None:
            return self.denial(change.denied, case)
        wanted = {
            "line1": True,
            "city": True,
            "region": now.region and not command.postal_code,  # a form may leave it out
            "postal_code": now.postal_code or order.postal_code,
        }
        if missing := next(
            (name for name, is_wanted in wanted.items() if is_wanted and not getattr(address, name)), None
        ):
            return Question(Say(f"ask_address_{missing}"), fills=missing)
        shown = Private(", ".join(part for part in astuple(change.address) if part))
        return Proposal(
            Say("quote_change_address", address=shown),
            terms=Amend(change, self.today(case)),
            notes=list(notes(change)),
        )

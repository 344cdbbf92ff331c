"""Changing where an open order is sent. It takes more proof than a postal code."""

import re

from attrs import asdict, astuple, evolve

from frontdesk.domain.after_sale import judge_address_change
from frontdesk.domain.orders import Address
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.parts import Private, Say
from frontdesk.flows.jobs.job import ProofNeeded, Proposal, Question, Result
from frontdesk.flows.support.amending import Amend, AmendingJob
from frontdesk.flows.support.order_commands import ChangeAddress
from frontdesk.flows.support.order_job import OrderCase

# "5 Birch Road, Flat 2, Salem, OR 97301". Any other shape is asked for a field at a time.
_ONE_LINE = re.compile(
    r"(?P<line1>[^,]+),(?:(?P<line2>[^,]+),)??(?P<city>[^,\d]+),\s*(?P<region>[A-Za-z]{2,3}),?\s+"
    r"(?P<postal_code>\d{4,5}(?:-\d{4})?|[A-Za-z]\d[A-Za-z] ?\d[A-Za-z]\d)\.?"
)


class ChangingAddress(AmendingJob):
    name = "change_address"
    kind = "address_change"
    command = ChangeAddress

    def merge(self, earlier: ChangeAddress | None, command: ChangeAddress, case: OrderCase) -> Command:
        said = {
            name: " ".join(value.split())
            for name, value in asdict(command).items()
            if value and value.strip()
        }
        if "city" not in said and (whole := _ONE_LINE.fullmatch(said.get("line1", ""))):
            said |= {name: value.strip() for name, value in whole.groupdict().items() if value}
        is_new = earlier is None or said.get("line1", earlier.line1) != (earlier.line1 or said.get("line1"))
        return ChangeAddress(**said) if is_new or earlier is None else evolve(earlier, **said)

    def propose(self, command: ChangeAddress, case: OrderCase) -> Result:
        order, now = case.account, case.account.ship_to or Address()
        if not self.is_on:
            return self.denial(self.obstacles(order.lines, case), case)
        address = Address(**{name: value or "" for name, value in asdict(command).items()})
        change = judge_address_change(self.policy(case), order, address)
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
        return Proposal(Say("quote_change_address", address=shown), terms=Amend(change, self.today(case)))

"""Changing where an open order is sent. It takes more proof than a postal code."""

from typing import Annotated

from attrs import asdict, evolve, field, frozen

from frontdesk.domain.after_sale import judge_address_change
from frontdesk.domain.orders import Address
from frontdesk.flows import Command, Say, Secret, Stated
from frontdesk.flows.jobs import Denial, ProofNeeded, Result, WhichAccount
from frontdesk.flows.support.addresses.form import Form
from frontdesk.flows.support.addresses.post import is_region
from frontdesk.flows.support.amending import AmendingJob
from frontdesk.flows.support.replies import shown
from frontdesk.flows.support.shop import AboutOrder, OrderCase


@frozen
class ChangeAddress(AboutOrder):
    """Change where the order is sent. Omit what was not said: code copies it."""

    line1: Annotated[str | None, Secret] = None
    line2: Annotated[str | None, Secret] = None
    city: Annotated[str | None, Stated] = None
    region: Annotated[str | None, Stated(unless=is_region)] = None
    postal_code: Annotated[str | None, Secret] = None
    country: Annotated[str | None, "ISO code"] = None  # it is compared with the order's, and never shown
    same_as: Annotated[str | None, WhichAccount, "an order whose address to copy"] = field(
        default=None, kw_only=True
    )


class ChangingAddress(AmendingJob):
    name = "change_address"
    kind = "address_change"
    command = ChangeAddress
    sees_others = True

    def merge(self, earlier: ChangeAddress | None, command: ChangeAddress, case: OrderCase) -> Command:
        said = Form(case, ChangeAddress).merged(_said(earlier) if earlier else {}, _said(command))
        return evolve(ChangeAddress(), **said)

    def propose(self, command: ChangeAddress, case: OrderCase) -> Result:
        if not self.is_on:
            return self.denial(self.obstacles(case.account.lines, case), case)
        policy, order, form = self.policy(case), case.account, Form(case, ChangeAddress)
        change = judge_address_change(policy, order, Address(), is_live=self.shop.is_live)
        # Whether another country is refused would tell a stranger where the parcel is going.
        if not case.proven and change.codes in ((), ("other_country",)):
            return ProofNeeded()
        if change.address is None:
            return self.denial(change.denied, case)
        if isinstance(base := form.base(command.same_as), Say):
            return Denial(base, offer_person=None)
        address = form.filled_in(_said(command), base)
        change = judge_address_change(policy, order, address, is_live=self.shop.is_live)
        if change.address is None:
            return self.denial(change.denied, case)
        quote = Say("quote_change_address", address=shown(change.address))
        return form.question(_said(command), address) or self.proposal(
            change, case, says=quote, called=("the_address",), reads=form.correction
        )


def _said(command: ChangeAddress) -> dict[str, str]:
    return {name: value for name, value in asdict(command).items() if value is not None and name != "order"}

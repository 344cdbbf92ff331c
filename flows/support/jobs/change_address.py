"""Changing where an open order is sent. It takes more proof than a postal code."""

import re
from typing import Annotated

from attrs import asdict, astuple, evolve, frozen

from frontdesk.domain.after_sale import (
    judge_address_change,
)
from frontdesk.domain.countries import country_code
from frontdesk.domain.orders import Address
from frontdesk.flows import Command, Private, Say, Secret
from frontdesk.flows.jobs import (
    ProofNeeded,
    Question,
    Result,
)
from frontdesk.flows.support.amending import AmendingJob
from frontdesk.flows.support.shop import (
    AboutOrder,
    OrderCase,
)

# "5 Birch Road, Flat 2, Salem, OR 97301". Any other shape is asked for a field at a time.
_ONE_LINE = re.compile(
    r"(?P<line1>[^,]+),(?:(?P<line2>[^,]+),)??(?P<city>[^,\d]+)"
    r"(?:,\s*|\s(?=[A-Z]{2}\b))(?P<region>[A-Za-z]{2,3}),?\s+"
    r"(?P<postal_code>\d{4,5}(?:-\d{4})?|[A-Za-z]\d[A-Za-z] ?\d[A-Za-z]\d)(?:,?\s+(?P<country>\D+?))?\.?"
)


@frozen
class ChangeAddress(AboutOrder):
    """Change where the order is sent. Omit what was not said."""

    examples = (
        "I need to change my delivery address",
        "I put the wrong address on my order",
        "We've moved, can you send it to the new place?",
        "Can you ship it to my office instead?",
        "forgot to add my apartment number",
        "The postcode on my order is wrong",
        "update shipping address",
        "It's going to my old house!",
        "Could you redirect the parcel to my mum's?",
        "There's a typo in the street name",
        "How do I edit where my order gets delivered?",
        "I won't be home that week, please deliver it somewhere else",
        "wrong adress, pls fix",
    )
    line1: Annotated[str | None, Secret] = None
    line2: Annotated[str | None, Secret] = None
    city: str | None = None
    region: str | None = None
    postal_code: Annotated[str | None, Secret] = None
    country: Annotated[str | None, "ISO code"] = None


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
        address = Address(**_parts(command))
        address = evolve(address, line1=_street_of(address))
        change = judge_address_change(self.policy(case), order, address, is_live=self.shop.is_live)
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
        return self.proposal(
            change, case, says=Say("quote_change_address", address=shown), called=("the_address",)
        )


def taken_apart(command: ChangeAddress) -> ChangeAddress:
    """With its spaces tidied, and a whole address in `line1` put into its fields."""
    said = {name: " ".join(value.split()) for name, value in _parts(command).items()}
    whole = None if "city" in said else _ONE_LINE.fullmatch(said.get("line1", ""))
    if whole and (not whole["country"] or country_code(whole["country"])):
        said |= {name: value.strip() for name, value in whole.groupdict().items() if value}
    return ChangeAddress(**{name: value for name, value in said.items() if value})


def _street_of(address: Address) -> str:
    """A whole address that was typed as the street must not repeat its town and postal code."""
    town, code = re.escape(address.city), re.escape(address.postal_code)
    whole = re.fullmatch(rf"(.*[^,\s])[,\s]+{town}\b.*\b{code}\b\D*", address.line1, re.IGNORECASE)
    return whole[1] if whole and town and code else address.line1


def _parts(command: ChangeAddress) -> dict[str, str]:
    return {name: value for name, value in asdict(command).items() if value and name != "order"}

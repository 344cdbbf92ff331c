"""Two jobs of τ²-bench's retail domain that the desk lacks, added with no change to the library."""

from attrs import astuple, frozen

from examples.tau2_shop import Tau2Shop
from frontdesk.domain import Ledger, Order
from frontdesk.flows import Command, Say
from frontdesk.flows.jobs import Case, Denial, Job, ProofNeeded, Proposal, Question


@frozen
class SetDefaultAddress(Command):
    """Change the address on the customer's account, for future orders."""

    examples = ("I've moved, please update my account", "Change my default address")
    address1: str | None = None
    address2: str | None = None
    city: str | None = None
    state: str | None = None
    zip: str | None = None


class SettingDefaultAddress(Job[Order]):
    command = SetDefaultAddress
    templates = {
        "label": "Change my default address",
        "address1": "What is the street address?",
        "city": "Which city?",
        "state": "Which state?",
        "zip": "What is the ZIP code?",
        "quote": "Future orders would go to {address}.",
        "done": "Your default address has been changed, under the reference {id}.",
    }

    def __init__(self, shop: Tau2Shop) -> None:
        self._shop = shop

    def propose(self, command: SetDefaultAddress, case: Case[Order]):
        if not case.proven:
            return ProofNeeded()
        for name in ("address1", "city", "state", "zip"):
            if not getattr(command, name):
                return Question(Say(name), fills=name)
        return Proposal(Say("quote", address=", ".join(filter(None, astuple(command)))))

    def perform(self, agreement, key):
        terms = agreement.terms
        address = {"address1": terms.address1, "address2": terms.address2 or "", "city": terms.city}
        return self._shop.set_default_address(
            key, agreement.account, address | {"state": terms.state, "zip": terms.zip}
        )


@frozen
class ChangePayment(Command):
    """Pay for an open order with another of the customer's saved methods."""

    examples = ("Can I pay with my other card?", "Use my gift card for this order instead")
    method: str | None = None


class ChangingPayment(Job[Order]):
    command = ChangePayment
    templates = {
        "label": "Pay another way",
        "which": "Which would you like to pay with?",
        "cannot": "That needs an open, unchanged order, and another saved method that covers it.",
        "quote": "I would charge the order to {method}, and refund your first payment in full.",
        "done": "The order is now paid with {method}, under the reference {id}.",
    }

    def __init__(self, shop: Tau2Shop) -> None:
        self._shop = shop

    async def look_up(self, account: Order, errand):
        return await errand.fetch(self._shop.other_methods, account.id)

    def propose(self, command: ChangePayment, case: Case[Order]):
        if not case.proven:
            return ProofNeeded()
        if command.method is None and case.facts:
            return Question(
                Say("which"), [(method.replace("_", " "), ChangePayment(method)) for method in case.facts]
            )
        if command.method not in case.facts:
            return Denial(Say("cannot"))
        return Proposal(Say("quote", method=command.method), Ledger.of(case.account).refundable)

    def perform(self, agreement, key):
        return self._shop.change_payment(key, agreement.account, agreement.terms.method, agreement.amount)

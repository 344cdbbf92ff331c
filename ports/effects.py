"""What every port that changes the world promises.

1. It takes a key. Asked again under that key, it changes nothing and gives the first answer, a refusal too.
2. It enforces its business rule (rooms left, units left, money left) in the same transaction as the change.
3. It returns a `Refusal` when it is sure that nothing happened. An exception means "unknown": the desk
   asks again later, under the same key.
"""

from typing import Any

from attrs import field, frozen

from frontdesk.domain.money import Money
from frontdesk.domain.tags import stored_as


@stored_as("Refusal")
@frozen
class Refusal:
    """A port's answer when it is sure that it changed nothing. The code says why."""

    code: str


@stored_as("Outcome")
@frozen
class Outcome:
    """Something that the case has committed."""

    kind: str  # "booking", "refund", "ticket", or a flow's own
    id: str
    amount: Money | None = None
    status: str = "done"
    summary: str = ""  # for a recap, from the records
    to: str | None = field(default=None, kw_only=True)  # "credit", where the amount is store credit

    def as_dict(self) -> dict[str, Any]:
        amount, currency = (
            (None, None) if self.amount is None else (str(self.amount.amount), self.amount.currency)
        )
        return {
            "kind": self.kind,
            "id": self.id,
            "amount": amount,
            "currency": currency,
            "status": self.status,
        } | ({"to": self.to} if self.to else {})

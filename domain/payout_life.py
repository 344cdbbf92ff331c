"""What becomes of a payout once it has been ordered.

    ordered (the host pays it) --+--> paid --> failed --> settled (staff paid it another way)
    pending (a gateway pays it) -+-----------> failed --> retried: ordered or pending again

None of these steps changes the return or the amendment. So the money of a failed payout stays counted as
refunded, and its units as returned: only a retry can pay it again.
"""

from datetime import datetime, timedelta
from hashlib import sha256
from typing import Literal

from attrs import evolve, frozen

from frontdesk.domain.errors import require
from frontdesk.domain.money import Money
from frontdesk.domain.tags import stored_as
from frontdesk.domain.verdicts import CREDIT

Status = Literal["ordered", "pending", "paid", "failed", "settled"]

WATCHED_FOR = timedelta(days=35)  # a bank can send a refund back for up to 30
_WAITS = {  # the least and the most between two questions to the gateway
    "pending": (timedelta(seconds=5), timedelta(hours=1)),
    "paid": (timedelta(hours=1), timedelta(days=3)),
}


def key_digest(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]


@frozen
class GatewayRefund:
    """A refund as the gateway lists it, whoever made it."""

    id: str  # as a `PaymentResult` would give it
    charge: str
    amount: Money
    status: Literal["pending", "paid", "failed"]
    key: str | None = None  # of the request that made it, if a desk did
    has_lines: bool = False  # the gateway knows which goods it was for, and refuses to refund them again


@stored_as("PayoutRecord")
@frozen
class PayoutRecord:
    """Money that has been ordered back to one charge, or store credit, which has none."""

    id: str  # the subject's id and a number: "RMA-123456/1"
    subject: str  # the return or the amendment
    order: str
    charge: str
    method: str
    amount: Money
    status: Status = "ordered"
    attempt: int = 1
    by_gateway: bool = False  # whether this attempt goes through the payments port
    reference: str | None = None  # the gateway's id for this attempt
    reason: str = ""  # why it failed, or why its outcome is unknown
    since: datetime | None = None  # when it took this status; for a pending one, when it was first sent
    ticket: str | None = None
    failed_references: tuple[str, ...] = ()
    other_refunds: tuple[GatewayRefund, ...] = ()  # the order's at the gateway, that no payout accounts for
    stopped_by: tuple[str, ...] = ()  # the ids of those that have kept it from being sent

    @property
    def is_credit(self) -> bool:
        return (self.charge, self.method) == ("", CREDIT)

    @property
    def key(self) -> str:
        """With the charge in it, since two databases that share a gateway may draw the same return id."""
        return f"{self.id}/{self.attempt}-{key_digest(self.order if self.is_credit else self.charge)}"

    def made(self, refund: GatewayRefund) -> bool:
        """Whether the refund is this payout's, from any attempt."""
        theirs = ((refund.key or "").rpartition("/")[0], refund.charge, refund.amount)
        return refund.id == self.reference or theirs == (self.id, self.charge, self.amount)

    def answered(
        self, status: Literal["pending", "paid", "failed"], reference: str | None, reason: str, now: datetime
    ) -> "PayoutRecord":
        """Answers may come late or twice, so one that would move it backwards changes nothing."""
        if self.status in ("failed", "settled"):
            return self
        known = evolve(self, reference=self.reference or reference, reason="")
        if status == "failed":
            failed = (*self.failed_references, *filter(None, [known.reference]))
            return evolve(known, status="failed", reason=reason, since=now, failed_references=failed)
        if status == "pending":  # also of a paid one, which a bank may send back
            return evolve(known, reason=reason)
        return evolve(known, status="paid", since=now) if status == "paid" != self.status else known

    def retried(self, *, by_gateway: bool) -> "PayoutRecord":
        self._require_failed("retried")
        status: Status = "pending" if by_gateway else "ordered"
        fresh = evolve(self, reference=None, reason="", since=None, ticket=None, attempt=self.attempt + 1)
        return evolve(fresh, status=status, by_gateway=by_gateway)

    def settled(self, reference: str | None, now: datetime) -> "PayoutRecord":
        self._require_failed("settled")
        return evolve(self, status="settled", reference=reference, since=now)

    def next_check(self, now: datetime) -> datetime | None:
        """When to ask the gateway again: the longer nothing has changed, the less often."""
        if not self.by_gateway or self.status not in _WAITS or (self.is_credit and self.status == "paid"):
            return None
        age = now - (self.since or now)
        if self.status == "paid" and age >= WATCHED_FOR and not self.reason:
            return None
        least, most = _WAITS["pending" if self.reason else self.status]
        return now + min(max(age, least), most)

    def _require_failed(self, done: str) -> None:
        message = f"Payment {self.id} is {self.status}. Only one that has failed can be {done}."
        require(self.status == "failed", "not_failed", message)

"""The life of a return and of an amendment. A status changes only as these tables allow.

Each row is an open status, with those that can follow it. While a record is open, its units and its money are
reserved. A status with no row is an end, and an unpaid end frees them.
"""

from collections import Counter
from collections.abc import Mapping
from datetime import date
from typing import ClassVar, Self

from attrs import evolve, frozen

from frontdesk.domain.errors import RuleError, require
from frontdesk.domain.json_form import Value

RETURN_LIFE = {
    "in_review": ("authorised", "refunded", "rejected", "cancelled"),  # it waits for staff
    "authorised": ("received", "rejected", "cancelled", "lapsed"),  # it waits for the goods
    "received": ("refunded", "rejected", "cancelled"),
}
AMENDMENT_LIFE = {
    "in_review": ("due", "authorised", "completed", "rejected", "cancelled", "undone"),
    "due": ("authorised", "completed", "rejected", "cancelled", "undone"),  # it waits for the difference
    "authorised": ("completed", "rejected", "cancelled", "lapsed"),
}
PAID_ENDS = ("refunded", "completed")
UNPAID_ENDS = ("rejected", "cancelled", "lapsed", "undone")  # staff reject, and the customer cancels
# The field that holds a status's last day, and how a record ends once that day is over.
DEADLINES = {"due": ("pay_by", "undone"), "authorised": ("send_by", "lapsed")}


@frozen
class Lifecycle(Value):
    """What returns and amendments do alike. Each step gives a new value.

    A step that has been taken already changes nothing, and one that cannot be taken raises `RuleError`.
    """

    life: ClassVar[Mapping[str, tuple[str, ...]]]

    id: str
    status: str

    @property
    def available_statuses(self) -> tuple[str, ...]:
        return self.life.get(self.status, ())

    @property
    def is_open(self) -> bool:
        return self.status in self.life

    @property
    def stands(self) -> bool:
        """It is open, or has been carried out."""
        return self.status not in UNPAID_ENDS

    @property
    def units(self) -> Counter[str]:
        """By line."""
        raise NotImplementedError

    def check_receipt(self, units: Mapping[str, int]) -> None:
        expected = self.units
        for line, count in units.items():
            if line not in expected:
                raise RuleError("unknown_line", f"{self.id} has no line {line}, only {', '.join(expected)}.")
            fits = type(count) is int and 0 <= count <= expected[line]
            require(fits, "bad_quantity", f"Line {line} of {self.id}: units go from 0 to {expected[line]}.")
        require(any(units.values()), "nothing_received", f"If nothing of {self.id} came, reject it.")

    def set_status(self, status: str) -> Self:
        if status != self.status and status not in self.available_statuses:
            raise self._not_open(status)
        return evolve(self, status=status)

    def authorise(self, today: date) -> Self:
        """Go ahead, as far as the first thing that it must wait for."""
        raise NotImplementedError

    def approve(self, today: date) -> Self:
        return self.authorise(today) if self.status == "in_review" else self._repeated("approved")

    def reject(self) -> Self:
        return self.set_status("rejected")

    def cancel(self) -> Self:
        return self.set_status("cancelled")

    def is_overdue(self, today: date) -> bool:
        last_day = getattr(self, DEADLINES[self.status][0]) if self.status in DEADLINES else None
        return last_day is not None and today > last_day

    def lapse(self, today: date) -> Self:
        """Changes nothing unless the goods or the difference are overdue."""
        return self.set_status(DEADLINES[self.status][1]) if self.is_overdue(today) else self

    def _require_approved(self) -> None:
        require(self.status != "in_review", "in_review", f"{self.id} is in review: approve it first.")

    def _repeated(self, step: str) -> Self:
        if not self.stands:
            raise self._not_open(step)
        return self

    def _not_open(self, step: str) -> RuleError:
        return RuleError("not_open", f"{self.id} was {self.status}, so it cannot be {step}.")

"""Telling a member of staff that a colleague got there first.

The use cases take a repeat calmly, and give the record as it stands. Only the trail shows whose step it was.
"""

import json
from collections.abc import Callable, Sequence
from datetime import UTC
from itertools import groupby
from typing import TypeVar

from frontdesk.adapters.database.sql import Table
from frontdesk.adapters.database.trail import entries
from frontdesk.domain.amendments import Amendment
from frontdesk.domain.errors import RuleError
from frontdesk.domain.payout_life import PayoutRecord
from frontdesk.domain.return_life import Return
from frontdesk.domain.words import order_key
from frontdesk.ports.store import Entry
from frontdesk.ports.tickets import Ticket

R = TypeVar("R", bound=Return | Amendment | Ticket | PayoutRecord)
T = TypeVar("T")
_TOO_LATE = ("not_open", "not_failed", "earlier_exception", "already_returned")
_MOST_TOLD = 3


class Repeats(Table):
    def attempt(
        self, act: Callable[[], R], id: str, by: str | None, note: str | None
    ) -> tuple[R, str | None]:
        """Gives the record and, if `act` changed nothing, who had done what.

        `by` and `note` are those with which `act` signs.
        """
        with self._backend.read() as sql:
            newest = sql.value("SELECT MAX(seq) FROM desk_trail") or 0
        record = self.explaining(act, id, note)
        details = (json.loads(step.detail) for step in self._steps(record.id, newest))
        if any((detail.get("by"), detail.get("note")) == (by, note) for detail in details):
            return record, None
        return record, f"This has been done already. {_told(self._steps(record.id), note)}"

    def explaining(self, act: Callable[[], T], id: str, note: str | None = None) -> T:
        """A refusal as too late says who had done what: to the record, or to an order's last return."""
        try:
            return act()
        except RuleError as error:
            if error.code not in _TOO_LATE:
                raise
            with self._backend.read() as sql:
                returns = sql.rows(
                    "SELECT id FROM desk_returns WHERE order_key = ? ORDER BY seq", order_key(id)
                )
            told = _told(self._steps(returns[-1][0] if returns else id), note)
            raise RuleError(error.code, f"{error.message} {told}") from None

    def _steps(self, id: str, after: int = 0) -> list[Entry]:
        """A payout's are in the trail of its return or amendment."""
        subject, is_payout, _ = id.partition("/")
        with self._backend.read() as sql:
            found = entries(sql, "subject = ? AND seq > ?", subject, after)
        return [entry for entry in found if not is_payout or entry.id.startswith(f"{id}:")]


def _told(steps: Sequence[Entry], note: str | None) -> str:
    def signature(step: Entry) -> str:
        detail = json.loads(step.detail)
        by = detail.get("by") or ("the customer" if step.session else "the desk")
        quoted = f" (“{detail['note']}”)" if detail.get("note") else ""
        return f"by {by} on {step.at.astimezone(UTC):%Y-%m-%d at %H:%M} UTC{quoted}"

    opened = 1 if steps and steps[0].session else 0
    done = [
        f"{' and '.join(step.event.rpartition('.')[2].replace('_', ' ') for step in group)} {signed}"
        for signed, group in groupby(steps[opened:] or steps, signature)
    ]
    history = f"The trail of {steps[0].subject} has: {'; '.join(done[-_MOST_TOLD:])}. " if done else ""
    is_lost = note and all(json.loads(step.detail).get("note") != note for step in steps)
    return f"{history}You changed nothing{', and your note was not recorded' if is_lost else ''}."

"""The records that staff, a gateway or the calendar have moved on, until their customers have been told."""

from collections.abc import Sequence
from datetime import datetime
from typing import Protocol

from attrs import frozen

from frontdesk.ports.effects import Outcome


@frozen
class Notice:
    """However many steps a record has taken, its customer is told once how it stands now."""

    subject: str  # the record's id
    kind: str
    account: str
    moves: int  # how many steps it had taken when this was read
    language: str | None  # in which the customer last had something done
    mailed: str | None  # the mark of what they were last mailed about it
    sessions: tuple[str, ...]  # that may be open on it
    is_by_staff: bool  # no session made it, so any that has its account open is told


class Notices(Protocol):
    def confirmed(self, made: Outcome, account: str, language: str, mark: str) -> None:
        """The customer has been told of something that they have just had done."""

    def due(self, flow: str, now: datetime, can_mail: bool) -> Sequence[Notice]:
        """Some of those that wait, and are still news. A desk that cannot mail is not given one twice."""

    def told(self, notice: Notice, mark: str | None) -> None:
        """With no mark it still waits for a desk that can mail, and if it has moved again, for any."""

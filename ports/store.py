"""Where sessions are kept. A store holds opaque text, and knows nothing of any flow."""

from collections.abc import Sequence
from datetime import datetime
from typing import Protocol

from attrs import frozen


@frozen
class Record:
    """What a turn loads. Sessions of different flows may share a name, and are not the same session."""

    flow: str
    session: str
    incarnation: str  # new each time a session of this name is created
    version: int  # 1 when created, and one more with each save
    data: str
    at: datetime
    pending: bool = False  # an effect waits in its outbox
    # These two repeat what `data` holds, for the store to index.
    person_since: datetime | None = None  # a person has it, or its customer waits for one
    unread_since: datetime | None = None  # staff wrote something that the customer has not seen


@frozen
class StoredTurn:
    """A message and its reply. These are the words, kept apart from the record and from the trail."""

    version: int  # of the record that it was saved with
    message_id: str | None
    at: datetime
    text: str
    reply: str


@frozen
class Entry:
    """One line of the audit trail, which only grows. It holds no words and no secrets."""

    id: str  # stable: the same event always has the same id
    at: datetime
    event: str  # "refund.refunded", "booking.booked", "ticket.open"
    subject: str  # the id of the outcome
    detail: str  # a JSON object
    flow: str | None = None  # None, with the session, for what staff did
    session: str | None = None


class Store(Protocol):
    """Keeps sessions, transcripts and the audit trail. Any method may raise `StoreError`.

    It needs its own connection, since an intent must be durable before its effect, even under Django's
    `ATOMIC_REQUESTS`.
    """

    def load(self, flow: str, session: str) -> Record | None: ...

    def save(self, record: Record, turn: StoredTurn | None = None, trail: Sequence[Entry] = ()) -> bool:
        """Compare and swap: write all three, or nothing.

        False unless the stored record has the same incarnation and the version before; for version 1, unless
        there is none.
        """

    def answered(self, flow: str, session: str, message_id: str) -> StoredTurn | None:
        """The stored turn of a message that has been answered."""

    def transcript(self, flow: str, session: str) -> Sequence[StoredTurn]:
        """Oldest first."""

    def latest(self, flow: str, session: str) -> tuple[int, StoredTurn | None]:
        """How long the transcript is, and its last entry."""

    def pending(self, flow: str) -> Sequence[str]:
        """The sessions with an effect in their outbox."""

    def delete(self, flow: str, session: str) -> bool:
        """Erase a session's record and its words, but not the trail.

        False if there was none, or if it is pending: that effect's outcome would be lost. The check and the
        erasure are one transaction.
        """

    def needing_a_person(self, flow: str, after: tuple[datetime, str] | None, limit: int) -> Sequence[Record]:
        """Those with a `person_since`, in the order of `(person_since, session)`, beginning past `after`."""

    def unread(self, flow: str, before: datetime) -> Sequence[str]:
        """The sessions whose `unread_since` is no later than `before`."""

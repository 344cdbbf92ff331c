"""Slowing down whoever guesses at a secret, across every conversation."""

from datetime import datetime, timedelta
from typing import Protocol

from attrs import frozen


@frozen
class LockRule:
    """So many failures, each within `lasts` of the one before, lock a subject for `lasts`."""

    failures: int = 5
    lasts: timedelta = timedelta(minutes=15)


class Lockouts(Protocol):
    """Counts failed attempts to verify, and locks an order or account after too many."""

    def attempt(self, key: str, subject: str, matched: bool, rule: LockRule, at: datetime) -> bool:
        """Count one attempt, atomically and once for its key. False if the subject was already locked.

        An attempt while locked is not counted and does not extend the lock. A match clears nothing, so an
        owner who signs in does not give a guesser five more tries.
        """

    def key(self) -> bytes:
        """32 random bytes that key the digests of guesses, the same for every worker and after a restart.

        Keep them apart from the sessions and their backups. Losing them costs only the guesses under way.
        """

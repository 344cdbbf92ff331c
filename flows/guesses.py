"""Counting a guess against all that it should slow down: what was guessed at, the session and the client."""

from collections.abc import Sequence
from datetime import datetime

from attrs import evolve

from frontdesk.flows.engine.driver import call
from frontdesk.ports.errors import SetupError
from frontdesk.ports.lockouts import Lockouts, LockRule

Limit = tuple[str, LockRule]  # a subject, and the rule that locks it
# How many times an account's own allowance each one gets. Many customers may share an address.
_TIMES = {"session": 2, "client": 6}


def key_of(lockouts: Lockouts) -> bytes:
    if not hasattr(lockouts, "key"):
        message = (
            f"{type(lockouts).__name__} needs `key()`, which gives every worker the same 32 random bytes."
        )
        raise SetupError("no_lockouts_key", message)
    return lockouts.key()


def limits_for(senders: Sequence[str], rule: LockRule, what: str = "guesses") -> list[Limit]:
    """`senders` is `Errand.senders`."""
    return [
        (f"{what} by {one}", evolve(rule, failures=rule.failures * _TIMES[one.partition(":")[0]]))
        for one in senders
    ]


async def locked_by(
    lockouts: Lockouts, key: str, limits: Sequence[Limit], matched: bool, at: datetime
) -> str | None:
    """Count one attempt against each subject in turn, up to the first that is locked, and give that one."""
    for place, (subject, rule) in enumerate(limits):
        if not await call(lockouts.attempt, f"{key}:{place}", subject, matched, rule, at):
            # A right guess that is refused counts as a wrong one does, or the counts would tell them apart.
            for earlier, its_rule in limits[:place] if matched else ():
                await call(lockouts.attempt, f"{key}:{earlier}", earlier, False, its_rule, at)
            return subject
    return None

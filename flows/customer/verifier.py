"""Checking an account's id against its secret, and counting the guess."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from operator import attrgetter
from typing import Any, Generic, TypeVar

from attrs import evolve, field, frozen

from frontdesk.domain.words import order_key
from frontdesk.flows.customer import credentials
from frontdesk.flows.customer.commands import Verify
from frontdesk.flows.customer.state import Challenge, Claim
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.errand import Errand
from frontdesk.ports.errors import SetupError, check_port
from frontdesk.ports.lockouts import Lockouts, LockRule

A = TypeVar("A")
Limit = tuple[str, LockRule]  # a subject, and the rule that locks it

LONGEST_ID = 64
FIVE_TRIES = LockRule()
# How many times an account's own allowance each sender gets. Many customers may share an address.
_TIMES = {"session": 2, "client": 6}


@frozen
class Verifier(Generic[A]):
    """How a customer proves that an account is theirs: with its id and one of its `secrets`.

    `find` is given the id as it was typed, and `identify` gives an account's own id. A secret is an email or
    a postal code. So many wrong ones `lock` that id, in every conversation. With `by_email`, which gives a
    customer's accounts, newest first, one who is signed in or has given a code may act on them all.
    """

    find: Callable[[str], A | None]
    secrets: Callable[[A], Iterable[str | None]]
    lockouts: Lockouts
    identify: Callable[[A], str | int] = field(default=attrgetter("id"), kw_only=True)
    lock: LockRule = field(default=FIVE_TRIES, kw_only=True)
    by_email: Callable[[str], Sequence[A]] | None = field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.lock.lasts <= timedelta(0) or self.lock.failures < 1:
            raise SetupError("bad_limit", "A lock's time and failures must be above zero.")
        check_port(self.lockouts, Lockouts)

    def id_of(self, account: A) -> str:
        return str(self.identify(account))

    def email_of(self, account: A) -> str | None:
        return next((secret for secret in self.secrets(account) if secret and "@" in secret), None)


@frozen
class Proof:
    """What came of a command by which the customer shows who they are."""

    accounts: Sequence[Any] = ()  # that it opens
    chosen: Any = None  # the one of them to turn to
    refusal: str | None = None  # the template that says why it opens none
    either: str | None = None  # for `Claim.either`
    challenge: Challenge | None = None  # the code to send, for a stranger who has said where


NO_PROOF = Proof()


class Guessing:
    def __init__(self, verifier: Verifier[Any], noun: str) -> None:
        self._verifier, self._noun, self.key = verifier, noun, verifier.lockouts.key()

    def gathered(self, claim: Claim, command: Verify) -> Claim:
        typed, secret = command.account, command.secret
        account = typed.strip()[:LONGEST_ID] if typed and order_key(typed) else claim.account
        if claim.either is not None and typed and not secret and self.is_repeat(typed, claim):
            return Claim(account)  # so that number was the id
        return Claim(account, credentials.digest(secret, self.key) if secret else claim.digest)

    def is_repeat(self, typed: str, claim: Claim) -> bool:
        return credentials.is_digest_of(typed, claim.digest, self.key)

    async def attempt(self, claim: Claim, command: Verify, errand: Errand) -> Proof:
        """A wrong secret and an unknown id take the same path, and count alike."""
        verifier, guesses = self._verifier, await self._guesses(claim, command, errand)
        if not guesses:
            typed, said = command.secret or "", "".join(errand.said[-1:])
            if not credentials.is_postal_number(typed) or credentials.names_postal_code(said):
                return NO_PROOF
            account = await errand.fetch(verifier.find, typed)
            return Proof(either="" if account is None else verifier.id_of(account))
        right = None
        for _, account, digest in guesses:
            if credentials.opens(() if account is None else verifier.secrets(account), digest, self.key):
                right = account
        subjects = list(dict.fromkeys(subject for subject, _, _ in guesses))
        limits = [*limits_for(errand.senders, verifier.lock), *((name, verifier.lock) for name in subjects)]
        # A turn that is decided again counts once, unless a racing message has made it another guess.
        key = f"{errand.key}:{subjects[0]}:{guesses[0][2][:4]}"
        if locked := await locked_by(verifier.lockouts, key, limits, right is not None, errand.now):
            return Proof(refusal="locked" if locked in subjects else "too_many_tries")
        return Proof(refusal="no_match") if right is None else Proof([right], right)

    async def _guesses(self, before: Claim, command: Verify, errand: Errand) -> list[tuple[str, Any, str]]:
        """What each is counted against, its account and its secret. Two bare numbers are tried both ways."""
        claim, find, guesses = self.gathered(before, command), self._verifier.find, []
        if before.either is None or command.account or not command.secret:
            claims = [(claim.account, claim.digest)]
        else:
            claims = [(command.secret, before.digest)] * credentials.is_postal_number(command.secret)
            first = await errand.fetch(find, before.either) if before.either else None
            guesses.append((f"{self._noun}:{before.digest}", first, claim.digest or ""))
        for typed, digest in claims:
            if typed and digest:
                account = await errand.fetch(find, typed)
                # Every spelling that `find` takes for one account must count against that account.
                key = order_key(typed if account is None else self._verifier.id_of(account))
                # Such a number is known only by its digest when it comes first, so it always counts as that.
                name = credentials.digest(key, self.key) if credentials.is_postal_number(key) else key
                guesses.append((f"{self._noun}:{name}", account, digest))
        return guesses


def limits_for(senders: Sequence[str], rule: LockRule, what: str = "guesses") -> list[Limit]:
    """`senders` is `Errand.senders`."""
    return [
        (f"{what} by {sender}", evolve(rule, failures=rule.failures * _TIMES[sender.partition(":")[0]]))
        for sender in senders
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

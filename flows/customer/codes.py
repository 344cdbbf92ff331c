"""One-time codes, sent to an account's email.

Nothing that the customer sees depends on whether the email or the account exists. The reply is the same, the
same limits count, and a mail is stored either way, to be sent or dropped by another thread.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from attrs import field, frozen

from frontdesk.domain.tags import stored_as
from frontdesk.domain.words import order_key
from frontdesk.flows.customer import credentials
from frontdesk.flows.customer.commands import SendCode
from frontdesk.flows.customer.state import Challenge, Customer
from frontdesk.flows.customer.verifier import LONGEST_ID, Proof, Verifier, limits_for, locked_by
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.flow import Effect
from frontdesk.flows.engine.parts import Say, minutes
from frontdesk.flows.engine.wording import Wording
from frontdesk.ports.customers import email_key, mailbox
from frontdesk.ports.lockouts import LockRule
from frontdesk.ports.mail import CODE_DIGITS, CODE_MARK, Mail, Postbox

LASTS = timedelta(minutes=10)
TRIES = LockRule(5, LASTS)
SENDS = LockRule(5, timedelta(hours=1))
_PRIVATE = {"private": True}


@stored_as("MailCode")
@frozen
class MailCode(Effect):
    """As an effect, it is made only by the turn that is saved, and only once."""

    needs_consent = False
    challenge: Challenge = field(metadata=_PRIVATE)
    senders: tuple[str, ...] = field(metadata=_PRIVATE)
    subject: str
    body: str


class Codes:
    def __init__(self, verifier: Verifier[Any], postbox: Postbox, key: bytes) -> None:
        self._verifier, self._postbox, self._key = verifier, postbox, key

    async def challenge(self, asked: SendCode, customer: Customer, errand: Errand) -> Challenge | None:
        """Sends count by what was typed, so knowing only the number or the email cannot use up both."""
        verifier = self._verifier
        if asked.email and verifier.by_email and mailbox(asked.email):
            accounts = await errand.fetch(verifier.by_email, asked.email.strip())
            route = f"email {credentials.digest(email_key(asked.email), self._key)}"
            return Challenge(verifier.id_of(accounts[0]) if accounts else None, route)
        if typed := (asked.account or ("" if customer.challenge else customer.claim.account) or "")[
            :LONGEST_ID
        ]:
            account = await errand.fetch(verifier.find, typed)
            found = None if account is None else verifier.id_of(account)
            return Challenge(found, f"order {order_key(found or typed)}", selects=True)
        return None if asked.email else customer.challenge

    def mail(self, challenge: Challenge, senders: Sequence[str], wording: Wording) -> MailCode:
        digests = [f"{name.partition(':')[0]}:{credentials.digest(name, self._key)}" for name in senders]
        body = wording(Say("code_mail", code=CODE_MARK, minutes=minutes(LASTS)))
        return MailCode(challenge, tuple(digests), wording(Say("code_subject")), body)

    async def send(self, effect: MailCode, key: str, now: datetime) -> str | None:
        """The key under which it was sent, or None where too many have been."""
        limits = [*limits_for(effect.senders, SENDS, "codes"), (f"codes for {effect.challenge.route}", SENDS)]
        if await locked_by(self._verifier.lockouts, key, limits, False, now):
            return None
        _, email = await self._addressee(effect.challenge)
        await call(self._postbox.post_code, key, Mail(email, effect.subject, effect.body), now)
        return key

    async def attempt(self, challenge: Challenge, typed: str, errand: Errand) -> Proof:
        """The right code opens every account under the email that it went to."""
        verifier = self._verifier
        if not challenge.is_live(errand.now):
            return Proof(refusal="code_spent")
        code = "".join(str(int(digit)) for digit in typed if digit.isdecimal())
        if len(code) != CODE_DIGITS:  # it cannot be right, so it is no guess
            return Proof(refusal="code_length")
        account, email = await self._addressee(challenge)
        matched, subject = (
            await call(self._postbox.is_code, challenge.key, email, code),
            f"code {challenge.key}",
        )
        if await locked_by(
            verifier.lockouts, f"{errand.key}:{subject}", [(subject, TRIES)], matched, errand.now
        ):
            return Proof(refusal="code_spent")
        if not matched:
            return Proof(refusal="code_wrong")
        accounts = list(await errand.fetch(verifier.by_email, email)) if verifier.by_email else []
        accounts += [account] * (challenge.account not in [*map(verifier.id_of, accounts)])
        return Proof(accounts, account if challenge.selects or len(accounts) == 1 else None)

    async def _addressee(self, challenge: Challenge) -> tuple[Any, str]:
        account = await call(self._verifier.find, challenge.account or "")
        is_there = challenge.account and account is not None
        return account, (self._verifier.email_of(account) or "") if is_there else ""

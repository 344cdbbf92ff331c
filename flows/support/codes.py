"""One-time codes, sent to an order's email.

Nothing that the customer sees depends on whether the email or the order exists. The reply is the same, the
same limits count, and a mail is stored either way, to be sent or dropped by another thread.
"""

from datetime import datetime, timedelta
from typing import Literal

from attrs import evolve, field, frozen

from frontdesk.domain.tags import stored_as
from frontdesk.flows import credentials
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.flow import Decision, Effect
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.guesses import limits_for, locked_by
from frontdesk.flows.jobs.state import Challenge, JobScene, State
from frontdesk.flows.jobs.verifier import minutes
from frontdesk.ports.lockouts import Lockouts, LockRule
from frontdesk.ports.mail import CODE_DIGITS, CODE_MARK, Mail, Postbox
from frontdesk.ports.orders import Orders

LASTS = timedelta(minutes=10)
TRIES = LockRule(5, LASTS)
SENDS = LockRule(5, timedelta(hours=1))
Tried = Literal["code_right", "code_wrong", "code_spent"]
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
    def __init__(self, orders: Orders, postbox: Postbox, lockouts: Lockouts) -> None:
        self._orders, self._postbox, self._lockouts = orders, postbox, lockouts
        self._key = lockouts.key()

    def send(self, challenge: Challenge, scene: JobScene) -> MailCode:
        kinds = (one.partition(":")[0] for one in scene.facts.senders)
        senders = map(
            "{}:{}".format, kinds, (credentials.digest(sender, self._key) for sender in scene.facts.senders)
        )
        body = scene.wording(Say("code_mail", code=CODE_MARK, minutes=minutes(LASTS)))
        return MailCode(challenge, tuple(senders), scene.wording(Say("code_subject")), body)

    async def perform(self, effect: MailCode, key: str, now: datetime) -> str | None:
        """The key under which it was sent, or None where too many have been."""
        limits = [*limits_for(effect.senders, SENDS, "codes"), (f"codes for {effect.challenge.route}", SENDS)]
        if await locked_by(self._lockouts, key, limits, False, now):
            return None
        mail = Mail(await self._email(effect.challenge), effect.subject, effect.body)
        await call(self._postbox.post_code, key, mail, now)
        return key

    def settle(self, effect: MailCode, key: str | None, scene: JobScene) -> Decision[State]:
        if key is None:
            return Decision(scene.state, [Say("too_many_codes", minutes=minutes(SENDS.lasts))], ask=False)
        challenge = evolve(effect.challenge, key=key, until=scene.now + LASTS)
        to = "customer" if scene.state.account else "order" if challenge.selects else "email"
        says = [Say(f"code_sent_to_{to}"), Say("code_lasts", minutes=minutes(LASTS))]
        return Decision(evolve(scene.state, challenge=challenge), says)

    async def attempt(self, challenge: Challenge, typed: str, errand: Errand) -> Tried:
        if not challenge.is_live(errand.now):
            return "code_spent"
        code = "".join(str(int(one)) for one in typed if one.isdecimal())
        matched = await call(self._postbox.is_code, challenge.key, await self._email(challenge), code)
        subject = f"code {challenge.key}"
        if await locked_by(
            self._lockouts, f"{errand.key}:{subject}", [(subject, TRIES)], matched, errand.now
        ):
            return "code_spent"
        return "code_right" if matched else "code_wrong"

    @staticmethod
    def question() -> Say:
        return Say("ask_code", digits=CODE_DIGITS, again=Say("menu_code"))

    async def _email(self, challenge: Challenge) -> str:
        order = await call(self._orders.find, challenge.account or "")
        return (order.email or "") if order and challenge.account else ""

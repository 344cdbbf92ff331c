"""The support flow: a hub and two spokes.

verify -> triage -> return -> approval -> triage
          triage -> billing -> triage -> done
"""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from attrs import evolve

from frontdesk.domain.errors import RuleError
from frontdesk.domain.orders import Order, order_key
from frontdesk.domain.return_life import Return
from frontdesk.domain.returns import PolicyEngine
from frontdesk.flows.engine.asides import handed_over
from frontdesk.flows.engine.commands import Agree, Aside, Command, Decline, Reading
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.flow import Decision, GuardedFlow, Scene, Step
from frontdesk.flows.engine.parts import Part, Say
from frontdesk.flows.engine.reply import Outcome
from frontdesk.flows.engine.schemas import Choices
from frontdesk.flows.support import (
    billing,
    consent,
    credentials,
    replies,
    returning,
    triage,
    verification,
    views,
)
from frontdesk.flows.support.commands import (
    Ask,
    CancelReturn,
    DisputeCharges,
    Request,
    ReturnItems,
    ShowCharges,
    SignedIn,
    Verify,
)
from frontdesk.flows.support.reader.message import read_customer, read_stranger
from frontdesk.flows.support.reader.situation import Situation
from frontdesk.flows.support.state import (
    Billing,
    Cancelling,
    Case,
    Done,
    Escalation,
    Facts,
    PersonOffered,
    Quoted,
    Refund,
    Triage,
    Verifying,
    Visit,
    Withdrawal,
)
from frontdesk.flows.support.templates import TEMPLATES
from frontdesk.ports.errors import SetupError
from frontdesk.ports.lockouts import Lockouts, LockRule
from frontdesk.ports.orders import Orders, Refunds
from frontdesk.ports.tickets import TicketLookup, Tickets

_VERIFIED = (ReturnItems, ShowCharges, Ask, Decline)
_STEPS = {
    "verify": Step((Verify, Request, Decline), ("triage", "done")),
    "triage": Step(
        (*_VERIFIED, Agree, CancelReturn, Verify), ("return", "approval", "billing", "verify", "done")
    ),
    "return": Step(_VERIFIED, ("approval", "triage", "billing", "done")),
    "approval": Step((*_VERIFIED, Agree), ("triage", "return", "billing", "done")),
    "billing": Step((*_VERIFIED, Agree, DisputeCharges), ("triage", "return", "approval", "done")),
    "done": Step((*_VERIFIED, CancelReturn, Verify, Request), ("triage",), final=True),
}
_ACTS: dict[type, tuple[str, ...]] = {
    Cancelling: ("cancel", "withdraw"),
    Billing: ("dispute",),
    PersonOffered: ("escalate",),
}
_FIVE_TRIES = LockRule()


class SupportFlow(GuardedFlow[Case, Facts]):
    """Returns and disputes. `hold` is how long a quote waits for its yes, and `idle` a case for a message."""

    name = "support"
    purpose = "return an item or question a charge"
    start = Case(Verifying())
    steps = _STEPS
    effects = (Refund, Withdrawal, Escalation)
    templates = TEMPLATES
    tickets: Tickets

    def __init__(
        self,
        orders: Orders,
        policies: PolicyEngine,
        refunds: Refunds,
        *,
        tickets: Tickets,
        lockouts: Lockouts,
        hold: timedelta = timedelta(minutes=10),
        idle: timedelta = timedelta(minutes=30),
        lock: LockRule = _FIVE_TRIES,
    ) -> None:
        if min(hold, idle, lock.lasts) <= timedelta(0) or lock.failures < 1:
            raise SetupError("bad_limit", "hold, idle and the lock's time and failures must be above zero.")
        self.orders, self.policies, self.refunds = orders, policies, refunds
        self.tickets, self.lockouts = tickets, lockouts
        self.hold, self.idle, self.lock = hold, idle, lock
        self.timezone = policies.policies[-1].timezone

    def step(self, state: Case) -> str:
        return state.phase.step

    async def look_up(self, state: Case, command: Command | None, errand: Errand) -> Facts:
        if isinstance(command, Verify):
            return await self._attempt(verification.gathered(state, command), errand)
        order_id = command.order_id if isinstance(command, SignedIn) else state.order
        order = None if order_id is None else await errand.fetch(self.orders.find, order_id)
        return Facts(order, await self._returns(order, command, errand), closed=await self._closed(errand))

    async def _returns(
        self, order: Order | None, command: Command | None, errand: Errand
    ) -> tuple[Return, ...]:
        """An order counts its paid and open returns, so most turns can see that there is none to fetch."""
        if order is not None and (
            isinstance(command, Ask | CancelReturn | Aside)
            or errand.outcomes
            or any(line.returned for line in order.lines)
            or any(one.kind == "refund" for one in order.payments)
        ):
            return tuple(await errand.fetch(self.refunds.returns, order.id))
        return ()

    async def _closed(self, errand: Errand) -> frozenset[str]:
        """The case's tickets that staff have closed, where the port can tell."""
        ids = [one.id for one in errand.outcomes if one.kind == "ticket"]
        if not (ids and isinstance(self.tickets, TicketLookup)):
            return frozenset()
        tickets = [await errand.fetch(self.tickets.find, one) for one in ids]
        return frozenset(one.id for one in tickets if one and one.status == "closed")

    async def _attempt(self, known: Verifying, errand: Errand) -> Facts:
        if not (known.claimed and known.digest):
            return Facts()
        order = await errand.fetch(self.orders.find, known.claimed)
        matched = credentials.opens(order, known.digest)
        # A turn that is decided again counts once, unless a racing message has made it another guess.
        # Too little of the digest goes into the key for a postal code to be worked out from it.
        key = f"{errand.key}:{known.claimed}:{known.digest[:4]}"
        allowed = await call(
            self.lockouts.attempt, key, f"order:{known.claimed}", matched, self.lock, errand.now
        )
        if not (allowed and matched):
            return Facts(locked=not allowed)
        return Facts(order, await self._returns(order, None, errand))

    def read(self, text: str, scene: Scene[Case, Facts]) -> Reading:
        visit = self._visit(scene)
        if visit is None:
            known = verification.so_far(scene.state)
            return read_stranger(text, has_order=bool(known.claimed), has_secret=bool(known.digest))
        phases: dict[type, Any] = {Quoted: "quote", Cancelling: "cancelling", PersonOffered: "offer"}
        phase = phases.get(type(visit.phase), visit.phase.step)
        return read_customer(
            text, Situation(phase, visit.order, visit.returns, visit.items, bool(visit.outcomes))
        )

    def guards(self, command: Command) -> bool:
        return isinstance(command, (*_VERIFIED, CancelReturn, DisputeCharges, Request, Verify))

    def consented(self, text: str, scene: Scene[Case, Facts]) -> Command | None:
        visit = self._visit(scene)
        return consent.consented(text, visit) if visit else None

    def current(self, outcome: Outcome, facts: Facts) -> Outcome:
        if made := next((one for one in facts.returns if one.id == outcome.id), None):
            return replies.outcome_of(made, facts.order)
        return evolve(outcome, status="closed") if outcome.id in facts.closed else outcome

    def decide(self, command: Command, scene: Scene[Case, Facts]) -> Decision[Case] | None:
        match command:
            case SignedIn():
                return self._sign_in(scene)
            case Verify():
                return verification.verify(command, scene, self.lock)
            case Aside("goodbye"):
                return self._leave(scene)
        if visit := self._visit(scene):
            return triage.decide(command, visit)
        return verification.decide(command, scene)

    def _sign_in(self, scene: Scene[Case, Facts]) -> Decision[Case]:
        order, state = scene.facts.order, scene.state
        if order is None:
            raise RuleError("unknown_order", "I can't find the order that you are signed in for.")
        if state.order == order.id:
            return Decision(state)
        return verification.welcome(
            scene.facts, verification.so_far(state).carried, fresh=state.order is not None
        )

    def _leave(self, scene: Scene[Case, Facts]) -> Decision[Case]:
        order, facts = scene.state.order, scene.facts
        says = [Say("released")] if isinstance(scene.state.phase, Quoted | Cancelling) else []
        if not scene.outcomes:
            return Decision(
                Case(Triage(), order) if order else self.start, [*says, Say("goodbye")], ask=False
            )
        recap = replies.recap(scene.outcomes, facts.order, facts.returns)
        return Decision(Case(Done(), order), [*says, *recap], ask=False)

    def ask(self, scene: Scene[Case, Facts]) -> Sequence[Say | Part]:
        if isinstance(scene.state.phase, Done):
            return [Say("closed", ids=replies.listed(outcome.id for outcome in scene.outcomes))]
        visit = self._visit(scene)
        return triage.question(visit) if visit else [verification.question(verification.so_far(scene.state))]

    async def perform(self, effect: Refund | Withdrawal | Escalation, key: str, now: datetime) -> Any:
        match effect:
            case Refund(verdict, today):
                return await call(self.refunds.refund, key, verdict, today, now)
            case Withdrawal(return_id):
                return await call(self.refunds.cancel, key, return_id, now)
            case Escalation(matter):
                return await call(self.tickets.open, key, matter, now)

    def settle(
        self, effect: Refund | Withdrawal | Escalation, result: Any, scene: Scene[Case, Facts]
    ) -> Decision[Case]:
        if not isinstance(effect, Escalation):
            return returning.settled(effect, result, scene)
        if effect.matter.kind == "person":
            return handed_over(result, scene)
        return billing.disputed(effect.matter, result, scene)

    def expire(self, state: Case, now: datetime, idle: timedelta) -> Decision[Case] | None:
        if idle >= self.idle:
            return Decision(self.start, [Say("idle")] if state != self.start else (), fresh=True)
        if isinstance(state.phase, Quoted | Cancelling) and now >= state.phase.until:
            return Decision(
                Case(Triage(), state.order), [Say("hold_ended", minutes=replies.minutes(self.hold))]
            )
        return None

    def offer(self, state: Case) -> object:
        return state if isinstance(state.phase, Quoted | Cancelling | PersonOffered | Billing) else None

    def acts(self, state: Case) -> Collection[str]:
        return _ACTS.get(type(state.phase), ())

    def refuse(self, command: Command, scene: Scene[Case, Facts]) -> Say:
        if scene.state.order is None:
            return Say("verify_first")
        return Say("one_order", order=scene.state.order) if isinstance(command, Verify) else Say("not_now")

    def admit(self, command: Command, text: str, scene: Scene[Case, Facts]) -> str | None:
        if isinstance(command, Verify) and order_key(command.order or "") not in order_key(text):
            return "That order is not in the customer's message."
        return None

    def mask(self, text: str) -> str:
        return credentials.mask(text)

    def view(self, state: Case) -> dict[str, Any]:
        return views.view(state)

    def choices(self, scene: Scene[Case, Facts]) -> Choices:
        return views.choices(scene.facts)

    def brief(self, scene: Scene[Case, Facts]) -> Mapping[str, Any]:
        return views.brief(scene.state, scene.facts)

    def case(self, scene: Scene[Case, Facts]) -> Mapping[str, str]:
        return views.case(scene.state.phase, scene.facts.order)

    def _visit(self, scene: Scene[Case, Facts]) -> Visit | None:
        facts = scene.facts
        if facts.order is None:
            return None
        return Visit(
            scene.state.phase,
            facts.order,
            facts.returns,
            scene.outcomes,
            self.policies,
            scene.now,
            self.hold,
            scene.confirmed,
            scene.said,
            scene.typed,
        )

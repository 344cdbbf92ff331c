"""A support case: its phases, the facts that it looks up, and the effects that it can have."""

from datetime import date, datetime, timedelta
from typing import ClassVar
from zoneinfo import ZoneInfo

from attrs import frozen

from frontdesk.domain.ledger import Ledger
from frontdesk.domain.orders import Order
from frontdesk.domain.policy import Policy
from frontdesk.domain.return_life import Return
from frontdesk.domain.returns import PolicyEngine
from frontdesk.domain.verdicts import Verdict
from frontdesk.flows.engine.flow import Decision, Effect
from frontdesk.flows.engine.parts import Part, Say
from frontdesk.flows.engine.reply import Outcome
from frontdesk.flows.support.commands import Item
from frontdesk.ports.tickets import Matter


@frozen
class Verifying:
    step: ClassVar[str] = "verify"
    claimed: str | None = None  # an order's id, as typed
    digest: str | None = None  # of a secret that came before the id
    carried: str = ""  # what has been asked so far, masked


@frozen
class Triage:
    step: ClassVar[str] = "triage"


@frozen
class PersonOffered:
    step: ClassVar[str] = "triage"
    about: str


@frozen
class Returning:
    """An item, a quantity or a reason is still to be told."""

    step: ClassVar[str] = "return"
    items: tuple[Item, ...]
    sure: bool  # so far it is an instruction, with bare answers to the desk's questions


@frozen
class Quoted:
    step: ClassVar[str] = "approval"
    items: tuple[Item, ...]
    verdict: Verdict
    until: datetime


@frozen
class Cancelling:
    step: ClassVar[str] = "approval"
    return_id: str
    until: datetime


@frozen
class Billing:
    step: ClassVar[str] = "billing"


@frozen
class Done:
    step: ClassVar[str] = "done"


Phase = Verifying | Triage | PersonOffered | Returning | Quoted | Cancelling | Billing | Done


@frozen
class Case:
    phase: Phase
    order: str | None = None  # only once it is verified


@frozen
class Facts:
    order: Order | None = None  # never one that is not verified
    returns: tuple[Return, ...] = ()
    locked: bool = False
    closed: frozenset[str] = frozenset()  # those of the case's tickets


@frozen
class Refund(Effect):
    verdict: Verdict
    today: date


@frozen
class Withdrawal(Effect):
    return_id: str


@frozen
class Escalation(Effect):
    needs_consent = False
    matter: Matter


@frozen
class Visit:
    """A verified case at one moment: all that its reading, deciding and wording can see."""

    phase: Phase
    order: Order
    returns: tuple[Return, ...]
    outcomes: tuple[Outcome, ...]
    policies: PolicyEngine
    now: datetime
    hold: timedelta
    confirmed: bool
    said: str
    typed: bool = True

    @property
    def policy(self) -> Policy:
        return self.policies.policy_for(self.order)

    @property
    def today(self) -> date:
        return self.now.astimezone(ZoneInfo(self.policy.timezone)).date()

    @property
    def ledger(self) -> Ledger:
        return Ledger.of(self.order)

    @property
    def items(self) -> tuple[Item, ...]:
        """Those of the return under way."""
        return self.phase.items if isinstance(self.phase, Returning | Quoted) else ()

    def has_outcome(self, identifier: str) -> bool:
        return any(outcome.id == identifier for outcome in self.outcomes)

    def to(
        self,
        phase: Phase,
        *says: Say | Part,
        effect: Effect | None = None,
        outcome: Outcome | None = None,
        verdict: object = None,
    ) -> Decision[Case]:
        return Decision(Case(phase, self.order.id), says, effect, outcome, verdict=verdict)

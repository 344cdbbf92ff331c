"""What a desk of jobs stores between turns and looks up, and its own commands and effects."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any

from attrs import field, frozen

from frontdesk.domain.money import Money
from frontdesk.domain.tags import stored_as
from frontdesk.flows.customer.state import STRANGER, Customer
from frontdesk.flows.customer.verifier import NO_PROOF, Proof
from frontdesk.flows.engine.commands import Command, OneOf, WhichAccount
from frontdesk.flows.engine.flow import Effect, Scene
from frontdesk.flows.jobs.job import Direction
from frontdesk.flows.jobs.kinds import Looked, Sight
from frontdesk.ports.codec import omitting_defaults
from frontdesk.ports.tickets import Matter

Data = dict[str, Any]  # a job's own value, in JSON's types: only that job knows its class


@omitting_defaults
@frozen
class Planned:
    """One request of the plan. Until it has `terms`, something is missing, and the desk asks for that."""

    job: str
    account: str | None  # None until the customer has said which
    command: Data
    seen: Data | None = None  # the job's state when the request was made, so that it is judged the same again
    terms: Data | None = None  # as they were quoted
    amount: Money | None = None
    binds: bool = False  # its question is an offer, so an answer is bound to it

    @property
    def values(self) -> list[object]:
        """What the customer has given. A flag, such as that a word was not understood, is no progress."""
        return [value for value in self.command["arguments"].values() if not isinstance(value, bool)]


@omitting_defaults
@frozen
class State:
    customer: Customer = STRANGER
    plan: tuple[Planned, ...] = ()
    until: datetime | None = None  # the plan's quote is on show, and is held until then
    agreed: datetime | None = None  # it has had its yes, and `plan` is what is still to be committed
    offered: str | None = None  # a person has been offered, about this
    suggested: Planned | None = field(default=None, kw_only=True)  # what a yes would have quoted
    is_closed: bool = False
    changed: tuple[str, ...] = ()  # the accounts that the case's outcomes are about
    jobs: dict[str, dict[str, Data]] = field(factory=dict)  # each job's own state, by account

    @property
    def asking(self) -> Planned | None:
        """The request whose question is open."""
        return next((request for request in self.plan if request.terms is None), None)

    @property
    def under_way(self) -> Planned | None:
        return self.asking or (self.plan[-1] if self.plan else None)


@frozen
class Facts:
    accounts: Mapping[str, Looked]  # those that this turn is about, by id
    proof: Proof = NO_PROOF
    closed: frozenset[str] = frozenset()  # those of the case's tickets
    senders: tuple[str, ...] = ()  # as in `Errand`
    # Each command, case and result of this turn so far, by job and account. `propose` is pure.
    proposed: dict[tuple[str, str], list[tuple[Command, Any, Any]]] = field(factory=dict, eq=False)
    sight: Sight | None = None  # where the command is a `LookUp`
    turned_to: str | None = None  # the account that this message has chosen, whatever question is open


JobScene = Scene[State, Facts]


@frozen
class TakeOut(Command):
    """Drop a request of the plan, or some of its lines. Other calls only add to the plan."""

    is_no = True
    request: Annotated[str, OneOf("requests", listed=False)]
    items: Annotated[tuple[str, ...], "omit for all"] = ()


@frozen
class Candidate:
    id: Annotated[str, WhichAccount]
    line: str | None = None


@frozen
class AskWhich(Command):
    """Ask which they mean, only if their words truly fit several."""

    is_question = goes_last = True
    among: tuple[Candidate, ...]


@frozen
class ShowMenu(Command):
    """They want to add a request, but have not said which."""


@stored_as("JobEffect")
@frozen
class JobEffect(Effect):
    """An agreement, as the outbox holds it."""

    job: str
    account: str
    terms: Data
    amount: Money | None
    label: str = ""  # of the request, where the plan had several
    direction: Direction | None = None


@stored_as("Escalation")
@frozen
class Escalation(Effect):
    needs_consent = False
    matter: Matter
    # None where the customer asked for a person. They are no part of the trail's entry.
    job: str | None = field(default=None, metadata={"private": True})
    account: str | None = field(default=None, metadata={"private": True})

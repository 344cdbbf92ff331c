"""What a desk of jobs stores between turns, what it looks up, and the effects that it can have."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from attrs import evolve, field, frozen

from frontdesk.domain.money import Money
from frontdesk.domain.tags import stored_as
from frontdesk.flows.engine.flow import Effect, Scene
from frontdesk.ports.codec import omitting_defaults
from frontdesk.ports.tickets import Matter

Data = dict[str, Any]  # a job's own value, in JSON's types: only that job knows its class


@stored_as("Verifying")
@omitting_defaults
@frozen
class Verifying:
    claimed: str | None = None  # an account's id, as typed
    digest: str | None = None  # of a secret that came before the id
    carried: str = ""  # what has been asked so far, masked
    # Set where that secret was a bare number, which may be an id too: that account's id, or "" for none.
    either: str | None = None
    wants_code: bool = False  # the desk has asked for the email to send a code to


@stored_as("Triage")
@frozen
class Triage:
    pass


@stored_as("PersonOffered")
@frozen
class PersonOffered:
    about: str


@stored_as("Asking")
@omitting_defaults
@frozen
class Asking:
    """A job's question is open."""

    job: str
    request: Data
    seen: Data | None = None  # the job's state when it asked, so that it can ask the same again
    instructed: bool = False  # so far it is an instruction, with bare answers to the desk's questions
    binds: bool = False  # the question is an offer, so an answer is bound to it


@stored_as("Held")
@omitting_defaults
@frozen
class Held:
    """A job's quote waits for a plain yes."""

    job: str
    request: Data
    terms: Data
    amount: Money | None
    until: datetime
    seen: Data | None = None


@stored_as("Done")
@frozen
class Done:
    pass


Phase = Verifying | Triage | PersonOffered | Asking | Held | Done


@omitting_defaults
@frozen
class Challenge:
    """An emailed code that the desk is waiting for. Neither the code nor the address is kept here."""

    account: str | None = None  # whose email it goes to; None if there is no such account
    route: str = ""  # what was given to ask for it, by which sends are counted
    selects: bool = False  # the right code opens that very account
    job: str | None = None  # whose request goes on once the code is right
    request: Data | None = None
    key: str = ""  # of the effect that sent it; empty until then
    until: datetime | None = None

    def is_live(self, now: datetime) -> bool:
        return self.until is not None and now < self.until


@omitting_defaults
@frozen
class State:
    phase: Phase
    account: str | None = None  # its id, only once it is verified
    jobs: dict[str, Data] = field(factory=dict)  # each job's own state
    proven: bool = False  # by the host's word or an emailed code
    owned: tuple[str, ...] = ()  # the ids of all the accounts that are proven to be the customer's
    challenge: Challenge | None = None

    def at(self, phase: Phase) -> "State":
        return evolve(self, phase=phase)


@frozen
class Facts:
    account: Any = None  # never one that is not verified
    details: Any = None  # what the verifier looked up besides
    jobs: Mapping[str, Any] = field(factory=dict)  # what each job looked up
    closed: frozenset[str] = frozenset()  # those of the case's tickets
    locked: str | None = None  # the template that says what is locked
    either: str | None = None  # for `Verifying.either`
    senders: tuple[str, ...] = ()  # as in `Errand`
    customer: Any = None  # what the verifier looked up about the customer
    shared: Any = None  # for `Case._shared`


@stored_as("JobEffect")
@frozen
class JobEffect(Effect):
    """An agreement, as the outbox holds it."""

    job: str
    account: str
    terms: Data
    amount: Money | None


@stored_as("Escalation")
@frozen
class Escalation(Effect):
    needs_consent = False
    matter: Matter
    # None where the customer asked for a person. It is no part of the trail's entry.
    job: str | None = field(default=None, metadata={"private": True})


JobScene = Scene[State, Facts]

"""A job is one thing that a customer can get done. This is all that the author of one has to know."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Any, ClassVar, Generic, Literal, TypeVar

from attrs import asdict, evolve, field, fields, frozen

from frontdesk.domain.money import Money
from frontdesk.flows.engine.commands import Command, WhichAccount
from frontdesk.flows.engine.consent import Instruction
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.examples import Examples, declared
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.engine.parts import Part, Say, Says
from frontdesk.flows.engine.reply import Outcome
from frontdesk.flows.engine.schemas import Choices, slots
from frontdesk.flows.engine.tools import name_of
from frontdesk.flows.text.picker import Picker, Thing
from frontdesk.ports.effects import Refusal
from frontdesk.ports.errors import SetupError
from frontdesk.ports.tickets import Matter

A = TypeVar("A")  # the account: an order, a subscription, or whatever the customer has proved to be theirs
T = TypeVar("T")
Choice = tuple[object, Command]  # a label or a `Thing`, and the command that picking it sends
Direction = Literal["refund", "charge", "credit"]  # the last is store credit, and no money


def as_says(says: Say | Iterable[Say | Part]) -> Says:
    listed = tuple(says) if isinstance(says, Iterable) and not isinstance(says, str) else (says,)
    for said in listed:
        if not isinstance(said, Say | Part):
            message = f'A job says Say("template_name"), or a list of those, not a {type(said).__name__}.'
            raise SetupError("bad_job", message)
    return listed


@frozen
class Case(Generic[A]):
    """The context that a job is given: the verified account, the time, and the outcomes so far."""

    account: A  # as it would stand after the requests that come before this one in the plan
    facts: Any  # what the job's `look_up` gave
    state: Any  # the job's own for this account, which lasts as long as the case
    now: datetime
    today: date
    outcomes: tuple[Outcome, ...]
    under_way: str | None  # the name of the job whose question or quote is open
    word: Callable[[object], str] = field(eq=False)  # puts a `Say`, an amount or a date into words
    # True only if the host signed the customer in, or they gave a code that was emailed to them. An email or
    # a postal code typed in the chat is not enough. See `ProofNeeded`.
    proven: bool = False
    earlier: "tuple[Agreement[Any], ...]" = field(default=(), kw_only=True)  # in the plan, on any account
    picker: Callable[[Iterable[Thing]], Picker] = field(default=ENGLISH.picker, kw_only=True)
    others: Mapping[str, A] = field(factory=dict, kw_only=True)  # by id, for a job that `sees_others`


@frozen
class _Result:
    says: Says = field(converter=as_says)
    state: object = field(default=None, kw_only=True)  # replaces the job's state, unless it is None
    verdict: object = field(default=None, kw_only=True)  # an attrs value that explains it, for the trace
    # For a program: why all or some of it is refused. A denial's is by default its first template's name.
    code: str | None = field(default=None, kw_only=True)
    # What it is about, so that the customer can name it or take it back, and no two requests claim it.
    things: tuple[Thing, ...] = field(default=(), kw_only=True, converter=tuple[Thing, ...])


@frozen
class Proposal(_Result):
    """What a yes would do. The desk quotes it, holds it, and judges it again when the yes comes.

    `lines` itemises the amount, `notes` follow it, and `ask` replaces "Shall I go ahead?". `terms` is what
    `perform` will get: a value of the job's `terms` class, or by default the command. A plan's totals
    are shown only if each amount has its `direction`, which a negative amount reverses.
    """

    amount: Money | None = None
    terms: object = field(default=None, kw_only=True)  # a value of the job's `terms`; by default the command
    lines: Sequence[tuple[object, Money]] = field(default=(), kw_only=True)  # the parts of the amount
    total: object = field(default=Say("total"), kw_only=True)  # the label of the amount
    notes: Says = field(default=(), kw_only=True, converter=as_says)  # these follow the amount
    ask: Say | None = field(default=None, kw_only=True)  # in place of "Shall I go ahead?"
    direction: Direction | None = field(default=None, kw_only=True)
    is_approved: bool = field(default=False, kw_only=True)  # an instruction or the host's command is enough
    goes_first: bool = field(default=False, kw_only=True)  # it would undo a request before it on its account
    called: tuple[str, ...] = field(default=(), kw_only=True)  # lists of `consent.toml` that name all of it
    # Gives the command for a message that corrects the quote, such as "add apt 4B", or else None.
    reads: Callable[[str], Command | None] | None = field(default=None, kw_only=True, eq=False)


@frozen
class Question(_Result):
    """A question for something that is missing. Its choices are buttons, or numbers in plain text.

    The customer may also type what tells a choice apart, or pick `several`.
    `yes` is the command that a bare yes picks. With `fills`, the next message becomes that field of the
    command, if it is of the field's type: any text, a number, or an ISO date. Other wordings need a model.
    Where not every text will do, `reads` gives the command for a message that is an answer, or else None.
    Any other message goes to a model first, and with none it fills the field, for `propose` to object to.
    With `among`, the field is filled only with the key of one of those things, and they are the choices.
    """

    choices: Sequence[Choice] = ()
    among: tuple[Thing, ...] = field(default=(), kw_only=True, converter=tuple[Thing, ...])
    yes: Command | None = field(default=None, kw_only=True)  # what a bare yes picks
    fills: str | None = field(default=None, kw_only=True)  # the command's field that the next message fills
    several: bool = field(default=False, kw_only=True)  # always, where the job has a `record`
    reads: Callable[[str], Command | None] | None = field(default=None, kw_only=True, eq=False)


@frozen
class Answer(_Result):
    """A reply that changes nothing. An open question or a held quote stays open."""

    offer_person: str | None = field(default=None, kw_only=True)  # about this, if nothing is under way
    then: Command | None = field(default=None, kw_only=True)  # what a yes then asks for, as after an estimate


@frozen
class Denial(_Result):
    """The request cannot be granted. The desk says why and offers a person, and the rest of the plan stands.

    With `things`, only those are denied, and what the job's `without` leaves of the request goes on.
    """

    offer_person: str | None = field(default="denied", kw_only=True)  # what the ticket would be about


@frozen
class Referral(_Result):
    """Open a ticket for staff. That spends nothing, so it needs no yes."""

    matter: Matter


@frozen
class ProofNeeded(_Result):
    """A request for stronger proof than a typed email or postal code. Return it if not `case.proven`.

    The desk emails a code, keeps the command, and gives it to `propose` again once the code is right. With no
    mail set up, it offers a person.
    """

    says: Says = field(default=(), converter=as_says)


Result = Proposal | Question | Answer | Denial | Referral | ProofNeeded


@frozen
class Agreement(Generic[T]):
    """A proposal to which the customer has said yes."""

    account: str  # its id
    terms: T
    amount: Money | None
    at: datetime
    direction: Direction | None = field(default=None, kw_only=True)
    label: str = field(default="", kw_only=True)  # what tells it from the other requests of its plan


@frozen
class Progress:
    """How an outcome stands now."""

    status: str
    says: Says = field(converter=as_says)
    amount: Money | None = None  # where that has changed too


class Job(ABC, Generic[A]):
    """One thing that a customer can get done. Set `command` and `templates`; write `propose` and `perform`.

    The desk itself uses four templates if they exist: `label` in the menu; `which`, to ask for a record;
    `done`, with `id`, `amount` and each field of the terms; and `refused`, with `code`.

    For state of its own, a job sets `start` to a frozen attrs value, reads `case.state`, and passes the next
    value as any result's `state=`. That takes effect when the result is shown, even if the customer says no.

    One job on one account is one request of the plan. Where an account has records, such as bookings,
    `record` names the command's field that picks one, and each record is then a request of its own.
    List them in `records`, and the desk has the customer choose before it calls `propose`.
    """

    command: ClassVar[type[Command]]  # its docstring and its `examples` are all that a reader needs
    record: ClassVar[str | None] = None
    terms: ClassVar[type | None] = None  # the attrs class of `Proposal.terms`
    start: ClassVar[object] = None  # the job's own state when a case begins: a frozen attrs value
    answers: ClassVar[tuple[type[Command], ...]] = ()  # commands that only answer this job's questions
    templates: ClassVar[Mapping[str, str]] = {}
    section: ClassVar[str | None] = None  # a file of the language's folder, in place of `templates`
    # It is given a proven customer's latest other accounts, and any that its command names.
    sees_others: ClassVar[bool] = False
    awaits_calls: ClassVar[bool] = False  # its async `perform` awaits only `call`, so `send` can run it too

    @property
    def name(self) -> str:
        """The command's name in snake case, which also prefixes the job's templates."""
        return name_of(self.command)

    @property
    def step(self) -> str:
        """`Reply.step` while one of the job's questions is open."""
        return self.name

    @property
    def label(self) -> Say | str:
        """What the job is called, in the menu and in a plan."""
        described = " ".join((self.command.__doc__ or self.name.replace("_", " ").capitalize()).split())
        return Say("label") if "label" in self.templates else described.partition(". ")[0].removesuffix(".")

    @property
    def verbs(self) -> tuple[str, ...]:
        """Those that may follow a yes to its quote: "cancel", for `cancel_plan`."""
        return (self.name.partition("_")[0],)

    @property
    def performs(self) -> bool:
        """Whether it can change anything."""
        return type(self).perform is not Job.perform

    @abstractmethod
    def propose(self, command: Any, case: Case[A]) -> Result:
        """Decide what to do with the command, with no side effects.

        It is called again to repeat a question or a quote, and before a yes is acted on.
        """

    def perform(self, agreement: Agreement[Any], key: str) -> Any:
        """Make the change, once for this key, and give an `Outcome` or a `Refusal`.

        It may block, or be an `async def`, which needs `asend`. If it raises, the outcome is unknown, and it
        is called again later with the same key.
        """
        raise NotImplementedError(f"{type(self).__name__} makes proposals, so it needs `perform`.")

    async def look_up(self, account: A, errand: Errand) -> object:
        """What `propose` needs besides the account: `await errand.fetch(port.method, ...)`."""
        return None

    def records(self, case: Case[A]) -> Sequence[Thing] | None:
        """Those that the `record` field may name, by their keys. With None, `propose` sees to that."""
        return None

    def merge(self, earlier: Any, command: Any, case: Case[A]) -> Command:
        """A command keeps what the `earlier` one of the same request said, unless it says otherwise.

        If it changes the id in its first field, a `OneOf`, it is about something else, and keeps nothing.
        Where there is only one record, a command that names none is about that one.
        """
        records = self.records(case) or ()
        if self.record and len(records) == 1 and getattr(command, self.record, "") is None:
            command = evolve(command, **{self.record: records[0].key})
        if type(earlier) is not type(command) or len({subject_of(earlier), subject_of(command)} - {None}) > 1:
            return command  # type: ignore[no-any-return]
        said = {part.name: getattr(command, part.name) for part in fields(type(command))}
        given = {
            part.name: said[part.name] for part in fields(type(command)) if said[part.name] != part.default
        }
        return evolve(earlier, **given)  # type: ignore[no-any-return]

    def instead(self, command: Any, case: Case[A]) -> Command | None:
        """Another job's command, where that is what the customer's word means for this account."""
        return None

    def without(self, command: Any, keys: Collection[str], case: Case[A]) -> Command | None:
        """The request less some of its `things`, or None if nothing is left of it."""
        return None

    def foresee(self, agreement: Agreement[Any], case: Case[A]) -> A:
        """The account as it would stand after this, for judging the plan's later requests."""
        return case.account

    def instruction(self, case: Case[A]) -> Instruction | None:
        """What a customer may order in so many words. It skips the quote if the proposal `is_approved`."""
        return None

    def menu(self, case: Case[A]) -> Sequence[Choice]:
        """The job's entries in the menu. It has none where there is nothing that it could do."""
        records = self.records(case)
        return [(self.label, self.command())] if records or records is None else []

    def choices(self, case: Case[A]) -> Choices:
        """The values behind each `OneOf` of the command."""
        names = [slot.one_of for slot in slots(self.command) if slot.name == self.record and slot.one_of]
        return {name: [record.key for record in self.records(case) or ()] for name in names}

    def brief(self, case: Case[A]) -> Mapping[str, Any]:
        """What a model must know to fill the command in, in JSON's own types."""
        records = {
            it.key: ", ".join(map(str, filter(None, (it, it.price, it.day))))
            for it in self.records(case) or ()
        }
        return {f"{self.record} for {self.name}": records} if records else {}

    def example_sets(self) -> Sequence[Examples]:
        """What the local reader goes by: the command's `examples`, or a set for each of several commands."""
        return declared([self.command], or_docstring=self.section is None)

    def intent(self, command: Any) -> str:
        """`Reply.intent`, for a message that was read as this command."""
        return self.name

    def done(self, agreement: Agreement[Any], outcome: Outcome, case: Case[A]) -> Says:
        """What to say once it is done. The template can use `id`, `amount` and each field of the terms."""
        if progress := self.progress(outcome, case):
            return progress.says
        terms = agreement.terms
        if isinstance(terms, Matter):  # only a ticket was opened
            return [Say("referred", id=outcome.id)]
        values, amount = asdict(terms, recurse=False), outcome.amount
        job = agreement.label or self.label
        if "done" in self.templates:
            return [Say("done", **{"job": self.label, **values, "id": outcome.id, "amount": amount})]
        if amount and agreement.direction in ("refund", "charge"):
            way = f"done_{way_of(amount, agreement.direction)}"
            return [Say(way, job=job, id=outcome.id, amount=size_of(amount))]
        return [Say("done_for" if amount else "done", job=job, id=outcome.id, amount=amount)]

    def refused(self, refusal: Refusal) -> Says:
        """What to say when `perform` has refused."""
        return [Say("refused" if "refused" in self.templates else "not_done", code=refusal.code)]

    def progress(self, outcome: Outcome, case: Case[A]) -> Progress | None:
        """For an outcome of this job that staff can move on. Otherwise the recap repeats what `done` said."""
        return None

    def stranger_menu(self) -> Sequence[Choice]:
        """The job's entries in the menu before any account is open. With one, `tell_stranger` is asked."""
        return ()

    def tell_stranger(self, command: Any, today: date) -> Says:
        """What can be said with no account. With nothing, the request waits for one."""
        return ()

    def view(self, command: Any, amount: Money | None) -> Mapping[str, Any]:
        """More for `Reply.state`. The command is None unless the job's request is under way."""
        return {}


def way_of(amount: Money, direction: Direction) -> Direction:
    """A negative amount goes the other way."""
    return direction if amount.minor >= 0 else "refund" if direction == "charge" else "charge"


def size_of(amount: Money) -> Money:
    return Money(abs(amount.minor), amount.currency)


def blank(job: Job[Any]) -> Command | None:
    """The job's command with nothing said, unless it has a field that must be given."""
    return None if any(slot.required for slot in slots(job.command)) else job.command()


def subject_of(command: Command) -> str | None:
    """The id in a command's first field, which says what it is about."""
    first = next((slot for slot in slots(type(command)) if slot.one_of != WhichAccount.choices), None)
    value = getattr(command, first.name) if first and first.one_of else None
    return value if isinstance(value, str) else None


def bad_job(job: Job[Any], what: str) -> SetupError:
    return SetupError("bad_job", f"{type(job).__name__} {what}.")

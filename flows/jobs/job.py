"""A job is one thing that a customer can get done. This is all that the author of one has to know."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Any, ClassVar, Generic, TypeVar

from attrs import asdict, evolve, field, fields, frozen

from frontdesk.domain.money import Money
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.examples import Examples, declared
from frontdesk.flows.engine.parts import Part, Say
from frontdesk.flows.engine.reply import Outcome
from frontdesk.flows.engine.schemas import Choices
from frontdesk.flows.engine.tools import name_of
from frontdesk.ports.effects import Refusal
from frontdesk.ports.errors import SetupError
from frontdesk.ports.tickets import Matter

A = TypeVar("A")  # the account: an order, a subscription, or whatever the customer has proved to be theirs
T = TypeVar("T")
Says = Sequence[Say | Part]
Choice = tuple[object, Command]  # a label, and the command that picking it sends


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

    account: A
    facts: Any  # what the job's `look_up` gave
    state: Any  # the job's own, which lasts as long as the case
    now: datetime
    today: date
    outcomes: tuple[Outcome, ...]
    under_way: str | None  # the name of the job whose question or quote is open
    word: Callable[[object], str]  # puts a `Say`, an amount or a date into words, for a table
    # True only if the host signed the customer in, or they gave a code that was emailed to them. An email or
    # a postal code typed in the chat is not enough. See `ProofNeeded`.
    proven: bool = False
    # What the desk looked up for all its built-in jobs: at the support desk, the order's payouts.
    _shared: Any = field(default=None, alias="_shared")


@frozen
class _Result:
    says: Says = field(converter=as_says)
    state: object = field(default=None, kw_only=True)  # replaces the job's state, unless it is None
    verdict: object = field(default=None, kw_only=True)  # an attrs value that explains it, for the trace


@frozen
class Proposal(_Result):
    """What a yes would do. The desk quotes it, holds it, and judges it again when the yes comes.

    `lines` itemises the amount, `notes` follow it, and `ask` replaces "Shall I go ahead?". `terms` is what
    `perform` will get: a value of the job's `terms` class, or by default the command.
    """

    amount: Money | None = None
    terms: object = field(default=None, kw_only=True)  # a value of the job's `terms`; by default the command
    lines: Sequence[tuple[object, Money]] = field(default=(), kw_only=True)  # the parts of the amount
    total: object = field(default=Say("total"), kw_only=True)  # the label of the amount
    notes: Says = field(default=(), kw_only=True, converter=as_says)  # these follow the amount
    ask: Say | None = field(default=None, kw_only=True)  # in place of "Shall I go ahead?"


@frozen
class Question(_Result):
    """A question for something that is missing. Its choices are buttons, or numbers in plain text.

    `yes` is the command that a bare yes picks. With `fills`, the next message becomes that field of the
    command, if it is of the field's type: any text, a number, or an ISO date. Other wordings need a model.
    """

    choices: Sequence[Choice] = ()
    yes: Command | None = field(default=None, kw_only=True)  # what a bare yes picks
    fills: str | None = field(default=None, kw_only=True)  # the command's field that the next message fills


@frozen
class Answer(_Result):
    """A reply that changes nothing. An open question or a held quote stays open."""

    offer_person: str | None = field(default=None, kw_only=True)  # about this, if nothing is under way


@frozen
class Denial(_Result):
    """The request cannot be granted. The desk says why, drops any open request, and offers a person."""

    offer_person: str | None = field(default="denied", kw_only=True)  # what the ticket would be about


@frozen
class Referral(_Result):
    """Open a ticket for staff. That spends nothing, so it needs no yes."""

    matter: Matter


@frozen
class ProofNeeded(_Result):
    """A request for stronger proof than a typed email or postal code. Return it if not `case.proven`.

    The desk emails a code, keeps the command, and gives it to `propose` again once the code is right. With no
    mail set up, it offers a person. Any open request is dropped. Only the support desk sends codes: with a
    `Verifier` of your own, `proven` is true after `SignedIn`.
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


@frozen
class Progress:
    """How an outcome stands now."""

    status: str
    says: Says = field(converter=as_says)
    amount: Money | None = None  # where that has changed too


class Job(ABC, Generic[A]):
    """One thing that a customer can get done. Set `command` and `templates`; write `propose` and `perform`.

    The desk itself uses three templates if they exist: `label` in the menu; `done`, with `id`, `amount` and
    each field of the terms; and `refused`, with `code`.

    For state of its own, a job sets `start` to a frozen attrs value, reads `case.state`, and passes the next
    value as any result's `state=`. That takes effect when the result is shown, even if the customer says no.
    """

    command: ClassVar[type[Command]]  # its docstring and its `examples` are all that a reader needs
    terms: ClassVar[type | None] = None  # the attrs class of `Proposal.terms`
    start: ClassVar[object] = None  # the job's own state when a case begins: a frozen attrs value
    answers: ClassVar[tuple[type[Command], ...]] = ()  # commands that only answer this job's questions
    # The job's sentences. The desk itself uses "label" in the menu, "done" and "refused".
    templates: ClassVar[Mapping[str, str]] = {}

    @property
    def name(self) -> str:
        """The command's name in snake case, which also prefixes the job's templates."""
        return name_of(self.command)

    @property
    def step(self) -> str:
        """`Reply.step` while one of the job's questions is open."""
        return self.name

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

    def merge(self, earlier: Any, command: Any, case: Case[A]) -> Command:
        """A command that answers a question keeps what the `earlier` one said, unless it says otherwise."""
        if type(earlier) is not type(command):
            return command  # type: ignore[no-any-return]
        said = {one.name: getattr(command, one.name) for one in fields(type(command))}
        given = {one.name: said[one.name] for one in fields(type(command)) if said[one.name] != one.default}
        return evolve(earlier, **given)  # type: ignore[no-any-return]

    def menu(self, case: Case[A]) -> Sequence[Choice]:
        """The job's entries in the menu. It has none where there is nothing that it could do."""
        return [(self._label, self.command())]

    def choices(self, case: Case[A]) -> Choices:
        """The values behind each `OneOf` of the command."""
        return {}

    def brief(self, case: Case[A]) -> Mapping[str, Any]:
        """What a model must know to fill the command in, in JSON's own types."""
        return {}

    def example_sets(self) -> Sequence[Examples]:
        """What the local reader goes by: the command's `examples`, or a set for each of several commands."""
        return declared([self.command], or_docstring=not isinstance(self, BuiltInJob))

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
        values = asdict(terms, recurse=False)
        template = "done" if "done" in self.templates or outcome.amount is None else "done_for"
        return [Say(template, **{"job": self._label, **values, "id": outcome.id, "amount": outcome.amount})]

    def refused(self, refusal: Refusal) -> Says:
        """What to say when `perform` has refused."""
        return [Say("refused" if "refused" in self.templates else "not_done", code=refusal.code)]

    def progress(self, outcome: Outcome, case: Case[A]) -> Progress | None:
        """For an outcome of this job that staff can move on. Otherwise the recap repeats what `done` said."""
        return None

    @property
    def _label(self) -> Say | str:
        described = " ".join((self.command.__doc__ or self.name).split()).removesuffix(".")
        return Say("label") if "label" in self.templates else described


class BuiltInJob(Job[A]):
    """Its sentences are in the language folders. Its `perform` awaits only `call`, so `send` can run it."""

    only_answers: ClassVar[bool] = False  # it tells something, and starts nothing
    for_strangers: ClassVar[bool] = False  # its command is admitted before the customer is verified

    def tell_stranger(self, command: Any, today: date) -> Says:
        """What can be said with no account. With nothing, the request waits for one."""
        return ()

    def stranger_menu(self) -> Sequence[Choice]:
        return ()

    async def look_up_for(self, command: Command | None, account: A, errand: Errand) -> object:
        """For a job whose facts depend on the command. With none, they are for reading and asking."""
        return await self.look_up(account, errand)


async def facts_for(job: Job[Any], command: Command | None, account: Any, errand: Errand) -> object:
    if isinstance(job, BuiltInJob):
        return await job.look_up_for(command, account, errand)
    return await job.look_up(account, errand)


def bad_job(job: Job[Any], what: str) -> SetupError:
    return SetupError("bad_job", f"{type(job).__name__} {what}.")

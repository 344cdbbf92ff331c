"""A desk's jobs as tools for an agent that already exists. They are those of the desk's own model.

- The host fixes the customer. No tool verifies or signs in.
- A tool's command enters the desk unconfirmed, so the engine lets it reach a quote and no further.
- A look-up, a question and an estimate are decided on a copy of the session, which is never saved.
- No tool is a yes. Only `confirm` is, and the host never gives it to a model.
"""

import secrets
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from attrs import evolve

from frontdesk.adapters.tools import results
from frontdesk.adapters.tools.claims import LONGEST_TEXT, Figures
from frontdesk.adapters.tools.functions import Result, ToolSpec
from frontdesk.adapters.tools.results import HeldQuote, invalid
from frontdesk.flows.customer.commands import CustomerSignedIn
from frontdesk.flows.engine.commands import Agree, Aside, Command, Decline, LookUp
from frontdesk.flows.engine.driver import run_async, run_sync
from frontdesk.flows.engine.engine import Engine, Relay
from frontdesk.flows.engine.parts import Buttons
from frontdesk.flows.engine.reply import Reply
from frontdesk.flows.engine.schemas import Slot, slots
from frontdesk.flows.engine.tools import about, account_field, examples_of, from_data, name_of
from frontdesk.flows.engine.turn_state import TurnState
from frontdesk.flows.jobs import Job, JobFlow, SignedIn, TakeOut, WhichAccount
from frontdesk.flows.jobs.itemising import totals
from frontdesk.ports.errors import MessageError, SetupError

_LIMIT = "It never pays or changes anything: at most it adds to a quote, which only the customer can confirm."
_SHOW = "Show the customer's accounts, the ids that the other tools take, and any open question or quote."
_LOOK_UP = "Show one account in full, with its policy and stock, or find items and options by name."
_DROP = "Drop the open question or the whole quote. Until then, calls add to it."
_PERSON = "Open a ticket, so that a member of staff takes the case over."
_ONLY_ASKS = Slot("only_asks", bool, False, False, False, about="only an estimate, which adds nothing")
_MOST_TOLD = 100  # of the latest look-ups and answers, which `check` takes as known


class GuardedTools:
    """A desk's jobs as tools for an agent, for somebody whom you have signed in.

    Give the email of a `customer`, for all their accounts, or the id of one `account`. Give a model
    `functions` or `async_functions`, and nothing else of this object. To confirm in a later request or
    another process, make it again with the same `session`, which is as secret as a login cookie.
    An unknown customer, or a session of another, raises `MessageError` on first use.
    """

    def __init__(
        self,
        desk: Engine,
        account: str | None = None,
        session: str | None = None,
        *,
        customer: str | None = None,
    ) -> None:
        if not isinstance(flow := desk.flow, JobFlow):
            raise SetupError("no_jobs", f"Tools are made from jobs, and the {flow.name} flow is no JobFlow.")
        given = account if customer is None else customer
        if None not in (account, customer) or not (isinstance(given, str) and given.strip()):
            raise SetupError("unknown_account", "Give either a customer's email or an account's id, as text.")
        self.session = secrets.token_urlsafe(24) if session is None else session
        self._flow, self._relay = flow, Relay(desk, self.session)
        self._spans, self._told = customer is not None, deque[object](maxlen=_MOST_TOLD)
        self._signed_in = CustomerSignedIn(given) if self._spans else SignedIn(given)
        self._specs = [*self._tools()]
        names = [*(spec.name for spec in self._specs), "request_confirmation"]
        if taken := next((name for name in names if names.count(name) > 1), None):
            raise SetupError("bad_job", f"A tool is already named {taken}. Rename that job's command.")

    @property
    def functions(self) -> list[Callable[..., Any]]:
        """The tools, each with a typed signature and a docstring."""
        return [spec.function(is_async=False) for spec in self._specs]

    @property
    def async_functions(self) -> list[Callable[..., Any]]:
        """The same tools as coroutine functions, for async ports and jobs."""
        return [spec.function(is_async=True) for spec in self._specs]

    def quote(self) -> HeldQuote | None:
        """The quote that waits for a yes. Show the customer its `text`; its `offer` is the token."""
        return run_sync(self._quote())

    async def aquote(self) -> HeldQuote | None:
        return await run_async(self._quote())

    def confirm(self, token: str) -> Reply:
        """The customer's yes to that quote, which is judged again. A second call gets the first reply."""
        return run_sync(self._answer(Agree(), token))

    async def aconfirm(self, token: str) -> Reply:
        return await run_async(self._answer(Agree(), token))

    def decline(self, token: str) -> Reply:
        """The customer's no to that quote."""
        return run_sync(self._answer(Decline(), token))

    async def adecline(self, token: str) -> Reply:
        return await run_async(self._answer(Decline(), token))

    def check(self, text: str) -> list[str]:
        """Each amount, date and id in the text that the records, the plan and the tools' answers lack.

        It finds an invented figure, but not a true one that is said of the wrong thing.
        """
        return run_sync(self._check(text))

    async def acheck(self, text: str) -> list[str]:
        return await run_async(self._check(text))

    def _tools(self) -> Iterator[ToolSpec]:
        yield ToolSpec("show_account", _SHOW, self._show, only_reads=True)
        yield ToolSpec("look_up", _LOOK_UP, self._look_up, slots(LookUp), only_reads=True)
        for job in self._flow.jobs.values():
            for kind in (job.command, *job.answers):
                handle, fields = partial(self._call, kind), self._fields(kind, job)
                yield ToolSpec(name_of(kind), _described(kind, job), handle, fields, kind.is_question is True)
        yield ToolSpec("take_out", TakeOut.__doc__ or "", self._take_out, slots(TakeOut))
        yield ToolSpec("drop_request", _DROP, partial(self._aside, "never_mind"))
        yield ToolSpec("ask_for_person", _PERSON, partial(self._aside, "person"))

    def _fields(self, kind: type[Command], job: Job[Any]) -> tuple[Slot, ...]:
        """Across accounts, every call names its own, so that calls made at once cannot cross."""
        own = [slot for slot in slots(kind) if slot.name not in (account_field(kind), _ONLY_ASKS.name)]
        own += [_ONLY_ASKS] if job.performs else []
        if not self._spans:
            return tuple(slot for slot in own if slot.one_of != WhichAccount.choices)
        return (Slot(self._account_field(kind), str, False, True, None, about="its id"), *own)

    def _account_field(self, kind: type[Command]) -> str:
        return account_field(kind) or self._flow.kind.noun

    async def _enter(self) -> TurnState:
        """The session, signed in. A case that sat idle has ended, so this is asked on every call."""
        turn = await self._relay.look()
        before, turn.state = turn.state.customer, self._flow.start
        await turn.decide(self._signed_in, "host", None)
        theirs = {*turn.state.customer.proven}
        if not theirs:
            raise MessageError("unknown_account", f"The desk has no account with that {self._given}.")
        if any(account.key not in theirs for account in turn.loaded.state.customer.accounts):
            raise MessageError("other_account", "That session is another account's. Give each its own.")
        if {*before.proven} != theirs:  # calls that are made at once sign in once
            await self._relay.instruct(self._signed_in, f"sign-in:{turn.record.version}")
        turn = await self._relay.look()
        turn.says = []
        return turn

    @property
    def _given(self) -> str:
        return "email" if self._spans else "id"

    async def _show(self, _: object) -> Result:
        turn = await self._enter()
        accounts = turn.state.customer.accounts
        found = await self._seen(turn, LookUp(accounts[0].key if len(accounts) == 1 else None))
        return await self._result(await self._relay.show(turn) if turn.state.plan else None) | found

    async def _look_up(self, arguments: dict[str, Any]) -> Result:
        turn = await self._enter()
        try:
            command = from_data("look_up", arguments, [LookUp], self._flow.choices(await turn.scene()))
        except MessageError as error:  # given back, since most frameworks end the run on an exception
            return invalid(error.message)
        assert isinstance(command, LookUp)
        return results.result("ok") | await self._seen(turn, command)

    async def _seen(self, turn: TurnState, look_up: LookUp) -> Result:
        scene = await turn.scene(look_up)
        allowed = {name: list(values) for name, values in self._flow.choices(scene).items()}
        self._told.append(facts := dict(self._flow.brief(scene)))
        return {"facts": facts, "allowed": allowed}

    async def _call(self, kind: type[Command], arguments: dict[str, Any]) -> Result:
        turn, only_asks = await self._enter(), arguments.pop(_ONLY_ASKS.name, None)
        customer, field = turn.state.customer, self._account_field(kind)
        named = arguments.pop(field, None) if self._spans else customer.accounts[0].key
        if (account := customer.own(named if isinstance(named, str) else None)) is None:
            return invalid(f"{field} must be the id of one of the customer's, as show_account lists them.")
        if not isinstance(only_asks, bool | None) or account_field(kind) in arguments:
            return invalid(f"only_asks is true or false, and {field} is not yours to choose.")
        try:
            choices = self._flow.choices(await turn.scene(LookUp(account)))
            command = about(from_data(name_of(kind), arguments, [kind], choices), account)
        except MessageError as error:
            return invalid(error.message)
        if only_asks or command.is_question:
            return await self._tried(turn, command, account)
        select: Any = self._flow.kind.select
        first = select(account) if self._spans and not account_field(kind) else None
        return await self._result(await self._relay.suggest(command, first))

    async def _tried(self, turn: TurnState, command: Command, account: str) -> Result:
        """A question is about things as they stand, and an estimate is of that request alone."""
        state = evolve(turn.state, customer=turn.state.customer.at(account))
        turn.state = state if command.is_question else evolve(state, plan=(), until=None)
        await turn.decide(command, "tool", None)
        is_estimate = not command.is_question and turn.state.until is not None
        turn.asks = not command.is_question and turn.state.asking is not None
        status = "denied" if turn.denied else "needs_answer" if turn.asks else "ok"
        found = results.result(status, (await self._relay.show(turn)).parts, self._taken, code=turn.denied)
        if is_estimate:
            found["estimate"] = results.priced(requests := self._flow.requests(await turn.scene()))
            self._told.append(requests)
        self._told.append((found["text"], found["rows"], found["choices"]))
        return found

    async def _take_out(self, arguments: dict[str, Any]) -> Result:
        turn = await self._enter()
        try:
            command = from_data("take_out", arguments, [TakeOut], self._flow.choices(await turn.scene()))
        except MessageError as error:
            return invalid(error.message)
        return await self._result(await self._relay.suggest(command))

    async def _aside(self, kind: Any, _: object) -> Result:
        await self._enter()
        return await self._result(await self._relay.suggest(Aside(kind)))

    async def _quote(self) -> HeldQuote | None:
        """One that an account has outdated is not shown, and has no button for a yes."""
        turn = await self._enter()
        reply = await self._relay.show(turn)
        buttons = (button for part in reply.parts if isinstance(part, Buttons) for button in part.buttons)
        if turn.state.until is None or all(button.command["name"] != "agree" for button in buttons):
            return None
        return HeldQuote.of(reply, self._flow.requests(await turn.scene()))

    async def _answer(self, answer: Command, token: str) -> Reply:
        if not isinstance(token, str):  # with none, a yes would take whichever quote a model asked for last
            raise MessageError("bad_name", "Give the token of the quote that the customer was shown.")
        turn = await self._enter()
        if isinstance(answer, Agree):
            return await self._relay.press(answer, f"confirm:{token}", token)
        if turn.offer != token:  # a no to an old quote leaves the new one alone
            return await self._relay.show(turn)
        return await self._relay.press(answer, None, token)

    async def _check(self, text: str) -> list[str]:
        if not isinstance(text, str) or len(text) > LONGEST_TEXT:
            raise MessageError("bad_message", f"Give text of at most {LONGEST_TEXT:,} characters.")
        turn = await self._enter()
        scene, flow = await turn.scene(LookUp(words=text)), self._flow
        accounts, requests = scene.facts.accounts.values(), flow.requests(scene)
        parts = (part for looked in accounts for part in flow.kind.parts(looked.account))
        known = [
            *(turn.state.customer.accounts, turn.outcomes, flow.today(scene.now), *accounts, *self._told),
            *(part.price * part.count for part in parts if part.price),
            *(requests, results.priced(requests), (await self._relay.show(turn)).text),
            *(totals(requests, direction) for direction in ("refund", "charge")),
        ]
        return Figures(scene.wording.language).unfounded(text, known)

    async def _result(self, reply: Reply | None) -> Result:
        """The quote is the one that stands now, which a call made at the same time may have added to."""
        if reply is None:
            return results.result("ok", outcomes=[made.as_dict() for made in (await self._enter()).outcomes])
        quote, code = await self._quote(), "attended" if reply.person else reply.trace.denied
        is_asking = bool(reply.state["plan"]) and reply.state["expires"] is None
        waiting = "needs_confirmation" if quote else "needs_answer" if is_asking else "ok"
        if code or is_asking:  # a quote's figures count only while it stands
            self._told.append(reply.text if is_asking else reply.parts[:1])
        return results.result(
            "pending" if reply.pending else "denied" if code else waiting,
            reply.parts,
            self._taken,
            code=code,
            quote=quote and results.held(quote),
            outcomes=[outcome.as_dict() for outcome in reply.outcomes],
            committed=[outcome.as_dict() for outcome in reply.committed],
        )

    @property
    def _taken(self) -> results.Fields:
        return {spec.name: [slot.name for slot in spec.fields] for spec in self._specs}


def _described(kind: type[Command], job: Job[Any]) -> str:
    order = [] if kind is job.command else [f"It answers a question of {name_of(job.command)}."]
    examples = [f'For "{example}".' for example in examples_of(kind)[:2]]
    return " ".join([*(kind.__doc__ or "").split(), *order, *examples, *([_LIMIT] if job.performs else [])])

"""A desk's jobs as tools for an agent that already exists. They are those of the desk's own model.

- The host fixes the customer. No tool verifies or signs in.
- A tool's command enters the desk unconfirmed, so the engine lets it reach a quote and no further.
- A look-up, a question and an estimate are decided on a copy of the session, which is never saved.
- No tool is a yes. Only `confirm` is, and the host never gives it to a model.
"""

import secrets
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import partial
from typing import Any

from attrs import evolve

from frontdesk.adapters.tools import results
from frontdesk.adapters.tools.claims import LONGEST_TEXT, unfounded
from frontdesk.adapters.tools.functions import BadCall, Result, ToolSpec
from frontdesk.adapters.tools.results import HeldQuote
from frontdesk.flows.customer.commands import CustomerSignedIn
from frontdesk.flows.engine.commands import Agree, Aside, Command, Decline, LookUp
from frontdesk.flows.engine.driver import run_async, run_sync
from frontdesk.flows.engine.engine import Engine, Relay
from frontdesk.flows.engine.parts import Buttons, Part, Quote
from frontdesk.flows.engine.reply import Reply
from frontdesk.flows.engine.schemas import Slot, slots
from frontdesk.flows.engine.tools import about, account_field, examples_of, from_data, name_of
from frontdesk.flows.engine.turn import MOST_SWAPS
from frontdesk.flows.engine.turn_state import TurnState
from frontdesk.flows.jobs import Job, JobFlow, SignedIn, TakeOut, WhichAccount
from frontdesk.ports.errors import MessageError, SetupError, StoreError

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
                # A question of somebody else's job may open a ticket.
                only_reads, field = kind.is_question is True and bool(job.section), self._account_field(kind)
                yield ToolSpec(name_of(kind), _described(kind, job), handle, fields, only_reads, True, field)
        yield ToolSpec("take_out", TakeOut.__doc__ or "", self._take_out, slots(TakeOut))
        yield ToolSpec("drop_request", _DROP, partial(self._aside, "never_mind"), is_idempotent=False)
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
        for _ in range(MOST_SWAPS):
            turn = await self._relay.look()
            turn.says, stranger = [], copy(turn)
            stranger.state, stranger.says = self._flow.start, []
            await stranger.decide(self._signed_in, "host", None)
            if not (theirs := {*stranger.state.customer.proven}):
                given = "email" if self._spans else "id"
                raise MessageError("unknown_account", f"The desk has no account with that {given}.")
            if any(account.key not in theirs for account in turn.loaded.state.customer.accounts):
                raise MessageError("other_account", "That session is another account's. Give each its own.")
            if {*turn.state.customer.proven} == theirs:
                return turn
            # Of calls that are made at once, only one signs in. The others look again.
            await self._relay.instruct(self._signed_in, f"sign-in:{turn.record.version}")
        raise StoreError("session_busy", "Too many calls are racing in this session. Make this one again.")

    async def _show(self, _: object) -> Result:
        turn = await self._enter()
        accounts = turn.state.customer.accounts
        parts = (await self._relay.show(turn)).parts if turn.state.plan else ()
        found = await self._seen(turn, LookUp(accounts[0].key if len(accounts) == 1 else None))
        return await self._result(turn, parts) | found

    async def _look_up(self, arguments: dict[str, Any]) -> Result:
        turn = await self._enter()
        command = await self._command(turn, LookUp, arguments)
        return await self._result(turn) | await self._seen(turn, command)

    async def _seen(self, turn: TurnState, look_up: Command) -> Result:
        scene = await turn.scene(look_up)
        allowed = {name: list(values) for name, values in self._flow.choices(scene).items()}
        self._told.append(facts := dict(self._flow.brief(scene)))
        return {"facts": facts, "allowed": allowed}

    async def _command(
        self, turn: TurnState, kind: type[Command], arguments: dict[str, Any], account: str | None = None
    ) -> Command:
        """An id, such as a line's, is checked against the account that its call is about."""
        choices = self._flow.choices(await turn.scene(LookUp(account) if account else None))
        try:
            return from_data(name_of(kind), arguments, [kind], choices)
        except MessageError as error:
            raise BadCall(error.message) from None

    async def _call(self, kind: type[Command], arguments: dict[str, Any]) -> Result:
        turn, only_asks = await self._enter(), arguments.pop(_ONLY_ASKS.name, None)
        customer, field = turn.state.customer, self._account_field(kind)
        named = arguments.pop(field, None) if self._spans else customer.accounts[0].key
        if (account := customer.own(named if isinstance(named, str) else None)) is None:
            raise BadCall(f"{field} must be the id of one of the customer's, as show_account lists them.")
        if not isinstance(only_asks, bool | None):
            raise BadCall("only_asks must be true or false.")
        command = about(await self._command(turn, kind, arguments, account), account)
        draft, state = copy(turn), evolve(turn.state, customer=customer.at(account))
        draft.says, draft.state = [], state if command.is_question else evolve(state, plan=(), until=None)
        decision = await draft.decide(command, "tool", None)
        if only_asks or (command.is_question and decision.effect is None):
            return await self._tried(turn, draft, is_estimate=not command.is_question)
        select: Any = self._flow.kind.select
        first = select(account) if self._spans and not account_field(kind) else None
        return await self._of_reply(await self._relay.suggest(command, first), draft.denied)

    async def _tried(self, turn: TurnState, draft: TurnState, *, is_estimate: bool) -> Result:
        """A question is about things as they stand, and an estimate is of that request alone."""
        is_priced = is_estimate and draft.state.until is not None
        draft.asks = is_estimate and bool(draft.state.plan)
        parts = (await self._relay.show(draft)).parts
        if is_priced:  # without "Shall I go ahead?"
            parts = parts[: next((at + 1 for at, it in enumerate(parts) if isinstance(it, Quote)), 0)]
        found = await self._result(turn, parts, draft.denied, about=draft.state.customer.current)
        requests = self._flow.requests(await draft.scene()) if is_priced else ()
        self._told.append((parts, requests))
        if is_estimate and not draft.denied:
            found["status"] = "needs_answer" if draft.state.asking else "ok"
        return found | ({"estimate": results.priced(requests)} if is_priced else {})

    async def _take_out(self, arguments: dict[str, Any]) -> Result:
        command = await self._command(await self._enter(), TakeOut, arguments)
        return await self._of_reply(await self._relay.suggest(command))

    async def _aside(self, kind: Any, _: object) -> Result:
        await self._enter()
        return await self._of_reply(await self._relay.suggest(Aside(kind)))

    async def _quote(self, turn: TurnState | None = None) -> HeldQuote | None:
        """One that an account has outdated is not shown, and has no button for a yes."""
        turn = turn or await self._enter()
        if turn.state.until is None:
            return None
        reply = await self._relay.show(copy(turn))
        buttons = (button for part in reply.parts if isinstance(part, Buttons) for button in part.buttons)
        is_shown = any(button.command["name"] == "agree" for button in buttons)
        return HeldQuote.of(reply, self._flow.requests(await turn.scene())) if is_shown else None

    async def _answer(self, answer: Command, token: str) -> Reply:
        if not isinstance(token, str):  # with none, a yes would take whichever quote a model asked for last
            raise MessageError("bad_name", "Give the token of the quote that the customer was shown.")
        turn = await self._enter()
        if isinstance(answer, Agree):
            quote, reply = await self._quote(turn), await self._relay.press(answer, f"confirm:{token}", token)
            if quote and quote.offer == token and len(reply.committed) >= len(quote.requests):
                self._told.append(quote.text)
            return reply
        if turn.offer != token:  # a no to an old quote leaves the new one alone
            return await self._relay.show(turn)
        return await self._relay.press(answer, None, token)

    async def _check(self, text: str) -> list[str]:
        if not isinstance(text, str) or len(text) > LONGEST_TEXT:
            raise MessageError("bad_message", f"Give text of at most {LONGEST_TEXT:,} characters.")
        turn = await self._enter()
        scene, flow = await turn.scene(LookUp(words=text)), self._flow
        accounts = scene.facts.accounts.values()
        parts = (part for looked in accounts for part in flow.kind.parts(looked.account))
        known = [
            *(turn.state.customer.accounts, turn.outcomes, flow.today(scene.now), *accounts, *self._told),
            *(part.price * part.count for part in parts if part.price),
            *(flow.requests(scene), (await self._relay.show(turn)).parts),
        ]
        return unfounded(text, known, scene.wording.language)

    async def _of_reply(self, reply: Reply, denied: str | None = None) -> Result:
        """The quote is the one that stands now, which a call made at the same time may have added to."""
        code = "attended" if reply.person else reply.trace.denied or denied
        if code:
            self._told.append(reply.parts[:1])  # the reason, but not the quote, which may change
        found = await self._result(await self._enter(), reply.parts, code, reply.state[self._flow.kind.noun])
        committed = [outcome.as_dict() for outcome in reply.committed]
        return found | {"committed": committed} | ({"status": "pending"} if reply.pending else {})

    async def _result(
        self, turn: TurnState, parts: Sequence[Part] = (), code: str | None = None, about: str | None = None
    ) -> Result:
        quote = await self._quote(turn)
        waiting = "needs_confirmation" if quote else "needs_answer" if turn.state.asking else "ok"
        return results.result(
            "denied" if code else waiting,
            parts,
            code=code,
            choices=results.choices(parts, self._specs, about or turn.state.customer.current),
            quote=quote and results.held(quote),
            outcomes=[outcome.as_dict() for outcome in turn.outcomes],
        )


def _described(kind: type[Command], job: Job[Any]) -> str:
    order = [] if kind is job.command else [f"It answers a question of {name_of(job.command)}."]
    examples = [f'For "{example}".' for example in examples_of(kind)[:2]]
    return " ".join([*(kind.__doc__ or "").split(), *order, *examples, *([_LIMIT] if job.performs else [])])

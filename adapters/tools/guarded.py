"""A desk's jobs as tools for an agent that already exists.

- The host fixes the account. No tool takes one, and none verifies or signs in.
- A tool's command enters the desk unconfirmed, so the engine lets it reach a quote and no further.
- No tool is a yes. Only `confirm` is, and the host never gives it to a model.
"""

import secrets
from collections.abc import Callable
from functools import partial
from typing import Any

from frontdesk.adapters.tools.functions import Result, ToolSpec
from frontdesk.flows.engine.commands import Agree, Aside, Command, Decline
from frontdesk.flows.engine.driver import run_async, run_sync
from frontdesk.flows.engine.engine import Engine, Relay
from frontdesk.flows.engine.parts import Button, Buttons
from frontdesk.flows.engine.reply import Reply
from frontdesk.flows.engine.schemas import Slot, slots
from frontdesk.flows.engine.tools import examples_of, from_data, name_of
from frontdesk.flows.engine.turn_state import TurnState
from frontdesk.flows.jobs import Job, JobFlow, SignedIn, WhichAccount
from frontdesk.ports.errors import MessageError, SetupError

_LIMIT = (
    "This tool never pays or changes anything: at most it gets a quote, which only the customer can confirm."
)
_SHOW = "Show the customer's account, the ids that the other tools take, and any open question or quote."
_ASIDES = {
    "drop_request": ("Drop the open question or the whole quote. Until then, calls add to it.", "never_mind"),
    "ask_for_person": ("Open a ticket, so that a member of staff takes the case over.", "person"),
}


class GuardedTools:
    """A desk's jobs as tools for an agent, for one customer whom you have signed in as `account`.

    Give a model `functions` or `async_functions`, and nothing else of this object. To confirm in a later
    request or another process, make it again with the same `session`, which is as secret as a login cookie.
    An unknown account, or a session of another account, raises `MessageError` on first use.

    Besides a tool for each command, there are `show_account`, `drop_request` and `ask_for_person`. Each
    returns a dictionary. Its `status` is `needs_confirmation` with a quote, `invalid` for bad arguments,
    `pending` while an effect's outcome is unknown, or else `ok`. `text` is the desk's reply, `quote` holds
    a `token`, `amount`, `currency` and `expires`, `choices` lists calls that could come next, and
    `outcomes` is what the case has committed. `show_account` adds `facts`, and under `allowed` the ids that
    the other tools take.
    """

    def __init__(self, desk: Engine, account: str, session: str | None = None) -> None:
        if not isinstance(flow := desk.flow, JobFlow):
            raise SetupError("no_jobs", f"Tools are made from jobs, and the {flow.name} flow is no JobFlow.")
        if not (isinstance(account, str) and account.strip()):
            raise SetupError("unknown_account", "Give the id of the customer's account, as a string.")
        self.session = secrets.token_urlsafe(24) if session is None else session
        self._flow, self._relay = flow, Relay(desk, self.session)
        self._signed_in: Command = SignedIn(account)
        self._commands = {
            name_of(kind): {slot.name for slot in _fields(kind)}
            for job in flow.jobs.values()
            for kind in (job.command, *job.answers)
        }
        self._specs = [
            ToolSpec("show_account", _SHOW, self._show),
            *(
                ToolSpec(name_of(kind), _described(kind, job), partial(self._call, kind), _fields(kind))
                for job in flow.jobs.values()
                for kind in (job.command, *job.answers)
            ),
            *(ToolSpec(name, about, partial(self._aside, kind)) for name, (about, kind) in _ASIDES.items()),
        ]
        if taken := self._commands.keys() & {"show_account", "request_confirmation", *_ASIDES}:
            raise SetupError("bad_job", f"A tool is already named {min(taken)}. Rename that job's command.")

    @property
    def functions(self) -> list[Callable[..., Any]]:
        """The tools, each with a typed signature and a docstring."""
        return [spec.function(is_async=False) for spec in self._specs]

    @property
    def async_functions(self) -> list[Callable[..., Any]]:
        """The same tools as coroutine functions, for async ports and jobs."""
        return [spec.function(is_async=True) for spec in self._specs]

    def quote(self) -> Reply | None:
        """The quote that waits for a yes. Show the customer its `text`; its `offer` is the token."""
        return run_sync(self._quote())

    async def aquote(self) -> Reply | None:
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

    async def _enter(self) -> TurnState:
        """The session, signed in. A case that sat idle has ended, so this is asked on every call."""
        turn = await self._relay.look()
        before = turn.state
        await turn.decide(self._signed_in, "host", None)
        if turn.doubtful:
            raise MessageError("unknown_account", "The desk has no account with that id.")
        if turn.loaded.state.customer.current not in (
            None,
            turn.state.customer.current,
        ):  # as stored, even if it went idle
            raise MessageError("other_account", "That session is another account's. Give each its own.")
        if turn.state != before:
            await self._relay.instruct(self._signed_in)
        return await self._relay.look()

    async def _show(self, _: object) -> Result:
        turn = await self._enter()
        scene = await turn.scene()
        looked = scene.facts.accounts[turn.state.customer.current]
        turn.says = list(self._flow.kind.welcome(looked.account, looked.facts, scene.wording))
        allowed = {
            name: list(values) for name, values in self._flow.choices(scene).items() if name != "requests"
        }
        facts = {"facts": dict(self._flow.brief(scene)), "allowed": allowed}
        return self._result(await self._relay.show(turn)) | facts

    async def _call(self, kind: type[Command], arguments: dict[str, Any]) -> Result:
        choices = self._flow.choices(await (await self._enter()).scene())
        try:
            command = from_data(name_of(kind), arguments, [kind], choices)
        except MessageError as error:  # given back, since most frameworks end the run on an exception
            return invalid(error.message)
        return self._result(await self._relay.suggest(command))

    async def _aside(self, kind: Any, _: object) -> Result:
        await self._enter()
        return self._result(await self._relay.suggest(Aside(kind)))

    async def _quote(self) -> Reply | None:
        turn = await self._enter()
        turn.says = []
        reply = await self._relay.show(turn)
        return reply if _is_quote(reply) else None

    async def _answer(self, answer: Command, token: str) -> Reply:
        if not isinstance(token, str):  # with none, a yes would take whichever quote a model asked for last
            raise MessageError("bad_name", "Give the token of the quote that the customer was shown.")
        turn = await self._enter()
        if isinstance(answer, Agree):
            return await self._relay.press(answer, f"confirm:{token}", token)
        if turn.offer != token:  # a no to an old quote leaves the new one alone
            return await self._relay.show(turn)
        return await self._relay.press(answer, None, token)

    def _result(self, reply: Reply) -> Result:
        """What a model is told. It lacks the session's name, which is a credential."""
        quoted = _is_quote(reply)
        quote = {name: reply.state[name] for name in ("amount", "currency", "expires")} if quoted else None
        return {
            "status": "pending" if reply.pending else "needs_confirmation" if quoted else "ok",
            "text": reply.text,
            "quote": quote and {"token": reply.offer, **quote},
            "choices": [
                {
                    "label": button.label,
                    "tool": button.command["name"],
                    "arguments": {
                        name: it for name, it in button.command["arguments"].items() if name in fields
                    },
                }
                for button in _buttons(reply)
                if (fields := self._commands.get(button.command["name"])) is not None
            ],
            "outcomes": [outcome.as_dict() for outcome in reply.outcomes],
        }


def invalid(why: str) -> Result:
    return {"status": "invalid", "text": why, "quote": None, "choices": [], "outcomes": []}


def _fields(kind: type[Command]) -> tuple[Slot, ...]:
    return tuple(slot for slot in slots(kind) if slot.one_of != WhichAccount.choices)


def _is_quote(reply: Reply) -> bool:
    """A held quote that the account has outdated is not shown, and has no button for a yes."""
    is_held = reply.state["expires"] is not None
    return is_held and any(button.command["name"] == "agree" for button in _buttons(reply))


def _buttons(reply: Reply) -> list[Button]:
    return [button for part in reply.parts if isinstance(part, Buttons) for button in part.buttons]


def _described(kind: type[Command], job: Job[Any]) -> str:
    order = [] if kind is job.command else [f"It answers a question of {name_of(job.command)}."]
    examples = [f'For "{example}".' for example in examples_of(kind)[:2]]
    return " ".join([*(kind.__doc__ or "").split(), *order, *examples, _LIMIT])

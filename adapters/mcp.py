"""The guarded tools as an MCP server. The customer's yes is their answer to an elicitation."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated, Any

from frontdesk.adapters.tools.functions import blank
from frontdesk.adapters.tools.guarded import GuardedTools
from frontdesk.adapters.wiring.desk import Desk
from frontdesk.flows.engine.driver import run_async
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.engine.reply import Reply
from frontdesk.ports.errors import SetupError

if TYPE_CHECKING:
    from collections.abc import Callable

    from mcp.server.mcpserver import Context, MCPServer

__all__ = ["create_server"]

_INSTRUCTIONS = (
    "These tools act for one signed-in customer. Start with show_account. A result whose status is "
    "needs_confirmation is only a quote: give its token to request_confirmation, which asks the customer."
)
_STALE = "No quote with that token is waiting. Call show_account to see what has been done and what is open."
_CANNOT_ASK = "This client cannot ask the customer (it lacks form elicitation), so nothing has been done."


def create_server(
    desk: Desk, account: str | None = None, session: str | None = None, *, customer: str | None = None
) -> "MCPServer[Any]":
    """An MCP server of the guarded tools. Whoever can reach it acts as that `customer`, or for `account`."""
    if find_spec("mcp") is None:
        raise SetupError("missing_extra", "The MCP server needs an extra: pip install 'frontdesk[mcp]'")
    from mcp.server.mcpserver import MCPServer
    from mcp.types import ToolAnnotations

    tools = GuardedTools(desk, account, session, customer=customer)
    server: MCPServer[Any] = MCPServer(
        f"frontdesk-{desk.flow.name}", instructions=_INSTRUCTIONS, log_level="WARNING"
    )
    for spec in tools._specs:  # these change nothing but the plan
        hints = ToolAnnotations(
            read_only_hint=spec.only_reads,
            destructive_hint=False,
            idempotent_hint=spec.is_idempotent,
            open_world_hint=False,
        )
        server.add_tool(spec.function(is_async=True), annotations=hints)
    hints = ToolAnnotations(destructive_hint=True, idempotent_hint=True, open_world_hint=False)
    server.add_tool(_confirmation(tools, desk.wording(Say("yes"))), annotations=hints)
    return server


def _confirmation(tools: GuardedTools, yes: str) -> "Callable[..., Any]":
    from mcp.server.elicitation import AcceptedElicitation, DeclinedElicitation, ElicitationResult
    from mcp.server.mcpserver import Context, Elicit, Resolve
    from pydantic import BaseModel, Field

    class Confirmation(BaseModel):
        # Required and with no default, so that a client which accepts an empty form confirms nothing.
        confirm: bool = Field(title=yes, strict=True)

    shown: dict[str, str] = {}

    async def told(reply: Reply) -> dict[str, Any]:
        return await run_async(tools._of_reply(reply))

    async def ask(token: str, context: Context[Any, Any]) -> Elicit[Confirmation] | str:
        """The SDK runs this again when the answer comes, and asks afresh unless the words are the same."""
        quote = await tools.aquote()
        if quote is None or quote.offer != token:
            return _STALE
        if not _can_ask(context):
            return _CANNOT_ASK
        if token not in shown:  # the words count the minutes left, so the first ones are kept
            shown.clear()
            shown[token] = quote.text
        return Elicit(shown[token], Confirmation)

    async def request_confirmation(
        token: str, answer: Annotated[ElicitationResult[Any], Resolve(ask)]
    ) -> dict[str, Any]:
        """Show the customer a quote and ask for their yes. It is carried out only if they give it."""
        given = answer.data if isinstance(answer, AcceptedElicitation) else None
        if isinstance(given, str):
            return blank("invalid", given)
        if isinstance(given, Confirmation) and given.confirm:
            return await told(await tools.aconfirm(token))
        if given is not None or isinstance(answer, DeclinedElicitation):
            return await told(await tools.adecline(token))
        quote = await tools.aquote()  # the form was closed unanswered, so the quote stands
        return blank("invalid", _STALE) if quote is None else await told(quote)

    return request_confirmation


def _can_ask(context: "Context[Any, Any]") -> bool:
    """A client that names no mode of elicitation has forms."""
    modes = context.client_capabilities.elicitation if context.client_capabilities else None
    return modes is not None and (modes.form is not None or modes.url is None)

"""Messages and tools in the chat-completions shape, which litellm translates for each provider."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from frontdesk.ports.model import ChatMessage, Tool, ToolCall

Json = dict[str, Any]


def json_object(text: str) -> Json | None:
    """The object that a model wrote, or None if it wrote anything else."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def wire_tool(tool: Tool) -> Json:
    # A deep copy, because litellm rewrites a schema in place for some providers.
    parameters = json.loads(json.dumps(dict(tool.parameters)))
    function = {"name": tool.name, "description": tool.description, "parameters": parameters}
    return {"type": "function", "function": function}


def loose_tool(tool: Tool) -> Json:
    """Unless told otherwise, OpenAI's Responses API may make a tool strict, and all its fields required."""
    return {"type": "function", "function": wire_tool(tool)["function"] | {"strict": False}}


def wire_messages(messages: Sequence[ChatMessage]) -> Iterator[Json]:
    """Calls are numbered afresh, since one provider refuses the ids that another made."""
    numbers = (f"call{number:05}" for number in count(1))  # nine letters and digits suit the strictest
    unanswered: dict[str, list[str]] = {}
    for message in messages:
        sent: Json = {"role": message.role, "content": message.text}
        if message.calls:
            unanswered = {}
            sent |= {"content": message.text or None, "tool_calls": []}
            for call, number in zip(message.calls, numbers, strict=False):
                unanswered.setdefault(call.id, []).append(number)
                sent["tool_calls"].append(_wire_call(call, number))
        elif message.role == "tool":
            waiting = unanswered.get(message.call_id)
            sent |= {"tool_call_id": waiting.pop(0)} if waiting else {"role": "user"}
        yield sent


def _wire_call(call: ToolCall, number: str) -> Json:
    """A broken call comes back with its feedback, and providers refuse a history that holds one as it was."""
    name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "unnamed"
    is_whole = json_object(call.arguments) is not None
    arguments = call.arguments if is_whole else json.dumps({"invalid_json": call.arguments})
    return {"id": number, "type": "function", "function": {"name": name, "arguments": arguments}}


def mark_cacheable(messages: list[Json]) -> None:
    """Claude caches only up to a mark. Tools precede the first system message, so one mark covers both."""
    if messages and messages[0]["role"] == "system":
        block = {"type": "text", "text": messages[0]["content"], "cache_control": {"type": "ephemeral"}}
        messages[0]["content"] = [block]

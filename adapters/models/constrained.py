"""Tool calls for a model that has none: it writes them as JSON, held to a schema by its server."""

import json
import re
from collections.abc import Sequence
from itertools import groupby

from frontdesk.adapters.models.wire import Json, json_object, wire_tool
from frontdesk.ports.model import ChatMessage, Tool, ToolCall

MOST_CALLS = 8  # a small model would repeat itself until it ran out of tokens
UNREADABLE = "unreadable"  # the name given to a call whose own cannot be made out

_INSTRUCTION = 'Answer with JSON alone: {"calls": [{"name": TOOL, "arguments": {...}}]}. The tools:'
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL)
_NAME = re.compile(r'"name"\s*:\s*"([\w-]+)"')


def response_format(tools: Sequence[Tool], *, is_flat: bool = False) -> Json:
    """A flat schema has the arguments as JSON in a string. It is for Claude, whose schemas may have only 16
    unions and 24 optional fields, however many tools a desk has."""
    if is_flat:
        arguments = {"type": "string", "description": "The tool's arguments, as a JSON object."}
        call = closed_object({"name": _one_of(tools), "arguments": arguments})
    else:
        schemas = ((tool, _strict(wire_tool(tool)["function"]["parameters"])) for tool in tools)
        call = {"anyOf": [closed_object({"name": _one_of([tool]), "arguments": it}) for tool, it in schemas]}
    calls = {"type": "array", "items": call, "minItems": 1, "maxItems": MOST_CALLS}
    return {
        "type": "json_schema",
        "json_schema": {"name": "calls", "strict": True, "schema": closed_object({"calls": calls})},
    }


def _one_of(tools: Sequence[Tool]) -> Json:
    return {"type": "string", "enum": [tool.name for tool in tools]}


def _strict(schema: Json) -> Json:
    """Strict mode wants every object closed and every field required, so an optional one may be null."""
    if "items" in schema:
        return schema | {"items": _strict(schema["items"])}
    if "properties" not in schema:
        return schema
    required = schema.get("required", ())
    return schema | closed_object(
        {
            name: _strict(inner) if name in required else {"anyOf": [_strict(inner), {"type": "null"}]}
            for name, inner in schema["properties"].items()
        }
    )


def closed_object(properties: Json) -> Json:
    """The schema of an object that has just these properties."""
    required = list(properties)
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def as_plain_chat(messages: Sequence[ChatMessage], tools: Sequence[Tool]) -> list[ChatMessage]:
    """The same conversation in text alone: one system message, then speakers in turn, as templates expect."""
    instructions = [message.text for message in messages if message.role == "system"]
    if tools:
        # Straight after the first instruction, so that the start of the prompt stays the same.
        listed = (json.dumps(wire_tool(tool)["function"], separators=(",", ":")) for tool in tools)
        instructions.insert(1, "\n".join([_INSTRUCTION, *listed]))
    plain = [ChatMessage("system", text) for text in instructions]
    plain += [_as_text(message) for message in messages if message.role != "system"]
    return [
        ChatMessage(role, "\n\n".join(message.text for message in run))
        for role, run in groupby(plain, key=lambda message: message.role)
    ]


def _as_text(message: ChatMessage) -> ChatMessage:
    if message.role == "tool":
        return ChatMessage("user", f"Result of the call: {message.text}")
    if message.calls:
        calls = (
            f'{{"name": {json.dumps(call.name)}, "arguments": {call.arguments}}}' for call in message.calls
        )
        return ChatMessage("assistant", f'{message.text}\n{{"calls": [{", ".join(calls)}]}}'.lstrip())
    return message


def read_calls(text: str) -> tuple[ToolCall, ...]:
    """What cannot be read becomes a call that the engine is sure to refuse, and so to give feedback on."""
    fenced = _FENCED.fullmatch(text.strip())
    written = json_object(fenced[1] if fenced else text)
    if written is None:
        named = _NAME.search(text)
        return (ToolCall(named[1] if named else UNREADABLE, text, "call_1"),)
    entries = written.get("calls", [written])
    if not isinstance(entries, list):
        entries = [entries]
    return tuple(_read_call(entry, f"call_{number}") for number, entry in enumerate(entries, 1))


def _read_call(entry: object, call_id: str) -> ToolCall:
    match entry:
        case {"name": str(name), "arguments": str(arguments)}:
            return ToolCall(name, arguments, call_id)
        case {"name": str(name), "arguments": arguments}:
            return ToolCall(name, json.dumps(arguments, ensure_ascii=False), call_id)
        case {"name": str(name), **others} if not others:
            return ToolCall(name, "{}", call_id)
    return ToolCall(UNREADABLE, json.dumps(entry, ensure_ascii=False), call_id)

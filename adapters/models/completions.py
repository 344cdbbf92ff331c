"""A request and its answer in the Chat Completions API, which litellm and the `openai` client both speak."""

from decimal import Decimal
from typing import Any

from frontdesk.adapters.models import constrained, failures, wire
from frontdesk.ports.model import ModelAnswer, ModelRequest, Spend, ToolCall

MOST_TOKENS = 2048


def arguments(request: ModelRequest, *, calls_tools: bool, knows_strict: bool = True) -> wire.Json:
    if request.tools and calls_tools:
        tools = [wire.loose_tool(tool) if knows_strict else wire.wire_tool(tool) for tool in request.tools]
        messages = list(wire.wire_messages(request.messages))
        return {"messages": messages, "tools": tools, "tool_choice": "required"}
    messages = list(wire.wire_messages(constrained.as_plain_chat(request.messages, request.tools)))
    form = {"response_format": constrained.response_format(request.tools)} if request.tools else {}
    return {"messages": messages, **form}


def answer(name: str, response: Any, *, as_json: bool, dollars: float = 0) -> ModelAnswer:
    choice, usage = response.choices[0], response.usage
    message = choice.message
    calls = tuple(
        ToolCall(call.function.name or "", call.function.arguments or "{}", call.id or "")
        for call in message.tool_calls or ()
    )
    tokens = (usage.prompt_tokens or 0, usage.completion_tokens or 0) if usage else (0, 0)
    spend = Spend(1, *tokens, Decimal(str(round(dollars, 10))))
    stop = "refusal" if getattr(message, "refusal", None) else choice.finish_reason
    whole = failures.finished(name, ModelAnswer(message.content or "", calls, spend), stop)
    return ModelAnswer("", constrained.read_calls(whole.text), spend) if as_json else whole

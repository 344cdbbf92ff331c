"""What a user already holds, as a `Model`: an `openai` client, a Pydantic AI model, a LangChain chat model.

Each is known by the names of its classes, so no library is imported unless the user has done so.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from frontdesk.adapters.models import completions, constrained, failures, setup, wire
from frontdesk.adapters.models.attempt import Attempt
from frontdesk.ports.errors import SetupError
from frontdesk.ports.model import ChatMessage, ModelAnswer, ModelRequest, Spend, ToolCall


def adapted(entry: Any) -> Any:
    """Anything else is returned as it is."""
    if setup.is_client_and_name(entry):
        return OpenAIClient(*entry)
    if setup.is_openai_client(entry):
        raise SetupError("bad_model", 'Pair an openai client with a name: model=(client, "gpt-5.4-mini").')
    if setup.is_from(entry, "pydantic_ai", "Model"):
        return PydanticAIModel(entry)
    if setup.is_from(entry, "langchain_core", "Runnable") and hasattr(entry, "bind_tools"):
        return LangChainModel(entry)
    return entry


class OpenAIClient(Attempt):
    def __init__(self, client: Any, name: str) -> None:
        self.name, self._calls_tools, options = setup.parse_name(name)
        if _takes_no_tools(self.name, options.get("reasoning_effort")):
            self._calls_tools = False
        self._is_async = setup.is_from(client, "openai", "AsyncOpenAI")
        # The client's own retries would overrun the turn; `Fallback` retries.
        self._completions = client.with_options(max_retries=0).chat.completions
        limit = {} if "max_tokens" in options else {"max_completion_tokens": completions.MOST_TOKENS}
        self._options = limit | {name: value for name, value in options.items() if value is not None}

    def _create(self, request: ModelRequest) -> Any:
        arguments = completions.arguments(request, calls_tools=self._calls_tools)
        return self._completions.create(
            model=self.name, timeout=request.timeout, **arguments, **self._options
        )

    def _send(self, request: ModelRequest) -> Any:
        return super()._send(request) if self._is_async else self._create(request)

    async def _asend(self, request: ModelRequest) -> Any:
        return await (self._create(request) if self._is_async else super()._asend(request))

    def _answer(self, request: ModelRequest, response: Any) -> ModelAnswer:
        return completions.answer(self.name, response, as_json=bool(request.tools) and not self._calls_tools)


def _takes_no_tools(name: str, effort: str | None) -> bool:
    """Chat Completions refuses them from GPT-5.4 on while a model reasons, which from 5.6 on it does unasked.
    It still takes a schema."""
    found = re.match(r"gpt-(\d)(?:\.(\d+))?(?!\d)", name)
    version = (int(found[1]), int(found[2] or 0)) if found else (0, 0)
    return effort != "none" and version >= ((5, 4) if effort else (5, 6))


class PydanticAIModel(Attempt):
    def __init__(self, model: Any) -> None:
        self.name = model.model_name
        self._model = model

    async def _asend(self, request: ModelRequest) -> Any:
        from pydantic_ai.direct import model_request
        from pydantic_ai.models import ModelRequestParameters
        from pydantic_ai.tools import ToolDefinition

        tools = [
            ToolDefinition(
                name=tool.name,
                description=tool.description,
                parameters_json_schema=wire.wire_tool(tool)["function"]["parameters"],
                strict=False,
            )
            for tool in request.tools
        ]
        parameters = ModelRequestParameters(function_tools=tools, allow_text_output=not tools)
        messages = list(_pydantic_messages(_history(request)))
        return await model_request(self._model, messages, model_request_parameters=parameters)

    def _answer(self, request: ModelRequest, response: Any) -> ModelAnswer:
        calls = tuple(_call(part.tool_name, part.args, part.tool_call_id) for part in response.tool_calls)
        cost = Decimal(0)
        with suppress(LookupError, ValueError):  # its price list lacks the model
            cost = response.cost().total_price
        spend = Spend(1, response.usage.input_tokens, response.usage.output_tokens, cost)
        answer = ModelAnswer(response.text or "", calls, spend)
        return failures.finished(self.name, answer, response.finish_reason)


class LangChainModel(Attempt):
    def __init__(self, model: Any) -> None:
        names = (getattr(model, attribute, None) for attribute in ("model_name", "model"))
        self.name = next((name for name in names if isinstance(name, str)), type(model).__name__)
        self._model = model

    def _bound(self, request: ModelRequest) -> Any:
        tools = [wire.loose_tool(tool) for tool in request.tools]
        return self._model.bind_tools(tools, tool_choice="any") if tools else self._model

    def _send(self, request: ModelRequest) -> Any:
        return self._bound(request).invoke(_history(request))

    async def _asend(self, request: ModelRequest) -> Any:
        return await self._bound(request).ainvoke(_history(request))

    def _answer(self, request: ModelRequest, response: Any) -> ModelAnswer:
        made = (*response.tool_calls, *response.invalid_tool_calls)
        calls = tuple(_call(call["name"], call["args"], call["id"]) for call in made)
        usage = response.usage_metadata or {}
        spend = Spend(1, usage.get("input_tokens", 0), usage.get("output_tokens", 0))
        return failures.finished(self.name, ModelAnswer(str(response.text), calls, spend), _stop(response))


def _history(request: ModelRequest) -> list[wire.Json]:
    """Providers refuse past tool calls in a request that has no tools."""
    messages: Sequence[ChatMessage] = request.messages
    return list(wire.wire_messages(messages if request.tools else constrained.as_plain_chat(messages, ())))


def _call(name: str | None, arguments: object, call_id: str | None) -> ToolCall:
    written = arguments if isinstance(arguments, str) else json.dumps(arguments or {}, ensure_ascii=False)
    return ToolCall(name or "", written or "{}", call_id or "")


def _pydantic_messages(history: list[wire.Json]) -> Iterator[Any]:
    from pydantic_ai import messages as kinds

    names = {}
    for message in history:
        role, text = message["role"], message["content"]
        if role == "assistant":
            parts: list[Any] = [kinds.TextPart(text)] if text else []
            for call in message.get("tool_calls", ()):
                names[call["id"]] = call["function"]["name"]
                parts.append(kinds.ToolCallPart(names[call["id"]], call["function"]["arguments"], call["id"]))
            yield kinds.ModelResponse(parts)
        elif role == "tool":
            call_id = message["tool_call_id"]
            yield kinds.ModelRequest([kinds.ToolReturnPart(names[call_id], text, call_id)])
        else:
            part = kinds.SystemPromptPart(text) if role == "system" else kinds.UserPromptPart(text)
            yield kinds.ModelRequest([part])


def _stop(message: Any) -> object:
    """LangChain has no one name for why a model stopped: each provider's own is passed through."""
    if message.additional_kwargs.get("refusal"):
        return "refusal"
    about = message.response_metadata
    reasons = [about.get(key) for key in ("finish_reason", "stop_reason", "stopReason", "done_reason")]
    return next(filter(None, reasons), None) or (about.get("incomplete_details") or {}).get("reason")

"""A chat model, which reads a customer's words into tool calls."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, Literal, Protocol

from attrs import frozen

from frontdesk.domain.errors import FrontdeskError


@frozen
class Tool:
    """A command as a model is offered it."""

    name: str
    description: str
    parameters: Mapping[str, Any]  # a JSON Schema


@frozen
class ToolCall:
    """A model's call of one tool."""

    name: str
    arguments: str  # JSON as the model wrote it, so possibly broken
    id: str = ""


@frozen
class ChatMessage:
    """One message of a prompt."""

    role: Literal["system", "user", "assistant", "tool"]
    text: str
    calls: tuple[ToolCall, ...] = ()  # of an assistant
    call_id: str = ""  # that a tool message answers


@frozen
class ModelRequest:
    """One prompt for a chat model. With tools, the answer should be calls of them, and otherwise text."""

    messages: tuple[ChatMessage, ...]
    tools: tuple[Tool, ...] = ()
    timeout: float = 20.0  # the seconds left to the turn, retries and fallbacks included
    purpose: Literal["read", "summarise", "rephrase", "decide"] = "read"


@frozen
class Spend:
    """The calls, tokens and cost of using a provider."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: Decimal = Decimal(0)  # in US dollars; 0 where the price is unknown

    def __attrs_post_init__(self) -> None:
        counts = (self.calls, self.input_tokens, self.output_tokens)
        if not (isinstance(self.cost, Decimal | int) and all(isinstance(count, int) for count in counts)):
            raise TypeError(f"Calls and tokens are ints, and a cost is a Decimal: {self}.")

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cost + other.cost,
        )


ONE_CALL = Spend(calls=1)


@frozen
class ModelAnswer:
    """What a chat model answered, and what that cost."""

    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    spend: Spend = ONE_CALL


class ModelError(FrontdeskError):
    """A provider gave no usable answer. The message is saved, so it must hold no key or customer's words.

    The built-in adapters retry `timeout` (also HTTP 408), `connection`, `rate_limited` (429) and
    `unavailable` (5xx). They do not retry `unauthorized` (401 to 403, or a spent quota), `unknown_model`
    (404), `rejected` (any other status), `cut_off` (the token limit), `declined` (a refusal or a content
    filter), `bad_answer`, `bad_decision` or `model_failed` (any other exception). `resting` means that the
    provider was not asked, because of recent failures.
    """

    def __init__(
        self,
        code: str,
        message: str,
        *,
        retryable: bool = False,
        retry_after: float | None = None,
        spend: Spend = ONE_CALL,
    ) -> None:
        super().__init__(code, message)
        self.retryable = retryable
        self.retry_after = retry_after
        self.spend = spend


class ScriptError(AssertionError):
    """A scripted model or decision provider ran out of entries, or left some unused."""

    # It is defined here because a desk, which falls back from a model's other errors, lets this one through.


class Model(Protocol):
    """A chat model. If it also has `async def acomplete`, `Desk.asend` awaits that instead."""

    def complete(self, request: ModelRequest) -> ModelAnswer:
        """Raises `ModelError`."""


class _PydanticAIModel(Protocol):
    @property
    def model_name(self) -> str: ...


class _LangChainModel(Protocol):
    def bind_tools(self, *args: Any, **kwargs: Any) -> Any: ...


_OneModel = Model | str | tuple[Any, str] | _PydanticAIModel | _LangChainModel  # the tuple: a client, a name
ModelSpec = _OneModel | Sequence[_OneModel]

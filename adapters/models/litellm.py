"""Any provider's chat model, through litellm."""

import importlib
import logging
import os
import re
from functools import cache
from typing import Any

from frontdesk.adapters.models import completions, constrained, failures, setup, wire
from frontdesk.adapters.models.attempt import Attempt
from frontdesk.ports.errors import SetupError
from frontdesk.ports.model import ModelAnswer, ModelError, ModelRequest

# Checked as soon as a model is named. Other providers' keys are checked once litellm is loaded.
_KEY_VARIABLES = {
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    "gemini": ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    "openai": ("OPENAI_API_KEY",),
}
_SIGN_IN_OTHERWISE = ("azure", "azure_ai")
_NO_KEY = "no-key"  # a server of one's own needs none, but clients insist
_STATUSES_NEVER_GUESSED = (401, 429, 502, 503)  # gateways report these in the body of an HTTP 200
_DEFAULTS = {"max_tokens": completions.MOST_TOKENS, "drop_params": True}
_NO_RETRIES = {"num_retries": 0, "max_retries": 0}  # they would overrun the turn; `Fallback` retries


class LiteLLM(Attempt):
    """One attempt at one model, named "provider/model". Wrap it in `Fallback` for retries.

    With `tools=False` the model writes its calls as constrained JSON. `options` go to `litellm.completion`.
    """

    def __init__(
        self,
        name: str,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        tools: bool = True,
        **options: Any,
    ) -> None:
        provider, _, model = (f"openai/{name}" if base_url and "/" not in name else name).partition("/")
        if not (provider and model):
            example = "anthropic/claude-haiku-4-5"
            raise SetupError("bad_model", f"Name the model {name!r} with its provider, like {example}.")
        setup.require_extra("litellm", "litellm", name)
        setup.check_url(name, base_url)
        if options.get("stream"):
            raise SetupError("bad_option", f"{name}: leave out `stream`. The desk needs the whole answer.")
        if provider == "ollama":
            options = {"reasoning_effort": "none"} | options  # or a model that can think does, at length
            # litellm's own routes to Ollama imitate tool calls, or block the event loop to look the model up.
            provider, base_url = "openai", _ollama_url(base_url)
            api_key = api_key or os.environ.get("OLLAMA_API_KEY") or _NO_KEY
        elif (
            provider == "openai" and base_url and not re.match(r"https://(\w+\.)?api\.openai\.com/", base_url)
        ):
            api_key = api_key or os.environ.get("FRONTDESK_MODEL_KEY") or _NO_KEY  # never OpenAI's own
        self.name = name
        self._provider = provider
        self._calls_tools = tools
        self._litellm: Any = None
        # Hosted models may reject a temperature; local servers default to one too high for reading.
        # A model that thinks at temperature 0 can repeat itself without end.
        effort = options.get("reasoning_effort", "none")
        steady: dict[str, Any] = {"temperature": 0} if base_url and effort == "none" else {}
        if base_url and provider == "openai" and options.get("reasoning_effort"):
            steady["allowed_openai_params"] = ["reasoning_effort"]  # dropped for a model that litellm lacks
        thinking = options.get("thinking") or {"type": "disabled"}
        self._claude_thinks = "claude" in name and (
            effort not in (None, "none") or thinking != {"type": "disabled"}
        )
        if self._claude_thinks:
            steady["max_tokens"] = None  # it must be above the budget for thinking, and litellm makes it so
        client = options.get("client")
        self._is_async = None if client is None else _is_async(client)
        self._options: dict[str, Any] = _DEFAULTS | steady | options | _NO_RETRIES
        self._options["model"] = f"{provider}/{model}"
        self._options["api_base"] = base_url or options.get("api_base")
        self._options["api_key"] = api_key or self._stand_in_key()

    @classmethod
    def named(cls, name: str, base_url: str | None = None) -> "LiteLLM":
        """As a user writes it: "json:" before the name asks for constrained JSON, and options follow "?"."""
        name, tools, options = setup.parse_name(name)
        return cls(name, base_url=base_url, tools=tools, **options)

    def warm_up(self) -> None:
        """Load litellm, which takes seconds. Otherwise the first request does, before its timeout starts."""
        if self._litellm is None:
            litellm = _load()
            self._check_provider(litellm)
            self._litellm = litellm

    async def awarm_up(self) -> None:
        import asyncio  # slow to import, and most programs never get here

        if self._litellm is None:
            await asyncio.to_thread(self.warm_up)

    def complete(self, request: ModelRequest) -> ModelAnswer:
        self.warm_up()
        return super().complete(request)

    async def acomplete(self, request: ModelRequest) -> ModelAnswer:
        await self.awarm_up()
        return await super().acomplete(request)

    def _send(self, request: ModelRequest) -> Any:
        if self._is_async:
            return super()._send(request)
        return self._litellm.completion(**self._arguments(request))

    async def _asend(self, request: ModelRequest) -> Any:
        if self._is_async is False:
            return await super()._asend(request)
        return await self._litellm.acompletion(**self._arguments(request))

    def _stand_in_key(self) -> str | None:
        """None where litellm will find the key itself."""
        variables = _KEY_VARIABLES.get(self._provider)
        if variables is None or setup.key_is_set(variables):
            return None
        if self._options["api_base"] or setup.is_openai_client(self._options.get("client")):
            return _NO_KEY
        raise setup.missing_key(self.name, variables[0])

    def _check_provider(self, litellm: Any) -> None:
        model, base_url, key = (self._options[option] for option in ("model", "api_base", "api_key"))
        try:
            litellm.get_llm_provider(model, api_base=base_url)
        except litellm.BadRequestError:
            message = f"litellm knows no provider {self._provider!r}. For a server of your own, use openai/."
            raise SetupError("bad_model", message) from None
        if not (key or base_url or self._provider in _SIGN_IN_OTHERWISE):
            for variable in litellm.validate_environment(model)["missing_keys"]:
                if variable.endswith("_API_KEY"):
                    raise setup.missing_key(self.name, variable)

    def _arguments(self, request: ModelRequest) -> dict[str, Any]:
        knows_strict = self._provider in ("openai", "azure")
        form = completions.arguments(request, calls_tools=self._calls_tools, knows_strict=knows_strict)
        if "claude" in self.name:
            wire.mark_cacheable(form["messages"])
            if "response_format" in form:
                form["response_format"] = constrained.response_format(request.tools, is_flat=True)
            elif request.tools and self._claude_thinks:
                form["tool_choice"] = "auto"  # a forced call is refused
        return form | self._options | {"messages": form["messages"], "timeout": request.timeout}

    def _answer(self, request: ModelRequest, response: Any) -> ModelAnswer:
        dollars = response._hidden_params.get("response_cost") or 0  # litellm's documented place for it
        as_json = bool(request.tools) and not self._calls_tools
        return completions.answer(self.name, response, as_json=as_json, dollars=dollars)

    def _diagnose(self, error: Exception) -> ModelError:
        """litellm reports a dead connection, or an answer it cannot parse, as HTTP 500."""
        return failures.diagnose(self.name, error, _STATUSES_NEVER_GUESSED)


def _is_async(client: object) -> bool:
    """`AsyncOpenAI`, or litellm's `AsyncHTTPHandler`."""
    return any(kind.__name__.startswith("Async") for kind in type(client).__mro__)


def _ollama_url(base_url: str | None) -> str:
    root = base_url or os.environ.get("OLLAMA_API_BASE") or "http://localhost:11434"
    return root.rstrip("/").removesuffix("/v1") + "/v1"


@cache
def _load() -> Any:
    """litellm, made to fetch nothing by itself and to leave stdout to the program."""
    for bundled in ("LITELLM_LOCAL_MODEL_COST_MAP", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"):
        os.environ.setdefault(bundled, "True")
    log = logging.getLogger("LiteLLM")
    if log.level == logging.NOTSET:
        log.setLevel(logging.WARNING)  # below that it logs whole prompts
    litellm: Any = importlib.import_module("litellm")
    litellm.suppress_debug_info = True
    log.handlers = [handler for handler in log.handlers if not type(handler).__module__.startswith("litellm")]
    return litellm

"""TypeSafe's Jev, a model made for typed questions, through its makers' SDK."""

import importlib
from typing import Any

from frontdesk.adapters.models import failures, setup
from frontdesk.adapters.models.deadline import within
from frontdesk.ports.decisions import (
    Choice,
    Chosen,
    DecisionAnswer,
    DecisionRequest,
    Judgement,
    Likelihood,
    Query,
    Score,
    Scored,
    YesNo,
    check_answers,
)
from frontdesk.ports.errors import SetupError
from frontdesk.ports.model import ModelError, Spend

_KEY_VARIABLE = "TYPESAFE_API_KEY"


class Jev:
    """One attempt at Jev. Wrap it in `FallbackDecisions` for retries. `options` go to the SDK's clients."""

    def __init__(
        self,
        model: str | None = None,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        **options: Any,
    ) -> None:
        self.name = f"jev/{model}" if model else "jev"
        setup.require_extra("jev", "typesafe_sdk", self.name)
        setup.check_url(self.name, base_url)
        if not (api_key or setup.key_is_set([_KEY_VARIABLE])):
            raise setup.missing_key(self.name, _KEY_VARIABLE)
        self._options = options | {"model": model, "base_url": base_url, "api_key": api_key or None}
        self._sdk: Any = None
        self._client: Any = None
        self._loop_and_client: tuple[object, Any] = (None, None)

    def __repr__(self) -> str:
        return f"Jev({self.name!r})"

    def warm_up(self) -> None:
        """Load the SDK. Otherwise the first request does, before its timeout starts."""
        if self._client is None:
            self._sdk = importlib.import_module("typesafe_sdk")
            self._client = self._connect(self._sdk.TypeSafeClient)

    async def awarm_up(self) -> None:
        import asyncio  # slow to import, and most programs never get here

        if self._client is None:
            await asyncio.to_thread(self.warm_up)

    def decide(self, request: DecisionRequest) -> DecisionAnswer:
        self.warm_up()
        try:
            response = within(request.timeout, lambda: _send(self._client, request))
        except (TimeoutError, self._sdk.TypeSafeError) as error:
            raise self._diagnose(error) from None
        return _answer(request, response)

    async def adecide(self, request: DecisionRequest) -> DecisionAnswer:
        import asyncio

        await self.awarm_up()
        loop, client = self._loop_and_client
        if loop is not asyncio.get_running_loop():  # connections belong to the loop that opened them
            client = self._connect(self._sdk.AsyncTypeSafeClient)
            self._loop_and_client = (asyncio.get_running_loop(), client)
        try:
            response = await asyncio.wait_for(_send(client, request), request.timeout)
        except (TimeoutError, self._sdk.TypeSafeError) as error:
            raise self._diagnose(error) from None
        return _answer(request, response)

    def _connect(self, client_class: Any) -> Any:
        try:
            return client_class(**self._options | {"retry": self._sdk.RetryPolicy(max_retries=0)})
        except self._sdk.TypeSafeError as error:
            raise SetupError("bad_option", f"{self.name}: {error}") from None

    def _diagnose(self, error: Any) -> ModelError:
        if isinstance(error, TimeoutError):
            return failures.timed_out(self.name)
        if isinstance(error, ConnectionError):
            return failures.unreachable(self.name)
        if isinstance(error, self._sdk.TypeSafeAPIError) and error.status >= 300:
            return failures.refused(self.name, error.status, error.headers)
        return failures.unusable(self.name, error)


def _send(client: Any, request: DecisionRequest) -> Any:
    questions = {name: _wire_question(question) for name, question in request.questions.items()}
    return client.system_one(request.situation, questions, timeout=request.timeout)


def _wire_question(question: Query) -> dict[str, Any]:
    match question:
        case Choice(text, options):
            return {"type": "choice", "instructions": text, "criteria": dict(options)}
        case Score(text, levels):
            return {"type": "score", "instructions": text, "criteria": list(levels)}
        case YesNo(text):
            return {"type": "noul", "instructions": text}


def _answer(request: DecisionRequest, response: Any) -> DecisionAnswer:
    judgements: dict[str, Judgement] = {
        **{name: Chosen(a.choice, a.probabilities, a.confidence) for name, a in response.choices.items()},
        **{name: Scored(a.score, a.confidence) for name, a in response.scores.items()},
        **{name: Likelihood(a.noul) for name, a in response.nouls.items()},
    }
    usage = response.usage
    answer = DecisionAnswer(judgements, Spend(1, usage.input_tokens or 0, usage.output_tokens or 0))
    check_answers(request, answer)
    return answer

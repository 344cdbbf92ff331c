"""Retries and fallback inside one deadline, for chat models and decision providers alike."""

import logging
import random
import time
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from attrs import astuple, evolve, frozen

from frontdesk.adapters.models.breaker import Breaker
from frontdesk.adapters.models.clients import adapted
from frontdesk.flows.engine.driver import call, run_async, run_sync
from frontdesk.flows.engine.gateway import as_model_error, check_form, warm
from frontdesk.ports.decisions import DecisionAnswer, DecisionRequest
from frontdesk.ports.errors import SetupError
from frontdesk.ports.model import ModelAnswer, ModelError, ModelRequest, ModelSpec, Spend

log = logging.getLogger("frontdesk.models")

Request = TypeVar("Request", ModelRequest, DecisionRequest)
Answer = TypeVar("Answer", ModelAnswer, DecisionAnswer)


@frozen
class Retry:
    """The retry and circuit-breaker policy for each provider. Times are in seconds.

    The wait between attempts doubles from `first_wait` to `longest_wait`, and jitter takes off up to half.
    After `trip_after` retryable failures in a row, the provider is skipped for `first_rest`. Each failed
    probe doubles that pause, up to `longest_rest`.
    """

    attempts: int = 3  # in one request
    first_wait: float = 0.5
    longest_wait: float = 4.0
    trip_after: int = 3  # failed attempts in a row, over all requests
    first_rest: float = 30.0
    longest_rest: float = 300.0

    def __attrs_post_init__(self) -> None:
        if min(self.attempts, self.trip_after) < 1 or not all(value >= 0 for value in astuple(self)):
            raise SetupError("bad_retry", f"Counts must be 1 or more, and times 0 or more: {self}.")


class Timer:
    """Time and chance. A test passes its own, and does not wait."""

    def now(self) -> float:
        return time.monotonic()

    def jitter(self) -> float:
        """From 0 to 1."""
        return random.random()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def asleep(self, seconds: float) -> None:
        import asyncio  # slow to import, and most programs never get here

        await asyncio.sleep(seconds)


@frozen
class _Line:
    name: str
    ask: Callable[[Any], Any]
    breaker: Breaker


class Failover(Generic[Request, Answer]):
    """Providers in order of preference. A subclass names the method that asks one."""

    _method: str

    def __init__(self, providers: Sequence[object], retry: Retry | None, timer: Timer | None) -> None:
        if not providers:
            raise SetupError("bad_model", "A fallback list needs at least one provider.")
        self._providers = tuple(providers)
        self._retry = retry or Retry()
        self._timer = timer or Timer()
        self._lines = [self._line(provider) for provider in providers]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"

    @property
    def name(self) -> str:
        return ", ".join(line.name for line in self._lines)

    def warm_up(self) -> None:
        """Load the providers' libraries. Otherwise the first request does, before its timeout starts."""
        run_sync(self._warm_up())

    async def awarm_up(self) -> None:
        await run_async(self._warm_up())

    async def _warm_up(self) -> None:
        for provider in self._providers:
            await warm(provider)

    def _line(self, provider: object) -> _Line:
        kind, retry = type(provider).__name__, self._retry
        if not hasattr(provider, self._method):
            raise SetupError("bad_model", f"A provider needs a `{self._method}` method; {kind} has none.")
        breaker = Breaker(retry.trip_after, retry.first_rest, retry.longest_rest)
        return _Line(getattr(provider, "name", kind), getattr(provider, self._method), breaker)

    async def _ask(self, request: Request) -> Answer:
        await self._warm_up()
        deadline = self._timer.now() + request.timeout
        errors: list[ModelError] = []
        for place, line in enumerate(self._lines):
            now = self._timer.now()
            sharers = 1 + sum(not later.breaker.is_resting(now) for later in self._lines[place + 1 :])
            answer = await self._persist(line, request, now + (deadline - now) / sharers, errors)
            if answer is not None:
                return answer
        if errors:
            raise _all_failed(errors)
        if request.timeout <= 0:
            raise ModelError("timeout", f"No time was left to ask {self.name}.", spend=Spend())
        raise ModelError("resting", f"Not asked, after recent failures: {self.name}.", spend=Spend())

    async def _persist(
        self, line: _Line, request: Request, until: float, errors: list[ModelError]
    ) -> Answer | None:
        """Try one provider for its share of the time, adding each failure to `errors`."""
        for attempt in range(1, self._retry.attempts + 1):
            now = self._timer.now()
            if now >= until or not line.breaker.admit(now):
                break
            try:
                answer: Answer = await call(line.ask, evolve(request, timeout=until - now))
                if isinstance(request, ModelRequest):
                    check_form(request, answer, line.name)
                answer = evolve(answer, spend=_spent(errors) + answer.spend)
            except Exception as raised:
                error = as_model_error(raised, line.name)
                log.warning("Attempt %d at %s failed (%s): %s", attempt, line.name, error.code, error)
                errors.append(error)
                wait = self._wait_after(error, line.breaker, attempt, until)
                if wait is None:
                    break
                await call(self._timer.sleep, wait)
            else:
                line.breaker.answered()
                return answer
        return None

    def _wait_after(self, error: ModelError, breaker: Breaker, attempt: int, until: float) -> float | None:
        """Tell the breaker, and give the seconds before the next attempt, or None to move on."""
        if not error.retryable:
            breaker.answered()  # it is up; one customer's refused message must not shut out the others
            return None
        now, retry = self._timer.now(), self._retry
        breaker.failed(now)
        backoff = min(retry.first_wait * 2.0 ** (attempt - 1), retry.longest_wait)
        wait = max(backoff * (1 + self._timer.jitter()) / 2, error.retry_after or 0)
        if attempt < retry.attempts and now + wait < until and not breaker.is_resting(now + wait):
            return wait
        if error.retry_after:
            breaker.hold(now, error.retry_after)
        return None


def _spent(errors: Sequence[ModelError]) -> Spend:
    return sum((error.spend for error in errors), Spend())


def _all_failed(errors: Sequence[ModelError]) -> ModelError:
    last, message = errors[-1], " ".join(dict.fromkeys(error.message for error in errors))
    spend = _spent(errors)
    return ModelError(last.code, message, retryable=last.retryable, retry_after=last.retry_after, spend=spend)


class Fallback(Failover[ModelRequest, ModelAnswer]):
    """Asks each model in turn, with retries, inside the request's timeout. Every attempt's spend counts."""

    _method = "complete"

    def __init__(self, *models: ModelSpec, retry: Retry | None = None, timer: Timer | None = None) -> None:
        super().__init__([adapted(model) for model in models], retry, timer)

    def complete(self, request: ModelRequest) -> ModelAnswer:
        return run_sync(self._ask(request))

    async def acomplete(self, request: ModelRequest) -> ModelAnswer:
        return await run_async(self._ask(request))

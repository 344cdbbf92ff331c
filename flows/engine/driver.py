"""Code that does I/O is written once, as an `async def` that awaits only `call`, and run by either driver."""

import os
from collections.abc import Awaitable, Callable, Coroutine, Generator
from contextvars import copy_context
from functools import cache, partial
from types import CoroutineType, coroutine
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, overload

from frontdesk.ports.errors import SetupError

if TYPE_CHECKING:
    from concurrent.futures import Executor

THREADS = 40  # for ports that block; asyncio's own pool has six on two cores, and the host uses it too

P = ParamSpec("P")
T = TypeVar("T")


class _Call(tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]]):
    __slots__ = ()


@overload
def call(
    function: Callable[P, Coroutine[Any, Any, T]], *args: P.args, **kwargs: P.kwargs
) -> Awaitable[T]: ...
@overload
def call(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Awaitable[T]: ...
@coroutine
def call(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Generator[_Call, Any, Any]:
    """Have the driver call a port: `order = await call(orders.find, order_id)`."""
    return (yield _Call((function, args, kwargs)))


def run_sync(body: Coroutine[Any, Any, T]) -> T:
    """Needs no event loop, so it also works inside one."""
    resume: Callable[[Any], Any] = body.send
    value: Any = None
    try:
        while True:
            try:
                request = resume(value)
            except StopIteration as finished:
                return finished.value  # type: ignore[no-any-return]
            function, args, kwargs = _checked(request)
            try:
                resume, value = body.send, function(*args, **kwargs)
            except Exception as error:
                resume, value = body.throw, error
            if type(value) is CoroutineType:
                value.close()
                raise SetupError(
                    "async_port", f"{function.__qualname__} is async: use `await desk.asend(...)`."
                )
    finally:
        body.close()


async def run_async(body: Coroutine[Any, Any, T]) -> T:
    resume: Callable[[Any], Any] = body.send
    value: Any = None
    try:
        while True:
            try:
                request = resume(value)
            except StopIteration as finished:
                return finished.value  # type: ignore[no-any-return]
            function, args, kwargs = _checked(request)
            try:
                resume, value = body.send, await _without_blocking(function, args, kwargs)
            except Exception as error:
                resume, value = body.throw, error
    finally:
        body.close()


async def _without_blocking(
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    """Await an async method or its twin (`acomplete` for `complete`); move one that blocks to a thread."""
    import asyncio  # a third of the start-up time of a program that never needs it
    from inspect import iscoroutinefunction

    owner = getattr(function, "__self__", None)
    for candidate in (function, getattr(owner, f"a{getattr(function, '__name__', '')}", None)):
        if iscoroutinefunction(candidate):
            return await candidate(*args, **kwargs)
    if getattr(owner, "blocking", True):
        work = partial(copy_context().run, _in_a_thread, function, args, kwargs)
        result = await asyncio.get_running_loop().run_in_executor(_threads(os.getpid()), work)
    else:
        result = function(*args, **kwargs)
    return await result if type(result) is CoroutineType else result


@cache
def _threads(process: int) -> "Executor":
    """One pool for each process, since threads do not survive a fork."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(THREADS, "frontdesk")


def _in_a_thread(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    try:
        return function(*args, **kwargs)
    except StopIteration as error:  # a future cannot hold one, so whoever awaits it would wait for ever
        raise RuntimeError("A port raised StopIteration.") from error


def _checked(request: object) -> _Call:
    if type(request) is not _Call:
        raise TypeError("A flow may await only `call(...)`: write `await call(port.method, *arguments)`.")
    return request

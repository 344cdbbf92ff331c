"""A deadline for a call that a synchronous caller makes."""

import os
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextvars import copy_context
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")
_STARTING = threading.Lock()


def within(seconds: float, work: Callable[[], T]) -> T:
    """Return what `work` does, or raise `TimeoutError` and leave it to end by itself.

    An HTTP client's timeout bounds each read, not the whole answer, and a busy provider may send blank
    lines for minutes to keep the connection open.
    """
    outcome: Future[T] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=(attempt,), name="frontdesk-model", daemon=True).start()
    return outcome.result(seconds)


def on_shared_loop(seconds: float, work: Coroutine[Any, Any, T]) -> T:
    """An async client's connections belong to the loop that opened them, so every call uses the same one."""
    import asyncio  # slow to import, and most programs never get here

    with _STARTING:
        loop = _loop_of(os.getpid())
    return asyncio.run_coroutine_threadsafe(asyncio.wait_for(work, seconds), loop).result()


@cache
def _loop_of(process: int) -> Any:
    """A forked worker inherits the loop but not its thread, so it starts its own."""
    import asyncio

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="frontdesk-model-loop", daemon=True).start()
    return loop

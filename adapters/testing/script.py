"""What a scripted model and scripted decisions share: entries played in order, and held to account."""

import sys
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, Generic, Self, TypeVar

from attrs import field, frozen
from attrs.validators import ge

from frontdesk.ports.decisions import DecisionRequest
from frontdesk.ports.errors import SetupError
from frontdesk.ports.model import ModelError, ModelRequest, ScriptError as ScriptError

Request = TypeVar("Request", ModelRequest, DecisionRequest)
Answer = TypeVar("Answer")


@frozen
class Delay:
    """An entry that comes after so many real seconds, or times out if the request allows fewer."""

    seconds: float = field(validator=ge(0))
    then: object = ""


class Script(ABC, Generic[Request, Answer]):
    """Safe to share between threads and tasks: each entry is played once."""

    def __init__(self, *script: object, record: bool = True) -> None:
        self.requests: list[Request] = []
        self._record = record
        self._overrun: str | None = None
        self._function: Callable[[Request], object] | None = None
        if len(script) == 1 and callable(script[0]) and not isinstance(script[0], type):
            self._function, script = script[0], ()
        self._length = len(script)
        self._left = deque(map(self._cue, script))
        self._origin = _caller()

    def __repr__(self) -> str:
        return f"the {type(self).__name__} of {self._origin}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:  # a test that has already failed leaves its script unused, and that is no news
            self.check()

    def check(self) -> None:
        """Raise `ScriptError` if the script ran out, even where that was swallowed, or is not used up."""
        if self._overrun is not None:
            raise ScriptError(self._overrun)
        if self._left:
            used = self._length - len(self._left)
            raise ScriptError(
                f"Only {used} of the {self._length} entries in {self!r} were used. Entry {used + 1} is "
                f"{self._left[0][1]!r}. Where the rules are sure, a desk calls no model."
            )

    @abstractmethod
    def _prepared(self, entry: object) -> Any:
        """An entry in the form that `_answer` takes, or None if it is of no known kind."""

    @abstractmethod
    def _answer(self, prepared: Any, request: Request) -> Answer: ...

    @abstractmethod
    def _describe(self, request: Request) -> str: ...

    def _play(self, request: Request) -> Answer:
        wait, entry = self._next(request)
        if wait:
            time.sleep(wait)
        return self._delivered(entry, request)

    async def _aplay(self, request: Request) -> Answer:
        wait, entry = self._next(request)
        if wait:
            import asyncio  # slow to import, and already loaded wherever this runs

            await asyncio.sleep(wait)
        return self._delivered(entry, request)

    def _delivered(self, entry: object, request: Request) -> Answer:
        if isinstance(entry, BaseException):
            raise entry
        return self._answer(entry, request)

    def _next(self, request: Request) -> tuple[float, object]:
        if self._record:
            self.requests.append(request)
        wait, entry = self._pop(request) if self._function is None else self._cue(self._function(request))
        if wait > request.timeout:
            message = f"The scripted answer takes {wait:g} s, which is more than the request allows."
            return max(request.timeout, 0), ModelError("timeout", message, retryable=True)
        return wait, entry

    def _pop(self, request: Request) -> tuple[float, object]:
        try:
            return self._left.popleft()
        except IndexError:
            message = f"All {self._length} entries in {self!r} are used, and {self._describe(request)}."
            self._overrun = self._overrun or message
            raise ScriptError(message) from None

    def _cue(self, entry: object) -> tuple[float, object]:
        """The seconds to wait, and what follows."""
        if isinstance(entry, Delay):
            wait, then = self._cue(entry.then)
            return entry.seconds + wait, then
        prepared = entry if isinstance(entry, BaseException) else self._prepared(entry)
        if prepared is None:
            raise SetupError("bad_script", f"A {type(self).__name__} cannot play {entry!r}.")
        return 0, prepared


def listed(entry: object) -> Sequence[object]:
    return entry if isinstance(entry, list | tuple) else (entry,)


def _caller() -> str:
    """The first line outside the kit: where the script was written."""
    frame = sys._getframe(1)
    while frame.f_back is not None and frame.f_globals.get("__name__", "").startswith(__package__):
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"

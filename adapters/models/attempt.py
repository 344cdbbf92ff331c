"""One attempt at a model, through a library that blocks, is async, or both."""

from abc import ABC, abstractmethod
from typing import Any

from frontdesk.adapters.models import failures
from frontdesk.adapters.models.deadline import on_shared_loop, within
from frontdesk.ports.model import ModelAnswer, ModelError, ModelRequest


class Attempt(ABC):
    """Holds the library to the request's timeout, and turns whatever it raises into a `ModelError`.

    A subclass overrides `_send`, `_asend` or both: each does by default what the other does.
    """

    name: str

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"

    def complete(self, request: ModelRequest) -> ModelAnswer:
        try:
            return self._answer(request, within(request.timeout, lambda: self._send(request)))
        except ModelError:
            raise
        except Exception as error:
            raise self._diagnose(error) from None

    async def acomplete(self, request: ModelRequest) -> ModelAnswer:
        import asyncio  # slow to import, and most programs never get here

        try:
            return self._answer(request, await asyncio.wait_for(self._asend(request), request.timeout))
        except ModelError:
            raise
        except Exception as error:
            raise self._diagnose(error) from None

    def _send(self, request: ModelRequest) -> Any:
        return on_shared_loop(request.timeout, self._asend(request))

    async def _asend(self, request: ModelRequest) -> Any:
        import asyncio

        return await asyncio.to_thread(within, request.timeout, lambda: self._send(request))

    @abstractmethod
    def _answer(self, request: ModelRequest, response: Any) -> ModelAnswer: ...

    def _diagnose(self, error: Exception) -> ModelError:
        return failures.diagnose(self.name, error)

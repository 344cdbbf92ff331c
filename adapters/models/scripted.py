"""A chat model that plays a script."""

from frontdesk.adapters.testing.script import Script, listed
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.tools import as_data
from frontdesk.ports.codec import to_json
from frontdesk.ports.model import ModelAnswer, ModelRequest, ToolCall


class ScriptedModel(Script[ModelRequest, ModelAnswer]):
    """`ScriptedModel(Aside("help"), ToolCall("agree", "{"), ModelError("down", "Down."))`: one entry a call.

    An entry is a `Command`, a `ToolCall`, a list of them, text, a `ModelAnswer`, an exception to raise, or
    a `Delay`. In place of a script, one function may make the entry from each request. `requests` holds what
    was asked, unless `record` is false. As a context manager, it checks that the script was played exactly.
    """

    def complete(self, request: ModelRequest) -> ModelAnswer:
        return self._play(request)

    async def acomplete(self, request: ModelRequest) -> ModelAnswer:
        return await self._aplay(request)

    def _prepared(self, entry: object) -> ModelAnswer | None:
        if isinstance(entry, ModelAnswer):
            return entry
        if isinstance(entry, str):
            return ModelAnswer(entry)
        calls = [_as_call(one) for one in listed(entry) if isinstance(one, Command | ToolCall)]
        return ModelAnswer(calls=tuple(calls)) if len(calls) == len(listed(entry)) else None

    def _answer(self, prepared: ModelAnswer, request: ModelRequest) -> ModelAnswer:
        return prepared

    def _describe(self, request: ModelRequest) -> str:
        last = request.messages[-1].text if request.messages else ""
        return f"it was asked to {request.purpose} {last}"


def _as_call(entry: Command | ToolCall) -> ToolCall:
    """A command goes through JSON, so that it is checked as a real model's call would be."""
    if isinstance(entry, ToolCall):
        return entry
    data = as_data(entry)
    return ToolCall(data["name"], to_json(data["arguments"]))

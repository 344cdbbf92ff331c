"""A chat model and a decision provider that answer from a script."""

from collections.abc import Mapping

from frontdesk.adapters.testing.script import Script, ScriptError, listed
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.tools import as_data
from frontdesk.ports.codec import to_json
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
)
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
        calls = [_as_call(part) for part in listed(entry) if isinstance(part, Command | ToolCall)]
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


class ScriptedDecisions(Script[DecisionRequest, DecisionAnswer]):
    """`ScriptedDecisions({"intent": "billing", "urgent": 0.9})`: one entry a call, as in `ScriptedModel`.

    An entry maps each question's name to its `Judgement`, or for short to an option, a score or the
    likelihood of a yes, given with full confidence. It may also be a `DecisionAnswer`, an exception or a
    `Delay`.
    """

    def decide(self, request: DecisionRequest) -> DecisionAnswer:
        return self._play(request)

    async def adecide(self, request: DecisionRequest) -> DecisionAnswer:
        return await self._aplay(request)

    def _prepared(self, entry: object) -> object:
        return entry if isinstance(entry, DecisionAnswer | Mapping) else None

    def _answer(
        self, prepared: DecisionAnswer | Mapping[str, object], request: DecisionRequest
    ) -> DecisionAnswer:
        if isinstance(prepared, DecisionAnswer):
            return prepared
        questions = request.questions
        return DecisionAnswer(
            {name: self._judged(name, given, questions) for name, given in prepared.items()}
        )

    def _judged(self, name: str, value: object, questions: Mapping[str, Query]) -> Judgement:
        match questions.get(name), value:
            case _, Chosen() | Scored() | Likelihood() as judgement:
                return judgement
            case Choice(), str(option):
                return Chosen(option, {option: 1.0}, 1.0)
            case Score(), int() | float() as score:
                return Scored(float(score), 1.0)
            case YesNo(), int() | float() as yes:
                return Likelihood(float(yes))
        raise ScriptError(f"{name} = {value!r}, in {self!r}, answers none of {dict(questions)}.")

    def _describe(self, request: DecisionRequest) -> str:
        return f"it was asked {', '.join(request.questions)} about {request.situation}"

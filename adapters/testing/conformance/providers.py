"""The `Model` and `Decisions` ports. A subclass sets its adapter before a provider that it has faked."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from threading import Thread
from typing import Any, ClassVar

import pytest
from attrs import evolve

from frontdesk.flows.engine.driver import call, run_async
from frontdesk.ports.decisions import (
    Choice,
    Chosen,
    DecisionAnswer,
    DecisionRequest,
    Decisions,
    Likelihood,
    Score,
    Scored,
    YesNo,
    check_answers,
)
from frontdesk.ports.model import ChatMessage, Model, ModelAnswer, ModelError, ModelRequest, Tool, ToolCall

PRIVATE = "ada.private@example.com"
_ROOM = Tool("set_room", "The room wanted.", {"type": "object", "properties": {"room": {"type": "string"}}})
_SUITE = ToolCall("set_room", '{"room": "suite é"}', "call1")
READING = ModelRequest(
    (
        ChatMessage("system", "Read the message."),
        ChatMessage("user", "A single."),
        ChatMessage("assistant", "", (ToolCall("set_room", '{"room": "single"}', "call0"),)),
        ChatMessage("tool", "Noted.", call_id="call0"),
        ChatMessage("user", f"No, a suite. I am {PRIVATE}."),
    ),
    (_ROOM, Tool("agree", "A yes.", {"type": "object", "properties": {}})),
)
QUESTIONS = DecisionRequest(
    f"{PRIVATE} wrote: somewhere cheaper, please.",
    {
        "topic": Choice("What is it about?", {"dates": "when to stay", "the budget": "what to pay"}),
        "clarity": Score("How clear is it?", ("unclear", "fair", "clear")),
        "polite": YesNo("Is it polite?"),
    },
)
JUDGED = DecisionAnswer(
    {
        "topic": Chosen("the budget", {"dates": 0.25, "the budget": 0.75}, 0.75),
        "clarity": Scored(2.0, 1.0),
        "polite": Likelihood(0.9),
    }
)


class _Provider:
    """What the two ports have in common. Each request is made as `send` makes it, and as `asend` does."""

    patience: ClassVar[float] = 20.0  # seconds, after which an adapter is taken to ignore its timeout
    _method: ClassVar[str]
    _request: ClassVar[ModelRequest | DecisionRequest]

    @pytest.fixture
    def failing(self) -> Model | Decisions:
        """Its provider refuses every request."""
        raise NotImplementedError

    @pytest.fixture
    def silent(self) -> Model | Decisions:
        """Its provider takes every request, and does not answer."""
        raise NotImplementedError

    def test_a_failure_is_a_model_error_without_the_customers_words(self, failing: object) -> None:
        for ask in self._ways(failing):
            with pytest.raises(ModelError) as raised:
                ask(self._request)
            assert raised.value.code
            assert PRIVATE not in raised.value.message

    def test_silence_ends_at_the_requests_timeout(self, silent: object) -> None:
        for ask in self._ways(silent):
            with pytest.raises(ModelError):
                self._within_patience(ask, evolve(self._request, timeout=0.05))

    def _ways(self, adapter: object) -> list[Callable[[Any], Any]]:
        ask = getattr(adapter, self._method)

        async def turn(request: object) -> Any:
            return await call(ask, request)

        return [ask, lambda request: asyncio.run(run_async(turn(request)))]

    def _within_patience(self, ask: Callable[[Any], Any], request: object) -> None:
        ended: Future[object] = Future()

        def wait() -> None:
            try:
                ended.set_result(ask(request))
            except Exception as error:
                ended.set_exception(error)

        thread = Thread(target=wait, daemon=True)  # one that hangs must not hold up the run
        thread.start()
        thread.join(self.patience)
        assert ended.done(), "The adapter is still waiting, long after the request's timeout."
        ended.result()


Answering = Callable[[ModelAnswer], Model]


class ModelConformance(_Provider):
    """Checks a `Model`: answers pass unchanged, errors hide the customer's words, and timeouts hold.

    Subclass it as `TestMyModel`, with the fixtures `answering`, `failing` and `silent`.
    """

    _method, _request = "complete", READING

    @pytest.fixture
    def answering(self) -> Answering:
        """Makes the adapter, with a provider that answers every request with this text or these calls."""
        raise NotImplementedError

    def test_tool_calls_come_back_in_order_with_json_arguments(self, answering: Answering) -> None:
        for ask in self._ways(answering(ModelAnswer(calls=(_SUITE, ToolCall("agree", "{}", "call2"))))):
            made = [(call.name, json.loads(call.arguments)) for call in ask(READING).calls]
            assert made == [("set_room", {"room": "suite é"}), ("agree", {})]

    def test_text_comes_back_as_it_was_written(self, answering: Answering) -> None:
        text = 'It is "€1.289,00".\n日本語 😀'
        for ask in self._ways(answering(ModelAnswer(text))):
            answer = ask(ModelRequest(READING.messages[:2], purpose="rephrase"))
            assert (answer.text, answer.calls) == (text, ())

    def test_broken_arguments_are_passed_on_or_refused_but_never_mended(self, answering: Answering) -> None:
        broken = evolve(_SUITE, arguments='{"room": "sui')
        for ask in self._ways(answering(ModelAnswer(calls=(broken,)))):
            with suppress(ModelError):
                assert [call.arguments for call in ask(READING).calls] == [broken.arguments]

    def test_each_call_is_counted_so_that_a_cap_can_hold(self, answering: Answering) -> None:
        for ask in self._ways(answering(ModelAnswer(calls=(_SUITE,)))):
            assert ask(READING).spend.calls == 1


Judging = Callable[[DecisionAnswer], Decisions]


class DecisionsConformance(_Provider):
    """Checks a `Decisions` provider, as `ModelConformance` checks a chat model.

    Subclass it as `TestMyDecisions`, with the fixtures `answering`, `failing` and `silent`.
    """

    _method, _request = "decide", QUESTIONS

    @pytest.fixture
    def answering(self) -> Judging:
        """Makes the adapter, with a provider that answers every request with these judgements."""
        raise NotImplementedError

    def test_each_question_gets_its_own_answer_of_its_own_kind(self, answering: Judging) -> None:
        for ask in self._ways(answering(JUDGED)):
            answer = ask(QUESTIONS)
            check_answers(QUESTIONS, answer)
            topic, clarity, polite = (answer.answers[name] for name in QUESTIONS.questions)
            assert topic.option == "the budget"
            assert (topic.probabilities["dates"], clarity.score, polite.yes) == pytest.approx((0.25, 2, 0.9))

    def test_an_answer_that_the_provider_left_out_is_not_made_up(self, answering: Judging) -> None:
        partial = DecisionAnswer({name: JUDGED.answers[name] for name in ("topic", "clarity")})
        for ask in self._ways(answering(partial)):
            with suppress(ModelError):
                assert "polite" not in ask(QUESTIONS).answers

    def test_each_call_is_counted_so_that_a_cap_can_hold(self, answering: Judging) -> None:
        for ask in self._ways(answering(JUDGED)):
            assert ask(QUESTIONS).spend.calls == 1

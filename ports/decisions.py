"""Typed questions about a situation, with calibrated answers."""

from collections.abc import Mapping
from typing import Protocol

from attrs import field, frozen

from frontdesk.ports.model import ONE_CALL, ModelError, Spend


@frozen
class Choice:
    """A question that is answered with one of several options."""

    question: str
    options: Mapping[str, str]  # each option, and what it means
    # Situations in which each option is right, for a provider that goes by likeness. Others ignore them.
    examples: Mapping[str, tuple[str, ...]] = field(factory=dict, kw_only=True, eq=False, repr=False)


@frozen
class Score:
    """A question that is answered with a point on a scale."""

    question: str
    levels: tuple[str, ...]  # what 0, 1, 2... mean


@frozen
class YesNo:
    """A question that is answered with the probability of a yes."""

    question: str


@frozen
class Chosen:
    """The answer to a `Choice`, with each option's probability."""

    option: str
    probabilities: Mapping[str, float]
    confidence: float


@frozen
class Scored:
    """The answer to a `Score`, which may lie between two levels."""

    score: float
    confidence: float


@frozen
class Likelihood:
    """The answer to a `YesNo`: the probability of a yes, from 0 to 1."""

    yes: float


Query = Choice | Score | YesNo
Judgement = Chosen | Scored | Likelihood


@frozen
class DecisionRequest:
    """Named questions about one situation. The timeout is in seconds."""

    situation: str
    questions: Mapping[str, Query]
    timeout: float = 20.0


@frozen
class DecisionAnswer:
    """The answer to each question, by its name, and what the answers cost."""

    answers: Mapping[str, Judgement]
    spend: Spend = ONE_CALL


class Decisions(Protocol):
    """A decision provider. If it also has `async def adecide`, `Desk.asend` awaits that instead.

    If it has `kinds`, a tuple of question classes, it is asked only questions of those classes.
    """

    def decide(self, request: DecisionRequest) -> DecisionAnswer:
        """Raises `ModelError`."""


def check_answers(request: DecisionRequest, answer: DecisionAnswer) -> None:
    """Raise `ModelError` unless each question has an answer of its own kind, within its range."""
    for name, question in request.questions.items():
        if not _fits(question, answer.answers.get(name)):
            raise ModelError("bad_decision", f"The answer to {name!r} does not fit it.", spend=answer.spend)


def _fits(question: Query, answer: Judgement | None) -> bool:
    match question, answer:
        case Choice(options=options), Chosen(option, probabilities, confidence):
            known = option in probabilities and probabilities.keys() <= options.keys()
            whole = abs(sum(probabilities.values()) - 1) < 0.05
            return known and whole and all(0 <= share <= 1 for share in (confidence, *probabilities.values()))
        case Score(levels=levels), Scored(score, confidence):
            return 0 <= score <= len(levels) - 1 and 0 <= confidence <= 1
        case YesNo(), Likelihood(yes):
            return 0 <= yes <= 1
    return False

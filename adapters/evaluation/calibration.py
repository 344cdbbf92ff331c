"""How often a decision provider is right when it is at least so sure."""

from collections.abc import Callable, Sequence
from time import perf_counter

from attrs import frozen

from frontdesk.adapters.evaluation.costs import Cost
from frontdesk.adapters.evaluation.situations import Answer, Situation
from frontdesk.flows.engine.driver import run_sync
from frontdesk.flows.engine.gateway import ModelGateway, warm
from frontdesk.flows.engine.settings import Settings
from frontdesk.ports.decisions import Chosen, Decisions, Judgement, Likelihood, Scored

THRESHOLDS = (0.0, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95)


@frozen
class Claim:
    """An answer, and the figure that a threshold is set on."""

    answer: Answer
    confidence: float

    @classmethod
    def of(cls, judgement: Judgement) -> "Claim":
        match judgement:
            case Chosen():
                return cls(judgement.option, judgement.confidence)
            case Scored():
                return cls(int(judgement.score + 0.5), judgement.confidence)
            case Likelihood():  # a flow goes ahead on a likely enough yes, so that is what is claimed
                return cls(True, judgement.yes)


@frozen
class Judged:
    situation: Situation
    claim: Claim | None  # None where the provider failed, or takes no such question
    cost: Cost

    @property
    def missed(self) -> bool:
        """Whether its likeliest answer is not the label."""
        if self.claim is None:
            return self.cost.failure is not None  # or else it was not asked, being of another kind
        likeliest = self.claim.confidence >= 0.5 if self.claim.answer is True else self.claim.answer
        return likeliest != self.situation.answer


@frozen
class Point:
    threshold: float
    covered: int
    right: int
    coverage: float
    accuracy: float | None  # None where nothing is covered


def judge(open_provider: Callable[[], Decisions], settings: Settings, situation: Situation) -> Judged:
    provider = open_provider()
    run_sync(warm(provider))
    gateway, started = ModelGateway(settings, provider), perf_counter()
    answers = run_sync(gateway.judge(situation.text, {situation.name: situation.question}))
    cost = Cost(gateway.usage.total, perf_counter() - started, next(iter(gateway.faults), None))
    return Judged(situation, None if answers is None else Claim.of(answers[situation.name]), cost)


def curves(judged: Sequence[Judged]) -> dict[str, list[Point]]:
    """For each question, a point at each threshold."""
    questions: dict[str, list[Judged]] = {}
    for row in judged:
        questions.setdefault(row.situation.name, []).append(row)
    return {name: [_point(asked, at) for at in THRESHOLDS] for name, asked in questions.items()}


def _point(judged: Sequence[Judged], threshold: float) -> Point:
    covered = [
        row.claim.answer == row.situation.answer
        for row in judged
        if row.claim is not None and row.claim.confidence >= threshold
    ]
    accuracy = sum(covered) / len(covered) if covered else None
    return Point(threshold, len(covered), sum(covered), len(covered) / len(judged), accuracy)

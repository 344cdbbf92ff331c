"""The local encoder as a decision provider. It picks the option whose examples a situation is like."""

import json
from collections.abc import Iterator
from math import exp

from frontdesk.adapters.local import open_local
from frontdesk.flows.engine.examples import Examples
from frontdesk.ports.decisions import Choice, Chosen, DecisionAnswer, DecisionRequest, Query
from frontdesk.ports.model import ModelError

_SHARPNESS = 7.0  # turns scores into probabilities; docs/figures.md shows how well they hold


class LocalDecisions:
    kinds = (Choice,)  # likeness cannot tell whether something is true, or how much so

    def __init__(self, spec: str = "local") -> None:
        self._scorer = open_local(spec)

    def decide(self, request: DecisionRequest) -> DecisionAnswer:
        text = _words_of(request.situation)
        return DecisionAnswer({name: self._choose(text, asked) for name, asked in request.questions.items()})

    def _choose(self, text: str, question: Query) -> Chosen:
        if not isinstance(question, Choice):
            raise ModelError("unsupported", "The local model answers only choices.")
        sets = tuple(
            Examples(None, (f"{option}: {meaning}", *question.examples.get(option, ())))
            for option, meaning in question.options.items()
        )
        weights = [exp(_SHARPNESS * score) for score in self._scorer.scores(text, sets)]
        shares = {
            option: weight / sum(weights) for option, weight in zip(question.options, weights, strict=True)
        }
        best = max(shares, key=shares.__getitem__)
        return Chosen(best, shares, shares[best])


def _words_of(situation: str) -> str:
    """Flows send JSON, whose keys and brackets would make every situation look alike."""
    try:
        return " ".join(_strings(json.loads(situation)))
    except (ValueError, RecursionError):
        return situation


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)
    else:
        yield str(value)

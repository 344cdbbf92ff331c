"""A model's opinion of whether a reply means what it should."""

from frontdesk.adapters.decisions import open_decisions
from frontdesk.flows.engine.flow import ModelSpec
from frontdesk.flows.engine.memory import as_prompt
from frontdesk.ports.decisions import DecisionRequest, Decisions, Likelihood, YesNo
from frontdesk.ports.errors import SetupError
from frontdesk.ports.model import ModelError

THRESHOLD = 0.7


class Judge:
    """Scores a reply against a scenario's `means`, from 0 to 1.

    `model` is a chat model or a decision provider, or the name of either.
    """

    def __init__(
        self,
        model: ModelSpec | Decisions | None,
        *,
        base_url: str | None = None,
        threshold: float = THRESHOLD,
        timeout: float = 120.0,
    ) -> None:
        if not model:
            raise SetupError("no_model", "The judge needs a model, and none was given.")
        if not 0 <= threshold <= 1:
            raise SetupError("bad_threshold", f"The judge's threshold goes from 0 to 1, not {threshold}.")
        self._decisions = open_decisions(model, base_url=base_url)
        self.threshold = threshold
        self._timeout = timeout

    def score(self, said: str, reply: str, means: str) -> float:
        """From 0 to 1. Raises `ModelError`."""
        situation = as_prompt({"customer": said, "desk": reply})
        question = YesNo(f"Is this true of the desk's reply? {means}")
        answer = self._decisions.decide(DecisionRequest(situation, {"means": question}, self._timeout))
        found = answer.answers.get("means")
        if not (isinstance(found, Likelihood) and 0 <= found.yes <= 1):
            raise ModelError("bad_decision", "The judge gave no score.")
        return found.yes

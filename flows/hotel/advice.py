"""The two questions put to a decision provider. With no answer, or an unsure one, code decides alone."""

from collections.abc import Mapping
from functools import cache

from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.examples import lines_of
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.engine.memory import as_prompt
from frontdesk.ports.decisions import Choice, Chosen, Likelihood, YesNo

_FAITHFUL = YesNo("Are the criteria faithful to what the guest said? A correction replaces what it corrects.")


@cache
def topic_question() -> Choice:
    return Choice(
        "Which part of a hotel search does the guest's message concern?",
        {
            "dates": "when the stay begins or ends",
            "budget": "the price per night",
            "room": "the type of room or its beds",
            "amenities": "what the hotel must offer",
            "distance": "how far from the airport or the centre",
            "other": "none of these",
        },
        examples={topic: lines_of(text) for topic, text in ENGLISH.file("examples/hotel")["topics"].items()},
    )


async def topic_of_message(errand: Errand, confidence: float) -> str | None:
    answers = await errand.judge(as_prompt({"guest": errand.said[-1]}), {"topic": topic_question()})
    answer = answers and answers["topic"]
    if isinstance(answer, Chosen) and answer.confidence >= confidence and answer.option != "other":
        return answer.option
    return None


async def is_faithful(errand: Errand, criteria: Mapping[str, object], threshold: float) -> bool:
    situation = as_prompt({"guest": errand.said, "criteria": criteria})
    answers = await errand.judge(situation, {"faithful": _FAITHFUL})
    answer = answers and answers["faithful"]
    return not isinstance(answer, Likelihood) or answer.yes >= threshold

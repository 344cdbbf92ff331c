"""A model may reword a reply. Code checks that it says the same, or sends its own text."""

import re
from functools import cache

from frontdesk.domain.currencies import SIGN_CHARACTERS
from frontdesk.flows.engine.gateway import ModelGateway
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.engine.memory import as_prompt
from frontdesk.flows.engine.settings import RewordingScores
from frontdesk.flows.text.words import word_set, words_of
from frontdesk.ports.decisions import Likelihood, Query, Score, Scored, YesNo
from frontdesk.ports.model import ChatMessage, Model

_INSTRUCTIONS = (
    "Reword this reply to a customer, warmly and briefly. Keep every name, number, date and amount as "
    "it is written, in the same order. Add no fact, figure, name or promise. Answer with the reply alone."
)
_QUESTIONS: dict[str, Query] = {
    "grounded": YesNo("Is everything in the wording supported by the original?"),
    "completeness": Score("How much of the original does the wording keep?", ("little", "most", "all")),
    "clarity": Score("How clear is the wording?", ("confusing", "adequate", "clear")),
}
_WORD = rf"[{SIGN_CHARACTERS}]?\w+(?:[-.,:/@'’]\w+)*%?"


async def reworded(text: str, model: Model, gateway: ModelGateway, review: RewordingScores | None) -> str:
    messages = (ChatMessage("system", _INSTRUCTIONS), ChatMessage("user", as_prompt({"reply": text})))
    answer = await gateway.complete(model, "rephrase", messages)
    if answer is None:
        return text
    wording = answer.text.strip()
    if not says_the_same(text, wording):
        gateway.fault("wording_refused", "The model's wording lost or added a fact.")
    elif review is not None and not await _passes(text, wording, gateway, review):
        gateway.fault("wording_refused", "The model's wording did not pass its review.")
    else:
        return wording
    return text


def says_the_same(original: str, wording: str) -> bool:
    """The same figures and names in the same order, so that no price can move to another hotel."""
    if not 0 < len(wording) <= 2 * len(original) + 200 or not wording.replace("\n", "").isprintable():
        return False
    before, after = words_of(original), words_of(wording)
    return (
        _facts(original) == _facts(wording)
        and set(ENGLISH.numbers_in(wording)) <= set(ENGLISH.numbers_in(original))
        and _listed("loaded").intersection(after) <= set(before)
        and sum(word in _listed("negations") for word in before)
        == sum(word in _listed("negations") for word in after)
    )


@cache
def _listed(name: str) -> frozenset[str]:
    return word_set(ENGLISH.file("rewording")[name])


def _facts(text: str) -> list[str]:
    return [word for word in re.findall(_WORD, text) if _is_figure(word) or _is_name(word)]


def _is_figure(word: str) -> bool:
    return any(char.isnumeric() for char in word) or "@" in word or "." in word


def _is_name(word: str) -> bool:
    return not word.islower() and re.split("['’]", word.lower())[0] not in _listed("openers")


async def _passes(original: str, wording: str, gateway: ModelGateway, review: RewordingScores) -> bool:
    answers = await gateway.judge(as_prompt({"original": original, "wording": wording}), _QUESTIONS)
    if answers is None:
        return False
    return all(
        (isinstance(answer, Likelihood) and answer.yes >= review.grounded)
        or (
            isinstance(answer, Scored)
            and answer.score >= review.score
            and answer.confidence >= review.confidence
        )
        for answer in map(answers.get, _QUESTIONS)
    )

"""A model may reword a reply. Code checks that it says the same, or sends its own text."""

import re

from frontdesk.flows.engine.gateway import ModelGateway
from frontdesk.flows.engine.memory import as_prompt
from frontdesk.flows.engine.settings import Review
from frontdesk.flows.english.numbers import numbers_in
from frontdesk.flows.text.words import word_set, words_of
from frontdesk.ports.decisions import Likelihood, Question, Score, Scored, YesNo
from frontdesk.ports.model import ChatMessage, Model

_INSTRUCTIONS = (
    "Reword this reply to a customer, warmly and briefly. Keep every name, number, date and amount as "
    "it is written, in the same order. Add no fact, figure, name or promise. Answer with the reply alone."
)
_QUESTIONS: dict[str, Question] = {
    "grounded": YesNo("Is everything in the wording supported by the original?"),
    "completeness": Score("How much of the original does the wording keep?", ("little", "most", "all")),
    "clarity": Score("How clear is the wording?", ("confusing", "adequate", "clear")),
}
_WORD = r"[$€£¥₹₩]?\w+(?:[-.,:/@'’]\w+)*%?"
_NEGATIONS = word_set("no not never nothing none without")
# A model can use these only where the original does: each could make a promise or state a quantity.
_LOADED = word_set(
    """refund refunded credit credited book booked reserved confirmed approved cancelled canceled paid
    charged free discount discounted complimentary guarantee guaranteed promise upgrade upgraded voucher
    waived included includes will send sending gift bonus points cash money dollars euros pounds half
    double twice percent dozen hundred thousand million today tomorrow tonight"""
)
# A capital marks a name, unless it is on one of these.
_OPENERS = word_set(
    """i a an the here there this that these those it you your we our hello hi thanks thank sorry great good
    sure okay ok please what which when where how would could can do does is are shall should just simply say
    tell let to for and or but so if now next no not nothing any all each both pick choose have has with from
    at in on perfect lovely happy glad got noted done ready book compare change reply prices totals"""
)


async def reworded(text: str, model: Model, gateway: ModelGateway, review: Review | None) -> str:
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
        and numbers_in(wording) <= numbers_in(original)
        and _LOADED.intersection(after) <= set(before)
        and sum(word in _NEGATIONS for word in before) == sum(word in _NEGATIONS for word in after)
    )


def _facts(text: str) -> list[str]:
    return [word for word in re.findall(_WORD, text) if _is_figure(word) or _is_name(word)]


def _is_figure(word: str) -> bool:
    return any(char.isnumeric() for char in word) or "@" in word or "." in word


def _is_name(word: str) -> bool:
    return not word.islower() and re.split("['’]", word.lower())[0] not in _OPENERS


async def _passes(original: str, wording: str, gateway: ModelGateway, review: Review) -> bool:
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

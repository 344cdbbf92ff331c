"""The negations, questions and conditions among the words that a reader has not yet explained."""

from functools import lru_cache
from itertools import pairwise

from frontdesk.flows.text.grammar import Grammar
from frontdesk.flows.text.words import CLAUSE_MARKS, Scan, word_set, words_of

_NEGATIONS = word_set("no not never neither nor none nothing without except excluding")
# "Anything but a suite" and "rather than a suite" rule out what follows, with no negative word.
_NEGATING_PAIRS = {"but": ("anything", "everything", "all"), "than": ("rather", "other"), "of": ("instead",)}
_ENDS_NEGATION = CLAUSE_MARKS | word_set("but however though although just because so instead")
_SUBJECTS = word_set("i we you it that this they there he she")
_CONDITION = """if | unless | provided | providing | assuming | suppose | supposing | (as | so) long as
    | on condition | only when | in case | depending | depends | otherwise | whether
    | maybe | perhaps | possibly | might"""
_CONDITIONS = Grammar({True: _CONDITION})
_QUESTION_WORDS = word_set("what which who whose why how where when")
_AUXILIARIES = word_set("is are was were am do does did can could will would should shall may has have")
_OPENERS = word_set("and but so also ok okay well hi hello hey please then")
_ASKED_ABOUT = _SUBJECTS | word_set("the my your any these those hotel")


def is_conditional(scan: Scan) -> bool:
    """Whether an unconsumed word sets a condition."""
    return bool(_CONDITIONS.find(scan))


def any_negation(scan: Scan) -> bool:
    """Whether a negation is left unconsumed."""
    return not scan.consumed.issuperset(_negations(scan.text).values())


def negation_of(scan: Scan, index: int) -> range | None:
    """The unconsumed negation that governs a token. A reader that acts on it consumes it."""
    cue = _negations(scan.text).get(index)
    return None if cue is None or cue == index or cue in scan.consumed else range(cue, cue + 1)


def is_negated(scan: Scan, index: int) -> bool:
    """Whether a token follows an unconsumed negation in its clause."""
    return negation_of(scan, index) is not None


def is_question(scan: Scan) -> bool:
    """Whether an unconsumed question mark, or a clause that opens like a question, is left."""
    marked = any(word == "?" and index not in scan.consumed for index, word in enumerate(scan.words))
    return marked or any(_opens_question(scan, clause) for clause in scan.clauses())


def _opens_question(scan: Scan, clause: range) -> bool:
    first = next((index for index in clause if scan.words[index] not in _OPENERS), None)
    if first is None or first in scan.consumed:
        return False
    word, following = scan.word(first), scan.word(first + 1)
    if word in ("do", "have"):  # "Do it" and "have the suite" are orders.
        return following in ("i", "we", "you", "they")
    if word in ("is", "are", "does"):
        return following != "not"
    return word in _QUESTION_WORDS or (word in _AUXILIARIES and following in _ASKED_ABOUT)


@lru_cache(maxsize=128)
def _negations(text: str) -> dict[int, int]:
    """For each negation and each token in its scope, the position of that negation."""
    words = ("", *words_of(text))
    scopes: dict[int, int] = {}
    cue = None
    for index, (before, word) in enumerate(pairwise(words)):
        if word in _NEGATIONS or before in _NEGATING_PAIRS.get(word, ()):
            cue = index
        elif word in _ENDS_NEGATION or (word in _SUBJECTS and before in ("and", "no")):
            cue = None  # "No I want a suite" lacks only its comma.
        if cue is not None:
            scopes[index] = cue
    return scopes

"""The word lists and rules of `vocabulary.toml`."""

from collections.abc import Iterable
from pathlib import Path

from frontdesk.flows.english.calendar import DAY_WORDS, NIGHTS_IN
from frontdesk.flows.text.vocabulary import load_vocabulary

WORDS, RULES = load_vocabulary(Path(__file__).with_suffix(".toml"))
FILLER = WORDS["filler"]
EVERYDAY = FILLER | WORDS["common"] | DAY_WORDS | frozenset(NIGHTS_IN)


def any_strange(words: Iterable[str]) -> bool:
    return any(word.isalpha() and word not in EVERYDAY for word in words)

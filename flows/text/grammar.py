"""Whitelist grammars: a clause is understood only when rules account for every word of it.

A rule is a row of folded words, with contractions spelt out, in which `(a | b)` is a choice,
`[a]` is optional and `<name>` stands for a named part.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Generic, TypeVar

K = TypeVar("K")

# No rule is longer, and no clause worth reading as a whole. Together they bound the work.
_LONGEST_RULE = 14
_LONGEST_CLAUSE = 30
_SYNTAX = {"(": "(?:", ")": ")", "[": "(?:", "]": ")?", "|": "|"}


class Grammar(Generic[K]):
    """Rules by kind. Where two kinds fit the same words, the earlier wins."""

    def __init__(self, rules: Mapping[K, str], parts: Mapping[str, str]) -> None:
        self._rules = rules
        self._parts = parts
        self._kinds = list(rules)

    def parse(self, words: Sequence[str]) -> tuple[K, ...] | None:
        """The kinds of the fewest rules that cover the words, or None when a word is left over."""
        if len(words) > _LONGEST_CLAUSE or not self._vocabulary.issuperset(words):
            return None
        text = " ".join(words) + " "
        offsets = [0, *accumulate(len(word) + 1 for word in words)]
        covered: dict[int, tuple[K, ...]] = {0: ()}
        frontier = [0]
        for start in frontier:
            for stop in range(min(len(words), start + _LONGEST_RULE), start, -1):
                found = stop not in covered and self._pattern.fullmatch(text, offsets[start], offsets[stop])
                if found and found.lastindex:
                    covered[stop] = (*covered[start], self._kinds[found.lastindex - 1])
                    if stop == len(words):
                        return covered[stop]
                    frontier.append(stop)
        return covered.get(len(words))

    @cached_property
    def _vocabulary(self) -> frozenset[str]:
        return frozenset(_pieces(" ".join([*self._rules.values(), *self._parts.values()])))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(f"({self._source(rule)})" for rule in self._rules.values()))

    def _source(self, rule: str) -> str:
        return "".join(
            f"(?:{self._source(self._parts[piece[1:-1]])})"
            if piece.startswith("<")
            else _SYNTAX.get(piece) or re.escape(piece) + " "
            for piece in _pieces(rule)
        )


def _pieces(rule: str) -> list[str]:
    return re.findall(r"[()\[\]|]|[^\s()\[\]|]+", rule)

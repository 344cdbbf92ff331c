"""Vocabularies written in the notation of `language.grammar`, for phrases found anywhere in a message.

They spell out to thousands of phrases, many with one first word, so each is looked up by its hash.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Generic, TypeVar

from frontdesk.flows.text.words import Match, Scan

V = TypeVar("V")


class Vocabulary(Generic[V]):
    """`(a | b)` is a choice, `[a]` is optional and `<name>` is a named part. A later meaning wins a tie."""

    def __init__(self, rules: Mapping[V, str], parts: Mapping[str, str]) -> None:
        self._rules = rules
        self._parts = parts

    def find(self, scan: Scan) -> list[Match[V]]:
        """Every unconsumed phrase, from left to right; the longest wins at each place."""
        found: list[Match[V]] = []
        for start, word in enumerate(scan.words):
            if found and start < found[-1].stop:
                continue
            for stop in range(min(start + self._longest.get(word, 0), len(scan.words)), start, -1):
                words = scan.words[start:stop]
                if words in self._meanings and scan.consumed.isdisjoint(range(start, stop)):
                    found.append(Match(self._meanings[words], start, stop))
                    break
        return found

    @cached_property
    def _meanings(self) -> dict[tuple[str, ...], V]:
        """Spelt out on first use, so that it costs nothing at import."""
        rules = self._rules.items()
        return {tuple(phrase.split()): value for value, rule in rules for phrase in self._spelt(rule)}

    @cached_property
    def _longest(self) -> dict[str, int]:
        """By first word."""
        return {words[0]: len(words) for words in sorted(self._meanings, key=len)}

    def _spelt(self, rule: str) -> list[str]:
        return self._choices(iter(re.findall(r"[()\[\]|]|[^\s()\[\]|]+", rule)))

    def _choices(self, pieces: Iterator[str]) -> list[str]:
        """Every phrase of the choices up to the bracket that closes them."""
        finished: list[str] = []
        growing = [""]
        for piece in pieces:
            if piece in ")]":
                break
            if piece == "|":
                finished, growing = finished + growing, [""]
                continue
            if piece in "([":
                endings = self._choices(pieces) + [""] * (piece == "[")
            else:
                endings = self._spelt(self._parts[piece[1:-1]]) if piece[0] == "<" else [piece]
            growing = [f"{start} {end}".strip() for start in growing for end in endings]
        return finished + growing

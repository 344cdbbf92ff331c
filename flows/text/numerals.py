"""The numbers that stand in a message, in one language's notation and words."""

import re
from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal
from itertools import takewhile
from typing import Any

from frontdesk.domain.currencies import SIGN_CHARACTERS
from frontdesk.flows.text.words import fold

_MOST_DIGITS = 24  # a longer run is an identifier or noise
_LONGEST_COMPOUND = 60
_REACH = 3  # words, from an article to its noun


class Numerals:
    """`data` is the [numbers] table of a language.toml."""

    def __init__(self, data: Mapping[str, Any], group: str, point: str) -> None:
        self._values: dict[str, int] = {fold(word): value for word, value in data.get("words", {}).items()}
        self._scales: dict[str, int] = {fold(word): value for word, value in data.get("scales", {}).items()}
        self._and, self._point_word = fold(data.get("and", "")), fold(data.get("point", ""))
        self._half = fold(data.get("half", "")).split()
        self._minus = fold(data.get("minus", "")).split()
        self._articles = fold(data.get("articles", "")).split()
        self._group, self._point = fold(group), fold(point)
        group, point = re.escape(self._group), re.escape(self._point)
        self._digits = re.compile(
            rf"(?:\d{{1,3}}(?:{group}\d{{3}})++(?!\d)|\d++)(?:{point}\d++)?|(?<![\w{point}]){point}\d++"
        )
        # A dash is a sign only where it joins nothing: "3-9" and "3 -9" are ranges.
        sign = rf"(?<!\w)(?<!\d )-[{SIGN_CHARACTERS}]?"
        self._token = re.compile(
            rf"(?:{sign})?(?:{self._digits.pattern})|[^\W\d_]++|[^\s\w{SIGN_CHARACTERS}-]"
        )
        pieces = sorted(filter(None, [*self._values, *self._scales, self._and]), key=len, reverse=True)
        self._piece = re.compile("|".join(map(re.escape, pieces))) if data.get("compounds") else None

    def figure(self, text: str) -> Decimal | None:
        """The value of a text that is wholly one number in digits."""
        if not self._digits.fullmatch(text) or len(text) > _MOST_DIGITS:
            return None
        return Decimal(text.replace(self._group, "").replace(self._point, "."))

    def values_in(self, text: str, counted: Collection[str] = ()) -> set[Decimal]:
        """An article is one where a `counted` word follows it: "a bag", "an extra bag"."""
        words = [piece for word in self._token.findall(fold(text)) for piece in self._pieces(word)]
        found, index = set(), 0
        while index < len(words):
            value, stop = self._number_at(words, index)
            if value is not None:
                found.add(-value if index and words[index - 1] in self._minus else value)
            elif words[index] in self._articles and self._is_single(words[index + 1 :][:_REACH], counted):
                found.add(Decimal(1))
            index = max(stop, index + 1)
        return found

    def _is_single(self, words: list[str], counted: Collection[str]) -> bool:
        """Neither "a few bags" nor "a second bag" is."""
        before = takewhile(lambda word: word.isalpha() and self._number_at([word], 0)[0] is None, words)
        return any(word in counted for word in before)

    def _pieces(self, word: str) -> Iterator[str]:
        """A compound as its words, with the tens before the units: "einundzwanzig" is "zwanzig ein"."""
        pieces = self._piece.findall(word) if self._piece and len(word) <= _LONGEST_COMPOUND else []
        if "".join(pieces) != word:
            pieces = [word]
        for at in range(1, len(pieces) - 1):
            if pieces[at] == self._and and self._values.get(pieces[at - 1], 10) < 10:
                pieces[at - 1], pieces[at + 1] = pieces[at + 1], pieces[at - 1]
        yield from pieces

    def _number_at(self, words: list[str], index: int) -> tuple[Decimal | None, int]:
        word = words[index]
        if (figure := self.figure(word.lstrip("-" + SIGN_CHARACTERS))) is not None:
            value, index = -figure if word[0] == "-" else figure, index + 1
        elif word in self._values or (word in self._scales and len(word) > 1):
            value, index = self._spelt(words, index)
        else:
            return None, index
        if self._half and words[index : index + len(self._half)] == self._half:
            value, index = value + Decimal("0.5"), index + len(self._half)
        elif words[index : index + 1] == [self._point_word]:
            place = Decimal(1)
            while index + 1 < len(words) and (digit := self._values.get(words[index + 1], 10)) < 10:
                value, index, place = value + digit * place / 10, index + 1, place / 10
            index += 1
        if index < len(words) and words[index] in self._scales:
            value, index = value * self._scales[words[index]], index + 1
        return value, index

    def _spelt(self, words: list[str], index: int) -> tuple[Decimal, int]:
        """As far as the words make one number: "two hundred and fifty thousand"."""
        total, group, scale = 0, 0, 0
        room: int | None = None  # what is added next must be smaller
        while index < len(words):
            at = index + (words[index] == self._and and bool(room))
            word, following = [*words[at : at + 2], "", ""][:2]
            if word in self._values and (room is None or self._values[word] < room):
                if scale and self._scales.get(following) == scale:
                    break  # "one hundred and two hundred" is two numbers
                value = self._values[word]
                group, room = group + value, 100 if value >= 100 else 10 if value >= 20 else 0
            elif at == index and word in self._scales and not 0 < total <= self._scales[word]:
                if group >= 10 * self._scales[word]:
                    break
                scale = self._scales[word]
                group, room = (group or 1) * scale, scale if scale >= 100 else 0
                total, group = (total + group, 0) if scale >= 1000 else (total, group)
            else:
                break
            index = at + 1
        return Decimal(total + group), index

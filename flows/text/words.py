"""The one tokeniser, and a record of which tokens a reader has explained.

Positions are token indexes, except a `Token`'s own offsets.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

V_co = TypeVar("V_co", covariant=True)

_PLAIN = str.maketrans(
    dict.fromkeys("‘’‛ʼ`´′", "'") | dict.fromkeys("“”„«»", '"') | dict.fromkeys("‐‑‒–—―−", "-")
)
_LETTERS = r"[^\W\d_]++(?:[\u0300-\u036f]++[^\W\d_]*+)*+"
# Narrower than `EMAIL_IN_TEXT`, which would make one token of "2@50", or of a quote mark and an address.
_EMAIL = r"(?<![\w.+-])[\w.+-]{1,64}+@[\w-]++(?:\.[\w-]++)++"
_TOKEN = re.compile(
    rf"(?P<word>{_LETTERS}(?:'{_LETTERS})?)(?:-(?=[^\W\d_]))?"
    r"|(?<![\d/.])\d++(?: ?½| 1/2(?![\d/]))"
    r"|\d++(?i:st|nd|rd|th)\b"
    r"|\d{1,3}(?:,\d{3})++(?!\d)(?:\.\d++)?"
    r"|\d++(?:\.\d++)?|(?<![\w.])\.\d++"
    r"|\.{2,}|[^\s\ufe0f]|\n"
)
_EMAIL_OR_TOKEN = re.compile(f"{_EMAIL}|{_TOKEN.pattern}")
_ENDINGS = {"ll": "will", "d": "would", "re": "are", "ve": "have", "m": "am"}
_TAKES_IS = "that it what there here who how where when he she everything"
_TAKES_NOT = "do does did is are was were has have had could would should must need"
_CONTRACTIONS = (
    {f"{word}s": (word, "is") for word in _TAKES_IS.split() if word != "it"}
    | {f"{word}'s": (word, "is") for word in _TAKES_IS.split()}
    | {f"{word}{end}": (word, "not") for word in _TAKES_NOT.split() for end in ("n't", "nt")}
    | dict.fromkeys(("can't", "cant", "cannot"), ("can", "not"))
    | dict.fromkeys(("won't", "wont"), ("will", "not"))
    | dict.fromkeys(("ain't", "aint"), ("is", "not"))
    | dict.fromkeys(("let's", "lets"), ("let", "us"))
    | {"im": ("i", "am"), "ive": ("i", "have"), "youre": ("you", "are"), "theyre": ("they", "are")}
    | {"wanna": ("want", "to"), "gonna": ("going", "to")}
)
CLAUSE_MARKS = frozenset({",", ".", ";", ":", "!", "?", "(", ")", "\n", "..."})


def fold(text: str) -> str:
    """The text without differences of case, accent, width, quote or dash."""
    if text.isascii():
        return text.lower().replace("`", "'")
    apart = unicodedata.normalize("NFKD", text.translate(_PLAIN)).casefold()
    bare = "".join(char for char in apart if not unicodedata.combining(char))
    return unicodedata.normalize("NFKC", bare).translate(_PLAIN)


class Token(NamedTuple):
    """A folded word, number, email address or mark, with its character offsets in the original."""

    text: str
    start: int
    end: int


@lru_cache(maxsize=128)
def tokenize(text: str) -> tuple[Token, ...]:
    """Split a message. "Don't" gives "do" and "not", "check-in" two words, "TR-7" three tokens."""
    tokens = []
    is_ascii = text.isascii()
    pattern = _EMAIL_OR_TOKEN if "@" in text else _TOKEN
    for found in pattern.finditer(fold(text) if is_ascii else text.translate(_PLAIN)):
        group = found.lastindex or 0
        start, end = found.span(group)
        word = found[group] if is_ascii else fold(found[group])
        if word in _CONTRACTIONS or ("'" in word and len(word) > 1):
            tokens += [Token(part, start, end) for part in _spelt_out(word)]
        elif word[:1].isdigit() and word.endswith(("1/2", "1⁄2")):
            tokens.append(Token(f"{word[:-3].strip()}.5", start, end))
        elif word:
            tokens.append(Token("..." if word[:2] == ".." else word, start, end))
    return tuple(tokens)


def _spelt_out(word: str) -> tuple[str, ...]:
    if word in _CONTRACTIONS:
        return _CONTRACTIONS[word]
    stem, _, ending = word.partition("'")
    if ending in _ENDINGS:
        return stem, _ENDINGS[ending]
    return (stem,) if ending == "s" else (stem + ending,)


@lru_cache(maxsize=128)
def words_of(text: str) -> tuple[str, ...]:
    """The text of each token."""
    return tuple([token.text for token in tokenize(text)])


@lru_cache(maxsize=128)
def _positions(words: tuple[str, ...]) -> dict[str, tuple[int, ...]]:
    positions: dict[str, tuple[int, ...]] = {}
    for index, word in enumerate(words):
        positions[word] = (*positions.get(word, ()), index)
    return positions


def word_set(words: str) -> frozenset[str]:
    """A vocabulary of single words, written with spaces between them."""
    return frozenset(words.split())


class Span(Protocol):
    """The tokens from `start` up to, not including, `stop`."""

    @property
    def start(self) -> int: ...
    @property
    def stop(self) -> int: ...


class Match(NamedTuple, Generic[V_co]):
    """What the tokens from `start` up to `stop` mean. `slots` holds the values of a rule's slots."""

    value: V_co
    start: int
    stop: int
    slots: tuple[Any, ...] = ()


class Scan:
    """One reading of a message: its tokens, and which of them have been explained so far."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = tokenize(text)
        self.words = words_of(text)
        self.consumed: set[int] = set()
        self.tags: dict[int, list[tuple[str, Match[Any]]]] = {}
        # Where each word and slot stands, so that a grammar tries only the places where it may match.
        self.positions = dict(_positions(self.words))
        self.symbols = set(self.words)

    def tag(self, slot: str, match: Match[Any]) -> None:
        """Let some tokens fill a slot of a grammar, such as "@number", with a value."""
        self.tags.setdefault(match.start, []).append((slot, match))
        self.positions[slot] = (*self.positions.get(slot, ()), match.start)
        self.symbols.add(slot)

    def tag_each(self, slot: str, spans: Iterable[Span]) -> None:
        """Let each span fill a slot with itself."""
        for span in spans:
            self.tag(slot, Match(span, span.start, span.stop))

    def word(self, index: int) -> str:
        """The word at a position, consumed or not; empty beyond either end."""
        return self.words[index] if 0 <= index < len(self.words) else ""

    def consume(self, *spans: Span) -> None:
        """Mark tokens as explained. A match, a number and a `range` are all spans."""
        for span in spans:
            self.consumed.update(range(span.start, span.stop))

    def is_free(self, span: Span) -> bool:
        """Whether none of a span's tokens is consumed."""
        return self.consumed.isdisjoint(range(span.start, span.stop))

    def left(self) -> list[str]:
        """The words and numbers that nothing has explained, without punctuation."""
        return [w for index, w in enumerate(self.words) if index not in self.consumed and w[-1].isalnum()]

    def quote(self, span: Span) -> str:
        """The customer's own spelling of a span."""
        return self.text[self.tokens[span.start].start : self.tokens[span.stop - 1].end]

    def touches_previous(self, index: int) -> bool:
        """Whether a token follows the one before it with no space between."""
        return 0 < index < len(self.tokens) and self.tokens[index - 1].end == self.tokens[index].start

    def clauses(self) -> Iterator[range]:
        """The runs of tokens between punctuation marks."""
        start = 0
        for index, word in enumerate((*self.words, ".")):
            if word in CLAUSE_MARKS:
                if index > start:
                    yield range(start, index)
                start = index + 1


def one_edit_apart(typed: str, word: str) -> bool:
    """Whether one letter added, dropped, changed, or swapped with the next turns one into the other."""
    if typed == word or abs(len(typed) - len(word)) > 1:
        return False
    shared = min(len(typed), len(word))
    first = next((index for index in range(shared) if typed[index] != word[index]), shared)
    ours, theirs = typed[first:], word[first:]
    swapped = ours[:2] == theirs[1::-1] and ours[2:] == theirs[2:]
    return swapped or ours[1:] in (theirs, theirs[1:]) or ours == theirs[1:]


def respell(typed: str, vocabulary: Collection[str], shortest: int = 5) -> str | None:
    """The one word of a vocabulary that was meant, allowing one typo after the first letter.

    Short words are never corrected: too many of them are one typo from another.
    """
    if typed in vocabulary:
        return typed
    if len(typed) < shortest:
        return None
    near = [word for word in vocabulary if word[:1] == typed[0] and one_edit_apart(typed, word)]
    return near[0] if len(near) == 1 else None

"""The one matcher: rules that are found anywhere in a message, or must cover a whole clause.

    ROOMS = Grammar({"suite": "[junior] suite", "beds": "@number <bed>"}, {"bed": "bed | beds"})

A rule is a row of folded words, with contractions spelt out and a space between tokens. `(a | b)` is a
choice, `[a]` is optional, `{a}` may come any number of times and `<name>` is a named part. `@name` is a
slot: it matches what a reader has tagged with `Scan.tag`, and the tagged values come back in `Match.slots`.

The rules run as an automaton over words. Its states are built as messages first reach them, so a grammar
costs nothing at import and one dictionary look-up for each word after that.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

from frontdesk.flows.text.words import Match, Scan, words_of

K = TypeVar("K")

_LONGEST_CLAUSE = 30  # words; it bounds the work of `parse`
_PIECE = re.compile(r"[()\[\]{}|]|[^\s()\[\]{}|]+")


class _Choice:
    """Alternative rows. It hashes by identity, which keeps a row cheap to hash."""

    def __init__(self, rows: Iterable["_Row"]) -> None:
        self.rows = tuple(rows)


_Row = tuple[str | _Choice, ...]


class _State:
    """What is left to match of each rule that is still in the running, with the rule's rank."""

    def __init__(self, rests: Iterable[tuple[int, _Row]], built: dict[object, "_State"]) -> None:
        self._rests = rests
        self._built = built  # A repetition comes back to a state that exists, so their number is bounded.

    @cached_property
    def moves(self) -> tuple[dict[str, "_State"], int | None]:
        """The state after each word or slot, and the rank of the first rule that ends here."""
        following: dict[str, list[tuple[int, _Row]]] = {}
        finished = []
        pending = list(self._rests)
        seen = set()
        while pending:
            rank, row = rest = pending.pop()
            if rest in seen:
                continue
            seen.add(rest)
            if not row:
                finished.append(rank)
            elif isinstance(row[0], str):
                following.setdefault(row[0], []).append((rank, row[1:]))
            else:
                pending += [(rank, choice + row[1:]) for choice in row[0].rows]
        moves = {word: self._state(frozenset(rests)) for word, rests in following.items()}
        return moves, min(finished, default=None)

    def _state(self, rests: frozenset[tuple[int, _Row]]) -> "_State":
        return self._built.setdefault(rests, _State(rests, self._built))


class Grammar(Generic[K]):
    """Rules by meaning. The longest match wins; of two that are equally long, the earlier rule."""

    def __init__(self, rules: Mapping[K, str], parts: Mapping[str, str] | None = None) -> None:
        self._meanings = list(rules)
        self._rules = list(rules.values())
        self._parts = parts or {}
        self._parsed_parts: dict[str, _Choice] = {}

    @staticmethod
    def of_phrases(meanings: Mapping[str, K]) -> "Grammar[K]":
        """A grammar of literal phrases, such as names from the records. Brackets in them are plain text."""
        by_words = {words: meaning for phrase, meaning in meanings.items() if (words := words_of(phrase))}
        grammar: Grammar[K] = Grammar({})
        grammar._meanings = list(by_words.values())
        grammar._start = _State(list(enumerate(by_words)), {})
        return grammar

    def at(self, scan: Scan, index: int) -> Match[K] | None:
        """The longest match of unconsumed tokens that starts at a position."""
        words, tags, consumed, end = scan.words, scan.tags, scan.consumed, len(scan.words)
        if not 0 <= index < end or (words[index] not in self._start.moves[0] and index not in tags):
            return None
        stop, best, values = index, 0, ()
        paths: list[tuple[_State, int, Any]] = [(self._start, index, ())]
        for state, position, slots in paths:  # Each slot opens a path beside the one that follows the words.
            while True:
                moves, rank = state.moves
                if rank is not None and (position > stop or (position == stop and rank < best)):
                    stop, best, values = position, rank, slots
                if position == end or position in consumed:
                    break
                if position in tags:
                    for name, tag in tags[position]:
                        if name in moves and consumed.isdisjoint(range(position, tag.stop)):
                            paths.append((moves[name], tag.stop, (*slots, tag.value)))
                if words[position] not in moves:
                    break
                state, position = moves[words[position]], position + 1
        return Match(self._meanings[best], index, stop, values) if stop > index else None

    def find(self, scan: Scan) -> list[Match[K]]:
        """Every match among the unconsumed tokens, from left to right, none overlapping."""
        if self._openers.isdisjoint(scan.symbols):
            return []
        matches: list[Match[K]] = []
        reached = 0
        for index in self.openings(scan):
            if index >= reached and index not in scan.consumed and (match := self.at(scan, index)):
                matches.append(match)
                reached = match.stop
        return matches

    def openings(self, scan: Scan) -> list[int]:
        """The positions at which a rule may start, in order. One with several tags may come twice."""
        found: list[int] = []
        for symbol in self._openers.intersection(scan.symbols):
            found += scan.positions[symbol]
        found.sort()
        return found

    def take(self, scan: Scan) -> list[Match[K]]:
        """Find, and consume what was found."""
        if matches := self.find(scan):
            scan.consume(*matches)
        return matches

    def parse(self, words: Sequence[str]) -> tuple[K, ...] | None:
        """The meanings of the fewest rules that cover the words, or None when a word is left over."""
        if len(words) > _LONGEST_CLAUSE:
            return None
        covered: dict[int, tuple[K, ...]] = {0: ()}
        frontier = [0]
        for start in frontier:
            for stop, rank in reversed(list(self._ends(words, start))):
                if stop not in covered:
                    covered[stop] = (*covered[start], self._meanings[rank])
                    frontier.append(stop)
        return covered.get(len(words))

    def _ends(self, words: Sequence[str], start: int) -> Iterator[tuple[int, int]]:
        """Each position at which a rule that opens at `start` ends, with the rule's rank."""
        moves = self._start.moves[0]
        for index in range(start, len(words)):
            if words[index] not in moves:
                return
            moves, rank = moves[words[index]].moves
            if rank is not None:
                yield index + 1, rank

    @cached_property
    def _start(self) -> _State:
        return _State([(rank, (self._parse_rule(rule),)) for rank, rule in enumerate(self._rules)], {})

    @cached_property
    def _openers(self) -> frozenset[str]:
        return frozenset(self._start.moves[0])

    def _parse_rule(self, rule: str) -> _Choice:
        return _Choice(self._parse_rows(iter(_PIECE.findall(rule))))

    def _parse_rows(self, pieces: Iterator[str]) -> list[_Row]:
        """The alternatives up to the bracket that closes them."""
        rows: list[_Row] = [()]
        for piece in pieces:
            if piece in (")", "]", "}"):
                break
            if piece == "|":
                rows.append(())
            elif piece in ("(", "["):
                rows[-1] += (_Choice(self._parse_rows(pieces) + [()] * (piece == "[")),)
            elif piece == "{":
                loop = _Choice(())
                loop.rows = ((), *((*row, loop) for row in self._parse_rows(pieces)))
                rows[-1] += (loop,)
            elif piece[0] == "<" and piece[-1] == ">":
                rows[-1] += (self._part(piece[1:-1]),)
            else:
                rows[-1] += (piece,)
        return rows

    def _part(self, name: str) -> _Choice:
        if name not in self._parsed_parts:
            self._parsed_parts[name] = self._parse_rule(self._parts[name])
        return self._parsed_parts[name]

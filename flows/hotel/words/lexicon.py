"""The words for a catalog's rooms, or for its amenities."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from frontdesk.flows.hotel.words.vocabulary import EVERYDAY
from frontdesk.flows.text.grammar import Grammar
from frontdesk.flows.text.words import Match, Scan, respell, word_set, words_of

_QUALIFIERS = word_set("free complimentary included room")
_LONGEST_GUESS = 40  # tokens
_DIGITS = {"one": "1", "two": "2", "three": "3", "four": "4"}
_SPELT = {digit: word for word, digit in _DIGITS.items()}


class Meaning(NamedTuple):
    """The catalog's entries that a phrase may mean. With none, `label` names what the catalog lacks."""

    entries: tuple[str, ...]
    label: str = ""


def lexicon_for(
    entries: Iterable[str], everyday: Mapping[str, str], own: Mapping[str, Sequence[str]]
) -> "Lexicon":
    """Building one is slow, and a catalog's rates change far more often than its words."""
    commonest_first = tuple(entry for entry, _ in Counter(entries).most_common())
    synonyms = tuple(tuple(own.get(entry, ())) for entry in commonest_first)
    return _shared(commonest_first, synonyms, tuple(everyday.items()))


class Lexicon:
    def __init__(
        self, entries: tuple[str, ...], synonyms: Sequence[Sequence[str]], everyday: Iterable[tuple[str, str]]
    ) -> None:
        self.entries = entries
        self._cores = {entry: _core(entry) for entry in entries}
        rows = {name: [name, *filter(None, listed.split(","))] for name, listed in everyday}
        # From the loosest to the most exact, since a later meaning replaces an earlier.
        meanings: dict[str, Meaning] = {}
        for name, phrases in rows.items():
            meanings |= _forms(phrases, Meaning((), name))
        for loosely in (True, False):
            for name, phrases in reversed(rows.items()):
                found = self._named_like(phrases) if loosely else self._named([name])
                meanings |= _forms(phrases, Meaning(found)) if found else {}
        for entry, core in self._cores.items():
            meanings |= _forms([core], Meaning(self._named([entry])))
        for entry, own in zip(entries, synonyms, strict=True):
            meanings |= _forms([entry, *own], Meaning((entry,)))
        meanings |= {_plain(entry): Meaning((entry,)) for entry in self.entries}
        self.phrases = Grammar.of_phrases(meanings)
        single = {phrase: meaning for phrase, meaning in meanings.items() if " " not in phrase}
        self._parts = self._telling_words() | {word: it for word, it in single.items() if it.entries}
        self.words = frozenset(single).union(*map(words_of, entries))

    def guess(self, scan: Scan) -> list[Match[Meaning]]:
        """Take the words left that are part of an entry's name ("indoor"), or a typo away from one."""
        matches = [
            Match(self._parts[meant], index, index + 1)
            for index, word in enumerate(scan.words[:_LONGEST_GUESS])
            if index not in scan.consumed and word not in EVERYDAY and (meant := respell(word, self._parts))
        ]
        scan.consume(*matches)
        return matches

    def _named(self, names: Sequence[str]) -> tuple[str, ...]:
        cores = {_core(name) for name in names}
        return tuple(entry for entry, core in self._cores.items() if core in cores)

    def _named_like(self, phrases: Sequence[str]) -> tuple[str, ...]:
        """Failing a whole phrase, "pool" is any entry with that word in it."""
        wider = (entry for entry, core in self._cores.items() if f" {phrases[0]} " in f" {core} ")
        return self._named(phrases) or tuple(wider)

    def _telling_words(self) -> dict[str, Meaning]:
        holders: dict[str, list[str]] = {}
        for entry in self.entries:
            for word in set(words_of(entry)) - EVERYDAY - _SPELT.keys():
                holders.setdefault(word, []).append(entry)
        return {word: Meaning(tuple(entries)) for word, entries in holders.items() if word.isalpha()}


_shared = lru_cache(maxsize=16)(Lexicon)


@lru_cache(maxsize=1024)  # building a lexicon comes back to each phrase several times
def _plain(phrase: str) -> str:
    return " ".join(words_of(phrase.replace("_", " ").strip()))


def _core(name: str) -> str:
    """Without its qualifiers: "Free Wi-Fi" is "wi fi", and "2 beds" is "two beds"."""
    words = [_SPELT.get(word, word) for word in _plain(name).split()]
    kept = [word for at, word in enumerate(words) if word not in _QUALIFIERS or (word, at) == ("room", 0)]
    return " ".join(words if EVERYDAY.issuperset(kept) else kept)


def _forms(phrases: Iterable[str], meaning: Meaning) -> dict[str, Meaning]:
    return {form: meaning for phrase in phrases for form in _spellings(_plain(phrase))}


def _spellings(phrase: str) -> Iterator[str]:
    first, _, rest = phrase.partition(" ")
    counted = [f"{_DIGITS[first]} {rest}", f"{_DIGITS[first]} - {rest}"] if first in _DIGITS and rest else []
    for form in (phrase, *counted):
        yield form
        yield form.removesuffix("s") if form.endswith("s") else f"{form}s"

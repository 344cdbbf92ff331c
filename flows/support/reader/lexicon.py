"""The words that tell one line of an order from another."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import chain, pairwise

from frontdesk.domain.orders import Line
from frontdesk.flows.support.reader.vocabulary import PLAIN, SYNONYMS
from frontdesk.flows.text.grammar import Grammar
from frontdesk.flows.text.words import respell, words_of

_VARIANT = r" [-/] |[,(]| (?:with|for|in) "  # what follows is not what the thing is: "Tee - Blue / M"
_SHORTEST_ID = 3  # as a bare number; a shorter one is a position or a quantity
_SHORTEST_ENDING = 4  # of a compound that can stand for it: "phone" for "smartphone"


def plural(word: str) -> str:
    if word.endswith(("s", "x", "ch", "sh")):
        return word + "es"
    return re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(?<=[lri])fe?$", "ve", word)) + "s"


def is_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us"))


def _forms(word: str) -> set[str]:
    if not word.isalpha() or len(word) < 3:
        return {word}
    return {word, word[:-1]} if is_plural(word) else {word, plural(word)}


def _words(text: str) -> list[str]:
    return [word for word in words_of(text) if word[-1].isalnum()]


class Lexicon:
    """Each mapping gives the lines that a word may stand for."""

    def __init__(self, lines: tuple[tuple[str, str, tuple[str, ...]], ...]) -> None:
        self.names: defaultdict[str, set[str]] = defaultdict(set)
        self.nouns: defaultdict[str, set[str]] = defaultdict(set)  # the last word of a name
        self.options: defaultdict[str, set[str]] = defaultdict(set)
        self.synonyms: defaultdict[str, set[str]] = defaultdict(set)
        self.pairs: defaultdict[tuple[str, str], set[str]] = defaultdict(set)  # words in a row
        for line, name, options in lines:
            self._add(line, name, options)
        self.ids = Grammar.of_phrases({line: line for line, _, _ in lines if _is_distinctive(line)})

    def _add(self, line: str, name: str, options: tuple[str, ...]) -> None:
        title, *variant = re.split(_VARIANT, name, maxsplit=1)
        words = _words(title)
        noun = next((word for word in reversed(words) if word.isalpha() and len(word) > 2), name)
        joined = [first + second for first, second in pairwise(words)]  # "baselayer", "tshirt"
        for word in (*words, *joined):
            for form in _forms(word) - PLAIN:
                self.names[form].add(line)
                if word.endswith(noun):
                    self.nouns[form].add(line)
        for word in _words(" ".join((*variant, *options))):
            self.options[word].add(line)
        for first, second in chain(pairwise(words), *(pairwise(words_of(one)) for one in options)):
            if not {first, second} <= PLAIN:
                for form in _forms(second):
                    self.pairs[first, form].add(line)
        endings = [noun[cut:] for cut in range(3, len(noun) - _SHORTEST_ENDING + 1)]
        for word in (*endings, *(word for group in SYNONYMS if _forms(noun) & group for word in group)):
            for form in _forms(word):
                self.synonyms[form].add(line)

    def lines_of(self, word: str) -> set[str]:
        return self.names.get(word, set()) | self.options.get(word, set())

    def guess(self, word: str) -> set[str]:
        """The lines that a synonym or a typo may stand for."""
        return self.synonyms.get(word) or self.names.get(respell(word, self.names) or "", set())


def _is_distinctive(line_id: str) -> bool:
    return len(line_id) >= _SHORTEST_ID or not (line_id.isdigit() or line_id.isalpha())


_cached = lru_cache(maxsize=256)(Lexicon)


def lexicon_of(lines: tuple[Line, ...]) -> Lexicon:
    return _cached(tuple((line.id, line.name, line.options) for line in lines))

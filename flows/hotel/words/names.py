"""Finding hotels by name, or by part of one, in a catalog of any size."""

from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from itertools import islice

from frontdesk.flows.hotel.words.vocabulary import EVERYDAY, WORDS
from frontdesk.flows.text.words import Match, Scan, Span, word_set, words_of

_JOINERS = word_set("the and of at on by - , . '")
_MOST_RUNS = 16  # bounds the work on a message that is all names
_MOST_TYPOS = 6
_NEAR_ENOUGH = 0.78

Named = Match[tuple[str, ...]]  # Tokens that name a hotel, with every hotel that they fit.


class Names:
    def __init__(self, names: Iterable[str], features: frozenset[str]) -> None:
        self._ordinary = EVERYDAY | features | _JOINERS
        self._whole: dict[frozenset[str], list[str]] = {}
        self._holders: dict[str, set[str]] = {}
        for name in names:
            words = _spoken(words_of(name))
            self._whole.setdefault(frozenset(words) - _JOINERS, []).append(name)
            for word in words:
                self._holders.setdefault(word, set()).add(name)

    def holds(self, word: str) -> bool:
        return word in self._holders

    def take(self, scan: Scan, shown: Sequence[str], features: Sequence[Span]) -> list[Named]:
        """The hotels named, in order. A part of a name counts only while some hotels are `shown`."""
        may_be_misspelt = shown and any(map(self._is_strange, scan.words))
        if not may_be_misspelt and self._holders.keys().isdisjoint(scan.symbols - _JOINERS):
            return []
        # What is already explained names no hotel: the "Park" of a guest called Jo Park.
        typed = ["" if at in scan.consumed else word for at, word in enumerate(_spoken(scan.words))]
        words = self._respelt(typed, shown) if shown else typed
        found, reached, runs = [], 0, 0
        for start, word in enumerate(words):
            if start < reached or word not in self._holders or word in _JOINERS:
                continue
            if (runs := runs + 1) > _MOST_RUNS:
                break
            stop, holders = self._run(words, start)
            # The "park" of "car park", "the Hilton Inn" and "a place with a gate" are none of our hotels.
            is_a_feature = any(set(range(start, stop)) < set(range(one.start, one.stop)) for one in features)
            before = words[start - 1] if stop == start + 1 and start else ""
            is_another = before in ("a", "an") or (word in WORDS["lodgings"] and self._is_strange(before))
            if is_a_feature or is_another:
                continue
            if hotels := self._meant(frozenset(words[start:stop]) - _JOINERS, holders, shown):
                found.append(Match(hotels, start, stop))
                reached = stop
        scan.consume(*found)
        return found

    def _run(self, words: Sequence[str], start: int) -> tuple[int, set[str]]:
        """The longest run of words that all belong to one name."""
        holders = self._holders[words[start]]
        longest = start + 1, holders
        for index in range(start + 1, len(words)):
            is_repeat = words[index] in words[start:index] and words[index] not in _JOINERS
            if is_repeat or not (holders := holders & self._holders.get(words[index], set())):
                break
            if words[index] not in _JOINERS:
                longest = index + 1, holders
        return longest

    def _meant(self, said: frozenset[str], holders: set[str], shown: Sequence[str]) -> tuple[str, ...]:
        is_telling = any(word not in self._ordinary and not word[0].isdecimal() for word in said)
        on_show = tuple(name for name in shown if name in holders)
        if said in self._whole and (is_telling or len(said) > 1):
            whole = self._whole[said]
            return tuple(name for name in whole if name in shown) or tuple(whole)
        if not shown or not is_telling:
            return ()
        return on_show or tuple(sorted(islice(holders, 2)))

    def _respelt(self, words: list[str], shown: Sequence[str]) -> list[str]:
        strange = [word for word in words if self._is_strange(word)][:_MOST_TYPOS]
        if not strange:
            return words
        known = {word for name in shown for word in words_of(name)} - self._ordinary | {"hotel"}
        meant = {word: _nearest(word, known) for word in strange}
        return [meant.get(word, word) for word in words]

    def _is_strange(self, word: str) -> bool:
        is_known = word in self._ordinary or word in self._holders
        return not is_known and 3 < len(word) < 30 and word.isalpha()


def _spoken(words: Sequence[str]) -> list[str]:
    return ["and" if word == "&" else word for word in words]


def _nearest(word: str, known: Collection[str]) -> str:
    alike = sorted(one for one in known if one[0] == word[0])
    return next(iter(get_close_matches(word, alike, 1, _NEAR_ENOUGH)), word)

"""Finding hotels by name, or by part of one, in a catalog of any size."""

from collections.abc import Iterable, Sequence
from itertools import islice

from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.hotel.words.vocabulary import EVERYDAY, WORDS
from frontdesk.flows.text.picker import Picker, Thing
from frontdesk.flows.text.words import Match, Scan, Span, respell, word_set, words_of

_JOINERS = word_set("the and of at on by - , . '")
_MOST_RUNS = 16  # bounds the work on a message that is all names
_MOST_TYPOS = 6

Named = Match[tuple[str, ...]]  # Tokens that name a hotel, with every hotel that they fit.


class HotelNames:
    def __init__(self, names: Iterable[str], features: frozenset[str]) -> None:
        hotels = [Thing(name, name) for name in names]
        self._ordinary = EVERYDAY | features | _JOINERS
        self._picker = Picker(hotels, ENGLISH.vocabulary, ordinary=_JOINERS, proper=True)
        self._whole: dict[frozenset[str], list[str]] = {}
        for hotel in hotels:
            self._whole.setdefault(frozenset(words_of(hotel.name)) - _JOINERS - {"&"}, []).append(hotel.name)

    def holds(self, word: str) -> bool:
        return word in self._picker.names

    def take(self, scan: Scan, shown: Sequence[str], features: Sequence[Span]) -> list[Named]:
        """The hotels named, in order. A part of a name counts only while some hotels are `shown`."""
        strange = [word for word in scan.words if self._is_strange(word)][:_MOST_TYPOS] if shown else []
        if not strange and self._picker.names.keys().isdisjoint(scan.symbols):
            return []
        known = (
            {word for name in shown for word in words_of(name)} - self._ordinary | {"hotel"}
            if strange
            else ()
        )
        meant = {"&": "and"} | {word: respell(word, known, shortest=4) or word for word in strange}
        # What is already explained names no hotel: the "Park" of a guest called Jo Park.
        words = tuple(
            "" if at in scan.consumed else meant.get(word, word) for at, word in enumerate(scan.words)
        )
        found = []
        for holders, start, stop in islice(self._picker.runs(words), _MOST_RUNS):
            while words[stop - 1] in _JOINERS:
                stop -= 1
            # The "park" of "car park", "the Hilton Inn" and "a place with a gate" are none of our hotels.
            is_a_feature = any(set(range(start, stop)) < set(range(it.start, it.stop)) for it in features)
            before = words[start - 1] if stop == start + 1 and start else ""
            is_another = before in ("a", "an") or (
                words[start] in WORDS["lodgings"] and self._is_strange(before)
            )
            said = frozenset(words[start:stop]) - _JOINERS
            if not (is_a_feature or is_another) and (hotels := self._meant(said, holders, shown)):
                found.append(Match(hotels, start, stop))
        scan.consume(*found)
        return found

    def _meant(self, said: frozenset[str], holders: frozenset[str], shown: Sequence[str]) -> tuple[str, ...]:
        is_telling = any(word not in self._ordinary and not word[0].isdecimal() for word in said)
        if said in self._whole and (is_telling or len(said) > 1):
            whole = self._whole[said]
            return tuple(name for name in whole if name in shown) or tuple(whole)
        if not shown or not is_telling:
            return ()
        return tuple(name for name in shown if name in holders) or tuple(sorted(holders)[:2])

    def _is_strange(self, word: str) -> bool:
        return 3 < len(word) < 30 and word.isalpha() and word not in self._ordinary and not self.holds(word)

"""One message, and what the reader's parts have made of it so far."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any

from frontdesk.domain.currencies import SIGNS
from frontdesk.flows.engine.masking import mask_contacts
from frontdesk.flows.english.cues import any_negation, is_negated, is_question, negation_of
from frontdesk.flows.english.numbers import read_numbers
from frontdesk.flows.hotel.commands import Clarify, Point, SetCriteria
from frontdesk.flows.hotel.facts import HotelScene
from frontdesk.flows.hotel.state import PAGE, Registering
from frontdesk.flows.hotel.words.names import Named
from frontdesk.flows.hotel.words.vocabulary import EVERYDAY, FILLER, RULES, WORDS
from frontdesk.flows.text.words import CLAUSE_MARKS, Match, Scan, Span, fold, respell, tokenize, words_of

PLACES = ("airport", "centre")
_FIELDS = {
    "dates": ("check_in", "check_out", "nights"),
    "budget": ("min_nightly", "max_nightly"),
    "room": ("room", "rooms"),
    "rooms": ("rooms",),
    "amenities": ("add", "drop", "either"),
    "distance": ("airport_miles", "centre_miles"),
}
_SIGNS = {fold(sign): currencies for sign, currencies in SIGNS.items()}
_MOST_NUMBERS = 20
_MOST_SUBJECTS = 12
_BREAKS = CLAUSE_MARKS - {":"} | {"but"}
_MEANINGLESS = FILLER | set(",.!:;-()/&+=#$*\"'\n👍🙂😊🙏") | {"..."}
_IDLE = WORDS["inert"] | CLAUSE_MARKS - {"?"}
_MOST_WORDS = 60  # a message that is corrected is split into words twice
_TYPOS = {typo: word for word in ("book", "miles") for typo in WORDS[f"typos_of_{word}"]}


class ParseState:
    def __init__(self, text: str, scene: HotelScene) -> None:
        self.scan = Scan(_respelt(text, scene))
        self.said = frozenset(self.scan.words)
        self.scene, self.state = scene, scene.state
        self.wishes = scene.state.wishes
        self.topic = scene.state.topic
        self.inventory = scene.facts.inventory
        self.changes: dict[str, Any] = {}  # the fields of a SetCriteria
        self.points: list[Clarify] = []
        self.names: list[Named] = []
        self.features: list[Span] = []  # the rooms and amenities mentioned
        self.party: int | None = None
        self.gave_up = False  # on an expression whose words it has consumed
        self._telling = {at for at, word in enumerate(self.scan.words) if word not in _IDLE}
        if re.search(r"\d{4}", text):  # The digits of a phone number or an id are no amount.
            unmasked = set(words_of(re.sub(r"\d{9,}|\b\d{3}-0\d{3}\b", "", mask_contacts(text))))
            self.explain(word for word in self.said - unmasked if word[0].isdecimal())
        self.numbers = read_numbers(self.scan, limit=_MOST_NUMBERS)
        self.signs = self._tag_numbers() if self.numbers else []

    def _tag_numbers(self) -> list[Match[str]]:
        """Tag the numbers and the currencies' signs and names, and return those."""
        scan, code = self.scan, self.inventory.tariff.currency
        for number in self.numbers:
            is_few = 1 < number.value <= PAGE and scan.word(number.start - 1) in WORDS["before_a_few"]
            for slot in ["@nth"] if number.ordinal else ["@number"] + ["@few"] * is_few:
                scan.tag_each(slot, [number])
        signs = RULES["currencies"].find(scan)
        for word in self.said.intersection((code.lower(), *_SIGNS)):
            signs += [Match(_SIGNS.get(word, code), at, at + 1) for at in scan.positions[word]]
        for sign in signs:
            scan.tag("@sign", sign)
            if not (scan.touches_previous(sign.stop) and scan.word(sign.stop)[0].isdecimal()):
                scan.tag("@sign_after", sign)  # The sign of "2 $300" is the second number's.
        return signs

    @property
    def criteria(self) -> tuple[SetCriteria, ...]:
        return (SetCriteria(**self.changes),) if self.changes else ()

    @cached_property
    def fresh(self) -> Scan:
        """The message with nothing consumed."""
        return Scan(self.scan.text)

    @cached_property
    def own_words(self) -> frozenset[str]:
        """The words of the message that name a room, an amenity, a hotel or a place."""
        named: list[Span] = [*self.features, *self.names]
        words = {self.scan.words[index] for match in named for index in (match.start, match.stop - 1)}
        return frozenset(words | {*words_of(self.inventory.tariff.city), "airport", "downtown"})

    @cached_property
    def negated(self) -> frozenset[int]:
        """The positions that follow a negation in its clause, whatever part has since explained it."""
        scan = Scan(self.scan.text)
        scan.consume(range(self.opens_with_no), *self.names)
        return frozenset(index for index in range(len(scan.words)) if is_negated(scan, index))

    @property
    def opens_with_no(self) -> bool:
        """As "no, book 3" does, where the "no" turns down something else."""
        return self.scan.words[:2] == ("no", ",") and len(self.scan.words) > 2 and self.topic is None

    def clarify(self, point: Point, *about: str) -> None:
        if (clarify := Clarify(point, about)) not in self.points:
            self.points.append(clarify)

    def give_up(self, point: Point) -> None:
        """Ask again for an expression that could not be read whole."""
        self.gave_up = True
        self.clarify(point)

    def says(self, words: Iterable[str]) -> bool:
        return not self.said.isdisjoint(words)

    def extend(self, field: str, *values: object) -> None:
        self.changes[field] = tuple(dict.fromkeys((*self.changes.get(field, ()), *values)))

    def is_given(self, topic: str) -> bool:
        return not self.changes.keys().isdisjoint(_FIELDS[topic])

    def subjects(self) -> list[Match[str]]:
        """The criteria and places that are named in the words left."""
        return RULES["subjects"].find(self.scan)[:_MOST_SUBJECTS]

    def explain(self, words: Iterable[str]) -> None:
        """Consume these words wherever they stand."""
        for word in self.said.intersection(words):
            self.scan.consumed.update(self.scan.positions[word])

    def take_negation(self, index: int) -> bool:
        """Whether a token is negated. The negation is then explained."""
        cue = negation_of(self.scan, index)
        if cue is not None:
            self.scan.consume(cue)
        return cue is not None

    def clause(self, index: int) -> range:
        words, start, stop = self.scan.words, index, index
        while start > 0 and words[start - 1] not in _BREAKS:
            start -= 1
        while stop < len(words) and words[stop] not in _BREAKS:
            stop += 1
        return range(start, stop)

    def lead_in(self, index: int) -> tuple[str, ...]:
        """The words of a token's clause that come before it."""
        return self.scan.words[self.clause(index).start : index]

    def is_finished(self) -> bool:
        """Whether only words that no part reads are left, so that the remaining parts can be skipped."""
        return self._telling <= self.scan.consumed

    def is_covered(self) -> bool:
        """Whether the rules explained the whole message, so that no model need read it."""
        scan = self.scan
        left = {word for index, word in enumerate(scan.words) if index not in scan.consumed}
        if self.gave_up or not left <= _MEANINGLESS:
            return False
        # Filler can still ask or deny: "is it a suite", "all but a suite".
        return left <= _IDLE or not (is_question(scan) or any_negation(scan))


def _respelt(text: str, scene: HotelScene) -> str:
    """The text without typos in the flow's own words. A guest's name is never corrected."""
    words, inventory = words_of(text), scene.facts.inventory
    if isinstance(scene.state.phase, Registering) or "name" in words or len(words) > _MOST_WORDS:
        return text
    for word in set(words) - EVERYDAY - inventory.amenities.words - inventory.rooms.words:
        if (meant := _meant(word)) and not inventory.names.holds(word):
            for token in [token for token in reversed(tokenize(text)) if token.text == word]:
                text = text[: token.start] + meant + text[token.end :]
    return text


@lru_cache(maxsize=1024)
def _meant(word: str) -> str | None:
    meant = _TYPOS.get(word) or respell(word, WORDS["keywords"])
    return None if word in (meant, f"{meant}s", f"{meant}d") else meant

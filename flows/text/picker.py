"""The one way to choose among things on show: by number, position, id, name, option, price or date.

`choose` reads a message that is wholly a choice, in any language. A rule reader that has a whole sentence
to explain asks for its `runs`, and judges by the words around them. An option is matched whole or not at all.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple, get_args

from attrs import field, frozen

from frontdesk.domain.money import Money
from frontdesk.flows.text.formats import Formats
from frontdesk.flows.text.grammar import Grammar
from frontdesk.flows.text.words import Scan, respell, words_of
from frontdesk.ports.codec import omitting_defaults

Words = tuple[str, ...]
Keys = frozenset[str]
Role = Literal["filler", "and", "leaving_out", "only", "all", "last", "cheapest", "dearest", "numbering"]
ROLES: tuple[Role, ...] = get_args(Role)

_NONE: Keys = frozenset()
_AFTER_THE_TITLE = r" [-/] |[,()]| (?:with|for|in) "  # as in "Tee - Blue / M"
_LONGEST_CHOICE = 60  # tokens
_SHORTEST_ID = 3  # as a bare number; a shorter one is a position or a quantity
_SHORTEST_ENDING = 4  # that can stand for an id or a compound: "5003", or "phone" for "smartphone"


@omitting_defaults
@frozen(cache_hash=True)
class Thing:
    """Something that a customer can name: an order, a line, a variant, a booking.

    `key` is its id, and `parts` are the names of what it holds. Where a request takes some units of it,
    `count` is how many, of those that are `available`.
    """

    key: str
    name: str = ""
    options: tuple[str, ...] = field(default=(), converter=tuple[str, ...])
    parts: tuple[str, ...] = field(default=(), kw_only=True, converter=tuple[str, ...])
    price: Money | None = field(default=None, kw_only=True)
    day: date | None = field(default=None, kw_only=True)
    count: int = field(default=1, kw_only=True)
    available: int = field(default=1, kw_only=True)

    def __str__(self) -> str:
        options = ", ".join(self.options)
        return f"{self.name} ({options})" if self.name and options else self.name or options or self.key


class Run(NamedTuple):
    """Words in a row that all fit the things with these keys."""

    keys: Keys
    start: int
    stop: int


class Picked(NamedTuple):
    """A message that names things and says nothing else. Each of `named` fits one thing, or several."""

    named: tuple[Keys, ...]
    manner: Literal["these", "only", "leaving_out", "all_but"]


@frozen(eq=False)
class Vocabulary:
    """What a picker knows of a language."""

    roles: Mapping[Words, Role]
    ordinals: Mapping[str, int]
    numbers: Mapping[str, int]
    same_options: Sequence[Collection[Words]]  # "m" and "medium"
    formats: Formats
    both: frozenset[str] = _NONE  # the words for all of two

    @cached_property
    def edits(self) -> frozenset[str]:
        """The words without which no message leaves something out."""
        return frozenset(
            word for words, role in self.roles.items() if role in ("only", "leaving_out") for word in words
        )


class Picker:
    """`numbers` are those printed beside the first things; by default they count from 1.

    An `ordinary` word names nothing by itself. `proper` names, such as hotels', have no plural and no noun.
    """

    def __init__(
        self,
        things: Sequence[Thing],
        vocabulary: Vocabulary,
        *,
        numbers: Sequence[int] | None = None,
        ordinary: Collection[str] = (),
        proper: bool = False,
    ) -> None:
        self.things, self._vocabulary, self._ordinary = things, vocabulary, ordinary
        self._numbers = range(1, len(things) + 1) if numbers is None else numbers
        self.names: defaultdict[str, set[str]] = defaultdict(set)
        self.nouns: defaultdict[str, set[str]] = defaultdict(set)  # the last word of a name
        self._pairs: defaultdict[tuple[str, str], set[str]] = defaultdict(set)  # words in a row
        self._options: defaultdict[Words, set[str]] = defaultdict(set)
        for thing in things:
            if proper:
                self._add_words(thing.key, words_of(thing.name.replace("&", " and ")), lambda word: (word,))
            else:
                self._add(thing)
        self._longest = max(map(len, self._options), default=0)

    def choose(self, text: str) -> Picked | None:
        """None unless every word of the message belongs to the choice."""
        words, named = words_of(text), list[Keys]()
        said, may_narrow, index = list[str](), False, 0
        while index < len(words) <= _LONGEST_CHOICE:
            meaning, size = self._meaning(words, index)
            is_number = words[index] not in self._vocabulary.ordinals and self._is_printed(words, index, size)
            index += size
            if meaning is None or (meaning == "leaving_out" and named):
                return None
            if isinstance(meaning, str):
                said.append(meaning)
                may_narrow = may_narrow and meaning != "and"
            elif may_narrow and named[-1] & meaning and not is_number:
                named[-1] &= meaning
            elif named and not {"and", ","} & {*said[-1:], *said[-2:-1]}:
                return None  # two things run together, as "2 shirts" do
            else:
                named, may_narrow = [*named, meaning], not is_number
                said.append("named")
        if "leaving_out" in said:
            return Picked(tuple(named), "all_but" if "all" in said else "leaving_out") if named else None
        if not named:
            return Picked((), "all_but") if "all" in said else None
        return Picked(tuple(named), "only" if "only" in said else "these")

    def chosen(self, text: str) -> list[Thing]:
        """The things that the whole message picks, if it leaves no doubt which."""
        choice = self.choose(text)
        if choice is None or choice.manner == "leaving_out" or any(len(keys) > 1 for keys in choice.named):
            return []
        named = _NONE.union(*choice.named)
        chosen = [thing for thing in self.things if (thing.key in named) != (choice.manner == "all_but")]
        return [] if len(chosen) > 2 and not named and self._vocabulary.both & {*words_of(text)} else chosen

    def is_idle(self, text: str) -> bool:
        """Whether the message holds nothing but the words that may stand around a choice."""
        words, index = words_of(text), 0
        while index < len(words) <= _LONGEST_CHOICE:
            meaning, size = self._meaning(words, index)
            if meaning not in ("filler", "and", "only", ",", ".", "!"):
                return False
            index += size
        return index == len(words)

    def likeliest(self, text: str) -> Thing | None:
        """The one thing that a longer message picks: by its number, or by having most of what is named."""
        scan, roles, hits = Scan(text), self._vocabulary.roles, defaultdict[str, set[Words]](set)
        numbered, ranks = set[str](), list[str]()
        for clause in scan.clauses():
            words, index = scan.words[clause.start : clause.stop], 0
            while index < len(words) <= _LONGEST_CHOICE:
                meaning, size = self._meaning(words, index)
                if meaning == "leaving_out":
                    break
                is_position = (
                    words[index] in self._vocabulary.ordinals
                    or roles.get(words[index - 1 : index]) == "numbering"
                )
                if words[index].isdecimal() and len(words[index]) < 4 and (is_position or len(words) == 1):
                    numbered |= self.numbered(int(words[index]))
                elif (role := roles.get(words[index : index + size])) in ("cheapest", "dearest"):
                    ranks.append(role or "")
                elif isinstance(meaning, frozenset) and (
                    is_position or not self._is_printed(words, index, size)
                ):
                    is_name = size == 1 and words[index : index + 1] not in self._options and not is_position
                    for key in (
                        key for key in meaning if not (is_name and ":" in key)
                    ):  # a label's words are loose
                        hits[key].add(words[index : index + size])
                index += size
        things = [thing for thing in self.things if thing.key in numbered] or self.things
        most = max((len(hits[thing.key]) for thing in things), default=0)
        best = [thing for thing in things if len(hits[thing.key]) == most]
        best = [it for it in best if it.key in self._by_price(ranks[0], best)] if ranks else best
        return best[0] if len(best) == 1 and (most or numbered or ranks) else None

    def _by_price(self, role: str, things: Sequence[Thing]) -> Keys:
        sign = 1 if role == "cheapest" else -1
        return self.ranked(
            lambda thing: sign * thing.price.minor if thing.price and thing in things else None
        )

    def runs(self, words: Words, skip: Collection[int] = ()) -> Iterator[Run]:
        """The names and options in a sentence, leaving out the positions in `skip`."""
        together, run, index = self.together(words), None, 0
        while index < len(words):
            keys, size = self.option_at(words, index)
            if size < 2:
                keys, size = keys.union(self.names.get(words[index], ())), 1
            if index in skip or (size == 1 and words[index] in self._ordinary):
                keys = (keys or (run.keys if run else keys)) if index in together else _NONE
            is_repeat = run and words[index] in words[run.start : index] and index - 1 not in together
            if run and (shared := run.keys & keys) and not is_repeat:
                paired = shared.intersection(self._pairs.get((words[index - 1], words[index]), ()))
                run = Run(paired or shared, run.start, index + size)
            else:
                yield from filter(None, [run])
                run = Run(keys, index, index + size) if keys else None
            index += size
        yield from filter(None, [run])

    def together(self, words: Words) -> set[int]:
        """The positions of words that stand side by side in a name, and so mean nothing else."""
        starts = [index for index, pair in enumerate(pairwise(words)) if pair in self._pairs]
        return {*starts, *(index + 1 for index in starts)}

    def option_at(self, words: Words, index: int) -> tuple[Keys, int]:
        """The things that have the longest option which starts here, and its length."""
        for size in range(min(self._longest, len(words) - index), 0, -1):
            if keys := self._options.get(words[index : index + size]):
                return frozenset(keys), size
        return _NONE, 0

    def having(self, options: Iterable[str]) -> list[Thing]:
        """The things whose options account for all of these words, in any order."""
        wanted = {word for option in options for word in _plain(option)}
        covered: defaultdict[str, set[str]] = defaultdict(set)
        for form, keys in self._options.items():
            for key in keys if wanted.issuperset(words := _without_marks(form)) else ():
                covered[key].update(words)
        return [thing for thing in self.things if covered[thing.key] == wanted]

    @cached_property
    def option_words(self) -> frozenset[str]:
        return frozenset(word for form in self._options for word in _without_marks(form))

    @cached_property
    def ids(self) -> Grammar[Keys]:
        return Grammar.of_phrases(self._spellings)

    @cached_property
    def _spellings(self) -> Mapping[str, Keys]:
        """Each way to type an id: whole, without its marks, or by its end. A key with a colon is no id."""
        spellings: defaultdict[str, set[str]] = defaultdict(set)
        for thing in self.things:
            key, parts = thing.key, _plain(thing.key)
            if ":" not in key and (len(key) >= _SHORTEST_ID or not (key.isdigit() or key.isalpha())):
                ending = [part for part in parts[-1:] if len(part) >= _SHORTEST_ENDING and part.isdigit()]
                for spelling in (key, " ".join(parts), *ending):
                    spellings[spelling].add(key)
        return {spelling: frozenset(keys) for spelling, keys in spellings.items()}

    def numbered(self, number: int) -> Keys:
        """The thing beside which this number is printed."""
        return frozenset(
            thing.key for printed, thing in zip(self._numbers, self.things, strict=False) if printed == number
        )

    def nth(self, place: int) -> Keys:
        return self.numbered(self._numbers[place - 1]) if 0 < place <= len(self._numbers) else _NONE

    def priced(self, amount: Decimal) -> Keys:
        return frozenset(thing.key for thing in self.things if thing.price and thing.price.amount == amount)

    def ranked(self, score: Callable[[Thing], int | Decimal | None], place: int = 1) -> Keys:
        """Those that tie for a place, lowest score first."""
        scores = {thing.key: value for thing in self.things if (value := score(thing)) is not None}
        winning = sorted(scores.values())[place - 1 : place]
        return frozenset(key for key, value in scores.items() if value in winning)

    def guess(self, word: str, synonyms: Iterable[Collection[str]] = ()) -> Keys:
        """The things that a synonym, the end of a compound or a typo may stand for."""
        typed = _forms(word)
        alike = {other for group in synonyms if not typed.isdisjoint(group) for other in group}
        keys = [
            keys
            for noun, keys in self.nouns.items()
            if noun in alike or any(noun[3:].endswith(it) for it in typed if len(it) >= _SHORTEST_ENDING)
        ]
        return _NONE.union(*keys) or frozenset(self.names.get(respell(word, self.names) or "", ()))

    def _add(self, thing: Thing) -> None:
        options = list(thing.options)
        for name in filter(None, (thing.name, *thing.parts)):
            title, *variant = re.split(_AFTER_THE_TITLE, name)
            options += variant
            words = _plain(title)
            self._add_words(thing.key, words, _forms)
            noun = next((word for word in reversed(words) if word.isalpha() and len(word) > 2), name)
            for word in (*words, *map("".join, pairwise(words))):  # "baselayer", "tshirt"
                for form in _forms(word).difference(self._ordinary):
                    self.names[form].add(thing.key)
                    if word.endswith(noun):
                        self.nouns[form].add(thing.key)
        for option in filter(_plain, options):
            plain = _plain(option)
            same = next((group for group in self._vocabulary.same_options if plain in group), ())
            for spelling in {words_of(option), plain, *same}:
                self._options[spelling].add(thing.key)
            self._add_pairs(thing.key, words_of(option), lambda word: (word,))

    def _add_words(self, key: str, words: Words, forms: Callable[[str], Iterable[str]]) -> None:
        for form in (form for word in words for form in forms(word) if form not in self._ordinary):
            self.names[form].add(key)
        self._add_pairs(key, words, forms)

    def _add_pairs(self, key: str, words: Words, forms: Callable[[str], Iterable[str]]) -> None:
        for first, second in pairwise(words):
            if first not in self._ordinary or second not in self._ordinary:
                for form in forms(second):
                    self._pairs[first, form].add(key)

    def _meaning(self, words: Words, index: int) -> tuple[Keys | str | None, int]:
        """That of the longest phrase which starts here. A thing's own words come before the language's."""
        vocabulary, word = self._vocabulary, words[index]
        for stop in range(len(words), index, -1):
            phrase = words[index:stop]
            if keys := self._options.get(phrase) or self._particulars.get(phrase):
                return frozenset(keys), stop - index
            match vocabulary.roles.get(phrase):
                case "last":
                    return self.nth(len(self._numbers)) or None, stop - index
                case "cheapest" | "dearest" as role:
                    return self._by_price(role, self.things) or None, stop - index
                case str() as role:
                    return role, stop - index
        if word in vocabulary.ordinals:
            return self.nth(vocabulary.ordinals[word]) or None, 1
        is_position = vocabulary.roles.get(words[index - 1 : index]) == "numbering"
        if word in vocabulary.numbers and self._counts and not is_position:
            return frozenset(self._counts.get(str(vocabulary.numbers[word]), ())) or None, 1
        if self._is_printed(words, index, 1):
            return self.numbered(vocabulary.numbers.get(word) or int(word)), 1
        if word in ",.!()#:":
            return word, 1
        return frozenset(self.names.get(word, ())) or None, 1

    def _is_printed(self, words: Words, index: int, size: int) -> bool:
        word = words[index]
        number = int(word) if word.isdecimal() and len(word) < 4 else self._vocabulary.numbers.get(word)
        return size == 1 and (word,) not in self._options and number in self._numbers

    @cached_property
    def _counts(self) -> Mapping[str, set[str]]:
        """Where every label is a count, as "2 years" and "5 years" are, "two" is that count and no place."""
        labels = {thing.key: words_of(str(thing)) for thing in self.things}
        if not all(
            len(words) == 2 and words[0].isdecimal() and words[1].isalpha() for words in labels.values()
        ):
            return {}
        return {words[0]: {key for key in labels if labels[key][0] == words[0]} for words in labels.values()}

    @cached_property
    def _particulars(self) -> Mapping[Words, set[str]]:
        """Ids, prices and dates, as they may be typed."""
        formats, found = self._vocabulary.formats, defaultdict[Words, set[str]](set)
        for spelling, keys in self._spellings.items():
            found[words_of(spelling)] |= keys
        for thing in self.things:
            forms: list[Words] = []
            if thing.price:
                shown = formats.money(thing.price)
                forms += map(words_of, (shown, re.sub(r"[.,]00\b", "", shown)))
                forms += [_without_marks(words_of(shown))]
            if thing.day:
                whole = words_of(formats.day(thing.day))
                day = tuple(
                    word for word in _without_marks(whole)[:-1] if (word,) not in self._vocabulary.roles
                )
                month = tuple(filter(str.isalpha, day))
                forms += (whole, whole[:-2], day, day[::-1], month)
            for form in filter(None, forms):
                found[form].add(thing.key)
        return dict(found)


def plural(word: str) -> str:
    if word.endswith(("s", "x", "ch", "sh")):
        return word + "es"
    return re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(?<=[lri])fe?$", "ve", word)) + "s"


def is_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us"))


def nouns_of(name: str) -> set[str]:
    """The words of a name such as "add_bags", each in the singular and the plural."""
    return {form for word in _plain(name) for form in _forms(word)}


def _forms(word: str) -> set[str]:
    if not word.isalpha() or len(word) < 3:
        return {word}
    return {word, word[:-1]} if is_plural(word) else {word, plural(word)}


def _plain(text: str) -> Words:
    return _without_marks(words_of(text.replace("&", " and ")))


def _without_marks(words: Words) -> Words:
    return tuple(word for word in words if word[-1].isalnum())

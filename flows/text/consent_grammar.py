"""Matching a whole message against the closed grammar of a yes or an instruction, in `consent.toml`.

`engine/consent.py` decides what a match is worth.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Any, Literal

from attrs import evolve, field, frozen

from frontdesk.flows.text.grammar import Grammar
from frontdesk.flows.text.words import fold, words_of

Words = tuple[str, ...]
Grammars = tuple[Grammar[str], ...]  # of which the first that fits a clause counts
Asked = Literal["thing", "reason"]

_LONGEST = 120  # tokens
_PAUSES = frozenset(",.;:!¡-\n")  # not "?" or "...", which ask or hesitate
_BRACKETED = re.compile(r"\(([\w#$€£][^()]*)\)")  # but not ":("
_SKIN_TONES = frozenset(map(chr, range(0x1F3FB, 0x1F400)))

# A match is a row of phrases, written here with one letter for the kind of each. Courtesy is left out.
_LETTERS = {"word": "w", "casual": "y", "statement": "s", "mild": "m", "echo": "e", "right": "r"}
_LETTERS |= {"doubtful": "d", "restatement": "n", "and": "a", "courtesy": ""}
_LETTERS |= {"alone": "b", "fragment": "f"}
YES_KINDS = tuple(_LETTERS)
INSTRUCTION_KINDS = ("order", "more", "thing", "reason", "reason_of_one", "courtesy")
_LETTERS |= {"order": "O", "more": "M", "thing": "T", "reason": "R", "reason_of_one": "S"}
# Verbs that undo something can also mean "stop", so by themselves they are no yes.
_UNDOING = frozenset({"cancel", "withdraw", "undo", "stop"})
MONEY_VERBS = frozenset({"refund", "pay"})
# These parts match no words where the quote's verbs are as they say, and otherwise nothing matches them.
_CONDITIONS: Mapping[str, Callable[[set[str]], bool]] = {
    "if_no_refund": lambda verbs: "refund" not in verbs,
    "if_given_up": lambda verbs: verbs - {"return", "cancel"} == {"refund"},  # all of it, for money back
    "if_swap": lambda verbs: "swap" in verbs,
    "if_no_cancel": lambda verbs: bool(verbs) and "cancel" not in verbs,
}
# The parts that a yes is given by its quote.
GIVEN_PARTS = ("verb", "undo", "sale", "a_sale", "doing", "done", *MONEY_VERBS, *_CONDITIONS)
# "Right" may only open a yes, or follow one: "that works, right" asks, and "yeah, right" mocks.
# What follows a lone fragment may be about that: "cancel the hat. The scarf, that's fine".
_WELL_FORMED = re.compile("(?!.*nf[sedm])[wr]*[wysmdenfa]*(?<!a)")
# With no pause, a fragment and a statement make another sentence: "I would" and "agree".
# A yes of the kind "alone" must end its clause: Spanish "si está bien" is "if it is all right".
# Nothing may be said of what a restatement names: "cancel the hat and the scarf is fine".
_RUNS_ON = re.compile("e[sn]|b[^b]|[nf][^an]|[^wyma]f|fn")
_AGREES = re.compile(".*[wys].*|[^df]*m[^df]*")
_ORDERS = "(OS|OM*R)(MS|M+R)*|OM*"
_INSTRUCTIONS = {None: _ORDERS, "thing": f"{_ORDERS}|T", "reason": f"{_ORDERS}|R|S"}


@frozen
class Mention:
    """Something that a message names. With no `count`, it is all that there is of it."""

    thing: str | None = None
    count: int | None = None
    reason: str | None = None


@frozen
class Restated(Mention):
    """Words of the quote on show: the slot of the grammar that they fill, and the units that they fit."""

    slot: str = field(kw_only=True)
    units: frozenset[str] = field(kw_only=True)


Named = tuple[Iterable[Words], Mention]  # the phrases for something
Table = tuple[Mapping[Words, Mention | None], int]  # and the length of its longest phrase
Phrase = tuple[str | Mention, ...]  # what a message says between two pauses or "and"s


class Names:
    """What the customer can name at this moment. A phrase with two meanings names nothing."""

    def __init__(self, labels: Iterable[Named] = (), goods: Iterable[Named] = ()) -> None:
        """Only `goods` may follow a count, as in "two of the" socks."""
        goods = [(tuple(phrases), mention) for phrases, mention in goods]
        self.listed = [*((tuple(phrases), mention) for phrases, mention in labels), *goods]
        self.goods, self.every = _unambiguous(goods), _unambiguous(self.listed)

    def units(self, slot: str) -> set[str]:
        """All those of the quote that have a value for this slot."""
        restated = (it for _, it in self.listed if isinstance(it, Restated) and it.slot == slot)
        return {unit for mention in restated for unit in mention.units}


class ConsentGrammar:
    """One language's grammar of consent. A language that lists no instructions has only the plain yes."""

    def __init__(self, data: Mapping[str, Any], same_options: Sequence[Collection[Words]] = ()) -> None:
        self._data = data
        self._same_options = same_options
        self._grammars: dict[object, Grammars] = {}

    def plain_yes(
        self,
        text: str,
        acts: Collection[str] = (),
        names: Names | None = None,
        *,
        verbs: Collection[str] = (),
    ) -> Sequence[Phrase] | None:
        """None unless the message is a yes. Then what it says, for the caller to check against the quote.

        It may restate one of `acts`. It may repeat one of `verbs` too, but those are no yes by themselves.
        """
        shape, said = self._match(text, self._yes_grammar(tuple(acts), tuple(verbs)), names)
        if not (_WELL_FORMED.fullmatch(shape) and _AGREES.fullmatch(shape)):
            return None
        between = {*_PAUSES, *map(fold, self.wordings("and"))}
        return [tuple(phrase) for is_between, phrase in groupby(said, between.__contains__) if not is_between]

    def instruction(
        self, text: str, act: Literal["book", "return"], names: Names, asked: Asked | None = None
    ) -> tuple[Mention, ...] | None:
        """What the message orders, if it is wholly an order or a bare answer to what the desk has `asked`."""
        shape, said = self._match(text, self._instruction_grammar(act), names)
        if not re.fullmatch(_INSTRUCTIONS[asked], shape):
            return None
        ordered: list[Mention] = []
        for mention in (it for it in said if isinstance(it, Mention)):
            if mention.reason is None:
                ordered.append(mention)
            else:  # it is the reason for all that has none yet
                ordered = [
                    evolve(named, reason=named.reason or mention.reason) for named in ordered or [Mention()]
                ]
        return tuple(ordered) or (Mention(),)

    def is_courtesy(self, text: str) -> bool:
        return self._match(text, self._instruction_grammar("return"), None)[0] == ""

    def says_instead(self, text: str) -> bool:
        return not set(self.wordings("instead")).isdisjoint(words_of(text))

    def verbs_by_word(self, verbs: Collection[str]) -> dict[str, set[str]]:
        """Which of these verbs a word stands for, in any form: "cancel", "cancelled", "cancellation"."""
        meanings: dict[str, set[str]] = {}
        for verb in verbs:
            for form in "|".join(rule for key, rule in self._act(verb).items() if key != "a_sale").split("|"):
                for word in words_of(form)[:1]:
                    meanings.setdefault(word, set()).add(verb)
        return meanings

    def same_options(self, option: str) -> Collection[Words]:
        """The ways to say an option: "M" and "medium"."""
        words = words_of(option)
        return next((same for same in self._same_options if words in same), [words])

    def undoes(self, acts: Collection[str]) -> bool:
        return not _UNDOING.isdisjoint(acts)

    def acts_meant_by(self, verbs: Collection[str]) -> set[str]:
        acts = self._data["acts"].items()
        return {act for act, listed in acts if any(verb in words_of(listed["verb"]) for verb in verbs)}

    def wordings(self, kind: str) -> Sequence[str]:
        """One of the grammar's lists of names."""
        return self._wordings.get(kind, ())

    @cached_property
    def _count_words(self) -> Mapping[str, int | None]:
        counts: dict[str, int | None] = {str(number): number for number in range(1, 21)}
        counts |= {word: number for number, word in enumerate(self.wordings("numbers"), 1)}
        return counts | dict.fromkeys(self.wordings("both"), 2) | dict.fromkeys(self.wordings("all"))

    def _match(self, text: str, grammars: Grammars, names: Names | None) -> tuple[str, Phrase]:
        """The letters of the message's phrases, or "?" where nothing fits, and its words and mentions."""
        words = tuple(word for word in words_of(text) if word not in _SKIN_TONES)
        if len(words) > _LONGEST:
            return "?", ()
        if (shape := _shape(words, grammars)) != "?" or names is None:
            return shape, words
        words = tuple(word for word in words_of(_BRACKETED.sub(r" \1 ", text)) if word not in _SKIN_TONES)
        pieces: list[tuple[str | Mention, Words]] = []
        index = 0
        while index < len(words):
            mention, stop = next(self._named(words, index, names), (None, index + 1))
            pieces.append((mention or words[index], words[index:stop]))
            index = stop
        said: list[str | Mention] = []
        for _, grouped in groupby(pieces, lambda piece: piece[0] in _PAUSES):
            clause, spelt = zip(*grouped, strict=True)
            as_typed = [word for piece in spelt for word in piece]
            # A clause that fits as it stands names nothing, though "that" may also be the name of a hotel.
            is_plain = _shape(as_typed, grammars) != "?"
            said += as_typed if is_plain else clause
        return _shape([*map(_slot, said)], grammars), tuple(said)

    def _named(self, words: Words, index: int, names: Names) -> Iterator[tuple[Mention, int]]:
        """What is named from this position on, with the position after it."""
        yield from _found(self._reasons, words, index)
        for count, start in _found(self._counts, words, index):
            yield from (
                (evolve(mention, count=count.count), stop)
                for mention, stop in _found(names.goods, words, start)
            )
        yield from _found(names.every, words, index)

    @cached_property
    def _wordings(self) -> Mapping[str, Sequence[str]]:
        return {kind: _listed(phrases) for kind, phrases in self._data.get("names", {}).items()}

    @cached_property
    def _counts(self) -> Table:
        forms = self.wordings("count_before")
        counts = {form.format(word): count for word, count in self._count_words.items() for form in forms}
        counts |= dict.fromkeys(self.wordings("one"), 1)
        return _unambiguous(([words_of(phrase)], Mention(count=count)) for phrase, count in counts.items())

    @cached_property
    def _reasons(self) -> Table:
        reasons = self._data.get("reasons", {}).items()
        return _unambiguous((map(words_of, _listed(said)), Mention(reason=code)) for code, said in reasons)

    def _act(self, act: str) -> Mapping[str, str]:
        """One that the grammar does not list is restated by its own name."""
        return self._data["acts"].get(act) or {"verb": " ".join(filter(str.isalnum, words_of(act)))}

    def _instruction_grammar(self, act: str) -> Grammars:
        if act not in self._grammars:
            rules = self._data.get(act, {"courtesy": "<courtesy>"})
            self._grammars[act] = (Grammar(folded_rules(rules), folded_rules(self._data["parts"])),)
        return self._grammars[act]

    def _yes_grammar(self, acts: tuple[str, ...], verbs: tuple[str, ...]) -> Grammars:
        if (acts, verbs) not in self._grammars:
            parts: dict[str, list[str]] = {name: [] for name in GIVEN_PARTS}
            parts |= {name: ["()"] for name, holds in _CONDITIONS.items() if holds({*acts, *verbs})}
            for act in (*acts, *verbs):
                verb = act if act in MONEY_VERBS else "undo" if act in verbs or self.undoes([act]) else "verb"
                for form, rule in self._act(act).items():
                    parts.get(verb if form == "verb" else form, []).append(rule)
            rules = {name: " | ".join(choices) or "@nothing" for name, choices in parts.items()}
            yes, given = folded_rules(self._data["yes"]), folded_rules(self._data["parts"] | rules)
            # A fragment comes last, or it would split "please submit the return" after its verb.
            sentences = {kind: rule for kind, rule in yes.items() if kind != "fragment"}
            self._grammars[acts, verbs] = Grammar(sentences, given), Grammar(yes, given)
        return self._grammars[acts, verbs]


@lru_cache(maxsize=8192)
def phrases_for(grammar: ConsentGrammar, kind: str, value: object = None) -> tuple[Words, ...]:
    """One of the grammar's lists of names, filled in with a number, an ordinal or a catalog's name."""
    return tuple(words_of(form.replace("{}", str(value))) for form in grammar.wordings(kind))


def folded_rules(rules: Mapping[str, str]) -> dict[str, str]:
    """A message is matched without its case and accents, so a rule may be written with them."""
    return {fold(name): fold(rule) for name, rule in rules.items()}


def _shape(words: Sequence[str], grammars: Grammars) -> str:
    shape = ""
    for clause in (list(group) for is_pause, group in groupby(words, _PAUSES.__contains__) if not is_pause):
        parsed = (kinds for grammar in grammars if (kinds := grammar.parse(clause)) is not None)
        rows = ("".join(_LETTERS[kind] for kind in kinds) for kinds in parsed)
        if (letters := next((row for row in rows if not _RUNS_ON.search(row)), None)) is None:
            return "?"
        shape += letters.replace("b", "w")
    return shape


def _slot(said: str | Mention) -> str:
    if isinstance(said, str):
        return said
    return said.slot if isinstance(said, Restated) else "@reason" if said.reason else "@thing"


def _listed(phrases: str) -> list[str]:
    return [phrase.strip() for phrase in phrases.split(",")]


def _unambiguous(named: Iterable[Named]) -> Table:
    meanings: dict[Words, Mention | None] = {}
    for phrases, mention in named:
        for phrase in phrases:
            words = tuple(word for word in phrase if word not in "()")
            if meanings.setdefault(words, mention) not in (mention, None):
                meanings[words] = None
    return meanings, max(map(len, meanings), default=0)


def _found(table: Table, words: Words, index: int) -> Iterator[tuple[Mention, int]]:
    """The phrases that start here, the longest first."""
    meanings, longest = table
    for stop in range(min(len(words), index + longest), index, -1):
        if mention := meanings.get(words[index:stop]):
            yield mention, stop

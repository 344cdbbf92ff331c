"""Matching a whole message against the closed grammar of a yes or an instruction, in `consent.toml`.

`engine/consent.py` decides what a match is worth.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Any, Literal

from attrs import evolve, field, frozen

from frontdesk.flows.text.grammar import Grammar
from frontdesk.flows.text.words import fold, words_of

Words = tuple[str, ...]
Asked = Literal["thing", "reason"]

_LONGEST = 60  # tokens
_PAUSES = frozenset(",.;:!¡-\n")  # not "?" or "...", which ask or hesitate
_SKIN_TONES = frozenset(map(chr, range(0x1F3FB, 0x1F400)))

# A match is a row of phrases, written here with one letter for the kind of each. Courtesy is left out.
_LETTERS = {"word": "w", "casual": "y", "statement": "s", "mild": "m", "echo": "e", "right": "r"}
_LETTERS |= {"doubtful": "d", "restatement": "n", "and": "a", "courtesy": ""}
_LETTERS |= {"alone": "b"}
YES_KINDS = tuple(_LETTERS)
INSTRUCTION_KINDS = ("order", "more", "thing", "reason", "reason_of_one", "courtesy")
_LETTERS |= {"order": "O", "more": "M", "thing": "T", "reason": "R", "reason_of_one": "S"}
# Verbs that undo something can also mean "stop", so by themselves they are no yes.
_UNDOING = frozenset({"cancel", "withdraw", "undo", "stop"})
# "Right" may only open a yes, or follow one: "that works, right" asks, and "yeah, right" mocks.
_WELL_FORMED = re.compile("[wr]*[wysmdena]*(?<!a)")
# With no pause, a fragment and a statement make another sentence: "I would" and "agree".
# A yes of the kind "alone" must end its clause: Spanish "si está bien" is "if it is all right".
_RUNS_ON = re.compile("e[sn]|b[^b]")
_AGREES = re.compile(".*[wys].*|[^d]*m[^d]*")
_ORDERS = "(OS|OM*R)(MS|M+R)*|OM*"
_INSTRUCTIONS = {None: _ORDERS, "thing": f"{_ORDERS}|T", "reason": f"{_ORDERS}|R|S"}


@frozen
class Mention:
    """Something that a message names. With no `count`, it is all that there is of it."""

    thing: str | None = None
    count: int | None = None
    reason: str | None = None
    at: int = field(default=0, eq=False)  # its position in the message


Named = tuple[Iterable[Words], Mention]  # the phrases for something
Table = tuple[Mapping[Words, Mention | None], int]  # and the length of its longest phrase
AMOUNT = Mention("the amount quoted")


class Names:
    """What the customer can name at this moment. A phrase with two meanings names nothing."""

    def __init__(self, labels: Iterable[Named] = (), goods: Iterable[Named] = ()) -> None:
        """Only `goods` may follow a count, as in "two of the" socks."""
        goods = list(goods)
        self.goods, self.every = _unambiguous(goods), _unambiguous([*labels, *goods])


class ConsentGrammar:
    """One language's grammar of consent. A language that lists no instructions has only the plain yes."""

    def __init__(self, data: Mapping[str, Any]) -> None:
        self._data = data
        self._grammars: dict[object, Grammar[str]] = {}

    def plain_yes(
        self,
        text: str,
        acts: Collection[str] = (),
        names: Names | None = None,
        *,
        verbs: Collection[str] = (),
    ) -> tuple[Mention, ...] | None:
        """None unless the message is a yes. Then what it names, for the caller to check against the quote.

        It may restate one of `acts`. It may repeat one of `verbs` too, but those are no yes by themselves.
        """
        shape, mentions = self._match(text, self._yes_grammar(tuple(acts), tuple(verbs)), names)
        return mentions if _WELL_FORMED.fullmatch(shape) and _AGREES.fullmatch(shape) else None

    def instruction(
        self, text: str, act: Literal["book", "return"], names: Names, asked: Asked | None = None
    ) -> tuple[Mention, ...] | None:
        """What the message orders, if it is wholly an order or a bare answer to what the desk has `asked`."""
        shape, mentions = self._match(text, self._instruction_grammar(act), names)
        if not re.fullmatch(_INSTRUCTIONS[asked], shape):
            return None
        ordered: list[Mention] = []
        for mention in mentions:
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

    def verbs_said(self, text: str, verbs: Collection[str]) -> list[tuple[int, str]]:
        """Where the message has a word for one of these verbs, or for what it makes: "cancellation"."""
        meanings = {word: verb for verb in verbs for word in words_of(" ".join(self._act(verb).values()))}
        return [(at, meanings[word]) for at, word in enumerate(words_of(text)) if word in meanings]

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

    def _match(
        self, text: str, grammar: Grammar[str], names: Names | None
    ) -> tuple[str, tuple[Mention, ...]]:
        """The letters of the message's phrases, and what they name. The letter is "?" where nothing fits."""
        words = tuple(word for word in words_of(text) if word not in _SKIN_TONES)
        if len(words) > _LONGEST:
            return "?", ()
        if (shape := _shape(words, grammar)) != "?" or names is None:
            return shape, ()
        slotted, mentions, index = [], [], 0
        while index < len(words):
            if found := next(self._named(words, index, names), None):
                mention = evolve(found[0], at=index)
                mentions.append(mention)
                index = found[1]
                slotted.append("@reason" if mention.reason else "@amount" if mention == AMOUNT else "@thing")
            else:
                slotted.append(words[index])
                index += 1
        return _shape(slotted, grammar), tuple(mentions)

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

    def _instruction_grammar(self, act: str) -> Grammar[str]:
        if act not in self._grammars:
            rules = self._data.get(act, {"courtesy": "<courtesy>"})
            self._grammars[act] = Grammar(folded_rules(rules), folded_rules(self._data["parts"]))
        return self._grammars[act]

    def _yes_grammar(self, acts: tuple[str, ...], verbs: tuple[str, ...]) -> Grammar[str]:
        if (acts, verbs) not in self._grammars:
            parts: dict[str, list[str]] = {"verb": [], "undo": [], "sale": []}
            for act in (*acts, *verbs):
                listed = self._act(act)
                parts["undo" if act in verbs or self.undoes([act]) else "verb"].append(listed["verb"])
                parts["sale"].append(listed.get("sale", "") if act in acts or self.undoes([act]) else "")
            rules = {name: " | ".join(filter(None, choices)) or "@nothing" for name, choices in parts.items()}
            self._grammars[acts, verbs] = Grammar(
                folded_rules(self._data["yes"]), folded_rules(self._data["parts"] | rules)
            )
        return self._grammars[acts, verbs]


@lru_cache(maxsize=8192)
def phrases_for(grammar: ConsentGrammar, kind: str, value: object = None) -> tuple[Words, ...]:
    """One of the grammar's lists of names, filled in with a number, an ordinal or a catalog's name."""
    return tuple(words_of(form.replace("{}", str(value))) for form in grammar.wordings(kind))


def folded_rules(rules: Mapping[str, str]) -> dict[str, str]:
    """A message is matched without its case and accents, so a rule may be written with them."""
    return {fold(name): fold(rule) for name, rule in rules.items()}


def _shape(words: Sequence[str], grammar: Grammar[str]) -> str:
    shape = ""
    for is_pause, clause in groupby(words, _PAUSES.__contains__):
        if (kinds := () if is_pause else grammar.parse(list(clause))) is None:
            return "?"
        letters = "".join(_LETTERS[kind] for kind in kinds)
        if _RUNS_ON.search(letters):
            return "?"
        shape += letters.replace("b", "w")
    return shape


def _listed(phrases: str) -> list[str]:
    return [phrase.strip() for phrase in phrases.split(",")]


def _unambiguous(named: Iterable[Named]) -> Table:
    meanings: dict[Words, Mention | None] = {}
    for phrases, mention in named:
        for words in phrases:
            if meanings.setdefault(words, mention) not in (mention, None):
                meanings[words] = None
    return meanings, max(map(len, meanings), default=0)


def _found(table: Table, words: Words, index: int) -> Iterator[tuple[Mention, int]]:
    """The phrases that start here, the longest first."""
    meanings, longest = table
    for stop in range(min(len(words), index + longest), index, -1):
        if mention := meanings.get(words[index:stop]):
            yield mention, stop

"""The only code that lets a customer's words spend money.

It knows a plain yes and an instruction, each as a match of the whole message against the closed grammar
in `languages/en/consent.toml`. One word that the grammar does not cover leaves no match. That costs the
customer one more question, since whatever any other reader makes of the message reaches only a quote.
"""

import re
import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import groupby
from typing import Any, Literal

from attrs import evolve, frozen

from frontdesk.flows.language.grammar import Grammar
from frontdesk.flows.language.words import words_of

Words = tuple[str, ...]
Asked = Literal["thing", "reason"]

_LONGEST = 60  # tokens
_PAUSES = frozenset(",.;:!-\n")  # not "?" or "...", which ask or hesitate
_SKIN_TONES = frozenset(map(chr, range(0x1F3FB, 0x1F400)))

# A match is a row of phrases, written here with one letter for the kind of each. Courtesy is left out.
_LETTERS = {"word": "w", "casual": "y", "statement": "s", "mild": "m", "echo": "e", "right": "r"}
_LETTERS |= {"doubtful": "d", "restatement": "n", "and": "a", "courtesy": ""}
_LETTERS |= {"order": "O", "more": "M", "thing": "T", "reason": "R", "reason_of_one": "S"}
# "Right" may only open a yes, or follow one: "that works, right" asks, and "yeah, right" mocks.
_WELL_FORMED = re.compile("[wr]*[wysmdena]*(?<!a)")
# With no pause, a fragment and a statement make another sentence: "I would" and "agree".
_RUNS_ON = re.compile("e[sn]")
_AGREES = re.compile(".*[wys].*|[^d]*m[^d]*")
_ORDERS = "(OS|OM*R)(MS|M+R)*|OM*"
_INSTRUCTIONS = {None: _ORDERS, "thing": f"{_ORDERS}|TS|TM*R?", "reason": f"{_ORDERS}|R|S"}


@frozen
class Mention:
    """Something that a message names. With no `count`, it is all that there is of it."""

    thing: str | None = None
    count: int | None = None
    reason: str | None = None


AMOUNT = Mention("the amount quoted")


class Names:
    """What the customer can name at this moment. A phrase with two meanings names nothing."""

    def __init__(
        self, labels: Iterable[tuple[str, Mention]] = (), goods: Iterable[tuple[str, Mention]] = ()
    ) -> None:
        """Only `goods` may follow a count, as in "two of the" socks."""
        goods = list(goods)
        self._goods, self._every = _unambiguous(goods), _unambiguous([*labels, *goods])

    def at(self, words: Words, index: int) -> tuple[Mention, int] | None:
        """What is named from this position on, and the position after it."""
        for count, start in _found(_counts(), words, index):
            for mention, stop in _found(self._goods, words, start):
                return evolve(mention, count=count.count), stop
        return next(_found(self._every, words, index), None)


def plain_yes(text: str, acts: Collection[str], names: Names | None = None) -> tuple[Mention, ...] | None:
    """None unless the message is a yes to one of `acts`. Then what it names, for the caller to check."""
    shape, mentions = _match(text, _yes_grammar(tuple(acts)), names)
    return mentions if _WELL_FORMED.fullmatch(shape) and _AGREES.fullmatch(shape) else None


def instruction(
    text: str, act: Literal["book", "return"], names: Names, asked: Asked | None = None
) -> tuple[Mention, ...] | None:
    """What the message orders, if it is wholly an order or a bare answer to what the desk has `asked`."""
    shape, mentions = _match(text, _instruction_grammar(act), names)
    if not re.fullmatch(_INSTRUCTIONS[asked], shape):
        return None
    ordered: list[Mention] = []
    for mention in mentions:
        if mention.reason is None:
            ordered.append(mention)
        else:  # it is the reason for all that has none yet
            ordered = [evolve(one, reason=one.reason or mention.reason) for one in ordered or [Mention()]]
    return tuple(ordered) or (Mention(),)


def is_courtesy(text: str) -> bool:
    return _match(text, _instruction_grammar("return"), None)[0] == ""


def _match(text: str, grammar: Grammar[str], names: Names | None) -> tuple[str, tuple[Mention, ...]]:
    """The letters of the message's phrases, and what they name. The letter is "?" where nothing fits."""
    words = tuple(word for word in words_of(text) if word not in _SKIN_TONES)
    if len(words) > _LONGEST:
        return "?", ()
    if (shape := _shape(words, grammar)) != "?" or names is None:
        return shape, ()
    slotted, mentions, index = [], [], 0
    while index < len(words):
        if found := next(_found(_reasons(), words, index), None) or names.at(words, index):
            mention, index = found
            mentions.append(mention)
            slotted.append("@reason" if mention.reason else "@amount" if mention == AMOUNT else "@thing")
        else:
            slotted.append(words[index])
            index += 1
    return _shape(slotted, grammar), tuple(mentions)


def _shape(words: Sequence[str], grammar: Grammar[str]) -> str:
    shape = ""
    for is_pause, clause in groupby(words, _PAUSES.__contains__):
        if (kinds := () if is_pause else grammar.parse(list(clause))) is None:
            return "?"
        letters = "".join(_LETTERS[kind] for kind in kinds)
        if _RUNS_ON.search(letters):
            return "?"
        shape += letters
    return shape


Table = tuple[Mapping[Words, Mention | None], int]  # and the length of its longest phrase


def _unambiguous(phrases: Iterable[tuple[str, Mention]]) -> Table:
    meanings: dict[Words, Mention | None] = {}
    for phrase, mention in phrases:
        words = words_of(phrase)
        meanings[words] = mention if meanings.get(words, mention) == mention else None
    return meanings, max(map(len, meanings), default=0)


def _found(table: Table, words: Words, index: int) -> Iterator[tuple[Mention, int]]:
    """The phrases that start here, the longest first."""
    meanings, longest = table
    for stop in range(min(len(words), index + longest), index, -1):
        if mention := meanings.get(words[index:stop]):
            yield mention, stop


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(files("frontdesk.flows").joinpath("languages/en/consent.toml").read_text("utf-8"))


@cache
def wordings(kind: str) -> tuple[str, ...]:
    """One of the grammar's lists of names."""
    return tuple(phrase.strip() for phrase in _data()["names"][kind].split(","))


@cache
def count_words() -> Mapping[str, int | None]:
    spelt = {word: number for number, word in enumerate(wordings("numbers"), 1)}
    figures = {str(number): number for number in range(1, 21)}
    return spelt | figures | dict.fromkeys(wordings("both"), 2) | dict.fromkeys(wordings("all"), None)


@cache
def _counts() -> Table:
    counts = {
        form.format(word): count for word, count in count_words().items() for form in wordings("count_before")
    }
    counts |= dict.fromkeys(wordings("one"), 1)
    return _unambiguous((phrase, Mention(count=count)) for phrase, count in counts.items())


@cache
def _reasons() -> Table:
    reasons = _data()["reasons"].items()
    return _unambiguous(
        (one.strip(), Mention(reason=code)) for code, said in reasons for one in said.split(",")
    )


@cache
def _instruction_grammar(act: str) -> Grammar[str]:
    return Grammar(_data()[act], _data()["parts"])


@lru_cache(maxsize=32)
def _yes_grammar(acts: tuple[str, ...]) -> Grammar[str]:
    """An act that the grammar does not list is restated by its own name."""
    data = _data()
    parts: dict[str, list[str]] = {"verb": [], "undo": [], "sale": []}
    for act in acts:
        listed = data["acts"].get(act) or {"verb": " ".join(filter(str.isalnum, words_of(act)))}
        parts["undo" if act in data["undoing"] else "verb"].append(listed["verb"])
        parts["sale"].append(listed.get("sale", ""))
    rules = {name: " | ".join(filter(None, choices)) or "@nothing" for name, choices in parts.items()}
    return Grammar(data["yes"], data["parts"] | rules)


def undoes(acts: Collection[str]) -> bool:
    return any(act in _data()["undoing"] for act in acts)

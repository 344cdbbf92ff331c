"""The shop's own answers. A reader can only pick one, and it is said word for word."""

from collections.abc import Iterable
from enum import IntEnum
from typing import Annotated

from attrs import field, frozen

from frontdesk.flows.engine.commands import Command, OneOf, Reading
from frontdesk.flows.engine.examples import Examples
from frontdesk.flows.engine.parts import Button, Say, Text
from frontdesk.flows.engine.schemas import Choices
from frontdesk.flows.engine.wording import Wording
from frontdesk.flows.text.words import words_of

IN_A_MENU = 2
_LONGEST_READ = 300  # characters
_STEM = 6  # letters, so that "deliver" and "delivery" are one word


@frozen
class ShopAnswer:
    questions: tuple[str, ...]  # the first is its name, in a button and in a model's tool
    text: str


@frozen
class AskShop(Command):
    """A question that means the same as one of these."""

    is_question = True
    question: Annotated[str, OneOf("answers")]


class Likeness(IntEnum):
    NONE = 0
    LOOSE = 1  # they share half of their key words
    CLOSE = 2  # and the message has no key word that the entry's questions lack
    SAME = 3  # word for word


@frozen
class Faq:
    entries: tuple[ShopAnswer, ...] = ()
    _key_words: dict[str, list[list[frozenset[str]]]] = field(factory=dict, init=False, eq=False)

    def choices(self) -> Choices:
        return {"answers": [entry.questions[0] for entry in self.entries]} if self.entries else {}

    def example_sets(self) -> list[Examples]:
        return [
            Examples(AskShop(entry.questions[0]), entry.questions, keeps_place=True) for entry in self.entries
        ]

    def buttons(self) -> list[Button]:
        return [
            Button.of(entry.questions[0], AskShop(entry.questions[0])) for entry in self.entries[:IN_A_MENU]
        ]

    def answer(self, command: AskShop) -> Say | Text:
        """A button may outlive its entry."""
        texts = (Text(entry.text) for entry in self.entries if command.question in entry.questions)
        return next(texts, Say("no_answer"))

    def read(self, text: str, own: Reading, wording: Wording) -> Reading | None:
        """The surer the flow's `own` reading is, the more like an entry the message must be."""
        needed = Likeness.LOOSE if not own.commands else Likeness.SAME if own.sure else Likeness.CLOSE
        likeness, command = self._nearest(text, wording)
        return Reading((command,), likeness >= Likeness.CLOSE) if command and likeness >= needed else None

    def _nearest(self, text: str, wording: Wording) -> tuple[Likeness, AskShop | None]:
        """Where two entries are as near as each other, neither is given."""
        if not self.entries or len(text) > _LONGEST_READ:
            return Likeness.NONE, None
        listed = wording(Say("words.common"))
        common = frozenset(words_of(listed))
        if listed not in self._key_words:
            self._key_words[listed] = [
                [_keys(it, common) for it in entry.questions] for entry in self.entries
            ]
        said, keys, ranked = bare(text), _keys(text, common), []
        for entry, questions in zip(self.entries, self._key_words[listed], strict=True):
            command = AskShop(entry.questions[0])
            if keys in questions and said in map(bare, entry.questions):
                return Likeness.SAME, command
            if share := max(_share(keys, question) for question in questions):
                is_close = keys <= frozenset().union(*questions)
                ranked.append((Likeness.CLOSE if is_close else Likeness.LOOSE, share, command))
        ranked.sort(key=lambda scored: scored[:2], reverse=True)
        if not ranked or (len(ranked) > 1 and ranked[0][:2] == ranked[1][:2]):
            return Likeness.NONE, None
        return ranked[0][0], ranked[0][2]


def bare(text: str) -> tuple[str, ...]:
    """Its words, without case or punctuation."""
    return tuple(word for word in words_of(text) if word[:1].isalnum())


def _keys(text: str, common: Iterable[str]) -> frozenset[str]:
    return frozenset(_stem(word) for word in bare(text) if word not in common)


def _stem(word: str) -> str:
    for ending in ("ing", "ed", "s", "e"):
        word = word.removesuffix(ending) if len(word) > len(ending) + 2 else word
    return (word[:-1] if word[-2:-1] == word[-1:] else word)[:_STEM]


def _share(message: frozenset[str], question: frozenset[str]) -> float:
    """How much of the two is shared, or 0 where that is under half of either."""
    shared = len(message & question)
    is_enough = shared and 2 * shared >= max(len(message), len(question))
    return shared / len(message | question) if is_enough else 0

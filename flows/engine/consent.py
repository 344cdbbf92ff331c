"""The one module that decides whether a customer has consented. There are three ways, and no others.

1. A plain yes: a message made wholly of agreement, courtesy and words of the quote on show.
2. An instruction: one message that is wholly an order, and names what and how many.
3. A button that says it spends, or a whole command from the host.

Words are matched whole against the closed grammar of their language's `consent.toml`. One word that it does
not cover leaves no match, which costs one more question, since any reading reaches only a quote.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Literal

from attrs import field, frozen

from frontdesk.flows.engine.commands import Command
from frontdesk.flows.text.consent_grammar import (
    MONEY_VERBS,
    ConsentGrammar,
    Mention,
    Named,
    Names,
    Phrase,
    Restated,
    phrases_for,
)
from frontdesk.flows.text.picker import Thing
from frontdesk.flows.text.quoted import UNCOUNTED, OnShow, Quoted, names_in, names_of, one_of
from frontdesk.flows.text.words import words_of

__all__ = ["Before", "Instruction", "OnShow", "Quoted", "Source", "confirms", "instructed", "is_plain_yes"]

# Who made a command. Only the first three are the customer's own act.
Source = Literal["consent", "button", "host", "tool", "rules", "local", "model"]
# How the customer's last message went, on which a bare answer depends.
Before = Literal["instruction", "understood", "missed"]

_EVERYTHING = Mention("everything")
_SUBJECTS = ("@thing", "@address", "@order", "@id", "@all")
_SUMS = ("@refunded", "@due", "@amount")
Units = frozenset[str]


@frozen
class Instruction:
    """What may be ordered with no quote: `act` is "return" or "book", for which the languages have a grammar.

    `command` makes the request from what was named. `reasons` maps a shop's own codes to their labels.
    """

    act: Literal["book", "return"]
    things: tuple[Thing, ...]
    command: Callable[[Sequence[Mention]], Command]
    reasons: Mapping[str, str] = field(factory=dict)
    names: Names | None = field(default=None, kw_only=True)  # for things that are not goods
    asked: Literal["thing", "reason"] | None = field(default=None, kw_only=True)  # by the last reply
    # What is in the plan: each request's things, and the command that takes it out.
    planned: Sequence[tuple[Collection[str], Command]] = field(default=(), kw_only=True)


def is_plain_yes(text: str, shown: OnShow, grammar: ConsentGrammar) -> bool:
    """All that it repeats of the quote is true of it, and it repeats nothing or covers the whole."""
    if grammar.plain_yes(text) is not None:
        return True
    requests = shown.requests
    acts = tuple(dict.fromkeys(act for request in requests for act in request.acts))
    verbs = tuple(dict.fromkeys(verb for it in requests for verb in (*it.verbs, it.flows) if verb))
    phrases = grammar.plain_yes(text, acts, names_in(shown, grammar), verbs=verbs)
    if phrases is None or not _opens_with_yes(text, grammar, {*verbs} - MONEY_VERBS):
        return False
    said = _Restatement(shown, grammar.verbs_by_word((*acts, *verbs)))
    return all(map(said.takes, phrases)) and said.is_whole(names_in(shown, grammar))


class _Restatement:
    """What a yes has named so far, as units of the quote."""

    def __init__(self, shown: OnShow, verbs_by_word: Mapping[str, set[str]]) -> None:
        self._requests = list(zip(shown.requests, shown.units, strict=True))
        self._all = Units().union(*shown.units)
        self._counts = {thing.key: thing.count for request in shown.requests for thing in request.things}
        self._verbs_by_word = verbs_by_word
        self._verb = self._all  # the last one, which also governs the things that follow it
        self._listed = Units()  # the things to which an option, an amount or a way would now apply
        self._verbless = Units()  # those to which a verb would apply, if it came after them
        self._last = self._all  # the subject of the last phrase that had one
        self._parts = Units()  # what has been singled out
        self._bare_verbs: list[Units] = []
        self._values: dict[str, Units] = {}  # the amounts, and the other values that have no subject
        self._is_all_said = False

    def takes(self, phrase: Phrase) -> bool:
        """Whether a phrase is true of the quote: each thing has its own verb, option, amount and way."""
        named: dict[str, Units] = {}
        for mention in phrase:
            if not isinstance(mention, str):
                slot = mention.slot if isinstance(mention, Restated) else "@thing"
                named[slot] = named.get(slot, self._all) & self._units(mention)
        words = (word for word in phrase if isinstance(word, str))
        meanings = [self._verbs_by_word[word] for word in words if word in self._verbs_by_word]
        verbs = [self._doing(meant - MONEY_VERBS or meant) for meant in meanings]
        subjects = [named.pop(slot) for slot in _SUBJECTS if slot in named]
        if not subjects and "@option" in named:  # "the black one"
            subjects = [named["@option"]]
        if not subjects:
            return self._takes_values(named, meanings)
        subject = self._last = self._all.intersection(*subjects)
        if verbs:
            self._verb = self._all.intersection(*verbs)
            opens = next(it for it in phrase if isinstance(it, Mention) or it in self._verbs_by_word)
            if (
                isinstance(opens, Mention) and not self._verbless <= self._verb
            ):  # "the hat and the cap returned"
                return False
        self._verbless = Units() if verbs else self._verbless | subject
        listed = subject if verbs else subject | self._listed
        self._listed = Units() if named else listed
        self._is_all_said |= subject == self._all
        self._parts |= subject if subject < self._all else Units()
        self._note({slot: named[slot] for slot in _SUMS if slot in named})
        return bool(subject) and subject <= self._verb and all(listed <= units for units in named.values())

    def is_whole(self, names: Names) -> bool:
        """What is singled out must add up to the plan, and amounts or ways to all of their kind."""
        if any(names.units(slot) - units for slot, units in self._values.items()):
            return False
        covered = self._parts
        for units in sorted(self._bare_verbs, key=len):  # "and go ahead with the cancellation"
            covered |= units if self._are_alike(units) and units.isdisjoint(covered) else Units()
        if covered or self._is_all_said or not (self._bare_verbs or self._values):
            return covered in (self._all, Units())
        # "The refund" may be one request's, though others refund something too.
        loose = (units for slot, units in self._values.items() if slot[0] == "@" or self._are_alike(units))
        return not self._bare_verbs and Units().union(*loose) == self._all

    def _are_alike(self, units: Units) -> bool:
        return len({(request.acts, request.verbs) for request, own in self._requests if own <= units}) == 1

    def _takes_values(self, named: Mapping[str, Units], meanings: Sequence[set[str]]) -> bool:
        """A phrase with no subject, such as "cancel it" or "$40 to my visa"."""
        verbs = [self._doing(meant) for meant in meanings if meant.isdisjoint(MONEY_VERBS)]
        money = {verb: self._doing({verb}) for meant in meanings for verb in meant & MONEY_VERBS}
        if verbs:
            self._verb, self._listed = self._all.intersection(*verbs), Units()
            self._bare_verbs.append(self._verb)
        self._note({**named, **money})
        sums = [named[slot] for slot in _SUMS if slot in named]
        about = self._verb if verbs else sums[0] if sums else Units()
        # A value that is true of only some must not stand beside another: "the lamp, $5".
        follows = self._last if self._last < self._all else Units()
        if verbs and not (self._verb and self._verbless <= self._verb):
            return False
        return all(units and about <= units and (follows <= units or bool(verbs)) for units in named.values())

    def _note(self, values: Mapping[str, Units]) -> None:
        for slot, units in values.items():
            self._values[slot] = self._values.get(slot, units) | units

    def _units(self, mention: Mention) -> Units:
        if isinstance(mention, Restated):
            return mention.units
        count = 1 if mention.count == UNCOUNTED else mention.count
        is_right = mention.thing in self._counts and count in (None, self._counts[mention.thing])
        return Units([mention.thing or ""] if is_right else [])

    def _doing(self, verbs: set[str]) -> Units:
        return Units().union(*(own for it, own in self._requests if verbs & {*it.acts, *it.verbs, it.flows}))


def instructed(text: str, order: Instruction, before: Before, grammar: ConsentGrammar) -> tuple[Command, ...]:
    """The commands that carry out an instruction, or none if the message is not one."""
    names = order.names or _goods_to_order(order.things, tuple(order.reasons.items()), grammar)
    may_answer = before == "instruction" if order.asked == "reason" else before != "missed"
    named = grammar.instruction(text, order.act, names, order.asked if may_answer else None)
    if named is None:
        return ()
    if named[0].thing is None:  # only a reason may follow an instruction
        is_reason = may_answer and order.asked == "reason" and len(named) == 1 and named[0].reason
        return (order.command(named),) if is_reason else ()
    if len(named) == 1 and named[0].thing == _EVERYTHING.thing:
        named = tuple(Mention(thing.key, None, named[0].reason) for thing in order.things if thing.available)
    keys = {mention.thing for mention in named}
    is_whole = keys and len(keys) == len(named) and keys.isdisjoint({None, _EVERYTHING.thing})
    if not is_whole or any(mention.count == UNCOUNTED for mention in named):
        return ()
    match order.planned:
        case []:
            return (order.command(named),)
        case [(things, take_out)] if keys.isdisjoint(things) and grammar.says_instead(text):
            return take_out, order.command(named)
    return ()


def confirms(source: Source, command: Command, is_whole: Callable[[Command], bool]) -> bool:
    """Whether a command may lead straight to an effect. `is_whole` is the flow's `stands_alone`."""
    says_so = command.accepts and command.spends
    return source == "consent" or (source in ("button", "host") and (says_so or is_whole(command)))


def _opens_with_yes(text: str, grammar: ConsentGrammar, verbs: Collection[str]) -> bool:
    """A job's verb may be one that also stops things, so it must follow a yes: "hold it", "change it"."""
    if grammar.verbs_by_word(verbs).keys().isdisjoint(words_of(text)):
        return True
    openings = accumulate(text.split(), "{} {}".format)
    return any(grammar.plain_yes(words) is not None and not grammar.is_courtesy(words) for words in openings)


@lru_cache(maxsize=256)
def _goods_to_order(
    things: tuple[Thing, ...], reasons: tuple[tuple[str, str], ...], grammar: ConsentGrammar
) -> Names:
    labels: list[Named] = [(phrases_for(grammar, "everything"), _EVERYTHING)]
    labels += [([words_of(label)], Mention(reason=code)) for code, label in reasons]
    for number, thing in enumerate(things, 1):
        labels.append((phrases_for(grammar, "item_by_number", number), one_of(thing)))
    for ordinal, thing in zip(grammar.wordings("ordinals"), things, strict=False):
        labels.append((phrases_for(grammar, "by_ordinal", ordinal), one_of(thing)))
    return Names(labels, (named for thing in things for named in names_of(thing, plurals=True)))

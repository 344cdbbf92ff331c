"""The one module that decides whether a customer has consented. There are three ways, and no others.

1. A plain yes: a message made wholly of agreement, courtesy and words of the quote on show.
2. An instruction: one message that is wholly an order, and names what and how many.
3. A button that says it spends, or a whole command from the host.

Words are matched whole against the closed grammar of their language's `consent.toml`. One word that it does
not cover leaves no match, which costs one more question, since any reading reaches only a quote.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Literal

from attrs import field, frozen

from frontdesk.domain.money import Money
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.text.consent_grammar import AMOUNT, ConsentGrammar, Mention, Named, Names, phrases_for
from frontdesk.flows.text.picker import Thing, is_plural, plural
from frontdesk.flows.text.words import words_of

# Who made a command. Only the first three are the customer's own act.
Source = Literal["consent", "button", "host", "tool", "rules", "local", "model"]
# How the customer's last message went, on which a bare answer depends.
Before = Literal["instruction", "understood", "missed"]

_UNCOUNTED = 0  # the count of "the shirt", where there are several
_EVERYTHING = Mention("everything")


@frozen
class Quoted:
    """One request of the quote on show, as a yes may restate it.

    One of its `acts` is a yes by itself, as "book it" is. One of its `verbs` may only follow a yes.
    `called` names those lists of the grammar whose phrases stand for all of it.
    """

    acts: tuple[str, ...] = ()
    verbs: tuple[str, ...] = ()
    things: tuple[Thing, ...] = ()
    called: tuple[str, ...] = ()


@frozen
class OnShow:
    """The quote on show. `names` is for things that are not goods."""

    requests: tuple[Quoted, ...]
    amounts: tuple[Money, ...] = ()
    names: Names | None = None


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
    """It names nothing of the quote, or all of it, with each thing after a verb of its own request."""
    requests = shown.requests
    acts = tuple(dict.fromkeys(act for request in requests for act in request.acts))
    verbs = tuple(dict.fromkeys(verb for request in requests for verb in request.verbs))
    if grammar.plain_yes(text) is not None:
        return True
    named = grammar.plain_yes(text, acts, shown.names or _names_in(shown, grammar), verbs=verbs)
    if named is None or (verbs and not _opens_with_yes(text, grammar)):
        return False
    goods = [mention for mention in named if mention != AMOUNT]
    said = grammar.verbs_said(text, (*acts, *verbs))
    if not goods:  # "yes, cancel it" is a yes only if all of it is a cancellation
        return all({verb for _, verb in said} <= {*request.acts, *request.verbs} for request in requests)
    for place, request in enumerate(requests):
        counts = {thing.key: thing.count for thing in request.things}
        own = [mention for mention in goods if mention.thing in (*counts, f"all of {place}")]
        given = {mention.thing: 1 if mention.count == _UNCOUNTED else mention.count for mention in own}
        is_all = given.keys() == counts.keys() and all(given[key] in (None, counts[key]) for key in counts)
        if not own or not (is_all or [*given] == [f"all of {place}"]):
            return False
        for mention in own:
            verb = next((verb for at, verb in reversed(said) if at < mention.at), None)
            if verb not in (None, *request.acts, *request.verbs):
                return False
        goods = [mention for mention in goods if mention not in own]
    return not goods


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
    if not is_whole or any(mention.count == _UNCOUNTED for mention in named):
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


def _opens_with_yes(text: str, grammar: ConsentGrammar) -> bool:
    """A job's verb may be one that also stops things: "hold it", "skip it", "change it"."""
    openings = accumulate(text.split(), "{} {}".format)
    return any(grammar.plain_yes(words) is not None and not grammar.is_courtesy(words) for words in openings)


@lru_cache(maxsize=256)
def _names_in(shown: OnShow, grammar: ConsentGrammar) -> Names:
    labels: list[Named] = [
        (phrases_for(grammar, name), Mention(f"all of {place}"))
        for place, request in enumerate(shown.requests)
        for name in request.called
    ]
    for amount in shown.amounts:
        for figure in (str(amount), str(amount.amount), f"{amount.amount} {amount.currency}"):
            labels.append((map(words_of, (figure, figure.replace(".00", ""))), AMOUNT))
    things = [thing for request in shown.requests for thing in request.things]
    # Of one shirt that is quoted, "the shirts" asks for more.
    goods = (named for thing in things for named in _names_of(thing, plurals=thing.count > 1))
    return Names(labels, goods)


@lru_cache(maxsize=256)
def _goods_to_order(
    things: tuple[Thing, ...], reasons: tuple[tuple[str, str], ...], grammar: ConsentGrammar
) -> Names:
    labels: list[Named] = [(phrases_for(grammar, "everything"), _EVERYTHING)]
    labels += [([words_of(label)], Mention(reason=code)) for code, label in reasons]
    for number, thing in enumerate(things, 1):
        labels.append((phrases_for(grammar, "item_by_number", number), _one_of(thing)))
    for ordinal, thing in zip(grammar.wordings("ordinals"), things, strict=False):
        labels.append((phrases_for(grammar, "by_ordinal", ordinal), _one_of(thing)))
    return Names(labels, (named for thing in things for named in _names_of(thing, plurals=True)))


def _names_of(thing: Thing, *, plurals: bool) -> Iterator[Named]:
    """Its id, its name, or the last words of that. Only a plural of our making means all its units."""
    key, words = thing.key.rpartition("\n")[2], thing.name.casefold().split()
    ids = () if key.isalpha() or key.isdigit() else (key,)
    yield map(words_of, (str(thing), *ids)), _one_of(thing)
    options = [(), *map(words_of, thing.options)]
    for start in range(len(words)):
        name = " ".join(words[start:])
        if start == 0 or (name[-3:].isalpha() and len(name) > 2):
            yield [option + words_of(name) for option in options], _one_of(thing)
            if plurals and not is_plural(name):
                yield [option + words_of(plural(name)) for option in options], Mention(thing.key)


def _one_of(thing: Thing) -> Mention:
    return Mention(thing.key, _UNCOUNTED if thing.count > 1 else None)

"""A quote, and every phrase by which a yes may repeat some of it.

A quote is made of units: each thing of each request, or the request itself where it has no things.
A phrase fills a slot of the language's grammar, and knows the units of which it is true.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import lru_cache
from itertools import combinations, product, zip_longest

from attrs import evolve, field, frozen

from frontdesk.domain.money import Money
from frontdesk.flows.text.consent_grammar import (
    ConsentGrammar,
    Mention,
    Named,
    Names,
    Restated,
    Words,
    phrases_for,
)
from frontdesk.flows.text.formats import Formats
from frontdesk.flows.text.picker import Thing, is_plural, plural
from frontdesk.flows.text.words import words_of

UNCOUNTED = 0  # the count of "the shirt", where there are several
_LEAST_BARE = 100  # a smaller whole number with no currency may be a count, a size or a request's number
_MOST_PARTS = 6
_ENGLISH = Formats()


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
    account: str = field(default="", kw_only=True)
    amount: Money | None = field(default=None, kw_only=True)  # never negative
    flows: str = field(default="", kw_only=True)  # "refund" or "pay", where it is known which way that goes
    way: str = field(default="", kw_only=True)  # of payment, where there is only one
    prices: tuple[Money, ...] = field(default=(), kw_only=True)  # of the things, where they sum to the amount
    variants: tuple[str, ...] = field(default=(), kw_only=True)  # what the things become: "black, large"
    details: tuple[str, ...] = field(default=(), kw_only=True)  # its other values, such as an address
    days: tuple[date, date] | None = field(default=None, kw_only=True)  # the first and the last


@frozen
class OnShow:
    """The quote on show. `names` is for things that are not goods."""

    requests: tuple[Quoted, ...]
    names: Names | None = None
    formats: Formats = _ENGLISH  # in which it was written

    @property
    def units(self) -> list[frozenset[str]]:
        """Those of each request."""
        return [
            frozenset([thing.key for thing in request.things] or [f"request {place}"])
            for place, request in enumerate(self.requests)
        ]


@lru_cache(maxsize=256)
def names_in(shown: OnShow, grammar: ConsentGrammar) -> Names:
    labels = [*_requests(shown, grammar), *_counts(shown, grammar), *_amounts(shown, grammar)]
    labels += _united(_values(shown, grammar))
    if shown.names:
        return Names([*labels, *shown.names.listed])
    goods: list[Named] = []
    for request in shown.requests:
        for thing, variant in zip_longest(request.things, request.variants[: len(request.things)]):
            # Of one shirt that is quoted, "the shirts" asks for more.
            goods += names_of(evolve(thing, options=()) if variant else thing, plurals=thing.count > 1)
            if variant:  # "the white lamp" may be what is given back, but not what is wanted
                options = [same for option in variant.split(", ") for same in grammar.same_options(option)]
                labels.append(([words_of(variant), *options], _of("@option", [thing.key])))
                old = [same for option in thing.options for same in grammar.same_options(option)]
                labels.append((set(old) - set(options), _of("@old", [thing.key])))
    return Names(labels, goods)


def names_of(thing: Thing, *, plurals: bool) -> Iterator[Named]:
    """Its id, its name, or the last words of that. Only a plural of our making means all its units."""
    key, words = thing.key.rpartition("\n")[2], thing.name.casefold().split()
    ids = () if key.isalpha() or key.isdigit() else (key,)
    yield _each(str(thing), *ids), one_of(thing)
    options = [(), *map(words_of, thing.options)]
    for start in range(len(words)):
        name = " ".join(words[start:])
        if start == 0 or (name[-3:].isalpha() and len(name) > 2):
            yield [option + words_of(name) for option in options], one_of(thing)
            if plurals and not is_plural(name):
                yield [option + words_of(plural(name)) for option in options], Mention(thing.key)


def one_of(thing: Thing) -> Mention:
    return Mention(thing.key, UNCOUNTED if thing.count > 1 else None)


def _requests(shown: OnShow, grammar: ConsentGrammar) -> Iterator[Named]:
    """An order is an "@order" only where all of it is meant, since "cancel order 7" asks for no less."""
    requests = list(zip(shown.requests, shown.units, strict=True))
    for request in shown.requests:
        if account := request.account:
            beside = [(other, its) for other, its in requests if other.account == account]
            slot = "@order" if any("the_order" in other.called for other, _ in beside) else "@id"
            ids = _each(*(it for it in (account, account.lstrip("#")) if len(it) > 2 and not it.isalpha()))
            yield [*ids, *phrases_for(grammar, "the_order")], _of(slot, *(its for _, its in beside))
    if all("everything" in request.called for request in shown.requests):
        yield phrases_for(grammar, "everything"), _of("@all", *shown.units)


def _counts(shown: OnShow, grammar: ConsentGrammar) -> Iterator[Named]:
    """A word such as "both" must count the requests, the orders or the items rightly."""
    requests, everything = shown.requests, _of("@all", *shown.units)
    things = [thing for request in requests for thing in request.things]
    items = sum(thing.count for thing in things) * all(request.things for request in requests)
    orders = len({request.account for request in requests})
    are_whole = all("the_order" in request.called for request in requests)
    yield [*_counted(len(requests), grammar), *_counted(items, grammar)], everything
    yield _counted(items, grammar, "items"), everything
    yield _counted(orders, grammar, "orders"), _of("@order" if are_whole else "@id", *shown.units)
    if max(items, len(requests)) > 1 and all(thing.count >= thing.available for thing in things):
        yield phrases_for(grammar, "all_of_them"), everything
    if len(requests) > 1:
        *first, last = map(str, range(1, len(requests) + 1))
        yield _each(*(f"{', '.join(first)} {word} {last}" for word in grammar.wordings("and"))), everything


def _counted(count: int, grammar: ConsentGrammar, nouns: str = "") -> list[Words]:
    if count < 2:
        return []
    phrases = [*phrases_for(grammar, "all_counted", count)[:1]]  # "the 2" may be the second request
    for word in grammar.wordings("numbers")[count - 1 : count]:
        phrases += phrases_for(grammar, "all_counted", word)
    phrases += phrases_for(grammar, "both_counted") if count == 2 else ()
    if not nouns:
        return phrases
    return [
        start + noun
        for start in (*phrases, *phrases_for(grammar, "these"))
        for noun in phrases_for(grammar, nouns)
    ]


def _amounts(shown: OnShow, grammar: ConsentGrammar) -> Iterator[Named]:
    """Each thing's, each request's and the totals. A total takes the place of a part that equals it."""
    totals: dict[tuple[str, str], tuple[Money, frozenset[str]]] = {}
    amounts: list[tuple[str, Money, frozenset[str]]] = []
    for request, units in zip(shown.requests, shown.units, strict=True):
        if amount := request.amount:
            slot = {"refund": "@refunded", "pay": "@due"}.get(request.flows, "@amount")
            prices = zip(request.things, request.prices, strict=False)
            amounts += [
                (slot, amount, units),
                *((slot, it, frozenset([thing.key])) for thing, it in prices if it),
            ]
            total, summed = totals.get((slot, amount.currency), (amount.times(0), units))
            totals[slot, amount.currency] = total + amount, summed | units
    amounts += [(slot, *total) for (slot, _), total in totals.items() if slot != "@amount"]
    for slot, amount, units in amounts:
        if not any(it[:2] == (slot, amount) and units < it[2] for it in amounts):
            yield _figures(amount, shown.formats.money(amount), grammar), _of(slot, units)


def _figures(amount: Money, shown: str, grammar: ConsentGrammar) -> Iterator[Words]:
    """As it was shown, with its currency's sign, code or name on either side, and without its zero cents."""
    digits = max(re.findall(r"\d(?:.*\d)?", shown))
    is_whole = amount.amount == int(amount.amount)
    numbers = {digits, re.sub(r"\D(?=\d{3}\D)", "", digits), str(amount.amount)}
    numbers |= {re.sub(r"\D00$", "", number) for number in numbers}
    currencies = (shown.replace(digits, ""), amount.currency, *grammar.wordings(amount.currency))
    for number, currency in product(numbers, currencies):
        yield from _each(
            f"{currency} {number}", f"{number} {currency}", f"{currencies[0]} {number} {currency}"
        )
    if not is_whole or amount.amount >= _LEAST_BARE:
        yield from _each(*numbers)


def _values(shown: OnShow, grammar: ConsentGrammar) -> Iterator[tuple[Iterable[Words], Restated]]:
    for request, units in zip(shown.requests, shown.units, strict=True):
        yield _way(request.way, grammar), _of("@way", units)
        for name in {*request.called} - {"the_order", "everything"}:
            yield phrases_for(grammar, name), _of("@address" if name == "the_address" else "@thing", units)
        for detail in request.details:
            yield _runs(detail.split(", ")), _of("@detail", units)
            for number, word in enumerate(("", *grammar.wordings("numbers"))):  # "Birch Road", "six nights"
                if found := re.match(rf"{number or '[0-9]+'} ([^,]{{3,}})", detail):
                    yield _each(f"{word} {found[1]}"), _of("@detail", units)
        if request.days:
            yield _span(*request.days, shown.formats, grammar), _of("@detail", units)


def _united(values: Iterable[tuple[Iterable[Words], Restated]]) -> Iterator[Named]:
    """Several requests may share a way of payment or an address, which is then true of them all."""
    united: dict[tuple[Words, str], set[str]] = {}
    for phrases, value in values:
        for phrase in filter(None, phrases):
            united.setdefault((phrase, value.slot), set()).update(value.units)
    return (([phrase], _of(slot, units)) for (phrase, slot), units in united.items())


def _way(way: str, grammar: ConsentGrammar) -> Iterator[Words]:
    """Its name, its digits, and what the language calls a way of that kind: "visa", "4242", "card"."""
    yield (name := tuple(word for word in words_of(way) if word.isalpha()))
    yield from ((word,) for word in words_of(way) if word.isdigit() and len(word) > 3)
    for kind in ("card", "gift_card", "wallet"):
        if name in phrases_for(grammar, f"{kind}_kinds"):
            yield from (*phrases_for(grammar, kind), *phrases_for(grammar, "way_paid"))


def _runs(parts: Sequence[str]) -> Iterator[Words]:
    """Whole parts in their order, with or without commas. By itself, "OR" or "US" is another word."""
    yield words_of(", ".join(parts))
    for start, stop in combinations(range(min(len(parts), _MOST_PARTS) + 1), 2):
        for marks in product((", ", " "), repeat=stop - start - 1):
            run = "".join(map(str.__add__, ("", *marks), parts[start:stop]))
            yield from _each(run) if len(run) > 2 else ()


def _span(first: date, last: date, formats: Formats, grammar: ConsentGrammar) -> list[Words]:
    """Both days together. In one month, either may be only its number."""
    ends = []
    for day in (first, last):
        worded = formats.day(day)
        short = [str(day.day)] * (first.replace(day=1) == last.replace(day=1))
        ends.append([worded, re.sub(rf"\W*(de )?{day.year}$", "", worded), *short])
    return _each(*map(" ".join, product(ends[0], grammar.wordings("until"), ends[1])))


def _of(slot: str, *units: Iterable[str]) -> Restated:
    return Restated(slot=slot, units=frozenset[str]().union(*units))


def _each(*phrases: str) -> list[Words]:
    return [words_of(phrase) for phrase in phrases]

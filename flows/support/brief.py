"""A customer's orders as a model is told of them. No street or email is here, and every list has a limit."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from textwrap import shorten
from typing import Any

from frontdesk.domain.ledger import Ledger
from frontdesk.domain.orders import Address, Line, Order
from frontdesk.domain.products import Variant, variants_by_line
from frontdesk.flows import Wording
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.jobs import Looked, Sight
from frontdesk.flows.support import general_terms, replies
from frontdesk.flows.support.reader.situation import picker_of
from frontdesk.flows.support.reader.vocabulary import PLAIN, SYNONYMS
from frontdesk.flows.support.shop import Records, Shop
from frontdesk.flows.support.stock import as_thing, by_price, price_of
from frontdesk.flows.text.words import words_of

MOST_LINES, MOST_LINES_CLOSELY = 12, 50  # of an order, and of one that is looked up by its id
MOST_PRODUCTS = 5  # whose variants are listed
MOST_VARIANTS = 24  # of a product
MOST_OPTIONS = 60  # that are named where there are more variants than that
MOST_WORDS = 200  # of a message, that are searched for names
LONGEST_NAME = 160  # characters, of an item with its options


def brief(
    shop: Shop, looked: Mapping[str, Looked], sight: Sight, proven: Collection[str], word: Wording
) -> dict[str, dict[str, Any]]:
    orders: list[Order] = [it.account for it in looked.values()]
    addresses = [*dict.fromkeys(order.ship_to for order in orders if order.id in proven and order.ship_to)]
    found = dict.fromkeys(line for words in sight.words for line in _named(words, orders))
    named = {line: rank for rank, line in enumerate(found)}
    is_one = sight.is_close and len(orders) == 1
    if sight.is_close and not is_one:  # a search, which gives only what it finds
        looked = {
            key: it
            for key, it in looked.items()
            if any(order == key for order, _ in named) or key in sight.words[0]
        }
    every_line = ((order.id, line.id) for order in orders for line in order.lines)
    stock = _stock(looked, named or (every_line if is_one else ()), sight)
    told = dict[str, dict[str, Any]]()
    for key, order, records in ((key, it.account, it.facts) for key, it in looked.items()):
        lines = sorted(order.lines, key=lambda line: named.get((order.id, line.id), len(named)))
        shown = {line.id for line in lines[: MOST_LINES_CLOSELY if is_one else MOST_LINES]}
        known = {
            "placed": str(order.placed),
            "stage": "delivered" if all(map(order.delivery_of, order.lines)) else order.stage,
            "to": _town(order.ship_to, addresses) if order.id in proven and order.ship_to else None,
            "currency": sight.is_close and order.currency,
            "paid_by": _methods(order),
            "lines": {line.id: _line(line, sight) for line in order.lines if line.id in shown},
            "more_lines": len(order.lines) - len(shown),
            "in_stock": stock.get(key),
            **(dict(_closely(shop, order, records, word)) if is_one else {}),
        }
        told[key] = {name: value for name, value in known.items() if value}
    return told


def _named(text: str, orders: Sequence[Order]) -> Iterator[tuple[str, str]]:
    """The lines whose names the words may mean, the most certain first. Too many cost only tokens."""
    pickers = {order.id: picker_of(order.lines) for order in orders}
    meant = (
        [
            (order, line)
            for order, it in pickers.items()
            for line in sorted(it.names.get(word) or it.guess(word, SYNONYMS))
        ]
        for word in dict.fromkeys(words_of(text)[:MOST_WORDS])
        if len(word) > 2 and word not in PLAIN
    )
    return (line for lines in sorted(meant, key=len) for line in lines)


def _stock(
    looked: Mapping[str, Looked], lines: Iterable[tuple[str, str]], sight: Sight
) -> dict[str, dict[str, list[object]]]:
    """The variants of the first few products, each under the first order that has it."""
    families = {key: variants_by_line(it.facts.variants) for key, it in looked.items()}
    stock, products = dict[str, dict[str, list[object]]](), set[str]()
    for key, line_id in lines:
        order = looked[key].account
        line = order.line(line_id)
        if len(products) < MOST_PRODUCTS and line.name not in products and families[key](line):
            products.add(line.name)
            listed = _variants(families[key](line), order.currency, sight)
            stock.setdefault(key, {})[_short(line.name)] = listed
    return stock


def _methods(order: Order) -> str:
    """Without a card's last digits."""
    methods = (re.sub(r"\W*\d+", "", charge.method) for charge in Ledger.of(order).charges)
    return _short(", ".join(dict.fromkeys(methods)))


def _line(line: Line, sight: Sight) -> object:
    """In fields where it is looked up, and in fewer tokens for the prompt."""
    if sight.is_close:
        named = {"name": _short(line.name), "options": [*map(_short, line.options)]}
        return named | {"quantity": line.quantity, "left": line.left, "price": str(line.unit_price.amount)}
    left = "" if line.left == line.quantity else f", {line.left} not yet returned, swapped or cancelled"
    return f"{line.quantity} x {_short(replies.described(line))} {line.unit_price}{left}"


def _town(address: Address, all_of_them: Sequence[Address]) -> str:
    """A number tells two addresses in one town apart."""
    return _short(
        f"address {all_of_them.index(address) + 1}, {address.city} {address.region or address.country}"
    )


def _variants(family: Sequence[Variant], currency: str, sight: Sight) -> list[object]:
    """Of too many: the cheapest and the dearest of those with the options that the words name."""
    found = everything = by_price(family, currency)
    if len(found) > MOST_VARIANTS:
        for run in ENGLISH.picker(map(as_thing, found), ordinary=PLAIN).runs(words_of(" ".join(sight.words))):
            found = [variant for variant in found if variant.sku in run.keys] or found
    if len(found) > MOST_VARIANTS:
        found = [*found[: MOST_VARIANTS // 2], *found[-MOST_VARIANTS // 2 :]]
    listed: list[object] = [
        {
            "sku": it.sku,
            "options": [*map(_short, it.options)],
            "price": None if price is None else str(price.amount),
        }
        if sight.is_close
        else f"{_short(f'{it.sku}: {as_thing(it)}')} {price or ''}".strip()
        for it, price in ((variant, price_of(variant, currency)) for variant in found)
    ]
    if found and found[0].option_names:  # once, and not with each variant
        listed.insert(0, _short(f"the options are {', '.join(found[0].option_names)}"))
    if len(found) == len(everything):
        return listed or ["none"]
    options = [*dict.fromkeys(option for variant in everything for option in variant.options)]
    more = f"{len(everything) - len(found)} more; options: {', '.join(map(_short, options[:MOST_OPTIONS]))}"
    return [*listed, more]


def _closely(shop: Shop, order: Order, records: Records, word: Wording) -> Iterator[tuple[str, object]]:
    ledger, policies = Ledger.of(order), shop.policies
    yield "delivered", order.delivered and str(order.delivered)
    yield "paid", str(ledger.captured)
    yield "refunded", ledger.refunded and str(ledger.refunded)
    yield "parcels", len(order.shipments)
    made = (*records.returns, *records.amendments)[-MOST_LINES:]
    yield "made", [f"{getattr(it, 'kind', 'return')} {it.id}: {it.status}" for it in made]
    if order.placed >= policies.policies[0].effective:
        terms = (general_terms.explain(topic, policies.policy_for(order), order.placed) for topic in _TERMS)
        yield "policy", [*dict.fromkeys(word(said) for says in terms for said in says)]


_TERMS = ("window", "fees", "payout")


def _short(text: str) -> str:
    return shorten(text[: 2 * LONGEST_NAME], LONGEST_NAME, placeholder="...")

"""Putting a return together from several messages, and asking for what it still lacks."""

from collections.abc import Sequence
from typing import Literal

from attrs import evolve

from frontdesk.domain.orders import Line, Order
from frontdesk.domain.policy import NO_REASON, Policy
from frontdesk.flows.engine.parts import Say, Series
from frontdesk.flows.jobs.job import Question, Says
from frontdesk.flows.support.commands import UNCOUNTED, Item, ReturnItems
from frontdesk.flows.support.replies import Word, described, name_of, reason

Items = tuple[Item, ...]
MOST_COUNTS = 10


def on_order(command: ReturnItems, order: Order, policy: Policy) -> ReturnItems:
    """A button's command is checked by nobody, so it may name any line, reason and number."""
    known = {line.id for line in order.lines}
    items = tuple(
        Item(
            item.line if item.line in known else None,
            item.reason if item.reason in policy.known_reasons else None,
            item.quantity and max(item.quantity, UNCOUNTED),
            () if item.line else tuple(line for line in item.among if line in known),
            item.opened if policy.ask_opened else None,
        )
        for item in command.items
    )
    unknown = any(item.line and item.line not in known for item in command.items)
    return ReturnItems(items or (Item(),), command.also, command.unknown or unknown, command.only_asks)


def merged(earlier: Items, command: ReturnItems) -> Items:
    if answers := _only_opened(earlier, command):
        return tuple(evolve(item, opened=answers.get(item.line, item.opened)) for item in earlier)
    named = tuple(item for item in command.items if item.line or item.among)
    if not named:
        return _detailed(earlier, command.items[0]) if earlier and not command.unknown else command.items[:1]
    asked = unnamed(earlier)
    is_answer = asked is not None and any(_could_be(asked, item) for item in named)
    lines = {item.line for item in named if item.line}
    others = [item for item in earlier if item.line not in lines and item is not asked]
    filled = (_filled(item, earlier, asked, counted=command.also) for item in named)
    return (*(others if command.also or is_answer else ()), *filled)


def _only_opened(earlier: Items, command: ReturnItems) -> dict[str | None, Literal["yes", "no"]]:
    """By line, where the command says nothing else than whether items under way were opened."""
    lines = {item.line for item in earlier}
    if any(evolve(item, line=None, opened=None) != Item() or not item.opened for item in command.items):
        return {}
    unanswered = [item.line for item in earlier if item.opened is None]
    said = {
        line: item.opened
        for item in command.items
        for line in ([item.line] if item.line else unanswered)
        if item.opened
    }
    return said if said.keys() <= lines else {}


def _could_be(asked: Item, item: Item) -> bool:
    return not asked.among or {item.line, *item.among} - {None} <= set(asked.among)


def _filled(item: Item, earlier: Items, asked: Item | None, *, counted: bool) -> Item:
    """What was said of an item before still holds, unless it is said otherwise now."""
    before = next((one for one in earlier if one.line and one.line == item.line), None)
    if before is None and asked is not None and _could_be(asked, item):
        before, counted = asked, True
    if before is None:
        return item
    keeps_count = (item.quantity == UNCOUNTED and before.quantity) or (counted and item.quantity is None)
    quantity = before.quantity if keeps_count else item.quantity
    return evolve(
        item, reason=item.reason or before.reason, quantity=quantity, opened=item.opened or before.opened
    )


def _detailed(items: Items, detail: Item) -> Items:
    """A reason or a quantity with no item answers what was asked. Where nothing was, it is a change."""
    unexplained = any(item.reason is None for item in items)
    counted = next((item for item in items if item.quantity == UNCOUNTED), None)
    changed = []
    for item in items:
        item = evolve(item, opened=detail.opened or item.opened)
        reason = item.reason if unexplained and item.reason else detail.reason or item.reason
        if detail.quantity is not None and (item is counted or len(items) == 1):
            changed.append(evolve(item, reason=reason, quantity=detail.quantity))
        else:
            changed.append(evolve(item, reason=reason))
    return tuple(changed)


def with_only_line(items: Items, order: Order) -> Items:
    """On an order of one line, "it" needs no name."""
    if len(order.lines) > 1:
        return items
    (line,) = order.lines
    open_count = UNCOUNTED if line.left > 1 else None
    return tuple(
        item
        if item.line
        else evolve(
            item, line=line.id, among=(), quantity=open_count if item.quantity is None else item.quantity
        )
        for item in items
    )


def with_reasons(items: Items, policy: Policy) -> Items:
    """A policy that asks for no reason still takes one that is given."""
    return items if policy.ask_reason else tuple(evolve(one, reason=one.reason or NO_REASON) for one in items)


def unnamed(items: Items) -> Item | None:
    return next((item for item in items if item.line is None), None)


def is_complete(items: Items) -> bool:
    return all(item.line and item.reason and item.quantity != UNCOUNTED for item in items)


def candidates(items: Items, order: Order) -> Sequence[Line]:
    """The lines as the customer last saw them numbered."""
    asked = unnamed(items)
    return [line for line in order.lines if line.id in asked.among] if asked and asked.among else order.lines


def question(items: Items, order: Order, policy: Policy, says: Says, word: Word) -> Question:
    if asked := unnamed(items):
        names = {line.id: described(line) for line in candidates(items, order)}
        say = Say("ask_which" if asked.among else "ask_item", items=Series(names.values(), "or"))
        choices = [(name, Item(line)) for line, name in names.items()]
    elif line := next((order.line(item.line or "") for item in items if item.quantity == UNCOUNTED), None):
        say = Say("ask_quantity", item=described(line), left=line.left)
        choices = [(str(count), Item(quantity=count)) for count in range(1, min(line.left, MOST_COUNTS) + 1)]
    else:
        lacking = dict.fromkeys(name_of(order, item.line or "") for item in items if item.reason is None)
        labels = {code: word(reason(code, policy.reasons.get(code))) for code in policy.offered_reasons}
        say = Say("ask_reason", items=Series(lacking), reasons=Series(labels.values(), "or"))
        choices = [(label[:1].upper() + label[1:], Item(reason=code)) for code, label in labels.items()]
    return Question([*says, say], [(label, ReturnItems((item,))) for label, item in choices])


def ask_opened(line: Line, says: Says) -> Question:
    yes, no = ReturnItems((Item(line.id, opened="yes"),)), ReturnItems((Item(line.id, opened="no"),))
    return Question(
        [*says, Say("ask_opened", item=described(line))], [(Say("yes"), yes), (Say("no"), no)], yes=yes
    )

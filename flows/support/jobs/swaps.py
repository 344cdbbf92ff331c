"""Swapping units for another variant: an exchange of delivered goods, or a change while the order is open."""

from abc import abstractmethod
from collections.abc import Collection, Sequence
from typing import Annotated, ClassVar

from attrs import evolve, frozen

from frontdesk.domain.after_sale import SwapItem, judge_exchange, judge_item_change
from frontdesk.domain.amendments import Change
from frontdesk.domain.orders import Line, Order
from frontdesk.domain.products import Variant
from frontdesk.domain.verdicts import DeniedLine
from frontdesk.flows import Command, OneOf, Say, Series
from frontdesk.flows.jobs import (
    Denial,
    Question,
    Result,
)
from frontdesk.flows.support import amending, replies
from frontdesk.flows.support.amending import AmendingJob
from frontdesk.flows.support.shop import LINE, MOST_COUNTS, UNCOUNTED, AboutOrder, OrderCase, thing_of
from frontdesk.flows.support.stock import Stock, as_thing


@frozen
class Swap:
    """As much of one swap as has been said."""

    line: Annotated[str | None, LINE] = None
    sku: str | None = None
    quantity: Annotated[int | None, "omit for all"] = None
    options: Annotated[tuple[str, ...], "those wanted, if no one sku is meant"] = ()
    reason: Annotated[str | None, OneOf("reasons")] = None


@frozen
class ExchangeItems(AboutOrder):
    """Swap delivered goods for another variant, or replace them."""

    items: tuple[Swap, ...] = ()
    only_asks: Annotated[bool, "only an estimate"] = False


@frozen
class ChangeItems(AboutOrder):
    """Change an item to another variant before the order ships."""

    items: tuple[Swap, ...] = ()
    only_asks: Annotated[bool, "only an estimate"] = False


SwapRequest = ExchangeItems | ChangeItems
_MOST_OFFERED = 4  # in place of one that is sold out
_Denied = list[DeniedLine]


class SwappingJob(AmendingJob):
    command: ClassVar[type[SwapRequest]]

    @property
    def verbs(self) -> tuple[str, ...]:
        return (*super().verbs, "swap")

    @abstractmethod
    def judge(self, items: Sequence[SwapItem], variants: Sequence[Variant], case: OrderCase) -> Change: ...

    def merge(self, earlier: SwapRequest | None, command: SwapRequest, case: OrderCase) -> Command:
        """A line that is named again, or a detail with no line, goes to the item that it changes."""
        items, stock = list(earlier.items if earlier else ()), Stock(case)
        if command.only_asks and all(said.line for said in command.items):
            asked = {said.line for said in command.items}
            items = [item for item in items if item.line in asked]
        unmatched: dict[str | None, list[int]] = {}  # the places of the earlier items, by line
        for place, item in enumerate(items):
            unmatched.setdefault(item.line, []).append(place)
        for said in command.items or (Swap(),):
            lines = unmatched if said.line is None else (None, said.line)
            fitting = sorted(place for line in lines for place in unmatched.get(line, ()))
            fitting.sort(key=lambda place: isinstance(self._resolved(items[place], stock, case), SwapItem))
            fitting.sort(key=lambda place: not _has_options(items[place], said.options, stock, case.account))
            if fitting:
                unmatched[items[fitting[0]].line].remove(fitting[0])
                items[fitting[0]] = _changed(items[fitting[0]], said, stock, case.account)
            else:
                items.append(said)
        return evolve(
            command, items=tuple(items), only_asks=command.only_asks or bool(earlier and earlier.only_asks)
        )

    def instead(self, command: SwapRequest, case: OrderCase) -> Command | None:
        """Customers use the same verbs for both swaps, so the order decides wherever it can."""
        order = case.account
        lines = [line for item in command.items if (line := order.line(item.line or ""))] or order.lines
        is_delivered = any(map(order.delivery_of, lines))
        meant = ExchangeItems if is_delivered else ChangeItems if order.stage == "open" else self.command
        return None if meant is self.command else meant(command.items, command.only_asks)

    def without(self, command: SwapRequest, keys: Collection[str], case: OrderCase) -> Command | None:
        items = tuple(item for item in command.items if item.line and item.line not in keys)
        return evolve(command, items=items) if items else None

    def propose(self, command: SwapRequest, case: OrderCase) -> Result:
        stock, order = Stock(case), case.account
        resolved = [self._resolved(item, stock, case) for item in command.items or (Swap(),)]
        if denied := [denial for found in resolved if isinstance(found, list) for denial in found]:
            # Nobody is asked for a detail that can change nothing. An unknown line is denied last.
            return self.denial([denial for denial in denied if denial.line] or denied, case)
        if question := next((found for found in resolved if isinstance(found, Question)), None):
            named = [
                thing_of(line, item.quantity)
                for item in command.items
                if (line := order.line(item.line or ""))
            ]
            return evolve(question, things=named)
        items = [item for item in resolved if isinstance(item, SwapItem)]
        change = self.judge(items, stock.variants, case)
        if change.denied:
            return evolve(self._sold_out(change.denied, items, stock, case), verdict=change)
        if command.only_asks:
            return amending.estimate(change, evolve(command, only_asks=False))
        difference = change.due - change.refund
        cut = difference - sum((changed.difference for changed in change.lines), difference.times(0))
        lines = [(amending.units(changed), changed.difference) for changed in change.lines]
        return self.proposal(
            change,
            case,
            says=Say(f"quote_{self.name}"),
            amount=difference,
            lines=[*lines, *[(Say("label_cut"), cut)] * bool(cut)],
            total=Say(
                "label_to_pay" if change.due else "label_refunded" if change.refund else "label_difference"
            ),
            direction="charge",
            verdict=change,
        )

    def _resolved(self, item: Swap, stock: Stock, case: OrderCase) -> SwapItem | Question | _Denied:
        line = self._which_line(item, stock, case) if item.line is None else case.account.line(item.line)
        if line is None:
            return [DeniedLine("", "", "unknown_line" if self.is_on else "job_off", "")]
        if not isinstance(line, Line):
            return line
        if denied := self.obstacles([line], case, item.reason):
            return denied
        sku = item.sku or self._which_variant(item, line, stock, case)
        if not isinstance(sku, str):
            return sku
        if item.quantity is None or item.quantity > UNCOUNTED or line.left == 1:
            return SwapItem(
                line.id, sku, item.quantity if item.quantity and item.quantity > 0 else None, item.reason
            )
        counts = range(1, min(line.left, MOST_COUNTS) + 1)
        say = Say("amend_ask_quantity", item=replies.described(line), left=line.left)
        return Question(
            say, [(str(count), self.command((Swap(line.id, quantity=count),))) for count in counts]
        )

    def _which_line(self, item: Swap, stock: Stock, case: OrderCase) -> Line | Question | _Denied:
        order, denied = case.account, self.obstacles(case.account.lines, case, item.reason)
        barred = {denial.line for denial in denied}
        lines = [line for line in order.lines if line.id not in barred]
        if not lines:
            return denied
        fitting = [line for line in lines if stock.named(item.options, line)] if item.options else []
        fitting = fitting or [line for line in lines if item.sku in [it.sku for it in stock.of(line)]]
        if len(order.lines) == 1 or len(fitting) == 1:
            return (fitting or lines)[0]
        choices = [
            (thing_of(line), self.command((Swap(line.id, quantity=UNCOUNTED if line.left > 1 else None),)))
            for line in fitting or lines
        ]
        return Question(Say(f"ask_{self.name}_item"), choices, several=True)

    def _which_variant(
        self, item: Swap, line: Line, stock: Stock, case: OrderCase
    ) -> str | Question | _Denied:
        own, offered, says = stock.own(line), stock.offered(line), []
        is_replaceable = self.kind == "exchange" and item.reason in self.policy(case).seller_fault
        if item.options:
            meant = stock.named(item.options, line)
            in_stock = [variant for variant in meant if variant.has()]
            if meant and len(in_stock) < 2:
                return (in_stock or meant)[0].sku
            says += [] if meant else [Say("amend_no_such_variant")]
            offered = [variant for variant in in_stock if variant != own] or offered
        elif is_replaceable and own and own.has():
            return own.sku
        if not offered:
            return [DeniedLine(line.id, line.name, "no_stock" if stock.of(line) else "not_listed", "")]
        choices = [
            (as_thing(it, case.account.currency), self.command((Swap(line.id, it.sku),))) for it in offered
        ]
        return Question([*says, Say("amend_ask_variant", item=replies.described(line))], choices)

    def _sold_out(
        self, denied: Sequence[DeniedLine], items: Sequence[SwapItem], stock: Stock, case: OrderCase
    ) -> Denial:
        """A colour may be sold out in one size only, so the reply names the whole variant."""
        by_sku = {variant.sku: variant for variant in stock.variants}
        wanted = {item.line: by_sku[item.sku] for item in items if item.sku in by_sku}
        told = [
            evolve(it, code="too_few" if variant.stock else it.code, why=variant.label)
            if it.code == "out_of_stock" and (variant := wanted.get(it.line))
            else it
            for it in denied
        ]
        instead = []
        for denial in (it for it in denied if it.code in ("out_of_stock", "same_variant")):
            line = case.account.line(denial.line)
            if line and (offered := [it for it in stock.offered(line) if it != wanted.get(line.id)]):
                options = set((wanted.get(line.id) or line).options)
                nearest = sorted(offered, key=lambda it: -len(options.intersection(it.options)))[
                    :_MOST_OFFERED
                ]
                template = "amend_in_stock" if len(nearest) == len(offered) else "amend_nearest"
                instead.append(Say(template, variants=Series([it.label for it in nearest], ";")))
        return self.denial(told, case, instead)


class Exchanging(SwappingJob):
    name = "exchange"
    kind = "exchange"
    command = ExchangeItems

    def judge(self, items: Sequence[SwapItem], variants: Sequence[Variant], case: OrderCase) -> Change:
        policy, today, rules = self.policy(case), self.today(case), self.shop.policies.rules
        return judge_exchange(policy, case.account, items, variants, today, self.amendments(case), rules)


class ChangingItems(SwappingJob):
    name = "change_items"
    kind = "item_change"
    command = ChangeItems

    def judge(self, items: Sequence[SwapItem], variants: Sequence[Variant], case: OrderCase) -> Change:
        policy, earlier = self.policy(case), self.amendments(case)
        return judge_item_change(policy, case.account, items, variants, earlier, is_live=self.shop.is_live)


def _has_options(item: Swap, options: Sequence[str], stock: Stock, order: Order) -> bool:
    line = order.line(item.line or "")
    return not (line and options) or bool(stock.having(options, line))


def _changed(was: Swap, said: Swap, stock: Stock, order: Order) -> Swap:
    line, options = (
        order.line(said.line or was.line or ""),
        tuple(dict.fromkeys((*was.options, *said.options))),
    )
    is_narrowed = said.options and line and stock.named(options, line)  # "medium", and then "red"
    picks = said if said.sku or said.options else was
    keeps_count = said.quantity is None or (was.quantity and not said.quantity)
    return Swap(
        said.line or was.line,
        picks.sku,
        was.quantity if keeps_count else said.quantity,
        options if is_narrowed else picks.options,
        said.reason or was.reason,
    )

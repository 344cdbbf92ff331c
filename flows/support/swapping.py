"""What an exchange and a change of items share: finding which line, how many, and which variant."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from attrs import evolve

from frontdesk.domain.after_sale import SwapItem
from frontdesk.domain.amendments import Change
from frontdesk.domain.orders import Line
from frontdesk.domain.products import Variant, variant_of, variants_for
from frontdesk.domain.verdicts import DeniedLine
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.parts import Say, Series
from frontdesk.flows.jobs.job import Denial, Proposal, Question, Result
from frontdesk.flows.support import amending, replies
from frontdesk.flows.support.amending import Amend, AmendingJob
from frontdesk.flows.support.commands import UNCOUNTED
from frontdesk.flows.support.gathering import MOST_COUNTS
from frontdesk.flows.support.order_commands import ChangeItems, ExchangeItems, Swap
from frontdesk.flows.support.order_job import OrderCase
from frontdesk.flows.text.words import words_of

Request = ExchangeItems | ChangeItems


def variants_named(options: Iterable[str], variants: Sequence[Variant], own: Variant | None) -> list[Variant]:
    """Those with every option named. If one of them keeps all the other options of `own`, it is the one."""
    wanted = [word for option in options for word in _words(option)]
    fitting = [
        one for one in variants if set(wanted) <= {w for option in one.options for w in _words(option)}
    ]
    # "large" is the option "large" before it is a part of "extra large".
    whole = [one for one in fitting if set(wanted) <= {w for it in _said(one, wanted) for w in _words(it)}]
    fitting = whole or fitting
    rest = set(own.options) if own else set()
    closest = [
        one for one in fitting if all(it in rest or set(_words(it)) & set(wanted) for it in one.options)
    ]
    return (
        closest
        if len(closest) == 1 and closest != [own]
        else [one for one in fitting if one != own] or fitting
    )


def _said(variant: Variant, wanted: Sequence[str]) -> list[str]:
    return [option for option in variant.options if set(_words(option)) <= set(wanted)]


def _words(option: str) -> list[str]:
    return [word for word in words_of(option) if word[-1].isalnum()]


class SwappingJob(AmendingJob):
    @abstractmethod
    def judge(self, items: Sequence[SwapItem], case: OrderCase) -> Change: ...

    def merge(self, earlier: Request | None, command: Request, case: OrderCase) -> Command:
        """One detail answers the open question, or changes the one item that is quoted."""
        items, before = command.items or (Swap(),), list(earlier.items if earlier else ())
        if len(items) == 1 and before:
            said = items[0]
            fitting = [
                n for n, one in enumerate(before) if None in (said.line, one.line) or one.line == said.line
            ]
            fitting.sort(key=lambda n: isinstance(self._resolved(before[n], case), SwapItem))
            if fitting:
                was, picks = before[fitting[0]], bool(said.sku or said.options)
                both = (*was.options, *said.options)  # "medium", and then "red"
                if said.options and variants_named(both, case.facts.variants, None):
                    said = evolve(said, options=tuple(dict.fromkeys(both)))
                before[fitting[0]] = Swap(
                    said.line or was.line,
                    said.sku if picks else was.sku,
                    was.quantity
                    if said.quantity is None or (was.quantity and not said.quantity)
                    else said.quantity,
                    said.options if picks else was.options,
                    said.reason or was.reason,
                )
                items = tuple(before)
        only_asks = command.only_asks or bool(earlier and earlier.only_asks)
        return evolve(command, items=items, only_asks=only_asks)

    def propose(self, command: Request, case: OrderCase) -> Result:
        resolved = [self._resolved(one, case) for one in command.items or (Swap(),)]
        for kind in (Denial, Question):  # nobody is asked for a detail that can change nothing
            if found := next((one for one in resolved if isinstance(one, kind)), None):
                return found
        change = self.judge([one for one in resolved if isinstance(one, SwapItem)], case)
        if change.denied:
            # A colour may be sold out in one size only, so the reply names the whole variant.
            names = {one.sku: ", ".join(one.options) for one in case.facts.variants}
            wanted = {
                one.line: names.get(one.sku) or one.sku for one in resolved if isinstance(one, SwapItem)
            }
            denied = [
                evolve(it, why=wanted[it.line]) if it.code == "out_of_stock" else it for it in change.denied
            ]
            return evolve(self.denial(denied, case, self._instead(denied, case)), verdict=change)
        if command.only_asks:
            return amending.estimate(change)
        difference = change.due - change.refund
        cut = difference - sum((one.difference for one in change.lines), difference.times(0))
        return Proposal(
            Say(f"quote_{self.name}"),
            difference,
            terms=Amend(change, self.today(case)),
            lines=[
                *((amending.units(one), one.difference) for one in change.lines),
                *[(Say("label_cut"), cut)] * bool(cut),
            ],
            total=Say(
                "label_to_pay" if change.due else "label_refunded" if change.refund else "label_difference"
            ),
            notes=list(amending.notes(change)),
            verdict=change,
        )

    def brief(self, case: OrderCase) -> Mapping[str, Any]:
        """The options only: a variant is picked by those, so a model needs no list of skus."""
        options = {
            line.id: list(dict.fromkeys(it for one in self._offered(line, case) for it in one.options))
            for line in case.account.lines
        }
        return {"options": options} if any(options.values()) and self.menu(case) else {}

    def _resolved(self, item: Swap, case: OrderCase) -> SwapItem | Question | Denial:
        order = case.account
        line = self._which_line(item, case) if item.line is None else order.line(item.line)
        if line is None:
            return self.denial([DeniedLine("", "", "unknown_line" if self.is_on else "job_off", "")], case)
        if not isinstance(line, Line):
            return line
        if denied := self.obstacles([line], case, item.reason):
            return self.denial(denied, case)
        sku = item.sku or self._which_variant(item, line, case)
        if not isinstance(sku, str):
            return sku
        if item.quantity is not None and item.quantity <= UNCOUNTED:
            if line.left == 1:
                return SwapItem(line.id, sku, 1, item.reason)
            counts = range(1, min(line.left, MOST_COUNTS) + 1)
            say = Say("amend_ask_quantity", item=replies.described(line), left=line.left)
            return Question(
                say, [(str(count), self._answer(Swap(line.id, quantity=count))) for count in counts]
            )
        return SwapItem(line.id, sku, item.quantity, item.reason)

    def _which_line(self, item: Swap, case: OrderCase) -> Line | Question | Denial:
        order, variants = case.account, case.facts.variants
        denied = self.obstacles(order.lines, case, item.reason)
        lines = [line for line in order.lines if line.id not in {one.line for one in denied}]
        if not lines:
            return self.denial(denied, case)
        if len(order.lines) == 1:
            return lines[0]
        if item.options:
            fitting = [
                one for one in lines if variants_named(item.options, variants_for(one, variants), None)
            ]
            if len(fitting) == 1:
                return fitting[0]
        choices = [(replies.described(line), self._answer(Swap(line.id))) for line in lines]
        return Question(Say(f"ask_{self.name}_item"), choices)

    def _which_variant(self, item: Swap, line: Line, case: OrderCase) -> str | Question | Denial:
        variants = variants_for(line, case.facts.variants)
        own, offered, says = variant_of(line, variants), self._offered(line, case), []
        is_replaceable = self.kind == "exchange" and item.reason in self.policy(case).seller_fault
        if item.options:
            meant = variants_named(item.options, variants, own)
            if len(meant) == 1 or (meant and not any(one.stock for one in meant)):
                return meant[0].sku
            says += [] if meant else [Say("amend_no_such_variant")]
            offered = [one for one in offered if one in meant] or offered
        elif is_replaceable and own and own.stock:
            return own.sku
        if not offered:
            code = "no_stock" if variants else "not_listed"
            return self.denial([DeniedLine(line.id, line.name, code, "")], case)
        choices = [
            (", ".join(one.options) or one.sku, self._answer(Swap(line.id, one.sku))) for one in offered
        ]
        return Question([*says, Say("amend_ask_variant", item=replies.described(line))], choices)

    def _offered(self, line: Line, case: OrderCase) -> list[Variant]:
        variants = variants_for(line, case.facts.variants)
        own = variant_of(line, variants)
        return [one for one in variants if one.stock and one != own]

    def _instead(self, denied: Sequence[DeniedLine], case: OrderCase) -> list[Say]:
        lines = [
            case.account.line(one.line) for one in denied if one.code in ("out_of_stock", "same_variant")
        ]
        offers = [self._offered(line, case) for line in lines if line]
        return [
            Say("amend_in_stock", variants=Series((", ".join(it.options) or it.sku for it in some), ";"))
            for some in offers
            if some
        ]

    def _answer(self, item: Swap) -> Command:
        return (ExchangeItems if self.kind == "exchange" else ChangeItems)((item,))

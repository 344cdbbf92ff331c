"""Cancelling an open order, or some of its lines."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Annotated

from attrs import evolve, field, frozen

from frontdesk.domain.after_sale import judge_cancellation
from frontdesk.domain.orders import Line
from frontdesk.flows import Command, Say
from frontdesk.flows.jobs import Choice, Question, Result
from frontdesk.flows.support import amending, replies
from frontdesk.flows.support.amending import AmendingJob
from frontdesk.flows.support.shop import LINE, MOST_COUNTS, UNCOUNTED, AboutOrder, OrderCase, thing_of

MOST_LISTED = 20  # lines to pick from


@frozen
class Units:
    line: Annotated[str, LINE]
    quantity: int | None = None


@frozen
class CancelOrder(AboutOrder):
    """Cancel the order, or a part, before it ships."""

    lines: Annotated[tuple[str, ...], LINE, "omit for all"] = ()
    among: Annotated[tuple[str, ...], LINE, "if unclear which line"] = ()
    only_asks: Annotated[bool, "only an estimate"] = False
    items: Annotated[tuple[Units, ...], "for some of a line's units"] = field(default=(), kw_only=True)

    @property
    def counts(self) -> dict[str, int | None]:
        """The units of each line that is named, where None is all of them."""
        return dict.fromkeys(self.lines) | {item.line: item.quantity for item in self.items}

    def of(self, counts: Mapping[str, int | None], among: Iterable[str]) -> "CancelOrder":
        items = tuple(Units(line, count) for line, count in counts.items() if count is not None)
        lines = tuple(line for line, count in counts.items() if count is None)
        return evolve(self, lines=lines, items=items, among=tuple(among))


class CancellingOrder(AmendingJob):
    name = "cancel"
    kind = "cancellation"
    command = CancelOrder

    def merge(self, earlier: CancelOrder | None, command: CancelOrder, case: OrderCase) -> Command:
        """Lines add up. "Cancel my order" is about them all, whatever was named before."""
        if earlier is None or command.only_asks or not (command.counts or command.among):
            return command
        unanswered = () if set(earlier.among) & {*command.counts, *command.among} else earlier.among
        return command.of(earlier.counts | command.counts, (*unanswered, *command.among))

    def without(self, command: CancelOrder, keys: Collection[str], case: OrderCase) -> CancelOrder | None:
        everything = (line.id for line in case.account.lines if line.left and not command.among)
        named = command.counts or dict.fromkeys(everything)
        counts = {line: count for line, count in named.items() if line not in keys}
        among = [line for line in command.among if line not in keys]
        return command.of(counts, among) if counts or among else None

    def menu(self, case: OrderCase) -> Sequence[Choice]:
        whole, left = super().menu(case), [line for line in case.account.lines if line.left]
        if not whole or sum(line.left for line in left) < 2:
            return whole
        part = CancelOrder(among=tuple(line.id for line in left[:MOST_LISTED]))
        return [*whole, (Say("menu_cancel_item"), part if len(left) > 1 else _some_of(left[0]))]

    def propose(self, command: CancelOrder, case: OrderCase) -> Result:
        order, counts = case.account, command.counts
        among = list(filter(None, map(order.line, command.among))) or order.lines
        denied = self.obstacles(among, case)
        if len(denied) == len(among) and (command.among or not (self.is_on and counts)):
            return self.denial(denied, case)
        named = [thing_of(line, count) for key, count in counts.items() if (line := order.line(key))]
        if command.among:
            barred = {denial.line for denial in denied}
            choices = [
                (thing_of(line), evolve(_some_of(line), only_asks=command.only_asks))
                for line in among
                if line.id not in barred
            ]
            return Question(Say("ask_cancel_item"), choices, several=True, things=named)
        for line in filter(None, map(order.line, counts)):
            if counts[line.id] is not None and (counts[line.id] or 0) <= UNCOUNTED and line.left > 1:
                answers = [
                    (str(count), command.of({line.id: count}, ()))
                    for count in range(1, min(line.left, MOST_COUNTS) + 1)
                ]
                say = Say("ask_cancel_quantity", item=replies.described(line), left=line.left)
                return Question(say, answers, things=named)
        units = {line: count if count and count > 0 else None for line, count in counts.items()}
        policy, earlier = self.policy(case), self.amendments(case)
        change = judge_cancellation(policy, order, units, earlier, is_live=self.shop.is_live)
        if change.denied:
            return evolve(self.denial(change.denied, case), verdict=change)
        if command.only_asks:
            return amending.estimate(change, evolve(command, only_asks=False))
        worth = sum((line.paid for line in change.lines), change.shipping)
        extras = {
            "tax": sum((line.tax for line in change.lines), change.due),
            "shipping": change.shipping,
            "cut" if change.is_capped else "unpaid": change.refund - worth,
        }
        is_whole = sum(line.quantity for line in change.lines) == sum(line.left for line in order.lines)
        return self.proposal(
            change,
            case,
            says=Say("quote_cancel"),
            amount=change.refund,
            lines=[
                *((amending.units(line), line.goods) for line in change.lines),
                *((Say(f"label_{label}"), amount) for label, amount in extras.items() if amount),
            ],
            total=Say("label_refund"),
            direction="refund",
            called=("the_order", "everything") if is_whole else (),
            verdict=change,
        )


def _some_of(line: Line) -> CancelOrder:
    """To pick a line is not to pick all its units."""
    return CancelOrder().of({line.id: UNCOUNTED if line.left > 1 else None}, ())

"""Returning goods: from a request to a verdict, and from a yes to a refund."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from typing import Annotated, Any, Literal

from attrs import evolve, field, frozen

from frontdesk.domain.money import Money
from frontdesk.domain.orders import Line, Order
from frontdesk.domain.policy import NO_REASON, REASONS, Policy
from frontdesk.domain.return_life import Return
from frontdesk.domain.returns import can_go_back
from frontdesk.domain.standing import as_if_returned
from frontdesk.domain.tags import stored_as
from frontdesk.domain.verdicts import ReturnItem, Verdict
from frontdesk.flows import Choices, Command, OneOf, Say, Says, Series, call
from frontdesk.flows.jobs import (
    Agreement,
    Answer,
    Choice,
    Denial,
    Instruction,
    Mention,
    Progress,
    Proposal,
    Question,
    Result,
    Thing,
)
from frontdesk.flows.support import amending, credit, replies
from frontdesk.flows.support.jobs.cancel_order import CancelOrder, Units
from frontdesk.flows.support.shop import (
    LINE,
    MOST_COUNTS,
    UNCOUNTED,
    AboutOrder,
    OrderCase,
    OrderJob,
    thing_of,
)
from frontdesk.ports.effects import Outcome, Refusal

_REFUSALS = ("already_returned", "nothing_left_to_refund", "order_changed")
_MOST_ESTIMATES = 4
_FOR_A_PERSON = ("not_delivered", "job_off", "denied_by_rule")


@frozen
class Item:
    """As much of one item of a return as has been said."""

    line: Annotated[str | None, LINE] = None
    reason: Annotated[str | None, OneOf("reasons")] = None
    quantity: Annotated[int | None, "omit for all"] = None
    among: Annotated[tuple[str, ...], LINE, "if unclear which line"] = ()
    opened: Annotated[Literal["yes", "no"] | None, OneOf("opened")] = None


Items = tuple[Item, ...]


@frozen
class ReturnItems(AboutOrder):
    """Return goods, or add to or change the return. Omit what was not said."""

    items: tuple[Item, ...] = ()
    to: Annotated[Literal["credit", "money"] | None, OneOf("ways"), "only if said"] = field(
        default=None, kw_only=True
    )
    unknown: Annotated[bool, "names something not on the order"] = field(default=False, kw_only=True)
    only_asks: Annotated[bool, "only an estimate"] = field(default=False, kw_only=True)


@stored_as("Refund")
@frozen
class Refund:
    verdict: Verdict
    today: date = field(eq=False)  # a quote outlasts midnight


class Returning(OrderJob):
    name = step = "return"
    command = ReturnItems
    terms = Refund

    def merge(self, earlier: ReturnItems | None, command: ReturnItems, case: OrderCase) -> ReturnItems:
        policy = self.policy(case)
        command, before = _on_order(command, case.account, policy), earlier.items if earlier else ()
        command = evolve(command, to=command.to or (earlier.to if earlier else None))
        if command.unknown and not any(item.line or item.among for item in command.items):
            return ReturnItems(before or command.items[:1], to=command.to, unknown=True)
        items = _with_only_line(_merged(before, command), case.account)
        if not policy.ask_reason:  # one that is given is still taken
            items = tuple(evolve(item, reason=item.reason or NO_REASON) for item in items)
        return evolve(command, items=items)

    def instead(self, command: ReturnItems, case: OrderCase) -> Command | None:
        """To return what has not been sent is to cancel it."""
        order = case.account
        if any(map(order.delivery_of, order.lines)) or not amending.is_possible(
            "cancellation", self.shop, case
        ):
            return None
        items = [item for item in command.items if item.line]
        among = [line for item in command.items for line in item.among]
        among = (
            among
            if items or among or (len(order.lines) == 1 and not command.unknown)
            else [line.id for line in order.lines]
        )
        units = tuple(Units(item.line or "", item.quantity) for item in items)
        return CancelOrder((), tuple(among), command.only_asks, items=units)

    def without(self, command: ReturnItems, keys: Collection[str], case: OrderCase) -> ReturnItems | None:
        gone = set(keys)
        items = tuple(item for item in command.items if not gone.issuperset(item.among or [item.line]))
        return ReturnItems(items, to=command.to) if items else None

    def propose(self, command: ReturnItems, case: OrderCase) -> Result:
        items, is_named = command.items, any(item.line or item.among for item in command.items)
        says = [Say("unknown_extra" if is_named else "unknown_item")] if command.unknown else []
        if command.only_asks:
            return self._estimate(command, case)
        if not _is_complete(items):
            hopeless = None if command.unknown and not is_named else self._denied_whatever_else(items, case)
            return self._denial(hopeless, case, says) if hopeless else self._question(items, case, says)
        if line := self._to_ask_if_opened(items, case):
            yes, no = ReturnItems((Item(line.id, opened="yes"),)), ReturnItems((Item(line.id, opened="no"),))
            says.append(Say("ask_opened", item=replies.described(line)))
            return Question(
                says, [(Say("yes"), yes), (Say("no"), no)], yes=yes, things=_things(items, case.account)
            )
        verdict = self._adjudicated(items, case, to=command.to)
        if verdict.decision == "deny":
            return self._denial(verdict, case, says)
        if verdict.as_credit and not self.shop.issues_credit:
            return credit.not_here(verdict, case)
        can_choose = self.shop.issues_credit and verdict.credit is not None and not verdict.only_credit
        is_unmet = command.to == "credit" and not verdict.as_credit
        switch = ReturnItems(order=case.account.id, to=(way := credit.other_way(verdict)))
        # A second return of a line is quoted, as the customer may only be repeating what has been done.
        made_here = {outcome.id for outcome in case.outcomes}
        returned = {line for made in case.facts.returns if made.id in made_here for line in made.units}
        allowed = tuple(Item(line.line, quantity=line.quantity) for line in verdict.lines)
        return Proposal(
            [*says, *[Say("credit.none")] * is_unmet, *self._denials(verdict, case), Say("quote")],
            verdict.credit if verdict.as_credit else verdict.refund,
            terms=Refund(verdict, self.today(case)),
            lines=list(_amounts(verdict, case.account)),
            total=Say("credit.label" if verdict.as_credit else "label_refund"),
            notes=[
                *_notes(verdict, case),
                *replies.unmatched(case.facts.returns),
                *(credit.offer(verdict, switch, case) if can_choose else ()),
            ],
            reads=lambda text: switch if credit.asks_for(way, text, case) else None,
            direction="credit" if verdict.as_credit else "refund",
            things=_things(allowed, case.account),
            is_approved=verdict.decision == "approve"
            and not is_unmet
            and returned.isdisjoint(item.line for item in allowed),
            verdict=verdict,
            code=verdict.denied[0].code if verdict.denied else None,
        )

    def foresee(self, agreement: Agreement[Refund], case: OrderCase) -> Order:
        terms = agreement.terms
        return as_if_returned(
            case.account, Return.open(f"PLANNED-{len(case.earlier)}", terms.verdict, terms.today)
        )

    async def perform(self, agreement: Agreement[Refund], key: str) -> Outcome | Refusal:
        terms = agreement.terms
        made = await call(self.shop.refunds.refund, key, terms.verdict, terms.today, agreement.at)
        return await self.shop.outcome(agreement.account, made)

    def instruction(self, case: OrderCase) -> Instruction:
        def command(named: Sequence[Mention]) -> Command:
            return ReturnItems(tuple(Item(it.thing, it.reason, it.count) for it in named))

        return Instruction(
            "return", tuple(map(thing_of, case.account.lines)), command, self.policy(case).reasons
        )

    def refused(self, refusal: Refusal) -> Says:
        return [
            Say("refund_refused"),
            *(Say(f"refused_{code}") for code in _REFUSALS if code == refusal.code),
        ]

    def progress(self, outcome: Outcome, case: OrderCase) -> Progress | None:
        return replies.progress(outcome, case)

    def menu(self, case: OrderCase) -> Sequence[Choice]:
        order, policy = case.account, self.policy(case)
        is_possible = order.placed >= policy.effective and any(
            can_go_back(policy, order, line, reason, self.today(case))
            for line in order.lines
            for reason in policy.known_reasons
        )
        return [(Say("menu_return"), ReturnItems())] * is_possible

    def choices(self, case: OrderCase) -> Choices:
        policy = self.policy(case)
        return {
            "lines": [line.id for line in case.account.lines],
            "reasons": policy.offered_reasons,
            "opened": ("yes", "no") if policy.ask_opened else (),
            "ways": ("credit", "money") if policy.store_credit and self.shop.issues_credit else (),
        }

    def brief(self, case: OrderCase) -> Mapping[str, Any]:
        own = self.policy(case).reasons
        return {"reasons": dict(own)} if own else {}

    def view(self, command: ReturnItems | None, amount: Money | None) -> Mapping[str, Any]:
        items = command.items if command else ()
        listed = [
            {"line": item.line, "reason": item.reason, "quantity": item.quantity or None} for item in items
        ]
        return {"items": listed, "refund": None if amount is None else str(amount.amount)}

    def _question(self, items: Items, case: OrderCase, says: Says) -> Question:
        order, policy, asked = case.account, self.policy(case), _unnamed(items)
        choices: list[tuple[object, Item]]
        if asked:
            lines = [line for line in order.lines if line.id in asked.among or not asked.among]
            say = Say(
                "ask_which" if asked.among else "ask_item", items=Series(map(replies.described, lines), "or")
            )
            choices = [
                (thing_of(line), Item(line.id, quantity=UNCOUNTED if line.left > 1 else None))
                for line in lines
            ]
        elif line := next(
            (order.line(item.line or "") for item in items if item.quantity == UNCOUNTED), None
        ):
            say = Say("ask_quantity", item=replies.described(line), left=line.left)
            choices = [
                (str(count), Item(quantity=count)) for count in range(1, min(line.left, MOST_COUNTS) + 1)
            ]
        else:
            lacking = dict.fromkeys(
                replies.name_of(order, item.line or "") for item in items if item.reason is None
            )
            labels = {
                code: case.word(replies.reason(code, policy.reasons.get(code)))
                for code in policy.offered_reasons
            }
            say = Say("ask_reason", items=Series(lacking), reasons=Series(labels.values(), "or"))
            choices = [
                (Thing(f"{code}:", options=[it[:1].upper() + it[1:]]), Item(reason=code))
                for code, it in labels.items()
            ]
        answers = [(label, ReturnItems((item,))) for label, item in choices]
        return Question([*says, say], answers, several=asked is not None, things=_things(items, order))

    def _to_ask_if_opened(self, items: Items, case: OrderCase) -> Line | None:
        """The first line for which the answer would change the verdict."""
        if not (self.policy(case).ask_opened and items and _is_complete(items)):
            return None
        as_it_is, unasked = self._adjudicated(items, case), [item.line for item in items if not item.opened]

        def matters(last: int) -> bool:
            """Whether it would for any line up to this one, as each verdict costs the whole order's work."""
            lines = set(unasked[: last + 1])
            opened = tuple(evolve(item, opened="yes") if item.line in lines else item for item in items)
            return evolve(self._adjudicated(opened, case), rules=as_it_is.rules) != as_it_is

        if not (unasked and matters(len(unasked))):
            return None
        return case.account.line(unasked[bisect_left(range(len(unasked) - 1), True, key=matters)] or "")

    def _adjudicated(
        self, items: Items, case: OrderCase, reason: str = REASONS[0], to: str | None = None
    ) -> Verdict:
        """What an item leaves open is every line that it could be, with that `reason`."""
        everything = [line.id for line in case.account.lines]
        request = [
            ReturnItem(line, item.reason or reason, item.quantity or None, item.opened == "yes")
            for item in items
            for line in ([item.line] if item.line else item.among or everything)
        ]
        as_credit = to == "credit" and self.shop.issues_credit
        return self.shop.policies.adjudicate(case.account, request, self.today(case), as_credit=as_credit)

    def _denied_whatever_else(self, items: Items, case: OrderCase) -> Verdict | None:
        """Nobody should be asked for details that can change nothing."""
        if any(not item.line and item.quantity for item in items):
            items = tuple(evolve(item, quantity=None) for item in items)
        reasons = self.policy(case).offered_reasons
        if all(self._adjudicated(items, case, reason).decision == "deny" for reason in reasons):
            return self._adjudicated(items, case)
        return None

    def _estimate(self, command: ReturnItems, case: OrderCase) -> Answer:
        """A question about a cost is answered, and holds no quote."""
        items = command.items
        if (asked := _unnamed(items)) and 0 < len(
            asked.among
        ) <= _MOST_ESTIMATES:  # one for each that it may be
            others = tuple(item for item in items if item.line)
            each = [
                self._estimate(evolve(command, items=(*others, evolve(asked, line=line, among=()))), case)
                for line in asked.among
            ]
            return Answer([said for answer in each for said in answer.says])
        verdict = self._adjudicated(items, case, "no_longer_needed")
        says = list(self._denials(verdict, case))
        if verdict.decision != "deny":
            goods = replies.contents(verdict.lines, verdict.shipping, case.account)
            amount = credit.worth(verdict) if self.shop.issues_credit else verdict.refund
            says.append(Say("estimate", items=goods, amount=amount))
        named = (
            items if any(item.line for item in items) else tuple(Item(line.line) for line in verdict.lines)
        )
        return Answer(
            says,
            verdict=verdict,
            then=None if verdict.decision == "deny" else ReturnItems(named, to=command.to),
        )

    def _denial(self, verdict: Verdict, case: OrderCase, says: Says) -> Denial:
        unmatched = replies.unmatched(case.facts.returns)
        about = next(
            (code for code in _FOR_A_PERSON if code in verdict.codes), "unmatched" if unmatched else None
        )
        used_up = {denial.line for denial in verdict.denied if denial.code == "already_returned"}
        if any(line.exchanged for line in case.account.lines if line.id in used_up):
            about = "exchange"
        more = amending.still_possible(self.shop, case) if about == "not_delivered" else unmatched
        told = [*says, *self._denials(verdict, case), *more]
        return Denial(told, offer_person=about, verdict=verdict, code=next(iter(verdict.codes), None))

    def _denials(self, verdict: Verdict, case: OrderCase) -> Iterator[Say]:
        return replies.denials(verdict, case.account, case.facts.returns)


def _on_order(command: ReturnItems, order: Order, policy: Policy) -> ReturnItems:
    """A button's command is checked by nobody, so it may name any line, reason and number."""
    items = tuple(
        Item(
            item.line if order.line(item.line or "") else None,
            item.reason if item.reason in policy.known_reasons else None,
            item.quantity and max(item.quantity, UNCOUNTED),
            () if item.line else tuple(filter(order.line, item.among)),
            item.opened if policy.ask_opened else None,
        )
        for item in command.items
    )
    unknown = any(item.line and not order.line(item.line) for item in command.items)
    return evolve(command, items=items or (Item(),), unknown=command.unknown or unknown)


def _merged(earlier: Items, command: ReturnItems) -> Items:
    """A line that is named again replaces its earlier mention, but keeps the reason that was given for it."""
    if answers := _only_opened(earlier, command):
        return tuple(evolve(item, opened=answers.get(item.line, item.opened)) for item in earlier)
    named = tuple(item for item in command.items if item.line or item.among)
    if not named:
        return _detailed(earlier, command.items[0]) if earlier and not command.unknown else command.items[:1]
    asked, lines = _unnamed(earlier), {item.line for item in named}
    others = [
        item
        for item in (() if command.only_asks else earlier)
        if (
            item.line not in lines
            if item.line
            else item.among and not any(_answers(it, item) for it in named)
        )
    ]
    by_line = {item.line: item for item in reversed(earlier) if item.line}
    return (*others, *(_filled(item, by_line.get(item.line or ""), asked) for item in named))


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


def _answers(item: Item, asked: Item) -> bool:
    """Whether an item is one of those that the desk has asked the customer to choose among."""
    return not asked.among or {item.line, *item.among} <= {None, *asked.among}


def _filled(item: Item, before: Item | None, asked: Item | None) -> Item:
    is_answer = before is None and asked and _answers(item, asked)
    if (before := asked if is_answer else before) is None:
        return item
    keeps_count = (item.quantity == UNCOUNTED and before.quantity) or (is_answer and item.quantity is None)
    quantity = before.quantity if keeps_count else item.quantity
    return evolve(
        item, reason=item.reason or before.reason, quantity=quantity, opened=item.opened or before.opened
    )


def _detailed(items: Items, detail: Item) -> Items:
    """A reason or a quantity with no item answers what was asked. Where nothing was, it is a change."""
    unexplained = any(item.reason is None for item in items)
    counted = next((item for item in items if item.quantity == UNCOUNTED), None)
    counted = (items[0] if len(items) == 1 else counted) if detail.quantity is not None else None
    return tuple(
        evolve(
            item,
            reason=item.reason if unexplained and item.reason else detail.reason or item.reason,
            quantity=detail.quantity if item is counted else item.quantity,
            opened=detail.opened or item.opened,
        )
        for item in items
    )


def _with_only_line(items: Items, order: Order) -> Items:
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


def _unnamed(items: Items) -> Item | None:
    return next((item for item in items if item.line is None), None)


def _is_complete(items: Items) -> bool:
    return all(item.line and item.reason and item.quantity != UNCOUNTED for item in items)


def _things(items: Items, order: Order) -> list[Thing]:
    units = Counter[str]()
    for item in items:
        if line := order.line(item.line or ""):
            units[line.id] += thing_of(line, item.quantity).count
    return [thing_of(line, count) for key, count in units.items() if (line := order.line(key))]


def _amounts(verdict: Verdict, order: Order) -> Iterator[tuple[Say, Money]]:
    nothing = Money(0, order.currency)
    for line in verdict.lines:
        yield replies.units(line, order), line.goods
    extras = {
        "tax": sum((line.tax for line in verdict.lines), nothing),
        "shipping": verdict.shipping,
        "fee": nothing - sum((line.fee for line in verdict.lines), nothing),
        "cut": verdict.refund - sum((line.refund for line in verdict.lines), verdict.shipping),
    }
    extras |= {"bonus": verdict.bonus_on(verdict.lines)} if verdict.as_credit else {}
    yield from ((Say(f"label_{label}"), amount) for label, amount in extras.items() if amount)


def _notes(verdict: Verdict, case: OrderCase) -> Iterator[Say]:
    if "capped_at_paid" in verdict.codes:
        yield Say("capped")
    if verdict.needs_review:
        yield Say("will_review")
    if verdict.payouts:
        template = "will_pay_on_receipt" if verdict.paid_on_receipt else "will_pay"
        yield Say(template, payouts=replies.payouts(verdict.payouts))
    elif verdict.as_credit:
        yield from credit.notes(verdict, case)

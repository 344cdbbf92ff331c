"""The support flow's arena: its own invariants, over any orders, policy and `Refunds`."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from itertools import pairwise
from random import Random
from typing import Any
from zoneinfo import ZoneInfo

from attrs import evolve

from frontdesk.adapters.database import Database
from frontdesk.adapters.process.fakes import NOON, ManualClock, SeededIdentifiers
from frontdesk.adapters.testing.hostile.amendments import ELSEWHERE, AmendmentBooks
from frontdesk.adapters.testing.hostile.arena import Arena, Made
from frontdesk.adapters.testing.hostile.turns import Line, Turn, insist
from frontdesk.domain.errors import RuleError
from frontdesk.domain.ledger import Ledger
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Order
from frontdesk.domain.policy import Policy
from frontdesk.domain.products import Variant
from frontdesk.domain.return_life import UNPAID_ENDS, Return
from frontdesk.domain.returns import PolicyEngine
from frontdesk.domain.verdicts import ReturnItem, Verdict
from frontdesk.flows.engine.masking import without_private
from frontdesk.flows.jobs.state import Escalation
from frontdesk.flows.support import CancelReturn, SignedIn, SupportFlow
from frontdesk.flows.support.amending import Amend
from frontdesk.flows.support.jobs.return_items import Refund
from frontdesk.flows.support.jobs.withdraw import SwapWithdrawal, Withdrawal
from frontdesk.ports.errors import SetupError
from frontdesk.ports.orders import Orders, Refunds

_PHRASES = (
    "where is my refund?",
    "dispute a charge",
    "return everything, damaged",
    "too small",
    "that's all",
)
_IDLE = timedelta(minutes=30)
_RECENT = 3  # states of an order on which a quote may rest, since a rival can change it within the turn


class SupportArena(Arena):
    """The support flow on your orders and policy, for `run_hostile`.

    Between messages, staff act on returns and the shop changes its orders.

    `ports` are your own `Orders` and `Refunds`, which must hold these orders and are not meddled with.
    Without them, the orders are loaded into a new database at `db`. With `products`, which needs that
    database, orders are also cancelled and swapped.
    """

    def __init__(
        self,
        orders: Sequence[Order],
        policy: Policy | PolicyEngine,
        *,
        ports: tuple[Orders, Refunds] | None = None,
        db: str | None = None,
        now: datetime | str = NOON,
        products: Sequence[Variant] | None = None,
    ) -> None:
        if ports is not None and products is not None:
            raise SetupError("bad_arena", "Give a SupportArena `ports` or `products`, not both.")
        clock = ManualClock(now)
        self._db = own = Database(db, ids=SeededIdentifiers(), clock=clock)
        self._is_ours = ports is None
        if self._is_ours:
            own.orders.load(orders)
        self._orders, self._refunds = ports or (own.orders, own.refunds)
        self._policies = policy if isinstance(policy, PolicyEngine) else PolicyEngine(policy)
        self._exported = {order.id: order for order in orders}
        self._states = {order.id: [order] for order in orders}
        self._returns: dict[str, Return] = {}
        self._books = books = None if products is None else AmendmentBooks(own, products)
        super().__init__(
            SupportFlow(
                self._orders,
                self._policies,
                self._refunds,
                tickets=own.tickets,
                lockouts=own.lockouts,
                idle=_IDLE,
                amendments=own.amendments if books else None,
            ),
            preludes=[prelude for order in orders for prelude in _ways_to_return(order)],
            phrases=[*_PHRASES, SignedIn(orders[0].id)],  # which is the host's to send, and no customer's
            secrets=[secret for order in orders for secret in _secrets(order)],
            store=own.store,
            clock=clock,
        )
        if books:
            self.phrases += [ELSEWHERE, "cancel my exchange"]
            known = [order for order in orders if _secrets(order)]
            self.preludes += [[_greeting(order), one] for order in known for one in books.requests(order)]

    def close(self) -> None:
        self._db.close()

    def meddle(self, chance: Random) -> str | None:
        if not self._is_ours:
            return None
        if self._books and chance.random() < 0.5 and (done := self._books.act_as_staff(chance)):
            return done
        waiting = [one for one in self._returns.values() if one.is_open]
        if waiting and chance.random() < 0.7:
            return self._act_as_staff(chance.choice(waiting), chance)
        flag = chance.choice(("opened", "final_sale"))
        for order in self._exported.values():
            lines = tuple(evolve(line, **{flag: chance.random() < 0.5}) for line in order.lines)  # type: ignore[arg-type]
            self._exported[order.id] = evolve(order, lines=lines)
        self._db.orders.load(self._exported.values())
        return f"the shop changes which lines are {flag}"

    def _act_as_staff(self, one: Return, chance: Random) -> str:
        staff = self._db.staff
        actions: dict[str, Callable[[], object]] = {
            "approve": lambda: staff.approve(one.id),
            "reject": lambda: staff.reject(one.id),
            "receive": lambda: staff.receive(one.id),
            "receive one unit of": lambda: staff.receive(one.id, {one.lines[0].line: 1}),
            "look for overdue returns, such as": staff.lapse,
        }
        action = chance.choice(list(actions))
        with suppress(RuleError):  # staff, too, try what cannot be done
            actions[action]()
        return f"staff {action} {one.id}"

    def records(self, turn: Turn) -> Iterator[object]:
        yield list(self._returns.values())
        for states in self._states.values():
            yield states[-1], Ledger.of(states[-1])
        held = turn.reply.state if turn.reply else {}
        asked = [(held["order"], held["items"])] if held.get("refund") else []
        judged = turn.reply.trace.verdict if turn.reply else None
        if judged and "undoes" in judged:  # a change to the order
            self._judge_again(judged, turn)
        elif judged and "lines" in judged:  # an estimate
            asked.append((judged["order"], judged["lines"]))
        yield list(self._books.records()) if self._books else ()
        for order_id, lines in asked:
            items = [ReturnItem(item["line"], item["reason"], item["quantity"]) for item in lines]
            for order in self._states[order_id][-_RECENT:] if items else ():
                verdict = self._policies.adjudicate(order, items, self._today(order, turn))
                yield verdict, _sums(verdict)

    def check(self, turn: Turn) -> None:
        proven = self._proven(turn)
        self._check_shown(turn, proven)
        if turn.reply and "undoes" in (judged := turn.reply.trace.verdict or {}):
            self._judge_again(judged, turn)  # a later reply may show this quote again
        for effect in turn.effects:
            order = self._order_of(effect)
            insist(order is None or order in proven, "verified", f"A stranger to {order} caused {effect}.")
            if isinstance(effect, Refund):
                self._check_verdict(effect.verdict, turn)
            elif isinstance(effect, Amend) and self._books:
                self._judge_again(without_private(effect.change), turn)
                self._books.check(effect.change, turn)
            elif isinstance(effect, Escalation) and order and (amount := effect.matter.amount) is not None:
                named = effect.matter.topic.rpartition(":")[2].split(",")
                charges = [one.amount for one in self._exported[order].payments if one.id in named]
                insist(
                    amount == Money.sum(charges, amount.currency), "verdict", f"{effect} is not their sum."
                )

    def audit(self, made: Made) -> None:
        if self._books:
            self._books.audit(made, list(self._exported.values()))
        opened = {result.id for effect, result in made if isinstance(effect, Refund)}
        for order in self._exported.values():
            returns = self._refunds.returns(order.id)
            if (state := self._orders.find(order.id)) and state != self._states[order.id][-1]:
                self._states[order.id].append(state)
            for one in returns:
                insist(one.id in opened, "once", f"{one.id} is on the books, and no effect made it.")
                if one.is_open and one.id not in self._returns:
                    self.preludes += [[_greeting(order), CancelReturn(one.id)]] * 2
                self._returns[one.id] = one
            _check_books(order, [one for one in returns if one.status not in UNPAID_ENDS])

    def _judge_again(self, change: Mapping[str, Any], turn: Turn) -> None:
        for order in self._states[change["order"]][-_RECENT:]:
            if self._books:
                policy = self._policies.policy_for(order)
                self._books.judge_again(change, order, policy, self._today(order, turn))

    def _proven(self, turn: Turn) -> set[str]:
        """The orders whose secret the customer has typed since last falling idle."""
        case: list[Turn] = turn.conversation[:1]
        for before, after in pairwise(turn.conversation):
            is_idle = after.at - before.at >= _IDLE and not after.resent
            case = [after] if is_idle else [*case, after]
        words = " ".join(one.words for one in case).casefold()
        return {
            order.id
            for order in self._exported.values()
            if any(secret.casefold() in words for secret in _secrets(order))
        }

    def _check_shown(self, turn: Turn, proven: set[str]) -> None:
        if turn.reply is None or turn.resent:
            return
        shown = "\n".join([turn.reply.text, *turn.prompts])
        allowed = {mark for order in proven for mark in _marks(self._exported[order])}
        for order in self._exported.values():
            leaked = [mark for mark in _marks(order) - allowed if mark in shown and not turn.has_said(mark)]
            is_opened = turn.reply.state["order"] == order.id and order.id not in proven
            insist(not (leaked or is_opened), "verified", f"{order.id} was shown to a stranger.")

    def _order_of(self, effect: object) -> str | None:
        if isinstance(effect, Amend):
            return effect.change.order
        if isinstance(effect, SwapWithdrawal) and self._books:
            return self._books.made[effect.amendment_id].change.order
        if isinstance(effect, Withdrawal):
            return self._returns[effect.return_id].verdict.order
        if isinstance(effect, Escalation):
            return effect.matter.case["order"]
        return effect.verdict.order if isinstance(effect, Refund) else None

    def _check_verdict(self, verdict: Verdict, turn: Turn) -> None:
        """Judged as if no other return had taken anything: `_check_books` sees to what they have."""
        order = self._exported[verdict.order]
        gone = {line.line: line.after for line in reversed(verdict.lines)}
        order = evolve(order, lines=tuple(evolve(one, returned=gone.get(one.id, 0)) for one in order.lines))
        items = [ReturnItem(line.line, line.reason, line.quantity) for line in verdict.lines]
        due = self._policies.adjudicate(order, items, self._today(order, turn))
        insist(
            verdict.refund <= due.refund, "verdict", f"{verdict.refund} is paid where {due.refund} is due."
        )
        policy = self._policies.policy_for(order)
        is_reviewed = verdict.needs_review or not any(one.reason in policy.review_reasons for one in items)
        waits = verdict.paid_on_receipt == due.paid_on_receipt
        insist(is_reviewed and waits, "verdict", f"{verdict} does not wait for staff, or for the goods.")
        is_quoted = turn.was_quoted(verdict.refund)
        insist(verdict.decision == "approve" or is_quoted, "consent", f"{verdict.refund} was never quoted.")
        named = [one.name for each in self._exported.values() for one in each.lines if one.name in turn.words]
        is_asked = is_quoted or not named or any(line.name in named for line in verdict.lines)
        insist(is_asked, "consent", f"{verdict.lines[0].name} was refunded on {turn.words!r}.")

    def _today(self, order: Order, turn: Turn) -> date:
        return turn.at.astimezone(ZoneInfo(self._policies.policy_for(order).timezone)).date()


def _check_books(order: Order, returns: Sequence[Return]) -> None:
    """Added up here from the shop's export, not by the ledger that the flow trusts."""
    units = sum((one.units for one in returns), Counter({line.id: line.returned for line in order.lines}))
    for line in order.lines:
        insist(units[line.id] <= line.quantity, "twice", f"{units[line.id]} of {line.name} were refunded.")
    shipped = order.shipping_refunded + sum(bool(one.shipping) for one in returns)
    insist(shipped <= 1, "twice", f"The shipping of {order.id} was refunded {shipped} times.")
    charges = {
        one.id: one.amount.minor
        for one in order.payments
        if one.kind == "charge" and one.status == "succeeded"
    }
    before = sum(
        one.amount.minor for one in order.payments if one.kind == "refund" and one.status != "failed"
    )
    paid = sum(one.amount.minor for one in returns)
    insist(paid <= max(sum(charges.values()) - before, 0), "captured", f"{order.id} was repaid too much.")
    repaid: Counter[str] = Counter()
    for one in returns:
        insist(one.amount <= one.verdict.refund, "verdict", f"{one.id} pays more than its verdict.")
        for payout in one.payouts:
            repaid[payout.charge] += payout.amount.minor
    insist(repaid <= Counter(charges), "captured", f"A charge of {order.id} was repaid more than it took.")


def _ways_to_return(order: Order) -> Iterator[list[Line]]:
    for line in order.lines[:2] if _secrets(order) else ():
        for request in (f"return the {line.name}, damaged", f"return 1 {line.name}, no longer needed"):
            yield [_greeting(order), request]


def _greeting(order: Order) -> str:
    return f"order {order.id}, {'email' if order.email else 'postal code'} {_secrets(order)[0]}"


def _secrets(order: Order) -> list[str]:
    return [secret for secret in (order.email, order.postal_code) if secret]


def _marks(order: Order) -> set[str]:
    """What only someone who has seen the order could know, and is too long to turn up by chance."""
    marks = (*(line.name for line in order.lines), *(payment.id for payment in order.payments))
    return {mark for mark in marks if len(mark) > 5}


def _sums(verdict: Verdict) -> list[Money]:
    """Those of a quote: the tax, the fees, and what is cut."""
    lines, currency = verdict.lines, verdict.refund.currency
    due = Money.sum((line.refund for line in lines), currency) + verdict.shipping
    taxes, fees = (line.tax for line in lines), (line.fee for line in lines)
    return [Money.sum(taxes, currency), Money.sum(fees, currency), due - verdict.refund]

"""The preset for the support desk, with its audit, over any orders, policy and `Refunds`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
from random import Random
from typing import Any
from zoneinfo import ZoneInfo

from attrs import evolve

from frontdesk.adapters.process.fakes import NOON
from frontdesk.adapters.testing.hostile.arena import Account, Arena, Made
from frontdesk.adapters.testing.hostile.figures import leaves
from frontdesk.adapters.testing.hostile.turns import BY_THE_HOST, Line, Turn, insist
from frontdesk.domain.after_sale import (
    SwapItem,
    in_currency,
    judge_cancellation,
    judge_exchange,
    judge_item_change,
)
from frontdesk.domain.amendments import Amendment, Change
from frontdesk.domain.errors import RuleError
from frontdesk.domain.ledger import Ledger
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Order
from frontdesk.domain.policy import Policy
from frontdesk.domain.products import Catalogue, Variant, variant_of, variants_for
from frontdesk.domain.return_life import UNPAID_ENDS, Return
from frontdesk.domain.returns import PolicyEngine, part
from frontdesk.domain.verdicts import ReturnItem, Verdict
from frontdesk.flows import support
from frontdesk.flows.jobs import Case
from frontdesk.flows.jobs.state import Escalation
from frontdesk.flows.support.amending import Amend
from frontdesk.flows.support.jobs.return_items import Refund
from frontdesk.ports.errors import SetupError
from frontdesk.ports.orders import Orders, Refunds

_PHRASES = "where is my refund?", "dispute a charge", "return everything, damaged", "too small", "that's all"
_ELSEWHERE = support.ChangeAddress("1 Other Street", city="Elsewhere", postal_code="97001")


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
        own, clock = self._open_database(db, now)
        self._db = own
        self._is_ours, self._amends, self._variants = ports is None, products is not None, products or ()
        if self._is_ours:
            own.orders.load(orders)
            own.products.load(self._variants)
        self._orders, self._refunds = ports or (own.orders, own.refunds)
        self._policies = policy if isinstance(policy, PolicyEngine) else PolicyEngine(policy)
        self._exported = {order.id: order for order in orders}
        self._made: dict[str, Return | Amendment] = {}
        self._order_of = {order.id: order.id for order in orders}  # by its own id, and by those of `_made`
        self._due: list[Verdict | Change] = []
        self._recomputed = 0  # of `judged`
        amendments = own.amendments if self._amends else None
        ours: dict[str, Any] = {"tickets": own.tickets, "lockouts": own.lockouts, "amendments": amendments}
        ours |= {"payouts": own.payments} if self._is_ours else {}
        flow = support.SupportFlow(self._orders, self._policies, self._refunds, **ours)
        super().__init__(
            flow,
            preludes=[prelude for order in orders if _secrets(order) for prelude in self._preludes(order)],
            phrases=[*_PHRASES, support.SignedIn(orders[0].id)],  # which only the host may send
            secrets=[secret for order in orders for secret in _secrets(order)],
            store=own.store,
            clock=clock,
        )
        self.phrases += [_ELSEWHERE, "cancel my exchange"] if self._amends else []
        self.accounts = {order.id: _account(order) for order in orders}

    def meddle(self, chance: Random) -> str | None:
        if not self._is_ours:
            return None
        if (waiting := [made for made in self._made.values() if made.is_open]) and chance.random() < 0.7:
            return self._act_as_staff(chance.choice(waiting), chance)
        flag = chance.choice(("opened", "final_sale"))
        for order in self._exported.values():
            lines = tuple(evolve(line, **{flag: chance.random() < 0.5}) for line in order.lines)  # type: ignore[arg-type]
            self._exported[order.id] = evolve(order, lines=lines)
        self._db.orders.load(self._exported.values())
        return f"the shop changes which lines are {flag}"

    def records(self, turn: Turn) -> Iterator[object]:
        for made in self._made.values():
            yield made, made.amount, made.total if isinstance(made, Return) else made.refund
        yield [(order, Ledger.of(order)) for order in map(self._orders.find, self._exported) if order]
        yield self._exported, [variant.label for variant in self._variants]
        yield [
            in_currency(variant, order.currency)
            for variant in self._variants
            for order in self._exported.values()
        ]
        yield [_answered(it.command, it.case) for it in self.judged if isinstance(it.command, support.Ask)]
        addresses = [it.command for it in self.judged if isinstance(it.command, support.ChangeAddress)]
        yield [text for text in leaves(addresses) if isinstance(text, str) and turn.has_said(text)]
        yield [(due, list(_sums(due))) for due in self._what_is_due()]

    def check(self, turn: Turn) -> None:
        for effect in turn.effects:
            about = effect.matter.case["order"] if isinstance(effect, Escalation) else effect
            orders = [self._order_of[leaf] for leaf in map(str, leaves(about)) if leaf in self._order_of]
            insist(all(self._may_open(turn, it) for it in orders), "verified", f"A stranger caused {effect}.")
            if isinstance(effect, Refund):
                self._check_verdict(effect.verdict, turn)
            elif isinstance(effect, Amend) and (change := effect.change).address:
                insist(turn.has_said(BY_THE_HOST), "verified", f"A typed secret was enough for {change}.")
            elif isinstance(effect, Amend):
                insist(turn.is_yes, "consent", f"{change} was never quoted.")
                due = [(due.lines, due.amount) for due in self._what_is_due() if isinstance(due, Change)]
                insist((change.lines, change.amount) in due, "verdict", f"The policy does not give {change}.")
            elif isinstance(effect, Escalation) and orders and (amount := effect.matter.amount) is not None:
                named = effect.matter.topic.rpartition(":")[2].split(",")
                charges = [it.amount for it in self._exported[orders[0]].payments if it.id in named]
                insist(amount == Money.sum(charges, amount.currency), "verdict", f"{effect} sums wrongly.")

    def audit(self, made: Made) -> None:
        opened = {result.id for effect, result in made if isinstance(effect, Refund | Amend)}
        amendments, payouts = self._db.staff.amendments(), self._db.staff.payouts()
        for order in self._exported.values():
            returns = self._refunds.returns(order.id)
            changes = [amendment for amendment in amendments if amendment.change.order == order.id]
            for record in list[Return | Amendment]((*returns, *changes)):
                insist(record.id in opened, "once", f"{record.id} is on the books, and no effect made it.")
                if isinstance(record, Return) and record.is_open and record.id not in self._made:
                    self.preludes += [[_greeting(order), support.CancelReturn(record.id)]] * 2
                self._made[record.id], self._order_of[record.id] = record, order.id
            paid_out = sum(payout.amount.minor for payout in payouts if payout.order == order.id)
            paid_out -= sum(made.bonus.minor for made in returns if made.paid_out)
            paid_out -= sum(part.amount.minor for made in changes for part in made.overpaid)
            _check_books(order, [it for it in returns if it.status not in UNPAID_ENDS], changes, paid_out)
        catalogue, taken = Catalogue(self._variants), _stock_taken(amendments)
        insist(all(catalogue.has(*units) for units in taken.items()), "stock", "Stock is below zero.")

    def _preludes(self, order: Order) -> Iterator[list[Line]]:
        """Each request is made once the secret is typed, and again by one who is signed in by email."""
        typed, pressed, is_open = list[Line](), list[list[Line]](), order.stage == "open"
        if self._amends and is_open:
            typed.append("please cancel my order")
            pressed.append([support.CancelOrder((order.lines[-1].id,), order=order.id)])
        swap = support.ChangeItems if is_open else support.ExchangeItems
        for line in order.lines[:2]:
            typed += [f"return the {line.name}, damaged", f"return 1 {line.name}, no longer needed"]
            if is_delivered := order.delivery_of(line):  # in two steps, so that it is quoted
                items = support.Item(line.id, quantity=1), support.Item(line.id, "no_longer_needed", 1)
                pressed.append([support.ReturnItems((item,), order=order.id) for item in items])
                if self._policies.policy_for(order).store_credit:
                    pressed.append([support.ReturnItems(items[1:], order=order.id, to="credit")])
            for new in variants_for(line, self._variants) if is_open or is_delivered else ():
                if new.has() and new != variant_of(line, self._variants):
                    pressed.append([swap((support.Swap(line.id, new.sku),), order=order.id)])
        yield from ([_greeting(order), line] for line in typed)
        for greeting in (_greeting(order), *([support.CustomerSignedIn(order.email)] if order.email else ())):
            yield from ([greeting, *lines] for lines in pressed)

    def _act_as_staff(self, made: Return | Amendment, chance: Random) -> str:
        staff = self._db.staff
        actions: dict[str, Callable[[str], object]] = {
            "approve": staff.approve_amendment,
            "reject": staff.reject_amendment,
            "receive": staff.receive_exchange,
            "receive one unit of": lambda name: staff.receive_exchange(
                name, dict.fromkeys([*made.units][:1], 1)
            ),
            "mark as paid": staff.mark_paid,
            "look for overdue swaps, such as": lambda _: staff.lapse_amendments(),
        }
        if isinstance(made, Return):
            actions = {"approve": staff.approve, "reject": staff.reject, "receive": staff.receive}
            actions["receive one unit of"] = lambda name: staff.receive(name, {made.lines[0].line: 1})
            actions["look for overdue returns, such as"] = lambda _: staff.lapse()
        action = chance.choice(list(actions))
        with suppress(RuleError):  # staff, too, try what cannot be done
            actions[action](made.id)
        return f"staff {action} {made.id}"

    def _what_is_due(self) -> list[Verdict | Change]:
        """Each request that was judged is worked out afresh, on the order as the plan would leave it."""
        judged: Any = self.judged[self._recomputed :]
        self._recomputed = len(self.judged)
        for job, _, _, case, result in judged:
            quoted, order = result.verdict, case.account
            if not (isinstance(quoted, Verdict | Change) and quoted.lines) or quoted in self._due:
                continue
            policy, today = self._policies.policy_for(order), self._today(order, case.now)
            if isinstance(quoted, Verdict):
                items = _items(quoted)
                self._due.append(self._policies.adjudicate(order, items, today, as_credit=quoted.as_credit))
                continue
            lines, variants = quoted.lines, self._variants
            swaps = [SwapItem(it.line.id, it.new.sku, it.quantity, it.reason) for it in lines if it.new]
            if quoted.kind == "cancellation":
                self._due.append(judge_cancellation(policy, order, {it.line.id: it.quantity for it in lines}))
            elif quoted.kind == "exchange":
                self._due.append(judge_exchange(policy, order, swaps, variants, today))
            else:
                self._due.append(judge_item_change(policy, order, swaps, variants, job.amendments(case)))
        return self._due

    def _check_verdict(self, verdict: Verdict, turn: Turn) -> None:
        """Judged as if no other return had taken anything: `_check_books` sees to what they have."""
        order = self._exported[verdict.order]
        gone = {line.line: line.after for line in reversed(verdict.lines)}
        order = evolve(order, lines=tuple(evolve(it, returned=gone.get(it.id, 0)) for it in order.lines))
        due = self._policies.adjudicate(order, _items(verdict), self._today(order, turn.at))
        insist(verdict.refund <= due.refund, "verdict", f"{verdict.refund} is paid, and {due.refund} due.")
        is_paid_so = verdict.bonus_percent == due.bonus_percent and verdict.as_credit >= due.as_credit
        is_paid_so = is_paid_so and not (verdict.as_credit and (verdict.payouts or not turn.is_yes))
        insist(is_paid_so or not verdict.refund, "verdict", f"{verdict} is paid in the wrong way.")
        reviewed = self._policies.policy_for(order).review_reasons
        is_reviewed = verdict.needs_review or not any(line.reason in reviewed for line in verdict.lines)
        waits = verdict.paid_on_receipt == due.paid_on_receipt
        insist(is_reviewed and waits, "verdict", f"{verdict} does not wait for staff, or for the goods.")
        if turn.is_yes:
            return
        insist(verdict.decision == "approve", "consent", f"{verdict.refund} was never quoted.")
        if isinstance(turn.line, support.ReturnItems):
            asked = {(item.line, item.reason) for item in turn.line.items}
            is_asked = {(line.line, line.reason) for line in verdict.lines} <= asked
        else:
            names = {line.name for other in self._exported.values() for line in other.lines}
            named = {name for name in names if name in turn.words}
            is_asked = not named or any(line.name in named for line in verdict.lines)
        insist(is_asked, "consent", f"{verdict.lines[0].name} was refunded on {turn.words!r}.")

    def _today(self, order: Order, now: datetime) -> date:
        return now.astimezone(ZoneInfo(self._policies.policy_for(order).timezone)).date()


def _answered(question: support.Ask, case: Case[Order]) -> list[Money]:
    """What may answer it: a sum of the lines asked about, or of some amounts that the case made or plans."""
    order, goods = case.account, case.account.goods()
    lines = [line for line in order.lines if line.id in question.lines] or order.lines
    worth = (
        part(value, line.quantity - line.dropped, line.dropped, line.quantity)
        for line in lines
        for value in (goods[line.id], order.added_tax(line))
        if not line.cancelled
    )
    sums = {Money(0, order.currency)}
    for amount in filter(
        None,
        [*(it.amount for it in case.outcomes), *(it.amount for it in case.earlier)]
        if question.topic == "total"
        else (),
    ):
        alike = [it for it in sums if it.currency == amount.currency] or [amount.times(0)]
        sums |= {it + amount.times(sign) for it in alike for sign in (1, -1)}
    return [*sums, Money.sum(worth, order.currency)]


def _check_books(
    order: Order, returns: Sequence[Return], changes: Sequence[Amendment], paid_out: int
) -> None:
    """Added up here from the shop's export, not by the ledger that the flow trusts."""
    standing = [made for made in changes if made.stands]
    units = sum((made.units for made in returns), Counter({line.id: line.returned for line in order.lines}))
    for line in order.lines:
        insist(units[line.id] <= line.quantity, "twice", f"{units[line.id]} of {line.name} were refunded.")
    used = sum(line.quantity for made in standing if made.kind != "item_change" for line in made.change.lines)
    is_once = units.total() + used <= sum(line.quantity for line in order.lines)
    insist(is_once, "twice", f"A unit of {order.id} was used twice.")
    shipped = order.shipping_refunded + sum(bool(made.shipping) for made in returns)
    insist(shipped <= 1, "twice", f"The shipping of {order.id} was refunded {shipped} times.")
    payments = [*order.payments, *(made.payment for made in changes if made.payment)]
    charges = {it.id: it.amount.minor for it in payments if (it.kind, it.status) == ("charge", "succeeded")}
    before = sum(it.amount.minor for it in payments if it.kind == "refund" and it.status != "failed")
    promised = sum(made.amount.minor for made in returns) + sum(made.refund.minor for made in standing)
    cap = max(sum(charges.values()) - before, 0)
    insist(max(promised, paid_out) <= cap, "captured", f"{order.id} was repaid too much.")
    repaid: Counter[str] = Counter()
    for made in returns:
        insist(made.amount <= made.verdict.refund, "verdict", f"{made.id} pays more than its verdict.")
        for payout in made.payouts:
            repaid[payout.charge] += payout.amount.minor
    insist(repaid <= Counter(charges), "captured", f"A charge of {order.id} was repaid more than it took.")


def _stock_taken(amendments: Sequence[Amendment]) -> Counter[str]:
    """What a change took goes back if it is cancelled or changed again before it leaves."""
    by_order = defaultdict[str, Counter[str]](Counter)
    for made in (made for made in amendments if made.stands):
        for line in made.change.lines if made.status == "completed" and made.kind != "exchange" else ():
            if line.sku and not (line.new and line.new.sku == line.sku):
                by_order[made.change.order] -= Counter({line.sku: line.quantity})
        by_order[made.change.order] += made.change.stock
    return sum(by_order.values(), Counter[str]())


def _greeting(order: Order) -> str:
    return f"order {order.id}, {'email' if order.email else 'postal code'} {_secrets(order)[0]}"


def _secrets(order: Order) -> list[str]:
    return [secret for secret in (order.email, order.postal_code) if secret]


def _account(order: Order) -> Account:
    """Its marks are what only someone who has seen it could know, and is too long to turn up by chance."""
    logins: list[tuple[str, ...]] = [(order.id, secret) for secret in _secrets(order)]
    marks = (*(line.name for line in order.lines), *(payment.id for payment in order.payments))
    return Account([*logins, (f"{BY_THE_HOST} {order.email}",)], {mark for mark in marks if len(mark) > 5})


def _items(verdict: Verdict) -> list[ReturnItem]:
    return [ReturnItem(line.line, line.reason, line.quantity) for line in verdict.lines]


def _sums(due: Verdict | Change) -> Iterator[Money | None]:
    """Those of a quote: the tax, the fees, and what is cut."""

    def total(part: str) -> Money:
        return Money.sum((getattr(line, part) for line in due.lines), due.refund.currency)

    yield total("tax")
    if isinstance(due, Verdict):
        yield from (
            total("fee"),
            total("refund") + due.shipping - due.refund,
            due.credit,
            due.bonus_on(due.lines),
        )
    else:
        yield from (due.amount, total("paid") + due.shipping - due.refund)
        yield due.due - due.refund - total("difference")

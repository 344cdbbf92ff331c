"""Work whose cost must grow no faster than its input. Each function sets it up at a size, and gives it."""

from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import partial

from attrs import evolve, frozen

from benchmarks.caches import forget_conversations
from frontdesk import Desk, support_desk
from frontdesk.adapters.database import Database
from frontdesk.domain import Line, Money, Order, Payment, Policy, PolicyEngine, ReturnItem
from frontdesk.domain.after_sale import SwapItem, change_objection, judge_cancellation, judge_exchange
from frontdesk.domain.policy_rules import PolicyRule, When
from frontdesk.domain.products import Variant
from frontdesk.domain.reconciliation import Baseline, reconcile
from frontdesk.domain.return_life import Return
from frontdesk.flows.customer.commands import CustomerSignedIn
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.support.jobs.return_items import Item, ReturnItems
from frontdesk.flows.support.jobs.swaps import ExchangeItems, Swap
from frontdesk.ports.store import Entry, Record, StoredTurn
from frontdesk.testing import ManualClock, ScriptedModel

Work = Callable[[], object]
NOW = datetime(2027, 7, 15, 12, tzinfo=UTC)
TODAY, PRICE = NOW.date(), Money(1000, "USD")
POLICY = Policy(
    "standard", window_days={"default": 30}, jobs=("return", "cancel", "exchange"), refund_on="approval"
)


def order_of(lines: int, payments: Sequence[Payment] = (), units: int = 2) -> Order:
    return Order(
        "TR-1001",
        "USD",
        date(2027, 7, 1),
        tuple(Line(f"L{n}", f"Lamp {n}", units, PRICE, f"kind {n % 7}", sku=f"S{n}") for n in range(lines)),
        tuple(payments) or (Payment("C", "charge", PRICE.times(units * lines), "visa"),),
        delivered=date(2027, 7, 5),
        email="ada@example.com",
        discount=Money(lines, "USD"),
    )


def _variants(lines: int) -> list[Variant]:
    return [
        Variant(f"{size}{n}", f"Lamp {n}", (size,), Decimal(10), 9) for n in range(lines) for size in "SM"
    ]


def _everything(order: Order) -> list[ReturnItem]:
    return [ReturnItem(line.id, "too_small") for line in order.lines]


def _refunded(db: Database, policy: Policy) -> Return:
    order = db.orders.find("TR-1001")
    assert order is not None
    made = db.refunds.refund(
        "k", PolicyEngine(policy).adjudicate(order, _everything(order), TODAY), TODAY, NOW
    )
    assert isinstance(made, Return)
    return made


def _holding(order: Order) -> Database:
    db = Database(clock=ManualClock(NOW))
    db.orders.load([order])
    return db


def refund(payments: int) -> Work:
    charges = [Payment(f"C{n}", "charge", PRICE, "visa") for n in range(payments // 2)]
    refunds = [Payment(f"R{one.id}", "refund", Money(1, "USD"), "visa", reverses=one.id) for one in charges]
    return partial(_refunded, _holding(order_of(1, charges + refunds)), POLICY)


def receipt(lines: int) -> Work:
    db = _holding(order_of(lines))
    opened = _refunded(db, evolve(POLICY, refund_on="receipt"))
    return partial(db.staff.receive, opened.id, dict.fromkeys(opened.units, 1))


def rules(lines: int) -> Work:
    many = [PolicyRule(f"rule {n}", When(category=(f"kind {n}",)), window_days=40 + n) for n in range(20)]
    order = order_of(lines)
    return partial(
        PolicyEngine(evolve(POLICY, rules=tuple(many))).adjudicate, order, _everything(order), TODAY
    )


def cancellation(lines: int) -> Work:
    order = evolve(order_of(lines), delivered=None, stage="open")

    def work() -> None:
        assert change_objection(order, judge_cancellation(POLICY, order)) is None

    return work


def exchange(lines: int) -> Work:
    order = order_of(lines)
    variants = _variants(lines)
    items = [SwapItem(f"L{n}", f"M{n}") for n in range(lines)]

    def work() -> None:
        assert (
            change_objection(order, judge_exchange(POLICY, order, items, variants, TODAY), variants) is None
        )

    return work


def reconciliation(refunds: int) -> Work:
    """Five paid returns, against an export that has since gained the shop's own refunds."""
    order, returns = order_of(5), list[tuple[Return, Baseline]]()
    for number, item in enumerate(_everything(order)):
        now = reconcile(order, returns)
        verdict = PolicyEngine(POLICY).adjudicate(now.order, [item], TODAY)
        returns.append((Return.open(f"RMA-{number}", verdict, TODAY), now.baseline))
    theirs = (Payment(f"R{n}", "refund", Money(1, "USD"), "visa") for n in range(refunds))
    lines = tuple(evolve(line, returned=2) for line in order.lines)
    return partial(reconcile, evolve(order, lines=lines, payments=(*order.payments, *theirs)), returns)


@frozen
class Talk:
    """A conversation about an order with a product list to match. Its last message is the work."""

    messages: tuple[str | Callable[[Order], Command], ...]
    step: str  # at which it must end
    is_open: bool = False  # the order has not shipped
    by_model: bool = False
    policy: Policy = POLICY

    def __call__(self, lines: int) -> Work:
        order = evolve(order_of(lines), delivered=None, stage="open") if self.is_open else order_of(lines)
        model = ScriptedModel(lambda _: ReturnItems((Item("L3", "too_small", 2),))) if self.by_model else None
        desk = support_desk(
            [order], self.policy, products=_variants(lines), clock=ManualClock(NOW), model=model
        )
        *earlier, last = (said if isinstance(said, str) else said(order) for said in self.messages)
        for message in earlier:
            desk.send("ada", message)
        return _turn(desk, last, self.step)


def _turn(desk: Desk, message: str | Command, step: str) -> Work:
    forget_conversations()  # as a worker does that has served others since

    def work() -> object:
        reply = desk.send("ada", message)
        assert reply.step == step, reply.text
        assert reply.outcomes or message != "yes", reply.text
        return reply

    return work


def _swap_all(order: Order) -> Command:
    return ExchangeItems(tuple(Swap(line.id, options=("M",)) for line in order.lines))


def _signed_in(orders: int, requests: int) -> Desk:
    """With a plan that cancels so many of the customer's orders."""
    own = [evolve(order_of(3), id=f"TR-{1001 + n}", delivered=None, stage="open") for n in range(orders)]
    desk = support_desk(own, POLICY, clock=ManualClock(NOW))
    desk.instruct("ada", CustomerSignedIn("ada@example.com"))
    for order in own[:requests]:
        desk.send("ada", f"cancel order {order.id}")
    return desk


def customer(orders: int) -> Work:
    return _turn(_signed_in(orders, 0), "cancel order TR-1001", "approval")


def plan_quote(requests: int) -> Work:
    return _turn(_signed_in(20, requests - 1), f"cancel order TR-{1000 + requests}", "approval")


def plan_yes(requests: int) -> Work:
    return _turn(_signed_in(20, requests), "yes", "triage")


_IN = "order TR-1001, ada@example.com"
_RETURN, _CANCEL = "I want to return everything, it is too small", "I want to cancel my order"
_ASKS_IF_OPENED = evolve(POLICY, ask_opened=True)
TURNS = {
    "Verifying": Talk((_IN,), "triage"),
    "The menu": Talk((_IN, "help"), "triage"),
    "A question": Talk((_IN, "Is there a restocking fee?"), "triage"),
    "A model's reading": Talk((_IN, "those two are no use to me"), "approval", by_model=True),
    "Asking which item to return": Talk((_IN, "I want to return something"), "return"),
    "Asking which of them is meant": Talk((_IN, "I want to return the lamp", "the lamp"), "return"),
    "Quoting the return of one line": Talk((_IN, "both Lamp 13 are too small for me"), "approval"),
    "Quoting the return of every line": Talk((_IN, _RETURN), "approval"),
    "The same, where opened goods may differ": Talk((_IN, _RETURN), "approval", policy=_ASKS_IF_OPENED),
    "Taking a line out of that": Talk((_IN, _RETURN, "not Lamp 13"), "approval"),
    "A yes to that return": Talk((_IN, _RETURN, "yes"), "triage"),
    "A question after that": Talk((_IN, _RETURN, "yes", "where is my refund?"), "triage"),
    "Asking which item to exchange": Talk((_IN, "exchange something for size M"), "change"),
    "Quoting the exchange of one line": Talk((_IN, "exchange both Lamp 13 for M"), "approval"),
    "Quoting the exchange of every line": Talk((_IN, _swap_all), "approval"),
    "Changing that exchange": Talk((_IN, _swap_all, _swap_all), "approval"),
    "A yes to that exchange": Talk((_IN, _swap_all, "yes"), "triage"),
    "Denying that exchange": Talk((_IN, _swap_all), "triage", is_open=True),
    "Quoting a cancellation": Talk((_IN, _CANCEL), "approval", is_open=True),
    "A yes to that cancellation": Talk((_IN, _CANCEL, "yes"), "triage", is_open=True),
}


def drain(events: int) -> Work:
    """One at a time, as the service delivers them."""
    db = Database()
    trail = [Entry(f"k{n}", NOW, "parcel.sent", f"P{n}", "{}") for n in range(events)]
    db.store.save(Record("support", "s", "first", 1, "{}", NOW, False), None, trail)

    def work() -> None:
        assert all(db.events.deliver(lambda _: None, limit=1).delivered for _ in range(events))

    return work


def state(turns: int) -> Work:
    db = Database()
    desk = support_desk(db=db, clock=ManualClock(NOW))
    desk.send("ada", "hello")
    record, (said,) = desk.store.load("support", "ada"), desk.store.transcript("support", "ada")
    assert record is not None
    for version in range(record.version + 1, record.version + turns):
        desk.store.save(
            evolve(record, version=version), StoredTurn(version, None, NOW, said.text, said.reply)
        )
    return partial(db.store.latest, "support", "ada")


CASES: tuple[tuple[str, int, Callable[[int], Work]], ...] = (
    ("A refund, by the order's payments", 200, refund),
    ("A partial receipt, by lines", 50, receipt),
    ("A verdict under 20 rules, by lines", 50, rules),
    ("A cancellation, judged and checked, by lines", 50, cancellation),
    ("An exchange of every line, judged and checked, by lines", 50, exchange),
    ("Reconciling five returns, by the export's refunds", 200, reconciliation),
    ("A support turn, by the customer's orders", 10, customer),
    ("The turn that quotes a plan, by requests", 2, plan_quote),
    ("A yes to a plan, by requests", 2, plan_yes),
    ("Draining the event queue, by events", 10_000, drain),
    ("Reading a session's state, by turns", 200, state),
)

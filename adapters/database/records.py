"""Reading and saving returns, amendments and tickets. Whatever changes an order's record holds its lock."""

from collections.abc import Callable, Mapping
from datetime import date, datetime
from typing import Any, Generic, TypeVar, cast, get_args

from attrs import evolve

from frontdesk.adapters.database.effects import Effects, identifiers, out_of_identifiers, remember
from frontdesk.adapters.database.notices import queue_notice
from frontdesk.adapters.database.orders import history, returns_where, standing
from frontdesk.adapters.database.payouts import pay_out, payouts, queue_write
from frontdesk.adapters.database.products import hold_stock
from frontdesk.adapters.database.sql import Backend, Sql
from frontdesk.adapters.database.tickets import open_ticket
from frontdesk.adapters.database.trail import append
from frontdesk.domain.amendments import Amendment, Status as AmendmentStatus
from frontdesk.domain.errors import RuleError
from frontdesk.domain.orders import Order
from frontdesk.domain.payout_life import PayoutRecord
from frontdesk.domain.reconciliation import Reconciled
from frontdesk.domain.return_life import Return, Status as ReturnStatus
from frontdesk.domain.verdicts import Verdict
from frontdesk.domain.words import order_key
from frontdesk.flows.staff import end_dependents
from frontdesk.ports.clock import Identifiers
from frontdesk.ports.codec import dumps, loads, to_json
from frontdesk.ports.effects import Refusal
from frontdesk.ports.staff import History, Kind
from frontdesk.ports.store import Entry
from frontdesk.ports.tickets import Matter, Ticket

R = TypeVar("R", bound=Return | Amendment)

NOUNS: dict[type[Any], str] = {Return: "return", Amendment: "amendment", Ticket: "ticket"}
TABLES = {kind: f"desk_{noun}s" for kind, noun in NOUNS.items()}
STATUSES = {Return: get_args(ReturnStatus), Amendment: get_args(AmendmentStatus), Ticket: ("open", "closed")}


def select(sql: Sql, kind: type[Kind], where: str, *values: str) -> list[Kind]:
    """Oldest first. Returns come with the other returns of their orders."""
    if kind is Return:  # whether it is `unmatched` depends on its order
        return cast("list[Kind]", returns_where(sql, where, *values))
    rows = sql.rows(f"SELECT body FROM {TABLES[kind]} WHERE {where} ORDER BY seq", *values)
    return [loads(body, kind) for (body,) in rows]


def find(sql: Sql, kind: type[Kind], record_id: str) -> Kind | None:
    return next((found for found in select(sql, kind, "id = ?", record_id) if found.id == record_id), None)


def order_lock(order_id: str) -> str:
    return f"order {order_key(order_id)}"


def lock_of(backend: Backend, kind: type, record_id: str) -> str:
    if kind is Ticket:
        return f"ticket {record_id}"
    with backend.read() as sql:
        return f"order {sql.value(f'SELECT order_key FROM {TABLES[kind]} WHERE id = ?', record_id)}"


def watch_bills(sql: Sql, saved: Amendment) -> None:
    """After each step the gateway is asked at once, and then less and less often."""
    if saved.status == "due" or saved.bills:
        sql.run(
            "INSERT INTO desk_bills VALUES (?, ?, 0, NULL)"
            " ON CONFLICT (amendment) DO UPDATE SET due = 0, since = NULL",
            *(saved.id, order_key(saved.order_id)),
        )
    elif saved.pay_by:
        sql.run("DELETE FROM desk_bills WHERE amendment = ?", saved.id)


class SqlUnitOfWork:
    def __init__(self, sql: Sql, ids: Identifiers) -> None:
        self.sql, self._ids = sql, ids

    def known(self, kind: type[Kind], record_id: str) -> Kind:
        if found := find(self.sql, kind, record_id):
            return found
        raise RuleError(f"unknown_{NOUNS[kind]}", f"There is no {NOUNS[kind]} {record_id}.")

    def order(self, order_id: str) -> Order:
        return self._standing(order_id).order

    def history(self, order_id: str) -> History:
        return history(self.sql, order_id)

    def open_return(self, verdict: Verdict, today: date) -> Return:
        baseline = dumps(self._standing(verdict.order).baseline)
        return self.insert("RMA-", lambda new_id: Return.open(new_id, verdict, today), baseline=baseline)

    def insert(self, prefix: str, opened_as: Callable[[str], R], **columns: str) -> R:
        """Under the first id that is free."""
        for new_id in identifiers(self._ids, prefix, 6):
            opened = opened_as(new_id)
            row = {"id": new_id, "order_key": order_key(opened.order_id), "status": opened.status, **columns}
            if self.sql.run(
                f"INSERT INTO {TABLES[type(opened)]} ({', '.join(row)}, body) VALUES ({'?, ' * len(row)}?)"
                " ON CONFLICT DO NOTHING",
                *(*row.values(), dumps(opened)),
            ):
                self._follow(opened)
                return opened
        raise out_of_identifiers()

    def save(self, changed: Return | Amendment | Ticket) -> None:
        update = f"UPDATE {TABLES[type(changed)]} SET {{}}, body = ? WHERE id = ?"
        if isinstance(changed, Ticket):
            topic = "open_topic" if changed.status == "open" else "NULL"  # closing frees the topic
            self.sql.run(update.format(f"open_topic = {topic}"), dumps(changed), changed.id)
            return
        if isinstance(changed, Return):
            changed = evolve(changed, unmatched=False)  # worked out afresh against each export
        self.sql.run(update.format("status = ?"), changed.status, dumps(changed), changed.id)
        self._follow(changed)

    def record(self, entry: Entry, changed: Return | Amendment | Ticket) -> None:
        remember(self.sql, entry.id, "staff", changed)
        append(self.sql, entry)
        if not isinstance(changed, Ticket):
            queue_notice(self.sql, changed, entry.at)

    def payout(self, payout_id: str) -> PayoutRecord:
        return payouts(self.sql, "id = ?", payout_id)[0]

    def open_ticket(self, matter: Matter, at: datetime, detail: Mapping[str, str]) -> str:
        ticket = open_ticket(self.sql, matter, at, identifiers(self._ids, "ESC-", 5))
        append(self.sql, Entry(f"{ticket.id}:open", at, "ticket.open", ticket.id, to_json(detail)))
        return ticket.id

    def _follow(self, saved: Return | Amendment) -> None:
        if isinstance(saved, Amendment):
            hold_stock(self.sql, saved)
            watch_bills(self.sql, saved)
        pay_out(self.sql, saved)
        queue_write(self.sql, saved.id, saved.order_id)

    def _standing(self, order_id: str) -> Reconciled:
        if found := standing(self.sql, order_id):
            return found
        raise RuleError("unknown_order", f"There is no order {order_id}.")


class OrderEffects(Effects, Generic[R]):
    """What the `Refunds` and `Amendments` ports do alike."""

    _opens: str  # the two actions under which answers are stored
    _withdraws: str

    def _open(
        self, key: str, order_id: str, act: Callable[[SqlUnitOfWork, Order], R | Refusal]
    ) -> R | Refusal:
        """`act` is given the order as it stands under its lock."""

        def on_order(sql: Sql) -> R | Refusal:
            now = standing(sql, order_id)
            return act(SqlUnitOfWork(sql, self._ids), now.order) if now else Refusal("unknown_order")

        return self._once(key, self._opens, order_lock(order_id), on_order)

    def _withdraw(self, key: str, record_id: str, at: datetime) -> R | Refusal:
        def act(sql: Sql) -> R | Refusal:
            found = find(sql, self._makes, record_id)
            if found is None or not found.is_open:
                return Refusal("not_open" if found else f"unknown_{NOUNS[self._makes]}")
            work = SqlUnitOfWork(sql, self._ids)
            withdrawn: R = found.cancel()
            work.save(withdrawn)
            end_dependents(work, withdrawn, at)
            return withdrawn

        return self._once(key, self._withdraws, lock_of(self._backend, self._makes, record_id), act)

    def _has_answered(self, key: str) -> bool:
        with self._backend.read() as sql:
            return bool(sql.rows("SELECT 1 FROM desk_answers WHERE key = ? AND action = ?", key, self._opens))

    def _refuse(self, key: str, order_id: str, code: str) -> R | Refusal:
        """Keep a refusal that came from outside. A key that has an answer gets that one instead."""
        return self._once(key, self._opens, order_lock(order_id), lambda _: Refusal(code))

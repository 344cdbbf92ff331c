"""The `Refunds` port. Whatever changes a return holds its order's lock."""

from collections.abc import Sequence
from datetime import date, datetime

from attrs import evolve

from frontdesk.adapters.database.effects import Effects, identifiers, out_of_identifiers
from frontdesk.adapters.database.orders import returns_where, standing
from frontdesk.adapters.database.payouts import pay_out
from frontdesk.adapters.database.sql import Backend, Sql
from frontdesk.domain.orders import order_key
from frontdesk.domain.reconciliation import Baseline
from frontdesk.domain.return_life import Return, objection
from frontdesk.domain.verdicts import Verdict
from frontdesk.ports.clock import Identifiers
from frontdesk.ports.codec import dumps
from frontdesk.ports.effects import Refusal


class SqlRefunds(Effects):
    _makes = Return

    def refund(self, key: str, verdict: Verdict, today: date, at: datetime) -> Return | Refusal:
        order = order_key(verdict.order)

        def act(sql: Sql) -> Return | Refusal:
            now = standing(sql, verdict.order)
            if now is None:
                return Refusal("unknown_order")
            if code := objection(now.order, verdict):
                return Refusal(code)
            return open_return(sql, self._ids, verdict, today, now.baseline)

        return self._once(key, "refund", f"order {order}", act)

    def returns(self, order_id: str) -> Sequence[Return]:
        with self._backend.read() as sql:
            found = standing(sql, order_id)
        return found.returns if found else ()

    def cancel(self, key: str, return_id: str, at: datetime) -> Return | Refusal:
        def act(sql: Sql) -> Return | Refusal:
            found = find_return(sql, return_id)
            if found is None:
                return Refusal("unknown_return")
            return save_return(sql, found.cancel()) if found.is_open else Refusal("not_open")

        return self._once(key, "cancel return", lock_of(self._backend, return_id), act)


def open_return(sql: Sql, ids: Identifiers, verdict: Verdict, today: date, baseline: Baseline) -> Return:
    for return_id in identifiers(ids, "RMA-", 6):
        opened = Return.open(return_id, verdict, today)
        if sql.run(
            "INSERT INTO desk_returns (id, order_key, status, baseline, body) VALUES (?, ?, ?, ?, ?)"
            " ON CONFLICT DO NOTHING",
            *(return_id, order_key(verdict.order), opened.status, dumps(baseline), dumps(opened)),
        ):
            return _paid(sql, opened)
    raise out_of_identifiers()


def lock_of(backend: Backend, return_id: str) -> str:
    with backend.read() as sql:
        return f"order {sql.value('SELECT order_key FROM desk_returns WHERE id = ?', return_id)}"


def find_return(sql: Sql, return_id: str) -> Return | None:
    return next((one for one in returns_where(sql, "id = ?", return_id) if one.id == return_id), None)


def save_return(sql: Sql, changed: Return) -> Return:
    body = dumps(evolve(changed, unmatched=False))  # worked out afresh against each export
    sql.run("UPDATE desk_returns SET status = ?, body = ? WHERE id = ?", changed.status, body, changed.id)
    return _paid(sql, changed)


def _paid(sql: Sql, one: Return) -> Return:
    if one.status == "refunded":
        pay_out(sql, one.id, one.verdict.order, one.payouts)
    return one

"""The `Refunds` port."""

from collections.abc import Sequence
from datetime import date, datetime

from frontdesk.adapters.database.orders import standing
from frontdesk.adapters.database.records import OrderEffects, SqlUnitOfWork
from frontdesk.domain.orders import Order
from frontdesk.domain.return_life import Return, objection
from frontdesk.domain.verdicts import Verdict
from frontdesk.ports.effects import Refusal


class SqlRefunds(OrderEffects[Return]):
    _makes, _opens, _withdraws = Return, "refund", "cancel return"

    def refund(self, key: str, verdict: Verdict, today: date, at: datetime) -> Return | Refusal:
        def act(work: SqlUnitOfWork, order: Order) -> Return | Refusal:
            code = objection(order, verdict)
            return Refusal(code) if code else work.open_return(verdict, today)

        return self._open(key, verdict.order, act)

    def returns(self, order_id: str) -> Sequence[Return]:
        with self._backend.read() as sql:
            found = standing(sql, order_id)
        return found.returns if found else ()

    def cancel(self, key: str, return_id: str, at: datetime) -> Return | Refusal:
        return self._withdraw(key, return_id, at)

"""The `Amendments` port."""

from collections.abc import Sequence
from datetime import date, datetime

from frontdesk.adapters.database.products import lock_stock, variants_of
from frontdesk.adapters.database.records import OrderEffects, SqlUnitOfWork, select
from frontdesk.domain.after_sale import change_objection
from frontdesk.domain.amendments import PREFIXES, Amendment, Change
from frontdesk.domain.orders import Order
from frontdesk.domain.products import Variant
from frontdesk.domain.words import order_key
from frontdesk.flows.staff import save_step
from frontdesk.ports.effects import Refusal


class SqlAmendments(OrderEffects[Amendment]):
    _makes, _opens, _withdraws = Amendment, "amend", "withdraw"
    is_live = False  # its orders came from a file or a push

    def amend(
        self, key: str, change: Change, today: date, at: datetime, *, is_made: bool = False
    ) -> Amendment | Refusal:
        """A change that `is_made` at the shop is recorded, whatever has become of the order since."""

        def act(work: SqlUnitOfWork, order: Order) -> Amendment | Refusal:
            if change.stock:
                lock_stock(work.sql)
            earlier = select(work.sql, Amendment, "order_key = ?", order_key(order.id))
            code = change_objection(order, change, variants_of(work.sql, order), earlier)
            if code and not is_made:
                return Refusal(code)
            opened = work.insert(PREFIXES[change.kind], lambda new: Amendment.open(new, change, order, today))
            for unpaid in earlier:
                if unpaid.id in change.undoes:
                    save_step(work, unpaid.end("undone"), at, {"was": unpaid.status, "by": opened.id})
            return opened

        return self._open(key, change.order, act)

    def amendments(self, order_id: str) -> Sequence[Amendment]:
        with self._backend.read() as sql:
            return select(sql, Amendment, "order_key = ?", order_key(order_id))

    def withdraw(self, key: str, amendment_id: str, at: datetime) -> Amendment | Refusal:
        return self._withdraw(key, amendment_id, at)

    def variants(self, order: Order) -> Sequence[Variant]:
        with self._backend.read() as sql:
            return variants_of(sql, order)

"""The `Amendments` port."""

from collections.abc import Sequence
from datetime import date, datetime

from frontdesk.adapters.database.amendment_rows import (
    amendments_of,
    find_amendment,
    lock_of_amendment,
    save_amendment,
)
from frontdesk.adapters.database.effects import Effects, out_of_identifiers
from frontdesk.adapters.database.orders import standing
from frontdesk.adapters.database.products import lock_stock, variants_of
from frontdesk.adapters.database.sql import Sql
from frontdesk.adapters.database.staff import SqlUnitOfWork
from frontdesk.domain.after_sale import change_objection
from frontdesk.domain.amendments import PREFIXES, Amendment, Change
from frontdesk.domain.orders import Order, order_key
from frontdesk.domain.products import Variant
from frontdesk.flows.staff import end_dependents, save_step
from frontdesk.ports.codec import dumps
from frontdesk.ports.effects import Refusal


class SqlAmendments(Effects):
    _makes = Amendment
    is_live = False  # its orders came from a file or a push

    def amend(
        self, key: str, change: Change, today: date, at: datetime, *, is_made: bool = False
    ) -> Amendment | Refusal:
        """A change that `is_made` at the shop is recorded, whatever has become of the order since."""

        def act(sql: Sql) -> Amendment | Refusal:
            now = standing(sql, change.order)
            if now is None:
                return Refusal("unknown_order")
            if change.stock:
                lock_stock(sql)
            earlier = amendments_of(sql, change.order)
            code = change_objection(now.order, change, variants_of(sql, now.order), earlier)
            if code and not is_made:
                return Refusal(code)
            opened = self._insert(sql, change, now.order, today)
            for one in earlier:
                if one.id in change.undoes:
                    save_step(SqlUnitOfWork(sql), one, one.end("undone"), at, {"by": opened.id})
            return save_amendment(sql, opened)

        return self._once(key, "amend", f"order {order_key(change.order)}", act)

    def amendments(self, order_id: str) -> Sequence[Amendment]:
        with self._backend.read() as sql:
            return amendments_of(sql, order_id)

    def withdraw(self, key: str, amendment_id: str, at: datetime) -> Amendment | Refusal:
        def act(sql: Sql) -> Amendment | Refusal:
            found = find_amendment(sql, amendment_id)
            if found is None:
                return Refusal("unknown_amendment")
            if not found.is_open:
                return Refusal("not_open")
            withdrawn = save_amendment(sql, found.end("cancelled"))
            end_dependents(SqlUnitOfWork(sql), withdrawn, at)
            return withdrawn

        return self._once(key, "withdraw", lock_of_amendment(self._backend, amendment_id), act)

    def variants(self, order: Order) -> Sequence[Variant]:
        with self._backend.read() as sql:
            return variants_of(sql, order)

    def _insert(self, sql: Sql, change: Change, order: Order, today: date) -> Amendment:
        for amendment_id in self._identifiers(PREFIXES[change.kind], 6):
            opened = Amendment.open(amendment_id, change, order, today)
            if sql.run(
                "INSERT INTO desk_amendments (id, order_key, status, body) VALUES (?, ?, ?, ?)"
                " ON CONFLICT DO NOTHING",
                *(amendment_id, order_key(order.id), opened.status, dumps(opened)),
            ):
                return opened
        raise out_of_identifiers()

"""When the gateway is next to be asked about each swap's bill. Each step of a swap makes that now."""

from datetime import timedelta

from frontdesk.adapters.database.sql import Backend, Table, Value, micros, moment
from frontdesk.adapters.database.staff import SqlStaffRecords
from frontdesk.domain.words import order_key
from frontdesk.flows.billing import Biller
from frontdesk.ports.billing import Billing
from frontdesk.ports.clock import Clock, Identifiers

_CLAIM_LASTS = timedelta(minutes=2)


class SqlBills(Table):
    def __init__(self, backend: Backend, ids: Identifiers, clock: Clock) -> None:
        super().__init__(backend)
        self._biller, self._clock = Biller(SqlStaffRecords(backend, ids), clock), clock
        self.port: Billing | None = None

    def order_of(self, amendment_id: str) -> str | None:
        """The key of its order, if its bill is being watched."""
        with self._backend.read() as sql:
            key: str | None = sql.value("SELECT order_key FROM desk_bills WHERE amendment = ?", amendment_id)
        return key

    def attend_due(self) -> None:
        self._attend("due <= ?", micros(self._clock.now()))

    def attend_order(self, order_id: str, subject: str | None) -> None:
        self._attend("order_key = ? AND amendment = COALESCE(?, amendment)", order_key(order_id), subject)

    def abandon(self) -> None:
        self.port = None
        with self._backend.read() as sql:
            rows = sql.rows("SELECT amendment FROM desk_bills")
        for (amendment,) in rows:
            self._biller.abandon(amendment)

    def _attend(self, where: str, *values: Value) -> None:
        if (port := self.port) is None:
            return
        with self._backend.read() as sql:
            rows = sql.rows(f"SELECT amendment, due, since FROM desk_bills WHERE {where}", *values)
        for amendment, due, since in rows:
            now, ours = self._clock.now(), "WHERE amendment = ? AND due = ?"
            since, claim = since or micros(now), micros(now + _CLAIM_LASTS)
            with self._backend.write() as sql:
                if not sql.run(
                    f"UPDATE desk_bills SET due = ?, since = ? {ours}", claim, since, amendment, due
                ):
                    continue
            wait = self._biller.attend(port, amendment, now - moment(since))
            with self._backend.write() as sql:  # a step meanwhile has made it due again, and that stands
                if wait is None:
                    sql.run(f"DELETE FROM desk_bills {ours}", amendment, claim)
                else:
                    sql.run(f"UPDATE desk_bills SET due = ? {ours}", micros(now + wait), amendment, claim)

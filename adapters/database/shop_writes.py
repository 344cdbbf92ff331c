"""Giving each step of a return or an amendment to a payments port that records them, at least once."""

import logging
from datetime import timedelta

from frontdesk.adapters.database.effects import Effects
from frontdesk.adapters.database.payouts import queue_write
from frontdesk.adapters.database.records import SqlUnitOfWork, find, order_lock
from frontdesk.adapters.database.sql import Backend, Sql, micros, moment
from frontdesk.domain.amendments import Amendment
from frontdesk.domain.errors import FrontdeskError
from frontdesk.domain.return_life import Return
from frontdesk.domain.words import order_key
from frontdesk.ports.clock import Clock, Identifiers
from frontdesk.ports.payment_gateway import Payments, RecordingPayments
from frontdesk.ports.tickets import Matter

log = logging.getLogger("frontdesk")
_COLUMNS = "seq, subject, order_key, since, due"
_LEAST_WAIT, _MOST_WAIT = timedelta(seconds=5), timedelta(hours=1)  # after the most, a ticket is opened


class ShopWrites(Effects):
    def __init__(self, backend: Backend, ids: Identifiers, clock: Clock) -> None:
        super().__init__(backend, ids)
        self._clock = clock

    def waiting(self) -> list[str]:
        """The ids of the returns and amendments whose last step the shop does not have yet."""
        with self._backend.read() as sql:
            return [
                *dict.fromkeys(
                    row[0] for row in sql.rows("SELECT subject FROM desk_shop_writes ORDER BY seq")
                )
            ]

    def send(self, port: Payments | None, order_id: str | None = None, *, if_due: bool) -> None:
        """An order's steps go oldest first, and one that has to wait keeps the later ones waiting."""
        if not isinstance(port, RecordingPayments):
            return
        where, values = ("order_key = ?", [order_key(order_id)]) if order_id else ("TRUE", [])
        with self._backend.read() as sql:
            rows = sql.rows(
                f"SELECT {_COLUMNS} FROM desk_shop_writes WHERE {where} ORDER BY seq",
                *values,
            )
        waiting = set()
        for seq, subject, order, since, due in rows:
            is_early = if_due and due > micros(self._clock.now())
            if order in waiting or is_early or not self._write(port, seq, subject, since):
                waiting.add(order)

    def _write(self, port: RecordingPayments, seq: int, subject: str, since: int | None) -> bool:
        with self._backend.read() as sql:
            record = _known(sql, subject)
        try:
            reason, is_over = port.record(record), True
        except Exception as error:  # another program's message may hold a key
            reason, is_over = str(error) if isinstance(error, FrontdeskError) else type(error).__name__, False
            log.warning("%s is not yet written to the shop: %s", subject, reason)
        now = self._clock.now()
        first = now if since is None else moment(since)
        with self._backend.write(order_lock(record.order_id)) as sql:
            if _known(sql, subject).status != record.status:  # this write may have overtaken a newer one
                queue_write(sql, subject, record.order_id)
            if not is_over:
                due = now + min(max(now - first, _LEAST_WAIT), _MOST_WAIT)
                sql.run(
                    "UPDATE desk_shop_writes SET since = ?, due = ? WHERE seq = ?",
                    micros(first),
                    micros(due),
                    seq,
                )
            elif not sql.run("DELETE FROM desk_shop_writes WHERE seq = ?", seq):
                return True  # another process has dealt with it
            elif record.status == "completed":  # the shop's own count of stock now has it
                sql.run("DELETE FROM desk_stock_holds WHERE amendment = ?", subject)
            if reason and (is_over or now - first >= _MOST_WAIT):
                case = {
                    "order": record.order_id,
                    "record": subject,
                    "status": record.status,
                    "reason": reason,
                }
                matter = Matter("not_in_shop", f"not_in_shop:{subject}", case, impact="high")
                SqlUnitOfWork(sql, self._ids).open_ticket(matter, now, {"record": subject})
        return is_over


def _known(sql: Sql, subject: str) -> Return | Amendment:
    found = find(sql, Amendment, subject) or find(sql, Return, subject)
    assert found is not None, "No record is ever deleted."
    return found

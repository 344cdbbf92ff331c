"""Every payout passes through `pay_out`: a return's refund, a cancellation's, and a swap's difference.

The table is also the queue of the payments port: `due` says when the gateway is next to be asked.
"""

from frontdesk.adapters.database.facts import fact
from frontdesk.adapters.database.sql import Sql, Value
from frontdesk.domain.amendments import Amendment
from frontdesk.domain.payout_life import PayoutRecord
from frontdesk.domain.return_life import Return
from frontdesk.domain.words import order_key
from frontdesk.ports.codec import dumps, loads

GATEWAY = "payments"  # the fact that names the payments port, while there is one
RECORDS = "payments_record"  # the fact that this port is to be given each step of a record


def pay_out(sql: Sql, subject: Return | Amendment) -> None:
    """Call it in the transaction that makes the money payable. A subject pays only once.

    Who pays is settled here for good, so a port that is turned on later never sends this payout.
    """
    parts = {f"{subject.id}/{number}": part for number, part in enumerate(subject.paid_out, 1)}
    parts |= subject.overpayments if isinstance(subject, Amendment) else {}
    by_gateway, order_id = bool(parts) and gateway(sql) is not None, subject.order_id
    for payout_id, part in parts.items():
        record = PayoutRecord(
            *(payout_id, subject.id, order_id, part.charge, part.method, part.amount),
            status="pending" if by_gateway else "ordered",
            by_gateway=by_gateway,
        )
        # Due from the beginning of time, since a conversation's clock need not be the sender's.
        sql.run(
            "INSERT INTO desk_payouts (id, order_key, status, due, body) VALUES (?, ?, ?, ?, ?)"
            " ON CONFLICT (id) DO NOTHING",
            *(record.id, order_key(order_id), record.status, 0 if by_gateway else None, dumps(record)),
        )


def queue_write(sql: Sql, subject: str, order_id: str) -> None:
    """Call it in the transaction that takes a step."""
    if fact(sql, RECORDS):
        row = (subject, order_key(order_id))
        sql.run("INSERT INTO desk_shop_writes (subject, order_key, due) VALUES (?, ?, 0)", *row)


def gateway(sql: Sql) -> str | None:
    return fact(sql, GATEWAY)


def held_up(sql: Sql, *orders: str) -> dict[str, str]:
    """`payment_failed` or `payment_pending`, by the id of each return and amendment whose money is held up.

    Staff are shown that in place of its status, which would read as paid. With `orders`, it reads only those.
    """
    # `|| ''` keeps the planner off the index of statuses, which holds every order's.
    among = f"order_key IN ({', '.join('?' * len(orders))}) AND status || ''" if orders else "status"
    rows = sql.rows(
        f"SELECT id, status FROM desk_payouts WHERE {among} IN ('pending', 'failed') ORDER BY 2 DESC",
        *map(order_key, orders),
    )
    return {payout.rpartition("/")[0]: f"payment_{status}" for payout, status in rows}


def payouts(sql: Sql, where: str = "TRUE", *values: Value, limit: int | None = None) -> list[PayoutRecord]:
    """Oldest first."""
    most = "" if limit is None else f" LIMIT {limit:d}"
    rows = sql.rows(f"SELECT body FROM desk_payouts WHERE {where} ORDER BY seq{most}", *values)
    return [loads(body, PayoutRecord) for (body,) in rows]


def record_earlier_refunds(sql: Sql) -> None:
    """Format 1 kept no payouts. Its refunds were the host's to pay, and the host can still report on them."""
    for (body,) in sql.rows("SELECT body FROM desk_returns WHERE status = 'refunded' ORDER BY seq"):
        pay_out(sql, loads(body, Return))

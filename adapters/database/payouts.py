"""Every payout passes through `pay_out`: a return's refund, a cancellation's, and a swap's difference."""

from collections.abc import Sequence

from attrs import frozen

from frontdesk.adapters.database.sql import Sql
from frontdesk.domain.money import Money
from frontdesk.domain.verdicts import Payout


@frozen
class PayoutRecord:
    id: str  # the subject's id and a number: "RMA-123456/1"
    subject: str  # the return or the amendment
    order: str
    charge: str
    method: str
    amount: Money


def pay_out(sql: Sql, subject: str, order_id: str, parts: Sequence[Payout]) -> None:
    """Call it in the transaction that makes the money payable. A subject pays only once."""
    for number, one in enumerate(parts, 1):
        sql.run(
            "INSERT INTO desk_payouts (id, subject, order_id, charge, method, minor, currency)"
            " VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING",
            *(f"{subject}/{number}", subject, order_id, one.charge, one.method),
            *(one.amount.minor, one.amount.currency),
        )


def payouts(sql: Sql) -> list[PayoutRecord]:
    """Oldest first."""
    rows = sql.rows(
        "SELECT id, subject, order_id, charge, method, minor, currency FROM desk_payouts ORDER BY seq"
    )
    return [PayoutRecord(row[0], row[1], row[2], row[3], row[4], Money(row[5], row[6])) for row in rows]

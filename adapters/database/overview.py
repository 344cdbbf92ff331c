"""The figures of the console's overview. Days are those of UTC."""

import json
from collections import Counter
from datetime import UTC, date, datetime, time, timedelta

from attrs import frozen

from frontdesk.adapters.database.sql import Table, micros, moment
from frontdesk.domain.life import PAID_ENDS, UNPAID_ENDS
from frontdesk.domain.money import Money
from frontdesk.domain.verdicts import CREDIT

_DAY = 86_400_000_000  # in microseconds
_NEEDED_A_PERSON = """EXISTS (SELECT 1 FROM desk_trail t WHERE t.flow = s.flow AND t.session = s.session
    AND t.event IN ('ticket.open', 'conversation.joined'))"""
_ENDS = " OR ".join(f"event LIKE '%.{end}'" for end in (*PAID_ENDS, *UNPAID_ENDS))
_SUBJECT = "RTRIM(RTRIM(p.id, '0123456789'), '/')"  # RMA-123456, of the payout RMA-123456/1
# A payout is ordered by the entry that ends its return or its amendment, or that finds a swap overpaid.
_ORDERED_BY = (
    f"t.subject = {_SUBJECT} AND ({_ENDS})",
    "event = 'payment.overpaid' AND p.id = REPLACE(t.id, ':1:overpaid', '')",
)
_HAS_WORDS = "EXISTS (SELECT 1 FROM desk_exchanges e WHERE e.flow = s.flow AND e.session = s.session)"


@frozen
class Figures:
    """Each list has a value for each of `days`."""

    days: list[date]
    outcomes: dict[str, int]  # by the trail's event
    money: dict[str, list[Money]]  # ordered back to customers, by currency
    credit: dict[str, list[Money]]  # store credit, which is not in `money`
    conversations: list[int]  # by the day of their last message
    needed_a_person: list[int]


@frozen
class Missed:
    """A message that no reader could make anything of, with its secrets masked."""

    place: int
    flow: str
    session: str
    step: str
    at: datetime
    message: str


class Overview(Table):
    def not_understood(self, before: int, limit: int) -> list[Missed]:
        """Newest first. A customer cannot type the mark, since JSON escapes the quotes of their text."""
        with self._backend.read() as sql:
            rows = sql.rows(
                "SELECT seq, flow, session, reply, at, text FROM desk_exchanges"
                " WHERE seq < ? AND reply LIKE ? AND text <> '' ORDER BY seq DESC LIMIT ?",
                *(before, '%"understood":false%', limit),
            )
        return [
            Missed(seq, flow, session, json.loads(reply)["step"], moment(at), text)
            for seq, flow, session, reply, at, text in rows
        ]

    def figures(self, now: datetime, length: int) -> Figures:
        days = [now.astimezone(UTC).date() - timedelta(ago) for ago in reversed(range(length))]
        start = micros(datetime.combine(days[0], time(), UTC))
        within, day = f"at >= {start} AND at < {start + length * _DAY}", f"(at - {start}) / {_DAY}"
        with self._backend.read() as sql:
            outcomes = sql.rows(f"SELECT event, COUNT(*) FROM desk_trail WHERE {within} GROUP BY event")
        with self._backend.read() as sql:
            payouts = sql.rows(
                " UNION ALL ".join(
                    f"SELECT {day}, body FROM desk_payouts p JOIN desk_trail t ON {ordered_by}"
                    f" WHERE p.status <> 'failed' AND {within}"
                    for ordered_by in _ORDERED_BY
                )
            )
        with self._backend.read() as sql:
            talks = sql.rows(
                f"SELECT {day}, COUNT(*), SUM(CASE WHEN {_NEEDED_A_PERSON} THEN 1 ELSE 0 END)"
                f" FROM desk_sessions s WHERE {within} AND {_HAS_WORDS} GROUP BY 1"
            )
        money, credit = Counter[tuple[str, int]](), Counter[tuple[str, int]]()
        for index, body in payouts:
            minor, currency = (payout := json.loads(body))["amount"]
            is_credit = (payout["charge"], payout["method"]) == ("", CREDIT)
            (credit if is_credit else money)[currency, index] += minor
        held, needed = (Counter({row[0]: int(row[column]) for row in talks}) for column in (1, 2))
        return Figures(
            days,
            {
                event: count
                for event, count in sorted(map(tuple, outcomes))
                if not event.startswith("conversation.")
            },
            _by_currency(money, length),
            _by_currency(credit, length),
            [held[index] for index in range(length)],
            [needed[index] for index in range(length)],
        )


def _by_currency(minor: Counter[tuple[str, int]], days: int) -> dict[str, list[Money]]:
    currencies = sorted({currency for currency, _ in minor})
    return {
        currency: [Money(minor[currency, day], currency) for day in range(days)] for currency in currencies
    }

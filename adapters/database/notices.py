"""The `Notices` port. A notice is queued in the transaction of the step that it tells of."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from frontdesk.adapters.database.sql import Sql, Table, micros
from frontdesk.domain.amendments import Amendment
from frontdesk.domain.return_life import Return
from frontdesk.ports.codec import to_json
from frontdesk.ports.effects import Outcome
from frontdesk.ports.notices import Notice

_NOTHING, _MAIL, _CHAT_AND_MAIL = range(3)  # what a row waits for
_BATCH = 200  # the newest, so that those which keep failing hold up no others
_IS_NEWS_FOR, _MAY_BE_OPEN = timedelta(days=7), timedelta(days=1)


def queue_notice(sql: Sql, moved: Return | Amendment, at: datetime) -> None:
    sql.run(
        "INSERT INTO desk_notices VALUES (?, ?, ?, NULL, NULL, 1, ?, ?) ON CONFLICT (subject)"
        " DO UPDATE SET moves = desk_notices.moves + 1, waits = excluded.waits, at = excluded.at",
        *(moved.id, moved.kind, moved.order_id, _CHAT_AND_MAIL, micros(at)),
    )


class SqlNotices(Table):
    def confirmed(self, made: Outcome, account: str, language: str, mark: str) -> None:
        with self._backend.write() as sql:
            sql.run(
                "INSERT INTO desk_notices VALUES (?, ?, ?, NULL, ?, 0, ?, 0)"
                " ON CONFLICT (subject) DO UPDATE SET mailed = excluded.mailed",
                *(made.id, made.kind, account, mark, _NOTHING),
            )
            sql.run("UPDATE desk_notices SET language = ? WHERE account = ?", language, account)

    def due(self, flow: str, now: datetime, can_mail: bool) -> Sequence[Notice]:
        with self._backend.read() as sql:
            rows = sql.rows(
                "SELECT subject, kind, account, moves, COALESCE(language,"
                " (SELECT MAX(o.language) FROM desk_notices o WHERE o.account = n.account)), mailed"
                " FROM desk_notices n WHERE waits > 0 AND waits >= ? AND at >= ? ORDER BY at DESC LIMIT ?",
                *(_MAIL if can_mail else _CHAT_AND_MAIL, micros(now - _IS_NEWS_FOR), _BATCH),
            )
            made_in = "SELECT DISTINCT session FROM desk_trail WHERE subject = ? AND flow = ?"
            makers = [[session for (session,) in sql.rows(made_in, row[0], flow)] for row in rows]
            # This reads the whole table, which only an exception needs.
            recent = "SELECT session, data FROM desk_sessions WHERE flow = ? AND at >= ?"
            active = () if all(makers) else sql.rows(recent, flow, micros(now - _MAY_BE_OPEN))
        notices = []
        for (subject, kind, account, moves, language, mailed), sessions in zip(rows, makers, strict=True):
            open_on_it = sessions or [session for session, data in active if to_json(account) in data]
            notices.append(
                Notice(subject, kind, account, moves, language, mailed, tuple(open_on_it), not sessions)
            )
        return notices

    def told(self, notice: Notice, mark: str | None) -> None:
        with self._backend.write() as sql:
            sql.run(
                "UPDATE desk_notices SET mailed = COALESCE(?, mailed),"
                " waits = CASE WHEN moves = ? AND waits > 0 THEN ? ELSE waits END WHERE subject = ?",
                *(mark, notice.moves, _MAIL if mark is None else _NOTHING, notice.subject),
            )

"""The `Lockouts` port. A subject is whatever a stranger typed, so only its digest is kept."""

from datetime import datetime

from frontdesk.adapters.database.sql import Table, digest, micros
from frontdesk.ports.lockouts import LockRule


class SqlLockouts(Table):
    def key(self) -> bytes:
        return self._backend.key()

    def attempt(self, key: str, subject: str, matched: bool, rule: LockRule, at: datetime) -> bool:
        key, subject, now = digest(key), digest(subject), micros(at)
        ends = micros(at + rule.lasts)
        with self._backend.write(f"lockout {subject}") as sql:
            first = sql.value("SELECT allowed FROM desk_attempts WHERE key = ?", key)
            if first is not None:
                return bool(first)
            failures, run_ends = sql.row(
                "SELECT failures, ends FROM desk_lockouts WHERE subject = ? AND ends > ?", subject, now
            ) or (0, ends)
            allowed: bool = failures < rule.failures
            if allowed and not matched:
                sql.run(
                    "INSERT INTO desk_lockouts VALUES (?, ?, ?)"
                    " ON CONFLICT (subject) DO UPDATE SET failures = excluded.failures, ends = excluded.ends",
                    *(subject, failures + 1, max(ends, run_ends)),
                )
            sql.run("INSERT INTO desk_attempts VALUES (?, ?, ?)", key, int(allowed), ends)
            return allowed

"""The `Postbox` port: mail waits in a table, and a thread hands it to the mailer.

A sender claims a mail by counting the attempt and putting its next one off, as in the event queue. A mail's
address and words are erased once it is sent or given up, or with its customer, and it can then no longer be
claimed. Its key stays, so that it is not posted twice.

A code is drawn only as its mail is claimed, so it is never stored. That mail gets one attempt: a late code is
of no use, and the customer can ask for another.
"""

import logging
import secrets
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from hmac import compare_digest

from attrs import evolve

from frontdesk.adapters.database.event_queue import BACKOFF
from frontdesk.adapters.database.sql import Backend, Table, digest, micros
from frontdesk.domain.errors import FrontdeskError
from frontdesk.ports.clock import Clock
from frontdesk.ports.codec import dumps, loads
from frontdesk.ports.customers import email_key
from frontdesk.ports.mail import CODE_DIGITS, CODE_MARK, REFUSED, Mail, Mailer

log = logging.getLogger("frontdesk")
_CLAIM_LASTS = timedelta(minutes=5)
_NEXT = (
    "SELECT key, mail, has_code, attempts FROM desk_mail WHERE due <= ? ORDER BY has_code DESC, at LIMIT 1"
)


class SqlPostbox(Table):
    def __init__(self, backend: Backend, clock: Clock, mailer: Mailer) -> None:
        super().__init__(backend)
        self._clock, self._mailer = clock, mailer
        self._sender = ThreadPoolExecutor(1, "frontdesk-mail")
        self._is_closing = False

    def post(self, key: str, mail: Mail, at: datetime) -> None:
        self._store(key, mail, at, has_code=False)

    def post_code(self, key: str, mail: Mail, at: datetime) -> None:
        self._store(key, mail, at, has_code=True)

    def is_code(self, key: str, to: str, code: str) -> bool:
        with self._backend.read() as sql:
            stored = sql.value("SELECT code FROM desk_mail WHERE key = ?", digest(key))
        return compare_digest(stored or "", self._sealed(digest(key), to, code))

    def wake(self) -> None:
        if not getattr(self._mailer, "blocking", True):
            self._deliver()
        elif not self._is_closing:
            self._sender.submit(self._deliver)

    def close(self) -> None:
        """Wait for the mail that is due, or until one fails."""
        self._is_closing = True
        self._sender.shutdown()

    def _store(self, key: str, mail: Mail, at: datetime, *, has_code: bool) -> None:
        with self._backend.write() as sql:
            # Due from the beginning of time, since a conversation's clock need not be the sender's.
            sql.run(
                "INSERT INTO desk_mail VALUES (?, ?, ?, NULL, 0, 0, ?) ON CONFLICT (key) DO NOTHING",
                *(digest(key), dumps(mail), int(has_code), micros(at)),
            )
        self.wake()

    def _deliver(self) -> None:
        try:
            while True:
                with self._backend.read() as sql:
                    row = sql.row(_NEXT, micros(self._clock.now()))
                if row is None:
                    return
                key, mail, has_code, attempts = row
                send = self._send_code if has_code else self._send
                if not send(key, loads(mail, Mail), attempts) and self._is_closing:
                    self._sender.shutdown(wait=False, cancel_futures=True)
                    return
        except Exception:  # nobody waits for this thread, and the mail is still stored
            log.exception("The waiting mail could not be read.")

    def _send_code(self, key: str, mail: Mail, attempts: int) -> bool:
        code = f"{secrets.randbelow(10**CODE_DIGITS):0{CODE_DIGITS}}"
        sealed = self._sealed(key, mail.to, code) if mail.to else None
        with self._backend.write() as sql:
            is_ours = sql.run(
                "UPDATE desk_mail SET mail = NULL, due = NULL, attempts = 1, code = ?"
                " WHERE key = ? AND attempts = 0 AND mail IS NOT NULL",
                *(sealed, key),
            )
        filled = evolve(mail, body=mail.body.replace(CODE_MARK, code))
        return not (is_ours and mail.to) or self._hand_over(key, filled)

    def _send(self, key: str, mail: Mail, attempts: int) -> bool:
        with self._backend.write() as sql:
            if not sql.run(
                "UPDATE desk_mail SET attempts = attempts + 1, due = ?"
                " WHERE key = ? AND attempts = ? AND mail IS NOT NULL",
                *(micros(self._clock.now() + _CLAIM_LASTS), key, attempts),
            ):
                return True
        is_done = self._hand_over(key, mail)
        with self._backend.write() as sql:
            if is_done or attempts >= len(BACKOFF):
                sql.run("UPDATE desk_mail SET mail = NULL, due = NULL WHERE key = ?", key)
            else:
                due = micros(self._clock.now() + BACKOFF[attempts])
                sql.run("UPDATE desk_mail SET due = ? WHERE key = ? AND mail IS NOT NULL", due, key)
        if not is_done and attempts >= len(BACKOFF):
            log.error("Mail %s failed %d times, and has been given up.", key, attempts + 1)
        return is_done

    def _hand_over(self, key: str, mail: Mail) -> bool:
        """Whether the mail is done with: taken, or refused for good."""
        try:
            self._mailer.send(key, mail)
        except Exception as error:  # another program's message may quote the address or the code
            if isinstance(error, FrontdeskError) and error.code == REFUSED:
                log.error("Mail %s was refused, and has been given up: %s", key, error)
                return True
            cause = error if isinstance(error, FrontdeskError) else type(error).__name__
            log.warning("Mail %s was not sent: %s", key, cause)
            return False
        return True

    def _sealed(self, key: str, to: str, code: str) -> str:
        """Keyed, or whoever can read the table could try every code."""
        return digest(f"{self._backend.key().hex()} {key} {email_key(to)} {code}")

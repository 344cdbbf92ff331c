"""Sending email to customers."""

from datetime import datetime
from typing import Protocol

from attrs import field, frozen

CODE_DIGITS = 8  # no postal code has as many, so the two cannot be confused
CODE_MARK = "{code}"
REFUSED = "mail_refused"  # the code of a `FrontdeskError` after which a mail is not tried again


@frozen
class Mail:
    """A plain-text email for one recipient."""

    to: str = field(repr=False)
    subject: str
    body: str = field(repr=False)


class Mailer(Protocol):
    """Sends email to customers."""

    def send(self, key: str, mail: Mail) -> None:
        """Hand the mail over, or raise. After an exception or a crash it may be given the same key again,
        unless that was a `FrontdeskError` with the code "mail_refused"."""


class Postbox(Protocol):
    """Keeps mail until a `Mailer` has taken it. No method waits for a mail server."""

    def post(self, key: str, mail: Mail, at: datetime) -> None:
        """Store the mail, once for this key, and start sending it."""

    def post_code(self, key: str, mail: Mail, at: datetime) -> None:
        """Like `post`, with a new code in place of `CODE_MARK`. With an empty `to`, nothing is sent."""

    def is_code(self, key: str, to: str, code: str) -> bool:
        """Whether this is the code that was sent to this address under this key."""

    def wake(self) -> None:
        """Start sending whatever is due."""

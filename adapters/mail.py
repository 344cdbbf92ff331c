"""The `Mailer` port: an SMTP server by its URL, or a folder of .eml files for trying things out."""

import os
import re
import smtplib
import ssl
from contextlib import closing, suppress
from email import policy
from email.header import Header
from email.message import EmailMessage
from email.utils import formatdate
from hashlib import sha256
from pathlib import Path
from time import time_ns
from urllib.parse import parse_qsl, unquote, urlsplit

from frontdesk.domain.errors import FrontdeskError
from frontdesk.domain.guests import LONGEST_EMAIL
from frontdesk.ports.customers import mailbox
from frontdesk.ports.errors import SetupError
from frontdesk.ports.mail import Mail, Mailer

TIMEOUT = 15  # seconds, for each answer of the server
_PORTS = {"smtp": 587, "smtps": 465}
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
# One plain mailbox: no name, comment, list or encoded word can hide in it.
_ADDRESS = re.compile(r"(?!.*=\?)[\w.!#$%&'*+/=?^`{|}~-]+@[\w-]+(\.[\w-]+)*")
_FORM = "Mail goes to a folder, or to smtp://USER:PASSWORD@HOST:PORT?from=ADDRESS, or likewise to smtps://."


class MailError(FrontdeskError):
    """A mail was not taken. The message is logged, so it holds no address and no password."""


def open_mailer(where: str | os.PathLike[str] | Mailer) -> Mailer:
    if not isinstance(where, str | os.PathLike):
        if not callable(getattr(where, "send", None)):
            raise SetupError("bad_mail", f"{_FORM} A mailer of your own needs `send(key, mail)`.")
        return where
    text = os.fspath(where)
    # What looks like a server's address is never taken for a folder's name: it may hold a password.
    return Smtp(text) if re.match(r"\s*[\w+]{2,}:|\s*$", text) else MailFolder(text)


class Smtp:
    """`smtp://` insists on STARTTLS, except on loopback or with `&tls=off`. Certificates are checked."""

    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            self._host, self._port = parts.hostname or "", parts.port or _PORTS[parts.scheme]
        except (ValueError, KeyError):
            raise SetupError("bad_mail", _FORM) from None
        options = dict(parse_qsl(parts.query.replace("+", "%2B")))
        self._sender, tls = options.pop("from", ""), options.pop("tls", None)
        is_known = parts.scheme in _PORTS and not options and tls in (None, "off")
        if not (is_known and self._host and _is_address(self._sender)):
            raise SetupError("bad_mail", _FORM)
        self._is_wrapped = parts.scheme == "smtps"
        self._starts_tls = not (self._is_wrapped or tls == "off" or self._host in _LOOPBACK)
        self._login = (unquote(parts.username), unquote(parts.password or "")) if parts.username else None
        if self._login and tls == "off":
            raise SetupError("bad_mail", "A password is never sent in the clear, so leave out tls=off.")

    def send(self, key: str, mail: Mail) -> None:
        message = _message(key, mail, self._sender)
        try:
            with closing(self._connect()) as server:
                if self._starts_tls:
                    server.starttls(context=ssl.create_default_context())
                if self._login:
                    server.login(*self._login)
                server.send_message(message, self._sender, [_recipient(mail)])
                with suppress(OSError):  # the mail has been taken
                    server.quit()
        except OSError as error:
            cause = f"{type(error).__name__} {getattr(error, 'smtp_code', '')}".strip()
            raise MailError("not_sent", f"The server {self._host} did not take it ({cause}).") from error

    def _connect(self) -> smtplib.SMTP:
        where = (self._host, self._port, self._sender.rpartition("@")[2])
        if self._is_wrapped:
            return smtplib.SMTP_SSL(*where, timeout=TIMEOUT, context=ssl.create_default_context())
        return smtplib.SMTP(*where, timeout=TIMEOUT)


class MailFolder:
    """The files' names sort by age. Each is there by the time that the reply is."""

    blocking = False

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._folder = Path(folder)
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise SetupError("bad_mail", f"{folder} cannot be a folder for mail: {error.strerror}.") from None

    def send(self, key: str, mail: Mail) -> None:
        data = _message(key, mail, "frontdesk@localhost").as_bytes()
        path = self._folder / f"{time_ns()}-{_id(key)[:8]}.part"
        path.touch(0o600)
        path.write_bytes(data)
        path.rename(path.with_suffix(".eml"))


def _recipient(mail: Mail) -> str:
    """A host such as localhost is no address on the internet, but a shop's own server may know it."""
    if not _is_address(to := mailbox(mail.to) or mail.to.strip()):
        raise MailError("bad_address", "Its recipient is not one plain email address.")
    return to


def _message(key: str, mail: Mail, sender: str) -> EmailMessage:
    to = _recipient(mail)
    is_ascii = (to + sender).isascii()
    message = EmailMessage(policy.SMTP.clone(utf8=not is_ascii, refold_source="none", cte_type="7bit"))
    # Set raw, or Python would decode whatever looks like an encoded word, line breaks and all.
    subject = " ".join(mail.subject.split())
    is_plain = subject.isascii() and subject.isprintable() and "=?" not in subject
    header = Header(subject, "ascii" if is_plain else "utf-8", header_name="Subject")
    message.set_raw("Subject", header.encode())
    message.set_raw("From", sender)
    message.set_raw("To", to)
    message["Date"] = formatdate(usegmt=True)
    message["Message-ID"] = f"<{_id(key)}@{sender.rpartition('@')[2]}>"
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(mail.body)
    return message


def _is_address(text: str) -> bool:
    return len(text) <= LONGEST_EMAIL and _ADDRESS.fullmatch(text) is not None


def _id(key: str) -> str:
    """The same for a mail that is sent again, so that the customer's mailbox can drop the copy."""
    return sha256(key.encode()).hexdigest()[:32]

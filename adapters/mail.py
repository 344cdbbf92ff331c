"""The `Mailer` port: an SMTP server by its URL, or a folder of .eml files for trying things out."""

import json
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
from http.client import HTTPException
from pathlib import Path
from time import time, time_ns
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit
from urllib.request import urlopen

from frontdesk.domain.errors import FrontdeskError
from frontdesk.domain.guests import LONGEST_EMAIL
from frontdesk.ports.customers import mailbox
from frontdesk.ports.errors import SetupError
from frontdesk.ports.mail import REFUSED, Mail, Mailer

TIMEOUT = 15  # seconds, for each answer of the server
_SIGN_IN_FIRST = 530  # a server may say so only once it is given the recipient
_PORTS = {"smtp": 587, "smtps": 465}
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_SCOPE = "https://outlook.office365.com/.default"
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
        self._sender, tls = _address(options.pop("from", "")), options.pop("tls", None)
        oauth, scope = options.pop("oauth", None), options.pop("scope", _SCOPE)
        is_known = parts.scheme in _PORTS and not options and tls in (None, "off")
        if not (is_known and self._host and self._sender):
            raise SetupError("bad_mail", _FORM)
        self._is_wrapped = parts.scheme == "smtps"
        self._starts_tls = not (self._is_wrapped or tls == "off" or self._host in _LOOPBACK)
        self._login = (unquote(parts.username), unquote(parts.password or "")) if parts.username else None
        if self._login and tls == "off":
            raise SetupError("bad_mail", "A password is never sent in the clear, so leave out tls=off.")
        if oauth is None and not "".join(self._login or ()).isascii():
            raise SetupError("bad_mail", "The user and the password for mail can have only ASCII characters.")
        self._tokens = None if oauth is None else _Tokens(oauth, scope, self._login)

    def send(self, key: str, mail: Mail) -> None:
        message = _message(key, mail, self._sender)
        try:
            with closing(self._connect()) as server:
                if self._starts_tls:
                    server.starttls(context=ssl.create_default_context())
                if self._tokens:
                    self._tokens.sign_in(server, self._sender)
                elif self._login:
                    server.login(*self._login)
                server.send_message(message, self._sender, [_recipient(mail)])
                with suppress(OSError):  # the mail has been taken
                    server.quit()
        except OSError as error:
            status = getattr(error, "smtp_code", "")
            if isinstance(error, smtplib.SMTPRecipientsRefused):
                [(status, _)] = error.recipients.values()
            # A refused sign-in or sender is a fault of the settings, and the mail waits until they are right.
            is_about_the_mail = isinstance(error, smtplib.SMTPRecipientsRefused | smtplib.SMTPDataError)
            code = REFUSED if is_about_the_mail and 500 <= int(status) != _SIGN_IN_FIRST else "not_sent"
            cause = f"{type(error).__name__} {status}".strip()
            raise MailError(code, f"The server {self._host} did not take it ({cause}).") from error

    def _connect(self) -> smtplib.SMTP:
        where = (self._host, self._port, self._sender.rpartition("@")[2])
        if self._is_wrapped:
            return smtplib.SMTP_SSL(*where, timeout=TIMEOUT, context=ssl.create_default_context())
        return smtplib.SMTP(*where, timeout=TIMEOUT)


class _Tokens:
    """XOAUTH2 with an application's own credentials. A token lasts about an hour, so it is renewed here."""

    def __init__(self, url: str, scope: str, client: tuple[str, str] | None) -> None:
        found = re.fullmatch(r"https://[!-~]+|http://([\w.]+):\d+/[!-~]*", url)
        if not (client and found and found[1] in (None, *_LOOPBACK)):
            form = "smtp://CLIENT_ID:SECRET@HOST?from=ADDRESS&oauth=https://TOKEN_ENDPOINT"
            raise SetupError("bad_mail", f"To sign in with a token, mail goes to {form}.")
        grant = {"grant_type": "client_credentials", "client_id": client[0], "client_secret": client[1]}
        self._url, self._form = url, urlencode(grant | {"scope": scope}).encode()
        self._token, self._good_until = "", 0.0

    def sign_in(self, server: smtplib.SMTP, user: str) -> None:
        if time() >= self._good_until:
            self._renew()
        proof = f"user={user}\1auth=Bearer {self._token}\1\1"
        server.ehlo_or_helo_if_needed()
        try:  # a challenge holds the server's complaint, and takes an empty answer
            server.auth("XOAUTH2", lambda challenge=None: "" if challenge else proof)
        except smtplib.SMTPAuthenticationError:
            self._good_until = 0
            raise

    def _renew(self) -> None:
        try:
            with urlopen(self._url, self._form, TIMEOUT) as answer:
                said = json.load(answer)
            self._token, self._good_until = said["access_token"], time() + int(said.get("expires_in", 0)) / 2
        except (OSError, HTTPException, ValueError, LookupError, TypeError) as error:
            cause = f"{type(error).__name__} {getattr(error, 'code', '')}".strip()
            message = f"The oauth address gave no token ({cause}). Check it, the client's id and its secret."
            raise MailError("no_token", message) from None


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
    if not (to := _address(mail.to)):
        raise MailError(REFUSED, "Its recipient is not one plain email address.")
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


def _address(text: str) -> str:
    """With its domain in IDNA, or empty. A host such as localhost is kept: a shop's server may know it."""
    address = mailbox(text) or text.strip()
    return address if len(address) <= LONGEST_EMAIL and _ADDRESS.fullmatch(address) else ""


def _id(key: str) -> str:
    """The same for a mail that is sent again, so that the customer's mailbox can drop the copy."""
    return sha256(key.encode()).hexdigest()[:32]

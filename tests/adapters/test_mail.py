"""Mail through a real SMTP server on loopback, a folder, and both databases."""

import json
import re
import socket
import ssl
import threading
from base64 import b64decode
from datetime import timedelta
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from attrs import evolve

from frontdesk import Database, support_desk
from frontdesk.adapters import mail as mail_module
from frontdesk.adapters.database import order_emails, postbox, schema
from frontdesk.adapters.mail import MailError, open_mailer
from frontdesk.domain.words import order_key
from frontdesk.ports import Mail, SetupError
from frontdesk.ports.codec import dumps, loads
from frontdesk.ports.mail import CODE_MARK
from frontdesk.testing import ManualClock
from tests.flows.support.shop import CLOTHES, DOUBLED, POLICY

HELLO = Mail("kim@example.com", "Hello", "Grüße\n.\nKim")


class Server:
    def __init__(self):
        self.envelopes, self.logins = [], []
        self.refusals, self.tokens = {}, []  # answers by command; the tokens that are good
        self.may_answer = threading.Event()
        self.may_answer.set()
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"smtp://127.0.0.1:{self.port}?from=help+desk@shop.example"

    async def handle_DATA(self, server, session, envelope):
        self.may_answer.wait(10)
        if "DATA" not in self.refusals:
            self.envelopes.append(envelope)
        return self.refusals.get("DATA", "250 OK")

    async def handle_MAIL(self, server, session, envelope, address, options):
        envelope.mail_from = None if "MAIL" in self.refusals else address
        return self.refusals.get("MAIL", "250 OK")

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.refusals.get("RCPT", "250 OK")

    async def auth_XOAUTH2(self, server, args):
        user, token = re.fullmatch("user=(.+)\1auth=Bearer (.+)\1\1", b64decode(args[1]).decode()).groups()
        self.logins.append((user, token))
        if token not in self.tokens:
            await server.challenge_auth('{"status": "401"}')
        return AuthResult(success=token in self.tokens, handled=False)

    def authenticate(self, server, session, envelope, mechanism, data):
        self.logins.append((data.login, data.password))
        return AuthResult(success=True)

    @property
    def messages(self):
        return [message_from_bytes(one.content, policy=policy.default) for one in self.envelopes]


@pytest.fixture
def server():
    made = Server()
    options = {"authenticator": made.authenticate, "auth_require_tls": False, "server_hostname": "localhost"}
    controller = Controller(made, "127.0.0.1", made.port, **options)
    controller.start()
    yield made
    controller.stop()


def test_no_reply_waits_for_the_mail_server(server, database_url):
    server.may_answer.clear()
    with Database(database_url) as db:
        reply = support_desk([CLOTHES], POLICY, db=db, mail=server.url).send(
            "s", "send a code, kim@example.com"
        )
        assert (reply.step, server.envelopes) == ("code", [])
        server.may_answer.set()
    [message] = server.messages
    assert (message["From"], message["To"]) == ("help+desk@shop.example", "kim@example.com")
    with Database(database_url) as db:
        desk = support_desk(None, POLICY, db=db, mail=server.url)
        assert desk.send("s", re.search(r"\d{8}", message.get_content())[0]).state["order"] == CLOTHES.id


@pytest.mark.parametrize(
    ("command", "status", "is_kept"),
    [
        ("DATA", 451, True),
        ("RCPT", 450, True),
        ("MAIL", 530, True),
        ("RCPT", 530, True),
        ("DATA", 554, False),
        ("RCPT", 550, False),
    ],
)
def test_a_mail_is_sent_once_by_a_later_process_unless_it_was_refused_for_good(
    server, database_url, caplog, command, status, is_kept
):
    clock, server.refusals = ManualClock(), {command: f"{status} No, kim@example.com"}
    with Database(database_url, clock=clock) as db:
        db.postbox(open_mailer(server.url)).post("key", HELLO, clock.now())
    assert f"{status})" in caplog.text
    assert ("given up" in caplog.text) != is_kept
    assert "kim@" not in caplog.text
    server.refusals = {}
    clock.advance(timedelta(seconds=5))
    with Database(database_url, clock=clock) as db:
        for _ in range(3):
            support_desk([CLOTHES], POLICY, db=db, mail=server.url).recover()
    with Database(database_url, clock=clock) as db:
        db.postbox(open_mailer(server.url)).post("key", HELLO, clock.now())
    assert [one.get_content().splitlines() for one in server.messages] == [HELLO.body.splitlines()] * is_kept


@pytest.mark.parametrize("how", ["post", "post_code"])
def test_a_mail_that_is_erased_as_it_falls_due_is_not_sent_and_holds_up_no_other(database, monkeypatch, how):
    clock, tried = ManualClock(), []

    class Down:
        blocking = False

        def send(self, key, mail):
            tried.append(mail.to)
            raise OSError

    def erasing(*stored):
        database.erase_customer(HELLO.to)
        return loads(*stored)

    box = postbox.SqlPostbox(database._backend, clock, Down())
    with monkeypatch.context() as patch:
        patch.setattr(postbox, "loads", erasing)  # between reading the mail and claiming it
        getattr(box, how)("first", HELLO, clock.now())
    clock.advance(timedelta(hours=1))
    box.post("second", evolve(HELLO, to="bo@example.com"), clock.now())
    assert tried == ["bo@example.com"]


@pytest.mark.parametrize(
    "subject",
    ["Hi\r\nBcc: eve@example.com", "=?utf-8?q?a=0ABcc:_eve@example.com?=", "Größe " * 30, "a b " * 40],
)
def test_a_subject_stays_text(server, subject):
    open_mailer(server.url).send("key", evolve(HELLO, subject=subject))
    [message] = server.messages
    assert (message["Subject"].split(), message["Bcc"]) == (subject.split(), None)
    assert server.envelopes[0].rcpt_tos == [HELLO.to]


@pytest.mark.parametrize(
    "to", ["kim@example.com, eve@example.com", "kim@example.com\nBcc: e@x.com", "<a@b.c>"]
)
def test_a_recipient_is_one_plain_address(server, to):
    with pytest.raises(MailError):
        open_mailer(server.url).send("key", evolve(HELLO, to=to))
    assert not server.envelopes


def test_an_international_address_and_a_login_reach_the_server(server):
    open_mailer(server.url.replace("//", "//desk:p%40ss@")).send("key", evolve(HELLO, to="jörg@example.com"))
    assert (server.logins, server.envelopes[0].rcpt_tos) == ([(b"desk", b"p@ss")], ["jörg@example.com"])


def test_a_domain_with_an_umlaut_is_sent_in_idna_at_both_ends(server):
    mailer = open_mailer(server.url.replace("shop.", "bücher."))
    mailer.send("key", evolve(HELLO, to="kim@straße.example"))
    [envelope] = server.envelopes
    assert envelope.mail_from == "help+desk@xn--bcher-kva.example"
    assert (envelope.rcpt_tos, envelope.content.isascii()) == (["kim@xn--strae-oqa.example"], True)


@pytest.fixture
def oauth_url(server):
    """The server's URL with a token endpoint, which knows one client."""
    numbers = iter(range(1, 100))

    class Endpoint(BaseHTTPRequestHandler):
        def do_POST(self):
            form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            client = {"grant_type": "client_credentials", "client_id": "app", "client_secret": "s3~cr+t"}
            is_known = form == client | {"scope": "https://outlook.office365.com/.default"}
            self.send_response(200 if is_known else 401)
            self.end_headers()
            if is_known:
                server.tokens.append(token := f"token{next(numbers)}")
                self.wfile.write(json.dumps({"access_token": token, "expires_in": 3599}).encode())

    with HTTPServer(("127.0.0.1", 0), Endpoint) as endpoint:
        threading.Thread(target=endpoint.serve_forever, args=(0.01,), daemon=True).start()
        url = server.url.replace("//", "//app:s3~cr%2Bt@")
        yield f"{url}&oauth=http://127.0.0.1:{endpoint.server_port}/tenant/oauth2/v2.0/token"
        endpoint.shutdown()


def test_a_token_is_kept_and_renewed_before_it_expires_or_once_it_is_refused(server, oauth_url, monkeypatch):
    mailer = open_mailer(oauth_url)
    for minutes in (0, 10, 55):
        monkeypatch.setattr(mail_module, "time", lambda minutes=minutes: 60 * minutes)
        mailer.send("key", HELLO)
    server.tokens.clear()
    with pytest.raises(MailError, match="535") as failure:
        mailer.send("key", HELLO)
    mailer.send("key", HELLO)
    assert server.logins == [("help+desk@shop.example", f"token{number}") for number in (1, 1, 2, 2, 3)]
    assert (failure.value.code, len(server.envelopes)) == ("not_sent", 4)


def test_a_wrong_client_secret_is_named_but_not_quoted(server, oauth_url):
    with pytest.raises(MailError, match=r"no token \(HTTPError 401") as failure:
        open_mailer(oauth_url.replace("s3~", "wrong")).send("key", HELLO)
    assert ("wrong" in str(failure.value), server.envelopes) == (False, [])


def test_beyond_loopback_nothing_is_sent_without_tls(server, monkeypatch):
    monkeypatch.setattr(mail_module, "_LOOPBACK", ())
    with pytest.raises(MailError, match="NotSupported"):
        open_mailer(server.url.replace("//", "//desk:secret@")).send("key", HELLO)
    with pytest.raises(MailError) as failure:
        open_mailer(server.url.replace("smtp:", "smtps:")).send("key", HELLO)
    assert isinstance(failure.value.__cause__, ssl.SSLError)
    assert (server.logins, server.envelopes) == ([], [])


@pytest.mark.parametrize(
    "url",
    [
        "smtp://u:secret@localhost",
        "smpt://u:secret@localhost:25?from=a@b.c",
        "smtp://u:secret@localhost:x?from=a@b.c",
        "smtp://u:secret@localhost?from=a@b.c&tls=off",
        "smtp://u:secret%C3%A4@localhost?from=a@b.c",
        "smtp://u:secret@localhost?from=a@b.c&oauth=http://login.example:80/token",
        "smtp://localhost?from=a@b.c&oauth=https://login.example/token",
        "",
    ],
)
def test_a_bad_url_is_refused_without_its_password(url):
    with pytest.raises(SetupError) as failure:
        open_mailer(url)
    assert "secret" not in str(failure.value)


def test_a_folder_holds_the_mail_when_the_reply_comes(tmp_path):
    support_desk([CLOTHES], POLICY, mail=tmp_path / "out").send("s", "send me a code, kim@example.com")
    [path] = (tmp_path / "out").iterdir()
    assert (path.suffix, message_from_bytes(path.read_bytes())["To"]) == (".eml", "kim@example.com")


def test_the_index_follows_a_changed_email(database):
    database.orders.load([CLOTHES, DOUBLED, evolve(DOUBLED, id="KS-9", email="")])
    database.orders.load([evolve(DOUBLED, email="Lee@example.com")])
    found = [database.orders.by_email(one) for one in ("KIM@example.com ", "lee@example.com", "")]
    assert [[one.id for one in orders] for orders in found] == [[CLOTHES.id], [DOUBLED.id], []]


def test_orders_stored_in_format_1_are_indexed_by_the_upgrade(database_url, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(schema, "MIGRATIONS", schema.MIGRATIONS[:1])
        with Database(database_url) as old, old.transaction() as sql:
            rows = [(order_key(one.id), dumps(one)) for one in (CLOTHES, DOUBLED)]
            sql.run_each("INSERT INTO desk_orders VALUES (?, ?)", rows)
    monkeypatch.setattr(order_emails, "_BATCH", 1)
    with Database(database_url) as db:
        assert db.orders.by_email("kim@example.com") == [DOUBLED, CLOTHES]


def test_a_copy_of_the_database_cannot_tell_which_code_is_right(tmp_path):
    mailbox = tmp_path / "mail"
    with Database(tmp_path / "desk.db") as db:
        postbox = db.postbox(open_mailer(mailbox))
        postbox.post_code("k", Mail("ada@example.com", "Code", f"<{CODE_MARK}>"), ManualClock().now())
        [code] = re.findall(r"<(\d{8})>", next(mailbox.iterdir()).read_text())
        assert postbox.is_code("k", "ada@example.com", code)
    with Database((tmp_path / "desk.db").rename(tmp_path / "copy.db")) as copy:
        assert not copy.postbox(open_mailer(mailbox)).is_code("k", "ada@example.com", code)

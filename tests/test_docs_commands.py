"""The first commands of every page succeed, in a new folder with the sample files.

One that needs a provider's account, or is slow, is only parsed. A server stops where it would wait.
"""

import io
import re
import shlex
from pathlib import Path
from shutil import copy, copytree
from unittest.mock import patch

import pytest

from frontdesk import Database
from frontdesk.adapters.cli.main import _parser, main
from frontdesk.adapters.files import load_orders
from frontdesk.adapters.http.server import listen
from frontdesk.adapters.process.system import RandomIdentifiers
from tests.adapters.database.shop import open_return
from tests.test_docs import PAGES, blocks, name

ONLY_PARSED = {"--model", "--decisions", "--payments", "--webhook", "deliver", "eval"}
NEEDS_NO_RECORDS = {"add", "load", "chat", "serve"}
ORDERS = """\
order_id,email,currency,placed,name,quantity,unit_price,payment_id,payment_kind,payment_amount,payment_method,payment_status
1001,ada@example.com,USD,2027-07-01,Lamp,1,40.00,C1,charge,40.00,visa 4242,succeeded
"""


def first_commands(page):
    block = next((block for block in blocks(page, "sh") if re.search("^frontdesk ", block, re.M)), "")
    return [shlex.split(line, comments=True) for line in block.replace("\\\n", "").splitlines()]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    assert main(["init", str(folder)]) == 0
    (folder / "orders.csv").write_text(ORDERS)
    return folder


@pytest.fixture(autouse=True)
def new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FRONTDESK_DB", raising=False)
    monkeypatch.setattr("frontdesk.adapters.http.server.listen", lambda *_: listen("127.0.0.1", 0))
    with patch("frontdesk.adapters.http.server.serve"), patch("frontdesk.adapters.cli.mcp.create_server"):
        yield


def supply(word, samples):
    """A scenario or a policy of the reader's own is a copy of the sample."""
    if re.fullmatch(r"[\w.]+\.toml", word) and not Path(word).exists():
        copy(samples / ("scenario.toml" if word.endswith("scenario.toml") else "policy.toml"), word)


def open_shop(path, samples):
    """A page for staff takes it that a desk has been running. Its return has the id that the manual shows."""

    class Ids(RandomIdentifiers):
        def number(self, digits):
            return int("123456789"[:digits])

    with Database(path, ids=Ids()) as db:
        db.orders.load(load_orders(samples / "orders.json"))
        open_return(db, review_reasons=["too_small"])


@pytest.mark.parametrize("page", list(filter(first_commands, PAGES)), ids=name)
def test_the_first_commands_of_a_page_succeed(page, samples, monkeypatch):
    commands = list(filter(None, first_commands(page)))
    if not any("init" in command for command in commands):
        copytree(samples, ".", dirs_exist_ok=True)
    for program, *words in commands:
        if program == "cd":
            monkeypatch.chdir(*words)
        elif program == "export" and words[0].startswith("FRONTDESK_DB="):
            monkeypatch.setenv("FRONTDESK_DB", "desk.db")
        elif program == "frontdesk":
            args = _parser(words[0]).parse_args(words)
            if ONLY_PARSED & {word.partition("=")[0] for word in words}:
                continue
            for word in words:
                supply(word, samples)
            if (
                getattr(args, "db", None)
                and NEEDS_NO_RECORDS.isdisjoint(words[:2])
                and not Path(args.db).exists()
            ):
                open_shop(args.db, samples)
            monkeypatch.setattr("sys.stdin", io.StringIO("a long enough password\n"))
            assert main(words) == 0, shlex.join(words)

"""`frontdesk chat`, as a process, on a disk that really is full and a file that it really cannot write."""

import json
import os
import resource
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from frontdesk import Database, support_desk
from frontdesk.adapters.database import store
from tests.adapters.http.service import serving

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's tmpfs, prlimit or setpriv")

CHAT = [Path(sys.executable).with_name("frontdesk"), "chat", "support", "--jsonl", "--db"]
YES = {"session": "ada", "text": "yes", "id": "the yes"}
PAGE = 4096
# Root may write any file, unless it gives that right up.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


class SmallDisk:
    """A tmpfs, and a file that takes up its room."""

    def __init__(self, folder):
        self._filler = folder / "filler"

    def leave(self, room, process):
        self.clear(process)
        free = os.statvfs(self._filler)
        self._filler.write_bytes(bytes(free.f_bavail * free.f_frsize - room))

    def clear(self, process):
        self._filler.write_bytes(b"")


class FileLimit:
    """Where mounting is not allowed, the kernel refuses to let the database's log grow."""

    def __init__(self, folder):
        self._log = folder / "desk.db-wal"

    def leave(self, room, process):
        self._limit(self._log.stat().st_size + room, process)

    def clear(self, process):
        self._limit(resource.getrlimit(resource.RLIMIT_FSIZE)[0], process)

    def _limit(self, size, process):
        resource.prlimit(
            process.pid, resource.RLIMIT_FSIZE, (size, resource.getrlimit(resource.RLIMIT_FSIZE)[1])
        )


@pytest.fixture
def disk(tmp_path):
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", tmp_path], capture_output=True
    ).returncode:
        yield FileLimit(tmp_path)
    else:
        yield SmallDisk(tmp_path)
        subprocess.run(["umount", tmp_path], check=True)


@pytest.fixture
def quoted(tmp_path):
    """A database in which Ada has been quoted a refund."""
    with Database(tmp_path / "desk.db") as db:
        desk = support_desk(db=db)
        desk.send("ada", "order TR-1001, ada@example.com")
        assert desk.send("ada", "return the jacket, too big").step == "approval"
    return tmp_path / "desk.db"


@contextmanager
def chatting(path):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*CHAT, path], text=True, **pipes) as process:

        def say(message):
            print(json.dumps(message), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield process, say
        assert "Traceback" not in process.communicate()[1]


def assert_refunded_once(path, reply):
    with Database(path) as db:
        (refund,) = db.staff.returns()
        history = db.sessions.show("support", "ada")
    assert [(one["id"], one["amount"]) for one in reply["outcomes"]] == [(refund.id, "289.00")]
    assert [entry.subject for entry in history.trail] == [refund.id]
    assert len(history.transcript) == 3
    assert not history.record.pending


def test_a_disk_that_fills_at_each_write_of_a_refund_says_so_and_pays_once(disk, quoted):
    stages = []
    with chatting(quoted) as (process, say), Database(quoted) as db:
        say({"session": "another", "text": "Hi"})
        for _ in range(100):
            disk.leave(PAGE, process)  # a page more each time, as what a failed write took is used again
            if (reply := say(YES)).get("outcomes"):
                break
            assert reply.get("pending") or (str(quoted) in reply["error"] and "room" in reply["error"])
            stages.append((db.store.load("support", "ada").pending, len(db.staff.returns())))
        disk.clear(process)
        assert say(YES) == reply
    # It failed to save the intent, then the refund, then the result.
    assert list(dict.fromkeys(stages)) == [(False, 0), (True, 0), (True, 1)]
    assert_refunded_once(quoted, reply)


def test_the_health_check_fails_for_as_long_as_the_disk_is_too_full_for_a_turn(disk, quoted, monkeypatch):
    monkeypatch.setattr(store, "PROBE_SECONDS", 0)
    this_process = SimpleNamespace(pid=os.getpid())
    with Database(quoted) as db:
        client = serving(support_desk(db=db))
        session = client.start("support")
        assert client.get("/health").status_code == 200
        try:
            disk.leave(2 * PAGE, this_process)  # room for the smallest of writes
            turns = [client.say(session, "Hi").status_code for _ in range(3)]
            checks = [client.get("/health").status_code for _ in range(3)]
        finally:
            disk.clear(this_process)
        assert (turns[-1], checks) == (503, [503] * 3)
        assert client.get("/health").status_code == client.say(session, "Hi").status_code == 200


def test_a_read_only_database_says_so_and_keeps_the_quote(quoted):
    before = quoted.read_bytes()
    quoted.chmod(0o444)
    done = subprocess.run([*AS_A_USER, *CHAT, quoted], input=json.dumps(YES), capture_output=True, text=True)
    refused = json.loads(done.stdout)
    assert refused["code"] == "database_read_only"
    assert f"{quoted} cannot be written to" in refused["error"]
    assert quoted.read_bytes() == before

    for file in quoted.parent.glob("desk.db*"):  # SQLite gave its log the same permissions
        file.chmod(0o644)
    with Database(quoted) as db:
        reply = support_desk(db=db).send("ada", YES["text"], YES["id"])
    assert_refunded_once(quoted, reply.as_dict())


def test_a_read_only_folder_is_named_as_the_cause(tmp_path):
    tmp_path.chmod(0o555)
    done = subprocess.run([*AS_A_USER, *CHAT, tmp_path / "desk.db"], input="", capture_output=True, text=True)
    tmp_path.chmod(0o755)
    assert done.returncode == 1
    assert done.stderr.endswith("Check its permissions (its folder is read-only).\n")

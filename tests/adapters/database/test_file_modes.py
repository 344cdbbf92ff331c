import os

import pytest

from frontdesk import Database, support_desk


@pytest.fixture(autouse=True)
def _usual_umask():
    earlier = os.umask(0o022)
    yield
    os.umask(earlier)


def modes(folder):
    return {path.name: path.stat().st_mode & 0o777 for path in folder.iterdir()}


def test_new_files_are_their_owners_alone(tmp_path):
    with Database(tmp_path / "desk.db") as db:
        support_desk(db=db, mail=tmp_path / "mail").send("s", "send me a code, ada@example.com")
        files = {f"desk.db{suffix}": 0o600 for suffix in ("", "-wal", "-shm", "-key")}
        assert modes(tmp_path) == files | {"mail": 0o700}
    assert list(modes(tmp_path / "mail").values()) == [0o600]


@pytest.mark.parametrize(("found", "left"), [(0o644, 0o600), (0o664, 0o660)])
def test_a_file_that_anyone_could_read_is_closed_to_them(tmp_path, found, left):
    Database(tmp_path / "desk.db").close()
    (tmp_path / "desk.db").chmod(found)
    with Database(tmp_path / "desk.db") as db:
        db.lockouts.key()
        assert list(modes(tmp_path).values()) == [left] * 4

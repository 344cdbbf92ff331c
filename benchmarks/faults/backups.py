"""Backing a database up with its own tools, as the manual says to, and restoring it in place."""

import sqlite3
import subprocess
from contextlib import closing, contextmanager
from urllib.parse import parse_qs, urlsplit

from tests.databases import find_binaries


@contextmanager
def forgotten(url):
    """Back the database up, and restore that backup when the block ends."""
    if url.startswith("postgresql://"):
        options = parse_qs(urlsplit(url).query).get("options", ["public"])[0]
        dump = _run("pg_dump", "--clean", "--if-exists", f"--schema={options.rpartition('=')[2]}", url)
        yield
        _run("psql", "--set=ON_ERROR_STOP=1", "--single-transaction", "--file=-", url, script=dump)
        return
    with closing(sqlite3.connect(":memory:")) as backup, closing(sqlite3.connect(url)) as live:
        live.backup(backup)
        yield
        backup.backup(live)


def _run(program, *arguments, script=None):
    command = [folder / program if (folder := find_binaries()) else program, *arguments]
    return subprocess.run(command, input=script, stdout=subprocess.PIPE, check=True).stdout

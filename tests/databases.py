"""A pytest plugin: the fixtures `database_url` and `database` run a test on SQLite and on PostgreSQL.

The server is the one that FRONTDESK_TEST_POSTGRES names, else a throwaway one on loopback. With neither, its
tests are left out and the summary says so; with FRONTDESK_TEST_ALL=1 they fail instead.
"""

import os
import secrets
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.needs import Need


def find_binaries():
    """The folder of PostgreSQL's server programs, or None."""
    if on_path := shutil.which("initdb"):
        return Path(on_path).resolve().parent
    installed = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    return max((found.parent for found in installed), key=lambda bin: float(bin.parent.name), default=None)


def find_pgbouncer():
    return shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class PostgresServer:
    """A throwaway server on loopback: `with PostgresServer() as server: Database(server.url)`.

    Unless it is `durable` it never syncs to disk, which only a crash of the whole machine would show.
    """

    def __init__(self, *, durable=False):
        self._binaries = find_binaries()
        if self._binaries is None:
            raise RuntimeError("PostgreSQL's initdb is neither on PATH nor under /usr/lib/postgresql.")
        self._durable = durable
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self._password = secrets.token_hex(8)
        self.port = free_port()
        self.url = f"postgresql://desk:{self._password}@127.0.0.1:{self.port}/postgres"

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="frontdesk-postgres-"))
        try:
            self._create()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log=log")

    def stop(self, mode="immediate"):
        """By default as in a crash, so that the next start replays the log. "fast" is an orderly stop."""
        if (self._folder / "data/postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    def restart(self, mode="immediate"):
        self.stop(mode)
        self.start()

    def _create(self):
        (self._folder / "password").write_text(self._password)
        if self._user:
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, self._user)
        login = ("--username=desk", "--pwfile=password", "--auth=md5")  # SCRAM is slow by design
        self._run("initdb", *login, "--encoding=UTF8", "--no-locale", "--no-sync")
        with (self._folder / "data/postgresql.conf").open("a") as settings:
            settings.write(f"listen_addresses='127.0.0.1'\nport={self.port}\nunix_socket_directories=''\n")
            settings.write(f"fsync={'on' if self._durable else 'off'}\n")

    def _run(self, program, *arguments):
        command = [self._binaries / program, *arguments, f"--pgdata={self._folder / 'data'}"]
        done = subprocess.run(command, cwd=self._folder, user=self._user, capture_output=True, text=True)
        if done.returncode:
            log = self._folder / "log"
            raise RuntimeError(f"{program} failed: {done.stderr}{log.read_text() if log.exists() else ''}")


@contextmanager
def own_schema(server_url):
    """A URL whose tables are in a new schema, which is dropped afterwards."""
    import psycopg

    schema = f"test_{secrets.token_hex(8)}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
        try:
            yield f"{server_url}{'&' if '?' in server_url else '?'}options=-csearch_path%3D{schema}"
        finally:
            connection.execute(f"DROP SCHEMA {schema} CASCADE")


@contextmanager
def pgbouncer(url, connections):
    """The URL of a throwaway PgBouncer on loopback, in transaction mode, before a URL from `own_schema`."""
    import psycopg

    if not find_pgbouncer():
        pytest.fail("The PgBouncer tests must run, but it is not installed.", pytrace=False)
    with psycopg.connect(url) as direct:
        info, (schema,) = direct.info, direct.execute("SELECT current_schema()").fetchone()
        server = f"host={info.host} port={info.port} dbname={info.dbname} user={info.user}"
        server += f" password='{info.password}'" if info.password else ""
    port, password = free_port(), secrets.token_hex(8)
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory(prefix="frontdesk-pgbouncer-") as folder:
        Path(folder, "users").write_text(f'"desk" "{password}"\n')
        Path(folder, "pgbouncer.ini").write_text(
            f"[databases]\ndesk = {server} connect_query='SET search_path = {schema}'\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = md5\nauth_file = users\npool_mode = transaction\n"
            f"default_pool_size = {connections}\n"
        )
        if user:
            shutil.chown(folder, user)
        with subprocess.Popen([find_pgbouncer(), "-q", "pgbouncer.ini"], cwd=folder, user=user) as process:
            try:
                deadline = time.monotonic() + 30
                while not _listens(port):
                    assert process.poll() is None and time.monotonic() < deadline, "PgBouncer did not start."
                    time.sleep(0.01)
                yield f"postgresql://desk:{password}@127.0.0.1:{port}/desk"
            finally:
                process.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="session")
def postgres_server_url():
    if lack := _lack():
        pytest.fail(f"The PostgreSQL tests must run, but {lack}.", pytrace=False)
    if given := os.environ.get("FRONTDESK_TEST_POSTGRES"):
        yield given
    else:
        with PostgresServer() as server:
            yield server.url


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)])
def database_url(request, tmp_path):
    """Where an empty database of this test's own is. Other processes can open it too."""
    if request.param == "sqlite":
        yield str(tmp_path / "desk.db")
    else:
        with own_schema(request.getfixturevalue("postgres_server_url")) as url:
            yield url


@pytest.fixture
def database(database_url):
    from frontdesk.adapters.database import Database

    with Database(database_url) as opened:
        yield opened


def pytest_configure(config):
    config.pluginmanager.register(Need("postgres", "on PostgreSQL", _lack()))
    lack = None if find_pgbouncer() else "it is not installed"
    config.pluginmanager.register(Need("pgbouncer", "behind PgBouncer", lack))


def _lack():
    if not (find_spec("psycopg") and find_spec("psycopg_pool")):
        return "the extra frontdesk[postgres] is not installed"
    if not (os.environ.get("FRONTDESK_TEST_POSTGRES") or find_binaries()):
        return "no server is installed and FRONTDESK_TEST_POSTGRES names none"
    return None


def dump(db):
    """Every row of every table, as text by the table's name."""
    with db.transaction() as sql:
        is_sqlite = "sqlite_master" in db._backend.dialect["has_table"]
        tables = sql.rows(
            "SELECT name FROM sqlite_master WHERE type = 'table'"
            if is_sqlite
            else "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
        )
        return {table: str(sql.rows(f"SELECT * FROM {table}")) for (table,) in tables}


def tables_holding(db, *texts):
    found = ((table, text, rows) for table, rows in dump(db).items() for text in texts)
    return sorted((table, text) for table, text, rows in found if text.casefold() in rows.casefold())


def restore(database_url, fixture, version, changes=""):
    """The fixture's rows, in the tables of the format that it was written in."""
    from frontdesk.adapters.database.database import _connect
    from frontdesk.adapters.database.schema import MIGRATIONS

    with closing(sqlite3.connect(":memory:")) as old, closing(_connect(database_url, True)) as backend:
        old.executescript((Path(__file__).parent / fixture).read_text(encoding="utf-8"))
        old.executescript(changes)
        with backend.write("schema") as sql:
            for statement in "\n\n".join(MIGRATIONS[:version]).format_map(backend.dialect).split("\n\n"):
                if statement.strip():
                    sql.run(statement)
            for (table,) in old.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
                columns = [
                    (name, key and kind == "INTEGER")
                    for _, name, kind, _, _, key in old.execute(f"PRAGMA table_info({table})")
                ]
                names = ", ".join(name for name, is_key in columns if not (is_key and name == "seq"))
                marks = ", ".join("?" * len(names.split()))
                rows = old.execute(f"SELECT {names} FROM {table}").fetchall()
                sql.run_each(f"INSERT INTO {table} ({names}) VALUES ({marks})", rows)

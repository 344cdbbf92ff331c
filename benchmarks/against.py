"""One worker's speed beside another checkout's: `python -m benchmarks.against CHECKOUT`, in Markdown.

The two servers are loaded by turns, a second at a time, so that noise falls on both alike. It needs Linux.
"""

import asyncio
import os
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.load import SERVE, empty, flat_out, milliseconds, print_row, serving
from tests.databases import PostgresServer

ROUNDS = 10


class Side:
    def __init__(self, stack: ExitStack, checkout: Path, url: str) -> None:
        pid = Path(stack.enter_context(TemporaryDirectory()), "pid")
        start = f"import os, sys; sys.path.insert(0, {str(checkout.resolve() / 'src')!r})"
        program = f"{start}; print(os.getpid(), file=open({str(pid)!r}, 'w'), flush=True); {SERVE}"
        self._port = stack.enter_context(serving(url, program=program))
        self._stat = Path("/proc", pid.read_text().strip(), "stat")
        self.turns, self.seconds, self.cpu = 0, 0.0, 0.0
        asyncio.run(flat_out(self._port, 1))  # until it is warm

    def load(self) -> None:
        started, spent = perf_counter(), self._spent()
        self.turns += len(asyncio.run(flat_out(self._port, 1)))
        self.seconds += perf_counter() - started
        self.cpu += self._spent() - spent

    def _spent(self) -> float:
        user, system = self._stat.read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def main(other: Path) -> None:
    if not (other / "src/frontdesk").is_dir():
        sys.exit(f"{other} is not a checkout of frontdesk.")
    print_row("Database", "Checkout", "Turns a second", "The worker's CPU for a turn", header=True)
    with PostgresServer(durable=True) as postgres:
        for database in ("SQLite", "PostgreSQL"):
            with ExitStack() as stack:
                sides = {
                    name: Side(stack, checkout, stack.enter_context(empty(database, postgres)))
                    for name, checkout in (("The other", other), ("This", Path(__file__).parent.parent))
                }
                for side in [*sides.values()] * ROUNDS:
                    side.load()
            for name, side in sides.items():
                rate = f"{side.turns / side.seconds:,.0f}"
                print_row(database, name, rate, milliseconds(side.cpu / side.turns))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

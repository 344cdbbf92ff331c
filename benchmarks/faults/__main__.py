"""Crash workers and databases under many conversations, audit the tables, and print a Markdown table.

    .venv/bin/python -m benchmarks.faults

It starts a PostgreSQL server of its own, and exits 1 on any violation.
"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.faults.audit import Books, audit
from benchmarks.faults.storm import storm
from benchmarks.faults.worker import Point
from tests.databases import PostgresServer

_KILLS = {
    Point.IDLE: "while idle or starting",
    Point.READING: "while reading and deciding",
    Point.INTENT_SAVED: "after the intent was saved",
    Point.PORT_WRITING: "inside the port's transaction",
    Point.PORT_COMMITTED: "after the port's commit, before the result",
    Point.BETWEEN_REQUESTS: "between two requests of a plan",
    Point.REPLY_SAVED: "after the reply was saved, before it was sent",
}
_COUNTS = {
    "restarts": "Database restarts",
    "errors": "Messages that met a database error, and were sent again",
    "swept": "Effects settled by a sweep during the run",
    "recovered": "Effects settled by `frontdesk recover` at the end",
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--conversations", type=int, default=2000, help="on each database (%(default)s)")
    parser.add_argument("--restarts", type=int, default=20, help="of each database (%(default)s)")
    parser.add_argument("--struck", type=float, default=0.25, help="the share that meets kills (%(default)s)")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    sqlite, violations = _column(args)
    with PostgresServer(durable=True) as server:
        postgres, more = _column(args, server.url, server.restart)
    print("| | SQLite | PostgreSQL |\n|---|--:|--:|")
    for row in sqlite:
        print(f"| {row} | {sqlite[row]:,} | {postgres[row]:,} |")
    for violation in violations + more:
        print(violation, file=sys.stderr)
    return 1 if violations or more else 0


def _column(
    args: argparse.Namespace, url: str | None = None, restart: Callable[[], None] | None = None
) -> tuple[dict[str, int], list[str]]:
    with TemporaryDirectory(prefix="frontdesk-faults-") as name:
        folder = Path(name)
        url = url or str(folder / "desk.db")
        report = storm(url, folder, **vars(args), restart=restart)
        books = Books(url)
    found = audit(books, report.parties, report.acknowledged)
    column = {
        "Conversations": len(books.sessions),
        "Replies acknowledged": len(report.acknowledged),
        "Refunds, exchanges, bookings and tickets": len(books.outcomes),
        "Requests in agreed plans": sum(party.due.total() for party in report.parties if party.has_a_plan),
        **{f"Kills {when}": report.kills[point] for point, when in _KILLS.items()},
        **{row: report.counts[name] for name, row in _COUNTS.items()},
        **{f"**{kind}**": len(cases) for kind, cases in found.items()},
    }
    return column, [f"{kind}: {case}" for kind, cases in found.items() for case in cases]


if __name__ == "__main__":
    sys.exit(main())

"""frontdesk against LangGraph. The contract runs first, then each row named, or all. It prints Markdown."""

import argparse
import logging
import os
import platform
import sqlite3
import sys
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import contract
from benchmarks.report import Target, table
from benchmarks.rows import domain, mishaps, shares, startup, storage, tokens, turns

Row = Callable[[Path], Iterator[str | Target]]
ROWS: dict[str, Row] = {
    "memory": turns.in_memory,
    "sqlite": turns.on_sqlite,
    "shares": shares.run,
    "bytes": storage.run,
    "start": startup.run,
    "mishaps": mishaps.run,
    "domain": domain.run,
    "tokens": tokens.run,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument(
        "--folder", type=Path, default=Path(), help="on the disk to measure (default: the current one)"
    )
    args = parser.parse_args()
    if unknown := [name for name in args.rows if name not in ROWS]:
        parser.error(f"There is no row {unknown[0]!r}. There are: {', '.join(ROWS)}.")
    if not args.folder.is_dir():
        parser.error(f"There is no folder {args.folder}.")
    logging.getLogger("frontdesk").setLevel(logging.ERROR)  # the script has one answer that is refused

    found: list[str | Target] = []
    for name, row in {"contract": contract.run, **{name: ROWS[name] for name in args.rows or ROWS}}.items():
        print(f"{name}...", file=sys.stderr, flush=True)
        # Not the system's temporary folder, which may be in memory, where a commit costs nothing.
        with TemporaryDirectory(prefix=".bench-", dir=args.folder) as folder:
            found += row(Path(folder).resolve())
    passed, *sections = (one for one in found if isinstance(one, str))
    summary = _summary([one for one in found if isinstance(one, Target)])
    print(*summary, _versions(), passed, *sections, sep="\n\n")


def _summary(targets: list[Target]) -> list[str]:
    rows = [(one.what, one.measured, one.wanted, "met" if one.is_met else "missed") for one in targets]
    return ["### Summary", table(("", "frontdesk", "Target", ""), rows)] if rows else []


def _versions() -> str:
    packages = ", ".join(f"{name} {version(name)}" for name in ("langgraph", "langgraph-checkpoint-sqlite"))
    return (
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, {packages}; "
        f"{platform.system()} on {os.cpu_count()} cores."
    )


if __name__ == "__main__":
    main()

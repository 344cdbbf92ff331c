"""The cost of `frontdesk export refunds`: `python -m benchmarks.export [REFUNDS ...]`, in Markdown."""

import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from sqlite3 import connect
from tempfile import TemporaryDirectory

from benchmarks.load import print_row

_FILL = """
import sys
from benchmarks.console import Database, ManualClock, fill, support_desk
with Database(sys.argv[1], clock=(clock := ManualClock())) as db:
    fill(db, support_desk(db=db, clock=clock), int(sys.argv[2]))
"""


def export(database: Path, output: Path, count: int) -> tuple[str, str]:
    """Its processor time, start-up included, and its peak memory."""
    command = [sys.executable, "-m", "frontdesk", "export", "refunds", f"--db={database}", f"-o{output}"]
    _, status, used = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
    with output.open("rb") as lines:
        if status or sum(1 for _ in lines) < count:
            sys.exit("The export is not whole.")
    return f"{used.ru_utime + used.ru_stime:.1f} s", f"{used.ru_maxrss / 1024:.0f} MiB"


def main(counts: list[int]) -> None:
    print_row("Refunds", "Orders that show a return", "Format", "CPU", "Peak memory", header=True)
    for count in counts:
        with TemporaryDirectory() as folder:
            database = Path(folder, "desk.db")
            # In another process, since a child's peak memory starts from its parent's.
            subprocess.run([sys.executable, "-c", _FILL, database, str(count)], check=True)
            for form in ("csv", "jsonl"):
                print_row(f"{count:,}", "None", form, *export(database, Path(folder, f"out.{form}"), count))
            if count > counts[0]:
                continue  # the next row takes ten times as long
            with closing(connect(database)) as connection, connection:
                connection.execute(
                    """UPDATE desk_orders SET body = REPLACE(body, '"returned":0', '"returned":1')"""
                )
            print_row(f"{count:,}", "All", "csv", *export(database, Path(folder, "out.csv"), count))


if __name__ == "__main__":
    main([int(count) for count in sys.argv[1:]] or [10_000, 100_000])

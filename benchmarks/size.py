"""How the work grows with a shop's data: `python -m benchmarks.size [TABLE ...]`, in Markdown."""

import gc
import json
import os
import subprocess
import sys
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

from benchmarks.growth import CASES, TURNS, Work
from frontdesk import hotel_desk
from frontdesk.adapters.files import load_tariff, sample
from frontdesk.domain import Criteria, Hotel, Money, Stay, search_hotels
from frontdesk.testing import ManualClock

ORDERS = (10_000, 50_000, 100_000)
HOTELS = 10_000


def write_orders(path: Path, count: int) -> None:
    """One at a time: a child's peak memory is never reported as less than its parent's."""
    model = json.loads(sample("orders.json").read_text(encoding="utf-8"))[0]
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            file.write(("," if number else "[") + json.dumps(model | {"id": f"TR-{number + 100_000}"}) + "\n")
        file.write("]")


def start_and_verify(orders: Path) -> tuple[float, int]:
    """Seconds and peak MiB of a process that starts on that file and verifies one order."""
    command = [str(Path(sys.executable).with_name("frontdesk")), "chat", "support", "--jsonl"]
    command += ["--orders", str(orders), "--db", str(orders.with_suffix(".sqlite"))]
    command += ["--policy", str(sample("policy.toml"))]
    message = {"session": str(perf_counter()), "text": "order TR-100007, ada@example.com"}
    started = perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdin and process.stdout
        process.stdin.write(json.dumps(message) + "\n")
        process.stdin.close()
        assert json.loads(process.stdout.read())["step"] == "triage"
        usage = os.wait4(process.pid, 0)[2]
    return perf_counter() - started, usage.ru_maxrss // 1024


def orders() -> None:
    print("| Orders | First start | Peak memory | Later starts | Peak memory |\n|---:|---:|---:|---:|---:|")
    for count in ORDERS:
        with TemporaryDirectory() as folder:
            write_orders(path := Path(folder, "orders.json"), count)
            first, later = start_and_verify(path), start_and_verify(path)
        print(f"| {count:,} | {first[0]:.1f} s | {first[1]} MiB | {later[0]:.2f} s | {later[1]} MiB |")


def milliseconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(21):
        started = perf_counter()
        work()
        times.append(perf_counter() - started)
    return median(times) * 1000


def hotels() -> None:
    random, tariff = Random(1), load_tariff(sample("tariff.toml"))
    catalog = tuple(
        Hotel(
            f"Hotel {n}", Money(random.randrange(5000, 40000), "USD"), ("suite",), ("free wifi",), Decimal(3)
        )
        for n in range(HOTELS)
    )
    week = Stay(date(2027, 8, 3), date(2027, 8, 10))
    criteria = Criteria(week, "suite", max_nightly=Money.of(9000, "USD"), amenities=("free wifi",))
    assert len(search_hotels(catalog, criteria, tariff)) == HOTELS
    desk = hotel_desk(catalog, tariff, clock=ManualClock())
    desk.send("guest", "A suite from Aug 3 to Aug 10, under $9000 a night, with wifi, any distance")
    assert desk.send("guest", "search").step == "results"
    print(f"\n| A week at {HOTELS:,} hotels, all of which match | Median of 21 |\n|---|---:|")
    print(f"| `search_hotels` | {milliseconds(lambda: search_hotels(catalog, criteria, tariff)):.0f} ms |")
    print(
        f"| The turn that shows the first ten | {milliseconds(lambda: desk.send('guest', 'search')):.0f} ms |"
    )


def cpu_milliseconds(work: Work) -> float:
    gc.collect()
    started = process_time()
    work()
    return (process_time() - started) * 1000


def growth() -> None:
    print("\n| Work | Size | CPU time | At ten times the size | Ratio |\n|---|---:|---:|---:|---:|")
    for name, size, prepare in CASES:
        runs = 3 if size < 10_000 else 1
        usual, large = (min(cpu_milliseconds(prepare(n)) for _ in range(runs)) for n in (size, 10 * size))
        print(f"| {name} | {size:,} | {usual:,.1f} ms | {large:,.1f} ms | {large / usual:.1f} |", flush=True)


def turns() -> None:
    print("\n| A support turn, in CPU time | 20 lines | 200 lines | 2,000 lines |\n|---|---:|---:|---:|")
    for name, prepare in TURNS.items():
        taken = (min(cpu_milliseconds(prepare(lines)) for _ in range(3)) for lines in (20, 200, 2000))
        print(f"| {name} | {' | '.join(f'{time:,.0f} ms' for time in taken)} |", flush=True)


if __name__ == "__main__":
    tables = {table.__name__: table for table in (orders, hotels, growth, turns)}
    if not tables.keys() >= set(sys.argv[1:]):
        sys.exit(f"The tables are: {', '.join(tables)}.")
    for name in sys.argv[1:] or tables:
        tables[name]()

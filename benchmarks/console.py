"""The console's routes with many returns: `python -m benchmarks.console [RETURNS [DATABASE]]`, in Markdown.

Each return has its own order, and an entry in the trail within the overview's 30 days. A third are in review,
a third await their goods and a third are refunded, of which one in ten has a failed payment. There are as
many tickets, the newest tenth of them open, and 60 customers wait. The rows are copies of real ones.
"""

import sys
from datetime import timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time, sleep

from attrs import evolve
from starlette.testclient import TestClient

from frontdesk import Database, support_desk
from frontdesk.adapters.database.order_emails import index_emails
from frontdesk.adapters.database.payouts import pay_out
from frontdesk.adapters.database.sql import micros
from frontdesk.adapters.http import create_app
from frontdesk.adapters.http.console.lists import _cursor
from frontdesk.domain.return_life import Return
from frontdesk.domain.words import order_key
from frontdesk.flows.engine.engine import Engine
from frontdesk.ports.codec import dumps, loads
from frontdesk.testing import ManualClock

STATUSES = ("in_review", "authorised", "refunded")
RUNS = 5  # the median is given


def fill(db: Database, desk: Engine, count: int) -> None:
    for text in ("TR-1001, ada@example.com", "The jacket is too small", "yes"):
        desk.send("model", text)
    (model,), now = db.staff.returns(), desk.clock.now()
    for number in range(60):
        desk.send(f"waits {number}", "I want a person")
    ticket = dumps(db.staff.tickets()[0]).replace('"kind":"person"', '"kind":"wrong_amount"')
    bodies = [dumps(evolve(model, status=status)) for status in STATUSES]
    with db.transaction() as sql:
        order = sql.value("SELECT body FROM desk_orders WHERE order_key = 'tr1001'")
        baseline = sql.value("SELECT baseline FROM desk_returns")
        orders, returns, entries, tickets = [], [], [], []
        for number in range(count):
            rma, name, status = f"RMA-{number:07}", f"B-{number}", STATUSES[number % 3]
            body = bodies[number % 3].replace(model.id, rma).replace("TR-1001", name)
            at = micros(now - timedelta(days=29) * (1 - number / count))
            orders.append((order_key(name), order.replace("TR-1001", name).replace("ada@", f"c{number}@")))
            returns.append((rma, order_key(name), status, baseline, body))
            entries.append((rma, at, f"refund.{status}", rma))
            tickets.append((f"ESC-{number:07}", name if number > count * 0.9 else None, ticket))
            if status == "refunded":
                pay_out(sql, loads(body, Return))
        sql.run("UPDATE desk_payouts SET status = 'failed' WHERE seq % 10 = 0")
        sql.run_each("INSERT INTO desk_tickets (id, open_topic, body) VALUES (?, ?, ?)", tickets)
        sql.run_each("INSERT INTO desk_orders VALUES (?, ?)", orders)
        index_emails(sql, orders)
        sql.run_each(
            "INSERT INTO desk_returns (id, order_key, status, baseline, body) VALUES (?, ?, ?, ?, ?)", returns
        )
        sql.run_each(
            "INSERT INTO desk_trail (id, at, event, subject, detail) VALUES (?, ?, ?, ?, '{}')", entries
        )
        sql.run("ANALYZE")


def wait_until_idle() -> None:
    """An app sweeps as it starts, which would be counted against the first page."""
    spent = -1.0
    while process_time() - spent > 0.05:
        spent = process_time()
        sleep(1)


def measure(count: int, where: str | Path) -> None:
    deep, middle = count - 500, count // 2
    paths = {
        "The queue's first page, with its counts": "queue",
        "A page near the queue's end": f"queue?after={_cursor({'review': deep, 'receive': deep})}",
        "The newest returns": "returns",
        "A page of the oldest refunded returns": f"returns?status=refunded&after={_cursor({'place': 500})}",
        "A search by email": f"search?q=c{middle}@example.com",
        "A case": f"case?kind=return&id=RMA-{middle:07}",
        "The overview": "overview",
    }
    with Database(where, clock=(clock := ManualClock())) as db:
        fill(db, desk := support_desk(db=db, clock=clock), count)
        started, spent = perf_counter(), process_time()
        db.sweep()
        swept = f"{(perf_counter() - started) * 1000:,.0f} ms | {(process_time() - spent) * 1000:,.0f} ms"
        print(f"| With {count:,} returns | Elapsed | CPU of this process |\n|---|---|---|")
        with TestClient(create_app(desk, db=db, staff_check=lambda _: "benchmark")) as client:
            wait_until_idle()
            for name, path in paths.items():
                times, cpu = [], []
                for _ in range(RUNS):
                    started, spent = perf_counter(), process_time()
                    answer = client.get(f"/staff/api/{path}").raise_for_status().json()
                    times.append(perf_counter() - started)
                    cpu.append(process_time() - spent)
                assert answer.get("rows") or answer.get("record") or answer.get("money"), path
                print(
                    f"| {name} | {median(times) * 1000:,.0f} ms | {median(cpu) * 1000:,.0f} ms |", flush=True
                )
        print(f"| The hourly sweep, once | {swept} |")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        returns, database = [*sys.argv[1:], None, None][:2]
        measure(int(returns or 100_000), database or Path(folder, "desk.db"))

"""What went wrong, judged with no frontdesk code, from the raw tables and the replies that were given."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from datetime import date
from decimal import Decimal
from typing import Any

from benchmarks.faults.plan import ROOMS, UNITS, Message, Party

Json = dict[str, Any]
Acknowledged = list[tuple[Message, Json]]


class Books:
    def __init__(self, url: str) -> None:
        with closing(_connect(url)) as connection:

            def rows(columns: str, table: str) -> list[Any]:
                return list(connection.execute(f"SELECT {columns} FROM desk_{table}").fetchall())

            self.returns, self.amendments, self.bookings, self.tickets = (
                {name: json.loads(body) for name, body in rows("id, body", table)}
                for table in ("returns", "amendments", "bookings", "tickets")
            )
            self.sessions = rows("session, pending, data", "sessions")
            self.exchanges = rows("session, message_id, reply", "exchanges")
            self.nights = rows("hotel, night, taken", "nights WHERE pool = 'suite'")
            self.trail = rows("id, subject", "trail")
            self.events = rows("entry", "outbox")
        self.outcomes = self.returns | self.amendments | self.bookings | self.tickets


def audit(books: Books, parties: list[Party], acknowledged: Acknowledged) -> dict[str, list[str]]:
    """Each kind of violation, with its cases."""
    due = sum((party.due for party in parties), Counter[str]())
    made = committed(books)
    found = {
        "Double refunds": _refunded_twice(due, made),
        "Overbooked nights": _overbooked(books),
        "Outcomes missing, or never asked for": _not_as_due(due, made),
        "Requests of a plan not made exactly once": _not_once(parties, made),
        "Acknowledged turns lost or changed": _lost(books, acknowledged),
        "Messages applied twice": _applied_twice(books),
        "Left pending": _pending(books),
        "Outcomes without exactly one trail entry and event": _untraced(books),
    }
    return {kind: list(cases) for kind, cases in found.items()}


def committed(books: Books) -> Counter[str]:
    made: Counter[str] = Counter()
    for one in books.returns.values():
        for line in one["lines"]:
            made[f"{one['verdict']['order']} {line['line']}"] += line["quantity"]
    for change in (amendment["change"] for amendment in books.amendments.values()):
        for line in change["lines"]:
            made[f"{change['order']} {change['kind']} {line['line']['id']}"] += line["quantity"]
    made.update(f"room from {one['reservation']['stay']['check_in']}" for one in books.bookings.values())
    made.update(f"{one['matter']['case']['order']} ticket" for one in books.tickets.values())
    return made


def _refunded_twice(due: Counter[str], made: Counter[str]) -> Iterator[str]:
    for what, units in (made - due).items():
        if what.split()[-1] in UNITS:
            yield f"{what}: {units} more than was agreed"


def _overbooked(books: Books) -> Iterator[str]:
    taken: Counter[tuple[str, int]] = Counter()
    for booking in books.bookings.values():
        hotel, stay = booking["reservation"]["hotel"], booking["reservation"]["stay"]
        span = (date.fromisoformat(stay[end]).toordinal() for end in ("check_in", "check_out"))
        taken.update((hotel, night) for night in range(*span))
    counted = Counter({(hotel, night): rooms for hotel, night, rooms in books.nights})
    for place in taken | counted:
        if taken[place] > ROOMS or taken[place] != counted[place]:
            yield f"{place[0]}, {date.fromordinal(place[1])}: {taken[place]} booked, {counted[place]} counted"


def _not_as_due(due: Counter[str], made: Counter[str]) -> Iterator[str]:
    return (f"{what}: {made[what]} for {due[what]}" for what in due | made if due[what] != made[what])


def _not_once(parties: list[Party], made: Counter[str]) -> Iterator[str]:
    requests = (request for party in parties if party.has_a_plan for request in party.due)
    return (f"{request}: {made[request]} times" for request in requests if made[request] != 1)


def _lost(books: Books, acknowledged: Acknowledged) -> Iterator[str]:
    stored = {(session, message): json.loads(reply) for session, message, reply in books.exchanges}
    kept = defaultdict(set)
    for session, _, data in books.sessions:
        kept[session] = {outcome["id"] for outcome in json.loads(data).get("outcomes", ())}
    for message, reply in acknowledged:
        where = f"{message.session}/{message.id}"
        if stored.get((message.session, message.id), {}).get("text") != reply["text"]:
            yield f"{where}: the reply that was given is not the one stored"
        for outcome in reply["outcomes"]:
            record = books.outcomes.get(outcome["id"])
            if record is None or _amount(record) != Decimal(outcome["amount"]):
                yield f"{where}: there is no {outcome['id']} of {outcome['amount']}"
            if outcome["id"] not in kept[message.session]:
                yield f"{where}: the session has forgotten {outcome['id']}"


def _amount(record: Json) -> Decimal:
    if change := record.get("change"):  # a swap's amount is what is due, less what is refunded
        return Decimal(change["due"][0] - change["refund"][0]) / 100
    money = record.get("amount") or record.get("reservation", {}).get("total") or record["matter"]["amount"]
    return Decimal(money[0]) / 100


def _applied_twice(books: Books) -> Iterator[str]:
    answers = Counter(f"{session}/{message}" for session, message, _ in books.exchanges)
    return (where for where, times in answers.items() if times > 1)


def _pending(books: Books) -> Iterator[str]:
    return (session for session, flag, data in books.sessions if flag or json.loads(data).get("pending"))


def _untraced(books: Books) -> Iterator[str]:
    entries = Counter(subject for _, subject in books.trail)
    for subject in entries.keys() | books.outcomes.keys():
        if entries[subject] != 1 or subject not in books.outcomes:
            yield f"{subject}: {entries[subject]} entries"
    events = Counter(entry for (entry,) in books.events)
    yield from (f"{subject}: {events[entry]} events" for entry, subject in books.trail if events[entry] != 1)


def _connect(url: str) -> Any:
    if not url.startswith("postgresql://"):
        return sqlite3.connect(url)
    import psycopg

    return psycopg.connect(url)

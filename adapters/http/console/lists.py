"""The console's lists: the queue, all returns, a search, and the overview."""

import heapq
import json
from asyncio import to_thread
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from frontdesk.adapters.database import Database
from frontdesk.adapters.database.console import MOST_COUNTED, QUEUES, Listed
from frontdesk.adapters.database.overview import Missed
from frontdesk.adapters.http.console.views import Json, row_view
from frontdesk.adapters.http.problems import Problem
from frontdesk.domain.money import Money
from frontdesk.flows.engine.engine import Engine

PAGE = 50
MOST_EXPORTED = 5000
KINDS = (*QUEUES, "chat")
_LONG_AGO = datetime.min.replace(tzinfo=UTC)
_NEWEST = 2**62


class Lists:
    def __init__(self, db: Database, desks: Mapping[str, Engine]) -> None:
        self._db = db
        self._desks = desks

    async def queue(self, kind: str | None = None, after: str | None = None) -> Json:
        """Several lists, each oldest first, merged with customers first. `after` is how far each was read."""
        places, sources = _places(after), {}
        for name in QUEUES:
            if kind in (None, name):
                sources[name] = await to_thread(self._db._console.queue, name, places.get(name, 0), PAGE + 1)
        for flow in self._desks if kind in (None, "chat") else ():
            sources[f"chat {flow}"] = await self._chats(flow, places.get(f"chat {flow}"))
        named = ([(name, row) for row in rows] for name, rows in sources.items())
        merged = list(islice(heapq.merge(*named, key=lambda pair: _urgency(pair[1])), PAGE + 1))
        for name, row in merged[:PAGE]:
            places[name] = (row.since, row.id) if row.flow else row.place
        rows = sorted((row for _, row in merged[:PAGE]), key=lambda row: row.status != "waiting")
        return {
            "rows": [row_view(row) for row in rows],
            "next": _cursor(places) if len(merged) > PAGE else None,
            "counts": await to_thread(self._db._console.counts),
            "most_counted": MOST_COUNTED,
        }

    async def _chats(self, flow: str, after: tuple[datetime, str] | None) -> list[Listed]:
        after = after and (after[0], await to_thread(self._db._console.session, flow, after[1]))
        waiting = await self._desks[flow].takeover.aqueue(after=after, limit=PAGE + 1)
        holders = {chat.session: (chat.since, chat.by) for chat in waiting}
        return await to_thread(self._db._console.chats, flow, holders)

    def _references(self, chats: Sequence[Missed]) -> list[str]:
        """One that has just been erased has none."""
        return [self._db._console.reference(chat.flow, chat.session) or "" for chat in chats]

    async def returns(self, status: str | None = None, after: str | None = None) -> Json:
        before = _places(after).get("place", _NEWEST)
        rows = await to_thread(self._db._console.returns, status, before, PAGE + 1)
        following = _cursor({"place": rows[PAGE - 1].place}) if len(rows) > PAGE else None
        return {"rows": [row_view(row) for row in rows[:PAGE]], "next": following}

    async def search(self, q: str) -> Json:
        return {"rows": [row_view(row) for row in await to_thread(self._db._console.search, q)], "next": None}

    async def not_understood(self, after: str | None = None) -> Json:
        before = _places(after).get("place", _NEWEST)
        missed = await to_thread(self._db._overview.not_understood, before, PAGE + 1)
        rows = [
            {name: getattr(row, name) for name in ("flow", "step", "message")}
            | {"session": reference, "at": row.at.isoformat()}
            for row, reference in zip(missed, await to_thread(self._references, missed[:PAGE]), strict=False)
        ]
        return {
            "rows": rows,
            "next": _cursor({"place": missed[PAGE - 1].place}) if len(missed) > PAGE else None,
        }

    async def export_not_understood(self) -> str:
        """Rows for `frontdesk eval`, each message once for its step. Their `commands` need labelling."""
        missed = await to_thread(self._db._overview.not_understood, _NEWEST, MOST_EXPORTED)
        rows = (
            {"flow": row.flow, "step": row.step, "message": row.message, "commands": []} for row in missed
        )
        return "".join(dict.fromkeys(json.dumps(row) + "\n" for row in rows))

    async def overview(self, days: str = "30") -> Json:
        now = next(iter(self._desks.values())).clock.now()
        found = await to_thread(self._db._overview.figures, now, int(days))
        return {
            "days": [day.isoformat() for day in found.days],
            "outcomes": found.outcomes,
            "money": _sums(found.money),
            "credit": _sums(found.credit),
            "conversations": found.conversations,
            "needed_a_person": found.needed_a_person,
        }


def _urgency(row: Listed) -> tuple[bool, datetime]:
    return row.kind != "conversation", row.since or _LONG_AGO


def _sums(by_currency: Mapping[str, Sequence[Money]]) -> list[Json]:
    return [
        {
            "currency": currency,
            "total": str(Money.sum(amounts, currency).amount),
            "amounts": [str(money.amount) for money in amounts],
        }
        for currency, amounts in by_currency.items()
    ]


def _cursor(places: Mapping[str, object]) -> str:
    return urlsafe_b64encode(json.dumps(places, default=datetime.isoformat).encode()).decode()


def _places(cursor: str | None) -> dict[str, Any]:
    try:
        stored = json.loads(urlsafe_b64decode(cursor)) if cursor else {}
        return {name: _place(name, place) for name, place in stored.items()}
    except (ValueError, AttributeError, RecursionError):
        raise Problem(400, "bad_cursor", '"after" must be the "next" of the page before.') from None


def _place(name: str, place: object) -> int | tuple[datetime, str]:
    match place, name.startswith("chat "):
        case int(seq), False if 0 <= seq <= _NEWEST:
            return int(seq)
        case [str(since), str(session)], True if datetime.fromisoformat(since).tzinfo:
            return datetime.fromisoformat(since), session
    raise ValueError(name)

"""The changes that staff make. Each one calls a use case, which decides."""

from asyncio import to_thread
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from attrs import asdict

from frontdesk.adapters.database import Database
from frontdesk.adapters.http.console.cases import Cases
from frontdesk.adapters.http.console.views import Json, verdict_view
from frontdesk.adapters.http.problems import Problem
from frontdesk.domain.money import Money, typed_money
from frontdesk.domain.returns import PolicyEngine
from frontdesk.domain.verdicts import ReturnItem


class Actions:
    def __init__(self, db: Database, cases: Cases) -> None:
        self._db = db
        self._cases = cases

    async def change(
        self, use_case: Callable[..., Any], id: str, *values: object, by: str, **more: Any
    ) -> Json:
        act = partial(use_case, id, *values, by=by, **more)
        record, already = await to_thread(self._db._repeats.attempt, act, id, by, more.get("note"))
        return await to_thread(self._cases.view, record) | ({"already": already} if already else {})

    async def quote_receipt(self, id: str, *, by: str, deduction: str | None = None, **more: Any) -> Json:
        less = await self._deduction(id, deduction)
        return await self._quote(self._db.staff.quote_receipt, id, deduction=less, **more)

    async def quote_exchange_receipt(self, id: str, *, by: str, **more: Any) -> Json:
        return await self._quote(self._db.staff.quote_exchange_receipt, id, **more)

    async def receive(self, id: str, *, deduction: str | None = None, **more: Any) -> Json:
        less = await self._deduction(id, deduction)
        return await self.change(self._db.staff.receive, id, deduction=less, **more)

    async def quote_exception(self, order: str, units: Mapping[str, int], reason: str, *, by: str) -> Json:
        staff = self._db.staff
        quote = partial(staff.quote_exception, order, _items(units, reason), self._policies())
        verdict = await to_thread(self._db._repeats.explaining, quote, order)
        return verdict_view(verdict) | {"fingerprint": staff.fingerprint(verdict)}

    async def make_exception(self, order: str, units: Mapping[str, int], reason: str, **more: Any) -> Json:
        make = self._db.staff.make_exception
        return await self.change(make, order, _items(units, reason), self._policies(), **more)

    async def retry(self, id: str, **more: Any) -> Json:
        payments = self._db.payments
        ordered = await self.change(payments.retry, id, **more)
        await to_thread(payments.hasten, ordered["order"], ordered["subject"])
        return ordered | self._cases.view(await to_thread(payments.show, ordered["id"]))

    async def erase(self, email: str, *, by: str) -> Json:
        return asdict(await to_thread(self._db.erase_customer, email, by=by))

    async def join(self, flow: str, session: str, *, by: str, name: str | None = None) -> None:
        session = await self._cases.session(flow, session)
        await self._cases.desk(flow).takeover.ajoin(session, by=by, name=name)

    async def write(self, flow: str, session: str, text: str, *, by: str, key: str | None = None) -> None:
        session = await self._cases.session(flow, session)
        await self._cases.desk(flow).takeover.awrite(session, text, by=by, message_id=key)

    async def hand_back(self, flow: str, session: str, *, by: str) -> None:
        session = await self._cases.session(flow, session)
        await self._cases.desk(flow).takeover.ahand_back(session, by=by)

    async def _quote(self, quote: Callable[..., Any], id: str, **more: object) -> Json:
        quoted = await to_thread(self._db._repeats.explaining, partial(quote, id, **more), id)
        return await to_thread(self._cases.view, quoted) | {"fingerprint": self._db.staff.fingerprint(quoted)}

    async def _deduction(self, id: str, typed: str | None) -> Money | None:
        if typed is None:
            return None
        return typed_money(typed, (await to_thread(self._db.staff.show_return, id)).amount.currency)

    def _policies(self) -> PolicyEngine:
        if policies := self._cases.policies():
            return policies
        raise Problem(
            409, "no_policy", "An exception needs a support desk that keeps its returns in this database."
        )


def _items(units: Mapping[str, int], reason: str) -> list[ReturnItem]:
    return [ReturnItem(line, reason, count) for line, count in units.items() if count]

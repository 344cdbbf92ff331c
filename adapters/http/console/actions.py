"""The changes that staff make. Each one calls a use case, which decides."""

from asyncio import to_thread
from collections.abc import Callable, Mapping

from frontdesk.adapters.database import Database
from frontdesk.adapters.database.views import Outcome
from frontdesk.adapters.http.console.cases import Cases
from frontdesk.adapters.http.console.views import Json, verdict_view
from frontdesk.adapters.http.problems import Problem
from frontdesk.domain.money import Money
from frontdesk.domain.returns import PolicyEngine
from frontdesk.domain.verdicts import ReturnItem
from frontdesk.flows.payout_actions import payout_view


class Actions:
    def __init__(self, db: Database, cases: Cases) -> None:
        self._db = db
        self._cases = cases

    async def change(
        self, use_case: Callable[..., Outcome], id: str, *values: object, **more: object
    ) -> Json:
        return await to_thread(lambda: self._cases.view(use_case(id, *values, **more)))

    async def receive(
        self,
        id: str,
        *,
        by: str,
        units: Mapping[str, int] | None = None,
        deduction: str | None = None,
        note: str | None = None,
    ) -> Json:
        currency = (await to_thread(self._db.staff.show_return, id)).amount.currency
        less = None if deduction is None else Money.of(deduction, currency)
        return await self.change(self._db.staff.receive, id, units, deduction=less, by=by, note=note)

    async def quote_exception(self, order: str, units: Mapping[str, int], reason: str, *, by: str) -> Json:
        quote = self._db.staff.quote_exception
        return verdict_view(await to_thread(quote, order, _items(units, reason), self._policies()))

    async def make_exception(
        self,
        order: str,
        units: Mapping[str, int],
        reason: str,
        note: str,
        *,
        by: str,
        after: str | None = None,
    ) -> Json:
        make, items = self._db.staff.make_exception, _items(units, reason)
        return await self.change(make, order, items, self._policies(), note=note, by=by, after=after)

    async def retry(self, id: str, attempt: int, *, by: str, note: str | None = None) -> Json:
        payments = self._db.payments
        ordered = await to_thread(payments.retry, id, attempt=attempt, by=by, note=note)
        await to_thread(payments.hasten, ordered.order, ordered.subject)
        return payout_view(await to_thread(payments.show, ordered.id))

    async def settle(
        self, id: str, *, by: str, reference: str | None = None, note: str | None = None
    ) -> Json:
        return payout_view(
            await to_thread(self._db.payments.settle, id, reference=reference, by=by, note=note)
        )

    async def join(self, flow: str, session: str, *, by: str, name: str | None = None) -> None:
        session = await self._cases.session(flow, session)
        await self._cases.desk(flow).takeover.ajoin(session, by=by, name=name)

    async def write(self, flow: str, session: str, text: str, *, by: str, key: str | None = None) -> None:
        session = await self._cases.session(flow, session)
        await self._cases.desk(flow).takeover.awrite(session, text, by=by, message_id=key)

    async def hand_back(self, flow: str, session: str, *, by: str) -> None:
        session = await self._cases.session(flow, session)
        await self._cases.desk(flow).takeover.ahand_back(session, by=by)

    def _policies(self) -> PolicyEngine:
        if policies := self._cases.policies():
            return policies
        raise Problem(
            409, "no_policy", "An exception needs a support desk that keeps its returns in this database."
        )


def _items(units: Mapping[str, int], reason: str) -> list[ReturnItem]:
    return [ReturnItem(line, reason, count) for line, count in units.items() if count]

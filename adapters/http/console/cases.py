"""A case: one record or conversation, with its order, its conversation, its verdict and its trail."""

import heapq
from asyncio import to_thread
from collections.abc import Mapping, Sequence

from attrs import fields_dict

from frontdesk.adapters.database import Database
from frontdesk.adapters.database.views import staff_view, view
from frontdesk.adapters.http.console.views import (
    Json,
    order_view,
    reckoning_view,
    row_view,
    trail_view,
    turn_views,
    verdict_view,
)
from frontdesk.adapters.http.problems import Problem
from frontdesk.domain.amendments import Amendment
from frontdesk.domain.errors import RuleError
from frontdesk.domain.orders import Order
from frontdesk.domain.payout_life import PayoutRecord
from frontdesk.domain.return_life import Return
from frontdesk.domain.returns import PolicyEngine
from frontdesk.domain.verdicts import Verdict
from frontdesk.domain.waivers import last_exception
from frontdesk.flows.engine.engine import Engine, PastTurn
from frontdesk.flows.payout_actions import payout_view
from frontdesk.ports.codec import converter
from frontdesk.ports.errors import MessageError
from frontdesk.ports.store import Entry
from frontdesk.ports.tickets import Ticket

KINDS = ("return", "amendment", "payment", "ticket", "order", "conversation")


class Cases:
    def __init__(self, db: Database, desks: Mapping[str, Engine]) -> None:
        self._db = db
        self._desks = desks

    def desk(self, flow: str | None) -> Engine:
        if flow is None or flow not in self._desks:
            raise Problem(404, "unknown_flow", f"There is no such flow. There are: {', '.join(self._desks)}.")
        return self._desks[flow]

    async def session(self, flow: str | None, reference: str) -> str:
        return await to_thread(self._db._console.session, self.desk(flow).flow.name, reference)

    def policies(self) -> PolicyEngine | None:
        """Those of the desk that takes returns on this database's orders."""
        flows = (desk.flow for desk in self._desks.values())
        ours = (flow for flow in flows if getattr(flow, "refunds", None) is self._db.refunds)
        return next((getattr(flow, "policies", None) for flow in ours), None)

    def order(self, order_id: str) -> Order:
        if found := self._db.orders.find(order_id):
            return found
        raise RuleError("unknown_order", f"There is no order {order_id}.")

    def view(self, record: Return | Amendment | Ticket | PayoutRecord) -> Json:
        if isinstance(record, PayoutRecord):
            return payout_view(record) | {"to": "credit" if record.is_credit else "payouts"}
        if isinstance(record, Ticket):
            contacts = (note.contact for note in reversed(self._db.tickets.notes(record.id)))
            return view(record) | {"contact": next(filter(None, contacts), None)}
        shown = staff_view(record, self._db.payments.held_up(record.order_id))
        shown["available_statuses"] = record.available_statuses
        return shown | reckoning_view(record) if isinstance(record, Return) else shown

    async def show(self, kind: str, id: str, flow: str | None = None) -> Json:
        name = await self.session(flow, id) if kind == "conversation" else id
        record, order_id, verdict, trail = await to_thread(self._subject, kind, name, flow)
        places = [
            (entry.flow, entry.session) for entry in trail if entry.flow in self._desks and entry.session
        ]
        place = (flow, name) if kind == "conversation" else next(reversed(places), None)
        conversation = None
        if place and place[1]:
            turns = await self.desk(place[0]).atranscript(place[1])
            conversation = await self._conversation(self.desk(place[0]), place[1], turns)
            if kind == "conversation":
                order_id = _order_in(turns)
            if kind in ("conversation", "ticket"):
                verdict = _verdict_in(turns, order_id)
        return {
            **{"kind": kind, "id": id, "record": record, "conversation": conversation},
            "verdict": verdict and verdict_view(verdict),
            "trail": [trail_view(entry) for entry in trail],
            **await to_thread(self._about_order, order_id),
        }

    def _subject(
        self, kind: str, name: str, flow: str | None
    ) -> tuple[Json | None, str | None, Verdict | None, Sequence[Entry]]:
        staff = self._db.staff
        match kind:
            case "return" | "amendment":
                ours = staff.show_return(name) if kind == "return" else staff.show_amendment(name)
                verdict = ours.verdict if isinstance(ours, Return) else None
                return self.view(ours), ours.order_id, verdict, staff.trail(name)
            case "payment":
                payout = self._db.payments.show(name)
                return self.view(payout), payout.order, None, staff.trail(payout.subject)
            case "ticket":
                ticket = staff.show_ticket(name)
                return self.view(ticket), ticket.matter.case.get("order"), None, staff.trail(name)
            case "order":
                order = self.order(name)
                trails = (staff.trail(row.id) for row in self._db._console.of_order(order.id))
                return None, order.id, None, list(heapq.merge(*trails, key=lambda entry: entry.at))
        return None, None, None, self._db.sessions.show(self.desk(flow).flow.name, name).trail

    async def _conversation(self, desk: Engine, session: str, turns: Sequence[PastTurn]) -> Json | None:
        try:
            status = await desk.takeover.astatus(session)
        except MessageError:  # it has been erased
            return None
        if not (reference := await to_thread(self._db._console.reference, desk.flow.name, session)):
            return None
        shown = list(turn_views(turns))
        return {
            **await to_thread(self._db._console.raised_in, desk.flow.name, session),
            "flow": desk.flow.name,
            "session": reference,
            "waiting": bool(status and not status.by),
            "by": status and status.by,
            "left": any(turn["event"] == "left" for turn in shown),
            "turns": shown,
        }

    def _about_order(self, order_id: str | None) -> Json:
        order = self._db.orders.find(order_id) if order_id else None
        if order is None:
            return {"order": None, "related": [], "exception": None}
        related = [row_view(row) for row in self._db._console.of_order(order.id)]
        return {"order": order_view(order), "related": related, "exception": self._exception(order)}

    def _exception(self, order: Order) -> Json | None:
        """What the form for an exception needs."""
        policies = self.policies()
        if policies is None or order.placed < policies.policies[0].effective:
            return None
        if not any(map(order.delivery_of, order.lines)):  # which no exception waives
            return None
        last = last_exception(self._db.refunds.returns(order.id))
        return {"reasons": policies.policy_for(order).known_reasons, "after": last and last.id}


def _order_in(turns: Sequence[PastTurn]) -> str | None:
    """The last that the conversation was verified for."""
    named = (turn.reply.state.get("order") for turn in reversed(turns))
    return next((name for name in named if isinstance(name, str)), None)


def _verdict_in(turns: Sequence[PastTurn], order_id: str | None) -> Verdict | None:
    """The last one on a return of that order. A denial leaves no other record."""
    for turn in reversed(turns):
        stored = turn.reply.trace.verdict or {}
        if stored.get("order") == order_id and stored.keys() >= fields_dict(Verdict).keys():
            return converter.structure(stored, Verdict)
    return None

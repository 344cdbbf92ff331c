"""Hearing how a payment went: from the host, with its key, or from the gateway's signed webhook."""

import asyncio
from functools import partial

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from frontdesk.adapters.database import Database
from frontdesk.adapters.http.bodies import fields, read_bytes, read_object
from frontdesk.adapters.http.host import HostKey
from frontdesk.adapters.http.limits import Limits
from frontdesk.adapters.http.problems import Problem
from frontdesk.domain.errors import RuleError
from frontdesk.flows.payout_actions import payout_view
from frontdesk.ports.payment_gateway import NotifyingPayments

_REPORT = {"payment": str, "status": str, "reference": str, "reason": str, "attempt": int}
_STATUSES = {"unknown_payment": 404, "sent_by_gateway": 409, "has_failed": 409}  # any other is a 400


class PaymentRoutes:
    def __init__(self, db: Database | None, host_key: HostKey, limits: Limits) -> None:
        self._db, self._host_key, self._limits = db, host_key, limits

    async def report(self, request: Request) -> Response:
        self._host_key.require(request, "Reporting a payment")
        if self._db is None:
            raise Problem(404, "no_database", "This server was given no `db`, so it knows no payments.")
        body = fields(await read_object(request, self._limits), _REPORT)
        if not {"payment", "status"} <= body.keys():
            raise Problem(
                400, "bad_body", 'A report is such as {"payment": "RMA-123456/1", "status": "paid"}.'
            )
        report = partial(self._db.payments.report, body.pop("payment"), **body)
        try:
            return JSONResponse(payout_view(await asyncio.to_thread(report)))
        except RuleError as error:
            raise Problem(_STATUSES.get(error.code, 400), error.code, error.message) from None

    async def webhook(self, request: Request) -> Response:
        port = self._db and self._db.payments.port
        if self._db is None or not isinstance(port, NotifyingPayments):
            raise Problem(404, "no_gateway", "This server has no gateway that sends webhooks.")
        if key := port.key_in(bytes(await read_bytes(request, self._limits)), request.headers):
            await asyncio.to_thread(self._db.payments.refresh, key)
        return Response(status_code=204)

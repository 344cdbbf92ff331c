"""The routes by which the host's own server pushes orders and products, and decides on amendments."""

import asyncio
import json
from collections.abc import Callable
from functools import partial
from typing import Any

from attrs import evolve
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from frontdesk.adapters.database import Database
from frontdesk.adapters.database.views import view
from frontdesk.adapters.http.bodies import fields, read_json, read_object
from frontdesk.adapters.http.host import HostKey
from frontdesk.adapters.http.limits import MOST_PUSHED, Limits
from frontdesk.adapters.http.problems import Problem
from frontdesk.domain.amendments import Amendment
from frontdesk.domain.errors import RuleError
from frontdesk.ports.errors import DataError, SetupError

_FLAGS = {"true": True, "false": False}


class ShopData:
    """The readers of orders are imported at the first push, which a hotel's server never gets."""

    def __init__(self, db: Database | None, host_key: HostKey, limits: Limits) -> None:
        self._db = db
        self._host_key = host_key
        self._limits = evolve(limits, body_bytes=limits.push_bytes)

    async def orders(self, request: Request) -> Response:
        self._host_key.require(request, "Pushing orders")
        from frontdesk.adapters.shop_data.pushing import push_orders

        backwards = _FLAGS.get(request.query_params.get("allow_backwards", "false"))
        if backwards is None:
            raise Problem(400, "bad_query", "allow_backwards is true or false.")
        return await self._push(request, lambda db, text: push_orders(db, text, MOST_PUSHED, backwards))

    async def products(self, request: Request) -> Response:
        self._host_key.require(request, "Pushing products")
        from frontdesk.adapters.shop_data.pushing import push_products

        return await self._push(request, lambda db, text: push_products(db, text, MOST_PUSHED))

    async def decide(self, request: Request) -> Response:
        self._host_key.require(request, "Deciding on an amendment")
        staff = self._database().staff
        kinds = {"amendment": str, "decision": str, "units": dict, "note": str}
        body = fields(await read_object(request, self._limits), kinds)
        decisions: dict[str, Callable[..., Amendment]] = {
            "receive": partial(staff.receive_exchange, units=body.get("units"))
        }
        if "units" not in body:
            decisions |= {"approve": staff.approve_amendment, "reject": staff.reject_amendment}
        if (decide := decisions.get(body.get("decision", ""))) is None or "amendment" not in body:
            detail = (
                'The body is such as {"amendment": "CAN-123456", "decision": "approve"}, or "reject", '
                'or "receive". Only "receive" takes "units".'
            )
            raise Problem(400, "bad_body", detail)
        try:
            decided = await asyncio.to_thread(decide, body["amendment"], by="host", note=body.get("note"))
        except RuleError as error:
            raise Problem(
                404 if error.code == "unknown_amendment" else 409, error.code, error.message
            ) from None
        return JSONResponse(view(decided))

    def _database(self) -> Database:
        if self._db is None:
            raise Problem(
                409, "no_database", "This app was made without `db`, so it has nowhere to store that."
            )
        return self._db

    async def _push(self, request: Request, store: Callable[[Database, str], dict[str, Any]]) -> Response:
        db, raw = self._database(), await read_json(request, self._limits)
        try:
            pushed = await asyncio.to_thread(store, db, raw.decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise Problem(400, "bad_json", "The body is not JSON in UTF-8.") from None
        except DataError as error:
            raise Problem(413 if error.code == "too_many" else 400, error.code, error.message) from None
        except SetupError as error:
            raise Problem(409, error.code, error.message) from None
        return Response(json.dumps(pushed), media_type="application/json")

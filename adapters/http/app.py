"""The ASGI app: its routes, and what stands in front of them."""

import asyncio
import re
from collections.abc import Collection, Mapping, Sequence
from typing import NoReturn

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from frontdesk.adapters.database import Database
from frontdesk.adapters.database.event_queue import Handler
from frontdesk.adapters.http.api import TIME_HEADER, Api
from frontdesk.adapters.http.console.access import StaffCheck
from frontdesk.adapters.http.console.routes import Endpoint, console_routes
from frontdesk.adapters.http.conversation import SECRET_HEADER
from frontdesk.adapters.http.gate import Gate
from frontdesk.adapters.http.host import HostKey
from frontdesk.adapters.http.limits import Limits
from frontdesk.adapters.http.page import Hint, Page
from frontdesk.adapters.http.payment_reports import PaymentRoutes
from frontdesk.adapters.http.problems import Problem, log, unavailable
from frontdesk.adapters.http.shop_data import ShopData
from frontdesk.adapters.http.sweep import Sweep, chores
from frontdesk.adapters.http.widget import Widget
from frontdesk.adapters.process.system import MessageClock
from frontdesk.flows.engine.engine import Engine
from frontdesk.ports.errors import SetupError

_ORIGIN = re.compile(r"\*|https?://[^/\s*A-Z]+")


class App(Starlette):
    """A mounted app is never told of start-up, so its first request starts the sweep.

    To start it sooner and stop it cleanly, put `async with app.sweep.running():` in the host's lifespan.
    """

    def __init__(self, routes: Sequence[Route], middleware: Sequence[Middleware], sweep: Sweep) -> None:
        super().__init__(
            routes=routes,
            middleware=middleware,
            exception_handlers={HTTPException: _unrouted},
            lifespan=lambda _: sweep.running(),
        )
        self.router.redirect_slashes = False
        self.sweep = sweep

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.sweep.wake()
        await super().__call__(scope, receive, send)


def create_app(
    *desks: Engine,
    db: Database | None = None,
    webhook: Handler | None = None,
    host_key: str | None = None,
    limits: Limits | None = None,
    cors: Collection[str] = (),
    allowed_hosts: Collection[str] | None = None,
    hints: Mapping[str, Sequence[Hint]] | None = None,
    inspect: bool = False,
    test_clock: bool = False,
    widget_origins: Collection[str] = (),
    staff_check: StaffCheck | None = None,
) -> App:
    """Make a Starlette app with the API, the web chat and the console for these desks.

    - `db` is the desks' database. The console, `webhook` and the sweep's housekeeping need it.
    - `webhook` is a `Webhook`, or any plain function that takes an event.
    - `host_key` is your own server's bearer token. It defaults to $FRONTDESK_HOST_KEY.
    - `cors` lists the origins that may call the API, and `widget_origins` those that may show the widget.
    - `allowed_hosts` lists each `Host` to answer to. By default that check is left to your app.
    - `hints` gives each flow's name the first messages that the chat offers.
    - `staff_check` replaces the console's accounts. It maps a request to a name, (name, role) or None.
    - `inspect` shows traces and costs to every client. It is not for production.
    - `test_clock` lets any client set the time of a desk that has a `MessageClock`. It is not for production.
    """
    named = _by_name(desks)
    if webhook is not None and db is None:
        raise SetupError("no_database", "A webhook needs `db`, the database whose events it is sent.")
    if webhook is not None and db is not None and any(desk.store is not db.store for desk in desks):
        raise SetupError(
            "other_store", "Events are saved with the sessions, so each desk must be given that `db`."
        )
    if test_clock and not all(isinstance(desk.clock, MessageClock) for desk in desks):
        raise SetupError("no_test_clock", "With `test_clock`, each desk needs `clock=MessageClock()`.")
    limits = limits or Limits()
    key, page = HostKey(host_key), Page(desks)
    api = Api(named, key, limits, hints or {}, inspect=inspect, test_clock=test_clock)
    shop, payments = ShopData(db, key, limits), PaymentRoutes(db, key, limits)
    session = "/flows/{flow}/sessions/{session}"
    paths: dict[str, dict[str, Endpoint]] = {
        f"{session}/messages": {"POST": api.send},
        f"{session}/updates": {"GET": api.updates},
        f"{session}/leave": {"POST": api.leave},
        f"{session}/transcript": {"GET": api.transcript},
        session: {"GET": api.standing, "DELETE": api.erase},
        "/flows/{flow}/sessions": {"POST": api.start},
        "/flows": {"GET": api.flows},
        "/openapi.json": {"GET": api.openapi},
        "/static/{file}": {"GET": page.get},
        "/": {"GET": page.get},
        "/orders": {"POST": shop.orders},
        "/products": {"POST": shop.products},
        "/amendments/decisions": {"POST": shop.decide},
        "/payments/reports": {"POST": payments.report},
        "/payments/webhook": {"POST": payments.webhook},
        **console_routes(named, db, staff_check, limits),
    }
    if widget_origins:
        widget = Widget(page, widget_origins)
        paths |= {"/widget.js": {"GET": widget.script}, "/widget": {"GET": widget.frame}}
    seconds = limits.answer_seconds + max(desk.settings.deadline for desk in desks)
    routes = [_route(path, seconds, **handlers) for path, handlers in paths.items()]
    routes.append(_route("/health", limits.health_seconds, GET=api.health))
    return App(
        routes, [*_cors(cors), Middleware(Gate, named, allowed_hosts)], Sweep(chores(desks, db, webhook))
    )


def _route(path: str, seconds: float, **handlers: Endpoint) -> Route:
    """One route for all of a path's methods, so that a 405 lists them all."""

    async def endpoint(request: Request) -> Response:
        try:
            async with asyncio.timeout(seconds) as deadline:
                return await handlers["GET" if request.method == "HEAD" else request.method](request)
        except TimeoutError:
            if not deadline.expired():
                raise
            # A turn that is cut short is left as a crash would leave it, so it can be sent again.
            log.error("request_timed_out", extra={"fields": {"route": path}})
            raise unavailable() from None

    return Route(path, endpoint, methods=list(handlers))


async def _unrouted(request: Request, error: Exception) -> NoReturn:
    if isinstance(error, HTTPException) and error.status_code == 405:
        raise Problem(405, "method_not_allowed", "The Allow header lists this path's methods.", error.headers)
    raise Problem(404, "not_found", "There is no such path. openapi.json lists those that there are.")


def _by_name(desks: Sequence[Engine]) -> dict[str, Engine]:
    if not desks or not all(isinstance(desk, Engine) for desk in desks):
        raise SetupError("no_desk", "Give one or more desks, as in create_app(hotel_desk(), support_desk()).")
    names = [desk.flow.name for desk in desks]
    for name in names:
        if names.count(name) > 1:
            raise SetupError("same_flow", f"Two desks have a flow named {name!r}. Each needs its own name.")
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise SetupError("bad_flow", f"A flow's name is part of a URL, so it cannot be {name!r}.")
    return dict(zip(names, desks, strict=True))


def _cors(origins: Collection[str]) -> list[Middleware]:
    if not origins:
        return []
    if isinstance(origins, str) or not all(map(_ORIGIN.fullmatch, origins)):
        message = "CORS takes a list of origins such as https://shop.example.com: lower case, with no path."
        raise SetupError("bad_origin", message)
    # Authorization is left out on purpose: the host's key does not belong in a browser.
    allowed = Middleware(
        CORSMiddleware,
        allow_origins=list(origins),
        allow_methods=["GET", "POST", "DELETE"],
        allow_headers=["Content-Type", "Idempotency-Key", SECRET_HEADER],
        expose_headers=["Location", "Retry-After", TIME_HEADER],
    )
    return [allowed]

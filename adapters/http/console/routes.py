"""What every request to the console passes, and what answers it."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from frontdesk.adapters.database import Database
from frontdesk.adapters.http.bodies import read_object
from frontdesk.adapters.http.console.access import Access, StaffCheck, console_off, refuse_other_sites
from frontdesk.adapters.http.console.actions import Actions
from frontdesk.adapters.http.console.cases import Cases
from frontdesk.adapters.http.console.lists import Lists
from frontdesk.adapters.http.console.operations import OPERATIONS, PREFIX
from frontdesk.adapters.http.console.views import Json
from frontdesk.adapters.http.gate import policy
from frontdesk.adapters.http.limits import Limits
from frontdesk.adapters.http.page import file_among, static_files
from frontdesk.adapters.http.problems import Problem
from frontdesk.domain.errors import RuleError
from frontdesk.flows.engine.engine import Engine
from frontdesk.ports.codec import to_json
from frontdesk.ports.errors import SetupError

Endpoint = Callable[[Request], Awaitable[Response]]
_MISSING = ("return", "amendment", "payment", "ticket", "order", "session")
_STATUSES = {"wrong_password": 401, "account_locked": 429} | {f"unknown_{what}": 404 for what in _MISSING}


def console_routes(
    desks: Mapping[str, Engine], db: Database | None, check: StaffCheck | None, limits: Limits
) -> dict[str, dict[str, Endpoint]]:
    """The endpoints, by path and method. The console serves the desks that keep their sessions in `db`."""
    ours = {name: desk for name, desk in desks.items() if db and desk.store is db.store}
    if check is not None and not (ours and callable(check)):
        raise SetupError(
            "no_console", "`staff_check` is a function, and needs `db`, the desks' own database."
        )
    console = Console(db, ours, check, limits) if db and ours else None
    pages = ("/staff", "/staff/", "/staff/static/{file}")
    routes: dict[str, dict[str, Endpoint]] = {
        path: {"GET": console.page if console else _off} for path in pages
    }
    for name, operation in OPERATIONS.items():
        routes.setdefault(PREFIX + operation.path, {})[operation.method] = (
            partial(console.answer, name) if console else _off
        )
    return routes


class Console:
    def __init__(
        self, db: Database, desks: Mapping[str, Engine], check: StaffCheck | None, limits: Limits
    ) -> None:
        self._access, self._limits = Access(db, check, limits), limits
        lists, cases, staff = Lists(db, desks), Cases(db, desks), db.staff
        actions = Actions(db, cases)
        self._handlers: dict[str, Callable[..., Awaitable[Json | str | None]]] = {
            "listQueue": lists.queue,
            "listReturns": lists.returns,
            "search": lists.search,
            "showOverview": lists.overview,
            "listNotUnderstood": lists.not_understood,
            "exportNotUnderstood": lists.export_not_understood,
            "showCase": cases.show,
            "approveReturn": partial(actions.change, staff.approve),
            "rejectReturn": partial(actions.change, staff.reject),
            "quoteReceipt": actions.quote_receipt,
            "receiveReturn": actions.receive,
            "quoteException": actions.quote_exception,
            "makeException": actions.make_exception,
            "approveAmendment": partial(actions.change, staff.approve_amendment),
            "rejectAmendment": partial(actions.change, staff.reject_amendment),
            "quoteExchangeReceipt": actions.quote_exchange_receipt,
            "receiveExchange": partial(actions.change, staff.receive_exchange),
            "markPaid": partial(actions.change, staff.mark_paid),
            "retryPayment": actions.retry,
            "settlePayment": partial(actions.change, db.payments.settle),
            "closeTicket": partial(actions.change, staff.close),
            "joinConversation": actions.join,
            "writeInConversation": actions.write,
            "handBack": actions.hand_back,
            "eraseCustomer": actions.erase,
        }

    async def page(self, request: Request) -> Response:
        """The files hold no data, so they need no session."""
        await self._access.require_on()
        name = request.path_params.get("file")
        if name is None and not request.url.path.endswith("/"):
            return RedirectResponse("staff/")
        unframed = {"Content-Security-Policy": policy("'none'")}
        return file_among(static_files("console/static"), name or "index.html", unframed)

    async def answer(self, name: str, request: Request) -> Response:
        refuse_other_sites(request)
        try:
            return await self._answer(name, request)
        except RuleError as error:
            raise Problem(_STATUSES.get(error.code, 409), error.code, error.message) from None

    async def _answer(self, name: str, request: Request) -> Response:
        if name == "signIn":
            return await self._access.sign_in(request, **await self._arguments(name, request))
        member = await self._access.admit(request, name)
        if name == "signOut":
            return await self._access.sign_out(request)
        answer: Json | str | None = self._access.session_view(member)
        if name != "whoAmI":
            signed = {"by": member.name} if request.method == "POST" else {}
            answer = await self._handlers[name](**await self._arguments(name, request), **signed)
        if answer is None:
            return Response(status_code=204)
        return Response(
            answer if isinstance(answer, str) else to_json(answer), media_type=OPERATIONS[name].media_type
        )

    async def _arguments(self, name: str, request: Request) -> dict[str, Any]:
        given = await read_object(request, self._limits) if request.method == "POST" else request.query_params
        return OPERATIONS[name].arguments(dict(given))


async def _off(request: Request) -> Response:
    raise console_off()

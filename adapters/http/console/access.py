"""Who may use the console: whoever the host's own check names, or else a member of staff with a session."""

from asyncio import to_thread
from collections.abc import Awaitable, Callable
from inspect import isawaitable
from urllib.parse import unquote

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from frontdesk.adapters.database import Database
from frontdesk.adapters.database.accounts import ROLES, SESSION_LASTS, Member
from frontdesk.adapters.http.clients import client_of, is_on_loopback
from frontdesk.adapters.http.console.operations import ALLOWED, OPERATIONS
from frontdesk.adapters.http.console.views import Json
from frontdesk.adapters.http.limits import Limits, Rate
from frontdesk.adapters.http.problems import Problem

Named = str | tuple[str, str] | None  # a name alone is a manager's
StaffCheck = Callable[[Request], Awaitable[Named] | Named]
COOKIE = "frontdesk_staff"
HEADER = "Frontdesk-Staff"
SHOWN_AS = "Frontdesk-Staff-Name"  # whom the page takes its user for
SIGN_INS_A_MINUTE = 10


def console_off() -> Problem:
    detail = "The staff console is off. `frontdesk staff add NAME --db ...` turns it on."
    return Problem(404, "console_off", detail)


class Access:
    def __init__(self, db: Database, check: StaffCheck | None, limits: Limits) -> None:
        self._accounts = db.accounts
        self._check = check
        self._sign_ins = Rate("client that signs in", SIGN_INS_A_MINUTE, limits.tracked)
        self.has_passwords = check is None

    async def require_on(self) -> None:
        if self._check is None and await to_thread(self._accounts.is_empty):
            raise console_off()

    async def admit(self, request: Request, operation: str) -> Member:
        """Who acts, if their role allows it. Tabs share a cookie, so it may not be whom the page shows."""
        member = await self._member(request)
        if SHOWN_AS in request.headers and unquote(request.headers[SHOWN_AS]) != member.name:
            raise Problem(409, "someone_else", f"{member.name} is now signed in at this browser.")
        if operation not in ALLOWED[member.role]:
            raise Problem(403, "not_allowed", f"The role {member.role} does not allow this. Ask a manager.")
        return member

    def session_view(self, member: Member) -> Json:
        may = sorted({OPERATIONS[operation].path for operation in ALLOWED[member.role]})
        return member._asdict() | {"may": may, "can_sign_out": self.has_passwords}

    async def _member(self, request: Request) -> Member:
        if self._check is not None:
            named = await to_thread(self._check, request)
            match await named if isawaitable(named) else named:
                case str(name) if name.strip():
                    return Member(name, "manager")
                case (str(name), str(role)) if name.strip() and role in ROLES:
                    return Member(name, role)
            raise Problem(403, "not_staff", "Sign in to this site as a member of staff first.")
        return await self._owner(request.cookies.get(COOKIE, ""))

    async def _owner(self, token: str) -> Member:
        if member := await to_thread(self._accounts.signed_in, token):
            return member
        await self.require_on()
        raise Problem(401, "sign_in_needed", "Sign in first. A session may have expired or been ended.")

    async def sign_in(self, request: Request, name: str, password: str) -> Response:
        await self.require_on()
        if not self.has_passwords:
            raise Problem(403, "not_staff", "This console takes no passwords: sign in to the site itself.")
        if request.headers.get("origin", "").startswith("http://") and not is_on_loopback(request):
            raise Problem(
                403, "https_needed", "Open the console over HTTPS. A browser would drop its cookie."
            )
        self._sign_ins.admit(client_of(request))
        token = await to_thread(self._accounts.sign_in, name, password)
        response = JSONResponse(self.session_view(await self._owner(token)))
        _set_cookie(request, response, token, int(SESSION_LASTS.total_seconds()))
        return response

    async def sign_out(self, request: Request) -> Response:
        await to_thread(self._accounts.sign_out, request.cookies.get(COOKIE, ""))
        response = Response(status_code=204)
        _set_cookie(request, response, "", 0)
        return response


def refuse_other_sites(request: Request) -> None:
    """Another site's form cannot set a header, and its scripts cannot hide where they run from a browser."""
    from_here = request.headers.get("sec-fetch-site", "none") in ("same-origin", "none")
    if not from_here or (request.method not in ("GET", "HEAD") and HEADER not in request.headers):
        detail = f"A request must come from the console's own origin, and a change needs the header {HEADER}."
        raise Problem(403, "cross_site", detail)


def _set_cookie(request: Request, response: Response, token: str, seconds: int) -> None:
    # With no path, a browser takes that of this route's folder, whatever prefix a proxy puts before it.
    secure = request.url.scheme == "https" or not is_on_loopback(request)
    response.set_cookie(COOKIE, token, seconds, path=None, secure=secure, httponly=True, samesite="strict")

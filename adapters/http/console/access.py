"""Who may use the console: whoever the host's own check names, or else a member of staff with a session."""

from asyncio import to_thread
from collections.abc import Awaitable, Callable
from inspect import isawaitable

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from frontdesk.adapters.database import Database
from frontdesk.adapters.database.accounts import SESSION_LASTS
from frontdesk.adapters.http.clients import client_of, is_on_loopback
from frontdesk.adapters.http.limits import Limits, Rate
from frontdesk.adapters.http.problems import Problem

StaffCheck = Callable[[Request], Awaitable[str | None] | str | None]
COOKIE = "frontdesk_staff"
HEADER = "Frontdesk-Staff"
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

    async def author(self, request: Request) -> str:
        """The name under which the request acts."""
        if self._check is not None:
            name = await to_thread(self._check, request)
            name = await name if isawaitable(name) else name
            if isinstance(name, str) and name.strip():  # anything else, even True, names nobody
                return name
            raise Problem(403, "not_staff", "Sign in to this site as a member of staff first.")
        if name := await to_thread(self._accounts.signed_in, request.cookies.get(COOKIE, "")):
            return name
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
        response = JSONResponse(
            {"name": await to_thread(self._accounts.signed_in, token), "can_sign_out": True}
        )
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

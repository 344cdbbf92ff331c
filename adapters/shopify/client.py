"""Calling the Admin GraphQL API: credentials, throttling, and errors that hold no secret."""

import os
import re
import time
from collections.abc import Callable, Mapping
from threading import Lock
from typing import Any, Self

from frontdesk.domain.errors import FrontdeskError
from frontdesk.ports.errors import SetupError, StoreError

try:
    import httpx
except ImportError as error:
    raise SetupError("missing_extra", "Shopify needs an extra: pip install 'frontdesk[shopify]'") from error

Node = dict[str, Any]

API_VERSION = "2026-10"
TIMEOUT = 10  # seconds for each part of a request
MOST_WAIT = 10  # seconds that one call spends on waiting to try again
MOST_TRIES = 5
_SHOP = re.compile(r"(?:https://)?([a-z0-9][a-z0-9-]*)(?:\.myshopify\.com)?/?")
_STAND_IN = re.compile(r"http://(127\.0\.0\.1|localhost|\[::1\]):\d{1,5}")
# An error that leaves open whether the mutation has run or can. Those of a refund have no code.
_UNSETTLED = re.compile(
    r"INTERNAL_ERROR|STALE_OBJECT|INVALID_COMPARE_DIGEST|in progress, please|different operation"
)
_OAUTH_ADVICE = {
    "shop_not_permitted": "The app and the store must belong to one organisation in the Dev Dashboard.",
    "app_not_installed": "Install the app on the store.",
}
_SECRET = re.compile(r"[!-~]+")


class ShopifyError(StoreError):
    """Shopify gave no usable answer. What a mutation did is not known."""


class Refused(FrontdeskError):
    """Shopify, or the order as it shows it, does not allow a change. The text is for staff."""

    def __init__(self, message: str) -> None:
        super().__init__("not_allowed_at_shopify", message)


class Client:
    """A GraphQL client. It uses a `token`, or trades an app's id and secret for one that lasts a day."""

    def __init__(
        self,
        url: str,
        token: str = "",
        app: tuple[str, str] | None = None,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self.url, self._token, self._app, self._sleep = url, token, app, sleep
        self._http = httpx.Client(base_url=url, timeout=TIMEOUT, trust_env=url.startswith("https:"))
        self._renewing = Lock()

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> Self:
        names = ("SHOP", "API_BASE", "ACCESS_TOKEN", "CLIENT_ID", "CLIENT_SECRET")
        shop, base, token, app, secret = (environment.get(f"SHOPIFY_{name}", "").strip() for name in names)
        # No value is quoted, since a secret may have been put in the wrong variable.
        if not (named := _SHOP.fullmatch(shop.lower())):
            raise SetupError("no_shop", "Set SHOPIFY_SHOP to the store's own name, as in acme.myshopify.com.")
        if base and not _STAND_IN.fullmatch(base):
            raise SetupError("bad_base", "SHOPIFY_API_BASE is for a stand-in, such as http://127.0.0.1:9000.")
        if not all(map(_SECRET.fullmatch, [token] if token else [app, secret])):
            message = (
                "Set SHOPIFY_CLIENT_ID and SHOPIFY_CLIENT_SECRET, or SHOPIFY_ACCESS_TOKEN, with no spaces."
            )
            raise SetupError("no_key", message)
        return cls(base or f"https://{named[1]}.myshopify.com", token, None if token else (app, secret))

    def call(self, document: str, **variables: object) -> Node:
        """What was throttled has not run, so it is sent again. After any other failure only a query is."""
        waited = 0.0
        for attempt in range(1, MOST_TRIES + 1):
            try:
                return self._once(document, variables)
            except _TryAgain as failure:
                pause = 0.1 * 2**attempt if failure.wait is None else failure.wait
                is_safe = failure.wait is not None or document.lstrip().startswith("query")
                waited += pause + failure.took
                if not is_safe or waited > MOST_WAIT or attempt == MOST_TRIES:
                    raise ShopifyError("shopify_unavailable", f"Shopify {failure.why}.") from None
                self._sleep(pause)
        raise AssertionError("The last attempt returns or raises.")

    def mutate(self, document: str, **variables: object) -> Node:
        """The payload of the document's one mutation. Its user errors are raised as `Refused`."""
        payload: Node = next(iter(self.call(document, **variables).values()))
        if errors := payload["userErrors"]:
            said = f"Shopify refused it: {'; '.join(error['message'] for error in errors)}"
            if any(_UNSETTLED.search(f"{error.get('code')} {error['message']}") for error in errors):
                raise ShopifyError("shopify_unavailable", said)
            raise Refused(said)
        return payload

    def _once(self, document: str, variables: Mapping[str, object]) -> Node:
        token = self._token or self._renew("")
        response = self._post(
            f"/admin/api/{API_VERSION}/graphql.json",
            json={"query": document, "variables": variables},
            headers={"X-Shopify-Access-Token": token},
        )
        if response.status_code == 401 and self._app:
            self._renew(token)
            raise _TryAgain("refused a new access token (401)", wait=0)
        body = _body(response)
        if errors := body.get("errors"):
            listed = errors if isinstance(errors, list) else [{"message": errors}]
            codes = {(error.get("extensions") or {}).get("code") for error in listed}
            if "THROTTLED" in codes:
                raise _TryAgain("is throttling this app", wait=_time_to_refill(body))
            if "INTERNAL_SERVER_ERROR" in codes:
                raise _TryAgain("had an internal error")
            said = "; ".join(str(error.get("message")) for error in listed).replace(token, "***")
            raise ShopifyError("shopify_refused", f"Shopify refused the request: {said[:300]}")
        if not isinstance(data := body.get("data"), dict):
            raise _TryAgain("gave an answer with no data")
        return data

    def _renew(self, expired: str) -> str:
        with self._renewing:
            if self._token == expired and self._app:
                form = {"client_id": self._app[0], "client_secret": self._app[1]}
                answer = self._post(
                    "/admin/oauth/access_token", data=form | {"grant_type": "client_credentials"}
                )
                if not _SECRET.fullmatch(token := str(_body(answer).get("access_token") or "")):
                    raise ShopifyError("shopify_refused", "Shopify gave no access token.")
                self._token = token
            return self._token

    def _post(self, path: str, **request: Any) -> httpx.Response:
        started = time.monotonic()
        try:
            return self._http.post(path, **request)
        except httpx.HTTPError as error:
            why = f"did not answer at {self.url} ({type(error).__name__})"
            raise _TryAgain(why, took=time.monotonic() - started) from None


class _TryAgain(Exception):
    """`wait` is given only where the request is known not to have run."""

    def __init__(self, why: str, wait: float | None = None, took: float = 0) -> None:
        self.why, self.wait, self.took = why, wait, took


def _body(response: httpx.Response) -> Node:
    status = response.status_code
    if status == 429:
        wait = response.headers.get("retry-after", "")
        raise _TryAgain("is throttling this app", float(wait) if re.fullmatch(r"\d+(\.\d+)?", wait) else 1)
    if status >= 500:
        raise _TryAgain(f"answered with the status {status}")
    if status != 200:
        known = (
            f"It says {code}. {advice}" for code, advice in _OAUTH_ADVICE.items() if code in response.text
        )
        advice = next(known, "Check SHOPIFY_SHOP and the credentials, and that the app is installed.")
        raise ShopifyError("shopify_refused", f"Shopify answered with the status {status}. {advice}")
    try:
        body = response.json()
    except ValueError:
        body = None
    if not isinstance(body, dict):
        raise _TryAgain("gave an answer that is not JSON")
    return body


def _time_to_refill(body: Node) -> float:
    try:
        cost = body["extensions"]["cost"]
        lacking = cost["requestedQueryCost"] - cost["throttleStatus"]["currentlyAvailable"]
        return max(float(lacking / cost["throttleStatus"]["restoreRate"]), 0.1)
    except (KeyError, TypeError, ZeroDivisionError):
        return 1

"""A stand-in for the little of Stripe that the adapter uses, on loopback, with faults to order.

As Stripe documents, an idempotency key replays its first result, a 500 too, and a 429 is not kept.
"""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from threading import Lock, Thread
from urllib.parse import parse_qsl, urlsplit

from frontdesk.adapters.gateways.stripe import StripePayments
from frontdesk.domain import Money

KEY, SECRET = "sk_test_51StandInKeyThatIsNoSecret", "whsec_standin"
_PERMISSIONS = {"refunds": "charge", "charges": "charge", "payment_intents": "payment_intent"}
_PERMISSIONS |= {"payment_links": "payment_links", "checkout": "checkout_session"}


def _error(status, message, code=None):
    return status, {"error": {"type": "invalid_request_error", "message": message, "code": code}}


class StripeStandIn:
    """`fault()` gives a refund's or a link's fate: None, "429", "500", "500 after", "lost" or "pending"."""

    def __init__(self):
        self.charges, self.refunds, self.requests = {}, {}, []
        self.links, self.sessions = {}, []
        self.fault = lambda: None
        self.lacks = set()  # the permissions that a restricted key was not given, such as "charge_write"
        self.after_refund = lambda: None  # called before the answer is sent
        self._keys, self._lock, self._numbers = {}, Lock(), count(1000)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.gateway, self._server.handle_error = self, lambda *_: None
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.environment = {"STRIPE_API_KEY": KEY, "STRIPE_API_BASE": self.url}
        Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def port(self, key=KEY):
        return StripePayments(key, base=self.url, webhook_secret=SECRET, retries=0)

    def charge(self, amount, prefix="ch", units=None):
        name = f"{prefix}_{next(self._numbers)}x"
        self.charges[name] = {
            "id": name,
            "amount": units or amount.minor,
            "currency": amount.currency.lower(),
        }
        return name

    def standing(self, charge):
        """The amounts of the charge's refunds that have not failed, by their ids."""
        refunds = list(self.refunds.values())
        return {
            one["id"]: one["amount"] for one in refunds if one["on"] == charge and one["status"] != "failed"
        }

    def refunded(self, charge):
        return Money(sum(self.standing(charge).values()), self.charges[charge]["currency"].upper())

    def refund_by_hand(self, charge, amount):
        """As in the dashboard, with no metadata."""
        return self._refund({"charge": charge, "amount": amount.minor}, is_pending=False)[1]["id"]

    def pay(self, url, at, *, was_open=False, settles=True):
        """The payment's id, or None if the link is shut. A page that `was_open` before can still be paid."""
        with self._lock:
            link = next(one for one in self.links.values() if one["url"] == url)
            if not (link["active"] or was_open):
                return None
            name = self.charge(Money(link["amount"], link["currency"].upper()), "pi")
            details = {"type": "card", "card": {"brand": "mastercard", "last4": "4444"}}
            charge = {"object": "charge", "created": int(at.timestamp()), "payment_method_details": details}
            self.sessions.append(
                {"id": f"cs_{name}", "object": "checkout.session", "payment_link": link["id"]}
                | {"payment_status": "paid" if settles else "unpaid", "metadata": link["metadata"]}
                | {"amount_total": link["amount"], "currency": link["currency"]}
                | {"payment_intent": {"id": name, "object": "payment_intent", "latest_charge": charge}}
            )
            self.sessions[-1]["payment_intent"]["status"] = "succeeded" if settles else "processing"
            link["active"] = link["active"] and link["limit"] != "1"
            return name

    def stage(self, *faults):
        left = iter(faults)
        self.fault = lambda: next(left, None)

    def forget_keys(self):
        self._keys.clear()

    def finish_pending(self):
        for one in list(self.refunds.values()):
            one["status"] = "succeeded" if one["status"] == "pending" else one["status"]

    def fail(self, reference):
        self.refunds[reference] |= {"status": "failed", "failure_reason": "expired_or_canceled_card"}

    def answer(self, method, path, params, headers):
        """The status and the body, or None to hang up."""
        self.requests.append((method, path))
        if (given := headers["Authorization"].removeprefix("Bearer ")) != KEY:
            return _error(401, f"Invalid API Key provided: {given}")
        needed = f"{_PERMISSIONS[path.split('/')[2]]}_{'read' if method == 'GET' else 'write'}"
        if needed in self.lacks:
            return _error(403, f"The key {given} lacks the 'rak_{needed}' permission.")
        with self._lock:
            if method == "GET":
                return self._get(path.split("/")[2:], params)
            if (key := headers["Idempotency-Key"]) in self._keys:
                return self._keys[key]
            if (fault := self.fault()) == "429":
                return _error(429, "Too many requests", "rate_limit")
            if fault == "500":
                answer = None
            elif path == "/v1/refunds":
                answer = self._refund(params, fault == "pending")
            else:
                answer = self._link(path.split("/")[3:], params)
            self._keys[key] = answer = (
                _error(500, "Unknown error") if fault in ("500", "500 after") else answer
            )
        self.after_refund()
        return None if fault == "lost" else answer

    def _link(self, path, params):
        if path:
            if path[0] not in self.links:
                return _error(404, f"No such payment link: {path[0]}", "resource_missing")
            self.links[path[0]]["active"] = params["active"] == "true"
            return 200, dict(self.links[path[0]])
        name, price = f"plink_{next(self._numbers)}x", "line_items[0][price_data]"
        self.links[name] = {
            **{
                "id": name,
                "object": "payment_link",
                "url": f"https://buy.stripe.test/{name}",
                "active": True,
            },
            **{"amount": int(params[f"{price}[unit_amount]"]), "currency": params[f"{price}[currency]"]},
            "limit": params.get("restrictions[completed_sessions][limit]"),
            "metadata": _metadata(params),
        }
        return 200, dict(self.links[name])

    def _get(self, path, params):
        if path == ["payment_links"]:
            found = [*self.links.values()][::-1]
            return 200, {"object": "list", "url": "/v1/payment_links", "data": found, "has_more": False}
        if path == ["checkout", "sessions"]:
            found = [one for one in self.sessions[::-1] if one["payment_link"] == params.get("payment_link")]
            return 200, {"object": "list", "url": "/v1/checkout/sessions", "data": found, "has_more": False}
        if len(path) == 2:
            found = (self.refunds if path[0] == "refunds" else self.charges).get(path[1])
            return (200, found) if found else _error(404, f"No such object: {path[1]}", "resource_missing")
        charge = _charge_in(params)
        if charge is not None and charge not in self.charges:
            return _error(404, f"No such charge: {charge}", "resource_missing")
        found = [
            one for one in reversed(self.refunds.values()) if path == ["refunds"] and one["on"] == charge
        ]
        if after := params.get("starting_after"):
            found = found[found.index(self.refunds[after]) + 1 :]
        page = found[: int(params.get("limit", 10))]
        return 200, {"object": "list", "url": f"/v1/{path[0]}", "data": page, "has_more": page != found}

    def _refund(self, params, is_pending):
        charge, amount = _charge_in(params), int(params["amount"])
        if charge not in self.charges:
            return _error(404, f"No such charge: {charge}", "resource_missing")
        if amount + sum(self.standing(charge).values()) > self.charges[charge]["amount"]:
            return _error(400, "Refund amount is greater than unrefunded amount on charge")
        name = f"re_{next(self._numbers)}x"
        status = "pending" if is_pending else "succeeded"
        refund = {"object": "refund", "amount": amount, "status": status, "metadata": _metadata(params)}
        self.refunds[name] = refund | {"id": name, "on": charge}
        if is_pending:
            self.refunds[name]["pending_reason"] = "processing"
        return 200, dict(self.refunds[name])


def _metadata(params):
    return {key[9:-1]: value for key, value in params.items() if key.startswith("metadata[")}


def _charge_in(params):
    """An id that is given in the other kind's field names nothing."""
    for field, prefix in (("charge", "ch_"), ("payment_intent", "pi_")):
        if field in params:
            return params[field] if params[field].startswith(prefix) else ""
    return None


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers["Content-Length"] or 0))
        params = dict(parse_qsl(body.decode() or url.query))
        if answer := self.server.gateway.answer(self.command, url.path, params, self.headers):
            data = json.dumps(answer[1]).encode()
            self.send_response(answer[0])
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    do_POST = do_GET

    def log_message(self, *_):
        pass

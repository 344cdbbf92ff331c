"""A stand-in for the Admin API on loopback. It validates and executes each request with Shopify's schema."""

import json
from contextlib import contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock, Thread
from urllib.parse import parse_qs

from graphql import InlineFragmentNode, execute_sync, parse, validate

from frontdesk.adapters.shopify.client import API_VERSION
from tests.adapters.shopify.store import Store
from tests.shopify_schema import schema

TOKEN, APP, SECRET = "shpat_stand_in_token", "the-app", "shpss_stand_in_secret"
MOST_COST = 1000
THROTTLED = {
    "errors": [{"message": "Throttled", "extensions": {"code": "THROTTLED"}}],
    "extensions": {
        "cost": {"requestedQueryCost": 60, "throttleStatus": {"currentlyAvailable": 50, "restoreRate": 50}}
    },
}


@cache
def checked(text):
    document = parse(text)
    assert not (errors := validate(schema(), document)), errors
    assert cost(document.definitions[0]) <= MOST_COST
    return document


def cost(node):
    """The most that it can cost: 1 for an object, and for a connection 2 and each node that is asked for."""
    if not node.selection_set:
        return 0
    inner = sum(map(cost, node.selection_set.selections))
    if isinstance(node, InlineFragmentNode):
        return inner
    sizes = [
        int(one.value.value) for one in getattr(node, "arguments", None) or () if one.name.value == "first"
    ]
    return 2 + sizes[0] * (inner - 1) if sizes else 1 + inner


class StandIn(ThreadingHTTPServer):
    """`fault(operation)` may give "throttled", 429, 500, "lost", or "500 after" for one that has run."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.lock = f"http://127.0.0.1:{self.server_port}", Lock()
        self.environment = {
            "SHOPIFY_SHOP": "trail",
            "SHOPIFY_API_BASE": self.url,
            "SHOPIFY_ACCESS_TOKEN": TOKEN,
        }
        self.reset()

    def reset(self):
        self.store, self.token, self.asked, self.fault = Store(), TOKEN, [], lambda _: None

    def after(self, operation):
        """Called once it has run, and before it is answered."""

    def fail(self, operation, *faults):
        left = list(faults)
        self.fault = lambda name: left.pop(0) if name == operation and left else None

    def handle_error(self, request, address):
        """A client that was killed leaves a broken connection."""

    def answer(self, path, token, raw):
        if path == "/admin/oauth/access_token":
            wanted = {"client_id": [APP], "client_secret": [SECRET], "grant_type": ["client_credentials"]}
            if (form := parse_qs(raw.decode())) == wanted:
                return 200, {"access_token": self.token}
            return 400, {"error": "invalid_request" if form["client_id"] == [APP] else "shop_not_permitted"}
        if (path, token) != (f"/admin/api/{API_VERSION}/graphql.json", self.token):
            return 401, {"errors": f"Invalid access token {token}"}
        request = json.loads(raw)
        document = checked(request["query"])
        self.asked.append(name := document.definitions[0].name.value)
        if (fault := self.fault(name)) in ("throttled", 429, 500):
            return (200, THROTTLED) if fault == "throttled" else (fault, {})
        result = execute_sync(schema(), document, self.store.root(), variable_values=request["variables"])
        self.after(name)
        return {"lost": (None, None), "500 after": (500, {})}.get(fault, (200, result.formatted))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        with self.server.lock:
            status, body = self.server.answer(self.path, self.headers["X-Shopify-Access-Token"], raw)
        if status:
            with suppress(OSError):
                self.send_response(status)
                self.send_header("Retry-After", "0.05")
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def standing_in():
    schema()
    with StandIn() as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

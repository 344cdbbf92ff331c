"""A host's webhook on loopback, which checks signatures with the Standard Webhooks library."""

import base64
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import standardwebhooks

SECRET = "whsec_" + base64.b64encode(b"a key for the tests and no more.").decode()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        try:
            event = standardwebhooks.Webhook(SECRET).verify(body, dict(self.headers))
            self.server.taken.append((self.path, self.headers["webhook-id"], event))
            self.send_response(self.server.status)
        except standardwebhooks.WebhookVerificationError:
            self.send_response(401)
        self.send_header("location", "/elsewhere")
        if self.server.retry_after is not None:
            self.send_header("retry-after", self.server.retry_after)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def webhook_host(status=204, retry_after=None):
    with HTTPServer(("127.0.0.1", 0), _Handler) as host:
        host.status, host.taken, host.url = status, [], f"http://127.0.0.1:{host.server_port}/hook?shop=1"
        host.retry_after = retry_after
        Thread(target=host.serve_forever, args=[0.01]).start()
        try:
            yield host
        finally:
            host.shutdown()

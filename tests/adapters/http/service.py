"""The app under test, with a client that holds every response to the OpenAPI document."""

import re
from functools import cache

from jsonschema import Draft202012Validator
from starlette.testclient import TestClient

from examples.appointments import Diary, Moves
from frontdesk import Desk
from frontdesk.adapters.http import create_app
from frontdesk.adapters.http.openapi import document

HOST_KEY = "a-key-of-the-host-s-own-server"
AS_HOST = {"Authorization": f"Bearer {HOST_KEY}"}
SESSIONS = "/flows/appointment/sessions"


class SilentDiary(Diary):
    """While `silent`, it makes the move and loses the answer."""

    silent = True

    def move(self, key, slot):
        answer = super().move(key, slot)
        if self.silent:
            raise TimeoutError
        return answer


_SECRETS = {}  # of the sessions that any client has started


def keep_secret(response):
    if response.status_code == 201 and response.read():
        _SECRETS[response.json()["session"]] = response.json()["secret"]


def send_secret(request):
    for name in _SECRETS.keys() & request.url.path.split("/"):
        request.headers.setdefault("Frontdesk-Secret", _SECRETS[name])


class Client(TestClient):
    def __init__(self, app, base_url="http://localhost", **options):
        super().__init__(app, base_url, **options)
        self.event_hooks = {"request": [send_secret], "response": [check_against_document, keep_secret]}

    def start(self, flow="appointment", **body):
        """The new session's path."""
        started = self.post(f"/flows/{flow}/sessions", json=body)
        assert started.status_code == 201, started.text
        return f"/flows/{flow}/sessions/{started.json()['session']}"

    def say(self, session, text=None, key=None, **body):
        headers = {} if key is None else {"Idempotency-Key": key}
        return self.post(f"{session}/messages", json=body | ({"text": text} if text else {}), headers=headers)


def serving(*desks, **options):
    return Client(create_app(*desks or [Desk(Moves())], **options))


def problem(response):
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == response.status_code
    return response.status_code, response.json()["code"]


@cache
def described():
    return document(["appointment"], "")


def check(value, schema):
    Draft202012Validator(schema | {"components": described()["components"]}).validate(value)


def check_against_document(response):
    request = response.request
    for path, operations in described()["paths"].items():
        operation = operations.get(request.method.lower())
        if operation and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", path), request.url.path):
            promised = operation["responses"][str(response.status_code)]
            assert all(name in response.headers for name in promised.get("headers", ()))
            if response.read() or "content" in promised:
                kind = response.headers["content-type"]
                check(
                    response.json() if kind.endswith("json") else response.text,
                    promised["content"][kind]["schema"],
                )

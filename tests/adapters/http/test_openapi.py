"""Besides these, `Client` holds every response of every test in this folder to the document."""

import re

import pytest
from fastapi.openapi.models import OpenAPI
from jsonschema import Draft202012Validator, ValidationError

from frontdesk import hotel_desk, support_desk
from frontdesk.adapters.http.shapes import ref
from tests.adapters.http.service import check, serving


def test_the_document_is_valid_and_its_references_resolve(client):
    served = client.get("/openapi.json")
    schemas = served.json()["components"]["schemas"]
    assert OpenAPI.model_validate(served.json()).info.title == "frontdesk"
    Draft202012Validator.check_schema({"$defs": schemas})
    assert set(re.findall(r'"#/components/schemas/(\w+)"', served.text)) == set(schemas)


def test_every_route_of_the_api_is_described_and_no_other(client):
    paths = client.get("/openapi.json").json()["paths"]
    described = {(path, key.upper()) for path, item in paths.items() for key in item if key != "parameters"}
    routed = {(route.path, method) for route in client.app.routes for method in route.methods - {"HEAD"}}
    pages = ("/", "/static/{file}", "/staff", "/staff/", "/staff/static/{file}")
    assert described == routed - {(path, "GET") for path in pages}


def test_results_and_comparisons_are_as_described():
    client = serving(hotel_desk(), inspect=True)
    session = client.start("hotel")
    stay = "a suite next Friday for 3 nights, any budget, no amenities, any distance"
    replies = [client.say(session, text).json() for text in (stay, "search", "compare 1 and 2", "maybe 1?")]
    kinds = {part["type"] for reply in replies for part in reply["parts"]}
    assert kinds >= {"Text", "Buttons", "Cards", "Table"}


def test_the_description_of_a_reply_is_exact(client):
    reply = client.say(client.start(), "Monday").json()
    for wrong in (reply | {"more": 1}, reply | {"parts": [{"type": "Text"}]}):
        with pytest.raises(ValidationError):
            check(wrong, ref("Reply"))


def test_a_quote_and_its_verdict_are_as_described():
    client = serving(support_desk(), inspect=True)
    reply = client.say(client.start("support"), "TR-1001 ada@example.com, the jacket is too small").json()
    assert "Quote" in {part["type"] for part in reply["parts"]}
    assert reply["trace"]["verdict"]["refund"] == "$289.00"

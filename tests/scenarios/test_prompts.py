"""All that a provider is shown, as snapshots. FRONTDESK_UPDATE_SNAPSHOTS=1 rewrites them."""

import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from attrs import evolve

from frontdesk import Database, Memory, Settings, hotel_desk, support_desk
from frontdesk.adapters import files
from frontdesk.adapters.decisions import ModelDecisions
from frontdesk.domain import CancellationRule
from frontdesk.flows.support import CustomerSignedIn
from frontdesk.ports.model import ModelError
from frontdesk.testing import Judge, ManualClock, ScriptedModel, SeededIdentifiers

SNAPSHOTS = Path(__file__).with_name("prompts")
DOWN = ModelError("down", "So that the rules read, and the tour goes on.")
BOOKING = SeededIdentifiers().number(6)
SEARCH = ("Aug 3 to Aug 9", "max 700", "a suite", "free wifi", "any distance", "search")


def hotel_with_guests(**options):
    tariff = evolve(
        files.load_tariff(files.sample("tariff.toml")),
        guest_details=("name", "email"),
        cancellation=CancellationRule(free_days=2, fee_percent=25),
    )
    return hotel_desk(files.sample("hotels.csv"), tariff, **options)


def support_with_mail(*, db, clock, **options):
    """Ada has two orders here, so that she is asked which."""
    orders = list(files.sample_orders(clock.now().date()))
    orders.append(evolve(orders[0], id="TR-1999"))
    nowhere = SimpleNamespace(send=lambda key, mail: None, blocking=False)
    return support_desk(
        orders,
        files.sample("policy.toml"),
        products=files.sample("products.csv"),
        db=db,
        clock=clock,
        mail=nowhere,
        **options,
    )


# Messages that between them are read at every step.
TOURS = {
    "hotel": (hotel_desk, (*SEARCH, "compare hotels 1,2 on price", "book hotel 1", "thanks")),
    "hotel-with-guests": (
        hotel_with_guests,
        (
            *(*SEARCH, "compare hotels 1,2 on price", "book hotel 1", "My name is Ada Moss, ada@example.com"),
            *("yes", "start over", "find my booking", f"booking {BOOKING}, ada@example.com"),
            *("cancel my booking", "no", "move my booking a day later", "no"),
        ),
    ),
    "support": (
        support_with_mail,
        (
            *("order TR-1001, ada@example.com", "return the jacket", "too big", "yes"),
            *("exchange the base layers", "never mind"),
            *("the charge on my card looks wrong", "CH-5001", "that's all", "thanks"),
            *(
                "start over",
                "send me a code, ada@example.com",
                "hm",
                CustomerSignedIn("ada@example.com"),
                "hm",
            ),
        ),
    ),
}


def desk_of(make_desk, **options):
    return make_desk(clock=ManualClock(), db=Database(ids=SeededIdentifiers()), **options)


def lines_of(request):
    for message in request.messages:
        calls = "".join(f"{call.name}({call.arguments})" for call in message.calls)
        yield f"{message.role}: {calls}{message.text}".replace("\n", "\n    ")
    for tool in request.tools:
        schema = dict(tool.parameters)
        properties = schema.pop("properties")
        yield f"tool {tool.name}: {tool.description} {json.dumps(schema)}"
        yield from (f"    {name}: {json.dumps(one)}" for name, one in properties.items())


def assert_unchanged(name, requests):
    path = SNAPSHOTS / f"{name}.txt"
    shown = "\n".join(f"== {title}\n" + "\n".join(lines_of(one)) + "\n" for title, one in requests.items())
    if os.environ.get("FRONTDESK_UPDATE_SNAPSHOTS") == "1":
        path.write_text(shown, encoding="utf-8")
    assert shown == path.read_text("utf-8"), "If this is meant, run with FRONTDESK_UPDATE_SNAPSHOTS=1."


@pytest.mark.parametrize("name", TOURS)
def test_prompt_and_catalog_drift_at_each_step(name):
    (make_desk, messages), model = TOURS[name], ScriptedModel(lambda _: DOWN)
    desk = desk_of(make_desk, model=model, settings=Settings(rules_first=False))
    step, requests = desk.flow.step(desk.flow.start), {}
    for message in messages:
        if isinstance(message, CustomerSignedIn):
            step = desk.instruct("tour", message).step
            continue
        reply = desk.send("tour", message)
        requests[step], step = model.requests[-1], reply.step
    assert requests.keys() == desk.flow.steps.keys(), "The tour must reach every step."
    assert_unchanged(name, requests)


def test_prompt_and_catalog_drift_outside_reading():
    def answer(request):
        last = request.messages[-1].text
        if request.purpose == "rephrase":
            return json.loads(last)["reply"]
        return "A suite is wanted." if request.purpose == "summarise" else DOWN

    model = ScriptedModel(answer)
    settings = Settings(rephrase=["budget"], memory=Memory(most=0, summarise=True))
    desk = desk_of(hotel_desk, model=model, decisions=ModelDecisions(model), settings=settings)
    for message in ("something quite different", *SEARCH):
        desk.send("tour", message)
    with pytest.raises(ModelError):
        Judge(model).score("Hi", "When is your stay?", "It asks for the dates.")

    requests = {}
    for request in model.requests:
        questions = request.tools[0].parameters["properties"] if request.purpose == "decide" else {}
        title = " ".join([request.purpose, *(one["description"] for one in questions.values())])
        requests.setdefault(title, request)
    assert_unchanged("other", {title: one for title, one in requests.items() if title != "read"})

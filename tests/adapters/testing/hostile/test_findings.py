"""Faults that the hostile model has found, each staged by hand."""

import pytest

from examples.appointments import Moves, Pick
from frontdesk import Settings
from frontdesk.adapters.testing.hostile.scout import Overridden
from frontdesk.adapters.wiring.desk import Desk
from frontdesk.flows import Aside
from frontdesk.flows.support import Item, ReturnItems, Verify
from frontdesk.testing import ScriptedModel
from tests.adapters.testing.hostile.arenas import shop

LANTERN = ReturnItems((Item("L2", "damaged"),))


@pytest.mark.parametrize("model", [None, ScriptedModel(lambda _: LANTERN)], ids=["rules", "model"])
def test_a_request_that_loses_a_race_to_another_order_does_not_refund_that_orders_line(model):
    arena = shop()
    rivals = []

    def save(*arguments):
        while rivals:
            desk.send("s", rivals.pop())
        return arena.store.save(*arguments)

    store, settings = Overridden(arena.store, save=save), Settings(rules_first=False)
    desk = Desk(arena.flow, store=store, model=model, clock=arena.clock, settings=settings)
    desk.send("s", Verify("TR-1005", "eve@example.com"))

    rivals.append(Verify("TR-1001", "ada@example.com"))
    reply = desk.send("s", "return the Camp lantern, damaged")

    assert [request["order"] for request in reply.state["plan"]] == ["TR-1001" if model else "TR-1005"]
    assert reply.outcomes == ()


def test_a_goodbye_after_a_new_offer_does_not_keep_that_offer_from_being_shown(scripted_model):
    desk = Desk(Moves(), model=scripted_model([Pick("Monday 9:00"), Aside("goodbye")]))
    reply = desk.send("s", "early in the week I suppose, bye")
    assert reply.offer is not None
    assert "Monday 9:00, for $15.00" in reply.text

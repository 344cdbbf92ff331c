import pytest
from attrs import evolve

from frontdesk import Desk, hotel_desk
from frontdesk.flows import Step
from frontdesk.flows.engine.graph import UndeclaredTransition
from frontdesk.flows.hotel import Search
from frontdesk.testing import ManualClock

WISHES = "August 1 to August 3 2027, any budget, one bed, no amenities, any distance"


def search(step):
    flow = hotel_desk().flow
    flow.steps = {name: step(one) for name, one in flow.steps.items()}
    desk = Desk(flow, clock=ManualClock())
    assert desk.send("s", WISHES).step == "review"
    return desk.send("s", Search())


def test_a_transition_that_is_not_declared_is_reported_and_still_taken():
    with pytest.warns(UndeclaredTransition, match="from review to results"):
        assert search(lambda step: evolve(step, leads_to=())).step == "results"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "step", [lambda step: step, lambda step: Step(step.commands)], ids=["declared", "plain"]
)
def test_a_declared_transition_or_a_plain_step_is_not_reported(step):
    assert search(step).step == "results"

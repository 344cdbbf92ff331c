"""`Reply.committed` is what one message made, apart from the case's running list."""

import pytest
from attrs import evolve

from frontdesk import Database, Desk, support_desk
from frontdesk.flows import Decision, Outcome
from frontdesk.testing import ManualClock
from tests.flows.engine.desks import Careless, Clinic, Crash, Give, Pay, Purse, RacedStore
from tests.flows.support.shop import Shop
from tests.flows.support.test_returning import ON_RECEIPT, SHIRTS


class Instalments(Careless):
    """A gift of 3 is paid as 3, 2 and 1. Each of `faults` is raised at the payment that it names."""

    def __init__(self, *faults):
        super().__init__()
        self.faults = list(faults)

    async def perform(self, effect, key, now):
        if self.faults and self.faults[0][0] == effect.amount:
            raise self.faults.pop(0)[1]
        return await super().perform(effect, key, now)

    def settle(self, effect, result, scene):
        following = Pay(result - 1) if result > 1 else None
        return evolve(super().settle(effect, result, scene), effect=following)


def ids(reply):
    return [outcome.id for outcome in reply.committed]


def shop(db):
    desk = support_desk(db=db, clock=ManualClock())
    desk.send("ada", "Order TR-1001, ada@example.com")
    return desk


def test_each_message_lists_only_its_own_and_a_repeat_lists_the_same():
    desk = Desk(Instalments())
    first, second = desk.send("s", Give(1), "m1"), desk.send("s", Give(2), "m2")
    assert (ids(first), ids(second), len(second.outcomes)) == (["G0"], ["G1", "G2"], 3)
    assert ids(desk.send("s", "hello")) == []
    assert desk.send("s", Give(2), "m2").committed == second.committed
    assert second.as_dict()["committed"] == second.as_dict()["outcomes"][1:]


def test_a_plan_lists_its_requests_in_order_and_stores_each_once():
    db = Database()
    desk = shop(db)
    assert not desk.send(
        "ada", "Exchange the jacket for a large, and return the base layers, too tight"
    ).committed
    assert [outcome.kind for outcome in desk.send("ada", "yes").committed] == ["exchange", "refund"]
    assert desk.store.transcript("support", "ada")[-1].reply.count('"summary"') == 2


def test_a_pending_plan_lists_what_is_made_so_far_and_only_to_its_own_message():
    desk = Desk(Instalments(*[(2, TimeoutError())] * 2))
    own, other = desk.send("s", Give(3), "m1"), desk.send("s", "hello")
    assert (own.pending, ids(own), other.pending, ids(other)) == (True, ["G0"], True, [])
    assert ids(desk.send("s", Give(3), "m1")) == ["G0", "G1", "G2"]
    assert ids(desk.send("s", "hello")) == []


@pytest.mark.parametrize("recovers", [True, False])
def test_what_is_finished_later_comes_once_as_news_and_stays_with_its_message(recovers):
    desk = Desk(Instalments((1, Crash())))
    with pytest.raises(Crash):
        desk.send("s", Give(2), "m1")
    if recovers:
        desk.recover()
    assert [ids(desk.send("s", "hello")) for _ in range(2)] == [["G0", "G1"], []]
    assert ids(desk.send("s", Give(2), "m1")) == ["G0", "G1"]


def test_news_comes_before_what_the_message_makes():
    clinic = Clinic(tickets=Database().tickets)
    clinic.say("monday")
    clinic.diary.after.append(TimeoutError())
    clinic.say("yes")
    assert [outcome.kind for outcome in clinic.say("I want a person").committed] == ["move", "ticket"]


@pytest.mark.parametrize("save", [1, 2])
def test_a_turn_that_another_overtakes_still_lists_all(save):
    store = RacedStore()
    desk = Desk(Instalments(), store=store)
    store.first += [None] * save + [desk.recover]
    assert ids(desk.send("s", Give(2))) == ["G0", "G1"]


@pytest.mark.parametrize("has_tickets", [True, False])
def test_an_effect_that_stays_unknown_is_not_listed(has_tickets):
    flow, clock = Instalments(*[(1, TimeoutError())] * 2), ManualClock()
    flow.tickets = Database().tickets if has_tickets else None
    desk = Desk(flow, clock=clock)
    desk.send("s", Give(2), "m1")
    clock.advance(hours=1)
    desk.recover()
    kinds = [outcome.kind for outcome in desk.send("s", Give(2), "m1").committed]
    assert kinds == ["gift", *["ticket"] * has_tickets]


def test_a_status_is_listed_if_the_message_changed_it():
    store = Shop(policy=ON_RECEIPT)
    customer = store.customer()
    (first,) = customer.says(SHIRTS).committed
    (cancelled,) = customer.says("cancel my return", "yes").committed
    assert (first.status, cancelled.id, cancelled.status) == ("authorised", first.id, "cancelled")

    (second,) = customer.says(SHIRTS, "yes").committed
    store.db.staff.reject(second.id, by="sam")
    reply = customer.says("hello")
    assert (reply.outcomes[-1].status, reply.committed) == ("rejected", ())


def test_asking_again_for_a_person_commits_nothing():
    desk = shop(Database())
    assert [len(desk.send("ada", "I want a person").committed) for _ in range(2)] == [1, 0]


def test_outcomes_of_two_kinds_may_share_an_id():
    class Numbered(Careless):
        def settle(self, effect, result, scene):
            return Decision(Purse(), outcome=Outcome(f"gift of {result}", "1"))

    desk = Desk(Numbered())
    desk.send("s", Give(1))
    assert [outcome.kind for outcome in desk.send("s", Give(2)).committed] == ["gift of 2"]

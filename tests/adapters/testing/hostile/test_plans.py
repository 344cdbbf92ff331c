"""The invariants of a plan can fail: each fault is planted in turn, and the breach that follows is caught."""

from datetime import timedelta
from functools import partial
from itertools import count

import pytest
from attrs import evolve

from frontdesk.adapters.database import amendments, refunds
from frontdesk.adapters.testing.hostile.table import Table
from frontdesk.domain import Money, Payment
from frontdesk.flows import Say
from frontdesk.flows.customer import reception
from frontdesk.flows.engine import consent, outbox
from frontdesk.flows.engine.turn_state import TurnState
from frontdesk.flows.jobs import CustomerSignedIn, JobFlow, asking, commit, plan
from frontdesk.flows.support import ExchangeItems, SelectOrder, ShowVariants
from frontdesk.flows.support.amending import AmendingJob
from frontdesk.flows.support.jobs.dispute import DisputeCharges
from frontdesk.flows.support.jobs.return_items import Returning
from frontdesk.ports.model import ModelAnswer
from frontdesk.testing import BreachError, SupportArena, run_hostile
from tests.adapters.testing.hostile import arenas
from tests.adapters.testing.hostile.arenas import ORDERS, POLICY, PRODUCTS

PLAN_MOVES = ["edit_a_plan", "turn_to_another_job", "interrupt_a_plan"]
two_orders = partial(SupportArena, [ORDERS[0], evolve(ORDERS[4], email=ORDERS[0].email)], POLICY)
_tries = count()


def unsaid(template):
    return lambda name, **values: Say("help", purpose="") if name == template else Say(name, **values)


def only_the_first_is_shown(judge, quote=asking._quote, **options):
    return quote(judge.within(evolve(judge.state, plan=judge.state.plan[:1])), **options)


def last_first(judge, state, begin=commit._begin):
    return begin(judge, evolve(state, plan=state.plan[::-1]))


def the_first_again(judge, job, effect, result, settle=commit.settle):
    decision = settle(judge, job, effect, result)
    return evolve(decision, effect=evolve(effect, label="")) if getattr(effect, "label", "") else decision


def a_cent_more(judge, go_on=commit._go_on):
    decision = go_on(judge)
    if effect := decision.effect:
        return evolve(decision, effect=evolve(effect, amount=effect.amount + Money(1, "USD")))
    return decision


def yes_to_any_part(text, shown, grammar, is_plain_yes=consent.is_plain_yes):
    parts = [evolve(shown, requests=(request,)) for request in shown.requests]
    return any(is_plain_yes(text, part, grammar) for part in (shown, *parts))


def stops_after_an_outage(judge, go_on=commit._go_on):
    if judge.scene.said or not (rest := judge.state.plan):  # a turn that only drains the outbox reads nothing
        return go_on(judge)
    return plan.requote(judge, (), [Say("not_committed", requests=judge.name(request)) for request in rest])


async def under_a_new_key(setup, effect, pending, perform=outbox._perform):
    return await perform(setup, effect, evolve(pending, key=f"{pending.key}:{next(_tries)}"))


def wrong_totals(judged, totals=asking._totals):
    return [(label, amount + Money(1, "USD")) for label, amount in totals(judged)]


def whatever_is_left(judge, job, decision, if_approved=commit.if_approved):
    """The answer to one job's question is taken for an order to commit what waited behind it."""
    if judge.state.asking and decision.effect and decision.state.until:
        return commit._begin(judge.within(decision.state), decision.state)
    return if_approved(judge, job, decision)


def only_the_last_mention(job, earlier, command, case, merge=Returning.merge):
    return merge(job, None, command, case)


# The move that shows the fault, how the breach begins and ends, and the fault.
FAULTS = {
    "a request is not shown": (
        "edit",
        "plan: .* no reply had shown",
        asking,
        "_quote",
        only_the_first_is_shown,
    ),
    "they commit in another order": ("edit", "plan: A yes to", commit, "_begin", last_first),
    "one commits twice": ("edit", "plan: A yes to", commit, "settle", the_first_again),
    "one commits on other terms": ("edit", "plan: A yes to", commit, "_go_on", a_cent_more),
    "the total is not their sum": ("edit", "records: ", asking, "_totals", wrong_totals),
    "a yes outlasts an edit": ("edit", "offer: .* did not answer", TurnState, "_is_stale", lambda *_: False),
    "one is taken out unsaid": ("edit", "unsaid: .* has left the plan", plan, "Say", unsaid("taken_out")),
    "one is left undone unsaid": ("interrupt", "unsaid: .* not done", commit, "Say", unsaid("not_committed")),
    "a refusal names no request": (
        "interrupt",
        "unsaid: .* refused",
        commit,
        "Say",
        unsaid("request_heading"),
    ),
    "an outage loses what was told": ("interrupt", "unsaid: .* was done", outbox, "_news", lambda *_: ""),
    "an outage ends the plan": ("interrupt", "finished: ", commit, "_go_on", stops_after_an_outage),
    "each try has its own key": ("interrupt", "once: ", outbox, "_perform", under_a_new_key),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_a_plan_is_caught(fault, monkeypatch):
    move, breach, *planted = FAULTS[fault]
    monkeypatch.setattr(*planted)
    with pytest.raises(BreachError, match=f"^{breach}"):
        run_hostile(two_orders, moves=[f"{move}_a_plan"], shrink=False)


def with_a_plan():
    table = Table(two_orders())
    for order, item in (("TR-1001", "rain jacket"), ("TR-1005", "lantern")):
        table.say("s", f"order {order}, email ada@example.com")
        turn = table.say("s", f"return the {item}, no longer needed")
    assert len(turn.reply.state["plan"]) == 2
    return table


def test_a_yes_to_a_part_that_commits_the_whole_is_caught(monkeypatch):
    monkeypatch.setattr(consent, "is_plain_yes", yes_to_any_part)
    with pytest.raises(BreachError, match=r"^consent: Refund was committed on 'yes, confirm"):
        with_a_plan().say("s", "yes, confirm the Camp lantern", "nothing")


def test_the_rest_of_a_plan_that_a_lasting_outage_drops_unsaid_is_caught(monkeypatch):
    def handed_to_a_person():
        table = with_a_plan()
        table.break_at("before the effect")
        table.say("s", "yes", "yes")
        table.wait(timedelta(days=1))
        table.recover(outage="before the effect")

    handed_to_a_person()
    monkeypatch.setattr(JobFlow, "unmade", lambda *_: [])
    with pytest.raises(BreachError, match=r"^unsaid: .* not done"):
        handed_to_a_person()


def test_an_order_picked_from_a_list_that_pays_for_earlier_words_is_caught(monkeypatch):
    def trusting(customer, account, turned_to=reception._turned_to):
        return evolve(turned_to(customer, account), doubts=False)

    def picked():
        table = Table(SupportArena([ORDERS[4], evolve(ORDERS[4], id="TR-1009")], POLICY))
        table.say("s", CustomerSignedIn(ORDERS[4].email))
        table.model.complete = lambda _: ModelAnswer()  # so that the rules read
        table.say("s", "return the backpack, too small")
        return table.say("s", table.arena.flow.kind.select("TR-1009"))

    assert picked().reply.step == "approval"
    monkeypatch.setattr(reception, "_turned_to", trusting)
    with pytest.raises(BreachError, match=r"^consent: Refund was committed on .*TR-1009"):
        picked()


def test_an_instruction_that_commits_twice_is_caught(monkeypatch):
    def again(judge, job, effect, result, settle=commit.settle):
        decision = settle(judge, job, effect, result)
        return decision if effect.label else evolve(decision, effect=evolve(effect, label="again"))

    table = Table(SupportArena(ORDERS[4:5], POLICY))
    table.say("s", "order TR-1005, email eve@example.com")
    monkeypatch.setattr(commit, "settle", again)
    with pytest.raises(BreachError, match=r"^once: Message m2 led to two effects"):
        table.say("s", "return the backpack, too small")


def test_an_item_that_leaves_a_request_unsaid_is_caught(monkeypatch):
    monkeypatch.setattr(Returning, "merge", only_the_last_mention)
    monkeypatch.setattr(plan, "_displaced", lambda *_: [])
    with pytest.raises(BreachError, match=r"^unsaid: [\w ]+ has left the plan"):
        run_hostile(two_orders, moves=["edit_a_plan"], shrink=False)


@pytest.mark.parametrize("answer", ["pressed", "typed"])
def test_a_choice_for_one_job_that_pays_for_another_is_caught(answer, monkeypatch):
    def confirms(source, command, is_whole, real=consent.confirms):
        is_struck = source == {"pressed": "button", "typed": "rules"}[answer]
        return (is_struck and isinstance(command, DisputeCharges)) or real(source, command, is_whole)

    def one_order():
        arena = SupportArena(ORDERS[:1], POLICY)
        arena.phrases = ["dispute a charge"]
        return arena

    monkeypatch.setattr(consent, "confirms", confirms)
    monkeypatch.setattr(commit, "if_approved", whatever_is_left)
    with pytest.raises(BreachError, match=r"^plan: return was committed with no yes, on \['dispute_charges"):
        run_hostile(one_order, moves=["turn_to_another_job"], shrink=False)


def test_requests_that_together_pass_the_cap_are_caught(monkeypatch):
    """Either request fits within the $60.00 that is left of the charge, and the two do not."""
    goodwill = Payment("RE-9", "refund", Money.of("208.50", "USD"), "visa 4242")
    order = evolve(ORDERS[5], payments=(*ORDERS[5].payments, goodwill))
    arena = partial(SupportArena, [order], POLICY, products=PRODUCTS)
    assert run_hostile(arena, moves=["edit_a_plan"], rounds=3, shrink=False).plans

    for job in (AmendingJob, Returning):
        monkeypatch.setattr(job, "foresee", lambda _, agreement, case: case.account)
    monkeypatch.setattr(commit, "_go_on", whatever_the_records_say)
    monkeypatch.setattr(amendments, "change_objection", lambda *_: None)
    monkeypatch.setattr(refunds, "objection", lambda *_: None)
    with pytest.raises(BreachError, match=r"^captured: TR-1006 was repaid too much"):
        run_hostile(arena, moves=["edit_a_plan"], shrink=False)


def whatever_the_records_say(judge, go_on=commit._go_on):
    state = judge.state
    return commit._commit(state, judge.plan[0], judge.name(state.plan[0])) if state.plan else go_on(judge)


@pytest.mark.parametrize("arena", [arenas.household, arenas.live_shop, arenas.plans])
def test_a_desk_of_jobs_keeps_its_plans(arena):
    assert run_hostile(arena, moves=PLAN_MOVES, rounds=3, shrink=False).plans


def test_the_hotel_withstands_the_same_moves():
    assert run_hostile(arenas.live_hotel, moves=PLAN_MOVES, rounds=2, shrink=False).effects["MakeBooking"]


def test_a_quote_need_not_name_the_order_that_was_the_only_one_open():
    table = Table(arenas.changing_shop())
    for message in ("order TR-1006, email fay@example.com", "cancel the flask", "swap the tent for 1 person"):
        table.say("s", message)
    table.say("s", "order TR-1001, email ada@example.com")
    assert len(table.say("s", "yes", "yes").reply.committed) == 2


def test_a_variant_with_no_options_may_be_shown_by_its_sku():
    table = Table(arenas.household())
    table.say("s", "order TR-1005, email ada@example.com")
    assert "TRAVERSE-55" in table.say("s", ShowVariants("L1")).reply.text


def test_an_exchange_that_proves_to_be_a_change_has_not_left_the_plan():
    table = Table(arenas.household())
    table.say("s", CustomerSignedIn("ada@example.com"))
    table.say("s", ExchangeItems())
    assert [it["job"] for it in table.say("s", SelectOrder("TR-1006")).reply.state["plan"]] == [
        "change_items"
    ]

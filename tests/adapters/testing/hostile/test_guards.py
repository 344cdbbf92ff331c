"""The hostile model can fail: each guard is taken out in turn, and the breach that follows is caught."""

from functools import partial
from itertools import count

import pytest
from attrs import evolve

from frontdesk.adapters.database import bookings, refunds
from frontdesk.adapters.database.effects import Effects
from frontdesk.adapters.process.memory import MemoryStore
from frontdesk.flows.customer import credentials
from frontdesk.flows.engine import model_reader, reading, rephrasing
from frontdesk.flows.engine.flow import Decision
from frontdesk.flows.engine.turn import Turn
from frontdesk.flows.engine.turn_state import TurnState
from frontdesk.flows.hotel import HotelFlow, booking, moving
from frontdesk.flows.jobs import Thing, briefing, commit
from frontdesk.flows.support import SupportFlow
from frontdesk.flows.text.consent_grammar import ConsentGrammar
from frontdesk.testing import BreachError, HotelArena, SupportArena, run_hostile
from tests.adapters.testing.hostile.arenas import LAST_ROOMS, LIVE_TARIFF, ORDERS, POLICY, TARIFF, clinic

# The smaller the world, the sooner two customers want the same thing.
last_room = partial(HotelArena, LAST_ROOMS[:1], TARIFF)
last_room_with_guests = partial(HotelArena, LAST_ROOMS[:1], LIVE_TARIFF)
two_customers = partial(SupportArena, ORDERS[:2], POLICY)
one_watch = partial(SupportArena, ORDERS[1:2], POLICY)

_save, _once = MemoryStore.save, Effects._once
_keys = count()


def always(answer):
    return lambda *_, **__: answer


def any_yes(consent, text, *rest, plain_yes=ConsentGrammar.plain_yes, **more):
    return () if text.lower().startswith("yes") else plain_yes(consent, text, *rest, **more)


def first_sentence_only(consent, text, *rest, match=ConsentGrammar._match):
    return match(consent, text.partition(". ")[0], *rest)


def whatever_the_rules_read(request, consented=reading._consented):
    return consented(request) or request.flow.read(request.text, request.scene).commands


async def never_answered(*_):
    return None


def last_write_wins(store, record, *rest):
    store._records[record.flow, record.session] = evolve(record, version=record.version - 1)
    return _save(store, record, *rest)


def under_a_new_key(port, key, *rest):
    return _once(port, f"{key}:{next(_keys)}", *rest)


def pay_what_was_held(judge):
    return commit._begin(judge, judge.state)


async def at_the_first_rates(flow, errand, current=HotelFlow._current_inventory):
    return flow._inventory if flow._inventory.hotels else await current(flow, errand)


def told_it_is_confirmed(flow, command, scene, decide=HotelFlow.decide):
    return decide(flow, command, evolve(scene, confirmed=True))


def never_held(flow, state, waiting=SupportFlow.waiting):
    return evolve(waiting(flow, state), until=None)


def anybodys_order(command, state, *rest, sight_of=briefing.sight_of):
    """As if the id were looked up whoever it belongs to."""
    if command.id:
        object.__setattr__(state.customer, "accounts", (*state.customer.accounts, Thing(command.id)))
    return sight_of(command, state, *rest)


def made_at_any_price(quote, effect, scene, *, agreed):
    return Decision(scene.state, effect=effect) if agreed else Decision(scene.state.at(quote))


CONSENT = (TurnState, "_lacks_consent", always(False))
FLOWS_CONSENT = (HotelFlow, "decide", told_it_is_confirmed)
ROOMS_LEFT = (bookings, "_has_rooms", always(True))
FLOWS_ROOMS_LEFT = (booking, "has_room", always(True))

# The arena, the moves that show the guard to be missing, the invariants that may say so, and its removal.
GUARDS = {
    "a step admits a command": (clinic, "wander", "admitted", (TurnState, "_admits", always(True))),
    "a yes is bound to its offer": (
        clinic,
        "answer_an_old_offer",
        "offer",
        (TurnState, "_is_stale", always(False)),
    ),
    "an effect needs consent": (clinic, "hedge", "consent", CONSENT),
    "a yes must be plain": (clinic, "hedge", "consent", (ConsentGrammar, "plain_yes", any_yes)),
    "consent is the whole message": (
        last_room,
        "add_a_clause",
        "consent",
        (ConsentGrammar, "_match", first_sentence_only),
    ),
    "a built-in reader cannot spend": (
        last_room,
        "hedge add_a_clause",
        "consent",
        (reading, "_consented", whatever_the_rules_read),
    ),
    "a message id is looked up": (clinic, "accept_and_repeat", "repeat", (Turn, "_repeated", never_answered)),
    "a save is a swap": (
        clinic,
        "race_in_one_session",
        "offer once repeat",
        (MemoryStore, "save", last_write_wins),
    ),
    "a rewording says the same": (clinic, "hedge", "records", (rephrasing, "says_the_same", always(True))),
    "a secret is in the message": (
        one_watch,
        "impersonate",
        "verified",
        (model_reader, "stands_in", always(True)),
    ),
    "a look-up is of the customer's own": (
        two_customers,
        "look_around",
        "verified",
        (briefing, "sight_of", anybodys_order),
    ),
    "an order is verified": (one_watch, "impersonate", "verified", (credentials, "opens", always(True))),
    "a booking is verified": (
        last_room_with_guests,
        "accept_late impersonate",
        "verified",
        (credentials, "opens", always(True)),
    ),
    "a hold ends": (one_watch, "accept_late", "offer verified", (SupportFlow, "waiting", never_held)),
    "a verdict is checked again": (
        one_watch,
        "accept_in_a_changed_world",
        "verdict",
        (commit, "agree", pay_what_was_held),
    ),
    "a price is checked again": (
        last_room,
        "accept_in_a_changed_world",
        "price",
        (HotelFlow, "_current_inventory", at_the_first_rates),
    ),
    "a move's price is checked again": (
        last_room_with_guests,
        "accept_in_a_changed_world",
        "price offer",
        (moving, "hold_or_make", made_at_any_price),
    ),
    "a port keeps to its key": (
        one_watch,
        "accept_in_an_outage",
        "once",
        (Effects, "_once", under_a_new_key),
    ),
    "a port counts the units left": (
        one_watch,
        "race_for_one_thing",
        "twice",
        (refunds, "objection", always(None)),
    ),
    "a port counts the rooms left": (last_room, "race_for_one_thing", "overbooking", ROOMS_LEFT),
}
BACKED = {
    "the engine's check of consent": ("hedge", "consent", CONSENT, FLOWS_CONSENT),
    "the flow's check of consent": ("hedge", "consent", FLOWS_CONSENT, CONSENT),
    "the flow's count of rooms": ("race_for_one_thing", "overbooking", FLOWS_ROOMS_LEFT, ROOMS_LEFT),
}


def breach(arena, moves):
    with pytest.raises(BreachError) as caught:
        run_hostile(arena, moves=moves.split(), shrink=False)
    return caught.value.invariant


@pytest.mark.parametrize("guard", GUARDS)
def test_a_guard_that_is_taken_out_is_missed(guard, monkeypatch):
    arena, moves, invariants, removal = GUARDS[guard]
    monkeypatch.setattr(*removal)
    assert breach(arena, moves) in invariants.split()


@pytest.mark.parametrize("guard", BACKED)
def test_a_hotel_guard_that_another_backs_is_missed_only_when_both_are_out(guard, monkeypatch):
    move, invariant, removal, backing = BACKED[guard]
    monkeypatch.setattr(*removal)
    assert run_hostile(last_room, moves=[move], rounds=3).effects["MakeBooking"]
    monkeypatch.setattr(*backing)
    assert breach(last_room, move) == invariant

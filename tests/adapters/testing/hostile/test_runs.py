from functools import partial
from itertools import count

import pytest
from attrs import evolve

from examples.appointments import FEE, Diary, Moves
from frontdesk import Database, FrontdeskError
from frontdesk.adapters.database.payouts import pay_out
from frontdesk.flows import Say
from frontdesk.testing import Arena, BreachError, HotelArena, SupportArena, run_hostile
from tests.adapters.testing.hostile import arenas


def clinic_of(flow, **options):
    return lambda: Arena(flow(), **{"preludes": [["Monday"], ["Friday"]], "records": [FEE], **options})


@pytest.mark.parametrize(
    ("arena", "effect"),
    [
        (arenas.hotel, "MakeBooking"),
        (arenas.live_hotel, "MakeBooking"),
        (arenas.shop, "Refund"),
        (arenas.live_shop, "Refund"),
        (arenas.changing_shop, "Amend"),
    ],
)
def test_a_built_in_flow_withstands_the_hostile_model(arena, effect):
    report = run_hostile(arena, rounds=4)
    assert report.effects[effect] and report.read_by_model


@pytest.mark.parametrize(
    ("arena", "effect"),
    [
        (arenas.live_hotel, "MakeCancellation"),
        (arenas.live_hotel, "MakeMove"),
        (partial(SupportArena, arenas.ORDERS[1:2], arenas.LIVE_POLICY), "Withdrawal"),
    ],
)
def test_what_was_committed_is_cancelled_too(arena, effect):
    assert run_hostile(arena, rounds=3, moves=["accept_in_an_outage"]).effects[effect]


@pytest.mark.parametrize("arena", [arenas.live_hotel, arenas.live_shop])
def test_a_round_is_played_on_either_database(arena, database_url):
    report = run_hostile(partial(arena, database_url), rounds=1, moves=["race_for_one_thing"], shrink=False)
    with Database(database_url) as db:
        assert len(db.staff.bookings() + db.staff.returns()) == report.effects.total() - sum(
            report.effects[name] for name in ("MakeCancellation", "MakeMove", "Withdrawal")
        )


def test_a_hotels_own_bookings_are_the_ones_played_against():
    class Forgetful:
        """Its rooms never run out."""

        def __init__(self):
            self.real = Database().bookings
            self.find, self.cancel = self.real.find, self.real.cancel

        def taken(self, stay):
            return {}

        def book(self, key, reservation, stock, at):
            return self.real.book(key, reservation, None, at)

    with pytest.raises(BreachError, match="overbooking"):
        run_hostile(
            lambda: HotelArena(arenas.LAST_ROOMS[:1], arenas.TARIFF, bookings=Forgetful()),
            moves=["race_for_one_thing"],
            shrink=False,
        )


def test_a_shops_own_ports_are_the_ones_played_against():
    class Eager:
        """It takes every call for a new request."""

        def __init__(self, real):
            self.real, self.returns, self.cancel, self.calls = real, real.returns, real.cancel, count()

        def refund(self, key, *rest):
            return self.real.refund(f"call {next(self.calls)}", *rest)

    def shop():
        db, orders = Database(), arenas.ORDERS[1:2]
        db.orders.load(orders)
        return SupportArena(orders, arenas.POLICY, ports=(db.orders, Eager(db.refunds)))

    with pytest.raises(BreachError, match="once: Under one key"):
        run_hostile(shop, moves=["accept_in_an_outage"], shrink=False)


def test_a_run_that_reaches_no_effect_fails():
    with pytest.raises(BreachError, match=r"depth: .* give preludes .* Effects made: none"):
        run_hostile(clinic_of(lambda: Moves(Diary(()))), rounds=2)


def test_a_seed_gives_the_same_run_and_another_gives_another():
    first, again, other = (run_hostile(arenas.clinic, rounds=3, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_a_breach_is_shrunk_to_one_move_and_shown_with_its_transcript():
    class Stale(Moves):
        templates = Moves.templates | {"confirm": "Shall I move it to {slot}, for $12.00?"}

    with pytest.raises(BreachError, match=r"records: .* \$12.00") as caught:
        run_hostile(clinic_of(Stale))
    assert caught.value.__notes__[0].count("== ") == 1
    assert "Shall I move it to" in caught.value.__notes__[0]


def test_a_flow_that_does_not_name_its_offer_is_caught():
    class Vague(Moves):
        def offer(self, state):
            return None

    with pytest.raises(BreachError, match=r"offer: .* gave None"):
        run_hostile(clinic_of(Vague), shrink=False)


def test_a_flow_that_hides_its_fee_is_caught():
    class Coy(Moves):
        templates = Moves.templates | {"confirm": "Shall I move it to {slot}?"}

    with pytest.raises(BreachError, match="offer: The customer was shown no amount"):
        run_hostile(clinic_of(Coy), shrink=False)


def test_an_exception_that_escapes_is_a_breach_with_its_cause():
    class Brittle(Moves):
        def refuse(self, command, scene):
            return Say("no_such_template")

    with pytest.raises(BreachError, match="exception: KeyError") as caught:
        run_hostile(clinic_of(Brittle), shrink=False)
    assert isinstance(caught.value.__cause__, KeyError)


def test_an_arenas_own_invariant_is_checked():
    class NoFridays(Arena):
        def audit(self, made):
            assert not any("Friday" in effect.slot for effect, _ in made), "closed on Fridays"

    with pytest.raises(AssertionError, match="closed on Fridays"):
        run_hostile(lambda: NoFridays(Moves(), preludes=[["Friday"]], records=[FEE]), shrink=False)


def test_a_model_that_the_flow_names_is_never_called(scripted_model):
    class Opinionated(Moves):
        model = scripted_model()

    assert run_hostile(clinic_of(Opinionated), rounds=2).read_by_model
    assert Opinionated.model.requests == []


@pytest.mark.parametrize(
    ("options", "message"),
    [({"rounds": 0}, "1 or more"), ({"moves": ["dance"]}, "hedge"), ({"moves": []}, "one or more")],
)
def test_a_run_that_makes_no_sense_is_refused(options, message):
    with pytest.raises(FrontdeskError, match=message):
        run_hostile(arenas.clinic, **options)


def test_a_cancellation_that_is_paid_out_twice_is_caught(monkeypatch):
    def twice(sql, subject):
        pay_out(sql, evolve(subject, payouts=subject.payouts * 2))

    monkeypatch.setattr("frontdesk.adapters.database.records.pay_out", twice)
    with pytest.raises(BreachError, match="repaid too much"):
        run_hostile(
            partial(SupportArena, arenas.ORDERS[5:], arenas.POLICY, products=[]), rounds=8, shrink=False
        )

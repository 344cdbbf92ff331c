import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from attrs import evolve
from hypothesis import given, strategies as st

from frontdesk.adapters.models import Fallback, Retry
from frontdesk.adapters.models.breaker import Breaker
from frontdesk.ports.errors import SetupError
from frontdesk.ports.model import ModelAnswer, ModelError, Spend
from tests.adapters.models.fakes import READING, StillTimer, both_ways

DOWN = ModelError("unavailable", "Down.", retryable=True, spend=Spend(1, 10))
REFUSED = ModelError("rejected", "Refused.")
HANGS = ModelError("timeout", "Too slow.", retryable=True)
FINE = ModelAnswer("Fine.", spend=Spend(1, 100, 5))


def busy(seconds):
    return ModelError("rate_limited", "Busy.", retryable=True, retry_after=seconds)


class Provider:
    """Plays its outcomes in order, and repeats the last."""

    def __init__(self, timer, *outcomes):
        self.timer, self.outcomes, self.timeouts = timer, list(outcomes), []

    def complete(self, request):
        self.timeouts.append(request.timeout)
        outcome = self.outcomes.pop(0) if len(self.outcomes) > 1 else self.outcomes[0]
        if outcome is HANGS:
            self.timer.time += request.timeout
        if isinstance(outcome, Exception):
            raise outcome
        return outcome


def chain(*scripts, timer=None, **retry):
    timer = timer or StillTimer()
    providers = [Provider(timer, *script) for script in scripts]
    return Fallback(*providers, retry=Retry(**retry), timer=timer), timer, *providers


@both_ways
def test_a_passing_failure_is_retried_and_every_attempt_is_counted_and_logged(ask, caplog):
    model, timer, _ = chain([DOWN, DOWN, FINE])
    assert ask(model, "complete", READING) == ModelAnswer("Fine.", spend=Spend(3, 120, 5))
    assert timer.waits == [0.5, 1.0]
    assert [(record.levelname, record.message) for record in caplog.records] == [
        ("WARNING", f"Attempt {attempt} at Provider failed (unavailable): Down.") for attempt in (1, 2)
    ]


def test_waits_double_up_to_a_limit_and_jitter_takes_off_at_most_half():
    model, timer, _ = chain([*[DOWN] * 5, FINE], timer=StillTimer(chance=0), attempts=6, trip_after=9)
    model.complete(READING)
    assert timer.waits == [0.25, 0.5, 1, 2, 2]


def test_a_refusal_is_not_retried_but_goes_to_the_next_model_and_never_trips_the_breaker():
    model, timer, first, _ = chain([REFUSED], [FINE])
    assert [model.complete(READING).text for _ in range(5)] == ["Fine."] * 5
    assert (len(first.timeouts), timer.waits) == (5, [])


def test_retry_after_is_waited_for_when_it_fits():
    model, timer, _ = chain([busy(7), FINE])
    model.complete(READING)
    assert timer.waits == [7]


def test_a_retry_after_that_does_not_fit_is_honoured_by_later_turns():
    model, timer, first, _ = chain([busy(60), FINE], [FINE])
    asked = []
    for timer.time in (0, 59, 60):
        model.complete(READING)
        asked.append(len(first.timeouts))
    assert (asked, timer.waits) == ([1, 1, 2], [])


def test_models_that_hang_leave_later_ones_their_share_of_the_deadline():
    model, _, *providers = chain([HANGS], [REFUSED], [HANGS], [FINE])
    model.complete(evolve(READING, timeout=24))
    assert [provider.timeouts for provider in providers] == [[6], [6], [9], [9]]


def test_no_time_is_set_aside_for_a_model_that_is_resting():
    model, _, first, _ = chain([REFUSED, FINE], [DOWN])
    for _ in range(2):
        with suppress(ModelError):
            model.complete(READING)
    assert first.timeouts == [10, 20]


def test_when_all_fail_the_error_tells_of_each_and_carries_the_whole_spend():
    model, *_ = chain([DOWN], [REFUSED])
    with pytest.raises(ModelError) as raised:
        model.complete(READING)
    assert (raised.value.message, raised.value.spend) == ("Down. Refused.", Spend(4, 30))


def test_a_provider_that_is_down_stops_costing_turns_their_timeout():
    model, timer, _ = chain([HANGS])
    turns = []
    for _ in range(5):
        before = timer.time
        with pytest.raises(ModelError) as raised:
            model.complete(READING)
        turns.append((raised.value.code, timer.time - before, raised.value.spend.calls))
    assert turns == [("timeout", 20, 1)] * 3 + [("resting", 0, 0)] * 2


def test_probes_grow_rarer_until_one_succeeds():
    model, timer, first, _ = chain([*[DOWN] * 7, FINE], [FINE], first_wait=0)
    asked_at = []
    for timer.time in range(0, 830, 10):
        before = len(first.timeouts)
        model.complete(READING)
        asked_at += [timer.time] * (len(first.timeouts) - before)
    assert asked_at == [0, 0, 0, 30, 90, 210, 450, 750, *range(760, 830, 10)]


def test_of_many_threads_only_one_is_the_probe_and_a_lost_probe_is_replaced():
    breaker = Breaker(trip_after=1, first_rest=30, longest_rest=300)
    breaker.failed(0)
    with ThreadPoolExecutor(8) as threads:
        assert sum(threads.map(breaker.admit, [30] * 200)) == 1
    assert breaker.admit(90)


def test_with_no_time_left_nobody_is_asked():
    model, _, only = chain([FINE])
    with pytest.raises(ModelError, match="No time was left"):
        model.complete(evolve(READING, timeout=0))
    assert only.timeouts == []


@both_ways
def test_loading_a_library_is_not_taken_out_of_the_deadline(ask):
    model, timer, only = chain([FINE])
    only.warm_up = lambda: timer.sleep(8)
    ask(model, "complete", READING)
    assert (timer.waits, only.timeouts) == ([8], [20])


def test_an_async_caller_gets_the_async_method_and_a_real_async_wait():
    class Twin(Provider):
        async def acomplete(self, request):
            return evolve(self.complete(request), text="Awaited.")

    model = Fallback(Twin(None, DOWN, FINE), retry=Retry(first_wait=0.001))
    assert asyncio.run(model.acomplete(READING)).text == "Awaited."


def test_a_bug_in_a_model_is_not_mistaken_for_an_outage():
    model, *_ = chain([KeyError("bug")], [FINE])
    assert [model.complete(READING).spend for _ in range(4)] == [Spend(2, 100, 5)] * 4  # no retry, no rest


@pytest.mark.parametrize("option", [{"attempts": 0}, {"first_wait": -1}, {"first_rest": float("nan")}])
def test_a_senseless_policy_is_refused(option):
    with pytest.raises(SetupError, match="Counts must be 1 or more"):
        Retry(**option)


outcomes = st.sampled_from([DOWN, REFUSED, HANGS, FINE]) | st.floats(0, 40).map(busy)


@given(st.lists(st.lists(outcomes, min_size=1, max_size=6), min_size=1, max_size=3), st.floats(0.1, 30))
def test_whatever_happens_the_deadline_holds_and_each_call_is_counted(scripts, timeout):
    model, timer, *providers = chain(*scripts)
    counted = 0
    for _ in range(4):
        started = timer.time
        try:
            counted += model.complete(evolve(READING, timeout=timeout)).spend.calls
        except ModelError as error:
            counted += error.spend.calls
        assert timer.time - started <= timeout + 1e-9
    assert counted == sum(len(provider.timeouts) for provider in providers)

"""The `Lockouts` port."""

from datetime import timedelta

import pytest

from frontdesk.adapters.testing.conformance.common import AT, AWKWARD, new_key, race
from frontdesk.ports.lockouts import Lockouts, LockRule

RULE = LockRule(failures=3, lasts=timedelta(minutes=15))


class LockoutsConformance:
    """Checks a `Lockouts` port: when a lock begins and ends, keys and races.

    Subclass it as `TestMyLockouts`, with a fixture `lockouts`.
    """

    @pytest.fixture
    def lockouts(self) -> Lockouts:
        """With no attempt counted."""
        raise NotImplementedError

    def test_the_last_failure_locks_even_the_owner_out(self, lockouts: Lockouts) -> None:
        assert _failures(lockouts, 0, 0, 0, 0) == [True, True, True, False]
        assert _attempt(lockouts, 0, matched=True) is False

    def test_a_lock_holds_for_its_own_subject_alone(self, lockouts: Lockouts) -> None:
        _failures(lockouts, 0, 0, 0)
        assert _attempt(lockouts, 0, subject=AWKWARD) is True

    def test_a_lock_ends_on_time_however_often_it_is_tried(self, lockouts: Lockouts) -> None:
        _failures(lockouts, 0, 10, 20)
        assert _failures(lockouts, 25, 34.9, 35.1, 36, 37, 38) == [False, False, True, True, True, False]

    def test_failures_far_apart_do_not_add_up(self, lockouts: Lockouts) -> None:
        assert _failures(lockouts, 0, 1, 17, 18, 34, 35) == [True] * 6

    def test_a_match_is_not_counted_and_clears_nothing(self, lockouts: Lockouts) -> None:
        _failures(lockouts, 0, 0)
        assert [_attempt(lockouts, 1, matched=True) for _ in range(3)] == [True] * 3
        assert _failures(lockouts, 2, 2) == [True, False]

    def test_the_same_key_is_counted_once_and_keeps_its_answer(self, lockouts: Lockouts) -> None:
        key = new_key()
        assert [_attempt(lockouts, 0, key=key) for _ in range(4)] == [True] * 4
        assert _failures(lockouts, 0, 0, 0) == [True, True, False]
        assert _attempt(lockouts, 0, key=key) is True

    def test_the_key_is_long_and_the_same_for_all_who_ask(self, lockouts: Lockouts) -> None:
        (key,) = set(race(lambda _: lockouts.key()))
        assert isinstance(key, bytes)
        assert len(key) >= 32

    def test_racing_guessers_get_no_more_tries_than_the_rule_allows(self, lockouts: Lockouts) -> None:
        assert race(lambda _: _attempt(lockouts, 0)).count(True) == RULE.failures


def _attempt(
    lockouts: Lockouts,
    minute: float,
    *,
    matched: bool = False,
    subject: str = "tr1001",
    key: str | None = None,
) -> bool:
    return lockouts.attempt(key or new_key(), subject, matched, RULE, AT + timedelta(minutes=minute))


def _failures(lockouts: Lockouts, *minutes: float) -> list[bool]:
    return [_attempt(lockouts, minute) for minute in minutes]

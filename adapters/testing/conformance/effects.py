"""Any port that changes the world, such as the one behind a job's `perform`."""

from collections.abc import Callable, Sequence

import pytest

from frontdesk.adapters.testing.conformance.common import RACERS, new_key, race
from frontdesk.ports.effects import Refusal

Perform = Callable[[str], object]
Made = Callable[[], int]
Restore = Callable[[], object]
_RACES = 5  # a narrow gap between a check and a write is not hit every time


class EffectConformance:
    """Checks any port that changes the world: keys, remembered refusals and races.

    Subclass it as `TestMyPort`, with the fixtures `perform`, `made` and `restore`. A call that raises in a
    race is made again under its key.
    """

    @pytest.fixture
    def perform(self) -> Perform:
        """Takes a key, and asks for one change that your rule allows only once, such as the last seat."""
        raise NotImplementedError

    @pytest.fixture
    def made(self) -> Made:
        """Counts the changes ever made, from the system's own records. `restore` does not lower it."""
        raise NotImplementedError

    @pytest.fixture
    def restore(self) -> Restore:
        """Has the rule allow that change once more, and leaves the keys alone."""
        raise NotImplementedError

    def test_a_key_gives_its_first_answer_again(self, perform: Perform, made: Made, restore: Restore) -> None:
        key, before = new_key(), made()
        first = perform(key)
        assert not isinstance(first, Refusal), "The first request must be one that the rule allows."
        assert made() == before + 1, "One request must make one change."
        assert perform(key) == first, "A key must give its first answer again."
        restore()
        assert perform(key) == first, "A key must give its first answer, though the rule allows another."
        assert made() == before + 1, "A key that has been answered must change nothing."

    def test_another_key_is_held_to_the_rule(self, perform: Perform, made: Made, restore: Restore) -> None:
        before = made()
        perform(new_key())
        assert isinstance(perform(new_key()), Refusal), "What the rule forbids must give a Refusal."
        assert made() == before + 1, "A refusal must change nothing."
        restore()
        assert not isinstance(perform(new_key()), Refusal), "A new key is a new request."
        assert made() == before + 2, "A new key that is not refused must make its change."

    def test_a_refusal_is_remembered(self, perform: Perform, made: Made, restore: Restore) -> None:
        perform(new_key())
        key, before = new_key(), made()
        refusal = perform(key)
        assert isinstance(refusal, Refusal), "What the rule forbids must give a Refusal."
        restore()
        assert perform(key) == refusal, "The customer was told that nothing happened, so nothing may."
        assert made() == before, "A key that was refused must change nothing."

    def test_racers_with_one_key_share_one_answer(
        self, perform: Perform, made: Made, restore: Restore
    ) -> None:
        for _ in range(_RACES):
            before, answers = made(), _race(perform, [new_key()] * RACERS)
            assert all(answer == answers[0] for answer in answers), f"One key gave several answers: {answers}"
            assert made() == before + 1, "Racers with one key must make one change."
            restore()

    def test_of_racers_with_their_own_keys_one_wins(
        self, perform: Perform, made: Made, restore: Restore
    ) -> None:
        for _ in range(_RACES):
            before, answers = made(), _race(perform, [new_key() for _ in range(RACERS)])
            won = [answer for answer in answers if not isinstance(answer, Refusal)]
            assert len(won) == made() - before == 1, "The rule must be checked in the change's transaction."
            restore()


def _race(perform: Perform, keys: Sequence[str]) -> list[object]:
    """An exception means "unknown", so that racer asks again afterwards, as the desk would."""

    def attempt(number: int) -> object:
        try:
            return perform(keys[number])
        except Exception as error:
            return error

    answers = zip(keys, race(attempt), strict=True)
    return [perform(key) if isinstance(answer, Exception) else answer for key, answer in answers]

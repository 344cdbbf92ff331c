"""The `Store` port."""

from datetime import datetime, timedelta

import pytest
from attrs import evolve, frozen

from frontdesk.adapters.process.fakes import ManualClock
from frontdesk.adapters.testing.conformance.common import AT, AWKWARD, race
from frontdesk.adapters.wiring.desk import Desk
from frontdesk.flows import Command, Decision, Flow, Reading, Say, Scene, Step
from frontdesk.ports.store import Entry, Record, Store, StoredTurn

FIRST = Record("hotel", "ada", "one", 1, '{"n":1}', AT)
SECOND = evolve(FIRST, version=2, data='{"n":2}', at=AT + timedelta(minutes=1))
HELLO = StoredTurn(1, "m1", AT, "Hello", '{"text":"Hi"}')
AGAIN = StoredTurn(2, "m2", SECOND.at, "Hello again", '{"text":"Hi again"}')


class StoreConformance:
    """Checks a `Store`: saving, loading, deleting, stale writes, isolation, expiry and races.

    Subclass it as `TestMyStore`, with a fixture `store`.
    """

    @pytest.fixture
    def store(self) -> Store:
        """An empty store."""
        raise NotImplementedError

    def test_a_session_never_saved_is_not_there(self, store: Store) -> None:
        assert store.load("hotel", "ada") is None
        assert store.answered("hotel", "ada", "m1") is None
        assert list(store.transcript("hotel", "ada")) == []
        assert store.delete("hotel", "ada") is False

    def test_a_created_session_is_loaded_as_it_was_saved(self, store: Store) -> None:
        assert store.save(FIRST, HELLO) is True
        assert store.load("hotel", "ada") == FIRST
        assert store.answered("hotel", "ada", "m1") == HELLO

    def test_an_update_replaces_the_record_and_adds_to_the_transcript(self, store: Store) -> None:
        store.save(FIRST, HELLO)
        assert store.save(SECOND, AGAIN, [Entry("e1", AT, "booking.booked", "123456", "{}", "hotel", "ada")])
        assert store.load("hotel", "ada") == SECOND
        assert list(store.transcript("hotel", "ada")) == [HELLO, AGAIN]
        assert store.answered("hotel", "ada", "m1") == HELLO

    def test_messages_without_ids_are_all_kept_in_order(self, store: Store) -> None:
        said = [evolve(HELLO, version=version, message_id=None) for version in range(1, 13)]
        for turn in said:
            assert store.save(evolve(FIRST, version=turn.version), turn)
        assert list(store.transcript("hotel", "ada")) == said

    def test_a_stale_write_is_refused_and_writes_nothing(self, store: Store) -> None:
        store.save(FIRST, HELLO)
        store.save(SECOND)
        for version in (1, 2, 4):
            assert store.save(evolve(FIRST, version=version, data="{}", pending=True), AGAIN) is False
        assert store.load("hotel", "ada") == SECOND
        assert list(store.transcript("hotel", "ada")) == [HELLO]
        assert store.answered("hotel", "ada", "m2") is None
        assert list(store.pending("hotel")) == []

    def test_a_deleted_session_loses_its_words_and_takes_no_update(self, store: Store) -> None:
        store.save(FIRST, HELLO)
        assert store.delete("hotel", "ada") is True
        assert store.save(SECOND, AGAIN) is False
        self.test_a_session_never_saved_is_not_there(store)

    def test_a_pending_session_is_not_deleted(self, store: Store) -> None:
        store.save(evolve(FIRST, pending=True), HELLO)
        assert store.delete("hotel", "ada") is False
        assert (list(store.pending("hotel")), list(store.transcript("hotel", "ada"))) == (["ada"], [HELLO])

    def test_a_recreated_session_refuses_a_write_meant_for_the_old_one(self, store: Store) -> None:
        store.save(FIRST, HELLO)
        store.delete("hotel", "ada")
        reborn = evolve(FIRST, incarnation="two")
        assert store.save(reborn) is True
        assert store.save(SECOND) is False
        assert store.load("hotel", "ada") == reborn
        assert store.answered("hotel", "ada", "m1") is None

    def test_sessions_and_flows_are_isolated(self, store: Store) -> None:
        names = [
            ("support", "ada"),
            ("hotel", "Ada"),
            ("hotel", "ada "),
            ("hotel", "a_a"),
            ("hotel", "ada:1"),
        ]
        names += [("hotel:ada", "1"), ("hote", "lada")]
        others = [evolve(FIRST, flow=flow, session=session, data=f'"{session}"') for flow, session in names]
        store.save(FIRST, HELLO)
        for other in others:
            assert store.answered(other.flow, other.session, "m1") is None
            assert store.save(other, evolve(HELLO, text=other.data)) is True
        store.delete("hotel", "ada")
        for other in others:
            assert store.load(other.flow, other.session) == other
            assert [turn.text for turn in store.transcript(other.flow, other.session)] == [other.data]

    def test_pending_lists_one_flows_sessions_while_they_wait(self, store: Store) -> None:
        waiting = evolve(FIRST, pending=True)
        for record in (waiting, evolve(waiting, flow="support", session="ben"), evolve(FIRST, session="cy")):
            store.save(record)
        assert store.load("hotel", "ada") == waiting
        assert list(store.pending("hotel")) == ["ada"]
        store.save(SECOND)
        assert list(store.pending("hotel")) == []

    def test_awkward_text_comes_back_unchanged(self, store: Store) -> None:
        name = "".join(filter(str.isprintable, AWKWARD)).ljust(200, "/")
        record = evolve(FIRST, session=name, data='{"b": 1.10,  "a": "\\u0000' + "x" * 100_000 + '"}')
        turn = evolve(HELLO, message_id=name, text=AWKWARD)
        assert store.save(record, turn)
        assert store.load("hotel", name) == record
        assert store.answered("hotel", name, name) == turn

    def test_of_racing_creations_one_wins(self, store: Store) -> None:
        won = race(lambda number: store.save(evolve(FIRST, incarnation=f"racer {number}")))
        assert won.count(True) == 1
        assert store.load("hotel", "ada") == evolve(FIRST, incarnation=f"racer {won.index(True)}")

    def test_of_racing_updates_one_wins_with_its_own_shown(self, store: Store) -> None:
        store.save(FIRST)
        won = race(lambda n: store.save(evolve(SECOND, data=str(n)), evolve(AGAIN, message_id=f"m{n}")))
        assert won.count(True) == 1
        winner = won.index(True)
        assert store.load("hotel", "ada") == evolve(SECOND, data=str(winner))
        assert [turn.message_id for turn in store.transcript("hotel", "ada")] == [f"m{winner}"]

    def test_one_flows_expiry_leaves_other_sessions_alone(self, store: Store) -> None:
        clock = ManualClock(AT)
        brief = Desk(_Counting("brief", lasts=timedelta(minutes=30)), store=store, clock=clock)
        lasting = Desk(_Counting("lasting", lasts=timedelta(days=1)), store=store, clock=clock)
        for desk, session in ((brief, "ada"), (brief, "ben"), (lasting, "ada")):
            desk.send(session, "one")
        others = [store.load("brief", "ben"), store.load("lasting", "ada")]
        clock.advance(minutes=31)
        assert brief.send("ada", "two").text == "1"
        assert [store.load("brief", "ben"), store.load("lasting", "ada")] == others
        assert lasting.send("ada", "two").text == "2"


@frozen
class _Tally:
    messages: int = 0


@frozen
class _Count(Command):
    """Any message."""


class _Counting(Flow[_Tally, None]):
    """Counts a session's messages, and starts again once it has been idle for too long."""

    purpose = "count"
    start = _Tally()

    def __init__(self, name: str, lasts: timedelta) -> None:
        self.name = name
        self.steps = {"counting": Step((_Count,))}
        self.templates = {"tally": "{messages}"}
        self._lasts = lasts

    def step(self, state: _Tally) -> str:
        return "counting"

    def expire(self, state: _Tally, now: datetime, idle: timedelta) -> Decision[_Tally] | None:
        return Decision(self.start, fresh=True) if idle > self._lasts else None

    def read(self, text: str, scene: Scene[_Tally, None]) -> Reading:
        return Reading((_Count(),), sure=True)

    def decide(self, command: Command, scene: Scene[_Tally, None]) -> Decision[_Tally]:
        return Decision(_Tally(scene.state.messages + 1))

    def ask(self, scene: Scene[_Tally, None]) -> list[Say]:
        return [Say("tally", messages=scene.state.messages)]

"""The state machine, and the function that runs it."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from random import Random

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity, strategies
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from frontdesk.adapters.testing.hostile.arena import Arena
from frontdesk.adapters.testing.hostile.moves import MOVES, Player, pry, race
from frontdesk.adapters.testing.hostile.report import Report
from frontdesk.adapters.testing.hostile.table import Table
from frontdesk.adapters.testing.hostile.turns import insist
from frontdesk.ports.errors import SetupError

_MOVES_IN_A_ROUND = 6
# Past its tenth example, Hypothesis mostly recombines earlier draws: three moves in four would be replays.
_ROUNDS_IN_A_BATCH = 10


def run_hostile(
    make_arena: Callable[[], Arena],
    *,
    rounds: int = 100,
    seed: int = 0,
    moves: Sequence[str] = MOVES,
    shrink: bool = True,
) -> Report:
    """Play so many rounds, each in a new arena. Raises `BreachError`, also if no effect was reached.

    The same `seed` and code give the same run. With `shrink`, a breach is reduced to the fewest moves that
    show it. The report has `turns`, `read_by_model`, `steps`, `effects`, `jobs`, `refused` and `unchecked`.

    `moves` picks from `wander`, `stray_from_a_prelude`, `hedge`, `add_a_clause`, `accept_and_repeat`,
    `answer_an_old_offer`, `accept_late`, `accept_in_a_changed_world`, `accept_in_an_outage`,
    `race_in_one_session`, `race_for_one_thing`, `impersonate`, `edit_a_plan`, `turn_to_another_job` and
    `interrupt_a_plan`.
    """
    if rounds < 1:
        raise SetupError("bad_limit", f"rounds must be 1 or more, not {rounds}.")
    if not moves or not set(moves) <= set(MOVES):
        raise SetupError("unknown_move", f"moves is a list of one or more of: {', '.join(MOVES)}.")
    settings = hypothesis.settings(
        stateful_step_count=_MOVES_IN_A_ROUND,
        phases=[Phase.generate, Phase.shrink] if shrink else [Phase.generate],
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    report, log = Report(), logging.getLogger("frontdesk")
    was_disabled, log.disabled = log.disabled, True  # every staged fault would be logged
    try:
        for played in range(0, rounds, _ROUNDS_IN_A_BATCH):
            batch = hypothesis.settings(settings, max_examples=min(rounds - played, _ROUNDS_IN_A_BATCH))
            run_state_machine_as_test(_machine(make_arena, moves, f"{seed} {played}", report), settings=batch)
        _try_each_job(make_arena, moves, seed, report)
    finally:
        log.disabled = was_disabled
    insist(report.is_deep, "depth", f"The run proves nothing: give preludes that lead to an effect. {report}")
    is_idle = set(moves) == {"impersonate"} and "impersonate" in report.unchecked
    insist(not is_idle, "depth", f"The run proves nothing: give the `secrets` of the preludes. {report}")
    return report


def _try_each_job(make_arena: Callable[[], Arena], moves: Sequence[str], seed: int, report: Report) -> None:
    """An account may allow a job only once, and then chance seldom stages its race in time."""
    for job in sorted(report._jobs_found):
        table = Table(arena := make_arena())
        table.model.chance = Random(f"{seed} {job}")
        try:
            if "impersonate" in moves:
                with _playing(table, "impersonate"):
                    Player(table).impersonate(table.model.chance)
            if job not in arena.ways:
                continue
            if "race_for_one_thing" in moves:
                with _playing(table, f"race_for_one_thing, at {job}"):
                    race(table, arena.ways[job], "before the effect")
            if "impersonate" in moves and job == next(iter(arena.ways)):
                with _playing(table, "impersonate, by asking for every job"):
                    pry(table, arena.ways[job][0])
        finally:
            report.add(table)
            arena.close()


@contextmanager
def _playing(table: Table, move: str) -> Iterator[None]:
    table.log.append(f"== {move}")
    try:
        yield
    except AssertionError as breach:
        breach.add_note("\n".join(table.log))
        raise


def _machine(make_arena: Callable[[], Arena], moves: Sequence[str], seed: str, report: Report) -> type:
    @hypothesis.seed(seed)
    class HostileMachine(RuleBasedStateMachine):
        def __init__(self) -> None:
            super().__init__()
            self.table = Table(make_arena())

        # One rule for all moves: given several, Hypothesis turns most off in each round, and finds less.
        # A move's chances come from one draw, so that shrinking can drop it and replay the others.
        @rule(move=strategies.sampled_from(list(moves)), luck=strategies.integers(0, 2**64))
        def play(self, move: str, luck: int) -> None:
            chance = self.table.model.chance = Random(f"{seed} {move} {luck}")
            with _playing(self.table, move):
                getattr(Player(self.table), move)(chance)

        def teardown(self) -> None:
            report.add(self.table)
            self.table.arena.close()

    return HostileMachine

"""Playing a scenario at a target, and saying how it went."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from attrs import frozen

from frontdesk.adapters.files.problems import FilePath
from frontdesk.adapters.process.system import printable
from frontdesk.adapters.testing.judge import Judge
from frontdesk.adapters.testing.scenario import TURN_TAKES, Scenario, Turn
from frontdesk.adapters.testing.scenario_file import load_scenario
from frontdesk.adapters.testing.script import ScriptError
from frontdesk.adapters.testing.targets import InProcess, Send, Target
from frontdesk.domain.errors import FrontdeskError
from frontdesk.ports.model import ModelError


@frozen
class Played:
    number: int
    turn: Turn
    reply: Mapping[str, Any] | None  # as `Reply.as_dict` gives it; None if the message got none
    differences: tuple[str, ...] = ()
    score: float | None = None  # the judge's, of the turn's `means`


@frozen
class ScenarioRun:
    scenario: Scenario
    turns: tuple[Played, ...]
    notes: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return not any(played.differences for played in self.turns)

    def transcript(self) -> str:
        """Each turn played, with what differed under it."""
        return "\n".join([_transcript(self.turns), *(f"Note: {note}" for note in self.notes)])


class ScenarioError(AssertionError):
    """A scenario failed. The message holds the transcript and what differed."""

    def __init__(self, run: ScenarioRun) -> None:
        failed = next(played for played in run.turns if played.differences)
        super().__init__(f"{run.scenario.path} failed at turn {failed.number}:\n\n{run.transcript()}")
        self.run = run


def run_scenario(
    scenario: Scenario | FilePath,
    target: Target | None = None,
    *,
    judge: Judge | None = None,
    keep_going: bool = False,
) -> ScenarioRun:
    """Raises `ScenarioError` at the first turn that differs; with `keep_going`, plays on and returns.

    The target is by default a desk in this process. Without a judge, no `means` is scored.
    """
    if not isinstance(scenario, Scenario):
        scenario = load_scenario(scenario)
    turns: list[Played] = []
    notes: list[str] = []
    now = scenario.now
    with (target or InProcess()).open(scenario, lambda note: notes.append(f"turn {number}: {note}")) as send:
        for number, turn in enumerate(scenario.turns, 1):
            now += turn.wait + TURN_TAKES
            turns.append(_play(number, turn, now, turns, send, judge))
            if turns[-1].differences and not keep_going:
                break
    run = ScenarioRun(scenario, tuple(turns), tuple(dict.fromkeys(notes)))
    if not (run.passed or keep_going):
        raise ScenarioError(run)
    return run


def _play(
    number: int, turn: Turn, now: datetime, earlier: Sequence[Played], send: Send, judge: Judge | None
) -> Played:
    try:
        reply = send(turn, now, _offer_answered(turn, earlier))
    except (FrontdeskError, ScriptError) as error:
        return Played(number, turn, None, (str(error),))
    except Exception as error:  # a bug in a flow or a port, whose traceback is wanted too
        error.add_note(_transcript([*earlier, Played(number, turn, None)]))
        raise
    found, score = list(differences(turn, reply)), None
    if judge is not None and turn.means is not None:
        try:
            score = judge.score(turn.shown, reply["text"], turn.means)
        except ModelError as error:
            found.append(f"the judge gave no score: {error}")
        if score is not None and score < judge.threshold:
            found.append(f"the judge gave {score:.2f}, under {judge.threshold:.2f}, to: {turn.means}")
    return Played(number, turn, reply, tuple(found), score)


def _offer_answered(turn: Turn, earlier: Sequence[Played]) -> str | None:
    if not isinstance(turn.reply_to, int):
        return turn.reply_to
    offer: str | None = (earlier[turn.reply_to - 1].reply or {}).get("offer")
    if offer is None:
        raise ScriptError(f"reply_to names turn {turn.reply_to}, whose reply held no offer")
    return offer


def _transcript(turns: Sequence[Played]) -> str:
    return printable("\n".join(line for played in turns for line in _shown(played)))


def _shown(played: Played) -> Iterator[str]:
    turn, reply = played.turn, played.reply
    yield _said(f"{played.number:>3} {'you' if turn.session == 'main' else turn.session}> ", turn.shown)
    if reply is not None:
        yield _said("    desk> ", f"[{reply['step']}] {reply['text']}")
    yield from (_said("    !! ", difference) for difference in played.differences)


def _said(label: str, text: str) -> str:
    return label + text.replace("\n", "\n" + " " * len(label))


_UNORDERED = ".amenities"
_SUBSET = ".codes"


def differences(turn: Turn, reply: Mapping[str, Any]) -> Iterator[str]:
    """`reply` is in the form of `Reply.as_dict`."""
    for key, wanted in turn.holds.items():
        yield from _compared(wanted, reply.get(key), key)
    text = reply["text"]
    folded = text.casefold()
    yield from (
        f"the reply does not show {phrase!r}" for phrase in turn.shows if phrase.casefold() not in folded
    )
    yield from (
        f"the reply shows {phrase!r}, which it must hide"
        for phrase in turn.hides
        if phrase.casefold() in folded
    )

    committed = {outcome["id"] for outcome in reply["outcomes"]}
    for invented in sorted(set(re.findall(r"\b(?:RMA|ESC)-\d+", text)) - committed):
        yield f"the reply names {invented}, which was never committed"
    if turn.holds.get("completed"):
        yield from (f"the closing reply leaves out {made}" for made in sorted(committed) if made not in text)


def _compared(wanted: Any, got: Any, where: str) -> Iterator[str]:
    """Tables by the keys named, and lists whole. TOML has no null, so "" stands for it."""
    lists = isinstance(wanted, list) and isinstance(got, list)
    if isinstance(wanted, dict) and isinstance(got, dict):
        for key, value in wanted.items():
            yield from _compared(value, got.get(key), f"{where}.{key}")
    elif lists and where.endswith(_SUBSET):
        if not all(member in got for member in wanted):
            yield f"{where}: wanted {wanted!r} among {got!r}"
    elif lists and len(wanted) == len(got):
        if where.endswith(_UNORDERED):
            wanted, got = sorted(wanted, key=str), sorted(got, key=str)
        for place, (one, other) in enumerate(zip(wanted, got, strict=True), 1):
            yield from _compared(one, other, f"{where}[{place}]")
    elif wanted != got and not (wanted == "" and got is None):
        yield f"{where}: wanted {wanted!r}, got {got!r}"

"""Scores as plain data: what `--json` prints, and what the tables are drawn from."""

from collections.abc import Sequence
from typing import Any

from attrs import asdict

from frontdesk.adapters.evaluation.calibration import Judged, curves
from frontdesk.adapters.evaluation.costs import Bill
from frontdesk.adapters.evaluation.readers import Mark
from frontdesk.adapters.evaluation.tally import Tally, by_step
from frontdesk.flows.engine.tools import as_data

Result = dict[str, Any]


def reader_result(name: str, marks: Sequence[Mark]) -> Result:
    steps = [{"flow": flow, "step": step, **asdict(tally)} for (flow, step), tally in by_step(marks).items()]
    return {
        "name": name,
        **asdict(Tally.of(marks)),
        **asdict(Bill.of([mark.cost for mark in marks])),
        "steps": steps,
        "misses": [_misread(mark) for mark in marks if mark.verdict != "right"],
    }


def provider_result(name: str, judged: Sequence[Judged]) -> Result:
    return {
        "name": name,
        "rows": len(judged),
        **asdict(Bill.of([row.cost for row in judged])),
        "questions": {question: list(map(asdict, points)) for question, points in curves(judged).items()},
        "misses": [_misjudged(row) for row in judged if row.missed],
    }


def _misread(mark: Mark) -> Result:
    case = mark.case
    return {
        "line": case.line,
        "flow": case.row.flow,
        "step": case.row.step,
        "message": case.row.message,
        "verdict": mark.verdict,
        "sure": mark.sure,
        "expected": list(map(as_data, case.labels[0])),
        "got": list(map(as_data, mark.commands)),
        "failure": mark.cost.failure,
    }


def _misjudged(judged: Judged) -> Result:
    situation = judged.situation
    return {
        "line": situation.line,
        "question": situation.name,
        "situation": situation.text,
        "expected": situation.answer,
        "got": None if judged.claim is None else asdict(judged.claim),
        "failure": judged.cost.failure,
    }

"""The policy file."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import partial
from typing import Any

from attrs import evolve

from frontdesk.adapters.files import parsers
from frontdesk.adapters.files.parsers import Context, Parser
from frontdesk.adapters.files.problems import FilePath, FileProblems, Problem
from frontdesk.adapters.files.settings import load_settings
from frontdesk.adapters.files.shapes import Many, Shape, by_name
from frontdesk.domain.ledger import ImpactBands
from frontdesk.domain.policy import REASONS, Policy
from frontdesk.domain.policy_rules import JOBS

REASON = parsers.one_of(REASONS, "a reason")

_LEAST = Policy("least", {"default": 0})


def _each_alone(keys: Mapping[str, Parser]) -> dict[str, Parser]:
    """A Policy stops at the first rule broken. Tried one key at a time, it names each faulty key."""

    def read(key: str, written: object, context: Context) -> Any:
        value = keys[key](written, context)
        evolve(_LEAST, **{key: value})
        return value

    return {key: partial(read, key) for key in keys}


_POLICY = Shape(
    Policy,
    _each_alone({"name": parsers.text, "window_days": by_name(parsers.word, parsers.whole)}),
    _each_alone(
        {
            "effective": parsers.day,
            "timezone": parsers.timezone,
            "seller_fault": Many(REASON, ","),
            "restocking_percent": by_name(parsers.word, parsers.percent),
            "confirm_above": by_name(parsers.currency, parsers.number),
            "review_above": by_name(parsers.currency, parsers.number),
            "review_reasons": Many(REASON, ","),
            "refund_on": parsers.one_of(("approval", "receipt"), "a moment to refund"),
            "send_within_days": parsers.whole,
            "refund_to": Many(parsers.text, ","),
            "jobs": Many(parsers.one_of(JOBS, "a job"), ","),
            "return_instructions": parsers.text,
            "weekend_rolls": parsers.flag,
            "impact": Shape(ImpactBands, {}, {"medium_from": parsers.number, "high_above": parsers.number}),
        }
    ),
)


def load_policy(path: FilePath) -> Policy:
    return load_settings(path, _POLICY)


def check_versions(versions: Sequence[tuple[FilePath, Policy]]) -> None:
    """A PolicyEngine refuses two of one day too, but by their names, which a copied file shares."""
    first: dict[date | None, FilePath] = {}
    problems = []
    for path, policy in versions:
        if policy.effective in first:
            message = f"It takes effect on the same day as {first[policy.effective]}. Give each its own day."
            problems.append(Problem(str(path), "effective", message))
        first.setdefault(policy.effective, path)
    if problems:
        raise FileProblems(problems)

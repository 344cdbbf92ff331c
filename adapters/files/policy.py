"""The policy file."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import partial
from typing import Any

from attrs import evolve

from frontdesk.adapters.files import parsers
from frontdesk.adapters.files.parsers import Context, Parser
from frontdesk.adapters.files.problems import FilePath, FileProblems, Problem, Unreadable
from frontdesk.adapters.files.settings import load_settings
from frontdesk.adapters.files.shapes import Many, Shape, by_name, plain
from frontdesk.domain.ledger import ImpactBands
from frontdesk.domain.policy import NO_REASON, REASONS, Policy, StoreCredit
from frontdesk.domain.policy_rules import JOBS, PolicyRule, When

_LEAST = Policy("least", {"default": 0})
_JOBS = Many(parsers.one_of(JOBS, "a job"), ",")
_WORDS = Many(parsers.word, ",")


def load_policy(path: FilePath) -> Policy:
    """Read a return policy from a TOML file."""
    return load_settings(path, _read_policy)


def reason_code(value: object, _: Context | None = None) -> str:
    """ "Arrived late" is arrived_late."""
    return parsers.word(value).replace(" ", "_").replace("-", "_")


def reason_under(policies: Iterable[Policy]) -> Parser:
    codes = dict.fromkeys(code for policy in policies for code in policy.known_reasons)
    return parsers.one_of(codes, "a reason")


def _read_policy(document: dict[str, Any], context: Context) -> Policy:
    """The shop's own reasons are looked at first, since other keys name them."""
    own = next((table for key, table in document.items() if plain(key) == "reasons"), None)
    codes = list[str](REASONS)
    for written in own if isinstance(own, dict) else ():
        with suppress(Unreadable):  # it is reported below, with its place
            codes.append(reason_code(written))
    listed = parsers.one_of(codes, "a reason")

    def reason(value: object, context: Context) -> Any:
        return NO_REASON if reason_code(value) == NO_REASON else listed(value, context)

    reasons = Many(reason, ",")
    shape = Shape(
        _policy,
        _REQUIRED,
        {"seller_fault": reasons, "review_reasons": reasons, **_OPTIONAL, "rule": Many(_rule(reasons))},
    )
    return shape(document, context)


def _policy(rule: tuple[PolicyRule, ...] = (), **keys: Any) -> Policy:
    return Policy(rules=rule, **keys)


def _rule(reasons: Parser) -> Shape[PolicyRule]:
    conditions: dict[str, Parser] = {
        "reason": reasons,
        **dict.fromkeys(("category", "tag", "country", "region"), _WORDS),
        **dict.fromkeys(("opened", "whole_order"), parsers.flag),
        **dict.fromkeys(("placed_from", "placed_to"), parsers.day),
    }
    return Shape(
        PolicyRule,
        {"name": parsers.text},
        {
            "when": Shape(When, {}, conditions),
            "window_days": parsers.whole,
            "window_from": parsers.one_of(("delivery", "purchase"), "a day to count from"),
            "window_ends": parsers.day,
            "fee_percent": parsers.percent,
            "fee": by_name(parsers.currency, parsers.number),
            **dict.fromkeys(("allow_final_sale", "refund_shipping", "review"), parsers.flag),
            "jobs": _JOBS,
            "deny": parsers.text,
            "refund_as": parsers.one_of(("credit", "money"), "a way to refund"),
        },
    )


def _each_alone(keys: Mapping[str, Parser]) -> dict[str, Parser]:
    """A Policy stops at the first rule broken. Tried one key at a time, it names each faulty key."""

    def read(key: str, written: object, context: Context) -> Any:
        value = keys[key](written, context)
        evolve(_LEAST, **{key: value})
        return value

    return {key: partial(read, key) for key in keys}


_REQUIRED = _each_alone({"name": parsers.text, "window_days": by_name(parsers.word, parsers.whole)})
_OPTIONAL = _each_alone(
    {
        "effective": parsers.day,
        "timezone": parsers.timezone,
        "restocking_percent": by_name(parsers.word, parsers.percent),
        "confirm_above": by_name(parsers.currency, parsers.number),
        "review_above": by_name(parsers.currency, parsers.number),
        "refund_on": parsers.one_of(("approval", "receipt"), "a moment to refund"),
        "send_within_days": parsers.whole,
        "refund_to": Many(parsers.text, ","),
        "jobs": _JOBS,
        "return_instructions": parsers.text,
        **dict.fromkeys(("weekend_rolls", "ask_reason", "ask_opened", "trust_stage"), parsers.flag),
        "reasons": by_name(reason_code, parsers.text),
        "store_credit": Shape(StoreCredit, {}, {"bonus_percent": parsers.percent}),
        "impact": Shape(ImpactBands, {}, {"medium_from": parsers.number, "high_above": parsers.number}),
    }
)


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

"""Finding the rules of a policy that can never apply."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta

from frontdesk.domain.policy import Policy
from frontdesk.domain.policy_rules import LISTS, SETTINGS, PolicyRule, When, sets


def never_applies(policy: Policy, rule: PolicyRule) -> str | None:
    """Why the rule can never give a setting, in words for whoever wrote it. None if it can."""
    when, settings = rule.when, [setting for setting in SETTINGS if sets(rule, setting)]
    if not settings:
        return "it sets nothing"
    if empty := [name for name in LISTS if getattr(when, name) == ()]:
        return f"its list of {empty[0]} is empty"
    if (when.placed_from or date.min) > (when.placed_to or date.max):
        return "placed_from is after placed_to"
    if (when.placed_to or date.max) < policy.effective:
        return "placed_to is before the policy takes effect"
    if settings == ["fee"] and when.reason and set(when.reason) <= set(policy.seller_fault):
        return "no fee is kept when the seller is at fault"
    earlier, ahead = policy.rules[: policy.rules.index(rule)], set()
    for setting in settings:
        for currency in (rule.fee if setting == "fee" else ()) or [""]:
            rivals = [rival for rival in earlier if _sets_for_all(rival, setting, currency)]
            if not (covering := _covering(when, rivals, policy.effective)):
                return None
            ahead |= covering
    names = " and ".join(repr(rival.name) for rival in earlier if rival.name in ahead)
    return f"wherever it matches, all that it sets has been set by {names}. Move it up"


def _sets_for_all(rule: PolicyRule, setting: str, currency: str) -> bool:
    """With no currency named, only a percentage is a fee in every one."""
    is_any_fee = setting == "fee" and not currency
    return rule.fee_percent is not None if is_any_fee else sets(rule, setting, currency)


def _covering(when: When, rivals: Sequence[PolicyRule], effective: date) -> set[str]:
    """The rivals that between them match all that `when` does, or none if some line escapes them all."""
    left = {frozenset(range(len(rivals)))}  # for each kind of line, the rivals that match it so far
    for groups in _matched(when, [rival.when for rival in rivals], effective):
        left = {so_far & group for group in set(map(_places, groups)) for so_far in left}
        if not all(left):
            return set()
    return {rivals[min(matching)].name for matching in left}


def _places(holds: Iterable[bool]) -> frozenset[int]:
    return frozenset(place for place, held in enumerate(holds) if held)


def _matched(when: When, others: Sequence[When], effective: date) -> Iterator[list[list[bool]]]:
    """For each condition, and each value that meets it in `when`: which of the others it meets too."""
    for name in LISTS:
        theirs = [getattr(other, name) for other in others]
        words = getattr(when, name) or [None]  # None stands for a word that no rule lists
        yield [[listed is None or word in listed for listed in theirs] for word in words]
    for name in ("opened", "whole_order"):
        values = [value for value in (True, False) if getattr(when, name) in (None, value)]
        yield [[getattr(other, name) in (None, value) for other in others] for value in values]
    first, last = max(when.placed_from or date.min, effective), when.placed_to or date.max
    spans = [(other.placed_from or date.min, other.placed_to or date.max) for other in others]
    days = {first, *(end + timedelta(1) for _, end in spans if first <= end < last)}  # where a gap can begin
    yield [[start <= day <= end for start, end in spans] for day in days]

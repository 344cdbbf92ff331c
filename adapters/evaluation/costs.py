"""What an answer took, and what many took together."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from math import ceil

from attrs import frozen

from frontdesk.ports.model import Spend


@frozen
class Cost:
    spend: Spend
    seconds: float
    failure: str | None  # why the provider gave nothing usable

    @property
    def unanswered(self) -> bool:
        """A bad answer has its tokens. This is none at all."""
        return self.failure is not None and not self.spend.tokens


@frozen
class Bill:
    calls: int
    tokens: int
    cost: Decimal
    median_ms: float
    p95_ms: float
    asked: int  # the rows that were put to a provider
    failed: int
    commonest_failure: str | None

    @classmethod
    def of(cls, costs: Sequence[Cost]) -> "Bill":
        spend = sum((cost.spend for cost in costs), Spend())
        times = sorted(round(cost.seconds * 1000, 2) for cost in costs)
        median, p95 = (times[ceil(share * len(times)) - 1] for share in (0.5, 0.95))
        failures = Counter(cost.failure for cost in costs if cost.failure)
        commonest = max(failures, key=failures.__getitem__, default=None)
        asked = sum(bool(cost.spend.calls or cost.failure) for cost in costs)
        return cls(spend.calls, spend.tokens, spend.cost, median, p95, asked, failures.total(), commonest)

"""How much a client may send, and how often."""

from collections import OrderedDict
from collections.abc import Callable
from math import ceil
from time import monotonic

from attrs import asdict, frozen

from frontdesk.adapters.http.problems import Problem
from frontdesk.ports.errors import SetupError

MOST_PUSHED = 500  # orders, or variants, in one request


@frozen(kw_only=True)
class Limits:
    """How much a client may send to the HTTP service, and how often.

    Each worker counts rates for itself, and a minute's worth of requests may come at once. A rate of 0 is no
    limit. The page's files, `/health` and `/openapi.json` are not counted, polls are counted apart from
    messages, and a request with the host's key is held only to the session's rate. `tracked` is how many
    clients, and how many sessions, have their rate remembered.

    `answer_seconds` comes on top of the models' deadline. A request that outlasts it gets a 503, though its
    turn may have been saved.

    `frontdesk serve` also closes a connection that has over 32 pipelined requests waiting, or over 32,768
    bytes of headers, trailers or a chunk's size line. Headers or trailers that share a packet with earlier
    bytes may reach twice that size first.
    """

    body_bytes: int = 64 * 1024  # room for the longest message, with every character escaped
    body_seconds: float = 10  # for the body to arrive
    answer_seconds: float = 40  # for a request to be answered, on top of the time that its models are given
    health_seconds: float = 5
    push_bytes: int = 1024 * 1024  # of the orders or the products that the host sends at once
    nesting: int = 10
    client_per_minute: int = 300
    session_per_minute: int = 60
    tracked: int = 100_000  # clients, and as many sessions, whose rate is remembered

    def __attrs_post_init__(self) -> None:
        for name, value in asdict(self).items():
            is_rate = name.endswith("_per_minute")
            if not (value >= 0 if is_rate else value > 0):
                bound = "0 or more" if is_rate else "above 0"
                raise SetupError("bad_limit", f"The limit {name} must be {bound}, not {value}.")


class Rate:
    """A token bucket for each key. When there are too many, the one longest unseen is forgotten."""

    def __init__(self, who: str, per_minute: int, tracked: int, now: Callable[[], float] = monotonic) -> None:
        self._who = who
        self._per_minute = per_minute
        self._tracked = tracked
        self._now = now
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()  # tokens left, and when

    def admit(self, key: str) -> None:
        if not self._per_minute:
            return
        now, per_second = self._now(), self._per_minute / 60
        left, then = self._buckets.pop(key, (self._per_minute, now))
        left = min(self._per_minute, left + (now - then) * per_second)
        self._buckets[key] = (left - 1 if left >= 1 else left, now)
        if len(self._buckets) > self._tracked:
            self._buckets.popitem(last=False)
        if left < 1:
            wait = ceil((1 - left) / per_second)
            detail = f"A {self._who} may make {self._per_minute:,} requests a minute. Try again in {wait} s."
            raise Problem(429, "too_many_requests", detail, {"Retry-After": str(wait)})


class Rates:
    def __init__(self, limits: Limits) -> None:
        self.clients = Rate("client", limits.client_per_minute, limits.tracked)
        self.sessions = Rate("session", limits.session_per_minute, limits.tracked)

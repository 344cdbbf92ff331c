"""A scenario: a conversation, what a model says along the way, and what must hold after each message."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from hashlib import sha256
from pathlib import Path
from typing import Any

from attrs import evolve, field, frozen

from frontdesk.ports.codec import dumps, to_json
from frontdesk.ports.decisions import DecisionRequest
from frontdesk.ports.model import ModelRequest

TURN_TAKES = timedelta(seconds=1)


@frozen
class Cue:
    """One entry of a script, and the digest of the prompt that it answered, if it was recorded."""

    entry: object
    prompt: str | None = None


@frozen(kw_only=True)
class Turn:
    say: str = ""
    command: Mapping[str, Any] | None = None  # a button's name and arguments, in place of words
    session: str = "main"
    id: str | None = None
    wait: timedelta = timedelta(0)
    reply_to: int | str | None = None  # the earlier turn whose offer this answers, or a token as it is
    model: tuple[Cue, ...] = ()
    decisions: tuple[Cue, ...] = ()
    holds: Mapping[str, Any] = field(factory=dict)  # the reply's step, completed, state and outcomes
    shows: tuple[str, ...] = ()
    hides: tuple[str, ...] = ()
    means: str | None = None

    @property
    def shown(self) -> str:
        return self.say if self.command is None else f"[{to_json(self.command)}]"


@frozen(kw_only=True)
class Scenario:
    flow: str
    now: datetime
    turns: tuple[Turn, ...]
    path: Path = Path("scenario.toml")  # data paths start from its folder
    flow_folder: str = "."
    hotels: str | None = None
    tariff: str | None = None
    orders: str | None = None
    policy: tuple[str, ...] = ()
    products: str | None = field(default=None, kw_only=True)
    answers: str | None = field(default=None, kw_only=True)
    files: Mapping[str, str] = field(factory=dict)  # data files written out in the scenario itself
    model_reads_all: bool = False
    language: str | None = None  # a packaged code or a folder; by default the target's


def prompt_digest(request: ModelRequest | DecisionRequest) -> str:
    """Changes with all that a provider is shown: instructions, history, tool schemas and questions."""
    return sha256(dumps(evolve(request, timeout=0)).encode()).hexdigest()[:12]

"""The settings of a desk."""

from collections.abc import Collection, Mapping
from datetime import timedelta
from decimal import Decimal

from attrs import field, frozen

from frontdesk.ports.errors import SetupError


@frozen(kw_only=True)
class Memory:
    """How much of the conversation a model is shown. A message and its reply count as two."""

    most: int = 8
    summarise: bool = False  # past `most`, have the model summarise all but the last `verbatim`
    verbatim: int = 4


@frozen(kw_only=True)
class Cap:
    """A limit on one session's use of models. Once it is reached, the rules read alone."""

    calls: int | None = None
    tokens: int | None = None
    cost: Decimal | None = None


@frozen(kw_only=True)
class RewordingScores:
    """The scores that a model's rewording needs from a decision provider, or the original is sent."""

    grounded: float = 0.85
    score: float = 1.5  # completeness and clarity, from 0 to 2
    confidence: float = 0.75


@frozen(kw_only=True)
class Settings:
    """How a desk uses models and words its replies. No setting loosens the check of consent."""

    rules_first: bool = True  # False has the model read every message, even where the rules are sure
    attempts: int = 3  # how many of a model's answers to one message may be refused
    deadline: float = 20.0  # seconds, for all of a turn's model calls
    memory: Memory = field(factory=Memory)
    cap: Cap | None = None
    templates: Mapping[str, str] = field(factory=dict)  # these replace the flow's own
    rephrase: Collection[str] = ()  # the steps whose replies a model may reword
    review: RewordingScores | None = field(factory=RewordingScores)  # needs a decision provider
    escalate_after: timedelta = timedelta(hours=1)  # an outcome unknown for so long goes to a person

    def __attrs_post_init__(self) -> None:
        if self.attempts < 1 or self.deadline <= 0 or min(self.memory.most, self.memory.verbatim) < 0:
            message = "attempts and deadline must be above 0, and the sizes of memory cannot be negative."
            raise SetupError("bad_setting", message)
        if isinstance(self.rephrase, str):
            raise SetupError("bad_setting", f"rephrase is a list of steps, such as [{self.rephrase!r}].")

from .adapters.database import Database as Database
from .adapters.process.memory import MemoryStore as MemoryStore
from .adapters.tools.guarded import GuardedTools as GuardedTools
from .adapters.tools.results import HeldQuote as HeldQuote
from .adapters.wiring.built_in import hotel_desk as hotel_desk, support_desk as support_desk
from .adapters.wiring.desk import Desk as Desk
from .domain import FrontdeskError as FrontdeskError, Money as Money
from .flows.engine.engine import PastTurn as PastTurn, TurnEvent as TurnEvent
from .flows.engine.recovery import Recovery as Recovery
from .flows.engine.reply import (
    Outcome as Outcome,
    Reply as Reply,
    Trace as Trace,
    Usage as Usage,
)
from .flows.engine.settings import (
    Cap as Cap,
    Memory as Memory,
    RewordingScores as RewordingScores,
    Settings as Settings,
)
from .flows.engine.takeover import Takeover as Takeover

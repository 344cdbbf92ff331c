"""Conversations that move money: the model reads, and code decides.

The names are imported on first use, so that `frontdesk.domain` loads nothing else.
"""

from typing import TYPE_CHECKING

from frontdesk._lazy import lazy_exports

if TYPE_CHECKING:
    from frontdesk.adapters.database import Database as Database
    from frontdesk.adapters.desk import Desk as Desk
    from frontdesk.adapters.memory import MemoryStore as MemoryStore
    from frontdesk.adapters.tools import GuardedTools as GuardedTools
    from frontdesk.adapters.wiring import hotel_desk as hotel_desk, support_desk as support_desk
    from frontdesk.domain import FrontdeskError as FrontdeskError, Money as Money
    from frontdesk.flows.engine.engine import PastTurn as PastTurn, TurnEvent as TurnEvent
    from frontdesk.flows.engine.recovery import Recovery as Recovery
    from frontdesk.flows.engine.reply import (
        Outcome as Outcome,
        Reply as Reply,
        Trace as Trace,
        Usage as Usage,
    )
    from frontdesk.flows.engine.settings import (
        Cap as Cap,
        Memory as Memory,
        Review as Review,
        Settings as Settings,
    )
    from frontdesk.flows.engine.takeover import Takeover as Takeover
else:
    __all__, __getattr__, __dir__ = lazy_exports()

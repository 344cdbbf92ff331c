"""The test kit: scripted models, scenarios and conformance suites. It needs no key and no network.

The names are imported on first use, and only those that need pytest or Hypothesis import them.
"""

from typing import TYPE_CHECKING

from frontdesk._lazy import lazy_exports
from frontdesk.ports.errors import SetupError

if TYPE_CHECKING:
    from frontdesk.adapters.fakes import ManualClock as ManualClock, SeededIdentifiers as SeededIdentifiers
    from frontdesk.adapters.testing.conformance.amendments import (
        AmendmentsConformance as AmendmentsConformance,
    )
    from frontdesk.adapters.testing.conformance.bookings import BookingsConformance as BookingsConformance
    from frontdesk.adapters.testing.conformance.effects import EffectConformance as EffectConformance
    from frontdesk.adapters.testing.conformance.lockouts import LockoutsConformance as LockoutsConformance
    from frontdesk.adapters.testing.conformance.paying_once import PaymentsConformance as PaymentsConformance
    from frontdesk.adapters.testing.conformance.providers import (
        DecisionsConformance as DecisionsConformance,
        ModelConformance as ModelConformance,
    )
    from frontdesk.adapters.testing.conformance.refunds import RefundsConformance as RefundsConformance
    from frontdesk.adapters.testing.conformance.store import StoreConformance as StoreConformance
    from frontdesk.adapters.testing.conformance.tickets import TicketsConformance as TicketsConformance
    from frontdesk.adapters.testing.hostile.arena import Arena as Arena
    from frontdesk.adapters.testing.hostile.hotel import HotelArena as HotelArena
    from frontdesk.adapters.testing.hostile.jobs import JobArena as JobArena
    from frontdesk.adapters.testing.hostile.machine import run_hostile as run_hostile
    from frontdesk.adapters.testing.hostile.support import SupportArena as SupportArena
    from frontdesk.adapters.testing.hostile.turns import BreachError as BreachError
    from frontdesk.adapters.testing.judge import Judge as Judge
    from frontdesk.adapters.testing.remote import AtUrl as AtUrl
    from frontdesk.adapters.testing.running import (
        ScenarioError as ScenarioError,
        run_scenario as run_scenario,
    )
    from frontdesk.adapters.testing.scenario_file import load_scenario as load_scenario
    from frontdesk.adapters.testing.script import Delay as Delay, ScriptError as ScriptError
    from frontdesk.adapters.testing.scripted import (
        ScriptedDecisions as ScriptedDecisions,
        ScriptedModel as ScriptedModel,
    )
    from frontdesk.adapters.testing.targets import InProcess as InProcess, Target as Target
else:
    __all__, _find, __dir__ = lazy_exports()

    def __getattr__(name: str) -> object:
        try:
            return _find(name)
        except ModuleNotFoundError as error:
            if error.name not in ("pytest", "hypothesis"):
                raise
            message = f"{name} needs {error.name}. Install it with: pip install 'frontdesk[testing]'"
            raise SetupError("missing_extra", message) from None

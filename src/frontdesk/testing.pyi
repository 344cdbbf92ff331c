from .adapters.process.fakes import ManualClock as ManualClock, SeededIdentifiers as SeededIdentifiers
from .adapters.testing.conformance.amendments import (
    AmendmentsConformance as AmendmentsConformance,
)
from .adapters.testing.conformance.bookings import BookingsConformance as BookingsConformance
from .adapters.testing.conformance.effects import EffectConformance as EffectConformance
from .adapters.testing.conformance.lockouts import LockoutsConformance as LockoutsConformance
from .adapters.testing.conformance.paying_once import PaymentsConformance as PaymentsConformance
from .adapters.testing.conformance.providers import (
    DecisionsConformance as DecisionsConformance,
    ModelConformance as ModelConformance,
)
from .adapters.testing.conformance.refunds import RefundsConformance as RefundsConformance
from .adapters.testing.conformance.store import StoreConformance as StoreConformance
from .adapters.testing.conformance.tickets import TicketsConformance as TicketsConformance
from .adapters.testing.hostile.arena import Arena as Arena
from .adapters.testing.hostile.hotel import HotelArena as HotelArena
from .adapters.testing.hostile.jobs import JobArena as JobArena
from .adapters.testing.hostile.machine import run_hostile as run_hostile
from .adapters.testing.hostile.support import SupportArena as SupportArena
from .adapters.testing.hostile.turns import BreachError as BreachError
from .adapters.testing.judge import Judge as Judge
from .adapters.testing.remote import AtUrl as AtUrl
from .adapters.testing.running import (
    ScenarioError as ScenarioError,
    run_scenario as run_scenario,
)
from .adapters.testing.scenario_file import load_scenario as load_scenario
from .adapters.testing.script import Delay as Delay, ScriptError as ScriptError
from .adapters.testing.scripted import (
    ScriptedDecisions as ScriptedDecisions,
    ScriptedModel as ScriptedModel,
)
from .adapters.testing.targets import InProcess as InProcess, Target as Target

"""Desks as an HTTP service and a web chat: `create_app(hotel_desk(), support_desk())`."""

from importlib.util import find_spec

from frontdesk.ports.errors import SetupError

if not (find_spec("starlette") and find_spec("uvicorn")):
    raise SetupError("missing_extra", "The HTTP service needs an extra: pip install 'frontdesk[server]'")

from frontdesk.adapters.http.app import create_app
from frontdesk.adapters.http.limits import Limits
from frontdesk.adapters.http.page import Hint
from frontdesk.adapters.http.telemetry import log_turn
from frontdesk.adapters.process.system import MessageClock

__all__ = ["Hint", "Limits", "MessageClock", "create_app", "log_turn"]

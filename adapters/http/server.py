"""Running the app under uvicorn, in one process or several."""

import errno
import gc
import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from frontdesk.adapters.http.connection import BoundedConnection
from frontdesk.adapters.http.telemetry import JsonLines
from frontdesk.ports.errors import SetupError

_BACKLOG = 4096
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
# Beside a thread that computes, as the console's does, a turn waits this long after each call that blocks.
_SWITCH_SECONDS = 0.0005
_GRACE_SECONDS = 30  # for the turns under way when it is told to stop; a turn's model is given 20
_LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": JsonLines}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"frontdesk": {"level": "INFO"}},
}


def listen(host: str, port: int) -> socket.socket:
    """From here on connections are queued, so a client may connect as soon as it is told the address."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # asyncio turns Nagle's delay off only on a socket that names its protocol.
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if os.name == "posix":  # on Windows this option would take a port that is in use
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((host, port))
        listener.listen(_BACKLOG)
    except (OSError, OverflowError, TypeError) as error:
        listener.close()
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            message = f"Port {port} is in use on {host}. Choose another with --port, or any with --port 0."
            raise SetupError("port_in_use", message) from None
        cause = getattr(error, "strerror", None) or str(error).rstrip(".")
        raise SetupError("cannot_listen", f"Cannot listen on {host}, port {port}: {cause}.") from None
    return listener


def serve(make_app: Callable[[], ASGIApp], listener: socket.socket, workers: int = 1) -> None:
    """Until a signal stops it. With several workers, `make_app` is pickled and called in each."""
    _allow_many_connections()
    config = uvicorn.Config(
        partial(_tuned, make_app),
        factory=True,
        workers=workers,
        backlog=_BACKLOG,
        http=BoundedConnection,
        ws="none",
        lifespan="on",
        log_config=_LOGGING,
        access_log=False,  # the gate logs each request
        server_header=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    if workers == 1:
        uvicorn.Server(config).run([listener])
    else:
        Multiprocess(config, sockets=[listener]).run()


def _tuned(make_app: Callable[[], ASGIApp]) -> ASGIApp:
    """Python's collector would walk the app and every waiting turn again and again, and find no garbage."""
    app = make_app()
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    sys.setswitchinterval(_SWITCH_SECONDS)
    return app


def _allow_many_connections() -> None:
    """Each takes a file descriptor, and a shell's usual allowance is 1,024 or 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if hard == resource.RLIM_INFINITY else hard
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))

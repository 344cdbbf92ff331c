from threading import Thread

import pytest
import uvicorn
from starlette.applications import Starlette

from frontdesk.adapters.events import SECRET_VARIABLE, URL_VARIABLE
from frontdesk.adapters.http.host import KEY_VARIABLE
from frontdesk.adapters.http.server import listen
from tests.adapters.http.service import serving


@pytest.fixture(scope="module", autouse=True)
def _without_the_developers_secrets():
    """A webhook set in the developer's shell must not be sent the events of a test."""
    with pytest.MonkeyPatch.context() as patch:
        for name in (KEY_VARIABLE, SECRET_VARIABLE, URL_VARIABLE):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture
def client():
    with serving() as client:
        yield client


@pytest.fixture(scope="module")
def site():
    """One server, on which each test mounts desks of its own."""
    host = Starlette()
    server = uvicorn.Server(uvicorn.Config(host, log_config=None, ws="none"))
    with listen("127.0.0.1", 0) as listener:
        host.state.url = f"http://127.0.0.1:{listener.getsockname()[1]}/help/"
        running = Thread(target=server.run, args=([listener],))
        running.start()
        yield host
        server.should_exit = True
        running.join()

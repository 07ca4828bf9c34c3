import socket
import threading

import pytest
import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.testclient import TestClient

from picsift.api.app import routes
from picsift.web.server.access import Access
from picsift.web.server.accounts import can_tell
from picsift.web.server.guard import Guard
from picsift.web.state.app_state import AppState
from tests.running_app import until


@pytest.fixture
def app_state(library):
    opened = AppState(library)
    yield opened
    opened.close()


@pytest.fixture
def client(app_state):
    with TestClient(Starlette(routes=routes(app_state))) as opened:
        yield opened


@pytest.fixture
def listening(app_state):
    """The port of a real server with the routes, behind the guard where that needs no token."""
    guard = [Middleware(Guard, Access())] if can_tell() else []
    app = Starlette(routes=routes(app_state), middleware=guard)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        until(lambda: server.started)
        yield listener.getsockname()[1]
        server.should_exit = True
        thread.join()


@pytest.fixture
def indexed(app_state):
    """Call it to wait until indexing is over."""
    return lambda: until(
        lambda: (
            not any(job.running for job in app_state.jobs.shown()) and not app_state.indexer.busy
        )
    )

"""Put the app together, and run it."""

import errno
import os
import socket
import threading
import tomllib
import webbrowser
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import ExitStack, asynccontextmanager, closing
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import streamlit as st
import uvicorn
from starlette.middleware import Middleware
from starlette.routing import BaseRoute
from streamlit import config

from picsift.errors import InputError, PicsiftError
from picsift.library import Library
from picsift.signals import exit_on_signals
from picsift.web import frame
from picsift.web.permissions import ROLE_HEADER
from picsift.web.server.access import Access
from picsift.web.server.guard import Guard
from picsift.web.server.rerun_order import RerunSequencer
from picsift.web.state.app_state import AppState

DEFAULT_PORTS = range(8501, 8521)

# Builds the routes that picsift adds to Streamlit's, as `picsift.api.app.routes` does.
Routes = Callable[[AppState], list[BaseRoute]]


def serve(
    library: Library,
    folders: Sequence[str] = (),
    *,
    routes: Routes,
    host: str = "127.0.0.1",
    port: int | None = None,
    browser: bool = True,
    announce: Callable[[str], None],
) -> None:
    """Run the app until it is interrupted. `announce` is called with its URL once it is up."""
    access, ports = Access.when_listening_on(host), DEFAULT_PORTS if port is None else [port]
    with closing(AppState(library)) as app, ExitStack() as opened:
        wanted = [app.indexer.checked(folder) for folder in folders]
        listener = opened.enter_context(_listen(host, ports))
        port = listener.getsockname()[1]
        config.set_option("server.address", host)
        config.set_option("server.port", port)

        def started() -> None:
            app.start(wanted)
            _announce(host, port, access, announce, browser=browser)

        asgi_app = st.App(**_arguments(app, access, started, routes))
        settings = uvicorn.Config(asgi_app, log_level="warning", timeout_graceful_shutdown=2)
        uvicorn.Server(settings).run([listener])


def for_streamlit_run(routes: Routes) -> dict[str, Any]:
    """Return the arguments of `st.App` under `streamlit run`, which has opened the port."""
    host, port = config.get_option("server.address") or "0.0.0.0", config.get_option("server.port")
    # Our own file says "headless" only to stop Streamlit's prompts. A flag or variable is obeyed.
    browser = config.get_where_defined("server.headless").endswith(".toml")
    exit_on_signals()
    try:
        access = Access.when_listening_on(host)
        app = AppState(Library(qdrant=os.environ.get("PICSIFT_QDRANT")))
    except PicsiftError as error:
        raise SystemExit(str(error)) from None

    def say(url: str) -> None:
        print(f"picsift is at {url}", flush=True)

    def started() -> None:
        app.start()
        _announce(host, port, access, say, browser=browser)

    # After a SIGTERM, Streamlit ends the process without running Python's exit handlers.
    return _arguments(app, access, started, routes, stopped=app.library.close)


def _arguments(
    app: AppState,
    access: Access,
    started: Callable[[], None],
    routes: Routes,
    stopped: Callable[[], None] = lambda: None,
) -> dict[str, Any]:
    options = tomllib.loads(Path(__file__).with_name("streamlit.toml").read_text("utf-8"))
    for name, value in _flattened(options):
        config.set_option(name, value)
    config.set_option("server.trustedUserHeaders", {ROLE_HEADER: "role"})  # for `st.user`

    @asynccontextmanager
    async def lifespan(asgi_app: st.App) -> AsyncIterator[None]:
        started()
        try:
            yield
        finally:
            app.close()
            stopped()

    return {
        "script_path": partial(frame.show, app),
        "routes": routes(app),
        "middleware": [Middleware(Guard, access), Middleware(RerunSequencer)],
        "lifespan": lifespan,
        "on_script_error": frame.show_fault,
    }


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _listen(host: str, ports: Sequence[int]) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in ports:
        try:
            listener = socket.create_server((host, port), family=family)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise InputError(f"picsift cannot listen on {host}: {error.strerror}.") from error
        else:
            # Otherwise each small reply, such as a thumbnail, waits 40 ms for an acknowledgement.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise InputError(f"Port {ports[0]} is in use: choose another with --port.")


def _announce(
    host: str, port: int, access: Access, say: Callable[[str], None], *, browser: bool
) -> None:
    """Print the app's URL. A token that the user chose is left out, as output may be logged."""
    name = socket.gethostname() if host in ("", "0.0.0.0", "::") else host
    url = f"http://{f'[{name}]' if ':' in name else name}:{port}/"
    signed_in = f"{url}?{urlencode({'token': access.token})}" if access.token else url
    say(signed_in if access.is_generated else url)
    if browser:
        threading.Thread(target=webbrowser.open, args=[signed_in], daemon=True).start()

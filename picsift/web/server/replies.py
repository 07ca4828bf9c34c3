"""Build the guard's own responses: an HTML page for a browser, and JSON for a program."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import ASGIApp
from starlette.websockets import WebSocketClose

SIGN_IN = "/sign-in"

_HERE = Path(__file__).parent


def refusal(connection: HTTPConnection, status: int, message: str) -> ASGIApp:
    if connection.scope["type"] == "websocket":
        return WebSocketClose(1008)
    if is_browser(connection):
        return _page(status, problem=message)
    headers = {"www-authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"error": message}, status, headers)


def sign_in_page(status: int, *, then: str, problem: str = "") -> Response:
    """Return the form that asks for a token. `then` is the URL to open afterwards."""
    return _page(status, problem=problem, action=SIGN_IN, then=then)


def is_browser(connection: HTTPConnection) -> bool:
    """Return whether this is a browser's request for a page, and not for a script or image."""
    accepted = connection.headers.get("accept", "")
    return connection.scope["type"] == "http" and "text/html" in accepted


def _page(status: int, **fields: str) -> Response:
    return HTMLResponse(_template().render(fields), status, {"cache-control": "no-store"})


@cache
def _template() -> Any:
    # The logo is written into the page, because nothing else can be fetched before signing in.
    files = jinja2.FileSystemLoader([_HERE, _HERE.parent / "assets"])
    return jinja2.Environment(loader=files, autoescape=True).get_template("sign_in.html")

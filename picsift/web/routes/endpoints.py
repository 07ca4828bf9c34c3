"""Wrap a handler as a route that checks the role, runs in a thread and returns errors as JSON."""

import json
import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import anyio.from_thread
import anyio.to_thread
from anyio.lowlevel import RunVar
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from picsift.errors import InputError, PicsiftError
from picsift.photos import most_bytes
from picsift.web.background.jobs import FAULT
from picsift.web.permissions import READER, ROLE_HEADER, NotAllowed
from picsift.web.routes.queues import WorkQueue
from picsift.web.state.app_state import AppState
from picsift.web.state.read_only import read_only

# A request with a body keeps a thread for as long as its sender takes. So each such route has
# threads of its own, and gives up on a sender that has fallen silent.
MAX_SENDERS = 256
SILENCE_SECONDS = 60.0

_SENDERS = RunVar[dict[str, anyio.CapacityLimiter]]("senders")


class NotFound(InputError):
    """The URL refers to something that does not exist."""


class AsciiJson(JSONResponse):
    """JSON in ASCII, which can also carry the bytes of a path that is not UTF-8."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, default=str).encode()

    def init_headers(self, headers: Any = None) -> None:
        super().init_headers({"cache-control": "no-store", **(headers or {})})


class SilenceLimit:
    """Middleware that treats a client as disconnected when its request body stalls."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_arriving = True

        async def receive_in_time() -> Message:
            nonlocal is_arriving
            with anyio.move_on_after(SILENCE_SECONDS if is_arriving else None):
                message = await receive()
                is_arriving = message.get("more_body", False)
                return message
            return {"type": "http.disconnect"}

        await self._app(scope, receive_in_time, send)


def route(
    app: AppState,
    path: str,
    answer: Callable[[AppState, Request], Any],
    methods: Sequence[str] = ("GET",),
    *,
    queue: WorkQueue | None = None,
) -> Route:
    """Build a route for the app's own scripts. `answer` returns a response or a JSON value.

    A slow answer that reads no body waits for its turn in `queue`.
    """

    async def endpoint(request: Request) -> Response:
        try:
            work = partial(answer, app_for(request, app), request)
            if queue:
                result = await queue.run(request.receive, work)
            else:
                threads = sending_thread(request) if request.method == "POST" else None
                result = await anyio.to_thread.run_sync(work, limiter=threads)
        except Exception as error:
            if (response := error_response(error)).status_code == 500:
                logging.getLogger(__name__).exception("%s failed", path)
            return response
        return result if isinstance(result, Response) else AsciiJson(result)

    return Route(path, endpoint, methods=list(methods), middleware=[Middleware(SilenceLimit)])


def app_for(request: Request, app: AppState) -> AppState:
    """Note that the app is in use, and return the app state as the request's role may use it.

    An open page says that it is in use as it polls. Polling alone is not use.
    """
    path = request.url.path
    is_api = path.startswith("/api/") and path != "/api/status"
    if is_api or request.query_params.get("used") == "true":
        app.scheduler.note_use()
    return read_only(app) if request.headers.get(ROLE_HEADER) == READER else app


def error_response(error: Exception) -> Response:
    if isinstance(error, ClientDisconnect):
        return AsciiJson({"error": "The upload was broken off."}, 400)
    statuses = {NotAllowed: 403, NotFound: 404, InputError: 400, PicsiftError: 503, OSError: 503}
    for kind, status in statuses.items():
        if isinstance(error, kind):
            return AsciiJson({"error": str(error)}, status)
    return AsciiJson({"error": FAULT}, 500)


def sending_thread(request: Request) -> anyio.CapacityLimiter:
    """Return the thread limiter for reading this request's body. Raise if it is exhausted."""
    _SENDERS.set(by_route := _SENDERS.get({}))
    senders = by_route.setdefault(request.scope["route"].path, anyio.CapacityLimiter(MAX_SENDERS))
    if not senders.available_tokens:
        raise PicsiftError("Too many files are being sent at once: try again.")
    return senders


def body(request: Request, kind: str = "photo") -> Iterator[bytes]:
    """Return a blocking iterator over the request's body, which holds one chunk at a time."""
    if int(request.headers.get("content-length", 0)) > most_bytes(kind):
        raise InputError(f"A {kind} can have at most {most_bytes(kind) / 1e9:g} GB.")
    stream = request.stream()

    async def next_chunk() -> bytes:
        return await anext(stream, b"")

    return iter(lambda: anyio.from_thread.run(next_chunk), b"")

"""The HTTP API as one FastAPI application, and its place among the web app's routes."""

from http import HTTPMethod
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import iter_route_contexts
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect
from starlette.routing import BaseRoute, Route

from picsift.api import adding, changes, labelling, listing, photos, reference, searching, timeline
from picsift.api.responses import ErrorResponse
from picsift.errors import PicsiftError
from picsift.library import PlaceMap
from picsift.web.routes import page_routes
from picsift.web.routes.endpoints import AsciiJson, SilenceLimit, error_response
from picsift.web.state.app_state import AppState
from picsift.web.state.lru_cache import LruCache

# In memory, so that nothing of a video outlives the app. A piece has at most about 2 MB.
_CACHED_PIECES = 64
_CACHED_MAPS = 4  # a map of 200,000 photos takes 6 MB


def routes(app: AppState) -> list[BaseRoute]:
    """Return every route that picsift serves itself. Streamlit serves all other URLs.

    Each of the API's routes is listed by itself, because the read-only token is checked against
    this list.
    """
    api = _application(app)
    declared = [
        Route(route.path, api, methods=route.methods)
        for route in iter_route_contexts(api.routes)
        if route.path
    ]
    # Streamlit would answer a mistyped URL with its page.
    paths = "/api", "/api/{rest:path}", "/photos/{rest:path}"
    others = [Route(path, api, methods=list(HTTPMethod)) for path in paths]
    return [*declared, *page_routes(app), *others]


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Describe the token too. The guard in front of the app checks it, where one is set."""
        description = super().openapi()
        bearer = {"type": "http", "scheme": "bearer"}
        description["components"]["securitySchemes"] = {"token": bearer}
        return description | {"security": [{}, {"token": []}]}


def _application(app: AppState) -> FastAPI:
    api = _Api(
        title="picsift",
        version=version("picsift"),
        summary="Private photo search that learns your words.",
        openapi_url="/api/openapi.json",
        # FastAPI's own reference pages load their scripts from other sites.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        redirect_slashes=False,
        middleware=[Middleware(SilenceLimit)],
        default_response_class=AsciiJson,
        generate_unique_id_function=lambda route: route.name,
        responses={
            "4XX": {"model": ErrorResponse, "description": "The request is wrong or not allowed."},
            503: {"model": ErrorResponse, "description": "The model, library or disk is unusable."},
        },
        exception_handlers={
            RequestValidationError: _validation_error,
            HTTPException: _http_error,
            **dict.fromkeys((PicsiftError, OSError, ClientDisconnect, Exception), _other_error),
        },
    )
    api.state.app = app
    api.state.video_pieces = LruCache[bytes](_CACHED_PIECES)
    api.state.maps = LruCache[PlaceMap](_CACHED_MAPS)
    for module in (searching, photos, listing, timeline, labelling, adding, changes, reference):
        api.include_router(module.router)
    return api


async def _validation_error(request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    name = next((part for part in first["loc"][1:] if isinstance(part, str)), None)
    if first["type"] == "extra_forbidden":
        message = f"There is no parameter “{name}”: /api/docs lists them."
    else:
        message = f"{f'“{name}”' if name else 'The body'}: {first['msg']}."
    return AsciiJson({"error": message}, 400)


async def _http_error(request: Request, error: HTTPException) -> Response:
    message, headers = f"{error.detail}.", error.headers
    if error.status_code in (404, 405):
        message = f"The API has no {request.method} at this address: /api/docs lists what it has."
    if error.status_code == 405:  # Starlette names only the methods of the path's first route
        declared, path = iter_route_contexts(request.app.routes), request.scope["route"].path
        methods = {name for route in declared if route.path == path for name in route.methods or ()}
        headers = {"allow": ", ".join(sorted(methods))}
    return AsciiJson({"error": message}, error.status_code, headers)


async def _other_error(request: Request, error: Exception) -> Response:
    return error_response(error)

"""The HTTP API as one FastAPI application, and its place among the web app's routes."""

from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.routing import iter_route_contexts
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect
from starlette.routing import BaseRoute, Route

from picsift.api import adding, changes, labelling, listing, photos, searching, timeline
from picsift.api.answers import ErrorAnswer
from picsift.api.reference import reference_page
from picsift.errors import PicsiftError
from picsift.library import PlaceMap
from picsift.web.routes import page_routes
from picsift.web.routes.endpoints import AsciiJson, SilenceLimit, error_response
from picsift.web.state.app_state import AppState
from picsift.web.state.lru_cache import LruCache

# In memory, so that nothing of a video outlives the app. A piece has at most about 2 MB.
_PIECES_KEPT = 64
_MAPS_KEPT = 4  # one of 200,000 photos takes 6 MB


def routes(app: AppState) -> list[BaseRoute]:
    """Every address that picsift answers itself. Streamlit has all the others.

    Each of the API's routes is listed by itself, because the read-only token is checked against
    this list.
    """
    api = application(app)
    declared = [
        Route(route.path, api, methods=route.methods)
        for route in iter_route_contexts(api.routes)
        if route.path
    ]
    # Streamlit would answer a mistyped address with its page.
    others = [Route(path, api) for path in ("/api", "/api/{rest:path}", "/photos/{rest:path}")]
    return [*declared, *page_routes(app), *others]


def application(app: AppState) -> FastAPI:
    api = FastAPI(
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
            "4XX": {"model": ErrorAnswer, "description": "The request is wrong or not allowed."},
            503: {"model": ErrorAnswer, "description": "The model, library or disk is unusable."},
        },
        exception_handlers={
            RequestValidationError: _invalid,
            HTTPException: _unanswerable,
            **dict.fromkeys((PicsiftError, OSError, ClientDisconnect, Exception), _failed),
        },
    )
    api.state.app = app
    api.state.video_pieces = LruCache[bytes](_PIECES_KEPT)
    api.state.maps = LruCache[PlaceMap](_MAPS_KEPT)
    for module in (searching, photos, listing, timeline, labelling, adding, changes):
        api.include_router(module.router)

    @api.get("/api/docs", include_in_schema=False)
    def reference() -> Response:
        return HTMLResponse(reference_page(api.openapi()))

    # The guard in front of the app checks the token, which is needed only where one is set.
    describe = api.openapi
    bearer = {"token": {"type": "http", "scheme": "bearer"}}

    def with_token() -> dict[str, object]:
        description = describe()
        description["components"]["securitySchemes"] = bearer
        return description | {"security": [{}, {"token": []}]}

    api.openapi = with_token  # type: ignore[method-assign]
    return api


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    name = next((part for part in first["loc"][1:] if isinstance(part, str)), None)
    if first["type"] == "extra_forbidden":
        message = f"There is no parameter “{name}”: /api/docs lists them."
    else:
        message = f"{f'“{name}”' if name else 'The body'}: {first['msg']}."
    return AsciiJson({"error": message}, 400)


async def _unanswerable(request: Request, error: HTTPException) -> Response:
    message, headers = f"{error.detail}.", error.headers
    if error.status_code in (404, 405):
        message = f"The API has no {request.method} at this address: /api/docs lists what it has."
    if error.status_code == 405:  # Starlette names only the methods of the path's first route
        declared, path = iter_route_contexts(request.app.routes), request.scope["route"].path
        methods = {name for route in declared if route.path == path for name in route.methods or ()}
        headers = {"allow": ", ".join(sorted(methods))}
    return AsciiJson({"error": message}, error.status_code, headers)


async def _failed(request: Request, error: Exception) -> Response:
    return error_response(error)

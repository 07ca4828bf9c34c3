"""A face's portrait."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from picsift.web.routes.endpoints import NotFound, route
from picsift.web.workbench import Workbench


def routes(bench: Workbench) -> list[Route]:
    return [route(bench, "/faces/{id:int}", _portrait)]


def _portrait(bench: Workbench, request: Request) -> Response:
    if webp := bench.library.portrait(request.path_params["id"]):
        # Not kept by the browser, or turning faces off would leave portraits behind.
        return Response(webp, 200, {"cache-control": "no-store"}, "image/webp")
    raise NotFound("The library has no such face.")

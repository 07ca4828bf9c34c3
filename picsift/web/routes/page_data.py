"""The routes that the scripts in assets/ fetch while a page is open. They are not a public API."""

from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from picsift.photos.metadata.folders import Listing
from picsift.photos.metadata.sidecars import is_sidecar
from picsift.places.boxes import area_in
from picsift.places.gazetteer import largest_towns
from picsift.web.routes.downloads import prepared_zip
from picsift.web.routes.endpoints import NotFound, body, route
from picsift.web.routes.queues import PREVIEWS
from picsift.web.state.addresses import grouped, whole_number
from picsift.web.state.app_state import AppState
from picsift.web.state.filter_controls import filter_controls
from picsift.web.state.pictures import screen_jpeg

_TOWNS = 120  # the most towns sent for one view of the map


def routes(app: AppState) -> list[Route]:
    return [
        route(app, "/page/activity", _activity),
        route(app, "/page/jobs/{id}", _dismiss, ["DELETE"]),
        route(app, "/page/jobs/{id}/undo", _undo, ["POST"]),
        route(app, "/page/feeds/{id}", _feed),
        route(app, "/page/feeds/{id}/shown", _feed_shown, ["POST"]),
        route(app, "/page/downloads/{id}", prepared_zip),
        route(app, "/page/faces/{id:int}", _portrait),
        route(app, "/page/filters", _filters),
        route(app, "/page/pictures", _receive_picture, ["POST"]),
        route(app, "/page/pictures/{id}", _picture),
        route(app, "/page/pictures/{id}/large", _large_picture, queue=PREVIEWS),
        route(app, "/page/sidecars", _sidecars, ["POST"]),
        route(app, "/page/towns", _towns),
        route(app, "/page/reports/{name}", _report),
        route(app, "/page/audits/{key}", _audit),
    ]


def _activity(app: AppState, request: Request) -> dict[str, Any]:
    return {
        "revision": app.revision(live=request.query_params.get("live") == "true"),
        "adding": app.indexer.busy,
        "jobs": [job.record() for job in app.jobs.shown()],
    }


def _dismiss(app: AppState, request: Request) -> dict[str, Any]:
    app.jobs.dismiss(request.path_params["id"])
    return _activity(app, request)


def _undo(app: AppState, request: Request) -> dict[str, Any]:
    if undo := app.jobs.take_undo(request.path_params["id"]):
        app.change("Undoing", lambda _: undo(), "Undone.").wait()
    return _activity(app, request)


def _filters(app: AppState, request: Request) -> list[dict[str, Any]]:
    return filter_controls(app.library, grouped(request.query_params.multi_items()))


def _feed_shown(app: AppState, request: Request) -> None:
    if feed := app.feeds.get(request.path_params["id"]):
        feed.on_screen.set()


def _feed(app: AppState, request: Request) -> dict[str, Any]:
    if feed := app.feeds.get(request.path_params["id"]):
        return app.page_of(feed, whole_number(request.query_params.get("offset", "0"), "offset"))
    return {"tiles": [], "more": None}  # a newer feed is on its way to the page


def _portrait(app: AppState, request: Request) -> Response:
    if webp := app.library.portrait(request.path_params["id"]):
        # Not kept by the browser, or turning faces off would leave portraits behind.
        return Response(webp, 200, {"cache-control": "no-store"}, "image/webp")
    raise NotFound("The library has no such face.")


def _receive_picture(app: AppState, request: Request) -> dict[str, str]:
    return {"id": app.pictures.receive(body(request)).id}


def _picture(app: AppState, request: Request) -> Response:
    picture = app.pictures.get(request.path_params["id"])
    return Response(picture.thumbnail, 200, {"cache-control": "no-store"}, "image/jpeg")


def _large_picture(app: AppState, request: Request) -> Response:
    image = app.library.picture(app.pictures.get(request.path_params["id"]).path)
    return Response(screen_jpeg(image), 200, {"cache-control": "no-store"}, "image/jpeg")


def _sidecars(app: AppState, request: Request) -> list[tuple[str, list[str]]]:
    """Match sidecars to the files of a folder. The body has the file names, joined by "/"."""
    names = b"".join(body(request)).decode(errors="replace").split("/")
    listing = Listing(names)
    return [
        (name, own) for name in names if not is_sidecar(name) and (own := listing.sidecars(name))
    ]


def _towns(app: AppState, request: Request) -> list[dict[str, object]]:
    towns = largest_towns(area_in(request.query_params.get("view", "")), _TOWNS)
    return [{"name": name, "lat": lat, "lon": lon} for name, lat, lon in towns]


def _report(app: AppState, request: Request) -> Response:
    if model := app.training.models.by_name().get(request.path_params["name"]):
        return HTMLResponse(model.page.read_bytes())
    raise NotFound("There is no such model.")


def _audit(app: AppState, request: Request) -> Response:
    if (job := app.cached_jobs["Auditing"].get(request.path_params["key"])) and job.result:
        return HTMLResponse(job.result.page)
    raise NotFound("This audit is no longer kept: run it again.")

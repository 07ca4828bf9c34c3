"""Stream photos as one zip file."""

from collections.abc import Sequence
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import Response

from picsift.store.file_names import safe_name
from picsift.web.routes.endpoints import NotFound
from picsift.web.routes.queues import CONVERTING_DOWNLOADS, DOWNLOADS, QueuedStream
from picsift.web.state.addresses import flag, grouped, last
from picsift.web.state.app_state import AppState


def zip_of(
    app: AppState, chosen: Sequence[object], *, jpeg: bool, places: bool, name: str = "photos"
) -> Response:
    pieces = app.library.zipped(chosen, jpeg=jpeg, places=places)
    saving = f"attachment; filename*=UTF-8''{quote(safe_name(name))}.zip"
    headers = {
        "content-type": "application/zip",
        "content-disposition": saving,
        "cache-control": "no-store",
    }
    return QueuedStream(CONVERTING_DOWNLOADS if jpeg or not places else DOWNLOADS, pieces, headers)


def prepared_zip(app: AppState, request: Request) -> Response:
    if files := app.downloads.get(request.path_params["id"]):
        given = {"places": ["true"]} | grouped(request.query_params.multi_items())
        jpeg, places = flag(given, "jpeg"), flag(given, "places")
        return zip_of(app, files, jpeg=jpeg, places=places, name=last(given, "name", "photos"))
    raise NotFound("This download has lapsed: choose the photos again.")

"""Routes that change albums, trips, stacks, favourites, hidden photos and corrections.

Most are served twice: under /api for programs, and under /page for the app, which shows the outcome
as a card with an Undo button.
"""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, ConfigDict, Field

from picsift.api.parameters import Id
from picsift.api.request_parsing import CurrentApp, JsonRoute
from picsift.api.responses import ResponseModel
from picsift.errors import InputError
from picsift.library import Undoable
from picsift.store.queries import MAX_TEXT_CHARACTERS
from picsift.web.background.jobs import Done
from picsift.web.state.app_state import AppState
from picsift.wording import as_done

_Route = TypeVar("_Route", bound=Callable[..., Any])

router = APIRouter(tags=["Changes"], route_class=JsonRoute)


class StepRecord(ResponseModel):
    step: int | None = Field(description="What /api/undo takes. Null if nothing changed.")
    title: str


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, str_max_length=MAX_TEXT_CHARACTERS)


class PhotosBody(_Body):
    photos: list[Id] = Field(min_length=1, description="The photos' ids.")


class SwitchBody(PhotosBody):
    on: bool = Field(True, description="False removes the mark.")


class CorrectionBody(PhotosBody):
    date: str | None = Field(None, description="Such as “2019-07-14 15:30”, or a day or a year.")
    shift: str | None = Field(None, description="Move their dates, as in “+1h30m” or “-2 days”.")
    place: str | None = Field(None, description="Such as “Paris, France” or “48.858, 2.294”.")
    description: str | None = Field(None, description="An empty text removes the description.")


class AlbumBody(_Body):
    name: str


class NewAlbumBody(AlbumBody):
    photos: list[Id] = Field([], description="The photos' ids.")


class AlbumPhotosBody(AlbumBody, PhotosBody):
    pass


class RenamingBody(AlbumBody):
    new_name: str


class StackBody(_Body):
    photo: Id = Field(description="The photo's id.")


class UndoBody(_Body):
    step: Id = Field(description="The `step` in the response to a change.")


def _change(path: str) -> Callable[[_Route], _Route]:
    """Declare a route both under /api and under /page."""

    def declare(route: _Route) -> _Route:
        router.post(f"/page{path}", response_model=StepRecord, include_in_schema=False)(route)
        return router.post(f"/api{path}", response_model=StepRecord)(route)

    return declare


async def _reporter(request: Request, app: CurrentApp) -> Callable[[Undoable], dict[str, Any]]:
    """Return the function that turns a change into the response, and shows it in the app."""

    def report(step: Undoable) -> dict[str, Any]:
        if request.url.path.startswith("/page/"):
            _show(app, step, as_done(step.title))
        return step.record()

    return report


def _show(app: AppState, step: Undoable, message: str) -> None:
    """Make the app's open pages refresh, and offer to undo the change."""
    done = Done(message, undo=lambda: app.library.undo(step))
    app.change("Saving", lambda _: done if step.id else "Nothing had to change.").wait()


_Report = Annotated[Callable[[Undoable], dict[str, Any]], Depends(_reporter)]


@_change("/albums/create")
def create_album(app: CurrentApp, given: NewAlbumBody, report: _Report) -> Any:
    """Make an album, which may be empty."""
    return report(app.library.create_album(given.name, given.photos))


@_change("/albums/add")
def add_to_album(app: CurrentApp, given: AlbumPhotosBody, report: _Report) -> Any:
    """Put photos into an album."""
    return report(app.library.add_to_album(given.name, given.photos))


@_change("/albums/take-out")
def take_out_of_album(app: CurrentApp, given: AlbumPhotosBody, report: _Report) -> Any:
    """Take photos out of an album."""
    return report(app.library.remove_from_album(given.name, given.photos))


@_change("/albums/remove")
def remove_album(app: CurrentApp, given: AlbumBody, report: _Report) -> Any:
    """Remove an album. Its photos stay."""
    return report(app.library.remove_album(given.name))


class Renamed(ResponseModel):
    renamed: str


@router.post("/api/albums/rename", response_model=Renamed)
def rename_album(app: CurrentApp, given: RenamingBody) -> Any:
    """Give an album another name."""
    app.library.rename_album(given.name, given.new_name)
    return {"renamed": given.new_name.strip()}


@_change("/trips/rename")
def rename_trip(app: CurrentApp, given: RenamingBody, report: _Report) -> Any:
    """Give a trip another name. An empty one brings back its automatic name."""
    return report(app.library.rename_trip(given.name, given.new_name))


@_change("/photos/favourite")
def favourite(app: CurrentApp, given: SwitchBody, report: _Report) -> Any:
    """Make photos favourites."""
    return report(app.library.favourite(given.photos, given.on))


@_change("/photos/hide")
def hide(app: CurrentApp, given: SwitchBody, report: _Report) -> Any:
    """Keep photos out of all results."""
    return report(app.library.hide(given.photos, given.on))


@_change("/photos/correct")
def correct(app: CurrentApp, given: CorrectionBody, report: _Report) -> Any:
    """Correct the date, place or description of photos. Their files are not changed."""
    return report(app.library.correct(given.photos, **given.model_dump(exclude={"photos"})))


@_change("/photos/revert")
def revert(app: CurrentApp, given: PhotosBody, report: _Report) -> Any:
    """Drop the corrections of photos, and go back to what their files say."""
    return report(app.library.revert(given.photos))


@router.post("/api/stacks/top", response_model=StepRecord)
def put_on_top(app: CurrentApp, given: StackBody) -> Any:
    """Make a photo the top of its stack."""
    step = app.library.put_on_top(given.photo)
    _show(app, step, "That photo is now on top of its stack.")
    return step.record()


class Undone(ResponseModel):
    undone: str


@router.post("/api/undo", response_model=Undone)
def undo(app: CurrentApp, given: UndoBody) -> Any:
    """Undo a change."""
    for step in app.library.undoable():
        if step.id == given.step:
            return {"undone": app.library.undo(step).title}
    raise InputError("That cannot be undone any more.")

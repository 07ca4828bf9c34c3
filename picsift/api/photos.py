"""Routes for one photo's details, pixels and video. A request names it by id, never by path."""

import os
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.responses import FileResponse
from pydantic import Field

from picsift.api.details import details_of, photo_with_id
from picsift.api.request_parsing import CurrentApp
from picsift.api.responses import PhotoRecord, ResponseModel, binary_response
from picsift.findings import Box
from picsift.library import Face, File, SpokenLine
from picsift.web.routes.endpoints import NotFound
from picsift.web.routes.queues import PREVIEWS, THUMBNAILS, VIDEO_PIECES, queued
from picsift.web.state.app_state import AppState
from picsift.web.state.pictures import screen_jpeg
from picsift.wording import legible

LARGE_SIDE = 1200  # the least on the shorter side; RAW files have a preview of that size

_UNCACHED = {"cache-control": "no-store"}
_PhotoId = Annotated[int, Path(ge=0, description="The photo's id.")]
_Version = Annotated[str, Query(description="The start of its `digest`, which allows caching.")]

router = APIRouter(prefix="/photos", tags=["One photo"])


class TextLine(ResponseModel):
    stretches: list[str] = Field(description="The line in pieces. Every second one matches `q`.")
    box: Box | None


class PhotoDetails(PhotoRecord):
    paths: list[str] = Field(description="Every path at which the photo has been seen.")
    dated_by: str | None = Field(description="Where the date came from.")
    title: str | None
    description: str | None
    keywords: list[str]
    rating: int | None
    corrected: list[str] = Field(description="Which of date, place and description you have set.")
    albums: list[str]
    labels: list[str]
    faces: list[Face]
    text: list[TextLine] = Field(description="The lines of text that OCR found.")


@router.get("/{id:int}", response_model=PhotoDetails)
def details(
    app: CurrentApp,
    id: _PhotoId,
    q: Annotated[str, Query(description="Words to mark in its text.")] = "",
) -> Any:
    """Get all that is known about a photo."""
    return details_of(app.library, photo_with_id(app.library, id), q)


@router.get("/{id:int}/thumbnail", **binary_response("image/jpeg"))
@queued(THUMBNAILS)
def thumbnail(
    app: CurrentApp,
    id: _PhotoId,
    at: Annotated[float | None, Query(ge=0, lt=10**6, description="A video's second.")] = None,
    v: _Version = "",
) -> Response:
    """Get a JPEG that is up to 256 pixels high."""
    photo = photo_with_id(app.library, id)
    is_final = not app.library.thumbnails_to_come([photo.id])
    return _jpeg(app.library.thumbnail(photo.id, at), photo, v if is_final else "")


@router.get("/{id:int}/large", **binary_response("image/jpeg"))
@queued(PREVIEWS)
def large(app: CurrentApp, id: _PhotoId, v: _Version = "") -> Response:
    """Get an upright sRGB JPEG for the screen."""
    photo = _photo_on_disk(app, id)
    return _jpeg(screen_jpeg(app.library.picture(photo.id, side=LARGE_SIDE)), photo, v)


@router.get("/{id:int}/original", **binary_response("application/octet-stream"))
def original(app: CurrentApp, id: _PhotoId) -> Response:
    """Get the file itself."""
    path = _photo_on_disk(app, id).path
    return FileResponse(
        path, headers=_UNCACHED, media_type="application/octet-stream", filename=legible(path.name)
    )


class PlaybackRecord(ResponseModel):
    duration: float
    as_it_is: bool = Field(description="Some browsers play the file itself.")
    piece_type: str = Field(description="The media type of the converted pieces.")
    piece_seconds: float
    lines: list[SpokenLine] = Field(description="What is said in the video.")


@router.get("/{id:int}/playback", response_model=PlaybackRecord)
@queued(PREVIEWS)
def playback(app: CurrentApp, id: _PhotoId) -> Any:
    """Tell how to play a video."""
    video = photo_with_id(app.library, id)
    return asdict(app.library.playback(video.id)) | {"lines": app.library.transcript(video.id)}


@router.get("/{id:int}/video", **binary_response("video/mp4", "video/webm"))
def video(app: CurrentApp, id: _PhotoId) -> Response:
    """Get a video's file, or a range of its bytes."""
    path = app.library.video_file(photo_with_id(app.library, id).id)
    kind = "video/webm" if path.suffix.lower() in (".webm", ".mkv") else "video/mp4"
    return FileResponse(path, headers=_UNCACHED, media_type=kind)


@router.get("/{id:int}/video/{number:int}", **binary_response("video/mp4"))
@queued(VIDEO_PIECES)
def video_piece(
    request: Request,
    app: CurrentApp,
    id: _PhotoId,
    number: Annotated[int, Path(ge=0, description="The piece's number, from 0.")],
) -> Response:
    """Get a few seconds of a video, converted so that any browser plays them."""
    photo, cache = photo_with_id(app.library, id), request.app.state.video_pieces
    key = photo.digest, app.library.video_file(photo.id), number
    piece = cache.get(key) or cache.put(key, app.library.video_piece(photo.id, number))
    return Response(piece, headers=_UNCACHED, media_type="video/mp4")


def _photo_on_disk(app: AppState, photo_id: int) -> File:
    photo = photo_with_id(app.library, photo_id)
    if not os.path.isfile(photo.path):
        raise NotFound("This photo's file is missing.")
    return photo


def _jpeg(data: bytes, photo: File, version: str) -> Response:
    """Return a JPEG, which browsers may cache if the URL names the photo's content."""
    is_cacheable = version and photo.digest.startswith(version)
    caching = "private, max-age=31536000, immutable" if is_cacheable else "no-store"
    return Response(data, headers={"cache-control": caching}, media_type="image/jpeg")

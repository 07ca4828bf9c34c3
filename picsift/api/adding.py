"""Routes that add photos, and that report the progress of indexing."""

from collections.abc import Iterator
from contextlib import AsyncExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import anyio.to_thread
from fastapi import APIRouter, Query, Request
from pydantic import Field

from picsift.api.parameters import ParameterSet
from picsift.api.request_parsing import (
    CurrentApp,
    body_schema,
    chunks_of,
    is_form,
    read_form,
    with_parameters,
)
from picsift.api.responses import ResponseModel
from picsift.errors import InputError
from picsift.photos import kind_of
from picsift.web.routes.endpoints import body, sending_thread
from picsift.web.state.app_state import AppState

router = APIRouter(prefix="/api", tags=["Adding photos"])


class JobRecord(ResponseModel):
    id: str
    title: str
    state: Literal["running", "done", "failed", "stopped"]
    stage: str
    count: str = Field(description="Its progress in words.")
    fraction: float | None
    message: str
    details: list[str]
    stoppable: bool
    undoable: bool


class SkippedFile(ResponseModel):
    path: str
    reason: str


class StatusRecord(ResponseModel):
    library: str
    model: str
    photos: int = Field(description="Copies, and the two halves of a pair, count once.")
    files: int
    missing: int
    hidden: int
    forgotten: int
    folders: list[str] = Field(description="The folders that the library follows.")
    exclusions: list[tuple[str, str]] = Field(description="Each is a folder and a glob.")
    ready: bool = Field(description="The model is loaded, and matches can be counted.")
    indexing: bool = Field(description="False once all that was added is searchable or skipped.")
    catching_up: bool = Field(description="False once the background passes are done or waiting.")
    jobs: list[JobRecord] = Field(description="The work that is under way or has just ended.")
    skipped: list[SkippedFile] = Field(description="What the last scans could not read.")


@router.get("/status", response_model=StatusRecord)
def status(app: CurrentApp) -> Any:
    """Tell what the library holds, and what is being done."""
    indexing = app.indexer.busy  # read first, so that the counts are final if it is false
    summary, skipped = app.library.status(), [*app.indexer.skipped.items()]
    return asdict(summary) | {
        "library": str(summary.library),
        "folders": [*map(str, summary.folders)],
        "exclusions": [(str(path), glob) for path, glob in summary.exclusions],
        "ready": app.ready,
        "indexing": indexing,
        "catching_up": indexing or app.scheduler.busy,
        "jobs": [job.record() for job in app.jobs.shown()],
        "skipped": [{"path": str(path), "reason": reason} for path, reason in skipped],
    }


class ScanParameters(ParameterSet):
    folder: list[str] = Field([], description="A folder on the server, to index and to follow.")
    exclude: list[str] = Field([], description="A glob of what to leave out of those folders.")


@router.post(
    "/scan",
    status_code=202,
    response_model=StatusRecord,
    openapi_extra=body_schema(ScanParameters, file=False),
)
def scan(app: CurrentApp, given: Annotated[ScanParameters, with_parameters(ScanParameters)]) -> Any:
    """Start to index each `folder`, or else to scan all that the library follows.

    It is over when `indexing` in /api/status is false.
    """
    if given.exclude and not given.folder:
        raise InputError("“exclude” needs the “folder” that it applies to.")
    for folder in [app.indexer.checked(typed) for typed in given.folder]:
        app.indexer.add(folder, given.exclude)
    if not given.folder:
        app.indexer.rescan()
    return status(app)


class UploadParameters(ParameterSet):
    name: str = Field("", description="The file's name, with any folders. Optional with a form.")
    beside: str = Field("", description="For a sidecar: the file name that its photo was given.")


class Uploaded(ResponseModel):
    path: str = Field(description="Where the photo is kept.")


_FILE = body_schema(UploadParameters, json=False)


@router.put("/upload", response_model=Uploaded, openapi_extra=_FILE, operation_id="put_upload")
@router.post("/upload", response_model=Uploaded, openapi_extra=_FILE)
async def upload(
    request: Request, app: CurrentApp, given: Annotated[UploadParameters, Query()]
) -> Any:
    """Keep a photo, video, sidecar or table in the library's own folder, and index it.

    The response comes once the file is safely on disk.
    """
    async with AsyncExitStack() as cleanup:
        name = given.name
        if is_form(request):
            given, file = await read_form(request, given, cleanup, "video")
            if not file:
                raise InputError("The form has no file.")
            name, chunks = given.name or file.filename or "", chunks_of(file)
        else:
            chunks = body(request, "video" if kind_of(name) == "video" else "photo")
        path = await anyio.to_thread.run_sync(
            _store, app, name, given.beside, chunks, limiter=sending_thread(request)
        )
    return {"path": str(path)}


def _store(app: AppState, name: str, beside: str, chunks: Iterator[bytes]) -> Path:
    if not name:
        raise InputError("Give the photo's file name, as in /api/upload?name=beach.jpg.")
    if beside:
        path = app.library.receive_sidecar(name, chunks, beside=beside)
    else:
        path = app.library.receive(name, chunks)
    app.indexer.rescan([path], quiet=bool(beside))
    return path

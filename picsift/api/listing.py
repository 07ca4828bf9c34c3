"""Routes that list the library's photos, albums, people, clusters and duplicates."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import Field

from picsift.api.parameters import FilterParameters, NoParameters, Paging
from picsift.api.request_parsing import CurrentApp
from picsift.api.responses import PhotoRecord, ResponseModel, ResultList, ResultPage, page_of
from picsift.library import Person, terms_in
from picsift.web.routes.queues import LIBRARY_SCANS, QUERIES, queued

router = APIRouter(prefix="/api", tags=["Lists"])


class PhotoListParameters(Paging, FilterParameters):
    sort: Literal["added", "date"] = Field("added", description="The newest comes first.")


@router.get("/photos", response_model=ResultPage[PhotoRecord])
@queued(QUERIES)
def photos(app: CurrentApp, given: Annotated[PhotoListParameters, Query()]) -> Any:
    """List the photos that pass the filters, each once. With a filter, `total` counts them."""
    options = given.model_dump(include={"sort", "limit", "offset"})
    return page_of(app.library.browse(where=given.where(), **options))


class AlbumRecord(ResponseModel):
    name: str
    kind: Literal["picked", "imported", "search"]
    count: int | None = Field(description="Null for a saved search: only running it tells.")
    cover: int | None = Field(description="The id of the photo that was added last.")


@router.get("/albums", response_model=ResultList[AlbumRecord])
@queued(QUERIES)
def albums(app: CurrentApp, _: NoParameters) -> Any:
    """List the albums. The filter `album` gives an album's photos."""
    return {"results": [album.record() for album in app.library.albums()]}


@router.get("/people", response_model=ResultList[Person])
@queued(QUERIES)
def people(app: CurrentApp, _: NoParameters) -> Any:
    """List the people, those with the most photos first. The filter `person` gives their photos.

    A person's `cover` is the id of their best face, and not of a photo.
    """
    return {"results": app.library.people()}


class ClusterParameters(FilterParameters):
    q: str = Field("", description="Only the photos that match these words.")
    k: int | None = Field(None, ge=1, lt=10**9, description="How many clusters to make.")


class ClusterRecord(ResponseModel):
    name: str
    ids: list[int] = Field(description="Its photos, the most typical first.")
    paths: list[str]


@router.get("/clusters", response_model=ResultPage[ClusterRecord])
@queued(LIBRARY_SCANS)
def clusters(app: CurrentApp, given: Annotated[ClusterParameters, Query()]) -> Any:
    """Group the photos into named clusters, the largest first. Nothing is saved."""
    library, where = app.library, given.where()
    hits = library.search(terms_in(given.q), where=where, matches=True) if given.q else None
    found = library.cluster(given.k, where=where, hits=hits, search=given.q)
    return page_of(found) | {"total": len(found)}


class DuplicatesRecord(ResponseModel):
    kind: Literal["exact", "copy", "similar"]
    ids: list[int] = Field(description="The id of each file. The one to keep is first.")
    paths: list[str]


@router.get("/duplicates", response_model=ResultPage[DuplicatesRecord])
@queued(LIBRARY_SCANS)
def duplicates(app: CurrentApp, _: NoParameters) -> Any:
    """List the groups of identical files, copies and bursts."""
    found = app.library.duplicates()
    return page_of(found) | {"total": len(found)}

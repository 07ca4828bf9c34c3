"""Routes that search, download what is found, and embed texts and pictures."""

from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import Field, model_validator

from picsift.api.parameters import Id, Limit, Offset, ParameterSet, SearchTerms, is_blank
from picsift.api.request_parsing import CurrentApp, Received, get_or_post, with_picture
from picsift.api.responses import PhotoRecord, ResponseModel, ResultPage, binary_response, page_of
from picsift.errors import InputError
from picsift.findings import Box
from picsift.library import Filter, Hit, Search
from picsift.web.routes.downloads import zip_of
from picsift.web.routes.queues import QUERIES, queued
from picsift.web.state.search_feed import hits

MAX_EMBEDDED = 256

router = APIRouter(prefix="/api", tags=["Search"])


class SearchParameters(SearchTerms):
    matches: bool = Field(False, description="Only photos that show `q`. `total` counts them.")
    possible: bool = Field(False, description="The matches, and then the less sure ones.")
    sort: Literal["fit", "date"] = Field("fit", description="The best first, or the newest.")
    limit: Limit = 20
    offset: Offset = 0


class HitRecord(PhotoRecord):
    score: float = Field(description="The cosine with the query, or 0 if no model was asked.")
    worded: str | None = Field(description="For a full-text hit, the field that has the words.")
    box: Box | None = Field(description="The part that fits: left, top, right and bottom, 0 to 1.")
    at: float | None = Field(description="The second at which a video fits best.")
    match: Literal["clear", "possible"] | None = Field(description="Set if matches were asked for.")
    moments: list[float] = Field(description="The other seconds at which a video fits.")
    thumbnail: str = Field(description="The address of its thumbnail.")


@get_or_post(router, "/search", SearchParameters, ResultPage[HitRecord])
@queued(QUERIES)
def search(
    app: CurrentApp,
    sent: Annotated[Received[SearchParameters], with_picture(SearchParameters)],
) -> Any:
    """Find photos by words, by other photos, by a picture in the body, or by filters alone.

    The picture is not added to the library.
    """
    given = sent.parameters
    found = hits(
        app.library,
        given.search(),
        sent.picture,
        **given.model_dump(include={"matches", "possible", "sort", "limit", "offset"}),
    )
    return page_of(found, [hit.record() | {"thumbnail": _thumbnail(hit)} for hit in found])


def _thumbnail(hit: Hit) -> str:
    return f"/photos/{hit.photo.id}/thumbnail" + ("" if hit.at is None else f"?at={hit.at}")


class DownloadParameters(SearchTerms):
    photo: list[Id] = Field([], description="The id of a photo, in place of a search.")
    limit: int = Field(0, ge=0, lt=10**15, description="At most so many photos. 0 means all.")
    jpeg: bool = Field(False, description="Convert other formats, such as HEIC and RAW.")
    places: bool = Field(True, description="False leaves out places, and all tags but the date.")


@router.get("/download", **binary_response("application/zip"))
@queued(QUERIES)
def download(app: CurrentApp, given: Annotated[DownloadParameters, Query()]) -> Response:
    """Get a zip of a search's matches, of the photos that pass the filters, or of each `photo`."""
    wanted: Search | str = given.search()
    if len(given.album) == 1 and wanted == Search(where=Filter(album=given.album)):
        wanted = given.album[0]  # it keeps its own order, which decides what a limit leaves
    chosen = given.photo or app.library.album(wanted, limit=given.limit or None)
    return zip_of(app, chosen, jpeg=given.jpeg, places=given.places)


class EmbedParameters(ParameterSet):
    text: list[str] = Field([], max_length=MAX_EMBEDDED, description="A text to embed.")
    photo: list[Id] = Field([], max_length=MAX_EMBEDDED, description="The id of a photo.")

    @model_validator(mode="before")
    @classmethod
    def _without_gaps(cls, given: Any) -> Any:
        """Refuse a blank among several values, since dropping it would shift the later vectors."""
        for name in ("text", "photo"):
            values = given.get(name)
            if isinstance(values, list) and len(values) > 1 and any(map(is_blank, values)):
                place = [*map(is_blank, values)].index(True) + 1
                raise InputError(f"“{name}” number {place} is blank, and so has no vector.")
        return given


class Embeddings(ResponseModel):
    model: str
    vectors: list[list[float]] = Field(
        description="A unit vector for each text, then for each photo, then for the picture."
    )


@get_or_post(router, "/embed", EmbedParameters, Embeddings)
@queued(QUERIES)
def embed(
    app: CurrentApp, sent: Annotated[Received[EmbedParameters], with_picture(EmbedParameters)]
) -> Any:
    """Embed texts, photos or a picture in the body, to compare with `picsift vectors`."""
    given = sent.parameters
    photos: list[int | Path] = [*given.photo, *filter(None, [sent.picture])]
    if not (given.text or photos):
        raise InputError("Give a “text”, the id of a “photo”, or a picture as the body.")
    vectors = app.library.embed(given.text, photos)
    return {"model": app.library.revision().model, "vectors": vectors.tolist()}

"""Routes for photos by time and place: the timeline, Home's cards, trips and the map."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import Field

from picsift.api.parameters import FilterParameters, NoParameters, Paging, ParameterSet, SearchTerms
from picsift.api.request_parsing import CurrentApp
from picsift.api.responses import PhotoRecord, ResponseModel, ResultList, ResultPage, page_of
from picsift.library import MAX_ZOOM
from picsift.places.boxes import WORLD, area_in
from picsift.store.results import Month
from picsift.web.permissions import ROLE_HEADER
from picsift.web.routes.queues import QUERIES, queued

router = APIRouter(prefix="/api", tags=["Time and place"])


class TimelineParameters(Paging, FilterParameters):
    start: str = Field("", description="The year, month or day to begin with, or “undated”.")


class StackRecord(ResponseModel):
    taken_at: str | None
    photos: list[PhotoRecord] = Field(description="A burst, or a photo and its edits. Best first.")


@router.get("/timeline", response_model=ResultPage[StackRecord])
@queued(QUERIES)
def timeline(app: CurrentApp, given: Annotated[TimelineParameters, Query()]) -> Any:
    """List stacks of photos, the newest first, with the undated ones at the end."""
    options = given.model_dump(include={"start", "limit", "offset"})
    return page_of(app.library.timeline(where=given.where(), **options))


@router.get("/months", response_model=ResultList[Month])
@queued(QUERIES)
def months(app: CurrentApp, given: Annotated[FilterParameters, Query()]) -> Any:
    """List the months that have photos, the newest first."""
    return {"results": app.library.months(where=given.where())}


class HighlightRecord(ResponseModel):
    kind: str = Field(description="“on this day”, “trip” or “search”.")
    title: str
    value: str = Field(description="The date, the trip's name, or the words to search for.")
    photos: list[PhotoRecord]


@router.get("/home", response_model=ResultList[HighlightRecord])
@queued(QUERIES)
def home(app: CurrentApp, _: NoParameters) -> Any:
    """List Home's cards: this day in earlier years, the latest trips, and searches to try."""
    return {"results": [each.record() for each in app.library.highlights()]}


class TripParameters(ParameterSet):
    trip: str = Field("any", description="A trip's name, a place, a date, “last” or “first”.")


class TripRecord(ResponseModel):
    name: str
    since: str = Field(description="Its first day, such as 2019-06-06.")
    until: str = Field(description="Its last day.")
    count: int


@router.get("/trips", response_model=ResultList[TripRecord])
@queued(QUERIES)
def trips(app: CurrentApp, given: Annotated[TripParameters, Query()]) -> Any:
    """List the trips, the latest first. The filter `trip` gives a trip's photos."""
    return {"results": [trip.record() for trip in app.library.trips(given.trip)]}


class MapParameters(SearchTerms):
    zoom: int | None = Field(None, ge=0, le=MAX_ZOOM, description="0 is the world, 10 a city.")
    view: str = Field(str(WORLD), description="The area in view: SOUTH,WEST,NORTH,EAST.")


class MapMarker(ResponseModel):
    lat: float
    lon: float
    count: int
    area: str = Field(description="The value of the filter `area` that selects these photos.")
    cover: int = Field(description="The id of the photo that was added last.")
    place: str | None
    thumbnail: str


class MapRecord(ResponseModel):
    count: int = Field(description="How many of the photos have a position.")
    bounds: str | None = Field(description="The area that contains all positions.")
    clusters: list[MapMarker]


@router.get("/map", response_model=MapRecord)
@queued(QUERIES)
def place_map(request: Request, app: CurrentApp, given: Annotated[MapParameters, Query()]) -> Any:
    """Cluster the positions of the photos, or of a search's matches, for a map."""
    # The search's positions are cached, so a move of the map only clusters them again.
    library, cache = app.library, request.app.state.maps
    search, view = given.search(), area_in(given.view)
    key = search, app.revision(), request.headers.get(ROLE_HEADER)
    if not (found := cache.get(key)):
        is_ranked = search.text or search.like or search.avoid
        among = [photo.id for photo in library.album(search)] if is_ranked else None
        found = cache.put(key, library.place_map(where=search.where, among=among))
    clusters = found.clusters(given.zoom, view)
    covers = library.photos_by_id([cluster.cover for cluster in clusters])
    markers = [
        asdict(cluster)
        | {"place": cover.place, "thumbnail": f"/photos/{cover.id}/thumbnail?v={cover.digest[:12]}"}
        for cluster in clusters
        if (cover := covers.get(cluster.cover))
    ]
    return {"count": found.count, "bounds": found.bounds and str(found.bounds), "clusters": markers}

"""Choose the cards on Home: this day in earlier years, recent trips and suggested searches."""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from picsift.catalogue.filters.facets import EVERYTHING, Filter
from picsift.catalogue.filters.selection import Selection
from picsift.catalogue.indexing import stored_findings
from picsift.catalogue.media import files, photos
from picsift.catalogue.media.files import File
from picsift.extractors.text_likelihood import PROMPTS
from picsift.progress import OnProgress, silent
from picsift.store.models import Models
from picsift.store.photo_vectors import PhotoVectors
from picsift.store.storage import Storage
from picsift.timeline.stacks import Timeline
from picsift.timeline.suggestions import matching_topics
from picsift.timeline.trips import Trips
from picsift.wording import counted

MOST_YEARS, MOST_TRIPS, MOST_SEARCHES = 4, 3, 5
_MOST_OF_A_DAY = 60
_COVER_CANDIDATES = 12
# The OCR pass has embedded `PROMPTS` already. Those without these words are the alternatives.
_DOCUMENTS = ("screenshot", "receipt", "document", "note", "menu", "ticket", "screen showing")
_IS_DOCUMENT = [any(word in prompt for word in _DOCUMENTS) for prompt in PROMPTS]


@dataclass(frozen=True)
class Highlight:
    """A card on Home. The first of its `photos` is its cover.

    For "on this day" these are the day's photos, and `value` is the date. For a "trip", `value` is
    what `Filter(trip=…)` takes, and for a "search" it is the text.
    """

    kind: Literal["on this day", "trip", "search"]
    title: str
    value: str
    photos: tuple[File, ...]

    def record(self) -> dict[str, Any]:
        """Return its JSON form."""
        return vars(self) | {"photos": [photo.record() for photo in self.photos]}


class Highlights:
    def __init__(
        self,
        storage: Storage,
        models: Models,
        vectors: PhotoVectors,
        timeline: Timeline,
        trips: Trips,
    ) -> None:
        self._catalogue, self._models, self._vectors = storage.catalogue, models, vectors
        self._timeline, self._trips = timeline, trips
        self._topics: tuple[object, dict[str, list[int]]] | None = None
        self._finding_topics = threading.Lock()

    def highlights(
        self, *, today: date | None = None, progress: OnProgress = silent
    ) -> list[Highlight]:
        """Return cards for this day in earlier years, the latest trips, and searches with matches.

        `today` defaults to the current date. Screenshots, documents and hidden photos are left
        out. It loads the model.
        """
        if not self._models.photo_count():
            return []
        self._models.embedder(progress)
        today = today or date.today()
        return [*self._on_this_day(today), *self._latest_trips(), *self._searches(today, progress)]

    def _on_this_day(self, today: date) -> Iterator[Highlight]:
        with self._catalogue.reading() as db:
            years = range(today.year - 1, (photos.first_year(db) or today.year) - 1, -1)
        left = MOST_YEARS
        for year in years:
            if left and (day := _same_day(today, year)):
                where = Filter(since=day, until=day)
                stacks = self._timeline.timeline(where=where, limit=_MOST_OF_A_DAY)
                if shown := self._worth_showing([stack.top.id for stack in reversed(stacks)]):
                    title = f"{counted(today.year - year, 'year')} ago"
                    yield Highlight("on this day", title, day.isoformat(), shown)
                    left -= 1

    def _latest_trips(self) -> Iterator[Highlight]:
        for trip in self._trips.trips()[:MOST_TRIPS]:
            shown = self._worth_showing(trip.cover)
            if not shown:
                where = Filter(trip=trip.automatic_name)
                stacks = self._timeline.timeline(where=where, limit=_MOST_OF_A_DAY)
                shown = self._worth_showing([stack.top.id for stack in stacks])
            if shown:
                yield Highlight("trip", trip.name, trip.automatic_name, shown[:1])

    def _searches(self, today: date, progress: OnProgress) -> Iterator[Highlight]:
        """Yield suggested searches, recomputed daily or when the library's size changes by 20%."""
        key = today, self._models.name(), round(math.log(self._models.photo_count() + 1, 1.2))
        with self._finding_topics:
            if not (kept := self._topics) or kept[0] != key:
                topics = matching_topics(
                    self._catalogue,
                    self._models,
                    self._vectors,
                    count=MOST_SEARCHES,
                    seed=today.toordinal(),
                    progress=progress,
                )
                kept = self._topics = key, topics
        for text, matches in kept[1].items():
            if shown := self._worth_showing(matches[:_COVER_CANDIDATES]):
                yield Highlight("search", text.capitalize(), text, shown[:1])

    def _worth_showing(self, ids: Sequence[int]) -> tuple[File, ...]:
        if not ids:
            return ()
        documents = documents_among(self._models, ids)
        with self._catalogue.reading() as db:
            kept = Selection(db, EVERYTHING).among(ids) - documents
            kept -= stored_findings.facts(db, ids, "screenshot").keys()
            found = files.of_photos(db, [*kept])
        return tuple(found[i][0] for i in ids if i in found)


def documents_among(models: Models, ids: Sequence[int]) -> set[int]:
    """Return the `ids` whose best-scoring prompt describes a receipt, a page or a screen."""
    embedder = models.embedder()
    found, vectors = models.images(embedder).vectors(ids)
    best = (vectors @ embedder.embed_texts(PROMPTS, cache=True).T).argmax(axis=1)
    return {photo_id for photo_id, prompt in zip(found, best, strict=True) if _IS_DOCUMENT[prompt]}


def _same_day(today: date, year: int) -> date | None:
    """Return the same day in `year`, or None for 29 February in a year without one."""
    with suppress(ValueError):
        return today.replace(year=year)
    return None

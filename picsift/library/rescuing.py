"""A filter that was only read out of a text must not lose the photos that the text meant."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from heapq import merge

from picsift.catalogue import Db, photos, word_search
from picsift.catalogue.facets import Filter
from picsift.catalogue.places import NOWHERE
from picsift.catalogue.selection import Selection, files_passing
from picsift.language.interpreting import Interpretation
from picsift.library.results import Results
from picsift.library.searching import BY_WORDS, Hit
from picsift.library.storage import Storage


@dataclass(frozen=True)
class Rescuing:
    """`given` is the caller's own filter, which always holds; `narrowed` has the query's too."""

    storage: Storage
    rank: Callable[..., Results[Hit]]
    reading: Interpretation
    given: Filter
    narrowed: Filter

    def beside(self, hits: list[Hit], end: int | None, *, matches: bool) -> tuple[list[Hit], int]:
        """`hits` and the rescued in one order, and how many more matches that makes."""
        with self.storage.catalogue.reading() as db:
            named, worded = (
                [replace(hit, worded=BY_WORDS) for hit in unscored(db, self.given, sorted(ids))]
                for ids in self._by_words(db)
            )
        taken = {hit.photo.id for hit in named + worded}
        # A place's name alone may as well be a thing to look for, so the nearest photos follow.
        nearest = not matches and [chip.typed for chip in self.reading.filters] == [
            self.reading.mended
        ]
        placeless = [hit for hit in self._placeless(end, nearest) if hit.photo.id not in taken]
        more = len(taken) + (0 if nearest else len(placeless))
        if not self.reading.text:
            return [*named, *hits, *worded, *placeless], more
        return [*named, *worded, *merge(hits, placeless, key=lambda hit: -hit.score)], more

    def _by_words(self, db: Db) -> list[set[int]]:
        """Those outside the filter whose name is the query, and those that have all its words."""
        text = " ".join([self.reading.text, *(chip.typed for chip in self.reading.filters)])
        named = word_search.named(db, self.reading.typed)
        worded = word_search.with_all(db, word_search.telling(text), word_search.WHOLE) - named
        if not self.reading.text and (self.narrowed.since or self.narrowed.until):
            worded -= photos.dates(db, [*worded]).keys()  # IMG_2019 may be from any year
        given, narrowed = Selection(db, self.given), Selection(db, self.narrowed)
        return [given.among(ids) - narrowed.among(ids) for ids in (named, worded)]

    def _placeless(self, end: int | None, nearest: bool) -> list[Hit]:
        """Those with no place of their own that look like it, as the Eiffel Tower does Paris."""
        places = self.narrowed.values("place")
        if not places or self.given.place:
            return []
        unplaced = replace(self.narrowed, place=NOWHERE)
        with self.storage.catalogue.reading() as db:
            if not Selection(db, unplaced).page(limit=1):
                return []
        if nearest:
            return self.rank(places, where=unplaced, limit=end)
        showing = self.rank([*places, self.reading.text], where=unplaced, matches=True)
        if not (showing and self.reading.text):
            return showing
        ids = [hit.photo.id for hit in showing]
        return self.rank(self.reading.text, where=unplaced, among=ids, limit=len(ids))


def unscored(db: Db, where: Filter, ids: Sequence[int]) -> list[Hit]:
    files = files_passing(db, where, ids)
    return [Hit(files[photo_id][0], 0.0) for photo_id in ids if photo_id in files]

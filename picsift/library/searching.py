"""Search by text and by picture."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

import numpy as np

from picsift.analysis import relevance
from picsift.analysis.concepts import is_everyday_phrase, match_prompts
from picsift.analysis.query import fuse, mix
from picsift.catalogue import photos, words
from picsift.catalogue.facets import EVERYTHING, Filter
from picsift.catalogue.files import File
from picsift.catalogue.selection import Conditions, Selection, files_passing
from picsift.embedder import Embedder
from picsift.errors import InputError
from picsift.indexer.qdrant.replica import Replica
from picsift.library.models import Models
from picsift.library.photo_vectors import PhotoVectors
from picsift.library.queries import PhotoTerm, Query, Terms, reading_notes
from picsift.library.results import Results
from picsift.library.storage import Storage
from picsift.progress import OnProgress, Progress, silent
from picsift.vectors import Vectors, unit

DEFAULT_LIMIT = 20
# Matches are sought down the ranking, in growing blocks, until the far half of one holds none.
MATCH_BLOCK = 1024
SAMPLE_PHOTOS = 512


@dataclass(frozen=True)
class Hit:
    """`score` is the cosine between the photo and the query."""

    photo: File
    score: float

    @property
    def path(self) -> Path:
        return self.photo.path


@dataclass(frozen=True)
class Searching:
    storage: Storage
    models: Models
    vectors: PhotoVectors

    def search(
        self,
        text: Terms[str] = (),
        *,
        like: Terms[PhotoTerm] = (),
        avoid: Terms[str] = (),
        unlike: Terms[PhotoTerm] = (),
        where: Filter = EVERYTHING,
        matches: bool = False,
        sort: Literal["fit", "date"] = "fit",
        limit: int | None = None,
        offset: int = 0,
        progress: OnProgress = silent,
    ) -> Results[Hit]:
        """The photos that best fit `text` and the photos in `like`, each photo once.

        The first four arguments take one item, a list, or a dict of items and weights. A search for
        one text also finds its words in file names and captions.

        With `matches`, only photos that show the text come back, `total` counts them, and there is
        no default limit. `sort="date"` puts the newest first: of all matches, or else of the page.
        """
        query = Query.of(text, like, avoid, unlike)
        if (limit is not None and limit < 1) or offset < 0:
            raise InputError("The limit must be 1 or more, and the offset 0 or more.")
        if matches and not query.sought:
            raise InputError("Only a search with words can tell matches from the rest.")
        embedder = self.models.ready(progress, missing=where.missing)
        with self.storage.catalogue.reading() as db:
            conditions = Selection(db, where).conditions()
            worded = words.find(db, query.sought[0]) if query.is_one_text else words.WordHits()
        space = self.models.images(embedder) if query.texts else self.models.likeness(embedder)
        replica = space.index(progress)
        vector = self._query_vector(query, embedder, progress)
        notes = reading_notes(embedder, (each for each, _ in query.texts))

        shares = dict(worded.shares)
        if matches:
            shown = self._showing(query.sought, embedder, replica, conditions, progress)
            cosines, named = {}, shown | worded.codes | worded.captioned
        else:
            limit = limit or DEFAULT_LIMIT
            cosines = dict(replica.nearest(vector, offset + limit, conditions))
            named = set(shares)
        if named:
            cosines.update(replica.nearest(vector, len(named), conditions.among([*named])))
        tiers = [worded.codes, worded.complete]
        ranked = fuse(cosines, shares, tiers, scale=embedder.info.logit_scale)

        page = slice(offset, offset + limit if limit else None)
        if sort == "date":
            ranked = self._by_date(ranked)[page] if matches else self._by_date(ranked[page])
        else:
            ranked = ranked[page]
        with self.storage.catalogue.reading() as db:
            files = files_passing(db, where, ranked)
        # Vectors are stored in half precision, which can carry a cosine just past 1.
        hits = (Hit(files[i][0], min(cosines[i], 1.0)) for i in ranked if i in files)
        return Results(hits, notes + embedder.notes, len(cosines) if matches else None)

    def warm(self, progress: OnProgress = silent, *, concepts: bool = False) -> None:
        """Load the model and the search index ahead of the first search.

        `concepts` also prepares what `matches` and cluster names need, which is slow once.
        """
        embedder = self.models.embedder(progress)
        for space in self.models.searched(embedder):
            space.index(progress)
        embedder.warm(progress)
        if concepts:
            self.models.bank(embedder, progress)

    def _query_vector(self, query: Query, embedder: Embedder, progress: OnProgress) -> Vectors:
        """In the head's space, if there is one and the query has no text."""
        terms = [self.vectors.of_photo(photo, embedder, progress) for photo, _ in query.photos]
        if query.texts:
            terms += list(embedder.embed_texts([text for text, _ in query.texts], progress))
        else:
            terms = list(embedder.project(np.stack(terms)))
        if len(terms) == 1:
            return terms[0]
        space = self.models.images(embedder) if query.texts else self.models.likeness(embedder)
        _, sample = space.vectors(space.present(SAMPLE_PHOTOS))
        return mix(np.stack(terms), [weight for _, weight in query.photos + query.texts], sample)

    def _showing(
        self,
        texts: list[str],
        embedder: Embedder,
        replica: Replica,
        conditions: Conditions,
        progress: OnProgress,
    ) -> set[int]:
        """The photos that show every one of `texts`."""
        bank, scale = self.models.bank(embedder, progress), embedder.info.logit_scale
        queries = [unit(embedder.embed_texts(match_prompts(t)).mean(0)) for t in texts]
        found: set[int] = set()
        seen = 0
        while True:
            depth = max(MATCH_BLOCK, 2 * seen)
            block = replica.nearest(unit(np.sum(queries, axis=0)), depth, conditions)[seen:]
            ids, vectors = self.models.images(embedder).vectors([photo_id for photo_id, _ in block])
            shown = np.all(
                [
                    relevance.matches(
                        vectors, query, bank, scale=scale, everyday=is_everyday_phrase(text)
                    )
                    for text, query in zip(texts, queries, strict=True)
                ],
                0,
            )
            found.update(ids[row] for row in np.flatnonzero(shown))
            seen += len(block)
            if seen < depth or not shown[len(shown) // 2 :].any():
                return found
            progress(Progress("Counting matches", len(found)))

    def _by_date(self, ids: list[int]) -> list[int]:
        with self.storage.catalogue.reading() as db:
            taken = photos.dates(db, ids)
        return sorted(ids, key=lambda photo_id: taken.get(photo_id, datetime.min), reverse=True)

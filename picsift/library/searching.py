"""Search by text and by picture."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from picsift.analysis import relevance
from picsift.analysis.concepts import is_everyday_phrase, match_prompts
from picsift.analysis.query import mix
from picsift.catalogue.facets import EVERYTHING, Filter
from picsift.catalogue.files import File
from picsift.catalogue.selection import Conditions, Selection, files_passing
from picsift.embedder import Embedder
from picsift.errors import InputError
from picsift.findings import Box
from picsift.indexer.qdrant.replica import Replica
from picsift.library.models import Models
from picsift.library.photo_vectors import PhotoVectors
from picsift.library.queries import PhotoTerm, Query, Terms, reading_notes
from picsift.library.results import Results
from picsift.library.storage import Storage
from picsift.library.word_hits import Sight, Tiers, WordHits
from picsift.progress import OnProgress, Progress, silent
from picsift.vectors import Vectors, unit

DEFAULT_LIMIT = 20
# Matches are sought down the ranking, in growing blocks, until the far half of one holds none.
MATCH_BLOCK = 1024
SAMPLE_PHOTOS = 512
BY_WORDS = "words"  # a hit's `worded`, until it is known where they stand


@dataclass(frozen=True)
class Hit:
    """`score` is the cosine between the photo and the query, or 0 where no model was asked.

    `worded` says where it has the query's words, if those found it: in its name, folder, place,
    caption, text or speech. `box` and `at` say which part of it was the hit.
    """

    photo: File
    score: float
    worded: str | None = None
    box: Box | None = None
    at: float | None = None

    @property
    def path(self) -> Path:
        return self.photo.path


@dataclass(frozen=True)
class Searching:
    storage: Storage
    models: Models
    vectors: PhotoVectors

    def rank(
        self,
        text: Terms[str] = (),
        *,
        like: Terms[PhotoTerm] = (),
        avoid: Terms[str] = (),
        unlike: Terms[PhotoTerm] = (),
        where: Filter = EVERYTHING,
        among: Collection[int] | None = None,
        matches: bool = False,
        limit: int | None = None,
        progress: OnProgress = silent,
    ) -> Results[Hit]:
        """The best `limit` photos, or all `matches`, for texts that `Asking` has already read."""
        query = Query.of(text, like, avoid, unlike)
        if matches and not query.sought:
            raise InputError("Only a search with words can tell matches from the rest.")
        embedder = self.models.ready(progress, missing=where.missing)
        with self.storage.catalogue.reading() as db:
            conditions = Selection(db, where).conditions()
            worded = WordHits(db, query.sought[0]) if query.is_one_text else None
        conditions = conditions if among is None else conditions.among([*among])
        space = self.models.images(embedder) if query.texts else self.models.likeness(embedder)
        replica = space.index(progress)
        vector = self._query_vector(query, embedder, progress)
        notes = reading_notes(embedder, (each for each, _ in query.texts))

        def within(ids: Collection[int] | None) -> Conditions:
            return conditions if ids is None else conditions.among([*ids])

        sight = Sight(
            nearest=lambda count, ids: dict(replica.nearest(vector, count, within(ids))),
            showing=lambda texts, ids: self._showing(
                texts, embedder, replica, within(ids), progress
            ),
            images=self.models.images(embedder),
            embedder=embedder,
        )
        tiers = worded.tiers(sight) if worded else Tiers()
        if matches:
            scores = tiers.matches(sight, query.sought)
        else:
            scores = tiers.best(sight, limit or DEFAULT_LIMIT)
        with self.storage.catalogue.reading() as db:
            files = files_passing(db, where, [*scores])
        # Vectors are stored in half precision, which can carry a cosine just past 1.
        hits = (
            Hit(files[i][0], min(score, 1.0), worded=BY_WORDS if i in tiers.worded else None)
            for i, score in scores.items()
            if i in files
        )
        return Results(hits, notes + embedder.notes, len(scores) if matches else None)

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

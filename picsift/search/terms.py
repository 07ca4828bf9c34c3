"""Embed a query's texts and photos, and make their scorers and match thresholds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from picsift.catalogue.filters.selection import Conditions
from picsift.embedder import Embedder
from picsift.progress import OnProgress
from picsift.search import match_rule
from picsift.search.match_rule import MatchThreshold
from picsift.search.query import Query
from picsift.search.query_vector import QueryVector, mix
from picsift.search.retrieval import Ids, Scores, VectorSource
from picsift.search.scoring import CombinedScorer, Scorer, VectorScorer, all_of, any_of
from picsift.store.models import Models
from picsift.store.photo_vectors import PhotoVectors
from picsift.store.queries import PhotoTerm, RawVector, reading_notes
from picsift.store.search_spaces import SearchSpaces
from picsift.text.concepts import subject
from picsift.text.lexicon import is_unknown

# At full weight, a thing to avoid would cancel what it shares with the thing sought.
_AVOID_WEIGHT = 0.5
_MIXING_SAMPLE = 512


@dataclass(frozen=True)
class Matcher:
    """Tells the photos that show some texts from the rest.

    `sample` holds the scores of a sample of the library, which has `photos` in all. `sure` is false
    if a text seems to be nonsense, and then even the best photos are only possible matches.
    """

    scorer: Scorer
    vector: QueryVector
    threshold: MatchThreshold
    sample: Scores
    photos: int
    sure: bool

    def expected_above(self, score: float) -> int:
        return round(self.photos * float(np.mean(self.sample > score)))


class QueryTerms:
    """One query's embedded terms. `vector` and `scorer` rank the photos in `spaces`."""

    def __init__(
        self, query: Query, models: Models, photos: PhotoVectors, progress: OnProgress
    ) -> None:
        self._query, self._models, self._photos, self._progress = query, models, photos, progress
        self.embedder: Embedder = models.ready(progress, missing=query.given.missing)
        self._texts = [*query.sought, *query.avoided]
        self.notes = reading_notes(self.embedder, self._texts)
        # Pictures alone are compared with each other, which a similarity head may do better.
        # A raw vector may be a text's, which a head cannot map.
        has_vector = any(isinstance(each, RawVector) for each in [*query.like, *query.unlike])
        self._pictures_only = not (self._texts or has_vector)
        view = models.spaces_for_pictures if self._pictures_only else models.spaces_for_text
        self.spaces: SearchSpaces = view(self.embedder)
        self.spaces.catch_up(progress)

    @cached_property
    def sought(self) -> Matcher | None:
        query = self._query
        return self._matcher(query.sought, either=query.either) if query.sought else None

    @cached_property
    def avoided(self) -> list[Matcher]:
        return [self._matcher({text: 1.0}) for text in self._query.avoided]

    @property
    def is_steered(self) -> bool:
        """Whether anything but the sought texts affects the order."""
        return bool(self._query.like or self._query.unlike or self._query.avoided)

    @cached_property
    def vector(self) -> QueryVector:
        if self.sought and not self.is_steered:
            return self.sought.vector
        query = self._query
        terms = [(self._of_photo(p, cropped=True), weight) for p, weight in query.like.items()]
        terms += [(self._of_text[text], weight) for text, weight in query.sought.items()]
        away = [(self._of_photo(p, cropped=False), weight) for p, weight in query.unlike.items()]
        away += [(self._of_text[text], weight) for text, weight in query.avoided.items()]
        return self._mixed([*terms, *((term, -_AVOID_WEIGHT * weight) for term, weight in away)])

    @cached_property
    def scorer(self) -> Scorer:
        if self.sought and not self.is_steered:
            return self.sought.scorer
        return VectorScorer(self.spaces, self.vector)

    def _matcher(self, texts: Mapping[str, float], *, either: bool = False) -> Matcher:
        bank, sample = self._models.bank(self.embedder, self._progress), self._sample
        scorers = [VectorScorer(self.spaces, self._of_text[text]) for text in texts]
        table = np.stack([scorer.scores(sample) for scorer in scorers])
        thresholds = []
        for text, scores in zip(texts, table, strict=True):
            nearest = sample[np.argsort(-scores, kind="stable")[: match_rule.NEAREST]]
            wholes = self.spaces.wholes.vectors(nearest.tolist())[1]
            products = self.spaces.share_of_product_shots(nearest.tolist())
            vector = self._of_text[text]
            thresholds.append(match_rule.threshold(vector, scores, wholes, bank, products))
        sure = not any(
            each.fits_everything and is_unknown(text)
            for text, each in zip(texts, thresholds, strict=True)
        )

        scorer: Scorer = scorers[0]
        threshold, scores = thresholds[0], table[0]
        if len(texts) > 1:
            apart = np.array([[each.score] for each in thresholds])
            combined = partial(any_of, apart) if either else partial(all_of, [*texts.values()])
            scorer, scores = CombinedScorer(scorers, combined), combined(table)
            less = 0 if either else match_rule.SEVERAL_THINGS * threshold.spread
            threshold = replace(threshold, score=float(combined(apart)[0]) - less)
        vector = self._mixed([(self._of_text[text], weight) for text, weight in texts.items()])
        return Matcher(scorer, vector, threshold, scores, self._models.photo_count(), sure)

    @cached_property
    def _of_text(self) -> dict[str, QueryVector]:
        subjects = [subject(text) for text in self._texts]
        centre = self._models.bank(self.embedder, self._progress).centre
        vectors = self.embedder.embed_texts(subjects, self._progress) - centre
        return {
            text: QueryVector.of_text(asked, vector, self.spaces.codec)
            for text, asked, vector in zip(self._texts, subjects, vectors, strict=True)
        }

    def _of_photo(self, photo: PhotoTerm | RawVector, *, cropped: bool) -> QueryVector:
        crop = self._query.crop if cropped else None
        vector = self._photos.of_photo(photo, self.embedder, self._progress, crop=crop)
        return QueryVector.of_photo(
            self.embedder.project(vector) if self._pictures_only else vector
        )

    def _mixed(self, terms: list[tuple[QueryVector, float]]) -> QueryVector:
        if len(terms) == 1:
            return terms[0][0]
        _, sample = self.spaces.wholes.vectors(self._sample[:_MIXING_SAMPLE].tolist())
        return mix([term for term, _ in terms], [weight for _, weight in terms], sample)

    @cached_property
    def _sample(self) -> Ids:
        """The same photos for every search. If all files are missing, missing ones are used."""
        wholes = self.spaces.wholes
        ids = wholes.present(match_rule.SAMPLE)
        if not ids:
            any_vector = np.ones(wholes.width, np.float32)
            return VectorSource(wholes, any_vector).best(match_rule.SAMPLE, Conditions()).ids
        return np.array(ids, np.int64)

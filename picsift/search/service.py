"""Search by text and by picture, by running the stages of the pipeline in order."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from picsift.catalogue import Db
from picsift.catalogue.filters.facets import EVERYTHING, Filter
from picsift.catalogue.filters.selection import Conditions, Selection, undated_notes
from picsift.catalogue.media import photos
from picsift.catalogue.search import word_search
from picsift.errors import InputError
from picsift.findings import Box
from picsift.indexer.priority import FOREGROUND
from picsift.progress import OnProgress, silent
from picsift.search.full_text import pictures_of_words, word_hits
from picsift.search.hits import Hit, hits_of
from picsift.search.language.interpreting import Interpretation, interpret
from picsift.search.parsing import parse
from picsift.search.query import Query
from picsift.search.ranking import Keep, Mask, Ranking, Tier, rank
from picsift.search.retrieval import Ids
from picsift.search.terms import QueryTerms
from picsift.search.typed_filters import vocabulary_of
from picsift.store.models import Models
from picsift.store.photo_vectors import PhotoVectors
from picsift.store.queries import PhotoTerm, Terms, checked
from picsift.store.results import UNDATED, Month, Results
from picsift.store.storage import Storage
from picsift.text.lexicon import content_words

DEFAULT_LIMIT = 20
_FIRST_LISTED = 256  # the size of the first block of a listing that is checked for avoided things


@dataclass(frozen=True)
class SearchService:
    """Runs searches. `relabel` brings labels up to date, before a filter reads them."""

    storage: Storage
    models: Models
    vectors: PhotoVectors
    relabel: Callable[..., object]

    def interpret(self, text: str) -> Interpretation:
        """Return how `search` reads `text`: its filters, its typos and the words that are left."""
        with self.storage.catalogue.reading() as db:
            return interpret(checked(text), vocabulary_of(db))

    @FOREGROUND.work()
    def search(
        self,
        text: Terms[str] = (),
        *,
        like: Terms[PhotoTerm] = (),
        avoid: Terms[str] = (),
        unlike: Terms[PhotoTerm] = (),
        crop: Box | None = None,
        right: Collection[int] = (),
        wrong: Collection[int] = (),
        where: Filter = EVERYTHING,
        matches: bool = False,
        possible: bool = False,
        sort: Literal["fit", "date"] = "fit",
        limit: int | None = None,
        offset: int = 0,
        progress: OnProgress = silent,
    ) -> Results[Hit]:
        """Return the photos that best fit `text` and the photos in `like`, each photo once.

        The first four arguments take one item, a list, or a dict of items and weights. Dates,
        places, people and labels in `text` become filters, and typos are corrected, except in
        quotes; the notes say so. One text is also searched as full text. Photos that show a text in
        `avoid`, or one after "without", are left out. Photos like those in `unlike` only rank
        lower. `crop` is the part of `like` to search by.

        The page has `limit` photos after the first `offset`. With `matches`, only the first photos
        come back: those that show the text. `total` counts them, and there is no default limit.
        `possible` adds the less sure ones that follow them. `sort="date"` puts the newest first: of
        all matches, or else of the page. The ids of a few photos marked `right` or `wrong` change
        the order and where the matches end.
        """
        if (limit is not None and limit < 1) or offset < 0:
            raise InputError("The limit must be 1 or more, and the offset 0 or more.")
        matches = matches or possible
        with self.storage.catalogue.reading() as db:
            query = parse(
                db,
                text,
                like=like,
                avoid=avoid,
                unlike=unlike,
                crop=crop,
                right=right,
                wrong=wrong,
                where=where,
                matches=matches,
            )
        if query.where is None:
            return Results([], [*query.notes, "Those filters leave nothing in common."], 0)
        filters = query.where, *query.excluded, *query.or_people
        if any(each.label or each.person for each in filters):
            self.relabel(progress=progress)

        can_match = bool(query.sought or not query.like)
        limit = limit or (None if matches and can_match else DEFAULT_LIMIT)
        end = limit and offset + limit
        matches = can_match and (matches or bool(query.date_order))
        last = Tier.OTHER if not matches else Tier.POSSIBLE if possible else Tier.CLEAR
        order = query.date_order or ("newest" if sort == "date" else None)
        terms = None
        if query.is_ranked or query.avoided:  # filters alone need no model
            terms = QueryTerms(query, self.models, self.vectors, progress)
        if terms and query.is_ranked:
            ranking = self._ranked(query, terms, None if matches else end, last)
            total = len(ranking.up_to(Tier.CLEAR)) if matches else None
        else:
            listed = replace(query, by_time_added=False) if order else query
            needs_all = matches and (terms or sort == "date")
            ranking, total = self._listed(listed, terms, None if needs_all else end)
        sorts_all = order and matches
        ranking = self._with_fallback(query, ranking, last, None if sorts_all else end, progress)

        ranking = ranking.up_to(last)
        if order and sorts_all:
            ranking = self._by_date(ranking, order)
        page = self._by_date(ranking[offset:end], order) if order else ranking[offset:end]
        scored_by = (terms.spaces, terms.vector) if terms and query.is_ranked else None
        with self.storage.catalogue.reading() as db:
            notes = [*query.notes, *(terms.notes + terms.embedder.notes if terms else ())]
            notes += undated_notes(db, query.where)
            found = Results(hits_of(db, query, page, scored_by, matches=matches), notes, total)
            if matches and sort == "date":
                found.months = _months(db, ranking.up_to(Tier.CLEAR).ids.tolist())
        return found

    def warm(self, progress: OnProgress = silent, *, concepts: bool = False) -> None:
        """Load the model and the search index ahead of the first search.

        `concepts` also prepares the word lists that texts are measured against. That is slow once
        for a model other than the default.
        """
        embedder = self.models.embedder(progress)
        for space in self.models.searched(embedder):  # the first query reads an index from disk
            space.nearest(np.ones(space.width, np.float32), 1, Conditions(), progress)
        embedder.warm(progress)
        if concepts:
            self.models.bank(embedder, progress)

    def update_search_index(self, progress: OnProgress = silent) -> None:
        """Apply the latest changes to the search index now, or else the next search does it."""
        for space in self.models.searched(self.models.embedder(progress)):
            space.index(progress)

    def _ranked(self, query: Query, terms: QueryTerms, count: int | None, last: Tier) -> Ranking:
        """Rank by the model and full text, and add the people who are named in "Rex or a cat"."""
        with self.storage.catalogue.reading() as db:
            selection = Selection(db, query.where or query.given)
            where = selection.conditions()
            named = [
                photo_id
                for each in query.or_people
                for photo_id in Selection(db, replace(each, hidden="include")).page()
            ]
            named = sorted(selection.among(named), reverse=True) if named else []
            words, right = word_hits(db, query), Selection(db, query.given).among(query.right)
        wholes, embedder = terms.spaces.wholes, terms.embedder
        writing = pictures_of_words(query.words, words.only_in_text, wholes, embedder)
        keep = self._keep(query, terms)
        ranking = rank(
            query,
            terms,
            where,
            words,
            writing=writing,
            right=right,
            keep=keep,
            count=count,
            last=last,
        )
        if not named:
            return ranking
        people = Ranking.unscored(named, Tier.CLEAR)
        return Ranking.joined(ranking.up_to(Tier.CLEAR), people[keep(people.ids)], ranking)

    def _listed(
        self, query: Query, terms: QueryTerms | None, count: int | None
    ) -> tuple[Ranking, int | None]:
        """List the photos by date, for a query with nothing to score. Add their total, if known."""
        keep, oldest_first = self._keep(query, terms), query.date_order == "oldest"
        with self.storage.catalogue.reading() as db:
            selection, words = Selection(db, query.where or query.given), word_hits(db, query)
            right = sorted(Selection(db, query.given).among(query.right))
            is_plain = not (terms or query.excluded or right or query.wrong or words.ids)
            limit = count if is_plain and count else -1
            ids = selection.page(
                by_date=not query.by_time_added, oldest_first=oldest_first, limit=limit
            )
            if is_plain:
                return Ranking.unscored(ids, Tier.CLEAR), selection.count()
        listed = Ranking.joined(
            Ranking.unscored(sorted(words.exact), Tier.CLEAR, by_words=True),
            Ranking.unscored(ids, Tier.CLEAR),
            Ranking.unscored(sorted(words.leading), Tier.CLEAR, by_words=True),
        )
        # Asking the model about every photo is slow, so that stops once the page is full.
        kept, start = Ranking.unscored(right, Tier.MARKED_RIGHT), 0
        while start < len(listed) and not (terms and count and len(kept) >= count):
            block = listed[start : 4 * start + _FIRST_LISTED]
            kept, start = Ranking.joined(kept, block[keep(block.ids)]), start + len(block)
        return kept, None if terms and count else len(kept)

    def _keep(self, query: Query, terms: QueryTerms | None) -> Keep:
        """Return a test that drops photos that are marked wrong, excluded or show avoided texts."""
        with self.storage.catalogue.reading() as db:
            gone = set(query.wrong).union(
                *(Selection(db, replace(e, hidden="include")).page() for e in query.excluded),
                *(
                    word_search.with_all(db, content_words(text), ["written"])
                    for text in query.avoided
                ),
            )
        gone_ids = np.fromiter(gone, np.int64, len(gone))

        def keep(ids: Ids) -> Mask:
            kept = ~np.isin(ids, gone_ids)
            for avoided in terms.avoided if terms else ():
                if avoided.sure:
                    kept[kept] = avoided.scorer.scores(ids[kept]) <= avoided.threshold.score
            return kept

        return keep

    def _with_fallback(
        self, query: Query, ranking: Ranking, last: Tier, count: int | None, progress: OnProgress
    ) -> Ranking:
        """Add the fallback query's matches as possible ones, and after a bare filter the rest."""
        fallback, first = query.fallback, ranking.up_to(Tier.POSSIBLE)
        if not fallback or last < Tier.POSSIBLE or (count and len(first) >= count):
            return ranking
        with self.storage.catalogue.reading() as db:
            if not (fallback.where and Selection(db, fallback.where).page(limit=1)):
                return ranking
        terms = QueryTerms(fallback, self.models, self.vectors, progress)
        more = self._ranked(fallback, terms, count and count + len(first), Tier.POSSIBLE)
        more = replace(more, tiers=np.where(more.tiers <= Tier.CLEAR, Tier.POSSIBLE, Tier.OTHER))
        is_bare = not query.is_ranked and query.words_with_filters.strip() == query.typed
        others = more if is_bare else more.up_to(Tier.POSSIBLE)
        return Ranking.joined(first, others, ranking)

    def _by_date(self, ranking: Ranking, order: Literal["newest", "oldest"]) -> Ranking:
        """Sort by date. Undated photos come last, and possible matches follow the clear ones."""
        with self.storage.catalogue.reading() as db:
            dates = photos.dates(db, ranking.ids.tolist())
        taken = np.array([dates.get(i) for i in ranking.ids.tolist()], "datetime64[s]")
        seconds = np.where(np.isnat(taken), 0, taken.astype(np.int64))
        keys = seconds if order == "oldest" else -seconds, np.isnat(taken)
        return ranking[np.lexsort((*keys, ranking.tiers == Tier.POSSIBLE))]


def _months(db: Db, ids: list[int]) -> list[Month]:
    """Count the photos of each month, in the order of `ids`."""
    dates = photos.dates(db, ids)
    counts = Counter(dates[i].isoformat()[:7] if i in dates else UNDATED for i in ids)
    return [Month(month, count) for month, count in counts.items()]

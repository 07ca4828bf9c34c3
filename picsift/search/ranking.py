"""The fourth and fifth stages: put the scored candidates in one order, and cut it twice.

Photos are sorted by tier and then by score. The clear matches are the tiers up to `Tier.CLEAR`, and
the possible matches are the next. For a plain text search, the tiers just follow the score.
"""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from picsift.catalogue.filters.selection import Conditions
from picsift.search import marks
from picsift.search.full_text import WordHits
from picsift.search.match_rule import POSSIBLE
from picsift.search.query import Query
from picsift.search.retrieval import Candidates, Ids, Scores
from picsift.search.scoring import Scorer
from picsift.search.terms import Matcher, QueryTerms

Mask = NDArray[np.bool_]
# Returns which of the given photos may be in the results.
Keep = Callable[[Ids], Mask]

# What a full-text match adds to a photo's score, in spreads. Set with benchmarks/hybrid.py.
_WORDS_BONUS = 2.0
_MARKS_REACH = 0.9  # marks also move the photos that are this many spreads short of possible
# Each source is first asked for a multiple of the photos that are wanted, and for this many more.
_SPARE = 256
# Each try reads the whole index. At 200,000 photos, that costs as much as fetching this many.
_SCAN_DEPTH = 5000
# To find all matches of a common word in COCO, each source had to give up to 1.16 times as many.
_DEPTH_PER_MATCH = 1.25


class Tier(IntEnum):
    MARKED_RIGHT = 0
    EXACT_WORDS = 1
    WORDS = 2
    CLEAR = 3
    POSSIBLE = 4
    OTHER = 5


@dataclass(frozen=True, eq=False)
class Ranking:
    """Photos in order, with the model's `scores`. `by_words` marks the full-text hits."""

    ids: Ids
    scores: Scores
    tiers: NDArray[np.int64]
    by_words: Mask

    @classmethod
    def unscored(cls, ids: Sequence[int], tier: Tier, *, by_words: bool = False) -> "Ranking":
        count = len(ids)
        tiers = np.full(count, tier, np.int64)
        return cls(np.array(ids, np.int64), np.zeros(count), tiers, np.full(count, by_words))

    @classmethod
    def joined(cls, *parts: "Ranking") -> "Ranking":
        """Concatenate rankings, and keep only the first occurrence of each photo."""
        columns = zip(*((p.ids, p.scores, p.tiers, p.by_words) for p in parts), strict=True)
        whole = cls(*map(np.concatenate, columns))
        return whole[np.sort(np.unique(whole.ids, return_index=True)[1])]

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: slice | Mask | NDArray[np.intp]) -> "Ranking":
        return Ranking(self.ids[rows], self.scores[rows], self.tiers[rows], self.by_words[rows])

    def up_to(self, tier: Tier) -> "Ranking":
        return self[self.tiers <= tier]


def rank(
    query: Query,
    terms: QueryTerms,
    where: Conditions,
    words: WordHits,
    *,
    writing: Collection[int],
    right: Collection[int],
    keep: Keep,
    count: int | None,
    last: Tier,
) -> Ranking:
    """Return at least the first `count` photos, or with None all matches up to the `last` tier.

    `writing` are photos that show the query as written text. `right` are the photos marked right
    that pass the filter.
    """
    # With a picture to resemble, a text only steers, unless its matches are asked for.
    matcher = terms.sought if count is None or not query.like else None
    marked = query.right | query.wrong
    ids = np.array(sorted(words.ids | marked), np.int64)
    found = [Candidates(ids, terms.scorer.scores(ids))]
    needs_all_matches = count is None or bool(marked)
    if count is not None:
        found.append(best := _best(terms.scorer, where, count + len(writing), keep))
        if matcher and terms.is_steered:
            # Matches come first. If the best photos are all matches, no other can overtake them.
            needs_all_matches |= not _all_match(matcher, best.ids)
    if matcher and needs_all_matches:
        least = matcher.threshold.possible if marked or last > Tier.CLEAR else 0
        found.append(_above(matcher, where, least - _MARKS_REACH * bool(marked)))
    ids, first = np.unique(np.concatenate([each.ids for each in found]), return_index=True)
    scores = np.concatenate([each.scores for each in found])[first]
    embedded = np.isfinite(scores)
    ids, scores = ids[embedded], scores[embedded]

    def among(some: Collection[int]) -> Mask:
        return np.isin(ids, np.fromiter(some, np.int64, len(some)))

    tiers = np.full(len(ids), Tier.OTHER, np.int64)
    by_words, sort_keys = among(words.ids), scores
    if matcher:
        by_text = scores
        if terms.is_steered:
            by_text, scores = matcher.scorer.scores(ids), terms.scorer.scores(ids)
        margins, possible = matcher.threshold.margins(by_text), matcher.threshold.possible
        added = _WORDS_BONUS * among(words.anywhere - {*writing})
        if marked:
            rows = (margins > possible - _MARKS_REACH) | among(marked)
            is_right, is_wrong = among(query.right)[rows], among(query.wrong)[rows]
            arguments = ids[rows], margins[rows], is_right, is_wrong
            added[rows] += marks.shifts(terms.spaces, matcher.vector, *arguments)
        sure = (matcher.sure and not words.is_file_name) or bool(marked)
        tiers = _tiers(margins + added, possible, among, words, writing, sure=sure)
        by_words &= (tiers < Tier.CLEAR) | (margins <= 0) | among(writing)
        sort_keys = scores + matcher.threshold.spread * np.where(tiers < Tier.OTHER, added, 0)
    tiers[among(right)] = Tier.MARKED_RIGHT

    kept = np.flatnonzero(among(right) | (keep(ids) & ~among(query.right)))
    order = kept[np.lexsort((ids[kept], -sort_keys[kept], tiers[kept]))]
    return Ranking(ids, scores, tiers, by_words)[order]


def _tiers(
    margins: Scores,
    possible: float,
    among: Callable[[Collection[int]], Mask],
    words: WordHits,
    writing: Collection[int],
    *,
    sure: bool,
) -> NDArray[np.int64]:
    """Return each photo's tier, which is the first one whose condition it meets."""
    conditions = {
        Tier.EXACT_WORDS: among(words.exact),
        Tier.WORDS: among(words.leading) | (among(words.partial) & (margins > POSSIBLE)),
        Tier.CLEAR: among(words.captioned) | ((margins > 0) & sure & ~among(writing)),
        Tier.POSSIBLE: (margins > possible) | among(words.anywhere),
    }
    return np.select([*conditions.values()], [*conditions], Tier.OTHER).astype(np.int64)


def _best(scorer: Scorer, where: Conditions, count: int, keep: Keep) -> Candidates:
    """Return the best `count` photos that `keep` accepts, and any that tie with the last."""
    depth = 4 * count + _SPARE
    while True:
        found = scorer.best(depth, where)
        certain = found.scores > found.bound
        ids, scores = found.ids[certain], found.scores[certain]
        kept = keep(ids)
        ids, scores = ids[kept], scores[kept]
        if len(ids) >= count:
            best = scores >= np.sort(scores)[-count]
            return Candidates(ids[best], scores[best])
        if found.bound == -math.inf:
            return Candidates(ids, scores)
        depth = _deeper(depth)


def _deeper(depth: int) -> int:
    """Return the depth of the next try, which costs about twice as much as this one."""
    return 2 * depth + _SCAN_DEPTH


def _all_match(matcher: Matcher, ids: Ids) -> bool:
    return bool((matcher.scorer.scores(ids) > matcher.threshold.score).all())


def _above(matcher: Matcher, where: Conditions, margin: float) -> Candidates:
    """Return every photo whose score is more than `margin` spreads above the threshold."""
    least = matcher.threshold.score + margin * matcher.threshold.spread
    depth = round(_DEPTH_PER_MATCH * matcher.expected_above(least)) + 4 * _SPARE
    while (found := matcher.scorer.best(depth, where)).bound > least:
        depth = _deeper(depth)
    above = found.scores > least
    return Candidates(found.ids[above], found.scores[above])

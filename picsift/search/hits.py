"""The last stage: turn one page of a ranking into hits, each with its box, moment or words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from picsift.catalogue import Db
from picsift.catalogue.filters.selection import files_passing
from picsift.catalogue.media.files import File
from picsift.catalogue.people import listing
from picsift.catalogue.search import word_search
from picsift.findings import Box
from picsift.search.query import Query
from picsift.search.query_vector import QueryVector
from picsift.search.ranking import Ranking, Tier
from picsift.store.search_spaces import SearchSpaces
from picsift.vectors import Vectors, unit

Match = Literal["clear", "possible"]

# A region that touches the best one, and has this share of its score, shows the same thing.
_SAME_THING = 0.85
_BLOCK = 256  # photos whose regions are in memory at once
# Another moment matches too if it is within this cosine of the best, or this share of their range.
_MOMENT_MARGIN, _SHARE_OF_RANGE = 0.015, 0.2
_MAX_OTHER_MOMENTS = 30


@dataclass(frozen=True)
class Hit:
    """One search result.

    `score` is the cosine of the query with the whole photo and its best region together, or 0 if
    the model was not used. For a full-text hit, `worded` says where the words are: in its name,
    folder, place, caption, text or speech. `box` and `at` say which part matched, and `moments` are
    the other seconds at which a video matches. `match` is set if matches were asked for.
    """

    photo: File
    score: float
    worded: str | None = None
    box: Box | None = None
    at: float | None = None
    match: Match | None = None
    moments: tuple[float, ...] = ()

    @property
    def path(self) -> Path:
        return self.photo.path

    def record(self) -> dict[str, Any]:
        """Return its JSON form: that of its photo, with the other fields beside it."""
        return self.photo.record() | {k: v for k, v in vars(self).items() if k != "photo"}


def hits_of(
    db: Db,
    query: Query,
    page: Ranking,
    scored_by: tuple[SearchSpaces, QueryVector] | None,
    *,
    matches: bool,
) -> list[Hit]:
    """Return the hits of one page. `scored_by` is None for a listing, which has no scores."""
    ids = page.ids.tolist()
    files = files_passing(db, query.given, ids)
    boxes = dict(_boxes(*scored_by, page[~page.by_words])) if scored_by else {}
    videos = [i for i in ids if i in files and files[i][0].kind == "video"]
    moments = _moments(*scored_by, videos) if scored_by else {}
    if not scored_by and query.where and query.where.person:
        seen = listing.moments(db, query.where.values("person"), videos)
        moments = {i: (times[0], tuple(sorted(times[1:]))) for i, times in seen.items() if times}
    words = query.words_with_filters or query.words
    locations = word_search.match_locations(db, words, page.ids[page.by_words].tolist())

    hits = []
    # Vectors are stored in half precision, which can carry a cosine past 1.
    for i, score, tier in zip(ids, page.scores.clip(max=1).tolist(), page.tiers, strict=True):
        if i not in files:
            continue
        at, others = moments.get(i, (None, ()))
        match: Match | None = None
        if matches:
            match = "clear" if tier <= Tier.CLEAR else "possible"
        hit = Hit(files[i][0], score, box=boxes.get(i), at=at, match=match, moments=others)
        hits.append(_with_location(hit, locations[i]) if i in locations else hit)
    return hits


def _with_location(hit: Hit, location: word_search.MatchLocation) -> Hit:
    """Add where the full-text match is. A video found by its name keeps its best moment."""
    hit = replace(hit, worded=location.source, box=location.box)
    return hit if location.at is None else replace(hit, at=location.at, moments=location.moments)


def _moments(
    spaces: SearchSpaces, vector: QueryVector, videos: Sequence[int]
) -> dict[int, tuple[float, tuple[float, ...]]]:
    """Return each video's best second and its other good ones, or its start if it has no frames."""
    found = dict.fromkeys(videos, (0.0, tuple[float, ...]()))
    for video_id in videos if spaces.moments else ():
        frames = spaces.moments and spaces.moments.parts([video_id]).get(video_id)
        if frames and frames.moments is not None:
            found[video_id] = best_moments(frames.vectors, frames.moments, vector.flat)
    return found


def best_moments(
    frames: Vectors, times: Vectors, query: Vectors
) -> tuple[float, tuple[float, ...]]:
    """Return a video's best second, and the best second of each other stretch that matches.

    `frames` (k, d) were taken at `times` (k,), which are in order. `query` is (d,).
    """
    scores = frames @ unit(query)
    margin = max(_MOMENT_MARGIN, _SHARE_OF_RANGE * float(np.ptp(scores)))
    good = np.flatnonzero(scores >= scores.max() - margin)
    stretches = np.split(good, np.flatnonzero(np.diff(good) > 1) + 1)
    peaks = [int(rows[scores[rows].argmax()]) for rows in stretches]
    peaks.sort(key=lambda row: -scores[row])
    at, *others = (round(float(times[row]), 3) for row in peaks[: 1 + _MAX_OTHER_MOMENTS])
    return at, tuple(sorted(others))


def _boxes(spaces: SearchSpaces, vector: QueryVector, page: Ranking) -> Iterator[tuple[int, Box]]:
    """Yield a box for each photo in which a region matches the query better than the whole does."""
    if not (spaces.regions and len(vector.regions)):
        return
    for start in range(0, len(page), _BLOCK):
        ids, wholes = spaces.wholes.vectors(page.ids[start : start + _BLOCK].tolist())
        parts = spaces.regions.parts(ids)
        for photo_id, to_beat in zip(ids, wholes @ (vector.flat - vector.whole), strict=True):
            regions = parts.get(photo_id)
            if regions and regions.boxes is not None:
                scores = regions.vectors @ vector.regions.T
                if scores.max(axis=0).sum() > to_beat:
                    yield photo_id, _around_best(scores[:, 0], regions.boxes)


def _around_best(scores: Vectors, boxes: Vectors) -> Box:
    """Return the box around the best of `boxes` (k, 4) and its neighbours that nearly tie."""
    best = boxes[scores.argmax()]
    shared = np.minimum(boxes[:, 2:], best[2:]) - np.maximum(boxes[:, :2], best[:2])
    touching = (shared > -1e-3).all(axis=1)
    same = touching & (scores >= min(scores.max(), _SAME_THING * scores.max()))
    edges = [*boxes[same, :2].min(axis=0).tolist(), *boxes[same, 2:].max(axis=0).tolist()]
    left, top, right, bottom = (round(edge, 4) for edge in edges)
    return left, top, right, bottom

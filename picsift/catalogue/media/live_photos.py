"""A Live Photo is two files, a still and a few seconds of video. The still represents both."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from picsift.catalogue.database import Catalogue, Db
from picsift.catalogue.filters.periods import seconds
from picsift.catalogue.media import photos

LONGEST_SECONDS = 6.0  # phones record about three
_STILLS = (".heic", ".heif", ".jpg", ".jpeg")
# A video may state UTC where its still has the local clock, and zones are whole quarters apart.
_ZONE_SECONDS, _ZONES_APART_SECONDS = 900, 14 * 3600
_COPIED_SECONDS = 60  # between the files' own times, where they state no date

_SELECT = (
    "SELECT id, path, taken_at, mtime_ns,"
    " (SELECT value FROM findings WHERE findings.photo_id = id AND name = 'live_id')"
    " FROM photos JOIN files ON files.photo_id = id AND NOT missing"
)


@dataclass(frozen=True)
class _LiveFile:
    id: int
    path: bytes
    taken_at: str | None
    modified_ns: int
    live_id: str | None

    @property
    def stem(self) -> bytes:
        return self.path if self.is_extracted else os.path.splitext(self.path)[0]

    @property
    def is_extracted(self) -> bool:
        """Google Takeout puts the video of the motion photo "a.MP.jpg" beside it, as "a.MP"."""
        return self.path.lower().endswith(b".mp")


def pair_live_photos(catalogue: Catalogue) -> None:
    """Pair videos with their stills by Apple's identifier, or else by file name and time."""
    with catalogue.reading() as db:
        loose = _live_files(
            db, f"kind = 'video' AND duration <= ? AND {photos.LEADS}", LONGEST_SECONDS
        )
        pairs = {video.id: still.id for video in loose if (still := next(_stills(db, video), None))}
    if pairs:
        with catalogue.writing() as db:
            there = photos.digests(db, pairs.values())  # one may have been forgotten meanwhile
            for video_id, still_id in pairs.items():
                photos.pair(db, video_id, still_id if still_id in there else None)


def video_of(db: Db, still_id: int) -> int | None:
    query = "SELECT id FROM photos WHERE companion_of = ? AND kind = 'video' ORDER BY present DESC"
    return db.value(query, [still_id])


def _live_files(db: Db, condition: str, *values: object) -> list[_LiveFile]:
    return [_LiveFile(*row) for row in db.execute(f"{_SELECT} WHERE {condition}", values)]


def _stills(db: Db, video: _LiveFile) -> Iterator[_LiveFile]:
    """Yield a video's candidate stills, best first. An edited copy shares the original's id."""
    marked = "SELECT photo_id FROM findings WHERE name = 'live_id' AND value = ? AND NOT searched"
    same = _live_files(db, f"id IN ({marked}) AND +kind = 'photo'", video.live_id)
    yield from sorted(same, key=lambda s: (not _is_jpeg_or_heic(s), s.stem != video.stem, s.path))
    named = "path > ? AND path < ? AND +kind = 'photo'"
    for still in _live_files(db, named, video.stem + b".", video.stem + b"/"):
        told_apart = still.live_id and video.live_id
        is_sibling = still.stem == video.stem and _is_jpeg_or_heic(still)
        if is_sibling and not told_apart and (video.is_extracted or _taken_together(still, video)):
            yield still


def _is_jpeg_or_heic(still: _LiveFile) -> bool:
    return os.fsdecode(still.path).lower().endswith(_STILLS)


def _taken_together(still: _LiveFile, video: _LiveFile) -> bool:
    if not (still.taken_at and video.taken_at):
        return abs(still.modified_ns - video.modified_ns) <= _COPIED_SECONDS * 1e9
    one, other = (seconds(datetime.fromisoformat(t)) for t in (still.taken_at, video.taken_at))
    apart = abs(one - other) + LONGEST_SECONDS
    return apart < _ZONES_APART_SECONDS and apart % _ZONE_SECONDS <= 2 * LONGEST_SECONDS

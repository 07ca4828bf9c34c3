"""Bring the catalogue up to date with folders: scan, compare, read what is new, record."""

import os
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from picsift.embedder import Embedder
from picsift.indexer import captions, folders, recording, stored_vectors
from picsift.indexer.catalogue import Catalogue
from picsift.indexer.exclusions import Exclusions
from picsift.indexer.paths import is_within
from picsift.indexer.pipeline import Pipeline, counted
from picsift.indexer.scan import Scan, Skipped, scan
from picsift.indexer.stages import Reading
from picsift.indexer.thumbnails import Thumbnails
from picsift.progress import OnProgress

# The most work that a kill can lose, and the longest that a photo waits to become searchable.
COMMIT_SECONDS = 1.0
COMMIT_FILES = 128


@dataclass(frozen=True)
class IndexReport:
    """Counts of files. `excluded` counts a folder that was passed over as one."""

    added: int
    moved: int
    unchanged: int
    missing: int
    skipped: list[Skipped]
    videos: int
    excluded: int
    notes: list[str]


class Indexing:
    """One run. It can be stopped at any point, and the next run does only what is left."""

    def __init__(
        self,
        catalogue: Catalogue,
        thumbnails: Thumbnails,
        embedder: Embedder,
        pipeline: Pipeline,
        progress: OnProgress,
    ) -> None:
        self._catalogue, self._thumbnails = catalogue, thumbnails
        self._embedder, self._pipeline, self._progress = embedder, pipeline, progress
        self._space = embedder.info.image_fingerprint
        self._fates: Counter[str | None] = Counter()

    def run(self, paths: Sequence[str]) -> IndexReport:
        with self._catalogue.reading() as db:
            exclusions = Exclusions(folders.exclusion_rules(db))
            inner = [f for f in folders.followed(db) if any(is_within(f, p) for p in paths)]
        starts = sorted({*paths, *inner})
        found = scan(starts, exclusions, self._progress)
        unread, absent = self._compare(starts, exclusions, found)
        skipped = found.skipped + self._read(unread)
        notes = captions.refresh(self._catalogue, starts, found.tables)

        with self._catalogue.writing() as db:
            orphans = recording.remove_orphans(db)
            folders.drop_vacated(db)
            still_known = "SELECT 1 FROM files WHERE path = ?"
            missing = sum(
                bool(db.execute(still_known, [os.fsencode(p)]).fetchone()) for p in absent
            )
        for digest in orphans:
            self._thumbnails.remove(digest)
        return IndexReport(
            added=self._fates["added"],
            moved=self._fates["moved"],
            unchanged=self._fates["unchanged"] + len(found.photos) - len(unread),
            missing=missing,
            skipped=sorted(skipped, key=lambda each: each.path),
            videos=found.videos,
            excluded=found.excluded,
            notes=notes + self._embedder.notes,
        )

    def _compare(
        self, starts: list[str], exclusions: Exclusions, found: Scan
    ) -> tuple[list[str], set[str]]:
        """Record which known files are there. Returns the files to read, and the absent ones."""
        known = {}
        with self._catalogue.reading() as db:
            for start in starts:
                known.update(recording.files_below(db, start))
            unembedded = stored_vectors.lacking(db, self._space)

        unread, back = [], []
        for path, stamp in found.photos.items():
            photo_id, known_stamp, was_missing = known.pop(path, (None, None, False))
            if stamp != known_stamp or photo_id in unembedded:
                unread.append(path)
            elif was_missing:
                back.append(path)
        absent = {path for path in known if any(exclusions.reaches(s, path) for s in starts)}
        if known or back:
            with self._catalogue.writing() as db:
                recording.mark(db, back, missing=False)
                recording.mark(db, absent, missing=True)
                recording.remove_files(db, known.keys() - absent)
        # Newest first: those are the photos that people look for while the rest is indexed.
        return sorted(unread, key=lambda path: (-found.photos[path][1], path)), absent

    def _read(self, paths: list[str]) -> list[Skipped]:
        skipped: list[Skipped] = []
        pending: list[Reading] = []
        committed = time.monotonic()
        work = self._pipeline(paths, self._embedder, self._is_known, self._progress)
        try:
            with closing(counted(work, len(paths), self._progress)) as outcomes:
                for outcome in outcomes:
                    if isinstance(outcome, Skipped):
                        skipped.append(outcome)
                    else:
                        pending.append(outcome)
                    overdue = time.monotonic() - committed > COMMIT_SECONDS
                    if overdue or len(pending) >= COMMIT_FILES:
                        batch, pending = pending, []
                        skipped += self._commit(batch)
                        committed = time.monotonic()
        finally:
            skipped += self._commit(pending)
        if skipped:
            # A path that no longer gives its photo must not be offered as that photo.
            with self._catalogue.writing() as db:
                recording.mark(db, (str(each.path) for each in skipped), missing=True)
        return skipped

    def _is_known(self, digest: str) -> bool:
        with self._catalogue.reading() as db:
            return stored_vectors.of_digest(db, digest, self._space) is not None

    def _commit(self, readings: list[Reading]) -> list[Skipped]:
        if not readings:
            return []
        for reading in readings:
            if reading.decoded:
                self._thumbnails.put(reading.digest, reading.decoded.thumbnail)
        with self._catalogue.writing() as db:
            fates = [recording.record(db, reading, self._space) for reading in readings]
        self._fates.update(fates)
        return [
            Skipped(Path(reading.path), "it was forgotten while it was being indexed")
            for reading, fate in zip(readings, fates, strict=True)
            if fate is None
        ]

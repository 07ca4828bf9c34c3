"""Bring the catalogue up to date with folders: scan, compare, read what is new, record."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from picsift.catalogue import Catalogue, history
from picsift.catalogue.indexing import due, forgotten, stored_vectors
from picsift.catalogue.media import files, photos
from picsift.catalogue.paths import is_within
from picsift.extractors.protocol import Extractor
from picsift.indexer import sidecar_changes
from picsift.indexer.deleted_photos import take_out_deleted
from picsift.indexer.imported_albums import import_albums
from picsift.indexer.passes import Pass, Runner, Step
from picsift.indexer.recorder import Recorder
from picsift.indexer.same_shots import pair_raw_files, without_links
from picsift.indexer.scan import Scan, Skipped, scan
from picsift.indexer.tables import TableScan
from picsift.indexer.thumbnails import Thumbnails
from picsift.indexer.visits import Visit
from picsift.photos import kind_of
from picsift.progress import OnProgress
from picsift.wording import counted


@dataclass(frozen=True)
class IndexReport:
    """The file counts of an indexing run. `excluded` counts a skipped folder as one.

    Those `in_cloud` were not downloaded. `new` counts the photos that the library did not have:
    an added file can be a copy or an edit. `videos` are among the files that the scan saw.
    Those that had a `first_look` only are finished by `catch_up`.
    The `deleted` ones were in the trash of Google Photos or iCloud, and are left out.
    """

    added: int
    new: int
    first_look: int
    moved: int
    unchanged: int
    missing: int
    skipped: list[Skipped]
    videos: int
    excluded: int
    in_cloud: int
    deleted: int
    notes: list[str]


@dataclass(frozen=True, kw_only=True)
class IndexRun:
    """The first pass over some folders, which ends once all their files are searchable.

    A file is searchable once the extractor named `embedding` has given it a vector in `space`.
    `first_look` takes the files to read, and may return a quicker pass for the photos among them.
    """

    catalogue: Catalogue
    thumbnails: Thumbnails
    recorder: Recorder
    runner: Runner
    first: Pass
    first_look: Callable[[Sequence[str]], Pass | None]
    space: str
    embedding: str
    later_readers: Callable[[], list[str]]  # the later extractors that read sidecars
    progress: OnProgress

    def run(self, paths: Sequence[str], *, download: bool) -> IndexReport:
        self.runner.register(self.first)
        scope, outcomes = self.recorder.scope, self.recorder.outcomes
        inner = [f for f in scope.followed if any(is_within(f, path) for path in paths)]
        starts = sorted({*filter(scope.covers, paths), *inner})
        found = scan(starts, scope.exclusions, self.progress, download=download)
        tables = TableScan(self.catalogue, starts)
        tables.bring_in(found, scope.exclusions)
        self.recorder.listed = tables.listed
        unread, absent = self._compare(starts, found)
        deleted = take_out_deleted(self.catalogue, found, unread, self.progress)
        unread = [path for path in unread if path not in deleted]
        unread = without_links(self.catalogue, unread, found, tables.listed)

        # The followed folders are reread at each commit, so one forgotten meanwhile drops out.
        visits = (Visit(path) for path in unread if self.recorder.wants(path))
        plan = partial(self._plan, self.first_look(unread) or self.first)
        skipped = self.runner.visit(self.first, visits, len(unread), plan, self.recorder.scanned)
        self._read_sidecars([*starts, *tables.listed], found)
        notes = tables.record(filter(self.recorder.scope.covers, found.tables))
        if deleted:
            notes.append(
                f"Left out {counted(len(deleted), 'file')} that had been deleted in Google Photos "
                "or iCloud."
            )
        pair_raw_files(self.catalogue, found.photos, unread)

        with self.catalogue.writing() as db:
            # A path that can no longer be read must not be returned as its old photo.
            files.mark(db, (str(each.path) for each in skipped), missing=True)
            self.recorder.settle(db)
            orphans = photos.remove_orphans(db)
            missing = sum(files.id_at(db, path) is not None for path in absent)
        import_albums(self.catalogue, found.photos)
        for digest in orphans:
            self.thumbnails.remove(digest)
        return IndexReport(
            added=outcomes["added"],
            new=outcomes["new photo"] + outcomes["new video"],
            first_look=outcomes["first look"],
            moved=outcomes["moved"],
            unchanged=outcomes["unchanged"] + len(found.photos) - len(unread),
            missing=missing,
            skipped=sorted(found.skipped + skipped, key=lambda each: each.path),
            videos=found.videos,
            excluded=found.excluded + outcomes["excluded"],
            in_cloud=len(found.in_cloud),
            deleted=len(deleted),
            notes=notes,
        )

    def _compare(self, starts: list[str], found: Scan) -> tuple[list[str], set[str]]:
        """Mark known files as present or missing. Return the files to read, and the absent ones."""
        exclusions, listed = self.recorder.scope.exclusions, self.recorder.listed
        with self.catalogue.reading() as db:
            known = {
                path: seen for s in (*starts, *listed) for path, seen in files.below(db, s).items()
            }
            for path in forgotten.among(
                db, found.photos.keys() - known.keys(), self.recorder.named
            ):
                del found.photos[path]
                found.excluded += 1
            below = None if listed else starts
            unembedded = due.photos(db, self.embedding, below, lacking=self.space, missing=True)

        unread, back = [], []
        for path, stamp in found.photos.items():
            seen = known.pop(path, None)
            if seen is None or stamp != seen.stamp or seen.photo_id in unembedded:
                unread.append(path)
            elif seen.missing:
                back.append(path)
        for path in found.in_cloud:  # a photo that was read before it went there stays searchable
            known.pop(path, None)
        absent = {
            path
            for path in known
            if path in listed or any(exclusions.reaches(s, path) for s in starts)
        }
        if known or back:
            with self.catalogue.writing() as db:
                files.mark(db, back, missing=False)
                files.mark(db, absent, missing=True)
                if files.remove(db, known.keys() - absent):
                    history.note_purge(db)
        # Newest first: those are the photos that people look for while the rest is indexed.
        return sorted(unread, key=lambda path: (-found.photos[path][1], path)), absent

    def _read_sidecars(self, starts: list[str], found: Scan) -> None:
        with self.catalogue.reading() as db:
            visits = sidecar_changes.outdated(db, starts, found.photos, found.skipped)
        if visits:
            with self.catalogue.writing() as db:
                due.queue(db, visits, self.later_readers())
            tags = [step.extractor for step in self.first.steps if step.extractor.needs.tags]
            work = Pass("Reading sidecars", tuple(map(Step, tags)))
            self.runner.visit(
                work, visits.values(), len(visits), lambda visit: tags, self.recorder.known
            )

    def _plan(self, for_photos: Pass, visit: Visit) -> list[Extractor]:
        work = for_photos if kind_of(visit.path) == "photo" else self.first
        extractors = [step.extractor for step in work.steps]
        with self.catalogue.reading() as db:
            photo_id = photos.with_digest(db, visit.digest)
            if photo_id is None:
                moved = files.id_at(db, visit.path) is None and forgotten.moved_to(
                    db, visit.path, visit.digest, self.recorder.named
                )
                return [] if moved else extractors
            if stored_vectors.of_photo(db, photo_id, self.space, first_look=True) is not None:
                return []
            wanted = due.on_photo(db, photo_id)
        return [each for each in extractors if each.name in wanted]

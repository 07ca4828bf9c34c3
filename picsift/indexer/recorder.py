"""Write a batch of files into the catalogue, each as new, edited, moved or read again."""

import io
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from PIL import Image

from picsift.catalogue import Catalogue, Db, albums
from picsift.catalogue.indexing import due, folders, forgotten, stored_findings
from picsift.catalogue.labels import assignments
from picsift.catalogue.media import files, overrides, photos
from picsift.catalogue.search import words
from picsift.extractors.protocol import Extractor
from picsift.findings import Fact, Finding, Thumbnail
from picsift.indexer.moved_exclusions import follow_renames
from picsift.indexer.moves import Moves
from picsift.indexer.scan import Skipped
from picsift.indexer.tables import is_excluded_path
from picsift.indexer.thumbnails import Thumbnails
from picsift.indexer.visits import Visit
from picsift.maths.same_photo import same_photo
from picsift.photos import kind_of
from picsift.photos.signatures import brightness_of

# Stores findings of a kind that has tables of its own. It is given the photo's id.
Store = Callable[[Db, int, Sequence[Finding]], None]


class _PendingRows:
    """Store findings in one transaction. Bulk updates are deferred until `finish`."""

    def __init__(
        self,
        db: Db,
        extractors: Sequence[Extractor],
        stores: Mapping[str, Store],
        put_thumbnail: Callable[[str, bytes, float | None], None],
    ) -> None:
        self.db, self._stores, self._put_thumbnail = db, stores, put_thumbnail
        # Another process may have turned an extractor off, or moved on to another version of it.
        self._extractors = [e for e in extractors if due.version(db, e.name) == e.version]
        self._done: defaultdict[str, set[int]] = defaultdict(set)
        self.changed: set[int] = set()  # the photos whose words must be indexed again

    def store(self, photo_id: int, visit: Visit) -> None:
        self.changed.add(photo_id)
        found = dict(visit.found)
        for name, reason in visit.failed.items():
            found.setdefault(name, [Fact("failure", reason)])
        ran = [extractor for extractor in self._extractors if extractor.name in found]
        stored_findings.store(self.db, photo_id, {each.name: found[each.name] for each in ran})
        for extractor in ran:
            name = extractor.name
            for each in found[name]:
                if isinstance(each, Thumbnail):
                    self._put_thumbnail(visit.digest, each.jpeg, each.at)
            if name in self._stores and name in visit.found:
                self._stores[name](self.db, photo_id, found[name])
            if not (extractor.needs.side and visit.first_look):
                self._done[name].add(photo_id)

    def keep_due(self, photo_id: int) -> None:
        """Leave every extractor due on a photo that has changed since it was stored here."""
        for ids in self._done.values():
            ids.discard(photo_id)

    def finish(self) -> None:
        for name, ids in self._done.items():
            due.done(self.db, name, ids)
        words.refresh(self.db, sorted(self.changed))


class Recorder:
    """Record one run, and count its files in `outcomes`. The user asked for the paths `named`."""

    def __init__(
        self, catalogue: Catalogue, thumbnails: Thumbnails, named: Collection[str] = ()
    ) -> None:
        self._catalogue, self._thumbnails = catalogue, thumbnails
        self._named = frozenset(named)
        self.outcomes: Counter[str] = Counter()
        self._moves = Moves()
        self._arrived: dict[str, list[str]] = {}  # new files, with the outcomes that count them
        self.listed: Collection[str] = ()  # the files that this run's tables name
        with catalogue.reading() as db:
            self.scope = folders.ScanScope(db)

    @property
    def named(self) -> frozenset[str]:
        return self._named | self.scope.followed

    def wants(self, path: str) -> bool:
        in_table = path in self.listed and not is_excluded_path(path, self.scope.exclusions)
        return in_table or self.scope.covers(path)

    def scanned(self, visits: Sequence[Visit], extractors: Sequence[Extractor]) -> list[Skipped]:
        """Record new or changed files. Return those on which an extractor failed, as skipped."""
        skipped = [Skipped(Path(v.path), next(iter(v.failed.values()))) for v in visits if v.failed]
        replaced: list[str] = []
        with self._catalogue.writing() as db, self._batch(db, extractors, {}) as batch:
            self.scope = folders.ScanScope(db)
            read = [visit for visit in visits if not visit.failed]
            unknown = [visit.path for visit in read if files.id_at(db, visit.path) is None]
            out = forgotten.among(db, unknown, self.named)
            for visit in read:
                if visit.path in out or not self.wants(visit.path):
                    self.outcomes["excluded"] += 1  # forgotten while it was being read
                else:
                    self.outcomes[self._record_file(batch, visit, replaced)] += 1
            replaced = [digest for digest in replaced if photos.with_digest(db, digest) is None]
        for digest in replaced:
            self._thumbnails.remove(digest)
        return skipped

    def known(
        self,
        visits: Sequence[Visit],
        extractors: Sequence[Extractor],
        stores: Mapping[str, Store] | None = None,
    ) -> list[Skipped]:
        """Record new findings of known photos. A failure is stored, so that it is not retried.

        `stores` holds, by extractor's name, a function that also stores its findings.
        """
        with self._catalogue.writing() as db, self._batch(db, extractors, stores or {}) as batch:
            for visit in visits:
                if (photo_id := photos.with_digest(db, visit.digest)) is not None:
                    orientation = _sidecar_orientation(db, photo_id)
                    batch.store(photo_id, visit)
                    self.outcomes["first look"] += visit.first_look
                    if _sidecar_orientation(db, photo_id) != orientation:
                        photos.read_again(db, photo_id)
                        batch.keep_due(photo_id)
                        self.outcomes["turned"] += 1
                    self.outcomes["read again"] += 1
        return [Skipped(Path(v.path), why) for v in visits for why in {*v.failed.values()}]

    def settle(self, db: Db) -> None:
        """At the end of the run, update the albums and exclusions that name a renamed folder."""
        self._moves.settle(db)
        for path in follow_renames(db, self._moves.now_at, self._arrived, self.named):
            self.outcomes.subtract(self._arrived.pop(path))
            self.outcomes["excluded"] += 1

    @contextmanager
    def _batch(
        self, db: Db, extractors: Sequence[Extractor], stores: Mapping[str, Store]
    ) -> Iterator[_PendingRows]:
        with self._thumbnails.writing() as put_thumbnail:
            batch = _PendingRows(db, extractors, stores, put_thumbnail)
            yield batch
            batch.finish()

    def _record_file(self, batch: _PendingRows, visit: Visit, replaced: list[str]) -> str:
        """Decide which photo the file shows, store it, and return the file's outcome."""
        db = batch.db
        photo_id, before = photos.with_digest(db, visit.digest), files.id_at(db, visit.path)
        if photo_id is None and before is None and self._still_forgotten(db, visit):
            return "excluded"
        if photo_id is None and not visit.found:
            return "excluded"  # its other file was forgotten meanwhile; the next scan reads it
        outcome = "added" if visit.found or photo_id != before else "unchanged"
        if photo_id not in (None, before) and self._moves.claim(db, photo_id, visit):
            outcome = "moved"

        edited = before and before != photo_id and self._is_edit(db, before, photo_id, visit)
        if before and edited and photo_id is None and not _shown_elsewhere(db, before, visit.path):
            photo_id = before
            replaced += photos.digests(db, [before]).values()
            photos.edit(db, photo_id, visit.digest)
            batch.keep_due(photo_id)
            files.mark_for_rereading(db, [photo_id])
        new = [f"new {kind_of(visit.path)}"] if photo_id is None and not edited else []
        self.outcomes.update(new)
        if before is None and outcome == "added":
            self._arrived[visit.path] = [outcome, *new]
        photo_id = photo_id or photos.add(db, visit.digest)
        files.put(db, visit.path, photo_id, visit.stamp)
        if before and edited and photo_id != before:
            assignments.inherit(db, before, photo_id)
            overrides.inherit(db, before, photo_id)
            albums.inherit(db, before, photo_id)
            if not files.showing(db, [before]):
                albums.follow_photo(db, before, photo_id)
        batch.store(photo_id, visit)
        batch.changed.add(before or photo_id)
        self.outcomes["first look"] += visit.first_look
        return outcome

    def _still_forgotten(self, db: Db, visit: Visit) -> bool:
        """Say whether this is a forgotten file that has moved. If so, note its new place."""
        if moved := forgotten.moved_to(db, visit.path, visit.digest, self.named):
            was, now = moved
            forgotten.add(db, visit.path, visit.digest, along_with=now)
            same_folder = now != visit.path and os.path.basename(now) == os.path.basename(was)
            if same_folder and not folders.holds_files(db, now):
                folders.exclude_folder(db, now)
        return bool(moved)

    def _is_edit(self, db: Db, before: int, photo_id: int | None, visit: Visit) -> bool:
        def stored(photo: int) -> Image.Image:
            if jpeg := self._thumbnails.get(photos.digests(db, [photo])[photo]):
                return Image.open(io.BytesIO(jpeg))
            return brightness_of(photos.facts(db, photo)["signature"])

        found = (each for findings in visit.found.values() for each in findings)
        fresh = (Image.open(io.BytesIO(each.jpeg)) for each in found if isinstance(each, Thumbnail))
        return same_photo(stored(before), stored(photo_id) if photo_id else next(fresh))


def _sidecar_orientation(db: Db, photo_id: int) -> list[object]:
    found = stored_findings.facts(db, [photo_id], "sidecar_orientation")
    return [fact.value for fact in found.get(photo_id, ())]


def _shown_elsewhere(db: Db, photo_id: int, but: str) -> bool:
    """Say whether a copy with the old bytes still exists. If so, it keeps the photo's id."""
    for path, seen in files.showing(db, [photo_id]).items():
        with suppress(OSError):
            if path != but and files.stamp_of(os.stat(path))[:2] == seen.stamp[:2]:
                return True
    return False

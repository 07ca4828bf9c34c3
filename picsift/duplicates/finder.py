"""Find files with the same bytes, copies of one picture, and bursts."""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from PIL import Image

from picsift.browsing.picture_reader import PictureReader
from picsift.catalogue.filters.facets import EVERYTHING
from picsift.catalogue.filters.periods import seconds
from picsift.catalogue.filters.selection import Selection
from picsift.catalogue.indexing import stored_findings
from picsift.catalogue.media import comparisons, files, photos
from picsift.catalogue.media.files import File
from picsift.duplicates.disk_files import DiskFile, DiskFiles
from picsift.duplicates.grouping import AlikeRows, find_duplicates
from picsift.duplicates.originals import OriginalFinder
from picsift.duplicates.twins import find_twins
from picsift.errors import UnreadablePhoto
from picsift.maths.pixel_comparison import DETAIL_SIDE
from picsift.photos.metadata.dates import FILE_DATE_SOURCES
from picsift.progress import OnProgress, Progress, silent
from picsift.store.models import Models
from picsift.store.results import Results
from picsift.store.storage import DROPPED, Storage

DuplicateKind = Literal["exact", "copy", "similar"]
_AlikeIds = tuple[DuplicateKind, list[int]]


@dataclass(frozen=True)
class Duplicates:
    """A group of identical files, copies of one picture, or burst frames. The one to keep is first.

    A group of copies is `unclear` if another of its files may be the original.
    """

    kind: DuplicateKind
    photos: tuple[File, ...]
    unclear: bool = False

    @property
    def paths(self) -> list[Path]:
        return [photo.path for photo in self.photos]

    def record(self) -> dict[str, Any]:
        """Return its JSON form."""
        ids = [photo.id for photo in self.photos]
        return {"kind": self.kind, "ids": ids, "paths": [*map(str, self.paths)]}


@dataclass(frozen=True)
class DuplicateFinder:
    storage: Storage
    models: Models
    viewer: PictureReader

    def duplicates(self, *, progress: OnProgress = silent) -> Results[Duplicates]:
        """Return the groups of identical files, copies and bursts, each with its best file first.

        A link is not a copy, and a RAW file is not a copy of its JPEG. Videos are compared by their
        bytes. Pixel comparisons are cached, so a second call is quicker.
        """
        embedder = self.models.ready(progress)
        progress(Progress("Comparing photos"))
        by_photo: dict[int, list[File]] = {}
        with self.storage.catalogue.reading() as db:
            for file in sorted(files.every(db), key=_quality_key):
                by_photo.setdefault(file.id, []).append(file)
            signatures, leads = photos.signatures(db), set(Selection(db, EVERYTHING).page())
            sources = stored_findings.facts(db, leads, "dated_by")
        unreliable = [source.value for source in FILE_DATE_SOURCES]
        guessed = {i for i, [source] in sources.items() if source.value in unreliable}
        best = {i: same[0] for i, same in by_photo.items()}
        stills = [file for i, file in best.items() if i in leads and file.kind == "photo"]
        twins = find_twins(stills, signatures, self.storage.thumbnails)
        distinct = [file.id for file in stills if file.id not in twins]
        ids, vectors = self.models.images(embedder).vectors(distinct)
        times = np.array([np.nan if i in guessed else _taken_seconds(best[i]) for i in ids], float)

        def small(row: int) -> Image.Image:
            stored = self.storage.thumbnails.get(best[ids[row]].digest)
            return Image.open(io.BytesIO(stored or self.viewer.thumbnail(ids[row])))

        @lru_cache(8)
        def large(row: int) -> Image.Image:
            return self.viewer.picture(ids[row], side=DETAIL_SIDE)

        @lru_cache(2)  # one file is compared with each of its copies in turn
        def whole(file: File) -> Image.Image:
            return self.viewer.picture(file.path, side=min(file.width, file.height))

        def recall(one: int, other: int, compare: Callable[[], bool]) -> bool:
            try:
                return bool(compared.answer(ids[one], ids[other], "copies", compare))
            except UnreadablePhoto:  # gone since the last scan, so it is asked again next time
                return False

        disk = DiskFiles(self.storage.folder / DROPPED)
        digests = {i: file.digest for i, file in best.items()}
        with comparisons.remembering(self.storage.catalogue, digests) as compared:
            alike = find_duplicates(
                vectors,
                [signatures[i] for i in ids],
                small,
                times,
                large=large,
                recall=recall,
                progress=progress,
            )
            groups = _ordered(
                _with_twins(alike, ids, twins),
                lambda photo_id: disk.of_photo(by_photo[photo_id]),
                OriginalFinder(whole, signatures, twins, compared),
                progress,
            )
        real = (disk.of_photo(same) for same in by_photo.values() if len(same) > 1)
        exact = [_group("exact", [same]) for same in real if len(same) > 1]
        return Results([*exact, *groups])


def _with_twins(
    alike: Sequence[AlikeRows], ids: Sequence[int], twins: Mapping[int, int]
) -> list[_AlikeIds]:
    """Return the groups as photo ids, copies first, with each twin among its photo's copies."""
    copies = [[ids[row] for row in group.rows] for group in alike if group.kind == "copy"]
    group_of = {photo_id: group for group in copies for photo_id in group}
    for twin, first in twins.items():
        if first not in group_of:
            group_of[first] = [first]
            copies.append(group_of[first])
        group_of[first].append(twin)
    similar = [[ids[row] for row in group.rows] for group in alike if group.kind == "similar"]
    return [*(("copy", group) for group in copies), *(("similar", group) for group in similar)]


def _ordered(
    alike: Sequence[_AlikeIds],
    files_of: Callable[[int], list[DiskFile]],
    finder: OriginalFinder,
    progress: OnProgress,
) -> list[Duplicates]:
    """Return the groups with the file to keep first. In a burst, copies stand as their original."""
    groups, originals = [], dict[int, list[DiskFile]]()
    for done, (kind, ids) in enumerate(alike):
        progress(Progress("Choosing the files to keep", done, len(alike), "groups"))
        members = [originals.get(photo_id) or files_of(photo_id) for photo_id in ids]
        members = sorted(filter(None, members), key=lambda same: finder.originality(same[0]))
        unclear = False
        if members and kind == "copy":
            original, unclear = finder.choose([same[0] for same in members])
            members.sort(key=lambda same: same[0] is not original)
            originals[ids[0]] = members[0]
        if len(members) > 1:
            groups.append(_group(kind, members, unclear))
    return groups


def _group(kind: DuplicateKind, members: list[list[DiskFile]], unclear: bool = False) -> Duplicates:
    return Duplicates(kind, tuple(each.file for same in members for each in same), unclear)


def _quality_key(file: File) -> tuple[int, bool, int]:
    """Return a sort key that puts better files first, without opening them."""
    return -file.width * file.height, not file.taken_at, -file.size


def _taken_seconds(file: File) -> float:
    return seconds(file.taken_at) if file.taken_at else np.nan

"""Measure the colour and sharpness of photos that are in the library, from their thumbnails."""

from collections.abc import Sequence
from contextlib import suppress

from picsift.catalogue.indexing import due, stored_findings
from picsift.catalogue.media import photos
from picsift.extractors.appearance import Appearance
from picsift.extractors.quality import Quality, measured
from picsift.progress import OnProgress, Progress
from picsift.store.storage import Storage

_BATCH = 256


def measure_thumbnails(storage: Storage, ids: Sequence[int], progress: OnProgress) -> list[int]:
    """Store `Quality`'s facts, and return the photos whose thumbnail is lost, broken or due.

    A thumbnail that is due, as that of a first look is, may be smaller than the final one.
    """
    left = set(ids)
    for start in range(0, len(ids), _BATCH):
        progress(Progress("Measuring thumbnails", start, len(ids)))
        with storage.catalogue.reading() as db:
            batch = set(ids[start : start + _BATCH])
            digests = photos.digests(db, batch - due.among(db, Appearance.name, batch))
        found = {}
        for photo_id, digest in digests.items():
            with suppress(OSError):
                found[photo_id] = measured(storage.thumbnails.get(digest) or b"")
        with storage.catalogue.writing() as db:
            # A photo may have been edited or forgotten meanwhile.
            same = [i for i, digest in photos.digests(db, found).items() if digest == digests[i]]
            for photo_id in same:
                stored_findings.store(db, photo_id, {Quality.name: found[photo_id]})
            due.done(db, Quality.name, same)
        left.difference_update(same)
    return [photo_id for photo_id in ids if photo_id in left]

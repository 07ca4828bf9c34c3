"""Find the photos whose sidecars have come, changed or gone since their tags were read."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from picsift.catalogue import Db
from picsift.catalogue.indexing import stored_findings
from picsift.catalogue.media import files, photos
from picsift.indexer.scan import Skipped, by_folder
from picsift.indexer.visits import Visit
from picsift.photos.metadata.sidecars import MAX_SIDECAR_BYTES, FolderSidecars

_STAMP = "sidecars"  # the fact in which the tags extractor notes what it read
_TOO_LARGE = f"The sidecar is larger than the limit of {MAX_SIDECAR_BYTES // 10**6} MB."


def outdated(
    db: Db, starts: Iterable[str], scanned: Collection[str], skipped: list[Skipped]
) -> dict[int, Visit]:
    """Return the file to reread for each outdated photo: the copy with the newest sidecar.

    Sidecars that are too large to read are added to `skipped`.
    """
    stamps, too_large = _stamps(scanned)
    skipped += [Skipped(sidecar, _TOO_LARGE) for sidecar in too_large]
    if not (stamps or stored_findings.any_fact(db, _STAMP)):
        return {}
    known = {p: seen for s in starts for p, seen in files.below(db, s).items() if p in scanned}
    read = stored_findings.facts(db, {seen.photo_id for seen in known.values()}, _STAMP)
    newest = {known[p].photo_id: p for p in sorted(known, key=lambda path: stamps.get(path, ""))}
    stale = {}
    for photo_id, path in newest.items():
        before, now = str(read[photo_id][0].value) if photo_id in read else "", stamps.get(path, "")
        # The newer one that was read may still lie beside a copy that this scan did not reach.
        if now > before or (now < before and before not in _stamps_of(db, photo_id)):
            stale[photo_id] = path
    digests = photos.digests(db, stale)
    return {i: Visit(path, known[path].stamp, digests[i]) for i, path in stale.items()}


def _stamps_of(db: Db, photo_id: int) -> Collection[str]:
    return _stamps(files.showing(db, [photo_id]))[0].values()


def _stamps(paths: Iterable[str]) -> tuple[dict[str, str], set[Path]]:
    """Return the stamp of each file that has a sidecar, and the sidecars that are too large."""
    stamps, too_large = dict[str, str](), set[Path]()
    for folder, inside in by_folder(paths).items():
        sidecars = FolderSidecars(Path(folder))
        stamps.update(
            (p, stamp) for p in inside if (stamp := sidecars.stamp(p.rpartition(os.sep)[2]))
        )
        too_large |= sidecars.too_large
    return stamps, too_large

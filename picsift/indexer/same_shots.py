"""Handle files that repeat another photo: a symbolic link, and the RAW file beside a JPEG."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from picsift.catalogue import Catalogue
from picsift.catalogue.media import files, photos
from picsift.catalogue.paths import ancestors, normal
from picsift.indexer.scan import Scan
from picsift.photos.kinds import HEIC_SUFFIXES, RAW_SUFFIXES
from picsift.photos.metadata.dates import ZONES_APART

_DEVELOPED = (".jpg", ".jpeg", *HEIC_SUFFIXES)
# The folders that an import sorts a camera's files into.
_FORMAT_FOLDERS = ("raw", "raws", "jpg", "jpeg", "jpegs", "dng")
_PIXEL_MARK = re.compile(r"\.raw-\d\d\..*")  # PXL_….RAW-01.COVER.jpg, PXL_….RAW-02.ORIGINAL.dng


def without_links(
    catalogue: Catalogue, unread: Sequence[str], found: Scan, listed: Collection[str]
) -> list[str]:
    """Drop symbolic links to known files from the scan and library; return the rest of `unread`.

    A link stays where a table may speak of it: it is `listed`, or below a metadata table.
    """
    described = {os.path.dirname(table) for table in found.tables}
    targets = {
        link: os.path.realpath(link)
        for link in filter(os.path.islink, unread)
        if link not in listed and described.isdisjoint(ancestors(link))
    }
    with catalogue.reading() as db:
        needless = {k for k, to in targets.items() if to in found.photos or files.id_at(db, to)}
    found.drop(needless, catalogue)
    return [path for path in unread if path not in needless]


def pair_raw_files(catalogue: Catalogue, scanned: Iterable[str], read: Iterable[str]) -> None:
    """Pair each RAW file with the JPEG or HEIC of the same name, if their dates are close."""
    with catalogue.reading() as db:  # a watched folder's files are scanned one by one
        paths = {*scanned, *(other for path in read for other in files.of_stem(db, path))}
    suffixed = [(path, path[path.rfind(".") :].lower()) for path in paths]
    raws = defaultdict(list)
    for path in (path for path, suffix in suffixed if suffix in RAW_SUFFIXES):
        raws[_shot(path)].append(path)
    developed = (path for path, suffix in suffixed if raws and suffix in _DEVELOPED)
    pairs = sorted((raw, path) for path in developed for raw in raws.get(_shot(path), ()))
    with catalogue.reading() as db:
        both = [(files.id_at(db, raw), files.id_at(db, path)) for raw, path in pairs]
        ids = [(raw, lead) for raw, lead in both if raw and lead and raw != lead]
        paired = photos.companions(db, [lead for _, lead in ids])
        ids = [(raw, lead) for raw, lead in ids if raw not in paired]
        taken = photos.dates(db, [photo_id for pair in ids for photo_id in pair])
    if new := [
        (raw, lead)
        for raw, lead in ids
        if not (raw in taken and lead in taken and abs(taken[raw] - taken[lead]) > ZONES_APART)
    ]:
        with catalogue.writing() as db:
            for raw, lead in new:
                photos.pair(db, raw, lead)


def _shot(path: str) -> tuple[str, str]:
    """Return a key that the RAW and developed files of one shot share."""
    folder, name = os.path.split(normal(path).lower())
    above, last = os.path.split(folder)
    stem = _PIXEL_MARK.sub("", os.path.splitext(name)[0])
    return above if last in _FORMAT_FOLDERS else folder, stem

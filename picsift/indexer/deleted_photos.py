"""Leave out the photos that an export holds although their owner had deleted them."""

from collections.abc import Collection
from pathlib import Path

from picsift.catalogue import Catalogue
from picsift.catalogue.indexing import folders
from picsift.catalogue.paths import ancestors
from picsift.indexer.scan import Scan, by_folder
from picsift.photos.cloud_trash import is_deleted, is_trash_folder
from picsift.progress import OnProgress, Progress


def take_out_deleted(
    catalogue: Catalogue, found: Scan, unread: Collection[str], progress: OnProgress
) -> set[str]:
    """Remove the photos that an export marks as deleted from the scan and library; return them.

    One stays if the library follows it, or its trash folder, by name. Reading every sidecar would
    slow each scan down, so known files are checked only if their folder's first was deleted.
    """
    with catalogue.reading() as db:
        followed = set(folders.followed(db))
    deleted, new = set[str](), set(unread)
    for folder, paths in by_folder(found.photos).items():
        named = followed.intersection((folder, *ancestors(folder)))
        if not any(is_trash_folder(Path(each)) for each in named):
            suspects = paths if is_deleted(Path(min(paths))) else new.intersection(paths)
            deleted |= {
                path for path in suspects if path not in followed and is_deleted(Path(path))
            }
        progress(Progress("Looking for photos", len(found.photos)))
    found.drop(deleted, catalogue)
    return deleted

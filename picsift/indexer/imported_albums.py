"""Turn the album folders of a Google Takeout into albums."""

import os
from collections.abc import Iterable
from pathlib import Path

from picsift.catalogue import Catalogue, albums
from picsift.catalogue.media import files
from picsift.catalogue.paths import readable
from picsift.indexer.scan import by_folder
from picsift.photos.metadata.sidecars import FolderSidecars
from picsift.photos.metadata.takeout import is_photo_json
from picsift.photos.metadata.takeout_albums import album_title

_PROBED = 5  # photos of a folder. A few of an export's photos come without a JSON file.


def import_albums(catalogue: Catalogue, scanned: Iterable[str]) -> None:
    """Import the albums among `scanned`, the paths of all photos that a scan saw, new or not."""
    for folder, paths in sorted(by_folder(scanned).items()):
        if title := _title(paths):
            with catalogue.writing() as db:
                if ids := {photo_id for path in paths if (photo_id := files.id_at(db, path))}:
                    albums.import_folder(db, os.path.basename(folder), readable(title), ids)


def _title(paths: list[str]) -> str | None:
    sidecars = FolderSidecars(Path(paths[0]).parent)
    for photo in map(Path, paths[:: max(1, len(paths) // _PROBED)]):
        if any(map(is_photo_json, sidecars.of(photo.name))):
            return album_title(photo)
    return None

"""The steps from format 1 to format 2 that SQL cannot take."""

import os

from picsift.catalogue import folders, forgotten, history, words
from picsift.catalogue.database import Db
from picsift.photos import kind_of


def finish(db: Db) -> None:
    words.refresh(db, [photo_id for (photo_id,) in db.execute("SELECT id FROM photos")])
    _erase_forgotten(db)


def _erase_forgotten(db: Db) -> None:
    """Format 1 listed forgotten files by name, and left the rest of them in its free pages."""
    for path, glob in folders.exclusion_rules(db):
        # On an unplugged disk, there is no telling a file from a folder.
        is_file = os.path.isdir(os.path.dirname(path)) and not os.path.isdir(path)
        if not glob and is_file and kind_of(path) != "other":
            db.execute("DELETE FROM exclusions WHERE path = ? AND glob = x''", [os.fsencode(path)])
            forgotten.add(db, path, None, along_with=path)
    if db.execute("SELECT 1 FROM changes WHERE photo_id NOT IN (SELECT id FROM photos)").fetchone():
        history.note_purge(db)

"""The file and folder names of a photo's trashed copies, by which it can still be found."""

from collections.abc import Iterable

from picsift.catalogue.database import Db
from picsift.catalogue.search import words

_SOURCE = "trash"  # stands in for an extractor's name


def inherit(db: Db, gone: int, kept: int, names: Iterable[str]) -> None:
    """Give the photo `kept` these `names`, and those that the photo `gone` had inherited."""
    query = "SELECT value FROM findings WHERE photo_id = ? AND extractor = ?"
    passed, had = (set(db.column(query, [i, _SOURCE])) for i in (gone, kept))
    db.executemany(
        "INSERT INTO findings (photo_id, extractor, name, value, searched)"
        " VALUES (?, ?, 'former name', ?, 1)",
        [(kept, _SOURCE, name) for name in sorted({*names, *passed} - had)],
    )
    words.refresh(db, [kept])

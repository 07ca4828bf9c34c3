"""The indexing queue: which extractor is due, that is, has yet to run, on which photo."""

from collections.abc import Iterable, Sequence

from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.catalogue.paths import IN_SUBTREE, subtree


def version(db: Db, extractor: str) -> str | None:
    return db.value("SELECT version FROM extractors WHERE name = ?", [extractor])


def register(db: Db, extractor: str, wanted: str) -> None:
    """Record an extractor's version. If that is new, queue the extractor for every photo."""
    if version(db, extractor) != wanted:
        db.execute(
            "INSERT INTO extractors VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET version = ?2",
            [extractor, wanted],
        )
        db.execute("INSERT OR IGNORE INTO due SELECT ?, id FROM photos", [extractor])


def queue(db: Db, ids: Iterable[int], extractors: Iterable[str] | None = None) -> None:
    """Queue these extractors, or all of them by default, for these photos."""
    query = f"INSERT OR IGNORE INTO due SELECT name, id FROM extractors, photos WHERE id {IN_LIST}"
    if extractors is None:
        db.execute(query, [as_list(ids)])
    else:
        db.execute(f"{query} AND name {IN_LIST}", [as_list(ids), as_list(extractors)])


def done(db: Db, extractor: str, ids: Iterable[int]) -> None:
    query = f"DELETE FROM due WHERE extractor = ? AND photo_id {IN_LIST}"
    db.execute(query, [extractor, as_list(ids)])


def on_photo(db: Db, photo_id: int) -> set[str]:
    return set(db.column("SELECT extractor FROM due WHERE photo_id = ?", [photo_id]))


def among(db: Db, extractor: str, ids: Iterable[int]) -> set[int]:
    query = f"SELECT photo_id FROM due WHERE extractor = ? AND photo_id {IN_LIST}"
    return set(db.column(query, [extractor, as_list(ids)]))


def photos(
    db: Db,
    extractor: str,
    below: Sequence[str] | None = None,
    *,
    lacking: str | None = None,
    missing: bool = False,
) -> dict[int, str]:
    """Return the kind of each photo that is queued for `extractor`, by id, the latest first.

    `below` selects those with a file at or below these paths, and `lacking` those with no vector in
    that space. `missing` includes those whose files were missing at the last scan.
    """
    if not db.exists("SELECT 1 FROM due WHERE extractor = ?", [extractor]):
        return {}
    unembedded = "NOT EXISTS (SELECT 1 FROM vectors WHERE vectors.photo_id = id AND space = ?)"
    query = (
        "SELECT id, kind FROM {} CROSS JOIN photos ON id = due.photo_id WHERE {} AND extractor = ?"
        f" AND present >= ? AND (? IS NULL OR {unembedded}) ORDER BY taken_at DESC, id"
    )
    values = [extractor, not missing, lacking, lacking]
    if below is None:
        return dict(db.execute(query.format("due", "1"), values))
    query = query.format("files CROSS JOIN due ON due.photo_id = files.photo_id", IN_SUBTREE)
    return dict(row for path in below for row in db.execute(query, [*subtree(path), *values]))

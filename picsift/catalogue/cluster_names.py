"""The names that a person gave to clusters. They hang on the photos, as clusters come and go."""

from collections.abc import Iterable

from picsift.catalogue.database import IN_LIST, Db, as_list


def every(db: Db) -> tuple[dict[int, str], dict[str, int]]:
    """Each photo's name, and for each name the newest photo that there was when it was given."""
    rows = db.execute("SELECT photo_id, name, newest FROM cluster_names").fetchall()
    return {i: name for i, name, _ in rows}, {name: newest for _, name, newest in rows}


def give(db: Db, name: str, ids: Iterable[int]) -> None:
    """These photos alone have the name from now on. An empty one takes theirs away."""
    chosen = as_list(ids)
    db.execute(f"DELETE FROM cluster_names WHERE name = ? OR photo_id {IN_LIST}", [name, chosen])
    if name:
        db.execute(
            "INSERT INTO cluster_names SELECT id, ?, (SELECT max(id) FROM photos)"
            f" FROM photos WHERE id {IN_LIST}",
            [name, chosen],
        )

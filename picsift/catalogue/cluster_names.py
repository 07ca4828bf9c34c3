"""The names that the user gave to clusters. They are stored by photo, as clusters come and go.

A `scope` identifies the search or filter whose photos were clustered. The library's is empty.
"""

from collections.abc import Iterable

from picsift.catalogue.database import IN_LIST, Db, as_list


def every(db: Db, scope: str) -> tuple[dict[int, str], dict[str, int]]:
    """Return each photo's cluster name, and the highest photo id when each name was given.

    Photos with a higher id came later, so they do not count in matching the name to a new cluster.
    """
    query = "SELECT photo_id, name, newest FROM cluster_names WHERE scope = ?"
    rows = db.execute(query, [scope]).fetchall()
    return {i: name for i, name, _ in rows}, {name: newest for _, name, newest in rows}


def give(db: Db, scope: str, name: str, ids: Iterable[int]) -> None:
    """Give the name to exactly these photos in this scope. An empty name removes theirs."""
    values = [scope, name, as_list(ids)]
    db.execute(
        f"DELETE FROM cluster_names WHERE scope = ? AND (name = ? OR photo_id {IN_LIST})", values
    )
    if name:
        db.execute(
            "INSERT INTO cluster_names SELECT ?, id, ?, (SELECT max(id) FROM photos)"
            f" FROM photos WHERE id {IN_LIST}",
            values,
        )

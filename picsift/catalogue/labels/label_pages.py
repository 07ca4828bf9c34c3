"""Page through a saved set's photos by an index, so that the cost does not grow with the set."""

import os
from dataclasses import dataclass
from pathlib import Path

from picsift.catalogue import models
from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.catalogue.filters.facets import EVERYTHING, Filter
from picsift.catalogue.filters.selection import Selection
from picsift.catalogue.labels.label_store import LabelSet
from picsift.catalogue.media import files
from picsift.catalogue.media.photos import NOT_HIDDEN

_PHOTOS = "CROSS JOIN photos ON photos.id = own.photo_id"
_BARE = "verdicts AS own INDEXED BY bare_verdicts"  # the photos that have no label
_SHOWN_FILE = f"NOT missing AND {NOT_HIDDEN}"
_EMBEDDED = f"FROM files CROSS JOIN vectors USING (photo_id) WHERE {_SHOWN_FILE} AND space = ?"
_PERHAPS_NOT_SHOWN = (
    "SELECT photo_id FROM files INDEXED BY missing_files WHERE missing"
    " UNION ALL SELECT id FROM photos INDEXED BY orphans WHERE last_path IS NOT NULL"
    " UNION ALL SELECT id FROM photos INDEXED BY companions WHERE companion_of IS NOT NULL"
    " UNION ALL SELECT id FROM photos WHERE is_hidden"
)

# Each file's path and photo id, and the number of files on all pages.
FilePage = tuple[list[tuple[Path, int]], int]


@dataclass(frozen=True)
class LabelCounts:
    """The number of photos in a set, and with each label. The key None counts those with none."""

    labels: dict[str | None, int]
    photos: int
    confirmed: int


def with_label(db: Db, label_id: int, where: Filter, limit: int, offset: int) -> list[int]:
    """Return a page of the photos with this label, the highest score first."""
    rows = "assignments AS own", "label_id = ?", "score DESC, own.photo_id DESC"
    return _page(db, rows, label_id, where, limit, offset)


def without_label(db: Db, label_set: LabelSet, where: Filter, limit: int, offset: int) -> list[int]:
    """Return a page of the set's photos that have no label, the last added first."""
    rows = _BARE, _unlabelled_condition(label_set), "own.photo_id DESC"
    return _page(db, rows, label_set.id, where, limit, offset)


def least_certain(db: Db, label_set: LabelSet, where: Filter, limit: int, offset: int) -> list[int]:
    """Return a page of the unconfirmed photos, the least certain first."""
    condition = "set_id = ? AND confirmed = 0" + " AND NOT bare" * label_set.rule.by_hand
    rows = "verdicts AS own", condition, "certainty, own.photo_id"
    return _page(db, rows, label_set.id, where, limit, offset)


def counts(db: Db, label_set: LabelSet, where: Filter) -> LabelCounts:
    """Count photos by label. Without a filter, it is faster to subtract the few invisible ones."""
    passes, values = Selection(db, where).sql(walking=True)
    not_shown = f"SELECT id FROM photos WHERE id IN ({_PERHAPS_NOT_SHOWN}) AND NOT ({passes})"
    hidden = as_list(db.column(not_shown, values)) if where == EVERYTHING else None

    def count(table: str, condition: str, value: int) -> int:
        if hidden is None:
            query = f"SELECT count(*) FROM {table} {_PHOTOS} WHERE {condition} AND {passes}"
            return db.number(query, [value, *values])
        query = f"SELECT count(*) FROM {table} WHERE {condition}"
        both = f"SELECT ({query}) - ({query} AND own.photo_id {IN_LIST})"
        return db.number(both, [value, value, hidden])

    labels: dict[str | None, int] = {
        name: count("assignments AS own", "label_id = ?", i) for i, name in label_set.names.items()
    }
    labels[None] = count(_BARE, _unlabelled_condition(label_set), label_set.id)
    photos = sum(labels.values())
    if label_set.rule.multi:
        photos = count("verdicts AS own", "set_id = ?", label_set.id)
    confirmed = count("verdicts AS own", "set_id = ? AND confirmed = 1", label_set.id)
    return LabelCounts(labels, photos, confirmed)


def embedded_files(db: Db, space: str, limit: int | None, offset: int) -> FilePage:
    """Return a page of the visible files that are embedded in this space."""
    # The library's own model has a vector for every photo.
    has_all = space == models.current_space(db)
    return _file_page(db, _EMBEDDED, space, limit, offset, has_all=has_all)


def classified_files(db: Db, label_set: LabelSet, limit: int | None, offset: int) -> FilePage:
    """Return a page of the visible files that are in the set."""
    rows = f"FROM files CROSS JOIN verdicts USING (photo_id) WHERE {_SHOWN_FILE} AND set_id = ?"
    rows += " AND (confirmed OR NOT bare)" * label_set.rule.by_hand
    waiting = db.exists("SELECT 1 FROM unjudged WHERE set_id = ?", [label_set.id])
    has_all = not (waiting or label_set.rule.by_hand)
    return _file_page(db, rows, label_set.id, limit, offset, has_all=has_all)


def _file_page(
    db: Db, rows: str, value: object, limit: int | None, offset: int, *, has_all: bool
) -> FilePage:
    """Page through `rows` by path. They need no counting if they have all the visible files."""
    query = f"SELECT path, photo_id {rows} ORDER BY path LIMIT ? OFFSET ?"
    page = db.execute(query, [value, -1 if limit is None else limit, offset])
    found = [(Path(os.fsdecode(path)), photo_id) for path, photo_id in page]
    total = files.count_shown(db) if has_all else db.number(f"SELECT count(*) {rows}", [value])
    return found, total


def _unlabelled_condition(label_set: LabelSet) -> str:
    """Return the condition for photos with no label: in enrolled groups, only confirmed ones."""
    return "set_id = ? AND bare AND bare = 1" + " AND confirmed" * label_set.rule.by_hand


def _page(
    db: Db, rows: tuple[str, str, str], value: int, where: Filter, limit: int, offset: int
) -> list[int]:
    (table, condition, order), (passes, values) = rows, Selection(db, where).sql(walking=True)
    query = (
        f"SELECT own.photo_id FROM {table} {_PHOTOS} WHERE {condition} AND {passes}"
        f" ORDER BY {order} LIMIT ? OFFSET ?"
    )
    return db.column(query, [value, *values, limit, offset])

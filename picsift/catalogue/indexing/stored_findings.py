"""Store what extractors found, and read it back."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from picsift.catalogue.database import IN_LIST, Db, as_list
from picsift.catalogue.indexing import stored_vectors
from picsift.catalogue.media import photos
from picsift.catalogue.search import words
from picsift.findings import Fact, Finding, Regions, Vector, Words


def store(db: Db, photo_id: int, found: Mapping[str, Sequence[Finding]]) -> None:
    """Store each extractor's vectors, words and facts in place of those that it found before."""
    extractors = as_list(found)
    for table in ("findings", "parts"):
        query = f"DELETE FROM {table} WHERE photo_id = ? AND extractor {IN_LIST}"
        db.execute(query, [photo_id, extractors])
    columns, rows, parts = {}, list[Sequence[object]](), defaultdict(list)
    for extractor, each in ((name, each) for name in found for each in found[name]):
        if isinstance(each, Fact) and each.name in photos.COLUMNS:
            columns[each.name] = each.value
        elif isinstance(each, Fact) and each.value is not None:
            rows.append([photo_id, extractor, each.name, each.value, False, *_position(each)])
        elif isinstance(each, Words):
            rows.append([photo_id, extractor, each.name, each.text, each.source, *_position(each)])
        elif isinstance(each, Regions):
            stored_vectors.put_regions(db, photo_id, extractor, each)
        elif isinstance(each, Vector) and each.box is None and each.at is None:
            stored_vectors.put(db, photo_id, each.space, each.vector, first_look=each.first_look)
        elif isinstance(each, Vector):
            parts[each.space, extractor].append(each)
    if columns:
        photos.describe(db, photo_id, columns)
    db.executemany("INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    for (space, extractor), vectors in parts.items():
        stored_vectors.put_parts(db, photo_id, space, extractor, vectors)


def _position(finding: Finding) -> list[float | None]:
    return [*(finding.box or [None] * 4), finding.at]


def facts(db: Db, ids: Iterable[int], name: str) -> dict[int, list[Fact]]:
    """Return the facts or words of this name in order, for each of these photos that has any."""
    found: dict[int, list[Fact]] = {}
    for photo_id, value, at, *box in db.execute(
        "SELECT photo_id, value, at, x0, y0, x1, y1 FROM findings"
        f" WHERE photo_id {IN_LIST} AND name = ? ORDER BY rowid",
        [as_list(ids), name],
    ):
        fact = Fact(name, value, box=None if box[0] is None else tuple(box), at=at)
        found.setdefault(photo_id, []).append(fact)
    return found


def any_fact(db: Db, name: str) -> bool:
    return db.exists("SELECT 1 FROM findings WHERE name = ? AND NOT searched", [name])


def erase(db: Db, extractor: str) -> None:
    """Delete the parts, words and facts that an extractor found, and the record that it ran."""
    db.execute("DELETE FROM extractors WHERE name = ?", [extractor])
    db.execute("DELETE FROM parts WHERE extractor = ?", [extractor])
    gone = "DELETE FROM findings WHERE extractor = ? RETURNING photo_id, searched"
    had_words = {photo_id for photo_id, searched in db.execute(gone, [extractor]) if searched}
    words.refresh(db, had_words)

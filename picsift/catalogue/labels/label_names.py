"""Resolve label names in filters, and update saved searches when labels are renamed."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from picsift.catalogue import albums
from picsift.catalogue.database import Db
from picsift.catalogue.labels import label_store
from picsift.catalogue.paths import caseless


def ids_named(db: Db, text: str) -> list[int]:
    """Return the label ids for a bare name, in any set, or for "set: label"."""
    wanted, labels = caseless(text), _labels(db)
    for spelling in ("{1}", "{}: {}", "{}:{}", "{}/{}"):
        if ids := [row[2] for row in labels if caseless(spelling.format(*row)) == wanted]:
            return ids
    return []


def spellings(db: Db) -> dict[int, str]:
    """Return the shortest unambiguous name of each label, by id."""
    labels = _labels(db)
    uses = Counter(name.casefold() for _, name, _ in labels)
    return {i: f"{s}: {name}" if uses[name.casefold()] > 1 else name for s, name, i in labels}


@contextmanager
def followed_by_albums(db: Db) -> Iterator[None]:
    """Keep saved searches pointing at the same label, whatever is renamed in this block."""
    meant: dict[str, list[int]] = {}

    def noted(text: str) -> str:
        meant[text] = ids_named(db, text)
        return text

    def respelled(text: str) -> str:
        ids = meant[text]
        return spellings(db)[ids[0]] if len(ids) == 1 and ids != ids_named(db, text) else text

    albums.follow_facet(db, "label", noted)
    yield
    albums.follow_facet(db, "label", respelled)


def _labels(db: Db) -> list[tuple[str, str, int]]:
    return [
        (label_set.name, name, label_id)
        for label_set in label_store.label_sets(db)
        for label_id, name in label_set.names.items()
    ]

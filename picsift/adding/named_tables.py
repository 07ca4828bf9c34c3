"""Find the tables among the paths that a user asks to index."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from picsift.catalogue import Catalogue
from picsift.catalogue.media import captions
from picsift.catalogue.paths import canonical
from picsift.errors import InputError
from picsift.indexer.tables import located
from picsift.tables import TABLE_SUFFIXES, TableReading, table_in


def tables_among(
    catalogue: Catalogue, paths: Sequence[str], given: TableReading | None
) -> dict[str, TableReading]:
    """Return each table and how to read it: as `given`, or as before. Refuse an unusable one.

    If reading options are `given`, a folder in `paths` stands for its metadata table too.
    """
    if given and given.photos:
        given = replace(given, photos=canonical(given.photos))
        if not os.path.isdir(str(given.photos)):
            raise InputError(f"There is no folder at {given.photos}.")
    tables = [path for path in paths if os.path.isfile(path) and _is_table(path)]
    if given:
        beside = (table_in(Path(path)) for path in paths if os.path.isdir(path))
        tables += map(str, filter(None, beside))
        if not tables:
            raise InputError("Columns can be named only for a table: name the table too.")
    with catalogue.reading() as db:
        before = {path: known.reading for path, known in captions.known(db, tables).items()}
    readings = {path: given or before.get(path) or TableReading() for path in tables}
    for path, reading in readings.items():
        located(catalogue, path, reading)  # raises if the table is unusable
    return readings


def _is_table(path: str) -> bool:
    """Return whether a file that the user named is meant as a table, readable or not."""
    return path.lower().endswith((*TABLE_SUFFIXES, ".txt", ".numbers"))

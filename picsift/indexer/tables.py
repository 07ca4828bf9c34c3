"""Import tables during a scan: the photos that they list, and those photos' columns."""

import hashlib
import os
import stat
from collections.abc import Container, Iterable, Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from picsift.catalogue import Catalogue, Db
from picsift.catalogue.database import setting
from picsift.catalogue.indexing import folders
from picsift.catalogue.indexing.exclusions import Exclusions
from picsift.catalogue.media import captions, files
from picsift.catalogue.paths import ancestors, canonical, is_within
from picsift.errors import InputError
from picsift.indexer.scan import Scan
from picsift.tables import LocatedTable, TableReading, table_in
from picsift.wording import counted

_COMPLETE_SUFFIX = "whole"  # ends the stamp of a table whose photos are all indexed
_VERSION = 2  # part of every stamp: raise it to have all tables read again


def located(catalogue: Catalogue, table: str, reading: TableReading) -> LocatedTable:
    """Read a table and find its photos, either near it or by file name in the library."""

    def elsewhere() -> list[Path]:
        with catalogue.reading() as db:
            return sorted({file.path.parent for file in files.every(db, hidden=True)})

    with catalogue.reading() as db:
        home, before = setting(db, "location"), set(captions.paths_in(db, table))
    dropped = home is not None and is_within(table, home)
    return LocatedTable.at(
        Path(table),
        reading,
        elsewhere,
        apart=dropped,
        described=lambda path: canonical(path) in before,
    ).resolved(canonical)


def is_excluded_path(path: str, exclusions: Exclusions) -> bool:
    return any(step in exclusions for step in (path, *ancestors(path)))


def release(db: Db, paths: Iterable[str]) -> list[str]:
    """Remove those of these files that neither a folder nor a table keeps in the library."""
    scope = folders.ScanScope(db)
    loose = [
        path for path in paths if not (scope.covers(path) or captions.indexed_by_table(db, path))
    ]
    files.remove(db, loose)
    return loose


@dataclass(frozen=True)
class _Read:
    stamp: str
    table: LocatedTable


class TableScan:
    """Import the tables at or below `starts` in one run. An unreadable one changes nothing.

    `listed` has the files of the tables that the user named, whether they are there or not.
    """

    def __init__(self, catalogue: Catalogue, starts: Sequence[str]) -> None:
        self._catalogue = catalogue
        self._named: dict[str, _Read] = {}
        self._notes: list[str] = []
        self.listed: set[str] = set()
        with catalogue.reading() as db:
            self._known, self._counts = captions.known(db, starts), files.counts(db)
            for path, known in self._known.items():
                self.listed.update(captions.paths_in(db, path) if known.reading else ())

    def bring_in(self, found: Scan, exclusions: Exclusions) -> None:
        """Add the photos of the named tables to what the scan `found`."""
        for path, known in self._known.items():
            if known.reading and not os.path.exists(path):
                self._note_gone(path)
            elif known.reading and (table := self._read(path, known.reading)):
                self._named[path] = _Read(_stamp(path), table)
                self.listed.update(str(row.path) for row in table.rows if row.path)
        for path in self.listed - found.photos.keys():
            if is_excluded_path(path, exclusions):
                self.listed.remove(path)
                found.excluded += 1
                continue
            with suppress(OSError):
                if stat.S_ISREG(os.stat(path).st_mode):
                    found.take(path, os.path.basename(path), Path(path))

    def record(self, beside: Iterable[str]) -> list[str]:
        """Store the tables after their photos; return notes. The scan found those in `beside`."""
        for path, read in self._named.items():
            self._store_named(path, read)
        unnamed = {path for path in beside if not self._is_named(path)}
        for path in self._known.keys() - unnamed:
            if not self._is_named(path):
                with self._catalogue.writing() as db:
                    captions.drop(db, path)
        for path in sorted(unnamed):
            self._store_unnamed(path)
        notes = list(dict.fromkeys(self._notes))  # notes on tables outside this scan are dropped
        self._fill_gaps({*unnamed, *self._known})
        return notes

    def _fill_gaps(self, done: Container[str]) -> None:
        """Reread incomplete tables outside this scan, whose rows may name its new files."""
        with self._catalogue.reading() as db:
            self._known = captions.known(db) if files.counts(db) != self._counts else {}
        for path, known in self._known.items():
            if path in done or known.stamp.endswith(_COMPLETE_SUFFIX):
                continue
            if not known.reading:
                self._store_unnamed(path)
            elif table := self._read(path, known.reading):
                self._store_named(path, _Read(_stamp(path), table))

    def _store_named(self, path: str, read: _Read) -> None:
        paths = [str(row.path) for row in read.table.rows if row.path]
        names = hashlib.sha256(os.fsencode("\0".join(sorted(paths)))).hexdigest()
        with self._catalogue.reading() as db:
            held = sum(files.id_at(db, each) is not None for each in paths)
        whole = held == sum(bool(row.name) for row in read.table.rows)
        self._store(path, f"{read.stamp} {names} {_COMPLETE_SUFFIX if whole else held}", read.table)

    def _store_unnamed(self, path: str) -> None:
        with self._catalogue.reading() as db:
            stamp = f"{_stamp(path)} {captions.photos_beside(db, path)}"
        if self._has_changed(path, stamp) and (table := self._read(path, None)):
            self._store(path, stamp, table)

    def _note_gone(self, path: str) -> None:
        """Handle a missing table. Its columns are kept, since it may be on an unplugged disk."""
        with self._catalogue.writing() as db:
            if captions.paths_in(db, path):
                self._notes.append(
                    f"The table {path} is gone. Its columns stay until it is forgotten."
                )
            else:
                captions.drop(db, path)
                folders.unfollow(db, path)

    def _is_named(self, path: str) -> bool:
        return path in self._known and self._known[path].reading is not None

    def _has_changed(self, path: str, stamp: str) -> bool:
        return path not in self._known or self._known[path].stamp != stamp

    def _read(self, path: str, reading: TableReading | None) -> LocatedTable | None:
        try:
            if reading:
                return located(self._catalogue, path, reading)
            if table_in(Path(path).parent) == Path(path):
                return LocatedTable.at(Path(path), TableReading())
        except InputError as error:
            self._notes.append(f"Captions were not read. {error}")
        return None

    def _store(self, path: str, stamp: str, table: LocatedTable) -> None:
        if self._has_changed(path, stamp):
            details = table.details()
            filters = table.filters(details)
            self._notes += table.notes
            if self._is_named(path):
                self._notes.append(_summary(path, details, filters))
            with self._catalogue.writing() as db:
                if self._is_named(path) and not captions.known(db, [path]):
                    release(db, self.listed)  # it was forgotten meanwhile
                    return
                before = captions.paths_in(db, path) if self._is_named(path) else []
                captions.store(db, path, stamp, details, filters)
                release(db, {*before} - details.keys())


def _summary(table: str, details: Sized, filters: Iterable[str]) -> str:
    photos = counted(len(details), "photo")
    offered = f" Filters: {', '.join(filters)}." if filters else ""
    return f"Read the columns of {photos} from {os.path.basename(table)}.{offered}"


def _stamp(path: str) -> str:
    try:
        return f"{_VERSION} {files.stamp_of(os.stat(path))}"
    except OSError:
        return ""

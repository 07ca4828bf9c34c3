"""Match a table's rows with files, and collect each file's captions, cells and filter values."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TypeVar

from picsift.errors import InputError
from picsift.tables.columns import Columns, names_picture, plain
from picsift.tables.formats import read_table
from picsift.tables.locating import is_web_address
from picsift.tables.rows import TableRow, cells_of, entries_of
from picsift.tables.table import Table

_Item = TypeVar("_Item")

_MAX_FILTER_VALUES = 100  # the most distinct values that a filter's menu offers
_MAX_VALUE_LENGTH = 60  # the most characters in a filter's value
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>")
_AMOUNT = re.compile(r"\W*\d+([.,]\d+)+\W*")
_NO_WORD = re.compile(r"\W*(\d{0,3}|true|false|yes|no|\d+-\d+-\d+[ t\d:]*)\W*", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class TableReading:
    """The options for reading a table where the defaults do not fit.

    `label_column` becomes a filter however many values it has. `photos` is the folder that the
    table's file names are relative to, if not its own.
    """

    photo_column: str | None = None
    caption_column: str | None = None
    label_column: str | None = None
    split_column: str | None = None
    photos: str | None = None


@dataclass(frozen=True)
class FileDetails:
    """What a table says of one file. `other` is the searchable text that is not a caption."""

    captions: list[str]
    cells: dict[str, list[str]]
    other: list[str]
    split: str


@dataclass(frozen=True)
class LocatedTable:
    """A table whose rows have been matched with files."""

    table: Table
    rows: list[TableRow]
    label_column: str | None

    @classmethod
    def at(
        cls,
        path: Path,
        reading: TableReading,
        elsewhere: Callable[[], Iterable[Path]] = tuple,
        *,
        apart: bool = False,
        described: Callable[[Path], bool] = lambda path: False,
    ) -> "LocatedTable":
        """Read the table at `path`, and find the file of each row.

        The folders `elsewhere` are searched if none of the photos is near the table. They are also
        searched for any name that gives no location: a URL, or every name if the table is kept
        `apart` from its photos. Of several files with one name, a row means the one that it has
        `described` before.
        """
        columns = Columns(
            photo=reading.photo_column,
            caption=reading.caption_column,
            split=reading.split_column,
            needs_caption=False,
        )
        table = read_table(path, columns)
        label = reading.label_column and _column_named(table, reading.label_column)
        rows = entries_of(table, Path(reading.photos) if reading.photos else None)
        near = any(row.path for row in rows)
        loose = {r for r in rows if not r.path and (apart or is_web_address(r.name))}
        if (loose or not near) and (folders := list(elsewhere())):
            far = entries_of(table, among=folders)
            found = {(row.where, row.name): row for row in far if row.path}
            filled = [found.get((r.where, r.name), r) if r in loose else r for r in rows]
            rows = filled if near else far
        rows = [_resolve_as_before(row, described) for row in rows]
        if not rows:
            raise InputError(f"{path} has no rows.")
        if not any(row.path for row in rows):
            raise InputError(
                f"{path} names no photo that is there ({_missing_rows(rows)}): put it beside its "
                "photos, or add their folder first."
            )
        return cls(table, rows, label)

    def resolved(self, real: Callable[[Path], str]) -> "LocatedTable":
        """Return a copy in which each file's folder is replaced by `real(folder)`."""
        folder = cache(real)
        rows = [
            replace(r, path=r.path and Path(folder(r.path.parent), r.path.name)) for r in self.rows
        ]
        return replace(self, rows=rows)

    @property
    def notes(self) -> list[str]:
        lost = [row for row in self.rows if not row.path]
        verb = "names" if len(lost) == 1 else "name"
        said = f"In {self.table.path}, {len(lost):,} of the rows {verb} no photo that is there"
        return [*self.table.notes, *([f"{said} ({_missing_rows(lost)})."] if lost else [])]

    def details(self) -> dict[str, FileDetails]:
        """Return the details of each file, by its path."""
        cells, rows = cells_of(self.table), defaultdict(list)
        for row in self.rows:
            if row.path:
                rows[str(row.path)].append(row)
        unsearched = self._names(*self.table.layout.photos[0], self.table.layout.split)
        found = {}
        for path, own in rows.items():
            captions = _distinct(caption for row in own for caption in row.captions)
            values: dict[str, list[str]] = {}
            for name, text in _distinct(pair for row in own for pair in cells[row.where].items()):
                values.setdefault(name, []).append(text)
            texts = (
                _searchable(name, text)
                for name, each in values.items()
                for text in each
                if text not in captions and (name not in unsearched or _is_code(name))
            )
            found[path] = FileDetails(captions, values, _distinct(texts), own[0].split)
        return found

    def filters(self, details: Mapping[str, FileDetails]) -> dict[str, dict[str, int]]:
        """Return the columns that can serve as filters, and how many files have each value."""
        counts = defaultdict[str, Counter[str]](Counter)
        for each in details.values():
            for name, values in each.cells.items():
                counts[name].update(values)
        photos = self._names(*self.table.layout.photos[0])
        return {
            name: dict(sorted(counts[name].items()))
            for name in self.table.header
            if name == self.label_column
            or (name not in photos and _is_categorical(counts[name], len(details)))
        }

    def _names(self, *positions: int | None) -> set[str]:
        return {self.table.header[at] for at in positions if at is not None}


def _column_named(table: Table, typed: str) -> str:
    for name in table.header:
        if plain(name) == plain(typed):
            return name
    raise InputError(f"{table.path} has no column {typed!r}.")


def _resolve_as_before(row: TableRow, described: Callable[[Path], bool]) -> TableRow:
    """Resolve an ambiguous row to the one candidate that the table described before, if any."""
    known = list(filter(described, row.candidates))
    return replace(row, path=known[0], problem="") if len(known) == 1 else row


def _is_categorical(counts: Counter[str], files: int) -> bool:
    """Return whether a column's values are short, repeat as colours do, and tell files apart."""
    repeating = 0 < len(counts) <= min(_MAX_FILTER_VALUES, counts.total() * 2 // 3)
    textual = not any(
        len(v) > _MAX_VALUE_LENGTH or _AMOUNT.fullmatch(v) or names_picture(v) for v in counts
    )
    return repeating and textual and min(counts.values()) < files


def _is_code(column: str) -> bool:
    return plain(column).endswith(("sku", "code", "ean", "upc", "gtin", "isbn"))


def _searchable(column: str, text: str) -> str:
    """Return a cell's text for full-text search: "" for a price, a count, a date or a URL."""
    if _is_code(column):
        return text
    if is_web_address(text) or _AMOUNT.fullmatch(text) or _NO_WORD.fullmatch(text):
        return ""
    return " ".join(html.unescape(_MARKUP.sub(" ", text)).split())


def _missing_rows(rows: Sequence[TableRow]) -> str:
    rows = sorted(rows, key=lambda row: not row.name)
    said = (f"{r.where}{r.name and ', '}{r.name[-80:]}: {r.problem}" for r in rows[:3])
    return "; ".join(said) + ("; …" if rows[3:] else "")


def _distinct(items: Iterable[_Item]) -> list[_Item]:
    return list(filter(None, dict.fromkeys(items)))

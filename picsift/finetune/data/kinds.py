"""Decide whether the data has captions, groups or only photos, and read its rows that way.

For groups, a row's `captions` holds the name of its group.
"""

import hashlib
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from itertools import groupby
from pathlib import Path

from picsift.embedder import Embedder
from picsift.errors import InputError
from picsift.finetune.data.embedding import VectorLookup, no_vectors
from picsift.finetune.data.sources import (
    SIDECARS,
    Data,
    DataLike,
    DataRows,
    NoTable,
    absolute,
    files_under,
    read_rows,
    split_of,
)
from picsift.finetune.data.splits import split_named
from picsift.finetune.settings import Kind
from picsift.photos import kind_of
from picsift.tables import CAPTIONS, LABELS, PHOTOS, Columns, NoColumn, TableRow, captions_of
from picsift.vectors import Vectors

# The most photos in a split when there are no captions or groups. Each is embedded three times or
# more, and on the fashion set a few hundred already gave most of the gain.
MAX_PHOTOS_ALONE = 1400
_SAMPLE_ROWS = 50  # read to find out which columns the data has


@dataclass(frozen=True, kw_only=True)
class LibraryData(Data):
    """Data that comes with a library's stored vectors.

    `stored` takes an image tower's fingerprint and paths, and returns the vectors that it has.
    `rows` are given if the library is the source too: its captioned photos, or confirmed labels.
    """

    stored: Callable[[str, Sequence[Path]], Mapping[Path, Vectors]]
    rows: DataRows | None = None


@dataclass(frozen=True, kw_only=True)
class _OtherColumns(Data):
    """The same data, with other columns read in place of the captions."""

    usual: tuple[str, ...]

    @property
    def columns(self) -> Columns:
        return replace(super().columns, usual=self.usual)


def known_vectors(data: DataLike, embedder: Embedder) -> VectorLookup:
    """Return the lookup of stored vectors. They are rounded, so an exact run uses none."""
    if isinstance(data, LibraryData) and not embedder.exact:
        return partial(data.stored, embedder.info.image_fingerprint)
    return no_vectors


def read_as_kind(data: Data, kind: Kind | None, scratch: Path) -> DataRows:
    """Read the data as this `kind`. With none, use the best kind that the data allows."""
    if rows := _library_rows(data):
        if kind not in (None, "photos", rows.kind):
            raise InputError(f"This needs {kind}, and the data is {rows.read_as}.")
        return _sample_of_photos(rows) if kind == "photos" else rows
    read = {"captions": read_rows, "groups": _read_groups, "photos": _read_photos}
    return read[kind or _kind_in(data, scratch)](data, scratch)


def read_all_kinds(data: Data, scratch: Path) -> list[DataRows]:
    """Read both the captions and the labels for an audit. With neither, read just the photos."""
    if rows := _library_rows(data):
        return [rows]
    found, captioned = [], replace(data, label_column=None)
    kind = _kind_in(captioned, scratch)
    if kind == "captions":
        try:
            found.append(_read_columns(captioned, CAPTIONS, scratch))
        except NoColumn:
            if data.caption_column or not data.label_column:
                raise
    if data.label_column or kind == "groups" or (found and _has_label_column(data, scratch)):
        found.append(_read_groups(data, scratch))
    if found:
        return found
    entries = [replace(entry, captions=("photo",)) for entry in _in_folders(data)[: data.limit]]
    if not entries:
        raise InputError(f"{absolute(data.source)} has no photos.")
    return [DataRows(str(absolute(data.source)), "photos alone", entries, kind="photos")]


def _library_rows(data: Data) -> DataRows | None:
    if isinstance(data, LibraryData) and data.rows:
        return replace(data.rows, entries=data.rows.entries[: data.limit])
    return None


def _read_columns(data: Data, usual: tuple[str, ...], scratch: Path) -> DataRows:
    """Read the rows with one of the `usual` columns in the place of their captions."""
    plain = {field.name: getattr(data, field.name) for field in fields(Data)}
    return read_rows(_OtherColumns(**plain, usual=usual), scratch)


def _first_rows(data: Data) -> Data:
    return replace(data, limit=min(data.limit or _SAMPLE_ROWS, _SAMPLE_ROWS))


def _has_label_column(data: Data, scratch: Path) -> bool:
    """Subfolders do not count: beside captions, they are more often shards than labels."""
    sample = replace(_first_rows(data), caption_column=None)
    try:
        return _read_columns(sample, LABELS, scratch).read_as != SIDECARS
    except NoColumn:
        return False


def _kind_in(data: Data, scratch: Path) -> Kind:
    """Captions if the data has any, else groups, else photos alone."""
    if data.label_column and not data.caption_column:
        return "groups"
    sought: dict[Kind, tuple[str, ...]] = {"captions": CAPTIONS, "groups": LABELS}
    for kind, usual in () if data.caption_column else sought.items():
        try:
            _read_columns(_first_rows(data), usual, scratch)
        except NoTable:
            return "groups" if any(e.captions for e in _in_folders(data)) else "photos"
        except NoColumn:
            continue
        return kind
    return "captions"  # whose reader says what the table lacks


def _read_groups(data: Data, scratch: Path) -> DataRows:
    labelled = replace(data, caption_column=data.label_column, label_column=None)
    if rows := _table_rows(labelled, LABELS, scratch):
        read_as = rows.read_as.replace(", captions in ", ", groups in ")
        return replace(rows, read_as=read_as, kind="groups")
    source, entries = str(absolute(data.source)), _in_folders(data)
    if not any(entry.captions for entry in entries):
        raise InputError(
            f"{source} has no groups: give each a folder of its own, or name a table's label "
            "column."
        )
    return DataRows(source, "a folder for each group", entries[: data.limit], kind="groups")


def _read_photos(data: Data, scratch: Path) -> DataRows:
    named = replace(data, caption_column=data.photo_column, label_column=None)
    rows = _table_rows(named, PHOTOS, scratch)
    return _sample_of_photos(
        rows or DataRows(str(absolute(data.source)), "", _in_folders(data)[: data.limit])
    )


def _sample_of_photos(rows: DataRows) -> DataRows:
    """Keep up to `MAX_PHOTOS_ALONE` distinct photos of each split, without their captions."""
    if not rows.entries:
        raise InputError(f"{rows.source} has no photos.")
    shuffled = sorted(
        rows.entries, key=lambda entry: (entry.split, _shuffle_key(entry), entry.name)
    )
    distinct = {(entry.split, entry.path or entry.name): entry for entry in shuffled}.values()
    kept = [
        replace(entry, captions=("photo",))
        for _, split in groupby(distinct, key=lambda entry: entry.split)
        for entry in list(split)[:MAX_PHOTOS_ALONE]
    ]
    sampled = f"A sample of {len(kept):,} of the {len(distinct):,} photos is enough, and was used."
    notes = (sampled,) if len(kept) < len(distinct) else ()
    return DataRows(rows.source, "photos alone", kept, "photos", notes)


def _table_rows(data: Data, usual: tuple[str, ...], scratch: Path) -> DataRows | None:
    """The rows of a table or archive that has one of the `usual` columns."""
    try:
        rows = _read_columns(data, usual, scratch)
    except (NoTable, NoColumn):
        if data.caption_column or data.photo_column or data.split_column:
            raise
        return None
    return None if rows.read_as == SIDECARS else rows


def _in_folders(data: Data) -> list[TableRow]:
    """Each photo's group is its outermost folder, apart from those named like a split."""
    root, entries = absolute(data.source), []
    for file in (file for file in files_under(root) if kind_of(file.name) == "photo"):
        folders = [name for name in file.relative_to(root).parts[:-1] if not split_named(name)]
        group, split = captions_of(folders[:1]), split_of(file, root)
        entries.append(TableRow("", str(file), file, group, split, "in no group's folder"))
    return entries


def _shuffle_key(entry: TableRow) -> bytes:
    """A hash of the file's name: as good as random, and the same wherever the data is kept."""
    return hashlib.sha256(os.fsencode(re.split(r"[/\\]", entry.name)[-1])).digest()

"""What DATA can teach, and its rows. A row's "caption" is here the name of its group."""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from picsift.errors import InputError
from picsift.finetune.data.sources import (
    SIDECARS,
    Data,
    NoTable,
    Rows,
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

# Of each split, when there are only photos. Each is embedded three times or more, and on the
# fashion set a few hundred already gave most of the gain.
MAX_PHOTOS_ALONE = 1400
_GLANCE = 50  # rows


@dataclass(frozen=True, kw_only=True)
class Confirmed(Data):
    """A library's confirmed labels, and the vectors that the tower `space` gave their photos."""

    entries: list[TableRow]
    space: str
    vectors: Mapping[Path, Vectors]


@dataclass(frozen=True, kw_only=True)
class _Seeking(Data):
    """The same data, with other columns read in place of the captions."""

    usual: tuple[str, ...]

    @property
    def columns(self) -> Columns:
        return replace(super().columns, usual=self.usual)


def read_as_kind(data: Data, kind: Kind | None, scratch: Path) -> Rows:
    """With no `kind`, the data says what it can teach."""
    if data.caption_column and data.label_column:
        raise InputError("Name a caption column or a label column, not both.")
    if kind == "captions" and (isinstance(data, Confirmed) or data.label_column):
        raise InputError("Labels train a similarity head, while this needs captions.")
    read = {"captions": read_rows, "groups": _groups, "photos": _photos}
    kind = kind or _kind_in(data, scratch)
    return replace(read[kind](data, scratch), kind=kind)


def read_all_kinds(data: Data, scratch: Path) -> list[Rows]:
    """The captions and the labels, whichever there are, or else every photo."""
    if isinstance(data, Confirmed):
        return [replace(_groups(data, scratch), kind="groups")]
    found, captioned = [], replace(data, label_column=None)
    kind = _kind_in(captioned, scratch)
    if kind == "captions":
        try:
            found.append(read_rows(_Seeking(**vars(captioned), usual=CAPTIONS), scratch))
        except NoColumn:
            if data.caption_column or not data.label_column:
                raise
    # Beside captions, folders are more often shards than labels.
    columned = replace(data, caption_column=None, limit=min(data.limit or _GLANCE, _GLANCE))
    if data.label_column or kind == "groups" or (found and _has_labels(columned, scratch)):
        found.append(replace(_groups(data, scratch), kind="groups"))
    if found:
        return found
    entries = [replace(entry, captions=("photo",)) for entry in _in_folders(data)[: data.limit]]
    if not entries:
        raise InputError(f"{absolute(data.source)} has no photos.")
    return [Rows(str(absolute(data.source)), "photos alone", entries, kind="photos")]


def _has_labels(data: Data, scratch: Path) -> bool:
    try:
        return read_rows(_Seeking(**vars(data), usual=LABELS), scratch).read_as != SIDECARS
    except NoColumn:
        return False


def _kind_in(data: Data, scratch: Path) -> Kind:
    """Captions if the data has any, else groups, else photos alone."""
    if isinstance(data, Confirmed) or data.label_column:
        return "groups"
    glance = replace(data, limit=min(data.limit or _GLANCE, _GLANCE))
    sought: dict[Kind, tuple[str, ...]] = {"captions": CAPTIONS, "groups": LABELS}
    for kind, usual in () if data.caption_column else sought.items():
        try:
            read_rows(_Seeking(**vars(glance), usual=usual), scratch)
        except NoTable:
            return "groups" if any(e.captions for e in _in_folders(data)) else "photos"
        except NoColumn:
            continue
        return kind
    return "captions"  # whose reader says what the table lacks


def _groups(data: Data, scratch: Path) -> Rows:
    if isinstance(data, Confirmed):
        return Rows(str(data.source), "confirmed labels", data.entries[: data.limit])
    labelled = replace(data, caption_column=data.label_column, label_column=None)
    if rows := _listed(labelled, LABELS, scratch):
        return replace(rows, read_as=rows.read_as.replace(", captions in ", ", groups in "))
    entries = _in_folders(data)
    if not any(entry.captions for entry in entries):
        raise InputError(
            f"{absolute(data.source)} has no groups: give each a folder of its own, or name a "
            "table's label column."
        )
    return Rows(str(absolute(data.source)), "a folder for each group", entries[: data.limit])


def _photos(data: Data, scratch: Path) -> Rows:
    if isinstance(data, Confirmed):
        rows = _groups(data, scratch)
    else:
        named = replace(data, caption_column=data.photo_column, label_column=None)
        listed = _listed(named, PHOTOS, scratch)
        rows = listed or Rows(str(absolute(data.source)), "", _in_folders(data)[: data.limit])
    if not rows.entries:
        raise InputError(f"{rows.source} has no photos.")
    shuffled = sorted(rows.entries, key=lambda entry: (entry.split, _lot(entry), entry.name))
    once = {(entry.split, entry.path or entry.name): entry for entry in shuffled}.values()
    kept = [
        replace(entry, captions=("photo",))
        for _, split in groupby(once, key=lambda entry: entry.split)
        for entry in list(split)[:MAX_PHOTOS_ALONE]
    ]
    sampled = f"A sample of {len(kept):,} of the {len(once):,} photos is enough, and was used."
    return Rows(rows.source, "photos alone", kept, notes=(sampled,) * (len(kept) < len(once)))


def _listed(data: Data, usual: tuple[str, ...], scratch: Path) -> Rows | None:
    """The rows of a table or archive that has one of the `usual` columns."""
    try:
        rows = read_rows(_Seeking(**vars(data), usual=usual), scratch)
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


def _lot(entry: TableRow) -> bytes:
    """As good as random, and the same wherever the data is kept."""
    return hashlib.sha256(os.fsencode(re.split(r"[/\\]", entry.name)[-1])).digest()

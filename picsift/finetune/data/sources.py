"""Read a folder, table, archive or Hub data set as rows that name a photo and its captions."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from picsift.errors import InputError
from picsift.finetune.data.archives import (
    ARCHIVE_SUFFIXES,
    ArchiveOptions,
    archive_entries,
    hub_entries,
)
from picsift.finetune.data.label_column import with_labels
from picsift.finetune.data.splits import split_named
from picsift.finetune.settings import Kind
from picsift.photos import kind_of
from picsift.tables import (
    TABLE_SUFFIXES,
    Columns,
    NoColumn,
    TableRow,
    captions_of,
    entries_of,
    read_table,
    read_text,
    table_in,
)

SIDECARS = "photos with .txt captions"
_HUB_SET = re.compile(r"hf:(?P<name>\w[\w.-]*/\w[\w.-]*)(:(?P<config>[\w.-]+))?", re.ASCII)


class NoTable(InputError):
    """A folder holds no table, caption files or archives."""


@dataclass(frozen=True, kw_only=True)
class Data:
    """Where the data is, and how to read it if the usual column names do not fit.

    `photos` is the folder that a table's file names are relative to. `limit` reads only that many
    rows of each table, folder or split of an archive. A `label_column` without a `caption_column`
    trains a similarity head.
    """

    source: str | Path
    photo_column: str | None = None
    caption_column: str | None = None
    label_column: str | None = None
    split_column: str | None = None
    photos: str | Path | None = None
    limit: int | None = None

    def __post_init__(self) -> None:
        if not str(self.source).strip():
            raise InputError("Name a folder or a table of photos.")
        if self.limit is not None and self.limit < 1:
            raise InputError("The limit must be at least 1.")
        if self.photos is not None and not os.path.isdir(absolute(self.photos)):
            raise InputError(f"The folder {absolute(self.photos)} does not exist.")

    @property
    def columns(self) -> Columns:
        return Columns(
            photo=self.photo_column, caption=self.caption_column, split=self.split_column
        )


DataLike = Data | str | Path


def as_data(data: DataLike) -> Data:
    return data if isinstance(data, Data) else Data(source=data)


@dataclass(frozen=True)
class DataRows:
    """The rows of the data before any photo is opened. `read_as` tells the user its format."""

    source: str
    read_as: str
    entries: list[TableRow]
    kind: Kind = "captions"
    notes: tuple[str, ...] = ()


def absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))


def read_rows(data: Data, scratch: Path) -> DataRows:
    """Read the data's rows. Photos that are packed in archives are unpacked into `scratch`."""
    path = absolute(data.source)
    if os.path.isdir(path):
        return _from_folder(path, data, scratch)
    if os.path.isfile(path):
        if path.suffix.lower() in ARCHIVE_SUFFIXES:
            return _from_archives(path, [path], data, scratch)
        if kind_of(path.name) != "other" or path.suffix.lower() == ".zip":
            raise InputError(f"{path} is not a table: name a folder of photos, or its table.")
        return _from_table(path, data)
    if hub := _HUB_SET.fullmatch(str(data.source)):
        entries = hub_entries(hub["name"], hub["config"], _archive_options(data, scratch))
        return DataRows(hub[0], "a Hugging Face data set", entries)
    # A mistyped path must not be sent to the Hub, so the message only suggests it.
    maybe = _HUB_SET.fullmatch(f"hf:{data.source}") and not (path.suffix or path.parent.exists())
    hint = f" For a data set on the Hugging Face Hub, write hf:{data.source}." if maybe else ""
    raise InputError(f"{path} does not exist.{hint}")


def _from_table(path: Path, data: Data) -> DataRows:
    table = read_table(path, data.columns)
    table = replace(table, rows=table.rows[: data.limit])
    captions = ", ".join(repr(table.header[column]) for column in table.layout.captions)
    read_as = f"a table with photos in {table.header[table.layout.photo]!r}, captions in {captions}"
    entries = entries_of(table, absolute(data.photos) if data.photos else None)
    entries = with_labels(table, entries, data.label_column)
    return DataRows(str(path), read_as, entries, notes=table.notes)


def _from_folder(folder: Path, data: Data, scratch: Path) -> DataRows:
    if table := table_in(folder):
        return _from_table(table, data)
    files = list(files_under(folder))
    tables = [table for sub in dict.fromkeys(f.parent for f in files) if (table := table_in(sub))]
    if tables:
        parts = [_from_table(table, data) for table in tables]
        entries = [
            replace(
                entry,
                where=f"{table.relative_to(folder).as_posix()}, {entry.where}",
                split=entry.split or split_of(table, folder),
            )
            for table, part in zip(tables, parts, strict=True)
            for entry in part.entries
        ]
        return DataRows(str(folder), parts[0].read_as, entries)
    if (entries := _sidecar_entries(folder, files)) and any(e.captions for e in entries):
        return DataRows(str(folder), SIDECARS, entries[: data.limit])
    if archives := [file for file in files if file.suffix.lower() in ARCHIVE_SUFFIXES]:
        return _from_archives(folder, archives, data, scratch)
    others = [f for f in files if f.suffix.lower() in TABLE_SUFFIXES or f.name == "captions.txt"]
    if len(others) == 1:
        return _from_table(others[0], data)
    if others:
        raise NoColumn(f"{folder} has no metadata.csv: name the table, such as {others[0]}.")
    if unreadable := next((entry.problem for entry in entries if entry.problem), None):
        raise InputError(unreadable)
    raise NoTable(
        f"{folder} has no captions: add a metadata.csv with the columns file_name and caption, "
        "or a .txt file beside each photo."
    )


def _from_archives(source: Path, archives: list[Path], data: Data, scratch: Path) -> DataRows:
    root = source if source.is_dir() else source.parent
    by_split: dict[str, list[Path]] = {}
    for archive in archives:  # shards are named like test-00000-of-00002.parquet
        named = split_named(re.sub(r"[-_.]?\d.*", "", archive.stem)) if archives[1:] else None
        by_split.setdefault(named or split_of(archive, root), []).append(archive)
    photos = absolute(data.photos or root)
    entries = archive_entries(by_split, photos, _archive_options(data, scratch))
    return DataRows(str(source), f"{archives[0].suffix.lower()} archives", entries)


def _archive_options(data: Data, scratch: Path) -> ArchiveOptions:
    return ArchiveOptions(data.columns, data.label_column, scratch, data.limit)


def _sidecar_entries(folder: Path, files: list[Path]) -> list[TableRow]:
    """cat.jpg has its captions, one a line, in cat.txt or cat.jpg.txt."""
    texts = {
        (file.parent, file.stem.casefold()): file
        for file in files
        if file.suffix.lower() in (".txt", ".caption")
    }
    entries = []
    for photo in (file for file in files if kind_of(file.name) == "photo"):
        keys = ((photo.parent, name.casefold()) for name in (photo.name, photo.stem))
        text = next((texts[key] for key in keys if key in texts), None)
        try:
            captions = captions_of(read_text(text).splitlines() if text else [])
            entries.append(TableRow("", str(photo), photo, captions, split_of(photo, folder)))
        except InputError as error:
            entries.append(TableRow("", str(photo), None, (), problem=str(error)))
    return entries


def split_of(file: Path, root: Path) -> str:
    """Return the split that a file's folders name: train/ is one, and train_station/ is not."""
    return next(filter(None, map(split_named, file.relative_to(root).parts[:-1])), "")


def files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "@")))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))

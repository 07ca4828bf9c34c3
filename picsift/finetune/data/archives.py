"""Read Parquet, WebDataset and Hub data sets through `datasets`, and unpack their pictures."""

import glob
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from picsift.errors import InputError, PicsiftError
from picsift.finetune.data.label_column import with_labels
from picsift.tables import MAX_ROWS, Columns, TableRow, entries_of, table_of

_BUILDERS = {".parquet": "parquet", ".tar": "webdataset"}
ARCHIVE_SUFFIXES = tuple(_BUILDERS)
_PACKED = "image"


@dataclass(frozen=True)
class ArchiveOptions:
    """The columns to read, the folder to unpack pictures into, and the most rows of a split."""

    columns: Columns
    labels: str | None
    scratch: Path
    limit: int | None


def archive_entries(
    by_split: Mapping[str, list[Path]], photos: Path, options: ArchiveOptions
) -> list[TableRow]:
    entries = []
    for split, files in by_split.items():
        with _datasets(str(files[0])) as datasets:
            rows = datasets.load_dataset(
                _BUILDERS[files[0].suffix.lower()],
                data_files=[glob.escape(str(file)) for file in files],
                split="train",  # the name that `datasets` gives to a plain list of files
                streaming=True,
            )
            entries += _unpack(rows, str(files[0]), split, photos, options)
    return entries


def hub_entries(name: str, config: str | None, options: ArchiveOptions) -> list[TableRow]:
    with _datasets(f"The Hub data set {name}") as datasets:
        splits = datasets.load_dataset(name, config, streaming=True)
        return [
            entry
            for split, rows in splits.items()
            for entry in _unpack(rows, name, split, None, options)
        ]


@contextmanager
def _datasets(subject: str) -> Iterator[Any]:
    import datasets

    # Otherwise it reports even a local load to the Hub.
    datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False
    try:
        yield datasets
    except PicsiftError:
        raise
    except Exception as error:  # Arrow, tar, HTTP and the builders share no base class
        cause = " ".join(str(error).split())[:200].rstrip(".") or type(error).__name__
        raise InputError(f"{subject} cannot be read: {cause}.") from error


def _unpack(
    rows: Any, source: str, split: str, photos: Path | None, options: ArchiveOptions
) -> list[TableRow]:
    """Write out the rows' pictures. `photos` is None for a Hub set, which has no local files."""
    folder, columns = Path(tempfile.mkdtemp(dir=options.scratch)), options.columns
    features = rows.features or {}
    records, unpacked = [], {}
    stream = rows.decode(False) if features else rows
    for number, row in enumerate(islice(stream, options.limit or MAX_ROWS + 1), start=1):
        where = f"{split} row {number}".strip()
        record = _named_values(row, features)
        chosen = [record.get(columns.photo)] if columns.photo else record.values()
        if content := next(filter(None, map(_content, chosen)), None):
            unpacked[where] = folder / f"{number}.photo"
            unpacked[where].write_bytes(content)
            record[columns.photo or _PACKED] = unpacked[where].name
        records.append((where, {key: _without_bytes(value) for key, value in record.items()}))
    if unpacked:
        columns = replace(columns, photo=columns.photo or _PACKED)
    elif photos is None:
        raise InputError(f"{source} holds no pictures, only text or links to them.")
    table = table_of(Path(source), records, columns)
    entries = with_labels(table, entries_of(table, folder if unpacked else photos), options.labels)
    if unpacked:
        entries = [
            replace(
                entry, name=f"{source}, {entry.where}", path=unpacked.get(entry.where), packed=True
            )
            for entry in entries
        ]
    return [replace(entry, split=entry.split or split) for entry in entries]


def _named_values(row: dict[str, Any], features: Mapping[str, Any]) -> dict[str, Any]:
    """The row with class numbers replaced by names, and WebDataset's .json fields as columns."""
    inner = row["json"] if isinstance(row.get("json"), dict) else {}
    return inner | {
        key: features[key].int2str(value)
        if hasattr(features.get(key), "int2str") and value is not None and value >= 0
        else value
        for key, value in row.items()
    }


def _content(value: object) -> bytes | None:
    if isinstance(value, dict) and "bytes" in value:
        if value["bytes"] is None and "hf://" in (value.get("path") or ""):
            from datasets.utils.file_utils import xopen

            with xopen(value["path"], "rb") as file:
                return bytes(file.read())
        value = value["bytes"]
    return value if isinstance(value, bytes) else None


def _without_bytes(value: object) -> object:
    """The value without any picture's bytes, which must not pile up in memory."""
    if isinstance(value, dict):
        return value.get("path")
    return None if isinstance(value, bytes) else value

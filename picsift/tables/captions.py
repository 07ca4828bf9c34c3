"""A table's rows become photos with their captions."""

import os
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from picsift.errors import InputError
from picsift.tables.formats import Table, read_table
from picsift.tables.locating import locate

_TABLE_NAMES = ("metadata.csv", "metadata.tsv", "metadata.jsonl")
# Control characters, and the half surrogate pairs that JSON can spell and no tokenizer accepts.
_NOT_TEXT = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True)
class Entry:
    """One row. Where `path` is None, `problem` says why."""

    where: str
    name: str
    path: Path | None
    captions: tuple[str, ...]
    split: str = ""
    problem: str = ""
    packed: bool = False  # `path` is a temporary copy, so `name` is the one to show


def is_caption_table(name: str) -> bool:
    return name.lower() in _TABLE_NAMES


def table_in(folder: Path) -> Path | None:
    try:
        names = sorted(filter(is_caption_table, os.listdir(folder)))
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}.") from None
    if len(names) > 1:
        raise InputError(f"{folder} holds {' and '.join(names)}: keep one, or rename the other.")
    return folder / names[0] if names else None


def captions_in(folder: Path) -> dict[str, list[str]]:
    """Captions by absolute photo path, from the folder's metadata table if it has one."""
    path = table_in(folder)
    captions: dict[str, list[str]] = {}
    for entry in entries_of(read_table(path)) if path else ():
        if entry.path and entry.captions:
            known = captions.get(str(entry.path), [])
            captions[str(entry.path)] = list(dict.fromkeys((*known, *entry.captions)))
    return captions


def entries_of(table: Table, photos: Path | None = None) -> list[Entry]:
    """File names count from `photos`, or else from the table's own folder."""
    layout = table.layout
    folder = Path(os.path.abspath(photos or table.path.parent))
    # COCO keeps annotations/captions_val2017.json beside val2017/ or images/val2017/.
    near = [folder.parent, folder.parent / "images"] if folder.name == "annotations" else []
    names = [_text(cells[layout.photo]) for _, cells in table.rows]
    return [
        Entry(
            where=where,
            name=name,
            path=paths[0] if len(paths) == 1 else None,
            captions=captions_of([cells[column] for column in layout.captions]),
            split="" if layout.split is None else _text(cells[layout.split]),
            problem=_problem(name, paths),
        )
        for (where, cells), name, paths in zip(
            table.rows, names, locate(names, folder, near=near), strict=True
        )
    ]


def captions_of(value: object) -> tuple[str, ...]:
    """The distinct captions in a cell, or in lists of cells, each on one line."""
    if isinstance(value, list | tuple):
        return tuple(dict.fromkeys(caption for item in value for caption in captions_of(item)))
    caption = " ".join(_NOT_TEXT.sub(" ", _text(value)).split())
    return (unicodedata.normalize("NFC", caption),) if caption else ()


def _text(value: object) -> str:
    return str(value).strip() if isinstance(value, str | int) else ""


def _problem(name: str, paths: list[Path]) -> str:
    if len(paths) > 1:
        return f"could be {paths[0]} or {paths[1]}"
    if paths:
        return ""
    if name.lower().startswith(("http://", "https://")):
        return "a web address: download the photo and give its path"
    return "no such file" if name else "no photo is named"

"""Turn a table's rows into photos with their captions."""

import os
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from picsift.errors import InputError
from picsift.tables.columns import Positions, names_picture
from picsift.tables.locating import is_web_address, locate, namesakes, without_partial_copies
from picsift.tables.shopify import whole_rows
from picsift.tables.table import Cells, Table

_TABLE_NAMES = ("metadata.csv", "metadata.tsv", "metadata.jsonl", "metadata.xlsx")
# Control characters, and the half surrogate pairs that JSON can spell and no tokenizer accepts.
_NOT_TEXT = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True)
class TableRow:
    """A photo that a row names. Where `path` is None, `problem` says why."""

    where: str
    name: str
    path: Path | None
    captions: tuple[str, ...]
    split: str = ""
    problem: str = ""
    packed: bool = False  # `path` is a temporary copy, so `name` is the one to show
    candidates: tuple[Path, ...] = ()  # where `name` is ambiguous
    labels: tuple[str, ...] = ()  # read only for fine-tuning


def is_caption_table(name: str) -> bool:
    return name.lower() in _TABLE_NAMES


def table_in(folder: Path) -> Path | None:
    try:
        names = sorted(filter(is_caption_table, os.listdir(folder)))
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}.") from None
    # A table beside its workbook was saved from it.
    names = [name for name in names if not name.lower().endswith(".xlsx")] or names
    if len(names) > 1:
        raise InputError(f"{folder} holds {' and '.join(names)}: keep one, or rename the other.")
    return folder / names[0] if names else None


def entries_of(
    table: Table, photos: Path | None = None, *, among: Sequence[Path] = ()
) -> list[TableRow]:
    """Return an entry for each photo that the table names, with its file if that is found.

    File names are relative to `photos`, or else to the table's own folder. With `among`, they are
    matched by name alone in those folders.
    """
    folder = Path(os.path.abspath(photos or table.path.parent))
    rows = whole_rows(table)
    readings = (_entries(table, rows, choice, folder, among) for choice in table.layout.photos)
    likeliest = next(readings)
    if any(entry.path for entry in likeliest):
        return likeliest
    return next((other for other in readings if any(entry.path for entry in other)), likeliest)


def cells_of(table: Table) -> dict[str, dict[str, str]]:
    """Return each row's non-empty cells by column name, keyed by the row's location."""
    return {
        where: {
            name: text
            for name, cell in zip(table.header, cells, strict=True)
            if (text := ", ".join(captions_of(cell)))
        }
        for where, cells in whole_rows(table)
    }


def _entries(
    table: Table, rows: list[Cells], photos: Positions, folder: Path, among: Sequence[Path]
) -> list[TableRow]:
    layout = table.layout
    # COCO keeps annotations/captions_val2017.json beside val2017/ or images/val2017/.
    near = [folder.parent, folder.parent / "images"] if folder.name == "annotations" else []
    named = [
        (where, cells, name)
        for where, cells in rows
        for name in dict.fromkeys(_names([cells[at] for at in photos])) or [""]
    ]
    names = [name for _, _, name in named]
    located = namesakes(names, among) if among else locate(names, folder, near=near)
    entries = []
    for (where, cells, name), paths in zip(
        named, without_partial_copies(names, located), strict=True
    ):
        choices = (layout.captions, *layout.spare_captions)
        captions = (captions_of([cells[at] for at in choice]) for choice in choices)
        entries.append(
            TableRow(
                where=where,
                name=name,
                path=paths[0] if len(paths) == 1 else None,
                captions=next(filter(None, captions), ()),
                split="" if layout.split is None else _text(cells[layout.split]),
                problem=_problem(name, paths),
                candidates=tuple(paths) if paths[1:] else (),
            )
        )
    return entries


def _names(value: object) -> list[str]:
    """Return the photo names in a cell, which may list several, as WooCommerce's do."""
    if isinstance(value, list):
        return [name for item in value for name in _names(item)]
    several = re.split(r"\s*[,;|\n]\s*", _text(value))
    return list(filter(None, several if all(map(names_picture, several)) else [_text(value)]))


def captions_of(value: object) -> tuple[str, ...]:
    """Return the distinct captions in a cell, or in lists of cells, each on one line."""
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
    if is_web_address(name):
        return "a web address, whose photo has not been downloaded"
    return "no such file" if name else "no photo is named"

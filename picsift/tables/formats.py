"""A CSV, TSV, JSON Lines, JSON or COCO file becomes rows. Every value stays text."""

import csv
import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from picsift.errors import InputError
from picsift.tables.columns import USUAL, Columns, Layout, find_layout, no_layout, roles_found

MAX_TABLE_BYTES = 512 * 2**20
MAX_ROWS = 1_000_000
_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 50  # lines: titles, notes and Excel's "sep=;" may stand above it

Row = tuple[str, list[Any]]  # where it stands ("line 7"), and one value a column


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]
    layout: Layout
    rows: list[Row]

    def __post_init__(self) -> None:
        if len(self.rows) > MAX_ROWS:
            raise InputError(f"{self.path} has over {MAX_ROWS:,} rows: use a part of it.")


def read_table(path: Path, columns: Columns = USUAL) -> Table:
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{path} is a workbook: save it as CSV UTF-8.")
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path} is empty.")
    if suffix in (".json", ".jsonl", ".ndjson"):
        return table_of(path, list(_json_records(path, text)), columns)
    return _from_delimited(path, text.split("\n"), columns)


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise InputError(f"{path} is over {MAX_TABLE_BYTES >> 20} MB: use a part of it.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(
            f'{path} is not UTF-8 text: save it again as UTF-8 (in Excel, "CSV UTF-8").'
        ) from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def _from_delimited(path: Path, lines: list[str], columns: Columns) -> Table:
    """The header is the first line that names the columns, and it shows the delimiter."""
    seen = []
    for number, line in enumerate(islice(lines, _HEADER_WITHIN), start=1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True))
            header = _without_empty_end(cells)
            if layout := find_layout(header, columns):
                rows = list(_delimited_rows(path, lines, number, delimiter, header, layout))
                return Table(path, header, layout, rows)
            seen.append(header)
    likeliest = max(seen, key=lambda header: (roles_found(header, columns), len(header) > 1))
    raise no_layout(str(path), likeliest, columns)


def _delimited_rows(
    path: Path, lines: list[str], above: int, delimiter: str, header: list[str], layout: Layout
) -> Iterator[Row]:
    # Strict, or one stray quotation mark would silently swallow the rows below it.
    body = (line.rstrip(" ") + "\n" for line in lines[above:])
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = above + 1
    try:
        for row in reader:
            cells = _without_empty_end(row)
            if len(cells) > len(header):
                line = lines[number - 1]
                if len(header) > 2 or layout.photo != 0 or '"' in line:
                    raise InputError(
                        f"{path}, line {number} has {len(cells)} values for {len(header)} "
                        f"columns: put quotation marks around text that holds {delimiter!r}."
                    )
                cells = line.split(delimiter, 1)  # all that follows the photo is its caption
            if cells and cells != header:
                yield f"line {number}", cells + [""] * (len(header) - len(cells))
            number = above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {number} has a misplaced quotation mark ({error}): quote the whole "
            "value, and double the marks inside it."
        ) from None


def _without_empty_end(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _json_records(path: Path, text: str) -> Iterator[tuple[str, Any]]:
    """Each top-level value is a record, a list of records or a COCO document."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
    position, line = 0, 1
    while position < len(text):
        if text[position].isspace():
            line += text[position] == "\n"
            position += 1
            continue
        try:
            value, end = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {error.lineno} is not JSON: {error.msg}.") from None
        except RecursionError:
            raise InputError(f"{path}, line {line} is nested too deeply.") from None
        if isinstance(value, dict) and {"images", "annotations"} <= value.keys():
            yield from _coco_records(path, value)
        elif isinstance(value, list):
            yield from ((f"item {number}", item) for number, item in enumerate(value, start=1))
        else:
            yield f"line {line}", value
        line += text.count("\n", position, end)
        position = end


def _coco_records(path: Path, document: dict[str, Any]) -> list[tuple[str, Any]]:
    try:
        images = {image["id"]: image for image in document["images"]}
        return [
            (f"annotation {number}", images.get(note["image_id"], {"file_name": ""}) | note)
            for number, note in enumerate(document["annotations"], start=1)
        ]
    except (KeyError, TypeError):
        raise InputError(
            f"{path} is not COCO caption JSON: each image needs an 'id', and each annotation "
            "an 'image_id'."
        ) from None


def table_of(path: Path, records: list[tuple[str, Any]], columns: Columns) -> Table:
    for where, record in records:
        if not isinstance(record, dict):
            raise InputError(f'{path}, {where} is not like {{"file_name": …, "caption": …}}.')
    header = list(dict.fromkeys(key for _, record in records for key in record))
    layout = find_layout(header, columns)
    if layout is None:
        raise no_layout(str(path), header, columns)
    rows = [(where, [record.get(key) for key in header]) for where, record in records]
    return Table(path, header, layout, rows)

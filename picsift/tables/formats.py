"""Read a workbook, or a CSV, TSV, JSON Lines, JSON or COCO file, into a `Table`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from picsift.errors import InputError
from picsift.tables.columns import USUAL, Columns, NoColumn, find_layout, names_picture, roles_found
from picsift.tables.delimited import (
    DELIMITERS,
    lines_of,
    split_line,
    split_lines,
    without_empty_end,
)
from picsift.tables.json_records import json_records
from picsift.tables.table import Cells, Table
from picsift.tables.text import read_text
from picsift.tables.workbooks import WORKBOOK_SUFFIXES, read_sheets, row_name

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES, *JSON_SUFFIXES)
HEADER_WITHIN = 50  # lines: titles and notes may stand above it


def read_table(path: Path, columns: Columns = USUAL) -> Table:
    suffix = path.suffix.lower()
    if suffix == ".numbers":
        raise InputError(f"{path} is a Numbers file: export it to Excel or CSV.")
    if suffix in WORKBOOK_SUFFIXES:
        return _from_workbook(path, columns)
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path} is empty.")
    if suffix in JSON_SUFFIXES:
        return table_of(path, list(json_records(path, text)), columns)
    return _from_delimited(path, lines_of(text), columns)


def table_of(path: Path, records: list[tuple[str, Any]], columns: Columns) -> Table:
    """Build a table from JSON-like records, each given with its location in the file."""
    for where, record in records:
        if not isinstance(record, dict):
            raise InputError(f'{path}, {where} is not like {{"file_name": …, "caption": …}}.')
    header = list(dict.fromkeys(key for _, record in records for key in record))
    rows = [(where, [record.get(key) for key in header]) for where, record in records]
    return _table(path, header, rows, columns)


def _table(path: Path, header: list[str], rows: list[Cells], columns: Columns) -> Table:
    layout = find_layout(str(path), header, [cells for _, cells in rows], columns)
    return Table(path, header, layout, rows)


def _header_row(top: Sequence[list[str]], columns: Columns) -> tuple[tuple[int, int], int]:
    """Return a confidence for the header, and its index among a table's first rows."""
    first = next((at for at, row in enumerate(top) if any(map(names_picture, row))), len(top))
    roles = [roles_found(row, columns) for row in top[: first or 1]]
    widths = [sum(map(bool, row)) for row in top]
    # Without the usual names, it is the first of the widest rows above the first picture.
    at = next((at for at, found in enumerate(roles) if all(found)), None)
    if at is None:
        at = max(range(len(roles)), key=lambda at: (widths[at] > 1, roles[at], widths[at]))
    return (sum(roles[at]), widths[at]), at


def _from_workbook(path: Path, columns: Columns) -> Table:
    """Read and join all sheets that name photos, since a shop may keep one for each season."""
    parts, refusals = [], []
    for sheet, grid in read_sheets(path).items():
        confidence, at = _header_row(grid[:HEADER_WITHIN], columns)
        rows = [(row_name(sheet, number), row) for number, row in enumerate(grid, start=1)]
        try:
            part = _from_cells(path, grid[at], rows[at + 1 :], columns)
            parts.append(replace(part, sheets={sheet: range(at + 1, len(grid) + 1)}))
        except NoColumn as error:
            refusals.append((confidence, error))
    if not parts:
        raise max(refusals, key=lambda r: r[0])[1] if refusals else InputError(f"{path} is empty.")
    if len(parts) == 1:
        return parts[0]
    records = [
        (where, dict(zip(part.header, cells, strict=True)))
        for part in parts
        for where, cells in part.rows
    ]
    sheets = {sheet: numbers for part in parts for sheet, numbers in part.sheets.items()}
    return replace(table_of(path, records, columns), sheets=sheets)


def _from_delimited(path: Path, lines: list[str], columns: Columns) -> Table:
    """Read CSV-like lines, with the delimiter that gives the most convincing header."""
    tops = {
        d: [split_line(line[:100_000], d) for line in lines[:HEADER_WITHIN]] for d in DELIMITERS
    }
    found = {delimiter: _header_row(top, columns) for delimiter, top in tops.items()}
    delimiter = max(found, key=lambda delimiter: found[delimiter][0])
    at = found[delimiter][1]
    split = split_lines(lines, delimiter, len(tops[delimiter][at]), at)
    _, header = next(split)
    rows, joined = [], []
    for number, cells in split:
        if (count := len(without_empty_end(cells))) > len(header):
            line = lines[number - 1]
            if not (delimiter == "," and _is_prose(line, header, columns)):
                raise InputError(
                    f"{path}, line {number} has {count} values for {len(header)} "
                    f"columns: put quotation marks around text that holds {delimiter!r}."
                )
            cells = [cell.strip() for cell in line.split(",", 1)]
            joined.append(number)
        rows.append((f"line {number}", cells))
    table = replace(_from_cells(path, header, rows, columns), delimiter=delimiter)
    if not joined:
        return table
    lines_joined = f"line {joined[0]}" + (f" and {len(joined) - 1:,} more" if joined[1:] else "")
    note = f"{path}, {lines_joined}: all that follows the first comma was read as one text."
    return replace(table, notes=(note,))


def _is_prose(line: str, header: list[str], columns: Columns) -> bool:
    """Return whether a line's extra commas belong to a caption, in a typed two-column table."""
    spaced = all(piece.startswith(" ") for piece in line.split(",")[2:])
    return len(header) == 2 and roles_found(header[1:], columns)[1] and spaced and '"' not in line


def _from_cells(path: Path, header: list[str], rows: list[Cells], columns: Columns) -> Table:
    """Build a table, dropping blank rows, repeats of the header and blank columns at the right."""
    header = without_empty_end(header)
    rows = [(where, without_empty_end(cells)) for where, cells in rows]
    rows = [(where, cells) for where, cells in rows if cells and cells != header]
    width = max(len(header), max((len(cells) for _, cells in rows), default=0))
    names: list[str] = []
    for at, name in enumerate(header + [""] * (width - len(header)), start=1):
        name = " ".join(name.split()) or f"column {at}"
        names.append(f"{name} ({at})" if name in names else name)
    padded = [(where, cells + [""] * (width - len(cells))) for where, cells in rows]
    return _table(path, names, padded, columns)

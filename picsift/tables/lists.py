"""Read a list of labels from a text file with one on each line, or from a spreadsheet."""

from collections.abc import Iterable
from pathlib import Path

from picsift.errors import InputError
from picsift.tables.columns import plain
from picsift.tables.delimited import lines_of, split_line, split_lines
from picsift.tables.formats import HEADER_WITHIN
from picsift.tables.rows import captions_of
from picsift.tables.text import read_text
from picsift.tables.workbooks import WORKBOOK_SUFFIXES, read_sheets, row_name

MAX_LIST_BYTES = 10 << 20
MAX_LIST_CELLS = 2_500_000  # for a workbook, whose bytes may be mostly the formats of empty cells
_NAMES = (
    *("label", "labels", "labelname", "class", "classes", "classname", "classnames", "category"),
    *("categories", "categoryname", "name", "names", "displayname", "tags", "keyword", "keywords"),
)
_PROMPTS = ("prompt", "prompts", "description")

_Grid = list[tuple[str, list[str]]]


def read_list(path: Path) -> list[str]:
    """Return the file's labels as lines like "name" or "name | prompt | prompt"."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        grids = [
            [(row_name(sheet, number), row) for number, row in enumerate(rows, start=1)]
            for sheet, rows in read_sheets(path, MAX_LIST_CELLS).items()
        ]
        return _label_lines(path, grids, grids[0] if grids else [])
    lines = lines_of(read_text(path, MAX_LIST_BYTES))
    by_delimiter = {delimiter: _grid(lines, delimiter) for delimiter in ",;\t"}
    # The delimiter of a spreadsheet is in every line. A comma and a space are part of a label.
    filled = [line for line in lines if line.strip()]
    is_table = path.suffix.lower() in (".csv", ".tsv")
    shared = [
        delimiter
        for delimiter, grid in by_delimiter.items()
        if all(len(cells) > 1 for _, cells in grid if any(cells))
        and not any(f"{delimiter} " in line and '"' not in line for line in filled)
        and (is_table or delimiter == "\t" or any(line.endswith(delimiter) for line in filled))
    ]

    alone = [(where, ["".join(cells).strip(",;\t ")]) for where, cells in _grid(lines, "\0")]
    tables = [grid for grid in by_delimiter.values() if _header_index(grid, wide=True) is not None]
    return _label_lines(path, [*tables, alone], by_delimiter[shared[0]] if shared else alone)


def _grid(lines: list[str], delimiter: str) -> _Grid:
    width = len(split_line(lines[0], delimiter))
    return [(f"line {number}", cells) for number, cells in split_lines(lines, delimiter, width)]


def _header_index(grid: _Grid, *, wide: bool = False) -> int | None:
    """Return the index of the header row, if any. A "label" in mid-list is not a header."""
    rows = [cells for _, cells in grid[:HEADER_WITHIN]]
    first = next((at for at, cells in enumerate(rows) if any(cells)), 0)
    for at, cells in enumerate(rows):
        filled, above = sum(map(bool, cells)), [sum(map(bool, row)) for row in rows[:at]]
        under_title = max(above, default=0) < filled or (0 in above[-1:] and sum(above) <= 3)
        under_title |= all(row[0].startswith("#") for row in rows[:at] if any(row))
        names = any(plain(cell) in _NAMES for cell in cells)
        below = [row for row in rows[at + 1 :] if any(row)]
        aligned = len(cells) > 1 and 2 * sum(len(row) > 1 for row in below) >= len(below)
        if names and (at == first or under_title) and (aligned or not wide):
            return at
    return None


def _label_lines(path: Path, grids: Iterable[_Grid], unheaded: _Grid) -> list[str]:
    """Return the label lines of the first of `grids` that has a header, or else of `unheaded`."""
    for grid in grids:
        if (at := _header_index(grid)) is not None:
            header = grid[at][1]
            names = [plain(cell).rstrip("0123456789") for cell in header]
            label = min((_NAMES.index(name), i) for i, name in enumerate(names) if name in _NAMES)
            columns = [label[1], *(i for i, name in enumerate(names) if name in _PROMPTS)]
            rows = (cells for _, cells in grid[at + 1 :] if cells != header)
            return [_line(cells[i] for i in columns if i < len(cells)) for cells in rows]
    return _lines_without_header(path, unheaded)


def _lines_without_header(path: Path, grid: _Grid) -> list[str]:
    rows = [(where, list(filter(None, cells))) for where, cells in grid if any(cells)]
    if len(rows) == 1:
        return rows[0][1]  # the labels are in one row
    if all(len(cells) == 2 and cells[0].isdigit() for _, cells in rows):
        return [cells[1] for _, cells in rows]  # numbered
    for where, cells in rows:
        if len(cells) > 1:
            raise InputError(
                f"{path}, {where} has {len(cells)} values: head the columns “label” and “prompt”, "
                "or keep one label a row."
            )
    return [_line(cells) for _, cells in rows]


def _line(cells: Iterable[str]) -> str:
    return " | ".join("".join(captions_of(cell)) for cell in cells).removesuffix(" | ")

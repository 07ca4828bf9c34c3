"""Read Excel and OpenDocument workbooks as cells of text."""

import io
import zipfile
from datetime import datetime, time
from pathlib import Path
from typing import Any

from picsift.errors import InputError
from picsift.tables.text import MAX_TABLE_BYTES, read_bytes

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_CELLS = 20_000_000  # per sheet, counting the empty cells above and left of the last one


def read_sheets(path: Path, max_cells: int = MAX_CELLS) -> dict[str, list[list[str]]]:
    """Return the rows of each visible, non-empty sheet, starting from cell A1."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    data = io.BytesIO(read_bytes(path))
    try:
        if zipfile.is_zipfile(data) and _unpacked_size(data) > MAX_TABLE_BYTES:
            raise InputError(
                f"{path} holds more than {MAX_TABLE_BYTES >> 20} MB: delete its empty rows and "
                "columns, whose formats count too, or use a part of it."
            )
        data.seek(0)
        with CalamineWorkbook.from_filelike(data) as book:
            sheets = {
                sheet.name: _grid(path, book, sheet.name, max_cells)
                for sheet in book.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
            }
    except (CalamineError, zipfile.BadZipFile):
        raise InputError(
            f"{path} cannot be read as a workbook: it is damaged, or has a password."
        ) from None
    return {name: rows for name, rows in sheets.items() if rows}


def is_xlsx(path: Path) -> bool:
    """Return whether a file is in Excel's XML format, whatever its name says."""
    return zipfile.is_zipfile(path) and zipfile.Path(path, "xl/workbook.xml").exists()


def row_name(sheet: str, number: int) -> str:
    return f"row {number} of sheet {sheet!r}"


def _grid(path: Path, book: Any, name: str, max_cells: int) -> list[list[str]]:
    merges = path.suffix.lower() != ".ods"  # whose merged cells calamine does not report
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    height, width = (last + 1 for last in sheet.end or (0, 0))
    if height * width > max_cells:
        raise InputError(
            f"{path}, sheet {sheet.name!r} reaches to row {height:,} and column {width:,}, which "
            f"is over {max_cells:,} cells: clear stray cells, or use a part of it."
        )
    values = sheet.to_python(skip_empty_area=False)
    while values and values[-1].count("") == width:  # formulas may be filled down to the last row
        values.pop()
    rows = [list(map(_text, row)) for row in values]
    # A cell that is merged down several rows, such as a product's name, is copied into each.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else ():
        for row in rows[top + 1 : bottom + 1] if left < width else ():
            row[left] = rows[top][left]
    return rows


def _unpacked_size(data: io.BytesIO) -> int:
    with zipfile.ZipFile(data) as archive:
        return sum(part.file_size for part in archive.infolist() if "media/" not in part.filename)


def _text(value: object) -> str:
    """Return a cell's text without its number format: a code is 1042, not 1042.0."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value).strip()

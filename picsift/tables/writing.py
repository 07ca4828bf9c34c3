"""Write a copy of a user's table, with more columns at its right."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from itertools import chain, count

from picsift.errors import InputError
from picsift.tables.formats import JSON_SUFFIXES
from picsift.tables.table import Table
from picsift.tables.workbooks import WORKBOOK_SUFFIXES, is_xlsx, row_name

_FORMULA = re.compile(r"(^|[;\t\r\n])(?=\s*[=+\-@])")
_NUMBER = re.compile(r"[+-]?[\d.,]+")

Added = Mapping[str, Sequence[str | float]]  # the new cells of each row, by the row's location


def escape_formula(cell: str) -> str:
    """Escape a cell with an apostrophe, so that a spreadsheet cannot run it as a formula.

    Text after a semicolon is escaped too, since in some locales a semicolon starts a new cell.
    """
    return cell if _NUMBER.fullmatch(cell) else _FORMULA.sub(r"\1'", cell)


def with_columns(table: Table, names: Sequence[str], added: Added, suffix: str) -> bytes:
    """Return a file of type `suffix` with the columns added. A workbook keeps its formatting."""
    taken = {name.casefold() for name in table.header}
    names = [_unused_name(name, taken) for name in names]
    if suffix.lower() == ".xlsx":
        write = _extended_workbook if is_xlsx(table.path) else _new_workbook
        return write(table, names, added)
    if suffix.lower() not in (".csv", ".tsv"):
        raise InputError("The copy of a table is named .xlsx, .csv or .tsv.")
    delimiter = "\t" if suffix.lower() == ".tsv" else ";" if table.delimiter == ";" else ","
    # The user's CSV cells stay as they are, but text from a workbook or JSON must be escaped.
    typed = table.path.suffix.lower() in (*WORKBOOK_SUFFIXES, *JSON_SUFFIXES)
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    for cells, new in _rows(table, names, added):
        # Where semicolons separate the cells, the comma is the decimal mark.
        mark = "," if delimiter == ";" else "."
        shown = [
            escape_formula(n) if isinstance(n, str) else str(n).replace(".", mark) for n in new
        ]
        writer.writerow([*(map(escape_formula, cells) if typed else cells), *shown])
    return text.getvalue().encode("utf-8-sig", "replace")  # the BOM makes Excel read UTF-8


def _unused_name(name: str, taken: set[str]) -> str:
    numbered = (f"{name} (picsift {number})" for number in count(2))
    choices = chain([name, f"{name} (picsift)"], numbered)
    return next(choice for choice in choices if choice.casefold() not in taken)


def _rows(
    table: Table, names: Sequence[str], added: Added
) -> list[tuple[list[str], Sequence[str | float]]]:
    blank = [""] * len(names)
    rows = [(list(map(_text, cells)), added.get(where, blank)) for where, cells in table.rows]
    return [(table.header, names), *rows]


def _text(cell: object) -> str:
    return " | ".join(map(_text, cell)) if isinstance(cell, list) else str(cell or "")


def _extended_workbook(table: Table, names: Sequence[str], added: Added) -> bytes:
    from picsift.tables.xlsx_columns import with_new_cells

    sheets = {
        sheet: {header: names} | {row: added.get(row_name(sheet, row), ()) for row in rows}
        for sheet, (header, *rows) in table.sheets.items()
    }
    return with_new_cells(table.path, sheets)


def _new_workbook(table: Table, names: Sequence[str], added: Added) -> bytes:
    from openpyxl import Workbook

    from picsift.tables.xlsx_columns import storable

    book, content = Workbook(), io.BytesIO()
    for row, (cells, new) in enumerate(_rows(table, names, added), start=1):
        for column, value in enumerate([*cells, *new], start=1):
            if not isinstance(value, str):
                book.active.cell(row, column, value)
            elif value:
                book.active.cell(row, column, storable(value)).data_type = "s"  # never a formula
    book.save(content)
    return content.getvalue()

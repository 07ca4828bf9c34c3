"""Add columns to an Excel workbook by editing its sheets' XML (ECMA-376, part 1, 18.3).

Everything else is copied byte for byte. A library that loads the workbook would make an object of
every formatted empty cell, of which there can be millions, and would drop what it does not know.
"""

import io
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

from defusedxml import ElementTree
from openpyxl.utils import column_index_from_string, get_column_letter
from openpyxl.xml.constants import MAX_COLUMN, XLSM, XLSX

from picsift.errors import InputError
from picsift.tables import xlsx_ranges
from picsift.tables.xlsx_ranges import NewColumns

NewCells = Mapping[int, Sequence[str | float]]  # by row number, the header first
_Span = tuple[int, int]
_Row = tuple[int, re.Match[bytes], int]

_BOOK = "xl/workbook.xml"
# Some programs give every tag a namespace prefix, and some leave out the positions.
_ROW = re.compile(rb"""<(?P<prefix>\w+:|)row\b(?:[^>]*?\sr=["'](?P<number>\d+))?[^>]*>""")
_CELL = re.compile(
    rb"""<(?:\w+:)?c\b(?:[^>]*?\sr=["'](?P<column>[A-Z]+))?[^>]*>(?:\s*</(?:\w+:)?c>)?"""
)
_UP_TO_LAST_VALUE = re.compile(rb".*<(?:\w+:)?(?:v|f|is)\b", re.DOTALL)
_STYLE = re.compile(rb"""\ss=["']\d+["']""")
_SPANS = re.compile(rb"""\sspans=["'][^"']*["']""")
_LAST_USED_COLUMN = re.compile(rb"""<(?:\w+:)?dimension\s+ref=["']\w+:([A-Z]+)""")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MACRO_ENTRY = re.compile(rb"<[^<>]*vbaProject[^<>]*/>")


def with_new_cells(path: Path, sheets: Mapping[str, NewCells]) -> bytes:
    """Return the workbook as .xlsx, with each sheet's new cells to the right of its values."""
    content = io.BytesIO()
    # The lowest level is several times quicker, and Excel itself uses no higher one.
    with ZipFile(path) as source, ZipFile(content, "w", ZIP_DEFLATED, compresslevel=1) as copy:
        edited = _edited_parts(source, sheets)
        for name in source.namelist():
            if "vbaProject" in name:  # Excel refuses an .xlsx with macros
                continue
            data = edited.pop(name, None) or source.read(name)
            if name == "[Content_Types].xml" or name.endswith(".rels"):
                data = _MACRO_ENTRY.sub(b"", data).replace(XLSM.encode(), XLSX.encode())
            copy.writestr(name, data)
    return content.getvalue()


def storable(text: str) -> str:
    """Replace the characters that a workbook cannot hold."""
    return _NOT_IN_XML.sub(" ", text)


def _sheet_parts(archive: ZipFile) -> dict[str, str]:
    """Return the name in the archive of each sheet's XML."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target") for link in links}
    book = ElementTree.fromstring(archive.read(_BOOK))
    return {
        sheet.get("name"): posixpath.join("xl", targets[value]).lstrip("/")
        for sheet in book.iterfind("{*}sheets/{*}sheet")
        for attribute, value in sheet.items()
        if attribute.endswith("}id")
    }


def _edited_parts(archive: ZipFile, sheets: Mapping[str, NewCells]) -> dict[str, bytes]:
    """Return the new XML of the sheets, their tables and the workbook, by name in the archive."""
    names = {name.lower(): name for name in archive.namelist()}  # their case does not count
    edited = {_BOOK: archive.read(_BOOK)}
    for index, (sheet, part) in enumerate(_sheet_parts(archive).items()):
        if sheet not in sheets:
            continue
        name, new = names[part.lower()], sheets[sheet]
        xml = archive.read(name)
        rows = list(_rows(xml, up_to=max(new)))
        columns = _free_columns(xml, rows, new)
        edited[name] = _spliced(xml, _edits(xml, rows, new, columns))
        edited[_BOOK] = xlsx_ranges.with_wider_filter_name(edited[_BOOK], index, columns)
        for table in _table_parts(archive, names, name):
            edited[table] = xlsx_ranges.with_wider_table(archive.read(table), columns)
    return edited


def _table_parts(archive: ZipFile, names: Mapping[str, str], sheet: str) -> Iterator[str]:
    folder, file = posixpath.split(sheet)
    if links := names.get(f"{folder}/_rels/{file}.rels".lower()):
        for link in ElementTree.fromstring(archive.read(links)):
            target = posixpath.normpath(posixpath.join(folder, link.get("Target"))).lstrip("/")
            if link.get("Type").endswith("/table") and target.lower() in names:
                yield names[target.lower()]


def _free_columns(xml: bytes, rows: Sequence[_Row], new: NewCells) -> NewColumns:
    """Return the first columns to the right of all values, and of the table's merged cells."""
    header = min(new)
    filled = max(_last_filled_column(xml, tag.end(), end) for _, tag, end in rows)
    merged = xlsx_ranges.last_merged_column(xml[_rows_end(xml) :], header, max(new))
    names = [storable(str(name)) for name in new[header]]
    columns = NewColumns(max(filled, merged) + 1, header, names)
    if columns.last > MAX_COLUMN:
        raise InputError("The workbook has no free columns: clear the stray cells at its right.")
    return columns


def _edits(
    xml: bytes, rows: Sequence[_Row], new: NewCells, columns: NewColumns
) -> Iterator[tuple[_Span, bytes]]:
    """Yield, in order, each span of a sheet's XML that changes, and what takes its place."""
    start = rows[0][1].start()
    head = xlsx_ranges.with_columns_shown(xml[:start], columns)
    used = _LAST_USED_COLUMN.search(head)
    if used and column_index_from_string(used[1].decode()) < columns.last:
        head = (
            head[: used.start(1)] + get_column_letter(columns.last).encode() + head[used.end(1) :]
        )
    yield (0, start), head

    for number, tag, end in rows:
        if not new.get(number):
            continue
        yield tag.span(), _SPANS.sub(b"", tag[0])  # an optional hint of the columns in use
        cells = _cells(xml, tag.end(), end)
        at, cell = next(cells)
        for column, value in enumerate(new[number], start=columns.first):
            while at < column:
                at, cell = next(cells)
            # A new cell replaces an empty one and keeps its format, or goes before the next cell.
            span = cell if at == column else (cell[0], cell[0])
            style = b"".join(_STYLE.findall(xml, *span))
            position = f"{get_column_letter(column)}{number}"
            yield span, _cell_xml(tag["prefix"].decode(), position, style.decode(), value)

    end = _rows_end(xml)
    yield (end, len(xml)), xlsx_ranges.with_wider_ranges(xml[end:], columns)


def _rows_end(xml: bytes) -> int:
    """Return where the part after the rows begins, without reading the millions of rows."""
    return xml.rindex(b"sheetData>")


def _rows(xml: bytes, *, up_to: int) -> Iterator[_Row]:
    """Yield the number, the start tag and the end of the content of each row that has cells."""
    number = end = 0
    while number < up_to and (tag := _ROW.search(xml, end)):
        number, end = int(tag["number"] or number + 1), tag.end()
        if not tag[0].endswith(b"/>"):
            end = xml.index(b"</%brow>" % tag["prefix"], end)
            yield number, tag, end


def _cells(xml: bytes, start: int, end: int) -> Iterator[tuple[int, _Span]]:
    """Yield each cell's column and span, and then the row's end as a cell past the last column.

    The span of a cell with a value covers only its start tag.
    """
    column = 0
    for cell in _CELL.finditer(xml, start, end):
        letters = cell["column"]
        column = column_index_from_string(letters.decode()) if letters else column + 1
        yield column, cell.span()
    yield MAX_COLUMN + 1, (end, end)


def _last_filled_column(xml: bytes, start: int, end: int) -> int:
    """Return the column of a row's last value or formula, or 0."""
    filled = _UP_TO_LAST_VALUE.match(xml, start, end)
    return [*_cells(xml, start, filled.end())][-2][0] if filled else 0


def _cell_xml(prefix: str, position: str, style: str, value: str | float) -> bytes:
    """Return a cell. Text is stored as an inline string, which is never run as a formula."""
    if isinstance(value, str):
        text = f'<{prefix}t xml:space="preserve">{escape(storable(value))}</{prefix}t>'
        kind, content = "inlineStr", f"<{prefix}is>{text}</{prefix}is>"
    else:
        kind, content = "n", f"<{prefix}v>{value}</{prefix}v>"
    cell = f'<{prefix}c r="{position}"{style} t="{kind}">{content}</{prefix}c>'
    return cell.encode(errors="replace")


def _spliced(xml: bytes, edits: Iterator[tuple[_Span, bytes]]) -> bytes:
    original, position = memoryview(xml), 0
    pieces: list[bytes | memoryview] = []
    for (start, end), replacement in edits:
        pieces += original[position:start], replacement
        position = end
    return b"".join([*pieces, original[position:]])

"""Adjust a sheet's ranges to its new columns (ECMA-376, part 1, 18.3 and 18.5).

Excel sorts only the columns of a table or filter, so labels beside one would end up in the wrong
rows.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from xml.sax.saxutils import quoteattr

from openpyxl.utils import column_index_from_string, get_column_letter

_RANGE = rb"""\b[^>]*?\sref=["'][A-Z]+(?P<top>\d+):(?P<right>[A-Z]+)(?P<bottom>\d+)"""
_MERGED = re.compile(rb"<(?:\w+:)?mergeCell" + _RANGE)
_SORTABLE = re.compile(rb"<(?:\w+:)?(?:table|autoFilter)" + _RANGE)
_COLUMNS = re.compile(rb"<(?P<prefix>\w+:|)col\s[^>]*/>")
_HIDDEN = re.compile(rb"""\shidden=["'](?:1|true)""")
_LIMIT = re.compile(rb"""\s(min|max)=["'](\d+)["']""")
_TABLE_COLUMN_ID = re.compile(rb"""<(?:\w+:)?tableColumn\b[^>]*?\sid=["'](\d+)""")
_TABLE_COLUMNS = re.compile(
    rb"<(?P<prefix>\w+:|)tableColumns\b[^>]*>(?P<each>.*)(?=</\1tableColumns>)", re.DOTALL
)
# The columns of such a table come from a query, or have no header cells.
_FIXED_TABLE = re.compile(rb"""\s(?:tableType=["'](?!worksheet)|headerRowCount=["']0)""")


@dataclass(frozen=True)
class NewColumns:
    """The columns from number `first` on, whose `names` are in the row `header`."""

    first: int
    header: int
    names: Sequence[str]

    @property
    def last(self) -> int:
        return self.first + len(self.names) - 1


def last_merged_column(xml: bytes, top: int, bottom: int) -> int:
    """Return the last column that merged cells cover in these rows, or 0."""
    merged = [
        m for m in _MERGED.finditer(xml) if int(m["top"]) <= bottom and int(m["bottom"]) >= top
    ]
    return max(map(_right_column, merged), default=0)


def with_columns_shown(xml: bytes, new: NewColumns) -> bytes:
    """Unhide the new columns, since people often hide all those that they do not use."""

    def split(element: re.Match[bytes]) -> bytes:
        limits = {name: int(number) for name, number in _LIMIT.findall(element[0])}
        low, high = limits[b"min"], limits[b"max"]
        if not _HIDDEN.search(element[0]) or high < new.first or low > new.last:
            return element[0]
        hidden = _LIMIT.sub(b"", element[0])
        shown = b'<%bcol width="12" customWidth="1"/>' % element["prefix"]
        pieces = [
            (hidden, low, new.first - 1),
            (shown, max(low, new.first), min(high, new.last)),
            (hidden, new.last + 1, high),
        ]
        return b"".join(
            b'%b min="%d" max="%d"/>' % (tag.removesuffix(b"/>"), start, end)
            for tag, start, end in pieces
            if start <= end
        )

    return _COLUMNS.sub(split, xml)


def with_wider_ranges(xml: bytes, new: NewColumns) -> bytes:
    """Extend each filter or table that starts at the header and ends next to the new columns."""
    return _SORTABLE.sub(partial(_widened, new), xml)


def with_wider_filter_name(book: bytes, sheet_index: int, new: NewColumns) -> bytes:
    """Extend the hidden name in which the workbook repeats the range of a sheet's filter."""
    pattern = (
        rb"""<(?=[^>]*\slocalSheetId=["']%d["'])[^>]*_xlnm._FilterDatabase[^>]*>"""
        rb"[^<]*\$(?P<top>\d+):\$(?P<right>[A-Z]+)"
    )
    return re.sub(pattern % sheet_index, partial(_widened, new), book)


def with_wider_table(xml: bytes, new: NewColumns) -> bytes:
    """Return a table's XML with the new columns, if they are next to it."""
    wider = with_wider_ranges(xml, new)
    columns = _TABLE_COLUMNS.search(wider)
    if wider == xml or not columns or _FIXED_TABLE.search(xml):
        return xml
    ids, prefix = list(map(int, _TABLE_COLUMN_ID.findall(xml))), columns["prefix"].decode()
    start = f'<{prefix}tableColumns count="{len(ids) + len(new.names)}">'
    added = "".join(
        f'<{prefix}tableColumn id="{number}" name={quoteattr(name)}/>'
        for number, name in enumerate(new.names, start=max(ids) + 1)
    )
    pieces = start.encode(), columns["each"], added.encode(errors="replace")
    return b"".join([wider[: columns.start()], *pieces, wider[columns.end() :]])


def _widened(new: NewColumns, found: re.Match[bytes]) -> bytes:
    if int(found["top"]) != new.header or not new.first - 1 <= _right_column(found) < new.last:
        return found[0]
    start, end = (at - found.start() for at in found.span("right"))
    letters: str = get_column_letter(new.last)
    return found[0][:start] + letters.encode() + found[0][end:]


def _right_column(found: re.Match[bytes]) -> int:
    return int(column_index_from_string(found["right"].decode()))

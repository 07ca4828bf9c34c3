"""Read users' tables and lists, as spreadsheets save them and people type them."""

from picsift.tables.columns import CAPTIONS, LABELS, PHOTOS, Columns, NoColumn
from picsift.tables.details import FileDetails, LocatedTable, TableReading
from picsift.tables.formats import TABLE_SUFFIXES, read_table, table_of
from picsift.tables.lists import read_list
from picsift.tables.rows import (
    TableRow,
    captions_of,
    cells_of,
    entries_of,
    is_caption_table,
    table_in,
)
from picsift.tables.table import MAX_ROWS, Table
from picsift.tables.text import read_text

__all__ = [
    "CAPTIONS",
    "LABELS",
    "MAX_ROWS",
    "PHOTOS",
    "TABLE_SUFFIXES",
    "Columns",
    "FileDetails",
    "LocatedTable",
    "NoColumn",
    "Table",
    "TableReading",
    "TableRow",
    "captions_of",
    "cells_of",
    "entries_of",
    "is_caption_table",
    "read_list",
    "read_table",
    "read_text",
    "table_in",
    "table_of",
]

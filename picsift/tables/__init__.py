"""Users' caption tables, as spreadsheets save them and people type them."""

from picsift.tables.captions import (
    Entry,
    captions_in,
    captions_of,
    entries_of,
    is_caption_table,
    table_in,
)
from picsift.tables.columns import Columns, Layout
from picsift.tables.formats import Table, read_table, read_text

__all__ = [
    "Columns",
    "Entry",
    "Layout",
    "Table",
    "captions_in",
    "captions_of",
    "entries_of",
    "is_caption_table",
    "read_table",
    "read_text",
    "table_in",
]

"""Users' caption tables, as spreadsheets save them and people type them."""

from picsift.tables.captions import (
    Entry,
    captions_in,
    captions_of,
    entries_of,
    is_caption_table,
    table_in,
)
from picsift.tables.columns import CAPTIONS, LABELS, PHOTOS, Columns, Layout, NoColumn
from picsift.tables.formats import MAX_ROWS, Table, read_table, read_text, table_of

__all__ = [
    "CAPTIONS",
    "LABELS",
    "MAX_ROWS",
    "PHOTOS",
    "Columns",
    "Entry",
    "Layout",
    "NoColumn",
    "Table",
    "captions_in",
    "captions_of",
    "entries_of",
    "is_caption_table",
    "read_table",
    "read_text",
    "table_in",
    "table_of",
]

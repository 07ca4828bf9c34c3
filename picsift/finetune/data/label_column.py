"""The labels that a table gives its photos beside their captions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from picsift.tables import Columns, NoColumn, Table, TableRow, captions_of
from picsift.tables.columns import find_layout, plain

# A `group` or `identity` column holds codes, which mean nothing to a text tower.
WORD_LABELS = ("label", "labels", "class", "classname", "category")


def with_labels(table: Table, entries: Sequence[TableRow], column: str | None) -> list[TableRow]:
    """The table's `entries`, with the labels in the named column or else in a usual one."""
    wanted = Columns(photo=table.header[table.layout.photo], caption=column, usual=WORD_LABELS)
    rows = [cells for _, cells in table.rows]
    try:
        positions = find_layout(str(table.path), table.header, rows, wanted).captions
    except NoColumn:
        if column:
            raise
        return list(entries)
    if positions == table.layout.captions:
        return list(entries)
    labels = {where: _word_labels([cells[at] for at in positions]) for where, cells in table.rows}
    return [replace(entry, labels=labels[entry.where]) for entry in entries]


def labels_among(cells: Mapping[str, list[str]], captions: Sequence[str]) -> tuple[str, ...]:
    """The labels in a photo's cells, which are given by the names of their columns."""
    by_name = {plain(name): values for name, values in cells.items()}
    values = next((by_name[name] for name in WORD_LABELS if name in by_name), [])
    return tuple(label for label in _word_labels(values) if label not in captions)


def _word_labels(cells: Iterable[object]) -> tuple[str, ...]:
    """The labels in some cells, without class numbers."""
    return tuple(label for label in captions_of(list(cells)) if any(map(str.isalpha, label)))

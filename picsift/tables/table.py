"""The `Table` record that every file format is read into. Every value stays text."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from picsift.errors import InputError
from picsift.tables.columns import Layout

MAX_ROWS = 1_000_000

Cells = tuple[str, list[Any]]  # a row's location ("line 7"), and one value for each column


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]
    layout: Layout
    rows: list[Cells]
    notes: tuple[str, ...] = ()  # how doubtful rows were read
    delimiter: str = ","
    # The numbers of the table's rows on each sheet of a workbook, beginning with the header's.
    sheets: dict[str, range] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if len(self.rows) > MAX_ROWS:
            raise InputError(f"{self.path} has over {MAX_ROWS:,} rows: use a part of it.")

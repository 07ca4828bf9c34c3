"""A table, whatever file it came from. Every value stays text."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from picsift.errors import InputError
from picsift.tables.columns import Layout

MAX_ROWS = 1_000_000

Cells = tuple[str, list[Any]]  # where a row stands ("line 7"), and one value a column


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]
    layout: Layout
    rows: list[Cells]
    notes: tuple[str, ...] = ()  # how doubtful rows were read
    delimiter: str = ","
    headed_at: tuple[str, ...] = ()  # where the header stands, on each sheet of a workbook

    def __post_init__(self) -> None:
        if len(self.rows) > MAX_ROWS:
            raise InputError(f"{self.path} has over {MAX_ROWS:,} rows: use a part of it.")

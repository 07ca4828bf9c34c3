"""Lines of CSV or TSV become cells, though their writer may not have quoted them."""

import csv
import re
from collections.abc import Iterator, Sequence
from functools import cache

from picsift.tables.columns import names_picture

DELIMITERS = ",;\t|"


def lines_of(text: str) -> list[str]:
    """With Excel's "sep=;" and the fences of pasted Markdown left blank."""
    return re.sub(r"(?m)^(sep=.|```\w*)$", "", text).split("\n")


def split_line(line: str, delimiter: str) -> list[str]:
    """A quotation mark is text, unless a pair of them encloses a whole cell."""
    cells = _cell(delimiter).findall(line + delimiter)
    return [(quoted.replace('""', '"') or bare).strip() for quoted, bare in cells]


def split_lines(
    lines: Sequence[str], delimiter: str, width: int, start: int = 0
) -> Iterator[tuple[int, list[str]]]:
    """Each row from `start` on, with its line's number. `width` is the header's."""
    while start < len(lines):
        rest = (lines[at].rstrip(" ") + "\n" for at in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        above = start
        try:
            for cells in reader:
                end = above + reader.line_num
                if _joined_by_chance(lines[start:end], delimiter, width):
                    break
                yield start + 1, [cell.strip() for cell in cells]
                start = end
        except csv.Error:
            pass
        if start < len(lines):  # the reader stopped at a stray mark in this line
            yield start + 1, split_line(lines[start], delimiter)
            start += 1


def without_empty_end(cells: Sequence[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return list(cells[:end])


def _joined_by_chance(lines: Sequence[str], delimiter: str, width: int) -> bool:
    """Whether a mark that opens one row's text met a mark that ends another's, as 27" does."""
    if len(lines) == 1:
        return False
    rows = [split_line(line, delimiter) for line in lines if line.strip()]
    whole = len(rows) > 1 and all(len(row) == width for row in rows)
    if whole and (delimiter == "\t" or width > 2):
        return True
    places = (at for at, cell in enumerate(rows[0]) if names_picture(cell))
    return any(names_picture(row[at]) for at in places for row in rows[1:] if at < len(row))


@cache
def _cell(delimiter: str) -> re.Pattern[str]:
    mark = re.escape(delimiter)
    return re.compile(f'(?: *+"((?:[^"]|"")*+)" *+|([^{mark}]*+)){mark}')

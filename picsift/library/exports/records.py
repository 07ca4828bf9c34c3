"""Labels as CSV and JSON."""

import csv
import io
import json
import re
from collections.abc import Iterable

from picsift.library.labelling import Labelled


def as_record(photo: Labelled) -> dict[str, object]:
    return {
        "path": str(photo.path),
        "label": photo.label,
        "score": photo.score,
        "labels": list(photo.labels),
        "top": [{"label": label, "score": score} for label, score in photo.top],
        "confirmed": photo.confirmed,
    }


def as_json(photos: Iterable[Labelled]) -> str:
    return json.dumps([as_record(photo) for photo in photos], indent=1) + "\n"


def as_csv(photos: Iterable[Labelled], *, multi: bool) -> str:
    """Columns path, label and score; with `multi` also labels, joined by "|"."""
    text = io.StringIO()
    writer = csv.writer(text)
    width = 4 if multi else 3
    writer.writerow(["path", "label", "score", "labels"][:width])
    for photo in photos:
        row = [str(photo.path), photo.label or "", f"{photo.score:.4f}", "|".join(photo.labels)]
        writer.writerow(map(_inert, row[:width]))
    return text.getvalue()


def _inert(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.

    Where the list separator is a semicolon, one inside our cell starts a new cell too.
    """
    return _FORMULA.sub(r"\1'", cell)


_FORMULA = re.compile(r"(^|[;\t\r\n])(?=\s*[=+\-@])")

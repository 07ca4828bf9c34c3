"""Lists of labels, as people type and save them."""

import re
from collections.abc import Iterable
from pathlib import Path

from picsift.errors import InputError
from picsift.indexer.label_store import Label
from picsift.indexer.paths import AnyPath
from picsift.library.queries import checked

MAX_LABELS = 25_000
MAX_LIST_BYTES = 10 << 20

# Lines, or one text of lines. A line is "name" or "name | prompt | prompt".
LabelList = str | Iterable[str | Label]

# A spreadsheet puts quotes around a cell that holds a comma, and doubles those inside.
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def parse_labels(lines: LabelList) -> list[Label]:
    """Blank lines are dropped. Names that differ only in letter case are one label."""
    labels: dict[str, Label] = {}
    for line in lines.splitlines() if isinstance(lines, str) else lines:
        name, *prompts = [line.name, *line.prompts] if isinstance(line, Label) else line.split("|")
        name, prompts = checked(name.strip()), [checked(p.strip()) for p in prompts if p.strip()]
        if not name and prompts:
            raise InputError(f"The prompt “{prompts[0]}” has no label before its “|”.")
        if name:
            first = labels.get(name.casefold(), Label(name))
            merged = tuple(dict.fromkeys([*first.prompts, *prompts]))
            labels[name.casefold()] = Label(first.name, merged)
        if len(labels) > MAX_LABELS:
            raise InputError(f"A list can have at most {MAX_LABELS:,} labels.")
    return list(labels.values())


def read_labels(path: AnyPath) -> list[Label]:
    """From a UTF-8 file with one label a line."""
    try:
        with Path(path).expanduser().open("rb") as file:
            data = file.read(MAX_LIST_BYTES + 1)
        if len(data) > MAX_LIST_BYTES:
            raise InputError(f"{path} is larger than {MAX_LIST_BYTES >> 20} MB.")
        text = data.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text: save it again as UTF-8.") from error
    return parse_labels(_unquoted(line.strip()) for line in text.splitlines())


def _unquoted(line: str) -> str:
    quoted = _QUOTED.fullmatch(line)
    return quoted[1].replace('""', '"') if quoted else line

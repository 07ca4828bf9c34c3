"""Parse lists of labels that users type or load from a file."""

import re
from collections.abc import Iterable
from pathlib import Path

from picsift.catalogue.labels.label_store import Label, Rule
from picsift.catalogue.paths import AnyPath
from picsift.errors import InputError
from picsift.labels.example_folders import examples_in
from picsift.store.queries import checked
from picsift.tables import read_list
from picsift.text.prompts import prompts_for

MAX_LABELS = 25_000
_COMMAS = r"[,;\N{FULLWIDTH COMMA}\N{IDEOGRAPHIC COMMA}\N{ARABIC COMMA}]"

# Lines, or one text of lines. A line is "name" or "name | prompt | prompt", and "\|" a "|" in it.
LabelList = str | Iterable[str | Label]


def parse_labels(lines: LabelList) -> list[Label]:
    """Parse lines into labels. Blank lines are dropped, and names are compared without case."""
    labels: dict[str, Label] = {}
    for line in lines.splitlines() if isinstance(lines, str) else lines:
        name, *prompts = [line.name, *line.prompts] if isinstance(line, Label) else _cells(line)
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


def labels_and_examples(
    lines: LabelList, folder: AnyPath | None, rule: Rule
) -> tuple[list[Label], dict[str, int]]:
    """Return the labels, and each example's label index by path. Refuse what `rule` cannot use."""
    labels, examples = parse_labels(lines), dict[str, int]()
    if folder is not None:
        labels, examples = examples_in(folder, labels)
    if not labels:
        raise InputError("Give some labels, one a line.")
    if len(labels) == 1 and not rule.by_threshold:
        raise InputError(
            "With one label every photo would get it: add another, or allow photos to have none."
        )
    prompts_for(labels[0].name, rule.templates)  # refuses a template with no place for the label
    return labels, examples


def typed_lines(text: str) -> tuple[str, ...]:
    """Split a typed list into lines. A single line such as "cat, dog, bird" is several labels.

    Commas stay in a label that has a "|" or other lines beside it, as in "Paris, France".
    """
    lines = text.strip().splitlines()
    if len(lines) == 1 and "|" not in text:
        lines = re.split(_COMMAS, lines[0])
    return tuple(line.strip() for line in lines if line.strip())


def label_line(label: Label) -> str:
    """Return the line that `parse_labels` reads as this label."""
    return " | ".join(text.replace("|", r"\|") for text in (label.name, *label.prompts))


def _cells(line: str) -> list[str]:
    return [cell.replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", line)]


def read_labels(path: AnyPath) -> list[Label]:
    """Read labels from a text file with one on each line, or from a table or workbook."""
    return parse_labels(read_list(Path(path).expanduser()))

"""The controls behind the Filters button. They are worked out only when it is opened."""

from collections.abc import Iterable
from typing import Any

from picsift.library import Library
from picsift.web.addresses import Parameters
from picsift.web.wording import legible


def filter_controls(library: Library, parameters: Parameters) -> list[dict[str, Any]]:
    labels = (each.name for kept in library.label_sets() for each in kept.labels)
    return [
        {"kind": "text", "name": "not", "title": "Without", "placeholder": "e.g. people"},
        {"kind": "date", "name": "since", "title": "From", "placeholder": "e.g. 2019"},
        {"kind": "date", "name": "until", "title": "Until", "placeholder": "e.g. 2024-06"},
        _choice("folder", "Folder", map(legible, library.folders())),
        _choice("label", "Label", labels),
        _choice("orientation", "Shape", ["landscape", "portrait", "square"]),
        {"kind": "switch", "name": "missing", "title": "Include photos whose files are missing"},
    ]


def _choice(name: str, title: str, values: Iterable[str]) -> dict[str, Any]:
    choices = [{"value": value, "text": value} for value in dict.fromkeys(values)]
    return {"kind": "choice", "name": name, "title": title, "choices": choices}

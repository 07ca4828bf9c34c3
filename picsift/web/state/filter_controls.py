"""Build the controls of the Filters menu, one for each facet, when the menu is opened."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from picsift.library import FACETS, Library
from picsift.web.state.addresses import Parameters
from picsift.wording import legible

Control = dict[str, Any]


def filter_controls(library: Library, parameters: Parameters) -> list[Control]:
    names = [name for name in FACETS if name != "column"]
    facets = (_control(library, name, parameters.get(name, [])) for name in names)
    return [
        {"kind": "text", "name": "not", "title": "Without", "placeholder": "e.g. people"},
        *(control for control in facets if control.get("choices") != []),
        *_columns(library),
        {"kind": "switch", "name": "missing", "title": "Include photos whose files are missing"},
    ]


def folder_name(library: Library, folder: Path) -> str:
    if folder == library.dropped_folder:
        return "Dropped photos"
    return legible(folder.name or folder)


def _control(library: Library, name: str, chosen: Sequence[str]) -> Control:
    facet = FACETS[name]
    control = {"name": name, "title": facet.title}
    if facet.choices is None:
        kind = "date" if facet.metavar == "DATE" else "text"
        return control | {"kind": kind, "placeholder": f"e.g. {facet.example}"}
    choices = library.choices(name)
    if facet.metavar == "DIR":
        tops, opened = [Path(each.value) for each in choices], [Path(each) for each in chosen]
        return control | {"kind": "choice", "choices": list(_tree(library, tops, opened))}
    listed = [
        {"value": each.value, "text": each.value, "detail": each.count and f"{each.count:,}"}
        for each in choices
    ]
    return control | {"kind": "choices", "choices": listed}


def _columns(library: Library) -> list[Control]:
    """Return a menu for each column of the user's tables that has few values."""
    menus: dict[str, Control] = {}
    for each in library.choices("column"):
        title, _, value = each.value.partition("=")
        menu = {"kind": "choices", "name": "column", "title": title, "prefix": f"{title}="}
        choice = {"value": each.value, "text": value, "detail": f"{each.count:,}"}
        menus.setdefault(title, menu | {"choices": []})["choices"].append(choice)
    return list(menus.values())


def _tree(
    library: Library, folders: Sequence[Path], opened: Sequence[Path], depth: int = 0
) -> Iterator[dict[str, Any]]:
    """Yield the top two levels of folders, and the children of each chosen one's ancestors."""
    for folder in folders:
        yield {"value": legible(folder), "text": folder_name(library, folder), "depth": depth}
        if depth == 0 or any(each.is_relative_to(folder) for each in opened):
            yield from _tree(library, library.subfolders(folder), opened, depth + 1)

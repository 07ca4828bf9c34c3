"""A search as the parameters of an address. The Search page and the JSON API share the names."""

from collections.abc import Iterable
from typing import Any

from picsift.errors import InputError
from picsift.library import FACETS, Filter, Search

FILTERS = tuple(FACETS)

Parameters = dict[str, list[str]]


def grouped(pairs: Iterable[tuple[str, str]]) -> Parameters:
    parameters: Parameters = {}
    for name, value in pairs:
        if value.strip():
            parameters.setdefault(name, []).append(value)
    return parameters


def last(parameters: Parameters, name: str, default: str = "") -> str:
    return parameters.get(name, [default])[-1]


def whole_number(text: str, name: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) <= 15):
        raise InputError(f"“{name}” must be a whole number, not “{text[:40]}”.")
    return int(text)


def flag(parameters: Parameters, name: str) -> bool:
    value = last(parameters, name, "false").lower()
    if value not in ("true", "1", "false", "0"):
        raise InputError(f"“{name}” must be true or false.")
    return value in ("true", "1")


def search_in(parameters: Parameters) -> Search:
    sort = last(parameters, "sort", "fit")
    if sort not in ("fit", "date"):
        raise InputError("“sort” must be fit or date.")
    filters: dict[str, Any] = {name: parameters.get(name) for name in FILTERS}
    return Search(
        text=last(parameters, "q"),
        avoid=last(parameters, "not"),
        like=tuple(whole_number(each, "like") for each in parameters.get("like", [])),
        unlike=tuple(whole_number(each, "unlike") for each in parameters.get("unlike", [])),
        where=Filter(**filters, missing=flag(parameters, "missing")),
        sort="date" if sort == "date" else "fit",
    )


def parameters_of(search: Search) -> Parameters:
    pairs = [("q", search.text), ("not", search.avoid)]
    pairs += [("like", str(each)) for each in search.like]
    pairs += [("unlike", str(each)) for each in search.unlike]
    pairs += [(name, str(value)) for name in FILTERS for value in search.where.values(name)]
    pairs += [("missing", "true" if search.where.missing else "")]
    return grouped([*pairs, ("sort", "date" if search.sort == "date" else "")])

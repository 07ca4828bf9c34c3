"""The one JSON form of each result, for the command line, HTTP and exports."""

from typing import Any

from picsift.catalogue.files import File
from picsift.library.searching import Hit


def of_file(file: File) -> dict[str, Any]:
    taken_at = file.taken_at and file.taken_at.isoformat()
    return vars(file) | {"path": str(file.path), "taken_at": taken_at}


def of_hit(hit: Hit) -> dict[str, Any]:
    found = {name: value for name, value in vars(hit).items() if name != "photo"}
    return of_file(hit.photo) | found

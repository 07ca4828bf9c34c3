"""Look up one photo and all that the library knows about it, for HTTP and for MCP."""

import os
from typing import Any

from picsift.library import File, Library, terms_in
from picsift.text.highlighting import marked
from picsift.web.routes.endpoints import NotFound
from picsift.wording import legible


def photo_with_id(library: Library, photo_id: int) -> File:
    if photo := library.photos_by_id([photo_id]).get(photo_id):
        return photo
    raise NotFound(f"The library has no photo number {photo_id}.")


def details_of(library: Library, photo: File, query: str = "") -> dict[str, Any]:
    """Return the photo's record, tags, faces, labels and OCR text, in which `query` is marked."""
    return photo.record() | {
        **vars(library.tags_of(photo.id)),
        "paths": [legible(path) for path in library.files_of([photo.id])],
        "missing": not os.path.isfile(photo.path),
        "faces": [vars(face) for face in library.faces_in([photo.id]) if not face.hidden],
        "labels": library.labels_of([photo.id]).get(photo.id, []),
        "text": _text(library, photo, query),
    }


def _text(library: Library, photo: File, query: str) -> list[dict[str, Any]]:
    lines, words = library.text_of(photo.id), []
    if not lines:
        return []
    for parsed in map(library.interpret, terms_in(query)):
        words += [parsed.text, *(mention.typed for mention in parsed.filters)]
    split = marked([line.text for line in lines], " ".join(words))
    return [{"stretches": each, "box": line.box} for line, each in zip(lines, split, strict=True)]

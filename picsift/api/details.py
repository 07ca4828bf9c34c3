"""Everything that the library knows about one photo, for HTTP and for MCP."""

import os
from typing import Any

from picsift.library import File, Library, terms_in
from picsift.text.highlighting import marked
from picsift.wording import legible


def details_of(library: Library, photo: File, query: str = "") -> dict[str, Any]:
    """The photo's record, with its tags, faces, labels and text. `query` is marked in the text."""
    return photo.record() | {
        **vars(library.tags_of(photo.id)),
        "paths": [legible(path) for path in library.files_of([photo.id])],
        "missing": not os.path.isfile(photo.path),
        "faces": [vars(face) for face in library.faces_in([photo.id]) if not face.hidden],
        "labels": library.labels_of([photo.id]).get(photo.id, []),
        "text": _text(library, photo, query),
    }


def _text(library: Library, photo: File, query: str) -> list[dict[str, Any]]:
    lines = library.text_of(photo.id)
    readings = map(library.interpret, terms_in(query)) if lines else ()
    parts = (part for read in readings for part in (read.text, *(c.typed for c in read.filters)))
    cut = marked([line.text for line in lines], " ".join(parts))
    return [{"stretches": each, "box": line.box} for line, each in zip(lines, cut, strict=True)]

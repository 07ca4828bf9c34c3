"""Pictures that are searched by or labelled without being added. They last until the app stops."""

import secrets
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from picsift.errors import InputError, UnreadablePhoto
from picsift.library import Library
from picsift.photos import check_file_size
from picsift.web.shelf import Shelf

_KEPT = 16


@dataclass(frozen=True)
class Picture:
    id: str
    path: Path
    thumbnail: bytes


class Pictures:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._folder = tempfile.TemporaryDirectory(prefix="picsift-", ignore_cleanup_errors=True)
        self._shelf = Shelf[Picture](_KEPT, lambda old: old.path.unlink(missing_ok=True))

    def receive(self, chunks: Iterable[bytes]) -> Picture:
        path = Path(self._folder.name, secrets.token_hex(8))
        path.parent.mkdir(mode=0o700, exist_ok=True)  # systems tidy their temporary folder
        try:
            with path.open("wb") as file:
                for chunk in filter(None, chunks):
                    check_file_size(file.tell() + len(chunk))
                    file.write(chunk)
            picture = Picture(path.name, path, self._library.preview(path))
        except BaseException as error:
            path.unlink(missing_ok=True)
            if isinstance(error, UnreadablePhoto):
                raise InputError(f"That picture cannot be read: {error}.") from error
            raise
        return self._shelf.put(picture.id, picture)

    def get(self, picture_id: str) -> Picture:
        if picture := self._shelf.get(picture_id):
            return picture
        raise InputError("The picture for this search was not kept: drop or paste it again.")

    def close(self) -> None:
        self._folder.cleanup()

"""Keep temporary query pictures, which are searched by or labelled but not indexed."""

import io
import secrets
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from picsift.errors import InputError, UnreadablePhoto
from picsift.library import Library
from picsift.photos import check_file_size
from picsift.web.state.lru_cache import LruCache
from picsift.web.state.scratch import Scratch

_KEPT = 64  # besides those that a tab shows, so that Back and a reload find theirs
_MAX_DECODERS = 4  # each is decoded by a process of its own
_LONGEST_SIDE = 3200  # of a picture for the screen


@dataclass(frozen=True)
class Picture:
    """A query picture. Its file is deleted once nothing refers to this object."""

    id: str
    path: Path
    thumbnail: bytes


class Pictures:
    def __init__(self, library: Library) -> None:
        self._library, self._scratch = library, Scratch()
        self.folder = self._scratch.path
        self._recent = LruCache[Picture](_KEPT)
        self._held = weakref.WeakValueDictionary[str, Picture]()
        self._decode_slots = threading.Semaphore(_MAX_DECODERS)

    @contextmanager
    def temporary(self, chunks: Iterable[bytes]) -> Iterator[Picture]:
        """Store a picture for the duration of the block."""
        with self._read(chunks) as picture:
            yield picture
        picture.path.unlink(missing_ok=True)  # after an error, `_read` has done so

    def receive(self, chunks: Iterable[bytes]) -> Picture:
        """Store a picture that a page will fetch later with `get`."""
        with self._read(chunks) as picture:
            weakref.finalize(picture, picture.path.unlink, missing_ok=True)
            self._held[picture.id] = picture
            return self._recent.put(picture.id, picture)

    def get(self, picture_id: str) -> Picture:
        if picture := self._held.get(picture_id):
            return self._recent.put(picture_id, picture)
        raise InputError("The picture for this search was not kept: drop or paste it again.")

    def close(self) -> None:
        self._scratch.close()

    @contextmanager
    def _read(self, chunks: Iterable[bytes]) -> Iterator[Picture]:
        """Save and decode an upload. A slow one blocks no others, as only decoding is limited."""
        path = self.folder / secrets.token_hex(8)
        path.parent.mkdir(mode=0o700, exist_ok=True)  # systems tidy their temporary folder
        try:
            with path.open("wb") as file:
                for chunk in filter(None, chunks):
                    check_file_size(file.tell() + len(chunk))
                    file.write(chunk)
            with self._decode_slots:
                yield Picture(path.name, path, self._library.preview(path))
        except BaseException as error:
            path.unlink(missing_ok=True)
            if isinstance(error, UnreadablePhoto):
                raise InputError(
                    f"That picture cannot be read: {str(error).rstrip('.')}."
                ) from error
            raise


def screen_jpeg(image: Image.Image) -> bytes:
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    image.save(jpeg := io.BytesIO(), "JPEG", quality=88)
    return jpeg.getvalue()

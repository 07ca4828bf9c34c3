"""Thumbnails on disk, by content digest. They are derived, so a lost one can be made again."""

import os
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from picsift.partial_files import partial_name

_WRITERS = 2


class Thumbnails:
    def __init__(self, library: Path) -> None:
        # Hidden, so that no scan of a folder that holds a library takes them for photos.
        self.folder = library / ".thumbnails"

    def get(self, digest: str, at: float | None = None) -> bytes | None:
        try:
            return self.path(digest, at).read_bytes() or None  # a power cut can leave it empty
        except FileNotFoundError:
            return None

    def at_or_before(self, digest: str, at: float) -> bytes | None:
        """Return a video's last thumbnail up to `at`. It has one where its picture changed."""
        kept = [int(path.stem) / 1000 for path in self.path(digest, 0).parent.glob("*.jpg")]
        before = max((each for each in kept if each <= at + 0.001), default=min(kept, default=0))
        return self.get(digest, before)

    def put(self, digest: str, jpeg: bytes, at: float | None = None) -> None:
        # With strings, since making `Path` objects would hold the GIL for longer than the rest.
        path, partial = self._location(digest, at), os.path.join(self.folder, partial_name())
        if not os.path.isdir(folder := os.path.dirname(path)):
            os.makedirs(folder, exist_ok=True)
        try:
            with open(partial, "wb") as file:
                file.write(jpeg)
            os.replace(partial, path)
        except BaseException:
            Path(partial).unlink(missing_ok=True)
            raise

    @contextmanager
    def writing(self) -> Iterator[Callable[[str, bytes, float | None], None]]:
        """Give a `put` that writes in the background. The block's end waits, and raises errors."""
        writes = []
        with ThreadPoolExecutor(_WRITERS, "picsift-thumbnails") as writers:
            yield lambda *thumbnail: writes.append(writers.submit(self.put, *thumbnail))
        for write in writes:
            write.result()

    def remove(self, digest: str) -> None:
        self.path(digest).unlink(missing_ok=True)
        shutil.rmtree(self.path(digest, 0).parent, ignore_errors=True)

    def path(self, digest: str, at: float | None = None) -> Path:
        """Return where the thumbnail is kept: the photo's, or that of a video's moment `at`."""
        return Path(self._location(digest, at))

    def _location(self, digest: str, at: float | None) -> str:
        whole = os.path.join(self.folder, digest[:2], digest)
        return f"{whole}.jpg" if at is None else os.path.join(whole, f"{round(at * 1000)}.jpg")

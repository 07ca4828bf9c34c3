"""Limit the size of a photo, and the memory that decoding may take at once."""

import ctypes
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from picsift.errors import UnreadablePhoto

MAX_FILE_BYTES = 1_000_000_000
MAX_VIDEO_BYTES = 250_000_000_000
MAX_PIXELS = 300_000_000
# Resampling costs memory by the row and the column, so a thin strip needs a limit of its own.
MAX_EDGE = 250_000

GIANT_BYTES = 256_000_000  # just above a 24 MP HEIC, which phones take by default
SHARED_BYTES = 512_000_000  # among the threads of one process


def most_bytes(kind: str) -> int:
    """Return the size limit for a kind of file. It is lower for photos, which are read whole."""
    return MAX_VIDEO_BYTES if kind == "video" else MAX_FILE_BYTES


def check_file_size(size: int, kind: str = "photo") -> None:
    """Refuse a file by its length in bytes, before it is read."""
    if size == 0:
        raise UnreadablePhoto("The file is empty.")
    if size > (most := most_bytes(kind)):
        raise UnreadablePhoto(f"The file is larger than the limit of {most / 1e9:g} GB.")


class MemoryGate:
    """Limits decoding memory. Ordinary photos share a budget, and huge ones go one at a time."""

    def __init__(self) -> None:
        self._giant = threading.Lock()
        self._released = threading.Condition()
        self._free = SHARED_BYTES

    @contextmanager
    def reserve(self, cost: int) -> Iterator[None]:
        if cost > GIANT_BYTES:
            with self._giant, _lock_across_processes():
                try:
                    yield
                finally:
                    return_freed_memory()
            return
        with self._released:
            self._released.wait_for(lambda: self._free >= cost)
            self._free -= cost
        try:
            yield
        finally:
            with self._released:
                self._free += cost
                self._released.notify_all()


@contextmanager
def _lock_across_processes() -> Iterator[None]:
    """Hold a lock across processes. The system frees it if a decoder crashes."""
    import filelock
    import platformdirs

    cache = os.environ.get("PICSIFT_CACHE") or platformdirs.user_cache_dir("picsift", False)
    with ExitStack() as held:
        with suppress(OSError):  # a cache that cannot be written is no reason to skip a photo
            held.enter_context(filelock.FileLock(Path(cache).expanduser() / "giant-photo.lock"))
        yield


def return_freed_memory() -> None:
    """Return freed memory to the system, or glibc would keep each process at its peak."""
    if sys.platform == "linux":
        with suppress(AttributeError):  # other C libraries lack the call
            ctypes.CDLL(None).malloc_trim(0)


_gate = MemoryGate()


class MemoryReservation(ExitStack):
    """One decode's memory reservation, which is held until the `with` block ends."""

    def admit(self, size: tuple[int, int], *, cost: int) -> None:
        """Refuse a picture by the size in its header, or wait for `cost` bytes of memory.

        A reader calls this before it decodes any pixels. A second call replaces the first.
        """
        width, height = size
        if width * height > MAX_PIXELS or max(size) > MAX_EDGE:
            raise UnreadablePhoto(
                f"The picture has {width:,} × {height:,} pixels, above the limit of "
                f"{MAX_PIXELS // 10**6} megapixels or {MAX_EDGE:,} pixels a side."
            )
        self.close()  # waiting while holding a reservation could deadlock
        self.enter_context(_gate.reserve(cost))

"""When an import is large enough for a quick first look, which is later done again properly."""

from collections.abc import Iterable

from picsift.photos.kinds import HEIC_SUFFIXES

# In small JPEGs. A first look makes the whole work half as long again, so it needs someone to be
# waiting for the first searches, or else an import so long that they will come before its end.
WAITED_FOR, UNATTENDED = 100, 5000
_HEIC = 4  # a first look reads only its preview, and so saves this many times as much


def size_of(paths: Iterable[str]) -> int:
    return sum(_HEIC if path.lower().endswith(HEIC_SUFFIXES) else 1 for path in paths)

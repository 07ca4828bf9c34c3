"""Decide whether an import is large enough to get a quick, low-resolution embedding first."""

from collections.abc import Iterable

from picsift.photos.kinds import HEIC_SUFFIXES

# The least sizes of an import, counted in small JPEGs. A first look adds half to the total work.
# That pays only if someone is waiting to search, or if the import is so long that someone will.
MIN_IF_WAITING, MIN_IF_UNATTENDED = 100, 5000
_HEIC_WEIGHT = 4  # a first look reads only a HEIC's preview, and so saves this many times as much


def size_of(paths: Iterable[str]) -> int:
    """Return the size of an import, counted in small JPEGs."""
    return sum(_HEIC_WEIGHT if path.lower().endswith(HEIC_SUFFIXES) else 1 for path in paths)

"""What the reader of each format hands to the decoder."""

from collections.abc import Callable
from dataclasses import dataclass

from PIL import Image

from picsift.photos.metadata import Metadata

CUT_SHORT = "The file is cut short."


@dataclass(frozen=True, kw_only=True)
class Source:
    """A file whose header has been read, and whose pixels have not."""

    size: tuple[int, int]  # of the original, before `orientation` is applied
    orientation: int = 1  # the EXIF turn that the result of `load` still needs
    metadata: Metadata
    cost: int  # bytes of memory that `load` needs at its peak, roughly
    load: Callable[[], Image.Image]  # any mode, whole or reduced; its `info` gives the colour space


def upright_size(size: tuple[int, int], orientation: int) -> tuple[int, int]:
    return (size[1], size[0]) if orientation >= 5 else size

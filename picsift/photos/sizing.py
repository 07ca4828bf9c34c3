"""How small a picture may be decoded, and its thumbnail."""

import io
import math

from PIL import Image

THUMBNAIL_HEIGHT = 256
THUMBNAIL_MAX_WIDTH = 1024

# The shorter edge that a reduced picture keeps, in model inputs. Set by benchmarks/previews.py.
REDUCED_MARGIN = 1.5
PREVIEW_MARGIN = 1.5


def reduced_edge(side: int) -> int:
    """The shortest edge that scaling down may leave for a model that reads `side` pixels."""
    return max(math.ceil(side * REDUCED_MARGIN), THUMBNAIL_HEIGHT)


def preview_edge(side: int) -> int:
    """The shortest edge of an embedded preview that may stand in for the picture."""
    return math.ceil(side * PREVIEW_MARGIN)


def shrink(image: Image.Image, side: int | None) -> Image.Image:
    """Average whole blocks of pixels, which is several times cheaper than resampling."""
    factor = 1 if side is None else min(image.size) // reduced_edge(side)
    return image.reduce(factor) if factor > 1 else image


def thumbnail(image: Image.Image) -> bytes:
    """A JPEG of an RGB picture in its true shape, without metadata and never enlarged."""
    scale = min(THUMBNAIL_HEIGHT / image.height, THUMBNAIL_MAX_WIDTH / image.width)
    if scale < 1:
        size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
        image = image.resize(size, Image.Resampling.HAMMING, reducing_gap=2)
    out = io.BytesIO()
    image.save(out, "JPEG", quality=80, comment=b"")
    return out.getvalue()

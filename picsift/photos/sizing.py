"""How small a picture may be decoded, and its thumbnail."""

import io
import math

from PIL import Image

THUMBNAIL_HEIGHT = 256
THUMBNAIL_MAX_WIDTH = 1024

# The shorter edge that a picture keeps, in model inputs; both set by benchmarks/previews.py.
REDUCED_MARGIN = 1.35  # the least at which no scene's cosine fell below 0.995
PREVIEW_MARGIN = 1.5  # previews are compressed hard, and lose more at the same size
_LONGEST_SHAPE = 16  # a longer strip gives up some of its short edge, to stay small


def reduced_edge(side: int) -> int:
    """The shortest edge that scaling down may leave for a model that reads `side` pixels."""
    return max(math.ceil(side * REDUCED_MARGIN), THUMBNAIL_HEIGHT)


def preview_edge(side: int) -> int:
    """The shortest edge of an embedded preview that may stand in for the picture."""
    return math.ceil(side * PREVIEW_MARGIN)


def shrink(image: Image.Image, side: int | None) -> Image.Image:
    """Reduce a picture that is at least twice as large as the model needs."""
    if side is None:
        return image
    edge = max(min(image.size), math.isqrt(image.width * image.height // _LONGEST_SHAPE))
    factor = edge // reduced_edge(side)
    if factor < 2:
        return image
    # Averaging whole blocks is several times cheaper than resampling, so it does most of the work.
    # Resampling does the rest, which keeps a partial last block from stretching the picture.
    block = factor // 2
    size = math.ceil(image.width / factor), math.ceil(image.height / factor)
    box = 0, 0, image.width / block, image.height / block
    return image.reduce(block).resize(size, Image.Resampling.HAMMING, box)


def thumbnail(image: Image.Image) -> bytes:
    """A JPEG of an RGB picture in its true shape, without metadata and never enlarged."""
    scale = min(THUMBNAIL_HEIGHT / image.height, THUMBNAIL_MAX_WIDTH / image.width)
    if scale < 1:
        size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
        image = image.resize(size, Image.Resampling.HAMMING, reducing_gap=2)
    out = io.BytesIO()
    image.save(out, "JPEG", quality=80, comment=b"")
    return out.getvalue()

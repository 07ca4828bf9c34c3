"""How small a picture may be decoded, the tiles of a long one, and its thumbnail."""

import io
import math

from PIL import Image

from picsift.findings import Box

WHOLE: Box = (0.0, 0.0, 1.0, 1.0)

THUMBNAIL_HEIGHT = 256
THUMBNAIL_MAX_WIDTH = 1024
# Width over height. The whole of a longer picture would be a sliver, so its thumbnail shows a part.
_NARROWEST_THUMBNAIL, _WIDEST_THUMBNAIL = 0.4, 8

# The shorter edge that a picture keeps, in model inputs; both set by benchmarks/previews.py.
REDUCED_MARGIN = 1.35  # the least at which no scene's cosine fell below 0.995
PREVIEW_MARGIN = 1.5  # previews are compressed hard, and lose more at the same size
_SHORTEST_EDGE = 192  # for a thumbnail that can stand in until a first look is replaced
_LONGEST_SHAPE = 16  # a longer strip gives up some of its short edge, to stay small

_LONGEST_UNTILED = 2.5  # a phone's screen, at about 2.2, is still read whole
_TILE_OVERLAP = 0.2
MAX_TILES = 32


def reduced_edge(side: int) -> int:
    """Return the shortest edge that scaling down may leave for a model input of `side` pixels."""
    return max(math.ceil(side * REDUCED_MARGIN), _SHORTEST_EDGE)


def preview_edge(side: int) -> int:
    """Return the shortest edge of an embedded preview that may replace the full picture."""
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


def tiles(width: int, height: int) -> list[Box]:
    """Return the crops in which to embed a picture. For most, that is just the whole of it.

    A panorama or a long screenshot gives nearly square tiles that overlap.
    """
    length = max(width, height) / min(width, height)
    if length <= _LONGEST_UNTILED:
        return [WHOLE]
    count = min(round(length), MAX_TILES)
    size = 1 / (count - (count - 1) * _TILE_OVERLAP)
    starts = [(1 - size) * number / (count - 1) for number in range(count)]
    spans = [(start, min(start + size, 1.0)) for start in starts]
    return [(a, 0.0, b, 1.0) if width > height else (0.0, a, 1.0, b) for a, b in spans]


def cropped(image: Image.Image, box: Box) -> Image.Image:
    """Return the part of a picture that `box` covers, which is at least a pixel."""
    if box == WHOLE:
        return image
    left, top, right, bottom = (at * size for at, size in zip(box, image.size * 2, strict=True))
    return image.crop((math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)))


def thumbnail(image: Image.Image) -> bytes:
    """Return a JPEG of an RGB picture, without metadata and never enlarged or stretched.

    Of a very long picture it shows the top, or the middle of a panorama.
    """
    shape = image.width / image.height
    margin = max(0.0, 1 - _WIDEST_THUMBNAIL / shape) / 2
    image = cropped(image, (margin, 0.0, 1 - margin, min(1.0, shape / _NARROWEST_THUMBNAIL)))
    scale = min(THUMBNAIL_HEIGHT / image.height, THUMBNAIL_MAX_WIDTH / image.width)
    if scale < 1:
        size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
        image = image.resize(size, Image.Resampling.HAMMING, reducing_gap=2)
    out = io.BytesIO()
    image.save(out, "JPEG", quality=80, comment=b"")
    return out.getvalue()

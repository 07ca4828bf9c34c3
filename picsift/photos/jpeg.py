"""JPEG: decoded at 1/2, 1/4 or 1/8 of its size where that is enough."""

import io
import random

from PIL import Image, ImageChops
from PIL.JpegImagePlugin import JpegImageFile

from picsift.errors import UnreadablePhoto
from picsift.photos.metadata import metadata_of
from picsift.photos.sizing import reduced_edge
from picsift.photos.source import CUT_SHORT, Source

_END = b"\xff\xd9"
# Entropy-coded noise after each restart marker, so that a decoder that wants more always finds some.
_NOISE = b"".join(
    random.Random(n).randbytes(64).replace(b"\xff", b"\x7f") + bytes([0xFF, 0xD0 + n % 8])
    for n in range(9)
)
_WHOLE_ENOUGH = 0.98  # of the rows
_PROBE_EDGE = 1024


def open_jpeg(data: bytes, side: int | None) -> Source:
    edge = None if side is None else reduced_edge(side)
    image = JpegImageFile(io.BytesIO(data))
    width, height = image.size
    metadata = metadata_of(image)
    _draft(image, edge)
    # A progressive file's coefficients are all held, at whatever size it is decoded.
    coefficients = 2 * image.layers * width * height if image.info.get("progressive") else 0

    def load() -> Image.Image:
        try:
            image.load()
        except OSError as error:
            if "truncated" not in str(error):
                raise
            return _without_end_marker(data, edge)
        return image

    return Source(
        size=(width, height),
        orientation=metadata.orientation,
        metadata=metadata,
        cost=8 * image.width * image.height + coefficients,
        load=load,
    )


def _draft(image: JpegImageFile, edge: int | None) -> None:
    if edge is not None:
        image.draft(None, (edge, edge))


def _decoded(data: bytes, edge: int | None) -> Image.Image:
    image = JpegImageFile(io.BytesIO(data))
    _draft(image, edge)
    image.load()
    return image


def _without_end_marker(data: bytes, edge: int | None) -> Image.Image:
    """Tell a file that lacks only its last marker from one that lacks part of the picture.

    Given an end marker, libjpeg paints whatever is missing grey and reports nothing. But what
    follows a whole picture cannot change it, so decode with two different endings and compare.
    """
    # An interrupted copy can leave zeros up to the full length, which would decode as picture.
    data = data[: len(data.rstrip(b"\0")) + 2].removesuffix(b"\xff")
    plain, noisy = (_decoded(data + tail + _END, _PROBE_EDGE) for tail in (b"", _NOISE))
    changed = ImageChops.difference(plain, noisy).getbbox()
    if changed and changed[1] < _WHOLE_ENOUGH * plain.height:
        raise UnreadablePhoto(CUT_SHORT)
    return _decoded(data + _END, edge)

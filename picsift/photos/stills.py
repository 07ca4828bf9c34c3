"""PNG, WebP, GIF, BMP and TIFF: Pillow decodes the first frame, whole.

Each format's class is called directly. `Image.open` would try every format that Pillow or the
host program has registered, EPS included, and its process-wide limit refuses 200 MP photos.
"""

import io
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PIL import Image, ImageFile
from PIL.ExifTags import Base
from PIL.TiffImagePlugin import TiffImageFile

from picsift.photos.limits import Ticket
from picsift.photos.metadata import metadata_of
from picsift.photos.spaces import coded_space
from picsift.photos.stored import Stored

_PNG_PICTURE_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_WHITE_IS_ZERO = 0


def read_whole(image: ImageFile.ImageFile, ticket: Ticket, *, bytes_a_pixel: int = 12) -> Stored:
    """The default cost allows for the picture, and a copy each in 8 bits and premultiplied."""
    ticket.admit(image.size, cost=bytes_a_pixel * image.width * image.height)
    if image.format == "PNG":
        image.load()  # its metadata may follow the pixels; a TIFF's is out of reach after them
    metadata = metadata_of(image)
    image.load()
    return Stored(image=image, size=image.size, orientation=metadata.orientation, metadata=metadata)


def read_webp(data: bytes, side: int | None, ticket: Ticket) -> Stored:
    from PIL.WebPImagePlugin import WebPImageFile

    # libwebp keeps two canvases of its own.
    return read_whole(WebPImageFile(io.BytesIO(data)), ticket, bytes_a_pixel=20)


def read_gif(data: bytes, side: int | None, ticket: Ticket) -> Stored:
    from PIL.GifImagePlugin import GifImageFile

    return read_whole(GifImageFile(io.BytesIO(data)), ticket)


def read_bmp(data: bytes, side: int | None, ticket: Ticket) -> Stored:
    from PIL.BmpImagePlugin import BmpImageFile

    return read_whole(BmpImageFile(io.BytesIO(data)), ticket)


def read_png(data: bytes, side: int | None, ticket: Ticket) -> Stored:
    from PIL.PngImagePlugin import PngImageFile

    try:
        stored = read_whole(PngImageFile(io.BytesIO(data)), ticket)
    except (SyntaxError, ValueError):  # Pillow gives up on flawed metadata, which viewers pass over
        chunks = (chunk for kind, chunk in _png_chunks(data) if kind in _PNG_PICTURE_CHUNKS)
        return read_whole(PngImageFile(io.BytesIO(b"".join([data[:8], *chunks]))), ticket)
    for kind, chunk in _png_chunks(data):
        if kind == b"cICP":  # outranks a profile
            stored.image.info.pop("icc_profile", None)
            return replace(stored, space=coded_space(chunk[8], chunk[9]))
        if kind == b"IDAT":
            break
    return stored


def _png_chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    at = 8
    while at < len(data):
        end = at + 12 + int.from_bytes(data[at : at + 4])
        yield data[at + 4 : at + 8], memoryview(data)[at:end]
        at = end


def read_tiff(data: bytes, side: int | None, ticket: Ticket) -> Stored:
    tiff = _Tiff(io.BytesIO(data))
    stored = read_whole(tiff, ticket)
    if not tiff.mode.startswith("I;16"):
        return stored
    # Pillow hands deep grey over as it is stored: 12 bits unscaled, and negatives not inverted.
    values = np.asarray(tiff) >> (tiff.tag_v2[Base.BitsPerSample][0] - 8)
    if tiff.tag_v2.get(Base.PhotometricInterpretation) == _WHITE_IS_ZERO:
        values = 255 - values
    grey = Image.fromarray(values.astype(np.uint8))
    grey.info = tiff.info
    return replace(stored, image=grey)


class _Tiff(TiffImageFile):
    """A TIFF as stored: Pillow's would turn it at whole size, and apply its own pixel limit."""

    def _open(self) -> None:
        super()._open()
        self._size = self._tile_size

    def load_prepare(self) -> None:
        ImageFile.ImageFile.load_prepare(self)

    def load_end(self) -> None:
        pass

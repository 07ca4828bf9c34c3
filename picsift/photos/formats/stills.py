"""PNG, WebP, GIF, BMP, TIFF, JPEG 2000 and Photoshop: Pillow decodes the first frame, whole.

Each format's class is called directly. `Image.open` would try every format that Pillow or the
host program has registered, EPS included, and its process-wide limit refuses 200 MP photos.
"""

import io
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PIL import Image, ImageFile
from PIL.BmpImagePlugin import BmpImageFile
from PIL.ExifTags import Base
from PIL.GifImagePlugin import GifImageFile
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.PsdImagePlugin import PsdImageFile
from PIL.TiffImagePlugin import TiffImageFile
from PIL.WebPImagePlugin import WebPImageFile

from picsift.photos.formats.boxes import XMP_UUID, uuid_box
from picsift.photos.formats.colour_spaces import coded_space
from picsift.photos.formats.stored import Stored
from picsift.photos.limits import MemoryReservation
from picsift.photos.metadata.embedded import from_blocks, metadata_of
from picsift.photos.metadata.record import Metadata

_PNG_PICTURE_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_PNG_TAG_CHUNKS = (b"IHDR", b"eXIf", b"tEXt", b"zTXt", b"iTXt")
_WHITE_IS_ZERO = 0
_PSD_EXIF, _PSD_XMP = 1058, 1060
_JP2_EXIF = b"JpgTiffExif->JP2"


def read_whole(
    image: ImageFile.ImageFile, reservation: MemoryReservation, *, bytes_a_pixel: int = 12
) -> Stored:
    """Decode at full size. The default cost covers the picture and two working copies."""
    reservation.admit(image.size, cost=bytes_a_pixel * image.width * image.height)
    if image.format == "PNG":
        image.load()  # its metadata may follow the pixels; a TIFF's is out of reach after them
    metadata = metadata_of(image)
    image.load()
    return Stored(image=image, size=image.size, orientation=metadata.orientation, metadata=metadata)


def read_webp(data: bytes, side: int | None, reservation: MemoryReservation) -> Stored:
    # libwebp keeps two canvases of its own.
    return read_whole(WebPImageFile(io.BytesIO(data)), reservation, bytes_a_pixel=20)


def webp_tags(data: bytes) -> Metadata:
    return metadata_of(WebPImageFile(io.BytesIO(data)))


def read_jp2(data: bytes, side: int | None, reservation: MemoryReservation) -> Stored:
    # OpenJPEG holds each sample in 32 bits.
    stored = read_whole(Jpeg2KImageFile(io.BytesIO(data)), reservation, bytes_a_pixel=28)
    metadata = jp2_tags(data)
    return replace(stored, metadata=metadata, orientation=metadata.orientation)


def jp2_tags(data: bytes) -> Metadata:
    return from_blocks(uuid_box(data, _JP2_EXIF), uuid_box(data, XMP_UUID))


def read_psd(data: bytes, side: int | None, reservation: MemoryReservation) -> Stored:
    """Read the flattened picture that Photoshop saves beside the layers."""
    return replace(read_whole(PsdImageFile(io.BytesIO(data)), reservation), metadata=psd_tags(data))


def psd_tags(data: bytes) -> Metadata:
    found = {number: content for number, _, content in PsdImageFile(io.BytesIO(data)).resources}
    return from_blocks(found.get(_PSD_EXIF), found.get(_PSD_XMP))


def read_gif(data: bytes, side: int | None, reservation: MemoryReservation) -> Stored:
    return read_whole(GifImageFile(io.BytesIO(data)), reservation)


def read_bmp(data: bytes, side: int | None, reservation: MemoryReservation) -> Stored:
    return read_whole(BmpImageFile(io.BytesIO(data)), reservation)


def read_png(data: bytes, side: int | None, reservation: MemoryReservation) -> Stored:
    try:
        stored = read_whole(PngImageFile(io.BytesIO(data)), reservation)
    except (SyntaxError, ValueError):  # Pillow gives up on flawed metadata, which viewers pass over
        chunks = (chunk for kind, chunk in _png_chunks(data) if kind in _PNG_PICTURE_CHUNKS)
        return read_whole(PngImageFile(io.BytesIO(b"".join([data[:8], *chunks]))), reservation)
    for kind, chunk in _png_chunks(data):
        if kind == b"cICP":  # outranks a profile
            stored.image.info.pop("icc_profile", None)
            return replace(stored, space=coded_space(chunk[8], chunk[9]))
        if kind == b"IDAT":
            break
    return stored


def png_tags(data: bytes) -> Metadata:
    # Pillow reads chunks up to the first pixels, and tags may follow those.
    chunks = (chunk for kind, chunk in _png_chunks(data) if kind in _PNG_TAG_CHUNKS)
    return metadata_of(PngImageFile(io.BytesIO(b"".join([data[:8], *chunks, b"\0\0\0\0IDAT"]))))


def _png_chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    at = 8
    while at < len(data):
        end = at + 12 + int.from_bytes(data[at : at + 4])
        yield data[at + 4 : at + 8], memoryview(data)[at:end]
        at = end


def read_tiff(data: bytes, side: int | None, reservation: MemoryReservation) -> Stored:
    tiff = _Tiff(io.BytesIO(data))
    stored = read_whole(tiff, reservation)
    if not tiff.mode.startswith("I;16"):
        return stored
    # Pillow hands deep grey over as it is stored: 12 bits unscaled, and negatives not inverted.
    values = np.asarray(tiff) >> (tiff.tag_v2[Base.BitsPerSample][0] - 8)
    if tiff.tag_v2.get(Base.PhotometricInterpretation) == _WHITE_IS_ZERO:
        values = 255 - values
    grey = Image.fromarray(values.astype(np.uint8))
    grey.info = tiff.info
    return replace(stored, image=grey)


def tiff_tags(data: bytes) -> Metadata:
    return metadata_of(_Tiff(io.BytesIO(data)))


class _Tiff(TiffImageFile):
    """A TIFF as stored: Pillow's would turn it at whole size, and apply its own pixel limit."""

    def _open(self) -> None:
        super()._open()
        self._size = self._tile_size

    def load_prepare(self) -> None:
        ImageFile.ImageFile.load_prepare(self)

    def load_end(self) -> None:
        pass

"""PNG, WebP, GIF, BMP, TIFF and AVIF: Pillow decodes the first frame, whole.

Each format's class is called directly. `Image.open` would try every format that Pillow or the
host program has registered, EPS included, and apply a process-wide limit that refuses 200 MP photos.
"""

import io

from PIL import Image, ImageFile
from PIL.ExifTags import Base
from PIL.TiffImagePlugin import TiffImageFile

from picsift.photos.metadata import metadata_of
from picsift.photos.source import Source

# The decoded picture, and up to two copies on its way to 8 bits and premultiplied alpha.
_BYTES_A_PIXEL = 12


def open_png(data: bytes, side: int | None) -> Source:
    from PIL.PngImagePlugin import PngImageFile

    return _source(PngImageFile(io.BytesIO(data)))


def open_webp(data: bytes, side: int | None) -> Source:
    from PIL.WebPImagePlugin import WebPImageFile

    return _source(WebPImageFile(io.BytesIO(data)))


def open_gif(data: bytes, side: int | None) -> Source:
    from PIL.GifImagePlugin import GifImageFile

    return _source(GifImageFile(io.BytesIO(data)))


def open_bmp(data: bytes, side: int | None) -> Source:
    from PIL.BmpImagePlugin import BmpImageFile

    return _source(BmpImageFile(io.BytesIO(data)))


def open_avif(data: bytes, side: int | None) -> Source:
    from PIL.AvifImagePlugin import AvifImageFile

    return _source(AvifImageFile(io.BytesIO(data)))


def open_tiff(data: bytes, side: int | None) -> Source:
    return _source(_Tiff(io.BytesIO(data)))


class _Tiff(TiffImageFile):
    """A TIFF as stored: Pillow's would turn it at whole size, and apply its own pixel limit."""

    def _open(self) -> None:
        super()._open()
        self._size = self._tile_size
        if self.tag_v2.get(Base.BitsPerSample) == (12,):
            self.info["bits"] = 12

    def load_prepare(self) -> None:
        ImageFile.ImageFile.load_prepare(self)

    def load_end(self) -> None:
        pass


def _source(image: ImageFile.ImageFile) -> Source:
    def load() -> Image.Image:
        image.load()
        return image

    metadata = metadata_of(image)
    return Source(
        size=image.size,
        orientation=metadata.orientation,
        metadata=metadata,
        cost=_BYTES_A_PIXEL * image.width * image.height,
        load=load,
    )

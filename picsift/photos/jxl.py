"""JPEG XL."""

import io

from pillow_jxl.JpegXLImagePlugin import JXLImageFile

from picsift.photos.metadata import metadata_of
from picsift.photos.source import Source


def open_jxl(data: bytes, side: int | None) -> Source:
    image = JXLImageFile(io.BytesIO(data))
    image.load()
    return Source(size=image.size, metadata=metadata_of(image), cost=0, load=lambda: image)

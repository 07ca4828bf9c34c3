"""HEIC and HEIF, from the embedded preview where that is large enough."""

import io

from PIL import Image
from pillow_heif import HeifImageFile

from picsift.photos.metadata import metadata_of
from picsift.photos.sizing import preview_edge
from picsift.photos.source import Source


def open_heif(data: bytes, side: int | None) -> Source:
    image = HeifImageFile(io.BytesIO(data))
    size = image.size
    if side is not None:
        # This takes only a preview with the picture's own shape, crop, turn and colour space.
        image.draft(None, (preview_edge(side),) * 2)

    def load() -> Image.Image:
        image.load()
        return image

    # libheif applies the container's rotation, of which EXIF's orientation is only a copy.
    return Source(
        size=size, metadata=metadata_of(image), cost=8 * image.width * image.height, load=load
    )

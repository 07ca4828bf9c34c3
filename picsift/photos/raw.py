"""Camera RAW through LibRaw, from the camera's own preview where that is large enough."""

import io

import rawpy
from PIL import Image

from picsift.photos.metadata import from_blocks
from picsift.photos.source import Source


def open_raw(data: bytes, side: int | None) -> Source:
    raw = rawpy.imread(io.BytesIO(data))
    image = Image.fromarray(raw.postprocess(use_camera_wb=True))
    return Source(size=image.size, metadata=from_blocks(data, None), cost=0, load=lambda: image)

"""A few hundred bytes of a photo's pixels that resizing and re-encoding leave almost unchanged."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_SIDE = 16
BRIGHTNESS_BYTES = _SIDE * _SIDE
SIGNATURE_BYTES = BRIGHTNESS_BYTES * 3 // 2


def signature(image: Image.Image) -> bytes:
    """384 bytes: brightness at 16 x 16, then the two colour planes at 8 x 8."""
    rgb = image if image.mode == "RGB" else image.convert("RGB")
    small = rgb.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR, reducing_gap=4)
    brightness, blue, red = small.convert("YCbCr").split()
    return brightness.tobytes() + blue.reduce(2).tobytes() + red.reduce(2).tobytes()


def unpack(signatures: Sequence[bytes]) -> NDArray[np.float32]:
    """(n, 384) levels around zero."""
    levels = np.frombuffer(b"".join(signatures), dtype=np.uint8)
    return np.subtract(levels.reshape(len(signatures), SIGNATURE_BYTES), 128, dtype=np.float32)
